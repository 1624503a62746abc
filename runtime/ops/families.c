// The list of all operations. Each family is defined in the file of its name.
#include "runtime/ops/operation.h"

extern const md_operation md_flip_operations[];
extern const md_operation md_frame_operations[];
extern const md_operation md_box_operations[];
extern const md_operation md_overlap_operations[];
extern const md_operation md_point_operations[];
extern const md_operation md_outline_operations[];
extern const md_operation md_instance_operations[];
extern const md_operation md_class_operations[];
extern const md_operation md_region_operations[];
extern const md_operation md_resize_operations[];
extern const md_operation md_warp_operations[];
extern const md_operation md_remap_operations[];
extern const md_operation md_convert_operations[];
extern const md_operation md_noise_operations[];
extern const md_operation md_composite_operations[];
extern const md_operation md_filter_operations[];
extern const md_operation md_colour_operations[];
extern const md_operation md_temporal_operations[];
extern const md_operation md_occlusion_operations[];
extern const md_operation md_colour_space_operations[];
extern const md_operation md_tone_operations[];
extern const md_operation md_jpeg_operations[];
extern const md_operation md_morphology_operations[];
extern const md_operation md_draw_operations[];

// clang-format off
const md_operation *const md_operation_families[] = {
    md_flip_operations,
    md_frame_operations,
    md_box_operations,
    md_overlap_operations,
    md_point_operations,
    md_outline_operations,
    md_instance_operations,
    md_class_operations,
    md_region_operations,
    md_resize_operations,
    md_warp_operations,
    md_remap_operations,
    md_convert_operations,
    md_noise_operations,
    md_composite_operations,
    md_filter_operations,
    md_colour_operations,
    md_temporal_operations,
    md_occlusion_operations,
    md_colour_space_operations,
    md_tone_operations,
    md_jpeg_operations,
    md_morphology_operations,
    md_draw_operations,
    NULL,
};
// clang-format on
