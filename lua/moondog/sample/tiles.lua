-- A border that reflects or wraps covers the plane with copies of the picture: tiles. This finds those that a move may
-- show, and moves labels as if they lay on one of them.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local matrices = require "moondog.sample.matrices"

local tiles = {}

local MOST_TILES = 4096

--- Along one axis, a tile shows the picture's position x at `sign * x + shift`.
---@alias moondog.TileAxis { sign: integer, shift: integer }

--- The part of the picture that the border repeats, and the move from there. Negative padding crops first.
---@param move moondog.Move
---@param height integer
---@param width integer
---@return integer[] window top, left, height and width
---@return moondog.Move
local function without_padding(move, height, width)
  if not move.padding then return { 0, 0, height, width }, move end
  local left, top, right, bottom = table.unpack(move.padding)
  local x, y = math.max(-left, 0), math.max(-top, 0)
  local window = { y, x, height - y + math.min(bottom, 0), width - x + math.min(right, 0) }
  if window[3] < 1 or window[4] < 1 then window = { 0, 0, height, width } end
  local size = { height + top + bottom, width + left + right }
  return window, { matrix = matrices.shift(left + window[2], top + window[1]), size = size }
end

--- The least and the greatest x, and the same for y, at which the pixels of the result are read.
---@param move moondog.Move
---@return number[] across, number[] down
local function reach_of(move)
  if not move.matrix then
    return { move.map_x:min() + 0.5, move.map_x:max() + 0.5 }, { move.map_y:min() + 0.5, move.map_y:max() + 0.5 }
  end
  local back = matrices.chain(matrices.shift(0.5, 0.5), matrices.invert(move.matrix))
  local left, top, right, bottom = matrices.bounds(back, move.size[1] - 1, move.size[2] - 1)
  return { left, right }, { top, bottom }
end

--- The tiles along one axis, from the first to the last. The picture itself is number 0.
---@param mode string
---@param length integer
---@param reach number[]
---@return number first, number last
---@return fun(number: integer): moondog.TileAxis
local function span_of(mode, length, reach)
  local shared = mode == "reflect_101" and length > 1 and 1 or 0 -- its mirror runs through the outermost pixel
  local period = length - shared
  local function number_at(x) return x < 0 and x // period or x >= length and (x - length) // period + 1 or 0 end
  return number_at(reach[1]), number_at(reach[2]), function(number)
    if mode == "wrap" or number % 2 == 0 then return { sign = 1, shift = number * period } end
    return { sign = -1, shift = (number + 1) * period + shared }
  end
end

---@param move moondog.Move
---@param x moondog.TileAxis
---@param y moondog.TileAxis
---@return fun(labels: moondog.Tensor): moondog.Tensor
local function mover(move, x, y)
  if move.matrix then
    local matrix = matrices.chain({ x.sign, 0, x.shift, 0, y.sign, y.shift }, move.matrix)
    return function(labels) return F.warp(labels, matrix, move.size) end
  end
  -- Maps count from the middle of the first pixel.
  local map_x = (move.map_x + (0.5 - x.shift)) * x.sign - 0.5
  local map_y = (move.map_y + (0.5 - y.shift)) * y.sign - 0.5
  return function(labels) return F.remap(labels, map_x, map_y) end
end

--- The tiles that a move may show, row by row and without the picture itself. Each is a function that moves labels.
---@class moondog.Tiling
---@field [integer] fun(labels: moondog.Tensor): moondog.Tensor
---@field prepare fun(labels: moondog.Tensor): moondog.Tensor cuts labels to what is repeated; tiles take its results

---@param who string
---@param mode string a `border_mode` that repeats
---@param move moondog.Move
---@param height integer of the input
---@param width integer
---@return moondog.Tiling
function tiles.shown(who, mode, move, height, width)
  local window, plain = without_padding(move, height, width)
  local across, down = reach_of(plain)
  local left, right, column = span_of(mode, window[4], across)
  local top, bottom, row = span_of(mode, window[3], down)
  local is_bounded = (right - left + 1) * (bottom - top + 1) <= MOST_TILES -- NaN is not
  if not is_bounded then
    args.fail(who, 'the border_mode "%s" would show the picture and its objects more than %d times. Show less of the '
      .. 'border, or use "constant"', mode, MOST_TILES)
  end
  local tiling = {}
  function tiling.prepare(labels)
    local own_method = move.rotate_method and core.type(labels) == "BoundingBoxes"
    if own_method then labels = core.internal.set_rotate_method(labels, move.rotate_method) end
    return F.crop(labels, table.unpack(window))
  end
  for j = top, bottom do
    for i = left, right do
      if i ~= 0 or j ~= 0 then
        local place, after = mover(plain, column(i), row(j)), move.after
        tiling[#tiling + 1] = after and function(labels) return after(place(labels)) end or place
      end
    end
  end
  return tiling
end

return tiles
