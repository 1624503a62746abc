local F = require "moondog.functional"
local define = require "moondog.transforms.define"
local random = require "moondog.pipeline.random"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

define {
  name = "JPEG",
  summary = "Compresses as JPEG at a random quality, and decodes again.",
  example = "T.JPEG { 30, 90 }",
  args = { { "quality", valid.range(valid.integer(1, 100), valid.twice), doc = "one quality, or {lowest, highest}" } },
  concerns = transform.PICTURES,
  make_params = function(self) return { quality = random.integer(self.quality[1], self.quality[2]) } end,
  transform = function(_, leaf, params) return F.jpeg(leaf, params.quality) end,
}
