-- Resizes of the whole picture.
local F = require "moondog.functional"
local define = require "moondog.albumentations.define"
local framing = require "moondog.transforms.framing"
local parameters = require "moondog.albumentations.parameters"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local sampling = require "moondog.albumentations.geometry.sampling"
local valid = require "moondog.args.validators"

--- Adds a resize whose `make_params` gives the `size`.
---@param spec table a moondog.AlbumentationsSpec
local function resize(spec)
  local shared = { parameters.INTERPOLATION, parameters.MASK_INTERPOLATION, sampling.AREA_FOR_DOWNSCALE }
  table.move(shared, 1, #shared, #spec.args + 1, spec.args)
  spec.transform = function(self, leaf, params)
    if not self.area_for_downscale then return sampling.resize(leaf, params.size, self.interpolation) end
    local height, width = F.get_size(leaf)
    return sampling.resize(leaf, params.size, sampling.filter_of(self, height, width, params.size))
  end
  define.geometry(spec)
end

resize {
  name = "Resize",
  summary = "Resizes to a height and a width.",
  example = "A.Resize(64, 64)",
  args = { { "height", framing.side, doc = "of the result" }, { "width", framing.side, doc = "of the result" } },
  p = 1,
  make_params = function(self) return { size = { self.height, self.width } } end,
}

---@param name string
---@param summary string
---@param pick fun(a: number, b: number): number
---@param max_size_hw moondog.Declaration
local function max_size(name, summary, pick, max_size_hw)
  local who = "A." .. name
  resize {
    name = name,
    summary = summary,
    example = who .. "(80)",
    args = { framing.MAX_SIZE, max_size_hw },
    p = 1,
    init = function(self) framing.check_max_size(who, self) end,
    make_params = function(self, leaves)
      return { size = framing.draw_max_size(self, pick, query.size(who, leaves)) }
    end,
  }
end

max_size("LongestMaxSize", "Resizes so that the longer side has a length.", math.min, framing.MAX_SIZE_HW)
max_size("SmallestMaxSize", "Resizes so that the shorter side has a length.", math.max, {
  "max_size_hw", framing.MAX_SIZE_HW[2], optional = true,
  doc = "in its place, a height and width to cover; one of them may be `false`",
})

resize {
  name = "RandomScale",
  summary = "Resizes by a random factor, which is the same for both sides.",
  example = "A.RandomScale { scale_limit = { -0.5, -0.2 }, p = 1 }",
  args = {
    {
      "scale_limit", valid.range(valid.number(-1), valid.either_way), default = { -0.1, 0.1 }, ambiguous = true,
      doc = "the factor, less 1",
    },
  },
  make_params = function(self, leaves)
    local height, width = query.size("A.RandomScale", leaves)
    local factor = 1 + random.within(self.scale_limit)
    return { size = { math.max(1, math.floor(height * factor)), math.max(1, math.floor(width * factor)) } }
  end,
}
