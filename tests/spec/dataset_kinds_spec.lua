-- Telling what a folder is: the layouts of public data sets, and ordinary folders that only look like them.
local files = require "datasets.files"
local md = require "moondog"
local support = require "support"

local fails = support.assert_fails
local jpeg, png, mask = files.picture(), files.picture("png"), files.mask { { 1, 0, 0, 4, 2 } }
local trees = require("datasets.trees")()

local IDENTITY = { recipe_source = "return function(...) return ... end" }
local ROW, XML = "0 0.5 0.5 0.5 0.5\n", files.voc { { "cat", 10, 5, 30, 15 } }
local COCO = files.coco { '{"id": 1, "image_id": 1, "category_id": 1, "bbox": [10, 5, 20, 10]}' }
local LABELME = '{"shapes": [{"label": "cat", "points": [[1, 1], [4, 4]]}], "imagePath": "a.jpg"}'

--- Photographs by their paths, masks where a path starts with "*", and `more` as it is.
local function tree(paths, more)
  local contents = {}
  for star, path in paths:gmatch("(%*?)(%S+)") do
    contents[path] = star == "*" and mask or path:find("%.jpg$") and jpeg or png
  end
  for path, bytes in pairs(more or {}) do contents[path] = bytes end
  return trees.make(contents)
end

local function listed(dataset) return table.concat(trees.names(dataset), " ") end

local function assert_masks(expected, dataset)
  assert.are.same({ "masks", expected }, { dataset.kind, listed(dataset) })
  for i = 1, #dataset do assert.are.equal(8, trees.second(dataset, i):sum()) end
end

local function with(options)
  local all = { recipe_source = IDENTITY.recipe_source }
  for name, value in pairs(options or {}) do all[name] = value end
  return all
end

--- Asserts that loaders stop, by path and by data set and even when told to skip, and so does a run.
local function assert_stops(root, ...)
  fails(function() md.loader(root, with { on_error = "skip" }) end, ...)
  fails(function() md.loader(md.dataset(root), IDENTITY) end, ...)
  local status, output = support.shell(("%s pack %s -o %s 2>&1"):format(support.program, root, trees.path()))
  assert.are.equal(1, status, output)
  fails(function() error(output, 0) end, ...)
end

local function assert_opens(root, options)
  local loader <close> = md.loader(root, with(options))
  assert.is_true(#loader > 0)
  return md.dataset(root, options)
end

describe("public layouts", function()
  local function depth_map(dtype)
    local ramp = md.arange(0, 800):reshape { 1, 40, 20 }:transpose(2, 3) * (dtype == "uint8" and 0.3 or 9)
    return md.encode_image(md.Image(ramp:to(dtype)), "png")
  end

  local function labels(dataset)
    local names = {}
    for i = 1, #dataset do names[i] = dataset.classes[trees.second(dataset, i)] end
    return table.concat(names, ",")
  end

  it("have splits called TR, VD and TE, unlike languages", function()
    local dataset = md.dataset(tree("DUTS-TR/DUTS-TR-Image/a.jpg *DUTS-TR/DUTS-TR-Mask/a.png "
      .. "DUTS-TE/DUTS-TE-Image/b.jpg *DUTS-TE/DUTS-TE-Mask/b.png"))
    assert_masks("DUTS-TE:b.jpg DUTS-TR:a.jpg", dataset)
    assert_masks("DIS-TR:a.jpg", md.dataset(tree("DIS-TR/im/a.jpg *DIS-TR/gt/a.png DIS-VD/im/b.jpg *DIS-VD/gt/b.png"),
      { split = "DIS-TR" }))
    assert.are.equal("TE,TR", labels(assert_opens(tree("TE/a.jpg TR/b.jpg"))))
    assert.are.equal("sign_te,sign_tr", labels(assert_opens(tree("sign_te/a.jpg sign_tr/b.jpg"))))
  end)

  it("have VOC files without an extension, and splits that cannot be read", function()
    local contents = { ["Annotation/pug/a"] = XML, ["Annotation/README"] = "Boxes." }
    local dataset = assert_opens(tree("Images/pug/a.jpg", contents))
    trees.assert_objects({ { "cat", 10, 5, 30, 15 } }, dataset)
    trees.assert_problems({}, dataset)
    contents["test_list.mat"] = "MATLAB 5.0"
    assert_stops(tree("Images/pug/a.jpg", contents), "test_list.mat", "lists of splits", "--kind voc")
  end)

  it("have lists of stems and labels", function()
    local lists = { ["images_variant_train.txt"] = "0034 Boeing 707\r\n", ["images_variant_test.txt"] = "0056 A300\n",
      ["images_train.txt"] = "0034\n" }
    local dataset = assert_opens(tree("images/0034.jpg images/0056.jpg", lists))
    assert.are.same({ "test:0056.jpg train:0034.jpg", "A300,Boeing 707" }, { listed(dataset), labels(dataset) })
    lists["images_family_train.txt"] = "0034 Boeing\n"
    local root = tree("images/0034.jpg images/0056.jpg", lists)
    fails(function() md.dataset(root) end, "images_family_train.txt", "Name one")
    assert.are.equal("Boeing", labels(assert_opens(root .. "/images_family_train.txt")))
    assert_stops(tree("images/0034.jpg", { ["box.txt"] = "0034 1 2 30 15\n" }), "box.txt", "--kind images")
  end)

  it("take no list of class folders or of class numbers for a table", function()
    assert.are.equal("classes", assert_opens(tree("cat/tom.jpg dog/rex.jpg", { ["all.txt"] = "tom 0\nrex 1\n" })).kind)
    trees.assert_problems({}, md.dataset(tree("images/0.jpg images/1.jpg *masks/0.png *masks/1.png",
      { ["labels.txt"] = "0 sky\n1 road\n" })))
  end)

  it("have classes around pictures and masks, of which the user chooses", function()
    for _, paths in ipairs {
      "benign/benign_1.png *benign/benign_1_mask.png normal/normal_1.png *normal/normal_1_mask.png",
      "benign/images/benign_1.png *benign/masks/benign_1.png normal/images/normal_1.png *normal/masks/normal_1.png",
    } do
      local root = tree(paths)
      assert_stops(root, "benign", "is a class", "--kind masks or --kind classes")
      assert_masks("benign_1.png normal_1.png", assert_opens(root, { kind = "masks" }))
      assert.are.equal("benign,normal", labels(assert_opens(root, { kind = "classes" })))
    end
    trees.assert_problems({ { "warning", "Rural", "may be a class" } },
      assert_opens(tree("Rural/images/1.png *Rural/masks/1.png Urban/images/2.png *Urban/masks/2.png")))
    assert_masks("a.png", assert_opens(tree("a.png *a_mask.png *a_mask_1.png"), { masks = "_mask" }))
  end)

  it("have depth maps beside their pictures", function()
    for _, case in ipairs {
      { "room/1.jpg", "room/1.png", "uint16" }, { "room/1.jpg", "room/1.png", "uint8" },
      { "1_colors.png", "1_depth.png", "uint16" }, { "frame-1.color.png", "frame-1.depth.png", "uint16" },
    } do
      local dataset = assert_opens(tree(case[1], { [case[2]] = depth_map(case[3]) }))
      local depth = trees.second(dataset)
      assert.are.same({ 1, "DenseMap", case[3] }, { #dataset, md.type(depth), depth.dtype })
      trees.assert_problems({}, dataset)
    end
    assert.are.equal("images", md.dataset(tree("1.jpg 1.png")).kind)
  end)

  it("have a mask for each object", function()
    local root = tree("stage1_train/ab/images/ab.png *stage1_train/ab/masks/x.png stage1_test/cd/images/cd.png",
      { ["stage1_train/ab/masks/y.png"] = files.mask { { 255, 30, 10, 40, 20 } } })
    local dataset = assert_opens(root, { split = "train" })
    trees.assert_objects({ { "object", 0, 0, 4, 2 }, { "object", 30, 10, 40, 20 } }, dataset)
    assert.are.same({ 1, 108 }, { #dataset, trees.second(dataset).masks:sum() })
    trees.assert_problems({ { "error", "stage1_test", "--split" } }, md.dataset(root))
    fails(function() md.dataset(tree("img/1.jpg *mask-anno/00001_hair.png")):get(1) end, "has no mask", "Lua data set")
  end)

  it("have a split whose list names the class folders", function()
    local dataset = assert_opens(tree("train/n1/images/a.jpg train/n2/images/b.jpg val/images/c.jpg val/images/d.jpg",
      { ["val/val_annotations.txt"] = "c.jpg\tn2\t0\t3\t9\t9\nd.jpg\tn1\t0\t3\t9\t9\n" }), { kind = "classes" })
    assert.are.same({ "train:a.jpg train:b.jpg val:c.jpg val:d.jpg", "n1,n2,n2,n1" },
      { listed(dataset), labels(dataset) })
  end)

  it("have maps that are not passed over", function()
    local root = tree("cat/1.jpg dog/2.jpg")
    md.save(md.ones { 20, 40 }, root .. "/cat/1.depth.npy")
    assert_stops(root, "1.depth.npy", "--kind classes", "Lua data set")
    trees.assert_problems({ { "warning", "1.depth.npy", "left out" } }, assert_opens(root, { kind = "classes" }))
    local output, recipe = trees.path(), support.write(trees.path() .. ".lua", [[
      local md = require "moondog"
      return function(image) return image, { depth = md.DenseMap(md.ones { 20, 40 }) } end]])
    assert.are.equal(0, (support.moondog { "run", recipe, tree("1.jpg"), "-o", output, "--format", "hugging-face" }))
    local depth = trees.second(assert_opens(output))
    assert.are.same({ "DenseMap", 800 }, { md.type(depth), depth:sum() })
  end)

  it("have parts that are no classes", function()
    for _, paths in ipairs {
      "our485/low/1.png our485/high/1.png eval15/low/2.png eval15/high/2.png",
      "bounding_box_train/a.jpg bounding_box_test/b.jpg query/c.jpg more/d.jpg",
      "train/train_A/1.png train/train_C/1.png test/test_A/2.png test/test_C/2.png",
    } do
      local root = tree(paths)
      assert_stops(root, "is named like a split", "--kind classes")
      assert_opens(root, { kind = "classes" })
    end
    trees.assert_problems({}, md.dataset(tree("bus/red/a.jpg train/old/b.jpg test_tube/new/c.jpg")))
    assert_stops(tree("clean/cave/1.png final/cave/1.png", { ["flow/cave/1.flo"] = "PIEH" }), "1.flo", "no reader")
  end)

  it("have lists of splits with further words, or that name nothing", function()
    local lists = { ["clipart_train.txt"] = "clipart/axe/a.jpg 0\n", ["clipart_test.txt"] = "clipart/bat/b.jpg 1\n" }
    assert.are.equal("train:a.jpg test:b.jpg", listed(md.dataset(tree("clipart/axe/a.jpg clipart/bat/b.jpg", lists))))
    trees.assert_problems({ { "warning", "TestSplit.txt", "no splits" } }, md.dataset(tree("seq-01/a.jpg seq-02/b.jpg",
      { ["TrainSplit.txt"] = "sequence1\n", ["TestSplit.txt"] = "sequence2\n" })))
  end)
end)

describe("masks", function()
  for name, case in pairs {
    PennFudan = { "PNGImages/Ped01.png *PedMasks/Ped01_mask.png", "Ped01.png" },
    ["CamVid on Kaggle"] = { "train/a.png *train_labels/a_L.png val/a.png *val_labels/a_L.png",
      "train:a.png val:a.png" },
    ["CamVid of SegNet"] = { "test/b.png *testannot/b.png train/a.png *trainannot/a.png", "test:b.png train:a.png" },
    ["CamVid as first published"] = { "701_StillsRaw_full/a.png *LabeledApproved_full/a_L.png", "a.png" },
    ADE20K = { "ADE/images/training/a.jpg *ADE/annotations/training/a.png", "training:a.jpg" },
    ["all of ADE20K"] = { "training/abbey/a.jpg *training/abbey/a_seg.png", "training:a.jpg" },
    Kvasir = { "Kvasir-SEG/images/a.jpg *Kvasir-SEG/masks/a.png", "a.jpg" },
    ISIC = { "ISIC2018_Task1-2_Training_Input/ISIC_0.jpg *ISIC2018_Task1_Training_GroundTruth/ISIC_0_segmentation.png",
      "Training:ISIC_0.jpg" },
    Carvana = { "train/a_01.jpg train/a_02.jpg *train_masks/a_01_mask.png *train_masks/a_02_mask.png",
      "train:a_01.jpg train:a_02.jpg" },
    DAVIS = { "JPEGImages/480p/bear/0.jpg JPEGImages/480p/bus/0.jpg JPEGImages/480p/train/0.jpg "
      .. "*Annotations/480p/bear/0.png *Annotations/480p/bus/0.png *Annotations/480p/train/0.png",
      "0.jpg 0.jpg 0.jpg" },
    DeepGlobe = { "train/1_sat.jpg *train/1_mask.png", "train:1_sat.jpg" },
    ["a folder for each case"] = { "p1/x.png *p1/x_mask.png p2/x.png *p2/x_mask.png", "x.png x.png" },
    ["Keras' folders"] = { "train_images/img/a.jpg *train_masks/img/a.png", "train_images:a.jpg" },
    ["nnU-Net"] = { "imagesTr/la_001_0000.png *labelsTr/la_001.png", "la_001_0000.png" },
    ["a suffix that is no word for masks"] = { "a.jpg *a_1stHO.png b.jpg *b_1stHO.png", "a.jpg b.jpg" },
    BDD100K = { "images/10k/train/a.jpg *labels/sem_seg/masks/train/a.png", "train:a.jpg" },
    ["x and y"] = { "x_train/a.jpg *y_train/a.png x_val/b.jpg *y_val/b.png", "x_train:a.jpg x_val:b.jpg" },
    prefixes = { "images/img01.jpg *ground_truth/mask01.png", "img01.jpg" },
    ["folders without telling names"] = { "one/a.jpg one/b.jpg *two/a.png *two/b.png", "a.jpg b.jpg" },
    ["PNG beside JPEG"] = { "a.jpg *a.png b.jpg *b.png", "a.jpg b.jpg" },
    ["decomposed accents"] = { "images/\u{e9}.jpg *masks/e\u{301}.png", "\u{e9}.jpg" },
  } do
    it("are found in " .. name, function()
      local dataset = md.dataset(tree(case[1]))
      assert_masks(case[2], dataset)
      trees.assert_problems({}, dataset)
      assert.matches("is the mask of", dataset.reason)
    end)
  end

  it("of Cityscapes are its labelIds, and the rest is said to be unread", function()
    local contents = {}
    for _, split in ipairs { "train", "val" } do
      local stem = ("gtFine_trainvaltest/gtFine/%s/ulm/ulm_1_gtFine_"):format(split)
      contents[("leftImg8bit_trainvaltest/leftImg8bit/%s/ulm/ulm_1_leftImg8bit.png"):format(split)] = png
      contents[stem .. "labelIds.png"], contents[stem .. "color.png"] = mask, png
      contents[stem .. "instanceIds.png"] = files.mask { { 3, 0, 0, 1, 1 } }
      contents[stem .. "polygons.json"] = '{"imgHeight": 20, "imgWidth": 40, "objects": []}'
    end
    local root = trees.make(contents)
    local dataset = assert_opens(root)
    assert_masks("train:ulm_1_leftImg8bit.png val:ulm_1_leftImg8bit.png", dataset)
    trees.assert_problems({ { "warning", "color.png", "--masks" }, { "warning", "Cityscapes polygons" } }, dataset)
    assert.are.equal(3, trees.second(md.dataset(root, { masks = "_instanceIds" })):sum())
  end)

  it("of MVTec are blank for its good pictures", function()
    local dataset = md.dataset(tree("train/good/000.png test/good/000.png test/bent/000.png "
      .. "*ground_truth/bent/000_mask.png"))
    assert.are.same({ "test:000.png test:000.png train:000.png", 8, 0, 0 },
      { listed(dataset), trees.second(dataset, 1):sum(), trees.second(dataset, 2):sum(),
        trees.second(dataset, 3):sum() })
  end)

  it("in two folders, as in DRIVE, need a choice", function()
    local root = tree("training/images/21_training.png *training/1st_manual/21_manual1.png test/images/01_test.png "
      .. "*test/1st_manual/01_manual1.png", { ["training/mask/21_training_mask.png"] = files.mask {} })
    assert_stops(root, "21_manual1.png", "21_training_mask.png", "--masks")
    assert_masks("test:01_test.png training:21_training.png", assert_opens(root, { masks = "1st_manual" }))
  end)

  it("are found where most pictures are of unlabelled splits", function()
    local root = tree("train/1_sat.jpg *train/1_mask.png valid/2_sat.jpg test/3_sat.jpg")
    assert_masks("train:1_sat.jpg", assert_opens(root))
  end)

  it("in several renderings, as in KITTI, need a choice", function()
    local root = tree("training/image_2/a.png *training/semantic/a.png "
      .. "*training/semantic_rgb/a.png *training/instance/a.png")
    assert_stops(root, "semantic_rgb", "--masks")
    assert_masks("training:a.png", assert_opens(root, { masks = "semantic" }))
  end)

  it("of each lung, as in Montgomery's X-rays, need a choice", function()
    local root = tree("CXR_png/a.png *ManualMask/leftMask/a.png *ManualMask/rightMask/a.png")
    assert_stops(root, "leftMask", "rightMask", "--masks")
    assert_masks("a.png", assert_opens(root, { masks = "leftMask" }))
  end)

  it("that fit two pictures, as in change detection, need a choice", function()
    local root = tree("A/1.jpg B/1.jpg *label/1.png")
    assert_stops(root, "label/1.png", "A/1.jpg", "B/1.jpg", "--images")
    assert_masks("1.jpg", assert_opens(root, { images = "B" }))
  end)

  it("are not asked of the files that are named after a picture", function()
    local root = tree("data/a.jpg data/a_superpixels.png *truth/a_segmentation.png")
    assert_stops(root, "a_superpixels.png", "--kind masks")
    assert_masks("a.jpg", assert_opens(root, { kind = "masks" }))
  end)

  it("are wherever the options say", function()
    local root = tree("x/a.jpg x/b.jpg *y/z/a.png *y/z/b.png other/c.jpg")
    assert_masks("a.jpg b.jpg", assert_opens(root, { images = "x", masks = "y/z" }))
    assert_masks("a.jpg b.jpg", assert_opens(root .. "/x", { masks = root .. "/y/z" }))
    fails(function() md.dataset(root, { masks = "nowhere" }) end, "has no masks in a folder nowhere")
  end)

  it("that fit no picture are still no class", function()
    local dataset = md.dataset(tree("id/images/id.png *id/masks/one.png id2/images/id2.png *id2/masks/two.png"))
    fails(function() dataset:get(1) end, "id.png: has no mask")
  end)
end)

describe("annotations", function()
  it("are found by their content, in a folder of any name", function()
    for _, case in ipairs {
      { "voc", "images/a.jpg", "annots/a.xml", XML }, { "voc", "photos/a.jpg", "boxes/a.xml", XML },
      { "voc", "train/images/a.jpg", "train/boxes/a.xml", XML }, { "voc", "images/val/a.jpg", "boxes/val/a.xml", XML },
      { "yolo", "img/a.jpg", "boxes/a.txt", ROW }, { "yolo", "a.jpg", "a.txt", ROW },
      { "yolo", "images/val/a.jpg", "boxes/val/a.txt", ROW }, { "yolo", "x/y/a.jpg", "x/y/a.txt", ROW },
      { "coco", "photos/a.jpg", "meta/all.json", COCO },
    } do
      local dataset = md.dataset(tree(case[2], { [case[3]] = case[4] }))
      assert.are.equal(case[1], dataset.kind)
      support.assert_close({ { 10, 5, 30, 15 } }, trees.second(dataset).boxes)
      trees.assert_problems({}, dataset)
    end
  end)

  it("stop runs and loaders where they would go unread, until --kind settles it", function()
    for name, case in pairs {
      ["a.json"] = { LABELME, "LabelMe" },
      ["annotations.xml"] = { '<annotations><image name="a.jpg"/></annotations>', "CVAT XML" },
      ["export.json"] = { '[{"data": {"image": "a.jpg"}, "annotations": []}]', "Label Studio" },
      ["labelTxt/a.txt"] = { "1 1 5 1 5 5 1 5 plane 0\n", "DOTA" },
      ["label_2/a.txt"] = { "Car 0.00 0 -1.5 1 1 9 9 1.6 1.6 3.6 -0.6 1.7 46.7 -1.5\n", "KITTI" },
      ["metadata.jsonl"] = { '{"file_name": "a.jpg", "label": 1}\n', "Hugging Face" },
      ["labels.csv"] = { "Title\r\n\r\nid;label\r\na;cat\r\n", "a table of labels" },
      ["via.json"] = { '{"a.jpg1": {"regions": [{"shape_attributes": {}}]}}', "VGG Image Annotator" },
      ["imagelabels.mat"] = { "MATLAB 5.0 MAT-file", "MATLAB" },
      ["bounding_boxes.txt"] = { "1 60.0 27.0 325.0 304.0\n", "unknown format" },
      ["bboxes.json"] = { '{"a": {"bbox": [{"xmin": 1}]}}', "unknown format" },
      ["_annotations.txt"] = { "a.jpg 1,2,30,30,0\n", "unknown format" },
      ["_classes.csv"] = { "filename, cat, dog\na.jpg, 0, 1\n", "a table of labels" },
      ["list_attr.txt"] = { "1\nBald Bangs\na.jpg -1 1\n", "unknown format" },
      ["faces.txt"] = { "a.jpg\n1\n44 33 12 14 0 0\n", "unknown format" },
      ["gt/gt.txt"] = { "1,1,91,48,97,109,0,7,1\n", "unknown format" },
      ["labels.xlsx"] = { "PK", "CSV" }, ["a.geojson"] = { "{}", "GeoJSON" }, ["a.pts"] = { "version: 1", "PTS" },
      ["more.json"] = { COCO, "COCO" },
    } do
      local root = tree("images/a.jpg", { ["Annotations/a.xml"] = XML, [name] = case[1] })
      assert_stops(root, name, case[2], "--kind voc")
      trees.assert_problems({ { "warning", name, "left unread" } }, assert_opens(root, { kind = "voc" }))
    end
  end)

  it("beside masks, as in Oxford's pets, need a choice", function()
    local root = tree("images/a.jpg *annotations/trimaps/a.png", { ["annotations/xmls/a.xml"] = XML })
    assert_stops(root, "--kind masks", "--kind voc")
    assert_masks("a.jpg", assert_opens(root, { kind = "masks" }))
    trees.assert_objects({ { "cat", 10, 5, 30, 15 } }, assert_opens(root, { kind = "voc" }))
  end)

  it("of COCO's download open with only some of its pictures", function()
    local contents = {
      ["annotations/panoptic_val2017.json"] = '{"images": [], "annotations": [{"segments_info": []}]}',
    }
    for name in ("instances_train instances_val person_keypoints_val captions_val"):gmatch("%S+") do
      contents[("annotations/%s2017.json"):format(name)] = COCO
    end
    local dataset = assert_opens(tree("val2017/a.jpg test2017/b.jpg *annotations/panoptic_val2017/a.png", contents))
    assert.are.same({ "coco", "val2017:a.jpg" }, { dataset.kind, listed(dataset) })
    trees.assert_problems({
      { "warning", "instances_train2017.json", "no folder train2017" }, { "warning", "person_keypoints" },
      { "warning", "COCO captions" }, { "warning", "COCO panoptic" }, { "warning", "annotations" },
      { "warning", "test2017" },
    }, dataset)
  end)

  it("of VOC's download open inside its wrappers, but two years are two data sets", function()
    local contents = { ["VOCdevkit/VOC2007/Annotations/a.xml"] = XML, ["VOCdevkit/VOCcode/init.m"] = "" }
    local pictures = "VOCdevkit/VOC2007/JPEGImages/a.jpg *VOCdevkit/VOC2007/SegmentationClass/a.png"
    trees.assert_problems({}, assert_opens(tree(pictures, contents)))
    contents["VOCdevkit/VOC2012/Annotations/a.xml"] = XML
    fails(function() md.dataset(tree(pictures .. " VOCdevkit/VOC2012/JPEGImages/a.jpg", contents)) end,
      "not one data set")
  end)

  it("name pictures in other spellings", function()
    for annotated, stored in pairs { ["\u{e9}"] = "e\u{301}", ["e\u{301}"] = "\u{e9}", ["a%20b"] = "a b",
      ["\u{d55c}"] = "\u{1112}\u{1161}\u{11ab}", ["%C3%A9"] = "e\u{301}", ["50%25"] = "50%25" } do
      local dataset = trees.open { [stored .. ".jpg"] = jpeg, ["\u{e8}.jpg"] = jpeg,
        ["all.json"] = files.coco { images = ('{"id": 1, "file_name": "%s.jpg"}'):format(annotated) } }
      assert.are.equal(stored .. ".jpg", listed(dataset))
      trees.assert_problems({}, dataset)
    end
  end)

  it("in one COCO file take their splits from the pictures' folders", function()
    local root = tree("images/train/a.jpg images/train/c.jpg images/val/b.jpg", { ["labels.json"] = files.coco {
      images = '{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}, {"id": 3, "file_name": "c.jpg"}',
      '{"id": 1, "image_id": 2, "category_id": 2, "bbox": [1, 1, 2, 2]}' } })
    assert.are.equal("train:a.jpg train:c.jpg val:b.jpg", listed(md.dataset(root)))
    trees.assert_objects({ { "dog", 1, 1, 3, 3 } }, md.dataset(root), 3)
    trees.assert_objects({ { "dog", 1, 1, 3, 3 } }, md.dataset(root .. "/labels.json", { split = "val" }))
  end)
end)

describe("data.yaml", function()
  it("has its masks_dir read and written", function()
    local root = tree("images/train/a.jpg *seg/train/a.png",
      { ["data.yaml"] = "train: images/train\nmasks_dir: seg\nnames: [a, b]" })
    local out = trees.path()
    local recipe = trees.make { ["same.lua"] = IDENTITY.recipe_source } .. "/same.lua"
    assert.are.equal(0, (support.moondog { "run", recipe, root, "-o", out }))
    for _, dataset in ipairs { md.dataset(root), md.dataset(out) } do
      assert.are.same({ "yolo", 8 }, { dataset.kind, trees.second(dataset):sum() })
      trees.assert_problems({}, dataset)
    end
    assert.matches("masks_dir: masks", support.read(out .. "/data.yaml"))
  end)

  it("has its path taken from the working folder too", function()
    local root = tree("pets/images/train/a.jpg", { ["pets/labels/train/a.txt"] = ROW,
      ["configs/pets.yaml"] = "path: pets\ntrain: images/train\nnames: [cat]" })
    local command = "p=$(realpath %s) && cd %s && $p check configs/pets.yaml"
    local _, output = support.shell(command:format(support.program, root))
    assert.matches("yolo, 1 sample.*1  cat", output)
  end)

  it("with flip_idx needs kpt_shape", function()
    assert_stops(tree("images/a.jpg", { ["labels/a.txt"] = "0 .5 .5 .4 .4 .4 .4 .6 .4 .5 .6",
      ["data.yaml"] = "train: images\nnames: [cat]\nflip_idx: [1, 0, 2]" }), "kpt_shape: [3, 2]")
  end)
end)

describe("a folder within a data set", function()
  it("is written as pictures by a recipe that gives nothing else, where the whole is refused", function()
    local root, output = tree("images/a.jpg", { ["labels/a.txt"] = ROW, ["classes.txt"] = "cat" }), trees.path()
    local recipe = support.write(output .. ".lua", "return function(image) return image:flip(-1) end")
    local status, text = support.moondog { "run", recipe, root .. "/images", "-o", output }
    assert.are.same({ 0, "images" }, { status, md.dataset(output).kind }, text)
    assert.matches("labels beside the input are not written", text, 1, true)
    assert.are.equal(1, (support.moondog { "run", recipe, root, "-o", trees.path() }))
  end)

  it("has the labels and classes that lie beside it", function()
    local yolo = tree("train/images/a.jpg valid/images/b.jpg",
      { ["train/labels/a.txt"] = ROW, ["valid/labels/b.txt"] = ROW,
      ["data.yaml"] = "train: ../train/images\nval: ../valid/images\nnames: [cat]" })
    local voc = tree("JPEGImages/a.jpg", { ["Annotations/a.xml"] = XML })
    local coco = tree("images/val/a.jpg", { ["annotations/val.json"] = COCO })
    for _, path in ipairs { yolo .. "/valid/images", yolo .. "/train/", voc .. "/JPEGImages", coco .. "/images/val" } do
      local dataset = md.dataset(path)
      assert.are.equal(1, #dataset)
      trees.assert_objects({ { "cat", 10, 5, 30, 15 } }, dataset)
      trees.assert_problems({}, dataset)
      assert.are.equal("images", md.dataset(path, { kind = "images" }).kind)
    end
    assert_masks("val:b.png", md.dataset(tree("train/a.png *trainannot/a.png val/b.png *valannot/b.png") .. "/val"))
  end)

  it("numbers its classes as the whole does", function()
    local root = tree("train/a/x.jpg train/b/x.jpg train/c/x.jpg val/c/x.jpg test/images/x.jpg")
    assert.are.same({ { [0] = "a", "b", "c" }, 2 },
      { md.dataset(root .. "/val").classes, trees.second(md.dataset(root .. "/val")) })
    root = tree("train/a.jpg val/a.jpg", { ["train/a.xml"] = XML, ["val/a.xml"] = files.voc { { "dog", 1, 1, 2, 2 } } })
    assert.are.same({ 2 }, trees.second(md.dataset(root .. "/val")).labels:tolist())
  end)

  it("has a table beside it read only if that names one of its pictures", function()
    local pictures = "photos/cat/a.jpg photos/dog/b.jpg"
    local dataset = assert_opens(tree(pictures, { ["log.tsv"] = "other/x.jpg\tok\t3\n" }) .. "/photos")
    assert.are.same({ "classes", 2 }, { dataset.kind, #dataset })
    local root = tree(pictures, { ["log.tsv"] = ("x.jpg\tok\t3\n"):rep(50) .. "cat/a.jpg\tok\t3\n" })
    fails(function() md.dataset(root .. "/photos") end, "log.tsv", "--kind classes")
  end)

  it("stays plain where the labels beside it are those of other pictures", function()
    local root = tree("train/images/a.jpg test/images/b.jpg", { ["train/labels/a.txt"] = ROW })
    assert.are.equal("images", assert_opens(root .. "/test/images").kind)
  end)
end)

describe("folders of pictures", function()
  it("that are classes raise no alarm", function()
    for _, paths in ipairs {
      "cat/1.jpg dog/1.jpg", "cat/1.png dog/1.png", "with_mask/1.jpg without_mask/1.jpg", "face/1.jpg mask/1.jpg",
      "face/1.png mask/1.png", "mask/1.png nomask/1.png", "a/1.png b/1.png", "high/1.jpg low/1.jpg",
      "*0/1.png *1/1.png",
      "label/1.jpg logo/1.jpg", "train/mask/1.jpg train/none/1.jpg val/mask/1.jpg",
      "images/mask/1.jpg images/none/1.jpg",
      "faces/man.jpg faces/man_mask.jpg pets/dog.jpg", "seg_train/sea/1.jpg seg_test/sea/1.jpg",
    } do
      local dataset = md.dataset(tree(paths, { ["LICENSE.txt"] = "free", ["info.json"] = '{"name": "x"}',
        ["stats.csv"] = "class,count\ncat,1\n" }))
      assert.are.equal("classes", dataset.kind, paths)
      trees.assert_problems({}, dataset)
    end
    local dataset = md.dataset(tree("images/pie/1.jpg images/soup/2.jpg",
      { ["meta/all.csv"] = "path,label\nimages/pie/1.jpg,pie\n", ["meta/train.txt"] = "pie/1\nsoup/2\n" }))
    assert.are.same({ [0] = "pie", "soup" }, dataset.classes)
    trees.assert_problems({}, dataset)
  end)

  it("stop runs and loaders where they would go unread", function()
    local root = tree("train/cat/a.jpg val/cat/b.jpg extra/cat/c.jpg")
    assert_stops(root, "extra", "--kind classes")
    assert.are.equal("train:a.jpg val:b.jpg", listed(assert_opens(root, { kind = "classes" })))
    root = tree("train/images/a.jpg eval/images/b.jpg", { ["train/labels/a.txt"] = ROW, ["eval/labels/b.txt"] = ROW,
      ["data.yaml"] = "train: train/images\nnames: [cat]" })
    assert_stops(root, "eval/labels", "--kind yolo")
    trees.assert_problems({ { "warning", "eval/labels" }, { "warning", "eval" } }, md.dataset(root .. "/data.yaml"))
  end)

  it("of an unlabelled split stop a run, but not a loader of another split", function()
    local root = tree("train/cat/a.jpg train/dog/b.jpg test/c.jpg")
    trees.assert_problems({ { "error", "test", "--split" } }, md.dataset(root))
    for _, data in ipairs { root, md.dataset(root) } do
      local loader <close> = md.loader(data, IDENTITY)
      assert.are.equal(2, #loader)
    end
  end)

  it("are no classes where they are named for what they hold", function()
    assert.are.equal("images", md.dataset(tree("jpg/a.jpg", { ["setid.mat"] = "x" })).kind)
    assert_stops(tree("train/images/a.jpg val/images/b.jpg", { ["train/annotations/a.txt"] = "6,8,27,11,0,0,0,0\n" }),
      "unknown format", "--kind images")
    local root = tree("DIV2K_train_HR/0001.png DIV2K_train_LR_bicubic/X2/0001x2.png")
    assert.are.same({ "pairs", "train:0001x2.png" }, { md.dataset(root).kind, listed(md.dataset(root)) })
    assert.not_matches("no name", (select(2, support.moondog { "check", root })))
  end)

  it("are labelled by a table wherever its row names them", function()
    for picture, sheet in pairs {
      ["train/a.jpg"] = 'source,bbox,image_id\nfield,"[10,5,20,10]",a\n',
      ["train_images/a.jpg"] = "ImageId_ClassId,EncodedPixels\na.jpg_1,21 4\n",
      ["Train/20/a.jpg Train/7/b.jpg"] = "Roi.X1,Roi.Y1,Roi.X2,Roi.Y2,ClassId,Path\n10,5,30,15,20,Train/20/a.jpg\n"
        .. "1,1,4,4,7,Train/7/b.jpg\n",
    } do
      local dataset = md.dataset(tree(picture, { ["train.csv"] = sheet }))
      assert.are.same({ "table", 1 }, { dataset.kind, #trees.second(dataset).boxes }, picture)
    end
  end)

  it("stop at numbers that are named after them, where both names have a role", function()
    local root = tree("frame-0.color.png frame-1.color.png",
      { ["frame-0.pose.txt"] = ("1.0\t0.0\t0.5\t0.25\n"):rep(4) })
    assert_stops(root, "frame-0.pose.txt", "--kind images")
  end)

  it("are pairs in a folder for each scene", function()
    local ramp = md.arange(0, 200, 5):view(1, 1, 40):expand(3, 20, 40) + md.arange(0, 20):view(1, 20, 1)
    local function encode(values) return md.encode_image(md.Image(values:to("uint8")), "jpeg") end
    local sharp, blurred = encode(ramp), encode(ramp * 0.9)
    local dataset = trees.open { ["train/x/blur/1.jpg"] = blurred, ["train/x/sharp/1.jpg"] = sharp,
      ["train/y/blur/1.jpg"] = blurred, ["train/y/sharp/1.jpg"] = sharp }
    assert.are.same({ "pairs", 2 }, { dataset.kind, #dataset })
  end)

  it("are not labelled by Kaggle's sample submission", function()
    local dataset = md.dataset(tree("train/cat.1.jpg test/1.jpg", { ["sampleSubmission.csv"] = "id,label\n1,0\n" }))
    assert.are.same({ "images", 2 }, { dataset.kind, #dataset })
  end)

  it("are refused under a kind that is unknown, or not there", function()
    fails(function() md.dataset(tree("a.jpg"), { kind = "cocco" }) end, 'did you mean "coco"')
    fails(function() md.dataset(tree("a.jpg"), { kind = "voc" }) end, "has no Pascal VOC annotations")
  end)
end)

describe("lists of splits", function()
  local CLASSES = "images/pie/1.jpg images/pie/2.jpg images/soup/1.jpg"

  it("divide class folders, whose labels stay", function()
    local root = tree(CLASSES, { ["meta/train.txt"] = "pie/1\r\npie/2\r\n", ["meta/test.txt"] = "soup\\1.jpg 7\n" })
    assert.are.equal("train:1.jpg train:2.jpg test:1.jpg", listed(md.dataset(root)))
    local test = md.dataset(root, { split = "test" })
    assert.are.same({ 1, 1 }, { #test, trees.second(test) })
    fails(function() md.dataset(root, { split = "val" }) end, "val", "test")
  end)

  it("divide masks, by stems or by folders", function()
    local flat = "images/a.jpg images/b.jpg images/c.jpg *masks/a.png *masks/b.png *masks/c.png"
    assert_masks("train:a.jpg train:c.jpg valid:b.jpg", md.dataset(tree(flat, { ["valid.txt"] = "b.jpg" })))
    assert_masks("train:a.jpg val:b.jpg unlisted:c.jpg",
      md.dataset(tree(flat, { ["trainval.txt"] = "a 1 1\nb 1 1", ["val.txt"] = "b 1 1" })))
    assert_masks("train:0.jpg val:0.jpg", md.dataset(tree("JPEGImages/bear/0.jpg JPEGImages/bus/0.jpg "
      .. "*Annotations/bear/0.png *Annotations/bus/0.png",
      { ["ImageSets/train.txt"] = "bear", ["ImageSets/val.txt"] = "bus" })))
  end)

  it("that are folds give no splits, and are no YOLO labels", function()
    local dataset = md.dataset(tree(CLASSES, { ["labels/train1.txt"] = "pie/1.jpg", ["labels/test1.txt"] = "pie/2.jpg",
      ["labels/train2.txt"] = "pie/2.jpg", ["labels/test2.txt"] = "pie/1.jpg" }))
    assert.are.same({ "classes", "1.jpg 2.jpg 1.jpg" }, { dataset.kind, listed(dataset) })
    trees.assert_problems({ { "warning", "test2.txt", "train1.txt" } }, dataset)
  end)
end)
