-- Times Lua expressions for effects.py: effects.lua FOLDER SECONDS EXPRESSION... Any other name in them is a tensor
-- that FOLDER holds. Prints the microseconds of each, with its result computed.
local md = require "moondog"

local values = setmetatable({ md = md, F = md.functional }, {
  __index = function(known, name)
    known[name] = md.load(("%s/%s.npy"):format(arg[1], name))
    return known[name]
  end,
})
local corner = { 1, 1, 1 }

for position = 3, #arg do
  local compute = assert(load("return " .. arg[position], "=expression", "t", values))
  compute()
  local start, count = os.clock(), 0
  repeat
    assert(compute()[corner]) -- reading an element runs the whole plan
    count = count + 1
  until os.clock() - start >= tonumber(arg[2])
  print((os.clock() - start) / count * 1e6)
end
