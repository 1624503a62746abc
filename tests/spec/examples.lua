-- What the examples of the documentation and of the catalogue may assume.
local md = require "moondog"
local support = require "support"

local examples = {}

--- The globals of an example, fresh each time.
function examples.values()
  local image = support.image(48, 64)
  local boxes = support.boxes { { 4, 6, 30, 28 }, { 20, 10, 60, 44 } }
  local values = {
    md = md,
    T = md.transforms,
    F = md.functional,
    A = require "moondog.albumentations",
    image = image,
    video = md.Video(md.stack { image, image, image, image }),
    mask = md.Mask(image[1] // 64),
    boxes = boxes,
    points = md.KeyPoints({ { { 8, 9 }, { 20, 21 } }, { { 30, 20 }, { 50, 40 } } }, { canvas_size = { 48, 64 } }),
    polygons = md.Polygons({ { { { 4, 6 }, { 30, 6 }, { 17, 28 } } }, { { { 20, 10 }, { 60, 10 }, { 40, 44 } } } },
      { canvas_size = { 48, 64 } }),
    target = { boxes = boxes:clone(), labels = md.tensor { 1, 2 } },
    print = function() end,
  }
  return setmetatable(values, { __index = _G })
end

--- Examples write files, so they run in a folder of their own that has the sample data. Gives the way back.
function examples.enter_scratch_folder()
  local lfs = require "lfs"
  local project = lfs.currentdir()
  local folder, remove = support.folder()
  support.shell(("ln -s %s %s"):format(support.quote(project .. "/examples"), support.quote(folder)))
  lfs.chdir(folder)
  local real_print = print
  rawset(_G, "print", function() end)
  return function()
    rawset(_G, "print", real_print)
    lfs.chdir(project)
    remove()
  end
end

return examples
