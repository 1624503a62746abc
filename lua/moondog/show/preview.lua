-- The Lua side of `moondog preview`.
local display = require "moondog.show.display"
local sheet = require "moondog.show.sheet"

local preview = {}

--- A sample's title, then its source, then its results. Each of those is the values of a call, or a failure's message.
---@alias moondog.PreviewRow (string|any[])[]

--- Runs beside the recipe. Gives a callable whose results are the stages that `recipe` goes through.
---@param recipe function
---@return function
function preview.stepwise(recipe)
  return function(...) return sheet.stages(require("moondog").trace(recipe, ...)) end
end

---@param title string
---@param call string|any[]
---@param into moondog.Cell[]
local function add_cells(title, call, into)
  local cells = type(call) == "string" and { { title = title, problem = call } } or sheet.cells(title, table.unpack(call))
  table.move(cells, 1, #cells, #into + 1, into)
end

--- A row for each sample, with a column for each copy.
---@param samples moondog.PreviewRow[]
---@param style moondog.Style
function preview.draw_copies(samples, style)
  local rows = {}
  for r, sample in ipairs(samples) do
    rows[r] = {}
    for i = 2, #sample do add_cells(i == 2 and sample[1] or ("copy %d"):format(i - 2), sample[i], rows[r]) end
  end
  display(rows, style)
end

--- A row for each copy, with a column for each step.
---@param samples moondog.PreviewRow[]
---@param style moondog.Style
function preview.draw_steps(samples, style)
  local rows = {}
  for _, sample in ipairs(samples) do
    for i = 3, math.max(#sample, 3) do
      local row, result = {}, sample[i] or { {} }
      add_cells(sample[1], sample[2], row)
      for _, stage in ipairs(type(result) == "string" and { { title = "failed", values = result } } or result[1]) do
        add_cells(stage.title, stage.values, row)
      end
      rows[#rows + 1] = row
    end
  end
  display(rows, style)
end

return preview
