-- Pastes pictures that the sample brings along.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local WHO = "A.OverlayElements"

local raster = valid.such_that("moondog.Tensor", "a picture or a mask", function(value)
  return core.type(value) and value.ndim >= 2
end)

local FIELDS = {
  { "image", raster },
  { "mask", raster, optional = true },
  { "bbox", valid.list(valid.number(), 4, 5), optional = true },
  { "mask_id", valid.integer(), optional = true },
}

--- The checked elements under `key`, which holds one or a list.
---@param opened? moondog.Sample
---@param key string
---@return table[]
local function elements_of(opened, key)
  local given = opened and opened.taken
  if type(given) ~= "table" then args.fail(WHO, "needs the field %s: a table with an image, or a list of them", key) end
  local elements = {}
  for i, element in ipairs(given.image and { given } or given) do
    if type(element) ~= "table" then
      args.fail(WHO, "%s[%d] must be a table, got %s", key, i, core.describe(element))
    end
    elements[i] = args.bind(("%s: %s[%d]"):format(WHO, key, i), FIELDS,
      element.image, element.mask, core.type(element.bbox) and element.bbox:tolist() or element.bbox, element.mask_id)
  end
  return elements
end

--- An element fills its `bbox`. Without one it lies anywhere, at its own size as far as that fits.
---@param element table
---@param height integer
---@param width integer
---@return moondog.Hole
local function draw_place(element, height, width)
  if element.bbox then
    local left, top, right, bottom = table.unpack(element.bbox)
    if not (0 <= left and left < right and right <= 1 and 0 <= top and top < bottom and bottom <= 1) then
      args.fail(WHO, "bbox must be left, top, right and bottom as shares of the picture, got %s",
        core.describe(element.bbox))
    end
    left, top = math.floor(left * width), math.floor(top * height)
    local h, w = math.floor(bottom * height) - top, math.floor(right * width) - left
    return { top = top, left = left, height = math.max(h, 1), width = math.max(w, 1) }
  end
  local h, w = math.min(element.image:size(-2), height), math.min(element.image:size(-1), width)
  return { top = random.integer(0, height - h), left = random.integer(0, width - w), height = h, width = w }
end

---@param leaf moondog.Tensor
---@param element table
---@param place moondog.Hole
---@return moondog.Tensor
local function lay_over(leaf, element, place)
  local size = { place.height, place.width }
  local shape = element.mask and F.resize(core.Mask(element.mask:ne(0)), size):as_tensor():to(leaf.device)
  if core.type(leaf) ~= "Mask" then
    local patch = F.resize(element.image:as_tensor():reshape(-1, element.image:size(-2), element.image:size(-1)), size)
    return F.paste(leaf, patch:to(leaf.device), place.top, place.left, shape)
  end
  if not (leaf.semantic and element.mask_id) then return leaf end
  local ids = core.tensor_functions.full(size, element.mask_id, { dtype = leaf.dtype })
  return F.paste(leaf, ids:to(leaf.device), place.top, place.left, shape)
end

define.sample {
  name = "OverlayElements",
  summary = "Pastes the pictures that the sample has under a key. Each is a table with an `image`, and perhaps a "
    .. "`mask` of its shape, a `bbox` in shares of the picture, and a `mask_id` for semantic masks. Other labels stay.",
  args = { { "metadata_key", valid.string, default = "overlay_metadata", doc = "holds one such table, or a list" } },
  uses_up = "metadata_key",
  concerns = function(_, kind) return transform.PICTURES[kind] or kind == "Mask" end,
  make_params = function(self, leaves, opened)
    local elements, places = elements_of(opened, self.metadata_key), {}
    for i, element in ipairs(elements) do places[i] = draw_place(element, query.size(WHO, leaves)) end
    return { places = places }
  end,
  forward = function(self, opened, params)
    local elements = elements_of(opened, self.metadata_key)
    for slot, kind in ipairs(opened.types) do
      local leaf = opened.leaves[slot]
      if transform.PICTURES[kind] or kind == "Mask" then
        for i, element in ipairs(elements) do leaf = lay_over(leaf, element, params.places[i]) end
        transform.replace(opened, slot, leaf:clone())
      end
    end
  end,
}
