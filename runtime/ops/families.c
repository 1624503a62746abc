// The list of all operations. Each family is defined in the file of its name.
#include "runtime/ops/operation.h"

extern const md_operation md_flip_operations[];
extern const md_operation md_frame_operations[];
extern const md_operation md_resize_operations[];
extern const md_operation md_warp_operations[];
extern const md_operation md_remap_operations[];
extern const md_operation md_convert_operations[];

// clang-format off
const md_operation *const md_operation_families[] = {
    md_flip_operations,
    md_frame_operations,
    md_resize_operations,
    md_warp_operations,
    md_remap_operations,
    md_convert_operations,
    NULL,
};
// clang-format on
