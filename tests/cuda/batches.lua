-- Holds the loader on a GPU to the loader on the CPU: moondog tests/cuda/batches.lua [--small]
-- It runs on a real GPU, and on the stand-in when MOONDOG_CUDA_LIBRARY names that, which wants --small.
local md = require "moondog"

assert(md.cuda.is_available())

local is_small = arg[1] == "--small"
local SIZE, EPOCHS = is_small and 32 or 224, is_small and 1 or 4
local ROOT = arg[0]:gsub("tests/cuda/batches%.lua$", "") .. "examples/shapes"
local SHAPES, PICTURES = ROOT .. "/annotations/instances.json", ROOT .. "/images"

-- A step is within one level of the CPU's, and later steps can widen that at a few pixels: as a threshold does.
local LEVEL = 1 / 255 / 0.224 -- after the usual normalization
local MOST_MEAN_ERROR, MOST_SHARE_FAR_OFF = 0.05 * LEVEL, 0.002

local function compare_tensors(cpu, gpu, where, counts)
  assert(md.type(gpu) == md.type(cpu) and gpu.dtype == cpu.dtype, where .. ": another type")
  assert(table.concat(gpu.shape, "x") == table.concat(cpu.shape, "x"), where .. ": another shape")
  assert(cpu.device == "cpu", where .. ": the CPU's is on " .. cpu.device)
  if gpu.device ~= "cpu" then counts.on_gpu = counts.on_gpu + 1 end
  local errors = (gpu:to("cpu"):to("float32"):as_tensor() - cpu:to("float32"):as_tensor()):abs()
  if gpu.device == "cpu" or md.type(cpu) == "Mask" then
    assert(not errors:gt(0):any(), where .. ": the labels differ")
    return
  end
  local level = cpu.dtype == "uint8" and 1 or LEVEL
  local mean, far_off = errors:mean() * LEVEL / level, errors:gt(2.5 * level):to("float32"):mean()
  assert(mean <= MOST_MEAN_ERROR and far_off <= MOST_SHARE_FAR_OFF,
    ("%s: the mean error is %g, and %g of the values are far off"):format(where, mean, far_off))
  counts.worst = math.max(counts.worst, errors:max() / level)
end

local function compare(cpu, gpu, where, counts)
  if md.type(cpu) and md.type(cpu) ~= "Polygons" then return compare_tensors(cpu, gpu, where, counts) end
  if md.type(cpu) then return compare_tensors(cpu:as_tensor(), gpu:as_tensor(), where, counts) end
  if type(cpu) ~= "table" then return assert(cpu == gpu, where .. ": another value") end
  for key, value in pairs(cpu) do compare(value, gpu[key], where .. "." .. key, counts) end
  for key in pairs(gpu) do assert(cpu[key] ~= nil, where .. ": another key") end
end

local function check(name, options, dataset)
  local loaders, counts = {}, { on_gpu = 0, worst = 0 }
  options.batch_size, options.shuffle, options.seed, options.workers = 3, true, 5, 2
  for _, device in ipairs { "cpu", "cuda" } do
    options.device = device
    options.kind = dataset == PICTURES and "images" or nil
    loaders[device] = md.loader(dataset or SHAPES, options)
  end
  local batches = {}
  for _ = 1, EPOCHS do
    for first, second in loaders.cuda:batches() do batches[#batches + 1] = { first, second } end
  end
  loaders.cuda:close() -- a block that was reused too early, or that went with its loader, would show
  local number = 0
  for _ = 1, EPOCHS do
    for first, second in loaders.cpu:batches() do
      number = number + 1
      compare({ first, second }, batches[number], ("%s, batch %d"):format(name, number), counts)
    end
  end
  loaders.cpu:close()
  assert(number == #batches and counts.on_gpu >= number, name .. ": the pictures are not on the GPU")
  print(("%-28s %3d tensors on the GPU, at most %.2f levels off"):format(name, counts.on_gpu, counts.worst))
end

local HEAD = ('local md = require "moondog"; local T, F, SIZE = md.transforms, md.functional, %d\n'):format(SIZE)

for _, recipe in ipairs { "classify", "evaluate", "randaugment", "contrastive" } do
  check(recipe, { recipe = recipe, parameters = { size = SIZE } }, PICTURES)
end
for _, recipe in ipairs { "ssd", "lsj", "yolo", "pose" } do
  check(recipe, { recipe = recipe, parameters = { size = SIZE } })
end
check("ssd, padded", { recipe = "ssd", parameters = { size = SIZE }, collate = "pad" })
check("classify, cached", { recipe = "classify", parameters = { size = SIZE }, cache = "64M" }, PICTURES)
check("lists of unequal sizes", {
  recipe_source = HEAD .. "return T.Compose { T.RandomResize(SIZE // 2, SIZE), T.ColorJitter(0.3, 0.3) }",
  collate = "list",
})
check("steps without a kernel", {
  recipe_source = HEAD .. "return T.Compose { T.Resize { SIZE, SIZE }, T.JPEG { 40, 60 }, T.ToModelInput() }",
})
check("moved by the recipe", {
  recipe_source = HEAD .. 'return function(image) return F.resize(image:to("cuda"), { SIZE, SIZE }) end',
})

local folder = os.tmpname()
assert(os.remove(folder) and os.execute(("mkdir -p %s/images %s/masks"):format(folder, folder)))
local _ <close> = setmetatable({}, { __close = function() os.execute("rm -r " .. folder) end })
for index, image in md.dataset(SHAPES):samples() do
  md.write_image(image, ("%s/images/%d.jpg"):format(folder, index))
  md.write_image(md.Mask(image[1] // 64), ("%s/masks/%d.png"):format(folder, index))
end
check("semantic", { recipe = "semantic", parameters = { size = SIZE } }, folder)

local LABELLED = HEAD .. [[
  local prepare = T.Compose { T.RandomResizedCrop(SIZE), T.ToModelInput() }
  return function(image) return prepare(image), md.context().index % 3 end]]
for name, source in pairs {
  CutMix = "return T.CutMix { num_classes = 3 }",
  MixUp = "return T.MixUp { num_classes = 3 }",
  ["resizing a batch"] = "return T.Resize(SIZE // 2)",
  ["reordering a batch"] = "return function(images, labels) return images[md.tensor { -1, 1, 1, 2 }], labels end",
} do
  check(name, { recipe_source = LABELLED, batch_recipe_source = HEAD .. source })
end
