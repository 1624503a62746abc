-- Noise.
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

define.effect {
  name = "MultiplicativeNoise",
  summary = "Multiplies by random factors.",
  args = {
    range("multiplier", valid.number(0), { 0.9, 1.1 }, "the factor"),
    { "per_channel", valid.boolean, default = false, doc = "each channel gets its own" },
    { "elementwise", valid.boolean, default = false, doc = "each pixel gets its own" },
  },
  make_params = function(self) return { factor = random.within(self.multiplier) } end,
  effect = function(_, picture, params) return picture * params.factor end,
}

define.effect {
  name = "GaussNoise",
  summary = "Adds Gaussian noise.",
  args = {
    range("std_range", valid.probability, { 0.2, 0.44 }, "the deviation, as a share of white"),
    range("mean_range", valid.number(-1, 1), 0, "the mean, as a share of white"),
    { "per_channel", valid.boolean, default = true, doc = "each channel gets its own" },
    { "noise_scale_factor", valid.probability, default = 1, doc = "makes it at this share of the size, and enlarges it" },
  },
  make_params = function(self) return { std = random.within(self.std_range), mean = random.within(self.mean_range) } end,
  effect = function(_, picture, noise) return picture + (tensors.randn(picture.shape) * noise.std + noise.mean) end,
}
