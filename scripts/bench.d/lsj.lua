-- The moondog side of lsj.py: moondog lsj.lua FOLDER FORM SECONDS prints the CPU seconds for one sample.
local md = require "moondog"

local folder, form, seconds = arg[1], arg[2], tonumber(arg[3])
local recipe = dofile((arg[0]:match(".*/") or "") .. "../../lua/recipes/lsj.lua")

local image = md.Image(md.load(folder .. "/image.npy"))
local on_canvas = { canvas_size = { md.functional.get_size(image) } }
local rings = {}
for i, ring in ipairs(md.load(folder .. "/rings.npy")) do rings[i] = { ring } end
local polygons = md.Polygons(rings, on_canvas)
local target = { boxes = md.functional.polygons_to_boxes(polygons), labels = md.arange(#rings) }
target[form] = form == "masks" and md.Mask(md.load(folder .. "/masks.npy")) or polygons

--- Reading one element computes all of a tensor.
local function run()
  local picture, result = recipe(image, target)
  return picture[{ 1, 1, 1 }], #result.masks > 0 and result.masks[{ 1, 1, 1 }]
end

md.seed(1)
run()
local start, count = os.clock(), 0
repeat
  run()
  count = count + 1
until os.clock() - start >= seconds
print((os.clock() - start) / count)
