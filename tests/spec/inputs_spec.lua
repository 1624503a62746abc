-- No command writes onto or into any part of its input, and an output beside the input is welcome.
local runs = require "runs.support"

-- ds/ is a YOLO set with train, val and test. `pool/` is elsewhere.
local YOLO = [[
mkdir -p ds/images/train ds/images/val ds/images/test ds/labels/train ds/labels/val ds/labels/test pool
for split in train val test; do for name in a b; do
  cp in/images/night_1.jpg ds/images/$split/$name.jpg && echo '0 0.5 0.5 0.2 0.2' > ds/labels/$split/$name.txt
done; done
printf 'names: [thing]\ntrain: images/train\nval: images/val\ntest: images/test\n' > ds/data.yaml
]]

describe("an input", function()
  local here
  before_each(function()
    here = runs.place()
    here:ok(YOLO)
  end)
  after_each(function() here.remove() end)

  local function snapshot()
    return here:ok("find . -printf '%p %y %l\\n' | sort; find . -type f -exec cksum {} + | sort")
  end

  --- The command is refused with each output, and not a name or a byte changes.
  local function refused(command, ...)
    local before = snapshot()
    for _, output in ipairs { ... } do here:fails(command .. " -o " .. output, "inputs are never written to") end
    assert.are.equal(before, snapshot())
  end

  local RUN = "moondog run recipe.lua ds/data.yaml --overwrite"
  local PREVIEW = "moondog preview recipe.lua ds/data.yaml --samples 1 --copies 1 --size 32"

  it("includes the splits that were left out", function()
    for _, command in ipairs { RUN, "moondog pack ds/data.yaml --overwrite" } do
      refused(command .. " --split train", "ds/images/val", "ds/images/test/new", "ds/labels/val", "ds/labels/new")
    end
    refused(PREVIEW .. " --split train", "ds/images/val/a.jpg", "ds/images/test/new.png", "ds/labels/val/new.png")
    here:ok("moondog run recipe.lua ds/data.yaml --split train --shard 1/1 -o shard")
    refused("moondog merge shard --overwrite", "ds/images/val")
  end)

  it("includes the lists, pictures and labels that lie elsewhere", function()
    here:ok("mkdir pool/images pool/labels lists && mv ds/images/val pool/images && mv ds/labels/val pool/labels")
    here:ok("ls $PWD/pool/images/val/* > lists/val.txt && sed -i 's,images/val,../lists/val.txt,' ds/data.yaml")
    refused(RUN .. " --split train", "lists", "pool", "pool/images/val/new", "pool/labels", "pool/labels/val/new")
    here:ok(RUN .. " --split train -o lists/out && " .. RUN .. " --split train -o pool/out")
  end)

  it("includes the splits after a broken one, which does not stop the run", function()
    here:ok("mkdir coco && for s in test train val; do cp -r in/images coco/$s; "
      .. "cp in/annotations/instances.json coco/instances_$s.json; done")
    here:ok("echo '{' > coco/instances_test.json")
    here:ok("mv coco/val/night_1.jpg pool && ln -s ../../pool/night_1.jpg coco/val")
    refused("moondog run recipe.lua coco --split train --overwrite", "pool")
    here:ok("moondog run recipe.lua coco --split train -o out")
  end)

  it("includes what its links lead to, and the links on the way", function()
    here:ok("mkdir hop pool/deep pool/empty && mv ds/labels/val/b.txt pool/deep && ln -s ../pool/deep/b.txt hop")
    here:ok("ln -s ../../../hop/b.txt ds/labels/val && ln -s ../../../pool/empty ds/images/val/more")
    here:ok("ln -s ../../../later ds/images/val/dangling")
    refused(RUN .. " --split train", "hop", "pool/deep", "pool/empty/new", "later", "later/new")
  end)

  it("includes where it would be read from next time", function()
    here:ok("rm -r ds/images/test && sed -i 's,images/test,../test/images,' ds/data.yaml")
    refused(RUN, "ds/test", "ds/test/images/new")
    here:write("ds/images/train/data.yaml", "names: [thing]\ntrain: .\n")
    refused("moondog run recipe.lua ds/images/train/data.yaml", "ds/images/train/out")
  end)

  it("gets no folder from a path that only passes through it", function()
    refused("run", "in/new/../../out")
    here:ok("run -o in/images/../../out && run -o new/../other")
  end)

  it("is not replaced by a preview, under any name", function()
    here:ok("ln -s ds/images/val/a.jpg soft.jpg && ln ds/images/val/b.jpg hard.jpg && ln -s ds/images/train folder")
    here:ok("ln -s ds/images/val/new.png dangling.png && ln -s recipe.lua recipe.png")
    refused(PREVIEW, "soft.jpg", "hard.jpg", "folder/a.jpg", "folder/../val/new.png", "dangling.png", "recipe.png")
    refused("moondog preview recipe.lua pool/../hard.jpg", "hard.jpg")
    refused("moondog preview recipe.lua in", "in/sheet.png")
  end)

  it("includes the recipe, unless no result can have its name", function()
    here:ok("mkdir out && cp recipe.lua out/data.yaml && ln -s out/data.yaml linked.lua")
    refused("moondog run linked.lua ds --overwrite", "out")
    here:ok("cp recipe.lua out && moondog run out/recipe.lua ds --overwrite -o out && cmp recipe.lua out/recipe.lua")
  end)

  it("of a merge includes its shards", function()
    here:ok("run --shard 1/2 -o all/1 && run --shard 2/2 -o all/2 && mkdir out && cp -r all/2 out/images")
    refused("moondog merge all/1 all/2 --overwrite", "all/1/images", "all/2/new")
    refused("moondog merge all/1 out/images --overwrite", "out")
    here:ok("moondog merge all/1 all/2 --overwrite -o all")
  end)

  it("leaves room for outputs beside it", function()
    here:ok("echo 'minival: # none' >> ds/data.yaml && cp ds/images/val/a.jpg pool")
    here:ok("cd ds && for i in 1 2; do moondog run ../recipe.lua data.yaml --split train --overwrite -o out; done",
      "Wrote 2 images")
    here:ok(PREVIEW .. " -o ds/sheet.png && " .. PREVIEW .. " -o ds/sheet.png && " .. PREVIEW .. " -o ds/out/sheet.png")
    here:ok("moondog preview recipe.lua pool/a.jpg -o pool/sheet.png && moondog pack ds/data.yaml -o ds/packed")
    here:ok("rm in/images/night_1.jpg && moondog run recipe.lua in/annotations/instances.json --on-error skip -o out")
  end)
end)
