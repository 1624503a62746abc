-- Each picture as it is, packed, and packed with an index that is not recognised. The noise is long enough for
-- its intervals to be read in place.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

md.seed(1)
local noise = md.Image((md.rand { 3, 64, 80 } * 255):to("uint8"))
local plain = {
  md.encode_image(noise, "jpeg", { quality = 70 }),
  md.encode_image(support.image(40, 56, 1), "jpeg"),
  files.with_orientation(files.picture(), 6),
}

local folder, remove = support.folder()
local seeds = {}
for i, bytes in ipairs(plain) do
  local input, output = support.write(("%s/%d/a.jpg"):format(folder, i), bytes), ("%s/packed-%d"):format(folder, i)
  assert(support.moondog { "pack", input, "-o", output } == 0)
  local _, packed = support.shell(("tar -xOf %s/shard-000000.tar a.jpg"):format(support.quote(output)))
  table.move({ bytes, packed, (packed:gsub("moondog", "another")) }, 1, 3, #seeds + 1, seeds)
end
remove()
return seeds
