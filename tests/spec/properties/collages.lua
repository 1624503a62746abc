-- Makes steps of one sample out of the transforms that take several, so that the same properties hold for them.
local md = require "moondog"
local F, T = md.functional, md.transforms

local collages = {}

local function copy(target)
  local result = {}
  for name, field in pairs(target) do result[name] = field end
  return result
end

--- A sample like the given one, but of another size, black and without objects.
local function empty_like(pictures, target)
  local size = { math.random(50, 90), math.random(50, 90) }
  local function blacken(leaf) return md.wrap(md.zeros(leaf.shape, { dtype = leaf.dtype }), leaf) end
  return T.Compose { T.Resize(size), T.Lambda(blacken, "Image", "Video", "Mask") }(pictures,
    md.select_instances(target, {}))
end

--- The step gives `constructor` its sample at a random place among `count`, the others being empty.
function collages.among_empty(constructor, options, count)
  return function(pictures, target)
    local place = math.random(count)
    function options.draw()
      place = place - 1
      if place == 0 then return pictures, target end
      return empty_like(pictures, target)
    end
    return constructor(options)(options.draw())
  end
end

--- For a step that refuses semantic masks.
function collages.without_classes(step)
  return function(pictures, target)
    target = copy(target)
    target.classes = nil
    pictures, target = step(pictures, target)
    target.classes = md.Mask(target.masks:sum(1))
    return pictures, target
  end
end

--- For a step that turns polygons into masks. The key points stand in for them afterwards.
function collages.with_polygons(step)
  return function(pictures, target)
    target = copy(target)
    target.polygons = nil
    pictures, target = step(pictures, target)
    local outlines = {}
    for i, points in ipairs(target.keypoints) do outlines[i] = #points > 2 and { points } or {} end
    target.polygons = md.Polygons(outlines, { canvas_size = { F.get_size(target.boxes) } })
    return pictures, target
  end
end

return collages
