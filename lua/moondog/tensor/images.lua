-- Reading and writing picture files.
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local valid = require "moondog.args.validators"

local images = {}

local path = { "path", valid.string, doc = "the file" }
local image = { "image", valid.tensor, doc = "`C x H x W` or `H x W`: uint8, uint16 for PNG, any for TIFF; or a Mask" }
local quality = { "quality", valid.integer(1, 100), default = 95, doc = "of a JPEG" }
local upright = { "apply_exif_orientation", valid.boolean, default = true, doc = "turn the picture upright" }

---@param source moondog.Declaration
---@return moondog.Declaration[]
local function decoding(source)
  return {
    source,
    {
      "mode", valid.choice("a mode", { "RGB", "GRAY", "RGBA", "unchanged" }), default = "RGB",
      doc = 'the channels, in uint8; "unchanged" keeps the bands, pages and dtype of the file',
    },
    upright,
    { "lazy", valid.boolean, default = false, doc = "decode a JPEG when its pixels are read, and only those" },
    { "fast", valid.boolean, default = false, doc = "lazy, and a large reduction decodes at a smaller scale" },
  }
end

---@param name string
---@param entry table a catalogue entry without its name
---@param call fun(given: table<string, any>): any
local function define(name, entry, call)
  entry.name = "md." .. name
  images[name] = catalogue.add(core.anchor(function(...) return call(args.bind(name, entry.args, ...)) end), entry)
end

define("read_image", {
  summary = "Reads a picture file as an Image. The format is told by its content.",
  example = 'function(path) return md.read_image(path, { mode = "GRAY" }) end',
  args = decoding(path),
}, function(given) return core.read_image(given.path, given) end)

define("decode_image", {
  summary = "Decodes the bytes of a picture file as an Image.",
  example = 'md.decode_image(md.encode_image(image, "png"))',
  args = decoding { "bytes", doc = "a string, or a uint8 tensor of one dimension" },
}, function(given) return core.decode_image(given.bytes, given) end)

define("read_mask", {
  summary = "Reads a picture file's palette indices or grey values as an `H x W` Mask.",
  example = "function(path) return md.read_mask(path):max() end",
  args = { path, upright },
}, function(given) return core.read_mask(given.path, given) end)

define("write_image", {
  summary = "Writes a PNG, JPEG or TIFF, as the path's extension says. A Mask's PNG has a palette.",
  example = "function(path) md.write_image(image, path, { quality = 90 }) end",
  args = { image, path, quality },
  returns = "nil",
}, function(given) return core.write_image(given.image, given.path, given.quality) end)

define("encode_image", {
  summary = "Gives the bytes of the file that `md.write_image` would write.",
  example = '#md.encode_image(image, "jpeg", { quality = 80 })',
  args = {
    image,
    { "format", valid.choice("a format", { "png", "jpeg", "jpg", "tiff" }), default = "png", doc = "of the file" },
    quality,
  },
  returns = "string",
}, function(given) return core.encode_image(given.image, given.format, given.quality) end)

return images
