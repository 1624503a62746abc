-- What the program says about mistyped commands, and about mistakes in recipes.
local support = require "support"

describe("a mistake", function()
  local folder, remove
  before_each(function() folder, remove = support.folder() end)
  after_each(function() remove() end)

  local function recipe(text)
    return support.write(folder .. "/mine.lua", 'local T = require("moondog").transforms\n' .. text)
  end
  local function run(text) return support.moondog { "run", recipe(text), "examples/shapes", "-o", folder .. "/out" } end

  it("in a command gets the nearest one", function()
    local cases = { pakc = " Did you mean pack?", help = " Did you mean --help?", examples = "" }
    for word, hint in pairs(cases) do
      local message = ('moondog: "%s" is no command, and no script.%s\nSee moondog --help.\n'):format(word, hint)
      assert.are.same({ 2, message }, { support.moondog { word } })
    end
    assert.are.same({ 1, "moondog: cannot open no.lua: No such file or directory\n" }, { support.moondog { "no.lua" } })
  end)

  it("that leaves out `run` is pointed out", function()
    local _, text = support.moondog { recipe("return T.Resize(8)"), "examples/shapes", "-o", folder .. "/out" }
    assert.matches("returned a transform. To apply it: moondog run ", text, 1, true)
  end)

  it("that leaves out a value does not take the next option for it", function()
    local status, text = support.moondog { "pack", "examples/shapes", "-o", "--overwrite" }
    assert.are.equal(2, status)
    assert.matches("-o needs a value", text, 1, true)
  end)

  it("in a recipe shows only the recipe's frames", function()
    local _, text = run("local function crop(...) return (T.RandomCrop(900)(...)) end\nreturn T.Compose { crop }")
    assert.matches("\nstack traceback:\n\t[^\n]*mine.lua:2: in function [^\n]*\nTo look at this sample", text)
    assert.is_nil(select(2, run("return T.Compose { T.RandomCrop(900) }")):find("traceback"))
    assert.is_nil(select(2, run("return T.Compose {")):find("traceback"))
  end)

  it("of parentheses around steps asks for braces", function()
    local _, text = run("return T.Compose(T.Resize(8), T.CenterCrop(4))")
    assert.matches("takes at most 1 argument, got 2. Its steps go in braces: T.Compose { a, b }", text, 1, true)
  end)

  it("that drops a label's type stops the run", function()
    local status, text = run("return function(image, target) target.boxes = target.boxes + 1; return image, target end")
    assert.are.equal(1, status)
    assert.matches("`boxes` as a plain Tensor.*md.wrap%(result, target.boxes%)", text)
  end)
end)
