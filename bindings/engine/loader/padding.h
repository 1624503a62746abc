// Makes one tensor of values whose sizes differ: a field with a row for each object, padded to the sample
// with the most, or pictures and their maps, padded at the right and the bottom.
#ifndef MD_LOADER_PADDING_H
#define MD_LOADER_PADDING_H

#include "bindings/engine/loader/batch.h"

// Whether the values are all tensors with rows, or all lists of numbers.
bool md_can_pad(const md_value *const *values, int count);
// `field` is what the first means. Tensors agree in dtype and in their number of dimensions.
md_status md_pad_rows(md_context *context, const md_batch *batch, const md_value *const *values, int count,
                      const md_field *field, md_tensor *out);

#endif
