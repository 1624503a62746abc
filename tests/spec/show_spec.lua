local md = require "moondog"
local support = require "support"
local T, F = md.transforms, md.functional

local GAP = 8
local COLORS = { [0] = { 255, 210, 31 }, { 46, 230, 168 }, { 255, 107, 107 } }

local function grey(level) return md.Image(md.full({ 3, 100, 100 }, level or 60, { dtype = "uint8" })) end

local function target(rows, labels)
  return { boxes = support.boxes(rows, 100, 100), labels = md.tensor(labels) }
end

describe("md.show", function()
  local folder, remove
  setup(function() folder, remove = support.folder() end)
  teardown(function() remove() end)

  -- The whole sheet of a sample, with each picture 200 pixels wide.
  local function sheet_of(options, ...)
    local values = table.pack(...)
    options.save, options.size = folder .. "/sheet.png", 200
    values[values.n + 1] = options
    md.show(table.unpack(values, 1, values.n + 1))
    return md.read_image(options.save)
  end

  -- Gives the colour that is drawn at a point of a 100 x 100 picture.
  local function drawn(...)
    local sheet = sheet_of({}, ...)
    return function(x, y, cell)
      return sheet[{ {}, GAP + 2 * y + 1, GAP + 2 * x + 1 + ((cell or 1) - 1) * (200 + GAP) }]:tolist()
    end
  end

  local function output_of(code, env)
    local status, output = support.moondog { "-e", 'local md = require "moondog" ' .. code, env = env }
    assert.are.equal(0, status, output)
    return output
  end

  it("outlines boxes in their class's colour, in any format", function()
    local objects = target({ { 20, 30, 60, 80 }, { 70, 40, 90, 60 } }, { 1, 2 })
    for _, format in ipairs { "XYXY", "CXCYWH" } do
      objects.boxes = F.convert_bounding_box_format(objects.boxes, { new_format = format })
      local at = drawn(grey(), objects)
      support.assert_close(COLORS[1], at(20, 55), 50)
      support.assert_close(COLORS[1], at(40, 80), 50)
      support.assert_close(COLORS[2], at(90, 50), 50)
      assert.are.same({ 60, 60, 60 }, at(40, 55))
    end
  end)

  it("tints polygons, object masks and class masks where they are, and nowhere else", function()
    local ring = { { 10, 40 }, { 50, 40 }, { 50, 90 }, { 10, 90 } }
    local polygons = md.Polygons({ { ring } }, { canvas_size = { 100, 100 } })
    local plane = md.zeros({ 100, 100 }, { dtype = "uint8" })
    plane[{ { 41, 90 }, { 11, 50 } }] = 2
    local labels = md.tensor { 2 }
    for _, second in ipairs {
      { polygons = polygons, labels = labels }, { masks = md.Mask(plane:unsqueeze(1)), labels = labels },
      md.Mask(plane),
    } do
      local at = drawn(grey(), second)
      support.assert_close({ 119, 74, 74 }, at(20, 80), 1)
      assert.are.same({ 60, 60, 60 }, at(70, 80))
    end
  end)

  it("joins the visible joints of a skeleton, with a colour for each side", function()
    local points = md.KeyPoints({ { { 20, 20, 2 }, { 80, 20, 2 }, { 80, 80, 0 } } },
      { canvas_size = { 100, 100 }, flip_pairs = { { 1, 2 } } })
    local sheet = sheet_of({ skeleton = { { 1, 2 }, { 2, 3 } } }, grey(), points)
    local function at(x, y) return sheet[{ {}, GAP + 2 * y + 1, GAP + 2 * x + 1 }]:tolist() end
    assert.are.same({ 53, 224, 240 }, at(20, 20))
    assert.are.same({ 255, 154, 46 }, at(80, 20))
    assert.is_true(at(50, 20)[1] > 150)
    assert.are.same({ 60, 60, 60 }, at(80, 50))
    assert.are.same({ 60, 60, 60 }, at(80, 80))
  end)

  it("makes floats viewable, however they were normalized", function()
    local image = F.resize(support.image(20, 20), { 100, 100 })
    local floats = F.to_dtype(image, "float32", { scale = true })
    local function picture(shown) return F.crop(sheet_of({}, shown), GAP, GAP, 200, 200):to("int32") end
    local expected = picture(image)
    for _, shown in ipairs {
      floats, image:to("float32"), F.normalize(floats, { 0.5 }, { 0.5 }),
      F.normalize(floats, { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }),
    } do
      assert.is_true((picture(shown) - expected):abs():max() <= 1)
    end
  end)

  it("marks values that are not finite", function()
    local image = md.zeros { 3, 100, 100 }
    image[{ 2, { 40, 60 }, { 40, 60 } }] = 0 / 0
    assert.are.same({ 255, 0, 255 }, drawn(image)(50, 50))
  end)

  it("gives each picture of a batch its own labels", function()
    local at = drawn(md.stack { grey(10), grey(90) }, { target({ { 20, 30, 60, 80 } }, { 1 }), target({}, {}) })
    support.assert_close(COLORS[1], at(20, 55, 1), 60)
    assert.are.same({ 90, 90, 90 }, at(20, 55, 2))
  end)

  it("draws coordinates that are absurd", function()
    local wild = { 0 / 0, -1e30, math.huge, 1e30 }
    local points = md.KeyPoints({ { { wild[1], wild[2] }, { wild[3], wild[4] } } }, { canvas_size = { 100, 100 } })
    local objects = target({ wild, { 5, 5, 5, 5 } }, { 1, -7 })
    local sheet = sheet_of({ skeleton = { { 1, 2 }, { 1, 9 } } }, grey(), objects, points)
    assert.are.same({ 60, 60, 60 }, sheet[{ {}, 150, 50 }]:tolist())
  end)

  it("leaves the sample, the random stream and the return type alone", function()
    local image, mask = grey(), md.Mask(md.ones({ 2, 100, 100 }, { dtype = "uint8" }))
    md.seed(4)
    local expected = md.rand { 3 }
    md.seed(4)
    local _ <close> = md.set_return_type("typed")
    sheet_of({}, image, mask, target({ { 1, 1, 50, 50 } }, { 1 }))
    support.assert_close(expected, md.rand { 3 })
    assert.is_true(image:equal(grey()))
    assert.are.equal("Image", md.type(image + 1))
  end)

  it("shows a trace as a strip, with a picture for the input and for each innermost step", function()
    local function halve(image) return md.wrap(image // 2, image) end
    local pipeline = T.Compose { T.RandomInvert { p = 1 }, T.Compose { halve } }
    local at = drawn(md.trace(pipeline, grey(55)))
    assert.are.same({ 55, 200, 100 }, { at(50, 50, 1)[1], at(50, 50, 2)[1], at(50, 50, 3)[1] })
    assert.are.equal(3 * (200 + GAP) + GAP, md.read_image(folder .. "/sheet.png").shape[3])
  end)

  it("says what is wrong with a call", function()
    support.assert_fails(function() md.show(3, "a") end, "show: there is no picture", "2 values")
    support.assert_fails(function() md.show(grey(), { sav = "a.png" }) end, 'Did you mean "save"?')
    support.assert_fails(function() md.show(grey(), { protocol = "kity" }) end, 'Did you mean "kitty"?')
    support.assert_fails(function() md.show(grey(), { save = folder .. "/no/a.png" }) end, "/no/a.png")
  end)

  it("is closed to the sandbox", function()
    local status, output = support.moondog {
      "--sandbox", "-e", 'local md = require "moondog" md.show(md.zeros { 3, 8, 8 }, { protocol = "blocks" })',
    }
    assert.are.equal(1, status)
    assert.matches("sandbox", output)
    assert.is_nil(output:find("\27", 1, true))
  end)

  describe("on a terminal", function()
    local sample = [[
      md.seed(1)
      local image = md.Image((md.rand { 3, 100, 100 } * 255):to("uint8"))
      local boxes = md.BoundingBoxes({ { 10, 20, 50, 90 }, { 60, 50, 90, 90 } },
        { format = "XYXY", canvas_size = { 100, 100 } })
      md.show(image, { boxes = boxes, labels = md.tensor { 1, 2 } }, { classes = { "\u{732b}", "a\27]0;b" }, %s })
    ]]

    local function decoded(base64)
      support.write(folder .. "/text", base64)
      assert.are.equal(0, (support.shell(("cd %s && base64 -d text > sent.png"):format(support.quote(folder)))))
      return support.read(folder .. "/sent.png")
    end

    local function saved()
      output_of(sample:format(("save = %q"):format(folder .. "/saved.png")))
      return support.read(folder .. "/saved.png")
    end

    local function assert_names(text)
      assert.is_truthy(text:find("\u{732b}", 1, true))
      assert.is_truthy(text:find("a ]0;b", 1, true))
      assert.is_nil(text:find("\27", 1, true))
    end

    it("sends kitty the PNG in chunks, and the names as text", function()
      local chunks, last = {}, nil
      local output = output_of(sample:format('protocol = "kitty"'))
      local rest = output:gsub("\27_G([^;]*);([^\27]*)\27\\", function(keys, data)
        assert.is_true(#data <= 4096 and last ~= "m=0")
        assert.are.equal(#chunks == 0, keys:find("a=T,f=100", 1, true) ~= nil)
        chunks[#chunks + 1], last = data, keys:sub(-3)
        return ""
      end)
      assert.is_true(#chunks > 1 and last == "m=0")
      assert.is_true(saved() == decoded(table.concat(chunks)))
      assert_names((rest:gsub("\27%[[%d;]*m", "")))
    end)

    it("sends iTerm2 the PNG", function()
      local output = output_of(sample:format('protocol = "iterm2"'))
      local size, data = output:match("^\27%]1337;File=inline=1;size=(%d+):(.-)\a")
      assert.is_true(saved() == decoded(data))
      assert.are.equal(#saved(), tonumber(size))
    end)

    it("draws half blocks within 80 columns, with names and captions as text", function()
      local text = output_of(sample:format('protocol = "blocks"')):gsub("\27%[[%d;]*m", "")
      assert_names(text)
      assert.matches("100x100, 2 objects", text)
      local width = utf8.len(text:match("[^\n]+"))
      assert.is_true(width > 40 and width <= 80)
      for line in text:gmatch("[^\n]+") do
        assert.are.equal(width, utf8.len(line) + (line:find("\u{732b}") and 1 or 0))
      end
    end)

    it("names scores, crowds and the classes of a mask, but not VOC's border, and warns of a stale canvas", function()
      local text = output_of([[
        local plane, border = md.zeros({ 100, 100 }, { dtype = "uint8" }), md.zeros({ 100, 100 }, { dtype = "uint8" })
        plane[{ { 70, 90 } }], border[{ { 50, 55 } }] = 3, 1
        md.show(md.zeros { 3, 100, 100 }, {
          boxes = md.BoundingBoxes({ { 10, 20, 50, 40 } }, { format = "XYXY", canvas_size = { 64, 32 } }),
          labels = { 2 }, scores = md.tensor { 0.5 }, iscrowd = md.tensor { 1 },
          mask = md.Mask(plane), void = md.Mask(border),
        }, { classes = { "plane", "bird", "boat" }, protocol = "blocks" })
      ]]):gsub("\27%[[%d;]*m", "")
      assert.matches("bird 0.50 %(crowd%).*boat.*BoundingBoxes made for 64x32", text)
      assert.is_nil(text:find("plane"))
    end)

    it("picks the protocol that the terminal has", function()
      local script = support.write(folder .. "/show.lua", 'local md = require "moondog" ' .. sample:format("size = 32"))
      local command = support.quote(support.quote(support.program) .. " " .. support.quote(script))
      for env, start in pairs {
        ["TERM=xterm-kitty"] = "\27_G", ["TERM=xterm TERM_PROGRAM=iTerm.app"] = "\27]1337",
        ["TERM=xterm"] = "\27[38;2;", ["TERM=xterm-kitty TMUX=1"] = "\27[38;2;",
        ["TERM=xterm TERM_PROGRAM=Apple_Terminal"] = "\27[38;5;",
      } do
        local _, output = support.shell(
          ("env -u TMUX -u TERM_PROGRAM -u LC_TERMINAL %s script -qec %s /dev/null </dev/null"):format(env, command))
        assert.are.equal(start, output:sub(1, #start), env)
      end
    end)

    it("writes a file and prints its path where there is no terminal", function()
      local path = output_of(sample:format("")):match("^(.*%.png)\n$")
      finally(function() os.remove(path) end)
      assert.is_true(saved() == support.read(path))
    end)
  end)
end)
