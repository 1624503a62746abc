-- The light on a scene: where it falls, and its colour.
local F = require "moondog.functional"
local args = require "moondog.args"
local channels = require "moondog.tensor.channels"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local range = parameters.range

--- By mode: the change of each pixel's brightness at an intensity of 1.
---@type table<string, fun(light: table, x: moondog.Tensor, y: moondog.Tensor, h: integer, w: integer): moondog.Tensor>
local PATTERNS = {}

-- As in Albumentations, the ramp spans -1 to 1 only at multiples of 45 degrees. At other angles it starts from -1 in
-- the top left corner, and may run on to -3.8.
function PATTERNS.linear(light, x, y, height, width)
  local across, down, start = math.cos(math.rad(light.angle)), math.sin(math.rad(light.angle)), 0
  if light.angle % 45 == 0 then
    local span = math.abs(across) + math.abs(down)
    across, down = across / span, down / span
    start = -math.min(across, 0) - math.min(down, 0)
  end
  return (x * (2 * across / math.max(width - 1, 1)) + (2 * start - 1)) + y * (2 * down / math.max(height - 1, 1))
end

function PATTERNS.corner(light, x, y, height, width)
  local dx, dy = x - light.x * (width - 1), y - light.y * (height - 1)
  return (dx * dx + dy * dy):sqrt() * (-1 / math.sqrt(height ^ 2 + width ^ 2))
end

function PATTERNS.gaussian(light, x, y, height, width)
  local sigma = light.sigma * math.max(height, width)
  local function bell(offset) return (offset * offset / (-2 * sigma ^ 2)):exp() end
  return bell(x - light.x * width) * bell(y - light.y * height)
end

define.effect {
  name = "Illumination",
  summary = "Lights the picture unevenly: along a ramp, from a corner, or in a spot.",
  example = "A.Illumination { intensity_range = { 0.2, 0.2 }, angle_range = { 190, 220 }, p = 1 }",
  args = {
    parameters.choice("mode", { "linear", "corner", "gaussian" }, "a ramp, a fall with the distance, or a spot"),
    range("intensity_range", valid.number(0.01, 0.2), { 0.01, 0.2 }, "the strength, as a share of the brightness"),
    parameters.choice("effect_type", { "both", "brighten", "darken" }, "the sign of the change"),
    range("angle_range", valid.number(0, 360), { 0, 360 }, "of the ramp, in degrees: 0 is to the right, and 90 down"),
    range("center_range", valid.probability, { 0.1, 0.9 }, "of the spot, as a share of each side"),
    range("sigma_range", valid.number(0.2, 1), { 0.2, 1 }, "of the spot, as a share of the longer side"),
  },
  make_params = function(self)
    local darkens = self.effect_type == "darken" or self.effect_type == "both" and random.chance(0.5)
    local light = { intensity = random.within(self.intensity_range) * (darkens and -1 or 1) }
    if self.mode == "linear" then
      light.angle = random.within(self.angle_range)
    elseif self.mode == "corner" then
      light.x, light.y = random.integer(0, 1), random.integer(0, 1)
    else
      light.x, light.y = random.within(self.center_range), random.within(self.center_range)
      light.sigma = random.within(self.sigma_range)
    end
    return light
  end,
  effect = function(self, frame, light)
    local x, y = core.tensor_functions.coordinates(frame)
    return frame * (1 + light.intensity * PATTERNS[self.mode](light, x, y, F.get_size(frame)))
  end,
}

-- ---- Colour temperature

local NEUTRAL, HOTTEST, STEP = 6000, 15000, 500

-- The gains of red and of blue against green, for every 500 K from the coolest on, as Albumentations applies them.
local LIGHTS = {
  blackbody = {
    coolest = 3000,
    red = {
      1.6736, 1.4810, 1.3538, 1.2616, 1.1907, 1.1335, 1.0862, 1.0461, 1.0115, 0.9810, 0.9543, 0.9302, 0.9086,
      0.8891, 0.8713, 0.8552, 0.8402, 0.8263, 0.8134, 0.8016, 0.7906, 0.7802, 0.7704, 0.7615, 0.7529,
    },
    blue = {
      0.0032, 0.3926, 0.5748, 0.7077, 0.8133, 0.9008, 0.9747, 1.0387, 1.0940, 1.1423, 1.1852, 1.2233, 1.2573,
      1.2879, 1.3155, 1.3406, 1.3633, 1.3840, 1.4029, 1.4203, 1.4367, 1.4513, 1.4651, 1.4779, 1.4900,
    },
  },
  cied = {
    coolest = 4000,
    red = {
      1.3185, 1.2207, 1.1464, 1.0873, 1.0387, 0.9972, 0.9618, 0.9301, 0.9021, 0.8772, 0.8543, 0.8334,
      0.8142, 0.7967, 0.7804, 0.7649, 0.7508, 0.7374, 0.7249, 0.7131, 0.7021, 0.6915, 0.6817,
    },
    blue = {
      0.5175, 0.6531, 0.7622, 0.8534, 0.9309, 0.9972, 1.0549, 1.1053, 1.1496, 1.1890, 1.2238, 1.2548,
      1.2829, 1.3085, 1.3316, 1.3523, 1.3715, 1.3891, 1.4052, 1.4202, 1.4338, 1.4465, 1.4584,
    },
  },
}

define.effect {
  name = "PlanckianJitter",
  summary = "Tints the picture as light of a random colour temperature would.",
  args = {
    parameters.choice("mode", { "blackbody", "cied" }, "the light of a glowing body, or CIE's daylight"),
    {
      "temperature_limit", valid.range(valid.integer(3000, HOTTEST)), optional = true,
      doc = 'in kelvin, around 6000; by default 3000 to 15000, and from 4000 for "cied"',
    },
    parameters.choice("sampling_method", { "uniform", "gaussian" }, "how the distance from 6000 K is drawn"),
  },
  rgb = true,
  init = function(self)
    local coolest = LIGHTS[self.mode].coolest
    self.temperature_limit = self.temperature_limit or { coolest, HOTTEST }
    local low, high = table.unpack(self.temperature_limit)
    if low < coolest or low > NEUTRAL or high < NEUTRAL then
      args.fail("A.PlanckianJitter", 'temperature_limit must include %d, and for "%s" start at %d or up, got %d to %d',
        NEUTRAL, self.mode, coolest, low, high)
    end
  end,
  make_params = function(self)
    local limit = self.temperature_limit[random.chance(0.4) and 1 or 2]
    local share = self.sampling_method == "uniform" and random.uniform(0, 1) or math.abs(random.normal()) / 3
    return { temperature = NEUTRAL + (limit - NEUTRAL) * math.min(share, 1) }
  end,
  effect = function(self, frame, params)
    local light = LIGHTS[self.mode]
    local index, rest = math.modf(1 + (params.temperature - light.coolest) / STEP)
    local function gain(gains) return gains[index] + rest * ((gains[index + 1] or 0) - gains[index]) end
    return frame * channels.column { gain(light.red), 1, gain(light.blue) }
  end,
}
