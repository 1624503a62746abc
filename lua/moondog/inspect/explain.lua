-- A tensor's pending plan as text: a row for each step, after the steps that it reads.
local core = require "moondog.core"
local inspect = require "moondog.inspect"

--- Marks the steps under one that was added on a GPU with `wants_device`, and those that the GPU gets to, through
--- steps that all have kernels, with `on_device`.
---@param steps table[]
local function find_places(steps)
  for position = #steps, 1, -1 do
    local step = steps[position]
    step.on_device = step.has_kernel and (step.feeds_device or step.has_location and not step.wants_device)
    step.wants_device = step.wants_device or step.has_location
    for _, input in ipairs(step.inputs) do
      local read = steps[input]
      if read then
        read.wants_device = read.wants_device or step.wants_device
        read.feeds_device = read.feeds_device or step.on_device
      end
    end
  end
end

---@param step table
---@return string
local function place(step)
  if not step.wants_device then return "" end
  if step.on_device then return "cuda" end
  return (step.has_kernel or step.is_source) and "cpu" or "cpu: no CUDA kernel"
end

--- Gives each step its `stage`, or none if it does no work. A step joins the stage of its main input where it can.
---@param steps table[]
local function number_stages(steps)
  local count = 0
  for _, step in ipairs(steps) do
    local input = not step.is_source and steps[step.inputs[1]]
    step.open_stage = input and not input.is_stored and input.open_stage
    if not step.is_free then
      if step.starts_stage or not step.open_stage then
        count = count + 1
        step.open_stage = count
      end
      step.stage = step.open_stage
    end
  end
end

---@param steps table[]
---@return boolean
local function is_chain(steps)
  for _, step in ipairs(steps) do
    if #step.inputs > (step.is_source and 0 or 1) then return false end
  end
  return true
end

---@param steps table[]
---@return string[][]
local function rows_of(steps)
  local rows, count, is_graph = {}, 0, not is_chain(steps)

  --- In a graph, each row has a name, by which later rows say what they read.
  local function add(stage, name, reads, result, computes, where, details)
    count = count + 1
    local label = is_graph and "#" .. count or ""
    local first, rest = details:match "^([^\n]*)\n?(.*)$"
    rows[#rows + 1] = { label, stage, name, is_graph and reads or "", result, computes, where, first }
    for line in rest:gmatch "[^\n]+" do rows[#rows + 1] = { "", "", "", "", "", "", "", line } end
    return label
  end

  for _, step in ipairs(steps) do
    local reads = {}
    for i, input in ipairs(step.inputs) do
      reads[i] = steps[input] and steps[input].label or add("", "(pixels)", "", input.result,
        input.region and "reads " .. input.region or input.is_wanted and "" or "reads nothing", "", "")
    end
    step.label = add(tostring(step.stage or ""), step.name, table.concat(reads, " "), step.result,
      step.is_free and "nothing" or step.region or "all", place(step), step.details)
  end
  table.insert(rows, 1, { "", "stage", "step", "reads", "result", "computes", "runs on", "details" })
  return rows
end

---@param tensor moondog.Tensor
---@return string
return function(tensor)
  local steps = core.plan_steps(tensor)
  local heading = inspect.heading(tensor)
  if #steps == 0 then return heading .. ": computed, no steps are pending" end
  find_places(steps)
  number_stages(steps)
  return ("%s: %d step%s pending\n%s"):format(heading, #steps, #steps == 1 and " is" or "s are",
    inspect.columns(rows_of(steps)))
end
