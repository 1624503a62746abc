local F = require "moondog.functional"
local define = require "moondog.transforms.define"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

---@param name string
---@param summary string
---@param flip fun(leaf: moondog.Tensor): moondog.Tensor
local function random_flip(name, summary, flip)
  define {
    name = name,
    summary = summary,
    example = ("T.%s { p = 0.5 }"):format(name),
    args = { { "p", valid.probability, default = 0.5, doc = "the chance of a flip" } },
    geometric = true,
    make_params = function(self) return { flip = random.chance(self.p) } end,
    transform = function(_, leaf, params) return params.flip and flip(leaf) or leaf end,
  }
end

random_flip("RandomHorizontalFlip", "Mirrors the sample left to right.", F.horizontal_flip)
random_flip("RandomVerticalFlip", "Mirrors the sample top to bottom.", F.vertical_flip)
