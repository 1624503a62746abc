-- The noise of a camera's sensor, which counts photons.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local distributions = require "moondog.albumentations.pixels.distributions"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

local GAMMA = 2.2

define.effect {
  name = "ShotNoise",
  summary = "Draws the photons of each value from a Poisson distribution, in linear light.",
  example = "A.ShotNoise { scale_range = { 0.02, 0.05 }, p = 1 }",
  args = { range("scale_range", valid.number(0, 1e6), { 0.1, 0.3 }, "the light of one photon, as a share of white") },
  make_params = function(self) return { scale = random.within(self.scale_range), seed = random.seed() } end,
  effect = function(_, frame, params)
    local white = 1 / math.max(params.scale, 1e-12) -- in photons
    local photons = distributions.poisson(frame.shape, params.seed, frame:clamp(0, 1) ^ GAMMA * white, white, white)
    return (photons * (1 / white)) ^ (1 / GAMMA)
  end,
}

define.effect {
  name = "ISONoise",
  summary = "Adds bright specks and a jitter of hue, as a high ISO setting does. Flat pictures get fewer specks.",
  example = "A.ISONoise { intensity = { 0.4, 0.6 }, p = 1 }",
  rgb = true,
  args = {
    range("color_shift", valid.probability, { 0.01, 0.05 }, "times the intensity, the deviation of hue in degrees"),
    range("intensity", valid.number(0, 1e6), { 0.1, 0.5 }, "how common the specks are, and how far towards white"),
  },
  make_params = function(self)
    return { shift = random.within(self.color_shift), intensity = random.within(self.intensity), seed = random.seed() }
  end,
  effect = function(_, frame, noise)
    local shape, colours = { 1, F.get_size(frame) }, frame:clamp(0, 1)
    local lightness = (colours:amax(1, true) + colours:amin(1, true)) * 0.5
    local rate = lightness:std { correction = 0 } * noise.intensity
    local specks = distributions.poisson(shape, noise.seed, tensors.full({ 1, 1, 1 }, rate), rate, 1 / noise.intensity)
    local lighter = lightness + (specks * noise.intensity):clamp_max(1) * (1 - lightness)

    local hue, saturation, value = F.rgb_to_hsv(colours):split(1)
    hue = hue + distributions.normal(shape, noise.seed + 1, 0, noise.shift * noise.intensity)
    local turned = F.hsv_to_rgb(tensors.cat { hue, saturation, value })

    -- HSL's saturation stays, so colours spread in proportion to the room that their lightness leaves.
    local function room(level) return level:minimum(1 - level) end
    return lighter + (turned - lightness) * (room(lighter) / room(lightness):clamp_min(1e-6))
  end,
}
