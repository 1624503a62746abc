-- Haematoxylin and eosin, the two stains of most tissue slides.
--
-- By the law of Beer and Lambert, a pixel's optical density is the sum of each stain's colour times its amount. So
-- a pair of stains is two rows of three densities, for red, green and blue.
local F = require "moondog.functional"
local args = require "moondog.args"
local channels = require "moondog.tensor.channels"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local levels = require "moondog.tensor.levels"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local shares = require "moondog.tensor.shares"
local valid = require "moondog.args.validators"

local PRESET_NAMES = { "ruifrok", "macenko", "standard", "high_contrast", "h_heavy", "e_heavy", "dark", "light" }
local PRESETS = {
  ruifrok = { { 0.64421, 0.71656, 0.26684 }, { 0.09279, 0.95411, 0.28311 } },
  macenko = { { 0.5626, 0.7201, 0.4062 }, { 0.2159, 0.8012, 0.5581 } },
  standard = { { 0.65, 0.70, 0.29 }, { 0.07, 0.99, 0.11 } },
  high_contrast = { { 0.55, 0.88, 0.11 }, { 0.12, 0.86, 0.49 } },
  h_heavy = { { 0.75, 0.61, 0.32 }, { 0.04, 0.93, 0.36 } },
  e_heavy = { { 0.60, 0.75, 0.28 }, { 0.17, 0.95, 0.25 } },
  dark = { { 0.78, 0.55, 0.28 }, { 0.09, 0.97, 0.21 } },
  light = { { 0.57, 0.71, 0.38 }, { 0.15, 0.89, 0.42 } },
}

local TINY = 1e-6
local LEAST_TISSUE_DENSITY, MOST_TISSUE_LUMA = 0.05, 0.85
-- Stains are estimated from a grid of at most so many pixels a side, which keeps the cost apart from a slide's size.
local SURVEY_SIDE = 96

---@param frame moondog.Tensor
---@return moondog.Tensor
local function density_of(frame) return -frame:clamp_min(TINY):log() end

---@param a number[]
---@param b number[]
---@return number
local function dot(a, b) return a[1] * b[1] + a[2] * b[2] + a[3] * b[3] end

--- By method: the stains of 3 x N densities, or nothing if there is no tissue.
---@type table<string, fun(densities: moondog.Tensor): number[][]?>
local ESTIMATES = {}

-- Macenko and others: the densities lie in a plane, and the stains are their outermost directions in it.
function ESTIMATES.macenko(densities)
  local tissue = densities[{ {}, densities:gt(LEAST_TISSUE_DENSITY):any(1) }]
  if tissue:size(2) == 0 then return nil end
  local axes = channels.principal_axes(tissue:unsqueeze(2))
  local plane = core.tensor { axes[1], axes[2] }
  local along, across = plane:matmul(tissue):unbind()
  local angles = across:atan2(along):sort()
  local outliers = #angles // 100
  local outermost = core.tensor { angles[1 + outliers], angles[-1 - outliers] }
  return core.tensor_functions.stack({ outermost:cos(), outermost:sin() }, 2):matmul(plane):tolist()
end

-- Vahadane and others: amounts and stains are the two factors of the densities that have no negative values. The
-- updates are those of Lee and Seung.
function ESTIMATES.vahadane(densities)
  local stains = core.tensor(PRESETS.ruifrok)
  local amounts, pixels = stains:matmul(densities):clamp_min(TINY), densities:t():contiguous()
  for _ = 1, 100 do
    amounts = amounts * stains:matmul(densities) / (stains:matmul(stains:t()):matmul(amounts) + TINY)
    stains = stains * amounts:matmul(pixels) / (amounts:matmul(amounts:t()):matmul(stains) + TINY)
    stains = stains / stains:norm(2, 2, true):clamp_min(TINY)
  end
  return stains:tolist()
end

--- It is 0 for stains of one hue, which cannot be told apart.
---@param stains number[][]
---@return number
local function determinant(stains)
  return dot(stains[1], stains[1]) * dot(stains[2], stains[2]) - dot(stains[1], stains[2]) ^ 2
end

---@param self table
---@param picture moondog.Tensor
---@return number[][]
local function stains_of(self, picture)
  if self.method == "random_preset" then return PRESETS[PRESET_NAMES[random.integer(1, #PRESET_NAMES)]] end
  local stains
  if self.method ~= "preset" and levels.colour_count(picture) == 3 and picture:numel() > 0 then
    local height, width = F.get_size(picture)
    local survey = F.resize(picture, { math.min(height, SURVEY_SIDE), math.min(width, SURVEY_SIDE) }, "nearest-exact")
    stains = ESTIMATES[self.method](density_of(shares.of("A.HEStain", survey):clamp_max(1)):flatten(2))
  end
  return stains and determinant(stains) > 1e-4 and stains or PRESETS[self.preset or "standard"]
end

--- The matrix that takes densities to the amounts that explain them best.
---@param stains number[][]
---@return number[][]
local function unmixing(stains)
  local first, second = table.unpack(stains)
  local inverse = { { dot(second, second), -dot(first, second) }, { -dot(first, second), dot(first, first) } }
  return (core.tensor(inverse):matmul(core.tensor(stains)) / determinant(stains)):tolist()
end

define.effect {
  name = "HEStain",
  summary = "Parts a tissue slide into haematoxylin and eosin, and changes the amount of each. Other colours are lost.",
  args = {
    parameters.choice("method", { "random_preset", "preset", "vahadane", "macenko" },
      "the stains' colours: any preset, a given one, or an estimate from the picture"),
    {
      "preset", valid.choice("preset", PRESET_NAMES), optional = true,
      doc = 'for "preset", and for a picture without two stains to estimate; "standard" by default',
    },
    parameters.range("intensity_scale_range", valid.number(0), { 0.7, 1.3 }, "the factor of each stain's amount"),
    parameters.range("intensity_shift_range", valid.number(-1, 1), { -0.2, 0.2 }, "what is then added to it"),
    { "augment_background", valid.boolean, default = false, doc = "also stains what is brighter than 0.85 of white" },
  },
  rgb = true,
  init = function(self)
    if self.preset and self.method == "random_preset" then
      args.fail("A.HEStain", 'preset = "%s" needs method = "preset"', self.preset)
    end
  end,
  make_params = function(self, leaves)
    local scale, shift = self.intensity_scale_range, self.intensity_shift_range
    return {
      stains = stains_of(self, leaves[1]),
      scales = { random.within(scale), random.within(scale) },
      shifts = { random.within(shift), random.within(shift) },
    }
  end,
  effect = function(self, frame, params)
    local amounts = channels.mix(density_of(frame), unmixing(params.stains))
    local changed = amounts * channels.column(params.scales) + channels.column(params.shifts)
    if not self.augment_background then
      changed = changed:where(channels.mix(frame, { { 0.299, 0.587, 0.114 } }):lt(MOST_TISSUE_LUMA), amounts)
    end
    return channels.mix(changed, core.tensor(params.stains):neg():t():tolist()):exp()
  end,
}
