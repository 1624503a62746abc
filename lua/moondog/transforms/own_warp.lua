-- The transform that applies a user's own geometry to a whole sample.
local F = require "moondog.functional"
local args = require "moondog.args"
local define = require "moondog.transforms.define"
local fill = require "moondog.args.fill"
local own_warp = require "moondog.functional.own_warp"
local query = require "moondog.sample.query"

define {
  name = "Warp",
  summary = "Moves pixels as a function of the coordinates says: a lens, a ripple, a swirl. The function is called "
    .. "once for each sample, so it may draw random numbers. All labels follow, and no inverse is needed.",
  example = "T.Warp(function(x, y) return x + 3 * (y / 8 + math.random()):sin(), y end)",
  args = {
    own_warp.SOURCE,
    own_warp.SIZE,
    args.of(F.remap, "interpolation"),
    fill.declaration,
    args.of(F.remap, "padding_mode"),
  },
  geometric = true,
  draws_with_user_code = true,
  make_params = function(self, leaves)
    local height, width = query.size("Warp", leaves)
    local map_x, map_y = own_warp.maps("Warp", self.source, height, width, self.size)
    return { map_x = map_x, map_y = map_y }
  end,
  transform = function(self, leaf, maps)
    return F.remap(leaf, maps.map_x, maps.map_y, self.interpolation, fill.of(self.fill, leaf), self.padding_mode)
  end,
}
