-- Adds a built-in transform to `T`.
local T = require "moondog.transforms.namespace"
local transform = require "moondog.pipeline.transform"

---@param spec moondog.TransformSpec
return function(spec)
  T[spec.name] = transform.define(spec)
end
