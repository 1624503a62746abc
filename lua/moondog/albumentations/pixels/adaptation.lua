-- Transforms that give a picture the look of a reference picture, such as one from another camera or scanner.
local F = require "moondog.functional"
local args = require "moondog.args"
local channels = require "moondog.tensor.channels"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local histogram = require "moondog.tensor.histogram"
local images = require "moondog.tensor.images"
local levels = require "moondog.tensor.levels"
local parameters = require "moondog.albumentations.parameters"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local shares = require "moondog.tensor.shares"
local spectrum = require "moondog.tensor.spectrum"
local valid = require "moondog.args.validators"

---@type moondog.Declaration
local REFERENCE_IMAGES = {
  "reference_images", valid.list { type = "any", check = function(value) return value end }, optional = true,
  doc = "pictures, paths or what `read_fn` takes, of which one is drawn",
}

---@type moondog.Declaration
local READ_FN = {
  "read_fn", valid.callable, optional = true, doc = "makes a picture of one of those; by default paths are read",
}

---@param default string
---@return moondog.Declaration
local function metadata_key(default)
  return {
    "metadata_key", valid.string, default = default,
    doc = "a list of pictures or paths under this key of the sample takes the place of `reference_images`",
  }
end

--- The reference that `pick`, from 0 to 1, stands for, as shares of white with the colours and size of `picture`.
---@param spec table
---@param self table
---@param pick number
---@param given any the sample's list
---@param picture moondog.Tensor
---@return moondog.Tensor
local function reference_for(spec, self, pick, given, picture)
  if given ~= nil and type(given) ~= "table" then
    args.fail(spec.name, "%s must be a list of pictures or paths, got %s", self.metadata_key, core.describe(given))
  end
  local list = given and given[1] and given or self.reference_images
    or args.fail(spec.name, 'has no reference. Give reference_images, or a list under "%s" in the sample',
      self.metadata_key)
  local reference, count = list[1 + math.floor(pick * #list)], levels.colour_count(picture)
  if self.read_fn and list ~= given then reference = self.read_fn(reference) end
  if type(reference) == "string" then
    reference = images.read_image(reference, levels.has_bands(picture) and "unchanged" or "RGB")
  end
  if core.type(reference) == "PerImage" then reference = reference:as_tensor() end
  local is_picture = core.type(reference) and reference.ndim >= 2 and reference:numel() > 0
  if is_picture and count == 1 and levels.colour_count(reference) == 3 then
    reference = F.rgb_to_grayscale(reference)
  end
  if not is_picture or levels.colour_count(reference) ~= count then
    args.fail(spec.name, "a reference must be a path or a picture with the channels of %s, got %s",
      core.describe(picture), core.describe(reference))
  end
  return shares.of(spec.name, sampling.resize(F.to_image(reference), { F.get_size(picture) }, spec.filter))
end

--- Adds a transform whose `adapt` is given a picture, its reference, and a draw from the range named `amount`.
--- `filter` resizes the reference.
---@param spec table
local function define_adaptation(spec)
  spec.uses_up = "metadata_key"
  function spec.make_params(self, _, opened)
    return { pick = random.uniform(0, 1), amount = random.within(self[spec.amount]), given = opened and opened.taken }
  end
  function spec.transform(self, picture, params)
    if picture:numel() == 0 then return picture end
    return spec.adapt(self, picture, reference_for(spec, self, params.pick, params.given, picture), params.amount)
  end
  define.pixels(spec)
end

local BLEND = "the share of the change that is made"

-- ---- Histograms

--- A function that gives, for a rising share of the pixels, the level that so many reach in `plane`.
---@param plane moondog.Tensor
---@return fun(share: number): number
local function quantiles_of(plane)
  local up_to = histogram.cumulative(plane)
  local below, above, last = nil, histogram.bounds(up_to, 0)
  return function(share)
    local count = share * up_to[255]
    while up_to[above] < count and above < last do
      below = above
      repeat above = above + 1 until up_to[above] > up_to[below]
    end
    if not below then return above end
    return below + (above - below) * (count - up_to[below]) / (up_to[above] - up_to[below])
  end
end

define_adaptation {
  name = "HistogramMatching",
  summary = "Gives each channel the histogram of a reference picture.",
  example = "A.HistogramMatching { reference_images = { F.adjust_gamma(image, 3) }, p = 1 }",
  args = {
    REFERENCE_IMAGES, parameters.range("blend_ratio", valid.probability, { 0.5, 1 }, BLEND), READ_FN,
    metadata_key "hm_metadata",
  },
  amount = "blend_ratio",
  filter = "bilinear",
  adapt = function(_, picture, reference, blend)
    reference = (reference:clamp(0, 1) * 255):round():byte()
    return shares.map_bytes("A.HistogramMatching", picture, function(frame)
      return channels.map(frame, function(plane, c)
        local up_to, quantile, matched = histogram.cumulative(plane), quantiles_of(reference[c]), {}
        for level = 0, 255 do matched[level] = level + blend * (quantile(up_to[level] / up_to[255]) - level) end
        return plane:map(function(level) return matched[level] end)
      end)
    end)
  end,
}

-- ---- Distributions of colour

--- Takes each channel from its own origin and spread to those of the reference.
---@param measure function gives those two of a frame, as C x 1 x 1
---@return fun(frame: moondog.Tensor, reference: moondog.Tensor): moondog.Tensor
local function by_channel(measure)
  return function(frame, reference)
    local origin, spread = measure(frame)
    local new_origin, new_spread = measure(reference)
    return (frame - origin) * (new_spread / spread):masked_fill(spread:lt(1e-6), 0) + new_origin
  end
end

local PIXELS = { 2, 3 }
local DISTRIBUTIONS = {
  standard = by_channel(function(frame) return frame:mean(PIXELS, true), frame:std(PIXELS, false, true) end),
  minmax = by_channel(function(frame)
    local least = frame:amin(PIXELS, true)
    return least, frame:amax(PIXELS, true) - least
  end),
}

-- An axis has two ends. Each is turned onto the nearer end of the reference's, so that no picture becomes a negative.
function DISTRIBUTIONS.pca(frame, reference)
  local axes, _, mean = channels.principal_axes(frame)
  local new_axes, _, new_mean = channels.principal_axes(reference)
  local from, to = core.tensor(axes), core.tensor(new_axes)
  local turn = to:where((from * to):sum(2, true):ge(0), -to):t():matmul(from)
  return channels.mix(frame - mean, turn:tolist()) + new_mean
end

define_adaptation {
  name = "PixelDistributionAdaptation",
  summary = "Moves the cloud of a picture's colours onto that of a reference picture.",
  example = "A.PixelDistributionAdaptation { reference_images = { F.adjust_gamma(image, 3) }, p = 1 }",
  args = {
    REFERENCE_IMAGES, parameters.range("blend_ratio", valid.probability, { 0.25, 1 }, BLEND), READ_FN,
    parameters.choice("transform_type", { "pca", "standard", "minmax" },
      "what is matched: the mean and the principal axes, each channel's mean and deviation, or its extremes"),
    metadata_key "pda_metadata",
  },
  amount = "blend_ratio",
  filter = "area",
  adapt = function(self, picture, reference, blend)
    return shares.map("A.PixelDistributionAdaptation", picture, function(frame)
      return frame:lerp(DISTRIBUTIONS[self.transform_type](frame, reference):clamp(0, 1), blend)
    end)
  end,
}

-- ---- Frequencies

--- Which frequencies along a side are swapped. Albumentations' window has 2 * `reach` of them, and lies half a step
--- below 0, or on an even side one and a half.
---@param frequencies moondog.Tensor
---@param side integer
---@param reach integer
---@return moondog.Tensor
local function in_window(frequencies, side, reach)
  local first = -reach - (side + 1) % 2
  return (frequencies:ge(math.max(first, -(side // 2))) & frequencies:lt(first + 2 * reach)):float()
end

define_adaptation {
  name = "FDA",
  summary = "Gives the lowest frequencies the amplitudes of a reference picture: Fourier domain adaptation.",
  example = "A.FDA { reference_images = { F.adjust_gamma(image, 3) }, beta_limit = { 0.05, 0.1 }, p = 1 }",
  args = {
    REFERENCE_IMAGES,
    parameters.range("beta_limit", valid.number(0, 0.5), { 0, 0.1 },
      "the highest frequency that is swapped, as a share of the shorter side; a number x is for 0 to x",
      function(most) return 0, most end),
    READ_FN, metadata_key "fda_metadata",
  },
  amount = "beta_limit",
  filter = "bilinear",
  adapt = function(_, picture, reference, beta)
    local height, width = F.get_size(picture)
    local reach = math.floor(math.min(height, width) * beta)
    if reach == 0 then return picture end
    local waves = spectrum.waves(height, width, reach + 1)
    local function window(sign)
      return in_window(sign * waves.down, height, reach) * in_window(sign * waves.across, width, reach)
    end
    local swapped, new_amplitude = (window(1) + window(-1)) / 2, spectrum.analyse(waves, reference)
    return shares.map("A.FDA", picture, function(frame)
      local amplitude, phase = spectrum.analyse(waves, frame)
      return frame + spectrum.synthesize(waves, swapped * (new_amplitude - amplitude), phase)
    end)
  end,
}
