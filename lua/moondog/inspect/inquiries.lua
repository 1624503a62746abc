-- What the Python package asks, through bindings/host/inquiries.c. Each function takes the runtime's recipe and then
-- the values of a call, and answers in values that can leave Lua.
local args = require "moondog.args"
local context = require("moondog.recipe").context
local core = require "moondog.core"
local display = require "moondog.show.display"
local file = require "moondog.trace.file"
local report = require "moondog.trace.report"
local sample = require "moondog.sample"
local sheet = require "moondog.show.sheet"
local show_options = require "moondog.show.options"
local traces = require "moondog.trace"
local transform = require "moondog.pipeline.transform"

local inquiries = {}

-- ---- Albumentations' plain labels

--- How a recipe that is an A.Compose reads plain boxes and points. For any other recipe it is empty.
---@param recipe any
---@return table
function inquiries.conventions(recipe)
  local spec = transform.spec_of(recipe)
  if not (spec and spec.name == "A.Compose" and not spec.custom) then return {} end
  local function rules(given) return given and { format = given.format, label_fields = given.label_fields } end
  return {
    bbox_params = rules(recipe.bbox_params), keypoint_params = rules(recipe.keypoint_params),
    additional_targets = recipe.additional_targets,
  }
end

--- Gives the values of a call by names the types that they have within A.Compose.
---@param conventions? table
---@param values table
---@return table
local function with_types(conventions, values)
  if not (conventions and next(conventions) and type(values[1]) == "table" and values[2] == nil) then return values end
  -- A box that the pipeline would refuse is worth seeing.
  if conventions.bbox_params then conventions.bbox_params.filter_invalid_bboxes = true end
  return { require("moondog.albumentations.plain_labels").lend(conventions, values[1]) or values[1], n = 1 }
end

-- ---- Traces

local PORTABLE = { ["nil"] = true, boolean = true, number = true, string = true }

--- A copy with words in place of functions and the like, which steps may hand to each other.
---@param value any
---@param open? table<table, boolean> the tables that it is in
---@return any
local function portable(value, open)
  if PORTABLE[type(value)] or core.type(value) then return value end
  open = open or {}
  if type(value) ~= "table" then return core.describe(value) end
  if open[value] then return "a table that contains itself" end
  local copy = {}
  open[value] = true
  for key, each in next, value do copy[PORTABLE[type(key)] and key or core.describe(key)] = portable(each, open) end
  open[value] = nil
  return copy
end

---@param recipe any
---@param trace moondog.Trace
---@return table facts, table samples the input at 0, each step's values at its number, and the `output`
local function export(recipe, trace)
  local facts = {
    text = report.whole(trace), cells = report.cells(trace), json = file.text(trace), geometry = trace.geometry,
    error = trace.error and tostring(trace.error), steps = {}, findings = {}, stages = {},
    classes = context().classes,
  }
  local has_types, input = pcall(with_types, inquiries.conventions(recipe), trace.input)
  local samples = { [0] = portable(has_types and input or trace.input), output = trace.output }
  for i, step in ipairs(trace.steps) do
    samples[i] = portable(step.values)
    facts.steps[i] = {
      name = step.name, depth = step.depth, kind = step.kind, params = portable(step.params or nil),
      skipped = step.skipped or false, failed = step.failed or false, objects = step.objects, empty = step.empty,
      lost = step.lost, seconds = step.seconds,
    }
  end
  for i, finding in ipairs(trace.findings) do
    facts.findings[i] = {
      step = finding.step, kind = finding.kind, severity = finding.severity, field = finding.field,
      message = finding.message, size = finding.size, text = report.finding(trace, finding),
    }
  end
  for i, stage in ipairs(sheet.stages(trace)) do facts.stages[i] = { title = stage.title, step = stage.step } end
  return facts, samples
end

---@param recipe any
---@param ... any
---@return table facts, table samples
function inquiries.trace(recipe, ...) return export(recipe, traces.new(recipe, ...)) end

---@param recipe any
---@param ... any
---@return table facts, table samples
function inquiries.audit(recipe, ...) return export(recipe, traces.audit(recipe, ...)) end

---@param _ any
---@param facts { geometry: moondog.Geometry?, error: string? }
---@param ... any
---@return any ...
function inquiries.to_source(_, facts, ...) return traces.of_geometry(facts.geometry, facts.error):to_source(...) end

-- ---- Pictures

---@class moondog.Panel
---@field title? string
---@field outcome moondog.Outcome
---@field conventions? table

---@param panels moondog.Panel[]
---@return moondog.Cell[]
local function cells_of(panels)
  local cells = {}
  for _, panel in ipairs(panels) do
    local outcome = panel.outcome
    sheet.extend(cells, panel.title, type(outcome) == "table" and with_types(panel.conventions, outcome) or outcome)
  end
  if #cells == 1 and not cells[1].scene and not cells[1].title then
    local values = panels[1].outcome --[[@as table]]
    args.fail("show", "there is no picture, mask, box or point in %s", sample.describe(values))
  end
  return cells
end

--- Draws panels side by side. With `prints`, they go to the terminal too.
---@param _ any
---@param panels moondog.Panel[]
---@param options table of md.show
---@param columns integer
---@param prints boolean
---@return moondog.Tensor pixels, string png, string[] words those that the font cannot write
function inquiries.draw(_, panels, options, columns, prints)
  local rows, style = { cells_of(panels) }, args.bind("show", show_options, options)
  if prints then display(rows, args.bind("show", show_options, options)) end
  style.keeps, style.columns = true, columns
  local pixels, words = assert(display(rows, style)), {}
  for _, note in ipairs(style.font.notes) do
    if not style.font.can_write(note.text) then words[#words + 1] = note.text end
  end
  return pixels, require("moondog").encode_image(pixels, "png"), words
end

return inquiries
