-- What transforms that are made of other callables share. All keep the shape of the call.
local sample = require "moondog.sample"
local steps = require "moondog.pipeline.steps"
local transform = require "moondog.pipeline.transform"

local container = {}

---@type moondog.Declaration
container.TRANSFORMS = {
  "transforms", steps.kind, doc = "the steps: built-ins, plain functions or any other callables",
}

--- Whether any step of a container acts on this leaf. A plain function is taken to act on every spatial type.
---@param self table
---@param type_name string
---@param leaf moondog.Tensor
---@return boolean
local function any_step_concerns(self, type_name, leaf)
  for _, step in ipairs(self.transforms) do
    if transform.is_concerned(transform.spec_of(step) or {}, step, type_name, leaf) then return true end
  end
  return false
end

--- With no step to run, the sample still comes back in new tables and handles.
---@param self table
---@param ... any
---@return any ...
function container.skip(self, ...)
  local opened = sample.open(...)
  for slot, type_name in ipairs(opened.types) do
    if any_step_concerns(self, type_name, opened.leaves[slot]) then transform.replace_untouched(opened, slot) end
  end
  return sample.close(opened)
end

--- Completes the spec of a container, which has its own `call`. Its instances get their prepared `steps`.
---@param spec table with `keeps_order` if the steps follow each other as they are written
---@param name? string for messages, if it is not the spec's
---@return table spec
function container.complete(spec, name)
  local check = spec.init
  name, spec.concerns = name or spec.name, any_step_concerns
  function spec.init(self)
    if check then check(self) end
    self.steps = steps.prepare(name, self.transforms)
    if spec.keeps_order then steps.chain(self.steps) end
  end
  return spec
end

return container
