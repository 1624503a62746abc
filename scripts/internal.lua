-- For the project's own scripts and tests: gives one of moondog's private modules by its name. They are loaded by a
-- `require` of their own, which the registry holds.
require "moondog"

for key, value in pairs(debug.getregistry()) do
  local own_require = type(key) == "userdata" and type(value) == "table" and rawget(value, "require")
  if own_require then return own_require end
end
error("moondog's own require is not in the registry")
