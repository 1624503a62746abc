-- What a release stored opens whole in every later one. tests/stored/1 has version 1 of each format, made from its
-- `input` and `recipe.lua` with the seed 1. Never write those files again: a new version gets a folder of its own.
local md = require "moondog"
local support = require "support"

describe("version 1 of", function()
  local folder, remove
  before_each(function()
    folder, remove = support.folder()
    assert.are.equal(0, (support.shell("cp -r tests/stored/1/. " .. support.quote(folder))))
  end)
  after_each(function() remove() end)

  it("the manifests and journals of shards can be merged", function()
    local status, output = support.moondog { "merge", folder .. "/shards", "--input", folder .. "/input" }
    assert.are.equal(0, status, output)
    local manifest = support.read(folder .. "/shards/moondog-manifest.jsonl")
    for _, piece in ipairs { '"seed":1', '"source":"moon/a.jpg"', '"source":"star/b.jpg"', '"written":2' } do
      assert.is_truthy(manifest:find(piece, 1, true), piece)
    end
  end)

  it("a finished shard is complete, and an unfinished one is resumed", function()
    local function resume(shard)
      local status, output = support.moondog {
        "run", folder .. "/recipe.lua", folder .. "/input", "-o", folder .. "/shards", "--seed", "1", "--resume",
        "--shard", shard,
      }
      assert.are.equal(0, status, output)
      return output
    end
    local picture = support.read(folder .. "/shards/star/b.jpg")
    os.remove(folder .. "/shards/moondog-manifest.part-2-of-2.jsonl")
    support.write(folder .. "/shards/star/b.jpg", picture:sub(1, 99))
    assert.matches("Complete already: 1 image", resume("1/2"))
    assert.matches("Wrote 1 image", resume("2/2"))
    assert.are.equal(picture, support.read(folder .. "/shards/star/b.jpg"))
    assert.are.equal(0, (support.moondog { "merge", folder .. "/shards", "--input", folder .. "/input" }))
  end)

  it("a finished manifest tells --overwrite what to remove", function()
    local status, output = support.moondog {
      "run", folder .. "/recipe.lua", folder .. "/input", "-o", folder .. "/packed", "--overwrite",
    }
    assert.are.equal(0, status, output)
    assert.is_nil(io.open(folder .. "/packed/shard-000000.tar"))
  end)

  it("a pack has its source's pixels, labels and classes", function()
    local packed, source = md.dataset(folder .. "/packed"), md.dataset(folder .. "/input")
    assert.are.same({ 2, source.classes }, { #packed, packed.classes })
    for index, image, label in source:samples() do
      local stored, stored_label = packed:get(index)
      assert.is_true(md.functional.crop(stored, 17, 17, 6, 9):equal(md.functional.crop(image, 17, 17, 6, 9)))
      assert.is_true(stored:equal(image))
      assert.are.equal(label, stored_label)
    end
  end)

  it("a trace replays, and maps boxes back", function()
    local F, image = md.functional, support.image(24, 32)
    local trace = md.load_trace(folder .. "/trace.json", dofile(folder .. "/recipe.lua"))
    assert.is_true(trace:replay(image):equal(F.horizontal_flip(F.crop(image, 6, 12, 16, 16))))
    support.assert_close({ 24, 6, 28, 8 }, trace:to_source(support.boxes({ { 0, 0, 4, 2 } }, 16, 16)))
  end)

  it("a loader's state resumes with the sample that was next", function()
    local loader <close> = md.loader(folder .. "/input", folder .. "/recipe.lua", { shuffle = true, seed = 1 })
    loader:load_state_dict(dofile(folder .. "/state.lua"))
    loader:next()
    assert.are.same({ 1 }, loader.indices)
    assert.is_nil(loader:next())
  end)

  -- Both were saved after one batch. That ended the epoch in version 1, which left the third sample out.
  it("the state of uneven ranks keeps its meaning beside version 2's", function()
    support.write(folder .. "/input/star/c.jpg", support.read(folder .. "/input/star/b.jpg"))
    for version, rest in ipairs { {}, { 3 } } do
      local loader <close> = md.loader(folder .. "/input", folder .. "/recipe.lua", { world_size = 2 })
      loader:load_state_dict(dofile(("tests/stored/%d/state_of_ranks.lua"):format(version)))
      local served = {}
      for _ in loader:batches() do served[#served + 1] = loader.indices[1] end
      assert.are.same({ rest, 1 }, { served, loader:state_dict().epoch })
    end
  end)
end)

describe("version 2 of the manifests and journals of shards", function()
  it("can be merged, and keeps what was done to the splits, drawn and read", function()
    local folder, remove = support.folder()
    finally(remove)
    assert.are.equal(0, (support.shell("cp -r tests/stored/2/. " .. support.quote(folder))))
    local status, output = support.moondog { "merge", folder .. "/shards", "--input", folder .. "/splits" }
    assert.are.equal(0, status, output)
    local manifest = support.read(folder .. "/shards/moondog-manifest.jsonl")
    for _, piece in ipairs {
      '"splits":{"train":"augmented","val":"copied"}',
      '"recipe_files":{"size.lua":489858250}',
      '"drew":[1],"drew_checksum":827883341,"files":["train/star/b_1.jpg"],"checksums":[2223529857]',
      '"written":6',
      '"reads":["size.lua"]',
    } do
      assert.is_truthy(manifest:find(piece, 1, true), piece)
    end
  end)
end)
