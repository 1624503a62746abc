-- `next`, `pairs` and table.sort in moondog's own states: Lua's semantics, in an order that every run repeats.
local md = require "moondog"
local support = require "support"

local function keys_of(set)
  local keys = {}
  for key in pairs(set) do keys[#keys + 1] = key end
  return keys
end

local function name(i) return ("k%06d"):format(i) end

local function names(first, last)
  local list = {}
  for i = first, last do list[#list + 1] = name(i) end
  return list
end

local function set_of(list)
  local set = {}
  for i = #list, 1, -1 do set[list[i]] = i end
  return set
end

local function output_of(words)
  local status, output = support.moondog(words)
  assert.are.equal(0, status, output)
  return output
end

describe("next and pairs", function()
  it("give positive integers, other numbers, strings and booleans, each in order", function()
    local keys = { 1, 2, 3, 7, math.maxinteger, -math.huge, -2, 0, 0.5, "", "B", "a", "a\0", "ab", "\255", false, true }
    for last = 0, #keys do
      local some = table.move(keys, #keys - last + 1, #keys, 1, {})
      assert.are.same(some, keys_of(set_of(some)))
    end
    assert.are.same(names(1, 500), keys_of(set_of(names(1, 500))))
    assert.are.equal(next, (pairs {}))
    assert.are.equal(1, select("#", next {}))
  end)

  it("give objects in the order in which they were made", function()
    local makers = {
      function() return {} end,
      function(i) return function() return i end end,
      function() return md.transforms.RandomHorizontalFlip() end,
      function() return md.tensor { 1 } end,
      function() return coroutine.create(print) end,
      function() return ("x"):gmatch(".") end,
      function() return io.tmpfile() end,
    }
    local objects = {}
    for i = 1, 70 do
      objects[i] = makers[i % #makers + 1](i)
      collectgarbage("step") -- so that addresses are used again
    end
    local keys = keys_of(set_of(objects))
    assert.are.equal(#objects, #keys)
    for i, key in ipairs(keys) do assert.is_true(rawequal(objects[i], key)) end
  end)

  it("follow __pairs, which may yield, and put moondog's namespaces in order", function()
    local proxy = setmetatable({}, { __pairs = function() return ipairs { coroutine.yield(), "b" } end })
    local run = coroutine.wrap(function() return keys_of(proxy) end)
    run()
    assert.are.same({ 1, 2 }, run("a"))
    for _, namespace in ipairs { md, md.functional, md.transforms } do
      local keys = keys_of(namespace)
      assert.is_true(#keys > 20)
      for i = 2, #keys do assert.is_true(keys[i - 1] < keys[i]) end
    end
  end)

  it("are in order again after keys were added between loops", function()
    local set = set_of(names(20, 40))
    keys_of(set)
    for i = 1, 19 do set[name(i)] = i end
    assert.are.same(names(1, 40), keys_of(set))
  end)

  it("visit each key once, whatever is assigned, cleared or traversed meanwhile", function()
    md.seed(1)
    local function any_key(size)
      local i = math.random(size)
      return math.random() < 0.5 and i or name(i)
    end
    for _ = 1, 300 do
      local size, subject, model = math.random(30), {}, {} -- `model` is only indexed, never traversed
      local function set(key, value) subject[key], model[key] = value, value end
      local function traverse(depth)
        local seen = {}
        for key, value in next, subject do
          assert(not seen[key] and value == model[key])
          seen[key] = true
          local action, other = math.random(40), any_key(size)
          if action <= 8 then set(key, nil) end
          if action % 8 == 1 and model[other] then set(other, action > 20 and action or nil) end
          if action % 8 == 2 then assert(next(subject) == nil or model[next(subject)]) end
          if action % 16 == 3 and depth < 2 then traverse(depth + 1) end
          if action == 40 then return end
        end
        for i = 1, size do assert((seen[i] or not model[i]) and (seen[name(i)] or not model[name(i)])) end
      end
      for _ = 1, 8 do
        for _ = 1, math.random(0, 2 * size) do
          set(any_key(size), math.random() < 0.8 or nil)
          if math.random(10) == 1 then next(subject) end
        end
        traverse(0)
      end
    end
  end)

  it("keep nothing in a weak table alive", function()
    local weak, kept = setmetatable({}, { __mode = "k" }), {}
    for i = 1, 40 do
      kept[i] = {}
      weak[kept[i]] = i
    end
    assert.are.equal(40, #keys_of(weak))
    for i = 11, 40 do kept[i] = nil end
    collectgarbage()
    collectgarbage()
    assert.are.equal(10, #keys_of(weak))
  end)

  -- A pass over the table for each call would take minutes, far past the sandbox's limit.
  it("stay cheap where a large table is filled, tested and emptied", function()
    assert.are.equal("100000\t100000\n", output_of { "--sandbox", "-e", [[
      local set, visited, taken = {}, 0, 0
      for i = 1, 100000 do set["k" .. i] = i; assert(next(set) ~= nil) end
      for _ in pairs(set) do
        visited = visited + 1
        for _ in pairs(set) do break end
      end
      while next(set) do set[next(set)], taken = nil, taken + 1 end
      print(visited, taken)]] })
  end)
end)

describe("table.sort", function()
  it("keeps equal elements in their order", function()
    md.seed(2)
    for _, count in ipairs { 0, 1, 2, 3, 5, 64, 1000 } do
      local list = {}
      for i = 1, count do list[i] = { rank = math.random(5), position = i } end
      table.sort(list, function(a, b) return a.rank < b.rank end)
      assert.are.equal(count, #keys_of(set_of(list)))
      for i = 2, count do
        local a, b = list[i - 1], list[i]
        assert.is_true(a.rank < b.rank or a.rank == b.rank and a.position < b.position)
      end
    end
  end)

  it("goes through metamethods, and refuses what Lua's refuses", function()
    local behind = { 3, 1, 2 }
    table.sort(setmetatable({}, { __index = behind, __newindex = behind, __len = function() return 3 end }))
    assert.are.same({ 1, 2, 3 }, behind)
    support.assert_fails(function() table.sort { 1, "a" } end, "attempt to compare")
    support.assert_fails(function() table.sort("ab") end, "table expected")
    support.assert_fails(function() table.sort({ 2, 1 }, 5) end, "function expected")
  end)

  it("loses no element when the comparison fails", function()
    for failing = 1, 12 do
      local list, calls = { 5, 8, 1, 7, 3, 2, 6, 4 }, 0
      assert.is_false(pcall(table.sort, list, function(a, b)
        calls = calls + 1
        return assert(calls < failing) and a < b
      end))
      table.sort(list)
      assert.are.same({ 1, 2, 3, 4, 5, 6, 7, 8 }, list)
    end
  end)
end)

describe("a recipe that draws while it goes through tables", function()
  local RECIPE = [[
    local md = require "moondog"
    local weights, scratch = {}, {}
    for i = 1, 12 do weights[function() return i end] = i end
    return function()
      local drawn, fresh, ties = {}, {}, {}
      for key in pairs { hue = 1, gamma = 1, blur = 1, noise = 1 } do drawn[#drawn + 1] = #key + math.random() end
      for step in next, weights do drawn[#drawn + 1] = step() end
      for i = 1, 12 do fresh[{ i }] = true end
      for key in pairs(fresh) do drawn[#drawn + 1] = key[1] end
      for i = 1, 40 do scratch["k" .. i] = math.random() < 0.5 and i or nil end
      drawn[#drawn + 1] = select(2, next(scratch))
      for i = 1, 3000 do ties[i] = i end
      table.sort(ties, function(a, b) return a % 1000 == 0 and b % 1000 ~= 0 end)
      return md.tensor(table.move(ties, 1, 6, #drawn + 1, drawn))
    end]]

  it("gives the same on every run and any number of workers", function()
    local code = [[
      local loader = require("moondog").loader("examples/shapes/images", { recipe_source = %q, workers = %d })
      for values in loader:batches() do print(table.concat(values:tolist()[1], " ")) end]]
    local first = output_of { "-e", code:format(RECIPE, 1) }
    local twelve = "1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0 9.0 10.0 11.0 12.0 "
    assert.matches("^4%.%d+ 5%.%d+ 3%.%d+ 5%.%d+ " .. twelve:rep(2) .. "%S+ 1000.0 2000.0 3000.0 1.0 2.0 3.0\n", first)
    for workers = 1, 3 do assert.are.equal(first, output_of { "-e", code:format(RECIPE, workers) }) end
  end)

  it("gives the same in the sandbox, and in a module that it requires", function()
    local folder, remove = support.folder()
    finally(remove)
    local code = "for key in pairs { e = 1, d = 1, c = 1, b = 1, a = 1 } do print(key) end"
    support.write(folder .. "/helper.lua", code)
    assert.are.equal("a\nb\nc\nd\ne\n", output_of { "--sandbox", "-e", code })
    assert.are.equal("a\nb\nc\nd\ne\n",
      output_of { "-e", ("package.path = %q; require 'helper'"):format(folder .. "/?.lua") })
  end)
end)
