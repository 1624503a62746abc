-- The steps of `A` that do nothing of their own.
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

---@param _ table
---@param leaf moondog.Tensor
---@return moondog.Tensor
local function keep(_, leaf) return leaf end

define.plain { name = "NoOp", summary = "Changes nothing.", example = "A.NoOp()", transform = keep }

define.plain {
  name = "ToTensorV2",
  summary = "Changes nothing, since pictures are tensors with their channels first from the start.",
  example = "A.ToTensorV2()",
  args = { { "transpose_mask", valid.boolean, default = false, doc = "masks have their channels first too" } },
  p = 1,
  transform = keep,
}

local FUNCTION_FOR = {
  Image = "image", Video = "image", Mask = "mask", KeyPoints = "keypoints", BoundingBoxes = "bboxes",
}

define.sample {
  name = "Lambda",
  summary = "Applies a function to each picture, mask, list of points or list of boxes.",
  example = "A.Lambda { image = F.invert }",
  args = {
    { "image", valid.callable, optional = true, doc = "is given each picture, and returns what takes its place" },
    { "mask", valid.callable, optional = true, doc = "the same for each Mask" },
    { "keypoints", valid.callable, optional = true, doc = "the same for KeyPoints" },
    { "bboxes", valid.callable, optional = true, doc = "the same for BoundingBoxes" },
    { "name", valid.string, optional = true, doc = "is shown when the pipeline is printed" },
  },
  p = 1,
  runs_user_code = true,
  concerns = function(self, type_name) return transform.SPATIAL[type_name] and self[FUNCTION_FOR[type_name]] ~= nil end,
  transform = function(self, leaf, _, type_name)
    local result = self[FUNCTION_FOR[type_name]](leaf)
    -- Albumentations' functions work on bare arrays, so arithmetic need not put the type back.
    return core.type(result) == "Tensor" and core.wrap(result, leaf) or result
  end,
}
