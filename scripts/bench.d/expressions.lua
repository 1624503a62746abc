-- Times a user's arithmetic for expressions.py: expressions.lua INPUT.npy OUTPUT.npy SECONDS EFFECT, where EFFECT is a
-- name below or a file that returns a function. Prints the microseconds for the whole picture and for a crop of 1%,
-- each with the plan built and the result computed.
local md = require "moondog"
local F = md.functional

local effects = {}

--- More contrast, and darker corners.
function effects.vignette(image)
  local height, width = F.get_size(image)
  local x, y = md.coordinates(image)
  local light = 1 - 0.8 * ((x / width - 0.5) ^ 2 + (y / height - 0.5) ^ 2)
  local v = image / 255
  return md.wrap(((v * v * (3 - 2 * v) * light):clamp(0, 1) * 255 + 0.5):to("uint8"), image)
end

--- Warm highlights and cool shadows.
function effects.split_tone(image)
  local v = image / 255
  local r, g, b = v[1], v[2], v[3]
  local gray = 0.299 * r + 0.587 * g + 0.114 * b
  local is_light = gray:gt(0.5)
  local toned = md.stack {
    md.where(is_light, r:sqrt(), 0.8 * r + 0.1 * gray),
    0.7 * g + 0.3 * gray,
    md.where(is_light, 0.8 * b + 0.1 * gray, b:sqrt()),
  }
  return md.wrap((toned:clamp(0, 1) * 255 + 0.5):to("uint8"), image)
end

--- Colour within a circle, which fades to gray outside it.
function effects.spotlight(image)
  local height, width = F.get_size(image)
  local x, y = md.coordinates(image)
  local radius = ((x / width - 0.5) ^ 2 + (y / height - 0.5) ^ 2):sqrt()
  local v = image:float()
  local gray = ((v[1] ^ 2 + v[2] ^ 2 + v[3] ^ 2) * 0.33):sqrt()
  local faded = gray + (v - gray) * (1.6 - 3 * radius):clamp(0, 1)
  return md.wrap((md.where(radius:lt(0.2), v, faded) + 0.5):to("uint8"), image)
end

local image, seconds, effect = md.Image(md.load(arg[1])), tonumber(arg[3]), effects[arg[4]] or dofile(arg[4])
local height, width = F.get_size(image)
local corner = { 1, 1, 1 }

local function microseconds(compute)
  local start, count = os.clock(), 0
  repeat
    for _ = 1, 10 do assert(compute()[corner]) end -- reading an element runs the whole plan
    count = count + 10
  until os.clock() - start >= seconds
  return (os.clock() - start) / count * 1e6
end

md.save(effect(image), arg[2])
print(microseconds(function() return effect(image) end),
  microseconds(function() return F.crop(effect(image), height // 3, width // 3, height // 10, width // 10) end))
