-- `T`: the built-in transforms.
local T = require "moondog.transforms.namespace"
local names = require "moondog.names"

require "moondog.transforms.containers"
require "moondog.transforms.flips"
require "moondog.transforms.jpeg"
require "moondog.transforms.crops"
require "moondog.transforms.label_crops"
require "moondog.transforms.labels"
require "moondog.transforms.collages"
require "moondog.transforms.sizes"
require "moondog.transforms.colours"
require "moondog.transforms.blurs"
require "moondog.transforms.erasing"
require "moondog.transforms.warps"
require "moondog.transforms.distortions"
require "moondog.transforms.fitting"
require "moondog.transforms.symmetries"
require "moondog.transforms.policies"
require "moondog.transforms.queries"
require "moondog.transforms.conversions"

return names.guard(T, "T")
