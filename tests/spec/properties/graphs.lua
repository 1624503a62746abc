-- Random graphs of steps: pictures that are cropped, padded, pasted and blended, and read by several steps each.
local md = require "moondog"
local F = md.functional

local graphs = {}

local random = math.random

local function pick(list) return list[random(#list)] end

local function noise(shape, dtype)
  local values = md.rand(shape)
  return dtype == "float32" and values or (values * 256):to(dtype)
end

--- A source of any kind: a file that is not decoded, pixels, or pixels that are not planar.
local function source(kind)
  local height, width, choice = random(20, 150), random(20, 400), random(3)
  local picture
  if kind.frames then
    picture = md.Video(noise({ kind.frames, 3, height, width }, kind.dtype))
  elseif choice == 1 then
    picture = F.to_dtype(md.read_image("examples/shapes/images/night_1.jpg", { lazy = true }), kind.dtype, true)
  elseif choice == 2 then
    picture = md.Image(noise({ 3, height, width }, kind.dtype))
  else
    picture = md.Image(noise({ height, width, 3 }, kind.dtype):permute(3, 1, 2))
  end
  return picture:to(kind.device)
end

--- `other` at the size of `picture`, by a crop that may overhang or by a resize.
local function fitted(other, picture)
  local height, width = F.get_size(picture)
  if random(2) == 1 then return F.resize(other, { height, width }) end
  return F.crop(other, random(-9, 9), random(-9, 9), height, width)
end

local function corner_in(picture)
  local height, width = F.get_size(picture)
  return random(-height // 2, height), random(-width // 2, width)
end

--- Random x and y in and around the picture, in the dimensions that are given.
local function points_on(picture, ...)
  local height, width = F.get_size(picture)
  local shape = { ... }
  shape[#shape + 1] = 2
  return (md.rand(shape) * 1.4 - 0.2) * md.tensor { width, height }
end

--- Each takes two earlier pictures, which may be one.
local STEPS = {
  function(a) return F.horizontal_flip(a) end,
  function(a) return F.vertical_flip(a) end,
  function(a) return F.invert(a) end,
  function(a) return F.adjust_contrast(a, 0.7) end,
  function(a) return F.gaussian_blur(F.pad(a, 3), 5, 1.2) end,
  function(a) return F.resize(a, { random(20, 150), random(20, 400) }, pick { "bilinear", "nearest" }) end,
  function(a) return F.pad(a, { random(0, 90), random(0, 90), 7, 0 }, { fill = 1 }) end,
  function(a) return F.pad(a, { random(0, 40), 5 }, { padding_mode = "edge" }) end,
  function(a) return F.affine(a, random(-30, 30), { random(-90, 90), 3 }, 0.6, { 0, 0 }, "bilinear", 1) end,
  function(a)
    local top, left = corner_in(a)
    return F.crop(a, top, left, random(20, 100), random(20, 300))
  end,
  function(a)
    local options = { width = md.rand(9) * 12, opacity = md.rand(9), softness = pick { 0, 1, 7 } }
    return F.draw_lines(a, points_on(a, 9, 3), "#ff8000", options)
  end,
  function(a) return F.draw_circles(a, points_on(a, 5), md.rand(5) * 40, "black", { width = pick { false, 3 } }) end,
  function(a) return F.draw_polygons(a, points_on(a, 2, 7), "white", { opacity = 0.6, softness = random(0, 1) }) end,
  function(a) return F.draw_text(a, "Moon\ndog", points_on(a):tolist(), { size = 40, angle = random(360) }) end,
  function(a) return F.dilate(a, { pick { 3, 20, 300 }, random(30) }) end,
  function(a) return F.erode(a, { random(12), random(12) }, "ellipse") end,
  function(a) return F.paste(a, F.invert(a), 0, 0, md.smooth_noise(a, random(2, 50), random(4)):abs()) end,
  function(a, b) return F.blend(a, fitted(b, a), 0.3) end,
  function(a, b) return F.paste(a, b, corner_in(a)) end,
  function(a, b) return F.paste(a, F.rgb_to_grayscale(b), corner_in(a)) end,
  function(a, b)
    local top, left = corner_in(a)
    return F.paste(a, b, top, left, F.rgb_to_grayscale(b):as_tensor():gt(b.dtype == "uint8" and 128 or 0.5))
  end,
  function(a)
    local top, left = corner_in(a)
    return F.erase(a, top, left, 40, 50, noise({ 3, 1, 1 }, a.dtype))
  end,
  function(a, b) return a:maximum(fitted(b, a)) end,
  function(a)
    local height, width = F.get_size(a)
    local x = md.arange(width):to("float32"):reshape { 1, width }
    local y = md.arange(height):to("float32"):reshape { height, 1 }
    return F.remap(a, (x * 0.9 + y * 0.1):to(a.device), (y + 2.5):to(a.device))
  end,
  function(a)
    local x, y = md.coordinates(a)
    local shift = random(2) == 1 and 3 * (x:hypot(y) / 7):sin() or 5 * md.smooth_noise(a, 20)
    return F.remap(a, x + shift, y - shift, { padding_mode = pick { "constant", "reflect", "wrap" } })
  end,
}

--- Gives a few results of one graph, none of them computed: mostly small parts, which see little of it.
local function build(device)
  local kind = { dtype = pick { "uint8", "uint8", "float32" }, frames = random(6) == 1 and 2, device = device }
  local nodes, results = {}, {}
  for i = 1, random(3) do nodes[i] = source(kind) end
  for _ = 1, random(2, 12) do
    nodes[#nodes + 1] = pick(STEPS)(nodes[random(math.max(#nodes - 2, 1), #nodes)], pick(nodes))
  end
  for i = 1, random(3) do
    local node = i == 1 and nodes[#nodes] or pick(nodes)
    local height, width = F.get_size(node)
    local rows, columns = random(height), pick { 1, 8, random(width) }
    results[i] = random(4) == 1 and node
      or F.crop(node, random(0, height - rows), random(0, width - columns), rows, columns)
  end
  return results
end

--- Saves the results of `count` graphs in `folder`, and prints the name of each file.
function graphs.save(folder, count, seed, device)
  for round = 1, count do
    md.seed(seed + round)
    local results = build(device)
    -- Steps that nothing reads count as readers until they are collected. Both states must give the same.
    if round % 4 > 0 then collectgarbage() end
    for i, result in ipairs(results) do
      local name = ("%d-%d.npy"):format(seed + round, i)
      md.save(result:to("cpu"), folder .. "/" .. name)
      print(name)
    end
  end
end

return graphs
