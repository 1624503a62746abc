-- A program written against a release works in every later one. tests/surface/frozen.txt lists what it may use.
local support = require "support"

local function by_name(text)
  local lines = {}
  for line in text:gmatch("[^\n]+") do lines[line:match("%S+")] = line end
  return lines
end

describe("the public surface", function()
  local status, listing = support.moondog { "tests/surface/list.lua" }
  assert.are.equal(0, status, listing)
  local frozen, present = by_name(support.read("tests/surface/frozen.txt")), by_name(listing)

  it("has lost no name, and has added parameters, fields and values only at the end", function()
    local broken = {}
    for name, line in pairs(frozen) do
      if ((present[name] or "") .. " "):sub(1, #line + 1) ~= line .. " " then
        broken[line] = present[name] or "is gone"
      end
    end
    assert.are.same({}, broken)
  end)

  it("has nothing that was not listed on purpose", function()
    local unlisted = {}
    for name, line in pairs(present) do
      if frozen[name] ~= line then unlisted[#unlisted + 1] = line end
    end
    assert.are.same({}, unlisted)
  end)
end)
