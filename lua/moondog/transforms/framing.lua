-- Chooses the sizes, paddings and windows of the resizes, pads and crops that both `T` and `A` have.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local valid = require "moondog.args.validators"

local floor, max, min = math.floor, math.max, math.min

local framing = {}

framing.side = valid.integer(1, 1 << 28)

---@param height integer
---@param width integer
---@param factor number
---@return integer[]
function framing.scaled(height, width, factor)
  return { max(1, rounding.round(height * factor)), max(1, rounding.round(width * factor)) }
end

---@type moondog.Validator
local side_or_none = {
  type = "integer|false",
  check = function(value, who)
    if value == false then return false end
    return framing.side.check(value, who)
  end,
}

---@type moondog.Declaration
framing.MAX_SIZE = {
  "max_size", valid.one_or_more(framing.side), optional = true, doc = "the length, or several to choose from",
}

---@type moondog.Declaration
framing.MAX_SIZE_HW = {
  "max_size_hw", valid.pair(side_or_none), optional = true,
  doc = "in its place, a height and width to fit in; one of them may be `false`",
}

---@param who string
---@param self table with those two parameters
function framing.check_max_size(who, self)
  local box = self.max_size_hw
  if self.max_size and box or not (self.max_size or box and (box[1] or box[2])) then
    args.fail(who, "give either max_size, or max_size_hw with a height or a width")
  end
end

---@param self table with those two parameters
---@param pick fun(a: number, b: number): number of the two sides' factors: the lesser fits in, and the greater covers
---@param height integer
---@param width integer
---@return integer[]
function framing.draw_max_size(self, pick, height, width)
  local box = self.max_size and { valid.twice(self.max_size[random.integer(1, #self.max_size)]) } or self.max_size_hw
  local down, across = box[1] and box[1] / height, box[2] and box[2] / width
  return framing.scaled(height, width, pick(down or across, across or down))
end

framing.position = valid.choice("position",
  { "center", "top_left", "top_right", "bottom_left", "bottom_right", "random" })

--- What a length lacks of a multiple of `divisor`, or else of `least`.
---@param length integer
---@param least integer
---@param divisor? integer
---@return integer
function framing.missing(length, least, divisor) return divisor and -length % divisor or max(0, least - length) end

--- How much of `spare` goes before the picture.
---@param position string
---@param far_side string the word that puts all of it there
---@param spare integer
---@return integer
local function share_before(position, far_side, spare)
  if position == "random" then return random.integer(0, spare) end
  return position == "center" and spare // 2 or position:find(far_side) and spare or 0
end

--- The {left, top, right, bottom} that add `x` columns and `y` rows, with the picture at `position`.
---@param position string
---@param x integer
---@param y integer
---@return integer[]
function framing.padding(position, x, y)
  local left, top = share_before(position, "right", x), share_before(position, "bottom", y)
  return { left, top, x - left, y - top }
end

---@class moondog.Window
---@field top integer
---@field left integer
---@field height integer
---@field width integer

--- The `transform` of a step whose parameters are a window.
---@param leaf moondog.Tensor
---@param window moondog.Window
---@return moondog.Tensor
function framing.crop(_, leaf, window) return F.crop(leaf, window.top, window.left, window.height, window.width) end

--- A window of h x w, anywhere in the picture.
---@param h integer
---@param w integer
---@param height integer
---@param width integer
---@return moondog.Window
function framing.draw_window(h, w, height, width)
  return { top = random.integer(0, height - h), left = random.integer(0, width - w), height = h, width = w }
end

--- A region with the drawn share of the area and aspect ratio, or else the largest central one in ratio.
---@param self { scale: number[], ratio: number[] }
---@param height integer
---@param width integer
---@return moondog.Window
function framing.draw_region(self, height, width)
  for _ = 1, 10 do
    local area, ratio = height * width * random.within(self.scale), random.log_within(self.ratio)
    local h, w = rounding.round(math.sqrt(area / ratio)), rounding.round(math.sqrt(area * ratio))
    if h > 0 and h <= height and w > 0 and w <= width then return framing.draw_window(h, w, height, width) end
  end
  local h = max(1, min(height, rounding.round(width / self.ratio[1])))
  local w = max(1, min(width, rounding.round(height * self.ratio[2])))
  return { top = (height - h) // 2, left = (width - w) // 2, height = h, width = w }
end

--- The XYXY rows of all boxes in the sample.
---@param leaves moondog.Tensor[]
---@return number[][]
function framing.box_rows(leaves)
  local rows = {}
  for _, boxes in ipairs(query.all(leaves, "BoundingBoxes")) do
    local own = core.internal.box_bounds(boxes):tolist()
    table.move(own, 1, #own, #rows + 1, rows)
  end
  return rows
end

--- Draws the start and length of a crop along one axis. It covers `low` to `high`, but may cut off the share `erosion`
--- of that span.
---@param low number
---@param high number
---@param length integer
---@param erosion number
---@return integer, integer
local function draw_cover(low, high, length, erosion)
  local margin = (high - low) * erosion / 2
  local first = min(max(floor(low + margin), 0), length - 1)
  local start = random.integer(0, first)
  local stop = random.integer(max(min(math.ceil(high - margin), length), first + 1), length)
  return start, stop - start
end

--- A window that holds all the boxes, but for `erosion`. Without any, that is the share of each side that may go.
---@param rows number[][]
---@param erosion number
---@param height integer
---@param width integer
---@return moondog.Window
function framing.draw_around(rows, erosion, height, width)
  local x1, y1, x2, y2 = width, height, 0, 0
  for _, box in ipairs(rows) do
    if box[3] > box[1] and box[4] > box[2] then
      x1, y1, x2, y2 = min(x1, max(box[1], 0)), min(y1, max(box[2], 0)), max(x2, min(box[3], width)),
        max(y2, min(box[4], height))
    end
  end
  if x2 <= x1 or y2 <= y1 then
    local h = random.integer(max(floor(height * (1 - erosion)), 1), height)
    return framing.draw_window(h, max(h * width // height, 1), height, width)
  end
  local left, w = draw_cover(x1, x2, width, erosion)
  local top, h = draw_cover(y1, y2, height, erosion)
  return { top = top, left = left, height = h, width = w }
end

return framing
