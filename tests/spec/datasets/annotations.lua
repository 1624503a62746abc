-- A small, clean data set in each of the formats that are written in Lua, for specs and for the seeds of fuzzers. Its
-- pictures are 40 wide and 20 high. Each has `file`, the annotation file, and `pictures`. Where it has objects, the
-- first of a.jpg is a cat at 10, 5, 30, 15.
local samples = {}

samples.labelme = { file = "a.json", pictures = "a.jpg", text = [=[
{"version": "5.4.1", "flags": {}, "imagePath": "..\\old\\a.jpg", "imageData": null,
 "imageHeight": 20, "imageWidth": 40, "shapes": [
 {"label": "cat", "points": [[30.0, 15.0], [10.0, 5.0]], "group_id": 1, "shape_type": "rectangle",
  "flags": {"asleep": true}},
 {"label": "nose", "points": [[12.5, 6.0]], "group_id": 1, "shape_type": "point", "flags": {}},
 {"label": "dog", "points": [[0, 0], [4, 0], [4, 4]], "group_id": 2, "description": "Rex", "flags": {}},
 {"label": "dog", "points": [[6, 0], [8, 0], [8, 3]], "group_id": 2, "shape_type": "polygon", "flags": {}},
 {"label": "ball", "points": [[34, 10], [34, 14]], "group_id": null, "shape_type": "circle", "mask": null}]}
]=] }

samples.cvat = { file = "annotations.xml", pictures = "images/a.jpg", text = [[
<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
 <meta><job><labels><label><name>dog</name></label><label><name>cat</name></label></labels></job></meta>
 <image id="0" name="a.jpg" width="40" height="20">
  <box label="cat" occluded="1" xtl="10.00" ytl="5.00" xbr="30.00" ybr="15.00"><attribute name="age">3</attribute></box>
  <polygon label="dog" occluded="0" points="0.00,0.00;4.50,0.00;4.50,4.00"/>
  <mask label="dog" occluded="0" rle="1, 2, 2, 1" left="32" top="2" width="3" height="2"/>
  <ellipse label="dog" occluded="0" cx="20" cy="10" rx="8" ry="2" rotation="90"/>
  <polyline label="dog" occluded="0" points="1,18;9,19"/>
  <tag label="dog"/>
 </image>
</annotations>
]] }

samples["label-studio"] = { file = "export.json", pictures = "images/a.jpg", text = [[
[{"id": 1, "data": {"image": "/data/upload/3/0fa1b2c3-a.jpg"}, "annotations": [{"was_cancelled": false, "result": [
 {"id": "r1", "type": "rectanglelabels", "from_name": "label", "original_width": 40, "original_height": 20,
  "value": {"x": 25, "y": 25, "width": 50, "height": 50, "rotation": 0, "rectanglelabels": ["cat"]}},
 {"id": "r1", "type": "textarea", "from_name": "note", "original_width": 40, "original_height": 20,
  "value": {"x": 25, "y": 25, "width": 50, "height": 50, "text": ["asleep"]}},
 {"id": "r2", "type": "polygonlabels", "from_name": "outline", "original_width": 40, "original_height": 20,
  "value": {"polygonlabels": ["dog"], "points": [ [0, 0], [12.5, 0], [12.5, 20] ]}},
 {"id": "r3", "type": "choices", "from_name": "weather", "value": {"choices": ["rain"]}}]}]}]
]] }

samples.dota = { file = "labelTxt/a.txt", pictures = "images/a.jpg", text = [[
imagesource:GoogleEarth
gsd:0.5
10.0 5.0 30.0 5.0 30.0 15.0 10.0 15.0 cat 0
4.5 0.5 8.5 4.5 6.5 6.5 2.5 2.5 small-dog 1
]] }

samples.kitti = { file = "label_2/a.txt", pictures = "image_2/a.jpg", text = [[
cat 0.25 1 -1.58 10.00 5.00 30.00 15.00 1.65 1.67 3.64 -0.65 1.71 46.70 -1.59
DontCare -1 -1 -10 1.50 1.00 4.00 3.00 -1 -1 -1 -1000 -1000 -1000 -10
]] }

samples["hugging-face"] = { file = "metadata.jsonl", pictures = "a.jpg b.jpg", text = [[
{"file_name": "a.jpg", "text": "a cat", "objects": {"bbox": [ [10, 5, 20, 10] ], "categories": ["cat"], "id": [7]}}
{"file_name": "b.jpg", "text": "nothing", "objects": {"bbox": [], "categories": [], "id": []}}
]] }

samples.table = { file = "boxes.csv", pictures = "images/a.jpg images/b.jpg", text = [[
filename,width,height,class,xmin,ymin,xmax,ymax,score
a.jpg,40,20,cat,10,5,30,15,0.75
a.jpg,40,20,"big dog",0.5,0.5,4.25,4,1
b.jpg,40,20,,,,,,
]] }

samples.darknet = { file = "obj/a.txt", pictures = "obj/a.jpg", text = "1 0.5 0.5 0.5 0.5\n", more = {
  ["obj.data"] = "classes = 2\ntrain = data/train.txt\nnames = data/obj.names\nbackup = backup/\n",
  ["obj.names"] = "dog\ncat\n", ["train.txt"] = "data/obj/a.jpg\n",
} }

samples["coco-panoptic"] = { file = "annotations/panoptic_val2017.json", pictures = "val2017/a.jpg", text = [[
{"images": [{"id": 9, "file_name": "a.jpg", "width": 40, "height": 20}],
 "annotations": [{"image_id": 9, "file_name": "a.png", "segments_info": [
  {"id": 197121, "category_id": 17, "iscrowd": 0, "bbox": [10, 5, 20, 10], "area": 200},
  {"id": 4, "category_id": 187, "iscrowd": 0, "bbox": [0, 0, 40, 2], "area": 80}]}],
 "categories": [{"id": 17, "name": "cat", "isthing": 1}, {"id": 187, "name": "sky", "isthing": 0}]}
]] }

return samples
