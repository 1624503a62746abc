-- Adds to `T` a transform of pictures that acts with the chance `p`.
local define = require "moondog.transforms.define"
local random = require "moondog.pipeline.random"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

--- `p` becomes the last parameter, unless the spec has it. Its `make_params` runs only when the step acts.
---@param spec moondog.TransformSpec
---@param p? number the default; 0.5 if it is left out
return function(spec, p)
  local declarations, draw = spec.args or {}, spec.make_params
  local acts = spec.name:find "^Random" and random.chance or random.usually
  local placed = false
  for _, declaration in ipairs(declarations) do placed = placed or declaration[1] == "p" end
  if not placed then
    declarations[#declarations + 1] = { "p", valid.probability, default = p or 0.5, doc = "the chance that it acts" }
  end
  spec.args, spec.concerns = declarations, spec.concerns or transform.PICTURES
  ---@param self table
  ---@param leaves moondog.Tensor[]
  ---@return any
  function spec.make_params(self, leaves)
    if not acts(self.p) then return false end
    if draw then return draw(self, leaves) end
    return {}
  end
  define(spec)
end
