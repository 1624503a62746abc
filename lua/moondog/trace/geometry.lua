-- The geometry of a trace. Every tensor carries its own mapping (runtime/core/placement.h), so this only reads it after
-- each step, to name the step that loses the way back to the source.
local core = require "moondog.core"

local geometry = {}

--- How a picture lies relative to the source: either the first three fields, or the last two.
---@class moondog.Geometry
---@field matrix? number[] takes (x, y, 1) of the source to this picture; row by row
---@field source_size? integer[]
---@field size? integer[]
---@field lost_by? string the step
---@field reason? string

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

---@param opened moondog.Sample
---@return moondog.Tensor[]
local function pictures_of(opened)
  local pictures = {}
  for slot, kind in ipairs(opened.types) do
    if core.traits.picture[kind] then pictures[#pictures + 1] = opened.leaves[slot] end
  end
  return pictures
end

---@class moondog.Follower
---@field origin? integer of the input's pictures
---@field step_in_hand fun(): string
---@field losses table<string, moondog.Geometry> by their reasons, for as long as the sample has one
local Follower = {}
Follower.__index = Follower

--- Makes the pictures of `input` the source.
---@param input moondog.Sample
---@param step_in_hand fun(): string
---@return moondog.Follower
function geometry.follow(input, step_in_hand)
  local origin
  for _, picture in ipairs(pictures_of(input)) do origin = core.start_placement(picture, origin) end
  return setmetatable({ origin = origin, step_in_hand = step_in_hand, losses = {} }, Follower)
end

--- The one mapping of all pictures, or why they have none.
---@param pictures moondog.Tensor[]
---@return moondog.Geometry|string
function Follower:shared(pictures)
  local first
  for _, picture in ipairs(pictures) do
    local origin, own = core.source_mapping(picture)
    if origin ~= self.origin then return "it makes a new picture, or moves pixels in a way that has no mapping" end
    if type(own) == "string" then return own end
    if first and not agree(first, own) then return "it gives several pictures that were moved differently" end
    first = first or own
  end
  return first or "it gives no picture"
end

--- The geometry of a step's result.
---@param opened moondog.Sample
---@return moondog.Geometry
function Follower:of(opened)
  local shared = self:shared(pictures_of(opened))
  if type(shared) == "table" then
    self.losses = {}
    return shared
  end
  self.losses[shared] = self.losses[shared] or { lost_by = self.step_in_hand(), reason = shared }
  return self.losses[shared]
end

return geometry
