-- The single edits that AutoAugment and its family choose from, and how strong each level of them is.
local F = require "moondog.functional"
local core = require "moondog.core"
local fill = require "moondog.args.fill"
local levels = require "moondog.tensor.levels"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"

---@class moondog.Edit
---@field name string
---@field amount? number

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
      leaf = MOVES[edit.name](leaf, edit.amount, transform.interpolation, fill.of(transform.fill, leaf))
    elseif not edits.is_label(leaf) then
      levels.warn_if_dim("a policy of edits", leaf)
      leaf = TINTS[edit.name](leaf, edit.amount)
    end
  end
  return leaf
end

return edits
