-- timm's RandAugment, AutoAugment and AugMix. They have other operations than torchvision's, a chance for each, and
-- noise on the magnitude.
local args = require "moondog.args"
local define = require "moondog.transforms.define"
local edits = require "moondog.transforms.policies.edits"
local fill = require "moondog.args.fill"
local mixture = require "moondog.transforms.policies.mixture"
local names = require "moondog.args.names"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local timm_ops = require "moondog.transforms.policies.timm_ops"
local valid = require "moondog.args.validators"

local op_name = valid.choice("operation", names.sorted(timm_ops.OPS))
local op_names, set_name = valid.list(op_name), valid.choice("set", names.sorted(timm_ops.SETS))
local magnitude = valid.number(0, 1000)

---@param default string
---@return moondog.Declaration
local function ops(default)
  local function check(value, who)
    if type(value) ~= "string" then return op_names.check(value, who) end
    return timm_ops.SETS[set_name.check(value, who)]
  end
  return {
    "ops", { type = set_name.type .. "|string[]", check = check }, default = default,
    doc = 'a set, or names such as "Rotate" and "SolarizeAdd"; those of "increasing" all grow with the magnitude',
  }
end

---@type moondog.Validator
local noise = {
  type = 'number|"uniform"',
  check = function(value, who)
    if value == "uniform" or magnitude.check(value, who) then return value end
    return nil, 'a number from 0 to 1000, or "uniform"'
  end,
}

--- Adds the parameters that all three have.
---@param own moondog.Declaration[]
---@param default_noise number|string
---@return moondog.Declaration[]
local function with_shared(own, default_noise)
  local shared = {
    {
      "magnitude_std", noise, default = default_noise,
      doc = 'the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude',
    },
    { "magnitude_max", magnitude, default = 10, doc = "what the magnitude is cut to after that" },
    { "translate_pct", valid.number(0), default = 0.45, doc = "`TranslateXRel`'s shift at 10, as a share of the side" },
    { "translate_const", valid.number(0), default = 250, doc = "`TranslateX`'s shift at 10, in pixels" },
    {
      "interpolation", valid.choice("interpolation", { "random", "nearest", "bilinear", "bicubic" }),
      default = "random", doc = 'the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel',
    },
    { "fill", fill.kind, default = 128, doc = fill.declaration.doc },
  }
  return table.move(shared, 1, #shared, #own + 1, own)
end

--- The positions in `self.ops` of one sample's operations.
---@param self table
---@return integer[]
local function choose_ops(self)
  local chosen, weights = {}, self.weights and { table.unpack(self.weights) }
  for i = 1, self.num_layers do
    chosen[i] = weights and random.weighted(weights) or random.integer(1, #self.ops)
    if weights then weights[chosen[i]] = 0 end
  end
  return chosen
end

define {
  name = "TimmRandAugment",
  summary = "Applies a number of random operations, each by chance, as timm's RandAugment does.",
  example = 'T.TimmRandAugment { magnitude = 9, magnitude_std = 0.5, ops = "increasing" }',
  args = with_shared({
    { "magnitude", magnitude, default = 10, doc = "their strength, of which 10 is the usual most" },
    { "num_layers", valid.integer(0, 1000), default = 2, doc = "the number of operations" },
    { "prob", valid.probability, default = 0.5, doc = "the chance that each acts" },
    ops "plain",
    { "weights", valid.list(valid.number(0)), optional = true, doc = "one for each op; none is then drawn twice" },
  }, 0),
  geometric = true,
  init = function(self)
    local possible = 0
    for _, weight in ipairs(self.weights or {}) do possible = possible + (weight > 0 and 1 or 0) end
    if self.weights and (#self.weights ~= #self.ops or possible < self.num_layers) then
      args.fail("TimmRandAugment", "weights needs a number for each of the %d ops, and %d of them above 0", #self.ops,
        self.num_layers)
    end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("TimmRandAugment", leaves)
    local drawn = {}
    for i, position in ipairs(choose_ops(self)) do
      drawn[i] = timm_ops.draw(self, self.ops[position], self.prob, self.magnitude, height, width)
    end
    return drawn
  end,
  transform = edits.apply,
}

--- Reads "Equalize 0.8 1, ShearY 0.8 4".
---@param text string
---@return { name: string, chance: number, magnitude: number }[]
local function read_chain(text)
  local chain = {}
  for part in text:gmatch "[^,]+" do
    local name, chance, level = part:match "^%s*(%a+)%s+(%S+)%s+(%S+)%s*$"
    chance, level = valid.probability.check(tonumber(chance), ""), magnitude.check(tonumber(level), "")
    if not (chance and level) then
      args.fail("TimmAutoAugment", 'each operation needs a name, a chance and a magnitude, as in "Rotate 0.6 9", '
        .. "got %q", part)
    end
    chain[#chain + 1] = { name = op_name.check(name, "TimmAutoAugment"), chance = chance, magnitude = level }
  end
  return chain
end

define {
  name = "TimmAutoAugment",
  summary = "Applies one of a policy's chains of operations, as timm's AutoAugment does.",
  example = 'T.TimmAutoAugment { "Equalize 0.8 1, ShearY 0.8 4", "Color 0.4 9, Rotate 0.6 3" }',
  args = with_shared({
    { "policy", valid.list(valid.string), doc = "chains of operations: each a name, a chance and a magnitude" },
  }, 0),
  geometric = true,
  init = function(self)
    self.chains = {}
    for i, text in ipairs(self.policy) do self.chains[i] = read_chain(text) end
  end,
  make_params = function(self, leaves)
    local height, width = query.size("TimmAutoAugment", leaves)
    local drawn = {}
    for i, op in ipairs(self.chains[random.integer(1, #self.chains)]) do
      drawn[i] = timm_ops.draw(self, op.name, op.chance, op.magnitude, height, width)
    end
    return drawn
  end,
  transform = edits.apply,
}

define {
  name = "TimmAugMix",
  summary = "Blends the picture with several copies of it that went through random operations, as timm's AugMix does. "
    .. "With labels in the sample, all copies move together.",
  example = "T.TimmAugMix { magnitude = 5, width = 4 }",
  args = with_shared({
    { "magnitude", magnitude, default = 3, doc = "their strength, of which 10 is the usual most" },
    { "width", valid.integer(1, 1000), default = 3, doc = "the number of copies" },
    { "depth", valid.integer(-1, 1000), default = -1, doc = "the operations of each copy; below 1 for one to three" },
    { "alpha", valid.positive, default = 1, doc = "how even the shares of the blend are" },
    { "prob", valid.probability, default = 1, doc = "the chance that each operation acts" },
    ops "augmix",
  }, "uniform"),
  geometric = true,
  make_params = function(self, leaves)
    local height, width = query.size("TimmAugMix", leaves)
    return mixture.draw(leaves, self.alpha, self.width, self.depth, function()
      return timm_ops.draw(self, self.ops[random.integer(1, #self.ops)], self.prob, self.magnitude, height, width)
    end)
  end,
  transform = mixture.apply,
}
