-- Times reductions for reductions.py: reductions.lua SECONDS FILE METHOD DIM..., in threes, where a DIM of 0 is all.
local md = require "moondog"

for i = 2, #arg, 3 do
  local tensor, method, dim = md.load(arg[i]), arg[i + 1], math.tointeger(arg[i + 2])
  local corner = { table.unpack({ 1, 1 }, 1, tensor.ndim - 1) }
  local start, count = os.clock(), 0
  repeat
    local result = tensor[method](tensor, dim > 0 and dim or nil)
    if dim > 0 then assert(result[corner] ~= nil) end -- reading runs a plan, which one over channels is
    count = count + 1
  until os.clock() - start >= tonumber(arg[1])
  print((os.clock() - start) / count * 1e6)
end
