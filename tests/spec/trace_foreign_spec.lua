-- Replays under stock lua5.4, where math.random, `pairs` and table.sort are Lua's own.
local support = require "support"

local PRELUDE = [[
  local random = math.random
  local md = require "moondog"
  local T, F = md.transforms, md.functional
  local image = md.Image { { { 1.0, 2, 3 } } }
  local function add(picture, amount) return md.Image(picture + amount) end
  local function text(picture) return table.concat(picture:tolist()[1][1], " ") end
]]

describe("under stock Lua", function()
  local modules = support.program:gsub("[^/]*$", "lua/?.so", 1)
  if not package.searchpath("moondog", modules) then
    it("traces replay", function() pending("build: there is no module for stock Lua") end)
    return
  end
  local folder, remove
  before_each(function() folder, remove = support.folder() end)
  after_each(function() remove() end)

  local function script(code)
    return support.write(folder .. "/script.lua", ("%s local path = %q\n%s"):format(PRELUDE, folder .. "/t.json", code))
  end
  local function stock(code)
    local command = ("LUA_CPATH=%s lua5.4 %s"):format(support.quote(modules), support.quote(script(code)))
    return select(2, support.shell(command))
  end
  local function program(code) return select(2, support.moondog { script(code) }) end

  local SAVE = " local trace = md.trace(pipeline, image); trace:save(path); print(text(trace:results()))"
  local REPLAY = " print(text(md.load_trace(path, pipeline):replay(image)))"
  local DRAWING = [[
    local Custom = md.Transform { transform = function(_, leaf) return add(leaf, random()) end }
    local pipeline = T.Compose {
      function(x) return add(T.RandomHorizontalFlip()(add(x, math.random())), random()) end,
      T.RandomApply({ T.Lambda(function(x) return add(x, random(100)) end) }, 0.5),
      Custom(),
    }]]

  it("a replay draws what its trace drew, also by a captured math.random", function()
    assert.are.equal("50\n", stock(DRAWING .. [[
      local results, count = {}, 0
      for _ = 1, 50 do
        local trace = md.trace(pipeline, image)
        local result = text(trace:results())
        assert(text(trace:replay(image)) == result)
        count, results[result] = count + (results[result] and 0 or 1), true
      end
      print(count)]]))
    assert.are.equal(stock(DRAWING .. SAVE), stock(DRAWING .. REPLAY))
  end)

  it("a trace draws as a plain call does, and a replay leaves the host's functions and generator alone", function()
    assert.are.equal("same\n", stock(DRAWING .. [[
      local before, fails = { math.random, pairs, next, table.sort }, false
      local fragile = T.Compose { pipeline, function(x) assert(not fails); return x end }
      math.randomseed(7); md.seed(7)
      local plain, following = fragile(image), math.random()
      math.randomseed(7); md.seed(7)
      local trace = md.trace(fragile, image)
      assert(trace:results():equal(plain))
      trace:replay(image)
      fails = true
      assert(not pcall(trace.replay, trace, image))
      assert(math.random() == following)
      for i, now in ipairs { math.random, pairs, next, table.sort } do assert(now == before[i]) end
      print "same"]]))
  end)

  it("a saved trace goes through tables in the same order in another process", function()
    for _, capture in ipairs { "", "local pairs = pairs" } do
      local code = capture .. [[
        local function scale(x)
          for _, factor in pairs { f = 13, e = 11, d = 7, c = 5, b = 3, a = 2 } do x = add(x * factor, 1) end
          return x
        end
        local pipeline = T.Compose { function(x) return scale(x) end }]]
      local expected = "51208.0 81238.0 111268.0\n"
      assert.are.equal(expected, stock(code .. SAVE .. " assert(pairs == _G.pairs)"))
      assert.are.equal(expected, stock(code .. REPLAY))
      assert.are.equal(expected, program(code .. REPLAY))
    end
  end)

  it("a step that depends on what no trace records is refused", function()
    for _, step in ipairs { "count", "T.Lambda(count)" } do
      assert.matches("was given the same values as in the trace, and returned others", stock([[
        local calls = 0
        local function count(x) calls = calls + 1; return add(x, calls) end
        md.trace(T.Compose { ]] .. step .. " }, image):replay(image)"), 1, true)
    end
  end)

  it("an edited function, or another label, is no cause for refusal", function()
    stock("local function pipeline(x) return add(x, 1) end" .. SAVE)
    assert.are.equal("6.0 7.0 8.0\n", stock("local function pipeline(x) return add(x, 5) end" .. REPLAY))
    assert.are.equal("3.0 4.0 5.0\n", stock [[
      print(text(md.trace(function(x, label) return add(x, label), label end, image, 1):replay(image, 2)))]])
  end)

  it("a trace that used math.random is refused where that is another generator", function()
    program(DRAWING .. SAVE)
    assert.matches("calls math.random, which is Lua's own here", stock(DRAWING .. REPLAY), 1, true)
    stock(DRAWING .. SAVE)
    assert.matches("drew from Lua's own math.random", program(DRAWING .. REPLAY), 1, true)
  end)

  it("a trace that did not use it replays in both", function()
    local code = "local pipeline = T.Compose { T.RandomCrop { 1, 2 }, function(x) return T.RandomInvert()(x) end }"
    assert.are.equal(program(code .. SAVE), stock(code .. REPLAY))
    assert.are.equal(stock(code .. SAVE), program(code .. REPLAY))
  end)

  it("a stored trace of version 2 replays", function()
    assert.are.equal("415.0 416.0 417.0\n", stock [[
      print(text(md.load_trace("tests/stored/2/trace.json", dofile "tests/stored/2/trace_recipe.lua"):replay(image)))]])
  end)
end)
