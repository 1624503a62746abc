-- A detection recipe for the hosts in c/ and cpp/. They give it the step `host.redact`.
local md = require "moondog"
local T = md.transforms

local settings = md.parameters { size = 96, flip = 0.5 }

return T.Compose {
  host.redact,
  T.RandomHorizontalFlip { p = settings.flip },
  T.Resize { settings.size, settings.size },
  T.SanitizeBoundingBoxes(),
}
