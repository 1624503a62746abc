-- moondog run loses nothing: neither its inputs nor what else is in its folder.
local runs = require "runs.support"

describe("the output folder of a run", function()
  local here
  before_each(function() here = runs.place() end)
  after_each(function() here.remove() end)

  it("is never the input, inside it or above it, by any name", function()
    here:ok("cp -r in before && ln -s in link && ln -s in/images pictures")
    for _, output in ipairs {
      "in", "in/", "in/new/deep", "in/images", ".", "link", "link/new", "pictures/new", "new/../in", "new/../link/more",
    } do
      here:fails("run --overwrite -o " .. output, "inputs are never written to")
    end
    for _, output in ipairs { "in", "in/images", "in/images/new", "in/annotations", "in/annotations/x", "pictures" } do
      here:fails("moondog run recipe.lua in/annotations/instances.json --overwrite -o " .. output, "never written to")
    end
    here:fails("moondog run recipe.lua in/images/night_1.jpg --overwrite -o in/images", "never written to")
    here:same("before", "in")
    here:ok("test ! -e new")
  end)

  it("is refused if the input has links into it", function()
    here:ok("mkdir out files folders && cp in/images/night_1.jpg out")
    here:ok("ln -s ../out/night_1.jpg files && ln -s ../out folders/a")
    here:fails("moondog run recipe.lua files -o out --overwrite", "holds the input")
    here:fails("moondog run recipe.lua folders -o out --overwrite", "holds the input")
    here:ok("mv in/annotations out && ln -s ../out/annotations in")
    here:fails("run -o out --overwrite", "holds the input")
  end)

  it("may lie beside the files of an input that is one file", function()
    here:ok("moondog run recipe.lua in/annotations/instances.json -o in/augmented")
    here:ok("moondog run recipe.lua in/annotations/instances.json -o in/augmented --resume", "Complete already")
  end)

  it("has nothing written through a link in it", function()
    here:ok("cp -r in before && mkdir a b b/images && ln -s ../in/images a/images")
    here:fails("run -o a --overwrite", "a/images is a symbolic link")
    here:ok("ln -s ../../in/images/night_1.jpg b/images && ln in/images/night_2.jpg b/images && run -o b --overwrite")
    here:same("before", "in")
  end)

  it("may be empty, hold hidden files or be a link", function()
    here:ok("mkdir -p a/.git real && touch a/Thumbs.db && ln -s real b && run -o a && run -o b && test -d a/.git")
    here:fails("run -o recipe.lua", "is a file")
  end)

  it("is refused, and left as it is, if it holds other work", function()
    here:write("mine/notes.txt", "keep")
    here:ok("run -o done && cp -r done done-before && cp -r mine mine-before")
    here:fails("run -o mine", "notes.txt", "--overwrite")
    here:fails("run -o mine --resume", "notes.txt")
    here:fails("run -o done", "holds this run already")
    here:fails("run -o done --seed 1", "--seed was 0 and is now 1")
    here:same("mine-before", "mine")
    here:same("done-before", "done")
  end)

  it("is rid of an earlier run by --overwrite, finished or killed, in any format", function()
    here:ok("run -o fresh --format images")
    for _, format in ipairs { "coco", "yolo", "voc", "masks", "webdataset" } do
      local earlier = "run --copies 2 --format " .. format .. " -o "
      here:ok(earlier .. "a && " .. earlier .. "b --shard 1/2")
      here:signal("KILL", 7, earlier .. "b --shard 2/2 --workers 2")
      here:ok("run -o a --format images --overwrite && run -o b --format images --overwrite")
      here:same("fresh", "a")
      here:same("fresh", "b")
      here:ok("rm -r a b")
    end
  end)

  it("is rid of an earlier run's class folders, and of its list of empty ones", function()
    here:ok("mkdir -p classes/a classes/b && cp in/images/night_1.jpg classes/a && cp in/images/night_2.jpg classes/b")
    here:ok("FAIL=2 moondog run recipe.lua classes -o out --on-error skip && test ! -e out/b")
    here:ok("run -o out --overwrite && run -o fresh")
    here:same("fresh", "out")
  end)

  it("keeps all that moondog did not write under --overwrite", function()
    here:ok("run -o out --copies 2 && mkdir out/empty")
    here:write("out/images/mine.jpg", "mine")
    here:ok("run -o out --overwrite", "holds files that moondog did not write")
    assert.are.equal("mine", here:read("out/images/mine.jpg"))
    here:ok("test -d out/empty && test ! -e out/images/night_1_0.jpg")
  end)

  it("keeps its run when the recipe that should replace it does not load", function()
    here:write("bad.lua", "return (")
    here:ok("run -o out && cp -r out before")
    here:fails("moondog run bad.lua in -o out --overwrite", "bad.lua:1")
    here:same("before", "out")
  end)

  it("has nothing outside it removed by what a manifest says", function()
    here:ok("run -o out && mkdir other && ln -s ../other out/link && touch other/a other/b other/c")
    local lines = ('{"files":["../other/a"]}\n{"files":["link/b"]}\n{"files":["%s/other/c"]}\n'):format(here.path)
    here:write("out/moondog-manifest.jsonl", here:read("out/moondog-manifest.jsonl") .. lines)
    here:ok("run -o out --overwrite && ls other/a other/b other/c")
  end)

  it("keeps its run until the one that replaces it has written a sample", function()
    here:ok("run -o out && cp -r out before")
    for _, command in ipairs {
      "run -o out --overwrite --format classes",
      "run -o out --overwrite --format classes --on-error skip",
      "run -o out --overwrite --format classes --shard 2/2",
      "FAIL=1 run -o out --overwrite",
    } do
      here:fails(command)
      here:same("before", "out")
    end
    here:ok("run -o a --seed 1 --shard 1/1 && : >a/images/night_8.jpg")
    here:fails("moondog merge a -o out --overwrite", "night_8.jpg")
    here:same("before", "out")
    here:ok("export FAIL=1; run -o out --overwrite --on-error skip && run -o fresh --on-error skip")
    here:same("fresh", "out")
  end)

  it("is on the disk before its manifest is", function()
    -- The leak checker of a sanitized build cannot run in a process that is traced.
    local calls = "LSAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=syncfs,fsync,rename,renameat,renameat2 "
    if here:try(calls .. "true") ~= 0 then return pending("system: strace is missing, or may not trace") end
    here:ok(calls .. '"$M" run recipe.lua in -o out')
    local ending = "instances%.json.*syncfs%(.*fsync%(.*moondog%-manifest%.jsonl.*fsync%("
    assert.matches(ending, here:read("calls"))
  end)

  it("is refused if its manifest is newer or is none", function()
    here:write("a/moondog-manifest.jsonl", '{"moondog_manifest":3,"seed":[]}\n')
    here:fails("run -o a --overwrite", "version 3, from a newer moondog")
    here:write("b/moondog-manifest.jsonl", '{"mine":1}\n')
    here:fails("run -o b --resume", "was not written by moondog")
  end)

  it("belongs to one run at a time", function()
    here:write("second.sh", [[
      for options in --resume --overwrite '--resume --shard 1/2'; do
        AT=0 "$M" run recipe.lua in -o out $options; echo "status $?"
      done >second.log 2>&1
    ]])
    here:ok("AT=4 DO='sh second.sh' run -o out && run -o fresh")
    local refusal = "moondog run: out is in use: another moondog is writing there\nstatus 75\n"
    assert.are.equal(refusal:rep(3), here:read("second.log"))
    here:same("fresh", "out")
  end)
end)
