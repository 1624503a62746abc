-- Times one case for graphs.py: graphs.lua PICTURE SECONDS CASE. Prints its microseconds, with the result computed.
local md = require "moondog"
local F, T = md.functional, md.transforms

local SIDE = 640
local corner = { 1, 1, 1 }

local file <close> = assert(io.open(arg[1], "rb"))
local bytes = file:read "a"
local function undecoded() return md.decode_image(bytes, { lazy = true }) end

-- With the four meeting here, the first tile leaves the top left corner blank.
local mosaic = T.Mosaic(SIDE, { center_range = { 1.1, 1.1 }, fill = 114, draw = undecoded })

local image = F.resize(undecoded(), { SIDE, SIDE })
assert(image[corner])
local rows = {}
for i = 1, 8 do rows[i] = { 60 * i, 35 * i, 60 * i + 120, 35 * i + 160 } end
local boxes = md.BoundingBoxes(rows, { format = "XYXY", canvas_size = { SIDE, SIDE } })

local lens = T.Warp(function(x, y, height, width)
  local k = 0.2 + 0.1 * math.random()
  local dx, dy = x - (width - 1) / 2, y - (height - 1) / 2
  local zoom = 1 + (dx * dx + dy * dy) * (4 * k / (width ^ 2 + height ^ 2))
  return dx * zoom + (width - 1) / 2, dy * zoom + (height - 1) / 2
end)

local cases = {
  mosaic = function() return mosaic(undecoded()) end,
  corner = function() return F.crop(mosaic(undecoded()), 0, 0, 8, 8) end,
  lens = function() return (lens(image, boxes)) end,
  lens_alone = function() return lens(image) end,
}

local compute, start, count = assert(cases[arg[3]], "no such case"), os.clock(), 0
repeat
  assert(compute()[corner]) -- reading an element runs the whole plan
  count = count + 1
until os.clock() - start >= tonumber(arg[2])
print((os.clock() - start) / count * 1e6)
