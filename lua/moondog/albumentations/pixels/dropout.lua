-- Holes in objects, whole objects as holes, and holes of one pixel.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local holes = require "moondog.transforms.holes"
local instances = require "moondog.sample.instances"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

local range, tensors = parameters.range, core.tensor_functions

--- The sample's first mask of classes, or its first of objects.
---@param leaves moondog.Tensor[]
---@param semantic boolean
---@return moondog.Tensor?
local function first_mask(leaves, semantic)
  for _, mask in ipairs(query.all(leaves, "Mask")) do
    if mask.semantic == semantic then return mask end
  end
  return nil
end

--- A mask of classes as a plain H x W.
---@param who string
---@param mask moondog.Tensor
---@return moondog.Tensor
local function one_plane(who, mask)
  local height, width = F.get_size(mask)
  if mask:numel() ~= height * width then
    args.fail(who, "finds objects in a mask of one plane, got %s", core.describe(mask))
  end
  return mask:as_tensor():reshape(height, width):to("cpu")
end

--- The connected regions of a plane, each a list of runs of pixels: { left, top, right, bottom }.
---@param plane moondog.Tensor
---@return { area: integer, [integer]: integer[] }[]
local function regions_of(plane)
  local regions = {}
  for _, run in ipairs(core.internal.region_runs(plane):tolist()) do
    local region = regions[run[5]] or { area = 0 }
    regions[run[5]], region[#region + 1], region.area = region, run, region.area + run[3] - run[1]
  end
  return regions
end

-- ---- ConstrainedCoarseDropout

local CONSTRAINED = "A.ConstrainedCoarseDropout"

--- Holes around random pixels of each region, in proportion to the side of a square of its area.
---@param self table
---@param add function
---@param count integer
---@param plane moondog.Tensor
local function cut_regions(self, add, count, plane)
  local wanted = plane:eq(self.mask_indices[1])
  for i = 2, #self.mask_indices do wanted = wanted | plane:eq(self.mask_indices[i]) end
  for _, region in ipairs(regions_of(wanted)) do
    local side, lengths = math.sqrt(region.area), {}
    for i, run in ipairs(region) do lengths[i] = run[3] - run[1] end
    for _ = 1, count do
      local run = region[random.weighted(lengths)]
      local half_height = math.floor(side * random.within(self.hole_height_range) / 2)
      local half_width = math.floor(side * random.within(self.hole_width_range) / 2)
      add(run[2] - half_height, random.integer(run[1], run[3] - 1) - half_width, 2 * half_height, 2 * half_width)
    end
  end
end

--- The left, top, right and bottom of each box. Of a rotated one they are those of the upright box around it.
---@param boxes moondog.Tensor
---@return number[][]
local function extents_of(boxes)
  if boxes:size(2) == 4 then return F.convert_bounding_box_format(boxes, nil, "XYXY"):tolist() end
  local corners = F.convert_bounding_box_format(boxes, nil, "XYXYXYXY"):as_tensor():reshape(#boxes, 4, 2)
  return tensors.cat({ corners:amin(2), corners:amax(2) }, 2):tolist()
end

--- Holes within each box that has one of the labels, in proportion to its sides.
---@param self table
---@param add function
---@param count integer
---@param opened moondog.Sample
local function cut_boxes(self, add, count, opened)
  local boxes, slot = instances.need(CONSTRAINED, opened, "BoundingBoxes", "boxes")
  if #boxes == 0 then return end
  local labels = rawget(opened.holders[slot], "labels") or instances.default_labels(opened)
  if not (type(labels) == "table" or core.type(labels) and labels.ndim == 1) or #labels ~= #boxes then
    args.fail(CONSTRAINED, "bbox_labels needs a label for each of the %d boxes, got %s", #boxes, core.describe(labels))
  end
  local is_wanted, is_kind = {}, {}
  for _, label in ipairs(self.bbox_labels) do is_wanted[label], is_kind[type(label)] = true, true end
  if not is_kind[type(labels[1])] then
    args.fail(CONSTRAINED, "bbox_labels has no %s, and the first box is labelled %s", type(labels[1]), labels[1])
  end
  for i, extent in ipairs(extents_of(boxes)) do
    local left, top, right, bottom = table.unpack(extent)
    for _ = 1, is_wanted[labels[i]] and right - left < 2 ^ 31 and bottom - top < 2 ^ 31 and count or 0 do
      local h = math.floor((bottom - top) * random.within(self.hole_height_range))
      local w = math.floor((right - left) * random.within(self.hole_width_range))
      add(math.floor(random.uniform(top, bottom - h)), math.floor(random.uniform(left, right - w)), h, w)
    end
  end
end

local label = valid.such_that("number|string", "a number or a string", function(value)
  return type(value) == "string" or type(value) == "number" and value == value
end)

define.sample(holes.cutting {
  name = "ConstrainedCoarseDropout",
  summary = "Cuts holes in the objects of some classes. Labels fare as under `CoarseDropout`.",
  example = "A.ConstrainedCoarseDropout({ 2, 3 }, { 0.2, 0.4 }, { 0.2, 0.4 }, { mask_indices = { 1, 2 }, p = 1 })",
  args = {
    range("num_holes_range", valid.integer(1, 1024), 1, "how many holes in each object"),
    range("hole_height_range", valid.probability, 0.1, "as a share of the box's height, or of the root of the area"),
    range("hole_width_range", valid.probability, 0.1, "as a share of the box's width, or of the root of the area"),
    holes.FILL, holes.FILL_MASK, define.chance(0.5),
    {
      "mask_indices", valid.one_or_more(valid.integer()), optional = true,
      doc = "classes of the semantic mask, whose connected regions are the objects",
    },
    {
      "bbox_labels", valid.one_or_more(label), optional = true,
      doc = "the labels of the boxes that are the objects, unless there are a mask and `mask_indices`",
    },
  },
  init = function(self)
    if not (self.mask_indices or self.bbox_labels) then
      args.fail(CONSTRAINED, "needs mask_indices or bbox_labels, to say which objects get holes")
    end
  end,
  place = function(self, add, _, _, opened)
    local count = random.integer(self.num_holes_range[1], self.num_holes_range[2])
    local mask = opened and self.mask_indices and first_mask(opened.leaves, true)
    if mask then return cut_regions(self, add, count, one_plane(CONSTRAINED, mask)) end
    if opened and self.bbox_labels then return cut_boxes(self, add, count, opened) end
    args.fail(CONSTRAINED, "found no %s in the sample", self.mask_indices and "semantic mask" or "boxes")
  end,
})

-- ---- MaskDropout

--- At most `count` of the candidates, at random.
---@generic T
---@param candidates T[]
---@param count integer
---@return T[]
local function choose(candidates, count)
  local chosen, order = {}, random.permutation(#candidates)
  for i = 1, math.min(count, #candidates) do chosen[i] = candidates[order[i]] end
  return chosen
end

--- Chooses among the objects whose masks are not empty, and gives the regions that they cover, and their positions.
---@param masks moondog.Tensor
---@param count integer
---@return table[] regions, integer[] positions
local function choose_objects(masks, count)
  local shown, covered = {}, nil
  for i, area in ipairs(F.box_area(F.masks_to_boxes(masks)):tolist()) do shown[#shown + 1] = area > 0 and i or nil end
  local positions = choose(shown, count)
  for _, i in ipairs(positions) do covered = covered and covered | masks[i]:ne(0) or masks[i]:ne(0) end
  return covered and regions_of(covered:as_tensor():to("cpu")) or {}, positions
end

define.sample {
  name = "MaskDropout",
  summary = "Blots out random objects: connected regions of one class in a semantic mask, or else objects' masks. "
    .. "Labels fare as under `CoarseDropout`.",
  example = "A.MaskDropout { max_objects = { 2, 3 }, p = 1 }",
  args = {
    range("max_objects", valid.integer(1), 1, "how many; one number is the most", function(most) return 1, most end),
    { "fill", holes.without_inpainting(holes.per_channel), default = 0, doc = "one value, or one for each channel" },
    { "fill_mask", valid.number(), default = 0, doc = "their value in semantic masks, while objects' masks get 0" },
  },
  geometric = true,
  keeps_positions = true,
  make_params = function(self, leaves)
    query.size("A.MaskDropout", leaves)
    local count, classes = random.integer(self.max_objects[1], self.max_objects[2]), first_mask(leaves, true)
    local params = { sides = {} }
    local regions
    if classes then
      regions = choose(regions_of(one_plane("A.MaskDropout", classes)), count)
    else
      local masks = first_mask(leaves, false) or args.fail("A.MaskDropout", "found no mask in the sample")
      params.objects, regions, params.gone = #masks, choose_objects(masks --[[@as moondog.Tensor]], count)
    end
    for _, region in ipairs(regions) do
      for _, run in ipairs(region) do table.move(run, 1, 4, #params.sides + 1, params.sides) end
    end
    return regions[1] ~= nil and params
  end,
  transform = function(self, leaf, params, kind)
    if kind == "BoundingBoxes" or kind == "KeyPoints" then
      return core.internal.cover(leaf, params.sides, #leaf == params.objects and params.gone or nil)
    end
    local values = holes.values_for("A.MaskDropout", leaf, self.fill, self.fill_mask)
    return values and holes.fill_where(leaf, holes.stencil(leaf, params.sides), values --[[@as number[] ]]) or leaf
  end,
}

-- ---- PixelDropout

define.sample {
  name = "PixelDropout",
  summary = "Overwrites random single pixels. Boxes and points stay as they are.",
  example = "A.PixelDropout { dropout_prob = 0.1, p = 1 }",
  args = {
    { "dropout_prob", valid.probability, default = 0.01, doc = "the chance for each pixel" },
    { "per_channel", valid.boolean, default = false, doc = "each channel drops pixels of its own" },
    {
      "drop_value", holes.per_channel, default = 0, nullable = true,
      doc = "one value, one for each channel, or `false` for a random colour",
    },
    {
      "mask_drop_value", holes.per_channel, optional = true,
      doc = "their value in semantic masks, while objects' masks get 0; by default masks stay. With `per_channel`, "
        .. "masks follow the first channel",
    },
  },
  concerns = function(self, kind) return core.traits.picture[kind] or kind == "Mask" and self.mask_drop_value end,
  cuts_boxes = true,
  make_params = function(self, leaves)
    if self.mask_drop_value then query.size("A.PixelDropout", leaves) end
    return { seed = random.seed() }
  end,
  transform = function(self, leaf, params, kind)
    local planes = self.per_channel and kind ~= "Mask" and leaf.shape[leaf.ndim - 2] or 1
    local hidden = random.from_seed(params.seed, tensors.rand, { planes, F.get_size(leaf) }):lt(self.dropout_prob)
    local values = (self.drop_value or kind == "Mask")
      and holes.values_for("A.PixelDropout", leaf, self.drop_value, self.mask_drop_value)
      or holes.random_colours("A.PixelDropout", leaf, 1, 1, params.seed + 1)
    return holes.fill_where(leaf, hidden, values --[[@as moondog.Tensor|number[] ]])
  end,
}
