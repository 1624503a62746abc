-- The manifest, the journal and the ledger of a shard.
local support = require "support"

local folder, remove = support.folder()
local recipe = support.write(folder .. "/recipe.lua", [[
  require "moondog".parameters { sizes = { 1, 2 }, name = "a" }
  return function(...) return ... end
]])
local status, output = support.moondog {
  "run", recipe, "examples/shapes", "-o", folder .. "/out", "--shard", "1/4", "--format", "yolo",
  "--set", "sizes=3,4.5",
}
assert(status == 0, output)
local seeds = {}
for i, name in ipairs { "moondog-manifest%s.jsonl", ".moondog-journal%s", ".moondog-ledger%s" } do
  seeds[i] = support.read(folder .. "/out/" .. name:format(".part-1-of-4"))
end
remove()
return seeds
