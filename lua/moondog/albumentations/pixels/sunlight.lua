-- Shadows and flares.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local levels = require "moondog.tensor.levels"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local scenery = require "moondog.albumentations.pixels.scenery"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

--- The middle of a random pixel of a region, as { x, y }.
---@param region number[]
---@param height integer
---@param width integer
---@return number[]
local function draw_point(region, height, width)
  local left, top, across, down = scenery.in_pixels(region, height, width)
  return { left + random.integer(1, across) - 0.5, top + random.integer(1, down) - 0.5 }
end

define.pixels {
  name = "RandomShadow",
  summary = "Darkens random polygons.",
  args = {
    scenery.region("shadow_roi", { 0, 0.5, 1, 1 }, "where their corners lie"),
    range("num_shadows_limit", valid.integer(1, 1024), { 1, 2 }, "how many shadows"),
    { "shadow_dimension", valid.integer(3, 1024), default = 5, doc = "the corners of each" },
    range("shadow_intensity_range", valid.probability, 0.5, "the share of the light that a shadow takes"),
  },
  make_params = function(self, leaves)
    local shadows, height, width = {}, query.size("A.RandomShadow", leaves)
    for i = 1, random.integer(self.num_shadows_limit[1], self.num_shadows_limit[2]) do
      shadows[i] = { intensity = random.within(self.shadow_intensity_range), corners = {} }
      for j = 1, self.shadow_dimension do shadows[i].corners[j] = draw_point(self.shadow_roi, height, width) end
    end
    return { shadows = shadows }
  end,
  transform = function(_, picture, params)
    local blank = tensors.zeros({ F.get_size(picture) }, { dtype = "uint8" })
    for _, shadow in ipairs(params.shadows) do
      -- The pixels that the edges run through belong to the shadow, so that a thin one does not fall apart.
      local inside = F.draw_polygons(blank, shadow.corners, 1, { softness = 0 })
      local shaded = F.draw_polygons(inside, shadow.corners, 1, { width = 0.9, softness = 0 })
      picture = F.paste(picture, F.adjust_brightness(picture, 1 - shadow.intensity), 0, 0, shaded:to(picture.device))
    end
    return picture
  end,
}

local FLARE = "A.RandomSunFlare"

--- The sun, and its ghosts: the discs that a lens makes of it, on a line through it.
---@param self table
---@param leaves moondog.Tensor[]
---@return table
local function draw_flare(self, leaves)
  local height, width = query.size(FLARE, leaves)
  local sun, angle = draw_point(self.flare_roi, height, width), 2 * math.pi * random.within(self.angle_range)
  local ghosts, spread = {}, 0.2 * math.max(table.unpack(self.src_color))
  for i = 1, random.integer(self.num_flare_circles_range[1], self.num_flare_circles_range[2]) do
    local distance, colour = random.uniform(0, width) - sun[1], {}
    for c, level in ipairs(self.src_color) do colour[c] = random.uniform(math.max(level - spread, 0), level) end
    ghosts[i] = {
      center = { sun[1] + distance * math.cos(angle), sun[2] + distance * math.sin(angle) }, colour = colour,
      size = random.integer(1, math.max(2, height // 100)), opacity = random.uniform(0.05, 0.2),
    }
  end
  return { sun = sun, ghosts = ghosts }
end

---@param picture moondog.Tensor
---@param colour number[] in levels of 255
---@return number[]
local function own_values(picture, colour)
  return levels.colour(FLARE, picture, colour[1] / 255, colour[2] / 255, colour[3] / 255)
end

--- The sun is a disc for each 10 pixels of its radius, of which the larger are fainter. They are drawn as rings with
--- the opacity of all discs over them, which touches each pixel once.
---@param self table
---@param picture moondog.Tensor
---@param sun number[]
---@param strength number
---@return moondog.Tensor
local function add_glow(self, picture, sun, strength)
  local count, height, width = self.src_radius // 10, F.get_size(picture)
  if count < 2 then return picture end
  local step, centers, radii, widths, opacities, clear = (self.src_radius - 1) / (count - 1), {}, {}, {}, {}, 1
  for i = count - 1, 1, -1 do
    local outer = 1.01 + step * (i - 1)
    clear = clear * (1 - (strength * (count - i) / (count - 1)) ^ 3)
    if outer - step < height + width then
      centers[i], opacities[i], widths[i] = sun, 1 - clear, i > 1 and step or 2 * outer
      radii[i] = outer - widths[i] / 2
    end
  end
  return F.draw_circles(picture, centers, radii, own_values(picture, self.src_color), widths, opacities, 0)
end

--- Each ghost is painted on one copy of the picture, which is then blended in. So earlier ghosts come out stronger.
---@param self table
---@param picture moondog.Tensor
---@param flare table
---@return moondog.Tensor
local function overlay(self, picture, flare)
  local painted, weighted, total = picture, 0, 0
  for _, ghost in ipairs(flare.ghosts) do
    local radius = ghost.size ^ 3
    painted = F.draw_circles(painted, ghost.center, radius, own_values(picture, ghost.colour), { softness = 0 })
    picture = F.blend(picture, painted, ghost.opacity)
    weighted, total = weighted + ghost.opacity * radius, total + radius
  end
  return add_glow(self, picture, flare.sun, math.min(5 * weighted / total, 1))
end

local GLARE_BLUR, FRINGE_BLUR = 15, 3 -- deviations in pixels: of all light, and further of red and blue

--- The light that a lens scatters: the sun, four spikes and small ghosts, blurred, and fading with distance.
---@param self table
---@param flare table
---@param height integer
---@param width integer
---@return moondog.Tensor
local function glare(self, flare, height, width)
  -- It is so blurred that on a large picture a pixel of it serves for 4 x 4.
  local shrink = math.min(1 + math.min(height, width) // 100, 4)
  local light = tensors.zeros { 3, math.ceil(height / shrink), math.ceil(width / shrink) }
  local x, y, reach = flare.sun[1] / shrink, flare.sun[2] / shrink, math.max(height, width) / shrink
  local colour, spikes = core.tensor(self.src_color) / 255, {}
  for i = 0, 3 do
    spikes[i + 1] = { x, y, x + reach * math.cos(i * math.pi / 4), y + reach * math.sin(i * math.pi / 4) }
  end
  light = F.draw_lines(F.draw_circles(light, { x, y }, self.src_radius / shrink, colour), spikes, colour, 3 / shrink)
  for _, ghost in ipairs(flare.ghosts) do
    light = F.draw_circles(light, core.tensor(ghost.center) / shrink, math.max(ghost.size - 1, 1) / shrink,
      core.tensor(ghost.colour) / 255)
  end
  local columns, rows = tensors.coordinates(light)
  local fading = (1 - (columns + (0.5 - x)):hypot(rows + (0.5 - y)) / (0.7 * reach)):clamp_min(0)
  light = scenery.soften(light, GLARE_BLUR / shrink) * fading
  local red, _, blue = scenery.soften(light, FRINGE_BLUR / shrink):unbind(1)
  light = tensors.stack { red, light[2], blue }
  return F.crop(F.resize(light, { light:size(2) * shrink, light:size(3) * shrink }), 0, 0, height, width)
end

define.pixels {
  name = "RandomSunFlare",
  summary = "Adds a glaring sun, and the discs that a lens makes of it.",
  example = "A.RandomSunFlare { src_radius = 120, p = 1 }",
  rgb = true,
  args = {
    scenery.region("flare_roi", { 0, 0, 1, 0.5 }, "where the sun stands"),
    { "src_radius", valid.integer(2, 100000), default = 400, doc = "the sun's radius in pixels" },
    { "src_color", scenery.rgb, default = { 255, 255, 255 }, doc = "its colour, in levels of 255" },
    range("angle_range", valid.probability, { 0, 1 }, "the direction of the line of discs, in turns"),
    range("num_flare_circles_range", valid.integer(1, 1024), { 6, 10 }, "how many discs"),
    parameters.choice("method", { "overlay", "physics_based" }, "translucent discs, or blurred light with spikes"),
  },
  make_params = draw_flare,
  transform = function(self, picture, flare)
    if self.method == "overlay" then return overlay(self, picture, flare) end
    return shares.map(FLARE, picture, function(frame)
      return frame + glare(self, flare, F.get_size(frame)):to(frame.device) * (1 - frame)
    end)
  end,
}
