local F = require "moondog.functional"
local define = require "moondog.transforms.define"
local kinds = require "moondog.kinds"
local random = require "moondog.random"
local transform = require "moondog.transform"

define {
  name = "JPEG",
  summary = "Compresses as JPEG at a random quality, and decodes again.",
  example = "T.JPEG { 30, 90 }",
  args = { { "quality", kinds.range(kinds.integer(1, 100), kinds.twice), doc = "one quality, or {lowest, highest}" } },
  concerns = transform.PICTURES,
  make_params = function(self) return { quality = random.integer(self.quality[1], self.quality[2]) } end,
  transform = function(_, leaf, params) return F.jpeg(leaf, params.quality) end,
}
