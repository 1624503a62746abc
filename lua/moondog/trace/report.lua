-- A trace as a table for people.
local inspect = require "moondog.inspect"

local report = {}

local LONGEST_DRAW = 100

---@param moment moondog.Moment
---@return string
local function objects(moment)
  if not moment.objects then return "" end
  return (moment.empty or 0) > 0 and ("%d (+%d empty)"):format(moment.objects, moment.empty) or tostring(moment.objects)
end

--- The headings, and a row for the input and each step from `first` to `last`. Without them, for all.
---@param trace moondog.Trace
---@param first? integer 0 is the input
---@param last? integer
---@return string[][]
function report.cells(trace, first, last)
  local rows = { { "#", "step", "result", "objects", "lost", "ms", "drew" } }
  for i = first or 0, last or #trace.steps do
    local step = trace.steps[i]
    if step then
      local drew = step.skipped and "skipped" or step.drew or ""
      if not first and #drew > LONGEST_DRAW then drew = drew:sub(1, LONGEST_DRAW):gsub("%s*%S*$", " ...", 1) end
      rows[#rows + 1] = { tostring(i), ("  "):rep(step.depth - 1) .. step.name, step.result or "FAILED", objects(step),
        (step.lost or 0) > 0 and tostring(step.lost) or "", step.failed and "" or ("%.2f"):format(step.seconds * 1e3),
        drew }
    else
      rows[#rows + 1] = { "", "(input)", trace.source.result, objects(trace.source), "", "", "" }
    end
  end
  return rows
end

---@param trace moondog.Trace
---@param finding moondog.Finding
---@return string
function report.finding(trace, finding)
  return ("%s: step %d (%s) %s"):format(finding.severity, finding.step, trace.steps[finding.step].name, finding.message)
end

--- Those cells in columns, with the findings of their steps.
---@param trace moondog.Trace
---@param first? integer
---@param last? integer
---@return string
function report.rows(trace, first, last)
  local lines = { inspect.columns(report.cells(trace, first, last), { [1] = true, [5] = true, [6] = true }) }
  for _, finding in ipairs(trace.findings) do
    if finding.step >= (first or 0) and finding.step <= (last or #trace.steps) then
      lines[#lines + 1] = report.finding(trace, finding)
    end
  end
  return table.concat(lines, "\n")
end

---@param trace moondog.Trace
---@return string
function report.whole(trace)
  return report.rows(trace) .. (trace.error and "\n" .. tostring(trace.error) or "")
end

return report
