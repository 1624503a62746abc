-- What `make_params` asks of a sample's leaves.
local args = require "moondog.args"
local core = require "moondog.core"

local query = {}

--- The height and width that all leaves share.
---@param who string
---@param leaves moondog.Tensor[]
---@return integer height, integer width
function query.size(who, leaves)
  local first, height, width
  for _, leaf in ipairs(leaves) do
    if core.type_names[core.type(leaf)] == "built-in" then
      local h, w = core.spatial_size(leaf)
      if first and (h ~= height or w ~= width) then
        args.fail(who, "the sample has more than one size: %s is %dx%d, and %s is %dx%d",
          core.describe(first), height, width, core.describe(leaf), h, w)
      end
      first, height, width = first or leaf, h, w
    end
  end
  if not first then args.fail(who, "the sample has no image, video, mask, boxes or points") end
  return height, width
end

--- The channels, height and width that all pictures share.
---@param who string
---@param leaves moondog.Tensor[]
---@return integer channels, integer height, integer width
function query.dimensions(who, leaves)
  local pictures, channels = {}, nil
  for _, leaf in ipairs(leaves) do
    if core.traits.picture[core.type(leaf)] or core.type(leaf) == "Tensor" then
      local own = leaf.shape[leaf.ndim - 2] or 1
      if channels and own ~= channels then
        args.fail(who, "the sample has pictures of %d and of %d channels", channels, own)
      end
      pictures[#pictures + 1], channels = leaf, own
    end
  end
  if not channels then args.fail(who, "the sample has no image or video") end
  return channels --[[@as integer]], query.size(who, pictures)
end

--- The leaves of one type.
---@param leaves moondog.Tensor[]
---@param type_name string
---@return moondog.Tensor[]
function query.all(leaves, type_name)
  local found = {}
  for _, leaf in ipairs(leaves) do
    if core.type(leaf) == type_name then found[#found + 1] = leaf end
  end
  return found
end

return query
