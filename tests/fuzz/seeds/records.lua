local samples = require "datasets.annotations"

-- For each format of records_fuzz.c, in its order.
local texts = {
  { samples.labelme.text },
  { samples.cvat.text, '<annotations><track id="4" label="cat"><skeleton frame="1"><points label="a" points="1,2"/>'
    .. '</skeleton></track><image name="a.jpg"><box label="a" xtl="1" ytl="1" xbr="9" ybr="5" rotation="30"/></image>'
    .. "</annotations>" },
  { samples["label-studio"].text, '[{"image": "a.jpg", "annotation_id": 1, "tag": [{"original_width": 40, '
    .. '"original_height": 20, "brushlabels": ["cat"], '
    .. '"rle": [0, 0, 12, 128, 57, 27, 254, 171, 0, 183, 255, 164, 192, 45, 255, 240, 178, 112, 0]}]}]' },
  { samples.dota.text },
  { samples.kitti.text },
  { samples["coco-panoptic"].text },
  { samples["hugging-face"].text, '{"file_name": "a.jpg", "edge_file_name": "a.jpg", "label": 1, "objects": '
    .. '[{"segmentation": {"size": [20, 40], "counts": [5, 5, 790]}, "keypoints": [1, 2, 2], "category": 3}]}' },
  {
    samples.table.text,
    "sep=;\nTitle\nid;label;weight;split\na;cat;1.234,5;train\n",
    "ImageId,ClassId,EncodedPixels\na.jpg,3,42 2 62 2\n",
    'file,bbox,polygon,nose_x,nose_y\na.jpg,"[1, 2, 3, 4]","[(1, 2), (4, 2), (3, 6)]",2,3\n',
    "file,x1,y1,x2,y2,x3,y3,x4,y4\na.jpg,4.5,0.5,8.5,4.5,6.5,6.5,2.5,2.5\n",
  },
  { samples.darknet.text },
  { "classes = 1\ntrain = data/train.txt\nnames = train.txt\n" },
  { "file_name,text,objects\na.jpg,a cat,\"{'bbox': [[1, 2, 3, 4]], 'category': [0]}\"\n" },
}

local seeds = {}
for format, list in ipairs(texts) do
  for _, text in ipairs(list) do seeds[#seeds + 1] = string.char(format - 1) .. text end
end
return seeds
