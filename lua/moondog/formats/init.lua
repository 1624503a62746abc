-- md.formats: the data set formats that are written in Lua.
--
-- Each file returns a function from a path and options to records, and uses only what is public. So a copy of one, put
-- into a data set's folder, is a data set's Lua file, and a start for a format of your own.
local names = require "moondog.args.names"

local KINDS = {
  "coco_panoptic", "cvat", "darknet", "dota", "hugging_face", "kitti", "label_studio", "labelme", "object_masks",
  "pairs", "table",
}

local formats = {}

names.defer(formats, function(wanted)
  for _, kind in ipairs(KINDS) do
    if kind == wanted or not names.set(KINDS)[wanted or ""] then formats[kind] = require("moondog.formats." .. kind) end
  end
end)

return names.guard(formats, "md.formats")
