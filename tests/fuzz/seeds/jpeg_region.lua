local files = require "datasets.files"
local example <close> = assert(io.open("examples/shapes/images/night_8.jpg", "rb"))
local md = require "moondog"

local small = md.functional.resize(md.decode_image(example:read("a")), { 48, 64 })
return { md.encode_image(small, "jpeg"), files.with_orientation(files.picture(), 6) }
