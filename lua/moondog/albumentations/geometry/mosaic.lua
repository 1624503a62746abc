-- A window on a grid of samples.
local F = require "moondog.functional"
local args = require "moondog.args"
local border = require "moondog.args.border"
local collage_checks = require "moondog.sample.collage_checks"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local framing = require "moondog.transforms.framing"
local joining = require "moondog.transforms.joining"
local parameters = require "moondog.albumentations.parameters"
local plain_labels = require "moondog.albumentations.plain_labels"
local random = require "moondog.pipeline.random"
local recipe = require "moondog.recipe"
local sample = require "moondog.sample"
local sampling = require "moondog.albumentations.geometry.sampling"
local sieve = require "moondog.albumentations.sieve"
local targets = require "moondog.sample.targets"
local valid = require "moondog.args.validators"

local WHO, MOST_CELLS = "A.Mosaic", 1024

--- The part of a cell that the result shows, and the corner of the whole cell, both in the result.
---@class moondog.MosaicCell: moondog.Window
---@field y integer
---@field x integer

--- The cells that show in a window at (top, left) of the grid. The one that shows most comes first.
---@param self table
---@param top integer
---@param left integer
---@return moondog.MosaicCell[]
local function shown_cells(self, top, left)
  local cells, largest, height, width = {}, 1, table.unpack(self.cell_shape)
  for y = -(top % height), self.target_size[1] - 1, height do
    for x = -(left % width), self.target_size[2] - 1, width do
      local cell = { y = y, x = x, top = math.max(y, 0), left = math.max(x, 0) }
      cell.height = math.min(y + height, self.target_size[1]) - cell.top
      cell.width = math.min(x + width, self.target_size[2]) - cell.left
      cells[#cells + 1] = cell
      if cell.height * cell.width > cells[largest].height * cells[largest].width then largest = #cells end
    end
  end
  cells[1], cells[largest] = cells[largest], cells[1]
  return cells
end

--- For each of `count` cells, a position in the given list of samples, or 0 for the transform's own once more.
---@param given any
---@param count integer
---@param key string
---@return integer[]
local function draw_picks(given, count, key)
  if type(given) ~= "table" or type(next(given) or 1) ~= "number" then
    args.fail(WHO, "%s must be a list of samples, got %s", key, core.describe(given))
  end
  local order, picks = random.permutation(math.max(#given, count)), {}
  for i = 1, count do picks[i] = order[i] <= #given and order[i] or 0 end
  return picks
end

---@param self table
---@param opened moondog.Sample
---@return table
local function draw_layout(self, _, opened)
  local corner = {}
  for axis = 1, 2 do
    local spare = self.grid_yx[axis] * self.cell_shape[axis] - self.target_size[axis]
    corner[axis] = math.floor(random.within(self.center_range) * spare)
  end
  local cells, context = shown_cells(self, corner[1], corner[2]), recipe.context()
  if opened.taken then return { cells = cells, picks = draw_picks(opened.taken, #cells - 1, self.metadata_key) } end
  if not context.draw then
    args.fail(WHO, "has no other samples. Run the recipe over a data set, or put a list of them in the sample's %s",
      self.metadata_key)
  end
  local indices = {}
  for i = 1, context.length and #cells - 1 or 0 do indices[i] = random.integer(1, context.length) end
  return { cells = cells, indices = indices }
end

local KEPT_ASIDE = { image = true, mask = true, bboxes = true, keypoints = true }

--- A sample of the list. Its plain labels are read as A.Compose has read those of the transform's own.
---@param own moondog.Sample
---@param given any one value, or a list of as many as the call has
---@return moondog.Sample
local function open_given(own, given)
  if type(given) ~= "table" then return joining.open_other(WHO, given) end
  if own.values.n > 1 and given[1] then return joining.open_other(WHO, table.unpack(given, 1, own.values.n)) end
  local rules, fields = sieve.rules(), {}
  for key, value in next, given do -- md.PerImage has kept these from the steps before
    fields[key] = KEPT_ASIDE[key] and core.type(value) == "PerImage" and value:as_tensor() or value
  end
  return joining.open_other(WHO, rules and plain_labels.lend(rules.compose, fields) or given)
end

--- Puts the points that have left their cell off the canvas. With no visibility, they would pass for a neighbour's.
---@param placed moondog.Tensor on the canvas
---@param in_cell moondog.Tensor
---@return moondog.Tensor
local function banish_strays(placed, in_cell)
  local height, width = F.get_size(in_cell)
  local has_left = (in_cell:lt(0) | in_cell:gt(core.tensor { width, height })):any(-1, true)
  return core.wrap(placed:masked_fill(has_left, -1), placed)
end

--- Fits a sample to its cell, and leaves what shows of it on a canvas of the result's size.
---@param self table
---@param opened moondog.Sample
---@param cell moondog.MosaicCell
local function place(self, opened, cell)
  local room, covers, height, width = self.cell_shape, self.fit_mode == "cover", joining.size_of(WHO, opened)
  local size = framing.scaled(height, width, (covers and math.max or math.min)(room[1] / height, room[2] / width))
  -- A picture that is larger than its cell keeps its top left part, and a smaller one lies in the middle.
  local y, x = cell.y + math.max(room[1] - size[1], 0) // 2, cell.x + math.max(room[2] - size[2], 0) // 2
  local right, bottom = cell.left + cell.width, cell.top + cell.height
  local to_cell = { x - cell.left, y - cell.top, right - x - size[2], bottom - y - size[1] }
  local to_canvas = { cell.left, cell.top, self.target_size[2] - right, self.target_size[1] - bottom }
  joining.move(opened, function(leaf)
    local value = border.of(self, leaf)
    local in_cell = F.pad(sampling.resize(leaf, size, self.interpolation), to_cell, value)
    local placed = F.pad(in_cell, to_canvas, value)
    return core.type(leaf) == "KeyPoints" and leaf:size(-1) == 2 and banish_strays(placed, in_cell) or placed
  end)
end

--- Plain boxes and plain points are unrelated, and may differ in number. So each list of them is joined on its own.
---@param all moondog.Sample[]
local function join_objects(all)
  local rules, joined = sieve.rules(), {}
  for _, group in ipairs(rules and rules.groups or {}) do
    local parts = {}
    for _, opened in ipairs(all) do
      local named = opened.values[1]
      parts[#parts + 1], named[group.key] = named[group.key], nil
      joining.reopen(opened, named)
    end
    joined[group.key] = targets.join(WHO, parts)
  end
  joining.join_objects(WHO, all)
  for key, objects in pairs(joined) do all[1].values[1][key] = objects end
end

---@param self table
---@param own moondog.Sample
---@param params table
local function assemble(self, own, params)
  collage_checks.refuse_class_label(WHO, own)
  local all = { own }
  for i = 1, #params.cells - 1 do
    local pick = params.picks and params.picks[i]
    all[i + 1] = pick == 0 and joining.open_other(WHO, sample.close(own)) or pick and open_given(own, own.taken[pick])
      or joining.draw_other(WHO, self, params.indices[i])
  end
  joining.match(WHO, all, "The other samples are untransformed, so put it before steps that change types or dtypes")
  for i, cell in ipairs(params.cells) do
    place(self, all[i], cell)
    if i > 1 then
      joining.combine_layers(own, all[i], function(mine, theirs)
        return F.paste(mine, framing.crop(self, theirs, cell), cell.top, cell.left)
      end)
    end
  end
  join_objects(all)
end

define.geometry {
  name = "Mosaic",
  summary = "Lays samples in a grid, and cuts a window from it. The sample itself gets the cell that shows most. The "
    .. "others come from its field `metadata_key`, or else from the data set.",
  example = "A.Mosaic { target_size = 96, cell_shape = 64, p = 1 }",
  args = {
    { "grid_yx", valid.size, default = { 2, 2 }, doc = "the number of rows and columns of cells" },
    { "target_size", valid.pair(framing.side, valid.twice), default = 512, doc = "the height and width of the result" },
    { "cell_shape", valid.pair(framing.side, valid.twice), default = 512, doc = "the height and width of a cell" },
    parameters.range("center_range", valid.probability, { 0.3, 0.7 }, "the window's place, from one end to the other"),
    parameters.choice("fit_mode", { "cover", "contain" }, "whether a picture is cropped or padded to its cell"),
    parameters.INTERPOLATION, parameters.MASK_INTERPOLATION, parameters.FILL, parameters.FILL_MASK,
    {
      "metadata_key", valid.string, default = "mosaic_metadata",
      doc = "the field with a list of other samples; if they are too few, the sample is repeated",
    },
  },
  uses_up = "metadata_key",
  init = function(self)
    local rows, columns = table.unpack(self.grid_yx)
    if rows * columns > MOST_CELLS then args.fail(WHO, "grid_yx must have at most %d cells", MOST_CELLS) end
    if self.target_size[1] > rows * self.cell_shape[1] or self.target_size[2] > columns * self.cell_shape[2] then
      args.fail(WHO, "target_size must fit in the grid, which is %dx%d", rows * self.cell_shape[1],
        columns * self.cell_shape[2])
    end
  end,
  make_params = draw_layout,
  forward = assemble,
}
