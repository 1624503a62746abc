-- Transforms that take away detail: blurs and noise.
local F = require "moondog.functional"
local args = require "moondog.args"
local custom_types = require "moondog.custom_types"
local define = require "moondog.transforms.define"
local kinds = require "moondog.kinds"
local random = require "moondog.random"
local transform = require "moondog.transform"

local odd = kinds.such_that("integer", "an odd integer above 0", function(value)
  return type(value) == "number" and value > 0 and value % 2 == 1
end)

define {
  name = "GaussianBlur",
  summary = "Blurs with a Gaussian of a random deviation.",
  example = "T.GaussianBlur(23, { sigma = { 0.1, 2 } })",
  args = {
    { "kernel_size", kinds.pair(odd, kinds.twice), doc = "the odd width and height of the kernel, or one for both" },
    { "sigma", kinds.range(kinds.positive, kinds.twice), default = { 0.1, 2 }, doc = "the deviation, or its range" },
  },
  concerns = transform.PICTURES,
  make_params = function(self) return { sigma = random.within(self.sigma) } end,
  transform = function(self, leaf, params) return F.gaussian_blur(leaf, self.kernel_size, params.sigma) end,
}

define {
  name = "GaussianNoise",
  summary = "Adds Gaussian noise. Each picture and frame gets its own.",
  example = "T.GaussianNoise { sigma = 0.05 }",
  args = { args.of(F.gaussian_noise, "mean"), args.of(F.gaussian_noise, "sigma"), args.of(F.gaussian_noise, "clip") },
  concerns = transform.PICTURES,
  make_params = function() return { seed = random.seed() } end,
  forward = function(self, opened, params)
    for slot, leaf in ipairs(opened.leaves) do
      if transform.PICTURES[opened.types[slot]] or custom_types.kernel("gaussian_noise", leaf) then
        transform.replace(opened, slot, F.gaussian_noise(leaf, self.mean, self.sigma, self.clip, params.seed + slot))
      end
    end
  end,
}
