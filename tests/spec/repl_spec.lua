local md = require "moondog"
local support = require "support"

describe("the REPL from a pipe", function()
  local folder, remove
  before_each(function() folder, remove = support.folder() end)
  after_each(function() remove() end)

  local function feed_command(command, lines)
    return support.shell(("%s < %s"):format(command, support.quote(support.write(folder .. "/typed", lines))))
  end

  local function feed(words, lines, expected_status)
    local command = { support.quote(support.program) }
    for i, word in ipairs(words) do command[i + 1] = support.quote(word) end
    local status, output = feed_command(table.concat(command, " "), lines)
    assert.are.equal(expected_status or 0, status, output)
    return output
  end

  local function assert_has(output, ...)
    local position = 1
    for _, piece in ipairs { ... } do
      position = select(2, output:find(piece, position, true))
      assert.is_truthy(position, ("expected %q, in order, in:\n%s"):format(piece, output))
    end
  end

  it("prints values and no prompts, and keeps locals and the last value", function()
    assert.are.equal("3\n1\tb\tnil\n12\n13\n", feed({}, [[
1 + 2
1, "b", nil
local a, b = 3, 4 -- they stay
function product()
  return a * b
end

product()
_ + 1]]))
  end)

  it("goes on after errors, and names the one that the line most likely has", function()
    assert.are.equal([[
stdin:1: boom
stdin:1: unexpected symbol near '*'
stdin:1: 'then' expected near 'than'
stdin:1: unfinished string near <eof>
error raised with table {code}
still here
stdin:1: 'end' expected near <eof>
]], feed({}, 'error("boom")\n1 + * 2\nif x than\nprint("a\nerror { code = 1 }\n"still here"\ndo\n'))
  end)

  it("prints samples, pipelines and tables that hold themselves", function()
    assert_has(feed({}, [[
md.dataset("examples/shapes"):get(1)
local function mine(...) return ... end
T.Compose { T.RandomApply { T.Pad(2), p = 0.25 }, T.RandomHorizontalFlip(), mine, T.Resize { 64, 48 } }
t = { 1.5, name = "a\nb" }; t.self = t
t]]), "Image uint8 3x240x320, ", " to 255, mean ", "boxes = BoundingBoxes float32 3x4 XYXY on 240x320",
      "labels = Tensor int64 3 {3, 1, 2}",
      "Compose {\n  RandomApply { Pad { padding = 2 }, p = 0.25 },\n  RandomHorizontalFlip(),\n  <", "stdin:1>,",
      '{ 1.5, name = "a\\nb", self = <a table that it is within> }')
  end)

  it("gives help on every public name, and by a word", function()
    assert_has(feed({}, 'help(T.Resize)\nhelp(T.Pad(1))\nhelp("letterb")\nhelp("clamp")\nhelp("resze")\nhelp(F)\nhelp'),
      "T.Resize(size?, interpolation?", "antialias: boolean = true", "Example: T.Resize", "T.Pad(padding",
      "T.LetterBox\n", "Tensor:clamp(", 'Did you mean "', "horizontal_flip", "md.breakpoint()")
    local output = feed({}, [[
for _, names in ipairs { md, T, F } do
  for _, value in pairs(names) do help(value) end
end]])
    assert.is_nil(output:find("stdin:") or output:find("A function"), output:match("[^\n]*stdin:[^\n]*"))
  end)

  it("opens after a script with -i, and leaves the script's globals alone", function()
    local script = support.write(folder .. "/first.lua", "T, answer = 'mine', 42")
    assert.are.equal("mine\t42\ttable\n", feed({ "-i", script }, "T, answer, type(F)"))
    assert.are.equal("", feed({ script }, "print('not read')"))
  end)

  it("gives each line the sandbox's limits", function()
    assert_has(feed({ "--sandbox", "--time-limit", "0.2" }, "while true do end\nio, debug\nmd.breakpoint()\n1 + 1"),
      "past the time limit", "nil\tnil\n", "outside the sandbox", "\n2\n")
  end)

  describe("in a function", function()
    local SCRIPT = [[
local md = require "moondog"
local factor = 2
local function inner(value)
  local doubled = value * factor
  if arg[1] then error("no good") end
  md.breakpoint()
  return doubled + factor
end
local function outer(value)
  local note = "outer's"
  local result = inner(value + 1)
  return result, note
end
print(md.transforms.Compose { md.transforms.Restructure(outer) }(20))
]]
    local script
    before_each(function() script = support.write(folder .. "/script.lua", SCRIPT) end)

    it("stops at a breakpoint, where locals, upvalues and callers can be read and set", function()
      assert_has(feed({ script }, "doubled + 1\ndoubled, factor = 100, 5\nwhere\nup\nnote = 'changed'\ndown\ncontinue"),
        "Stopped at ", "script.lua:6, in inner\n    6    md.breakpoint()\n  value = 21\n  doubled = 42\n43\n",
        "script.lua:11", "script.lua:14, in the main chunk", 'note = "outer\'s"', "doubled = 100", "105\tchanged\n")
    end)

    it("goes on at the end of the input, and gives up on quit", function()
      assert_has(feed({ script }, ""), "44\touter's\n")
      assert_has(feed({ script }, "quit", 1), "quit at a breakpoint")
      assert.is_nil(feed({ "--debug", script }, "quit", 1):find("Failed at"))
    end)

    it("opens under --debug where the error was raised, and still fails", function()
      assert_has(feed({ "--debug", script, "fail" }, "doubled * 10\nup\nvalue", 1),
        "no good", "Failed at ", "script.lua:5, in inner", "\n420\n", "\n20\n")
      assert.is_nil(feed({ script, "fail" }, "doubled", 1):find("Failed at"))
    end)

    it("passes over errors that are caught, and those of the line itself", function()
      assert.are.equal("false\tx\nstdin:1: y\n1\n", feed({ "--debug" }, 'pcall(error, "x")\nerror("y")\n1'))
    end)
  end)

  describe("with a recipe", function()
    local RECIPE = [[
local md = require "moondog"
local T = md.transforms
local p = md.parameters { bad = 0, size = 32, stop = false }
local function picky(image, target)
  local context, roll = md.context(), math.random(1 << 40)
  if p.stop then md.breakpoint() end
  if context.index == p.bad and context.copy == 2 then
    error(("rolled %d for %s on %d"):format(roll, context.output, image:sum()))
  end
  return image, target
end
return T.Compose { T.RandomResizedCrop(p.size), T.RandomHorizontalFlip(), picky, T.ColorJitter(0.4) }
]]
    local recipe
    before_each(function() recipe = support.write(folder .. "/it's a recipe.lua", RECIPE) end)

    --- Runs a command that fails, and then the one that it prints.
    local function paste(words, lines)
      local failure = feed(words, "", 1)
      local command = assert(failure:match("\n  moondog (repl [^\n]*)\n$"), failure)
      local status, output = feed_command(support.quote(support.program) .. " " .. command, lines or "")
      assert.are.equal(0, status, output)
      return failure, output
    end

    it("shows the very error of a run, from the command that the run prints", function()
      local failure, output = paste({ "run", recipe, "examples/shapes", "-o", folder .. "/out", "--copies", "2",
        "--seed", "7", "--set", "bad=5", "--set", "size=24", "--workers", "2" }, "run()\ntrace()")
      local message = assert(failure:match("step 3 of Compose.-rolled %d+ for pictures on %d+"), failure)
      assert_has(output, "sample 5 of 8", message, message, "picky, it's a recipe.lua:4  FAILED", message)
    end)

    it("shows that of bench, for which a recipe makes tensors", function()
      support.write(recipe, (RECIPE:gsub("context.copy == 2", "true")))
      local failure, output = paste { "bench", recipe, "examples/shapes", "--seconds", "5", "--set", "bad=2" }
      assert_has(output, (assert(failure:match("rolled %d+ for tensors on %d+"), failure)))
    end)

    it("shows errors that come only after the recipe has returned", function()
      local jpeg = support.read("examples/shapes/images/night_1.jpg")
      support.write(folder .. "/cut/a.jpg", jpeg:sub(1, #jpeg // 2))
      support.write(recipe, "return function(image) return image end")
      local failure, output = paste { "run", recipe, folder .. "/cut", "-o", folder .. "/out" }
      assert_has(output, (assert(failure:match("a%.jpg: [^\n]*truncated[^\n]*"), failure)))
      support.write(recipe, "return function() end")
      assert_has(select(2, paste { "run", recipe, "examples/shapes", "-o", folder .. "/out2" }), "returned nothing")
    end)

    it("makes the pixels of a run", function()
      md.write_image(support.image(), support.write(folder .. "/in/a.png", ""))
      support.write(recipe, (RECIPE:gsub("image, target", "image")))
      feed({ "run", recipe, folder .. "/in", "-o", folder .. "/out", "--seed", "3", "--image-format", "png" }, "")
      local _, written = support.shell(("find %s/out -name '*.png'"):format(support.quote(folder)))
      assert_has(feed({ "repl", recipe, folder .. "/in", "--seed", "3" }, ([[
expected = md.read_image(%q)
run():equal(expected), trace():results():equal(expected), recipe(image):equal(expected)
sample { seed = 4 }
run():equal(expected)]]):format(written:match("[^\n]+"))), "\ntrue\ttrue\tfalse\n", "seed 4", "\nfalse\n")
    end)

    it("opens in the failed step under run --debug", function()
      local output = feed({ "run", recipe, "examples/shapes", "-o", folder .. "/out", "--copies", "2", "--set", "bad=3",
        "--debug" }, "roll", 1)
      assert_has(output, "Failed at ", ":8, in picky", "\n" .. output:match("rolled (%d+)") .. "\n")
    end)

    it("turns a breakpoint in a worker into a failure whose command stops there", function()
      local failure, output = paste({ "run", recipe, "examples/shapes", "-o", folder .. "/out", "--set", "stop=true" },
        "context.index + 100")
      assert_has(failure, "md.breakpoint() stops only in")
      assert_has(output, "Stopped at ", "in picky", "\n101\n", "Image uint8 3x32x32")
    end)

    it("reloads the recipe and what it requires, and keeps the old one if the new one is broken", function()
      support.write(folder .. "/side.lua", "return 5")
      support.write(recipe, ([[package.path = %q
return require("moondog").transforms.CenterCrop((require "side"))]]):format(folder .. "/?.lua"))
      assert_has(feed({ "repl", recipe, "examples/shapes" }, ([[
function put(path, text) local file <close> = io.open(path, "w"); file:write(text) end
run().shape[3]
put(%q, "return 6")
reload()
run().shape[3]
put(%q, "return T.Identity()")
reload()
run().shape[3] + 1]]):format(folder .. "/side.lua", recipe)), "\n5\n6\n", "global 'T'", "\n7\n")
    end)

    it("opens although the recipe does not load, and refuses a sample that is not there", function()
      support.write(recipe, "return 1")
      assert_has(feed({ "repl", recipe, "examples/shapes", "--sample", "2" }, "run()\nsample(9)\n#target.boxes > 0"),
        "must return a transform", "sample 2 of 8", "call reload()", "there is no sample 9", "true")
      assert_has(feed({ "repl", recipe, "examples/shapes", "--sample", "9" }, "", 2), "the data set has 8")
    end)

    it("steps through the sample in hand up to the step that fails", function()
      assert_has(feed({ "repl", recipe, "examples/shapes", "--set", "bad=1", "--copy", "2" },
        "step()\nb\n\nparams.top ~= nil\nlast\nn\nimage.shape[2]\nfirst\nimage.shape[2]\nq\nparams"),
        "(input)", "This is the input.", "1  RandomResizedCrop", "\ntrue\n", "FAILED", "rolled",
        "This is the last step.", "\n32\n", "\n240\nnil\n")
    end)

    it("runs a sandboxed recipe on its sample", function()
      assert_has(feed({ "repl", recipe, "examples/shapes", "--sandbox", "--sample", "2" }, "reload()\ntrace()\nio"),
        "Image uint8 3x32x32", "4  ColorJitter", "nil")
    end)
  end)
end)
