// Which values of a picture stand for black and for white. An md_range (meta.h) travels with the tensor, so
// that most pictures know this without a look at their pixels. These are the rules for carrying it;
// math/bounds.h has those for arithmetic, and ops/colours.h applies it.
#ifndef MD_CORE_RANGE_H
#define MD_CORE_RANGE_H

#include "runtime/core/tensor.h"

static inline md_range md_range_between(md_range_kind kind, double black, double white) {
  return (md_range){kind, .count = 1, .black = {(float)black}, .white = {(float)white}};
}

static inline bool md_type_has_range(md_type type) {
  return type == MD_TENSOR || md_type_has(type, MD_TRAIT_PICTURE);
}

static inline int64_t md_channel_count(const md_tensor *picture) {
  return picture->ndim >= 3 ? picture->shape[picture->ndim - 3] : 1;
}

static inline bool md_range_is_stated(const md_range *range) {
  return range->kind == MD_RANGE_KNOWN || range->kind == MD_RANGE_NORMALIZED;
}

// Drops all but the mark of alpha.
static inline void md_range_forget(md_range *range) { *range = (md_range){.alpha = range->alpha}; }

// Whether black and white are the same. Alpha does not count.
bool md_ranges_agree(const md_range *a, const md_range *b);
// Keeps what is also true of `other`, for a tensor that holds values of both.
void md_range_join(md_range *range, const md_range *other);
// Keeps what does not depend on which channel is which.
void md_range_mix_channels(md_range *range);
// "0 to 255", for messages.
md_text md_range_text(const md_range *range);

// The range of the same numbers in another dtype.
md_range md_range_after_cast(const md_tensor *tensor, md_dtype dtype);
// The range of `view`, which has some of the elements of `tensor`, in any order.
md_range md_range_of_view(const md_tensor *tensor, const md_tensor *view);
// Checks and records what a user says of a picture.
md_status md_declare_range(md_context *context, md_tensor *picture, double black, double white);
md_status md_declare_alpha(md_context *context, md_tensor *picture);

// Fails for a fill that is far brighter than the picture's stated white, such as 114 in 0 to 1.
md_status md_check_level(md_context *context, const md_tensor *picture, double level);

// Whether values between these two are brightness from 0 to 1, with the overshoot that noise, gains and
// filters leave.
bool md_suits_unit_range(double least, double greatest);

// What a few elements of a tensor are like, spread evenly over it. Those that are not finite are left out.
typedef struct md_probe {
  int count;
  int strays; // that do not suit 0 to 1
  double least, greatest;
} md_probe;

// `tensor` is settled.
md_probe md_probe_values(const md_tensor *tensor, int most);

// Gives floats without a record the bounds of a quick probe, so that a plan made from them need not run early
// to be judged. The result of a plan is not probed, even once it has run: nothing may depend on when that
// was.
md_range md_range_with_bounds(const md_tensor *tensor);

// Gives the stated range, or that of an integer dtype, or 0 to 1 for floats whose bounds suit that. Else the
// kind is MD_RANGE_UNKNOWN. It runs no plan.
md_range md_range_at_hand(const md_tensor *picture);
// The same, but floats of unknown range are computed and probed. It fails, with the remedy, unless they suit
// 0 to 1.
md_status md_require_range(md_context *context, const md_tensor *picture, md_range *out);

// After a write in place that changed what the values mean. Every handle on the same data takes the change
// over at its next md_tensor_catch_up.
void md_note_new_range(const md_tensor *written, md_range range);
void md_note_new_format(const md_tensor *written, md_box_format format);
void md_tensor_apply_notes(md_tensor *tensor);

static inline void md_tensor_catch_up(md_tensor *tensor) {
  if (tensor->notes_seen != tensor->storage->notes.count) md_tensor_apply_notes(tensor);
}

#endif
