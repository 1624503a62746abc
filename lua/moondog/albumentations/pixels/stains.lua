-- Gravel on the ground, and water or mud on the lens.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local filters = require "moondog.albumentations.pixels.filters"
local holes = require "moondog.transforms.holes"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local scenery = require "moondog.albumentations.pixels.scenery"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

--- Squares of 2 to 6 pixels, one for each 100 pixels of patches whose sides are a tenth to a fifth of the region's.
---@param self table
---@param height integer
---@param width integer
---@return moondog.Tensor sides N x 4
---@return moondog.Tensor levels N x 1, from 1 for black to 256 for white
local function draw_stones(self, height, width)
  local patches, left, top, across, down = {}, scenery.in_pixels(self.gravel_roi, height, width)
  for i = 1, self.number_of_patches do
    local w, h = random.integer(across // 10, across // 5), random.integer(down // 10, down // 5)
    local corner = core.tensor { left + random.integer(0, across - w), top + random.integer(0, down - h) }
    patches[i] = corner + (tensors.rand(w * h // 100, 2) * core.tensor { w + 1, h + 1 }):floor()
  end
  local centers = tensors.cat(patches)
  local radii = tensors.randint(1, 4, { #centers, 1 })
  return tensors.cat({ centers - radii, centers + radii }, 2), tensors.randint(1, 257, { #centers, 1 })
end

define.pixels {
  name = "RandomGravel",
  summary = "Strews patches of small squares, each of a random lightness.",
  example = "A.RandomGravel { number_of_patches = 30, p = 1 }",
  rgb = true,
  args = {
    scenery.region("gravel_roi", { 0.1, 0.4, 0.9, 0.9 }, "where the patches lie"),
    { "number_of_patches", valid.integer(1, 1024), default = 2, doc = "how many patches" },
  },
  make_params = function() return { seed = random.seed() } end,
  transform = function(self, picture, params)
    local sides, levels = random.from_seed(params.seed, draw_stones, self, F.get_size(picture))
    if #sides == 0 then return picture end
    local stones = holes.stencil(picture, sides, levels):to(picture.device)
    return shares.map("A.RandomGravel", picture, function(frame)
      return tensors.where(stones:gt(0), scenery.relight(frame, scenery.lightness(frame), (stones - 1) / 255), frame)
    end)
  end,
}

local SPATTER, COLOURS = {}, { rain = { 238, 238, 175 }, mud = { 20, 42, 63 } }
local SLOPE = { { -1, 0, 0 }, { 0, 0, 0 }, { 0, 0, 1 } }

--- Drops add light: most in their depths, and on the slopes that face the top left. The weights are a least-squares
--- fit to Albumentations' drops.
---@param frame moondog.Tensor
---@param wet moondog.Tensor 1 under the liquid, and else 0
---@param tint moondog.Tensor
---@param spatter table
---@return moondog.Tensor
function SPATTER.rain(frame, wet, tint, spatter)
  local depth = scenery.soften(wet, 2)
  local slope = F.filter2d((2 * depth - 1):abs(), SLOPE)
  local shine = (0.46 - 0.33 * depth + 0.65 * depth:square():square() + 0.29 * slope):clamp(0, 0.9)
  return frame + wet * shine * (tint * spatter.intensity)
end

--- Mud covers, with soft edges. Its thickest blot has all of the intensity.
---@param frame moondog.Tensor
---@param wet moondog.Tensor
---@param tint moondog.Tensor
---@param spatter table
---@return moondog.Tensor
function SPATTER.mud(frame, wet, tint, spatter)
  local thickness = scenery.soften(wet, spatter.sigma)
  local thickest = math.max(thickness:max() --[[@as number]], 1e-6)
  return frame + (tint - frame) * (thickness * (spatter.intensity / thickest))
end

---@param name string
---@param most number
---@param default number
---@param doc string
---@return moondog.Declaration
local function up_to(name, most, default, doc)
  return parameters.range(name, valid.number(0, most), { default, default }, doc .. "; one number is the most",
    filters.from(0))
end

define.effect {
  name = "Spatter",
  summary = "Splashes the lens with water or mud, which lies where blurred noise exceeds a threshold.",
  rgb = true,
  args = {
    up_to("mean", 1, 0.65, "the noise's mean"),
    up_to("std", 1, 0.3, "its deviation before the blur"),
    up_to("gauss_sigma", 1000, 2, "the blur in pixels, with which the splashes grow"),
    up_to("cutout_threshold", 1, 0.68, "the threshold"),
    up_to("intensity", 1, 0.6, "how strongly the splashes show"),
    parameters.choice("mode", { "rain", "mud" }, "bright drops, or soft blots"),
    {
      "color", scenery.rgb, optional = true,
      doc = "in levels of 255; by default 238, 238, 175 for rain and 20, 42, 63 for mud",
    },
  },
  make_params = function(self)
    return {
      mean = random.within(self.mean), std = random.within(self.std), sigma = random.within(self.gauss_sigma),
      threshold = random.within(self.cutout_threshold), intensity = random.within(self.intensity), seed = random.seed(),
    }
  end,
  effect = function(self, frame, spatter)
    local wet = scenery.mottle(frame, spatter.seed, spatter.mean, spatter.std, spatter.sigma):gt(spatter.threshold)
    return SPATTER[self.mode](frame, wet:float(), scenery.tint(self.color or COLOURS[self.mode], frame), spatter)
  end,
}
