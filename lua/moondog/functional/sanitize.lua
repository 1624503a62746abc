-- The functions of `F` that drop bad boxes and points, and say which they kept.
local core = require "moondog.core"
local define = require "moondog.functional.define"

local internal = core.internal

---@param name string also that of the operation which judges the rows
---@param type_name string
---@param summary string
---@param example string
local function define_sanitizer(name, type_name, summary, example)
  local judge = internal[name]
  define {
    name = name,
    summary = summary .. " Also gives a boolean for each row of the input.",
    example = example,
    takes = { "Tensor", type_name },
    args = core.declaration(judge).args,
    returns = "moondog.Tensor, moondog.Tensor",
    apply = function(input, given)
      local valid = judge(input, given)
      return internal.select_instances(input, valid), valid
    end,
  }
end

define_sanitizer("sanitize_bounding_boxes", "BoundingBoxes",
  "Drops the boxes that are too small, inside out, or not wholly on the canvas. A rotated box is judged by its "
    .. "visible part.",
  "F.sanitize_bounding_boxes(boxes)")
define_sanitizer("sanitize_keypoints", "KeyPoints",
  "Drops the objects with a point off the canvas or, where points have a visibility, with none that is seen.",
  "F.sanitize_keypoints(points)")
