-- moondog tests/fuzz/write_seeds.lua TARGET FOLDER: makes a file of each string that seeds/TARGET.lua returns.
package.path = "tests/spec/?.lua;" .. package.path

local target, folder = ...
for number, bytes in ipairs(dofile("tests/fuzz/seeds/" .. target .. ".lua")) do
  local file <close> = assert(io.open(("%s/seed-%d"):format(folder, number), "wb"))
  assert(file:write(bytes))
end
