-- Dilation and erosion of pictures and masks. Objects grow and shrink with their masks, so their boxes do too.
local F = require "moondog.functional"
local T = require "moondog.transforms"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local derived = require "moondog.sample.derived"
local joining = require "moondog.transforms.joining"
local parameters = require "moondog.albumentations.parameters"
local sample = require "moondog.sample"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

---@param self table
---@param raster moondog.Tensor
---@return moondog.Tensor
local function morph(self, raster)
  return (self.operation == "dilation" and F.dilate or F.erode)(raster, self.window, "ellipse")
end

--- How far a dilation moves the left, top, right and bottom edges of any shape. An erosion moves each as a dilation
--- does the opposite one.
---@param self table
---@return number[]
local function edge_shifts(self)
  local side = self.window[2] + 2
  local dot = tensors.zeros({ 1, side, side }, { dtype = "uint8" })
  dot[{ 1, side // 2 + 1, side // 2 + 1 }] = 1
  local shifts = (F.masks_to_boxes(F.dilate(dot, self.window, "ellipse"))[1] - side // 2):tolist()
  local left, top, right, bottom = shifts[1], shifts[2], shifts[3] - 1, shifts[4] - 1
  return self.operation == "dilation" and { left, top, right, bottom } or { right, bottom, left, top }
end

--- Upright boxes, as if each were a mask. So an empty one stays empty, and nothing is eroded from the picture's edge.
---@param self table
---@param boxes moondog.Tensor
---@return moondog.Tensor
local function morph_upright(self, boxes)
  local height, width = F.get_size(boxes)
  local edges, corners = { 0, 0, width, height }, F.convert_bounding_box_format(boxes, nil, "XYXY"):tolist()
  for row, box in ipairs(corners) do
    local had_area = box[3] > box[1] and box[4] > box[2]
    for i = 1, had_area and 4 or 0 do
      local edge = box[i]
      if i <= 2 and edge > 0 or i > 2 and edge < edges[i] then
        box[i] = math.min(math.max(edge + self.shifts[i], 0), i % 2 == 1 and width or height)
      end
    end
    if had_area and (box[3] <= box[1] or box[4] <= box[2]) then corners[row] = { 0, 0, 0, 0 } end
  end
  return core.wrap(F.convert_bounding_box_format(core.tensor(corners, { dtype = boxes.dtype }), "XYXY", boxes.format),
    boxes)
end

--- Boxes that are fitted to masks. One whose mask has vanished becomes empty.
---@param self table
---@param boxes moondog.Tensor
---@param masks moondog.Tensor before the step
---@param without_masks moondog.Tensor for the objects that had none
---@return moondog.Tensor
local function fit(self, boxes, masks, without_masks)
  local function is_filled(planes) return F.box_area(F.masks_to_boxes(planes)):gt(0):unsqueeze(2) end
  local morphed = morph(self, masks)
  local fitted = F.refit_bounding_boxes(boxes, morphed):masked_fill(~is_filled(morphed), 0)
  return core.wrap(tensors.where(is_filled(masks), fitted, without_masks), boxes)
end

---@param self table
---@param boxes moondog.Tensor
---@param masks? moondog.Tensor of the same objects, before the step
---@return moondog.Tensor
local function morph_boxes(self, boxes, masks)
  if #boxes == 0 then return boxes:clone() end
  local alone
  if boxes:size(2) == 4 then
    alone = morph_upright(self, boxes)
  else
    local rings = F.convert_bounding_box_format(boxes, nil, "XYXYXYXY"):as_tensor():unsqueeze(2):tolist()
    alone = fit(self, boxes, F.polygons_to_masks(core.Polygons(rings, { canvas_size = boxes.canvas_size })), boxes)
  end
  return masks and #masks == #boxes and fit(self, boxes, masks, alone) or alone
end

--- Puts masks in the place of polygons, which cannot follow. Objects that have masks already just lose theirs.
---@param opened moondog.Sample
local function rasterise(opened)
  local found = false
  for slot, kind in ipairs(opened.types) do
    if kind == "Polygons" then
      found = true
      if core.type(rawget(opened.holders[slot], "masks")) == "Mask" then sample.replace(opened, slot, nil) end
    end
  end
  if found then joining.reopen(opened, T.ToMasks()(sample.close(opened))) end
end

define.geometry {
  name = "Morphological",
  summary = "Grows or shrinks the bright areas of pictures, and the objects in masks. Boxes follow, and polygons "
    .. "become masks.",
  example = "A.Morphological { scale = { 5, 5 }, p = 1 }",
  args = {
    {
      "scale", valid.pair(valid.integer(1, 1023), function(height) return 1, height end), default = { 2, 3 },
      ambiguous = true, doc = "the elliptic window: the lesser is its width, and the greater its height. One number is "
        .. "a column of that height",
    },
    parameters.choice("operation", { "dilation", "erosion" }, "whether they grow or shrink"),
  },
  counts_pixels = true,
  init = function(self)
    self.window = { math.min(table.unpack(self.scale)), math.max(table.unpack(self.scale)) }
    self.shifts = edge_shifts(self)
  end,
  after_skip = function(self, opened)
    if self.p > 0 then rasterise(opened) end -- or the fields of a sample would depend on a draw
  end,
  forward = function(self, opened)
    rasterise(opened)
    local objects, masks = derived.survey(opened), {}
    for slot, leaf in ipairs(opened.leaves) do
      if opened.types[slot] == "Mask" and not leaf.semantic then masks[opened.holders[slot]] = leaf end
    end
    for slot, leaf in ipairs(opened.leaves) do
      local kind = opened.types[slot]
      if transform.PICTURES[kind] or kind == "Mask" then
        transform.replace(opened, slot, morph(self, leaf))
      elseif kind == "BoundingBoxes" then
        transform.replace(opened, slot, morph_boxes(self, leaf, masks[opened.holders[slot]]))
      elseif transform.SPATIAL[kind] then
        transform.replace_untouched(opened, slot)
      end
    end
    derived.refresh(objects)
  end,
}
