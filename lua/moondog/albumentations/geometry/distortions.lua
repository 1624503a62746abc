-- The stretched grid and the lens of `T`, under Albumentations' arguments.
local T = require "moondog.transforms"
local define = require "moondog.albumentations.define"
local map_makers = require "moondog.transforms.map_makers"
local moves = require "moondog.transforms.moves"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"

define.geometry(moves.by_maps(map_makers.grid, {
  name = "GridDistortion",
  summary = "Stretches and squeezes the columns and rows of a grid.",
  example = "A.GridDistortion { distort_limit = 0.6, p = 1 }",
  args = {
    parameters.of(T.GridDistortion, "num_steps"),
    parameters.of(T.GridDistortion, "distort_limit"),
    sampling.WARP_INTERPOLATION,
    parameters.of(T.GridDistortion, "normalized"),
    parameters.MASK_INTERPOLATION,
    parameters.KEYPOINT_REMAPPING_METHOD,
    define.chance(0.5),
    parameters.BORDER_MODE,
    parameters.FILL,
    parameters.FILL_MASK,
  },
  make_params = function(self, leaves) return map_makers.draw_grid(self, query.size("A.GridDistortion", leaves)) end,
}))

define.geometry(moves.by_maps(map_makers.lens, {
  name = "OpticalDistortion",
  summary = "Bends the picture as a lens does, into a barrel or a cushion.",
  example = "A.OpticalDistortion { distort_limit = { 0.4, 0.6 }, p = 1 }",
  args = {
    parameters.of(T.OpticalDistortion, "distort_limit"),
    sampling.WARP_INTERPOLATION,
    parameters.MASK_INTERPOLATION,
    parameters.of(T.OpticalDistortion, "mode"),
    parameters.KEYPOINT_REMAPPING_METHOD,
    define.chance(0.5),
    parameters.BORDER_MODE,
    parameters.FILL,
    parameters.FILL_MASK,
  },
  make_params = function(self, leaves)
    local height, width = query.size("A.OpticalDistortion", leaves)
    local offset = self.mode == "camera" and 0.5 or 0 -- Albumentations' camera also shifts by half a pixel
    return { height = height, width = width, mode = self.mode, k = random.within(self.distort_limit), offset = offset }
  end,
}))
