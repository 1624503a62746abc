-- The `moondog` module. Only what is named here, in `F` or in `T` is public.
--
-- All modules build on "moondog.core", the C functions of bindings/lua. The folders are:
--
--   args/        declares and checks arguments, and keeps the catalogue behind help() and the reference pages
--   tensor/      tensor types, built-in and custom, and picture files
--   sample/      takes a sample apart into its tensors, and keeps the fields of each object together
--   functional/  `F`: operations on one tensor, with no randomness
--   pipeline/    what every transform and container is made of: the walk over a sample, steps and draws
--   transforms/  `T`: each draws its parameters, and calls `F`
--   records/, formats/   `md.records`, which reads files for a data set that is written in Lua, and such data sets
--   inspect/, trace/, show/, repl/   values as text, records of a run, pictures of samples, and the prompt
--   convert/     recipes from the pipelines of Albumentations, torchvision and timm
--   audit/       what a trace shows to be wrong, and `moondog check RECIPE INPUT`
--
-- The files beside this one face whoever runs a recipe: its parameters, data sets, loaders and limits.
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
  records = require "moondog.records",
  formats = require "moondog.formats",
  loader = require "moondog.loader",
  show = require "moondog.show",
  read_image = images.read_image,
  decode_image = images.decode_image,
  read_mask = images.read_mask,
  write_image = images.write_image,
  encode_image = images.encode_image,
  to_source = require("moondog.sample.source").to_source,
  on_purpose = require("moondog.sample.alignment").on_purpose,
  select_instances = require("moondog.sample.targets").select,
  concat_instances = require("moondog.sample.targets").concat,
}
for name, fn in pairs(require "moondog.tensor.types") do md[name] = fn end
for name, fn in pairs(require "moondog.inspect.debugging") do md[name] = fn end
for name, fn in pairs(core.tensor_functions) do md[name] = fn end

return names.guard(md, "md")
