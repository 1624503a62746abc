-- `F`: the operations of the C runtime, and those that are written in Lua on top of them.
local F = require "moondog.functional.namespace"
local names = require "moondog.names"

require "moondog.functional.queries"
require "moondog.functional.sanitize"
require "moondog.functional.crops"
require "moondog.functional.pixels"

-- torchvision has second names for these.
F.hflip, F.vflip, F.elastic_transform = F.horizontal_flip, F.vertical_flip, F.elastic

return names.guard(F, "F")
