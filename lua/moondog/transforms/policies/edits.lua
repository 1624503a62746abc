-- The single edits that AutoAugment and its family choose from, and how strong each level of them is.
local F = require "moondog.functional"
local core = require "moondog.core"
local fill = require "moondog.args.fill"
local levels = require "moondog.tensor.levels"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local shares = require "moondog.tensor.shares"

---@class moondog.Edit
---@field name string
---@field amount? number
---@field interpolation? string in place of the transform's

--- The amounts at the lowest and the highest level, by the edit's name.
---@alias moondog.EditRanges table<string, number[]>

local edits = {}

local STILL, CORNER = { 0, 0 }, { 0, 0 }

--- Inverts the values from a share of white up.
---@param picture moondog.Tensor
---@param share number
---@return moondog.Tensor
local function solarize(picture, share)
  local range, is_normalized = core.require_range("solarize", picture)
  return F.solarize(picture, is_normalized and share or range[1] + (range[2] - range[1]) * share)
end

--- Blurs as PIL does: by three boxes with fractional ends, which together have the deviation `sigma`. The widths are
--- those of Gwosdek et al., "Theoretical Foundations of Gaussian Convolution by Extended Box Filtering", 2011.
---@param picture moondog.Tensor
---@param sigma number
---@return moondog.Tensor
local function blur_by_boxes(picture, sigma)
  local variance = sigma ^ 2 / 3
  local reach = math.floor((math.sqrt(12 * variance + 1) - 1) / 2)
  local rim = (2 * reach + 1) * (reach * (reach + 1) - 3 * variance) / (6 * (variance - (reach + 1) ^ 2))
  local row, column = {}, {}
  for i = 1, 2 * reach + 3 do
    row[i] = ((i == 1 or i == 2 * reach + 3) and rim or 1) / (2 * reach + 1 + 2 * rim)
    column[i] = { row[i] }
  end
  for pass = 1, 6 do picture = F.filter2d(picture, pass <= 3 and { row } or column, "edge") end
  return picture
end

--- These move every spatial type.
---@type table<string, fun(leaf: moondog.Tensor, amount: number, interpolation: string, outside: any): moondog.Tensor>
local MOVES = {
  ShearX = function(leaf, slope, interpolation, outside)
    return F.affine(leaf, 0, STILL, 1, { math.deg(math.atan(slope)), 0 }, interpolation, outside, CORNER)
  end,
  ShearY = function(leaf, slope, interpolation, outside)
    return F.affine(leaf, 0, STILL, 1, { 0, math.deg(math.atan(slope)) }, interpolation, outside, CORNER)
  end,
  TranslateX = function(leaf, pixels, interpolation, outside)
    return F.affine(leaf, 0, { rounding.truncate(pixels), 0 }, 1, 0, interpolation, outside)
  end,
  TranslateY = function(leaf, pixels, interpolation, outside)
    return F.affine(leaf, 0, { 0, rounding.truncate(pixels) }, 1, 0, interpolation, outside)
  end,
  SlideX = function(leaf, pixels, interpolation, outside)
    return F.affine(leaf, 0, { pixels, 0 }, 1, 0, interpolation, outside)
  end,
  SlideY = function(leaf, pixels, interpolation, outside)
    return F.affine(leaf, 0, { 0, pixels }, 1, 0, interpolation, outside)
  end,
  Rotate = function(leaf, angle, interpolation, outside)
    return F.rotate(leaf, angle, interpolation, false, nil, outside)
  end,
}

--- These change pictures only.
---@type table<string, fun(picture: moondog.Tensor, amount: number): moondog.Tensor>
local TINTS = {
  Identity = function(picture) return picture end,
  Brightness = function(picture, change) return F.adjust_brightness(picture, 1 + change) end,
  Color = function(picture, change)
    return levels.has_bands(picture) and picture or F.adjust_saturation(picture, 1 + change)
  end,
  Contrast = function(picture, change) return F.adjust_contrast(picture, 1 + change) end,
  Sharpness = function(picture, change) return F.adjust_sharpness(picture, 1 + change) end,
  Posterize = function(picture, bits) return F.posterize(picture, rounding.round(bits)) end,
  Solarize = solarize,
  SolarizeAdd = function(picture, share)
    return shares.map("SolarizeAdd", picture, function(frame) return frame + frame:lt(0.5):float() * share end)
  end,
  Blur = blur_by_boxes,
  AutoContrast = function(picture) return F.autocontrast(picture) end,
  Equalize = function(picture) return F.equalize(picture) end,
  Invert = function(picture) return F.invert(picture) end,
}

---@param leaf moondog.Tensor
---@return boolean
function edits.is_label(leaf) return core.traits.label[core.type(leaf)] or false end

---@param edit moondog.Edit
---@return boolean
function edits.moves(edit) return MOVES[edit.name] ~= nil end

--- `most` has the greatest `shear`, shift in `x` and `y`, `angle` and `change` of colour, and the range of `bits`.
---@param most table
---@return moondog.EditRanges
function edits.ranges(most)
  local shear, change = { 0, most.shear }, { 0, most.change }
  return {
    ShearX = shear, ShearY = shear, TranslateX = { 0, most.x }, TranslateY = { 0, most.y }, Rotate = { 0, most.angle },
    Brightness = change, Color = change, Contrast = change, Sharpness = change,
    Posterize = most.bits, Solarize = { 1, 0 },
  }
end

--- An edit at a `level` from 0 to `count - 1`. One whose amounts start at 0 goes either way, at random.
---@param ranges moondog.EditRanges
---@param name string
---@param level? integer
---@param count integer
---@return moondog.Edit
function edits.draw(ranges, name, level, count)
  local range = ranges[name]
  if not range then return { name = name } end
  local amount = range[1] + (range[2] - range[1]) * level / math.max(count - 1, 1)
  return { name = name, amount = range[1] == 0 and random.chance(0.5) and -amount or amount }
end

--- Applies edits in turn.
---@param transform { interpolation: string, fill: any }
---@param leaf moondog.Tensor
---@param list moondog.Edit[]
---@return moondog.Tensor
function edits.apply(transform, leaf, list)
  for _, edit in ipairs(list) do
    if MOVES[edit.name] then
      local interpolation = edit.interpolation or transform.interpolation
      leaf = MOVES[edit.name](leaf, edit.amount, interpolation, fill.of(transform.fill, leaf))
    elseif not edits.is_label(leaf) then
      levels.warn_if_dim("a policy of edits", leaf)
      leaf = TINTS[edit.name](leaf, edit.amount)
    end
  end
  return leaf
end

return edits
