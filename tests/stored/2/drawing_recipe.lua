local md = require "moondog"
local crop = md.transforms.RandomCrop(dofile "size.lua")

return function(_, label)
  return md.transforms.Resize(dofile "size.lua")(crop((md.context().draw()))), label
end
