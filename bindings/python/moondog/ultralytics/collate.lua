-- A batch recipe that puts (images, targets) into the form that Ultralytics' losses take.
local md = require "moondog"
local T, F = md.transforms, md.functional

local p = md.parameters { task = "detect", joints = 0, mask_ratio = 4, overlap_mask = true, bgra = false }

local to_rotated = T.ToRotatedBoxes()

--- The longer side is the width, and the angle is clockwise, in radians from -pi/4 to below 3 pi/4.
---@param boxes moondog.Tensor
---@return moondog.Tensor
local function oriented_rows(boxes)
  local x, y, a, b, degrees = F.convert_bounding_box_format(boxes, { new_format = "CXCYWHR" })
    :as_tensor():float():unbind(2)
  degrees = (a:lt(b):float() * 90 - degrees + 45) % 180 - 45
  return md.stack({ x, y, a:maximum(b), a:minimum(b), degrees:deg2rad() }, 2)
end

---@param target table
---@param height integer
---@param width integer
---@return moondog.Tensor rows the centre and the size as shares of the picture, and any angle
local function box_rows(target, height, width)
  local scale = { width, height, width, height, p.task == "obb" and 1 or nil }
  local rows = p.task == "obb" and oriented_rows(to_rotated(target).boxes)
    or F.convert_bounding_box_format(target.boxes, { new_format = "CXCYWH" }):as_tensor():float()
  return rows / md.tensor(scale):float()
end

---@param target table
---@param size integer[]
---@return moondog.Tensor masks N x H x W
local function small_masks(target, size)
  if #target.labels == 0 then return md.zeros({ 0, size[1], size[2] }, { dtype = "uint8" }) end
  if target.polygons then return F.polygons_to_masks(F.resize(target.polygons, size)):as_tensor() end
  local masks = assert(target.masks, "the task segment needs the recipe to give `polygons` or `masks`")
  return F.resize(md.Image(masks:as_tensor():byte()), size, { interpolation = "nearest-exact" }):as_tensor()
end

--- Numbers the objects from 1, with the largest first, so that a small one lies over a large one.
---@param target table
---@param size integer[]
---@return table target in that order
---@return moondog.Tensor masks N x H x W
---@return moondog.Tensor numbers H x W
local function layered(target, size)
  local masks, count = small_masks(target, size), #target.labels
  if count == 0 then return target, masks, md.zeros(size, { dtype = "int32" }) end
  local order = masks:sum { 2, 3 }:argsort(1, true, true)
  masks = masks:index_select(1, order)
  local numbers = (md.arange(count) + 1):to(count > 255 and "int32" or "uint8"):reshape { count, 1, 1 }
  return md.select_instances(target, order), masks, (masks * numbers):amax(1):int()
end

---@param targets table a list for each field
---@param i integer
---@return table
local function target_of(targets, i)
  local target = {}
  for _, name in ipairs { "boxes", "labels", "polygons", "masks", "keypoints" } do
    target[name] = targets[name] and targets[name][i] or nil
  end
  return target
end

return function(images, targets)
  assert(type(targets) == "table" and targets.boxes and targets.labels,
    "the recipe must give a picture, and a target with `boxes` and `labels`")
  local height, width = F.get_size(images)
  local small = { height // p.mask_ratio, width // p.mask_ratio }
  assert(p.task ~= "segment" or small[1] * small[2] > 0, "mask_ratio is larger than the pictures")
  local parts = { cls = {}, bboxes = {}, batch_idx = {} }
  if p.task == "segment" then parts.masks, parts.sem_masks = {}, {} end
  if p.task == "pose" then parts.keypoints = {} end

  for i = 1, #images do
    local target = target_of(targets, i)
    local count = #target.labels
    if p.task == "segment" then
      local masks, numbers
      target, masks, numbers = layered(target, small)
      local classes = md.cat { md.zeros { 1 }, target.labels:float() }
      parts.masks[i] = p.overlap_mask and numbers:unsqueeze(1) or masks
      parts.sem_masks[i] = classes:index_select(1, numbers:flatten():long() + 1):reshape { 1, small[1], small[2] }
    elseif p.task == "pose" then
      local points = count > 0 and target.keypoints:as_tensor():float() or md.zeros { 0, p.joints, 3 }
      parts.keypoints[i] = points / md.tensor { width, height, 1 }:float()
    end
    parts.cls[i] = target.labels:float():reshape { count, 1 }
    parts.bboxes[i] = box_rows(target, height, width)
    parts.batch_idx[i] = md.full({ count }, i - 1, { dtype = "float32" })
  end

  local batch = { img = p.bgra and F.permute_channels(images, { 3, 2, 1, 4 }) or images }
  for name, list in pairs(parts) do batch[name] = md.cat(list):as_tensor() end
  return md.on_purpose(batch)
end
