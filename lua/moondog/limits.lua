-- md.limits.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"

return catalogue.add(core.limits, {
  name = "md.limits",
  summary = "Gives the limits past which input is refused: `image_pixels`, `tensor_bytes`, `jpeg_scans`, "
    .. "`annotation_bytes` and `sample_depth`. Given some, it also sets them (except in the sandbox), and its result "
    .. "restores the earlier ones.",
  example = "md.limits().image_pixels",
  args = { { "limits", optional = true, doc = "new limits, by name" } },
  returns = "table<string, integer>",
})
