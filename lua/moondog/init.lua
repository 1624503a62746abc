-- The `moondog` module. Only what is named here, in `F` or in `T` is public.
local core = require "moondog.core"
local images = require "moondog.tensor.images"
local names = require "moondog.args.names"

local md = {
  version = core.version,
  functional = require "moondog.functional",
  transforms = require "moondog.transforms",
  Transform = require("moondog.pipeline.transform").define_custom,
  parameters = require("moondog.recipe").parameters,
  context = require("moondog.recipe").context,
  cuda = require "moondog.tensor.cuda",
  limits = require "moondog.limits",
  dataset = require("moondog.dataset").open,
  loader = require "moondog.loader",
  show = require "moondog.show",
  read_image = images.read_image,
  decode_image = images.decode_image,
  read_mask = images.read_mask,
  write_image = images.write_image,
  encode_image = images.encode_image,
  select_instances = require("moondog.sample.targets").select,
  concat_instances = require("moondog.sample.targets").concat,
}
for name, fn in pairs(require "moondog.tensor.types") do md[name] = fn end
for name, fn in pairs(require "moondog.inspect.debugging") do md[name] = fn end
for name, fn in pairs(core.tensor_functions) do md[name] = fn end

return names.guard(md, "md")
