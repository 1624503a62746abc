-- Each known way round a guard of the sandbox, through `moondog --sandbox`.
local support = require "support"

local function sandboxed(code, ...)
  local words = { env = "timeout 60", "--sandbox", ... }
  table.move({ "-e", code }, 1, 2, #words + 1, words)
  return support.moondog(words)
end

local function works(code)
  local status, output = sandboxed(code)
  assert.are.equal(0, status, output)
  return output
end

local function fails(code, piece, ...)
  local status, output = sandboxed(code, ...)
  assert.are.equal(1, status, output)
  assert.is_truthy(output:find(piece, 1, true), output)
end

local function times_out(code) fails(code, "past the time limit of 0.05 s", "--time-limit", "0.05") end
local function is_refused(code) fails(code, "not available in the sandbox") end

describe("the sandbox", function()
  it("runs a recipe and prints", function()
    assert.are.equal("Image uint8 3x2x4\n", works [[
      local md = require "moondog"
      local image = md.Image({ { { 1, 2 } }, { { 3, 4 } }, { { 5, 6 } } }, { dtype = "uint8" })
      print(md.transforms.Compose { md.transforms.Resize { 2, 4 }, function(x) return x end }(image))]]
      :match("^[^\n]*3x2x4") .. "\n")
  end)

  it("has exactly the allowed globals", function()
    assert.are.equal(
      "_G _VERSION assert collectgarbage error getmetatable ipairs load math next os pairs pcall print rawequal "
        .. "rawget rawlen rawset require select setmetatable string table tonumber tostring type utf8 warn xpcall\n"
        .. "clock difftime time\n",
      works [[
        for _, library in ipairs { _G, os } do
          local names = {}
          for name in pairs(library) do names[#names + 1] = name ~= "arg" and name or nil end
          table.sort(names)
          print(table.concat(names, " "))
        end]])
  end)

  it("requires nothing but moondog", function()
    for _, name in ipairs { "io", "lfs", "moondog.core" } do is_refused(("require %q"):format(name)) end
  end)

  it("gives load the sandbox's globals", function()
    works "assert(load('return io or debug or package or os.execute or dofile')() == nil)"
    works "assert(load('return x', 'chunk', 't', { x = 4 })() == 4)"
  end)

  it("has no string.dump, also not through a string", function()
    works "assert(string.dump == nil and ('').dump == nil and getmetatable('') == nil)"
  end)

  it("loads no bytecode", function()
    local bytecode = string.dump(function() end)
    fails(("assert(load(%q, 'chunk', 'b'))"):format(bytecode):gsub("[\128-\255]", function(byte)
      return ("\\%03d"):format(byte:byte())
    end), "attempt to load a binary chunk")
    local folder, remove = support.folder()
    finally(remove)
    local status, output = support.moondog { "--sandbox", support.write(folder .. "/a.luac", bytecode) }
    assert.are.equal(1, status)
    assert.matches("attempt to load a binary chunk", output)
  end)

  it("runs a script with its arguments", function()
    local folder, remove = support.folder()
    finally(remove)
    local script = support.write(folder .. "/a.lua", "#!/usr/bin/env moondog\nprint(io, ...)")
    assert.are.same({ 0, "nil\t-e\tb\n" }, { support.moondog { "--sandbox", script, "-e", "b" } })
  end)

  it("keeps a script's changes to the standard libraries from moondog's own code", function()
    works [[
      for _, library in ipairs { table, string, math } do
        for name in pairs(library) do library[name] = nil end
      end
      require("moondog").transforms.Compose { print }]]
  end)

  it("does not let limits be raised", function()
    works "assert(require('moondog').limits().jpeg_scans == 500)"
    is_refused "require('moondog').limits { jpeg_scans = 1000 }"
  end)

  it("refuses options that make no sense", function()
    for _, words in ipairs { { "--memory" }, { "--memory", "-1" }, { "--time-limit", "nan" }, { "--sand" } } do
      assert.are.equal(2, (support.moondog(words)))
    end
  end)
end)

describe("the sandbox's time limit", function()
  local traps = {
    { "a plain loop", "while true do end" },
    { "pcall", "while true do pcall(function() while true do end end) end" },
    { "a pcall that is the last call", "return pcall(function() while true do end end)" },
    { "an xpcall handler", "local function spin() while true do end end xpcall(spin, spin)" },
    { "the handler of an ordinary error", "xpcall(error, function() while true do end end)" },
    { "__close", [[
      local _ <close> = setmetatable({}, { __close = function() while true do end end })
      while true do end]] },
    { "an error's __tostring", "error(setmetatable({}, { __tostring = function() while true do end end }))" },
    { "a step of Compose", "require('moondog').transforms.Compose { function() while true do end end }(1)" },
    { "table.sort", "table.sort(setmetatable({}, { __len = function() return 1 << 30 end, __index = rawlen, "
      .. "__newindex = rawequal }))" },
    { "table.concat over a C function", "table.concat(setmetatable({}, { __index = rawlen }), '', 1, 1 << 60)" },
    { "the compiler", "load('return ' .. ('a and '):rep(1e6) .. 'a')" },
    { "a kernel", [[
      local md = require "moondog"
      local image = md.functional.resize(md.Image({ { { 1., 2 }, { 3, 4 } } }), { 200000, 200000 // 50 })
      md.functional.resize(image, { 1, 1 }):tolist()]] },
  }
  for _, trap in ipairs(traps) do
    it("holds in " .. trap[1], function() times_out(trap[2]) end)
  end

  it("bars __gc", function() is_refused "setmetatable({}, { __gc = function() while true do end end })" end)

  it("bars a __gc that is added later, when a transform copies the metatable", function()
    is_refused [[
      local md = require "moondog"
      local class = {}
      local sample = setmetatable({ md.Image { { { 1, 2 } } } }, class)
      class.__gc = function() while true do end end
      md.transforms.RandomHorizontalFlip { p = 1 }(sample)]]
  end)

  it("bars __close under a coroutine", function() works "assert(coroutine == nil)" end)
  it("bounds string.rep", function() works "assert(('').rep('', math.maxinteger) == '')" end)
  it("bounds table.move", function() is_refused "table.move({}, 1, math.maxinteger - 1, 2)" end)

  it("bounds table.insert and table.remove", function()
    is_refused "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)"
    is_refused "table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)"
  end)

  it("bounds string.find, match, gmatch and gsub", function()
    for _, call in ipairs { "find(p)", "match(p)", "gmatch(p)", "gsub(p, '')" } do
      fails("local p = ('a*'):rep(20) .. 'b' return (('a'):rep(100)):" .. call, "limit of 10000000 steps")
    end
    fails("return (('('):rep(1e6)):find('%b()')", "limit of 10000000 steps")
    works "assert(not ('a'):rep(1e7):find(('a'):rep(5e6) .. 'b', 1, true))"
  end)

  it("leaves the results of patterns as they are", function()
    local code = [==[
      local pieces = { "a", "b", ".", "%a", "%S", "[ab]", "[^a]", "[a-c]", "[]]", "*", "+", "-", "?", "(", ")", "()",
        "^", "$", "%1", "%b()", "%f[a]", "%", "[", "%f", "%b", "\0" }
      math.randomseed(1)
      for _ = 1, 3000 do
        local pattern = ""
        for _ = 1, math.random(0, 5) do pattern = pattern .. pieces[math.random(#pieces)] end
        local text, init = ("aab (a(b))]\0ba"):sub(math.random(14)), math.random(-16, 16)
        local function show(ok, ...) print(ok, ok and ("%q "):rep(select("#", ...)):format(...)) end
        show(pcall(string.find, text, pattern, init))
        show(pcall(string.find, text, pattern, init, true))
        show(pcall(string.match, text, pattern, init))
        show(pcall(string.gsub, text, pattern, "<%0>"))
        show(pcall(function() return text:gmatch(pattern)() end))
      end]==]
    assert.is_true(select(2, support.moondog { "-e", code }) == works(code))
  end)
end)

describe("the sandbox's memory budget", function()
  it("holds for Lua", function()
    fails("local t = {} while true do t[#t + 1] = ('x'):rep(1e5) end", "not enough memory", "--memory", "8")
  end)

  local picture = [[
    local md = require "moondog"
    local function picture()
      local image = md.functional.resize(md.Image({ { { 1 } } }, { dtype = "uint8" }), { 1000, 1000 })
      return md.Image(image, { dtype = "bool" }) -- which computes it
    end ]]

  it("holds for pixels", function()
    fails(picture .. "local t = {} while true do t[#t + 1] = picture() end", "not enough memory", "--memory", "8")
  end)

  it("collects dropped pixels before it refuses", function()
    assert.are.same({ 0, "" }, { sandboxed(picture .. "for _ = 1, 50 do picture() end", "--memory", "5") })
  end)
end)

describe("moondog's own functions in the sandbox", function()
  local md = require "moondog"

  it("neither read nor write files", function()
    local folder, remove = support.folder()
    finally(remove)
    md.save(support.image(), folder .. "/in.npy")
    md.write_image(support.image(), folder .. "/in.png")
    local calls = {
      "md.load(folder .. '/in.npy')",
      "md.save(image, folder .. '/out.npy')",
      "md.read_image(folder .. '/in.png')",
      "md.read_image(folder .. '/in.png', { lazy = true })",
      "md.read_mask(folder .. '/in.png')",
      "md.write_image(image, folder .. '/out.png')",
    }
    for _, call in ipairs(calls) do
      is_refused(([[
        local md, folder = require "moondog", %q
        local image = md.Image({ { { 1 } } }, { dtype = "uint8" })
        %s]]):format(folder, call))
    end
    assert.are.equal("in.npy\nin.png\n", select(2, support.shell("ls -A " .. support.quote(folder))))
  end)
end)

describe("md.limits", function()
  local md = require "moondog"

  it("sets limits, and gives the earlier ones", function()
    local earlier = md.limits { tensor_bytes = 100 }
    finally(function() md.limits(earlier) end)
    assert.are.equal(1 << 33, earlier.tensor_bytes)
    support.assert_fails(support.image, "past the limit of 100 bytes")
  end)

  it("refuses wrong names and values, and then sets none", function()
    support.assert_fails(function() md.limits { jpeg_scan = 1 } end, "jpeg_scans")
    support.assert_fails(function() md.limits { jpeg_scans = 7, sample_depth = 0 } end, "sample_depth")
    support.assert_fails(function() md.limits(5) end, "a table of limits by name")
    assert.are.equal(500, md.limits().jpeg_scans)
  end)
end)
