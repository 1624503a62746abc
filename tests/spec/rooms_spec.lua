-- The rules of docs/architecture.md that a search of the source can hold.
local support = require "support"

-- A room may include itself and those before it.
local ROOMS = {
  "runtime/os", "runtime/core", "runtime/text", "runtime/kernels", "runtime/geometry", "runtime/plan", "runtime/math",
  "runtime/codec", "runtime/ops", "runtime/device", "runtime/draw", "runtime/data", "bindings/lua", "bindings/engine",
  "bindings/host", "bindings/cli",
}

local function level_of(path)
  for level, room in ipairs(ROOMS) do
    if path:sub(1, #room + 1) == room .. "/" then return level end
  end
end

local function matches(pattern, folders)
  local _, output = support.shell(("grep -rnE --include='*.[ch]' %s %s"):format(support.quote(pattern), folders))
  return output
end

describe("the rooms", function()
  it("include only what is below them", function()
    local upward, seen = {}, 0
    local includes = matches('^#include "', "runtime bindings/lua bindings/engine bindings/host bindings/cli")
    for file, header in includes:gmatch('([^\n:]+):%d+:#include "(.-)"') do
      seen = seen + 1
      assert.is_truthy(level_of(file), file .. " is in no room")
      if (level_of(header) or 0) > level_of(file) then upward[#upward + 1] = file .. " includes " .. header end
    end
    assert.is_true(seen > 100)
    assert.are.same({}, upward)
  end)

  it("keep Lua out of the runtime", function()
    assert.are.equal("", matches("#include <(lua|lauxlib|lualib)[.]h>", "runtime"))
  end)

  it("leave finalizers to the owners, which are released even when Lua skips one", function()
    assert.are.equal("", (matches('setfield.*"__gc"|[{]"__gc"', "bindings"):gsub("bindings/lua/base/owners%.c[^\n]*\n", "")))
  end)

  it("keep printing, exiting and the system's allocator out of the runtime", function()
    local calls = "(^|[^_a-z>.])(printf|puts|perror|exit|abort|assert|malloc|calloc|strdup)\\("
    local found = matches(calls .. "|std(out|err)\\b", "runtime")
    assert.are.equal("", (found:gsub("runtime/core/heap%.c:[^\n]* malloc%([^\n]*\n", ""))) -- the one way to it
  end)
end)
