-- The audit of a recipe: many calls of it, summed up as data.
--
-- `audit.examiner` runs beside the recipe, perhaps in a sandbox, and tells of one call. `audit.run` chooses the calls
-- and sums them up, and report.lua puts that into words. findings.lua reads a trace, with parting.lua for labels that
-- have left their pixels, markers.lua to paint those, and extents.lua for where labels lie.
local record = require "moondog.trace.record"
local traces = require "moondog.trace"
local transform = require "moondog.pipeline.transform"

local audit = {}

local LEAST_CALLS = 200
-- A step that loses this share of the objects, and at least that many, is hardly meant to.
local MOST_LOST, FEWEST_LOST = 0.9, 20

--- What decides a call's sample and random numbers.
---@class moondog.AuditPlace
---@field sample integer from 1
---@field seed integer
---@field epoch integer

--- A finding of one call, whose step has a name that is the same in all calls.
---@class moondog.Observation
---@field kind string that of a moondog.Finding, or "objects lost", "failed" or "not audited"
---@field severity "error"|"warning"|"note"
---@field step? string
---@field field? string
---@field message string
---@field size number
---@field given? integer objects, if it counts those that are lost

---@class moondog.Examination
---@field observations moondog.Observation[]
---@field epochs integer[] at which the recipe changes
---@field failed_in? string the step

--- The observations of one kind on one step, with the message, field and size of the worst.
---@class moondog.AuditFinding: moondog.Observation
---@field calls integer how many had it
---@field lost? integer of the `given` objects, in all calls
---@field worst moondog.AuditPlace
---@field path string of that sample's picture
---@field command string that shows it in the REPL

---@class moondog.Audit
---@field samples integer
---@field calls integer
---@field errors integer
---@field warnings integer
---@field findings moondog.AuditFinding[] the gravest first, and then in the order in which they came up

---@class moondog.AuditHost
---@field first integer the first sample of the split, from 1
---@field length integer of the split
---@field samples integer how many of them to take at most
---@field seed integer the first one
---@field seeds? integer for each sample
---@field epoch? integer by default, those at which the recipe changes
---@field call fun(sample: integer, seed: integer, epoch: integer): string? calls the recipe as a run does; its error
---@field examine fun(sample: integer, seed: integer, epoch: integer): moondog.Examination|string
---@field path fun(sample: integer): string
---@field command? fun(sample: integer, seed: integer, epoch: integer, traces: boolean): string
---@field progress? fun(done: integer, total: integer)

-- ---- One call

--- Names each step after those that it is in, as in "RandomApply > Resize". A second Resize there is "Resize #2".
---@param within table<table, moondog.TraceStep[]>
---@param siblings moondog.TraceStep[]
---@param prefix string
---@param titles table<moondog.TraceStep, string>
---@return table<moondog.TraceStep, string>
local function name_steps(within, siblings, prefix, titles)
  local counts = {}
  for _, step in ipairs(siblings) do
    counts[step.name] = (counts[step.name] or 0) + 1
    titles[step] = prefix .. step.name .. (counts[step.name] > 1 and " #" .. counts[step.name] or "")
    name_steps(within, within[step], titles[step] .. " > ", titles)
  end
  return titles
end

--- Counts the objects that a step lost by itself. One that takes the labels' types away loses none.
---@param step moondog.TraceStep
---@param inner moondog.TraceStep[]
---@return moondog.Observation?
local function count_losses(step, inner)
  local given, lost = record.calls[step].given.objects, step.lost
  if not (given and lost and step.objects) or step.kind == "container" or step.skipped then return nil end
  for _, part in ipairs(inner) do lost = math.max(lost - (part.lost or 0), 0) end
  local message = ("loses %d of %d objects"):format(lost, given)
  return { kind = "objects lost", severity = "note", message = message, size = lost, given = given }
end

--- Gives a callable that takes the recipe's place, and returns a moondog.Examination.
---@param recipe any
---@return function
function audit.examiner(recipe)
  return function(...)
    local trace, made = traces.audit(recipe, ...), { observations = {}, epochs = {} }
    local within = record.nest(trace.steps)
    local titles = name_steps(within, within[trace.steps], "", {})
    for _, finding in ipairs(trace.findings) do
      finding.step = titles[trace.steps[finding.step]] --[[@as any]]
      table.insert(made.observations, finding)
    end
    for _, step in ipairs(trace.steps) do
      local losses, callable = count_losses(step, within[step]), record.calls[step].callable
      if losses then losses.step, made.observations[#made.observations + 1] = titles[step], losses end
      if step.failed and trace.error then made.failed_in = titles[step] end
      local spec = transform.spec_of(callable)
      if spec and spec.name == "SwitchByEpoch" and not spec.custom then
        table.move(callable.epochs, 1, #callable.epochs, #made.epochs + 1, made.epochs)
      end
    end
    return made
  end
end

--- All that one call shows. The recipe is also called without a trace, since a run refuses more than its steps do.
---@param host moondog.AuditHost
---@param place moondog.AuditPlace
---@return moondog.Examination
local function examine(host, place)
  local failure = host.call(place.sample, place.seed, place.epoch)
  local made = host.examine(place.sample, place.seed, place.epoch)
  if type(made) == "string" then
    local unseen = { kind = "not audited", severity = "warning", message = made, size = 0 }
    made = { observations = { not failure and unseen or nil }, epochs = {} }
  end
  for _, seen in ipairs(made.observations) do
    if seen.kind == "NaN" and failure and failure:find("returned NaN", 1, true) then failure = nil end
  end
  if failure then
    local failed = { kind = "failed", severity = "error", step = made.failed_in, message = failure, size = 0 }
    table.insert(made.observations, failed)
  end
  return made
end

-- ---- All calls

local RANKS = { error = 3, warning = 2, note = 1 }

---@param sum table
---@param seen moondog.Observation
---@param place moondog.AuditPlace
local function add(sum, seen, place)
  if seen.given then sum.given, sum.lost = (sum.given or 0) + seen.given, (sum.lost or 0) + seen.size end
  if seen.given and seen.size == 0 then return end
  sum.calls = sum.calls + 1
  local graver = sum.worst and RANKS[seen.severity] - RANKS[sum.severity] or 1
  if graver > 0 or graver == 0 and seen.size > sum.size then
    sum.severity, sum.size, sum.worst = seen.severity, seen.size, place
    sum.field, sum.message = seen.field, seen.message
  end
end

--- Calls the recipe on samples from all over the split, with several seeds each.
---@param host moondog.AuditHost
---@param samples integer
---@param calls integer
---@return table[] sums in the order in which they came up
local function sum_up(host, samples, calls)
  local sums, epochs, has_epoch = {}, { host.epoch or 0 }, { [0] = true }
  for call = 0, calls - 1 do
    local round, turn = call // samples, call % samples
    local place = {
      sample = host.first + turn * host.length // samples, seed = host.seed + round,
      epoch = epochs[(round + turn) % #epochs + 1],
    }
    local made = examine(host, place)
    for _, epoch in ipairs(host.epoch and {} or made.epochs) do
      if not has_epoch[epoch] then epochs[#epochs + 1], has_epoch[epoch] = epoch, true end
    end
    for _, seen in ipairs(made.observations) do
      local key = seen.kind .. "\0" .. (seen.step or "")
      if not sums[key] then
        sums[key] = { kind = seen.kind, step = seen.step, calls = 0 }
        sums[#sums + 1] = sums[key]
      end
      add(sums[key], seen, place)
    end
    if host.progress then host.progress(call + 1, calls) end
  end
  return sums
end

---@param host moondog.AuditHost
---@return moondog.Audit
function audit.run(host)
  local samples = math.min(host.samples, host.length)
  local calls = samples * (host.seeds or math.ceil(LEAST_CALLS / math.max(samples, 1)))
  local graded = { error = {}, warning = {}, note = {} }
  for _, sum in ipairs(sum_up(host, samples, calls)) do
    if sum.worst then
      if sum.lost and sum.lost >= math.max(MOST_LOST * sum.given, FEWEST_LOST) then sum.severity = "warning" end
      local worst = sum.worst
      sum.path = host.path(worst.sample)
      sum.command = host.command and host.command(worst.sample, worst.seed, worst.epoch, sum.kind ~= "failed")
      table.insert(graded[sum.severity], sum)
    end
  end
  local all = {}
  for _, list in ipairs { graded.error, graded.warning, graded.note } do table.move(list, 1, #list, #all + 1, all) end
  return { samples = samples, calls = calls, errors = #graded.error, warnings = #graded.warning, findings = all }
end

return audit
