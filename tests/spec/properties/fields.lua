-- Random samples whose fields have known meanings, for the specs and the Python tests. It runs in the sandbox too.
--
-- Every value in a row is made from its object's number, so a row beside the wrong box shows. The fields of the whole
-- picture have two values, and many samples have two objects.
local md = require "moondog"

local fields = {}

local HEIGHT, WIDTH = 24, 40
local LABELS = { "labels", "class_labels", "category_ids", "gt_bboxes_labels", "cls", "MyLabels", "gt_classes" }
local PER_OBJECT = { "scores", "track_ids", "gt_instances_ids", "Areas", "per_instance_depth", "marked" }
local PER_PICTURE = { "orig_size", "size", "image_id", "scale_factor", "per_image_weights", "also_marked" }
local FORMS = { "list", "int64", "int32", "uint8", "float32" }

---@param seed integer
---@return fun(count: integer): integer from 1 to `count`
local function dice(seed)
  return function(count)
    seed = seed * 6364136223846793005 + 1442695040888963407
    return (seed >> 33) % count + 1
  end
end

--- Which fields the samples of one data set have, and in which forms.
function fields.layout(seed)
  local roll = dice(seed)
  local layout = { labels = LABELS[roll(#LABELS)], per_object = {}, per_picture = {}, is_one_table = roll(2) == 1 }
  layout.per_object[layout.labels] = FORMS[roll(#FORMS)]
  for i = 1, #PER_OBJECT do
    layout.per_object[PER_OBJECT[i]] = roll(2) == 1 and FORMS[roll(#FORMS)] or nil
    layout.per_picture[PER_PICTURE[i]] = roll(2) == 1 and FORMS[roll(#FORMS)] or nil
  end
  layout.has_mask = roll(2) == 1
  layout.has_maps = roll(2) == 1
  return layout
end

--- The numbers of a sample's objects, and of those whose boxes are not empty.
function fields.objects(seed, index)
  local roll, all, kept = dice(seed * 1000 + index), {}, {}
  for i = 1, ({ 0, 1, 2, 2, 3, 5 })[roll(6)] do
    all[i] = 2 * (i - 1) + roll(2) - 1
    if all[i] % 3 ~= 1 then kept[#kept + 1] = all[i] end
  end
  return all, kept
end

local function column(name, form, values, mark)
  local is_marked = name:find("marked")
  if form == "list" and not is_marked then return table.move(values, 1, #values, 1, {}) end
  local tensor = md.tensor(values, { dtype = form == "list" and "int64" or form })
  return is_marked and mark(tensor) or tensor
end

--- Gives (image, target), or one table with both. An object's number is the left edge of its box.
function fields.sample(seed, index)
  local layout, numbers, rows = fields.layout(seed), fields.objects(seed, index), {}
  for i, number in ipairs(numbers) do rows[i] = { number, 2, number + (number % 3 == 1 and 0 or 8), 12 } end
  local target = { boxes = md.BoundingBoxes(rows, { format = "XYXY", canvas_size = { HEIGHT, WIDTH } }) }
  for name, form in pairs(layout.per_object) do target[name] = column(name, form, numbers, md.PerInstance) end
  for name, form in pairs(layout.per_picture) do target[name] = column(name, form, { 70, 90 }, md.PerImage) end
  target.mask = layout.has_mask and md.Mask(md.ones({ 1, HEIGHT, WIDTH }, { dtype = "uint8" })) or nil
  if layout.has_maps then -- of two planes, as many as there often are objects
    local planes = md.ones { 2, HEIGHT, WIDTH }
    target.heat, target.motion = md.DenseMap(planes), md.OpticalFlow(planes)
  end
  local image = md.Image(md.zeros({ 3, HEIGHT, WIDTH }, { dtype = "uint8" }))
  if not layout.is_one_table then return image, target end
  target.image = image
  return target
end

return fields
