-- The examples of the documentation and of the catalogue run.
local md = require "moondog"
local support = require "support"
local examples = require "examples"
local example_values, in_scratch_folder = examples.values, examples.enter_scratch_folder

describe("the Lua blocks of", function()
  local _, pages = support.shell("grep -l '^```lua$' README.md docs/*.md")
  for page in pages:gmatch("[^\n]+") do
    it(page .. " run", function()
      local text, globals = support.read(page), example_values()
      finally(in_scratch_folder())
      for start, code in text:gmatch("\n```lua\n()(.-\n)```") do
        local _, lines_before = text:sub(1, start - 1):gsub("\n", "")
        assert(load(("\n"):rep(lines_before) .. code, "=" .. page, "t", globals))()
      end
    end)
  end
end)

describe("the tutorial's transforms", function()
  local steps = example_values()
  for code in support.read("docs/custom-transforms.md"):gmatch("\n```lua\n(.-\n)```") do
    assert(load(("\n" .. code):gsub("\nlocal function ", "\nfunction "), "=tutorial", "t", steps))()
  end

  it("work in a recipe of their call shape, and say how they differ from another", function()
    local T, given = md.transforms, example_values()
    local _, kept = T.Compose { steps.drop_small, T.RandomHorizontalFlip() }(given.image, given.target)
    assert.are.equal(2, #kept.labels)
    assert.are.equal(7, select(2, T.Compose { T.Lambda(steps.warm, "Image") }(given.image, 7)))
    support.assert_fails(function() T.Compose { steps.warm }(given.image, 7) end,
      "has 1 parameter and is called with 2")
    support.assert_fails(function() T.Compose { steps.drop_small }(given.image) end,
      "has 2 parameters and is called with 1")
    support.assert_fails(function() T.Compose { steps.drop_small }(given) end, "never unpacked")
  end)
end)

describe("the reference", function()
  package.path = "scripts/?.lua;" .. package.path
  local surface = require "reference.surface"

  it("is up to date", function()
    assert.are.same({ 0, "" }, { support.moondog { "scripts/reference.lua", "--check" } })
  end)

  for _, group in ipairs { "transforms", "albumentations", "functional", "module", "methods" } do
    it("has examples of its " .. group .. " that run", function()
      finally(in_scratch_folder())
      local failures = {}
      for _, item in ipairs(surface[group]) do
        local example = item.entry.example
        local ok, problem = pcall(function()
          assert(example or group == "methods", "has no example")
          assert(load("return " .. (example or ""), "=example", "t", example_values()))()
        end)
        if not ok then failures[#failures + 1] = ("%s: %s"):format(item.entry.name, problem) end
      end
      assert.are.equal("", table.concat(failures, "\n"))
    end)
  end
end)
