-- Simard's elastic distortion: each pixel is moved by blurred noise.
local F = require "moondog.functional"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local fields = require "moondog.albumentations.geometry.fields"
local moves = require "moondog.transforms.moves"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

local tensors = core.tensor_functions

local CELLS_IN_SIGMA = 3 -- blurred noise is nearly straight across one
local WIDEST_SIGMA = 50 -- in cells. A picture that needs more has one cell, which the ring outweighs by then
local APPROXIMATE_RADIUS = 8

--- What the largest of `count` normal values is on average, without its sign, by Gumbel's limit.
---@param count integer at least 2
---@return number
local function largest_normal(count)
  local root = math.sqrt(2 * math.log(count))
  return root + (0.5772 - math.log(math.pi * math.log(count)) / 2) / root
end

--- Noise for a field, scaled so that that of all pixels just fits from -`alpha` to `alpha`.
---@param self table
---@param shape integer[]
---@param pixels integer
---@return moondog.Tensor
local function draw_noise(self, shape, pixels)
  if self.noise_distribution == "uniform" then return (tensors.rand(shape) * 2 - 1) * self.alpha end
  return tensors.randn(shape) * (self.alpha / largest_normal(math.max(pixels, 2)))
end

--- Blurs with the edge repeated.
---@param noise moondog.Tensor
---@param sigma number[] for x and y
---@param radius integer[]
---@return moondog.Tensor
local function blur(noise, sigma, radius)
  local padded = F.pad(noise, radius, nil, "edge")
  local blurred = F.gaussian_blur(padded, { 2 * radius[1] + 1, 2 * radius[2] + 1 }, sigma)
  return F.crop(blurred, radius[2], radius[1], F.get_size(noise))
end

--- The deviation of the noise along one axis of a coarse field. A cell is the mean of its pixels. The ring stands for
--- the outermost pixel alone, which the blur repeats, and which so makes the field far stronger near the edge.
---@param cells integer
---@param cell number
---@return moondog.Tensor
local function deviations(cells, cell)
  local all = tensors.full({ cells + 2 }, cell ^ -0.5)
  all[1], all[-1] = 1, 1
  return all
end

-- Albumentations blurs the noise for x and that for y as one picture, the first above the second. So x is strong at
-- the top edge and not at the bottom, and y is the reverse. Both functions below keep that.

---@param self table
---@param planes integer
---@param height integer
---@param width integer
---@return moondog.Tensor
local function draw_fine(self, planes, height, width)
  local noise = draw_noise(self, { 1, planes * height, width }, planes * height * width)
  local radius = self.approximate and APPROXIMATE_RADIUS or math.ceil(4 * self.sigma)
  return blur(noise, { self.sigma, self.sigma }, { radius, radius })
end

---@param self table
---@param planes integer
---@param height integer
---@param width integer
---@return moondog.Tensor noise, number[] cell
local function draw_coarse(self, planes, height, width)
  local most = self.sigma / CELLS_IN_SIGMA
  local rows, columns = math.ceil(height / most), math.ceil(width / most)
  local cell = { height / rows, width / columns }
  local noise = draw_noise(self, { 1, planes * rows + 2, columns + 2 }, planes * height * width)
    * deviations(planes * rows, cell[1]):unsqueeze(2) * deviations(columns, cell[2])
  local sigma = { math.min(self.sigma / cell[2], WIDEST_SIGMA), math.min(self.sigma / cell[1], WIDEST_SIGMA) }
  return blur(noise, sigma, { math.ceil(4 * sigma[1]), math.ceil(4 * sigma[2]) }), cell
end

---@param params { noise: moondog.Tensor, cell: number[]?, planes: integer, height: integer, width: integer }
---@return moondog.Tensor, moondog.Tensor
local function elastic_maps(params)
  local noise, height, width = params.noise, params.height, params.width
  if params.cell then noise = fields.enlarge(noise, params.cell, params.planes * height, width) end
  local planes = noise:reshape(-1, height, width)
  return fields.maps(planes:expand(2, height, width))
end

define.geometry(moves.by_maps(elastic_maps, {
  name = "ElasticTransform",
  summary = "Moves pixels by blurred noise. In the middle of a picture they move by about `alpha / sigma / 16` pixels, "
    .. "and further near its edge.",
  example = "A.ElasticTransform { alpha = 300, sigma = 8, p = 1 }",
  args = {
    { "alpha", valid.number(0, 1e9), default = 1, doc = "the strength" },
    { "sigma", valid.number(1, 1e4), default = 50, doc = "the deviation of the blur, in pixels" },
    sampling.WARP_INTERPOLATION,
    { "approximate", valid.boolean, default = false, doc = "cuts the blur off at 17 x 17 pixels, whatever `sigma` is" },
    { "same_dxdy", valid.boolean, default = false, doc = "moves each pixel as far down as right" },
    parameters.MASK_INTERPOLATION,
    parameters.choice("noise_distribution", { "gaussian", "uniform" }, "of the noise; the second is stronger"),
    parameters.KEYPOINT_REMAPPING_METHOD,
    parameters.BORDER_MODE,
    parameters.FILL,
    parameters.FILL_MASK,
  },
  make_params = function(self, leaves)
    local height, width = query.size("A.ElasticTransform", leaves)
    local params = { height = height, width = width, planes = self.same_dxdy and 1 or 2 }
    local draw = (self.approximate or self.sigma <= CELLS_IN_SIGMA) and draw_fine or draw_coarse
    params.noise, params.cell = draw(self, params.planes, height, width)
    return params
  end,
}))
