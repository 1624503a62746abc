local files = require "datasets.files"
local support = require "support"

local jpeg = files.picture()
local trees = require("datasets.trees")()

--- Gives the exit status, and the output with "." for the data set's folder.
local function check(contents, ...)
  local root = trees.make(contents)
  local status, output = support.moondog { "check", root, ... }
  return status, (output:gsub(root:gsub("%p", "%%%0"), "."))
end

local row = "1 0.5 0.5 0.5 0.2\n"
local faulty = {
  ["data.yaml"] = "train: images/train\nval: images/val\nnames: [cat, dog, owl]",
  ["images/train/a.jpg"] = jpeg, ["labels/train/a.txt"] = row .. row .. "0 0.5 0.5 1.0004 1",
  ["images/train/b.jpg"] = jpeg:sub(1, -40), ["labels/train/b.txt"] = "x\n" .. row .. "7 0.5 0.5 0.5 0.2",
  ["images/val/c.jpg"] = files.picture("jpeg", 10), ["labels/val/c.txt"] = "",
}

describe("moondog check", function()
  it("lists every problem in one pass, with the classes' counts", function()
    for _, workers in ipairs { 1, 3 } do
      assert.are.same({ 1, [[
warning: ./labels/train/a.txt:3: reaches 0.0002 outside the picture, and is clipped
error: ./labels/train/b.txt:1: "x" is not a number
error: ./labels/train/b.txt:3: class 7 is not among the 3 that have names
error: ./images/train/b.jpg: cannot decode this JPEG: the file is truncated

.: yolo, 3 samples, 2 in train, 1 in val
It is read so because ./data.yaml describes it.

     label   pictures    objects  class
         0          1          1  cat
         1          2          3  dog
1 of the classes does not occur

3 errors, 1 warning
         1 broken label rows (error)
         1 unknown classes (error)
         1 unreadable samples (error)
         1 clipped coordinates (warning)
]] }, { check(faulty, "--workers", workers) })
    end
  end)

  it("fails on errors, and on warnings only if strict", function()
    local warned = { ["a.jpg"] = jpeg, ["a.pdf"] = "x" }
    assert.are.equal(0, (check(warned)))
    assert.are.equal(1, (check(warned, "--strict")))
    assert.are.equal(0, (check(faulty, "--split", "val", "--strict")))
    assert.are.equal(1, (check { ["a.jpg"] = "" }))
    assert.are.equal(0, (check({ ["a.jpg"] = "" }, "--quick")))
    assert.are.same({ 1, "moondog check: .: has no pictures\n" }, { check {} })
    assert.are.equal(2, (support.moondog { "check" }))
  end)

  it("lists five problems of a kind, unless asked for all", function()
    local contents = { ["a.jpg"] = jpeg, ["a.txt"] = ("0 0.5 0.5 1.01 1\n"):rep(40) }
    local _, output = check(contents)
    assert.are.equal(5, select(2, output:gsub("reaches", "")))
    assert.matches("and 35 more like it %(clipped coordinates%).*40 warnings", output)
    assert.are.equal(40, select(2, select(2, check(contents, "--all")):gsub("reaches", "")))
  end)

  it("passes over rounding", function()
    local rows = "0 0.5 0.5 1.00004 1\n0 -0.00002 0 1.00002 0 1 1\n"
    assert.are.equal(0, (check({ ["a.jpg"] = jpeg, ["a.txt"] = rows }, "--strict")))
  end)

  it("finds the same pixels in two splits, in any file", function()
    local copy = require("moondog").encode_image(require("moondog").decode_image(jpeg), "png")
    local status, output = check({ ["train/a.jpg"] = jpeg, ["train/b.jpg"] = jpeg, ["val/c.png"] = copy,
      ["val/d.png"] = files.picture("png") }, "--strict")
    assert.are.equal(1, status)
    assert.matches("val/c.png: is in val, and the same picture is in train as ./train/a.jpg.* 1 warning\n", output)
  end)

  it("reports boxes given as fractions", function()
    local status, output = check { ["a.jpg"] = jpeg, ["a.xml"] = files.voc { { "cat", 0.1, 0.2, 0.6, 0.9 } } }
    assert.are.equal(1, status)
    assert.matches("1 of the 1 boxes .* fractions of the picture", output)
  end)

  it("counts the classes in masks", function()
    local _, output = check {
      ["images/a.jpg"] = jpeg, ["masks/a.png"] = files.mask { { 1, 0, 0, 1, 1 }, { 9, 1, 1, 2, 2 } },
      ["classes.txt"] = "sky\ncat",
    }
    assert.matches("0 +1  sky\n +1 +1  cat\n +9 +1  %(no name%)", output)
  end)

  it("reports as JSON", function()
    assert.are.same({ 1, [[
{"version":1,"kind":"classes","samples":1,"problems":[
{"severity":"error","picture":"./c\"t/a.jpg","kind":"unreadable samples",]]
      .. [["message":"./c\"t/a.jpg: this is not a picture in any known format"}],
"errors":1,"warnings":0,"splits":{"":1},"classes":[
{"label":0,"name":"c\"t","pictures":1,"objects":0}],"reason":". has folders, and no pictures beside them"}
]] }, { check({ ['c"t/a.jpg'] = "text" }, "--json") })
  end)

  it("lets no name act on the terminal", function()
    local name = "\27[2J\r\u{9b}\u{202e}\xff"
    for _, flag in ipairs { "--strict", "--json" } do
      local _, output = check({ [name .. "/" .. name .. ".jpg"] = "text", [name .. "/" .. name] = "text" }, flag)
      assert.is_truthy(utf8.len(output))
      for _, code in ipairs { "\27", "\r", "\u{9b}", "\u{202e}" } do assert.is_nil(output:find(code, 1, true)) end
      assert.matches(flag == "--json" and "\\u001b[2J" or "\\x1b[2J", output, 1, true)
    end
  end)
end)
