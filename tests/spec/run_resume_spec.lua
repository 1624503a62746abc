-- However a run is broken off or split, it ends with the bytes of one that was not.
local runs = require "runs.support"

local FORMATS = { "images", "masks", "coco", "yolo", "voc", "webdataset" }

local here
before_each(function() here = runs.place() end)
after_each(function() here.remove() end)

describe("--resume", function()
  for _, format in ipairs(FORMATS) do
    it("carries on after kill -9 and Ctrl-C, for " .. format, function()
      local run = "run --copies 3 --seed 4 --format " .. format
      here:ok(run .. " -o whole")
      here:signal("KILL", 3, run .. " -o out --workers 1")
      here:signal("INT", 5, run .. " -o out --resume --workers 1")
      here:signal("KILL", 7, run .. " -o out --resume --workers 3")
      here:fails(run .. " -o out", "Add --resume")
      here:ok(run .. " -o out --resume", "Wrote 24 images", "resuming after")
      here:same("whole", "out")
      here:ok(run .. " -o out --resume", "Complete already: 24 images")
      here:same("whole", "out")
    end)
  end

  it("starts a run that is not there, and does no sample twice", function()
    assert.matches("Stopped after 4 of the images", here:signal("TERM", 5, "run -o out --resume --workers 1"))
    here:ok("FAIL=4 run -o out --resume", "resuming after 4")
  end)

  it("mends a torn journal, half-written files and lost ones", function()
    here:ok("run -o whole")
    for _, damage in ipairs {
      "truncate -s -7 out/.moondog-journal out/.moondog-ledger",
      "head -c 999 /dev/zero >>out/.moondog-journal",
      "sed -i s/bbox/BBOX/ out/.moondog-journal",
      "touch out/.1-0.moondog-partial out/images/.1-0.moondog-partial",
      "rm out/images/night_2.jpg",
      ": >out/images/night_3.jpg",
      "truncate -s 900 out/images/night_3.jpg",
      "printf x | dd of=out/images/night_1.jpg bs=1 seek=700 conv=notrunc",
    } do
      here:signal("KILL", 6, "rm -rf out; run -o out --workers 1")
      here:ok(damage .. " && run -o out --resume")
      here:same("whole", "out")
    end
  end)

  it("refuses a changed recipe, option or input, and changes nothing", function()
    here:signal("KILL", 6, "run -o out --workers 1")
    here:ok("rm out/.moondog-lock && cp -r out before && cp -a in kept && cp recipe.lua other.lua && echo >>other.lua")
    for options, reason in pairs {
      ["--seed 1"] = "--seed was 0 and is now 1",
      ["--copies 2"] = "--copies was 1",
      ["--set size=8"] = '--set was {} and is now {"size":8}',
      ["--format yolo"] = '--format was "coco"',
      ["--image-format png"] = "--image-format was left out",
      ["--quality 50"] = "--quality was left out",
      ["--fast"] = "--fast was false",
    } do
      here:fails("run -o out --resume " .. options, "cannot be resumed", reason)
    end
    here:fails("moondog run other.lua in -o out --resume", "the recipe has changed")
    here:ok([[sed -i -E 's/("bbox": ?\[)/\11/' in/annotations/instances.json]])
    here:fails("run -o out --resume", "names or labels")
    here:same("before", "out")
    here:ok("cp kept/annotations/* in/annotations")
    here:ok("printf x | dd of=in/images/night_2.jpg bs=1 seek=5000 conv=notrunc")
    here:fails("run -o out --resume", "night_2.jpg is not as it was read")
    here:ok("moondog run recipe.lua kept -o out --resume", "resuming after 5")
  end)

  it("makes again only the results whose files are damaged", function()
    here:ok("run -o whole --format yolo")
    here:signal("KILL", 6, "run -o out --format yolo --workers 1")
    here:ok(": >out/labels/train/night_1.txt && echo 0 >>out/labels/train/night_3.txt")
    here:ok("FAIL=2 run -o out --format yolo --resume", "resuming after 5; made 2 again")
    here:same("whole", "out")
    here:ok("rm out/images/train/night_4.jpg && FAIL=2 run -o out --format yolo --resume", "made 1 again")
    here:same("whole", "out")
  end)

  it("makes a complete run again whose manifest is damaged, or says what to do", function()
    here:ok("run -o whole && run -o out && sed -i '3s/{/[/' out/moondog-manifest.jsonl && run -o out --resume")
    here:same("whole", "out")
    here:ok(": >out/moondog-manifest.jsonl")
    here:fails("run -o out --resume", "remove that file and add --overwrite")
    here:ok("rm out/moondog-manifest.jsonl && run -o out --overwrite")
    here:same("whole", "out")
  end)

  it("mends the annotations and the tar shards of a complete run, and a complete shard", function()
    for format, damage in pairs {
      coco = "sed -i s/bbox/BBOX/ out/annotations/instances.json",
      webdataset = "truncate -s 2048 out/*.tar",
    } do
      local run = "run --format " .. format
      here:ok(("rm -rf whole out; %s -o whole && %s -o out && %s && %s -o out --resume"):format(run, run, damage, run))
      here:same("whole", "out")
      here:ok(("rm -r out; %s -o out --shard 1/2 && %s -o out --shard 2/2"):format(run, run))
      here:ok("truncate -s 99 $(find out -name 'night_8.jpg')")
      here:fails("moondog merge out", "night_8.jpg is missing, or not as it was written", "--shard 2/2 --resume")
      here:ok(run .. " -o out --shard 2/2 --resume && moondog merge out")
      here:same("whole", "out")
    end
  end)

  it("goes on from a damaged result that comes out differently, as under a recipe that keeps state", function()
    here:write("counts.lua", [[
      local F, calls = require "moondog".functional, 0
      return function(image, target)
        calls = calls + 1
        return F.adjust_brightness(image, 1 + calls / 10), target
      end]])
    local run = "moondog run counts.lua in -o out --workers 1"
    here:ok(("%s && rm out/images/night_4.jpg && %s --resume"):format(run, run), "Wrote 8 images")
    here:ok(run .. " --resume", "Complete already: 8 images in out.")
  end)

  it("notices a changed source by its bytes, whatever its size and time", function()
    here:ok("run -o out && touch in/images/* && run -o out --resume", "Complete already")
    here:ok("run -o a --shard 1/1 && cp -p in/images/night_2.jpg old")
    here:ok("printf x | dd of=in/images/night_2.jpg bs=1 seek=5000 conv=notrunc && touch -r old in/images/night_2.jpg")
    here:fails("run -o out --resume", "input has changed", "night_2.jpg is not as it was read")
    here:fails("moondog merge a", "night_2.jpg is not as it was read")
  end)

  it("notices a change in a sample that is not done yet, but was drawn into one that is", function()
    here:write("draws.lua", [[
      local md = require "moondog"
      return function()
        assert(md.context().index < 3 or not os.getenv("STOP"))
        return md.context().draw(8)
      end]])
    here:fails("STOP=1 moondog run draws.lua in -o out && echo")
    here:ok("printf x >>in/images/night_8.jpg")
    here:fails("moondog run draws.lua in -o out --resume", "a sample that was mixed into in/images/night_1.jpg")
  end)

  for how, code in pairs {
    require = '(require "size")',
    dofile = 'dofile "size.lua"',
    loadfile = 'loadfile "size.lua"()',
    ["io.open"] = 'load(io.open("size.lua"):read "a")()',
    ["io.lines"] = 'load(io.lines "size.lua"())()',
    ["md.load"] = '#md.load "size.npy"',
  } do
    it("and merge notice a change in a file that the recipe reads by " .. how, function()
      local function set_size(size)
        here:write("size.lua", "return " .. size)
        here:ok(([[moondog -e 'local md = require "moondog" md.save(md.zeros { %d }, "size.npy")']]):format(size))
      end
      local resize = "local md = require 'moondog' local function resize() return md.transforms.Resize(%s) end "
      here:write("early.lua", resize:format(code) .. "return resize()")
      here:write("late.lua", resize:format(code) .. "return function(...) return resize()(...) end")
      for _, recipe in ipairs { "early.lua", "late.lua" } do
        local run = "moondog run " .. recipe .. " in "
        set_size(16)
        here:ok(("rm -rf whole a b c; %s -o whole --workers 3 && %s -o a --shard 1/2"):format(run, run))
        set_size(24)
        here:fails(run .. "-o whole --resume", "size.", "has changed")
        here:fails(run .. "-o a --shard 1/2 --resume", "size.", "has changed")
        here:fails(run .. "-o b --shard 2/2 && moondog merge a b -o c", "different runs", "size.")
        set_size(16)
        here:ok(run .. "-o a --shard 2/2 && moondog merge a")
        here:same("whole", "a")
      end
    end)
  end

  it("carries on once a bad picture is mended or skipped", function()
    here:ok("run -o whole && mv in/images/night_6.jpg good && head -c 2000 good >in/images/night_6.jpg")
    here:fails("run -o a", "night_6.jpg", "--on-error skip")
    here:fails("run -o b")
    here:ok("run -o a --resume --on-error skip && run -o skipping --on-error skip")
    here:same("skipping", "a")
    here:ok("mv good in/images/night_6.jpg && run -o b --resume")
    here:same("whole", "b")
  end)

  it("carries on after a full disk, which is never skipped", function()
    here:ok("run -o whole && mkdir -p out/images && ln -s /dev/full out/images/night_5.jpg")
    here:fails("run -o out --overwrite --on-error skip", "cannot write out/images/night_5.jpg: the disk is full")
    here:ok("run -o out --resume")
    here:same("whole", "out")
    here:fails("ulimit -f 8; run -o small", "cannot write small/.moondog-journal")
    here:ok("run -o small --resume")
    here:same("whole", "small")
  end)
end)

describe("moondog merge", function()
  for _, format in ipairs(FORMATS) do
    it("makes the whole from shards in one folder or several, for " .. format, function()
      local run = "run --copies 2 --format " .. format
      here:ok(run .. " -o whole")
      here:signal("KILL", 5, run .. " -o one --shard 2/3")
      here:ok(("for i in 1 2 3; do %s -o one --shard $i/3 --resume & done; wait; moondog merge one"):format(run))
      here:same("whole", "one")
      here:ok(("for i in 1 2 3; do %s -o s$i --shard $i/3; done"):format(run))
      here:ok("cp -r s2 before && moondog merge s3 s1 s2 -o apart && moondog merge s1 s2 s3 -o s1", "Wrote 16 images")
      here:same("whole", "apart")
      here:same("whole", "s1")
      here:same("before", "s2")
    end)
  end

  it("takes empty shards and skipped samples, and may be repeated", function()
    here:ok("export FAIL=3; run -o whole --on-error skip")
    here:ok("export FAIL=3; for i in $(seq 11); do run -o out --shard $i/11 --on-error skip; done")
    here:ok("moondog merge out", "skipped sample 3", "Wrote 7 images")
    here:ok("moondog merge out --overwrite && run -o out --shard 1/11 --resume", "Complete already")
    here:same("whole", "out")
  end)

  it("says which shard is missing, unfinished or of another run", function()
    here:fails("mkdir none && moondog merge none", "holds no shard")
    here:fails("run -o a --shard 1/2 && moondog merge a", "--shard 2/2")
    here:signal("KILL", 7, "run -o b --shard 2/2")
    here:fails("moondog merge a b -o out", "missing or unfinished")
    here:fails("run -o c --shard 2/2 --seed 1 && moondog merge a c -o out", "different runs", "--seed")
    here:fails("run -o d --shard 2/3 && moondog merge a d -o out", "2 and 3 shards")
    here:fails("run -o a --shard 2/3", "the number of shards was 2")
    here:fails("mkdir e && cp -r a/* e && moondog merge e", "hidden files")
    here:exits(2, "moondog merge a b", "-o DIR")
    here:ok("test ! -e out && run -o b --shard 2/2 --resume && rm b/images/night_8.jpg")
    here:fails("moondog merge a b -o out", "night_8.jpg is missing")
  end)

  it("needs the same input, wherever that is now", function()
    here:ok("run -o out --shard 1/2 && run -o out --shard 2/2 && mv in moved")
    here:fails("moondog merge out", "--input")
    here:fails("moondog merge out --input moved/images/night_1.jpg", "is not what the shards read")
    here:fails("moondog merge out --input moved -o moved/out", "never written to")
    here:ok("moondog merge out --input moved && moondog run recipe.lua moved -o whole")
    here:same("whole", "out")
  end)

  it("keeps the other shards when one is overwritten", function()
    here:ok("run -o out --seed 9 --copies 2 && run -o whole")
    here:ok("for i in 1 2 1; do run -o out --shard $i/2 --overwrite; done && moondog merge out")
    here:same("whole", "out")
  end)
end)

describe("shards of class folders", function()
  local support, trees = require "support", require("datasets.trees")()

  it("merge into the bytes of a whole run", function()
    local jpeg = require("datasets.files").picture()
    local root, output = trees.make { ["a/1.jpg"] = jpeg, ["b/1.jpg"] = jpeg, ["c/1.jpg"] = jpeg }, trees.path()
    for name, shard in pairs { whole = {}, first = { "--shard", "1/2" }, second = { "--shard", "2/2" } } do
      assert.are.equal(0, (support.moondog { "run", "classify", root, "-o", output .. name, table.unpack(shard) }))
    end
    assert.are.equal(0, (support.moondog { "merge", output .. "first", output .. "second", "-o", output .. "merged" }))
    local status, text = support.shell(("diff -r %swhole %smerged"):format(output, output))
    assert.are.equal(0, status, text)
  end)
end)
