-- Refuses samples whose labels would describe only a part of a picture that is made from several.
local args = require "moondog.args"
local core = require "moondog.core"

local collage_checks = {}

--- Fails if the sample's label is one for the whole picture. Beside boxes or masks, only a bare number counts as one.
---@param who string
---@param opened moondog.Sample
function collage_checks.refuse_class_label(who, opened)
  local is_placed, has_class = false, false
  for _, field in ipairs(core.classify(opened.values, "all")) do
    is_placed = is_placed or core.traits.label[field.type]
    has_class = has_class or field.is_labels and field.role == "per_picture" and type(field.value) ~= "string"
  end
  if has_class and not is_placed or type(opened.values[2]) == "number" then
    args.fail(who, "one class label cannot describe several pictures. For classification use T.CutMix or T.MixUp")
  end
end

return collage_checks
