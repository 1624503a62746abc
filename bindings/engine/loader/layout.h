// Pictures of a batch whose channels lie last in memory. Their shape stays [..., C, H, W].
#ifndef MD_LOADER_LAYOUT_H
#define MD_LOADER_LAYOUT_H

#include "runtime/core/value.h"

// Gives a dense tensor of three or more dimensions, whose values are not yet written, such strides.
void md_put_channels_last(md_tensor *tensor);
bool md_is_interleaved(const md_tensor *tensor);
// As md_tensor_store, for a target with such strides.
md_status md_store_channels_last(md_context *context, const md_tensor *picture, void *target);
// Lays out every picture among a batch's values so, unless it is already. New ones are on `heap`.
md_status md_lay_channels_last(md_context *context, md_heap *heap, md_value *values);

#endif
