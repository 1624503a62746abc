// The list of all operations. Each family is defined in the file of its name.
#include "runtime/ops/operation.h"

extern const md_operation md_flip_operations[];

// clang-format off
const md_operation *const md_operation_families[] = {
    md_flip_operations,
    NULL,
};
// clang-format on
