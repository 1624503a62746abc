-- Classes, shapes and masks in the terms of a record.
local fault = require("moondog.records.faults").public
local native = require("moondog.core").records
local path = require("moondog.records.paths").public

local public = {}

--- The labels by name of the first folder that has a list of classes, such as classes.txt; or nil.
---@param first integer the label of the first class
---@param ... string folders
---@return table<string, integer>?
function public.read_classes(first, ...)
  for _, folder in ipairs { ... } do
    local labels = {}
    for label, name in pairs(native.read_classes(path.full_path(folder), first)) do
      labels[name] = math.min(label, labels[name] or label)
    end
    if next(labels) then return labels end
  end
end

--- A box from its left, top, width and height.
---@param x any
---@param y any
---@param width any
---@param height any
---@return number[]
function public.box_at(x, y, width, height)
  x, y = fault.number(x, "the box's x"), fault.number(y, "the box's y")
  return { x, y, x + fault.number(width, "the box's width"), y + fault.number(height, "the box's height") }
end

--- A box from its centre, width and height.
---@param x any
---@param y any
---@param width any
---@param height any
---@return number[]
function public.box_around(x, y, width, height)
  width, height = fault.number(width, "the box's width"), fault.number(height, "the box's height")
  return public.box_at(fault.number(x, "the box's x") - width / 2, fault.number(y, "the box's y") - height / 2, width,
    height)
end

--- An ellipse as a polygon that strays from it by a tenth of a pixel at most.
---@param x number
---@param y number
---@param radius_x number
---@param radius_y number
---@param degrees? number clockwise
---@return number[]
function public.ellipse(x, y, radius_x, radius_y, degrees)
  local radius = math.max(math.abs(radius_x), math.abs(radius_y))
  local corners = 4 * math.ceil(math.min(math.max(math.pi * math.sqrt(5 * radius) / 4, 4), 256))
  local sine, cosine, polygon = math.sin(math.rad(degrees or 0)), math.cos(math.rad(degrees or 0)), {}
  for i = 1, corners do
    local u, v = radius_x * math.cos(2 * math.pi * i / corners), radius_y * math.sin(2 * math.pi * i / corners)
    polygon[2 * i - 1], polygon[2 * i] = x + u * cosine - v * sine, y + u * sine + v * cosine
  end
  return polygon
end

--- Adds `length` pixels, which are set or not, to the `counts` of run lengths.
---@param counts integer[]
---@param is_set boolean
---@param length integer
function public.add_run(counts, is_set, length)
  if #counts == 0 then counts[1] = 0 end
  if (#counts % 2 == 0) == is_set then counts[#counts] = counts[#counts] + length else counts[#counts + 1] = length end
end

--- Gives an object the joint `name`. A name that is new to the list `joints` is added to it.
---@param object moondog.Object
---@param joints string[]
---@param name string|number
---@param point number[]
function public.add_joint(object, joints, name, point)
  local position = 1
  while joints[position] and joints[position] ~= tostring(name) do position = position + 1 end
  joints[position], object.keypoints = tostring(name), object.keypoints or {}
  for i = #object.keypoints + 1, position do object.keypoints[i] = { 0, 0, 0 } end
  if object.keypoints[position][3] ~= 0 then fault.fail(nil, 'an object has two points called "%s"', name) end
  object.keypoints[position] = point
end

--- Text that stands for a number or a boolean as that, and any other as it is.
---@param text string
---@return string|number|boolean
function public.typed(text)
  if text == "true" or text == "false" then return text == "true" end
  return text:find("^%-?[%d.]+$") and not text:find("^0%d") and #text < 18 and tonumber(text) or text
end

local DIGITS = {}
for value, digit in ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"):gmatch("()(.)") do
  DIGITS[digit:byte()] = value - 1
end

---@param text string
---@return string
function public.from_base64(text)
  local digits = text:gsub("[%s=]", "")
  if digits:find("[^A-Za-z0-9+/]") then error("a picture within it is not valid base64", 0) end
  local padding = -#digits % 4
  local bytes = (digits .. ("A"):rep(padding)):gsub("....", function(group)
    local a, b, c, d = group:byte(1, 4)
    return (">I3"):pack(DIGITS[a] << 18 | DIGITS[b] << 12 | DIGITS[c] << 6 | DIGITS[d])
  end)
  return bytes:sub(1, #bytes - padding)
end

return { public = public }
