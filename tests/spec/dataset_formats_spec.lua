-- The formats that are written in Lua, each opened without options.
local files = require "datasets.files"
local md = require "moondog"
local samples = require "datasets.annotations"
local support = require "support"

local trees = require("datasets.trees")()
local photo, CAT = files.picture(), { "cat", 10, 5, 30, 15 }

local segments = md.zeros({ 3, 20, 40 }, { dtype = "uint8" })
for channel = 1, 3 do segments[{ channel, { 6, 15 }, { 11, 30 } }] = channel end
segments[{ 1, { 1, 2 } }] = 4

--- Pictures by their paths, and other files.
local function tree(pictures, contents)
  for path in pictures:gmatch("%S+") do contents[path] = photo end
  return trees.make(contents)
end

--- A format's sample, with `text` in place of its own.
local function sample_of(kind, text)
  local sample = samples[kind]
  local contents = { [sample.file] = text or sample.text }
  for path, bytes in pairs(sample.more or {}) do contents[path] = bytes end
  if kind == "coco-panoptic" then
    contents["annotations/panoptic_val2017/a.png"] = md.encode_image(md.Image(segments), "png")
  end
  return tree(sample.pictures, contents)
end

local function open(root, kind)
  local dataset = md.dataset(root)
  assert.are.equal(kind, dataset.kind)
  trees.assert_problems({}, dataset)
  return dataset, trees.second(dataset)
end

local function open_sample(kind, text) return open(sample_of(kind, text), kind) end

--- All that a recipe gets besides the pictures, with names for labels.
local function contents_of(dataset)
  local all = { dataset.classes }
  for i, _, target in dataset:samples() do
    all[i + 1] = type(target) == "table" and {} or target
    for name, value in pairs(type(target) == "table" and target or {}) do
      all[i + 1][name] = md.type(value) and table.concat(support.flatten(value), " ") or value
    end
  end
  return all
end

local function corners_of(target)
  return md.functional.convert_bounding_box_format(target.boxes, { new_format = "XYXYXYXY" })
end

describe("LabelMe", function()
  it("joins a group's polygons, and makes its points joints", function()
    local dataset, target = open_sample "labelme"
    trees.assert_objects({ CAT, { "dog", 0, 0, 8, 4 }, { "ball", 30, 6, 38, 14 } }, dataset)
    assert.are.same({ { "nose" }, { true, false, false }, { "", "Rex", "" }, 2 },
      { dataset.joints, target.asleep:tolist(), target.per_instance_description, #target.polygons:tolist()[2] })
    support.assert_close({ 12.5, 6, 2 }, target.keypoints[1])
  end)

  it("reads a mask, and a picture that only the file holds", function()
    local function base64(bytes) return (select(2, support.shell("base64 -w0 "
      .. support.write(trees.path(), bytes)))) end
    local patch = md.encode_image(md.Image({ { { 255, 0 }, { 255, 255 } } }, { dtype = "uint8" }), "png")
    local dataset, target = open(trees.make { ["a.json"] = ([[{"imagePath": "a.jpg", "imageData": "%s",
      "imageHeight": 20, "imageWidth": 40,
      "shapes": [{"label": "cat", "shape_type": "mask", "points": [ [3, 1], [4, 2] ],
        "mask": "%s"}]}]]):format(base64(photo), base64(patch)) }, "labelme")
    trees.assert_objects({ { "cat", 3, 1, 5, 3 } }, dataset)
    assert.are.same({ { 1, 0 }, { 1, 1 } }, target.masks[{ 1, { 2, 3 }, { 4, 5 } }]:tolist())
    support.assert_close(md.decode_image(photo), (dataset:get(1)))
  end)

  it("takes flags for classes where nothing is drawn", function()
    local text = '{"shapes": [], "imagePath": "a.jpg", "flags": {"cat": false, "dog": true}}'
    local dataset, label = open(tree("a.jpg", { ["a.json"] = text }), "labelme")
    assert.are.equal("dog", dataset.classes[label])
  end)
end)

describe("CVAT's XML", function()
  it("gives every kind of shape, with its attributes and the tags", function()
    local dataset, target = open_sample "cvat"
    trees.assert_objects({ CAT, { "dog", 0, 0, 4.5, 4 }, { "dog", 33, 2, 35, 4 }, { "dog", 18, 2, 22, 18 },
      { "dog", 1, 18, 9, 19 } }, dataset)
    assert.are.same({ { "dog", "cat" }, 3, true, { "dog" }, "polyline" },
      { dataset.classes, target.age[1], target.occluded[1], target.per_image_tags, target.per_instance_shape[5] })
    assert.are.same({ { 0, 1, 1 }, { 0, 0, 1 } }, trees.masks(target)[{ 3, { 3, 4 }, { 33, 35 } }]:to("uint8"):tolist())
  end)

  it("turns a box clockwise about its centre", function()
    local _, target = open_sample("cvat", (samples.cvat.text:gsub('xtl=', 'rotation="30" xtl=')))
    assert.are.equal("CXCYWHR", target.boxes.format)
    support.assert_close({ 13.84, 0.67 }, corners_of(target)[{ 1, { 1, 2 } }], 0.01)
  end)

  it("reads a project's subsets, skeletons and tracks", function()
    local dataset, target = open(tree("images/Train/a.jpg images/Test/a.jpg",
      { ["annotations.xml"] = [[<annotations><meta><project><labels>
      <label><name>face</name></label><label><name>left</name><parent>face</parent></label>
      <label><name>right</name><parent>face</parent></label></labels></project></meta>
      <image name="a.jpg" subset="Train" width="40" height="20"><skeleton label="face">
        <points label="right" occluded="1" outside="0" points="9,4"/>
        <points label="left" outside="0" points="2,1"/></skeleton></image>
      <image name="a.jpg" subset="Test" width="40" height="20"/></annotations>]] }), "cvat")
    assert.are.same({ { "Train:a.jpg", "Test:a.jpg" }, { { 1, 2 } } }, { trees.names(dataset), dataset.flip_pairs })
    assert.matches("Test/a.jpg$", (dataset:path(2)))
    support.assert_close({ 2, 1, 2, 9, 4, 1 }, target.keypoints)
    dataset, target = open(tree("images/frame_000001.jpg",
      { ["annotations.xml"] = [[<annotations><track id="4" label="cat">
      <box frame="1" outside="0" xtl="10" ytl="5" xbr="30" ybr="15"/>
      <box frame="2" outside="1"/></track></annotations>]] }), "cvat")
    trees.assert_objects({ CAT }, dataset)
    assert.are.same({ 1, 4 }, { #dataset, target.track_id[1] })
  end)
end)

describe("Label Studio", function()
  local function task(value)
    return ('[{"data": {"image": "s3://bucket/a.jpg"}, "annotations": [{"result": [%s]}]}]'):format(value)
  end
  local function region(kind, value)
    return task(('{"type": "%s", "original_width": 40, "original_height": 20, "value": {"%s": ["cat"], %s}}')
      :format(kind, kind, value))
  end

  it("gives regions in pixels, with what is said of each and of the picture", function()
    local dataset, target = open_sample "label-studio"
    trees.assert_objects({ CAT, { "dog", 0, 0, 5, 4 } }, dataset)
    assert.are.same({ "rain", { "asleep", "" } }, { target.weather, target.per_instance_note })
  end)

  it("reads the short export, and a choice as a class", function()
    trees.assert_objects({ CAT }, (open_sample("label-studio",
      [[ [{"image": "/data/local-files/?d=pets%2Fimages%2Fa.jpg", "id": 1, "annotation_id": 1, "label":
      [{"x": 25, "y": 25, "width": 50, "height": 50, "rectanglelabels": ["cat"], "original_width": 40,
        "original_height": 20}]}] ]])))
    local dataset, label = open_sample("label-studio",
      task '{"from_name": "kind", "type": "choices", "value": {"choices": ["cat"]}}')
    assert.are.equal("cat", dataset.classes[label])
  end)

  it("reads the export CSV, and finds an upload whose name had spaces", function()
    local root = tree("", { ["images/my cat.jpg"] = photo, ["project-1.csv"] = [[
"annotation_id","annotator","id","image","label","lead_time"
1,"1",1,"/data/upload/1/8f3a2b1c-my_cat.jpg","[{""x"":25,""y"":25,""width"":50,""height"":50,""rotation"":0,]]
      .. '""rectanglelabels"":[""cat""],""original_width"":40,""original_height"":20}]",3.2\n' })
    trees.assert_objects({ CAT }, md.dataset(root))
  end)

  it("makes the points under a region its joints", function()
    local size = '"original_width": 40, "original_height": 20'
    local dataset, target = open_sample("label-studio", task(([[
      {"id": "p", "parentID": "b", "type": "keypointlabels", %s,
       "value": {"x": 50, "y": 50, "width": 0.3, "keypointlabels": ["nose"]}},
      {"id": "b", "type": "rectanglelabels", %s,
       "value": {"x": 25, "y": 25, "width": 50, "height": 50, "rectanglelabels": ["cat"]}}]]):format(size, size)))
    trees.assert_objects({ CAT }, dataset)
    assert.are.same({ { "nose" }, { { { 20, 10, 2 } } } }, { dataset.joints, target.keypoints:tolist() })
  end)

  it("takes no rectangle that lacks its height for a point", function()
    trees.assert_problems({ { "error", "height is missing" } },
      md.dataset(sample_of("label-studio", region("rectanglelabels", '"x": 5, "y": 5, "width": 5, "height": null'))))
  end)

  it("unpacks a brush", function()
    -- As Label Studio's own converter packs a mask that has the columns 3 to 5 of the rows 1 and 2.
    local dataset, target = open_sample("label-studio", region("brushlabels",
      '"format": "rle", "rle": [0, 0, 12, 128, 57, 27, 254, 171, 0, 183, 255, 164, 192, 45, 255, 240, 178, 112, 0]'))
    trees.assert_objects({ { "cat", 3, 1, 6, 3 } }, dataset)
    assert.are.equal(6, target.masks:sum())
  end)

  it("turns a rectangle about its first corner", function()
    local _, target = open_sample("label-studio", region("rectanglelabels",
      '"x": 50, "y": 10, "width": 25, "height": 20, "rotation": 90'))
    support.assert_close({ 20, 2, 20, 12, 16, 12, 16, 2 }, corners_of(target), 1e-4)
  end)
end)

describe("the formats with a text file for each picture", function()
  it("DOTA", function()
    local dataset, target = open_sample "dota"
    assert.are.same({ { "cat", "small-dog" }, { 0, 1 }, "GoogleEarth", 0.5 },
      { dataset.classes, target.difficult:tolist(), target.imagesource, target.original_gsd })
    support.assert_close({ 4.5, 0.5, 8.5, 4.5, 6.5, 6.5, 2.5, 2.5 }, corners_of(target)[2], 1e-4)
  end)

  it("KITTI", function()
    local dataset, target = open_sample "kitti"
    trees.assert_objects({ CAT, { "DontCare", 1.5, 1, 4, 3 } }, dataset)
    assert.are.same({ { 0, 1 }, 0.25, { -0.65, 1.71, 46.7 } },
      { target.iscrowd:tolist(), target.truncated[1], target.original_location[1]:tolist() })
  end)

  it("KITTI's download, by the left camera", function()
    local dataset = md.dataset(tree("training/image_2/a.jpg training/image_3/a.jpg testing/image_2/a.jpg",
      { ["training/label_2/a.txt"] = samples.kitti.text, ["training/calib/a.txt"] = "P0: 1 0 0 0 0 1 0 0 0 0 1 0\n" }))
    assert.matches("training/image_2/a.jpg$", (dataset:path(1)))
    assert.are.equal(1, #dataset)
    trees.assert_problems({ { "error", "testing: has pictures that would go unread" }, { "warning", "image_3" } },
      dataset)
  end)

  it("Darknet", function()
    local dataset = open_sample "darknet"
    trees.assert_objects({ CAT }, dataset)
    assert.are.same({ "train:a.jpg" }, trees.names(dataset))
  end)

  it("name the line of a broken label", function()
    for kind, case in pairs { dota = { 5, "1 2 3 cat", "has 4 values" },
      kitti = { 3, "cat 0 0 0 1 x 3 4 0 0 0 0 0 0 0", 'top must be a number, got "x"' },
      darknet = { 2, "0 20 10 5 5", "has pixels where fractions" } } do
      trees.assert_problems({ { "error", ("a.txt:%d: %s"):format(case[1], case[3]) } },
        md.dataset(sample_of(kind, samples[kind].text .. case[2])))
    end
  end)
end)

describe("COCO's panoptic annotations", function()
  it("give each segment its pixels", function()
    local dataset, target = open_sample "coco-panoptic"
    trees.assert_objects({ CAT, { "sky", 0, 0, 40, 2 } }, dataset)
    assert.are.same({ 200, 80, 200, { true, false }, { "val2017" } }, { target.masks[1]:sum(), target.masks[2]:sum(),
      target.masks[{ 1, { 6, 15 }, { 11, 30 } }]:sum(), target.isthing:tolist(), dataset.splits })
  end)

  it("call a category without a name by its id", function()
    local dataset = open_sample("coco-panoptic", (samples["coco-panoptic"].text:gsub('"name": "cat", ', "")))
    assert.are.equal("17", dataset.classes[17])
  end)
end)

describe("Hugging Face's metadata", function()
  it("gives objects and fields", function()
    local dataset, target = open_sample "hugging-face"
    trees.assert_objects({ CAT }, dataset)
    assert.are.same({ "a cat", { 7 } }, { target.text, target.id:tolist() })
  end)

  it("reads the same as spreadsheets save it", function()
    for _, text in ipairs { "file_name,text,score\na.jpg,a cat,0.5\n", "File Name\tTEXT\tScore\r\na.jpg\ta cat\t0.5",
      "Captions;;\n;;\nfile_name;text;score\n;;\na.jpg;a cat;0,5\n;;\n" } do
      local dataset = md.dataset(tree("a.jpg", { ["metadata.csv"] = text }))
      assert.are.same({ 1, { text = "a cat", score = 0.5 } }, { #dataset, trees.second(dataset) }, text)
    end
  end)

  it("finds objects under another name, in the row itself, or in a row each", function()
    for _, members in ipairs { '"faces": {"bbox": [[10, 5, 20, 10]], "category": ["cat"]}',
      '"annotations": [{"bbox": [10, 5, 20, 10], "category": "cat"}]', '"bbox": [10, 5, 20, 10], "label": "cat"',
      '"bboxes": [[10, 5, 20, 10]], "labels": ["cat"]' } do
      trees.assert_objects({ CAT }, (open_sample("hugging-face", ('{"file_name": "a.jpg", %s}'):format(members))))
    end
    trees.assert_objects({ CAT, { "dog", 1, 2, 4, 5 } }, md.dataset(tree("a.jpg",
      { ["metadata.csv"] = "file_name,xmin,ymin,xmax,ymax,label\na.jpg,10,5,30,15,cat\na.jpg,1,2,4,5,dog\n" })))
  end)

  it("takes a bbox for two corners where only those fit the picture", function()
    local dataset = md.dataset(sample_of("hugging-face", (samples["hugging-face"].text:gsub("20, 10", "38, 19"))))
    trees.assert_objects({ { "cat", 10, 5, 38, 19 } }, dataset)
    trees.assert_problems({ { "warning", "metadata.jsonl:1", "only as left, top, right and bottom" } }, dataset)
  end)

  it("gives labels with the card's names, splits and further pictures", function()
    local dataset, target = open(tree("train/a.jpg train/edges/a.jpg test/b.jpg test/edges/b.jpg", {
      ["train/metadata.csv"] = "file_name,edge_file_name,label\na.jpg,edges\\a.jpg,1\n",
      ["test/metadata.jsonl"] = '{"file_name": "b.jpg", "edge_file_name": "edges/b.jpg", "label": 0}',
      ["README.md"] = "---\n  dtype:\n    class_label:\n      names:\n        '0': dog\n        '1': cat\n---\n" }),
        "hugging-face")
    assert.are.same({ { "test:b.jpg", "train:a.jpg" }, "dog", "Image" },
      { trees.names(dataset), dataset.classes[target.label], md.type(target.edge) })
  end)
end)

describe("a table", function()
  local function read(text, pictures) return open(tree(pictures or "a.jpg b.jpg", { ["labels.csv"] = text })
    .. "/labels.csv", "table") end

  it("gives boxes by the names of its columns", function()
    local dataset, target = open_sample "table"
    trees.assert_objects({ CAT, { "big dog", 0.5, 0.5, 4.25, 4 } }, dataset)
    trees.assert_objects({}, dataset, 2)
    assert.are.same({ 0.75, 1 }, target.score:tolist())
    for _, text in ipairs { "image_id,bbox,label\na,\"[10.0, 5.0, 20, 10]\",cat",
      "path,x,y,w,h,class\na.jpg,10,5,20,10,cat",
      "file,x_center,y_center,width,height,label\na.jpg,20,10,20,10,cat", "a.jpg,10,5,30,15,cat",
      "Width,Height,Roi.X1,Roi.Y1,Roi.X2,Roi.Y2,Class,Path\n40,20,10,5,30,15,cat,a.jpg",
      "file,width,height,bbox_x,bbox_y,bbox_width,bbox_height,label\na.jpg,40,20,10,5,20,10,cat",
      "file,xmin,ymin,xmax,ymax,bbox_width,bbox_height,label\na.jpg,10,5,30,15,20,10,cat",
      "file,left,top,width,height,label\na.jpg,10,5,20,10,cat",
      'file,label,polygon\na.jpg,cat,"[(10, 5), (30, 5), (20, 15)]"',
      'file,label,segmentation\na.jpg,cat,"[[10, 5, 30, 5, 20, 9], [10, 15, 12, 15, 12, 12]]"',
      "file,x1,y1,x2,y2,x3,y3,x4,y4,label\na.jpg,10,5,30,5,22,15,18,15,cat",
      "ImageID,LabelName,XMin,XMax,YMin,YMax\na,cat,0.25,0.75,0.25,0.75" } do
      trees.assert_objects({ CAT }, (read(text)))
    end
  end)

  it("gives the boxes of a list, and crowds", function()
    local dataset, target = read 'file,label,boxes,IsGroupOf\na.jpg,cat,"[[10, 5, 20, 10], [1, 1, 2, 2]]",1'
    trees.assert_objects({ CAT, { "cat", 1, 1, 3, 3 } }, dataset)
    assert.are.same({ 1, 1 }, target.iscrowd:tolist())
  end)

  it("takes a bbox for two corners only where all can be, and some must", function()
    local function boxes(second)
      local text = ('file,bbox\na.jpg,"(10, 5, 38, 19)"\nb.jpg,%s'):format(second)
      return trees.second(md.dataset(tree("a.jpg b.jpg", { ["t.csv"] = text }) .. "/t.csv")).boxes:tolist()
    end
    assert.are.same({ { 10, 5, 38, 19 } }, boxes "1 1 5 5")
    assert.are.same({ { 10, 5, 40, 20 } }, boxes "9 9 5 5")
  end)

  it("gives rotated boxes from corners, and from angles once it is told which way they turn", function()
    local _, target = read "file,x1,y1,x2,y2,x3,y3,x4,y4\na.jpg,4.5,0.5,8.5,4.5,6.5,6.5,2.5,2.5"
    support.assert_close({ 4.5, 0.5, 8.5, 4.5, 6.5, 6.5, 2.5, 2.5 }, corners_of(target), 1e-4)
    for options, angle in pairs { ["clockwise = true"] = 30, ["clockwise = false, radians = true"] = -math.pi / 6 } do
      local root = tree("a.jpg", { ["t.csv"] = "file,cx,cy,w,h,angle\na.jpg,20,10,20,10," .. angle,
        ["t.lua"] = ('return require("moondog").formats.table("t.csv", { %s })'):format(options) })
      support.assert_fails(function() md.dataset(root .. "/t.csv") end, "t.csv:2", "which way the angle")
      support.assert_close({ 13.84, 0.67 }, corners_of(trees.second(md.dataset(root .. "/t.lua")))[{ 1, { 1, 2 } }],
        0.01)
    end
  end)

  it("gives an object for each row with a point", function()
    local dataset, target = read "file,x,y,label\na.jpg,3,4,cell\na.jpg,5,6,cell\nb.jpg,,,\n"
    support.assert_close({ 3, 4, 2, 5, 6, 2 }, target.keypoints)
    trees.assert_objects({}, dataset, 2)
  end)

  it("keeps the fields of all of a picture's rows", function()
    local dataset, target = read "file,label,note,age\na.jpg,cat,one,3\na.jpg,cat,two,3\nb.jpg,dog,three,4\n"
    assert.are.same({ { label = 0, note = { "one", "two" }, age = 3 }, { "three" } },
      { target, trees.second(dataset, 2).note })
  end)

  it("gives numbered points as joints", function()
    local _, target = read "file,x1,y1,x2,y2,x3,y3\na.jpg,3,4,5,6,7,8"
    support.assert_close({ 3, 4, 2, 5, 6, 2, 7, 8, 2 }, target.keypoints)
  end)

  it("reads thousands that spaces or apostrophes set apart", function()
    for _, cell in ipairs { "1 234,5", "1\u{a0}234,5", "1\u{202f}234,5", "1'234.5" } do
      assert.are.same({ weight = 1234.5 }, (select(2, read("file;weight\na.jpg;" .. cell))), cell)
    end
  end)

  it("warns of classes that only look the same", function()
    local root = tree("a.jpg b.jpg", { ["t.csv"] = "file,label\na.jpg,caf\u{e9}\nb.jpg,cafe\u{301}" })
    trees.assert_problems({ { "warning", "how accents are encoded" } }, md.dataset(root .. "/t.csv"))
    for _, twin in ipairs { "cat.", "\u{ff43}\u{ff41}\u{ff54}" } do
      root = tree("a.jpg b.jpg", { ["t.csv"] = "file,label\na.jpg,cat\nb.jpg," .. twin })
      trees.assert_problems({ { "warning", ('"cat" and "%s"'):format(twin) } }, md.dataset(root .. "/t.csv"))
    end
  end)

  it("gives labels, and keeps ids as they are written", function()
    for _, text in ipairs { "id,breed\n007,dog\n1e3,cat\n", "007.jpg,dog\n1e3.jpg,cat\n", "007.jpg dog\n1e3.jpg cat\n",
      ",Photo,Animal\n0,007.JPG,dog\n1,old\\1e3.png,cat\n", "specimen,label\n007,dog\n1e3,cat\n" } do
      local dataset = read(text, "train/007.jpg train/1e3.jpg")
      assert.are.same({ { "007.jpg", "1e3.jpg" }, 1, 0 },
        { trees.names(dataset), trees.second(dataset, 1), trees.second(dataset, 2) })
    end
  end)

  it("gives splits, scores and masks", function()
    local dataset, target = read("file,score,split\na.jpg,0.5,val\nb.jpg,2,train\n")
    assert.are.same({ { "val:a.jpg", "train:b.jpg" }, { score = 0.5 } }, { trees.names(dataset), target })
    dataset, target = open(tree("a.jpg", { ["m.png"] = files.mask { { 1, 0, 0, 4, 2 } },
      ["t.csv"] = "image,mask\na.jpg,m.png" }) .. "/t.csv", "table")
    assert.are.same({ 1, 8 }, { #dataset, target:sum() })
  end)

  it("gives several labels, a class for each column, and key points", function()
    local dataset, target = read "file,label\na.jpg,cat\nb.jpg,cat\na.jpg,dog\n"
    assert.are.same({ 2, { "cat", "dog" } }, { #dataset, target.labels })
    dataset, target = read "filename, dog, cat\na.jpg, 0, 1\nb.jpg, 1, 0\n"
    assert.are.same({ { [0] = "dog", "cat" }, 1 }, { dataset.classes, target })
    dataset, target = read "file,left_eye_x,left_eye_y,right_eye_x,right_eye_y\na.jpg,3,4,,\n"
    assert.are.same({ { "left_eye", "right_eye" }, { { 1, 2 } } }, { dataset.joints, dataset.flip_pairs })
    support.assert_close({ 3, 4, 2, 0, 0, 0 }, target.keypoints)
  end)

  it("gives run lengths, down the columns or along the rows as they show", function()
    for _, runs in ipairs { "42 2 62 2 82 2", "43 3 83 3" } do
      local dataset, target = read(("ImageId,ClassId,EncodedPixels\na.jpg,3,%s\nb.jpg,,\n"):format(runs))
      trees.assert_objects({ { "3", 2, 1, 5, 3 } }, dataset)
      assert.are.same({ 6, 0 }, { target.masks:sum(), #trees.second(dataset, 2).labels })
    end
  end)

  it("reads the same as spreadsheets save it", function()
    local text = samples.table.text
    local german = text:gsub(",", ";"):gsub("(%d)%.(%d)", "%1,%2")
    local wanted = contents_of((open_sample "table"))
    for _, variant in ipairs { german, "sep=;\n" .. german, "Boxes, by Ann;;;;;;;;\n;;;;;;;;\n" .. german,
      "Boxes\n\n" .. text .. ",,,,,,,,\n",
      (text:gsub(",", "\t")), (text:gsub(",", ", ")), (text:gsub("^[^\n]*", string.upper)), (text:gsub("\n", "\r")),
        text .. text:match("[^\n]*") } do
      assert.are.same(wanted, contents_of((open_sample("table", variant))), variant)
    end
  end)

  it("names what it cannot tell", function()
    for text, cause in pairs {
      ["file\tweight\na.jpg\t1,234\n"] = 'labels.csv:2: there is no telling whether the comma of "1,234"',
      ["file,label\na.jpg,big, cat\n"] = "labels.csv:2: has 3 cells, and the header 2",
      ['file,label\na.jpg,"cat\nb.jpg,dog\n'] = "labels.csv:2: a quote",
      ["file,label\na.jpg,caf\xe9\n"] = "labels.csv:2: is not UTF-8",
      ['filename,region_shape_attributes\na.jpg,"{""name"":""rect""}"'] = "VGG Image Annotator",
      ["x,y\n1,2\n"] = "has no column that names the pictures",
    } do
      support.assert_fails(function() read(text) end, cause)
    end
  end)

  it("tells of pictures that have no row, and keeps those whose row is empty", function()
    local rows = "image,xmin,ymin,xmax,ymax,label\na.jpg,10,5,30,15,cat\nb.jpg\n"
    local dataset = md.dataset(tree("images/a.jpg images/b.jpg images/c.jpg", { ["boxes.csv"] = rows }))
    assert.are.same({ 2, 0 }, { #dataset, #trees.second(dataset, 2).boxes })
    trees.assert_problems({ { "warning", "c.jpg: has no row in the table" } }, dataset)
  end)

  it("leaves out the one without labels beside others, and says so", function()
    local dataset = md.dataset(tree("images/a.jpg images/b.jpg",
      { ["train.csv"] = "id,label\na,x\n", ["test.csv"] = "id\nb\n",
      ["sample_submission.csv"] = "id,label\nb,x\n" }))
    assert.are.same({ "train:a.jpg" }, trees.names(dataset))
    trees.assert_problems({ { "warning", "test.csv: has no labels" } }, dataset)
  end)
end)

describe("pairs of pictures", function()
  it("are found by the words of their folders and names", function()
    for _, pair in ipairs { { "train/input/1.jpg", "train/target/1.png" }, { "trainA/1.jpg", "trainB/1.png" },
      { "1_hazy.jpg", "1_GT.png" },
      { "DIV2K_train_LR_bicubic/X2/0001x2.jpg", "DIV2K_train_HR/0001.png" }, { "s1/blur/1.jpg", "s1/sharp/1.png" } } do
      local dataset = md.dataset(tree(pair[1], { [pair[2]] = files.picture("png", 8, 8) }), { kind = "pairs" })
      assert.are.same({ 1, 8, pair[1] }, { #dataset, trees.second(dataset).shape[3], dataset:path(1):sub(-#pair[1]) })
    end
  end)

  it("have a label beside both as their mask", function()
    local root = tree("A/1.jpg B/1.jpg", { ["label/1.png"] = files.mask { { 1, 0, 0, 4, 2 } } })
    local dataset = md.dataset(root, { kind = "pairs" })
    local target = trees.second(dataset)
    assert.are.same({ 1, "Image", 8 }, { #dataset, md.type(target.target), target.mask:sum() })
  end)

  it("are told apart by --images where names do not", function()
    local root = tree("one/1.jpg two/1.jpg", {})
    support.assert_fails(function() md.dataset(root, { kind = "pairs" }) end, "--images")
    assert.matches("two/1.jpg$", (md.dataset(root, { kind = "pairs", images = "two" }):path(1)))
  end)
end)

describe("each format", function()
  local function utf16(text) return "\xff\xfe" .. text:gsub(".", "%0\0") end

  for kind, sample in pairs(samples) do
    it(kind .. " reads the same as Windows saves it, and from a copy of its file", function()
      local wanted = contents_of((open_sample(kind)))
      for _, text in ipairs { "\xef\xbb\xbf" .. sample.text:gsub("\n", "\r\n"),
        utf16((sample.text:gsub("utf%-8", "utf-16"))), sample.text .. "\n \n" } do
        assert.are.same(wanted, contents_of((open_sample(kind, text))))
      end
      local copy = support.write(sample_of(kind) .. "/mine.lua",
        support.read(("lua/moondog/formats/%s.lua"):format(kind:gsub("-", "_"))))
      assert.are.same(wanted, contents_of(md.dataset(copy)))
    end)

    it(kind .. " is run and packed without a loss", function()
      local root, recipe = sample_of(kind), support.write(trees.path() .. ".lua",
        'return require("moondog").transforms.RandomHorizontalFlip(0)')
      local source = md.dataset(root)
      for _, command in ipairs { { "run", recipe }, { "pack" } } do
        local output = trees.path()
        table.move({ root, "-q", "-o", output }, 1, 4, #command + 1, command)
        local status, printed = support.moondog(command)
        assert.are.same({ 0, "" }, { status, (printed:gsub("warning: [^\n]* gets that as its polygon\n", "")) })
        local written = md.dataset(output)
        trees.assert_problems({}, written)
        support.assert_close(trees.second(source).boxes, trees.second(written).boxes, 1e-3)
        assert.are.same(source.classes, written.classes)
      end
    end)
  end
end)
