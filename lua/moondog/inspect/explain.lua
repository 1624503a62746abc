-- A tensor's pending plan as text.
local core = require "moondog.core"
local inspect = require "moondog.inspect"

---@param step table
---@return string
local function place(step)
  if step.on_device then return "cuda" end
  if step.wants_device and not (step.has_kernel or step.is_source) then return "cpu: no CUDA kernel" end
  return "cpu"
end

---@param tensor moondog.Tensor
---@return string
return function(tensor)
  local steps = core.plan_steps(tensor)
  local heading = inspect.heading(tensor)
  if #steps == 0 then return heading .. ": computed, no steps are pending" end

  local rows, stage, count = { { "stage", "step", "result", "computes", "runs on", "details" } }, 0, 0
  for position = #steps, 1, -1 do
    local step = steps[position]
    if step.name then
      count = count + 1
      if step.starts_stage or stage == 0 and not step.is_free then stage = stage + 1 end
      rows[#rows + 1] = { step.is_free and "" or tostring(stage), step.name, step.result,
        step.is_free and "nothing" or step.region or "all", step.wants_device and place(step) or "", step.details }
    else
      rows[#rows + 1] = { "", "(pixels)", step.result, step.region and "reads " .. step.region or "", "", "" }
    end
  end
  return ("%s: %d step%s pending\n%s"):format(heading, count, count == 1 and " is" or "s are", inspect.columns(rows))
end
