-- The turns and mirrorings that move whole pixels.
local F = require "moondog.functional"
local T = require "moondog.transforms"
local define = require "moondog.albumentations.define"

---@param name string
---@param summary string
---@param mirror fun(leaf: moondog.Tensor): moondog.Tensor
local function flip(name, summary, mirror)
  define.geometry { name = name, summary = summary, transform = function(_, leaf) return mirror(leaf) end }
end

flip("HorizontalFlip", "Mirrors left to right.", F.horizontal_flip)
flip("VerticalFlip", "Mirrors top to bottom.", F.vertical_flip)
flip("TimeReverse", "Plays a spectrogram backwards: `A.HorizontalFlip` under another name.", F.horizontal_flip)

define.same(T.Transpose)
define.same(T.RandomRotate90)
define.same(T.D4)

define.adapter {
  name = "SquareSymmetry",
  summary = "Applies one of the eight turns and mirrorings of a square: `A.D4` under another name.",
  p = 1,
  geometric = true,
  make = function() return T.D4() end,
}
