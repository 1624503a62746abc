-- timm's operations: the edit that each makes at a strength, which is its magnitude over 10.
local random = require "moondog.pipeline.random"

---@alias moondog.TimmOp fun(strength: number, self: table, height: integer, width: integer): string, number?

local timm_ops = {}

---@param amount number
---@return number
local function either_way(amount) return random.chance(0.5) and -amount or amount end

---@param bits integer
---@return string, integer
local function posterize(bits) return "Posterize", math.max(0, math.min(bits, 8)) end

---@param level integer the lowest of 0 to 255 that is inverted
---@return string, number?
local function solarize(level)
  if level > 255 then return "Identity" end
  return "Solarize", math.max(level, 0) / 255
end

---@type table<string, moondog.TimmOp>
local OPS = {
  AutoContrast = function() return "AutoContrast" end,
  Equalize = function() return "Equalize" end,
  Invert = function() return "Invert" end,
  Rotate = function(strength) return "Rotate", either_way(30 * strength) end,
  ShearX = function(strength) return "ShearX", either_way(0.3 * strength) end,
  ShearY = function(strength) return "ShearY", either_way(0.3 * strength) end,
  TranslateX = function(strength, self) return "SlideX", either_way(self.translate_const * strength) end,
  TranslateY = function(strength, self) return "SlideY", either_way(self.translate_const * strength) end,
  TranslateXRel = function(strength, self, _, width)
    return "SlideX", either_way(self.translate_pct * strength * width)
  end,
  TranslateYRel = function(strength, self, height)
    return "SlideY", either_way(self.translate_pct * strength * height)
  end,
  Posterize = function(strength) return posterize(math.floor(4 * strength)) end,
  PosterizeIncreasing = function(strength) return posterize(4 - math.floor(4 * strength)) end,
  PosterizeOriginal = function(strength) return posterize(4 + math.floor(4 * strength)) end,
  Solarize = function(strength) return solarize(math.floor(256 * strength)) end,
  SolarizeIncreasing = function(strength) return solarize(256 - math.floor(256 * strength)) end,
  SolarizeAdd = function(strength) return "SolarizeAdd", math.min(math.floor(110 * strength), 128) / 255 end,
  Desaturate = function(strength) return "Color", -math.min(0.5 + 0.5 * strength, 1) end,
  GaussianBlur = function(strength) return "Blur", 0.1 + 1.9 * math.min(strength, 1) end,
  GaussianBlurRand = function(strength) return "Blur", random.uniform(0.1, 2 * math.min(strength, 1)) end,
}
for _, name in ipairs { "Color", "Contrast", "Brightness", "Sharpness" } do
  OPS[name] = function(strength) return name, 1.8 * strength - 0.9 end
  OPS[name .. "Increasing"] = function(strength) return name, math.max(either_way(0.9 * strength), -0.9) end
end
timm_ops.OPS = OPS

--- The lists that timm chooses from unless it is told otherwise.
timm_ops.SETS = {
  plain = {
    "AutoContrast", "Equalize", "Invert", "Rotate", "Posterize", "Solarize", "SolarizeAdd", "Color", "Contrast",
    "Brightness", "Sharpness", "ShearX", "ShearY", "TranslateXRel", "TranslateYRel",
  },
  increasing = {
    "AutoContrast", "Equalize", "Invert", "Rotate", "PosterizeIncreasing", "SolarizeIncreasing", "SolarizeAdd",
    "ColorIncreasing", "ContrastIncreasing", "BrightnessIncreasing", "SharpnessIncreasing", "ShearX", "ShearY",
    "TranslateXRel", "TranslateYRel",
  },
  augmix = {
    "AutoContrast", "ColorIncreasing", "ContrastIncreasing", "BrightnessIncreasing", "SharpnessIncreasing", "Equalize",
    "Rotate", "PosterizeIncreasing", "SolarizeIncreasing", "ShearX", "ShearY", "TranslateXRel", "TranslateYRel",
  },
}

--- The edit of one operation, which is "Identity" unless its chance comes up.
---@param self table the transform
---@param name string
---@param chance number
---@param magnitude number
---@param height integer
---@param width integer
---@return moondog.Edit
function timm_ops.draw(self, name, chance, magnitude, height, width)
  if not random.chance(chance) then return { name = "Identity" } end
  if self.magnitude_std == "uniform" then
    magnitude = random.uniform(0, magnitude)
  elseif self.magnitude_std > 0 then
    magnitude = magnitude + self.magnitude_std * random.normal()
  end
  local edit = {}
  edit.name, edit.amount = OPS[name](math.max(0, math.min(magnitude, self.magnitude_max)) / 10, self, height, width)
  if self.interpolation == "random" then edit.interpolation = random.chance(0.5) and "bilinear" or "bicubic" end
  return edit
end

return timm_ops
