-- The functions of `F` that ask about a tensor, or only give it a type.
local F = require "moondog.functional.namespace"
local args = require "moondog.args"
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local types_with = require "moondog.functional.types_with"

local PICTURES = types_with("picture")

---@param picture moondog.Tensor
---@return integer
local function channels(picture)
  core.spatial_size(picture)
  return picture.shape[picture.ndim - 2] or 1
end

define {
  name = "get_size",
  summary = "Gives the height and width of a picture or mask, or of the canvas of labels.",
  example = "F.get_size(image)",
  takes = types_with("spatial"),
  returns = "integer, integer",
  apply = function(input) return core.spatial_size(input) end,
}

define {
  name = "get_dimensions",
  summary = "Gives the channels, height and width.",
  example = "F.get_dimensions(image)",
  takes = PICTURES,
  returns = "integer, integer, integer",
  apply = function(input) return channels(input), core.spatial_size(input) end,
}

define {
  name = "get_num_channels",
  summary = "Gives the number of channels.",
  example = "F.get_num_channels(image)",
  takes = PICTURES,
  returns = "integer",
  apply = channels,
}

define {
  name = "get_num_frames",
  summary = "Gives the number of frames.",
  example = "F.get_num_frames(video)",
  takes = { "Tensor", "Video" },
  returns = "integer",
  apply = function(input)
    return input.shape[input.ndim - 3]
      or args.fail("get_num_frames", "expected [..., T, C, H, W], got %s", core.describe(input))
  end,
}

define {
  name = "to_image",
  summary = "Gives an Image with the same values.",
  example = "F.to_image(image:as_tensor())",
  takes = types_with("raster"),
  apply = function(input) return core.Image(input:clone()) end,
}

F.is_pure_tensor = catalogue.add(function(value) return core.type(value) == "Tensor" end, {
  name = "F.is_pure_tensor",
  summary = "Tells whether a value is a plain Tensor.",
  example = "F.is_pure_tensor(image)",
  args = { { "value", doc = "any value" } },
  returns = "boolean",
})
