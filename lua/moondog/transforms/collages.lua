-- Transforms that make one sample out of several. All pixels and labels go through `F` and `md.concat_instances`.
local F = require "moondog.functional"
local T = require "moondog.transforms.namespace"
local args = require "moondog.args"
local collage_checks = require "moondog.sample.collage_checks"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local derived = require "moondog.sample.derived"
local fill = require "moondog.args.fill"
local instances = require "moondog.sample.instances"
local joining = require "moondog.transforms.joining"
local random = require "moondog.pipeline.random"
local recipe = require "moondog.recipe"
local rounding = require "moondog.pipeline.rounding"
local sample = require "moondog.sample"
local valid = require "moondog.args.validators"

local reopen, set, size_of = joining.reopen, joining.set, joining.size_of
local zeros = core.tensor_functions.zeros

--- The largest size within `room` that has the proportions of the sample.
---@param who string
---@param opened moondog.Sample
---@param room integer[]
---@return integer[]
local function fitted_size(who, opened, room)
  local height, width = size_of(who, opened)
  local scale = math.min(room[1] / height, room[2] / width)
  return { math.max(rounding.round(height * scale), 1), math.max(rounding.round(width * scale), 1) }
end

--- Resizes all of a sample, and puts its corner at (top, left) of a new canvas.
---@param self table
---@param opened moondog.Sample
---@param size integer[]
---@param top integer
---@param left integer
---@param canvas integer[]
local function place(self, opened, size, top, left, canvas)
  local padding = { left, top, canvas[2] - left - size[2], canvas[1] - top - size[1] }
  joining.move(opened, function(leaf) return F.pad(F.resize(leaf, size), padding, fill.of(self.fill, leaf)) end)
end

--- Brings `other` to the size of `own`, in the middle and in its own proportions.
---@param who string
---@param self table
---@param own moondog.Sample
---@param other moondog.Sample
local function match_size(who, self, own, other)
  local canvas = { size_of(who, own) }
  local size = fitted_size(who, other, canvas)
  place(self, other, size, (canvas[1] - size[1]) // 2, (canvas[2] - size[2]) // 2, canvas)
end

--- `spec.others` samples are drawn. `spec.choose(self)` makes the transform's own draws, and
--- `spec.merge(self, all, params)` changes the sample and the others before their objects are joined.
---@param spec table
local function collage(spec)
  local who = spec.name
  table.move({
    fill.declaration,
    { "p", valid.probability, default = 1, doc = "the chance that it acts" },
    { "pre_transform", valid.callable, optional = true, doc = "is run on each drawn sample first" },
    { "draw", valid.callable, optional = true, doc = "gives another sample; by default `md.context().draw`" },
  }, 1, 4, #spec.args + 1, spec.args)
  spec.geometric = true
  function spec.make_params(self)
    if not random.chance(self.p) then return false end
    local params, length = spec.choose(self), not self.draw and recipe.context().length
    params.indices = {}
    if length then
      for i = 1, spec.others do params.indices[i] = random.integer(1, length) end
    end
    return params
  end
  function spec.forward(self, own, params)
    collage_checks.refuse_class_label(who, own)
    local all = { own }
    for i = 1, spec.others do all[i + 1] = joining.draw_other(who, self, params.indices[i]) end
    joining.match(who, all, "Drawn samples are untransformed: repeat the earlier steps in pre_transform")
    spec.merge(self, all, params)
    joining.join_objects(who, all)
  end
  define(spec)
end

collage {
  name = "Mosaic",
  summary = "Sets the sample and three others around a random point, on a canvas of twice `size`.",
  example = "T.Mosaic(32, { fill = 114, draw = function() return image, target end })",
  args = {
    { "size", valid.size, default = 640, doc = "the height and width that each picture is resized to fit" },
    {
      "center_range", valid.range(valid.number(0, 2)), default = { 0.5, 1.5 },
      doc = "where the four meet, in multiples of `size`",
    },
  },
  others = 3,
  choose = function(self)
    return {
      y = math.floor(random.within(self.center_range) * self.size[1]),
      x = math.floor(random.within(self.center_range) * self.size[2]),
    }
  end,
  merge = function(self, all, centre)
    local canvas = { 2 * self.size[1], 2 * self.size[2] }
    for quarter, opened in ipairs(all) do
      local size = fitted_size("Mosaic", opened, self.size)
      local top, left = centre.y - (quarter <= 2 and size[1] or 0), centre.x - (quarter % 2 == 1 and size[2] or 0)
      place(self, opened, size, top, left, canvas)
      local y, x = math.max(top, 0), math.max(left, 0)
      local height, width = math.min(top + size[1], canvas[1]) - y, math.min(left + size[2], canvas[2]) - x
      if quarter > 1 and height > 0 and width > 0 then
        joining.combine_layers(all[1], opened, function(mine, theirs)
          return F.paste(mine, F.crop(theirs, y, x, height, width), y, x)
        end)
      end
    end
  end,
}

collage {
  name = "DetectionMixUp",
  summary = "Blends the picture with another sample's, which is fitted to it, and keeps the objects of both.",
  example = "T.DetectionMixUp { p = 0.1, draw = function() return image, target end }",
  args = {
    { "alpha", valid.positive, default = 32, doc = "the weight is drawn from Beta(alpha, alpha); larger is more even" },
  },
  others = 1,
  choose = function(self) return { weight = random.dirichlet(self.alpha, 2)[1] } end,
  merge = function(self, all, params)
    match_size("DetectionMixUp", self, all[1], all[2])
    joining.combine_layers(all[1], all[2], function(mine, theirs)
      if core.type(mine) == "Mask" then
        args.fail("DetectionMixUp", "a semantic mask cannot hold two classes in one pixel, got %s", core.describe(mine))
      elseif core.traits.map[core.type(mine)] then
        args.fail("DetectionMixUp", "a map cannot hold two scenes in one pixel, got %s", core.describe(mine))
      end
      return F.blend(mine, theirs, params.weight)
    end)
  end,
}

---@param opened moondog.Sample
---@return moondog.Tensor masks, integer slot
local function masks_of(opened)
  return instances.need("CopyPaste", opened, "Mask", "masks")
end

--- For each object its rows and columns, as an index, and its pixels there; or `false` if it has none.
--- Most of a mask is blank, so work on these parts is many times cheaper.
---@param masks moondog.Tensor
---@return (false|{ window: integer[][], pixels: moondog.Tensor })[]
local function parts_of(masks)
  local parts = {}
  for i, box in ipairs(F.masks_to_boxes(masks):to("int64"):tolist()) do
    local window = { { box[2] + 1, box[4] }, { box[1] + 1, box[3] } }
    parts[i] = box[3] > 0 and { window = window, pixels = masks[i][window]:ne(0) }
  end
  return parts
end

---@param opened moondog.Sample
---@param keep boolean[]
local function keep_objects(opened, keep)
  instances.select(instances.fields("CopyPaste", opened, { instances.default_labels(opened) }), core.tensor(keep))
  reopen(opened, sample.close(opened))
end

--- A covered point keeps its place, and gets COCO's visibility for "labelled but hidden".
---@param points moondog.Tensor
---@param cover moondog.Tensor
---@return moondog.Tensor
local function hide_points(points, cover)
  if points.shape[points.ndim] ~= 3 then return points end
  local height, width = F.get_size(points)
  local rows = points:as_tensor():reshape { -1, 3 }:clone()
  for i, row in ipairs(rows:tolist()) do
    local on_canvas = row[1] >= 0 and row[1] <= width and row[2] >= 0 and row[2] <= height
    if row[3] > 1 and on_canvas
      and cover[{ math.min(math.floor(row[2]) + 1, height), math.min(math.floor(row[1]) + 1, width) }] then
      rows[{ i, 3 }] = 1
    end
  end
  return core.wrap(rows:reshape(points.shape), points)
end

--- Takes `cover` out of the sample's objects, and drops those that it hides whole.
---@param opened moondog.Sample
---@param cover moondog.Tensor H x W
local function hide(opened, cover)
  local masks = masks_of(opened)
  local objects, shares, keep = derived.survey(opened), {}, {}
  for i, part in ipairs(parts_of(masks)) do
    shares[i] = part and 1 - (part.pixels & cover[part.window]):sum() / part.pixels:sum() or 1
    keep[i] = shares[i] > 0
  end
  for slot, leaf in ipairs(opened.leaves) do
    if opened.types[slot] == "KeyPoints" then
      set(opened, slot, hide_points(leaf, cover))
    elseif opened.types[slot] == "Mask" and not leaf.semantic then
      set(opened, slot, F.paste(leaf, zeros(cover.shape, { dtype = leaf.dtype }), 0, 0, cover))
    end
  end
  local boxes, slot = instances.find(opened, "BoundingBoxes", "boxes")
  if boxes then
    boxes = F.refit_bounding_boxes(boxes, (masks_of(opened)))
    local histories = core.internal.box_history(boxes)
    for i, share in ipairs(shares) do histories[{ i, 1 }] = histories[{ i, 1 }] * share end
    set(opened, slot --[[@as integer]], core.internal.with_box_history(boxes, histories))
  end
  derived.refresh(objects)
  keep_objects(opened, keep)
end

---@param opened moondog.Sample
local function rasterise(opened)
  reopen(opened, T.ToMasks()(sample.close(opened)))
end

collage {
  name = "CopyPaste",
  summary = "Pastes objects of another sample over this one. What they hide leaves the masks, and the boxes are "
    .. "refitted. Polygons become masks.",
  example = "T.CopyPaste { p = 0.5, draw = function() return image, target end }",
  args = {
    { "fraction", valid.probability, default = 0.5, doc = "the chance of each object to be pasted; one always is" },
  },
  others = 1,
  choose = function() return {} end,
  after_skip = function(self, own)
    if self.p > 0 then rasterise(own) end -- or the fields of a sample would depend on a draw
  end,
  merge = function(self, all)
    local own, other = all[1], all[2]
    match_size("CopyPaste", self, own, other)
    for _, opened in ipairs(all) do rasterise(opened) end
    local parts, chosen, candidates = parts_of((masks_of(other))), {}, {}
    for i, part in ipairs(parts) do
      chosen[i] = part and random.chance(self.fraction)
      if part then candidates[#candidates + 1] = i end
    end
    if #candidates > 0 then chosen[candidates[random.integer(1, #candidates)]] = true end
    keep_objects(other, chosen)
    if #candidates == 0 then return end
    local cover = zeros({ size_of("CopyPaste", own) }, { dtype = "bool" })
    for i, part in ipairs(parts) do
      if part and chosen[i] then cover[part.window] = cover[part.window] | part.pixels end
    end
    joining.combine_layers(own, other, function(mine, theirs) return F.paste(mine, theirs, 0, 0, cover) end)
    hide(own, cover)
  end,
}
