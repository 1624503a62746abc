-- Rectangular holes that are placed without a look at the labels.
local define = require "moondog.albumentations.define"
local holes = require "moondog.transforms.holes"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local rounding = require "moondog.pipeline.rounding"
local valid = require "moondog.args.validators"

local range = parameters.range

define.sample(holes.cutting {
  name = "CoarseDropout",
  summary = "Cuts random rectangular holes. Boxes shrink to what is left of them, and points in a hole get a "
    .. "visibility of 0.",
  example = "A.CoarseDropout { num_holes_range = { 3, 6 }, p = 1 }",
  args = { holes.NUM_HOLES_RANGE, holes.HOLE_HEIGHT_RANGE, holes.HOLE_WIDTH_RANGE, holes.FILL, holes.FILL_MASK },
  place = holes.scatter,
})

define.sample(holes.cutting {
  name = "Erasing",
  summary = "Cuts one hole of a random area and shape. Labels fare as under `CoarseDropout`.",
  args = {
    range("scale", valid.number(0), { 0.02, 0.33 }, "the hole's share of the area, as far as every `ratio` fits"),
    range("ratio", valid.positive, { 0.3, 3.3 }, "the hole's width over its height"),
    holes.FILL, holes.FILL_MASK,
  },
  place = function(self, add, height, width)
    local least, narrowest, widest = self.scale[1] * height * width, self.ratio[1], self.ratio[2]
    local most = math.min(self.scale[2] * height * width, height ^ 2 * narrowest, width ^ 2 / widest)
    local area = random.uniform(least, math.max(least, most))
    -- On a long picture even the least area fits only in some of the shapes.
    narrowest, widest = math.max(narrowest, area / height ^ 2), math.min(widest, width ^ 2 / area)
    if narrowest > widest then return end
    local ratio = random.uniform(narrowest, widest)
    local h, w = rounding.round(math.sqrt(area / ratio)), rounding.round(math.sqrt(area * ratio))
    add(random.integer(0, height - h), random.integer(0, width - w), h, w)
  end,
})

--- Parts a side into cells, of which random ones get the pixels that are left over, and sizes a hole for each.
---@param length integer
---@param count integer
---@param ratio number
---@return { start: integer, hole: integer, room: integer }[]
local function cells_along(length, count, ratio)
  count = math.max(1, math.min(count, length // 2))
  local cells, start = {}, 0
  for i, rank in ipairs(random.permutation(count)) do
    local size = length // count + (rank <= length % count and 1 or 0)
    local hole = math.min(math.max(math.floor(size * ratio), 1), size - 1)
    cells[i], start = { start = start, hole = hole, room = size - hole }, start + size
  end
  return cells
end

--- The cells across and down.
---@param self table
---@param height integer
---@param width integer
---@return integer, integer
local function count_cells(self, height, width)
  if self.holes_number_xy then return self.holes_number_xy[2], self.holes_number_xy[1] end
  local sizes = self.unit_size_range
  if not sizes then return width // math.max(2, width // 10), height // math.max(2, height // 10) end
  local size = random.integer(sizes[1], math.max(sizes[1], sizes[2] - 1))
  return width // size, height // size
end

define.sample(holes.cutting {
  name = "GridDropout",
  summary = "Cuts a hole in each cell of a grid, by default of about 10 x 10. Labels fare as under `CoarseDropout`.",
  args = {
    {
      "ratio", valid.such_that("number", "a number above 0 and at most 1", function(value)
        return type(value) == "number" and value > 0 and value <= 1
      end),
      default = 0.5, doc = "a hole's sides, as a share of its cell's",
    },
    { "random_offset", valid.boolean, default = true, doc = "each hole lies at a random place in its cell" },
    {
      "unit_size_range", valid.range(valid.integer(2), valid.twice), optional = true,
      doc = "a cell's side in pixels, from the first to below the second; cells grow to fill the picture",
    },
    {
      "holes_number_xy", valid.pair(valid.integer(1)), optional = true,
      doc = "in place of `unit_size_range`, the cells down and across: Albumentations takes them in that order",
    },
    {
      "shift_xy", valid.pair(valid.integer(0)), default = { 0, 0 },
      doc = "without `random_offset`, how far right and down of its cell's corner a hole lies",
    },
    holes.FILL, holes.FILL_MASK,
  },
  place = function(self, add, height, width)
    local function start_in(cell, shift, length)
      if self.random_offset then return cell.start + random.integer(0, cell.room) end
      return math.min(cell.start + shift, length - cell.hole)
    end
    local across, down = count_cells(self, height, width)
    local columns, x, y = cells_along(width, across, self.ratio), table.unpack(self.shift_xy)
    for _, row in ipairs(cells_along(height, down, self.ratio)) do
      for _, column in ipairs(columns) do
        add(start_in(row, y, height), start_in(column, x, width), row.hole, column.hole)
      end
    end
  end,
})

--- Adds stripes that cover columns, from the top to the bottom.
---@param add function
---@param counts integer[]
---@param lengths integer[]
---@param height integer
---@param width integer
local function cover_columns(add, counts, lengths, height, width)
  for _ = 1, random.integer(counts[1], counts[2]) do
    local length = holes.draw_pixels(lengths, width)
    add(0, random.integer(0, width - length), height, length)
  end
end

--- The same for rows.
---@param add function
---@param counts integer[]
---@param lengths integer[]
---@param height integer
---@param width integer
local function cover_rows(add, counts, lengths, height, width)
  cover_columns(function(left, top, w, h) add(top, left, h, w) end, counts, lengths, width, height)
end

---@param most integer
---@return integer, integer
local function from_zero(most) return 0, most end

define.sample(holes.cutting {
  name = "XYMasking",
  summary = "Covers stripes of columns and of rows. Labels fare as under `CoarseDropout`.",
  example = "A.XYMasking { num_masks_x = { 1, 3 }, num_masks_y = { 1, 2 }, mask_x_length = { 4, 10 }, "
    .. "mask_y_length = { 4, 10 }, p = 1 }",
  args = {
    range("num_masks_x", valid.integer(0, 1024), 0, "how many stripes of columns; one number is the most", from_zero),
    range("num_masks_y", valid.integer(0, 1024), 0, "how many stripes of rows; one number is the most", from_zero),
    range("mask_x_length", valid.integer(0), 0, "the columns of a stripe; one number is the most", from_zero),
    range("mask_y_length", valid.integer(0), 0, "the rows of a stripe; one number is the most", from_zero),
    holes.FILL, holes.FILL_MASK,
  },
  place = function(self, add, height, width)
    cover_columns(add, self.num_masks_x, self.mask_x_length, height, width)
    cover_rows(add, self.num_masks_y, self.mask_y_length, height, width)
  end,
})

-- Albumentations draws the number of these stripes too, and pipelines were tuned with that.
local NONE_OR_ONE = { 0, 1 }

--- Masks get the stripe too.
---@param self table
local function with_masks(self) self.fill_mask = 0 end

define.sample(holes.cutting {
  name = "TimeMasking",
  summary = "Sets a stripe of a spectrogram's columns to 0, in half of the times that it acts.",
  args = { { "time_mask_param", valid.integer(1), default = 40, doc = "the most columns" } },
  init = with_masks,
  place = function(self, add, ...) cover_columns(add, NONE_OR_ONE, { 0, self.time_mask_param }, ...) end,
})

define.sample(holes.cutting {
  name = "FrequencyMasking",
  summary = "Sets a stripe of a spectrogram's rows to 0, in half of the times that it acts.",
  args = { { "freq_mask_param", valid.integer(1), default = 30, doc = "the most rows" } },
  init = with_masks,
  place = function(self, add, ...) cover_rows(add, NONE_OR_ONE, { 0, self.freq_mask_param }, ...) end,
})
