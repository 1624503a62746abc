-- Transforms that hide parts of a picture.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local kinds = require "moondog.kinds"
local numbers = require "moondog.numbers"
local query = require "moondog.query"
local random = require "moondog.random"
local sometimes = require "moondog.transforms.sometimes"

local per_channel = kinds.one_or_more(kinds.number())

--- A number, a list with one for each channel, or one of `words`.
---@param words string[]
---@return moondog.Kind
local function values_or(words)
  local word = kinds.choice("value", words)
  return {
    type = per_channel.type .. "|" .. word.type,
    check = function(value, who) return (type(value) == "string" and word or per_channel).check(value, who) end,
  }
end

---@param who string
---@param name string
---@param values number[]|string
---@param channels integer
local function check_count(who, name, values, channels)
  if type(values) == "table" and #values ~= 1 and #values ~= channels then
    args.fail(who, "%s has %d values for %d channels", name, #values, channels)
  end
end

--- Standard normal float32 values for a rectangle.
---@param hole table
---@return moondog.Tensor
local function normal_values(hole)
  local zeros = {}
  for c = 1, hole.channels do zeros[c] = { { 0.0 } } end
  return F.gaussian_noise(F.crop(core.tensor(zeros), 0, 0, hole.height, hole.width), 0, 1, false, hole.seed)
end

sometimes {
  name = "RandomErasing",
  summary = "Overwrites a random rectangle of pictures, by chance. Labels stay as they are.",
  example = "T.RandomErasing { p = 0.25, value = 114 }",
  args = {
    { "p", kinds.probability, default = 0.5, doc = "the chance that it acts" },
    { "scale", kinds.range(kinds.number(0, 1)), default = { 0.02, 0.33 }, doc = "the rectangle's share of the area" },
    { "ratio", kinds.range(kinds.positive), default = { 0.3, 3.3 }, doc = "the rectangle's height over its width" },
    {
      "value", values_or { "random" }, default = 0,
      doc = 'one for all channels, one for each, or "random" for standard normal noise, which suits normalized pictures',
    },
    { "inplace", kinds.boolean, default = false, doc = "writes the result into the input" },
  },
  make_params = function(self, leaves)
    local channels, height, width = query.dimensions("RandomErasing", leaves)
    check_count("RandomErasing", "value", self.value, channels)
    for _ = 1, 10 do
      local area, ratio = height * width * random.within(self.scale), random.log_within(self.ratio)
      local h, w = numbers.round(math.sqrt(area * ratio)), numbers.round(math.sqrt(area / ratio))
      if h < height and w < width then
        return h > 0 and w > 0 and {
          top = random.integer(0, height - h), left = random.integer(0, width - w), height = h, width = w,
          channels = channels, seed = self.value == "random" and random.seed() or nil,
        }
      end
    end
    return false
  end,
  transform = function(self, leaf, hole)
    local values = hole.seed and normal_values(hole) or self.value
    return F.erase(leaf, hole.top, hole.left, hole.height, hole.width, values, self.inplace)
  end,
}
