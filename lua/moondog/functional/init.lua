-- `F`: the operations of the C runtime, and those that are written in Lua on top of them.
local F = require "moondog.functional.namespace"
local names = require "moondog.args.names"

require "moondog.functional.queries"
require "moondog.functional.sanitize"
require "moondog.functional.crops"
require "moondog.functional.pixels"
require "moondog.functional.own_warp"
require "moondog.functional.drawing"
require "moondog.functional.morphology"

-- torchvision has second names for these.
F.hflip, F.vflip, F.elastic_transform = F.horizontal_flip, F.vertical_flip, F.elastic
F.to_grayscale, F.get_image_num_channels = F.rgb_to_grayscale, F.get_num_channels

return names.guard(F, "F", {
  InterpolationMode = 'Write a string, such as "bilinear"',
  convert_image_dtype = "Use F.to_dtype(image, dtype, { scale = true })",
  get_image_size = "Use F.get_size, which gives the height first",
  to_tensor = 'Use F.to_dtype(image, "float32", { scale = true })',
})
