local md = require "moondog"
local support = require "support"
local F = md.functional

describe("moondog pack", function()
  local folder, remove, packed
  before_each(function()
    folder, remove = support.folder()
    packed = folder .. "/packed"
  end)
  after_each(function() remove() end)

  local function pack(input, ...) return support.moondog { "pack", input, "-o", packed, ... } end

  local function jpeg(height, width) return md.encode_image(support.image(height, width), "jpeg") end

  -- The same file, to be shown turned by a quarter.
  local function turned(file)
    local exif = "Exif\0\0MM\0*" .. (">I4 I2 I2 I2 I4 I2 I2 I4"):pack(8, 1, 0x112, 3, 1, 6, 0, 0)
    return file:sub(1, 2) .. "\xff\xe1" .. (">I2"):pack(#exif + 2) .. exif .. file:sub(3)
  end

  local function class_folders()
    support.write(folder .. "/in/cat/a.jpg", jpeg(90, 120))
    support.write(folder .. "/in/cat/b.v2.JPEG", turned(jpeg(50, 70)))
    support.write(folder .. "/in/dog/a.jpg", md.encode_image(support.image(20, 30), "png"))
    support.write(folder .. "/in/dog/grey.jpg", md.encode_image(support.image(33, 47, 1), "jpeg"))
    return folder .. "/in"
  end

  -- Gives the pairs of what follows the picture in each sample.
  local function assert_same_pictures(input, ...)
    local status, output = pack(input, ...)
    assert.are.equal(0, status, output)
    local before, after, labels = md.dataset(input), md.dataset(packed), {}
    assert.are.equal("webdataset", after.kind)
    assert.are.equal(#before, #after)
    assert.are.same(before.classes, after.classes)
    for index, image, label in before:samples() do
      assert.is_true(F.crop(after:get(index), 9, 17, 10, 12):equal(F.crop(image, 9, 17, 10, 12)))
      assert.is_true(after:get(index):equal(image))
      labels[index] = { label, (select(2, after:get(index))) }
    end
    return labels
  end

  local function member(name)
    return select(2, support.shell(("tar -xOf %s/shard-000000.tar %s"):format(support.quote(packed), name)))
  end

  it("keeps every pixel, orientation and class", function()
    assert.are.same({ { 0, 0 }, { 0, 0 }, { 1, 1 }, { 1, 1 } }, assert_same_pictures(class_folders()))
    assert.are.same({ 3, 70, 50 }, md.dataset(packed):get(2).shape)
  end)

  it("writes ordinary tar files of JPEGs with a restart marker at each MCU, and records the version", function()
    assert.are.equal(0, (pack(class_folders())))
    local file = member("cat/a.jpg")
    assert.is_truthy(file:find("\xff\xdd\0\4\0\1", 1, true))
    assert.is_truthy(file:find("moondog\0\1", 1, true))
    assert.are.equal(6 * 8 - 1, select(2, file:match("\xff\xda.*"):gsub("\xff[\xd0-\xd7]", "")))
    assert.are.equal("0", member("cat/a.cls"))
    assert.is_true(member("dog/a.png") == support.read(folder .. "/in/dog/a.jpg"))
    assert.are.equal(0, (support.shell("grep -rq packed-1 " .. support.quote(packed))))
  end)

  it("keeps boxes, polygons and their classes", function()
    for _, pair in ipairs(assert_same_pictures("examples/shapes/annotations/instances.json")) do
      support.assert_close(pair[1].labels, pair[2].labels)
      support.assert_close(pair[1].boxes, pair[2].boxes, 1e-3)
      support.assert_close(pair[1].polygons, pair[2].polygons, 1e-3)
    end
  end)

  it("keeps masks", function()
    support.write(folder .. "/in/images/a.jpg", jpeg(48, 64))
    support.write(folder .. "/in/masks/a.png", md.encode_image(md.Mask(support.image()[1] // 64), "png"))
    local masks = assert_same_pictures(folder .. "/in")[1]
    assert.is_true(masks[1]:equal(masks[2]))
  end)

  it("gives the same bytes with any number of workers, and when it packs its own output", function()
    assert.are.equal(0, (pack(class_folders(), "--workers", 1)))
    for name, input in pairs { again = folder .. "/in", twice = packed } do
      assert.are.equal(0, (support.moondog { "pack", input, "-o", folder .. "/" .. name, "--workers", 3 }))
      local shard = support.read(("%s/%s/shard-000000.tar"):format(folder, name))
      assert.is_true(shard == support.read(packed .. "/shard-000000.tar"))
    end
  end)

  it("leaves other work alone without --overwrite, and its own input always", function()
    local input = class_folders()
    assert.are.equal(0, (support.moondog { "run", "classify", input, "-o", packed, "--format", "webdataset" }))
    local earlier = support.read(packed .. "/shard-000000.tar")
    local status, output = pack(input)
    assert.are.equal(1, status)
    assert.matches("%-%-overwrite", output)
    assert.is_true(earlier == support.read(packed .. "/shard-000000.tar"))
    assert_same_pictures(input, "--overwrite")
    assert.are.equal(1, (support.moondog { "pack", packed, "-o", packed, "--overwrite" }))
    assert.are.equal(4, #md.dataset(packed))
  end)

  it("stops at a file that is damaged in the middle, with no shard written, and can go on without it", function()
    local input, file = class_folders(), jpeg(90, 120)
    support.write(input .. "/dog/b.jpg", file:sub(1, #file // 2) .. file:sub(-200))
    local status, output = pack(input)
    assert.are.equal(1, status)
    assert.matches("moondog pack: .*dog/b.jpg: cannot decode this JPEG", output)
    assert.is_nil(io.open(packed .. "/shard-000000.tar"))
    assert.are.equal(0, (pack(input, "--resume", "--on-error", "skip")))
    assert.are.equal(4, #md.dataset(packed))
  end)
end)
