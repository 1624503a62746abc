-- The Lua side of `moondog preview`.
local display = require "moondog.show.display"
local sheet = require "moondog.show.sheet"
local traces = require "moondog.trace"

local preview = {}

--- A sample's title, then the outcome of reading it, then that of each call of the recipe.
---@alias moondog.PreviewRow moondog.Outcome[]

--- Runs beside the recipe. Gives a callable that returns the stages which `recipe` goes through, and its error if any.
---@param recipe function
---@return function
function preview.stepwise(recipe)
  return function(...)
    local trace = traces.new(recipe, ...)
    return sheet.stages(trace), trace.error and tostring(trace.error)
  end
end

--- A row for each sample, with a column for each copy.
---@param samples moondog.PreviewRow[]
---@param style moondog.Style
function preview.draw_copies(samples, style)
  local rows = {}
  for r, sample in ipairs(samples) do
    rows[r] = {}
    sheet.extend(rows[r], tostring(sample[1]), sample[2])
    for i = 3, #sample do sheet.extend(rows[r], ("copy %d"):format(i - 2), sample[i]) end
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
      sheet.extend(row, tostring(sample[1]), sample[2])
      for _, stage in ipairs(type(result) == "string" and { { title = "failed", outcome = result } } or result[1]) do
        sheet.extend(row, stage.title, stage.outcome)
      end
      rows[#rows + 1] = row
    end
  end
  display(rows, style)
end

return preview
