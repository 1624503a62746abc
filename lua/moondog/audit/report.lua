-- An audit as `moondog check RECIPE INPUT` prints it, and as Python displays it.
local audit = require "moondog.audit"
local json = require "moondog.trace.json"

local report = {}

---@param count integer
---@param noun string
---@return string
local function counted(count, noun) return ("%d %s%s"):format(count, noun, count == 1 and "" or "s") end

---@param finding moondog.AuditFinding
---@param calls integer
---@return string
local function extent(finding, calls)
  local lost, given = finding.lost, finding.given
  return lost and ("%d of %d (%.0f%%)"):format(lost, given, 100 * lost / given)
    or ("%d of %s"):format(finding.calls, counted(calls, "call"))
end

---@param made moondog.Audit
---@return string
local function summary(made)
  return ("%s on %s: %s, %s"):format(counted(made.calls, "call"), counted(made.samples, "sample"),
    counted(made.errors, "error"), counted(made.warnings, "warning"))
end

---@param finding moondog.AuditFinding
---@param calls integer
---@return string
local function paragraph(finding, calls)
  local is_quoted = finding.kind == "failed" or finding.kind == "not audited"
  return ("%s: %s%s: %s\n  %s sample %d (%s)%s %s\n  %s\n"):format(
    finding.severity, finding.kind, finding.step and " in " .. finding.step or "", extent(finding, calls),
    is_quoted and "On" or "At worst, on", finding.worst.sample, finding.path, is_quoted and ":" or ", it",
    (finding.message:gsub("\n", "\n  ")), finding.command)
end

---@param made moondog.Audit
---@return string
function report.text(made)
  local parts = {}
  for i, finding in ipairs(made.findings) do parts[i] = paragraph(finding, made.calls) end
  parts[#parts + 1] = summary(made)
  return table.concat(parts, "\n")
end

--- Each finding is on a line of its own.
---@param made moondog.Audit
---@return string
function report.json(made)
  local lines = {}
  for i, finding in ipairs(made.findings) do lines[i] = "\n" .. json.encode(finding) end
  return ('{"version": 1, "samples": %d, "calls": %d, "errors": %d, "warnings": %d, "findings": [%s]}'):format(
    made.samples, made.calls, made.errors, made.warnings, table.concat(lines, ","))
end

--- For bindings/cli/audit.c.
---@param host moondog.AuditHost
---@param form "text"|"json"
---@return string text, integer errors, integer warnings
function report.of(host, form)
  local made = audit.run(host)
  return report[form](made), made.errors, made.warnings
end

--- For bindings/host/audits.c: the audit, with its `text`, its `summary` and the `cells` of a table.
---@param host moondog.AuditHost
---@return table
function report.for_python(host)
  local made = audit.run(host) --[[@as table]]
  made.cells = { { "#", "severity", "kind", "step", "how often", "at worst", "message" } }
  for i, finding in ipairs(made.findings) do
    finding.command = ("findings[%d].trace() shows that call"):format(i - 1)
    made.cells[i + 1] = {
      tostring(i - 1), finding.severity, finding.kind, finding.step or "", extent(finding, made.calls),
      ("sample %d (%s)"):format(finding.worst.sample, finding.path), finding.message,
    }
  end
  made.text, made.summary = report.text(made), summary(made)
  return made
end

return report
