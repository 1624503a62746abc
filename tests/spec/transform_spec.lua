local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional
local assert_fails = support.assert_fails

local image = support.image(6, 8)

describe("a built-in transform", function()
  it("keeps keys and metatables, and passes the rest through", function()
    local class, labels = {}, md.tensor { 1, 2 }
    local given = setmetatable({ image = image, more = { labels, "a.jpg", [true] = image }, call = print }, class)
    local result = T.Pad(1)(given)
    assert.are.equal(class, getmetatable(result))
    assert.are.same({ 3, 8, 10 }, result.more[true].shape)
    assert.are.equal(labels, result.more[1])
    assert.are.same({ "a.jpg", print }, { result.more[2], result.call })
    assert.are.equal(image, given.image)
  end)

  it("draws once for the whole sample", function()
    local a, b = T.RandomResizedCrop(5)(image, { image })
    support.assert_close(a, b[1])
  end)

  it("takes plain tensors as images only where there is no Image", function()
    local plain = image:as_tensor()
    local a, b, flat = T.Pad(1)(plain, plain, md.ones { 2, 8 })
    assert.are.same({ { 3, 8, 10 }, { 3, 8, 10 }, { 2, 8 } }, { a.shape, b.shape, flat.shape })
    local other = md.ones { 3, 2, 2 }
    assert.are.equal(other, select(2, T.Pad(1)(image, other)))
  end)

  it("never lets a write reach its input, even when skipped", function()
    for _, step in ipairs { T.RandomHorizontalFlip(0), T.RandomZoomOut { p = 0 }, T.Identity(), T.Resize { 6, 8 },
      T.ToDtype("uint8"), T.ToImage(), T.ToPureTensor(), T.CenterCrop { 6, 8 } } do
      local input = support.image(6, 8)
      step(input):fill_(0)
      support.assert_close(image, input)
    end
  end)

  it("resizes a mask of another size than the picture, and refuses to crop or pad it", function()
    local picture, coarse = support.image(20, 30), md.Mask(md.zeros { 10, 15 })
    assert.are.same({ 8, 8 }, select(2, T.Resize { 8, 8 }(picture, coarse)).shape)
    assert_fails(function() T.CenterCrop(8)(picture, coarse) end, "the Mask in value 2 has the size {10, 15}")
    assert_fails(function() T.Pad(2)(picture, coarse) end, "has the size")
  end)

  it("fills masks only with a value of their own", function()
    local mask = md.Mask({ { 5 } }, { dtype = "uint8" })
    local function corners(fill)
      local picture, ids = T.Pad(1, { fill = fill })(support.image(1, 1), mask)
      return { picture[{ 1, 1, 1 }], ids[{ 1, 1 }] }
    end
    assert.are.same({ 114, 0 }, corners(114))
    assert.are.same({ 114, 255 }, corners { Image = 114, Mask = 255 })
    assert.are.same({ 1, 9 }, corners { Image = { 1, 2, 3 }, others = 9 })
    assert_fails(function() corners(256) end, "256 does not fit uint8")
  end)

  it("refuses a sample that contains itself, and copies a shared table once", function()
    local loop = { image }
    loop.again = loop
    assert_fails(function() T.Identity()(loop) end, "contains itself")
    local shared = { image }
    for _ = 1, 60 do shared = { shared, shared } end
    local result = T.Identity()(shared)
    assert.are.equal(result[1], result[2])
    for _ = 1, 10 do shared = { shared } end
    assert_fails(function() T.Identity()(shared) end, "sample_depth")
  end)
end)

describe("arguments", function()
  it("go by position, by name, or in one mixed table", function()
    for _, resize in ipairs { T.Resize(3), T.Resize { 3 }, T.Resize { size = 3 }, T.Resize { 3, antialias = true },
      T.Resize(3, "BILINEAR"), T.Resize({ 3, 4 }, {}), T.Resize { { 3, 4 }, antialias = true },
      T.Resize(nil, { max_size = 4 }) } do
      support.assert_close(F.resize(image, { 3, 4 }), resize(image))
    end
    assert.are.equal("float64", T.ToDtype { Image = "float64", others = false, scale = true }(image).dtype)
    assert.are.equal(0.25, T.RandomHorizontalFlip { 0.25 }.p)
  end)

  it("are refused where they are written, with the nearest name", function()
    assert_fails(function() T.Resize { 3, antialis = false } end, "transform_spec.lua:", 'Did you mean "antialias"')
    assert_fails(function() F.resize(image, 3, { antialis = false }) end, "transform_spec.lua:", '"antialias"')
    assert_fails(function() T.Resize(3, "bilinaer") end, 'Did you mean "bilinear"')
    assert_fails(function() return T.Reszie end, "Did you mean T.Resize?")
    assert_fails(function() T.Resize(3, { size = 4 }) end, "both by position and by name")
    assert_fails(function() T.RandomHorizontalFlip(0.5, 1) end, "at most 1")
    assert_fails(function() T.RandomHorizontalFlip(0 / 0) end, "from 0 to 1")
    assert_fails(function() T.Pad(1, { fill = { Imgae = 1, others = 0 } }) end, 'Did you mean "Image"')
    assert_fails(function() F.crop(image, 0, 0, 1.5, 2) end, "height must be whole")
    assert_fails(function() T.ColorJitter { 0.4, 0.4 } end, "brightness")
  end)

  it("are pointed from other libraries' transforms to ours", function()
    assert_fails(function() return T.OneOf end, "It is A.OneOf")
    assert_fails(function() return T.Cutout end, "Use T.CoarseDropout")
  end)

  it("are never a list and a table by type at once", function()
    assert_fails(function() T.Pad(1, { fill = { 1, 2, 3, Mask = 255 } }) end, 'fill has both a list and the key "Mask"')
    assert_fails(function() T.Pad { 1, 2, Image = 3 } end, "padding has both")
  end)

  it("are not changed by later writes to a list", function()
    local size = { 3, 4 }
    local resize = T.Resize(size)
    size[1] = 5
    assert.are.same({ 3, 3, 4 }, resize(image).shape)
  end)
end)

describe("md.Transform", function()
  it("visits leaves in a fixed order with one draw", function()
    local Number = md.Transform {
      name = "Number",
      make_params = function(self, leaves) return { next = self.start, count = #leaves } end,
      transform = function(_, _, params)
        params.next = params.next + 1
        return params.next * 10 + params.count
      end,
    }
    local result = Number { start = 0 }({ image, b = image, a = { image }, label = md.tensor { 1 } })
    assert.are.same({ 13, 23, 33 }, { result[1], result.a[1], result.b })
  end)

  it("checks declared arguments, and limits itself to types", function()
    local Flip = md.Transform {
      name = "Flip",
      args = {
        { "times", function(value) return value, math.type(value) ~= "integer" and "whole" or nil end, default = 1 },
      },
      concerns = { "Mask" },
      transform = function(_, leaf) return md.on_purpose(F.horizontal_flip(leaf)) end,
    }
    local picture, mask = Flip()(image, md.Mask { { 1, 2 } })
    assert.are.equal(image, picture)
    assert.are.same({ { 2, 1 } }, mask:tolist())
    assert_fails(function() Flip(0.5) end, "Flip: times must be whole, got 0.5")
    assert_fails(function() T.Compose { Flip } end, "Flip()")
    assert_fails(function() md.Transform { transform = function() end }()(image) end, "returned nothing")
  end)
end)

describe("a defined type", function()
  local Flow = md.define_type("Flow")
  F.register_kernel("horizontal_flip", "Flow", function(flow) return -F.horizontal_flip(flow:as_tensor()) end)
  local flow = Flow { { 1, 2 } }

  it("uses its kernel in F and in T", function()
    local flipped = T.RandomHorizontalFlip(1)({ flow = flow }).flow
    assert.are.same({ "Flow", { { -2, -1 } } }, { md.type(flipped), flipped:tolist() })
  end)

  it("passes through a transform that has no kernel for it and moves nothing, and fails in F", function()
    assert.are.same({ { 1, 2 } }, T.RandomInvert(1)(flow):tolist())
    assert_fails(function() F.pad(flow, 1) end, 'F.register_kernel("pad", "Flow", fn)')
  end)

  it("cannot replace what is built in", function()
    assert_fails(function() md.define_type("Image") end, "built-in")
    assert_fails(function() F.register_kernel("pad", "Image", print) end, "built-in")
    assert_fails(function() F.register_kernel("horizontal_flop", "Flow", print) end, '"horizontal_flip"')
  end)
end)
