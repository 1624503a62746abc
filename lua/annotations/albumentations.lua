---@meta moondog.albumentations
-- Written by scripts/reference.lua from the declarations in the source.

---@class moondog.albumentations
---@field BORDER_CONSTANT integer
---@field BORDER_DEFAULT integer
---@field BORDER_REFLECT integer
---@field BORDER_REFLECT101 integer
---@field BORDER_REFLECT_101 integer
---@field BORDER_REPLICATE integer
---@field BORDER_WRAP integer
---@field INTER_AREA integer
---@field INTER_CUBIC integer
---@field INTER_LANCZOS4 integer
---@field INTER_LINEAR integer
---@field INTER_LINEAR_EXACT integer
---@field INTER_NEAREST integer
---@field INTER_NEAREST_EXACT integer
local A = {}

---@class moondog.options.A.AdditiveNoise
---@field [integer] any
---@field noise_type? "uniform"|"gaussian"|"laplace"|"beta" # the distribution
---@field spatial_mode? "constant"|"per_pixel"|"shared" # a value is drawn for each channel, for each channel of each pixel, or for each pixel
---@field noise_params? table # for uniform, `ranges`: a list of one, or of one for each channel. For gaussian, `mean_range` and `std_range`. For laplace, `mean_range` and `scale_range`. For beta, `alpha_range`, `beta_range` and `scale_range`
---@field approximation? number # it is made at this share of the size, and enlarged
---@field p? number # the chance that it acts

--- Adds noise of one of four distributions, in shares of white.
---
--- `A.AdditiveNoise { noise_type = "laplace", spatial_mode = "shared", p = 1 }`
---@param noise_type? moondog.options.A.AdditiveNoise|"uniform"|"gaussian"|"laplace"|"beta" # the distribution (default "uniform")
---@param spatial_mode? moondog.options.A.AdditiveNoise|"constant"|"per_pixel"|"shared" # a value is drawn for each channel, for each channel of each pixel, or for each pixel (default "constant")
---@param noise_params? moondog.options.A.AdditiveNoise|table # for uniform, `ranges`: a list of one, or of one for each channel. For gaussian, `mean_range` and `std_range`. For laplace, `mean_range` and `scale_range`. For beta, `alpha_range`, `beta_range` and `scale_range`
---@param approximation? moondog.options.A.AdditiveNoise|number # it is made at this share of the size, and enlarged (default 1)
---@param p? moondog.options.A.AdditiveNoise|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.AdditiveNoise(noise_type, spatial_mode, noise_params, approximation, p, ...) end

---@class moondog.options.A.AdvancedBlur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field sigma_x_limit? number|number[] # the deviation along the kernel's x, or x for 0 to x
---@field sigma_y_limit? number|number[] # the same along its y
---@field rotate_limit? number|number[] # its angle in degrees, or x for -x to x
---@field beta_limit? number|number[] # its shape: 1 is Gaussian, less peaked, and more flat
---@field noise_limit? number|number[] # a factor for each of its weights
---@field p? number # the chance that it acts

--- Blurs with a turned and noisy generalized Gaussian, as Real-ESRGAN does.
---
--- `A.AdvancedBlur { blur_limit = { 9, 13 }, sigma_x_limit = { 3, 5 }, p = 1 }`
---@param blur_limit? moondog.options.A.AdvancedBlur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param sigma_x_limit? moondog.options.A.AdvancedBlur|number|number[] # the deviation along the kernel's x, or x for 0 to x (default { 0.2, 1 })
---@param sigma_y_limit? moondog.options.A.AdvancedBlur|number|number[] # the same along its y (default { 0.2, 1 })
---@param rotate_limit? moondog.options.A.AdvancedBlur|number|number[] # its angle in degrees, or x for -x to x (default { -90, 90 })
---@param beta_limit? moondog.options.A.AdvancedBlur|number|number[] # its shape: 1 is Gaussian, less peaked, and more flat (default { 0.5, 8 })
---@param noise_limit? moondog.options.A.AdvancedBlur|number|number[] # a factor for each of its weights (default { 0.9, 1.1 })
---@param p? moondog.options.A.AdvancedBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.AdvancedBlur(blur_limit, sigma_x_limit, sigma_y_limit, rotate_limit, beta_limit, noise_limit, p, ...) end

---@class moondog.options.A.Affine
---@field [integer] any
---@field scale? number|number[]|{ x: (number|number[])?, y: (number|number[])? } # the range of the factor
---@field translate_percent? number|number[]|{ x: (number|number[])?, y: (number|number[])? } # the range of the shift as a share of the side, which is cut to whole pixels
---@field translate_px? number|number[]|{ x: (number|number[])?, y: (number|number[])? } # in its place, in whole pixels
---@field rotate? number|number[] # the range of the angle, counter-clockwise
---@field shear? number|number[]|{ x: (number|number[])?, y: (number|number[])? } # the range of the shear in degrees
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field fit_output? boolean # makes the result as large as the warped picture
---@field keep_ratio? boolean # scales both axes by one factor
---@field rotate_method? "largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@field balanced_scale? boolean # draws factors below 1 as often as those above
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Scales, turns, shears and shifts. Each axis draws for itself, also from a range that both share.
---
--- `A.Affine { scale = { 0.7, 0.9 }, rotate = { 10, 30 }, shear = { x = { -10, 10 } }, p = 1 }`
---@param scale? moondog.options.A.Affine|number|number[]|{ x: (number|number[])?, y: (number|number[])? } # the range of the factor (default 1)
---@param translate_percent? moondog.options.A.Affine|number|number[]|{ x: (number|number[])?, y: (number|number[])? } # the range of the shift as a share of the side, which is cut to whole pixels
---@param translate_px? moondog.options.A.Affine|number|number[]|{ x: (number|number[])?, y: (number|number[])? } # in its place, in whole pixels
---@param rotate? moondog.options.A.Affine|number|number[] # the range of the angle, counter-clockwise (default 0)
---@param shear? moondog.options.A.Affine|number|number[]|{ x: (number|number[])?, y: (number|number[])? } # the range of the shear in degrees (default 0)
---@param interpolation? moondog.options.A.Affine|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.Affine|integer|string # masks always take the nearest pixel (default "nearest")
---@param fit_output? moondog.options.A.Affine|boolean # makes the result as large as the warped picture (default false)
---@param keep_ratio? moondog.options.A.Affine|boolean # scales both axes by one factor (default false)
---@param rotate_method? moondog.options.A.Affine|"largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it (default "largest_box")
---@param balanced_scale? moondog.options.A.Affine|boolean # draws factors below 1 as often as those above (default false)
---@param border_mode? moondog.options.A.Affine|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.Affine|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.Affine|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.Affine|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Affine(scale, translate_percent, translate_px, rotate, shear, interpolation, mask_interpolation, fit_output, keep_ratio, rotate_method, balanced_scale, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.AtLeastOneBBoxRandomCrop
---@field [integer] any
---@field height? integer # of the result
---@field width? integer # of the result
---@field erosion_factor? number # at 0 the crop holds as much of the box as it can, and at 1 it need only touch it
---@field p? number # the chance that it acts

--- Crops at a random place that shows one of the boxes, or anywhere if there is none.
---
--- `A.AtLeastOneBBoxRandomCrop(48, 64)`
---@param height moondog.options.A.AtLeastOneBBoxRandomCrop|integer # of the result
---@param width? moondog.options.A.AtLeastOneBBoxRandomCrop|integer # of the result
---@param erosion_factor? moondog.options.A.AtLeastOneBBoxRandomCrop|number # at 0 the crop holds as much of the box as it can, and at 1 it need only touch it (default 0)
---@param p? moondog.options.A.AtLeastOneBBoxRandomCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.AtLeastOneBBoxRandomCrop(height, width, erosion_factor, p, ...) end

---@class moondog.options.A.AutoContrast
---@field [integer] any
---@field cutoff? number # the percentage of pixels at each end that is clipped
---@field ignore? integer # a level of 255 that does not count, and stays
---@field method? "cdf"|"pil" # "cdf" also equalizes the histogram, and "pil" is a straight line
---@field p? number # the chance that it acts

--- Stretches each channel from black to white.
---
--- `A.AutoContrast { p = 1 }`
---@param cutoff? moondog.options.A.AutoContrast|number # the percentage of pixels at each end that is clipped (default 0)
---@param ignore? moondog.options.A.AutoContrast|integer # a level of 255 that does not count, and stays
---@param method? moondog.options.A.AutoContrast|"cdf"|"pil" # "cdf" also equalizes the histogram, and "pil" is a straight line (default "cdf")
---@param p? moondog.options.A.AutoContrast|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.AutoContrast(cutoff, ignore, method, p, ...) end

---@class moondog.options.A.BBoxSafeRandomCrop
---@field [integer] any
---@field erosion_rate? number # the share of each side around all boxes that may be cut
---@field p? number # the chance that it acts

--- Crops a random region that holds all boxes.
---
--- `A.BBoxSafeRandomCrop(0.5)`
---@param erosion_rate? moondog.options.A.BBoxSafeRandomCrop|number # the share of each side around all boxes that may be cut (default 0)
---@param p? moondog.options.A.BBoxSafeRandomCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.BBoxSafeRandomCrop(erosion_rate, p, ...) end

---@class moondog.options.A.BboxParams
---@field format? "pascal_voc"|"coco"|"albumentations"|"yolo" # of plain `bboxes`: corners, or a corner and the size; as shares of the sides, corners, or the centre and the size. Typed boxes know their own
---@field label_fields? string|string[] # the keys of further lists that have an entry for each row
---@field min_area? number # the least area, in pixels
---@field min_visibility? number # the least share of a box that the steps have left
---@field min_width? number # the least width, in pixels
---@field min_height? number # the least height, in pixels
---@field check_each_transform? boolean # judges after each step, not once
---@field clip? boolean # cuts plain boxes that leave the picture, which is else an error
---@field filter_invalid_bboxes? boolean # also drops those with no area
---@field max_accept_ratio? number # the greatest longer side over the shorter

--- Tells `A.Compose` how plain boxes are written, and which boxes to drop.
---
--- `A.BboxParams("coco", { min_visibility = 0.3 })`
---@param format moondog.options.A.BboxParams|"pascal_voc"|"coco"|"albumentations"|"yolo" # of plain `bboxes`: corners, or a corner and the size; as shares of the sides, corners, or the centre and the size. Typed boxes know their own
---@param label_fields? moondog.options.A.BboxParams|string|string[] # the keys of further lists that have an entry for each row
---@param min_area? moondog.options.A.BboxParams|number # the least area, in pixels (default 0)
---@param min_visibility? moondog.options.A.BboxParams|number # the least share of a box that the steps have left (default 0)
---@param min_width? moondog.options.A.BboxParams|number # the least width, in pixels (default 0)
---@param min_height? moondog.options.A.BboxParams|number # the least height, in pixels (default 0)
---@param check_each_transform? moondog.options.A.BboxParams|boolean # judges after each step, not once (default true)
---@param clip? moondog.options.A.BboxParams|boolean # cuts plain boxes that leave the picture, which is else an error (default false)
---@param filter_invalid_bboxes? moondog.options.A.BboxParams|boolean # also drops those with no area (default false)
---@param max_accept_ratio? moondog.options.A.BboxParams|number # the greatest longer side over the shorter
---@param ... any
---@return table
function A.BboxParams(format, label_fields, min_area, min_visibility, min_width, min_height, check_each_transform, clip, filter_invalid_bboxes, max_accept_ratio, ...) end

---@class moondog.options.A.Blur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field p? number # the chance that it acts

--- Blurs with a box of a random size, by chance.
---
--- `A.Blur { blur_limit = { 3, 7 }, p = 1 }`
---@param blur_limit? moondog.options.A.Blur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param p? moondog.options.A.Blur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Blur(blur_limit, p, ...) end

---@class moondog.options.A.CLAHE
---@field [integer] any
---@field clip_limit? number|number[] # the most that contrast may grow by; a number x is for 1 to x
---@field tile_grid_size? integer|integer[] # the number of tiles across and down, or one number for both
---@field p? number # the chance that it acts

--- Equalizes the histogram tile by tile with a random limit on contrast, by chance.
---
--- `A.CLAHE { clip_limit = 2, p = 1 }`
---@param clip_limit? moondog.options.A.CLAHE|number|number[] # the most that contrast may grow by; a number x is for 1 to x (default 4)
---@param tile_grid_size? moondog.options.A.CLAHE|integer|integer[] # the number of tiles across and down, or one number for both (default { 8, 8 })
---@param p? moondog.options.A.CLAHE|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.CLAHE(clip_limit, tile_grid_size, p, ...) end

---@class moondog.options.A.CenterCrop
---@field [integer] any
---@field height? integer # of the crop
---@field width? integer # of the crop
---@field pad_if_needed? boolean # pads a picture that is too small
---@field pad_position? "center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes then
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Crops the centre.
---
--- `A.CenterCrop(48, 64)`
---@param height moondog.options.A.CenterCrop|integer # of the crop
---@param width? moondog.options.A.CenterCrop|integer # of the crop
---@param pad_if_needed? moondog.options.A.CenterCrop|boolean # pads a picture that is too small (default false)
---@param pad_position? moondog.options.A.CenterCrop|"center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes then (default "center")
---@param border_mode? moondog.options.A.CenterCrop|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.CenterCrop|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.CenterCrop|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.CenterCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.CenterCrop(height, width, pad_if_needed, pad_position, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.ChannelDropout
---@field [integer] any
---@field channel_drop_range? integer|integer[] # how many
---@field fill? number # their new value
---@field p? number # the chance that it acts

--- Fills random channels with one value.
---
--- `A.ChannelDropout { p = 1 }`
---@param channel_drop_range? moondog.options.A.ChannelDropout|integer|integer[] # how many (default 1)
---@param fill? moondog.options.A.ChannelDropout|number # their new value (default 0)
---@param p? moondog.options.A.ChannelDropout|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ChannelDropout(channel_drop_range, fill, p, ...) end

---@class moondog.options.A.ChannelShuffle
---@field [integer] any
---@field p? number # the chance that it acts

--- Puts the channels in a random order.
---
--- `A.ChannelShuffle { p = 1 }`
---@param p? moondog.options.A.ChannelShuffle|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ChannelShuffle(p, ...) end

---@class moondog.options.A.ChromaticAberration
---@field [integer] any
---@field primary_distortion_limit? number|number[] # the factor of the radius squared, in shares of the sides; or x for -x to x
---@field secondary_distortion_limit? number|number[] # the factor of its fourth power, which takes the sign of the first
---@field mode? "green_purple"|"red_blue"|"random" # red and blue bend the same way, opposite ways, or each its own
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field p? number # the chance that it acts

--- Bends the red and the blue channel as lenses do, which gives colour fringes towards the corners.
---
--- `A.ChromaticAberration { primary_distortion_limit = { 0.2, 0.3 }, p = 1 }`
---@param primary_distortion_limit? moondog.options.A.ChromaticAberration|number|number[] # the factor of the radius squared, in shares of the sides; or x for -x to x (default { -0.02, 0.02 })
---@param secondary_distortion_limit? moondog.options.A.ChromaticAberration|number|number[] # the factor of its fourth power, which takes the sign of the first (default { -0.05, 0.05 })
---@param mode? moondog.options.A.ChromaticAberration|"green_purple"|"red_blue"|"random" # red and blue bend the same way, opposite ways, or each its own (default "green_purple")
---@param interpolation? moondog.options.A.ChromaticAberration|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param p? moondog.options.A.ChromaticAberration|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ChromaticAberration(primary_distortion_limit, secondary_distortion_limit, mode, interpolation, p, ...) end

---@class moondog.options.A.CoarseDropout
---@field [integer] any
---@field num_holes_range? integer|integer[] # how many holes
---@field hole_height_range? number[] # a hole's height: in pixels, or as shares of the picture's if the range stays below 1
---@field hole_width_range? number[] # a hole's width: in pixels, or as shares of the picture's if the range stays below 1
---@field fill? number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole
---@field fill_mask? number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@field p? number # the chance that it acts

--- Cuts random rectangular holes. Boxes shrink to what is left of them, and points in a hole get a visibility of 0.
---
--- `A.CoarseDropout { num_holes_range = { 3, 6 }, p = 1 }`
---@param num_holes_range? moondog.options.A.CoarseDropout|integer|integer[] # how many holes (default { 1, 2 })
---@param hole_height_range? moondog.options.A.CoarseDropout|number[] # a hole's height: in pixels, or as shares of the picture's if the range stays below 1 (default { 0.1, 0.2 })
---@param hole_width_range? moondog.options.A.CoarseDropout|number[] # a hole's width: in pixels, or as shares of the picture's if the range stays below 1 (default { 0.1, 0.2 })
---@param fill? moondog.options.A.CoarseDropout|number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole (default 0)
---@param fill_mask? moondog.options.A.CoarseDropout|number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@param p? moondog.options.A.CoarseDropout|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.CoarseDropout(num_holes_range, hole_height_range, hole_width_range, fill, fill_mask, p, ...) end

---@class moondog.options.A.ColorJitter
---@field [integer] any
---@field brightness? number|number[] # the factor; a number x is for 1 - x to 1 + x
---@field contrast? number|number[] # the factor; a number x is for 1 - x to 1 + x
---@field saturation? number|number[] # the factor; a number x is for 1 - x to 1 + x
---@field hue? number|number[] # the share of a turn; a number x is for -x to x
---@field p? number # the chance that it acts

--- Changes brightness, contrast, saturation and hue by random amounts, in a random order.
---
--- `A.ColorJitter { p = 1 }`
---@param brightness? moondog.options.A.ColorJitter|number|number[] # the factor; a number x is for 1 - x to 1 + x (default { 0.8, 1.2 })
---@param contrast? moondog.options.A.ColorJitter|number|number[] # the factor; a number x is for 1 - x to 1 + x (default { 0.8, 1.2 })
---@param saturation? moondog.options.A.ColorJitter|number|number[] # the factor; a number x is for 1 - x to 1 + x (default { 0.8, 1.2 })
---@param hue? moondog.options.A.ColorJitter|number|number[] # the share of a turn; a number x is for -x to x (default 0.5)
---@param p? moondog.options.A.ColorJitter|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ColorJitter(brightness, contrast, saturation, hue, p, ...) end

---@class moondog.options.A.Compose
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions
---@field bbox_params? table # see `A.BboxParams`
---@field keypoint_params? table # see `A.KeypointParams`
---@field additional_targets? table<string, string> # what further plain fields are, as in `{ image2 = "image" }`; typed ones need no entry
---@field p? number # the chance that it acts
---@field is_check_shapes? boolean # in a call by names, all must have one size
---@field strict? boolean # has no effect: a wrong argument is always an error
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field seed? integer # gives it a stream of its own in a script. In a run or a loader, each sample has one already
---@field save_applied_params? boolean # must be false: `md.trace` records all draws

--- Runs its steps in order, and drops the boxes that they have lost. Called with one table, it also takes plain `bboxes` and `keypoints`.
---
--- `A.Compose { A.RandomCrop(40, 40), A.HorizontalFlip(), bbox_params = A.BboxParams("coco") }`
---@param transforms? moondog.options.A.Compose|moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions (default {})
---@param bbox_params? moondog.options.A.Compose|table # see `A.BboxParams`
---@param keypoint_params? moondog.options.A.Compose|table # see `A.KeypointParams`
---@param additional_targets? moondog.options.A.Compose|table<string, string> # what further plain fields are, as in `{ image2 = "image" }`; typed ones need no entry
---@param p? moondog.options.A.Compose|number # the chance that it acts (default 1)
---@param is_check_shapes? moondog.options.A.Compose|boolean # in a call by names, all must have one size (default true)
---@param strict? moondog.options.A.Compose|boolean # has no effect: a wrong argument is always an error (default false)
---@param mask_interpolation? moondog.options.A.Compose|integer|string # masks always take the nearest pixel
---@param seed? moondog.options.A.Compose|integer # gives it a stream of its own in a script. In a run or a loader, each sample has one already
---@param save_applied_params? moondog.options.A.Compose|boolean # must be false: `md.trace` records all draws (default false)
---@param ... any
---@return moondog.Transform
function A.Compose(transforms, bbox_params, keypoint_params, additional_targets, p, is_check_shapes, strict, mask_interpolation, seed, save_applied_params, ...) end

---@class moondog.options.A.ConstrainedCoarseDropout
---@field [integer] any
---@field num_holes_range? integer|integer[] # how many holes in each object
---@field hole_height_range? number|number[] # as a share of the box's height, or of the root of the area
---@field hole_width_range? number|number[] # as a share of the box's width, or of the root of the area
---@field fill? number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole
---@field fill_mask? number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@field p? number # the chance that it acts
---@field mask_indices? integer|integer[] # classes of the semantic mask, whose connected regions are the objects
---@field bbox_labels? number|string|(number|string)[] # the labels of the boxes that are the objects, unless there are a mask and `mask_indices`

--- Cuts holes in the objects of some classes. Labels fare as under `CoarseDropout`.
---
--- `A.ConstrainedCoarseDropout({ 2, 3 }, { 0.2, 0.4 }, { 0.2, 0.4 }, { mask_indices = { 1, 2 }, p = 1 })`
---@param num_holes_range? moondog.options.A.ConstrainedCoarseDropout|integer|integer[] # how many holes in each object (default 1)
---@param hole_height_range? moondog.options.A.ConstrainedCoarseDropout|number|number[] # as a share of the box's height, or of the root of the area (default 0.1)
---@param hole_width_range? moondog.options.A.ConstrainedCoarseDropout|number|number[] # as a share of the box's width, or of the root of the area (default 0.1)
---@param fill? moondog.options.A.ConstrainedCoarseDropout|number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole (default 0)
---@param fill_mask? moondog.options.A.ConstrainedCoarseDropout|number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@param p? moondog.options.A.ConstrainedCoarseDropout|number # the chance that it acts (default 0.5)
---@param mask_indices? moondog.options.A.ConstrainedCoarseDropout|integer|integer[] # classes of the semantic mask, whose connected regions are the objects
---@param bbox_labels? moondog.options.A.ConstrainedCoarseDropout|number|string|(number|string)[] # the labels of the boxes that are the objects, unless there are a mask and `mask_indices`
---@param ... any
---@return moondog.Transform
function A.ConstrainedCoarseDropout(num_holes_range, hole_height_range, hole_width_range, fill, fill_mask, p, mask_indices, bbox_labels, ...) end

---@class moondog.options.A.Crop
---@field [integer] any
---@field x_min? integer # the first column, from 0
---@field y_min? integer # the first row, from 0
---@field x_max? integer # the column after the last
---@field y_max? integer # the row after the last
---@field pad_if_needed? boolean # pads a picture that is too small
---@field pad_position? "center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes then
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Crops a fixed rectangle. If the picture is padded, that is a rectangle of the padded picture.
---
--- `A.Crop(8, 4, 64, 48)`
---@param x_min? moondog.options.A.Crop|integer # the first column, from 0 (default 0)
---@param y_min? moondog.options.A.Crop|integer # the first row, from 0 (default 0)
---@param x_max? moondog.options.A.Crop|integer # the column after the last (default 1024)
---@param y_max? moondog.options.A.Crop|integer # the row after the last (default 1024)
---@param pad_if_needed? moondog.options.A.Crop|boolean # pads a picture that is too small (default false)
---@param pad_position? moondog.options.A.Crop|"center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes then (default "center")
---@param border_mode? moondog.options.A.Crop|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.Crop|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.Crop|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.Crop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.Crop(x_min, y_min, x_max, y_max, pad_if_needed, pad_position, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.CropAndPad
---@field [integer] any
---@field px? integer|integer[]|(integer|integer[])[] # the pixels to add, or if negative to cut: a number, a range without its upper end, or four of these for the top, right, bottom and left
---@field percent? number|number[]|(number|number[])[] # in its place, shares of the sides
---@field keep_size? boolean # resizes the result to the size of the input
---@field sample_independently? boolean # draws from a single range for each side anew
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel; two numbers are a range to draw one value from
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Cuts or pads each side, and then resizes to the size that the picture had.
---
--- `A.CropAndPad { percent = { -0.3, 0.3 } }`
---@param px? moondog.options.A.CropAndPad|integer|integer[]|(integer|integer[])[] # the pixels to add, or if negative to cut: a number, a range without its upper end, or four of these for the top, right, bottom and left
---@param percent? moondog.options.A.CropAndPad|number|number[]|(number|number[])[] # in its place, shares of the sides
---@param keep_size? moondog.options.A.CropAndPad|boolean # resizes the result to the size of the input (default true)
---@param sample_independently? moondog.options.A.CropAndPad|boolean # draws from a single range for each side anew (default true)
---@param interpolation? moondog.options.A.CropAndPad|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.CropAndPad|integer|string # masks always take the nearest pixel (default "nearest")
---@param border_mode? moondog.options.A.CropAndPad|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.CropAndPad|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel; two numbers are a range to draw one value from (default 0)
---@param fill_mask? moondog.options.A.CropAndPad|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.CropAndPad|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.CropAndPad(px, percent, keep_size, sample_independently, interpolation, mask_interpolation, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.CropNonEmptyMaskIfExists
---@field [integer] any
---@field height? integer # of the result
---@field width? integer # of the result
---@field ignore_values? number|number[] # ids that count as empty, as 0 does
---@field ignore_channels? integer|integer[] # planes to pass over, from 0
---@field p? number # the chance that it acts

--- Crops at a random place that shows some of the mask, or anywhere if that is empty.
---
--- `A.CropNonEmptyMaskIfExists(48, 64)`
---@param height moondog.options.A.CropNonEmptyMaskIfExists|integer # of the result
---@param width? moondog.options.A.CropNonEmptyMaskIfExists|integer # of the result
---@param ignore_values? moondog.options.A.CropNonEmptyMaskIfExists|number|number[] # ids that count as empty, as 0 does
---@param ignore_channels? moondog.options.A.CropNonEmptyMaskIfExists|integer|integer[] # planes to pass over, from 0
---@param p? moondog.options.A.CropNonEmptyMaskIfExists|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.CropNonEmptyMaskIfExists(height, width, ignore_values, ignore_channels, p, ...) end

---@class moondog.options.A.D4
---@field [integer] any
---@field p? number # the chance that it is applied

--- Applies one of the eight turns and mirrorings of a square.
---
--- `A.D4 { p = 1 }`
---@param p? moondog.options.A.D4|number # the chance that it is applied (default 1)
---@param ... any
---@return moondog.Transform
function A.D4(p, ...) end

---@class moondog.options.A.Defocus
---@field [integer] any
---@field radius? integer|integer[] # of the disc in pixels, or x for 1 to x
---@field alias_blur? number|number[] # the deviation that softens its rim, or x for 0 to x
---@field p? number # the chance that it acts

--- Blurs with a disc, as a lens that is out of focus does.
---
--- `A.Defocus { p = 1 }`
---@param radius? moondog.options.A.Defocus|integer|integer[] # of the disc in pixels, or x for 1 to x (default { 3, 10 })
---@param alias_blur? moondog.options.A.Defocus|number|number[] # the deviation that softens its rim, or x for 0 to x (default { 0.1, 0.5 })
---@param p? moondog.options.A.Defocus|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Defocus(radius, alias_blur, p, ...) end

---@class moondog.options.A.Downscale
---@field [integer] any
---@field scale_range? number|number[] # the share that is left of each side
---@field interpolation_pair? { downscale: integer|string, upscale: integer|string } # the filter for each way. `A.INTER_NEAREST` shifts by up to half a coarse pixel, and its `_EXACT` does not
---@field p? number # the chance that it acts

--- Shrinks pictures and enlarges them again.
---
--- `A.Downscale { p = 1 }`
---@param scale_range? moondog.options.A.Downscale|number|number[] # the share that is left of each side (default { 0.25, 0.25 })
---@param interpolation_pair? moondog.options.A.Downscale|{ downscale: integer|string, upscale: integer|string } # the filter for each way. `A.INTER_NEAREST` shifts by up to half a coarse pixel, and its `_EXACT` does not (default { downscale = "nearest", upscale = "nearest" })
---@param p? moondog.options.A.Downscale|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Downscale(scale_range, interpolation_pair, p, ...) end

---@class moondog.options.A.ElasticTransform
---@field [integer] any
---@field alpha? number # the strength
---@field sigma? number # the deviation of the blur, in pixels
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field approximate? boolean # cuts the blur off at 17 x 17 pixels, whatever `sigma` is
---@field same_dxdy? boolean # moves each pixel as far down as right
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field noise_distribution? "gaussian"|"uniform" # of the noise; the second is stronger
---@field keypoint_remapping_method? "mask"|"direct" # makes no difference: points go where their pixels went
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Moves pixels by blurred noise. In the middle of a picture they move by about `alpha / sigma / 16` pixels, and further near its edge.
---
--- `A.ElasticTransform { alpha = 300, sigma = 8, p = 1 }`
---@param alpha? moondog.options.A.ElasticTransform|number # the strength (default 1)
---@param sigma? moondog.options.A.ElasticTransform|number # the deviation of the blur, in pixels (default 50)
---@param interpolation? moondog.options.A.ElasticTransform|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param approximate? moondog.options.A.ElasticTransform|boolean # cuts the blur off at 17 x 17 pixels, whatever `sigma` is (default false)
---@param same_dxdy? moondog.options.A.ElasticTransform|boolean # moves each pixel as far down as right (default false)
---@param mask_interpolation? moondog.options.A.ElasticTransform|integer|string # masks always take the nearest pixel (default "nearest")
---@param noise_distribution? moondog.options.A.ElasticTransform|"gaussian"|"uniform" # of the noise; the second is stronger (default "gaussian")
---@param keypoint_remapping_method? moondog.options.A.ElasticTransform|"mask"|"direct" # makes no difference: points go where their pixels went (default "mask")
---@param border_mode? moondog.options.A.ElasticTransform|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.ElasticTransform|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.ElasticTransform|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.ElasticTransform|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ElasticTransform(alpha, sigma, interpolation, approximate, same_dxdy, mask_interpolation, noise_distribution, keypoint_remapping_method, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.Emboss
---@field [integer] any
---@field alpha? number|number[] # the share of the effect: 0 gives the picture as it is
---@field strength? number|number[] # the depth of the relief
---@field p? number # the chance that it acts

--- Lights edges from a corner, as on a relief.
---
--- `A.Emboss { alpha = { 0.7, 1 }, p = 1 }`
---@param alpha? moondog.options.A.Emboss|number|number[] # the share of the effect: 0 gives the picture as it is (default { 0.2, 0.5 })
---@param strength? moondog.options.A.Emboss|number|number[] # the depth of the relief (default { 0.2, 0.7 })
---@param p? moondog.options.A.Emboss|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Emboss(alpha, strength, p, ...) end

---@class moondog.options.A.Equalize
---@field [integer] any
---@field mode? "cv"|"pil" # "cv" makes the darkest level black, and "pil" lifts it by its share
---@field by_channels? boolean # equalizes each channel, and not luma alone
---@field mask? moondog.Tensor|moondog.Callable # only pixels where it is not 0 count: a tensor, or `function(picture, ...)` that gives one
---@field mask_params? string|string[] # keys of the sample, whose values that function also gets
---@field p? number # the chance that it acts

--- Spreads the values so that all 256 levels are about equally common.
---
--- `A.Equalize { p = 1 }`
---@param mode? moondog.options.A.Equalize|"cv"|"pil" # "cv" makes the darkest level black, and "pil" lifts it by its share (default "cv")
---@param by_channels? moondog.options.A.Equalize|boolean # equalizes each channel, and not luma alone (default true)
---@param mask? moondog.options.A.Equalize|moondog.Tensor|moondog.Callable # only pixels where it is not 0 count: a tensor, or `function(picture, ...)` that gives one
---@param mask_params? moondog.options.A.Equalize|string|string[] # keys of the sample, whose values that function also gets (default {})
---@param p? moondog.options.A.Equalize|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Equalize(mode, by_channels, mask, mask_params, p, ...) end

---@class moondog.options.A.Erasing
---@field [integer] any
---@field scale? number|number[] # the hole's share of the area, as far as every `ratio` fits
---@field ratio? number|number[] # the hole's width over its height
---@field fill? number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole
---@field fill_mask? number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@field p? number # the chance that it acts

--- Cuts one hole of a random area and shape. Labels fare as under `CoarseDropout`.
---
--- `A.Erasing { p = 1 }`
---@param scale? moondog.options.A.Erasing|number|number[] # the hole's share of the area, as far as every `ratio` fits (default { 0.02, 0.33 })
---@param ratio? moondog.options.A.Erasing|number|number[] # the hole's width over its height (default { 0.3, 3.3 })
---@param fill? moondog.options.A.Erasing|number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole (default 0)
---@param fill_mask? moondog.options.A.Erasing|number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@param p? moondog.options.A.Erasing|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Erasing(scale, ratio, fill, fill_mask, p, ...) end

---@class moondog.options.A.FDA
---@field [integer] any
---@field reference_images? any[] # pictures, paths or what `read_fn` takes, of which one is drawn
---@field beta_limit? number|number[] # the highest frequency that is swapped, as a share of the shorter side; a number x is for 0 to x
---@field read_fn? moondog.Callable # makes a picture of one of those; by default paths are read
---@field metadata_key? string # a list of pictures or paths under this key of the sample takes the place of `reference_images`
---@field p? number # the chance that it acts

--- Gives the lowest frequencies the amplitudes of a reference picture: Fourier domain adaptation.
---
--- `A.FDA { reference_images = { F.adjust_gamma(image, 3) }, beta_limit = { 0.05, 0.1 }, p = 1 }`
---@param reference_images? moondog.options.A.FDA|any[] # pictures, paths or what `read_fn` takes, of which one is drawn
---@param beta_limit? moondog.options.A.FDA|number|number[] # the highest frequency that is swapped, as a share of the shorter side; a number x is for 0 to x (default { 0, 0.1 })
---@param read_fn? moondog.options.A.FDA|moondog.Callable # makes a picture of one of those; by default paths are read
---@param metadata_key? moondog.options.A.FDA|string # a list of pictures or paths under this key of the sample takes the place of `reference_images` (default "fda_metadata")
---@param p? moondog.options.A.FDA|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.FDA(reference_images, beta_limit, read_fn, metadata_key, p, ...) end

---@class moondog.options.A.FancyPCA
---@field [integer] any
---@field alpha? number # the deviation of those multiples
---@field p? number # the chance that it acts

--- Moves colours along the picture's principal axes, by random multiples of their variances. The mean stays.
---
--- `A.FancyPCA { alpha = 4, p = 1 }`
---@param alpha? moondog.options.A.FancyPCA|number # the deviation of those multiples (default 0.1)
---@param p? moondog.options.A.FancyPCA|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.FancyPCA(alpha, p, ...) end

---@class moondog.options.A.FrequencyMasking
---@field [integer] any
---@field freq_mask_param? integer # the most rows
---@field p? number # the chance that it acts

--- Sets a stripe of a spectrogram's rows to 0, in half of the times that it acts.
---
--- `A.FrequencyMasking { p = 1 }`
---@param freq_mask_param? moondog.options.A.FrequencyMasking|integer # the most rows (default 30)
---@param p? moondog.options.A.FrequencyMasking|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.FrequencyMasking(freq_mask_param, p, ...) end

---@class moondog.options.A.FromFloat
---@field [integer] any
---@field dtype? "uint8"|"uint16"|"uint32" # of the result; "uint32" is refused
---@field max_value? number # the value that 1 becomes; by default the dtype's greatest
---@field p? number # the chance that it acts

--- Scales floats from 0 to 1 to integers, which are rounded, and saturate.
---
--- `A.Compose { A.ToFloat(), A.FromFloat { max_value = 160 } }`
---@param dtype? moondog.options.A.FromFloat|"uint8"|"uint16"|"uint32" # of the result; "uint32" is refused (default "uint8")
---@param max_value? moondog.options.A.FromFloat|number # the value that 1 becomes; by default the dtype's greatest
---@param p? moondog.options.A.FromFloat|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.FromFloat(dtype, max_value, p, ...) end

---@class moondog.options.A.GaussNoise
---@field [integer] any
---@field std_range? number|number[] # the deviation, as a share of white
---@field mean_range? number|number[] # the mean, as a share of white
---@field per_channel? boolean # each channel gets its own
---@field noise_scale_factor? number # it is made at this share of the size, and enlarged
---@field p? number # the chance that it acts

--- Adds Gaussian noise.
---
--- `A.GaussNoise { p = 1 }`
---@param std_range? moondog.options.A.GaussNoise|number|number[] # the deviation, as a share of white (default { 0.2, 0.44 })
---@param mean_range? moondog.options.A.GaussNoise|number|number[] # the mean, as a share of white (default { 0, 0 })
---@param per_channel? moondog.options.A.GaussNoise|boolean # each channel gets its own (default true)
---@param noise_scale_factor? moondog.options.A.GaussNoise|number # it is made at this share of the size, and enlarged (default 1)
---@param p? moondog.options.A.GaussNoise|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.GaussNoise(std_range, mean_range, per_channel, noise_scale_factor, p, ...) end

---@class moondog.options.A.GaussianBlur
---@field [integer] any
---@field blur_limit? integer|integer[] # the kernel's size, or x for 0 to x. An even one goes up by 1, and 0 follows the deviation
---@field sigma_limit? number|number[] # the deviation, or x for 0 to x. 0 takes one that suits the size
---@field p? number # the chance that it acts

--- Blurs with a Gaussian of a random size and deviation.
---
--- `A.GaussianBlur { sigma_limit = { 1.5, 3 }, p = 1 }`
---@param blur_limit? moondog.options.A.GaussianBlur|integer|integer[] # the kernel's size, or x for 0 to x. An even one goes up by 1, and 0 follows the deviation (default 0)
---@param sigma_limit? moondog.options.A.GaussianBlur|number|number[] # the deviation, or x for 0 to x. 0 takes one that suits the size (default { 0.5, 3 })
---@param p? moondog.options.A.GaussianBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.GaussianBlur(blur_limit, sigma_limit, p, ...) end

---@class moondog.options.A.GlassBlur
---@field [integer] any
---@field sigma? number # the deviation of the blurs
---@field max_delta? integer # how many pixels one round moves a pixel, at most
---@field iterations? integer # the number of rounds
---@field mode? "fast"|"exact" # "exact" moves pixels in turn, which makes coarser grains
---@field p? number # the chance that it acts

--- Scatters pixels between two blurs, as frosted glass does.
---
--- `A.GlassBlur { p = 1 }`
---@param sigma? moondog.options.A.GlassBlur|number # the deviation of the blurs (default 0.7)
---@param max_delta? moondog.options.A.GlassBlur|integer # how many pixels one round moves a pixel, at most (default 4)
---@param iterations? moondog.options.A.GlassBlur|integer # the number of rounds (default 2)
---@param mode? moondog.options.A.GlassBlur|"fast"|"exact" # "exact" moves pixels in turn, which makes coarser grains (default "fast")
---@param p? moondog.options.A.GlassBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.GlassBlur(sigma, max_delta, iterations, mode, p, ...) end

---@class moondog.options.A.GridDistortion
---@field [integer] any
---@field num_steps? integer # the cells along each side
---@field distort_limit? number|number[] # the range of how much more than itself a cell shows
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field normalized? boolean # keeps the picture's edges where they are
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field keypoint_remapping_method? "mask"|"direct" # makes no difference: points go where their pixels went
---@field p? number # the chance that it acts
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes

--- Stretches and squeezes the columns and rows of a grid.
---
--- `A.GridDistortion { distort_limit = 0.6, p = 1 }`
---@param num_steps? moondog.options.A.GridDistortion|integer # the cells along each side (default 5)
---@param distort_limit? moondog.options.A.GridDistortion|number|number[] # the range of how much more than itself a cell shows (default 0.3)
---@param interpolation? moondog.options.A.GridDistortion|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param normalized? moondog.options.A.GridDistortion|boolean # keeps the picture's edges where they are (default true)
---@param mask_interpolation? moondog.options.A.GridDistortion|integer|string # masks always take the nearest pixel (default "nearest")
---@param keypoint_remapping_method? moondog.options.A.GridDistortion|"mask"|"direct" # makes no difference: points go where their pixels went (default "mask")
---@param p? moondog.options.A.GridDistortion|number # the chance that it acts (default 0.5)
---@param border_mode? moondog.options.A.GridDistortion|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.GridDistortion|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.GridDistortion|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param ... any
---@return moondog.Transform
function A.GridDistortion(num_steps, distort_limit, interpolation, normalized, mask_interpolation, keypoint_remapping_method, p, border_mode, fill, fill_mask, ...) end

---@class moondog.options.A.GridDropout
---@field [integer] any
---@field ratio? number # a hole's sides, as a share of its cell's
---@field random_offset? boolean # each hole lies at a random place in its cell
---@field unit_size_range? integer|integer[] # a cell's side in pixels, from the first to below the second; cells grow to fill the picture
---@field holes_number_xy? integer[] # in place of `unit_size_range`, the cells down and across: Albumentations takes them in that order
---@field shift_xy? integer[] # without `random_offset`, how far right and down of its cell's corner a hole lies
---@field fill? number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole
---@field fill_mask? number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@field p? number # the chance that it acts

--- Cuts a hole in each cell of a grid, by default of about 10 x 10. Labels fare as under `CoarseDropout`.
---
--- `A.GridDropout { p = 1 }`
---@param ratio? moondog.options.A.GridDropout|number # a hole's sides, as a share of its cell's (default 0.5)
---@param random_offset? moondog.options.A.GridDropout|boolean # each hole lies at a random place in its cell (default true)
---@param unit_size_range? moondog.options.A.GridDropout|integer|integer[] # a cell's side in pixels, from the first to below the second; cells grow to fill the picture
---@param holes_number_xy? moondog.options.A.GridDropout|integer[] # in place of `unit_size_range`, the cells down and across: Albumentations takes them in that order
---@param shift_xy? moondog.options.A.GridDropout|integer[] # without `random_offset`, how far right and down of its cell's corner a hole lies (default { 0, 0 })
---@param fill? moondog.options.A.GridDropout|number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole (default 0)
---@param fill_mask? moondog.options.A.GridDropout|number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@param p? moondog.options.A.GridDropout|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.GridDropout(ratio, random_offset, unit_size_range, holes_number_xy, shift_xy, fill, fill_mask, p, ...) end

---@class moondog.options.A.GridElasticDeform
---@field [integer] any
---@field num_grid_xy? integer[] # the cells across and down
---@field magnitude? integer # the most pixels that a corner moves along each axis
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field p? number # the chance that it acts

--- Moves the inner corners of a grid at random. The picture's edge stays where it is.
---
--- `A.GridElasticDeform({ 4, 4 }, 8)`
---@param num_grid_xy moondog.options.A.GridElasticDeform|integer[] # the cells across and down
---@param magnitude? moondog.options.A.GridElasticDeform|integer # the most pixels that a corner moves along each axis
---@param interpolation? moondog.options.A.GridElasticDeform|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.GridElasticDeform|integer|string # masks always take the nearest pixel (default "nearest")
---@param p? moondog.options.A.GridElasticDeform|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.GridElasticDeform(num_grid_xy, magnitude, interpolation, mask_interpolation, p, ...) end

---@class moondog.options.A.HEStain
---@field [integer] any
---@field method? "random_preset"|"preset"|"vahadane"|"macenko" # the stains' colours: any preset, a given one, or an estimate from the picture
---@field preset? "ruifrok"|"macenko"|"standard"|"high_contrast"|"h_heavy"|"e_heavy"|"dark"|"light" # for "preset", and for a picture without two stains to estimate; "standard" by default
---@field intensity_scale_range? number|number[] # the factor of each stain's amount
---@field intensity_shift_range? number|number[] # what is then added to it
---@field augment_background? boolean # also stains what is brighter than 0.85 of white
---@field p? number # the chance that it acts

--- Parts a tissue slide into haematoxylin and eosin, and changes the amount of each. Other colours are lost.
---
--- `A.HEStain { p = 1 }`
---@param method? moondog.options.A.HEStain|"random_preset"|"preset"|"vahadane"|"macenko" # the stains' colours: any preset, a given one, or an estimate from the picture (default "random_preset")
---@param preset? moondog.options.A.HEStain|"ruifrok"|"macenko"|"standard"|"high_contrast"|"h_heavy"|"e_heavy"|"dark"|"light" # for "preset", and for a picture without two stains to estimate; "standard" by default
---@param intensity_scale_range? moondog.options.A.HEStain|number|number[] # the factor of each stain's amount (default { 0.7, 1.3 })
---@param intensity_shift_range? moondog.options.A.HEStain|number|number[] # what is then added to it (default { -0.2, 0.2 })
---@param augment_background? moondog.options.A.HEStain|boolean # also stains what is brighter than 0.85 of white (default false)
---@param p? moondog.options.A.HEStain|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.HEStain(method, preset, intensity_scale_range, intensity_shift_range, augment_background, p, ...) end

---@class moondog.options.A.HistogramMatching
---@field [integer] any
---@field reference_images? any[] # pictures, paths or what `read_fn` takes, of which one is drawn
---@field blend_ratio? number|number[] # the share of the change that is made
---@field read_fn? moondog.Callable # makes a picture of one of those; by default paths are read
---@field metadata_key? string # a list of pictures or paths under this key of the sample takes the place of `reference_images`
---@field p? number # the chance that it acts

--- Gives each channel the histogram of a reference picture.
---
--- `A.HistogramMatching { reference_images = { F.adjust_gamma(image, 3) }, p = 1 }`
---@param reference_images? moondog.options.A.HistogramMatching|any[] # pictures, paths or what `read_fn` takes, of which one is drawn
---@param blend_ratio? moondog.options.A.HistogramMatching|number|number[] # the share of the change that is made (default { 0.5, 1 })
---@param read_fn? moondog.options.A.HistogramMatching|moondog.Callable # makes a picture of one of those; by default paths are read
---@param metadata_key? moondog.options.A.HistogramMatching|string # a list of pictures or paths under this key of the sample takes the place of `reference_images` (default "hm_metadata")
---@param p? moondog.options.A.HistogramMatching|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.HistogramMatching(reference_images, blend_ratio, read_fn, metadata_key, p, ...) end

---@class moondog.options.A.HorizontalFlip
---@field [integer] any
---@field p? number # the chance that it acts

--- Mirrors left to right.
---
--- `A.HorizontalFlip { p = 1 }`
---@param p? moondog.options.A.HorizontalFlip|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.HorizontalFlip(p, ...) end

---@class moondog.options.A.HueSaturationValue
---@field [integer] any
---@field hue_shift_limit? number|number[] # the offset of hue, in steps of 2 degrees: a range, or a number x for -x to x
---@field sat_shift_limit? number|number[] # the offset of saturation, in levels: a range, or a number x for -x to x
---@field val_shift_limit? number|number[] # the offset of value, in levels: a range, or a number x for -x to x
---@field p? number # the chance that it acts

--- Adds random offsets to hue, saturation and value, by chance.
---
--- `A.HueSaturationValue(10, 40, 20, { p = 1 })`
---@param hue_shift_limit? moondog.options.A.HueSaturationValue|number|number[] # the offset of hue, in steps of 2 degrees: a range, or a number x for -x to x (default { -20, 20 })
---@param sat_shift_limit? moondog.options.A.HueSaturationValue|number|number[] # the offset of saturation, in levels: a range, or a number x for -x to x (default { -30, 30 })
---@param val_shift_limit? moondog.options.A.HueSaturationValue|number|number[] # the offset of value, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param p? moondog.options.A.HueSaturationValue|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.HueSaturationValue(hue_shift_limit, sat_shift_limit, val_shift_limit, p, ...) end

---@class moondog.options.A.ISONoise
---@field [integer] any
---@field color_shift? number|number[] # times the intensity, the deviation of hue in degrees
---@field intensity? number|number[] # how common the specks are, and how far towards white
---@field p? number # the chance that it acts

--- Adds bright specks and a jitter of hue, as a high ISO setting does. Flat pictures get fewer specks.
---
--- `A.ISONoise { intensity = { 0.4, 0.6 }, p = 1 }`
---@param color_shift? moondog.options.A.ISONoise|number|number[] # times the intensity, the deviation of hue in degrees (default { 0.01, 0.05 })
---@param intensity? moondog.options.A.ISONoise|number|number[] # how common the specks are, and how far towards white (default { 0.1, 0.5 })
---@param p? moondog.options.A.ISONoise|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ISONoise(color_shift, intensity, p, ...) end

---@class moondog.options.A.Illumination
---@field [integer] any
---@field mode? "linear"|"corner"|"gaussian" # a ramp, a fall with the distance, or a spot
---@field intensity_range? number|number[] # the strength, as a share of the brightness
---@field effect_type? "both"|"brighten"|"darken" # the sign of the change
---@field angle_range? number|number[] # of the ramp, in degrees: 0 is to the right, and 90 down
---@field center_range? number|number[] # of the spot, as a share of each side
---@field sigma_range? number|number[] # of the spot, as a share of the longer side
---@field p? number # the chance that it acts

--- Lights the picture unevenly: along a ramp, from a corner, or in a spot.
---
--- `A.Illumination { intensity_range = { 0.2, 0.2 }, angle_range = { 190, 220 }, p = 1 }`
---@param mode? moondog.options.A.Illumination|"linear"|"corner"|"gaussian" # a ramp, a fall with the distance, or a spot (default "linear")
---@param intensity_range? moondog.options.A.Illumination|number|number[] # the strength, as a share of the brightness (default { 0.01, 0.2 })
---@param effect_type? moondog.options.A.Illumination|"both"|"brighten"|"darken" # the sign of the change (default "both")
---@param angle_range? moondog.options.A.Illumination|number|number[] # of the ramp, in degrees: 0 is to the right, and 90 down (default { 0, 360 })
---@param center_range? moondog.options.A.Illumination|number|number[] # of the spot, as a share of each side (default { 0.1, 0.9 })
---@param sigma_range? moondog.options.A.Illumination|number|number[] # of the spot, as a share of the longer side (default { 0.2, 1 })
---@param p? moondog.options.A.Illumination|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Illumination(mode, intensity_range, effect_type, angle_range, center_range, sigma_range, p, ...) end

---@class moondog.options.A.ImageCompression
---@field [integer] any
---@field compression_type? "jpeg"|"webp" # "webp" is refused, since moondog has no encoder of it
---@field quality_range? integer|integer[] # from 1, the coarsest, to 100
---@field p? number # the chance that it acts

--- Compresses as JPEG at a random quality, and decodes again.
---
--- `A.ImageCompression { quality_range = { 5, 15 }, p = 1 }`
---@param compression_type? moondog.options.A.ImageCompression|"jpeg"|"webp" # "webp" is refused, since moondog has no encoder of it (default "jpeg")
---@param quality_range? moondog.options.A.ImageCompression|integer|integer[] # from 1, the coarsest, to 100 (default { 99, 100 })
---@param p? moondog.options.A.ImageCompression|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ImageCompression(compression_type, quality_range, p, ...) end

---@class moondog.options.A.InvertImg
---@field [integer] any
---@field p? number # the chance that it acts

--- Gives the negative.
---
--- `A.InvertImg { p = 1 }`
---@param p? moondog.options.A.InvertImg|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.InvertImg(p, ...) end

---@class moondog.options.A.KeypointParams
---@field format? "xy"|"yx"|"xya"|"xys"|"xyas"|"xysa"|"xyz" # the columns of plain `keypoints`, of which `a` is an angle and `s` a scale
---@field label_fields? string|string[] # the keys of further lists that have an entry for each row
---@field remove_invisible? boolean # drops loose points off the canvas or in holes
---@field angle_in_degrees? boolean # and not in radians
---@field check_each_transform? boolean # judges after each step, not once

--- Tells `A.Compose` how plain points are written, and whether to drop those that are not seen.
---
--- `A.KeypointParams("xy", { remove_invisible = false })`
---@param format moondog.options.A.KeypointParams|"xy"|"yx"|"xya"|"xys"|"xyas"|"xysa"|"xyz" # the columns of plain `keypoints`, of which `a` is an angle and `s` a scale
---@param label_fields? moondog.options.A.KeypointParams|string|string[] # the keys of further lists that have an entry for each row
---@param remove_invisible? moondog.options.A.KeypointParams|boolean # drops loose points off the canvas or in holes (default true)
---@param angle_in_degrees? moondog.options.A.KeypointParams|boolean # and not in radians (default true)
---@param check_each_transform? moondog.options.A.KeypointParams|boolean # judges after each step, not once (default true)
---@param ... any
---@return table
function A.KeypointParams(format, label_fields, remove_invisible, angle_in_degrees, check_each_transform, ...) end

---@class moondog.options.A.Lambda
---@field [integer] any
---@field image? moondog.Callable # is given each picture, and returns what takes its place
---@field mask? moondog.Callable # the same for each Mask
---@field keypoints? moondog.Callable # the same for KeyPoints
---@field bboxes? moondog.Callable # the same for BoundingBoxes
---@field name? string # is shown when the pipeline is printed
---@field p? number # the chance that it acts

--- Applies a function to each picture, mask, list of points or list of boxes.
---
--- `A.Lambda { image = F.invert }`
---@param image? moondog.options.A.Lambda|moondog.Callable # is given each picture, and returns what takes its place
---@param mask? moondog.options.A.Lambda|moondog.Callable # the same for each Mask
---@param keypoints? moondog.options.A.Lambda|moondog.Callable # the same for KeyPoints
---@param bboxes? moondog.options.A.Lambda|moondog.Callable # the same for BoundingBoxes
---@param name? moondog.options.A.Lambda|string # is shown when the pipeline is printed
---@param p? moondog.options.A.Lambda|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.Lambda(image, mask, keypoints, bboxes, name, p, ...) end

---@class moondog.options.A.LongestMaxSize
---@field [integer] any
---@field max_size? integer|integer[] # the length, or several to choose from
---@field max_size_hw? (integer|false)[] # in its place, a height and width to fit in; one of them may be `false`
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field area_for_downscale? "image" # takes `A.INTER_AREA` whenever a side shrinks
---@field p? number # the chance that it acts

--- Resizes so that the longer side has a length.
---
--- `A.LongestMaxSize(80)`
---@param max_size? moondog.options.A.LongestMaxSize|integer|integer[] # the length, or several to choose from
---@param max_size_hw? moondog.options.A.LongestMaxSize|(integer|false)[] # in its place, a height and width to fit in; one of them may be `false`
---@param interpolation? moondog.options.A.LongestMaxSize|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.LongestMaxSize|integer|string # masks always take the nearest pixel (default "nearest")
---@param area_for_downscale? moondog.options.A.LongestMaxSize|"image" # takes `A.INTER_AREA` whenever a side shrinks
---@param p? moondog.options.A.LongestMaxSize|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.LongestMaxSize(max_size, max_size_hw, interpolation, mask_interpolation, area_for_downscale, p, ...) end

---@class moondog.options.A.MaskDropout
---@field [integer] any
---@field max_objects? integer|integer[] # how many; one number is the most
---@field fill? number|number[] # one value, or one for each channel
---@field fill_mask? number # their value in semantic masks, while objects' masks get 0
---@field p? number # the chance that it acts

--- Blots out random objects: connected regions of one class in a semantic mask, or else objects' masks. Labels fare as under `CoarseDropout`.
---
--- `A.MaskDropout { max_objects = { 2, 3 }, p = 1 }`
---@param max_objects? moondog.options.A.MaskDropout|integer|integer[] # how many; one number is the most (default 1)
---@param fill? moondog.options.A.MaskDropout|number|number[] # one value, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.MaskDropout|number # their value in semantic masks, while objects' masks get 0 (default 0)
---@param p? moondog.options.A.MaskDropout|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.MaskDropout(max_objects, fill, fill_mask, p, ...) end

---@class moondog.options.A.MedianBlur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field p? number # the chance that it acts

--- Takes the median of a square of a random size, by chance.
---
--- `A.MedianBlur { blur_limit = 5, p = 1 }`
---@param blur_limit? moondog.options.A.MedianBlur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param p? moondog.options.A.MedianBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.MedianBlur(blur_limit, p, ...) end

---@class moondog.options.A.Morphological
---@field [integer] any
---@field scale? integer|integer[] # the elliptic window: the lesser is its width, and the greater its height. One number is a column of that height
---@field operation? "dilation"|"erosion" # whether they grow or shrink
---@field p? number # the chance that it acts

--- Grows or shrinks the bright areas of pictures, and the objects in masks. Boxes follow, and polygons become masks.
---
--- `A.Morphological { scale = { 5, 5 }, p = 1 }`
---@param scale? moondog.options.A.Morphological|integer|integer[] # the elliptic window: the lesser is its width, and the greater its height. One number is a column of that height (default { 2, 3 })
---@param operation? moondog.options.A.Morphological|"dilation"|"erosion" # whether they grow or shrink (default "dilation")
---@param p? moondog.options.A.Morphological|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Morphological(scale, operation, p, ...) end

---@class moondog.options.A.Mosaic
---@field [integer] any
---@field grid_yx? integer|integer[] # the number of rows and columns of cells
---@field target_size? integer|integer[] # the height and width of the result
---@field cell_shape? integer|integer[] # the height and width of a cell
---@field center_range? number|number[] # the window's place, from one end to the other
---@field fit_mode? "cover"|"contain" # whether a picture is cropped or padded to its cell
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field metadata_key? string # the field with a list of other samples; if they are too few, the sample is repeated
---@field p? number # the chance that it acts

--- Lays samples in a grid, and cuts a window from it. The sample itself gets the cell that shows most. The others come from its field `metadata_key`, or else from the data set.
---
--- `A.Mosaic { target_size = 96, cell_shape = 64, p = 1 }`
---@param grid_yx? moondog.options.A.Mosaic|integer|integer[] # the number of rows and columns of cells (default { 2, 2 })
---@param target_size? moondog.options.A.Mosaic|integer|integer[] # the height and width of the result (default 512)
---@param cell_shape? moondog.options.A.Mosaic|integer|integer[] # the height and width of a cell (default 512)
---@param center_range? moondog.options.A.Mosaic|number|number[] # the window's place, from one end to the other (default { 0.3, 0.7 })
---@param fit_mode? moondog.options.A.Mosaic|"cover"|"contain" # whether a picture is cropped or padded to its cell (default "cover")
---@param interpolation? moondog.options.A.Mosaic|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.Mosaic|integer|string # masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.A.Mosaic|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.Mosaic|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param metadata_key? moondog.options.A.Mosaic|string # the field with a list of other samples; if they are too few, the sample is repeated (default "mosaic_metadata")
---@param p? moondog.options.A.Mosaic|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Mosaic(grid_yx, target_size, cell_shape, center_range, fit_mode, interpolation, mask_interpolation, fill, fill_mask, metadata_key, p, ...) end

---@class moondog.options.A.MotionBlur
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field allow_shifted? boolean # lets the line miss the centre, by up to size / 4
---@field angle_range? number[] # the line's angle, in degrees
---@field direction_range? number[] # where the line lies: -1 behind the centre, 0 on both sides, and 1 ahead
---@field p? number # the chance that it acts

--- Blurs along a random line, as a moving camera does, by chance.
---
--- `A.MotionBlur { blur_limit = { 5, 9 }, p = 1 }`
---@param blur_limit? moondog.options.A.MotionBlur|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param allow_shifted? moondog.options.A.MotionBlur|boolean # lets the line miss the centre, by up to size / 4 (default true)
---@param angle_range? moondog.options.A.MotionBlur|number[] # the line's angle, in degrees (default { 0, 360 })
---@param direction_range? moondog.options.A.MotionBlur|number[] # where the line lies: -1 behind the centre, 0 on both sides, and 1 ahead (default { -1, 1 })
---@param p? moondog.options.A.MotionBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.MotionBlur(blur_limit, allow_shifted, angle_range, direction_range, p, ...) end

---@class moondog.options.A.MultiplicativeNoise
---@field [integer] any
---@field multiplier? number|number[] # the factor
---@field per_channel? boolean # each channel gets its own
---@field elementwise? boolean # each pixel gets its own
---@field p? number # the chance that it acts

--- Multiplies by random factors.
---
--- `A.MultiplicativeNoise { multiplier = { 0.6, 1.4 }, elementwise = true, p = 1 }`
---@param multiplier? moondog.options.A.MultiplicativeNoise|number|number[] # the factor (default { 0.9, 1.1 })
---@param per_channel? moondog.options.A.MultiplicativeNoise|boolean # each channel gets its own (default false)
---@param elementwise? moondog.options.A.MultiplicativeNoise|boolean # each pixel gets its own (default false)
---@param p? moondog.options.A.MultiplicativeNoise|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.MultiplicativeNoise(multiplier, per_channel, elementwise, p, ...) end

---@class moondog.options.A.NoOp
---@field [integer] any
---@field p? number # the chance that it acts

--- Changes nothing.
---
--- `A.NoOp()`
---@param p? moondog.options.A.NoOp|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.NoOp(p, ...) end

---@class moondog.options.A.Normalize
---@field [integer] any
---@field mean? number|number[] # one, or one for each channel
---@field std? number|number[] # the deviation, in the same way
---@field max_pixel_value? number # divides the values first; 1 suits floats from 0 to 1
---@field normalization? "standard"|"image"|"image_per_channel"|"min_max"|"min_max_per_channel" # "standard" uses the three above, "image" the mean and deviation of the picture, and "min_max" its extremes
---@field p? number # the chance that it acts

--- Subtracts a mean and divides by a deviation: given ones, or the picture's own. Gives plain tensors. Like `T.ToModelInput`, it is left out where the output is pictures, as under `moondog run` and `preview`.
---
--- `A.Normalize()`
---@param mean? moondog.options.A.Normalize|number|number[] # one, or one for each channel (default { 0.485, 0.456, 0.406 })
---@param std? moondog.options.A.Normalize|number|number[] # the deviation, in the same way (default { 0.229, 0.224, 0.225 })
---@param max_pixel_value? moondog.options.A.Normalize|number # divides the values first; 1 suits floats from 0 to 1 (default 255)
---@param normalization? moondog.options.A.Normalize|"standard"|"image"|"image_per_channel"|"min_max"|"min_max_per_channel" # "standard" uses the three above, "image" the mean and deviation of the picture, and "min_max" its extremes (default "standard")
---@param p? moondog.options.A.Normalize|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.Normalize(mean, std, max_pixel_value, normalization, p, ...) end

---@class moondog.options.A.OneOf
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions
---@field p? number # the chance that it acts

--- Runs one of its steps. Their `p` are weights, and the one that is chosen always acts.
---
--- `A.OneOf { A.Blur { p = 0.3 }, A.GaussNoise { p = 0.1 }, p = 1 }`
---@param transforms? moondog.options.A.OneOf|moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions (default {})
---@param p? moondog.options.A.OneOf|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.OneOf(transforms, p, ...) end

---@class moondog.options.A.OneOrOther
---@field [integer] any
---@field first? moondog.Callable # a step
---@field second? moondog.Callable # the other step
---@field transforms? moondog.Callable[] # in their place, a list of both
---@field p? number # the chance of the first

--- Runs its first step with the chance `p`, and else its second. The one that is chosen always acts.
---
--- `A.OneOrOther(A.HorizontalFlip(), A.VerticalFlip())`
---@param first? moondog.options.A.OneOrOther|moondog.Callable # a step
---@param second? moondog.options.A.OneOrOther|moondog.Callable # the other step
---@param transforms? moondog.options.A.OneOrOther|moondog.Callable[] # in their place, a list of both
---@param p? moondog.options.A.OneOrOther|number # the chance of the first (default 0.5)
---@param ... any
---@return moondog.Transform
function A.OneOrOther(first, second, transforms, p, ...) end

---@class moondog.options.A.OpticalDistortion
---@field [integer] any
---@field distort_limit? number|number[] # the range of the coefficient; above 0 gives a barrel
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field mode? "camera"|"fisheye" # the model of the lens
---@field keypoint_remapping_method? "mask"|"direct" # makes no difference: points go where their pixels went
---@field p? number # the chance that it acts
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes

--- Bends the picture as a lens does, into a barrel or a cushion.
---
--- `A.OpticalDistortion { distort_limit = { 0.4, 0.6 }, p = 1 }`
---@param distort_limit? moondog.options.A.OpticalDistortion|number|number[] # the range of the coefficient; above 0 gives a barrel (default 0.05)
---@param interpolation? moondog.options.A.OpticalDistortion|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.OpticalDistortion|integer|string # masks always take the nearest pixel (default "nearest")
---@param mode? moondog.options.A.OpticalDistortion|"camera"|"fisheye" # the model of the lens (default "camera")
---@param keypoint_remapping_method? moondog.options.A.OpticalDistortion|"mask"|"direct" # makes no difference: points go where their pixels went (default "mask")
---@param p? moondog.options.A.OpticalDistortion|number # the chance that it acts (default 0.5)
---@param border_mode? moondog.options.A.OpticalDistortion|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.OpticalDistortion|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.OpticalDistortion|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param ... any
---@return moondog.Transform
function A.OpticalDistortion(distort_limit, interpolation, mask_interpolation, mode, keypoint_remapping_method, p, border_mode, fill, fill_mask, ...) end

---@class moondog.options.A.OverlayElements
---@field [integer] any
---@field metadata_key? string # holds one such table, or a list
---@field p? number # the chance that it acts

--- Pastes the pictures that the sample has under a key. Each is a table with an `image`, and perhaps a `mask` of its shape, a `bbox` in shares of the picture, and a `mask_id` for semantic masks. Other labels stay.
---
--- `A.OverlayElements { p = 1 }`
---@param metadata_key? moondog.options.A.OverlayElements|string # holds one such table, or a list (default "overlay_metadata")
---@param p? moondog.options.A.OverlayElements|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.OverlayElements(metadata_key, p, ...) end

---@class moondog.options.A.Pad
---@field [integer] any
---@field padding? integer|integer[] # its width: one for all sides, `{ x, y }`, or `{ left, top, right, bottom }`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field p? number # the chance that it acts

--- Adds a border.
---
--- `A.Pad { padding = 20, border_mode = A.BORDER_REFLECT_101 }`
---@param padding? moondog.options.A.Pad|integer|integer[] # its width: one for all sides, `{ x, y }`, or `{ left, top, right, bottom }` (default 0)
---@param fill? moondog.options.A.Pad|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.Pad|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param border_mode? moondog.options.A.Pad|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param p? moondog.options.A.Pad|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.Pad(padding, fill, fill_mask, border_mode, p, ...) end

---@class moondog.options.A.PadIfNeeded
---@field [integer] any
---@field min_height? integer|false # the least height, without a divisor
---@field min_width? integer|false # the least width, without a divisor
---@field pad_height_divisor? integer # what the height becomes a multiple of
---@field pad_width_divisor? integer # what the width becomes a multiple of
---@field position? "center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Pads a picture that is smaller than a size, or whose sides are no multiples of a number.
---
--- `A.PadIfNeeded(200, 200)`
---@param min_height? moondog.options.A.PadIfNeeded|integer|false # the least height, without a divisor (default 1024)
---@param min_width? moondog.options.A.PadIfNeeded|integer|false # the least width, without a divisor (default 1024)
---@param pad_height_divisor? moondog.options.A.PadIfNeeded|integer # what the height becomes a multiple of
---@param pad_width_divisor? moondog.options.A.PadIfNeeded|integer # what the width becomes a multiple of
---@param position? moondog.options.A.PadIfNeeded|"center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes (default "center")
---@param border_mode? moondog.options.A.PadIfNeeded|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.PadIfNeeded|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.PadIfNeeded|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.PadIfNeeded|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.PadIfNeeded(min_height, min_width, pad_height_divisor, pad_width_divisor, position, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.Perspective
---@field [integer] any
---@field scale? number|number[] # the range of the deviation of the corners, as a share of the sides
---@field keep_size? boolean # scales the result to the size of the input
---@field fit_output? boolean # shows all of the picture, and a border around it
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Moves each corner inwards at random, and straightens what lies between them.
---
--- `A.Perspective { scale = { 0.1, 0.15 }, fit_output = true, p = 1 }`
---@param scale? moondog.options.A.Perspective|number|number[] # the range of the deviation of the corners, as a share of the sides (default { 0.05, 0.1 })
---@param keep_size? moondog.options.A.Perspective|boolean # scales the result to the size of the input (default true)
---@param fit_output? moondog.options.A.Perspective|boolean # shows all of the picture, and a border around it (default false)
---@param interpolation? moondog.options.A.Perspective|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.Perspective|integer|string # masks always take the nearest pixel (default "nearest")
---@param border_mode? moondog.options.A.Perspective|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.Perspective|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.Perspective|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.Perspective|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Perspective(scale, keep_size, fit_output, interpolation, mask_interpolation, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.PiecewiseAffine
---@field [integer] any
---@field scale? number|number[] # the range of three deviations of a point's shift, as a share of the shorter side
---@field nb_rows? integer|integer[] # the range of the rows of points
---@field nb_cols? integer|integer[] # the range of the columns of points
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field absolute_scale? boolean # `scale` is in pixels
---@field keypoint_remapping_method? "mask"|"direct" # makes no difference: points go where their pixels went
---@field p? number # the chance that it acts
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes

--- Makes the picture bulge around the points of a grid, and moves those at random.
---
--- `A.PiecewiseAffine { p = 1 }`
---@param scale? moondog.options.A.PiecewiseAffine|number|number[] # the range of three deviations of a point's shift, as a share of the shorter side (default { 0.03, 0.05 })
---@param nb_rows? moondog.options.A.PiecewiseAffine|integer|integer[] # the range of the rows of points (default { 4, 4 })
---@param nb_cols? moondog.options.A.PiecewiseAffine|integer|integer[] # the range of the columns of points (default { 4, 4 })
---@param interpolation? moondog.options.A.PiecewiseAffine|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.PiecewiseAffine|integer|string # masks always take the nearest pixel (default "nearest")
---@param absolute_scale? moondog.options.A.PiecewiseAffine|boolean # `scale` is in pixels (default false)
---@param keypoint_remapping_method? moondog.options.A.PiecewiseAffine|"mask"|"direct" # makes no difference: points go where their pixels went (default "mask")
---@param p? moondog.options.A.PiecewiseAffine|number # the chance that it acts (default 0.5)
---@param border_mode? moondog.options.A.PiecewiseAffine|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.PiecewiseAffine|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.PiecewiseAffine|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param ... any
---@return moondog.Transform
function A.PiecewiseAffine(scale, nb_rows, nb_cols, interpolation, mask_interpolation, absolute_scale, keypoint_remapping_method, p, border_mode, fill, fill_mask, ...) end

---@class moondog.options.A.PixelDistributionAdaptation
---@field [integer] any
---@field reference_images? any[] # pictures, paths or what `read_fn` takes, of which one is drawn
---@field blend_ratio? number|number[] # the share of the change that is made
---@field read_fn? moondog.Callable # makes a picture of one of those; by default paths are read
---@field transform_type? "pca"|"standard"|"minmax" # what is matched: the mean and the principal axes, each channel's mean and deviation, or its extremes
---@field metadata_key? string # a list of pictures or paths under this key of the sample takes the place of `reference_images`
---@field p? number # the chance that it acts

--- Moves the cloud of a picture's colours onto that of a reference picture.
---
--- `A.PixelDistributionAdaptation { reference_images = { F.adjust_gamma(image, 3) }, p = 1 }`
---@param reference_images? moondog.options.A.PixelDistributionAdaptation|any[] # pictures, paths or what `read_fn` takes, of which one is drawn
---@param blend_ratio? moondog.options.A.PixelDistributionAdaptation|number|number[] # the share of the change that is made (default { 0.25, 1 })
---@param read_fn? moondog.options.A.PixelDistributionAdaptation|moondog.Callable # makes a picture of one of those; by default paths are read
---@param transform_type? moondog.options.A.PixelDistributionAdaptation|"pca"|"standard"|"minmax" # what is matched: the mean and the principal axes, each channel's mean and deviation, or its extremes (default "pca")
---@param metadata_key? moondog.options.A.PixelDistributionAdaptation|string # a list of pictures or paths under this key of the sample takes the place of `reference_images` (default "pda_metadata")
---@param p? moondog.options.A.PixelDistributionAdaptation|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.PixelDistributionAdaptation(reference_images, blend_ratio, read_fn, transform_type, metadata_key, p, ...) end

---@class moondog.options.A.PixelDropout
---@field [integer] any
---@field dropout_prob? number # the chance for each pixel
---@field per_channel? boolean # each channel drops pixels of its own
---@field drop_value? number|number[]|false # one value, one for each channel, or `false` for a random colour
---@field mask_drop_value? number|number[] # their value in semantic masks, while objects' masks get 0; by default masks stay. With `per_channel`, masks follow the first channel
---@field p? number # the chance that it acts

--- Overwrites random single pixels. Boxes and points stay as they are.
---
--- `A.PixelDropout { dropout_prob = 0.1, p = 1 }`
---@param dropout_prob? moondog.options.A.PixelDropout|number # the chance for each pixel (default 0.01)
---@param per_channel? moondog.options.A.PixelDropout|boolean # each channel drops pixels of its own (default false)
---@param drop_value? moondog.options.A.PixelDropout|number|number[]|false # one value, one for each channel, or `false` for a random colour (default 0)
---@param mask_drop_value? moondog.options.A.PixelDropout|number|number[] # their value in semantic masks, while objects' masks get 0; by default masks stay. With `per_channel`, masks follow the first channel
---@param p? moondog.options.A.PixelDropout|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.PixelDropout(dropout_prob, per_channel, drop_value, mask_drop_value, p, ...) end

---@class moondog.options.A.PlanckianJitter
---@field [integer] any
---@field mode? "blackbody"|"cied" # the light of a glowing body, or CIE's daylight
---@field temperature_limit? integer[] # in kelvin, around 6000; by default 3000 to 15000, and from 4000 for "cied"
---@field sampling_method? "uniform"|"gaussian" # how the distance from 6000 K is drawn
---@field p? number # the chance that it acts

--- Tints the picture as light of a random colour temperature would.
---
--- `A.PlanckianJitter { p = 1 }`
---@param mode? moondog.options.A.PlanckianJitter|"blackbody"|"cied" # the light of a glowing body, or CIE's daylight (default "blackbody")
---@param temperature_limit? moondog.options.A.PlanckianJitter|integer[] # in kelvin, around 6000; by default 3000 to 15000, and from 4000 for "cied"
---@param sampling_method? moondog.options.A.PlanckianJitter|"uniform"|"gaussian" # how the distance from 6000 K is drawn (default "uniform")
---@param p? moondog.options.A.PlanckianJitter|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.PlanckianJitter(mode, temperature_limit, sampling_method, p, ...) end

---@class moondog.options.A.PlasmaBrightnessContrast
---@field [integer] any
---@field brightness_range? number|number[] # the greatest offset, as a share of white
---@field contrast_range? number|number[] # the greatest gain less 1
---@field plasma_size? integer # the most points along a side of the pattern, which is enlarged for a greater picture
---@field roughness? number # the strength of each finer scale against the last: 0.5 gives clouds, and 1 or more gives grain
---@field p? number # the chance that it acts

--- Changes brightness and contrast by amounts that follow a fractal pattern.
---
--- `A.PlasmaBrightnessContrast { brightness_range = { 0.4, 0.5 }, roughness = 0.5, p = 1 }`
---@param brightness_range? moondog.options.A.PlasmaBrightnessContrast|number|number[] # the greatest offset, as a share of white (default { -0.3, 0.3 })
---@param contrast_range? moondog.options.A.PlasmaBrightnessContrast|number|number[] # the greatest gain less 1 (default { -0.3, 0.3 })
---@param plasma_size? moondog.options.A.PlasmaBrightnessContrast|integer # the most points along a side of the pattern, which is enlarged for a greater picture (default 256)
---@param roughness? moondog.options.A.PlasmaBrightnessContrast|number # the strength of each finer scale against the last: 0.5 gives clouds, and 1 or more gives grain (default 3)
---@param p? moondog.options.A.PlasmaBrightnessContrast|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.PlasmaBrightnessContrast(brightness_range, contrast_range, plasma_size, roughness, p, ...) end

---@class moondog.options.A.PlasmaShadow
---@field [integer] any
---@field shadow_intensity_range? number|number[] # the most light that it takes
---@field plasma_size? integer # the most points along a side of the pattern, which is enlarged for a greater picture
---@field roughness? number # the strength of each finer scale against the last: 0.5 gives clouds, and 1 or more gives grain
---@field p? number # the chance that it acts

--- Darkens the picture in a fractal pattern.
---
--- `A.PlasmaShadow { roughness = 0.5, p = 1 }`
---@param shadow_intensity_range? moondog.options.A.PlasmaShadow|number|number[] # the most light that it takes (default { 0.3, 0.7 })
---@param plasma_size? moondog.options.A.PlasmaShadow|integer # the most points along a side of the pattern, which is enlarged for a greater picture (default 256)
---@param roughness? moondog.options.A.PlasmaShadow|number # the strength of each finer scale against the last: 0.5 gives clouds, and 1 or more gives grain (default 3)
---@param p? moondog.options.A.PlasmaShadow|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.PlasmaShadow(shadow_intensity_range, plasma_size, roughness, p, ...) end

---@class moondog.options.A.Posterize
---@field [integer] any
---@field num_bits? integer|integer[]|integer[][] # the bits to keep: a number, a range, or one for each channel
---@field p? number # the chance that it acts

--- Reduces each channel to a few levels.
---
--- `A.Posterize { num_bits = 2, p = 1 }`
---@param num_bits? moondog.options.A.Posterize|integer|integer[]|integer[][] # the bits to keep: a number, a range, or one for each channel (default 4)
---@param p? moondog.options.A.Posterize|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Posterize(num_bits, p, ...) end

---@class moondog.options.A.RGBShift
---@field [integer] any
---@field r_shift_limit? number|number[] # the offset of red, in levels: a range, or a number x for -x to x
---@field g_shift_limit? number|number[] # the offset of green, in levels: a range, or a number x for -x to x
---@field b_shift_limit? number|number[] # the offset of blue, in levels: a range, or a number x for -x to x
---@field p? number # the chance that it acts

--- Adds a random offset to red, green and blue, by chance. A range within -1 to 1 is in shares of white.
---
--- `A.RGBShift(20, 10, 30, { p = 1 })`
---@param r_shift_limit? moondog.options.A.RGBShift|number|number[] # the offset of red, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param g_shift_limit? moondog.options.A.RGBShift|number|number[] # the offset of green, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param b_shift_limit? moondog.options.A.RGBShift|number|number[] # the offset of blue, in levels: a range, or a number x for -x to x (default { -20, 20 })
---@param p? moondog.options.A.RGBShift|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RGBShift(r_shift_limit, g_shift_limit, b_shift_limit, p, ...) end

---@class moondog.options.A.RandomBrightnessContrast
---@field [integer] any
---@field brightness_limit? number|number[] # the offset, as a share: a range, or a number x for -x to x
---@field contrast_limit? number|number[] # the gain less 1: a range, or a number x for -x to x
---@field brightness_by_max? boolean # the offset is a share of white, and not of the mean
---@field ensure_safe_range? boolean # limits gain and offset so that nothing clips
---@field p? number # the chance that it acts

--- Multiplies all values by a random gain and adds a random offset, by chance.
---
--- `A.RandomBrightnessContrast { brightness_limit = 0.3, p = 1 }`
---@param brightness_limit? moondog.options.A.RandomBrightnessContrast|number|number[] # the offset, as a share: a range, or a number x for -x to x (default { -0.2, 0.2 })
---@param contrast_limit? moondog.options.A.RandomBrightnessContrast|number|number[] # the gain less 1: a range, or a number x for -x to x (default { -0.2, 0.2 })
---@param brightness_by_max? moondog.options.A.RandomBrightnessContrast|boolean # the offset is a share of white, and not of the mean (default true)
---@param ensure_safe_range? moondog.options.A.RandomBrightnessContrast|boolean # limits gain and offset so that nothing clips (default false)
---@param p? moondog.options.A.RandomBrightnessContrast|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomBrightnessContrast(brightness_limit, contrast_limit, brightness_by_max, ensure_safe_range, p, ...) end

---@class moondog.options.A.RandomCrop
---@field [integer] any
---@field height? integer # of the crop
---@field width? integer # of the crop
---@field pad_if_needed? boolean # pads a picture that is too small
---@field pad_position? "center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes then
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Crops at a random place.
---
--- `A.RandomCrop(48, 64)`
---@param height moondog.options.A.RandomCrop|integer # of the crop
---@param width? moondog.options.A.RandomCrop|integer # of the crop
---@param pad_if_needed? moondog.options.A.RandomCrop|boolean # pads a picture that is too small (default false)
---@param pad_position? moondog.options.A.RandomCrop|"center"|"top_left"|"top_right"|"bottom_left"|"bottom_right"|"random" # where the picture goes then (default "center")
---@param border_mode? moondog.options.A.RandomCrop|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.RandomCrop|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.RandomCrop|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.RandomCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomCrop(height, width, pad_if_needed, pad_position, border_mode, fill, fill_mask, p, ...) end

---@class moondog.options.A.RandomCropFromBorders
---@field [integer] any
---@field crop_left? number # the greatest share of the width to cut there
---@field crop_right? number # the greatest share of the width to cut there
---@field crop_top? number # the greatest share of the height to cut there
---@field crop_bottom? number # the greatest share of the height to cut there
---@field p? number # the chance that it acts

--- Cuts a random strip off each side.
---
--- `A.RandomCropFromBorders(0.3, 0.3, 0.3, 0.3)`
---@param crop_left? moondog.options.A.RandomCropFromBorders|number # the greatest share of the width to cut there (default 0.1)
---@param crop_right? moondog.options.A.RandomCropFromBorders|number # the greatest share of the width to cut there (default 0.1)
---@param crop_top? moondog.options.A.RandomCropFromBorders|number # the greatest share of the height to cut there (default 0.1)
---@param crop_bottom? moondog.options.A.RandomCropFromBorders|number # the greatest share of the height to cut there (default 0.1)
---@param p? moondog.options.A.RandomCropFromBorders|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomCropFromBorders(crop_left, crop_right, crop_top, crop_bottom, p, ...) end

---@class moondog.options.A.RandomCropNearBBox
---@field [integer] any
---@field max_part_shift? number|number[] # the greatest shifts, as shares of the box: the lesser up and down, the greater sideways
---@field cropping_bbox_key? string # the field that holds the box
---@field p? number # the chance that it acts

--- Crops to a box that comes with the sample, after shifting each of its edges.
---
--- `A.RandomCropNearBBox { p = 1 }`
---@param max_part_shift? moondog.options.A.RandomCropNearBBox|number|number[] # the greatest shifts, as shares of the box: the lesser up and down, the greater sideways (default { 0, 0.3 })
---@param cropping_bbox_key? moondog.options.A.RandomCropNearBBox|string # the field that holds the box (default "cropping_bbox")
---@param p? moondog.options.A.RandomCropNearBBox|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomCropNearBBox(max_part_shift, cropping_bbox_key, p, ...) end

---@class moondog.options.A.RandomFog
---@field [integer] any
---@field alpha_coef? number # a disc's opacity in the densest fog
---@field fog_coef_range? number|number[] # the density, with which the discs' size and opacity grow
---@field p? number # the chance that it acts

--- Lays many faint white discs over the picture, most of them near its middle, and blurs it.
---
--- `A.RandomFog { p = 1 }`
---@param alpha_coef? moondog.options.A.RandomFog|number # a disc's opacity in the densest fog (default 0.08)
---@param fog_coef_range? moondog.options.A.RandomFog|number|number[] # the density, with which the discs' size and opacity grow (default { 0.3, 1 })
---@param p? moondog.options.A.RandomFog|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomFog(alpha_coef, fog_coef_range, p, ...) end

---@class moondog.options.A.RandomGamma
---@field [integer] any
---@field gamma_limit? number|number[] # the range of the exponent, in percent
---@field p? number # the chance that it acts

--- Raises brightness to a random power, by chance.
---
--- `A.RandomGamma { gamma_limit = { 50, 150 }, p = 1 }`
---@param gamma_limit? moondog.options.A.RandomGamma|number|number[] # the range of the exponent, in percent (default { 80, 120 })
---@param p? moondog.options.A.RandomGamma|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomGamma(gamma_limit, p, ...) end

---@class moondog.options.A.RandomGravel
---@field [integer] any
---@field gravel_roi? number[] # where the patches lie: left, top, right and bottom, as shares of the picture
---@field number_of_patches? integer # how many patches
---@field p? number # the chance that it acts

--- Strews patches of small squares, each of a random lightness.
---
--- `A.RandomGravel { number_of_patches = 30, p = 1 }`
---@param gravel_roi? moondog.options.A.RandomGravel|number[] # where the patches lie: left, top, right and bottom, as shares of the picture (default { 0.1, 0.4, 0.9, 0.9 })
---@param number_of_patches? moondog.options.A.RandomGravel|integer # how many patches (default 2)
---@param p? moondog.options.A.RandomGravel|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomGravel(gravel_roi, number_of_patches, p, ...) end

---@class moondog.options.A.RandomGridShuffle
---@field [integer] any
---@field grid? integer|integer[] # the number of rows and columns of tiles
---@field p? number # the chance that it acts

--- Cuts the picture into a grid of tiles, and shuffles them. The box of an object that is cut encloses all its pieces.
---
--- `A.RandomGridShuffle { p = 1 }`
---@param grid? moondog.options.A.RandomGridShuffle|integer|integer[] # the number of rows and columns of tiles (default { 3, 3 })
---@param p? moondog.options.A.RandomGridShuffle|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomGridShuffle(grid, p, ...) end

---@class moondog.options.A.RandomOrder
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions
---@field n? integer # how many to choose
---@field replace? boolean # a step may be chosen several times
---@field p? number # the chance that it acts

--- Chooses `n` of its steps, and runs them in a random order. Each then acts by its own chance.
---
--- `A.RandomOrder { A.Blur { p = 1 }, A.InvertImg { p = 1 }, A.VerticalFlip { p = 1 }, n = 2 }`
---@param transforms? moondog.options.A.RandomOrder|moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions (default {})
---@param n? moondog.options.A.RandomOrder|integer # how many to choose (default 1)
---@param replace? moondog.options.A.RandomOrder|boolean # a step may be chosen several times (default false)
---@param p? moondog.options.A.RandomOrder|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomOrder(transforms, n, replace, p, ...) end

---@class moondog.options.A.RandomRain
---@field [integer] any
---@field slant_range? number|number[] # how many pixels right of its start a drop ends
---@field drop_length? integer # in rows; by default an eighth of the height
---@field drop_width? integer # in pixels
---@field drop_color? number[] # what a drop adds, in levels of 255
---@field blur_value? integer # the side of the box that blurs the drops
---@field brightness_coefficient? number # multiplies the result
---@field rain_type? "default"|"drizzle"|"heavy"|"torrential" # a drop for each 3 rows, for each 4, for each row, or two for each
---@field p? number # the chance that it acts

--- Adds blurred streaks of rain, and darkens the picture.
---
--- `A.RandomRain { p = 1 }`
---@param slant_range? moondog.options.A.RandomRain|number|number[] # how many pixels right of its start a drop ends (default { -10, 10 })
---@param drop_length? moondog.options.A.RandomRain|integer # in rows; by default an eighth of the height
---@param drop_width? moondog.options.A.RandomRain|integer # in pixels (default 1)
---@param drop_color? moondog.options.A.RandomRain|number[] # what a drop adds, in levels of 255 (default { 200, 200, 200 })
---@param blur_value? moondog.options.A.RandomRain|integer # the side of the box that blurs the drops (default 7)
---@param brightness_coefficient? moondog.options.A.RandomRain|number # multiplies the result (default 0.7)
---@param rain_type? moondog.options.A.RandomRain|"default"|"drizzle"|"heavy"|"torrential" # a drop for each 3 rows, for each 4, for each row, or two for each (default "default")
---@param p? moondog.options.A.RandomRain|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomRain(slant_range, drop_length, drop_width, drop_color, blur_value, brightness_coefficient, rain_type, p, ...) end

---@class moondog.options.A.RandomResizedCrop
---@field [integer] any
---@field size? integer|integer[] # the height and width of the result
---@field scale? number|number[] # the region's share of the area
---@field ratio? number|number[] # the region's width over its height
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field area_for_downscale? "image" # takes `A.INTER_AREA` whenever a side shrinks
---@field p? number # the chance that it acts

--- Crops a region of a random area and shape, and resizes it.
---
--- `A.RandomResizedCrop { size = { 96, 96 } }`
---@param size moondog.options.A.RandomResizedCrop|integer|integer[] # the height and width of the result
---@param scale? moondog.options.A.RandomResizedCrop|number|number[] # the region's share of the area (default { 0.08, 1 })
---@param ratio? moondog.options.A.RandomResizedCrop|number|number[] # the region's width over its height (default { 0.75, 1.33333 })
---@param interpolation? moondog.options.A.RandomResizedCrop|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.RandomResizedCrop|integer|string # masks always take the nearest pixel (default "nearest")
---@param area_for_downscale? moondog.options.A.RandomResizedCrop|"image" # takes `A.INTER_AREA` whenever a side shrinks
---@param p? moondog.options.A.RandomResizedCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomResizedCrop(size, scale, ratio, interpolation, mask_interpolation, area_for_downscale, p, ...) end

---@class moondog.options.A.RandomRotate90
---@field [integer] any
---@field p? number # the chance that it is applied

--- Turns by none to three quarter turns.
---
--- `A.RandomRotate90 { p = 1 }`
---@param p? moondog.options.A.RandomRotate90|number # the chance that it is applied (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomRotate90(p, ...) end

---@class moondog.options.A.RandomScale
---@field [integer] any
---@field scale_limit? number|number[] # the factor, less 1
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field area_for_downscale? "image" # takes `A.INTER_AREA` whenever a side shrinks
---@field p? number # the chance that it acts

--- Resizes by a random factor, which is the same for both sides.
---
--- `A.RandomScale { scale_limit = { -0.5, -0.2 }, p = 1 }`
---@param scale_limit? moondog.options.A.RandomScale|number|number[] # the factor, less 1 (default { -0.1, 0.1 })
---@param interpolation? moondog.options.A.RandomScale|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.RandomScale|integer|string # masks always take the nearest pixel (default "nearest")
---@param area_for_downscale? moondog.options.A.RandomScale|"image" # takes `A.INTER_AREA` whenever a side shrinks
---@param p? moondog.options.A.RandomScale|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomScale(scale_limit, interpolation, mask_interpolation, area_for_downscale, p, ...) end

---@class moondog.options.A.RandomShadow
---@field [integer] any
---@field shadow_roi? number[] # where their corners lie: left, top, right and bottom, as shares of the picture
---@field num_shadows_limit? integer|integer[] # how many shadows
---@field shadow_dimension? integer # the corners of each
---@field shadow_intensity_range? number|number[] # the share of the light that a shadow takes
---@field p? number # the chance that it acts

--- Darkens random polygons.
---
--- `A.RandomShadow { p = 1 }`
---@param shadow_roi? moondog.options.A.RandomShadow|number[] # where their corners lie: left, top, right and bottom, as shares of the picture (default { 0, 0.5, 1, 1 })
---@param num_shadows_limit? moondog.options.A.RandomShadow|integer|integer[] # how many shadows (default { 1, 2 })
---@param shadow_dimension? moondog.options.A.RandomShadow|integer # the corners of each (default 5)
---@param shadow_intensity_range? moondog.options.A.RandomShadow|number|number[] # the share of the light that a shadow takes (default 0.5)
---@param p? moondog.options.A.RandomShadow|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomShadow(shadow_roi, num_shadows_limit, shadow_dimension, shadow_intensity_range, p, ...) end

---@class moondog.options.A.RandomSizedBBoxSafeCrop
---@field [integer] any
---@field height? integer # of the result
---@field width? integer # of the result
---@field erosion_rate? number # the share of each side around all boxes that may be cut
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field p? number # the chance that it acts

--- Crops a random region that holds all boxes, and resizes it.
---
--- `A.RandomSizedBBoxSafeCrop(96, 96, 0.5)`
---@param height moondog.options.A.RandomSizedBBoxSafeCrop|integer # of the result
---@param width? moondog.options.A.RandomSizedBBoxSafeCrop|integer # of the result
---@param erosion_rate? moondog.options.A.RandomSizedBBoxSafeCrop|number # the share of each side around all boxes that may be cut (default 0)
---@param interpolation? moondog.options.A.RandomSizedBBoxSafeCrop|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.RandomSizedBBoxSafeCrop|integer|string # masks always take the nearest pixel (default "nearest")
---@param p? moondog.options.A.RandomSizedBBoxSafeCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomSizedBBoxSafeCrop(height, width, erosion_rate, interpolation, mask_interpolation, p, ...) end

---@class moondog.options.A.RandomSizedCrop
---@field [integer] any
---@field min_max_height? integer|integer[] # the region's height in pixels
---@field size? integer|integer[] # the height and width of the result
---@field w2h_ratio? number # the region's width over its height
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field area_for_downscale? "image" # takes `A.INTER_AREA` whenever a side shrinks
---@field p? number # the chance that it acts

--- Crops a region of a random height, and resizes it. A side that is too long is cut to the picture's.
---
--- `A.RandomSizedCrop({ 40, 80 }, { 96, 96 })`
---@param min_max_height moondog.options.A.RandomSizedCrop|integer|integer[] # the region's height in pixels
---@param size? moondog.options.A.RandomSizedCrop|integer|integer[] # the height and width of the result
---@param w2h_ratio? moondog.options.A.RandomSizedCrop|number # the region's width over its height (default 1)
---@param interpolation? moondog.options.A.RandomSizedCrop|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.RandomSizedCrop|integer|string # masks always take the nearest pixel (default "nearest")
---@param area_for_downscale? moondog.options.A.RandomSizedCrop|"image" # takes `A.INTER_AREA` whenever a side shrinks
---@param p? moondog.options.A.RandomSizedCrop|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.RandomSizedCrop(min_max_height, size, w2h_ratio, interpolation, mask_interpolation, area_for_downscale, p, ...) end

---@class moondog.options.A.RandomSnow
---@field [integer] any
---@field brightness_coeff? number # how much snow brightens
---@field snow_point_range? number|number[] # how much snow lies
---@field method? "bleach"|"texture" # whitens what is dark, or adds grain and sparkles
---@field p? number # the chance that it acts

--- Whitens the dark parts of the picture, or lays a snowy grain over it.
---
--- `A.RandomSnow { p = 1 }`
---@param brightness_coeff? moondog.options.A.RandomSnow|number # how much snow brightens (default 2.5)
---@param snow_point_range? moondog.options.A.RandomSnow|number|number[] # how much snow lies (default { 0.1, 0.3 })
---@param method? moondog.options.A.RandomSnow|"bleach"|"texture" # whitens what is dark, or adds grain and sparkles (default "bleach")
---@param p? moondog.options.A.RandomSnow|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomSnow(brightness_coeff, snow_point_range, method, p, ...) end

---@class moondog.options.A.RandomSunFlare
---@field [integer] any
---@field flare_roi? number[] # where the sun stands: left, top, right and bottom, as shares of the picture
---@field src_radius? integer # the sun's radius in pixels
---@field src_color? number[] # its colour, in levels of 255
---@field angle_range? number|number[] # the direction of the line of discs, in turns
---@field num_flare_circles_range? integer|integer[] # how many discs
---@field method? "overlay"|"physics_based" # translucent discs, or blurred light with spikes
---@field p? number # the chance that it acts

--- Adds a glaring sun, and the discs that a lens makes of it.
---
--- `A.RandomSunFlare { src_radius = 120, p = 1 }`
---@param flare_roi? moondog.options.A.RandomSunFlare|number[] # where the sun stands: left, top, right and bottom, as shares of the picture (default { 0, 0, 1, 0.5 })
---@param src_radius? moondog.options.A.RandomSunFlare|integer # the sun's radius in pixels (default 400)
---@param src_color? moondog.options.A.RandomSunFlare|number[] # its colour, in levels of 255 (default { 255, 255, 255 })
---@param angle_range? moondog.options.A.RandomSunFlare|number|number[] # the direction of the line of discs, in turns (default { 0, 1 })
---@param num_flare_circles_range? moondog.options.A.RandomSunFlare|integer|integer[] # how many discs (default { 6, 10 })
---@param method? moondog.options.A.RandomSunFlare|"overlay"|"physics_based" # translucent discs, or blurred light with spikes (default "overlay")
---@param p? moondog.options.A.RandomSunFlare|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomSunFlare(flare_roi, src_radius, src_color, angle_range, num_flare_circles_range, method, p, ...) end

---@class moondog.options.A.RandomToneCurve
---@field [integer] any
---@field scale? number # the deviation of the curve's two control points
---@field per_channel? boolean # each channel gets its own
---@field p? number # the chance that it acts

--- Bends brightness by a random curve from black to white.
---
--- `A.RandomToneCurve { scale = 0.3, per_channel = true, p = 1 }`
---@param scale? moondog.options.A.RandomToneCurve|number # the deviation of the curve's two control points (default 0.1)
---@param per_channel? moondog.options.A.RandomToneCurve|boolean # each channel gets its own (default false)
---@param p? moondog.options.A.RandomToneCurve|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RandomToneCurve(scale, per_channel, p, ...) end

---@class moondog.options.A.Resize
---@field [integer] any
---@field height? integer # of the result
---@field width? integer # of the result
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field area_for_downscale? "image" # takes `A.INTER_AREA` whenever a side shrinks
---@field p? number # the chance that it acts

--- Resizes to a height and a width.
---
--- `A.Resize(64, 64)`
---@param height moondog.options.A.Resize|integer # of the result
---@param width? moondog.options.A.Resize|integer # of the result
---@param interpolation? moondog.options.A.Resize|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.Resize|integer|string # masks always take the nearest pixel (default "nearest")
---@param area_for_downscale? moondog.options.A.Resize|"image" # takes `A.INTER_AREA` whenever a side shrinks
---@param p? moondog.options.A.Resize|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.Resize(height, width, interpolation, mask_interpolation, area_for_downscale, p, ...) end

---@class moondog.options.A.RingingOvershoot
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field cutoff? number|number[] # the highest frequency, in radians
---@field p? number # the chance that it acts

--- Cuts off high frequencies sharply, which leaves ripples beside edges.
---
--- `A.RingingOvershoot { p = 1 }`
---@param blur_limit? moondog.options.A.RingingOvershoot|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 7, 15 })
---@param cutoff? moondog.options.A.RingingOvershoot|number|number[] # the highest frequency, in radians (default { 0.785398, 1.5708 })
---@param p? moondog.options.A.RingingOvershoot|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.RingingOvershoot(blur_limit, cutoff, p, ...) end

---@class moondog.options.A.Rotate
---@field [integer] any
---@field limit? number|number[] # the range of the angle, counter-clockwise
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field rotate_method? "largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@field crop_border? boolean # crops to the largest rectangle that shows no border
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Turns about the middle.
---
--- `A.Rotate { limit = { 15, 45 }, p = 1 }`
---@param limit? moondog.options.A.Rotate|number|number[] # the range of the angle, counter-clockwise (default { -90, 90 })
---@param interpolation? moondog.options.A.Rotate|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param border_mode? moondog.options.A.Rotate|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param rotate_method? moondog.options.A.Rotate|"largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it (default "largest_box")
---@param crop_border? moondog.options.A.Rotate|boolean # crops to the largest rectangle that shows no border (default false)
---@param mask_interpolation? moondog.options.A.Rotate|integer|string # masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.A.Rotate|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.Rotate|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.Rotate|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Rotate(limit, interpolation, border_mode, rotate_method, crop_border, mask_interpolation, fill, fill_mask, p, ...) end

---@class moondog.options.A.SafeRotate
---@field [integer] any
---@field limit? number|number[] # the range of the angle, counter-clockwise
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field rotate_method? "largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Turns, and squeezes each axis so that all of the picture fits its old frame.
---
--- `A.SafeRotate { limit = { 15, 45 }, p = 1 }`
---@param limit? moondog.options.A.SafeRotate|number|number[] # the range of the angle, counter-clockwise (default { -90, 90 })
---@param interpolation? moondog.options.A.SafeRotate|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param border_mode? moondog.options.A.SafeRotate|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param rotate_method? moondog.options.A.SafeRotate|"largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it (default "largest_box")
---@param mask_interpolation? moondog.options.A.SafeRotate|integer|string # masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.A.SafeRotate|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.SafeRotate|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.SafeRotate|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.SafeRotate(limit, interpolation, border_mode, rotate_method, mask_interpolation, fill, fill_mask, p, ...) end

---@class moondog.options.A.SaltAndPepper
---@field [integer] any
---@field amount? number|number[] # each pixel's chance to be hit
---@field salt_vs_pepper? number|number[] # the share of those that become white
---@field p? number # the chance that it acts

--- Makes random pixels white or black.
---
--- `A.SaltAndPepper { p = 1 }`
---@param amount? moondog.options.A.SaltAndPepper|number|number[] # each pixel's chance to be hit (default { 0.01, 0.06 })
---@param salt_vs_pepper? moondog.options.A.SaltAndPepper|number|number[] # the share of those that become white (default { 0.4, 0.6 })
---@param p? moondog.options.A.SaltAndPepper|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.SaltAndPepper(amount, salt_vs_pepper, p, ...) end

---@class moondog.options.A.SelectiveChannelTransform
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions
---@field channels? integer[] # their numbers, from 0
---@field p? number # the chance that it acts

--- Runs its steps on some channels of the pictures. Labels stay as they are.
---
--- `A.SelectiveChannelTransform { A.InvertImg { p = 1 }, channels = { 0 } }`
---@param transforms? moondog.options.A.SelectiveChannelTransform|moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions (default {})
---@param channels? moondog.options.A.SelectiveChannelTransform|integer[] # their numbers, from 0 (default { 0, 1, 2 })
---@param p? moondog.options.A.SelectiveChannelTransform|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.SelectiveChannelTransform(transforms, channels, p, ...) end

---@class moondog.options.A.Sequential
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions
---@field p? number # the chance that it acts

--- Runs all of its steps, each by its own chance, or none.
---
--- `A.Sequential { A.HorizontalFlip(), A.InvertImg(), p = 1 }`
---@param transforms? moondog.options.A.Sequential|moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions (default {})
---@param p? moondog.options.A.Sequential|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Sequential(transforms, p, ...) end

---@class moondog.options.A.Sharpen
---@field [integer] any
---@field alpha? number|number[] # the share of the effect: 0 gives the picture as it is
---@field lightness? number|number[] # for "kernel": the brightness of the sharpened picture, where 1 keeps it
---@field method? "kernel"|"gaussian" # "kernel" is the Laplacian of 3 x 3
---@field kernel_size? integer # for "gaussian": its size; an even one goes up by 1
---@field sigma? number # for "gaussian": its deviation
---@field p? number # the chance that it acts

--- Sharpens by a Laplacian, or by the difference from a Gaussian blur.
---
--- `A.Sharpen { p = 1 }`
---@param alpha? moondog.options.A.Sharpen|number|number[] # the share of the effect: 0 gives the picture as it is (default { 0.2, 0.5 })
---@param lightness? moondog.options.A.Sharpen|number|number[] # for "kernel": the brightness of the sharpened picture, where 1 keeps it (default { 0.5, 1 })
---@param method? moondog.options.A.Sharpen|"kernel"|"gaussian" # "kernel" is the Laplacian of 3 x 3 (default "kernel")
---@param kernel_size? moondog.options.A.Sharpen|integer # for "gaussian": its size; an even one goes up by 1 (default 5)
---@param sigma? moondog.options.A.Sharpen|number # for "gaussian": its deviation (default 1)
---@param p? moondog.options.A.Sharpen|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Sharpen(alpha, lightness, method, kernel_size, sigma, p, ...) end

---@class moondog.options.A.ShiftScaleRotate
---@field [integer] any
---@field shift_limit? number|number[] # the range of the shift, as a share of the result's sides
---@field scale_limit? number|number[] # the range of the factor, less 1
---@field rotate_limit? number|number[] # the range of the angle, counter-clockwise
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field shift_limit_x? number|number[] # takes the place of `shift_limit` for x
---@field shift_limit_y? number|number[] # takes the place of `shift_limit` for y
---@field rotate_method? "largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes
---@field p? number # the chance that it acts

--- Scales, turns and shifts. Unlike T.ShiftScaleRotate, it draws a factor for each axis, and shifts by whole pixels.
---
--- `A.ShiftScaleRotate { p = 1 }`
---@param shift_limit? moondog.options.A.ShiftScaleRotate|number|number[] # the range of the shift, as a share of the result's sides (default 0.0625)
---@param scale_limit? moondog.options.A.ShiftScaleRotate|number|number[] # the range of the factor, less 1 (default 0.1)
---@param rotate_limit? moondog.options.A.ShiftScaleRotate|number|number[] # the range of the angle, counter-clockwise (default 45)
---@param interpolation? moondog.options.A.ShiftScaleRotate|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param border_mode? moondog.options.A.ShiftScaleRotate|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param shift_limit_x? moondog.options.A.ShiftScaleRotate|number|number[] # takes the place of `shift_limit` for x
---@param shift_limit_y? moondog.options.A.ShiftScaleRotate|number|number[] # takes the place of `shift_limit` for y
---@param rotate_method? moondog.options.A.ShiftScaleRotate|"largest_box"|"ellipse" # what an upright box encloses after a turn: its corners, or the ellipse in it (default "largest_box")
---@param mask_interpolation? moondog.options.A.ShiftScaleRotate|integer|string # masks always take the nearest pixel (default "nearest")
---@param fill? moondog.options.A.ShiftScaleRotate|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.ShiftScaleRotate|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param p? moondog.options.A.ShiftScaleRotate|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ShiftScaleRotate(shift_limit, scale_limit, rotate_limit, interpolation, border_mode, shift_limit_x, shift_limit_y, rotate_method, mask_interpolation, fill, fill_mask, p, ...) end

---@class moondog.options.A.ShotNoise
---@field [integer] any
---@field scale_range? number|number[] # the light of one photon, as a share of white
---@field p? number # the chance that it acts

--- Draws the photons of each value from a Poisson distribution, in linear light.
---
--- `A.ShotNoise { scale_range = { 0.02, 0.05 }, p = 1 }`
---@param scale_range? moondog.options.A.ShotNoise|number|number[] # the light of one photon, as a share of white (default { 0.1, 0.3 })
---@param p? moondog.options.A.ShotNoise|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ShotNoise(scale_range, p, ...) end

---@class moondog.options.A.SmallestMaxSize
---@field [integer] any
---@field max_size? integer|integer[] # the length, or several to choose from
---@field max_size_hw? (integer|false)[] # in its place, a height and width to cover; one of them may be `false`
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field area_for_downscale? "image" # takes `A.INTER_AREA` whenever a side shrinks
---@field p? number # the chance that it acts

--- Resizes so that the shorter side has a length.
---
--- `A.SmallestMaxSize(80)`
---@param max_size? moondog.options.A.SmallestMaxSize|integer|integer[] # the length, or several to choose from
---@param max_size_hw? moondog.options.A.SmallestMaxSize|(integer|false)[] # in its place, a height and width to cover; one of them may be `false`
---@param interpolation? moondog.options.A.SmallestMaxSize|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.SmallestMaxSize|integer|string # masks always take the nearest pixel (default "nearest")
---@param area_for_downscale? moondog.options.A.SmallestMaxSize|"image" # takes `A.INTER_AREA` whenever a side shrinks
---@param p? moondog.options.A.SmallestMaxSize|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.SmallestMaxSize(max_size, max_size_hw, interpolation, mask_interpolation, area_for_downscale, p, ...) end

---@class moondog.options.A.Solarize
---@field [integer] any
---@field threshold_range? number|number[] # the threshold, as a share of white
---@field p? number # the chance that it acts

--- Inverts the values from a random threshold up.
---
--- `A.Solarize { p = 1 }`
---@param threshold_range? moondog.options.A.Solarize|number|number[] # the threshold, as a share of white (default 0.5)
---@param p? moondog.options.A.Solarize|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Solarize(threshold_range, p, ...) end

---@class moondog.options.A.SomeOf
---@field [integer] any
---@field transforms? moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions
---@field n? integer # how many to choose
---@field replace? boolean # a step may be chosen several times
---@field p? number # the chance that it acts

--- Chooses `n` of its steps, and runs them in their order. Each then acts by its own chance.
---
--- `A.SomeOf { A.Blur { p = 1 }, A.InvertImg { p = 1 }, A.VerticalFlip { p = 1 }, n = 2 }`
---@param transforms? moondog.options.A.SomeOf|moondog.Callable[] # the steps: transforms of `A` or `T`, or plain functions (default {})
---@param n? moondog.options.A.SomeOf|integer # how many to choose (default 1)
---@param replace? moondog.options.A.SomeOf|boolean # a step may be chosen several times (default false)
---@param p? moondog.options.A.SomeOf|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.SomeOf(transforms, n, replace, p, ...) end

---@class moondog.options.A.Spatter
---@field [integer] any
---@field mean? number|number[] # the noise's mean; one number is the most
---@field std? number|number[] # its deviation before the blur; one number is the most
---@field gauss_sigma? number|number[] # the blur in pixels, with which the splashes grow; one number is the most
---@field cutout_threshold? number|number[] # the threshold; one number is the most
---@field intensity? number|number[] # how strongly the splashes show; one number is the most
---@field mode? "rain"|"mud" # bright drops, or soft blots
---@field color? number[] # in levels of 255; by default 238, 238, 175 for rain and 20, 42, 63 for mud
---@field p? number # the chance that it acts

--- Splashes the lens with water or mud, which lies where blurred noise exceeds a threshold.
---
--- `A.Spatter { p = 1 }`
---@param mean? moondog.options.A.Spatter|number|number[] # the noise's mean; one number is the most (default { 0.65, 0.65 })
---@param std? moondog.options.A.Spatter|number|number[] # its deviation before the blur; one number is the most (default { 0.3, 0.3 })
---@param gauss_sigma? moondog.options.A.Spatter|number|number[] # the blur in pixels, with which the splashes grow; one number is the most (default { 2, 2 })
---@param cutout_threshold? moondog.options.A.Spatter|number|number[] # the threshold; one number is the most (default { 0.68, 0.68 })
---@param intensity? moondog.options.A.Spatter|number|number[] # how strongly the splashes show; one number is the most (default { 0.6, 0.6 })
---@param mode? moondog.options.A.Spatter|"rain"|"mud" # bright drops, or soft blots (default "rain")
---@param color? moondog.options.A.Spatter|number[] # in levels of 255; by default 238, 238, 175 for rain and 20, 42, 63 for mud
---@param p? moondog.options.A.Spatter|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Spatter(mean, std, gauss_sigma, cutout_threshold, intensity, mode, color, p, ...) end

---@class moondog.options.A.SquareSymmetry
---@field [integer] any
---@field p? number # the chance that it acts

--- Applies one of the eight turns and mirrorings of a square: `A.D4` under another name.
---
--- `A.SquareSymmetry { p = 1 }`
---@param p? moondog.options.A.SquareSymmetry|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.SquareSymmetry(p, ...) end

---@class moondog.options.A.Superpixels
---@field [integer] any
---@field p_replace? number|number[] # each segment's chance, or x for 0 to x
---@field n_segments? integer|integer[] # about how many, or x for 1 to x
---@field max_size? integer|false # a longer side is shrunk to this meanwhile, which blurs all of the picture; `false` keeps the size
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field p? number # the chance that it acts

--- Divides the picture into compact segments, and fills some with their mean colour.
---
--- `A.Superpixels { p_replace = { 0.6, 0.9 }, p = 1 }`
---@param p_replace? moondog.options.A.Superpixels|number|number[] # each segment's chance, or x for 0 to x (default { 0, 0.1 })
---@param n_segments? moondog.options.A.Superpixels|integer|integer[] # about how many, or x for 1 to x (default { 100, 100 })
---@param max_size? moondog.options.A.Superpixels|integer|false # a longer side is shrunk to this meanwhile, which blurs all of the picture; `false` keeps the size (default 128)
---@param interpolation? moondog.options.A.Superpixels|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param p? moondog.options.A.Superpixels|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Superpixels(p_replace, n_segments, max_size, interpolation, p, ...) end

---@class moondog.options.A.ThinPlateSpline
---@field [integer] any
---@field scale_range? number|number[] # the range of ten deviations of a point's shift, as a share of the side
---@field num_control_points? integer # along each side; more bend far more strongly
---@field interpolation? integer|string # the filter, such as `A.INTER_CUBIC`
---@field mask_interpolation? integer|string # masks always take the nearest pixel
---@field keypoint_remapping_method? "mask"|"direct" # makes no difference: points go where their pixels went
---@field p? number # the chance that it acts
---@field border_mode? integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101`
---@field fill? number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel
---@field fill_mask? number|number[] # the value of new pixels in class masks, or one for each of their planes

--- Bends the picture as a thin plate that is pushed at the points of a grid.
---
--- `A.ThinPlateSpline { scale_range = { 0.05, 0.1 }, p = 1 }`
---@param scale_range? moondog.options.A.ThinPlateSpline|number|number[] # the range of ten deviations of a point's shift, as a share of the side (default { 0.2, 0.4 })
---@param num_control_points? moondog.options.A.ThinPlateSpline|integer # along each side; more bend far more strongly (default 4)
---@param interpolation? moondog.options.A.ThinPlateSpline|integer|string # the filter, such as `A.INTER_CUBIC` (default "bilinear")
---@param mask_interpolation? moondog.options.A.ThinPlateSpline|integer|string # masks always take the nearest pixel (default "nearest")
---@param keypoint_remapping_method? moondog.options.A.ThinPlateSpline|"mask"|"direct" # makes no difference: points go where their pixels went (default "mask")
---@param p? moondog.options.A.ThinPlateSpline|number # the chance that it acts (default 0.5)
---@param border_mode? moondog.options.A.ThinPlateSpline|integer|string # what lies outside the picture, such as `A.BORDER_REFLECT_101` (default "constant")
---@param fill? moondog.options.A.ThinPlateSpline|number|number[]|"gray"|"imagenet"|table<string, number|number[]|"gray"|"imagenet"|false> # the value of new pixels, or one for each channel (default 0)
---@param fill_mask? moondog.options.A.ThinPlateSpline|number|number[] # the value of new pixels in class masks, or one for each of their planes (default 0)
---@param ... any
---@return moondog.Transform
function A.ThinPlateSpline(scale_range, num_control_points, interpolation, mask_interpolation, keypoint_remapping_method, p, border_mode, fill, fill_mask, ...) end

---@class moondog.options.A.TimeMasking
---@field [integer] any
---@field time_mask_param? integer # the most columns
---@field p? number # the chance that it acts

--- Sets a stripe of a spectrogram's columns to 0, in half of the times that it acts.
---
--- `A.TimeMasking { p = 1 }`
---@param time_mask_param? moondog.options.A.TimeMasking|integer # the most columns (default 40)
---@param p? moondog.options.A.TimeMasking|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.TimeMasking(time_mask_param, p, ...) end

---@class moondog.options.A.TimeReverse
---@field [integer] any
---@field p? number # the chance that it acts

--- Plays a spectrogram backwards: `A.HorizontalFlip` under another name.
---
--- `A.TimeReverse { p = 1 }`
---@param p? moondog.options.A.TimeReverse|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.TimeReverse(p, ...) end

---@class moondog.options.A.ToFloat
---@field [integer] any
---@field max_value? number # the value that becomes 1; by default white
---@field p? number # the chance that it acts

--- Scales integer pictures to float32 from 0 to 1. Floats keep their values.
---
--- `A.ToFloat()`
---@param max_value? moondog.options.A.ToFloat|number # the value that becomes 1; by default white
---@param p? moondog.options.A.ToFloat|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.ToFloat(max_value, p, ...) end

---@class moondog.options.A.ToGray
---@field [integer] any
---@field num_output_channels? integer # how many equal channels
---@field method? "weighted_average"|"from_lab"|"desaturation"|"average"|"max"|"pca" # luma, Lab's lightness, the middle of the channels' extremes, their mean, their greatest, or their main axis
---@field p? number # the chance that it acts

--- Turns pictures gray. Those with one channel stay as they are.
---
--- `A.ToGray { p = 1 }`
---@param num_output_channels? moondog.options.A.ToGray|integer # how many equal channels (default 3)
---@param method? moondog.options.A.ToGray|"weighted_average"|"from_lab"|"desaturation"|"average"|"max"|"pca" # luma, Lab's lightness, the middle of the channels' extremes, their mean, their greatest, or their main axis (default "weighted_average")
---@param p? moondog.options.A.ToGray|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ToGray(num_output_channels, method, p, ...) end

---@class moondog.options.A.ToRGB
---@field [integer] any
---@field num_output_channels? integer # how many equal channels
---@field p? number # the chance that it acts

--- Repeats the channel of gray pictures. RGB stays as it is.
---
--- `A.Compose { A.ToGray(1, { p = 1 }), A.ToRGB() }`
---@param num_output_channels? moondog.options.A.ToRGB|integer # how many equal channels (default 3)
---@param p? moondog.options.A.ToRGB|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.ToRGB(num_output_channels, p, ...) end

---@class moondog.options.A.ToSepia
---@field [integer] any
---@field p? number # the chance that it acts

--- Gives the brown tint of old photographs. Gray pictures stay as they are.
---
--- `A.ToSepia { p = 1 }`
---@param p? moondog.options.A.ToSepia|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ToSepia(p, ...) end

---@class moondog.options.A.ToTensorV2
---@field [integer] any
---@field transpose_mask? boolean # masks have their channels first too
---@field p? number # the chance that it acts

--- Changes nothing, since pictures are tensors with their channels first from the start.
---
--- `A.ToTensorV2()`
---@param transpose_mask? moondog.options.A.ToTensorV2|boolean # masks have their channels first too (default false)
---@param p? moondog.options.A.ToTensorV2|number # the chance that it acts (default 1)
---@param ... any
---@return moondog.Transform
function A.ToTensorV2(transpose_mask, p, ...) end

---@class moondog.options.A.Transpose
---@field [integer] any
---@field p? number # the chance that it is applied

--- Mirrors in the diagonal, so that rows become columns.
---
--- `A.Transpose { p = 1 }`
---@param p? moondog.options.A.Transpose|number # the chance that it is applied (default 0.5)
---@param ... any
---@return moondog.Transform
function A.Transpose(p, ...) end

---@class moondog.options.A.UnsharpMask
---@field [integer] any
---@field blur_limit? integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x
---@field sigma_limit? number|number[] # the deviation, or x for 0 to x. 0 takes one that suits the size
---@field alpha? number|number[] # the share of the difference, or x for 0 to x
---@field threshold? integer # the difference that is left alone, in levels of 255
---@field p? number # the chance that it acts

--- Adds the difference from a Gaussian blur, around the places where that is large.
---
--- `A.UnsharpMask { blur_limit = { 7, 11 }, alpha = { 0.8, 1 }, threshold = 4, p = 1 }`
---@param blur_limit? moondog.options.A.UnsharpMask|integer|integer[] # the range of the kernel's odd size, or a number x for 3 to x (default { 3, 7 })
---@param sigma_limit? moondog.options.A.UnsharpMask|number|number[] # the deviation, or x for 0 to x. 0 takes one that suits the size (default 0)
---@param alpha? moondog.options.A.UnsharpMask|number|number[] # the share of the difference, or x for 0 to x (default { 0.2, 0.5 })
---@param threshold? moondog.options.A.UnsharpMask|integer # the difference that is left alone, in levels of 255 (default 10)
---@param p? moondog.options.A.UnsharpMask|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.UnsharpMask(blur_limit, sigma_limit, alpha, threshold, p, ...) end

---@class moondog.options.A.VerticalFlip
---@field [integer] any
---@field p? number # the chance that it acts

--- Mirrors top to bottom.
---
--- `A.VerticalFlip { p = 1 }`
---@param p? moondog.options.A.VerticalFlip|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.VerticalFlip(p, ...) end

---@class moondog.options.A.XYMasking
---@field [integer] any
---@field num_masks_x? integer|integer[] # how many stripes of columns; one number is the most
---@field num_masks_y? integer|integer[] # how many stripes of rows; one number is the most
---@field mask_x_length? integer|integer[] # the columns of a stripe; one number is the most
---@field mask_y_length? integer|integer[] # the rows of a stripe; one number is the most
---@field fill? number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole
---@field fill_mask? number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@field p? number # the chance that it acts

--- Covers stripes of columns and of rows. Labels fare as under `CoarseDropout`.
---
--- `A.XYMasking { num_masks_x = { 1, 3 }, num_masks_y = { 1, 2 }, mask_x_length = { 4, 10 }, mask_y_length = { 4, 10 }, p = 1 }`
---@param num_masks_x? moondog.options.A.XYMasking|integer|integer[] # how many stripes of columns; one number is the most (default 0)
---@param num_masks_y? moondog.options.A.XYMasking|integer|integer[] # how many stripes of rows; one number is the most (default 0)
---@param mask_x_length? moondog.options.A.XYMasking|integer|integer[] # the columns of a stripe; one number is the most (default 0)
---@param mask_y_length? moondog.options.A.XYMasking|integer|integer[] # the rows of a stripe; one number is the most (default 0)
---@param fill? moondog.options.A.XYMasking|number|number[]|"random"|"random_uniform" # one value, one for each channel, "random" for noise, or "random_uniform" for a random colour a hole (default 0)
---@param fill_mask? moondog.options.A.XYMasking|number|number[] # the value of holes in semantic masks, while objects' masks get 0; by default masks get no holes
---@param p? moondog.options.A.XYMasking|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.XYMasking(num_masks_x, num_masks_y, mask_x_length, mask_y_length, fill, fill_mask, p, ...) end

---@class moondog.options.A.ZoomBlur
---@field [integer] any
---@field max_factor? number|number[] # the enlargement at the end, or x for 1 to x
---@field step_factor? number|number[] # how much it grows from copy to copy, or x for 0 to x. It is raised if there would be over 256
---@field p? number # the chance that it acts

--- Takes the mean of ever more enlarged copies, as zooming during the exposure does.
---
--- `A.ZoomBlur { max_factor = { 1.15, 1.3 }, p = 1 }`
---@param max_factor? moondog.options.A.ZoomBlur|number|number[] # the enlargement at the end, or x for 1 to x (default { 1, 1.31 })
---@param step_factor? moondog.options.A.ZoomBlur|number|number[] # how much it grows from copy to copy, or x for 0 to x. It is raised if there would be over 256 (default { 0.01, 0.03 })
---@param p? moondog.options.A.ZoomBlur|number # the chance that it acts (default 0.5)
---@param ... any
---@return moondog.Transform
function A.ZoomBlur(max_factor, step_factor, p, ...) end

return A
