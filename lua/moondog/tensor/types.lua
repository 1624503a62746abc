-- Describes the functions of `md` that make, type, load and save tensors. Most check their arguments in C.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"

---@param name string
---@param lua_type string
---@param doc string
---@param fields? table
---@return moondog.Declaration
local function parameter(name, lua_type, doc, fields)
  fields = fields or {}
  fields[1], fields[2], fields.doc = name, { type = lua_type }, doc
  return fields
end

local DATA = parameter("data", "moondog.Tensor|table", "a tensor, whose data it shares, or nested lists")
local DTYPE = parameter("dtype", "string", "converts the data to this dtype", { optional = true })
local CANVAS_SIZE = parameter("canvas_size", "integer[]", "the height and width of the picture")
local RANGE = parameter("range", "number[]", "black and white, such as `{ 0, 4095 }`", { optional = true })
local ALPHA = parameter("alpha", "boolean", "the last channel is opacity, and not a band", { optional = true })
local SPARSE = parameter("sparse", "boolean", "it has holes or hard edges, so its values are never blended",
  { default = false })
local PATH = parameter("path", "string", "a `.npy` file")

---@type table<string, table>
local entries = {
  tensor = {
    summary = "Makes a plain tensor. Integers give `int64`, other numbers `float32`, and booleans `bool`.",
    example = 'md.tensor({ { 1, 2 }, { 3, 4 } }, { dtype = "uint8" })',
    args = { parameter("data", "moondog.Tensor|table|number|boolean", "nested lists, one value, or a tensor to copy"),
      DTYPE },
  },
  Image = {
    summary = "Types a tensor as a picture, `[..., C, H, W]`. One of `H x W` gets a channel.",
    example = 'md.Image(md.zeros({ 3, 48, 64 }, { dtype = "uint8" }))',
    args = { DATA, DTYPE, RANGE, ALPHA },
  },
  Video = {
    summary = "Types a tensor as frames, `[..., T, C, H, W]`, which are all transformed alike.",
    example = "md.Video(md.stack { image, image })",
    args = { DATA, DTYPE, RANGE, ALPHA },
  },
  Mask = {
    summary = "Types a tensor as a mask: `H x W` of class ids, or `N x H x W` with a plane for each object. It "
      .. "moves with the picture, and its values are never blended.",
    example = "md.Mask(image[1]:gt(127))",
    args = { DATA, DTYPE,
      parameter("semantic", "boolean", "`N x H x W` is not one plane for each object", { default = false }) },
  },
  DenseMap = {
    summary = "Types a tensor as a quantity for each pixel, `[..., H, W]`, such as depth or heat. It moves with the "
      .. "picture, and steps on colour leave it alone.",
    example = "md.DenseMap(md.rand { 48, 64 })",
    args = { DATA, DTYPE, SPARSE },
  },
  OpticalFlow = {
    summary = "Types floats of `[..., 2, H, W]` as how many pixels each pixel moves to the right and down. It moves "
      .. "with the picture, and its vectors turn, mirror and scale.",
    example = "md.OpticalFlow(md.randn { 2, 48, 64 })",
    args = { DATA, DTYPE, SPARSE },
  },
  BoundingBoxes = {
    summary = "Types a tensor as boxes, `N x 4` (5 or 8 when rotated). Lists give `float32`, and `{}` gives `0 x 4`.",
    example = 'md.BoundingBoxes({ { 4, 6, 30, 28 } }, { format = "XYXY", canvas_size = { 48, 64 } })',
    args = {
      DATA,
      parameter("format", '"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY"', "what the columns mean"),
      CANVAS_SIZE,
      parameter("clamping_mode", '"soft"|"hard"', "how boxes are kept on the canvas; `false` for not at all",
        { default = "soft", nullable = true }),
      DTYPE,
    },
  },
  KeyPoints = {
    summary = "Types a tensor as points, `[..., 2]`, or `[..., 3]` with their visibility. Lists give `float32`.",
    example = "md.KeyPoints({ { { 8, 9 }, { 20, 9 } } }, { canvas_size = { 48, 64 }, flip_pairs = { { 1, 2 } } })",
    args = { DATA, CANVAS_SIZE, DTYPE,
      parameter("flip_pairs", "integer[][]", "the joints that swap in a mirror", { optional = true }) },
  },
  Polygons = {
    summary = "Makes the outlines of objects.",
    example = "md.Polygons({ { { { 4, 6 }, { 30, 6 }, { 17, 28 } } } }, { canvas_size = { 48, 64 } })",
    args = {
      parameter("objects", "table", "for each object a list of rings, each `K x 2` or x, y, x, y ..."),
      CANVAS_SIZE,
      parameter("dtype", "string", "that of the vertices", { default = "float64" }),
    },
  },
  PerInstance = {
    summary = "Types a tensor as having a row for each object, so that a row is dropped or joined with its object.",
    example = "md.PerInstance { 0.9, 0.4 }",
    args = { DATA, DTYPE },
  },
  PerImage = {
    summary = "Types a tensor as describing the whole picture, so that it is never dropped or joined with objects, "
      .. "and never moved with pixels.",
    example = "md.PerImage { 48, 64 }",
    args = { DATA, DTYPE },
  },
  type = {
    summary = 'Gives the name of a tensor\'s type ("Tensor" for a plain one), or nil for any other value.',
    example = "md.type(boxes)",
    args = { parameter("value", "any", "any value") },
    returns = "string?",
  },
  wrap = {
    summary = "Gives a tensor the type and metadata of another, without a copy.",
    example = "md.wrap(boxes + 1, boxes)",
    args = { parameter("tensor", "moondog.Tensor", "the data"), parameter("like", "moondog.Tensor", "has the type") },
  },
  define_type = {
    summary = "Gives the constructor of a new type of tensor. `F.register_kernel` teaches operations that type.",
    example = 'md.define_type("Depth")(md.rand { 48, 64 })',
    args = { parameter("name", "string", "starts with a capital") },
    returns = "fun(data: moondog.Tensor|table, options?: { dtype: string }): moondog.Tensor",
  },
  set_return_type = {
    summary = "Sets whether tensor operations keep the type of their first typed operand. Gives a guard that "
      .. "restores the earlier setting when it is closed.",
    example = '(function() local _ <close> = md.set_return_type("typed"); return boxes + 1 end)()',
    args = { parameter("return_type", '"Tensor"|"typed"', '"Tensor" is how an interpreter starts') },
    returns = "table",
  },
  seed = {
    summary = "Starts the random stream anew. Runs and loaders give each sample its own stream, and need no call.",
    example = "md.seed(0)",
    args = { parameter("seed", "integer", "decides all later draws") },
    returns = "nil",
  },
  load = {
    summary = "Reads a plain tensor from a NumPy file.",
    example = '(function() md.save(boxes, "boxes.npy"); return md.load("boxes.npy") end)()',
    args = { PATH },
  },
  save = {
    summary = "Writes a tensor's values, without its type, to a NumPy file.",
    example = 'md.save(image, "image.npy")',
    args = { parameter("tensor", "moondog.Tensor", "what to write"), PATH },
    returns = "nil",
  },
}

catalogue.add(core.tensor_methods.as_tensor, {
  name = "Tensor:as_tensor",
  summary = "A plain tensor on the same data.",
  example = "boxes:as_tensor()",
  args = {},
})

catalogue.add(core.tensor_methods.tolist, {
  name = "Tensor:tolist",
  summary = "The values as nested lists. Polygons give a list of rings for each object.",
  example = "boxes:tolist()",
  args = {},
  returns = "any",
})

local functions = {
  define_type = require("moondog.tensor.custom_types").define,
  set_return_type = require "moondog.tensor.return_type",
}
for name, entry in next, entries do
  entry.name = "md." .. name
  functions[name] = catalogue.add(functions[name] or core[name], entry)
end

return functions
