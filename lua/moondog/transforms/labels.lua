-- Transforms of the labels alone: formats, clamping, dropping bad objects, and making one field from another.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local instances = require "moondog.sample.instances"
local recipe = require "moondog.recipe"
local sample = require "moondog.sample"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local internal = core.internal

local OBJECTS = core.traits.per_object

--- A transform of each leaf of one type, by a function of the leaf and of the one argument, if there is one.
---@param type_name string
---@param apply fun(leaf: moondog.Tensor, argument: any): moondog.Tensor
---@param spec table
local function define_for(type_name, apply, spec)
  local argument = spec.args and spec.args[1][1]
  function spec.concerns(_, kind) return kind == type_name end
  function spec.transform(self, leaf) return apply(leaf, self[argument]) end
  define(spec)
end

define_for("BoundingBoxes", function(boxes, format) return F.convert_bounding_box_format(boxes, nil, format) end, {
  name = "ConvertBoundingBoxFormat",
  summary = "Writes all boxes in another format.",
  example = 'T.ConvertBoundingBoxFormat("CXCYWH")',
  args = { args.of(F.convert_bounding_box_format, "new_format", { "format" }) },
})

define_for("BoundingBoxes", function(boxes, mode) return F.clamp_bounding_boxes(boxes, nil, nil, mode) end, {
  name = "ClampBoundingBoxes",
  summary = "Cuts boxes to the canvas.",
  example = "T.ClampBoundingBoxes()",
  cuts_boxes = true,
  args = { args.of(F.clamp_bounding_boxes, "clamping_mode") },
})

define_for("KeyPoints", function(points) return F.clamp_keypoints(points) end, {
  name = "ClampKeyPoints",
  summary = "Moves points onto the nearest pixel of the canvas.",
  example = "T.ClampKeyPoints()",
})

define_for("BoundingBoxes", function(boxes, mode) return internal.set_clamping_mode(boxes, mode or false) end, {
  name = "SetClampingMode",
  summary = "Sets how later steps keep boxes on the canvas.",
  example = 'T.SetClampingMode("hard")',
  args = { { "clamping_mode", args.of(internal.set_clamping_mode, "clamping_mode")[2], optional = true,
    doc = "`nil` or `false` for not at all" } },
})

define_for("BoundingBoxes", internal.set_rotate_method, {
  name = "SetRotateMethod",
  summary = "Sets what upright boxes enclose after later turns and warps. The ellipse keeps them tight around "
    .. "rounded objects.",
  example = 'T.SetRotateMethod("ellipse")',
  args = { args.of(internal.set_rotate_method, "rotate_method") },
})

define {
  name = "SanitizeBoundingBoxes",
  summary = "Drops the objects whose box is too small, too little seen or not wholly on the canvas, in all fields. "
    .. "A rotated box is judged by its visible part.",
  example = "T.SanitizeBoundingBoxes { min_size = 2, min_visibility = 0.1 }",
  args = {
    { "min_size", valid.number(1), default = 1, doc = "the least width and height" },
    { "min_area", valid.number(1), default = 1, doc = "the least area" },
    instances.getter_declaration("default"),
    args.of(internal.sanitize_bounding_boxes, "min_visibility"),
  },
  concerns = OBJECTS,
  forward = function(self, opened)
    local who = "SanitizeBoundingBoxes"
    local boxes = instances.need(who, opened, "BoundingBoxes", "boxes")
    instances.select(instances.fields(who, opened, instances.labels(who, opened, self.labels_getter)),
      internal.sanitize_bounding_boxes(boxes, nil, nil, self.min_size, self.min_area, self.min_visibility))
  end,
}

define {
  name = "SanitizeKeyPoints",
  summary = "Drops the objects with a point off the canvas or, where points have a visibility, with none that is "
    .. "seen, in all fields.",
  example = "T.SanitizeKeyPoints()",
  args = { instances.getter_declaration() },
  concerns = OBJECTS,
  forward = function(self, opened)
    local who = "SanitizeKeyPoints"
    local points = instances.need(who, opened, "KeyPoints", "keypoints")
    local labels = self.labels_getter == nil and { instances.default_labels(opened) }
      or instances.labels(who, opened, self.labels_getter)
    instances.select(instances.fields(who, opened, labels), internal.sanitize_keypoints(points))
  end,
}

--- For each object whether it is a single one, or nil if all are.
---@param crowds any the field `iscrowd`
---@return boolean[]?
local function single_objects(crowds)
  local flags = core.type(crowds) and crowds.ndim > 0 and crowds:flatten():tolist() or crowds
  if type(flags) ~= "table" then return nil end
  local keep, has_crowd = {}, false
  for i, flag in ipairs(flags) do
    keep[i] = not flag or flag == 0
    has_crowd = has_crowd or not keep[i]
  end
  return has_crowd and keep or nil
end

define {
  name = "DropCrowds",
  summary = "Drops the regions that `iscrowd` marks, in all fields, so that a model does not learn them as single "
    .. "objects. Where the output is pictures, as under `run`, they stay and keep their mark.",
  example = "T.DropCrowds()",
  concerns = OBJECTS,
  make_params = function() return recipe.context().output == "tensors" end,
  forward = function(_, opened)
    local keep
    for _, holder in next, opened.copies or {} do
      keep = keep or holder and single_objects(rawget(holder, "iscrowd"))
    end
    if not keep then return end
    instances.select(instances.fields("DropCrowds", opened, { instances.default_labels(opened) }), core.tensor(keep))
  end,
}

define {
  name = "ToMasks",
  summary = "Turns polygons into a uint8 mask for each object, as pycocotools does. The field `polygons` becomes "
    .. "`masks`.",
  example = "T.ToMasks()",
  concerns = { Polygons = true },
  forward = function(_, opened)
    for slot, kind in ipairs(opened.types) do
      if kind == "Polygons" then
        local holder = opened.holders[slot]
        if opened.keys[slot] == "polygons" and rawget(holder, "masks") == nil then
          sample.replace(opened, slot, nil)
          opened.keys[slot] = "masks"
        end
        sample.replace(opened, slot, F.polygons_to_masks(opened.leaves[slot]))
      end
    end
  end,
}

define {
  name = "ToRotatedBoxes",
  summary = "Makes the boxes rotated ones: the least rectangle around each object's polygons or else its mask, which "
    .. "it replaces. An object with only a box keeps that. Upright boxes become CXCYWHR.",
  example = "T.ToRotatedBoxes()",
  concerns = OBJECTS,
  forward = function(_, opened)
    local boxes, slot = instances.need("ToRotatedBoxes", opened, "BoundingBoxes", "boxes")
    local outlines, own = instances.find(opened, "Polygons", "polygons")
    if not outlines then outlines, own = instances.find(opened, "Mask", "masks") end
    transform.replace(opened, slot, internal.to_rotated_boxes(boxes, outlines))
    if own and type(opened.keys[own]) == "string" then sample.replace(opened, own, nil) end
  end,
}

define {
  name = "RefitBoundingBoxes",
  summary = "Fits each box to its object's polygons or else its mask, where the sample has them. Crops "
    .. "leave boxes too large, and so do turns where there are only masks.",
  example = "T.RefitBoundingBoxes()",
  concerns = { BoundingBoxes = true },
  forward = function(_, opened)
    local boxes, slot = instances.need("RefitBoundingBoxes", opened, "BoundingBoxes", "boxes")
    local outlines = instances.find(opened, "Polygons", "polygons") or instances.find(opened, "Mask", "masks")
    transform.replace(opened, slot, outlines and F.refit_bounding_boxes(boxes, outlines) or boxes:clone())
  end,
}

---@param who string
---@param self table
---@param opened moondog.Sample
---@param boxes moondog.Tensor
---@param slot integer
local function swap_labels(who, self, opened, boxes, slot)
  local labels = instances.labels(who, opened, self.labels_getter)
  local fields = instances.fields(who, opened, labels)
  local histories = internal.box_history(boxes):tolist()
  for _, field in ipairs(fields) do
    if rawequal(field.value, labels[1]) then
      local own = field.value
      local swapped = type(own) == "table" and table.move(own, 1, #own, 1, {}) or own:clone()
      if type(own) == "table" then core.copy_metatable(swapped, own) end
      for i, history in ipairs(histories) do
        if history[2] == 1 then swapped[i] = self.twins[swapped[i]] or swapped[i] end
      end
      instances.replace(field, swapped)
    end
  end
  for _, history in ipairs(histories) do history[2] = 0 end
  transform.replace(opened, slot, internal.with_box_history(boxes, core.tensor(histories, { dtype = "float64" })))
end

---@param self table
---@param mask moondog.Tensor
---@return moondog.Tensor
local function swap_pixels(self, mask)
  if mask.mirrored == "partly" then
    args.fail("SwapMirroredClasses", "only some parts of %s are mirrored. Swap before the samples are put together, "
      .. "and in pre_transform too, and use no border that reflects", core.describe(mask))
  end
  local swapped = mask:clone()
  for _, pair in ipairs(mask.mirrored and self.classes or {}) do
    swapped[mask:eq(pair[1])], swapped[mask:eq(pair[2])] = pair[2], pair[1]
  end
  return core.Mask(swapped, { semantic = true })
end

define {
  name = "SwapMirroredClasses",
  summary = "Swaps classes such as left and right hand, in the objects and semantic masks that earlier steps have "
    .. "left mirrored.",
  example = "T.Compose { T.RandomHorizontalFlip(), T.SwapMirroredClasses { { 1, 2 } } }",
  args = {
    { "classes", valid.list(valid.list(valid.integer(), 2)), doc = "pairs of class ids" },
    instances.getter_declaration("default"),
  },
  init = function(self)
    self.twins = {}
    for _, pair in ipairs(self.classes) do
      for side, class in ipairs(pair) do
        if self.twins[class] then args.fail("SwapMirroredClasses", "classes names %d twice", class) end
        self.twins[class] = pair[3 - side]
      end
    end
  end,
  concerns = OBJECTS,
  forward = function(self, opened)
    local who, has_mask = "SwapMirroredClasses", false
    for slot, leaf in ipairs(opened.leaves) do
      if opened.types[slot] == "Mask" and leaf.semantic then
        has_mask = true
        transform.replace(opened, slot, swap_pixels(self, leaf))
      end
    end
    if has_mask and not instances.find(opened, "BoundingBoxes", "boxes") then return end
    swap_labels(who, self, opened, instances.need(who, opened, "BoundingBoxes", "boxes"))
  end,
}
