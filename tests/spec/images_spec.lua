local files = require "images.files"
local md = require "moondog"
local support = require "support"
local F, T = md.functional, md.transforms

local same, fails = support.assert_close, support.assert_fails

local bmp, chunk, exif, png, tiff = files.bmp, files.chunk, files.exif, files.png, files.tiff
local with_orientation = files.with_orientation

describe("picture files", function()
  local folder, remove
  setup(function() folder, remove = support.folder() end)
  teardown(function() remove() end)

  local function read_mask(bytes) return md.read_mask(support.write(folder .. "/mask", bytes)) end

  local image = support.image(45, 61)
  local jpeg = md.encode_image(image, "jpeg")

  it("keeps every channel count and depth through PNG", function()
    for channels = 1, 4 do
      for _, dtype in ipairs { "uint8", "uint16" } do
        local original = F.to_dtype(support.image(9, 37, channels), dtype, { scale = true })
        md.write_image(original, folder .. "/A b.PNG")
        local back = md.read_image(folder .. "/A b.PNG", { mode = "unchanged" })
        assert.are.same({ "Image", dtype, original.shape }, { md.type(back), back.dtype, back.shape })
        same(original, back)
      end
    end
  end)

  it("converts to each mode", function()
    local gray_alpha = png(1, 8, 4, "\10\20")
    same({ 10, 10, 10 }, md.decode_image(gray_alpha))
    same({ 10, 10, 10, 20 }, md.decode_image(gray_alpha, "RGBA"))
    same({ 76 }, md.decode_image(png(1, 8, 6, "\255\0\0\9"), "gray"))
    same({ 1, 2, 3, 255 }, md.decode_image(png(1, 8, 2, "\1\2\3"), "RGBA"))
    same({ 0, 1, 255 }, md.decode_image(png(3, 16, 0, "\0\128\0\129\255\255"), "GRAY"))
    same({ 0, 85, 170, 255 }, md.decode_image(png(4, 2, 0, "\x1b"), "GRAY"))
    same({ 7, 8, 7, 8, 7, 8, 0, 255 }, md.decode_image(png(2, 8, 0, "\7\8", chunk("tRNS", "\0\7")), "RGBA"))
    same({ 1, 2, 3, 9 }, md.decode_image(png(1, 8, 3, "\0", chunk("PLTE", "\1\2\3") .. chunk("tRNS", "\9")), "RGBA"))
    assert.are.same({ 1, 45, 61 }, md.decode_image(jpeg, "GRAY").shape)
  end)

  it("reads masks as they are stored, at every depth", function()
    local rows = { [1] = "\x60", [2] = "\x14", [4] = "\x01\x10", [8] = "\0\1\1\0" }
    for bits, row in pairs(rows) do
      same({ 0, 1, 1, 0 }, read_mask(png(4, bits, 3, row, chunk("PLTE", "\9\9\9\200\0\0"))))
      same({ 0, 1, 1, 0 }, read_mask(png(4, bits, 0, row)))
    end
    same({ 5 }, read_mask(png(1, 8, 2, "\5\5\5")))
    fails(function() read_mask(png(1, 8, 2, "\128\0\0")) end, "holds colours")
    fails(function() read_mask(jpeg) end, "a JPEG cannot be a mask")
  end)

  it("keeps a mask's values through PNG, or says that it cannot", function()
    for _, values in ipairs { { { 0, 21, 255 } }, { { 0, 256, 65535 } } } do
      local back = read_mask(md.encode_image(md.Mask(values, { dtype = "int64" })))
      assert.are.same({ "Mask", values }, { md.type(back), back:tolist() })
    end
    same({ 192, 128, 128 }, md.decode_image(md.encode_image(md.Mask({ { 15 } }, { dtype = "uint8" }))))
    fails(function() md.encode_image(md.Mask({ { -1 } }, { dtype = "int32" })) end, "0 to 65535, got -1")
    fails(function() md.encode_image(md.Mask({ { 1 } }, { dtype = "uint8" }), "jpeg") end, "PNG")
  end)

  it("turns every EXIF orientation upright", function()
    local file = md.encode_image(support.image(5, 7, 1), "jpeg")
    local stored = md.decode_image(file, "GRAY"):tolist()[1]
    for orientation = 0, 9 do
      local tagged = with_orientation(file, orientation, orientation % 2 == 0 and "<" or ">")
      local upright = md.decode_image(tagged, "GRAY"):tolist()[1]
      for y = 1, 5 do
        for x = 1, 7 do
          local places = {
            { y, x }, { y, 8 - x }, { 6 - y, 8 - x }, { 6 - y, x },
            { x, y }, { x, 6 - y }, { 8 - x, 6 - y }, { 8 - x, y },
          }
          local place = places[orientation] or places[1]
          assert.are.equal(stored[y][x], upright[place[1]][place[2]])
        end
      end
      same(stored, md.decode_image(tagged, { mode = "GRAY", apply_exif_orientation = false }))
    end
    assert.are.same({ { 2 }, { 1 } }, read_mask(png(2, 8, 0, "\1\2", chunk("eXIf", exif(8, ">")))):tolist())
  end)

  it("gives a lazy crop the pixels of a whole decode", function()
    for orientation = 1, 8 do
      local file = with_orientation(jpeg, orientation)
      same(F.crop(md.decode_image(file), 17, 9, 20, 23), F.crop(md.decode_image(file, { lazy = true }), 17, 9, 20, 23))
    end
  end)

  it("names the file and the cause", function()
    local cut = support.write(folder .. "/cut.jpg", jpeg:sub(1, -40))
    fails(function() md.read_image(cut, { lazy = true }) end, cut, "truncated")
    fails(function() md.decode_image(md.encode_image(image):sub(1, -20)) end, "PNG", "truncated")
    fails(function() md.read_image(folder .. "/none.png") end, "none.png", "No such file")
    fails(function() md.read_image(folder) end, "directory")
    fails(function() md.decode_image("") end, "empty")
    fails(function() md.decode_image("<html>") end, "not a picture")
    fails(function() md.decode_image("\0\0\0\24ftypheic\0\0\0\0") end, "HEIC")
    fails(function() md.decode_image(png(2000000000, 8, 0, "")) end, "image_pixels")
    fails(function() md.decode_image(image) end, "a string or a uint8 tensor")
    fails(function() md.write_image(image, folder .. "/a.gif") end, ".png")
    fails(function() md.write_image(image, folder .. "/no/a.png") end, "cannot write")
    fails(function() md.encode_image(F.to_dtype(image, "float32")) end, "to_dtype")
  end)

  it("repeats a lazy picture's error at every read", function()
    local path = support.write(folder .. "/hole.jpg", jpeg:sub(1, -200) .. "\xff\xd9")
    local lazy = md.read_image(path, { lazy = true })
    for _ = 1, 2 do fails(function() lazy:tolist() end, path) end
  end)

  it("passes over bytes between segments and after the end", function()
    same(md.decode_image(jpeg), md.decode_image(jpeg:gsub("\xff\xc4", "\0\0\0%0", 1) .. "a clip"))
  end)

  it("stays close with fast decoding, in every orientation", function()
    local file = md.encode_image(F.resize(support.image(24, 31), { 603, 809 }), "jpeg")
    for orientation = 1, 8 do
      local function shrink(options)
        local picture = md.decode_image(with_orientation(file, orientation), options)
        return support.flatten(F.resized_crop(picture, 31, 77, 490, 505, { 48, 48 }))
      end
      local exact, fast, total = shrink {}, shrink { fast = true }, 0
      for i = 1, #exact do total = total + math.abs(exact[i] - fast[i]) end
      assert.is_true(total > 0 or os.getenv("MOONDOG_EAGER") == "1")
      assert.is_true(total / #exact < 3, total / #exact)
    end
  end)

  it("reads BMP", function()
    same({ 3, 6, 2, 5, 1, 4 }, md.decode_image(bmp(1, -2, 24, 0, "", "\1\2\3\0\4\5\6\0")))
    same({ 255, 0, 255 }, md.decode_image(bmp(1, 1, 16, 0, "", "\x1f\x7c\0\0")))
    local palette = ("\0\0\0\0"):rep(4)
    same({ 2, 3, 0, 1 }, read_mask(bmp(2, 2, 4, 0, palette, "\x01\0\0\0\x23\0\0\0")))
    same({ 1, 2, 3, 0, 0, 2, 2, 2 }, read_mask(bmp(4, 2, 8, 1, palette, "\0\2\1\0\3\2\0\0\0\3\1\2\3\0\0\1")))
    fails(function() md.decode_image(bmp(9, 9, 24, 0, "", "\0\0\0")) end, "BMP", "truncated")
  end)

  -- Gives nil in a build without the format's library, which must then name the format.
  local function optional(name, bytes, mode)
    local ok, result = pcall(md.decode_image, bytes, mode)
    if ok then return result end
    assert.matches("cannot decode this " .. name .. ": this build", result, 1, true)
    return pending("library: " .. name)
  end

  it("reads JPEG by the fast path, which the other tests then cover", function()
    local _, version = support.moondog { "--version" }
    if version:find("fast path off") then return pending("library: a known libjpeg-turbo, with jpegint.h") end
    assert.matches("fast path on", version)
  end)

  it("reads GIF", function()
    same({ 10, 20, 30, 0 }, optional("GIF", files.gif, "RGBA"))
  end)

  it("reads TIFF", function()
    local function file(photometric, bits, data)
      return tiff(data,
        { { 256, 2 }, { 257, 1 }, { 258, bits }, { 262, photometric }, { 273, 8 }, { 274, 8 }, { 279, #data } })
    end
    assert.are.same({ { { 7 }, { 300 } } }, optional("TIFF", file(1, 16, "\44\1\7\0"), "unchanged"):tolist())
    assert.are.same({ { { 55 }, { 255 } } }, optional("TIFF", file(0, 8, "\0\200"), "GRAY"):tolist())
  end)

  it("reads WebP", function()
    same({ 10, 20, 30 }, optional("WebP", files.webp))
  end)

  it("refuses a picture past the limit, or larger than its data, before it allocates the pixels", function()
    local function sized(marker, side)
      return (jpeg:gsub("\xff\xc0(...)....", "\xff" .. marker .. "%1" .. (">I2I2"):pack(side, side), 1))
    end
    local progressive = sized("\xc2", 2048)
    local scans = progressive:sub(1, -3) .. ("\xff\xda\0\8\1\1\0\1\63\0" .. ("\0"):rep(9)):rep(500) .. "\xff\xd9"
    local function tiled(photometric)
      return tiff("\0", { { 256, 1 }, { 257, 1 }, { 258, 8 }, { 259, 8 }, { 262, photometric },
        { 322, 65520 }, { 323, 65520 }, { 324, 8 }, { 325, 1 } })
    end
    local huge_webp = "RIFF\48\0\0\0WEBPVP8X\10\0\0\0\2\0\0\0" .. ("<I3I3"):pack(59999, 59999) .. ("\0"):rep(26)
    for bytes, expected in pairs {
      [sized("\xc0", 60000)] = "image_pixels", [sized("\xc2", 60000)] = "image_pixels",
      [sized("\xc0", 20000)] = "truncated", [sized("\xc2", 20000)] = "truncated", [scans] = "jpeg_scans",
      [png(1 << 30, 8, 6, "")] = "image_pixels", [png(1 << 28, 8, 6, "")] = "truncated",
      [bmp(60000, 60000, 24, 0, "", "")] = "image_pixels", [bmp(20000, 20000, 24, 0, "", "")] = "truncated",
      [bmp(60000, 60000, 8, 1, "\0\0\0\0", "\0\1")] = "image_pixels",
      ["GIF89a\xff\xff\xff\xff" .. files.gif:sub(11)] = "image_pixels",
      [tiff("\0", { { 256, 60000 }, { 257, 60000 }, { 258, 8 }, { 262, 1 }, { 273, 8 }, { 279, 1 } })] = "image_pixels",
      [tiled(0)] = "image_pixels", [tiled(1)] = "image_pixels", [huge_webp] = "image_pixels",
    } do
      local code = ("require('moondog').read_image(%q)"):format(support.write(folder .. "/claim", bytes))
      local _, output = support.moondog { "--memory", 8, "-e", code }
      assert.is_truthy(output:find(expected) or output:find("this build"), expected .. " in " .. output)
    end
  end)

  it("refuses every cut of a file, in every format", function()
    local small = support.image(9, 9)
    for _, whole in ipairs {
      md.encode_image(small, "jpeg"), md.encode_image(small, "png"), files.webp, files.gif:sub(1, -3),
      bmp(1, -2, 24, 0, "", "\1\2\3\0\4\5\6"), bmp(2, 1, 8, 1, "\0\0\0\0", "\2\0\0\1"),
      tiff("\1\2", { { 256, 2 }, { 257, 1 }, { 258, 8 }, { 262, 1 }, { 273, 8 }, { 279, 2 } }):sub(1, -5),
    } do
      for size = 0, #whole - 1 do
        assert.is_false(pcall(md.decode_image, whole:sub(1, size)), whole:sub(1, 4) .. size)
      end
    end
  end)

  describe("F.jpeg", function()
    it("is a round trip through the codec, for any crop of it", function()
      local expected = md.decode_image(md.encode_image(image, "jpeg", { quality = 30 }))
      same(expected, T.JPEG(30)(image))
      for _, top in ipairs { 0, 15, 16, 20, 32, 44 } do
        for _, left in ipairs { 0, 15, 16, 20, 47, 60 } do
          same(F.crop(expected, top, left, 1, 1), F.crop(F.jpeg(image, 30), top, left, 1, 1))
        end
      end
    end)

    it("refuses what JPEG cannot hold", function()
      fails(function() F.jpeg(support.image(4, 4, 4), 50) end, "1 or 3 channels")
      fails(function() F.jpeg(F.resize(image, { 1, 70000 }), 50) end, "65500")
    end)
  end)
end)
