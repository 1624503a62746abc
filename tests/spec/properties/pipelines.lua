-- Random pipelines of all transforms over random samples. What they do depends on the seed alone.
local md = require "moondog"
local steps = require "properties.steps"
local F = md.functional

local pipelines = {}

-- These need a batch or a data set, or do not give back one picture and its target.
local APART = {
  FiveCrop = true, TenCrop = true, CutMix = true, MixUp = true, Restructure = true, LinearTransformation = true,
  ToRotatedBoxes = true,
}

pipelines.NAMES = steps.names(APART)

local function random_picture(height, width)
  local shape = steps.pick { { 3 }, { 3 }, { 3 }, { 3 }, { 1 }, { 2, 3 } }
  local kind = #shape == 2 and md.Video or md.Image
  table.move({ height, width }, 1, 2, #shape + 1, shape)
  local dtype = steps.pick { "uint8", "uint8", "uint8", "uint8", "float32", "float32", "float16", "uint16" }
  return F.to_dtype(kind(md.rand(shape)), dtype, true):clone()
end

--- A picture and a target with `count` objects.
function pipelines.sample(count)
  local height, width = math.random(33, 75), math.random(33, 75)
  local canvas_size, boxes, points, outlines = { height, width }, {}, {}, {}
  for i = 1, count do
    local x, y = math.random() * (width - 20), math.random() * (height - 20)
    boxes[i], points[i] = { x, y, x + 19, y + 17 }, { { x + 3, y + 9, 2 }, { x + 12, y + 4, 1 } }
    outlines[i] = { { { x, y }, { x + 19, y + 5 }, { x + 8, y + 17 } } }
  end
  return random_picture(height, width), {
    boxes = md.BoundingBoxes(boxes, { format = "XYXY", canvas_size = canvas_size }),
    labels = md.arange(count),
    masks = md.Mask(md.rand { count, height, width }:gt(0.5):to(steps.pick { "uint8", "bool" })),
    classes = md.Mask((md.rand(canvas_size) * 5):to(steps.pick { "uint8", "int32", "int64" })),
    keypoints = md.KeyPoints(md.tensor(points, { dtype = "float32" }):reshape { count, 2, 3 },
      { canvas_size = canvas_size }),
    polygons = md.Polygons(outlines, { canvas_size = canvas_size }),
  }
end

--- Runs the transform `name` among a few others, without reading any pixels. A step that refuses what the ones
--- before it made is left out. Gives the sample, and the names of the steps that ran.
function pipelines.run(name, picture, target)
  local chosen, ran = {}, {}
  for i = 1, math.random(1, 5) do chosen[i] = steps.pick(pipelines.NAMES) end
  table.insert(chosen, math.random(#chosen + 1), name)
  for _, step in ipairs(chosen) do
    local ok, new_picture, new_target = pcall(steps.make(step), picture, target)
    if ok then picture, target, ran[#ran + 1] = new_picture, new_target, step end
  end
  return picture, target, ran
end

--- Saves the results of `rounds` pipelines for each transform in `folder`, and prints a line for each file.
function pipelines.save(folder, rounds, seed)
  for i = 1, rounds * #pipelines.NAMES do
    steps.seed(seed + i)
    local picture, target, ran = pipelines.run(pipelines.NAMES[i % #pipelines.NAMES + 1], pipelines.sample(2))
    for part, tensor in ipairs { picture, target.masks, target.classes } do
      md.save(tensor, ("%s/%d-%d.npy"):format(folder, seed + i, part))
      print(("%d-%d.npy %s"):format(seed + i, part, table.concat(ran, " ")))
    end
  end
end

return pipelines
