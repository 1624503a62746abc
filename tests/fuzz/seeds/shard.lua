local files = require "datasets.files"

local picture = files.picture("png", 2, 2)
local objects = files.coco {
  images = '{"id": 1}',
  '{"id": 1, "image_id": 1, "category_id": 1, "segmentation": [[0, 0, 2, 0, 2, 2]]}',
}
return {
  files.tar { { "a.png", picture }, { "a.cls", "3" }, { "a.txt", "a caption" }, { "b.png", "", "2" } },
  files.tar { { "./x/a.png", picture }, { "./x/a.mask.png", files.mask({ { 1, 0, 0, 1, 1 } }, 2, 2) } },
  files.tar { { "a.png", picture }, { "a.coco.json", objects } },
}
