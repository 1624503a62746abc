-- Plans whose steps have several inputs and several readers.
local eager = require "properties.eager"
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms

local explain = support.internal "moondog.inspect.explain"

local NIGHT = "examples/shapes/images/night_1.jpg"

local run = eager.run

describe("random graphs", function() eager.compare("properties.graphs", 150) end)

describe("a tile of a mosaic that is not seen", function()
  --- The file has its end, so it passes for whole until it is decoded.
  local function damaged()
    local bytes = support.read(NIGHT)
    return md.decode_image(bytes:sub(1, #bytes // 2) .. "\xff\xd9", { lazy = true })
  end

  local function mosaic(first, draw)
    return T.Mosaic(320, { center_range = { 1, 1 }, fill = 114, draw = draw })(first)
  end

  local function night() return md.read_image(NIGHT, { lazy = true }) end

  it("is not decoded", function()
    assert.is_true(F.crop(mosaic(damaged(), damaged), 0, 0, 8, 8):eq(114):all())
    assert.is_true(F.crop(mosaic(night(), damaged), 80, 0, 240, 320):equal(night()))
    assert.is_true(F.crop(mosaic(damaged(), night), 320, 320, 240, 320):equal(night()))
  end)

  it("reports its damage once it is seen", function()
    local whole = mosaic(night(), damaged)
    F.crop(whole, 0, 0, 8, 8):sum()
    support.assert_fails(function() whole:sum() end, "cannot decode this JPEG")
  end)

  it("is shown by md.explain to compute nothing", function()
    local text = explain(F.crop(F.paste(F.pad(night(), 50), F.invert(night()), 100, 0), 98, 0, 8, 8))
    assert.matches("#1 +decode +uint8 3x240x320 +nothing[^\n]*\n#2 +1 +pad +#1 [^\n]*\n"
      .. "#3 +2 +decode +uint8 3x240x320 +6x8 at top 0, left 0[^\n]*\n#4 +2 [^\n]*\n#5 +1 +paste +#2 #4 ", text)
  end)
end)

describe("a graph of 1000 diamonds", function()
  local CODE = [[
local md = require "moondog"
local F = md.functional
local picture = md.Image(md.zeros { 3, 12, 12 } + 0.5):to(%q)
for _ = 1, 1000 do picture = F.blend(F.vertical_flip(picture), F.horizontal_flip(picture)) end
collectgarbage()
print(F.crop(picture, 1, 1, 4, 4):to("cpu"):mean())]]

  it("runs on the CPU", function() assert.are.equal("0.5\n", run(CODE:format "cpu")) end)
  it("runs on a GPU", function() assert.are.equal("0.5\n", run(CODE:format "cuda", support.stand_in_gpu)) end)
end)
