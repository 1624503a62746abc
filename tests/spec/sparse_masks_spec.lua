-- Stacks of instance masks are computed only where their objects land. One mask alone is computed whole.
local md = require "moondog"
local F = md.functional

local int = math.random

local function random_masks(count, height, width)
  local masks = md.zeros({ count, height, width }, { dtype = "uint8" })
  for i = 2, count do
    for _ = 1, int(2) do
      local y, x = int(height), int(width)
      local patch = masks[{ i, { y, math.min(y + int(0, 20), height) }, { x, math.min(x + int(0, 20), width) } }]
      patch[{ {} }] = (md.rand(patch.shape) * 255):to("uint8")
    end
  end
  return md.Mask(masks)
end

--- Each gives a function of `F` and its arguments.
local STEPS = {
  function() return F.horizontal_flip end,
  function() return F.vertical_flip end,
  function() return F.transpose end,
  function() return F.resize, { int(20, 200), int(20, 200) } end,
  function() return F.crop, int(-9, 9), int(-9, 9), int(20, 150), int(20, 150) end,
  function() return F.pad, int(0, 15), 0, ({ "constant", "edge", "reflect", "symmetric", "wrap" })[int(5)] end,
  function() return F.pad, int(1, 40), int(0, 1) end,
  function() return F.rotate, 360 * math.random(), { expand = int(2) == 1, fill = int(0, 1) } end,
  function() return F.affine, int(-40, 40), { int(-9, 9), 3.5 }, 0.5 + math.random(), int(-20, 20) end,
  function() return F.perspective, { coefficients = { 1, 0.1, -4, 0, 0.9, 3, int(-5, 5) / 1000, 0.002 } } end,
}

describe("a stack of masks", function()
  it("gets the pixels and boxes that each of its masks gets alone", function()
    md.seed(1)
    for round = 1, 300 do
      local source = random_masks(8, int(30, 150), int(30, 150))
      local order = { 8, 1, 2, 3, 3, 5 }
      local stack, alone = source, {}
      local selects_first = round % 2 == 0
      if selects_first then stack = md.select_instances({ masks = stack }, order).masks end
      for i, position in ipairs(order) do alone[i] = md.Mask(source[position]) end
      for _ = 1, int(4) do
        local call = { STEPS[int(#STEPS)]() }
        stack = call[1](stack, table.unpack(call, 2))
        for i, mask in ipairs(alone) do alone[i] = call[1](mask, table.unpack(call, 2)) end
      end
      if not selects_first then stack = md.select_instances({ masks = stack }, order).masks end
      local expected = md.stack(alone)
      assert.are.same(F.masks_to_boxes(expected):tolist(), F.masks_to_boxes(stack):tolist())
      assert.is_true(stack:eq(expected):all(), "round " .. round)
    end
  end)

  it("may be a view, or be kept whole by a selection alone", function()
    md.seed(2)
    local source = random_masks(9, 70, 90)
    local view = md.Mask(source[{ { 2, 8 }, { 5, 60 }, { 11, 80 } }])
    assert.is_true(F.vertical_flip(F.vertical_flip(view)):eq(view):all())
    assert.is_true(md.select_instances({ masks = source }, { 2, 3, 4, 5, 6 }).masks:eq(source[{ { 2, 6 } }]):all())
  end)
end)
