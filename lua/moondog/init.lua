-- The `moondog` module. Only what is named here, in `F` or in `T` is public.
local core = require "moondog.core"
local images = require "moondog.images"
local names = require "moondog.names"

local md = {
  version = core.version,
  functional = require "moondog.functional",
  transforms = require "moondog.transforms",
  Transform = require("moondog.transform").define_custom,
  define_type = require("moondog.custom_types").define,
  seed = core.seed,
  parameters = require("moondog.recipe").parameters,
  context = require("moondog.recipe").context,
  cuda = require "moondog.cuda",
  limits = require "moondog.limits",
  set_return_type = require "moondog.return_type",
  dataset = require "moondog.dataset",
  loader = require "moondog.loader",
  show = require "moondog.show",
  tensor = core.tensor,
  load = core.load,
  save = core.save,
  type = core.type,
  wrap = core.wrap,
  read_image = images.read_image,
  decode_image = images.decode_image,
  read_mask = images.read_mask,
  write_image = images.write_image,
  encode_image = images.encode_image,
  Image = core.Image,
  Video = core.Video,
  Mask = core.Mask,
  BoundingBoxes = core.BoundingBoxes,
  KeyPoints = core.KeyPoints,
  Polygons = core.Polygons,
  select_instances = require("moondog.targets").select,
  concat_instances = require("moondog.targets").concat,
  PerInstance = core.PerInstance,
}
for name, fn in pairs(core.tensor_functions) do md[name] = fn end

return names.guard(md, "md")
