-- What the warps under Albumentations' names share, in `T` and in `A`. Each function here completes a spec that has the
-- parameters `interpolation`, `border_mode`, `fill` and `fill_mask` with its `transform` and its `move`.
local F = require "moondog.functional"
local border = require "moondog.args.border"
local core = require "moondog.core"

local set_rotate_method = core.internal.set_rotate_method

local moves = {}

--- For a `make_params` that gives a `matrix` and the `size` of the result. The spec may have a `rotate_method`.
---@param spec table
---@return table spec
function moves.by_matrix(spec)
  function spec.transform(self, leaf, params)
    local own_method = self.rotate_method and core.type(leaf) == "BoundingBoxes" and leaf.rotate_method
    if own_method then leaf = set_rotate_method(leaf, self.rotate_method) end
    leaf = F.warp(leaf, params.matrix, params.size, self.interpolation, border.of(self, leaf))
    return own_method and set_rotate_method(leaf, own_method) or leaf
  end
  function spec.move(self, params)
    return { matrix = params.matrix, size = params.size, rotate_method = self.rotate_method }
  end
  return spec
end

--- For a `make_params` from whose result the maps of `F.remap` follow. All leaves of a sample share them.
---@param make_maps fun(params: table): moondog.Tensor, moondog.Tensor
---@param spec table
---@return table spec
function moves.by_maps(make_maps, spec)
  local made = setmetatable({}, { __mode = "k" })
  local function move(_, params)
    if not made[params] then
      local map_x, map_y = make_maps(params)
      made[params] = { map_x = map_x, map_y = map_y }
    end
    return made[params]
  end
  function spec.transform(self, leaf, params)
    local maps = move(self, params)
    return F.remap(leaf, maps.map_x, maps.map_y, self.interpolation, border.of(self, leaf))
  end
  spec.move = move
  return spec
end

return moves
