-- Follows where a picture's pixels go. Each operation of `F` tells its mapping, so a user's function is followed
-- as well as a built-in is. Whatever is not known to keep pixels in place loses the trail.
local core = require "moondog.core"
local names = require "moondog.args.names"

local geometry = {}

--- How a picture lies relative to the source: either the first three fields, or the last two.
---@class moondog.Geometry
---@field matrix? number[] takes (x, y, 1) of the source to this picture; row by row
---@field source_size? integer[]
---@field size? integer[]
---@field lost_by? string the step
---@field reason? string

-- Tensor methods that leave every pixel where it is. So does any method that has an in-place form, such as `add_`.
local KEEP_PLACES = names.set {
  "assignment", "clone", "contiguous", "to", "where", "isclose", "isfinite", "isinf", "isnan", "copy_",
  "bool", "byte", "int", "long", "half", "bfloat16", "float", "double",
}

---@param method string
---@return boolean
local function keeps_places(method)
  if method:find("^scatter") then return false end
  return KEEP_PLACES[method] or method:find("^operator ") ~= nil
    or core.tensor_methods[method:gsub("_?$", "_", 1)] ~= nil
end

---@param a number[]
---@param b number[]
---@return number[] product `b`, and then `a`
local function multiply(a, b)
  local product = {}
  for row = 0, 6, 3 do
    for column = 1, 3 do
      product[row + column] = a[row + 1] * b[column] + a[row + 2] * b[column + 3] + a[row + 3] * b[column + 6]
    end
  end
  return product
end

---@param a moondog.Geometry
---@param b moondog.Geometry
---@return boolean
local function agree(a, b)
  for _, field in ipairs { "matrix", "source_size", "size" } do
    for i, number in ipairs(a[field]) do
      if math.abs(number - b[field][i]) > 1e-9 then return false end
    end
  end
  return true
end

---@param tensor moondog.Tensor
---@return integer[]
local function size_of(tensor)
  local shape = tensor.shape
  return { shape[#shape - 1], shape[#shape] }
end

---@param opened moondog.Sample
---@return moondog.Tensor[]
local function pictures_of(opened)
  local pictures = {}
  for slot, kind in ipairs(opened.types) do
    if kind == "Image" or kind == "Video" then pictures[#pictures + 1] = opened.leaves[slot] end
  end
  return pictures
end

---@class moondog.Follower
---@field known table<string, moondog.Geometry> by the identity of a tensor
---@field step_in_hand fun(): string
---@field unclear? moondog.Geometry|false since when the sample has had no single geometry
local Follower = {}
Follower.__index = Follower

---@param input moondog.Sample
---@param step_in_hand fun(): string
---@return moondog.Follower
function geometry.follow(input, step_in_hand)
  local known = {}
  for _, picture in ipairs(pictures_of(input)) do
    local size = size_of(picture)
    known[core.identity(picture)] = { matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, source_size = size, size = size }
  end
  return setmetatable({ known = known, step_in_hand = step_in_hand }, Follower)
end

---@param reason string
---@return moondog.Geometry
function Follower:lose(reason) return { lost_by = self.step_in_hand(), reason = reason } end

--- The geometry that all followed tensors among the values have: false if they differ, and nil if none is followed.
---@param values table
---@return moondog.Geometry|false|nil shared false if they differ
function Follower:shared(values)
  local first
  for i = 1, values.n or #values do
    local own = self.known[core.identity(values[i]) or ""]
    if own and own.lost_by then return own end
    if own and first and not agree(first, own) then return false end
    first = first or own
  end
  return first
end

--- Notes how `result` was made.
---@param name string
---@param movement? number[]|true|string of an operation; a method has none
---@param result moondog.Tensor
---@param ... any the arguments
function Follower:note(name, movement, result, ...)
  local from = self:shared(table.pack(...))
  if from == nil then return end
  from = from or self:lose(("%s mixes pictures that were moved differently"):format(name))
  local identity, size, is_followed = core.identity(result), size_of(result), self.known[core.identity((...)) or ""]
  local made
  if from.lost_by then
    made = from
  elseif type(movement) == "string" then
    made = self:lose(("%s %s"):format(name, movement))
  elseif movement and (not is_followed or name == "paste") then
    made = self:lose(("%s makes one picture of several"):format(name))
  elseif type(movement) == "table" then
    made = { matrix = multiply(movement, from.matrix), source_size = from.source_size, size = size }
  elseif not (movement or keeps_places(name)) or size[1] ~= from.size[1] or size[2] ~= from.size[2] then
    made = self.known[identity] or self:lose(("%s may move pixels, and has no mapping"):format(name))
  else
    made = from
  end
  self.known[identity] = made
end

--- The geometry of a step's result.
---@param opened moondog.Sample
---@return moondog.Geometry
function Follower:of(opened)
  local pictures = pictures_of(opened)
  for _, picture in ipairs(pictures) do
    local identity = core.identity(picture)
    self.known[identity] = self.known[identity] or self:lose("it makes a new picture")
  end
  -- Pictures that disagree are not marked as lost, since a later step may return only one of them.
  local shared = self:shared(pictures)
  self.unclear = not shared and (self.unclear
    or self:lose(shared == false and "it gives several pictures that were moved differently" or "it gives no picture"))
  return shared or self.unclear --[[@as moondog.Geometry]]
end

return geometry
