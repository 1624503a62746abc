-- The types that a function of `F` takes, by a trait of theirs.
local core = require "moondog.core"
local names = require "moondog.args.names"

--- Plain tensors, and the types that have the trait.
---@param trait string
---@return string[]
return function(trait) return { "Tensor", table.unpack(names.sorted(core.traits[trait])) } end
