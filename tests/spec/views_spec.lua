-- Which results share data, and what a write through them does. The expected values are PyTorch's.
local md = require "moondog"
local support = require "support"
local F = md.functional
local fails = support.assert_fails

local function block() return md.arange(24):reshape(2, 3, 4):clone() end

describe("a view", function()
  local VIEWS = {
    view = function(t) return t:view(6, 4) end,
    reshape = function(t) return t:reshape(-1) end,
    reshape_as = function(t) return t:reshape_as(md.zeros { 4, 6 }) end,
    ["reshape of a slice"] = function(t) return t[{ {}, {}, { 1, 4, 2 } }]:reshape(12) end,
    flatten = function(t) return t:flatten(2) end,
    squeeze = function(t) return t[{ { 2, 2 } }]:squeeze() end,
    unsqueeze = function(t) return t:unsqueeze(2) end,
    transpose = function(t) return t:transpose(1, 3) end,
    t = function(t) return t[2]:t() end,
    movedim = function(t) return t:movedim(1, -1) end,
    expand = function(t) return t:expand(1, -1, -1, -1) end,
    split = function(t) return (select(2, t:split(3, 3))) end,
    chunk = function(t) return (t:chunk(2, 2)) end,
    contiguous = function(t) return t[2]:contiguous() end,
  }
  for name, make in pairs(VIEWS) do
    it("from " .. name .. " writes to the original, and sees its writes", function()
      local t = block()
      local view, before = make(t), make(block())
      view:add_(100)
      assert.are.equal(view:numel(), t:ge(100):sum())
      t:mul_(2)
      assert.is_true(view:equal((before + 100) * 2))
    end)
  end

  it("of a pending picture writes to it too", function()
    local image = F.horizontal_flip(support.image(40, 50))
    image:flatten(2)[{ 1, 52 }] = 7
    assert.are.equal(7, image[{ 1, 2, 2 }])
  end)

  it("that memory cannot give is a copy from reshape, and read-only from view", function()
    local t = block()
    t:transpose(1, 2):reshape(-1):zero_()
    assert.is_true(t:equal(block()))
    local view = t:transpose(1, 2):view(-1)
    assert.are.equal(12, view[5])
    fails(function() view[1] = 1 end, "would not reach the original")
    assert.are.equal(0, view:clone():zero_():sum())
  end)

  it("that is expanded takes one value, and refuses several", function()
    local row = md.arange(3)
    local rows = row:expand(2, 3)
    fails(function() rows:add_(1) end, "expanded", "clone")
    rows[{ 2, 1 }] = 9
    assert.are.same({ 9, 1, 2 }, row:tolist())
    assert.are.same({ { 10, 2, 3 }, { 10, 2, 3 } }, rows:clone():add_(1):tolist())
    rows:fill_(4)
    assert.are.same({ 4, 4, 4 }, row:tolist())
  end)
end)

describe("a uint8 index", function()
  local function bytes(list) return md.tensor(list, { dtype = "uint8" }) end

  it("is refused where it could be flags", function()
    local t = md.tensor { 10, 20 }
    fails(function() return t[bytes { 1, 1 }] end, "index:bool()", "index:long()")
    fails(function() t[bytes { 0, 255 }] = 0 end, "index:bool()")
    fails(function() return block()[{ {}, md.ones({ 3, 4 }, { dtype = "uint8" }) }] end, "index:bool()")
  end)

  it("looks values up", function()
    assert.are.same({ { 10, 10 }, { 10, 10 } }, md.tensor { 10, 20 }[bytes { { 1, 1 }, { 1, 1 } }]:tolist())
    assert.are.same({ 20, 10 }, md.tensor { 10, 20 }[bytes { 2, 1 }]:tolist())
  end)

  it("selects objects as flags", function()
    local target = { boxes = support.boxes({ { 1, 1, 2, 2 }, { 3, 3, 4, 4 } }, 9, 9), labels = md.tensor { 1, 2 } }
    assert.are.same({ 1, 2 }, md.select_instances(target, bytes { 1, 1 }).labels:tolist())
    assert.are.same({ 2 }, md.select_instances(target, bytes { 0, 1 }).labels:tolist())
  end)
end)

describe("a format conversion in place", function()
  local IN_PLACE = { new_format = "XYWH", inplace = true }

  it("gives the new format to every handle on the boxes", function()
    local boxes = support.boxes({ { 2, 3, 6, 9 } }, 20, 20)
    local alias, copy = md.wrap(boxes, boxes), boxes:clone()
    F.convert_bounding_box_format(boxes, IN_PLACE)
    assert.are.same({ { 2, 3, 4, 6 } }, boxes:tolist())
    assert.are.same({ "XYWH", "XYWH", "XYXY" }, { boxes.format, alias.format, copy.format })
  end)

  it("is refused for some rows of a larger tensor", function()
    local boxes = support.boxes({ { 2, 3, 6, 9 }, { 1, 1, 2, 2 } }, 20, 20)
    fails(function() F.convert_bounding_box_format(md.wrap(boxes[{ { 1, 1 } }], boxes), IN_PLACE) end, "old format")
  end)
end)
