local md = require "moondog"
local support = require "support"
local F = md.functional

local SHAPES = "examples/shapes/annotations/instances.json"
local GAP, SIZE, ROW = 8, 64, 64 + 25 + 8 -- a row has two lines of caption

describe("moondog preview", function()
  local folder, remove, sheet
  setup(function()
    folder, remove = support.folder()
    sheet = folder .. "/sheet.png"
    support.shell("mkdir " .. folder .. "/greys")
    for i = 1, 8 do
      md.write_image(md.full({ 3, SIZE, SIZE }, 10 * i, { dtype = "uint8" }), ("%s/greys/%d.png"):format(folder, i))
    end
  end)
  teardown(function() remove() end)

  local function recipe(body)
    return support.write(folder .. "/recipe.lua", 'local md = require "moondog"\nlocal T = md.transforms\n' .. body)
  end

  local function preview(body, ...)
    os.remove(sheet)
    return support.moondog { "preview", recipe(body), folder .. "/greys", "-o", sheet, "--size", SIZE, ... }
  end

  -- The level at the bottom of each cell, row by row.
  local function levels()
    local image, rows = md.read_image(sheet), {}
    for r = 1, image.shape[2] // ROW do
      rows[r] = {}
      local line = image[1][GAP + (r - 1) * ROW + SIZE]
      for c = 1, #line // (SIZE + GAP) do rows[r][c] = line[c * (SIZE + GAP)] end
    end
    return rows
  end

  local function levels_of(...)
    local status, output = preview(...)
    assert.are.equal(0, status, output)
    return levels()
  end

  local add_copy = "return function(image) return image + md.context().copy end"

  it("draws samples from all over the data set, each beside its copies", function()
    assert.are.same({ { 10, 11, 12, 13 }, { 30, 31, 32, 33 }, { 50, 51, 52, 53 }, { 70, 71, 72, 73 } },
      levels_of(add_copy))
  end)

  it("draws the samples that are asked for", function()
    assert.are.same({ { 60, 61 } }, levels_of(add_copy, "--sample", 6, "--copies", 1))
    assert.are.same({ { 70, 71 }, { 80, 81 } }, levels_of(add_copy, "--sample", 7, "--samples", 5, "--copies", 1))
  end)

  it("takes parameters and the epoch", function()
    local body = [[local p = md.parameters { more = 1 }
      return function(image) return image + p.more + md.context().epoch end]]
    assert.are.same({ { 10, 54 } }, levels_of(body, "--sample", 1, "--copies", 1, "--set", "more=40", "--epoch", 4))
  end)

  it("draws the very results that a run with the same seed writes", function()
    local body = "return function(image) return image + math.random(150) end"
    local drawn = levels_of(body, "--sample", 3, "--seed", 7)[1]
    local run = { "run", recipe(body), folder .. "/greys", "-o", folder .. "/run", "--seed", 7, "--copies", 3 }
    assert.are.equal(0, (support.moondog(run)))
    for copy = 0, 2 do
      assert.are.equal(md.read_image(("%s/run/3_%d.png"):format(folder, copy)):max(), drawn[copy + 2])
    end
    assert.are_not.same(drawn, levels_of(body, "--sample", 3, "--seed", 8)[1])
  end)

  it("gives a column to each step", function()
    local body = "return T.Compose { T.RandomInvert { p = 1 }, T.Compose { function(image) return image // 5 end } }"
    assert.are.same({ { 10, 245, 49 }, { 50, 205, 41 } }, levels_of(body, "--steps", "--samples", 2))
    assert.are.same({ { 10, 245, 49 } }, levels_of(body, "--steps", "--sample", 1, "--sandbox"))
  end)

  it("shows a function after the transforms that it calls, and the steps before a failure", function()
    local body = "local invert = T.RandomInvert { p = 1 } return function(image) return invert(image) // 5 end"
    assert.are.same({ { 10, 245, 49 } }, levels_of(body, "--steps", "--sample", 1))
    body = 'return T.Compose { T.RandomInvert { p = 1 }, function() error("no good") end }'
    local status, output = preview(body, "--steps")
    assert.are.equal(1, status)
    assert.matches("no good.*moondog repl %S+ %S+ %-%-sample 1 %-%-seed 0\n$", output)
    assert.are.same({ 10, 245 }, { table.unpack(levels()[1], 1, 2) })
  end)

  it("draws a data set's labels", function()
    assert.are.equal(0, (support.moondog { "preview", "examples/demo.lua", SHAPES, "-o", sheet, "--sample", 1 }))
    local dataset = md.dataset(SHAPES)
    local image, target = dataset:get(1)
    md.show(image, target, { classes = dataset.classes, size = 320, save = folder .. "/shown.png" })
    local function source(path) return F.crop(md.read_image(path), GAP, GAP, 240, 320) end
    assert.is_true(source(sheet):equal(source(folder .. "/shown.png")))
    assert.is_false(source(sheet):equal(image))
  end)

  it("draws the rest when a sample fails, and ends with the command that opens it", function()
    local status, output = preview([[return function(image)
      if md.context().index == 3 and md.context().copy == 2 then error("no good") end
      return image
    end]], "--seed", 5)
    assert.are.equal(1, status)
    assert.matches("recipe.lua:4: no good", output)
    assert.matches("moondog repl %S+recipe.lua %S+greys %-%-sample 3 %-%-seed 5 %-%-copy 2\n$", output)
    assert.are.same({ 70, 70, 70, 70 }, levels()[4])
  end)

  it("names a picture that cannot be read", function()
    local jpeg = md.encode_image(support.image(), "jpeg")
    local cut = support.write(folder .. "/cut/a.jpg", jpeg:sub(1, #jpeg // 2))
    for _, more in ipairs { "--fast", "--steps" } do
      local status, output = support.moondog { "preview", "classify", cut, "-o", sheet, more }
      assert.are.equal(1, status)
      assert.matches("a.jpg: .*truncated.*moondog repl classify %S+ %-%-sample 1 ", output)
    end
  end)

  it("keeps a sandboxed recipe from files", function()
    local body = ("return function(image) md.show(image, { save = %q }) end"):format(folder .. "/x.png")
    local status, output = preview(body, "--sandbox")
    assert.are.equal(1, status)
    assert.matches("not available in the sandbox", output)
    assert.is_nil(io.open(folder .. "/x.png"))
  end)

  it("refuses what makes no sense, and writes nothing", function()
    for words, expected in pairs {
      [{ add_copy, "--sample", 9 }] = "there is no sample 9: the data set has 8",
      [{ add_copy, "-o", folder .. "/sheet.pdf" }] = "must be a .png or .jpg file",
      [{ "return 3" }] = "must return a transform",
    } do
      local status, output = preview(table.unpack(words))
      assert.are_not.equal(0, status)
      assert.matches(expected, output)
      assert.is_nil(io.open(sheet))
    end
    assert.matches("needs a recipe file", select(2, support.moondog { "preview", "classify", SHAPES, "--watch" }))
  end)

  it("draws again whenever the recipe, its module or a source is saved, and outlives a mistake", function()
    local command = "echo $$; exec timeout 60 %s preview %s %s/greys -o %s --size %d --sample 1 --copies 1 --watch 2>&1"
    local process = io.popen(command:format(support.quote(support.program), recipe(add_copy), folder, sheet, SIZE))
    local id = process:read("l")
    finally(function()
      os.execute("kill " .. id)
      process:close()
    end)
    local function wait()
      local said = ""
      for line in process:lines() do
        if line:find("^watching") then return said end
        said = said .. line
      end
      error("it ended: " .. said)
    end
    wait()
    assert.are.same({ { 10, 11 } }, levels())
    recipe("return (")
    assert.matches("recipe.lua:3", wait())
    recipe("return T.RandomInvert { p = 1 }")
    wait()
    assert.are.same({ { 10, 245 } }, levels())
    support.write(folder .. "/part.lua", "return function(image) return image + 5 end")
    recipe(("return dofile %q"):format(folder .. "/part.lua"))
    wait()
    support.write(folder .. "/part.lua", "return function(image) return image + 7 end")
    wait()
    assert.are.same({ { 10, 17 } }, levels())
    recipe(("package.path = %q return (require 'part')"):format(folder .. "/?.lua"))
    wait()
    support.write(folder .. "/part.lua", "return (")
    assert.matches("part.lua:1", wait())
    os.remove(folder .. "/part.lua")
    assert.matches("not found", wait())
    support.write(folder .. "/part.lua", "return function(image) return image + 7 end")
    assert.matches("^wrote", wait())
    local function save_grey(name, level) -- as an editor saves: the folder never shows half a file
      md.write_image(md.full({ 3, SIZE, SIZE }, level, { dtype = "uint8" }), folder .. "/new.png")
      assert(os.rename(folder .. "/new.png", name))
    end
    save_grey(md.dataset(folder .. "/greys"):path(1), 30)
    wait()
    assert.are.same({ { 30, 37 } }, levels())
    save_grey(folder .. "/greys/0.png", 50)
    wait()
    assert.are.same({ { 50, 57 } }, levels())
  end)
end)
