-- What allocation_test.c runs while it refuses memory. Each scenario gives a number that sums up its results.
local md = require "moondog"
local T, F = md.transforms, md.functional

local uncounted = ...
local folder = io.popen("mktemp -d"):read("l")
local scenarios = setmetatable({}, { __gc = function() os.execute(("rm -rf '%s'"):format(folder)) end })

local function add(name, run, stride)
  local function seeded()
    md.seed(7)
    return run()
  end
  scenarios[#scenarios + 1] = { name = name, run = seeded, stride = stride }
end

local function total(...)
  local sum = 0
  for _, tensor in ipairs { ... } do sum = sum * 31 + tensor:as_tensor():to("float64"):sum() end
  return sum
end

local function write(name, text)
  local file <close> = assert(io.open(folder .. "/" .. name, "wb"))
  assert(file:write(text))
  return folder .. "/" .. name
end

local picture = F.resize(md.read_image("examples/shapes/images/night_1.jpg"), { 48, 64 })
os.execute(("mkdir -p '%s/images/train' '%s/labels/train'"):format(folder, folder))
for _, name in ipairs { "a.jpg", "b.png" } do md.write_image(picture, folder .. "/images/train/" .. name) end
write("labels/train/a.txt", "0 0.1 0.1 0.9 0.2 0.5 0.8\n1 0.2 0.5 0.7 0.5 0.7 0.9 0.2 0.9\n")
local yolo = write("data.yaml", "train: images/train\nnames: [moon, star]\n")
local coco = write("coco.json", [=[{"images": [{"id": 1, "file_name": "images/train/a.jpg", "height": 48, "width": 64}],
  "categories": [{"id": 3, "name": "moon"}], "annotations": [
  {"id": 1, "image_id": 1, "category_id": 3, "bbox": [4, 6, 26, 22], "segmentation": [[4, 6, 30, 6, 17, 28]]},
  {"id": 2, "image_id": 1, "category_id": 3, "bbox": [2, 4, 1, 9], "iscrowd": 1,
   "segmentation": {"size": [48, 64], "counts": [100, 9, 2963]}}]}]=])

add("effects", function()
  local drawn = F.draw_text(F.draw_polygons(picture, { { 1, 1 }, { 60, 9 }, { 20, 40 } }), "moon", { 2, 2 })
  drawn = F.draw_circles(F.draw_lines(drawn, md.rand(40, 4) * 64), md.rand(3, 2) * 48, 9, "gray")
  local closed = F.morphology(F.erode(drawn, 5, "ellipse"), "close", 4)
  return total(closed, md.smooth_noise({ 2, 48, 64 }, 9, 3), closed:max(1))
end)

add("expressions", function()
  local x, y = md.coordinates(picture)
  local v = (F.horizontal_flip(picture) / 255) ^ 2.2 + md.randn(48, 64)
  for _ = 1, 9 do v = v + md.ones { 48, 64 } end -- more inputs than a step has
  return total(md.stack { md.where(x:lt(y), v[1], 0), v[2]:sqrt():nan_to_num(), v[3] }:to("uint8"))
end)

add("ordering tables", function()
  local set, list, sum = {}, {}, 0
  for i = 1, 80 do
    set[{ i }] = i * 37 % 80
    if i == 20 then next(set) end -- so that the later keys are appended to a walk
  end
  for _, value in pairs(set) do list[#list + 1] = value end
  table.sort(list, function(a, b) return a % 7 < b % 7 end)
  for _, value in ipairs(list) do sum = sum * 31 + value end
  return sum
end)

add("decoding", function()
  local jpeg = folder .. "/images/train/a.jpg"
  return total(md.read_image(jpeg), F.crop(md.read_image(jpeg, { lazy = true }), 9, 17, 20, 30),
    md.read_image(folder .. "/images/train/b.png"))
end)

add("writing", function()
  md.write_image(F.horizontal_flip(picture), folder .. "/out.jpg")
  md.write_image(picture, folder .. "/out.png")
  md.save(picture, folder .. "/out.npy")
  return total(md.read_image(folder .. "/out.jpg"), md.read_image(folder .. "/out.png"), md.load(folder .. "/out.npy"))
end)

add("tensors", function()
  local t = md.arange(24):reshape { 2, 3, 4 }
  local copy = t:clone()
  copy[copy:gt(20)] = 0
  copy[{ {}, { 1, 2 } }]:mul_(2)
  return total(md.cat { t, copy }, (t:sort(-1)), md.where(t:lt(5), t, copy), t:permute(3, 1, 2):sum(1),
    picture:map(math.sqrt))
end)

local pixels = T.Compose {
  T.RandomResizedCrop(32), T.ColorJitter(0.3, 0.3, 0.3, 0.1), T.GaussianBlur(5), T.RandomEqualize(1), T.JPEG(60),
  T.RandomRotation(30, "bilinear"), T.RandomErasing(1), T.ToDtype("float32", true), T.Normalize(0.5, 0.2),
}
add("a recipe for pictures", function() return total((pixels(picture, 3))) end)

local objects = T.Compose {
  T.RandomHorizontalFlip(1), T.RandomAffine { degrees = 20, scale = { 1.2, 1.5 } },
  function(image, target) return image, md.select_instances(target, F.box_area(target.boxes):ge(4)) end,
  T.SanitizeBoundingBoxes(), T.ToMasks(), T.Resize { 24, 24 },
}
local opened = md.dataset(yolo)
add("a recipe for objects", function()
  local image, target = objects(opened:get(1))
  return total(image, target.boxes, target.labels, target.masks)
end)

for _, path in ipairs { coco, yolo } do
  add("opening " .. path:match("[^/]+$"), function()
    local image, target = md.dataset(path):get(1)
    return total(image, target.boxes, target.labels)
  end)
end

local function open_loader()
  return md.loader(opened, { batch_size = 2, workers = 1, cache = "1M", collate = "pad",
    recipe_source = "return require('moondog').transforms.Resize { 16, 16 }",
    batch_recipe_source = "return function(images, target) return images + 1, target end" })
end

-- After a failure, the same loader must give a whole epoch.
add("a loader's epoch", function()
  local loader <close> = uncounted(open_loader)
  local function epoch()
    local sum = 0
    for images, target in loader:batches() do sum = sum + total(images, target.boxes) end
    return sum
  end
  local ok, result = pcall(epoch)
  if ok then return result end
  uncounted(function()
    loader:set_epoch(5)
    if not pcall(epoch) then os.exit(1) end
  end)
  error(result, 0)
end)

add("opening a loader", function()
  local loader <close> = open_loader()
  return #loader
end, 97)

return scenarios
