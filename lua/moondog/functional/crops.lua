-- Several crops at once, for test-time augmentation.
local F = require "moondog.functional.namespace"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.functional.define"
local valid = require "moondog.args.validators"

local PICTURES = { "Tensor", "Image", "Video" }
local SIZE = { "size", valid.size, doc = "the height and width of each crop" }

---@param who string
---@param picture moondog.Tensor
---@param size integer[]
---@return moondog.Tensor[]
local function five_crops(who, picture, size)
  local height, width = core.spatial_size(picture)
  local h, w = size[1], size[2]
  if h > height or w > width then args.fail(who, "a crop of %dx%d does not fit in %s", h, w, core.describe(picture)) end
  return {
    F.crop(picture, 0, 0, h, w),
    F.crop(picture, 0, width - w, h, w),
    F.crop(picture, height - h, 0, h, w),
    F.crop(picture, height - h, width - w, h, w),
    F.center_crop(picture, size),
  }
end

define {
  name = "five_crop",
  summary = "Gives the four corners (top left, top right, bottom left, bottom right) and the centre.",
  example = "F.five_crop(image, 16)",
  takes = PICTURES,
  args = { SIZE },
  returns = "moondog.Tensor ...",
  apply = function(input, given) return table.unpack(five_crops("five_crop", input, given.size)) end,
}

define {
  name = "ten_crop",
  summary = "Gives the five crops of the picture, and then those of its mirror image.",
  example = "F.ten_crop(image, 16)",
  takes = PICTURES,
  args = { SIZE, { "vertical_flip", valid.boolean, default = false, doc = "mirrors top to bottom instead" } },
  returns = "moondog.Tensor ...",
  apply = function(input, given)
    local crops = five_crops("ten_crop", input, given.size)
    local mirrored = (given.vertical_flip and F.vertical_flip or F.horizontal_flip)(input)
    return table.unpack(table.move(five_crops("ten_crop", mirrored, given.size), 1, 5, 6, crops))
  end,
}
