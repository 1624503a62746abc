---@meta moondog
-- Written by scripts/reference.lua from the declarations in the source.

---@class moondog.transforms
local T = {}

---@class moondog.functional
local F = {}

---@class moondog.Tensor
local t = {}

---@class moondog
---@field version string
---@field records table<string, function> reads files for a data set that is written in Lua
---@field formats table<string, fun(path: string, options?: table): moondog.RecordSet>
---@field cuda { is_available: (fun(): boolean, string?), device_count: fun(): integer }
local md = { transforms = T, functional = F }

---@class moondog.options.T.AugMix
---@field [integer] any
---@field severity? integer # the number of levels, out of 10, to draw from
---@field mixture_width? integer # the number of copies
---@field chain_depth? integer # the edits of each copy; below 1 for one to three
---@field alpha? number # how even the shares of the blend are
---@field all_ops? boolean # includes brightness, saturation, contrast and sharpness
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Blends the picture with several copies of it that went through random edits. With labels in the sample, all copies move together.
---
--- `T.AugMix { severity = 3 }`
---@param severity? moondog.options.T.AugMix|integer # the number of levels, out of 10, to draw from (default 3)
---@param mixture_width? moondog.options.T.AugMix|integer # the number of copies (default 3)
---@param chain_depth? moondog.options.T.AugMix|integer # the edits of each copy; below 1 for one to three (default -1)
---@param alpha? moondog.options.T.AugMix|number # how even the shares of the blend are (default 1)
---@param all_ops? moondog.options.T.AugMix|boolean # includes brightness, saturation, contrast and sharpness (default true)
---@param interpolation? moondog.options.T.AugMix|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.T.AugMix|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.AugMix(severity, mixture_width, chain_depth, alpha, all_ops, interpolation, fill, ...) end

---@class moondog.options.T.AutoAugment
---@field [integer] any
---@field policy? "imagenet"|"cifar10"|"svhn" # the data set that was searched
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Applies one of 25 pairs of edits that a search found for a data set.
---
--- `T.AutoAugment("cifar10")`
---@param policy? moondog.options.T.AutoAugment|"imagenet"|"cifar10"|"svhn" # the data set that was searched (default "imagenet")
---@param interpolation? moondog.options.T.AutoAugment|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.T.AutoAugment|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.AutoAugment(policy, interpolation, fill, ...) end

---@class moondog.options.T.BBoxSafeRandomCrop
---@field [integer] any
---@field erosion_rate? number # the share of each side around all boxes that may be cut
---@field p? number # the chance of a crop

--- Crops a random region that holds all boxes.
---
--- `T.BBoxSafeRandomCrop { erosion_rate = 0.2 }`
---@param erosion_rate? moondog.options.T.BBoxSafeRandomCrop|number # the share of each side around all boxes that may be cut (default 0)
---@param p? moondog.options.T.BBoxSafeRandomCrop|number # the chance of a crop (default 1)
---@param ... any
---@return moondog.Transform
function T.BBoxSafeRandomCrop(erosion_rate, p, ...) end

---@class moondog.options.T.Blur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field p? number # the chance that it acts

--- Blurs with a box of a random size, by chance.
---
--- `T.Blur { blur_limit = { 3, 7 }, p = 1 }`
---@param blur_limit? moondog.options.T.Blur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param p? moondog.options.T.Blur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.Blur(blur_limit, p, ...) end

---@class moondog.options.T.CLAHE
---@field [integer] any
---@field clip_limit? number|number[] # the range of the limit, or a number x for 1 to x
---@field tile_grid_size? integer|integer[] # the number of tiles across and down, or one number for both
---@field p? number # the chance that it acts

--- Equalizes the histogram tile by tile with a random limit on contrast, by chance.
---
--- `T.CLAHE { clip_limit = 2, p = 1 }`
---@param clip_limit? moondog.options.T.CLAHE|number|number[] # the range of the limit, or a number x for 1 to x (default 4)
---@param tile_grid_size? moondog.options.T.CLAHE|integer|integer[] # the number of tiles across and down, or one number for both (default 8)
---@param p? moondog.options.T.CLAHE|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.CLAHE(clip_limit, tile_grid_size, p, ...) end

---@class moondog.options.T.CenterCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result

--- Crops the centre, and pads with zeros where the picture is smaller.
---
--- `T.CenterCrop(24)`
---@param size moondog.options.T.CenterCrop|integer|integer[] # the height and width of the result
---@param ... any
---@return moondog.Transform
function T.CenterCrop(size, ...) end

---@class moondog.options.T.CenterCropOrPad
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows

--- Crops the centre, and pads evenly where the picture is smaller.
---
--- `T.CenterCropOrPad({ 140, 56 }, { fill = 114 })`
---@param size moondog.options.T.CenterCropOrPad|integer|integer[] # the height and width of the result
---@param fill? moondog.options.T.CenterCropOrPad|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param padding_mode? moondog.options.T.CenterCropOrPad|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows (default "constant")
---@param ... any
---@return moondog.Transform
function T.CenterCropOrPad(size, fill, padding_mode, ...) end

---@class moondog.options.T.ClampBoundingBoxes
---@field [integer] any
---@field clamping_mode? "soft"|"hard"|"auto"|false # the rule for rotated boxes; "auto" is their own, and `false` clamps none

--- Cuts boxes to the canvas.
---
--- `T.ClampBoundingBoxes()`
---@param clamping_mode? moondog.options.T.ClampBoundingBoxes|"soft"|"hard"|"auto"|false # the rule for rotated boxes; "auto" is their own, and `false` clamps none (default "auto")
---@param ... any
---@return moondog.Transform
function T.ClampBoundingBoxes(clamping_mode, ...) end

--- Moves points onto the nearest pixel of the canvas.
---
--- `T.ClampKeyPoints()`
---@return moondog.Transform
function T.ClampKeyPoints() end

---@class moondog.options.T.ClassBalancedCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the crop
---@field cat_max_ratio? number # the greatest share of labelled pixels for a class
---@field ignore_index? integer|false # the id of pixels without a label; `false` for none
---@field trials? integer # the places to try

--- Crops at a random place where no class fills too much of the semantic mask, or else at the best place that it tried. A side that is too short stays as it is.
---
--- `T.ClassBalancedCrop(32, { cat_max_ratio = 0.75 })`
---@param size moondog.options.T.ClassBalancedCrop|integer|integer[] # the height and width of the crop
---@param cat_max_ratio? moondog.options.T.ClassBalancedCrop|number # the greatest share of labelled pixels for a class (default 0.75)
---@param ignore_index? moondog.options.T.ClassBalancedCrop|integer|false # the id of pixels without a label; `false` for none (default 255)
---@param trials? moondog.options.T.ClassBalancedCrop|integer # the places to try (default 10)
---@param ... any
---@return moondog.Transform
function T.ClassBalancedCrop(size, cat_max_ratio, ignore_index, trials, ...) end

---@class moondog.options.T.CoarseDropout
---@field [integer] any
---@field num_holes_range? integer|integer[] # how many holes
---@field hole_height_range? number[] # a hole's height: in pixels, or as shares of the picture's if the range stays below 1
---@field hole_width_range? number[] # a hole's width: in pixels, or as shares of the picture's if the range stays below 1
---@field fill? number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole
---@field fill_mask? number # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@field p? number # the chance that it acts

--- Cuts random rectangular holes, by chance. Boxes shrink to what is left of them, and points in a hole get a visibility of 0.
---
--- `T.CoarseDropout { num_holes_range = { 3, 6 }, fill = 114, p = 1 }`
---@param num_holes_range? moondog.options.T.CoarseDropout|integer|integer[] # how many holes (default { 1, 2 })
---@param hole_height_range? moondog.options.T.CoarseDropout|number[] # a hole's height: in pixels, or as shares of the picture's if the range stays below 1 (default { 0.1, 0.2 })
---@param hole_width_range? moondog.options.T.CoarseDropout|number[] # a hole's width: in pixels, or as shares of the picture's if the range stays below 1 (default { 0.1, 0.2 })
---@param fill? moondog.options.T.CoarseDropout|number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole (default 0)
---@param fill_mask? moondog.options.T.CoarseDropout|number # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@param p? moondog.options.T.CoarseDropout|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.CoarseDropout(num_holes_range, hole_height_range, hole_width_range, fill, fill_mask, p, ...) end

---@class moondog.options.T.ColorJitter
---@field [integer] any
---@field brightness? number|number[] # the range of the factor, or a number x for 1 - x to 1 + x
---@field contrast? number|number[] # the range of the factor, or a number x for 1 - x to 1 + x
---@field saturation? number|number[] # the range of the factor, or a number x for 1 - x to 1 + x
---@field hue? number|number[] # the range of the share of a turn, or a number x for -x to x

--- Changes brightness, contrast, saturation and hue by random amounts, in a random order.
---
--- `T.ColorJitter(0.4, 0.4, 0.2, 0.1)`
---@param brightness? moondog.options.T.ColorJitter|number|number[] # the range of the factor, or a number x for 1 - x to 1 + x
---@param contrast? moondog.options.T.ColorJitter|number|number[] # the range of the factor, or a number x for 1 - x to 1 + x
---@param saturation? moondog.options.T.ColorJitter|number|number[] # the range of the factor, or a number x for 1 - x to 1 + x
---@param hue? moondog.options.T.ColorJitter|number|number[] # the range of the share of a turn, or a number x for -x to x
---@param ... any
---@return moondog.Transform
function T.ColorJitter(brightness, contrast, saturation, hue, ...) end

---@class moondog.options.T.Compose
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: built-ins, plain functions or any other callables

--- Runs its steps in order.
---
--- `T.Compose { T.RandomHorizontalFlip(), T.Resize(32) }`
---@param transforms moondog.options.T.Compose|moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@param ... any
---@return moondog.Transform
function T.Compose(transforms, ...) end

---@class moondog.options.T.ConvertBoundingBoxFormat
---@field [integer] any
---@field format? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what those of the result mean

--- Writes all boxes in another format.
---
--- `T.ConvertBoundingBoxFormat("CXCYWH")`
---@param format moondog.options.T.ConvertBoundingBoxFormat|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what those of the result mean
---@param ... any
---@return moondog.Transform
function T.ConvertBoundingBoxFormat(format, ...) end

---@class moondog.options.T.CopyPaste
---@field [integer] any
---@field fraction? number # the chance of each object to be pasted; one always is
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field p? number # the chance that it acts
---@field pre_transform? moondog.Callable # is run on each drawn sample first
---@field draw? moondog.Callable # gives another sample; by default `md.context().draw`

--- Pastes objects of another sample over this one. What they hide leaves the masks, and the boxes are refitted. Polygons become masks.
---
--- `T.CopyPaste { p = 0.5, draw = function() return image, target end }`
---@param fraction? moondog.options.T.CopyPaste|number # the chance of each object to be pasted; one always is (default 0.5)
---@param fill? moondog.options.T.CopyPaste|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param p? moondog.options.T.CopyPaste|number # the chance that it acts (default 1)
---@param pre_transform? moondog.options.T.CopyPaste|moondog.Callable # is run on each drawn sample first
---@param draw? moondog.options.T.CopyPaste|moondog.Callable # gives another sample; by default `md.context().draw`
---@param ... any
---@return moondog.Transform
function T.CopyPaste(fraction, fill, p, pre_transform, draw, ...) end

---@class moondog.options.T.CutMix
---@field [integer] any
---@field alpha? number # of the beta distribution that the share is drawn from
---@field num_classes? integer # needed when the labels are class ids
---@field labels_getter? "default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list

--- Pastes into each picture of a batch a rectangle of the one before it, and mixes their labels by area.
---
--- `T.CutMix { num_classes = 10 }`
---@param alpha? moondog.options.T.CutMix|number # of the beta distribution that the share is drawn from (default 1)
---@param num_classes? moondog.options.T.CutMix|integer # needed when the labels are class ids
---@param labels_getter? moondog.options.T.CutMix|"default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list (default "default")
---@param ... any
---@return moondog.Transform
function T.CutMix(alpha, num_classes, labels_getter, ...) end

---@class moondog.options.T.D4
---@field [integer] any
---@field p? number # the chance that it is applied

--- Applies one of the eight turns and mirrorings of a square.
---
--- `T.D4 { p = 1 }`
---@param p? moondog.options.T.D4|number # the chance that it is applied (default 1)
---@param ... any
---@return moondog.Transform
function T.D4(p, ...) end

---@class moondog.options.T.DetectionMixUp
---@field [integer] any
---@field alpha? number # the weight is drawn from Beta(alpha, alpha); larger is more even
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field p? number # the chance that it acts
---@field pre_transform? moondog.Callable # is run on each drawn sample first
---@field draw? moondog.Callable # gives another sample; by default `md.context().draw`

--- Blends the picture with another sample's, which is fitted to it, and keeps the objects of both.
---
--- `T.DetectionMixUp { p = 0.1, draw = function() return image, target end }`
---@param alpha? moondog.options.T.DetectionMixUp|number # the weight is drawn from Beta(alpha, alpha); larger is more even (default 32)
---@param fill? moondog.options.T.DetectionMixUp|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param p? moondog.options.T.DetectionMixUp|number # the chance that it acts (default 1)
---@param pre_transform? moondog.options.T.DetectionMixUp|moondog.Callable # is run on each drawn sample first
---@param draw? moondog.options.T.DetectionMixUp|moondog.Callable # gives another sample; by default `md.context().draw`
---@param ... any
---@return moondog.Transform
function T.DetectionMixUp(alpha, fill, p, pre_transform, draw, ...) end

---@class moondog.options.T.Downscale
---@field [integer] any
---@field scale_range? number[] # the share left of each side
---@field interpolation_pair? { downscale: string, upscale: string } # the interpolation of `F.resize` for each way, without antialiasing
---@field p? number # the chance that it acts

--- Shrinks pictures and enlarges them again, by chance.
---
--- `T.Downscale { scale_range = { 0.25, 0.5 }, p = 1 }`
---@param scale_range? moondog.options.T.Downscale|number[] # the share left of each side (default { 0.25, 0.25 })
---@param interpolation_pair? moondog.options.T.Downscale|{ downscale: string, upscale: string } # the interpolation of `F.resize` for each way, without antialiasing (default { downscale = "nearest-exact", upscale = "nearest-exact" })
---@param p? moondog.options.T.Downscale|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.Downscale(scale_range, interpolation_pair, p, ...) end

--- Drops the regions that `iscrowd` marks, in all fields, so that a model does not learn them as single objects. Where the output is pictures, as under `run`, they stay and keep their mark.
---
--- `T.DropCrowds()`
---@return moondog.Transform
function T.DropCrowds() end

---@class moondog.options.T.ElasticTransform
---@field [integer] any
---@field alpha? number|number[] # the strength, or one for x and for y
---@field sigma? number|number[] # the smoothness in pixels, or one for x and for y
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Moves pixels by a smooth random field, as if seen through water.
---
--- `T.ElasticTransform { alpha = 30, sigma = 4 }`
---@param alpha? moondog.options.T.ElasticTransform|number|number[] # the strength, or one for x and for y (default 50)
---@param sigma? moondog.options.T.ElasticTransform|number|number[] # the smoothness in pixels, or one for x and for y (default 5)
---@param interpolation? moondog.options.T.ElasticTransform|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.T.ElasticTransform|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.ElasticTransform(alpha, sigma, interpolation, fill, ...) end

---@class moondog.options.T.FiveCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result

--- Puts a list of the four corners and the centre in each picture's place.
---
--- `T.FiveCrop(16)`
---@param size moondog.options.T.FiveCrop|integer|integer[] # the height and width of the result
---@param ... any
---@return moondog.Transform
function T.FiveCrop(size, ...) end

---@class moondog.options.T.GaussianBlur
---@field [integer] any
---@field kernel_size? integer|integer[] # the odd width and height of the kernel, or one for both
---@field sigma? number|number[] # the deviation, or its range

--- Blurs with a Gaussian of a random deviation.
---
--- `T.GaussianBlur(23, { sigma = { 0.1, 2 } })`
---@param kernel_size moondog.options.T.GaussianBlur|integer|integer[] # the odd width and height of the kernel, or one for both
---@param sigma? moondog.options.T.GaussianBlur|number|number[] # the deviation, or its range (default { 0.1, 2 })
---@param ... any
---@return moondog.Transform
function T.GaussianBlur(kernel_size, sigma, ...) end

---@class moondog.options.T.GaussianNoise
---@field [integer] any
---@field mean? number # of the noise, as a share of white
---@field sigma? number # the deviation of the noise, as a share of white
---@field clip? boolean # keeps the result between black and white; without it uint8 wraps round, and floats take `mean` and `sigma` in their own units

--- Adds Gaussian noise. Each picture and frame gets its own.
---
--- `T.GaussianNoise { sigma = 0.05 }`
---@param mean? moondog.options.T.GaussianNoise|number # of the noise, as a share of white (default 0)
---@param sigma? moondog.options.T.GaussianNoise|number # the deviation of the noise, as a share of white (default 0.1)
---@param clip? moondog.options.T.GaussianNoise|boolean # keeps the result between black and white; without it uint8 wraps round, and floats take `mean` and `sigma` in their own units (default true)
---@param ... any
---@return moondog.Transform
function T.GaussianNoise(mean, sigma, clip, ...) end

---@class moondog.options.T.Grayscale
---@field [integer] any
---@field num_output_channels? integer # 1, or 3 equal ones

--- Turns pictures gray.
---
--- `T.Grayscale(3)`
---@param num_output_channels? moondog.options.T.Grayscale|integer # 1, or 3 equal ones (default 1)
---@param ... any
---@return moondog.Transform
function T.Grayscale(num_output_channels, ...) end

---@class moondog.options.T.GridDistortion
---@field [integer] any
---@field num_steps? integer # the cells along each side
---@field distort_limit? number|number[] # the range of how much more than itself a cell shows
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field normalized? boolean # keeps the picture's edges where they are
---@field p? number # the chance of a change
---@field border_mode? "constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field fill_mask? number # the value of new pixels in semantic masks; in an object's mask it would add them to the object

--- Stretches and squeezes the columns and rows of a grid.
---
--- `T.GridDistortion { num_steps = 4, p = 1 }`
---@param num_steps? moondog.options.T.GridDistortion|integer # the cells along each side (default 5)
---@param distort_limit? moondog.options.T.GridDistortion|number|number[] # the range of how much more than itself a cell shows (default 0.3)
---@param interpolation? moondog.options.T.GridDistortion|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param normalized? moondog.options.T.GridDistortion|boolean # keeps the picture's edges where they are (default true)
---@param p? moondog.options.T.GridDistortion|number # the chance of a change (default 0.5)
---@param border_mode? moondog.options.T.GridDistortion|"constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels (default "constant")
---@param fill? moondog.options.T.GridDistortion|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param fill_mask? moondog.options.T.GridDistortion|number # the value of new pixels in semantic masks; in an object's mask it would add them to the object
---@param ... any
---@return moondog.Transform
function T.GridDistortion(num_steps, distort_limit, interpolation, normalized, p, border_mode, fill, fill_mask, ...) end

---@class moondog.options.T.HueSaturationValue
---@field [integer] any
---@field hue_shift_limit? number|number[] # the offset of hue, in steps of 2 degrees: a range, or a number x for -x to x
---@field sat_shift_limit? number|number[] # the offset of saturation, in levels: a range, or a number x for -x to x
---@field val_shift_limit? number|number[] # the offset of value, in levels: a range, or a number x for -x to x
---@field p? number # the chance that it acts

--- Adds random offsets to hue, saturation and value, by chance.
---
--- `T.HueSaturationValue(10, 40, 20, { p = 1 })`
---@param hue_shift_limit? moondog.options.T.HueSaturationValue|number|number[] # the offset of hue, in steps of 2 degrees: a range, or a number x for -x to x (default { -20, 20 })
---@param sat_shift_limit? moondog.options.T.HueSaturationValue|number|number[] # the offset of saturation, in levels: a range, or a number x for -x to x (default { -30, 30 })
---@param val_shift_limit? moondog.options.T.HueSaturationValue|number|number[] # the offset of value, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param p? moondog.options.T.HueSaturationValue|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.HueSaturationValue(hue_shift_limit, sat_shift_limit, val_shift_limit, p, ...) end

--- Changes nothing.
---
--- `T.Identity()`
---@return moondog.Transform
function T.Identity() end

---@class moondog.options.T.JPEG
---@field [integer] any
---@field quality? integer|integer[] # one quality, or {lowest, highest}

--- Compresses as JPEG at a random quality, and decodes again.
---
--- `T.JPEG { 30, 90 }`
---@param quality moondog.options.T.JPEG|integer|integer[] # one quality, or {lowest, highest}
---@param ... any
---@return moondog.Transform
function T.JPEG(quality, ...) end

---@class moondog.options.T.Lambda
---@field [integer] any
---@field lambd? moondog.Callable # is given one tensor, and returns what takes its place
---@field types? string|string[] # their names; by default pictures, masks and all labels with a position

--- Applies a function to each tensor of the given types.
---
--- `T.Lambda(F.invert, "Image", "Video")`
---@param lambd moondog.options.T.Lambda|moondog.Callable # is given one tensor, and returns what takes its place
---@param types? moondog.options.T.Lambda|string|string[] # their names; by default pictures, masks and all labels with a position
---@param ... any
---@return moondog.Transform
function T.Lambda(lambd, types, ...) end

---@class moondog.options.T.LetterBox
---@field [integer] any
---@field new_shape? integer|integer[] # the height and width of the result
---@field auto? boolean # leaves out whole strides of the padding
---@field scale_fill? boolean # stretches to the shape, with no padding
---@field scaleup? boolean # enlarges a picture that is smaller
---@field center? boolean # pads all sides, and not just the right and the bottom
---@field stride? integer # the stride for `auto`
---@field padding_value? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of the padding, or a table by type as for `fill`; "gray" is 114 of 255 in any range
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing

--- Resizes to fit in a shape, and pads the rest.
---
--- `T.LetterBox { 64, 64 }`
---@param new_shape? moondog.options.T.LetterBox|integer|integer[] # the height and width of the result (default 640)
---@param auto? moondog.options.T.LetterBox|boolean # leaves out whole strides of the padding (default false)
---@param scale_fill? moondog.options.T.LetterBox|boolean # stretches to the shape, with no padding (default false)
---@param scaleup? moondog.options.T.LetterBox|boolean # enlarges a picture that is smaller (default true)
---@param center? moondog.options.T.LetterBox|boolean # pads all sides, and not just the right and the bottom (default true)
---@param stride? moondog.options.T.LetterBox|integer # the stride for `auto` (default 32)
---@param padding_value? moondog.options.T.LetterBox|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of the padding, or a table by type as for `fill`; "gray" is 114 of 255 in any range (default "gray")
---@param interpolation? moondog.options.T.LetterBox|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.T.LetterBox|boolean # widens the filter when reducing (default false)
---@param ... any
---@return moondog.Transform
function T.LetterBox(new_shape, auto, scale_fill, scaleup, center, stride, padding_value, interpolation, antialias, ...) end

---@class moondog.options.T.LinearTransformation
---@field [integer] any
---@field transformation_matrix? moondog.Tensor # D x D, where D is channels times height times width
---@field mean_vector? moondog.Tensor # D values of the same dtype

--- Flattens each picture, subtracts a mean and multiplies by a matrix, as in whitening.
---
--- `T.LinearTransformation(md.ones { 12, 12 }, md.zeros { 12 })`
---@param transformation_matrix moondog.options.T.LinearTransformation|moondog.Tensor # D x D, where D is channels times height times width
---@param mean_vector? moondog.options.T.LinearTransformation|moondog.Tensor # D values of the same dtype
---@param ... any
---@return moondog.Transform
function T.LinearTransformation(transformation_matrix, mean_vector, ...) end

---@class moondog.options.T.LongestMaxSize
---@field [integer] any
---@field max_size? integer|integer[] # the length, or several to choose from
---@field max_size_hw? (integer|false)[] # in its place, a height and width to fit in; one of them may be `false`
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing
---@field p? number # the chance of a change

--- Resizes so that the longer side has a length.
---
--- `T.LongestMaxSize(32)`
---@param max_size? moondog.options.T.LongestMaxSize|integer|integer[] # the length, or several to choose from
---@param max_size_hw? moondog.options.T.LongestMaxSize|(integer|false)[] # in its place, a height and width to fit in; one of them may be `false`
---@param interpolation? moondog.options.T.LongestMaxSize|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.T.LongestMaxSize|boolean # widens the filter when reducing (default false)
---@param p? moondog.options.T.LongestMaxSize|number # the chance of a change (default 1)
---@param ... any
---@return moondog.Transform
function T.LongestMaxSize(max_size, max_size_hw, interpolation, antialias, p, ...) end

---@class moondog.options.T.MedianBlur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field p? number # the chance that it acts

--- Takes the median of a square of a random size, by chance.
---
--- `T.MedianBlur { blur_limit = 5, p = 1 }`
---@param blur_limit? moondog.options.T.MedianBlur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param p? moondog.options.T.MedianBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.MedianBlur(blur_limit, p, ...) end

---@class moondog.options.T.MixUp
---@field [integer] any
---@field alpha? number # of the beta distribution that the share is drawn from
---@field num_classes? integer # needed when the labels are class ids
---@field labels_getter? "default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list

--- Blends each picture of a batch with the one before it, and their labels alike.
---
--- `T.MixUp { num_classes = 10 }`
---@param alpha? moondog.options.T.MixUp|number # of the beta distribution that the share is drawn from (default 1)
---@param num_classes? moondog.options.T.MixUp|integer # needed when the labels are class ids
---@param labels_getter? moondog.options.T.MixUp|"default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list (default "default")
---@param ... any
---@return moondog.Transform
function T.MixUp(alpha, num_classes, labels_getter, ...) end

---@class moondog.options.T.Mosaic
---@field [integer] any
---@field size? integer|integer[] # the height and width that each picture is resized to fit
---@field center_range? number[] # where the four meet, in multiples of `size`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field p? number # the chance that it acts
---@field pre_transform? moondog.Callable # is run on each drawn sample first
---@field draw? moondog.Callable # gives another sample; by default `md.context().draw`

--- Sets the sample and three others around a random point, on a canvas of twice `size`.
---
--- `T.Mosaic(32, { fill = 114, draw = function() return image, target end })`
---@param size? moondog.options.T.Mosaic|integer|integer[] # the height and width that each picture is resized to fit (default 640)
---@param center_range? moondog.options.T.Mosaic|number[] # where the four meet, in multiples of `size` (default { 0.5, 1.5 })
---@param fill? moondog.options.T.Mosaic|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param p? moondog.options.T.Mosaic|number # the chance that it acts (default 1)
---@param pre_transform? moondog.options.T.Mosaic|moondog.Callable # is run on each drawn sample first
---@param draw? moondog.options.T.Mosaic|moondog.Callable # gives another sample; by default `md.context().draw`
---@param ... any
---@return moondog.Transform
function T.Mosaic(size, center_range, fill, p, pre_transform, draw, ...) end

---@class moondog.options.T.MotionBlur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field allow_shifted? boolean # lets the line miss the centre, by up to size / 4
---@field angle_range? number[] # the line's angle, in degrees
---@field direction_range? number[] # where the line lies: -1 behind the centre, 0 on both sides, and 1 ahead
---@field p? number # the chance that it acts

--- Blurs along a random line, as a moving camera does, by chance.
---
--- `T.MotionBlur { blur_limit = { 5, 9 }, p = 1 }`
---@param blur_limit? moondog.options.T.MotionBlur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param allow_shifted? moondog.options.T.MotionBlur|boolean # lets the line miss the centre, by up to size / 4 (default true)
---@param angle_range? moondog.options.T.MotionBlur|number[] # the line's angle, in degrees (default { 0, 360 })
---@param direction_range? moondog.options.T.MotionBlur|number[] # where the line lies: -1 behind the centre, 0 on both sides, and 1 ahead (default { -1, 1 })
---@param p? moondog.options.T.MotionBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.MotionBlur(blur_limit, allow_shifted, angle_range, direction_range, p, ...) end

---@class moondog.options.T.Normalize
---@field [integer] any
---@field mean? number|number[] # one for all channels, or one for each
---@field std? number|number[] # the deviation: one for all channels, or one for each
---@field inplace? boolean # writes the result into the input

--- Subtracts a mean from each channel of float pictures and divides by a deviation. Gives plain tensors.
---
--- `T.Compose { T.ToDtype("float32", { scale = true }), T.Normalize({ 0.5 }, { 0.25 }) }`
---@param mean moondog.options.T.Normalize|number|number[] # one for all channels, or one for each
---@param std? moondog.options.T.Normalize|number|number[] # the deviation: one for all channels, or one for each
---@param inplace? moondog.options.T.Normalize|boolean # writes the result into the input (default false)
---@param ... any
---@return moondog.Transform
function T.Normalize(mean, std, inplace, ...) end

---@class moondog.options.T.OpticalDistortion
---@field [integer] any
---@field distort_limit? number|number[] # the range of the coefficient; above 0 gives a barrel
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field mode? "camera"|"fisheye" # the model of the lens
---@field p? number # the chance of a change
---@field border_mode? "constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field fill_mask? number # the value of new pixels in semantic masks; in an object's mask it would add them to the object

--- Bends the picture as a lens does, into a barrel or a cushion.
---
--- `T.OpticalDistortion { distort_limit = 0.3, p = 1 }`
---@param distort_limit? moondog.options.T.OpticalDistortion|number|number[] # the range of the coefficient; above 0 gives a barrel (default 0.05)
---@param interpolation? moondog.options.T.OpticalDistortion|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param mode? moondog.options.T.OpticalDistortion|"camera"|"fisheye" # the model of the lens (default "camera")
---@param p? moondog.options.T.OpticalDistortion|number # the chance of a change (default 0.5)
---@param border_mode? moondog.options.T.OpticalDistortion|"constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels (default "constant")
---@param fill? moondog.options.T.OpticalDistortion|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param fill_mask? moondog.options.T.OpticalDistortion|number # the value of new pixels in semantic masks; in an object's mask it would add them to the object
---@param ... any
---@return moondog.Transform
function T.OpticalDistortion(distort_limit, interpolation, mode, p, border_mode, fill, fill_mask, ...) end

---@class moondog.options.T.Pad
---@field [integer] any
---@field padding? integer|integer[] # pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows

--- Adds a border.
---
--- `T.Pad(4, { fill = { Image = 114, Mask = 255 } })`
---@param padding moondog.options.T.Pad|integer|integer[] # pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}
---@param fill? moondog.options.T.Pad|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param padding_mode? moondog.options.T.Pad|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows (default "constant")
---@param ... any
---@return moondog.Transform
function T.Pad(padding, fill, padding_mode, ...) end

---@class moondog.options.T.PadIfNeeded
---@field [integer] any
---@field min_height? integer # the least height; 1024 unless there is a divisor
---@field min_width? integer # the least width; 1024 unless there is a divisor
---@field pad_height_divisor? integer # what the height becomes a multiple of
---@field pad_width_divisor? integer # what the width becomes a multiple of
---@field position? "center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes
---@field border_mode? "constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field fill_mask? number # the value of new pixels in semantic masks; in an object's mask it would add them to the object
---@field p? number # the chance of a change

--- Pads a picture that is smaller than a size, or whose sides are no multiples of a number.
---
--- `T.PadIfNeeded { min_height = 64, min_width = 64, fill_mask = 255 }`
---@param min_height? moondog.options.T.PadIfNeeded|integer # the least height; 1024 unless there is a divisor
---@param min_width? moondog.options.T.PadIfNeeded|integer # the least width; 1024 unless there is a divisor
---@param pad_height_divisor? moondog.options.T.PadIfNeeded|integer # what the height becomes a multiple of
---@param pad_width_divisor? moondog.options.T.PadIfNeeded|integer # what the width becomes a multiple of
---@param position? moondog.options.T.PadIfNeeded|"center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes (default "center")
---@param border_mode? moondog.options.T.PadIfNeeded|"constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels (default "constant")
---@param fill? moondog.options.T.PadIfNeeded|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param fill_mask? moondog.options.T.PadIfNeeded|number # the value of new pixels in semantic masks; in an object's mask it would add them to the object
---@param p? moondog.options.T.PadIfNeeded|number # the chance of a change (default 1)
---@param ... any
---@return moondog.Transform
function T.PadIfNeeded(min_height, min_width, pad_height_divisor, pad_width_divisor, position, border_mode, fill, fill_mask, p, ...) end

--- Gives gray pictures three channels.
---
--- `T.RGB()`
---@return moondog.Transform
function T.RGB() end

---@class moondog.options.T.RGBShift
---@field [integer] any
---@field r_shift_limit? number|number[] # the offset of red, in levels: a range, or a number x for -x to x
---@field g_shift_limit? number|number[] # the offset of green, in levels: a range, or a number x for -x to x
---@field b_shift_limit? number|number[] # the offset of blue, in levels: a range, or a number x for -x to x
---@field p? number # the chance that it acts

--- Adds a random offset to red, green and blue, by chance. A range within -1 to 1 is in shares of white.
---
--- `T.RGBShift(20, 10, 30, { p = 1 })`
---@param r_shift_limit? moondog.options.T.RGBShift|number|number[] # the offset of red, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param g_shift_limit? moondog.options.T.RGBShift|number|number[] # the offset of green, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param b_shift_limit? moondog.options.T.RGBShift|number|number[] # the offset of blue, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param p? moondog.options.T.RGBShift|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RGBShift(r_shift_limit, g_shift_limit, b_shift_limit, p, ...) end

---@class moondog.options.T.RandAugment
---@field [integer] any
---@field num_ops? integer # the number of edits
---@field magnitude? integer # their level, from 0
---@field num_magnitude_bins? integer # the number of levels of strength
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Applies a number of random edits, all at one level of strength.
---
--- `T.RandAugment { num_ops = 2, magnitude = 9 }`
---@param num_ops? moondog.options.T.RandAugment|integer # the number of edits (default 2)
---@param magnitude? moondog.options.T.RandAugment|integer # their level, from 0 (default 9)
---@param num_magnitude_bins? moondog.options.T.RandAugment|integer # the number of levels of strength (default 31)
---@param interpolation? moondog.options.T.RandAugment|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.T.RandAugment|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.RandAugment(num_ops, magnitude, num_magnitude_bins, interpolation, fill, ...) end

---@class moondog.options.T.RandomAdjustSharpness
---@field [integer] any
---@field sharpness_factor? number # 0 blurs, 1 gives the picture as it is, and more sharpens
---@field p? number # the chance that it acts

--- Sharpens or blurs, by chance.
---
--- `T.RandomAdjustSharpness(2)`
---@param sharpness_factor moondog.options.T.RandomAdjustSharpness|number # 0 blurs, 1 gives the picture as it is, and more sharpens
---@param p? moondog.options.T.RandomAdjustSharpness|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomAdjustSharpness(sharpness_factor, p, ...) end

---@class moondog.options.T.RandomAffine
---@field [integer] any
---@field degrees? number|number[] # the range of the angle, clockwise, or the most either way
---@field translate? number[] # the most to shift either way, as shares of the width and of the height
---@field scale? number[] # the range of the factor
---@field shear? number|number[] # degrees along x: the most either way, or a range, which one for y may follow
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field center? number|number[] # the {x, y} to turn about; the middle by default

--- Shears, turns, scales and shifts at random, on the same canvas.
---
--- `T.RandomAffine(15, { translate = { 0.1, 0.1 }, scale = { 0.8, 1.2 }, shear = 5 })`
---@param degrees moondog.options.T.RandomAffine|number|number[] # the range of the angle, clockwise, or the most either way
---@param translate? moondog.options.T.RandomAffine|number[] # the most to shift either way, as shares of the width and of the height
---@param scale? moondog.options.T.RandomAffine|number[] # the range of the factor
---@param shear? moondog.options.T.RandomAffine|number|number[] # degrees along x: the most either way, or a range, which one for y may follow
---@param interpolation? moondog.options.T.RandomAffine|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.T.RandomAffine|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param center? moondog.options.T.RandomAffine|number|number[] # the {x, y} to turn about; the middle by default
---@param ... any
---@return moondog.Transform
function T.RandomAffine(degrees, translate, scale, shear, interpolation, fill, center, ...) end

---@class moondog.options.T.RandomApply
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@field p? number # the chance that they run

--- Runs all of its steps, or none.
---
--- `T.RandomApply { T.Resize(32), p = 0.3 }`
---@param transforms moondog.options.T.RandomApply|moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@param p? moondog.options.T.RandomApply|number # the chance that they run (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomApply(transforms, p, ...) end

---@class moondog.options.T.RandomAutocontrast
---@field [integer] any
---@field p? number # the chance that it acts

--- Stretches each channel from black to white, by chance.
---
--- `T.RandomAutocontrast()`
---@param p? moondog.options.T.RandomAutocontrast|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomAutocontrast(p, ...) end

---@class moondog.options.T.RandomBrightnessContrast
---@field [integer] any
---@field brightness_limit? number|number[] # the offset, as a share: a range, or a number x for -x to x
---@field contrast_limit? number|number[] # the gain less 1: a range, or a number x for -x to x
---@field brightness_by_max? boolean # the offset is a share of white, and not of the mean
---@field ensure_safe_range? boolean # limits gain and offset so that nothing clips
---@field p? number # the chance that it acts

--- Multiplies all values by a random gain and adds a random offset, by chance.
---
--- `T.RandomBrightnessContrast { brightness_limit = 0.3, p = 1 }`
---@param brightness_limit? moondog.options.T.RandomBrightnessContrast|number|number[] # the offset, as a share: a range, or a number x for -x to x (default { -0.2, 0.2 })
---@param contrast_limit? moondog.options.T.RandomBrightnessContrast|number|number[] # the gain less 1: a range, or a number x for -x to x (default { -0.2, 0.2 })
---@param brightness_by_max? moondog.options.T.RandomBrightnessContrast|boolean # the offset is a share of white, and not of the mean (default true)
---@param ensure_safe_range? moondog.options.T.RandomBrightnessContrast|boolean # limits gain and offset so that nothing clips (default false)
---@param p? moondog.options.T.RandomBrightnessContrast|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomBrightnessContrast(brightness_limit, contrast_limit, brightness_by_max, ensure_safe_range, p, ...) end

--- Puts the channels in a random order.
---
--- `T.RandomChannelPermutation()`
---@return moondog.Transform
function T.RandomChannelPermutation() end

---@class moondog.options.T.RandomChoice
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@field p? number[] # a weight for each step; equal by default

--- Runs one of its steps.
---
--- `T.RandomChoice { T.Resize(32), T.CenterCrop(32), p = { 3, 1 } }`
---@param transforms moondog.options.T.RandomChoice|moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@param p? moondog.options.T.RandomChoice|number[] # a weight for each step; equal by default
---@param ... any
---@return moondog.Transform
function T.RandomChoice(transforms, p, ...) end

---@class moondog.options.T.RandomCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result
---@field padding? integer|integer[] # pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}
---@field pad_if_needed? boolean # pads both sides of a picture that is too small
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows

--- Crops at a random place, after padding if that is asked for.
---
--- `T.RandomCrop(32, { padding = 4 })`
---@param size moondog.options.T.RandomCrop|integer|integer[] # the height and width of the result
---@param padding? moondog.options.T.RandomCrop|integer|integer[] # pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}
---@param pad_if_needed? moondog.options.T.RandomCrop|boolean # pads both sides of a picture that is too small (default false)
---@param fill? moondog.options.T.RandomCrop|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param padding_mode? moondog.options.T.RandomCrop|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows (default "constant")
---@param ... any
---@return moondog.Transform
function T.RandomCrop(size, padding, pad_if_needed, fill, padding_mode, ...) end

---@class moondog.options.T.RandomCropOrPad
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows

--- Crops at a random place, and pads at random where the picture is smaller.
---
--- `T.RandomCropOrPad({ 140, 56 }, { fill = 114 })`
---@param size moondog.options.T.RandomCropOrPad|integer|integer[] # the height and width of the result
---@param fill? moondog.options.T.RandomCropOrPad|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param padding_mode? moondog.options.T.RandomCropOrPad|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows (default "constant")
---@param ... any
---@return moondog.Transform
function T.RandomCropOrPad(size, fill, padding_mode, ...) end

---@class moondog.options.T.RandomEqualize
---@field [integer] any
---@field p? number # the chance that it acts

--- Equalizes the histogram of each channel, by chance.
---
--- `T.RandomEqualize()`
---@param p? moondog.options.T.RandomEqualize|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomEqualize(p, ...) end

---@class moondog.options.T.RandomErasing
---@field [integer] any
---@field p? number # the chance that it acts
---@field scale? number[] # the rectangle's share of the area
---@field ratio? number[] # the rectangle's height over its width
---@field value? number|number[]|"random" # one for all channels, one for each, or "random" for standard normal noise, to suit normalized pictures
---@field inplace? boolean # writes the result into the input

--- Overwrites a random rectangle of pictures, by chance. Labels stay as they are.
---
--- `T.RandomErasing { p = 0.25, value = 114 }`
---@param p? moondog.options.T.RandomErasing|number # the chance that it acts (default 0.5)
---@param scale? moondog.options.T.RandomErasing|number[] # the rectangle's share of the area (default { 0.02, 0.33 })
---@param ratio? moondog.options.T.RandomErasing|number[] # the rectangle's height over its width (default { 0.3, 3.3 })
---@param value? moondog.options.T.RandomErasing|number|number[]|"random" # one for all channels, one for each, or "random" for standard normal noise, to suit normalized pictures (default 0)
---@param inplace? moondog.options.T.RandomErasing|boolean # writes the result into the input (default false)
---@param ... any
---@return moondog.Transform
function T.RandomErasing(p, scale, ratio, value, inplace, ...) end

---@class moondog.options.T.RandomGamma
---@field [integer] any
---@field gamma_limit? number|number[] # the range of the exponent, in percent
---@field p? number # the chance that it acts

--- Raises brightness to a random power, by chance.
---
--- `T.RandomGamma { gamma_limit = { 50, 150 }, p = 1 }`
---@param gamma_limit? moondog.options.T.RandomGamma|number|number[] # the range of the exponent, in percent (default { 80, 120 })
---@param p? moondog.options.T.RandomGamma|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomGamma(gamma_limit, p, ...) end

---@class moondog.options.T.RandomGrayscale
---@field [integer] any
---@field p? number # the chance that it acts

--- Turns pictures gray by chance. They keep their number of channels.
---
--- `T.RandomGrayscale { p = 0.2 }`
---@param p? moondog.options.T.RandomGrayscale|number # the chance that it acts (default 0.1)
---@param ... any
---@return moondog.Transform
function T.RandomGrayscale(p, ...) end

---@class moondog.options.T.RandomHSV
---@field [integer] any
---@field hgain? number # the largest turn either way, as a share of the wheel
---@field sgain? number # the most that the factor of saturation differs from 1
---@field vgain? number # the same for the value

--- Turns the hue, and multiplies the saturation and the value of HSV, as Ultralytics does.
---
--- `T.RandomHSV(0.015, 0.7, 0.4)`
---@param hgain? moondog.options.T.RandomHSV|number # the largest turn either way, as a share of the wheel (default 0.5)
---@param sgain? moondog.options.T.RandomHSV|number # the most that the factor of saturation differs from 1 (default 0.5)
---@param vgain? moondog.options.T.RandomHSV|number # the same for the value (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomHSV(hgain, sgain, vgain, ...) end

---@class moondog.options.T.RandomHorizontalFlip
---@field [integer] any
---@field p? number # the chance of a flip

--- Mirrors the sample left to right.
---
--- `T.RandomHorizontalFlip { p = 0.5 }`
---@param p? moondog.options.T.RandomHorizontalFlip|number # the chance of a flip (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomHorizontalFlip(p, ...) end

---@class moondog.options.T.RandomInvert
---@field [integer] any
---@field p? number # the chance that it acts

--- Gives the negative, by chance.
---
--- `T.RandomInvert { p = 0.2 }`
---@param p? moondog.options.T.RandomInvert|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomInvert(p, ...) end

---@class moondog.options.T.RandomIoUCrop
---@field [integer] any
---@field min_scale? number # the least share of each side
---@field max_scale? number # the greatest share of each side
---@field min_aspect_ratio? number # the least width over height
---@field max_aspect_ratio? number # the greatest width over height
---@field sampler_options? number|number[] # the least overlaps to draw from; 1 stands for no crop
---@field trials? integer # the regions to try before another option is drawn

--- Crops a region that overlaps some box well enough, as SSD does. Boxes whose centre is left out become zeros, for `SanitizeBoundingBoxes` to drop.
---
--- `T.RandomIoUCrop()`
---@param min_scale? moondog.options.T.RandomIoUCrop|number # the least share of each side (default 0.3)
---@param max_scale? moondog.options.T.RandomIoUCrop|number # the greatest share of each side (default 1)
---@param min_aspect_ratio? moondog.options.T.RandomIoUCrop|number # the least width over height (default 0.5)
---@param max_aspect_ratio? moondog.options.T.RandomIoUCrop|number # the greatest width over height (default 2)
---@param sampler_options? moondog.options.T.RandomIoUCrop|number|number[] # the least overlaps to draw from; 1 stands for no crop (default { 0, 0.1, 0.3, 0.5, 0.7, 0.9, 1 })
---@param trials? moondog.options.T.RandomIoUCrop|integer # the regions to try before another option is drawn (default 40)
---@param ... any
---@return moondog.Transform
function T.RandomIoUCrop(min_scale, max_scale, min_aspect_ratio, max_aspect_ratio, sampler_options, trials, ...) end

---@class moondog.options.T.RandomOrder
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: built-ins, plain functions or any other callables

--- Runs its steps in a random order.
---
--- `T.RandomOrder { T.RandomHorizontalFlip(), T.RandomCrop(16) }`
---@param transforms moondog.options.T.RandomOrder|moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@param ... any
---@return moondog.Transform
function T.RandomOrder(transforms, ...) end

---@class moondog.options.T.RandomPerspective
---@field [integer] any
---@field distortion_scale? number # the most of the way to the middle
---@field p? number # the chance of a change
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Moves each corner inwards at random, as if the picture were seen at a slant.
---
--- `T.RandomPerspective { distortion_scale = 0.3, p = 1 }`
---@param distortion_scale? moondog.options.T.RandomPerspective|number # the most of the way to the middle (default 0.5)
---@param p? moondog.options.T.RandomPerspective|number # the chance of a change (default 0.5)
---@param interpolation? moondog.options.T.RandomPerspective|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.T.RandomPerspective|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.RandomPerspective(distortion_scale, p, interpolation, fill, ...) end

---@class moondog.options.T.RandomPhotometricDistort
---@field [integer] any
---@field brightness? number|number[] # the range of the factor
---@field contrast? number|number[] # the range of the factor
---@field saturation? number|number[] # the range of the factor
---@field hue? number|number[] # the range of the share of a turn
---@field p? number # the chance of each change

--- Changes brightness, contrast, saturation, hue and the order of channels, each by chance, as SSD does.
---
--- `T.RandomPhotometricDistort()`
---@param brightness? moondog.options.T.RandomPhotometricDistort|number|number[] # the range of the factor (default { 0.875, 1.125 })
---@param contrast? moondog.options.T.RandomPhotometricDistort|number|number[] # the range of the factor (default { 0.5, 1.5 })
---@param saturation? moondog.options.T.RandomPhotometricDistort|number|number[] # the range of the factor (default { 0.5, 1.5 })
---@param hue? moondog.options.T.RandomPhotometricDistort|number|number[] # the range of the share of a turn (default { -0.05, 0.05 })
---@param p? moondog.options.T.RandomPhotometricDistort|number # the chance of each change (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomPhotometricDistort(brightness, contrast, saturation, hue, p, ...) end

---@class moondog.options.T.RandomPosterize
---@field [integer] any
---@field bits? integer # how many of the highest bits are kept
---@field p? number # the chance that it acts

--- Reduces each channel to a few levels, by chance.
---
--- `T.RandomPosterize(4)`
---@param bits moondog.options.T.RandomPosterize|integer # how many of the highest bits are kept
---@param p? moondog.options.T.RandomPosterize|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomPosterize(bits, p, ...) end

---@class moondog.options.T.RandomResize
---@field [integer] any
---@field min_size? integer # the least length
---@field max_size? integer # one more than the greatest length
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing

--- Resizes so that the shorter side has a random length.
---
--- `T.RandomResize(32, 64)`
---@param min_size moondog.options.T.RandomResize|integer # the least length
---@param max_size? moondog.options.T.RandomResize|integer # one more than the greatest length
---@param interpolation? moondog.options.T.RandomResize|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.T.RandomResize|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Transform
function T.RandomResize(min_size, max_size, interpolation, antialias, ...) end

---@class moondog.options.T.RandomResizedCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result
---@field scale? number[] # the region's share of the area
---@field ratio? number[] # the region's width over its height
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing

--- Crops a random region and resizes it.
---
--- `T.RandomResizedCrop(224, { scale = { 0.25, 1 } })`
---@param size moondog.options.T.RandomResizedCrop|integer|integer[] # the height and width of the result
---@param scale? moondog.options.T.RandomResizedCrop|number[] # the region's share of the area (default { 0.08, 1 })
---@param ratio? moondog.options.T.RandomResizedCrop|number[] # the region's width over its height (default { 0.75, 1.33333 })
---@param interpolation? moondog.options.T.RandomResizedCrop|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.T.RandomResizedCrop|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Transform
function T.RandomResizedCrop(size, scale, ratio, interpolation, antialias, ...) end

---@class moondog.options.T.RandomRotate90
---@field [integer] any
---@field p? number # the chance that it is applied

--- Turns by none to three quarter turns.
---
--- `T.RandomRotate90 { p = 1 }`
---@param p? moondog.options.T.RandomRotate90|number # the chance that it is applied (default 1)
---@param ... any
---@return moondog.Transform
function T.RandomRotate90(p, ...) end

---@class moondog.options.T.RandomRotation
---@field [integer] any
---@field degrees? number|number[] # the range of the angle, counter-clockwise, or the most either way
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field expand? boolean # enlarges the canvas to hold the picture, if it turns about its middle
---@field center? number|number[] # the {x, y} to turn about; the middle by default
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Turns by a random angle.
---
--- `T.RandomRotation(30, { interpolation = "bilinear" })`
---@param degrees moondog.options.T.RandomRotation|number|number[] # the range of the angle, counter-clockwise, or the most either way
---@param interpolation? moondog.options.T.RandomRotation|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param expand? moondog.options.T.RandomRotation|boolean # enlarges the canvas to hold the picture, if it turns about its middle (default false)
---@param center? moondog.options.T.RandomRotation|number|number[] # the {x, y} to turn about; the middle by default
---@param fill? moondog.options.T.RandomRotation|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.RandomRotation(degrees, interpolation, expand, center, fill, ...) end

---@class moondog.options.T.RandomShortestSize
---@field [integer] any
---@field min_size? integer|integer[] # the lengths to choose from
---@field max_size? integer # the most that the longer side may be
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing

--- Resizes so that the shorter side has one of several lengths.
---
--- `T.RandomShortestSize({ 48, 64, 80 }, 128)`
---@param min_size moondog.options.T.RandomShortestSize|integer|integer[] # the lengths to choose from
---@param max_size? moondog.options.T.RandomShortestSize|integer # the most that the longer side may be
---@param interpolation? moondog.options.T.RandomShortestSize|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.T.RandomShortestSize|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Transform
function T.RandomShortestSize(min_size, max_size, interpolation, antialias, ...) end

---@class moondog.options.T.RandomSolarize
---@field [integer] any
---@field threshold? number # the lowest value that is inverted, in the picture's range; of a normalized one, from 0 to 1
---@field p? number # the chance that it acts

--- Inverts the values from a threshold up, by chance.
---
--- `T.RandomSolarize(128)`
---@param threshold moondog.options.T.RandomSolarize|number # the lowest value that is inverted, in the picture's range; of a normalized one, from 0 to 1
---@param p? moondog.options.T.RandomSolarize|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomSolarize(threshold, p, ...) end

---@class moondog.options.T.RandomVerticalFlip
---@field [integer] any
---@field p? number # the chance of a flip

--- Mirrors the sample top to bottom.
---
--- `T.RandomVerticalFlip { p = 0.5 }`
---@param p? moondog.options.T.RandomVerticalFlip|number # the chance of a flip (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomVerticalFlip(p, ...) end

---@class moondog.options.T.RandomZoomOut
---@field [integer] any
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field side_range? number[] # how many times longer the sides get
---@field p? number # the chance of a zoom

--- Puts the picture at a random place on a larger canvas.
---
--- `T.RandomZoomOut { fill = { 123, 117, 104 } }`
---@param fill? moondog.options.T.RandomZoomOut|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param side_range? moondog.options.T.RandomZoomOut|number[] # how many times longer the sides get (default { 1, 4 })
---@param p? moondog.options.T.RandomZoomOut|number # the chance of a zoom (default 0.5)
---@param ... any
---@return moondog.Transform
function T.RandomZoomOut(fill, side_range, p, ...) end

--- Fits each box to its object's polygons or else its mask, where the sample has them. Crops leave boxes too large, and so do turns where there are only masks.
---
--- `T.RefitBoundingBoxes()`
---@return moondog.Transform
function T.RefitBoundingBoxes() end

---@class moondog.options.T.Resize
---@field [integer] any
---@field size? integer|integer[] # the height and width, or one number for the shorter side
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field max_size? integer # the most that the longer side may be; without a size, its length
---@field antialias? boolean # widens the filter when reducing

--- Resizes to a size, or so that the shorter side has a length.
---
--- `T.Resize { 64, 48 }`
---@param size? moondog.options.T.Resize|integer|integer[] # the height and width, or one number for the shorter side
---@param interpolation? moondog.options.T.Resize|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param max_size? moondog.options.T.Resize|integer # the most that the longer side may be; without a size, its length
---@param antialias? moondog.options.T.Resize|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Transform
function T.Resize(size, interpolation, max_size, antialias, ...) end

---@class moondog.options.T.ResizeKeepRatio
---@field [integer] any
---@field size? integer|integer[] # the height and width
---@field longest? number # 0 covers the size, 1 fits in it, and the rest lie between
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field random_scale_prob? number # the chance of a further factor
---@field random_scale_range? number[] # that factor
---@field random_scale_area? boolean # it divides the area, as a crop's share does
---@field random_aspect_prob? number # the chance of a stretch
---@field random_aspect_range? number[] # the factor of the width over the height

--- Resizes to cover a size or to fit in it, and by chance scales and stretches further.
---
--- `T.ResizeKeepRatio(32, { longest = 1 })`
---@param size moondog.options.T.ResizeKeepRatio|integer|integer[] # the height and width
---@param longest? moondog.options.T.ResizeKeepRatio|number # 0 covers the size, 1 fits in it, and the rest lie between (default 0)
---@param interpolation? moondog.options.T.ResizeKeepRatio|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param random_scale_prob? moondog.options.T.ResizeKeepRatio|number # the chance of a further factor (default 0)
---@param random_scale_range? moondog.options.T.ResizeKeepRatio|number[] # that factor (default { 0.85, 1.05 })
---@param random_scale_area? moondog.options.T.ResizeKeepRatio|boolean # it divides the area, as a crop's share does (default false)
---@param random_aspect_prob? moondog.options.T.ResizeKeepRatio|number # the chance of a stretch (default 0)
---@param random_aspect_range? moondog.options.T.ResizeKeepRatio|number[] # the factor of the width over the height (default { 0.9, 1.11 })
---@param ... any
---@return moondog.Transform
function T.ResizeKeepRatio(size, longest, interpolation, random_scale_prob, random_scale_range, random_scale_area, random_aspect_prob, random_aspect_range, ...) end

---@class moondog.options.T.Restructure
---@field [integer] any
---@field fn? moondog.Callable # is given the call's values, and may return any

--- Marks a step that changes the number of values on purpose.
---
--- `T.Restructure(function(image, label) return { image = image, label = label } end)`
---@param fn moondog.options.T.Restructure|moondog.Callable # is given the call's values, and may return any
---@param ... any
---@return moondog.Transform
function T.Restructure(fn, ...) end

---@class moondog.options.T.SanitizeBoundingBoxes
---@field [integer] any
---@field min_size? number # the least width and height
---@field min_area? number # the least area
---@field labels_getter? "default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list
---@field min_visibility? number # the least share of a box that all steps so far have left on the canvas

--- Drops the objects whose box is too small, too little seen or not wholly on the canvas, in all fields. A rotated box is judged by its visible part.
---
--- `T.SanitizeBoundingBoxes { min_size = 2, min_visibility = 0.1 }`
---@param min_size? moondog.options.T.SanitizeBoundingBoxes|number # the least width and height (default 1)
---@param min_area? moondog.options.T.SanitizeBoundingBoxes|number # the least area (default 1)
---@param labels_getter? moondog.options.T.SanitizeBoundingBoxes|"default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list (default "default")
---@param min_visibility? moondog.options.T.SanitizeBoundingBoxes|number # the least share of a box that all steps so far have left on the canvas (default 0)
---@param ... any
---@return moondog.Transform
function T.SanitizeBoundingBoxes(min_size, min_area, labels_getter, min_visibility, ...) end

---@class moondog.options.T.SanitizeKeyPoints
---@field [integer] any
---@field labels_getter? "default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list

--- Drops the objects with a point off the canvas or, where points have a visibility, with none that is seen, in all fields.
---
--- `T.SanitizeKeyPoints()`
---@param labels_getter? moondog.options.T.SanitizeKeyPoints|"default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list
---@param ... any
---@return moondog.Transform
function T.SanitizeKeyPoints(labels_getter, ...) end

---@class moondog.options.T.ScaleJitter
---@field [integer] any
---@field target_size? integer|integer[] # the height and width to fit in
---@field scale_range? number[] # the multiple
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing

--- Resizes to a random multiple of the largest size that fits in a target.
---
--- `T.ScaleJitter { 64, 64 }`
---@param target_size moondog.options.T.ScaleJitter|integer|integer[] # the height and width to fit in
---@param scale_range? moondog.options.T.ScaleJitter|number[] # the multiple (default { 0.1, 2 })
---@param interpolation? moondog.options.T.ScaleJitter|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.T.ScaleJitter|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Transform
function T.ScaleJitter(target_size, scale_range, interpolation, antialias, ...) end

---@class moondog.options.T.SetClampingMode
---@field [integer] any
---@field clamping_mode? "soft"|"hard" # `nil` or `false` for not at all

--- Sets how later steps keep boxes on the canvas.
---
--- `T.SetClampingMode("hard")`
---@param clamping_mode? moondog.options.T.SetClampingMode|"soft"|"hard" # `nil` or `false` for not at all
---@param ... any
---@return moondog.Transform
function T.SetClampingMode(clamping_mode, ...) end

---@class moondog.options.T.SetRotateMethod
---@field [integer] any
---@field rotate_method? "largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it

--- Sets what upright boxes enclose after later turns and warps. The ellipse keeps them tight around rounded objects.
---
--- `T.SetRotateMethod("ellipse")`
---@param rotate_method moondog.options.T.SetRotateMethod|"largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@param ... any
---@return moondog.Transform
function T.SetRotateMethod(rotate_method, ...) end

---@class moondog.options.T.ShiftScaleRotate
---@field [integer] any
---@field shift_limit? number|number[] # the range of the shift, as a share of the result's sides
---@field scale_limit? number|number[] # the range of the factor, less 1
---@field rotate_limit? number|number[] # the range of the angle, counter-clockwise
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field border_mode? "constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels
---@field shift_limit_x? number|number[] # takes the place of `shift_limit` for x
---@field shift_limit_y? number|number[] # takes the place of `shift_limit` for y
---@field rotate_method? "largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field fill_mask? number # the value of new pixels in semantic masks; in an object's mask it would add them to the object
---@field output_size? integer|integer[] # the height and width of the result, also when `p` leaves the picture as it is
---@field p? number # the chance of a change
---@field shear? number|number[] # the range of the degrees along x, and of those along y
---@field perspective? number|number[] # the range of how much depth grows with each pixel to the right, and down; up to about 0.001

--- Tilts, turns, scales and shears about the middle and shifts, onto a canvas of any size.
---
--- `T.ShiftScaleRotate { rotate_limit = 15, output_size = 32, p = 1 }`
---@param shift_limit? moondog.options.T.ShiftScaleRotate|number|number[] # the range of the shift, as a share of the result's sides (default 0.0625)
---@param scale_limit? moondog.options.T.ShiftScaleRotate|number|number[] # the range of the factor, less 1 (default 0.1)
---@param rotate_limit? moondog.options.T.ShiftScaleRotate|number|number[] # the range of the angle, counter-clockwise (default 45)
---@param interpolation? moondog.options.T.ShiftScaleRotate|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param border_mode? moondog.options.T.ShiftScaleRotate|"constant"|"replicate"|"reflect"|"reflect_101"|"wrap" # what lies outside the picture, by OpenCV's name; objects that it shows again get labels (default "constant")
---@param shift_limit_x? moondog.options.T.ShiftScaleRotate|number|number[] # takes the place of `shift_limit` for x
---@param shift_limit_y? moondog.options.T.ShiftScaleRotate|number|number[] # takes the place of `shift_limit` for y
---@param rotate_method? moondog.options.T.ShiftScaleRotate|"largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@param fill? moondog.options.T.ShiftScaleRotate|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param fill_mask? moondog.options.T.ShiftScaleRotate|number # the value of new pixels in semantic masks; in an object's mask it would add them to the object
---@param output_size? moondog.options.T.ShiftScaleRotate|integer|integer[] # the height and width of the result, also when `p` leaves the picture as it is
---@param p? moondog.options.T.ShiftScaleRotate|number # the chance of a change (default 0.5)
---@param shear? moondog.options.T.ShiftScaleRotate|number|number[] # the range of the degrees along x, and of those along y (default 0)
---@param perspective? moondog.options.T.ShiftScaleRotate|number|number[] # the range of how much depth grows with each pixel to the right, and down; up to about 0.001 (default 0)
---@param ... any
---@return moondog.Transform
function T.ShiftScaleRotate(shift_limit, scale_limit, rotate_limit, interpolation, border_mode, shift_limit_x, shift_limit_y, rotate_method, fill, fill_mask, output_size, p, shear, perspective, ...) end

---@class moondog.options.T.SwapMirroredClasses
---@field [integer] any
---@field classes? integer[][] # pairs of class ids
---@field labels_getter? "default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list

--- Swaps classes such as left and right hand, in the objects and semantic masks that earlier steps have left mirrored.
---
--- `T.Compose { T.RandomHorizontalFlip(), T.SwapMirroredClasses { { 1, 2 } } }`
---@param classes moondog.options.T.SwapMirroredClasses|integer[][] # pairs of class ids
---@param labels_getter? moondog.options.T.SwapMirroredClasses|"default"|function|false # finds the labels: `"default"` by their name, or a function of the sample that gives one field or a list (default "default")
---@param ... any
---@return moondog.Transform
function T.SwapMirroredClasses(classes, labels_getter, ...) end

---@class moondog.options.T.SwitchByEpoch
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@field epochs? integer|integer[] # the first epoch, from 0, of each step but the first

--- Runs its first step, and from each of the given epochs on the next one instead.
---
--- `T.SwitchByEpoch { T.RandomResizedCrop(32), T.CenterCrop(32), epochs = 90 }`
---@param transforms moondog.options.T.SwitchByEpoch|moondog.Callable[] # the steps: built-ins, plain functions or any other callables
---@param epochs? moondog.options.T.SwitchByEpoch|integer|integer[] # the first epoch, from 0, of each step but the first
---@param ... any
---@return moondog.Transform
function T.SwitchByEpoch(transforms, epochs, ...) end

---@class moondog.options.T.TenCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result
---@field vertical_flip? boolean # mirrors top to bottom instead

--- Puts a list of five crops, and of those of the mirror image, in each picture's place.
---
--- `T.TenCrop(16)`
---@param size moondog.options.T.TenCrop|integer|integer[] # the height and width of the result
---@param vertical_flip? moondog.options.T.TenCrop|boolean # mirrors top to bottom instead (default false)
---@param ... any
---@return moondog.Transform
function T.TenCrop(size, vertical_flip, ...) end

---@class moondog.options.T.TimmAugMix
---@field [integer] any
---@field magnitude? number # their strength, of which 10 is the usual most
---@field width? integer # the number of copies
---@field depth? integer # the operations of each copy; below 1 for one to three
---@field alpha? number # how even the shares of the blend are
---@field prob? number # the chance that each operation acts
---@field ops? "augmix"|"increasing"|"plain"|string[] # a set, or names such as "Rotate" and "SolarizeAdd"; those of "increasing" all grow with the magnitude
---@field magnitude_std? number|"uniform" # the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude
---@field magnitude_max? number # what the magnitude is cut to after that
---@field translate_pct? number # `TranslateXRel`'s shift at 10, as a share of the side
---@field translate_const? number # `TranslateX`'s shift at 10, in pixels
---@field interpolation? "random"|"nearest"|"bilinear"|"bicubic" # the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Blends the picture with several copies of it that went through random operations, as timm's AugMix does. With labels in the sample, all copies move together.
---
--- `T.TimmAugMix { magnitude = 5, width = 4 }`
---@param magnitude? moondog.options.T.TimmAugMix|number # their strength, of which 10 is the usual most (default 3)
---@param width? moondog.options.T.TimmAugMix|integer # the number of copies (default 3)
---@param depth? moondog.options.T.TimmAugMix|integer # the operations of each copy; below 1 for one to three (default -1)
---@param alpha? moondog.options.T.TimmAugMix|number # how even the shares of the blend are (default 1)
---@param prob? moondog.options.T.TimmAugMix|number # the chance that each operation acts (default 1)
---@param ops? moondog.options.T.TimmAugMix|"augmix"|"increasing"|"plain"|string[] # a set, or names such as "Rotate" and "SolarizeAdd"; those of "increasing" all grow with the magnitude (default "augmix")
---@param magnitude_std? moondog.options.T.TimmAugMix|number|"uniform" # the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude (default "uniform")
---@param magnitude_max? moondog.options.T.TimmAugMix|number # what the magnitude is cut to after that (default 10)
---@param translate_pct? moondog.options.T.TimmAugMix|number # `TranslateXRel`'s shift at 10, as a share of the side (default 0.45)
---@param translate_const? moondog.options.T.TimmAugMix|number # `TranslateX`'s shift at 10, in pixels (default 250)
---@param interpolation? moondog.options.T.TimmAugMix|"random"|"nearest"|"bilinear"|"bicubic" # the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel (default "random")
---@param fill? moondog.options.T.TimmAugMix|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 128)
---@param ... any
---@return moondog.Transform
function T.TimmAugMix(magnitude, width, depth, alpha, prob, ops, magnitude_std, magnitude_max, translate_pct, translate_const, interpolation, fill, ...) end

---@class moondog.options.T.TimmAutoAugment
---@field [integer] any
---@field policy? string[] # chains of operations: each a name, a chance and a magnitude
---@field magnitude_std? number|"uniform" # the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude
---@field magnitude_max? number # what the magnitude is cut to after that
---@field translate_pct? number # `TranslateXRel`'s shift at 10, as a share of the side
---@field translate_const? number # `TranslateX`'s shift at 10, in pixels
---@field interpolation? "random"|"nearest"|"bilinear"|"bicubic" # the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Applies one of a policy's chains of operations, as timm's AutoAugment does.
---
--- `T.TimmAutoAugment { "Equalize 0.8 1, ShearY 0.8 4", "Color 0.4 9, Rotate 0.6 3" }`
---@param policy moondog.options.T.TimmAutoAugment|string[] # chains of operations: each a name, a chance and a magnitude
---@param magnitude_std? moondog.options.T.TimmAutoAugment|number|"uniform" # the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude (default 0)
---@param magnitude_max? moondog.options.T.TimmAutoAugment|number # what the magnitude is cut to after that (default 10)
---@param translate_pct? moondog.options.T.TimmAutoAugment|number # `TranslateXRel`'s shift at 10, as a share of the side (default 0.45)
---@param translate_const? moondog.options.T.TimmAutoAugment|number # `TranslateX`'s shift at 10, in pixels (default 250)
---@param interpolation? moondog.options.T.TimmAutoAugment|"random"|"nearest"|"bilinear"|"bicubic" # the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel (default "random")
---@param fill? moondog.options.T.TimmAutoAugment|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 128)
---@param ... any
---@return moondog.Transform
function T.TimmAutoAugment(policy, magnitude_std, magnitude_max, translate_pct, translate_const, interpolation, fill, ...) end

---@class moondog.options.T.TimmRandAugment
---@field [integer] any
---@field magnitude? number # their strength, of which 10 is the usual most
---@field num_layers? integer # the number of operations
---@field prob? number # the chance that each acts
---@field ops? "augmix"|"increasing"|"plain"|string[] # a set, or names such as "Rotate" and "SolarizeAdd"; those of "increasing" all grow with the magnitude
---@field weights? number[] # one for each op; none is then drawn twice
---@field magnitude_std? number|"uniform" # the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude
---@field magnitude_max? number # what the magnitude is cut to after that
---@field translate_pct? number # `TranslateXRel`'s shift at 10, as a share of the side
---@field translate_const? number # `TranslateX`'s shift at 10, in pixels
---@field interpolation? "random"|"nearest"|"bilinear"|"bicubic" # the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Applies a number of random operations, each by chance, as timm's RandAugment does.
---
--- `T.TimmRandAugment { magnitude = 9, magnitude_std = 0.5, ops = "increasing" }`
---@param magnitude? moondog.options.T.TimmRandAugment|number # their strength, of which 10 is the usual most (default 10)
---@param num_layers? moondog.options.T.TimmRandAugment|integer # the number of operations (default 2)
---@param prob? moondog.options.T.TimmRandAugment|number # the chance that each acts (default 0.5)
---@param ops? moondog.options.T.TimmRandAugment|"augmix"|"increasing"|"plain"|string[] # a set, or names such as "Rotate" and "SolarizeAdd"; those of "increasing" all grow with the magnitude (default "plain")
---@param weights? moondog.options.T.TimmRandAugment|number[] # one for each op; none is then drawn twice
---@param magnitude_std? moondog.options.T.TimmRandAugment|number|"uniform" # the deviation of noise on the magnitude; "uniform" draws from 0 to the magnitude (default 0)
---@param magnitude_max? moondog.options.T.TimmRandAugment|number # what the magnitude is cut to after that (default 10)
---@param translate_pct? moondog.options.T.TimmRandAugment|number # `TranslateXRel`'s shift at 10, as a share of the side (default 0.45)
---@param translate_const? moondog.options.T.TimmRandAugment|number # `TranslateX`'s shift at 10, in pixels (default 250)
---@param interpolation? moondog.options.T.TimmRandAugment|"random"|"nearest"|"bilinear"|"bicubic" # the filter; "random" is bilinear or bicubic, and masks always take the nearest pixel (default "random")
---@param fill? moondog.options.T.TimmRandAugment|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 128)
---@param ... any
---@return moondog.Transform
function T.TimmRandAugment(magnitude, num_layers, prob, ops, weights, magnitude_std, magnitude_max, translate_pct, translate_const, interpolation, fill, ...) end

---@class moondog.options.T.TimmRandomErasing
---@field [integer] any
---@field p? number # the chance that it acts
---@field scale? number[] # the share of the area of them all
---@field ratio? number[] # a rectangle's height over its width
---@field mode? "const"|"rand"|"pixel" # zeros, or standard normal values: a colour for each rectangle, or for each pixel
---@field count? integer|integer[] # how many rectangles

--- Overwrites random rectangles of normalized pictures, by chance, as timm does. Labels stay as they are.
---
--- `T.Compose { T.ToModelInput(), T.TimmRandomErasing { p = 1, mode = "pixel", count = { 1, 3 } } }`
---@param p? moondog.options.T.TimmRandomErasing|number # the chance that it acts (default 0.5)
---@param scale? moondog.options.T.TimmRandomErasing|number[] # the share of the area of them all (default { 0.02, 0.333333 })
---@param ratio? moondog.options.T.TimmRandomErasing|number[] # a rectangle's height over its width (default { 0.3, 3.33333 })
---@param mode? moondog.options.T.TimmRandomErasing|"const"|"rand"|"pixel" # zeros, or standard normal values: a colour for each rectangle, or for each pixel (default "const")
---@param count? moondog.options.T.TimmRandomErasing|integer|integer[] # how many rectangles (default 1)
---@param ... any
---@return moondog.Transform
function T.TimmRandomErasing(p, scale, ratio, mode, count, ...) end

---@class moondog.options.T.ToDtype
---@field [integer] any
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64"|table<string, "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64"|false> # one for pictures, or a table by type such as `{ Image = "float32", Mask = "int64", others = false }`
---@field scale? boolean # also maps the range of pictures, such as 0 to 255 onto 0 to 1

--- Converts the dtype of pictures, or of each type that a table names.
---
--- `T.ToDtype("float32", { scale = true })`
---@param dtype moondog.options.T.ToDtype|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64"|table<string, "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64"|false> # one for pictures, or a table by type such as `{ Image = "float32", Mask = "int64", others = false }`
---@param scale? moondog.options.T.ToDtype|boolean # also maps the range of pictures, such as 0 to 255 onto 0 to 1 (default false)
---@param ... any
---@return moondog.Transform
function T.ToDtype(dtype, scale, ...) end

--- Gives the type Image to the plain tensors that are taken as images.
---
--- `T.ToImage()`
---@return moondog.Transform
function T.ToImage() end

--- Turns polygons into a uint8 mask for each object, as pycocotools does. The field `polygons` becomes `masks`.
---
--- `T.ToMasks()`
---@return moondog.Transform
function T.ToMasks() end

---@class moondog.options.T.ToModelInput
---@field [integer] any
---@field mean? number|number[] # one for all channels, or one for each
---@field std? number|number[] # the deviation: one for all channels, or one for each

--- Scales pictures to float32 and normalizes them, unless the recipe's output is pictures, as under `moondog run` and `preview`, or a loader's `uint8`. The defaults are ImageNet's.
---
--- `T.ToModelInput()`
---@param mean? moondog.options.T.ToModelInput|number|number[] # one for all channels, or one for each (default { 0.485, 0.456, 0.406 })
---@param std? moondog.options.T.ToModelInput|number|number[] # the deviation: one for all channels, or one for each (default { 0.229, 0.224, 0.225 })
---@param ... any
---@return moondog.Transform
function T.ToModelInput(mean, std, ...) end

--- Takes the types off all tensors. Polygons, which are no use without theirs, keep it.
---
--- `T.ToPureTensor()`
---@return moondog.Transform
function T.ToPureTensor() end

--- Makes the boxes rotated ones: the least rectangle around each object's polygons or else its mask, which it replaces. An object with only a box keeps that. Upright boxes become CXCYWHR.
---
--- `T.ToRotatedBoxes()`
---@return moondog.Transform
function T.ToRotatedBoxes() end

---@class moondog.options.T.Transpose
---@field [integer] any
---@field p? number # the chance that it is applied

--- Mirrors in the diagonal, so that rows become columns.
---
--- `T.Transpose { p = 1 }`
---@param p? moondog.options.T.Transpose|number # the chance that it is applied (default 0.5)
---@param ... any
---@return moondog.Transform
function T.Transpose(p, ...) end

---@class moondog.options.T.TrivialAugmentWide
---@field [integer] any
---@field num_magnitude_bins? integer # the number of levels of strength
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`

--- Applies one random edit at a random strength, out of wide ranges.
---
--- `T.TrivialAugmentWide()`
---@param num_magnitude_bins? moondog.options.T.TrivialAugmentWide|integer # the number of levels of strength (default 31)
---@param interpolation? moondog.options.T.TrivialAugmentWide|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.T.TrivialAugmentWide|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param ... any
---@return moondog.Transform
function T.TrivialAugmentWide(num_magnitude_bins, interpolation, fill, ...) end

---@class moondog.options.T.UniformTemporalSubsample
---@field [integer] any
---@field num_samples? integer # how many frames; some repeat if the video has fewer

--- Keeps evenly spaced frames of videos, from the first to the last, and of their `T x C x H x W` maps.
---
--- `T.UniformTemporalSubsample(2)`
---@param num_samples moondog.options.T.UniformTemporalSubsample|integer # how many frames; some repeat if the video has fewer
---@param ... any
---@return moondog.Transform
function T.UniformTemporalSubsample(num_samples, ...) end

---@class moondog.options.T.Warp
---@field [integer] any
---@field source? moondog.Callable # `function(x, y, height, width)`: given the columns and rows of the result, from 0, and the size of the input, it returns the column and the row at which each pixel is read
---@field size? integer|integer[] # the height and width of the result; by default the input's
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }`
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture

--- Moves pixels as a function of the coordinates says: a lens, a ripple, a swirl. The function is called once for each sample, so it may draw random numbers. All labels follow, and no inverse is needed.
---
--- `T.Warp(function(x, y) return x + 3 * (y / 8 + math.random()):sin(), y end)`
---@param source moondog.options.T.Warp|moondog.Callable # `function(x, y, height, width)`: given the columns and rows of the result, from 0, and the size of the input, it returns the column and the row at which each pixel is read
---@param size? moondog.options.T.Warp|integer|integer[] # the height and width of the result; by default the input's
---@param interpolation? moondog.options.T.Warp|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.T.Warp|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false>|false # the value of new pixels: one for pictures, or a table by type such as `{ Image = 114, Mask = 255 }` (default 0)
---@param padding_mode? moondog.options.T.Warp|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture (default "constant")
---@param ... any
---@return moondog.Transform
function T.Warp(source, size, interpolation, fill, padding_mode, ...) end

---@class moondog.options.T.check_type
---@field obj? any # any value
---@field types? string|string[] # the names of types

--- Tells whether a value has one of the types.
---
--- `T.check_type(image, { "Image", "Video" })`
---@param obj? moondog.options.T.check_type|any # any value
---@param types? moondog.options.T.check_type|string|string[] # the names of types
---@param ... any
---@return boolean
function T.check_type(obj, types, ...) end

---@class moondog.options.T.get_bounding_boxes
---@field flat_inputs? moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it

--- Gives the first BoundingBoxes among the leaves, and fails if there are none.
---
--- `T.get_bounding_boxes { image, boxes, points }`
---@param flat_inputs moondog.options.T.get_bounding_boxes|moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@param ... any
---@return moondog.Tensor
function T.get_bounding_boxes(flat_inputs, ...) end

---@class moondog.options.T.get_keypoints
---@field flat_inputs? moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it

--- Gives the first KeyPoints among the leaves, and fails if there are none.
---
--- `T.get_keypoints { image, boxes, points }`
---@param flat_inputs moondog.options.T.get_keypoints|moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@param ... any
---@return moondog.Tensor
function T.get_keypoints(flat_inputs, ...) end

---@class moondog.options.T.has_all
---@field flat_inputs? moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@field types? string|string[] # the names of types

--- Tells whether each of the types has a leaf.
---
--- `T.has_all({ image, boxes }, "Image", "BoundingBoxes")`
---@param flat_inputs moondog.options.T.has_all|moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@param types? moondog.options.T.has_all|string|string[] # the names of types
---@param ... any
---@return boolean
function T.has_all(flat_inputs, types, ...) end

---@class moondog.options.T.has_any
---@field flat_inputs? moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@field types? string|string[] # the names of types

--- Tells whether a leaf has one of the types.
---
--- `T.has_any({ image, boxes }, "Mask", "BoundingBoxes")`
---@param flat_inputs moondog.options.T.has_any|moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@param types? moondog.options.T.has_any|string|string[] # the names of types
---@param ... any
---@return boolean
function T.has_any(flat_inputs, types, ...) end

---@class moondog.options.T.query_chw
---@field flat_inputs? moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it

--- Gives the channels, height and width that all pictures share.
---
--- `T.query_chw { image, boxes }`
---@param flat_inputs moondog.options.T.query_chw|moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@param ... any
---@return integer, integer, integer
function T.query_chw(flat_inputs, ...) end

---@class moondog.options.T.query_size
---@field flat_inputs? moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it

--- Gives the height and width that all leaves share.
---
--- `T.query_size { image, boxes }`
---@param flat_inputs moondog.options.T.query_size|moondog.Tensor[] # a list of a sample's leaves, as `make_params` gets it
---@param ... any
---@return integer, integer
function T.query_size(flat_inputs, ...) end

---@class moondog.options.F.adjust_brightness
---@field brightness_factor? number # 0 gives black, and 1 the picture as it is

--- Multiplies all values by a factor.
---
--- `F.adjust_brightness(image, 1.2)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param brightness_factor? moondog.options.F.adjust_brightness|number # 0 gives black, and 1 the picture as it is
---@param ... any
---@return moondog.Tensor
function F.adjust_brightness(input, brightness_factor, ...) end

---@class moondog.options.F.adjust_contrast
---@field contrast_factor? number # 0 gives one flat gray, and 1 the picture as it is

--- Moves all values away from the picture's mean gray, or towards it.
---
--- `F.adjust_contrast(image, 1.5)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param contrast_factor? moondog.options.F.adjust_contrast|number # 0 gives one flat gray, and 1 the picture as it is
---@param ... any
---@return moondog.Tensor
function F.adjust_contrast(input, contrast_factor, ...) end

---@class moondog.options.F.adjust_gamma
---@field gamma? number # the exponent: above 1 darkens, and below 1 lightens
---@field gain? number # multiplies the result

--- Raises brightness, taken from 0 to 1, to a power.
---
--- `F.adjust_gamma(image, 0.8)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param gamma? moondog.options.F.adjust_gamma|number # the exponent: above 1 darkens, and below 1 lightens
---@param gain? moondog.options.F.adjust_gamma|number # multiplies the result (default 1)
---@param ... any
---@return moondog.Tensor
function F.adjust_gamma(input, gamma, gain, ...) end

---@class moondog.options.F.adjust_hue
---@field hue_factor? number # the share of a turn, from -0.5 to 0.5

--- Turns all colours round the colour wheel.
---
--- `F.adjust_hue(image, 0.1)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param hue_factor? moondog.options.F.adjust_hue|number # the share of a turn, from -0.5 to 0.5
---@param ... any
---@return moondog.Tensor
function F.adjust_hue(input, hue_factor, ...) end

---@class moondog.options.F.adjust_saturation
---@field saturation_factor? number # 0 gives gray, and 1 the picture as it is

--- Moves each pixel away from its own gray, or towards it.
---
--- `F.adjust_saturation(image, 1.5)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param saturation_factor? moondog.options.F.adjust_saturation|number # 0 gives gray, and 1 the picture as it is
---@param ... any
---@return moondog.Tensor
function F.adjust_saturation(input, saturation_factor, ...) end

---@class moondog.options.F.adjust_sharpness
---@field sharpness_factor? number # 0 blurs, 1 gives the picture as it is, and more sharpens

--- Moves each pixel away from the mean of its neighbours, or towards it.
---
--- `F.adjust_sharpness(image, 2)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param sharpness_factor? moondog.options.F.adjust_sharpness|number # 0 blurs, 1 gives the picture as it is, and more sharpens
---@param ... any
---@return moondog.Tensor
function F.adjust_sharpness(input, sharpness_factor, ...) end

---@class moondog.options.F.affine
---@field angle? number # degrees, clockwise
---@field translate? number|number[] # the {x, y} to shift by afterwards
---@field scale? number # the factor to enlarge by
---@field shear? number|number[] # degrees along x, or a list for x and y
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default
---@field center? number|number[] # the {x, y} to turn about; the middle by default

--- Shears, turns, scales and shifts, on the same canvas.
---
--- `F.affine(image, 15, { 4, 0 }, 1.2, 0)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param angle? moondog.options.F.affine|number # degrees, clockwise
---@param translate? moondog.options.F.affine|number|number[] # the {x, y} to shift by afterwards
---@param scale? moondog.options.F.affine|number # the factor to enlarge by
---@param shear? moondog.options.F.affine|number|number[] # degrees along x, or a list for x and y
---@param interpolation? moondog.options.F.affine|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.F.affine|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param center? moondog.options.F.affine|number|number[] # the {x, y} to turn about; the middle by default
---@param ... any
---@return moondog.Tensor
function F.affine(input, angle, translate, scale, shear, interpolation, fill, center, ...) end

--- Stretches each channel so that its darkest value is black and its brightest white.
---
--- `F.autocontrast(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.autocontrast(input) end

---@class moondog.options.F.blend
---@field other? moondog.Tensor # a picture of the same size and dtype
---@field weight? number # the share of `other`: 0 gives the input, and 1 gives `other`

--- Gives the weighted sum of two pictures. Integers are rounded, and saturate.
---
--- `F.blend(image, F.invert(image), 0.25)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param other? moondog.options.F.blend|moondog.Tensor # a picture of the same size and dtype
---@param weight? moondog.options.F.blend|number # the share of `other`: 0 gives the input, and 1 gives `other` (default 0.5)
---@param ... any
---@return moondog.Tensor
function F.blend(input, other, weight, ...) end

---@class moondog.options.F.box_area
---@field fmt? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean; XYXY by default

--- Gives the area of each box, and 0 for one that is inside out.
---
--- `F.box_area(boxes)`
---@param input moondog.Tensor # Tensor, BoundingBoxes
---@param fmt? moondog.options.F.box_area|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean; XYXY by default
---@param ... any
---@return moondog.Tensor
function F.box_area(input, fmt, ...) end

---@class moondog.options.F.box_blur
---@field kernel_size? integer|integer[] # the odd width and height of the kernel, in that order, or one number for both

--- Gives the mean of a rectangle around each pixel. The border is reflected.
---
--- `F.box_blur(image, 5)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param kernel_size? moondog.options.F.box_blur|integer|integer[] # the odd width and height of the kernel, in that order, or one number for both
---@param ... any
---@return moondog.Tensor
function F.box_blur(input, kernel_size, ...) end

---@class moondog.options.F.box_iou
---@field boxes2? moondog.Tensor # the other M boxes
---@field fmt? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean; XYXY by default

--- Gives the intersection over union of each box with each of another set, N x M.
---
--- `F.box_iou(boxes, boxes)`
---@param input moondog.Tensor # Tensor, BoundingBoxes
---@param boxes2? moondog.options.F.box_iou|moondog.Tensor # the other M boxes
---@param fmt? moondog.options.F.box_iou|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean; XYXY by default
---@param ... any
---@return moondog.Tensor
function F.box_iou(input, boxes2, fmt, ...) end

--- Gives the share of each box that all steps so far have left on the canvas.
---
--- `F.box_visibility(F.crop(boxes, 10, 10, 20, 20))`
---@param input moondog.Tensor # BoundingBoxes
---@return moondog.Tensor
function F.box_visibility(input) end

---@class moondog.options.F.center_crop
---@field output_size? integer|integer[] # the height and width of the result, or one number for both

--- Cuts out the centre, and pads with 0 where the picture is smaller.
---
--- `F.center_crop(image, 24)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param output_size? moondog.options.F.center_crop|integer|integer[] # the height and width of the result, or one number for both
---@param ... any
---@return moondog.Tensor
function F.center_crop(input, output_size, ...) end

---@class moondog.options.F.clahe
---@field clip_limit? number # the most that contrast may grow by
---@field tile_grid_size? integer|integer[] # the number of tiles across and down, or one number for both

--- Equalizes the histogram tile by tile, with a limit on contrast. Of RGB, only the lightness changes.
---
--- `F.clahe(image, 2, { 4, 4 })`
---@param input moondog.Tensor # Tensor, Image, Video
---@param clip_limit? moondog.options.F.clahe|number # the most that contrast may grow by (default 4)
---@param tile_grid_size? moondog.options.F.clahe|integer|integer[] # the number of tiles across and down, or one number for both (default 8)
---@param ... any
---@return moondog.Tensor
function F.clahe(input, clip_limit, tile_grid_size, ...) end

---@class moondog.options.F.clamp_bounding_boxes
---@field format? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean
---@field canvas_size? integer|integer[] # the height and width of the picture, for a plain tensor
---@field clamping_mode? "soft"|"hard"|"auto"|false # the rule for rotated boxes; "auto" is their own, and `false` clamps none

--- Cuts boxes to the canvas.
---
--- `F.clamp_bounding_boxes(boxes)`
---@param input moondog.Tensor # Tensor, BoundingBoxes
---@param format? moondog.options.F.clamp_bounding_boxes|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean
---@param canvas_size? moondog.options.F.clamp_bounding_boxes|integer|integer[] # the height and width of the picture, for a plain tensor
---@param clamping_mode? moondog.options.F.clamp_bounding_boxes|"soft"|"hard"|"auto"|false # the rule for rotated boxes; "auto" is their own, and `false` clamps none (default "auto")
---@param ... any
---@return moondog.Tensor
function F.clamp_bounding_boxes(input, format, canvas_size, clamping_mode, ...) end

---@class moondog.options.F.clamp_keypoints
---@field canvas_size? integer|integer[] # the height and width of the picture, for a plain tensor

--- Moves points onto the nearest pixel of the canvas. Those from outside get a visibility of 0.
---
--- `F.clamp_keypoints(points)`
---@param input moondog.Tensor # Tensor, KeyPoints
---@param canvas_size? moondog.options.F.clamp_keypoints|integer|integer[] # the height and width of the picture, for a plain tensor
---@param ... any
---@return moondog.Tensor
function F.clamp_keypoints(input, canvas_size, ...) end

---@class moondog.options.F.convert_bounding_box_format
---@field old_format? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean
---@field new_format? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what those of the result mean
---@field inplace? boolean # writes the result over the input

--- Writes boxes in another format.
---
--- `F.convert_bounding_box_format(boxes, { new_format = "XYWH" })`
---@param input moondog.Tensor # Tensor, BoundingBoxes
---@param old_format? moondog.options.F.convert_bounding_box_format|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean
---@param new_format? moondog.options.F.convert_bounding_box_format|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what those of the result mean
---@param inplace? moondog.options.F.convert_bounding_box_format|boolean # writes the result over the input (default false)
---@param ... any
---@return moondog.Tensor
function F.convert_bounding_box_format(input, old_format, new_format, inplace, ...) end

---@class moondog.options.F.crop
---@field top? integer # the first row, from 0
---@field left? integer # the first column, from 0
---@field height? integer # the number of rows
---@field width? integer # the number of columns

--- Cuts out a rectangle. What lies outside the picture is 0.
---
--- `F.crop(image, 4, 8, 16, 24)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param top? moondog.options.F.crop|integer # the first row, from 0
---@param left? moondog.options.F.crop|integer # the first column, from 0
---@param height? moondog.options.F.crop|integer # the number of rows
---@param width? moondog.options.F.crop|integer # the number of columns
---@param ... any
---@return moondog.Tensor
function F.crop(input, top, left, height, width, ...) end

---@class moondog.options.F.dilate
---@field kernel? integer|integer[]|number[][]|moondog.Tensor # the window: its side, `{ width, height }`, or rows in which the cells that count are not 0
---@field shape? "rectangle"|"ellipse"|"cross" # of a window that is given by its size
---@field iterations? integer # how often each erosion and dilation is made

--- Gives the greatest value in a window around each pixel, so that bright areas grow.
---
--- `F.dilate(mask, 5, "ellipse")`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param kernel? moondog.options.F.dilate|integer|integer[]|number[][]|moondog.Tensor # the window: its side, `{ width, height }`, or rows in which the cells that count are not 0 (default 3)
---@param shape? moondog.options.F.dilate|"rectangle"|"ellipse"|"cross" # of a window that is given by its size (default "rectangle")
---@param iterations? moondog.options.F.dilate|integer # how often each erosion and dilation is made (default 1)
---@param ... any
---@return moondog.Tensor
function F.dilate(input, kernel, shape, iterations, ...) end

---@class moondog.options.F.draw_circles
---@field centers? moondog.Tensor|table # `{ x, y }`, or N x 2, or any ... x 2
---@field radius? moondog.Tensor|number|number[] # in pixels, for all circles or for each
---@field color? moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@field width? moondog.Tensor|number|number[] # draws only an outline of this width
---@field opacity? moondog.Tensor|number|number[] # from 0 to 1, for all shapes or for each
---@field softness? number # the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows

--- Draws discs or rings, each over those before it.
---
--- `F.draw_circles(image, { { 20, 20 }, { 40, 30 } }, { 12, 6 }, "white", { opacity = 0.5 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param centers? moondog.options.F.draw_circles|moondog.Tensor|table # `{ x, y }`, or N x 2, or any ... x 2
---@param radius? moondog.options.F.draw_circles|moondog.Tensor|number|number[] # in pixels, for all circles or for each
---@param color? moondog.options.F.draw_circles|moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@param width? moondog.options.F.draw_circles|moondog.Tensor|number|number[] # draws only an outline of this width
---@param opacity? moondog.options.F.draw_circles|moondog.Tensor|number|number[] # from 0 to 1, for all shapes or for each (default 1)
---@param softness? moondog.options.F.draw_circles|number # the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows (default 1)
---@param ... any
---@return moondog.Tensor
function F.draw_circles(input, centers, radius, color, width, opacity, softness, ...) end

---@class moondog.options.F.draw_lines
---@field lines? moondog.Tensor|table # N x 4 as x1, y1, x2, y2; or paths through K points: K x 2, N x K x 2, or a list of them
---@field color? moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@field width? moondog.Tensor|number|number[] # in pixels, for all lines or for each
---@field opacity? moondog.Tensor|number|number[] # from 0 to 1, for all shapes or for each
---@field softness? number # the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows

--- Draws lines with round ends, each over those before it.
---
--- `F.draw_lines(image, { { 4, 4, 60, 40 }, { 4, 40, 60, 4 } }, "#ff8000", { width = 2.5 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param lines? moondog.options.F.draw_lines|moondog.Tensor|table # N x 4 as x1, y1, x2, y2; or paths through K points: K x 2, N x K x 2, or a list of them
---@param color? moondog.options.F.draw_lines|moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@param width? moondog.options.F.draw_lines|moondog.Tensor|number|number[] # in pixels, for all lines or for each (default 1)
---@param opacity? moondog.options.F.draw_lines|moondog.Tensor|number|number[] # from 0 to 1, for all shapes or for each (default 1)
---@param softness? moondog.options.F.draw_lines|number # the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows (default 1)
---@param ... any
---@return moondog.Tensor
function F.draw_lines(input, lines, color, width, opacity, softness, ...) end

---@class moondog.options.F.draw_polygons
---@field polygons? moondog.Tensor|table # the corners as x, y: K x 2, N x K x 2, a list of them, or `md.Polygons`
---@field color? moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@field width? moondog.Tensor|number|number[] # draws only an outline of this width
---@field opacity? moondog.Tensor|number|number[] # from 0 to 1, for all shapes or for each
---@field softness? number # 1 antialiases, and 0 is hard; an outline takes any value

--- Fills or outlines polygons, each over those before it. Where one crosses itself, parts alternate.
---
--- `F.draw_polygons(image, { { 0, 48 }, { 30, 10 }, { 64, 48 } }, "black", { opacity = 0.4 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param polygons? moondog.options.F.draw_polygons|moondog.Tensor|table # the corners as x, y: K x 2, N x K x 2, a list of them, or `md.Polygons`
---@param color? moondog.options.F.draw_polygons|moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@param width? moondog.options.F.draw_polygons|moondog.Tensor|number|number[] # draws only an outline of this width
---@param opacity? moondog.options.F.draw_polygons|moondog.Tensor|number|number[] # from 0 to 1, for all shapes or for each (default 1)
---@param softness? moondog.options.F.draw_polygons|number # 1 antialiases, and 0 is hard; an outline takes any value (default 1)
---@param ... any
---@return moondog.Tensor
function F.draw_polygons(input, polygons, color, width, opacity, softness, ...) end

---@class moondog.options.F.draw_text
---@field text? string # in UTF-8; a newline starts a line
---@field position? number[] # `{ x, y }` of the top left corner
---@field color? moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@field size? number # the height of a line in pixels; capitals take 7 ninths of it
---@field width? number # of the strokes; by default a ninth of `size`
---@field angle? number # in degrees, anticlockwise about `position`
---@field opacity? number # from 0 to 1
---@field softness? number # the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows

--- Writes text in a plain font of round strokes. It has ASCII, and Latin letters without their accents.
---
--- `F.draw_text(image, "moon", { 4, 4 }, "white", { size = 14 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param text? moondog.options.F.draw_text|string # in UTF-8; a newline starts a line
---@param position? moondog.options.F.draw_text|number[] # `{ x, y }` of the top left corner
---@param color? moondog.options.F.draw_text|moondog.Tensor|string|number|number[]|number[][] # the picture's own values: one, one for each channel, or a row for each shape; or "#rrggbb", "#rgb" or a name such as "white" or "red", which suit any range. By default white, and 1 in a mask
---@param size? moondog.options.F.draw_text|number # the height of a line in pixels; capitals take 7 ninths of it (default 18)
---@param width? moondog.options.F.draw_text|number # of the strokes; by default a ninth of `size`
---@param angle? moondog.options.F.draw_text|number # in degrees, anticlockwise about `position` (default 0)
---@param opacity? moondog.options.F.draw_text|number # from 0 to 1 (default 1)
---@param softness? moondog.options.F.draw_text|number # the width in pixels over which the edge fades: 1 antialiases, 0 is hard, and more glows (default 1)
---@param ... any
---@return moondog.Tensor
function F.draw_text(input, text, position, color, size, width, angle, opacity, softness, ...) end

---@class moondog.options.F.elastic
---@field displacement? moondog.Tensor # 1 x H x W x 2: how far from itself each pixel is read, in halves of the width and of the height
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default

--- Moves each pixel by a displacement of its own.
---
--- `F.elastic(image, md.randn { 1, 48, 64, 2 } * 0.02)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param displacement? moondog.options.F.elastic|moondog.Tensor # 1 x H x W x 2: how far from itself each pixel is read, in halves of the width and of the height
---@param interpolation? moondog.options.F.elastic|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.F.elastic|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param ... any
---@return moondog.Tensor
function F.elastic(input, displacement, interpolation, fill, ...) end

---@class moondog.options.F.elastic_transform
---@field displacement? moondog.Tensor # 1 x H x W x 2: how far from itself each pixel is read, in halves of the width and of the height
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default

--- Moves each pixel by a displacement of its own.
---
--- `F.elastic(image, md.randn { 1, 48, 64, 2 } * 0.02)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param displacement? moondog.options.F.elastic_transform|moondog.Tensor # 1 x H x W x 2: how far from itself each pixel is read, in halves of the width and of the height
---@param interpolation? moondog.options.F.elastic_transform|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.F.elastic_transform|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param ... any
---@return moondog.Tensor
function F.elastic_transform(input, displacement, interpolation, fill, ...) end

--- Spreads each channel's values so that all 256 levels are about equally common.
---
--- `F.equalize(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.equalize(input) end

---@class moondog.options.F.erase
---@field i? integer # the first row, from 0
---@field j? integer # the first column, from 0
---@field h? integer # the number of rows
---@field w? integer # the number of columns
---@field v? moondog.Tensor|number|number[] # a tensor that broadcasts to the rectangle, a number, or a list with one for each channel
---@field inplace? boolean # writes the result into the input

--- Overwrites a rectangle. What falls outside the picture is dropped.
---
--- `F.erase(image, 4, 8, 16, 24, 0)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param i? moondog.options.F.erase|integer # the first row, from 0
---@param j? moondog.options.F.erase|integer # the first column, from 0
---@param h? moondog.options.F.erase|integer # the number of rows
---@param w? moondog.options.F.erase|integer # the number of columns
---@param v? moondog.options.F.erase|moondog.Tensor|number|number[] # a tensor that broadcasts to the rectangle, a number, or a list with one for each channel
---@param inplace? moondog.options.F.erase|boolean # writes the result into the input (default false)
---@param ... any
---@return moondog.Tensor
function F.erase(input, i, j, h, w, v, inplace, ...) end

---@class moondog.options.F.erode
---@field kernel? integer|integer[]|number[][]|moondog.Tensor # the window: its side, `{ width, height }`, or rows in which the cells that count are not 0
---@field shape? "rectangle"|"ellipse"|"cross" # of a window that is given by its size
---@field iterations? integer # how often each erosion and dilation is made

--- Gives the least value in a window around each pixel, so that bright areas shrink.
---
--- `F.erode(mask, 5, "ellipse")`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param kernel? moondog.options.F.erode|integer|integer[]|number[][]|moondog.Tensor # the window: its side, `{ width, height }`, or rows in which the cells that count are not 0 (default 3)
---@param shape? moondog.options.F.erode|"rectangle"|"ellipse"|"cross" # of a window that is given by its size (default "rectangle")
---@param iterations? moondog.options.F.erode|integer # how often each erosion and dilation is made (default 1)
---@param ... any
---@return moondog.Tensor
function F.erode(input, kernel, shape, iterations, ...) end

---@class moondog.options.F.filter2d
---@field kernel? moondog.Tensor|number[][] # rows of weights, of which `kernel[#kernel // 2 + 1]` lies over the pixel's own row
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies beyond the edge; a constant is 0

--- Correlates each channel with a kernel, which is not mirrored. Integers are rounded, and saturate.
---
--- `F.filter2d(image, { { 0, -1, 0 }, { -1, 5, -1 }, { 0, -1, 0 } })`
---@param input moondog.Tensor # Tensor, Image, Video
---@param kernel? moondog.options.F.filter2d|moondog.Tensor|number[][] # rows of weights, of which `kernel[#kernel // 2 + 1]` lies over the pixel's own row
---@param padding_mode? moondog.options.F.filter2d|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies beyond the edge; a constant is 0 (default "reflect")
---@param ... any
---@return moondog.Tensor
function F.filter2d(input, kernel, padding_mode, ...) end

---@class moondog.options.F.five_crop
---@field size? integer|integer[] # the height and width of each crop

--- Gives the four corners (top left, top right, bottom left, bottom right) and the centre.
---
--- `F.five_crop(image, 16)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param size? moondog.options.F.five_crop|integer|integer[] # the height and width of each crop
---@param ... any
---@return moondog.Tensor ...
function F.five_crop(input, size, ...) end

---@class moondog.options.F.gaussian_blur
---@field kernel_size? integer|integer[] # the odd width and height of the kernel, in that order, or one number for both
---@field sigma? number|number[] # the deviation along x and y, or one for both; 0.15 * kernel_size + 0.35 by default

--- Blurs with a Gaussian. The border is reflected.
---
--- `F.gaussian_blur(image, 5, { sigma = 1.2 })`
---@param input moondog.Tensor # Tensor, Image, Video
---@param kernel_size? moondog.options.F.gaussian_blur|integer|integer[] # the odd width and height of the kernel, in that order, or one number for both
---@param sigma? moondog.options.F.gaussian_blur|number|number[] # the deviation along x and y, or one for both; 0.15 * kernel_size + 0.35 by default
---@param ... any
---@return moondog.Tensor
function F.gaussian_blur(input, kernel_size, sigma, ...) end

---@class moondog.options.F.gaussian_noise
---@field mean? number # of the noise, as a share of white
---@field sigma? number # the deviation of the noise, as a share of white
---@field clip? boolean # keeps the result between black and white; without it uint8 wraps round, and floats take `mean` and `sigma` in their own units
---@field seed? number # a whole number that decides the noise; by default it is drawn

--- Adds Gaussian noise to every value.
---
--- `F.gaussian_noise(image, { sigma = 0.05 })`
---@param input moondog.Tensor # Tensor, Image, Video
---@param mean? moondog.options.F.gaussian_noise|number # of the noise, as a share of white (default 0)
---@param sigma? moondog.options.F.gaussian_noise|number # the deviation of the noise, as a share of white (default 0.1)
---@param clip? moondog.options.F.gaussian_noise|boolean # keeps the result between black and white; without it uint8 wraps round, and floats take `mean` and `sigma` in their own units (default true)
---@param seed? moondog.options.F.gaussian_noise|number # a whole number that decides the noise; by default it is drawn
---@param ... any
---@return moondog.Tensor
function F.gaussian_noise(input, mean, sigma, clip, seed, ...) end

--- Gives the channels, height and width.
---
--- `F.get_dimensions(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return integer, integer, integer
function F.get_dimensions(input) end

--- Gives the number of channels.
---
--- `F.get_num_channels(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return integer
function F.get_image_num_channels(input) end

--- Gives the number of channels.
---
--- `F.get_num_channels(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return integer
function F.get_num_channels(input) end

--- Gives the number of frames.
---
--- `F.get_num_frames(video)`
---@param input moondog.Tensor # Tensor, Video
---@return integer
function F.get_num_frames(input) end

--- Gives the height and width of a picture or mask, or of the canvas of labels.
---
--- `F.get_size(image)`
---@param input moondog.Tensor # Tensor, BoundingBoxes, DenseMap, Image, KeyPoints, Mask, OpticalFlow, Polygons, Video
---@return integer, integer
function F.get_size(input) end

--- Repeats a single channel three times. A picture with three or more stays as it is.
---
--- `F.grayscale_to_rgb(F.rgb_to_grayscale(image))`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.grayscale_to_rgb(input) end

--- Mirrors left to right.
---
--- `F.horizontal_flip(image)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@return moondog.Tensor
function F.hflip(input) end

--- Mirrors left to right.
---
--- `F.horizontal_flip(image)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@return moondog.Tensor
function F.horizontal_flip(input) end

--- Undoes `rgb_to_hsv`. Hue wraps round.
---
--- `F.hsv_to_rgb(F.rgb_to_hsv(image))`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.hsv_to_rgb(input) end

--- Gives the negative.
---
--- `F.invert(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.invert(input) end

---@class moondog.options.F.is_pure_tensor
---@field value? any # any value

--- Tells whether a value is a plain Tensor.
---
--- `F.is_pure_tensor(image)`
---@param value moondog.options.F.is_pure_tensor|any # any value
---@param ... any
---@return boolean
function F.is_pure_tensor(value, ...) end

---@class moondog.options.F.jpeg
---@field quality? integer # from 1, the coarsest, to 100

--- Compresses as JPEG and decodes again.
---
--- `F.jpeg(image, 20)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param quality? moondog.options.F.jpeg|integer # from 1, the coarsest, to 100
---@param ... any
---@return moondog.Tensor
function F.jpeg(input, quality, ...) end

--- Undoes `rgb_to_lab`. Colours that sRGB lacks are clamped.
---
--- `F.lab_to_rgb(F.rgb_to_lab(image))`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.lab_to_rgb(input) end

--- Gives the XYXY box around the pixels of each mask, and zeros for an empty one.
---
--- `F.masks_to_boxes(F.polygons_to_masks(polygons))`
---@param input moondog.Tensor # Tensor, Mask
---@return moondog.Tensor
function F.masks_to_boxes(input) end

---@class moondog.options.F.median_blur
---@field kernel_size? integer|integer[] # the odd side of the square

--- Gives the median of a square around each pixel. The edge repeats.
---
--- `F.median_blur(image, 5)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param kernel_size? moondog.options.F.median_blur|integer|integer[] # the odd side of the square
---@param ... any
---@return moondog.Tensor
function F.median_blur(input, kernel_size, ...) end

---@class moondog.options.F.morphology
---@field operation? "erode"|"dilate"|"open"|"close"|"gradient"|"top_hat"|"black_hat" # "open" removes bright specks and "top_hat" keeps only those; "close" and "black_hat" do that for dark ones; "gradient" gives edges
---@field kernel? integer|integer[]|number[][]|moondog.Tensor # the window: its side, `{ width, height }`, or rows in which the cells that count are not 0
---@field shape? "rectangle"|"ellipse"|"cross" # of a window that is given by its size
---@field iterations? integer # how often each erosion and dilation is made

--- Erodes and dilates in turn, or takes the difference of such results, as cv2.morphologyEx does.
---
--- `F.morphology(mask, "close", 5)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask
---@param operation? moondog.options.F.morphology|"erode"|"dilate"|"open"|"close"|"gradient"|"top_hat"|"black_hat" # "open" removes bright specks and "top_hat" keeps only those; "close" and "black_hat" do that for dark ones; "gradient" gives edges
---@param kernel? moondog.options.F.morphology|integer|integer[]|number[][]|moondog.Tensor # the window: its side, `{ width, height }`, or rows in which the cells that count are not 0 (default 3)
---@param shape? moondog.options.F.morphology|"rectangle"|"ellipse"|"cross" # of a window that is given by its size (default "rectangle")
---@param iterations? moondog.options.F.morphology|integer # how often each erosion and dilation is made (default 1)
---@param ... any
---@return moondog.Tensor
function F.morphology(input, operation, kernel, shape, iterations, ...) end

---@class moondog.options.F.nms
---@field scores? moondog.Tensor # one for each box
---@field iou_threshold? number # a box goes if it overlaps a better one by more

--- Gives the indices of the boxes that non-maximum suppression keeps, the best first.
---
--- `F.nms(boxes, F.box_area(boxes), 0.5)`
---@param input moondog.Tensor # Tensor, BoundingBoxes
---@param scores? moondog.options.F.nms|moondog.Tensor # one for each box
---@param iou_threshold? moondog.options.F.nms|number # a box goes if it overlaps a better one by more
---@param ... any
---@return moondog.Tensor
function F.nms(input, scores, iou_threshold, ...) end

---@class moondog.options.F.normalize
---@field mean? number|number[] # one for all channels, or one for each
---@field std? number|number[] # the deviation: one for all channels, or one for each
---@field inplace? boolean # writes the result into the input

--- Subtracts a mean from each channel and divides by a deviation. Gives a plain Tensor.
---
--- `F.normalize(F.to_dtype(image, "float32", { scale = true }), { 0.5 }, { 0.25 })`
---@param input moondog.Tensor # Tensor, Image, Video
---@param mean? moondog.options.F.normalize|number|number[] # one for all channels, or one for each
---@param std? moondog.options.F.normalize|number|number[] # the deviation: one for all channels, or one for each
---@param inplace? moondog.options.F.normalize|boolean # writes the result into the input (default false)
---@param ... any
---@return moondog.Tensor
function F.normalize(input, mean, std, inplace, ...) end

---@class moondog.options.F.pad
---@field padding? integer|integer[] # pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}
---@field fill? number|number[] # the value of a constant border, or one for each channel; 0 by default
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows

--- Adds a border. Negative padding crops.
---
--- `F.pad(image, { 4, 2 }, { fill = 114 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param padding? moondog.options.F.pad|integer|integer[] # pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}
---@param fill? moondog.options.F.pad|number|number[] # the value of a constant border, or one for each channel; 0 by default
---@param padding_mode? moondog.options.F.pad|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what the border shows (default "constant")
---@param ... any
---@return moondog.Tensor
function F.pad(input, padding, fill, padding_mode, ...) end

---@class moondog.options.F.paste
---@field patch? moondog.Tensor # a picture or mask of the same dtype, with as many channels or with one
---@field top? integer # the row of the patch's corner, from 0
---@field left? integer # the column of the patch's corner, from 0
---@field mask? moondog.Tensor # of the patch's size: bool or integers paste where they are not 0, and floats are an opacity from 0 to 1

--- Lays a patch over a picture or mask. What falls outside is dropped.
---
--- `F.paste(image, F.resize(image, { 12, 16 }), 4, 8)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, DenseMap, OpticalFlow
---@param patch? moondog.options.F.paste|moondog.Tensor # a picture or mask of the same dtype, with as many channels or with one
---@param top? moondog.options.F.paste|integer # the row of the patch's corner, from 0 (default 0)
---@param left? moondog.options.F.paste|integer # the column of the patch's corner, from 0 (default 0)
---@param mask? moondog.options.F.paste|moondog.Tensor # of the patch's size: bool or integers paste where they are not 0, and floats are an opacity from 0 to 1
---@param ... any
---@return moondog.Tensor
function F.paste(input, patch, top, left, mask, ...) end

---@class moondog.options.F.permute_channels
---@field permutation? integer|integer[] # for each channel of the result, the channel of the input, from 1

--- Reorders the channels.
---
--- `F.permute_channels(image, { 3, 2, 1 })`
---@param input moondog.Tensor # Tensor, Image, Video
---@param permutation? moondog.options.F.permute_channels|integer|integer[] # for each channel of the result, the channel of the input, from 1
---@param ... any
---@return moondog.Tensor
function F.permute_channels(input, permutation, ...) end

---@class moondog.options.F.perspective
---@field startpoints? number[][] # four points {x, y} of the input
---@field endpoints? number[][] # where they go
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default
---@field coefficients? number|number[] # in place of the points, the first eight numbers of the matrix from the result to the input

--- Moves four points to four others, and keeps straight lines straight.
---
--- `F.perspective(image, { { 0, 0 }, { 64, 0 }, { 64, 48 }, { 0, 48 } }, { { 8, 4 }, { 56, 0 }, { 64, 48 }, { 0, 40 } })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param startpoints? moondog.options.F.perspective|number[][] # four points {x, y} of the input
---@param endpoints? moondog.options.F.perspective|number[][] # where they go
---@param interpolation? moondog.options.F.perspective|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.F.perspective|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param coefficients? moondog.options.F.perspective|number|number[] # in place of the points, the first eight numbers of the matrix from the result to the input
---@param ... any
---@return moondog.Tensor
function F.perspective(input, startpoints, endpoints, interpolation, fill, coefficients, ...) end

--- Gives the XYXY box around each object, and zeros for one without rings.
---
--- `F.polygons_to_boxes(polygons)`
---@param input moondog.Tensor # Polygons
---@return moondog.Tensor
function F.polygons_to_boxes(input) end

--- Gives a uint8 mask of each object, with the pixels that pycocotools gives it.
---
--- `F.polygons_to_masks(polygons)`
---@param input moondog.Tensor # Polygons
---@return moondog.Tensor
function F.polygons_to_masks(input) end

---@class moondog.options.F.posterize
---@field bits? integer # how many of the highest bits are kept

--- Reduces each channel to a few levels.
---
--- `F.posterize(image, 3)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param bits? moondog.options.F.posterize|integer # how many of the highest bits are kept
---@param ... any
---@return moondog.Tensor
function F.posterize(input, bits, ...) end

---@class moondog.options.F.refit_bounding_boxes
---@field outlines? moondog.Tensor # Polygons, or N x H x W masks, with an object for each box

--- Fits each box to its object's outline. Rotated boxes keep their angle.
---
--- `F.refit_bounding_boxes(F.polygons_to_boxes(polygons), polygons)`
---@param input moondog.Tensor # BoundingBoxes
---@param outlines? moondog.options.F.refit_bounding_boxes|moondog.Tensor # Polygons, or N x H x W masks, with an object for each box
---@param ... any
---@return moondog.Tensor
function F.refit_bounding_boxes(input, outlines, ...) end

---@class moondog.options.F.register_kernel
---@field operation? string # the name of a function of `F`
---@field type? string # the name of the type
---@field kernel? moondog.Callable # takes the operation's own arguments; a plain result gets the type back

--- Teaches an operation a type from `md.define_type`. Transforms that use the operation then apply it too.
---
--- `md.define_type("Flow") and F.register_kernel("vertical_flip", "Flow", function(flow) return flow end)`
---@param operation moondog.options.F.register_kernel|string # the name of a function of `F`
---@param type? moondog.options.F.register_kernel|string # the name of the type
---@param kernel? moondog.options.F.register_kernel|moondog.Callable # takes the operation's own arguments; a plain result gets the type back
---@param ... any
function F.register_kernel(operation, type, kernel, ...) end

---@class moondog.options.F.remap
---@field map_x? moondog.Tensor # H x W: the column, from 0, at which each pixel of the result is read; a side of 1 is repeated
---@field map_y? moondog.Tensor # the same for the row
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture

--- Reads each pixel where two maps say, as OpenCV's remap does.
---
--- `F.remap(image, md.linspace(0, 63, 32):reshape { 1, 32 }, md.linspace(0, 47, 24):reshape { 24, 1 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param map_x? moondog.options.F.remap|moondog.Tensor # H x W: the column, from 0, at which each pixel of the result is read; a side of 1 is repeated
---@param map_y? moondog.options.F.remap|moondog.Tensor # the same for the row
---@param interpolation? moondog.options.F.remap|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.F.remap|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param padding_mode? moondog.options.F.remap|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture (default "constant")
---@param ... any
---@return moondog.Tensor
function F.remap(input, map_x, map_y, interpolation, fill, padding_mode, ...) end

---@class moondog.options.F.resize
---@field size? integer|integer[] # the height and width, or one number for the shorter side
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field max_size? integer # the most that the longer side may be; without a size, its length
---@field antialias? boolean # widens the filter when reducing

--- Resizes to a size, or so that the shorter side has a length.
---
--- `F.resize(image, { 24, 32 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param size? moondog.options.F.resize|integer|integer[] # the height and width, or one number for the shorter side
---@param interpolation? moondog.options.F.resize|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param max_size? moondog.options.F.resize|integer # the most that the longer side may be; without a size, its length
---@param antialias? moondog.options.F.resize|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Tensor
function F.resize(input, size, interpolation, max_size, antialias, ...) end

---@class moondog.options.F.resized_crop
---@field top? integer # the first row, from 0
---@field left? integer # the first column, from 0
---@field height? integer # the number of rows
---@field width? integer # the number of columns
---@field size? integer|integer[] # the height and width, or one number for the shorter side
---@field interpolation? "nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel
---@field antialias? boolean # widens the filter when reducing

--- Cuts out a rectangle and resizes it.
---
--- `F.resized_crop(image, 4, 8, 16, 24, { 32, 32 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param top? moondog.options.F.resized_crop|integer # the first row, from 0
---@param left? moondog.options.F.resized_crop|integer # the first column, from 0
---@param height? moondog.options.F.resized_crop|integer # the number of rows
---@param width? moondog.options.F.resized_crop|integer # the number of columns
---@param size? moondog.options.F.resized_crop|integer|integer[] # the height and width, or one number for the shorter side
---@param interpolation? moondog.options.F.resized_crop|"nearest"|"nearest-exact"|"bilinear"|"bicubic"|"lanczos"|"lanczos4"|"area" # the filter; masks always take the nearest pixel (default "bilinear")
---@param antialias? moondog.options.F.resized_crop|boolean # widens the filter when reducing (default true)
---@param ... any
---@return moondog.Tensor
function F.resized_crop(input, top, left, height, width, size, interpolation, antialias, ...) end

---@class moondog.options.F.rgb_to_grayscale
---@field num_output_channels? integer # 1, or 3 equal ones

--- Gives each pixel's luma.
---
--- `F.rgb_to_grayscale(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param num_output_channels? moondog.options.F.rgb_to_grayscale|integer # 1, or 3 equal ones (default 1)
---@param ... any
---@return moondog.Tensor
function F.rgb_to_grayscale(input, num_output_channels, ...) end

--- Gives hue, saturation and value. Hue is in degrees for floats, and in steps of 2 degrees for uint8.
---
--- `F.rgb_to_hsv(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.rgb_to_hsv(input) end

--- Gives the CIE Lab of sRGB. For uint8, L is scaled from 100 to 255, and 128 is added to a and b.
---
--- `F.rgb_to_lab(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.rgb_to_lab(input) end

--- Gives luma and the red and blue differences, which are 0.5 or 128 for gray.
---
--- `F.rgb_to_ycrcb(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.rgb_to_ycrcb(input) end

---@class moondog.options.F.rotate
---@field angle? number # degrees, counter-clockwise
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field expand? boolean # enlarges the canvas to hold the picture, if it turns about its middle
---@field center? number|number[] # the {x, y} to turn about; the middle by default
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default

--- Turns the picture.
---
--- `F.rotate(image, 30, { interpolation = "bilinear", expand = true })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param angle? moondog.options.F.rotate|number # degrees, counter-clockwise
---@param interpolation? moondog.options.F.rotate|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "nearest")
---@param expand? moondog.options.F.rotate|boolean # enlarges the canvas to hold the picture, if it turns about its middle (default false)
---@param center? moondog.options.F.rotate|number|number[] # the {x, y} to turn about; the middle by default
---@param fill? moondog.options.F.rotate|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param ... any
---@return moondog.Tensor
function F.rotate(input, angle, interpolation, expand, center, fill, ...) end

---@class moondog.options.F.sanitize_bounding_boxes
---@field format? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean
---@field canvas_size? integer|integer[] # the height and width of the picture, for a plain tensor
---@field min_size? number # the least width and height
---@field min_area? number # the least area
---@field min_visibility? number # the least share of a box that all steps so far have left on the canvas

--- Drops the boxes that are too small, inside out, or not wholly on the canvas. A rotated box is judged by its visible part. Also gives a boolean for each row of the input.
---
--- `F.sanitize_bounding_boxes(boxes)`
---@param input moondog.Tensor # Tensor, BoundingBoxes
---@param format? moondog.options.F.sanitize_bounding_boxes|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns of a plain tensor mean
---@param canvas_size? moondog.options.F.sanitize_bounding_boxes|integer|integer[] # the height and width of the picture, for a plain tensor
---@param min_size? moondog.options.F.sanitize_bounding_boxes|number # the least width and height (default 1)
---@param min_area? moondog.options.F.sanitize_bounding_boxes|number # the least area (default 1)
---@param min_visibility? moondog.options.F.sanitize_bounding_boxes|number # the least share of a box that all steps so far have left on the canvas (default 0)
---@param ... any
---@return moondog.Tensor, moondog.Tensor
function F.sanitize_bounding_boxes(input, format, canvas_size, min_size, min_area, min_visibility, ...) end

---@class moondog.options.F.sanitize_keypoints
---@field canvas_size? integer|integer[] # the height and width of the picture, for a plain tensor

--- Drops the objects with a point off the canvas or, where points have a visibility, with none that is seen. Also gives a boolean for each row of the input.
---
--- `F.sanitize_keypoints(points)`
---@param input moondog.Tensor # Tensor, KeyPoints
---@param canvas_size? moondog.options.F.sanitize_keypoints|integer|integer[] # the height and width of the picture, for a plain tensor
---@param ... any
---@return moondog.Tensor, moondog.Tensor
function F.sanitize_keypoints(input, canvas_size, ...) end

---@class moondog.options.F.solarize
---@field threshold? number # the lowest value that is inverted, in the picture's range; of a normalized one, from 0 to 1

--- Inverts the values from a threshold up.
---
--- `F.solarize(image, 128)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param threshold? moondog.options.F.solarize|number # the lowest value that is inverted, in the picture's range; of a normalized one, from 0 to 1
---@param ... any
---@return moondog.Tensor
function F.solarize(input, threshold, ...) end

---@class moondog.options.F.ten_crop
---@field size? integer|integer[] # the height and width of each crop
---@field vertical_flip? boolean # mirrors top to bottom instead

--- Gives the five crops of the picture, and then those of its mirror image.
---
--- `F.ten_crop(image, 16)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param size? moondog.options.F.ten_crop|integer|integer[] # the height and width of each crop
---@param vertical_flip? moondog.options.F.ten_crop|boolean # mirrors top to bottom instead (default false)
---@param ... any
---@return moondog.Tensor ...
function F.ten_crop(input, size, vertical_flip, ...) end

---@class moondog.options.F.to_dtype
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype of the result
---@field scale? boolean # also maps the range of pictures, such as 0 to 255 onto 0 to 1

--- Converts the dtype.
---
--- `F.to_dtype(image, "float32", { scale = true })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, PerInstance, PerImage, DenseMap, OpticalFlow
---@param dtype? moondog.options.F.to_dtype|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype of the result (default "float32")
---@param scale? moondog.options.F.to_dtype|boolean # also maps the range of pictures, such as 0 to 255 onto 0 to 1 (default false)
---@param ... any
---@return moondog.Tensor
function F.to_dtype(input, dtype, scale, ...) end

---@class moondog.options.F.to_grayscale
---@field num_output_channels? integer # 1, or 3 equal ones

--- Gives each pixel's luma.
---
--- `F.rgb_to_grayscale(image)`
---@param input moondog.Tensor # Tensor, Image, Video
---@param num_output_channels? moondog.options.F.to_grayscale|integer # 1, or 3 equal ones (default 1)
---@param ... any
---@return moondog.Tensor
function F.to_grayscale(input, num_output_channels, ...) end

--- Gives an Image with the same values.
---
--- `F.to_image(image:as_tensor())`
---@param input moondog.Tensor # Tensor, DenseMap, Image, Mask, OpticalFlow, Video
---@return moondog.Tensor
function F.to_image(input) end

--- Mirrors in the diagonal, so that rows become columns.
---
--- `F.transpose(image)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@return moondog.Tensor
function F.transpose(input) end

---@class moondog.options.F.uniform_temporal_subsample
---@field num_samples? integer # how many frames; some repeat if the video has fewer

--- Keeps evenly spaced frames, from the first to the last.
---
--- `F.uniform_temporal_subsample(video, 2)`
---@param input moondog.Tensor # Tensor, Video
---@param num_samples? moondog.options.F.uniform_temporal_subsample|integer # how many frames; some repeat if the video has fewer
---@param ... any
---@return moondog.Tensor
function F.uniform_temporal_subsample(input, num_samples, ...) end

--- Mirrors top to bottom.
---
--- `F.vertical_flip(image)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@return moondog.Tensor
function F.vertical_flip(input) end

--- Mirrors top to bottom.
---
--- `F.vertical_flip(image)`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@return moondog.Tensor
function F.vflip(input) end

---@class moondog.options.F.warp
---@field matrix? number|number[] # two or three rows of three numbers, in one list, that take (x, y, 1) of the input to the result
---@field size? integer|integer[] # the height and width of the result; the input's by default
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture

--- Moves the picture by a matrix, in the coordinates of boxes: the first pixel spans 0 to 1.
---
--- `F.warp(image, { 0.5, 0.1, 4, 0, 0.5, 2 }, { 32, 40 })`
---@param input moondog.Tensor # Tensor, Image, Video, Mask, BoundingBoxes, KeyPoints, Polygons, DenseMap, OpticalFlow
---@param matrix? moondog.options.F.warp|number|number[] # two or three rows of three numbers, in one list, that take (x, y, 1) of the input to the result
---@param size? moondog.options.F.warp|integer|integer[] # the height and width of the result; the input's by default
---@param interpolation? moondog.options.F.warp|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.F.warp|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param padding_mode? moondog.options.F.warp|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture (default "constant")
---@param ... any
---@return moondog.Tensor
function F.warp(input, matrix, size, interpolation, fill, padding_mode, ...) end

---@class moondog.options.F.warp_by
---@field source? moondog.Callable # `function(x, y, height, width)`: given the columns and rows of the result, from 0, and the size of the input, it returns the column and the row at which each pixel is read
---@field size? integer|integer[] # the height and width of the result; by default the input's
---@field interpolation? "nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel
---@field fill? number|number[] # the value outside the picture, or one for each channel; 0 by default
---@field padding_mode? "constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture

--- Reads each pixel where a function of its coordinates says. Boxes, points and polygons follow.
---
--- `F.warp_by(image, function(x, y) return x + 3 * (y / 4):sin(), y end)`
---@param input moondog.Tensor # Tensor, BoundingBoxes, DenseMap, Image, KeyPoints, Mask, OpticalFlow, Polygons, Video
---@param source? moondog.options.F.warp_by|moondog.Callable # `function(x, y, height, width)`: given the columns and rows of the result, from 0, and the size of the input, it returns the column and the row at which each pixel is read
---@param size? moondog.options.F.warp_by|integer|integer[] # the height and width of the result; by default the input's
---@param interpolation? moondog.options.F.warp_by|"nearest"|"bilinear"|"bicubic" # the filter; masks always take the nearest pixel (default "bilinear")
---@param fill? moondog.options.F.warp_by|number|number[] # the value outside the picture, or one for each channel; 0 by default
---@param padding_mode? moondog.options.F.warp_by|"constant"|"edge"|"reflect"|"symmetric"|"wrap" # what lies outside the picture (default "constant")
---@param ... any
---@return moondog.Tensor
function F.warp_by(input, source, size, interpolation, fill, padding_mode, ...) end

--- Undoes `rgb_to_ycrcb`.
---
--- `F.ycrcb_to_rgb(F.rgb_to_ycrcb(image))`
---@param input moondog.Tensor # Tensor, Image, Video
---@return moondog.Tensor
function F.ycrcb_to_rgb(input) end

---@class moondog.options.md.BoundingBoxes
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field format? "XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns mean
---@field canvas_size? integer[] # the height and width of the picture
---@field clamping_mode? "soft"|"hard"|false # how boxes are kept on the canvas; `false` for not at all
---@field dtype? string # converts the data to this dtype

--- Types a tensor as boxes, `N x 4` (5 or 8 when rotated). Lists give `float32`, and `{}` gives `0 x 4`.
---
--- `md.BoundingBoxes({ { 4, 6, 30, 28 } }, { format = "XYXY", canvas_size = { 48, 64 } })`
---@param data moondog.options.md.BoundingBoxes|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param format? moondog.options.md.BoundingBoxes|"XYXY"|"XYWH"|"CXCYWH"|"XYWHR"|"CXCYWHR"|"XYXYXYXY" # what the columns mean
---@param canvas_size? moondog.options.md.BoundingBoxes|integer[] # the height and width of the picture
---@param clamping_mode? moondog.options.md.BoundingBoxes|"soft"|"hard"|false # how boxes are kept on the canvas; `false` for not at all (default "soft")
---@param dtype? moondog.options.md.BoundingBoxes|string # converts the data to this dtype
---@param ... any
---@return moondog.Tensor
function md.BoundingBoxes(data, format, canvas_size, clamping_mode, dtype, ...) end

---@class moondog.options.md.DenseMap
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype
---@field sparse? boolean # it has holes or hard edges, so its values are never blended

--- Types a tensor as a quantity for each pixel, `[..., H, W]`, such as depth or heat. It moves with the picture, and steps on colour leave it alone.
---
--- `md.DenseMap(md.rand { 48, 64 })`
---@param data moondog.options.md.DenseMap|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.DenseMap|string # converts the data to this dtype
---@param sparse? moondog.options.md.DenseMap|boolean # it has holes or hard edges, so its values are never blended (default false)
---@param ... any
---@return moondog.Tensor
function md.DenseMap(data, dtype, sparse, ...) end

---@class moondog.options.md.Image
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype
---@field range? number[] # black and white, such as `{ 0, 4095 }`
---@field alpha? boolean # the last channel is opacity, and not a band

--- Types a tensor as a picture, `[..., C, H, W]`. One of `H x W` gets a channel.
---
--- `md.Image(md.zeros({ 3, 48, 64 }, { dtype = "uint8" }))`
---@param data moondog.options.md.Image|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.Image|string # converts the data to this dtype
---@param range? moondog.options.md.Image|number[] # black and white, such as `{ 0, 4095 }`
---@param alpha? moondog.options.md.Image|boolean # the last channel is opacity, and not a band
---@param ... any
---@return moondog.Tensor
function md.Image(data, dtype, range, alpha, ...) end

---@class moondog.options.md.KeyPoints
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field canvas_size? integer[] # the height and width of the picture
---@field dtype? string # converts the data to this dtype
---@field flip_pairs? integer[][] # the joints that swap in a mirror

--- Types a tensor as points, `[..., 2]`, or `[..., 3]` with their visibility. Lists give `float32`.
---
--- `md.KeyPoints({ { { 8, 9 }, { 20, 9 } } }, { canvas_size = { 48, 64 }, flip_pairs = { { 1, 2 } } })`
---@param data moondog.options.md.KeyPoints|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param canvas_size? moondog.options.md.KeyPoints|integer[] # the height and width of the picture
---@param dtype? moondog.options.md.KeyPoints|string # converts the data to this dtype
---@param flip_pairs? moondog.options.md.KeyPoints|integer[][] # the joints that swap in a mirror
---@param ... any
---@return moondog.Tensor
function md.KeyPoints(data, canvas_size, dtype, flip_pairs, ...) end

---@class moondog.options.md.Mask
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype
---@field semantic? boolean # `N x H x W` is not one plane for each object

--- Types a tensor as a mask: `H x W` of class ids, or `N x H x W` with a plane for each object. It moves with the picture, and its values are never blended.
---
--- `md.Mask(image[1]:gt(127))`
---@param data moondog.options.md.Mask|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.Mask|string # converts the data to this dtype
---@param semantic? moondog.options.md.Mask|boolean # `N x H x W` is not one plane for each object (default false)
---@param ... any
---@return moondog.Tensor
function md.Mask(data, dtype, semantic, ...) end

---@class moondog.options.md.OpticalFlow
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype
---@field sparse? boolean # it has holes or hard edges, so its values are never blended

--- Types floats of `[..., 2, H, W]` as how many pixels each pixel moves to the right and down. It moves with the picture, and its vectors turn, mirror and scale.
---
--- `md.OpticalFlow(md.randn { 2, 48, 64 })`
---@param data moondog.options.md.OpticalFlow|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.OpticalFlow|string # converts the data to this dtype
---@param sparse? moondog.options.md.OpticalFlow|boolean # it has holes or hard edges, so its values are never blended (default false)
---@param ... any
---@return moondog.Tensor
function md.OpticalFlow(data, dtype, sparse, ...) end

---@class moondog.options.md.PerImage
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype

--- Types a tensor as describing the whole picture, so that it is never dropped or joined with objects, and never moved with pixels.
---
--- `md.PerImage { 48, 64 }`
---@param data moondog.options.md.PerImage|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.PerImage|string # converts the data to this dtype
---@param ... any
---@return moondog.Tensor
function md.PerImage(data, dtype, ...) end

---@class moondog.options.md.PerInstance
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype

--- Types a tensor as having a row for each object, so that a row is dropped or joined with its object.
---
--- `md.PerInstance { 0.9, 0.4 }`
---@param data moondog.options.md.PerInstance|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.PerInstance|string # converts the data to this dtype
---@param ... any
---@return moondog.Tensor
function md.PerInstance(data, dtype, ...) end

---@class moondog.options.md.Polygons
---@field objects? table # for each object a list of rings, each `K x 2` or x, y, x, y ...
---@field canvas_size? integer[] # the height and width of the picture
---@field dtype? string # that of the vertices

--- Makes the outlines of objects.
---
--- `md.Polygons({ { { { 4, 6 }, { 30, 6 }, { 17, 28 } } } }, { canvas_size = { 48, 64 } })`
---@param objects moondog.options.md.Polygons|table # for each object a list of rings, each `K x 2` or x, y, x, y ...
---@param canvas_size? moondog.options.md.Polygons|integer[] # the height and width of the picture
---@param dtype? moondog.options.md.Polygons|string # that of the vertices (default "float64")
---@param ... any
---@return moondog.Tensor
function md.Polygons(objects, canvas_size, dtype, ...) end

---@class moondog.options.md.Transform
---@field name? string # what messages and traces call it
---@field make_params? moondog.Callable # `function(self, leaves)`: makes all draws, once a sample
---@field transform? moondog.Callable # `function(self, leaf, params)`: gives what takes the leaf's place
---@field args? table[] # parameters, each `{ name, check, default = , doc = }`
---@field concerns? string[] # the types that it is given; all by default
---@field geometric? boolean # it moves pixels, so stale labels are an error
---@field summary? string # a sentence for `help`

--- Gives a constructor of transforms that walk any sample as the built-in ones do.
---
--- `md.Transform { name = "Mirror", transform = function(_, leaf) return F.horizontal_flip(leaf) end }`
---@param name? moondog.options.md.Transform|string # what messages and traces call it (default "Transform")
---@param make_params? moondog.options.md.Transform|moondog.Callable # `function(self, leaves)`: makes all draws, once a sample
---@param transform? moondog.options.md.Transform|moondog.Callable # `function(self, leaf, params)`: gives what takes the leaf's place
---@param args? moondog.options.md.Transform|table[] # parameters, each `{ name, check, default = , doc = }`
---@param concerns? moondog.options.md.Transform|string[] # the types that it is given; all by default
---@param geometric? moondog.options.md.Transform|boolean # it moves pixels, so stale labels are an error (default false)
---@param summary? moondog.options.md.Transform|string # a sentence for `help`
---@param ... any
---@return fun(...): moondog.Transform
function md.Transform(name, make_params, transform, args, concerns, geometric, summary, ...) end

---@class moondog.options.md.Video
---@field data? moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@field dtype? string # converts the data to this dtype
---@field range? number[] # black and white, such as `{ 0, 4095 }`
---@field alpha? boolean # the last channel is opacity, and not a band

--- Types a tensor as frames, `[..., T, C, H, W]`, which are all transformed alike.
---
--- `md.Video(md.stack { image, image })`
---@param data moondog.options.md.Video|moondog.Tensor|table # a tensor, whose data it shares, or nested lists
---@param dtype? moondog.options.md.Video|string # converts the data to this dtype
---@param range? moondog.options.md.Video|number[] # black and white, such as `{ 0, 4095 }`
---@param alpha? moondog.options.md.Video|boolean # the last channel is opacity, and not a band
---@param ... any
---@return moondog.Tensor
function md.Video(data, dtype, range, alpha, ...) end

---@class moondog.options.md.arange
---@field start? any # the first number; given alone, it is the end, and they start at 0
---@field end? any # the number to stop before
---@field step? any # 1 by default
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- Evenly stepped numbers, without the end, as in PyTorch.
---
--- `md.arange(0, 10, 2)`
---@param start? moondog.options.md.arange|any # the first number; given alone, it is the end, and they start at 0
---@param end_? moondog.options.md.arange|any # the number to stop before
---@param step? moondog.options.md.arange|any # 1 by default
---@param dtype? moondog.options.md.arange|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.arange(start, end_, step, dtype, ...) end

---@class moondog.options.md.audit
---@field pipeline? any # a transform, a function or any other callable

--- Gives a trace as `md.trace` does, with more `findings`: a step of yours whose pixels have no mapping is called again, on pictures with a marker under each label.
---
--- `md.audit(function(picture, labels) return F.invert(picture), labels end, image, target).findings`
---@param pipeline moondog.options.md.audit|any # a transform, a function or any other callable
---@param ... any
---@return moondog.Trace
function md.audit(pipeline, ...) end

--- Opens the REPL with the caller's variables, in a script or under `moondog repl`. Anywhere else it is an error, so that a forgotten one cannot stall a worker.
---
--- `function(image) md.breakpoint(); return image end`
function md.breakpoint() end

---@class moondog.options.md.cat
---@field tensors? any # a list of tensors
---@field dim? integer # the dimension

--- Joins tensors along one of their dimensions.
---
--- `md.cat({ image, image }, 3)`
---@param tensors moondog.options.md.cat|any # a list of tensors
---@param dim? moondog.options.md.cat|integer # the dimension (default 1)
---@param ... any
---@return moondog.Tensor
function md.cat(tensors, dim, ...) end

---@class moondog.options.md.concat_instances
---@field targets? table[] # a list of targets with the same fields, on one canvas

--- Joins the objects of several targets. All else comes from the first.
---
--- `md.concat_instances { target, target }`
---@param targets moondog.options.md.concat_instances|table[] # a list of targets with the same fields, on one canvas
---@param ... any
---@return table
function md.concat_instances(targets, ...) end

--- Tells a step the `epoch`, `index`, `copy` and `path` in hand, and the `output` wanted ("tensors" or "pictures"). Over a data set it also has its `classes`, the sample's `split` with its `length`, and `draw()`, which gives another untransformed sample of that split. `index` and `draw(index)` count within it.
---
--- `md.context().output`
---@return moondog.Context
function md.context() end

---@class moondog.options.md.coordinates
---@field image? moondog.Tensor # gives the height and the width

--- The column x and the row y of each pixel, from 0, as two float32 tensors of H x W that take no memory.
---
--- `md.coordinates(image)`
---@param image moondog.options.md.coordinates|moondog.Tensor # gives the height and the width
---@param ... any
---@return moondog.Tensor ...
function md.coordinates(image, ...) end

---@class moondog.options.md.dataset
---@field path? string|table # a picture, a folder, a file of annotations, tar shards, a `.lua` of records, or records
---@field split? string # read only this split
---@field images? string # the folder of the pictures, if the annotations do not lead to it
---@field masks? string # the masks' folder, the name of such folders, or their names' end
---@field kind? string # what to read it as, whatever else is there
---@field mode? "auto"|"RGB"|"GRAY"|"RGBA"|"unchanged" # of the pictures. By default photographs are RGB, and a data set of more bits or bands keeps them
---@field range? number[] # black and white of pictures beyond 8 bits, such as `{ 0, 4095 }`

--- Opens a data set of any kind, or makes one of records. `#dataset` counts its samples, `dataset:get(i)` gives the values of one, and `dataset.classes` has the names of the labels. `dataset:subset(indices)` and `+` make others of it.
---
--- `function(path) return md.dataset(path, { split = "train" }):get(1) end`
---@param path moondog.options.md.dataset|string|table # a picture, a folder, a file of annotations, tar shards, a `.lua` of records, or records
---@param split? moondog.options.md.dataset|string # read only this split
---@param images? moondog.options.md.dataset|string # the folder of the pictures, if the annotations do not lead to it
---@param masks? moondog.options.md.dataset|string # the masks' folder, the name of such folders, or their names' end
---@param kind? moondog.options.md.dataset|string # what to read it as, whatever else is there
---@param mode? moondog.options.md.dataset|"auto"|"RGB"|"GRAY"|"RGBA"|"unchanged" # of the pictures. By default photographs are RGB, and a data set of more bits or bands keeps them
---@param range? moondog.options.md.dataset|number[] # black and white of pictures beyond 8 bits, such as `{ 0, 4095 }`
---@param ... any
---@return moondog.Dataset
function md.dataset(path, split, images, masks, kind, mode, range, ...) end

---@class moondog.options.md.decode_image
---@field bytes? any # a string, or a uint8 tensor of one dimension
---@field mode? "RGB"|"GRAY"|"RGBA"|"unchanged" # the channels, in uint8; "unchanged" keeps the bands, pages and dtype of the file
---@field apply_exif_orientation? boolean # turn the picture upright
---@field lazy? boolean # decode a JPEG when its pixels are read, and only those
---@field fast? boolean # lazy, and a large reduction decodes at a smaller scale

--- Decodes the bytes of a picture file as an Image.
---
--- `md.decode_image(md.encode_image(image, "png"))`
---@param bytes moondog.options.md.decode_image|any # a string, or a uint8 tensor of one dimension
---@param mode? moondog.options.md.decode_image|"RGB"|"GRAY"|"RGBA"|"unchanged" # the channels, in uint8; "unchanged" keeps the bands, pages and dtype of the file (default "RGB")
---@param apply_exif_orientation? moondog.options.md.decode_image|boolean # turn the picture upright (default true)
---@param lazy? moondog.options.md.decode_image|boolean # decode a JPEG when its pixels are read, and only those (default false)
---@param fast? moondog.options.md.decode_image|boolean # lazy, and a large reduction decodes at a smaller scale (default false)
---@param ... any
---@return moondog.Tensor
function md.decode_image(bytes, mode, apply_exif_orientation, lazy, fast, ...) end

---@class moondog.options.md.define_type
---@field name? string # starts with a capital

--- Gives the constructor of a new type of tensor. `F.register_kernel` teaches operations that type.
---
--- `md.define_type("Depth")(md.rand { 48, 64 })`
---@param name moondog.options.md.define_type|string # starts with a capital
---@param ... any
---@return fun(data: moondog.Tensor|table, options?: { dtype: string }): moondog.Tensor
function md.define_type(name, ...) end

---@class moondog.options.md.encode_image
---@field image? moondog.Tensor # `C x H x W` or `H x W`: uint8, uint16 for PNG, any for TIFF; or a Mask
---@field format? "png"|"jpeg"|"jpg"|"tiff" # of the file
---@field quality? integer # of a JPEG

--- Gives the bytes of the file that `md.write_image` would write.
---
--- `#md.encode_image(image, "jpeg", { quality = 80 })`
---@param image moondog.options.md.encode_image|moondog.Tensor # `C x H x W` or `H x W`: uint8, uint16 for PNG, any for TIFF; or a Mask
---@param format? moondog.options.md.encode_image|"png"|"jpeg"|"jpg"|"tiff" # of the file (default "png")
---@param quality? moondog.options.md.encode_image|integer # of a JPEG (default 95)
---@param ... any
---@return string
function md.encode_image(image, format, quality, ...) end

---@class moondog.options.md.explain
---@field tensor? moondog.Tensor # a picture or a mask

--- Prints the steps that are pending in a tensor, the region that each has to compute, and on a GPU those that fall back to the CPU. It computes nothing.
---
--- `md.explain(F.resize(F.center_crop(image, 32), 16))`
---@param tensor moondog.options.md.explain|moondog.Tensor # a picture or a mask
---@param ... any
function md.explain(tensor, ...) end

---@class moondog.options.md.eye
---@field n? integer # the rows
---@field m? integer # the columns, by default as many
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- The identity matrix.
---
--- `md.eye(3)`
---@param n moondog.options.md.eye|integer # the rows
---@param m? moondog.options.md.eye|integer # the columns, by default as many
---@param dtype? moondog.options.md.eye|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.eye(n, m, dtype, ...) end

---@class moondog.options.md.full
---@field shape? integer|integer[] # the sizes
---@field fill_value? any # a number or boolean
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # by default int64, float32 or bool, as the value is

--- A tensor of one value.
---
--- `md.full({ 2, 3 }, 0.5)`
---@param shape moondog.options.md.full|integer|integer[] # the sizes
---@param fill_value? moondog.options.md.full|any # a number or boolean
---@param dtype? moondog.options.md.full|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # by default int64, float32 or bool, as the value is
---@param ... any
---@return moondog.Tensor
function md.full(shape, fill_value, dtype, ...) end

---@class moondog.options.md.full_like
---@field input? moondog.Tensor # gives the shape and the dtype
---@field fill_value? any # a number or boolean
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- One value in the shape of a tensor.
---
--- `md.full_like(image, 114)`
---@param input moondog.options.md.full_like|moondog.Tensor # gives the shape and the dtype
---@param fill_value? moondog.options.md.full_like|any # a number or boolean
---@param dtype? moondog.options.md.full_like|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.full_like(input, fill_value, dtype, ...) end

---@class moondog.options.md.limits
---@field limits? any # new limits, by name

--- Gives the limits past which input is refused: `image_pixels`, `tensor_bytes`, `jpeg_scans`, `annotation_bytes` and `sample_depth`. Given some, it also sets them (except in the sandbox), and its result restores the earlier ones.
---
--- `md.limits().image_pixels`
---@param limits? moondog.options.md.limits|any # new limits, by name
---@param ... any
---@return table<string, integer>
function md.limits(limits, ...) end

---@class moondog.options.md.linspace
---@field start? number # the first number
---@field end? number # the last
---@field steps? integer # how many
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- Evenly spaced numbers, with both ends.
---
--- `md.linspace(0, 1, 5)`
---@param start moondog.options.md.linspace|number # the first number
---@param end_? moondog.options.md.linspace|number # the last
---@param steps? moondog.options.md.linspace|integer # how many
---@param dtype? moondog.options.md.linspace|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.linspace(start, end_, steps, dtype, ...) end

---@class moondog.options.md.load
---@field path? string # a `.npy` file

--- Reads a plain tensor from a NumPy file.
---
--- `(function() md.save(boxes, "boxes.npy"); return md.load("boxes.npy") end)()`
---@param path moondog.options.md.load|string # a `.npy` file
---@param ... any
---@return moondog.Tensor
function md.load(path, ...) end

---@class moondog.options.md.load_trace
---@field path? string # a JSON file
---@field pipeline? any # the one that was traced; only `replay` needs it

--- Reads a trace that `trace:save(path)` wrote. It holds no pixels.
---
--- `(function() md.trace(T.Resize(32), image):save("trace.json"); return md.load_trace("trace.json") end)()`
---@param path moondog.options.md.load_trace|string # a JSON file
---@param pipeline? moondog.options.md.load_trace|any # the one that was traced; only `replay` needs it
---@param ... any
---@return moondog.Trace
function md.load_trace(path, pipeline, ...) end

---@class moondog.options.md.loader
---@field dataset? string|moondog.Dataset # a path as for `md.dataset`, or a data set
---@field recipe? string # a file, or the name of a ready recipe
---@field batch_size? integer # the samples in a batch
---@field shuffle? boolean # give each epoch an order of its own
---@field seed? integer # decides the order and all that the recipes draw
---@field workers? integer # threads; 0 is one for each core
---@field rank? integer # which share of each epoch this loader gets, from 0
---@field world_size? integer # the number of shares
---@field drop_last? boolean # leave out an epoch's last batch if it is short
---@field collate? "stack"|"pad"|"list" # per-object fields as lists, or padded with `counts`; or every value as a list
---@field on_error? "fail"|"skip"|fun(message: string) # what a bad sample does; a function skips it, and takes the message that is else printed
---@field device? string # where pictures are computed: "cpu", "cuda" or "cuda:N"
---@field cache? integer|string # how much of decoded pictures to keep
---@field fast? boolean # decode a JPEG that is much reduced at a smaller scale
---@field prefetch? integer # batches made ahead: by default as few as keep workers busy
---@field parameters? table<string, any> # what the recipe reads by `md.parameters`
---@field recipe_source? string # Lua source, in place of a file
---@field batch_recipe? string # a recipe that is called on each whole batch, as for CutMix
---@field batch_parameters? table<string, any> # those of the batch recipe
---@field batch_recipe_source? string # its Lua source, in place of a file
---@field split? string # the split to serve, by default the training one; "all" mixes them
---@field images? string # as for `md.dataset`, with a path
---@field masks? string # as for `md.dataset`, with a path
---@field kind? string # as for `md.dataset`, with a path
---@field mode? "auto"|"RGB"|"GRAY"|"RGBA"|"unchanged" # of the pictures. By default photographs are RGB, and a data set of more bits or bands keeps them
---@field range? number[] # black and white of pictures beyond 8 bits, such as `{ 0, 4095 }`
---@field sampler? integer[]|moondog.Tensor|fun(epoch: integer): integer[]|moondog.Tensor # an epoch's samples within the split, or a function that gives them
---@field weights? number[]|moondog.Tensor # draws samples with replacement, each as likely as its weight
---@field balanced? boolean # draw samples so that all classes are equally likely
---@field repeats? integer # how often in a row each drawn sample is served, augmented anew
---@field uint8? boolean # leave pictures as bytes: `T.ToModelInput` does nothing
---@field channels_last? boolean # lay pictures out as H x W x C in memory

--- Makes batches from a data set on worker threads. `#loader` counts an epoch's batches, and `for images, labels in loader:batches() do` goes through them.
---
--- `function(path) return md.loader(path, "classify", { batch_size = 64, shuffle = true }):next() end`
---@param dataset moondog.options.md.loader|string|moondog.Dataset # a path as for `md.dataset`, or a data set
---@param recipe? moondog.options.md.loader|string # a file, or the name of a ready recipe
---@param batch_size? moondog.options.md.loader|integer # the samples in a batch (default 1)
---@param shuffle? moondog.options.md.loader|boolean # give each epoch an order of its own (default false)
---@param seed? moondog.options.md.loader|integer # decides the order and all that the recipes draw (default 0)
---@param workers? moondog.options.md.loader|integer # threads; 0 is one for each core (default 0)
---@param rank? moondog.options.md.loader|integer # which share of each epoch this loader gets, from 0 (default 0)
---@param world_size? moondog.options.md.loader|integer # the number of shares (default 1)
---@param drop_last? moondog.options.md.loader|boolean # leave out an epoch's last batch if it is short (default false)
---@param collate? moondog.options.md.loader|"stack"|"pad"|"list" # per-object fields as lists, or padded with `counts`; or every value as a list (default "stack")
---@param on_error? moondog.options.md.loader|"fail"|"skip"|fun(message: string) # what a bad sample does; a function skips it, and takes the message that is else printed (default "fail")
---@param device? moondog.options.md.loader|string # where pictures are computed: "cpu", "cuda" or "cuda:N" (default "cpu")
---@param cache? moondog.options.md.loader|integer|string # how much of decoded pictures to keep (default 0)
---@param fast? moondog.options.md.loader|boolean # decode a JPEG that is much reduced at a smaller scale (default false)
---@param prefetch? moondog.options.md.loader|integer # batches made ahead: by default as few as keep workers busy
---@param parameters? moondog.options.md.loader|table<string, any> # what the recipe reads by `md.parameters`
---@param recipe_source? moondog.options.md.loader|string # Lua source, in place of a file
---@param batch_recipe? moondog.options.md.loader|string # a recipe that is called on each whole batch, as for CutMix
---@param batch_parameters? moondog.options.md.loader|table<string, any> # those of the batch recipe
---@param batch_recipe_source? moondog.options.md.loader|string # its Lua source, in place of a file
---@param split? moondog.options.md.loader|string # the split to serve, by default the training one; "all" mixes them
---@param images? moondog.options.md.loader|string # as for `md.dataset`, with a path
---@param masks? moondog.options.md.loader|string # as for `md.dataset`, with a path
---@param kind? moondog.options.md.loader|string # as for `md.dataset`, with a path
---@param mode? moondog.options.md.loader|"auto"|"RGB"|"GRAY"|"RGBA"|"unchanged" # of the pictures. By default photographs are RGB, and a data set of more bits or bands keeps them
---@param range? moondog.options.md.loader|number[] # black and white of pictures beyond 8 bits, such as `{ 0, 4095 }`
---@param sampler? moondog.options.md.loader|integer[]|moondog.Tensor|fun(epoch: integer): integer[]|moondog.Tensor # an epoch's samples within the split, or a function that gives them
---@param weights? moondog.options.md.loader|number[]|moondog.Tensor # draws samples with replacement, each as likely as its weight
---@param balanced? moondog.options.md.loader|boolean # draw samples so that all classes are equally likely (default false)
---@param repeats? moondog.options.md.loader|integer # how often in a row each drawn sample is served, augmented anew (default 1)
---@param uint8? moondog.options.md.loader|boolean # leave pictures as bytes: `T.ToModelInput` does nothing (default false)
---@param channels_last? moondog.options.md.loader|boolean # lay pictures out as H x W x C in memory (default false)
---@param ... any
---@return moondog.Loader
function md.loader(dataset, recipe, batch_size, shuffle, seed, workers, rank, world_size, drop_last, collate, on_error, device, cache, fast, prefetch, parameters, recipe_source, batch_recipe, batch_parameters, batch_recipe_source, split, images, masks, kind, mode, range, sampler, weights, balanced, repeats, uint8, channels_last, ...) end

---@class moondog.options.md.on_purpose
---@field values? any # tensors, or tables with tensors

--- Says that these labels, or this picture, are meant to be where they are, so that the step that returns them may move one without the other. The check of a recipe's result passes them too. Nothing is copied.
---
--- `md.on_purpose(boxes)`
---@param values moondog.options.md.on_purpose|any # tensors, or tables with tensors
---@param ... any
---@return any ...
function md.on_purpose(values, ...) end

---@class moondog.options.md.ones
---@field shape? integer|integer[] # the sizes
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default

--- A tensor of ones.
---
--- `md.ones(2, 3)`
---@param shape moondog.options.md.ones|integer|integer[] # the sizes
---@param dtype? moondog.options.md.ones|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default
---@param ... any
---@return moondog.Tensor
function md.ones(shape, dtype, ...) end

---@class moondog.options.md.ones_like
---@field input? moondog.Tensor # gives the shape and the dtype
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- Ones in the shape of a tensor.
---
--- `md.ones_like(image)`
---@param input moondog.options.md.ones_like|moondog.Tensor # gives the shape and the dtype
---@param dtype? moondog.options.md.ones_like|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.ones_like(input, dtype, ...) end

---@class moondog.options.md.parameters
---@field defaults? any # the default of each parameter, by name

--- Declares a recipe's parameters while it loads, and gives their values: the defaults, or what --set or the host put in their place.
---
--- `md.parameters { size = 640, flip = 0.5 }`
---@param defaults moondog.options.md.parameters|any # the default of each parameter, by name
---@param ... any
---@return table
function md.parameters(defaults, ...) end

---@class moondog.options.md.rand
---@field shape? integer|integer[] # the sizes
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default

--- Random numbers from 0 to below 1.
---
--- `md.rand(3, 1, 1)`
---@param shape moondog.options.md.rand|integer|integer[] # the sizes
---@param dtype? moondog.options.md.rand|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default
---@param ... any
---@return moondog.Tensor
function md.rand(shape, dtype, ...) end

---@class moondog.options.md.rand_like
---@field input? moondog.Tensor # gives the shape and the dtype
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- `md.rand` in the shape of a tensor.
---
--- `md.rand_like(boxes)`
---@param input moondog.options.md.rand_like|moondog.Tensor # gives the shape and the dtype
---@param dtype? moondog.options.md.rand_like|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.rand_like(input, dtype, ...) end

---@class moondog.options.md.randint
---@field low? integer # the least
---@field high? integer # one more than the greatest
---@field shape? integer|integer[] # the sizes
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # int64 by default

--- Random integers from `low` to below `high`.
---
--- `md.randint(0, 10, { 4 })`
---@param low moondog.options.md.randint|integer # the least
---@param high? moondog.options.md.randint|integer # one more than the greatest
---@param shape? moondog.options.md.randint|integer|integer[] # the sizes
---@param dtype? moondog.options.md.randint|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # int64 by default
---@param ... any
---@return moondog.Tensor
function md.randint(low, high, shape, dtype, ...) end

---@class moondog.options.md.randn
---@field shape? integer|integer[] # the sizes
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default

--- Random numbers from the standard normal distribution.
---
--- `md.randn(image.shape)`
---@param shape moondog.options.md.randn|integer|integer[] # the sizes
---@param dtype? moondog.options.md.randn|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default
---@param ... any
---@return moondog.Tensor
function md.randn(shape, dtype, ...) end

---@class moondog.options.md.randn_like
---@field input? moondog.Tensor # gives the shape and the dtype
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- `md.randn` in the shape of a tensor.
---
--- `md.randn_like(boxes)`
---@param input moondog.options.md.randn_like|moondog.Tensor # gives the shape and the dtype
---@param dtype? moondog.options.md.randn_like|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.randn_like(input, dtype, ...) end

---@class moondog.options.md.randperm
---@field n? integer # how many

--- The indices 1 to `n` in a random order.
---
--- `image[md.randperm(3)]`
---@param n moondog.options.md.randperm|integer # how many
---@param ... any
---@return moondog.Tensor
function md.randperm(n, ...) end

---@class moondog.options.md.read_image
---@field path? string # the file
---@field mode? "RGB"|"GRAY"|"RGBA"|"unchanged" # the channels, in uint8; "unchanged" keeps the bands, pages and dtype of the file
---@field apply_exif_orientation? boolean # turn the picture upright
---@field lazy? boolean # decode a JPEG when its pixels are read, and only those
---@field fast? boolean # lazy, and a large reduction decodes at a smaller scale

--- Reads a picture file as an Image. The format is told by its content.
---
--- `function(path) return md.read_image(path, { mode = "GRAY" }) end`
---@param path moondog.options.md.read_image|string # the file
---@param mode? moondog.options.md.read_image|"RGB"|"GRAY"|"RGBA"|"unchanged" # the channels, in uint8; "unchanged" keeps the bands, pages and dtype of the file (default "RGB")
---@param apply_exif_orientation? moondog.options.md.read_image|boolean # turn the picture upright (default true)
---@param lazy? moondog.options.md.read_image|boolean # decode a JPEG when its pixels are read, and only those (default false)
---@param fast? moondog.options.md.read_image|boolean # lazy, and a large reduction decodes at a smaller scale (default false)
---@param ... any
---@return moondog.Tensor
function md.read_image(path, mode, apply_exif_orientation, lazy, fast, ...) end

---@class moondog.options.md.read_mask
---@field path? string # the file
---@field apply_exif_orientation? boolean # turn the picture upright

--- Reads a picture file's palette indices or grey values as an `H x W` Mask.
---
--- `function(path) return md.read_mask(path):max() end`
---@param path moondog.options.md.read_mask|string # the file
---@param apply_exif_orientation? moondog.options.md.read_mask|boolean # turn the picture upright (default true)
---@param ... any
---@return moondog.Tensor
function md.read_mask(path, apply_exif_orientation, ...) end

---@class moondog.options.md.save
---@field tensor? moondog.Tensor # what to write
---@field path? string # a `.npy` file

--- Writes a tensor's values, without its type, to a NumPy file.
---
--- `md.save(image, "image.npy")`
---@param tensor moondog.options.md.save|moondog.Tensor # what to write
---@param path? moondog.options.md.save|string # a `.npy` file
---@param ... any
function md.save(tensor, path, ...) end

---@class moondog.options.md.seed
---@field seed? integer # decides all later draws

--- Starts the random stream anew. Runs and loaders give each sample its own stream, and need no call.
---
--- `md.seed(0)`
---@param seed moondog.options.md.seed|integer # decides all later draws
---@param ... any
function md.seed(seed, ...) end

---@class moondog.options.md.select_instances
---@field target? any # a table with boxes, labels, masks and the like
---@field keep? any # a tensor or list: a boolean for each object, or indices

--- Keeps some objects of a target, in all of their fields.
---
--- `md.select_instances(target, F.box_area(target.boxes):ge(64))`
---@param target moondog.options.md.select_instances|any # a table with boxes, labels, masks and the like
---@param keep? moondog.options.md.select_instances|any # a tensor or list: a boolean for each object, or indices
---@param ... any
---@return table
function md.select_instances(target, keep, ...) end

---@class moondog.options.md.set_return_type
---@field return_type? "Tensor"|"typed" # "Tensor" is how an interpreter starts

--- Sets whether tensor operations keep the type of their first typed operand. Gives a guard that restores the earlier setting when it is closed.
---
--- `(function() local _ <close> = md.set_return_type("typed"); return boxes + 1 end)()`
---@param return_type moondog.options.md.set_return_type|"Tensor"|"typed" # "Tensor" is how an interpreter starts
---@param ... any
---@return table
function md.set_return_type(return_type, ...) end

---@class moondog.options.md.show
---@field sample? any # its values, as a transform takes them, or a trace
---@field save? string # write this PNG or JPEG file, and nothing to the terminal
---@field size? integer # the longer side of each picture, in pixels
---@field classes? table # names by label; by default those of the data set in hand
---@field skeleton? integer[][] # pairs of joints that a limb joins; COCO's for 17 joints
---@field protocol? "kitty"|"iterm2"|"blocks" # how the terminal takes pictures, if it is not told right

--- Draws a sample with its boxes, class names, masks, polygons and skeletons, or a trace as a strip of pictures: on the terminal, or to a file. The options go by name, after the sample's values.
---
--- `function(path) md.show(image, { boxes = boxes }, { save = path }) end`
---@param sample moondog.options.md.show|any # its values, as a transform takes them, or a trace
---@param save? moondog.options.md.show|string # write this PNG or JPEG file, and nothing to the terminal
---@param size? moondog.options.md.show|integer # the longer side of each picture, in pixels
---@param classes? moondog.options.md.show|table # names by label; by default those of the data set in hand
---@param skeleton? moondog.options.md.show|integer[][] # pairs of joints that a limb joins; COCO's for 17 joints
---@param protocol? moondog.options.md.show|"kitty"|"iterm2"|"blocks" # how the terminal takes pictures, if it is not told right
---@param ... any
function md.show(sample, save, size, classes, skeleton, protocol, ...) end

---@class moondog.options.md.smooth_noise
---@field shape? any # the sizes, with a field for each plane; or a picture, for one field of its height and width, on its device
---@field scale? number|number[] # the size of the largest patches in pixels, or their height and width
---@field octaves? integer # how many layers are added, each with patches of half the size, down to one pixel
---@field persistence? number # the strength of each layer, as a share of the one before
---@field seed? number # a whole number that decides the field; by default it is drawn
---@field top? integer # the row of the endless field at which the result starts
---@field left? integer # the column at which it starts

--- A smooth random field from -1 to 1 in float32, like clouds: Perlin's noise.
---
--- `md.smooth_noise(image, 16, { octaves = 3 })`
---@param shape moondog.options.md.smooth_noise|any # the sizes, with a field for each plane; or a picture, for one field of its height and width, on its device
---@param scale? moondog.options.md.smooth_noise|number|number[] # the size of the largest patches in pixels, or their height and width
---@param octaves? moondog.options.md.smooth_noise|integer # how many layers are added, each with patches of half the size, down to one pixel (default 1)
---@param persistence? moondog.options.md.smooth_noise|number # the strength of each layer, as a share of the one before (default 0.5)
---@param seed? moondog.options.md.smooth_noise|number # a whole number that decides the field; by default it is drawn
---@param top? moondog.options.md.smooth_noise|integer # the row of the endless field at which the result starts (default 0)
---@param left? moondog.options.md.smooth_noise|integer # the column at which it starts (default 0)
---@param ... any
---@return moondog.Tensor
function md.smooth_noise(shape, scale, octaves, persistence, seed, top, left, ...) end

---@class moondog.options.md.stack
---@field tensors? any # a list of tensors
---@field dim? integer # the dimension

--- Joins tensors of one shape along a new dimension.
---
--- `md.stack { image, image }`
---@param tensors moondog.options.md.stack|any # a list of tensors
---@param dim? moondog.options.md.stack|integer # the dimension (default 1)
---@param ... any
---@return moondog.Tensor
function md.stack(tensors, dim, ...) end

---@class moondog.options.md.tensor
---@field data? moondog.Tensor|table|number|boolean # nested lists, one value, or a tensor to copy
---@field dtype? string # converts the data to this dtype

--- Makes a plain tensor. Integers give `int64`, other numbers `float32`, and booleans `bool`.
---
--- `md.tensor({ { 1, 2 }, { 3, 4 } }, { dtype = "uint8" })`
---@param data moondog.options.md.tensor|moondog.Tensor|table|number|boolean # nested lists, one value, or a tensor to copy
---@param dtype? moondog.options.md.tensor|string # converts the data to this dtype
---@param ... any
---@return moondog.Tensor
function md.tensor(data, dtype, ...) end

---@class moondog.options.md.text_size
---@field text? string # in UTF-8
---@field size? number # the height of a line in pixels

--- The height and width in pixels that `F.draw_text` gives a text.
---
--- `md.text_size("moon", 24)`
---@param text moondog.options.md.text_size|string # in UTF-8
---@param size? moondog.options.md.text_size|number # the height of a line in pixels (default 18)
---@param ... any
---@return number, number
function md.text_size(text, size, ...) end

---@class moondog.options.md.to_source
---@field geometry? any # `loader:geometry(row)` or `trace.geometry`

--- Takes boxes, points, polygons, masks and dense maps on a pipeline's output to its input. A map may be at any resolution. Scores and other values beside them stay as they are.
---
--- `md.to_source(md.trace(T.Resize(24), image).geometry, F.resize(mask, 12))`
---@param geometry moondog.options.md.to_source|any # `loader:geometry(row)` or `trace.geometry`
---@param ... any
---@return any ...
function md.to_source(geometry, ...) end

---@class moondog.options.md.trace
---@field pipeline? any # a transform, a function or any other callable

--- Runs a pipeline and records each step: what it drew, what it gave, the objects that it lost and its time. The trace prints as a table, and has `findings`, `:results()`, `:replay(...)`, `:to_source(labels)` and `:save(path)`. If a step fails, the trace ends there and has the `error`.
---
--- `md.trace(T.Compose { T.RandomCrop(32), T.LetterBox(64) }, image, target)`
---@param pipeline moondog.options.md.trace|any # a transform, a function or any other callable
---@param ... any
---@return moondog.Trace
function md.trace(pipeline, ...) end

---@class moondog.options.md.type
---@field value? any # any value

--- Gives the name of a tensor's type ("Tensor" for a plain one), or nil for any other value.
---
--- `md.type(boxes)`
---@param value moondog.options.md.type|any # any value
---@param ... any
---@return string?
function md.type(value, ...) end

---@class moondog.options.md.where
---@field condition? any # bools
---@field input? any # a tensor, nested lists or a number
---@field other? any # a tensor, nested lists or a number

--- Takes `input` where `condition` holds, and `other` elsewhere.
---
--- `md.where(image:gt(100), image, 0)`
---@param condition moondog.options.md.where|any # bools
---@param input? moondog.options.md.where|any # a tensor, nested lists or a number
---@param other? moondog.options.md.where|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function md.where(condition, input, other, ...) end

---@class moondog.options.md.wrap
---@field tensor? moondog.Tensor # the data
---@field like? moondog.Tensor # has the type

--- Gives a tensor the type and metadata of another, without a copy.
---
--- `md.wrap(boxes + 1, boxes)`
---@param tensor moondog.options.md.wrap|moondog.Tensor # the data
---@param like? moondog.options.md.wrap|moondog.Tensor # has the type
---@param ... any
---@return moondog.Tensor
function md.wrap(tensor, like, ...) end

---@class moondog.options.md.write_image
---@field image? moondog.Tensor # `C x H x W` or `H x W`: uint8, uint16 for PNG, any for TIFF; or a Mask
---@field path? string # the file
---@field quality? integer # of a JPEG

--- Writes a PNG, JPEG or TIFF, as the path's extension says. A Mask's PNG has a palette.
---
--- `function(path) md.write_image(image, path, { quality = 90 }) end`
---@param image moondog.options.md.write_image|moondog.Tensor # `C x H x W` or `H x W`: uint8, uint16 for PNG, any for TIFF; or a Mask
---@param path? moondog.options.md.write_image|string # the file
---@param quality? moondog.options.md.write_image|integer # of a JPEG (default 95)
---@param ... any
function md.write_image(image, path, quality, ...) end

---@class moondog.options.md.zeros
---@field shape? integer|integer[] # the sizes
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default

--- A tensor of zeros.
---
--- `md.zeros({ 3, 48, 64 }, { dtype = "uint8" })`
---@param shape moondog.options.md.zeros|integer|integer[] # the sizes
---@param dtype? moondog.options.md.zeros|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # float32 by default
---@param ... any
---@return moondog.Tensor
function md.zeros(shape, dtype, ...) end

---@class moondog.options.md.zeros_like
---@field input? moondog.Tensor # gives the shape and the dtype
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype

--- Zeros in the shape of a tensor.
---
--- `md.zeros_like(image)`
---@param input moondog.options.md.zeros_like|moondog.Tensor # gives the shape and the dtype
---@param dtype? moondog.options.md.zeros_like|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # the dtype
---@param ... any
---@return moondog.Tensor
function md.zeros_like(input, dtype, ...) end

--- The absolute values.
---
--- `image:abs()`
---@return moondog.Tensor
function t:abs() end

--- Does what `abs` does, in place.
---
--- `image:clone():abs_()`
---@return moondog.Tensor
function t:abs_() end

--- The arc cosines.
---
--- `image:acos()`
---@return moondog.Tensor
function t:acos() end

--- Does what `acos` does, in place.
---
--- `image:float():acos_()`
---@return moondog.Tensor
function t:acos_() end

---@class moondog.options.t.add
---@field other? any # a tensor, nested lists or a number
---@field alpha? any # a factor for `other`

--- Adds, as `+` does. Integers wrap around.
---
--- `image:add(2)`
---@param other moondog.options.t.add|any # a tensor, nested lists or a number
---@param alpha? moondog.options.t.add|any # a factor for `other`
---@param ... any
---@return moondog.Tensor
function t:add(other, alpha, ...) end

---@class moondog.options.t.add_
---@field other? any # a tensor, nested lists or a number
---@field alpha? any # a factor for `other`

--- Does what `add` does, in place.
---
--- `image:clone():add_(2)`
---@param other moondog.options.t.add_|any # a tensor, nested lists or a number
---@param alpha? moondog.options.t.add_|any # a factor for `other`
---@param ... any
---@return moondog.Tensor
function t:add_(other, alpha, ...) end

---@class moondog.options.t.all
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- Whether all elements are other than 0.
---
--- `boxes:ge(0):all(2)`
---@param dim? moondog.options.t.all|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.all|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return boolean|moondog.Tensor
function t:all(dim, keepdim, ...) end

---@class moondog.options.t.allclose
---@field other? any # a tensor, nested lists or a number
---@field rtol? number # the relative tolerance
---@field atol? number # the absolute tolerance

--- Whether all elements are close to `other`.
---
--- `image:allclose(2)`
---@param other moondog.options.t.allclose|any # a tensor, nested lists or a number
---@param rtol? moondog.options.t.allclose|number # the relative tolerance (default 1e-05)
---@param atol? moondog.options.t.allclose|number # the absolute tolerance (default 1e-08)
---@param ... any
---@return boolean
function t:allclose(other, rtol, atol, ...) end

---@class moondog.options.t.amax
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The greatest element over any dimensions.
---
--- `image:amax { 2, 3 }`
---@param dim? moondog.options.t.amax|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.amax|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor
function t:amax(dim, keepdim, ...) end

---@class moondog.options.t.amin
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The least element over any dimensions.
---
--- `image:amin { 2, 3 }`
---@param dim? moondog.options.t.amin|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.amin|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor
function t:amin(dim, keepdim, ...) end

---@class moondog.options.t.any
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- Whether any element is other than 0.
---
--- `image:gt(250):any()`
---@param dim? moondog.options.t.any|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.any|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return boolean|moondog.Tensor
function t:any(dim, keepdim, ...) end

---@class moondog.options.t.argmax
---@field dim? integer # the dimension
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The index, from 1, of the first greatest element.
---
--- `image:argmax(1)`
---@param dim? moondog.options.t.argmax|integer # the dimension
---@param keepdim? moondog.options.t.argmax|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor
function t:argmax(dim, keepdim, ...) end

---@class moondog.options.t.argmin
---@field dim? integer # the dimension
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The index, from 1, of the first least element.
---
--- `image:argmin(1)`
---@param dim? moondog.options.t.argmin|integer # the dimension
---@param keepdim? moondog.options.t.argmin|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor
function t:argmin(dim, keepdim, ...) end

---@class moondog.options.t.argsort
---@field dim? integer # the dimension
---@field descending? boolean # puts the greatest first
---@field stable? boolean # equal elements keep their order either way

--- The indices, from 1, that sort along a dimension.
---
--- `image:argsort()`
---@param dim? moondog.options.t.argsort|integer # the dimension (default -1)
---@param descending? moondog.options.t.argsort|boolean # puts the greatest first (default false)
---@param stable? moondog.options.t.argsort|boolean # equal elements keep their order either way (default true)
---@param ... any
---@return moondog.Tensor
function t:argsort(dim, descending, stable, ...) end

--- A plain tensor on the same data.
---
--- `boxes:as_tensor()`
---@return moondog.Tensor
function t:as_tensor() end

--- The arc sines.
---
--- `image:asin()`
---@return moondog.Tensor
function t:asin() end

--- Does what `asin` does, in place.
---
--- `image:float():asin_()`
---@return moondog.Tensor
function t:asin_() end

--- The arc tangents.
---
--- `image:atan()`
---@return moondog.Tensor
function t:atan() end

---@class moondog.options.t.atan2
---@field other? any # a tensor, nested lists or a number

--- The angle of the point (other, self), in radians.
---
--- `image:atan2(2)`
---@param other moondog.options.t.atan2|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:atan2(other, ...) end

---@class moondog.options.t.atan2_
---@field other? any # a tensor, nested lists or a number

--- Does what `atan2` does, in place.
---
--- `image:float():atan2_(2)`
---@param other moondog.options.t.atan2_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:atan2_(other, ...) end

--- Does what `atan` does, in place.
---
--- `image:float():atan_()`
---@return moondog.Tensor
function t:atan_() end

--- Short for `t:to("bfloat16")`.
---
--- `image:bfloat16()`
---@return moondog.Tensor
function t:bfloat16() end

---@class moondog.options.t.bincount
---@field minlength? integer # the least number of bins

--- How often each integer occurs. The first element counts the zeros.
---
--- `image:bincount { minlength = 256 }`
---@param minlength? moondog.options.t.bincount|integer # the least number of bins (default 0)
---@param ... any
---@return moondog.Tensor
function t:bincount(minlength, ...) end

---@class moondog.options.t.bitwise_and
---@field other? any # a tensor, nested lists or a number

--- The `&` of integers or bools.
---
--- `image:bitwise_and(2)`
---@param other moondog.options.t.bitwise_and|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_and(other, ...) end

---@class moondog.options.t.bitwise_and_
---@field other? any # a tensor, nested lists or a number

--- Does what `bitwise_and` does, in place.
---
--- `image:clone():bitwise_and_(2)`
---@param other moondog.options.t.bitwise_and_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_and_(other, ...) end

---@class moondog.options.t.bitwise_left_shift
---@field other? any # a tensor, nested lists or a number

--- The `<<` of integers.
---
--- `image:bitwise_left_shift(2)`
---@param other moondog.options.t.bitwise_left_shift|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_left_shift(other, ...) end

---@class moondog.options.t.bitwise_left_shift_
---@field other? any # a tensor, nested lists or a number

--- Does what `bitwise_left_shift` does, in place.
---
--- `image:clone():bitwise_left_shift_(2)`
---@param other moondog.options.t.bitwise_left_shift_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_left_shift_(other, ...) end

--- Inverts integers or bools, as `~t` does.
---
--- `image:bitwise_not()`
---@return moondog.Tensor
function t:bitwise_not() end

--- Does what `bitwise_not` does, in place.
---
--- `image:clone():bitwise_not_()`
---@return moondog.Tensor
function t:bitwise_not_() end

---@class moondog.options.t.bitwise_or
---@field other? any # a tensor, nested lists or a number

--- The `|` of integers or bools.
---
--- `image:bitwise_or(2)`
---@param other moondog.options.t.bitwise_or|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_or(other, ...) end

---@class moondog.options.t.bitwise_or_
---@field other? any # a tensor, nested lists or a number

--- Does what `bitwise_or` does, in place.
---
--- `image:clone():bitwise_or_(2)`
---@param other moondog.options.t.bitwise_or_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_or_(other, ...) end

---@class moondog.options.t.bitwise_right_shift
---@field other? any # a tensor, nested lists or a number

--- The `>>` of integers, which keeps the sign.
---
--- `image:bitwise_right_shift(2)`
---@param other moondog.options.t.bitwise_right_shift|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_right_shift(other, ...) end

---@class moondog.options.t.bitwise_right_shift_
---@field other? any # a tensor, nested lists or a number

--- Does what `bitwise_right_shift` does, in place.
---
--- `image:clone():bitwise_right_shift_(2)`
---@param other moondog.options.t.bitwise_right_shift_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_right_shift_(other, ...) end

---@class moondog.options.t.bitwise_xor
---@field other? any # a tensor, nested lists or a number

--- The `~` between integers or bools.
---
--- `image:bitwise_xor(2)`
---@param other moondog.options.t.bitwise_xor|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_xor(other, ...) end

---@class moondog.options.t.bitwise_xor_
---@field other? any # a tensor, nested lists or a number

--- Does what `bitwise_xor` does, in place.
---
--- `image:clone():bitwise_xor_(2)`
---@param other moondog.options.t.bitwise_xor_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:bitwise_xor_(other, ...) end

--- Short for `t:to("bool")`.
---
--- `image:bool()`
---@return moondog.Tensor
function t:bool() end

--- Short for `t:to("uint8")`.
---
--- `image:byte()`
---@return moondog.Tensor
function t:byte() end

--- Rounds up.
---
--- `image:ceil()`
---@return moondog.Tensor
function t:ceil() end

--- Does what `ceil` does, in place.
---
--- `image:clone():ceil_()`
---@return moondog.Tensor
function t:ceil_() end

---@class moondog.options.t.chunk
---@field chunks? integer # at most how many
---@field dim? integer # the dimension

--- Cuts a dimension into pieces of one size, but for the last, on the same data.
---
--- `image:chunk(2, 3)`
---@param chunks moondog.options.t.chunk|integer # at most how many
---@param dim? moondog.options.t.chunk|integer # the dimension (default 1)
---@param ... any
---@return moondog.Tensor ...
function t:chunk(chunks, dim, ...) end

---@class moondog.options.t.clamp
---@field min? any # the lower bound
---@field max? any # the upper bound

--- Keeps the elements between two bounds.
---
--- `image:clamp(16, 235)`
---@param min? moondog.options.t.clamp|any # the lower bound
---@param max? moondog.options.t.clamp|any # the upper bound
---@param ... any
---@return moondog.Tensor
function t:clamp(min, max, ...) end

---@class moondog.options.t.clamp_
---@field min? any # the lower bound
---@field max? any # the upper bound

--- Does what `clamp` does, in place.
---
--- `image:clone():clamp_(16, 235)`
---@param min? moondog.options.t.clamp_|any # the lower bound
---@param max? moondog.options.t.clamp_|any # the upper bound
---@param ... any
---@return moondog.Tensor
function t:clamp_(min, max, ...) end

---@class moondog.options.t.clamp_max
---@field other? any # a tensor, nested lists or a number

--- Lowers the elements to an upper bound.
---
--- `image:clamp_max(2)`
---@param other moondog.options.t.clamp_max|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:clamp_max(other, ...) end

---@class moondog.options.t.clamp_max_
---@field other? any # a tensor, nested lists or a number

--- Does what `clamp_max` does, in place.
---
--- `image:clone():clamp_max_(2)`
---@param other moondog.options.t.clamp_max_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:clamp_max_(other, ...) end

---@class moondog.options.t.clamp_min
---@field other? any # a tensor, nested lists or a number

--- Raises the elements to a lower bound.
---
--- `image:clamp_min(2)`
---@param other moondog.options.t.clamp_min|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:clamp_min(other, ...) end

---@class moondog.options.t.clamp_min_
---@field other? any # a tensor, nested lists or a number

--- Does what `clamp_min` does, in place.
---
--- `image:clone():clamp_min_(2)`
---@param other moondog.options.t.clamp_min_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:clamp_min_(other, ...) end

---@class moondog.options.t.clip
---@field min? any # the lower bound
---@field max? any # the upper bound

--- Another name for `clamp`.
---
--- `image:clip(16, 235)`
---@param min? moondog.options.t.clip|any # the lower bound
---@param max? moondog.options.t.clip|any # the upper bound
---@param ... any
---@return moondog.Tensor
function t:clip(min, max, ...) end

---@class moondog.options.t.clip_
---@field min? any # the lower bound
---@field max? any # the upper bound

--- Does what `clip` does, in place.
---
--- `image:clone():clip_(16, 235)`
---@param min? moondog.options.t.clip_|any # the lower bound
---@param max? moondog.options.t.clip_|any # the upper bound
---@param ... any
---@return moondog.Tensor
function t:clip_(min, max, ...) end

--- An independent tensor of the same type. Nothing is copied until one of the two is written to.
---
--- `image:clone()`
---@return moondog.Tensor
function t:clone() end

--- The same elements, adjacent in memory: on the same data if they already are.
---
--- `image:contiguous()`
---@return moondog.Tensor
function t:contiguous() end

---@class moondog.options.t.copy_
---@field src? any # what to broadcast and cast

--- Overwrites the elements with those of `src`.
---
--- `image:clone():copy_(image[1])`
---@param src moondog.options.t.copy_|any # what to broadcast and cast
---@param ... any
---@return moondog.Tensor
function t:copy_(src, ...) end

--- The cosines of radians.
---
--- `image:cos()`
---@return moondog.Tensor
function t:cos() end

--- Does what `cos` does, in place.
---
--- `image:float():cos_()`
---@return moondog.Tensor
function t:cos_() end

---@class moondog.options.t.count_nonzero
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- How many elements are other than 0.
---
--- `image:count_nonzero()`
---@param dim? moondog.options.t.count_nonzero|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.count_nonzero|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor
function t:count_nonzero(dim, keepdim, ...) end

---@class moondog.options.t.cumprod
---@field dim? integer # the dimension

--- The running products along a dimension.
---
--- `image:cumprod(2)`
---@param dim moondog.options.t.cumprod|integer # the dimension
---@param ... any
---@return moondog.Tensor
function t:cumprod(dim, ...) end

---@class moondog.options.t.cumsum
---@field dim? integer # the dimension

--- The running sums along a dimension.
---
--- `image:cumsum(2)`
---@param dim moondog.options.t.cumsum|integer # the dimension
---@param ... any
---@return moondog.Tensor
function t:cumsum(dim, ...) end

--- Degrees as radians.
---
--- `image:deg2rad()`
---@return moondog.Tensor
function t:deg2rad() end

--- Does what `deg2rad` does, in place.
---
--- `image:float():deg2rad_()`
---@return moondog.Tensor
function t:deg2rad_() end

--- The number of dimensions.
---
--- `image:dim()`
---@return integer
function t:dim() end

---@class moondog.options.t.div
---@field other? any # a tensor, nested lists or a number
---@field rounding_mode? "floor"|"trunc" # rounds the quotient, and keeps integers

--- Divides, as `/` does. Integers give float32.
---
--- `image:div(2)`
---@param other moondog.options.t.div|any # a tensor, nested lists or a number
---@param rounding_mode? moondog.options.t.div|"floor"|"trunc" # rounds the quotient, and keeps integers
---@param ... any
---@return moondog.Tensor
function t:div(other, rounding_mode, ...) end

---@class moondog.options.t.div_
---@field other? any # a tensor, nested lists or a number
---@field rounding_mode? "floor"|"trunc" # rounds the quotient, and keeps integers

--- Does what `div` does, in place.
---
--- `image:float():div_(2)`
---@param other moondog.options.t.div_|any # a tensor, nested lists or a number
---@param rounding_mode? moondog.options.t.div_|"floor"|"trunc" # rounds the quotient, and keeps integers
---@param ... any
---@return moondog.Tensor
function t:div_(other, rounding_mode, ...) end

---@class moondog.options.t.dot
---@field other? any # a tensor, nested lists or a number

--- The dot product of two vectors.
---
--- `boxes[1]:dot { -1, 0, 1, 0 }`
---@param other moondog.options.t.dot|any # a tensor, nested lists or a number
---@param ... any
---@return number
function t:dot(other, ...) end

--- Short for `t:to("float64")`.
---
--- `image:double()`
---@return moondog.Tensor
function t:double() end

---@class moondog.options.t.eq
---@field other? any # a tensor, nested lists or a number

--- Which elements equal `other`.
---
--- `image:eq(2)`
---@param other moondog.options.t.eq|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:eq(other, ...) end

---@class moondog.options.t.eq_
---@field other? any # a tensor, nested lists or a number

--- Does what `eq` does, in place.
---
--- `image:clone():eq_(2)`
---@param other moondog.options.t.eq_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:eq_(other, ...) end

---@class moondog.options.t.equal
---@field other? any # a tensor, nested lists or a number

--- Whether the shapes and all elements are equal.
---
--- `image:equal(image:clone())`
---@param other moondog.options.t.equal|any # a tensor, nested lists or a number
---@param ... any
---@return boolean
function t:equal(other, ...) end

--- The error function.
---
--- `image:erf()`
---@return moondog.Tensor
function t:erf() end

--- Does what `erf` does, in place.
---
--- `image:float():erf_()`
---@return moondog.Tensor
function t:erf_() end

--- The exponentials.
---
--- `image:exp()`
---@return moondog.Tensor
function t:exp() end

--- Does what `exp` does, in place.
---
--- `image:float():exp_()`
---@return moondog.Tensor
function t:exp_() end

---@class moondog.options.t.expand
---@field shape? integer|integer[] # the sizes; -1 keeps one

--- Repeats the dimensions of size 1, and may add leading ones, on the same data.
---
--- `image[1]:expand(3, -1, -1)`
---@param shape moondog.options.t.expand|integer|integer[] # the sizes; -1 keeps one
---@param ... any
---@return moondog.Tensor
function t:expand(shape, ...) end

---@class moondog.options.t.expand_as
---@field other? moondog.Tensor # gives the shape

--- Expands to the shape of `other`.
---
--- `image[1]:expand_as(image)`
---@param other moondog.options.t.expand_as|moondog.Tensor # gives the shape
---@param ... any
---@return moondog.Tensor
function t:expand_as(other, ...) end

--- The exponentials, less 1.
---
--- `image:expm1()`
---@return moondog.Tensor
function t:expm1() end

--- Does what `expm1` does, in place.
---
--- `image:float():expm1_()`
---@return moondog.Tensor
function t:expm1_() end

---@class moondog.options.t.fill_
---@field value? any # a number that fits the dtype

--- Sets every element.
---
--- `image:clone():fill_(114)`
---@param value moondog.options.t.fill_|any # a number that fits the dtype
---@param ... any
---@return moondog.Tensor
function t:fill_(value, ...) end

---@class moondog.options.t.flatten
---@field start_dim? integer # the first
---@field end_dim? integer # the last

--- Merges adjacent dimensions, as `reshape` does.
---
--- `image:flatten(2)`
---@param start_dim? moondog.options.t.flatten|integer # the first (default 1)
---@param end_dim? moondog.options.t.flatten|integer # the last (default -1)
---@param ... any
---@return moondog.Tensor
function t:flatten(start_dim, end_dim, ...) end

---@class moondog.options.t.flip
---@field dims? integer|integer[] # the dimensions

--- Reverses dimensions.
---
--- `image:flip(1)`
---@param dims moondog.options.t.flip|integer|integer[] # the dimensions
---@param ... any
---@return moondog.Tensor
function t:flip(dims, ...) end

--- Short for `t:to("float32")`.
---
--- `image:float()`
---@return moondog.Tensor
function t:float() end

--- Rounds down.
---
--- `image:floor()`
---@return moondog.Tensor
function t:floor() end

--- Does what `floor` does, in place.
---
--- `image:clone():floor_()`
---@return moondog.Tensor
function t:floor_() end

---@class moondog.options.t.floor_divide
---@field other? any # a tensor, nested lists or a number

--- Divides and rounds down, as `//` does.
---
--- `image:floor_divide(2)`
---@param other moondog.options.t.floor_divide|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:floor_divide(other, ...) end

---@class moondog.options.t.floor_divide_
---@field other? any # a tensor, nested lists or a number

--- Does what `floor_divide` does, in place.
---
--- `image:clone():floor_divide_(2)`
---@param other moondog.options.t.floor_divide_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:floor_divide_(other, ...) end

---@class moondog.options.t.fmod
---@field other? any # a tensor, nested lists or a number

--- The remainder with the dividend's sign.
---
--- `image:fmod(2)`
---@param other moondog.options.t.fmod|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:fmod(other, ...) end

---@class moondog.options.t.fmod_
---@field other? any # a tensor, nested lists or a number

--- Does what `fmod` does, in place.
---
--- `image:clone():fmod_(2)`
---@param other moondog.options.t.fmod_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:fmod_(other, ...) end

--- The fractional parts.
---
--- `image:frac()`
---@return moondog.Tensor
function t:frac() end

--- Does what `frac` does, in place.
---
--- `image:clone():frac_()`
---@return moondog.Tensor
function t:frac_() end

---@class moondog.options.t.gather
---@field dim? integer # the dimension
---@field index? any # a tensor or list of indices, from 1

--- For each element of `index`, the element at that index along `dim`.
---
--- `image:gather(1, image:argmax(1, true))`
---@param dim moondog.options.t.gather|integer # the dimension
---@param index? moondog.options.t.gather|any # a tensor or list of indices, from 1
---@param ... any
---@return moondog.Tensor
function t:gather(dim, index, ...) end

---@class moondog.options.t.ge
---@field other? any # a tensor, nested lists or a number

--- Which elements are at least `other`.
---
--- `image:ge(2)`
---@param other moondog.options.t.ge|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:ge(other, ...) end

---@class moondog.options.t.ge_
---@field other? any # a tensor, nested lists or a number

--- Does what `ge` does, in place.
---
--- `image:clone():ge_(2)`
---@param other moondog.options.t.ge_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:ge_(other, ...) end

---@class moondog.options.t.gt
---@field other? any # a tensor, nested lists or a number

--- Which elements are greater than `other`.
---
--- `image:gt(2)`
---@param other moondog.options.t.gt|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:gt(other, ...) end

---@class moondog.options.t.gt_
---@field other? any # a tensor, nested lists or a number

--- Does what `gt` does, in place.
---
--- `image:clone():gt_(2)`
---@param other moondog.options.t.gt_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:gt_(other, ...) end

--- Short for `t:to("float16")`.
---
--- `image:half()`
---@return moondog.Tensor
function t:half() end

---@class moondog.options.t.hypot
---@field other? any # a tensor, nested lists or a number

--- The length of the vector (self, other).
---
--- `image:hypot(2)`
---@param other moondog.options.t.hypot|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:hypot(other, ...) end

---@class moondog.options.t.hypot_
---@field other? any # a tensor, nested lists or a number

--- Does what `hypot` does, in place.
---
--- `image:float():hypot_(2)`
---@param other moondog.options.t.hypot_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:hypot_(other, ...) end

---@class moondog.options.t.index_fill
---@field dim? integer # the dimension
---@field index? any # a tensor or list of indices, from 1
---@field value? any # a number

--- Fills the slices of a dimension at the given indices.
---
--- `image:index_fill(1, { 1, 3 }, 0)`
---@param dim moondog.options.t.index_fill|integer # the dimension
---@param index? moondog.options.t.index_fill|any # a tensor or list of indices, from 1
---@param value? moondog.options.t.index_fill|any # a number
---@param ... any
---@return moondog.Tensor
function t:index_fill(dim, index, value, ...) end

---@class moondog.options.t.index_fill_
---@field dim? integer # the dimension
---@field index? any # a tensor or list of indices, from 1
---@field value? any # a number

--- Does what `index_fill` does, in place.
---
--- `image:clone():index_fill_(1, { 1, 3 }, 0)`
---@param dim moondog.options.t.index_fill_|integer # the dimension
---@param index? moondog.options.t.index_fill_|any # a tensor or list of indices, from 1
---@param value? moondog.options.t.index_fill_|any # a number
---@param ... any
---@return moondog.Tensor
function t:index_fill_(dim, index, value, ...) end

---@class moondog.options.t.index_select
---@field dim? integer # the dimension
---@field index? any # a tensor or list of indices, from 1

--- The slices of a dimension at the given indices.
---
--- `image:index_select(1, { 3, 2, 1 })`
---@param dim moondog.options.t.index_select|integer # the dimension
---@param index? moondog.options.t.index_select|any # a tensor or list of indices, from 1
---@param ... any
---@return moondog.Tensor
function t:index_select(dim, index, ...) end

--- Short for `t:to("int32")`.
---
--- `image:int()`
---@return moondog.Tensor
function t:int() end

--- Whether the dtype is a float.
---
--- `image:is_floating_point()`
---@return boolean
function t:is_floating_point() end

---@class moondog.options.t.isclose
---@field other? any # a tensor, nested lists or a number
---@field rtol? number # the relative tolerance
---@field atol? number # the absolute tolerance

--- Which elements are within `atol + rtol * |other|` of `other`.
---
--- `image:isclose(2)`
---@param other moondog.options.t.isclose|any # a tensor, nested lists or a number
---@param rtol? moondog.options.t.isclose|number # the relative tolerance (default 1e-05)
---@param atol? moondog.options.t.isclose|number # the absolute tolerance (default 1e-08)
---@param ... any
---@return moondog.Tensor
function t:isclose(other, rtol, atol, ...) end

--- Which elements are neither infinite nor NaN.
---
--- `image:isfinite()`
---@return moondog.Tensor
function t:isfinite() end

--- Which elements are infinite.
---
--- `image:isinf()`
---@return moondog.Tensor
function t:isinf() end

--- Which elements are NaN.
---
--- `image:isnan()`
---@return moondog.Tensor
function t:isnan() end

--- The one element of a tensor, as a Lua value.
---
--- `md.tensor { 7 }:item()`
---@return number|boolean
function t:item() end

---@class moondog.options.t.le
---@field other? any # a tensor, nested lists or a number

--- Which elements are at most `other`.
---
--- `image:le(2)`
---@param other moondog.options.t.le|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:le(other, ...) end

---@class moondog.options.t.le_
---@field other? any # a tensor, nested lists or a number

--- Does what `le` does, in place.
---
--- `image:clone():le_(2)`
---@param other moondog.options.t.le_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:le_(other, ...) end

---@class moondog.options.t.lerp
---@field other? any # a tensor, nested lists or a number
---@field weight? any # 0 for `self`, 1 for `other`

--- Blends linearly with `other`.
---
--- `image:lerp(255, 0.25)`
---@param other moondog.options.t.lerp|any # a tensor, nested lists or a number
---@param weight? moondog.options.t.lerp|any # 0 for `self`, 1 for `other`
---@param ... any
---@return moondog.Tensor
function t:lerp(other, weight, ...) end

---@class moondog.options.t.lerp_
---@field other? any # a tensor, nested lists or a number
---@field weight? any # 0 for `self`, 1 for `other`

--- Does what `lerp` does, in place.
---
--- `image:float():lerp_(255, 0.25)`
---@param other moondog.options.t.lerp_|any # a tensor, nested lists or a number
---@param weight? moondog.options.t.lerp_|any # 0 for `self`, 1 for `other`
---@param ... any
---@return moondog.Tensor
function t:lerp_(other, weight, ...) end

--- The natural logarithms.
---
--- `image:log()`
---@return moondog.Tensor
function t:log() end

--- The logarithms to base 10.
---
--- `image:log10()`
---@return moondog.Tensor
function t:log10() end

--- Does what `log10` does, in place.
---
--- `image:float():log10_()`
---@return moondog.Tensor
function t:log10_() end

--- The natural logarithm of 1 plus each element.
---
--- `image:log1p()`
---@return moondog.Tensor
function t:log1p() end

--- Does what `log1p` does, in place.
---
--- `image:float():log1p_()`
---@return moondog.Tensor
function t:log1p_() end

--- The logarithms to base 2.
---
--- `image:log2()`
---@return moondog.Tensor
function t:log2() end

--- Does what `log2` does, in place.
---
--- `image:float():log2_()`
---@return moondog.Tensor
function t:log2_() end

--- Does what `log` does, in place.
---
--- `image:float():log_()`
---@return moondog.Tensor
function t:log_() end

---@class moondog.options.t.logical_and
---@field other? any # a tensor, nested lists or a number

--- Where both are other than 0.
---
--- `image:logical_and(2)`
---@param other moondog.options.t.logical_and|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:logical_and(other, ...) end

---@class moondog.options.t.logical_and_
---@field other? any # a tensor, nested lists or a number

--- Does what `logical_and` does, in place.
---
--- `image:clone():logical_and_(2)`
---@param other moondog.options.t.logical_and_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:logical_and_(other, ...) end

--- Which elements are 0.
---
--- `image:logical_not()`
---@return moondog.Tensor
function t:logical_not() end

--- Does what `logical_not` does, in place.
---
--- `image:clone():logical_not_()`
---@return moondog.Tensor
function t:logical_not_() end

---@class moondog.options.t.logical_or
---@field other? any # a tensor, nested lists or a number

--- Where either is other than 0.
---
--- `image:logical_or(2)`
---@param other moondog.options.t.logical_or|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:logical_or(other, ...) end

---@class moondog.options.t.logical_or_
---@field other? any # a tensor, nested lists or a number

--- Does what `logical_or` does, in place.
---
--- `image:clone():logical_or_(2)`
---@param other moondog.options.t.logical_or_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:logical_or_(other, ...) end

---@class moondog.options.t.logical_xor
---@field other? any # a tensor, nested lists or a number

--- Where just one is other than 0.
---
--- `image:logical_xor(2)`
---@param other moondog.options.t.logical_xor|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:logical_xor(other, ...) end

---@class moondog.options.t.logical_xor_
---@field other? any # a tensor, nested lists or a number

--- Does what `logical_xor` does, in place.
---
--- `image:clone():logical_xor_(2)`
---@param other moondog.options.t.logical_xor_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:logical_xor_(other, ...) end

--- Short for `t:to("int64")`.
---
--- `image:long()`
---@return moondog.Tensor
function t:long() end

---@class moondog.options.t.lt
---@field other? any # a tensor, nested lists or a number

--- Which elements are less than `other`.
---
--- `image:lt(2)`
---@param other moondog.options.t.lt|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:lt(other, ...) end

---@class moondog.options.t.lt_
---@field other? any # a tensor, nested lists or a number

--- Does what `lt` does, in place.
---
--- `image:clone():lt_(2)`
---@param other moondog.options.t.lt_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:lt_(other, ...) end

---@class moondog.options.t.map
---@field fn? any # a pure function from an element to a number
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # of the result, by default the same

--- Applies a function to each element; for uint8, to each of the 256 levels once. An integer dtype gets the nearest value in its range.
---
--- `image:map(function(level) return 255 * (level / 255) ^ 0.8 end)`
---@param fn moondog.options.t.map|any # a pure function from an element to a number
---@param dtype? moondog.options.t.map|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # of the result, by default the same
---@param ... any
---@return moondog.Tensor
function t:map(fn, dtype, ...) end

---@class moondog.options.t.map_
---@field fn? any # a pure function from an element to a number
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # of the result, by default the same

--- Does what `map` does, in place.
---
--- `image:clone():map_(function(level) return 255 * (level / 255) ^ 0.8 end)`
---@param fn moondog.options.t.map_|any # a pure function from an element to a number
---@param dtype? moondog.options.t.map_|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # of the result, by default the same
---@param ... any
---@return moondog.Tensor
function t:map_(fn, dtype, ...) end

---@class moondog.options.t.masked_fill
---@field mask? any # bools
---@field value? any # a number that fits the dtype

--- Puts `value` where `mask` holds.
---
--- `image:masked_fill(image:gt(200), 255)`
---@param mask moondog.options.t.masked_fill|any # bools
---@param value? moondog.options.t.masked_fill|any # a number that fits the dtype
---@param ... any
---@return moondog.Tensor
function t:masked_fill(mask, value, ...) end

---@class moondog.options.t.masked_fill_
---@field mask? any # bools
---@field value? any # a number that fits the dtype

--- Does what `masked_fill` does, in place.
---
--- `image:clone():masked_fill_(image:gt(200), 255)`
---@param mask moondog.options.t.masked_fill_|any # bools
---@param value? moondog.options.t.masked_fill_|any # a number that fits the dtype
---@param ... any
---@return moondog.Tensor
function t:masked_fill_(mask, value, ...) end

---@class moondog.options.t.masked_select
---@field mask? any # bools that broadcast to the tensor

--- A vector of the elements where `mask` holds.
---
--- `image:masked_select(image:gt(200))`
---@param mask moondog.options.t.masked_select|any # bools that broadcast to the tensor
---@param ... any
---@return moondog.Tensor
function t:masked_select(mask, ...) end

---@class moondog.options.t.matmul
---@field other? any # a tensor, nested lists or a number

--- The matrix product. Leading dimensions broadcast.
---
--- `md.tensor { 0.299, 0.587, 0.114 }:matmul(image:flatten(2))`
---@param other moondog.options.t.matmul|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:matmul(other, ...) end

---@class moondog.options.t.max
---@field dim? any # the dimension, or a tensor to compare with element by element
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The greatest element; along a dimension, also its index.
---
--- `image:max()`
---@param dim? moondog.options.t.max|any # the dimension, or a tensor to compare with element by element
---@param keepdim? moondog.options.t.max|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor, moondog.Tensor?
function t:max(dim, keepdim, ...) end

---@class moondog.options.t.maximum
---@field other? any # a tensor, nested lists or a number

--- The greater of each pair of elements.
---
--- `image:maximum(2)`
---@param other moondog.options.t.maximum|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:maximum(other, ...) end

---@class moondog.options.t.maximum_
---@field other? any # a tensor, nested lists or a number

--- Does what `maximum` does, in place.
---
--- `image:clone():maximum_(2)`
---@param other moondog.options.t.maximum_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:maximum_(other, ...) end

---@class moondog.options.t.mean
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # converts the elements first

--- The mean. Integers and bools give float32.
---
--- `image:mean({ 2, 3 }, true)`
---@param dim? moondog.options.t.mean|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.mean|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param dtype? moondog.options.t.mean|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # converts the elements first
---@param ... any
---@return number|moondog.Tensor
function t:mean(dim, keepdim, dtype, ...) end

---@class moondog.options.t.median
---@field dim? integer # the dimension
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The middle element, or the lower of two; along a dimension, also its index.
---
--- `image:median()`
---@param dim? moondog.options.t.median|integer # the dimension
---@param keepdim? moondog.options.t.median|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor, moondog.Tensor?
function t:median(dim, keepdim, ...) end

---@class moondog.options.t.min
---@field dim? any # the dimension, or a tensor to compare with element by element
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The least element; along a dimension, also its index.
---
--- `image:min()`
---@param dim? moondog.options.t.min|any # the dimension, or a tensor to compare with element by element
---@param keepdim? moondog.options.t.min|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor, moondog.Tensor?
function t:min(dim, keepdim, ...) end

---@class moondog.options.t.minimum
---@field other? any # a tensor, nested lists or a number

--- The lesser of each pair of elements.
---
--- `image:minimum(2)`
---@param other moondog.options.t.minimum|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:minimum(other, ...) end

---@class moondog.options.t.minimum_
---@field other? any # a tensor, nested lists or a number

--- Does what `minimum` does, in place.
---
--- `image:clone():minimum_(2)`
---@param other moondog.options.t.minimum_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:minimum_(other, ...) end

---@class moondog.options.t.mm
---@field other? any # a tensor, nested lists or a number

--- Another name for `matmul`.
---
--- `boxes:mm(boxes:t())`
---@param other moondog.options.t.mm|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:mm(other, ...) end

---@class moondog.options.t.movedim
---@field source? integer # the dimension
---@field destination? integer # its new place

--- Moves one dimension, on the same data.
---
--- `image:movedim(1, -1)`
---@param source moondog.options.t.movedim|integer # the dimension
---@param destination? moondog.options.t.movedim|integer # its new place
---@param ... any
---@return moondog.Tensor
function t:movedim(source, destination, ...) end

---@class moondog.options.t.mul
---@field other? any # a tensor, nested lists or a number

--- Multiplies, as `*` does. Integers wrap around.
---
--- `image:mul(2)`
---@param other moondog.options.t.mul|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:mul(other, ...) end

---@class moondog.options.t.mul_
---@field other? any # a tensor, nested lists or a number

--- Does what `mul` does, in place.
---
--- `image:clone():mul_(2)`
---@param other moondog.options.t.mul_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:mul_(other, ...) end

---@class moondog.options.t.nan_to_num
---@field nan? number # stands for NaN
---@field posinf? number # stands for infinity, by default the greatest finite value
---@field neginf? number # stands for minus infinity, by default the least

--- Replaces NaN and infinities.
---
--- `image:nan_to_num()`
---@param nan? moondog.options.t.nan_to_num|number # stands for NaN (default 0)
---@param posinf? moondog.options.t.nan_to_num|number # stands for infinity, by default the greatest finite value
---@param neginf? moondog.options.t.nan_to_num|number # stands for minus infinity, by default the least
---@param ... any
---@return moondog.Tensor
function t:nan_to_num(nan, posinf, neginf, ...) end

---@class moondog.options.t.nan_to_num_
---@field nan? number # stands for NaN
---@field posinf? number # stands for infinity, by default the greatest finite value
---@field neginf? number # stands for minus infinity, by default the least

--- Does what `nan_to_num` does, in place.
---
--- `image:clone():nan_to_num_()`
---@param nan? moondog.options.t.nan_to_num_|number # stands for NaN (default 0)
---@param posinf? moondog.options.t.nan_to_num_|number # stands for infinity, by default the greatest finite value
---@param neginf? moondog.options.t.nan_to_num_|number # stands for minus infinity, by default the least
---@param ... any
---@return moondog.Tensor
function t:nan_to_num_(nan, posinf, neginf, ...) end

---@class moondog.options.t.narrow
---@field dim? integer # the dimension
---@field start? integer # the first slice
---@field length? integer # how many

--- Adjacent slices of a dimension, on the same data.
---
--- `image:narrow(3, 9, 32)`
---@param dim moondog.options.t.narrow|integer # the dimension
---@param start? moondog.options.t.narrow|integer # the first slice
---@param length? moondog.options.t.narrow|integer # how many
---@param ... any
---@return moondog.Tensor
function t:narrow(dim, start, length, ...) end

---@class moondog.options.t.ne
---@field other? any # a tensor, nested lists or a number

--- Which elements differ from `other`.
---
--- `image:ne(2)`
---@param other moondog.options.t.ne|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:ne(other, ...) end

---@class moondog.options.t.ne_
---@field other? any # a tensor, nested lists or a number

--- Does what `ne` does, in place.
---
--- `image:clone():ne_(2)`
---@param other moondog.options.t.ne_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:ne_(other, ...) end

--- Negates, as `-t` does.
---
--- `image:neg()`
---@return moondog.Tensor
function t:neg() end

--- Does what `neg` does, in place.
---
--- `image:clone():neg_()`
---@return moondog.Tensor
function t:neg_() end

---@class moondog.options.t.nonzero
---@field as_tuple? boolean # gives a vector for each dimension

--- The indices, from 1, of the elements other than 0: a row for each.
---
--- `mask:nonzero()`
---@param as_tuple? moondog.options.t.nonzero|boolean # gives a vector for each dimension (default false)
---@param ... any
---@return moondog.Tensor ...
function t:nonzero(as_tuple, ...) end

---@class moondog.options.t.norm
---@field p? number # the order
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1

--- The vector norm.
---
--- `points:norm(2, -1)`
---@param p? moondog.options.t.norm|number # the order (default 2)
---@param dim? moondog.options.t.norm|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.norm|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param ... any
---@return number|moondog.Tensor
function t:norm(p, dim, keepdim, ...) end

--- The number of elements.
---
--- `image:numel()`
---@return integer
function t:numel() end

---@class moondog.options.t.permute
---@field dims? integer|integer[] # the dimensions in their new order

--- Reorders the dimensions, on the same data.
---
--- `image:permute(2, 3, 1)`
---@param dims moondog.options.t.permute|integer|integer[] # the dimensions in their new order
---@param ... any
---@return moondog.Tensor
function t:permute(dims, ...) end

---@class moondog.options.t.pow
---@field other? any # a tensor, nested lists or a number

--- Raises to a power, as `^` does.
---
--- `image:pow(2)`
---@param other moondog.options.t.pow|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:pow(other, ...) end

---@class moondog.options.t.pow_
---@field other? any # a tensor, nested lists or a number

--- Does what `pow` does, in place.
---
--- `image:clone():pow_(2)`
---@param other moondog.options.t.pow_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:pow_(other, ...) end

---@class moondog.options.t.prod
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # converts the elements first

--- The product. Integers and bools give int64.
---
--- `boxes:prod(2)`
---@param dim? moondog.options.t.prod|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.prod|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param dtype? moondog.options.t.prod|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # converts the elements first
---@param ... any
---@return number|moondog.Tensor
function t:prod(dim, keepdim, dtype, ...) end

--- Radians as degrees.
---
--- `image:rad2deg()`
---@return moondog.Tensor
function t:rad2deg() end

--- Does what `rad2deg` does, in place.
---
--- `image:float():rad2deg_()`
---@return moondog.Tensor
function t:rad2deg_() end

--- One over each element.
---
--- `image:reciprocal()`
---@return moondog.Tensor
function t:reciprocal() end

--- Does what `reciprocal` does, in place.
---
--- `image:float():reciprocal_()`
---@return moondog.Tensor
function t:reciprocal_() end

---@class moondog.options.t.remainder
---@field other? any # a tensor, nested lists or a number

--- The remainder with the divisor's sign, as `%` gives it.
---
--- `image:remainder(2)`
---@param other moondog.options.t.remainder|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:remainder(other, ...) end

---@class moondog.options.t.remainder_
---@field other? any # a tensor, nested lists or a number

--- Does what `remainder` does, in place.
---
--- `image:clone():remainder_(2)`
---@param other moondog.options.t.remainder_|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:remainder_(other, ...) end

---@class moondog.options.t.repeat_interleave
---@field repeats? integer # how often
---@field dim? integer # the dimension

--- Repeats each slice of a dimension, or each element.
---
--- `image:repeat_interleave(2, -1)`
---@param repeats moondog.options.t.repeat_interleave|integer # how often
---@param dim? moondog.options.t.repeat_interleave|integer # the dimension
---@param ... any
---@return moondog.Tensor
function t:repeat_interleave(repeats, dim, ...) end

---@class moondog.options.t.reshape
---@field shape? integer|integer[] # the sizes; -1 stands for what is left

--- The same elements in another shape: on the same data, unless their order in memory forbids it.
---
--- `image:reshape(3, -1)`
---@param shape moondog.options.t.reshape|integer|integer[] # the sizes; -1 stands for what is left
---@param ... any
---@return moondog.Tensor
function t:reshape(shape, ...) end

---@class moondog.options.t.reshape_as
---@field other? moondog.Tensor # gives the shape

--- Reshapes to the shape of `other`.
---
--- `image:flatten():reshape_as(image)`
---@param other moondog.options.t.reshape_as|moondog.Tensor # gives the shape
---@param ... any
---@return moondog.Tensor
function t:reshape_as(other, ...) end

---@class moondog.options.t.roll
---@field shifts? integer|integer[] # how far
---@field dims? integer|integer[] # the dimensions; without them, as if flattened

--- Shifts the elements round.
---
--- `image:roll({ 8, 16 }, { 2, 3 })`
---@param shifts moondog.options.t.roll|integer|integer[] # how far
---@param dims? moondog.options.t.roll|integer|integer[] # the dimensions; without them, as if flattened
---@param ... any
---@return moondog.Tensor
function t:roll(shifts, dims, ...) end

--- Rounds to the nearest whole number, and halves to the even one.
---
--- `image:round()`
---@return moondog.Tensor
function t:round() end

--- Does what `round` does, in place.
---
--- `image:clone():round_()`
---@return moondog.Tensor
function t:round_() end

--- One over the square roots.
---
--- `image:rsqrt()`
---@return moondog.Tensor
function t:rsqrt() end

--- Does what `rsqrt` does, in place.
---
--- `image:float():rsqrt_()`
---@return moondog.Tensor
function t:rsqrt_() end

---@class moondog.options.t.scatter
---@field dim? integer # the dimension
---@field index? any # a tensor or list of indices, from 1
---@field src? any # a number, or a tensor that broadcasts to `index`

--- Writes to the elements that `gather` would read.
---
--- `image:scatter(1, image:argmax(1, true), 255)`
---@param dim moondog.options.t.scatter|integer # the dimension
---@param index? moondog.options.t.scatter|any # a tensor or list of indices, from 1
---@param src? moondog.options.t.scatter|any # a number, or a tensor that broadcasts to `index`
---@param ... any
---@return moondog.Tensor
function t:scatter(dim, index, src, ...) end

---@class moondog.options.t.scatter_
---@field dim? integer # the dimension
---@field index? any # a tensor or list of indices, from 1
---@field src? any # a number, or a tensor that broadcasts to `index`

--- Does what `scatter` does, in place.
---
--- `image:clone():scatter_(1, image:argmax(1, true), 255)`
---@param dim moondog.options.t.scatter_|integer # the dimension
---@param index? moondog.options.t.scatter_|any # a tensor or list of indices, from 1
---@param src? moondog.options.t.scatter_|any # a number, or a tensor that broadcasts to `index`
---@param ... any
---@return moondog.Tensor
function t:scatter_(dim, index, src, ...) end

---@class moondog.options.t.select
---@field dim? integer # the dimension
---@field index? integer # the slice

--- One slice of a dimension, on the same data.
---
--- `boxes:select(2, 1)`
---@param dim moondog.options.t.select|integer # the dimension
---@param index? moondog.options.t.select|integer # the slice
---@param ... any
---@return moondog.Tensor|number|boolean
function t:select(dim, index, ...) end

--- The logistic function.
---
--- `image:sigmoid()`
---@return moondog.Tensor
function t:sigmoid() end

--- Does what `sigmoid` does, in place.
---
--- `image:float():sigmoid_()`
---@return moondog.Tensor
function t:sigmoid_() end

--- The signs: -1, 0 or 1.
---
--- `image:sign()`
---@return moondog.Tensor
function t:sign() end

--- Does what `sign` does, in place.
---
--- `image:clone():sign_()`
---@return moondog.Tensor
function t:sign_() end

--- The sines of radians.
---
--- `image:sin()`
---@return moondog.Tensor
function t:sin() end

--- Does what `sin` does, in place.
---
--- `image:float():sin_()`
---@return moondog.Tensor
function t:sin_() end

---@class moondog.options.t.size
---@field dim? integer # the dimension

--- The size of a dimension, or the list of all.
---
--- `image:size(-1)`
---@param dim? moondog.options.t.size|integer # the dimension
---@param ... any
---@return integer|integer[]
function t:size(dim, ...) end

---@class moondog.options.t.sort
---@field dim? integer # the dimension
---@field descending? boolean # puts the greatest first
---@field stable? boolean # equal elements keep their order either way

--- The sorted elements along a dimension, and their indices. NaN is the greatest.
---
--- `image:sort()`
---@param dim? moondog.options.t.sort|integer # the dimension (default -1)
---@param descending? moondog.options.t.sort|boolean # puts the greatest first (default false)
---@param stable? moondog.options.t.sort|boolean # equal elements keep their order either way (default true)
---@param ... any
---@return moondog.Tensor, moondog.Tensor
function t:sort(dim, descending, stable, ...) end

---@class moondog.options.t.split
---@field split_size? integer|integer[] # the size of every piece, or a list of each one's
---@field dim? integer # the dimension

--- Cuts a dimension into pieces, on the same data.
---
--- `boxes:split(2, 2)`
---@param split_size moondog.options.t.split|integer|integer[] # the size of every piece, or a list of each one's
---@param dim? moondog.options.t.split|integer # the dimension (default 1)
---@param ... any
---@return moondog.Tensor ...
function t:split(split_size, dim, ...) end

--- The square roots.
---
--- `image:sqrt()`
---@return moondog.Tensor
function t:sqrt() end

--- Does what `sqrt` does, in place.
---
--- `image:float():sqrt_()`
---@return moondog.Tensor
function t:sqrt_() end

--- The squares.
---
--- `image:square()`
---@return moondog.Tensor
function t:square() end

--- Does what `square` does, in place.
---
--- `image:clone():square_()`
---@return moondog.Tensor
function t:square_() end

---@class moondog.options.t.squeeze
---@field dim? integer|integer[] # only these

--- Removes dimensions of size 1, on the same data.
---
--- `image:squeeze()`
---@param dim? moondog.options.t.squeeze|integer|integer[] # only these
---@param ... any
---@return moondog.Tensor
function t:squeeze(dim, ...) end

---@class moondog.options.t.std
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field unbiased? boolean # divides by the count less 1
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1
---@field correction? number # divides by the count less this

--- The standard deviation.
---
--- `image:std()`
---@param dim? moondog.options.t.std|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param unbiased? moondog.options.t.std|boolean # divides by the count less 1 (default true)
---@param keepdim? moondog.options.t.std|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param correction? moondog.options.t.std|number # divides by the count less this
---@param ... any
---@return number|moondog.Tensor
function t:std(dim, unbiased, keepdim, correction, ...) end

---@class moondog.options.t.sub
---@field other? any # a tensor, nested lists or a number
---@field alpha? any # a factor for `other`

--- Subtracts, as `-` does. Integers wrap around.
---
--- `image:sub(2)`
---@param other moondog.options.t.sub|any # a tensor, nested lists or a number
---@param alpha? moondog.options.t.sub|any # a factor for `other`
---@param ... any
---@return moondog.Tensor
function t:sub(other, alpha, ...) end

---@class moondog.options.t.sub_
---@field other? any # a tensor, nested lists or a number
---@field alpha? any # a factor for `other`

--- Does what `sub` does, in place.
---
--- `image:clone():sub_(2)`
---@param other moondog.options.t.sub_|any # a tensor, nested lists or a number
---@param alpha? moondog.options.t.sub_|any # a factor for `other`
---@param ... any
---@return moondog.Tensor
function t:sub_(other, alpha, ...) end

---@class moondog.options.t.sum
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1
---@field dtype? "bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # converts the elements first

--- The sum. Integers and bools give int64.
---
--- `image:sum { 2, 3 }`
---@param dim? moondog.options.t.sum|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param keepdim? moondog.options.t.sum|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param dtype? moondog.options.t.sum|"bool"|"uint8"|"uint16"|"int32"|"int64"|"float16"|"bfloat16"|"float32"|"float64" # converts the elements first
---@param ... any
---@return number|moondog.Tensor
function t:sum(dim, keepdim, dtype, ...) end

--- Transposes a matrix, on the same data.
---
--- `boxes:t()`
---@return moondog.Tensor
function t:t() end

--- The tangents of radians.
---
--- `image:tan()`
---@return moondog.Tensor
function t:tan() end

--- Does what `tan` does, in place.
---
--- `image:float():tan_()`
---@return moondog.Tensor
function t:tan_() end

--- The hyperbolic tangents.
---
--- `image:tanh()`
---@return moondog.Tensor
function t:tanh() end

--- Does what `tanh` does, in place.
---
--- `image:float():tanh_()`
---@return moondog.Tensor
function t:tanh_() end

---@class moondog.options.t.tile
---@field dims? integer|integer[] # how often to repeat each of the last dimensions

--- Repeats the whole tensor. It stands in for PyTorch's `repeat`, which is a keyword in Lua.
---
--- `image:tile(2, 2)`
---@param dims moondog.options.t.tile|integer|integer[] # how often to repeat each of the last dimensions
---@param ... any
---@return moondog.Tensor
function t:tile(dims, ...) end

---@class moondog.options.t.to
---@field dtype? any # a dtype, a device, or a tensor whose dtype and device to take
---@field device? any # "cpu", "cuda" or "cuda:N"

--- Casts without scaling, and keeps the type: floats are truncated, and integers wrap around.
---
--- `image:to("float32")`
---@param dtype? moondog.options.t.to|any # a dtype, a device, or a tensor whose dtype and device to take
---@param device? moondog.options.t.to|any # "cpu", "cuda" or "cuda:N"
---@param ... any
---@return moondog.Tensor
function t:to(dtype, device, ...) end

--- The values as nested lists. Polygons give a list of rings for each object.
---
--- `boxes:tolist()`
---@return any
function t:tolist() end

---@class moondog.options.t.topk
---@field k? integer # how many
---@field dim? integer # the dimension
---@field largest? boolean # takes the greatest, not the least
---@field sorted? boolean # they come sorted either way

--- The `k` greatest elements along a dimension, and their indices.
---
--- `image:topk(2)`
---@param k moondog.options.t.topk|integer # how many
---@param dim? moondog.options.t.topk|integer # the dimension (default -1)
---@param largest? moondog.options.t.topk|boolean # takes the greatest, not the least (default true)
---@param sorted? moondog.options.t.topk|boolean # they come sorted either way (default true)
---@param ... any
---@return moondog.Tensor, moondog.Tensor
function t:topk(k, dim, largest, sorted, ...) end

---@class moondog.options.t.transpose
---@field dim0? integer # one dimension
---@field dim1? integer # the other

--- Swaps two dimensions, on the same data.
---
--- `image:transpose(2, 3)`
---@param dim0 moondog.options.t.transpose|integer # one dimension
---@param dim1? moondog.options.t.transpose|integer # the other
---@param ... any
---@return moondog.Tensor
function t:transpose(dim0, dim1, ...) end

--- Rounds towards 0.
---
--- `image:trunc()`
---@return moondog.Tensor
function t:trunc() end

--- Does what `trunc` does, in place.
---
--- `image:clone():trunc_()`
---@return moondog.Tensor
function t:trunc_() end

---@class moondog.options.t.unbind
---@field dim? integer # the dimension

--- Every slice of a dimension, on the same data. Those of a vector are Lua values.
---
--- `boxes:unbind(2)`
---@param dim? moondog.options.t.unbind|integer # the dimension (default 1)
---@param ... any
---@return moondog.Tensor ...
function t:unbind(dim, ...) end

---@class moondog.options.t.unique
---@field sorted? boolean # they come sorted either way
---@field return_inverse? boolean # also gives each element's index among them
---@field return_counts? boolean # also gives how often each occurs

--- The distinct elements, ascending.
---
--- `mask:unique { return_counts = true }`
---@param sorted? moondog.options.t.unique|boolean # they come sorted either way (default true)
---@param return_inverse? moondog.options.t.unique|boolean # also gives each element's index among them (default false)
---@param return_counts? moondog.options.t.unique|boolean # also gives how often each occurs (default false)
---@param ... any
---@return moondog.Tensor ...
function t:unique(sorted, return_inverse, return_counts, ...) end

---@class moondog.options.t.unsqueeze
---@field dim? integer # the dimension

--- Adds a dimension of size 1, on the same data.
---
--- `image:unsqueeze(1)`
---@param dim moondog.options.t.unsqueeze|integer # the dimension
---@param ... any
---@return moondog.Tensor
function t:unsqueeze(dim, ...) end

---@class moondog.options.t.var
---@field dim? integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@field unbiased? boolean # divides by the count less 1
---@field keepdim? boolean # keeps reduced dimensions, with a size of 1
---@field correction? number # divides by the count less this

--- The variance.
---
--- `image:var()`
---@param dim? moondog.options.t.var|integer|integer[] # the dimensions to reduce; without it, all, and the result is a Lua value
---@param unbiased? moondog.options.t.var|boolean # divides by the count less 1 (default true)
---@param keepdim? moondog.options.t.var|boolean # keeps reduced dimensions, with a size of 1 (default false)
---@param correction? moondog.options.t.var|number # divides by the count less this
---@param ... any
---@return number|moondog.Tensor
function t:var(dim, unbiased, keepdim, correction, ...) end

---@class moondog.options.t.view
---@field shape? integer|integer[] # the sizes; -1 stands for what is left

--- The same data in another shape. Where `reshape` would copy, the result cannot be written to.
---
--- `image:view(3, -1)`
---@param shape moondog.options.t.view|integer|integer[] # the sizes; -1 stands for what is left
---@param ... any
---@return moondog.Tensor
function t:view(shape, ...) end

---@class moondog.options.t.where
---@field condition? any # bools
---@field other? any # a tensor, nested lists or a number

--- The elements where `condition` holds, and `other` elsewhere.
---
--- `image:where(image:gt(100), 0)`
---@param condition moondog.options.t.where|any # bools
---@param other? moondog.options.t.where|any # a tensor, nested lists or a number
---@param ... any
---@return moondog.Tensor
function t:where(condition, other, ...) end

--- Sets every element to 0.
---
--- `image:clone():zero_()`
---@return moondog.Tensor
function t:zero_() end

return md
