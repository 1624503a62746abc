-- moondog run: what it writes, and what it does about bad samples.
local md = require "moondog"
local runs = require "runs.support"
local support = require "support"

describe("moondog run", function()
  local here
  before_each(function() here = runs.place() end)
  after_each(function() here.remove() end)

  it("writes the kind of data set that it read", function()
    here:ok("run -o out --copies 3", "Wrote 24 images to out")
    local source, written = md.dataset(here.path .. "/in"), md.dataset(here.path .. "/out")
    assert.are.equal(24, #written)
    for i = 1, #written do
      local image, target = written:get(i)
      assert.are.same({ 3, 32, 32 }, image.shape)
      assert.are.same(select(2, source:get((i + 2) // 3)).labels:tolist(), target.labels:tolist())
    end
    assert.are.equal("annotations\nimages\nmoondog-manifest.jsonl\n", here:ok("ls -A out"))
  end)

  it("writes the same bytes for any workers, executor, CPU level and spelling of paths", function()
    here:ok("run -o a --copies 2 --seed 1 --workers 1")
    here:ok("run -o b --copies 2 --seed 1 --workers 5")
    here:ok("MOONDOG_EAGER=1 MOONDOG_CPU=generic run -o c --copies 2 --seed 1 --sandbox")
    here:ok('moondog run "$PWD/recipe.lua" ./in/ -o "$PWD/d/" --copies 2 --seed 1')
    for _, other in ipairs { "b", "c", "d" } do here:same("a", other) end
    here:ok("run -o e --copies 2 --seed 2")
    assert.are_not.equal(here:read("a/images/night_1_0.jpg"), here:read("e/images/night_1_0.jpg"))
    assert.are_not.equal(here:read("a/images/night_1_0.jpg"), here:read("a/images/night_1_1.jpg"))
  end)

  it("records the recipe, the seed and each output's source", function()
    here:ok("run -o out --copies 2 --seed 7 --set unused=0.1 --set size=16 --format yolo")
    local lines = {}
    for line in here:read("out/moondog-manifest.jsonl"):gmatch("[^\n]+") do lines[#lines + 1] = line end
    assert.are.equal(18, #lines)
    assert.matches('^{"moondog_manifest":2,', lines[1])
    assert.matches('"recipe":"recipe.lua","parameters":{"size":16,"unused":0.1},"seed":7,', lines[1], 1, true)
    assert.matches("T.ColorJitter { brightness = 0.4 }", lines[1], 1, true)
    local bytes = #here:read("in/images/night_2.jpg")
    local function crc(name) -- gzip ends its files with the CRC-32 and the size
      here:ok("gzip -c out/" .. name .. " >zipped")
      return (string.unpack("<I4", here:read("zipped"), -8))
    end
    assert.are.equal(
      ('{"sample":2,"copy":1,"source":"images/night_2.jpg","source_bytes":%d,'):format(bytes)
        .. '"files":["images/train/night_2_0.jpg","labels/train/night_2_0.txt"],'
        .. ('"checksums":[%d,%d]}'):format(crc("images/train/night_2_0.jpg"), crc("labels/train/night_2_0.txt")),
      (lines[4]:gsub('"source_checksum":%d+,', ""))
    )
    local summary = '{"written":16,"skipped":0,"files":["data.yaml"],"checksums":[%d]}'
    assert.are.equal(summary:format(crc("data.yaml")), lines[18])
  end)

  it("takes a picture format and a quality, and writes floats as NPY", function()
    here:ok("run -o png --image-format png && run -o low --quality 10 && run -o high")
    assert.are.equal("\137PNG", here:read("png/images/night_1.png"):sub(1, 4))
    assert.is_true(#here:read("low/images/night_1.jpg") < #here:read("high/images/night_1.jpg"))
    here:write("floats.lua", 'return require "moondog".transforms.ToDtype { "float32", scale = true }')
    here:ok("moondog run floats.lua in/images/night_1.jpg -o in/floats", "Wrote 1 image to")
    assert.are.equal("\147NUMPY", here:read("in/floats/night_1.npy"):sub(1, 6))
  end)

  it("takes a ready recipe by name, and has it give pictures", function()
    here:ok("moondog run classify in/images --kind images -o out --set size=16")
    assert.are.same({ 3, 16, 16 }, md.read_image(here.path .. "/out/night_8.jpg").shape)
  end)

  it("computes the same pictures on a GPU", function()
    local library = support.quote(runs.program:match("(.*)/") .. "/tests/libcuda_stand_in.so")
    local output = here:ok("STAND_IN_REPORT=1 MOONDOG_CUDA_LIBRARY=" .. library .. " run -o gpu --device cuda")
    assert.is_true(tonumber(output:match("launches (%d+)")) >= 8)
    here:ok("run -o cpu")
    here:same("cpu/images", "gpu/images")
    here:fails("run -o out --device abacus", 'unknown device "abacus"')
  end)

  it("ends a sample's failure with the command that opens it", function()
    here:ok([[mv in "it's here"]])
    local output = here:fails([[FAIL=3 moondog run recipe.lua "it's here" -o out --seed 5 --set size=8]],
      "sample 3 (it's here/images/night_3.jpg)", "no good")
    assert.are.equal([[  moondog repl recipe.lua 'it'\''s here' --sample 3 --seed 5 --set size=8]],
      output:match("([^\n]*)\n$"))
  end)

  it("lists and counts skipped samples", function()
    here:write("in/images/night_5.jpg", here:read("in/images/night_5.jpg"):sub(1, 3000))
    here:ok("FAIL=2 run -o out --copies 2 --on-error skip", "skipped sample 2 (images/night_2.jpg)", "no good",
      "skipped sample 5: images/night_5.jpg", "Wrote 12 images", "skipped 4")
    local manifest = here:read("out/moondog-manifest.jsonl")
    assert.are.equal(4, select(2, manifest:gsub('"error":"', "")))
    assert.matches('{"written":12,"skipped":4,', manifest, 1, true)
    assert.are.equal(12, #md.dataset(here.path .. "/out"))
    assert.are.equal("12\n", here:ok("ls -A out/images | wc -l"))
  end)

  it("fails when every sample is skipped", function()
    here:write("bad.lua", "return function() error('never') end")
    here:fails("moondog run bad.lua in -o out --on-error skip", "every sample was skipped")
  end)

  it("leaves nothing in the way when it has written nothing", function()
    here:write("bad.lua", "return function() error('never') end")
    here:fails("moondog run bad.lua in -o out", "never")
    here:ok("run -o out")
  end)

  it("holds a sandboxed recipe to its limits", function()
    here:write("reads.lua", 'return function() return require "moondog".read_image("in/images/night_1.jpg") end')
    here:fails("moondog run reads.lua in -o out --sandbox", "sandbox")
    here:write("loops.lua", "return function() while true do end end")
    here:fails("moondog run loops.lua in -o out --sandbox --time-limit 1", "sample 1", "time")
  end)

  it("keeps names from acting on a terminal", function()
    here:write("odd/a\27[2J\n.jpg", "\255\216\255 no picture")
    assert.is_nil(here:fails("moondog run recipe.lua odd -o out"):find("\27", 1, true))
  end)

  it("draws a progress bar on a terminal only", function()
    here:ok([[TERM=xterm script -qec '"$M" run recipe.lua in -o a' /dev/null </dev/null]], "] 0/8 images")
    assert.is_nil(here:ok("run -o b"):find("\r"))
    assert.are.equal("", here:ok("run -o c --quiet"))
  end)

  it("refuses a command line that makes no sense", function()
    here:exits(2, "run", "--output is missing")
    here:exits(2, "run -o out --format cocoa", 'Did you mean "coco"')
    here:exits(2, "run -o out --set size", "NAME=VALUE")
    for _, shard in ipairs { "0/4", "5/4", "1", "a/b", "1/" } do
      here:exits(2, "run -o out --shard " .. shard, "I/N")
    end
    here:fails("run -o out --set sise=3", "size")
    here:fails("moondog run recipe.lua nowhere -o out", "nowhere")
    here:ok("test ! -e out")
  end)
end)

describe("docs/command-line.md", function()
  it("has every command and option", function()
    local page, count = support.read("docs/command-line.md"), 0
    for command in select(2, support.moondog { "--help" }):gmatch("\n  moondog (%l+) ") do
      assert.matches("\n## " .. command .. "\n", page, 1, true)
      for option in select(2, support.moondog { command, "--help" }):gmatch("%-%-[%l-]+") do
        assert.is_truthy(page:find("`" .. option:gsub("%-", "%%-") .. "[` ]"), command .. " " .. option)
        count = count + 1
      end
    end
    assert.is_true(count > 50)
  end)
end)
