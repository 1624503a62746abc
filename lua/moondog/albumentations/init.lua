-- `A`: the transforms of Albumentations 2.0.8 under their own names and arguments, on typed samples.
--
-- define.lua has the few shapes that a transform takes, and parameters.lua the arguments that many share. Each file of
-- pixels/ and geometry/ is a family of transforms. containers.lua and compose.lua put them together. For Compose,
-- plain_labels.lua gives types to the lists of a call by names, and sieve.lua drops the objects that steps have lost.
local A = require "moondog.albumentations.namespace"
local names = require "moondog.args.names"

local FAMILIES = [[
  containers compose glue
  pixels.values pixels.tones pixels.colours pixels.histograms pixels.light pixels.plasma pixels.tissue pixels.adaptation
  pixels.blurs pixels.sharpening pixels.lenses pixels.degradation pixels.noise pixels.sensors pixels.superpixels
  pixels.holes pixels.dropout pixels.weather pixels.sunlight pixels.stains pixels.overlays
  geometry.symmetries geometry.sizes geometry.crops geometry.pads geometry.label_crops geometry.tiles
  geometry.morphology geometry.mosaic
  geometry.affine geometry.perspective geometry.elastic geometry.distortions geometry.control_points
]]
for family in FAMILIES:gmatch "%S+" do require("moondog.albumentations." .. family) end
for name, number in pairs(require("moondog.albumentations.parameters").CONSTANTS) do A[name] = number end

return names.guard(A, "A", require "moondog.albumentations.absent")
