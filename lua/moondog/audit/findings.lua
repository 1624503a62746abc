-- What a trace shows to be wrong, each on the step that caused it. A flaw that a step was given or drew is not its own.
local F = require "moondog.functional"
local alignment = require "moondog.sample.alignment"
local core = require "moondog.core"
local extents = require "moondog.audit.extents"
local foreign = require "moondog.trace.foreign"
local parting = require "moondog.audit.parting"
local record = require "moondog.trace.record"
local results = require "moondog.pipeline.results"
local sample = require "moondog.sample"
local transform = require "moondog.pipeline.transform"

local findings = {}

---@class moondog.Finding
---@field step integer its position in the trace
---@field kind "labels parted"|"NaN"|"inverted boxes"|"loose boxes"
---@field severity "error"|"warning"
---@field field string where in the step's result, such as "value 2.boxes"
---@field message string follows the step's name
---@field size number the greater the worse, among findings of one kind

-- A box is loose if it has this many times the area of the box around its outline, with a margin in pixels.
local LOOSE, MARGIN = 1.5, 2
-- Steps that shrink boxes turn the smallest ones inside out by a few pixels, for a later step to drop.
local SLIGHT_INVERSION = 4

---@param values table as from table.pack
---@return moondog.Survey
local function look(values) return alignment.look(table.unpack(values, 1, values.n)) end

--- What a run of steps was given and drew, and what it made.
---@param steps moondog.TraceStep[]
---@return moondog.AuditScene
local function scene_of(steps)
  local sources = { look(record.calls[steps[1]].given.values) }
  for _, step in ipairs(steps) do
    for _, drawn in ipairs(record.calls[step].drawn) do sources[#sources + 1] = look(drawn) end
  end
  return { sources = sources, result = look(steps[#steps].values) }
end

-- ---- Flaws of one sample

--- Those of a sample's boxes for which `measure` gives a size.
---@class moondog.Flawed
---@field count integer
---@field size number the greatest
---@field field? string where that one is

---@param surveys moondog.Survey[]
---@param measure fun(survey: moondog.Survey, boxes: moondog.Field): number[]
---@return moondog.Flawed
local function flawed_boxes(surveys, measure)
  local flawed = { count = 0, size = 0 }
  for _, survey in ipairs(surveys) do
    for _, field in ipairs(survey.labels) do
      local is_boxes = core.type(field.value) == "BoundingBoxes" and extents.can_read(field)
      for _, size in ipairs(is_boxes and measure(survey, field) or {}) do
        flawed.count = flawed.count + 1
        if size > flawed.size then flawed.size, flawed.field = size, sample.path_to(survey.opened, field) end
      end
    end
  end
  return flawed
end

--- With `is_lenient`, a box that is only meant to be dropped passes, as after clamping one that has left the canvas.
---@param is_lenient boolean
---@return fun(survey: moondog.Survey, boxes: moondog.Field): number[]
local function inversions(is_lenient)
  return function(_, field)
    local sizes, boxes = {}, field.value
    local height, width = core.spatial_size(boxes)
    local least = is_lenient and SLIGHT_INVERSION * math.min(math.max(height, width) / 100, 1) or 0
    for _, row in ipairs(boxes:tolist()) do
      local size = extents.inversion(boxes.format, row)
      local is_outside = boxes.format == "XYXY" and (row[1] >= width or row[2] >= height or row[3] <= 0 or row[4] <= 0)
      if size > least and not (is_lenient and is_outside) then sizes[#sizes + 1] = size end
    end
    return sizes
  end
end

--- With a margin, a box that a crop has cut passes: it is as large as it would be without an outline.
---@param least number
---@param margin number
---@return fun(survey: moondog.Survey, boxes: moondog.Field): number[]
local function loosenesses(least, margin)
  return function(survey, field)
    local sizes, outlines = {}, not core.is_excused(field.value) and extents.outlines_of(survey, field)
    if not outlines then return sizes end
    local areas, shares = F.box_area(field.value):tolist(), F.box_visibility(field.value):tolist()
    local height, width = core.spatial_size(outlines)
    for i, around in ipairs(extents.of(outlines)) do
      local inset = around and math.min(around[1], around[2], width - around[3], height - around[4])
      if around and (margin == 0 or shares[i] > 0.99 and inset > 0) then
        local w, h = around[3] - around[1], around[4] - around[2]
        local is_loose = areas[i] > least * (w + 2 * margin) * (h + 2 * margin) and areas[i] < math.huge
        if is_loose then sizes[#sizes + 1] = areas[i] / (w * h) end
      end
    end
    return sizes
  end
end

---@param surveys moondog.Survey[]
---@return moondog.Tensor[]
local function floats_of(surveys)
  local floats = {}
  for _, survey in ipairs(surveys) do
    for _, leaf in ipairs(survey.opened.leaves) do
      if leaf:is_floating_point() and leaf.device == "cpu" then floats[#floats + 1] = leaf end
    end
  end
  return floats
end

--- The first tensor of the result with NaN that the sources do not explain.
---@param scene moondog.AuditScene
---@return integer? slot
local function find_new_nan(scene)
  for slot, leaf in ipairs(scene.result.opened.leaves) do
    if core.may_hold_new_nan(leaf) and not core.is_excused(leaf) and core.holds_nan(leaf)
      and not results.came_with_nan(floats_of(scene.sources), leaf) then
      return slot
    end
  end
end

---@param scene moondog.AuditScene
---@param measure function
---@param measure_given? function for the sources, if it differs
---@return moondog.Flawed? nil unless the result has more than the sources
local function find_new_flaws(scene, measure, measure_given)
  local made = flawed_boxes({ scene.result }, measure)
  return made.count > 0 and made.count > flawed_boxes(scene.sources, measure_given or measure).count and made or nil
end

-- ---- Flaws of one step

---@param count integer
---@return string
local function boxes_text(count) return count == 1 and "1 box" or count .. " boxes" end

--- By kind, each gives a step's finding without `step` and `kind`. `whole` is the pipeline's scene, unless it failed.
---@type { [1]: string, [2]: fun(scene: moondog.AuditScene, whole?: moondog.AuditScene): table? }[]
local CHECKS = {
  { "NaN", function(scene, whole)
    local slot, opened = find_new_nan(scene), scene.result.opened
    if not slot then return nil end
    local leaf, path, stays = opened.leaves[slot], sample.path(opened, slot), not whole or find_new_nan(whole)
    local count = leaf:isnan():sum()
    return {
      severity = stays and "error" or "warning", field = path, size = count / leaf:numel(),
      message = ("makes %d of the %d values in %s NaN%s"):format(
        count, leaf:numel(), path, stays and "" or ", which a later step hides"),
    }
  end },
  { "inverted boxes", function(scene, whole)
    local stay = whole and find_new_flaws(whole, inversions(false))
    local made = find_new_flaws(scene, inversions(not stay))
    return made and {
      severity = "error", field = made.field, size = made.count,
      message = ("makes %s in %s inverted, with x2 < x1 or y2 < y1"):format(boxes_text(made.count), made.field),
    }
  end },
  { "loose boxes", function(scene, whole)
    -- Resizing may take a box that was nearly loose across the limit, so the sources are held to a lower one.
    local stay = whole and find_new_flaws(whole, loosenesses(LOOSE, MARGIN), loosenesses((1 + LOOSE) / 2, 0))
    local made = stay and find_new_flaws(scene, loosenesses(LOOSE, MARGIN))
    return made and {
      severity = "warning", field = made.field, size = made.size,
      message = ("leaves %s in %s far larger than the outline, with up to %.1f times the area. "
        .. "T.RefitBoundingBoxes() fits boxes to their outlines"):format(boxes_text(made.count), made.field, made.size),
    }
  end },
}

--- Gives a function that calls the steps again, each with the random numbers that it had.
---@param steps moondog.TraceStep[]
---@return fun(...: any): ...
local function repeater(steps)
  return function(...)
    local values = table.pack(...)
    local _ <close> = setmetatable({}, { __close = function() transform.checked_by_container = nil end })
    for _, step in ipairs(steps) do
      local callable = record.calls[step].callable
      core.set_stream(step.stream)
      foreign.rewind(step)
      transform.checked_by_container = callable -- a later step may bring the labels back
      values = table.pack(callable(table.unpack(values, 1, values.n)))
    end
    return table.unpack(values, 1, values.n)
  end
end

--- One step may move the picture and the next one its labels, so a user's steps that follow each other are judged
--- together until they agree. The fault is that of the first step after which they did not.
---@param siblings moondog.TraceStep[]
---@param paints boolean
---@param report fun(step: moondog.TraceStep, fault: table)
local function find_partings(siblings, paints, report)
  local open, culprit, fault = {}, nil, nil
  for i, step in ipairs(siblings) do
    if record.calls[step].is_users and step.values then
      open[#open + 1] = step
      local scene = scene_of(open)
      scene.run = paints and repeater(open) or nil
      local found = parting.find(scene)
      if found == false then open, culprit = {}, nil end
      if found and not culprit then culprit, fault = step, found end
    end
    local following = siblings[i + 1]
    if not (following and record.calls[following].is_users and following.values) then
      if culprit and fault then report(culprit, fault --[[@as table]]) end
      open, culprit = {}, nil
    end
  end
end

-- ---- A trace

---@param trace moondog.Trace
---@param outermost moondog.TraceStep[]
---@return moondog.AuditScene?
local function whole_scene(trace, outermost) return trace.output and outermost[1] and scene_of(outermost) or nil end

--- The findings in the order of their steps. A step that holds others has only the kinds that none of those has.
---@param trace moondog.Trace
---@param pipeline any
---@param paints boolean whether steps may be called again, with markers
---@return moondog.Finding[]
function findings.of(trace, pipeline, paints)
  local stream, within, by_step = core.stream(), record.nest(trace.steps), {}
  local _ <close> = setmetatable({}, { __close = function() core.set_stream(stream) end })
  local _ <close> = paints and foreign.enter(pipeline, true) or nil
  local whole, taken = whole_scene(trace, within[trace.steps]), {}

  local function add(step, kind, finding)
    if not finding or taken[step][kind] then return end
    taken[step][kind], finding.kind = true, kind
    table.insert(by_step[step], finding)
  end
  ---@param siblings moondog.TraceStep[]
  ---@return table<string, boolean> kinds of the findings in these steps
  local function visit(siblings)
    for _, step in ipairs(siblings) do by_step[step], taken[step] = {}, visit(within[step]) end
    find_partings(siblings, paints, function(step, fault)
      fault.severity = "error"
      add(step, "labels parted", fault)
    end)
    local kinds = {}
    for _, step in ipairs(siblings) do
      if step.values and step.kind ~= "container" then
        local scene = scene_of { step }
        for _, check in ipairs(CHECKS) do add(step, check[1], check[2](scene, whole)) end
      end
      for kind in next, taken[step] do kinds[kind] = true end
    end
    return kinds
  end
  visit(within[trace.steps])

  local list = {}
  for position, step in ipairs(trace.steps) do
    for _, finding in ipairs(by_step[step]) do list[#list + 1], finding.step = finding, position end
  end
  return list
end

return findings
