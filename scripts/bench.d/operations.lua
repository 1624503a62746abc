-- Times Lua expressions over a decoded picture, for operations.py: operations.lua PICTURE SECONDS EXPRESSION...
-- Prints the microseconds of each, with its result computed.
local md = require "moondog"
local F = md.functional

local image = md.read_image(arg[1])
local values = { md = md, F = F, T = md.transforms, image = image, floats = F.to_dtype(image, "float32", true) }
local corner = { 1, 1, 1 }
assert(values.floats[corner] and image[corner])

for position = 3, #arg do
  local compute = assert(load("return " .. arg[position], "=expression", "t", values))
  local start, count = os.clock(), 0
  repeat
    assert(compute()[corner]) -- reading an element runs the whole plan
    count = count + 1
  until os.clock() - start >= tonumber(arg[2])
  print((os.clock() - start) / count * 1e6)
end
