-- The turns and mirrorings that move whole pixels, as Albumentations names them.
local F = require "moondog.functional"
local define = require "moondog.transforms.define"
local random = require "moondog.pipeline.random"
local valid = require "moondog.args.validators"

---@param _ table
---@param leaf moondog.Tensor
---@param params { transpose?: boolean, turns: integer }
---@return moondog.Tensor
local function reorient(_, leaf, params)
  if params.transpose then leaf = F.transpose(leaf) end
  return params.turns > 0 and F.rotate(leaf, 90 * params.turns, "nearest", true) or leaf
end

---@param name string
---@param summary string
---@param chance number
---@param draw fun(): table
local function symmetry(name, summary, chance, draw)
  define {
    name = name,
    summary = summary,
    example = ("T.%s { p = 1 }"):format(name),
    args = { { "p", valid.probability, default = chance, doc = "the chance that it is applied" } },
    geometric = true,
    make_params = function(self) return random.chance(self.p) and draw() end,
    transform = reorient,
  }
end

symmetry("RandomRotate90", "Turns by none to three quarter turns.", 1, function()
  return { turns = random.integer(0, 3) }
end)

symmetry("Transpose", "Mirrors in the diagonal, so that rows become columns.", 0.5, function()
  return { transpose = true, turns = 0 }
end)

symmetry("D4", "Applies one of the eight turns and mirrorings of a square.", 1, function()
  return { transpose = random.chance(0.5), turns = random.integer(0, 3) }
end)
