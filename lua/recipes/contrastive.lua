-- Several views of each picture, as SimCLR makes them, for (image) or (image, label).
-- A loader gets a list of views in the picture's place. As a picture, they stand side by side.
local md = require "moondog"
local T = md.transforms

local p = md.parameters {
  size = 224,
  views = 2,
  scale = { 0.08, 1 }, -- the crop's share of the area
  strength = 1, -- of the changes of colour
  blur = 0.5,
  mean = { 0.485, 0.456, 0.406 },
  std = { 0.229, 0.224, 0.225 },
}

local s = p.strength
local side = type(p.size) == "table" and p.size[1] or p.size

local make_view = T.Compose {
  T.RandomResizedCrop(p.size, { scale = p.scale }),
  T.RandomHorizontalFlip(),
  T.RandomApply { T.ColorJitter(0.8 * s, 0.8 * s, 0.8 * s, 0.2 * s), p = 0.8 },
  T.RandomGrayscale(0.2),
  T.RandomApply { T.GaussianBlur(side // 20 * 2 + 1, { sigma = { 0.1, 2 } }), p = p.blur },
  T.ToModelInput(p.mean, p.std),
}

local function make_views(image)
  local views = {}
  for i = 1, p.views do views[i] = make_view(image) end
  return md.context().output == "pictures" and md.Image(md.cat(views, -1)) or views
end

local replace_by_views = T.Lambda(make_views, "Image")

return function(image, ...)
  local label = ...
  assert(label == nil or type(label) == "number", "boxes and masks cannot follow several views: give only the pictures")
  return replace_by_views(image, ...)
end
