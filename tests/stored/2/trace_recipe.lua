-- trace.json was made from this under stock lua5.4, after math.randomseed(1).
local md = require "moondog"
return md.transforms.Compose { function(image) return md.Image(image + math.random(1000)) end }
