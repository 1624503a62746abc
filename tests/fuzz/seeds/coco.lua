local files = require "datasets.files"

return {
  files.coco {
    '{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 9, 8], "attributes": {"rotation": 30}, "tip": [[1, 2]]}',
    '{"image_id": 1, "category_id": 1, "segmentation": [[5, 0, 9, 4, 5, 8, 1, 4]], "segmentation_from": "rotated_box"}',
  },
  files.coco {
    before = '"info": {"year": 2024}, ',
    '{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 9.5, 8], "segmentation": [[1, 2, 9, 2, 9, 9]]}',
    '{"id": 2, "image_id": 1, "category_id": 2, "iscrowd": 1, "area": 4, "note": [true, null],'
      .. ' "segmentation": {"size": [20, 40], "counts": [40, 3, 17, 3, 737]}}',
  },
  files.coco {
    images = '{"id": "a", "file_name": "C:\\\\x\\\\a.jpg"}, {"id": 1e3, "coco_url": "x/b.png", "license": 1}',
    '{"image_id": "a", "category_id": "1", "segmentation": {"size": [20, 40], "counts": "X13a00Pf0"}}',
  },
  files.coco {
    categories = '{"id": 1, "name": "p", "keypoints": ["left", "right"], "skeleton": [[1, 2]], "flip_idx": [1, 0]}',
    '{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 9, 8], "keypoints": [3, 4, 2, 0, 0, 0]}',
  },
}
