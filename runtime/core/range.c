#include "runtime/core/range.h"

#include "runtime/core/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { QUICK_PROBE = 256, THOROUGH_PROBE = 4096, HARMLESS_STRAYS = 4 };

#define RANGE_REMEDY                                                                                         \
  "State its range, as md.Image(t, { range = { 0, 255 } }) or a data set's --range 0,255 does"

// Floats pass for 0 to 1 if few of them are strays, and none is as bright as a dark level of 0 to 255.
static const double unit_least = -0.5, unit_greatest = 2, most_strays = 0.1, dark_level = 16;

bool md_ranges_agree(const md_range *a, const md_range *b) {
  bool agree = a->count == b->count;
  for (int c = 0; c < a->count && agree; c++)
    agree = a->black[c] == b->black[c] && a->white[c] == b->white[c];
  return agree;
}

void md_range_join(md_range *range, const md_range *other) {
  range->alpha &= other->alpha;
  if (range->kind == MD_RANGE_BOUNDED && other->kind == MD_RANGE_BOUNDED) {
    range->is_moved &= other->is_moved;
    range->black[0] = MD_MIN(range->black[0], other->black[0]);
    range->white[0] = MD_MAX(range->white[0], other->white[0]);
  } else if (range->kind != other->kind || !md_ranges_agree(range, other)) {
    md_range_forget(range);
  }
}

void md_range_mix_channels(md_range *range) {
  range->alpha = false;
  if (range->count > 1) md_range_forget(range);
}

md_text md_range_text(const md_range *range) {
  md_text out;
  snprintf(out.text, sizeof out.text, "%s%.6g to %.6g",
           range->kind == MD_RANGE_NORMALIZED ? "normalized values, " : "", range->black[0], range->white[0]);
  return out;
}

static bool fits(md_dtype dtype, double black, double white) {
  return black >= md_dtypes[dtype].lowest && white <= md_dtypes[dtype].highest;
}

md_range md_range_after_cast(const md_tensor *tensor, md_dtype dtype) {
  if (dtype == tensor->dtype || !md_type_has_range(tensor->meta.type)) return tensor->meta.range;
  md_range range =
      md_dtype_is_float(dtype) && tensor->ndim >= 3 ? md_range_with_bounds(tensor) : tensor->meta.range;
  // Wider integers are counts or ids more often than they are brightness up to their highest value.
  bool has_levels = tensor->dtype == MD_UINT8 || tensor->dtype == MD_UINT16;
  if (has_levels && range.kind != MD_RANGE_KNOWN && tensor->ndim >= 3)
    range = md_range_between(MD_RANGE_KNOWN, 0, md_dtypes[tensor->dtype].white);
  range.alpha = tensor->meta.range.alpha;
  bool holds_levels = dtype != MD_UINT8 && dtype != MD_BOOL && range.kind == MD_RANGE_KNOWN &&
                      range.white[0] - range.black[0] > 2 && fits(dtype, range.black[0], range.white[0]);
  if (md_dtype_is_float(dtype) ? range.kind == MD_RANGE_UNSTATED : !holds_levels) md_range_forget(&range);
  return range;
}

md_range md_range_of_view(const md_tensor *tensor, const md_tensor *view) {
  md_range range = tensor->meta.range;
  if (tensor->ndim < 3 || view->ndim < 3 || md_channel_count(view) != md_channel_count(tensor) ||
      view->strides[view->ndim - 3] != tensor->strides[tensor->ndim - 3])
    md_range_mix_channels(&range);
  return range;
}

md_status md_declare_range(md_context *context, md_tensor *picture, double black, double white) {
  md_dtype dtype = picture->dtype;
  if (!(black >= -FLT_MAX && white <= FLT_MAX && (float)black < (float)white) || !fits(dtype, black, white))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "range is black and then a greater white, both of which fit %s, got %g and %g",
                   md_dtype_names[dtype], black, white);
  bool is_whole_dtype = !md_dtype_is_float(dtype) && black == 0 && white == md_dtypes[dtype].white;
  if (dtype == MD_UINT8 && !is_whole_dtype)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "the range of uint8 is always 0 to 255, got %g to %g. Give dtype = \"float32\" as well",
                   black, white);
  bool alpha = picture->meta.range.alpha;
  picture->meta.range = is_whole_dtype ? (md_range){0} : md_range_between(MD_RANGE_KNOWN, black, white);
  picture->meta.range.alpha = alpha;
  return MD_OK;
}

md_status md_declare_alpha(md_context *context, md_tensor *picture) {
  if (md_channel_count(picture) < 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "alpha is the last of two or more channels, got %s",
                   md_tensor_text(picture).text);
  picture->meta.range.alpha = true;
  return MD_OK;
}

md_status md_check_level(md_context *context, const md_tensor *picture, double level) {
  const md_range *range = &picture->meta.range;
  bool is_too_bright = md_range_is_stated(range) && range->count > 0 && level > dark_level;
  for (int c = 0; c < range->count; c++) is_too_bright &= level > 2.0 * range->white[c] - range->black[c];
  if (!is_too_bright) return MD_OK;
  return md_fail(
      context, MD_ERROR_ARGUMENT,
      "the fill %g is far above white in %s, which has %s. Give one in that range, or put this step "
      "before ToDtype and Normalize",
      level, md_tensor_text(picture).text, md_range_text(range).text);
}

// ---- Floats without a record

bool md_suits_unit_range(double least, double greatest) {
  return least > unit_least && greatest <= unit_greatest;
}

static double element_at(const md_tensor *tensor, int64_t index) {
  const char *at = md_tensor_bytes(tensor);
  for (int dim = tensor->ndim - 1; index > 0; dim--) {
    int64_t size = tensor->shape[dim], outer = index < size ? 0 : index / size; // a row needs no division
    at += (index - outer * size) * tensor->strides[dim];
    index = outer;
  }
  float single;
  if (tensor->dtype == MD_FLOAT32) return *(float *)memcpy(&single, at, sizeof single);
  double value;
  md_cast_row(MD_FLOAT64, &value, tensor->dtype, at, 1);
  return value;
}

md_probe md_probe_values(const md_tensor *tensor, int most) {
  // Steps of the golden ratio spread evenly, and line up with no row length.
  const double step = 0.6180339887498949;
  md_probe probe = {.least = INFINITY, .greatest = -INFINITY};
  int64_t total = md_tensor_count(tensor);
  for (int i = 0; i < MD_MIN(total, most); i++) {
    double share = i * step - (int)(i * step);
    double value = element_at(tensor, total <= most ? i : (int64_t)(share * (double)total));
    if (!isfinite(value)) continue;
    probe.count++;
    probe.strays += !md_suits_unit_range(value, value);
    probe.least = MD_MIN(probe.least, value);
    probe.greatest = MD_MAX(probe.greatest, value);
  }
  return probe;
}

md_range md_range_with_bounds(const md_tensor *tensor) {
  const md_range *own = &tensor->meta.range;
  if (own->kind != MD_RANGE_UNKNOWN || !md_dtype_is_float(tensor->dtype) || tensor->storage->from_plan)
    return *own;
  md_probe probe = md_probe_values(tensor, QUICK_PROBE);
  if (!(probe.least < probe.greatest)) return *own; // it saw only the background
  md_range bounded = md_range_between(MD_RANGE_BOUNDED, probe.least, probe.greatest);
  bounded.alpha = own->alpha;
  return bounded;
}

md_range md_range_at_hand(const md_tensor *picture) {
  md_range range = md_range_with_bounds(picture);
  if (md_range_is_stated(&range)) return range;
  bool is_usual = (!md_dtype_is_float(picture->dtype) && range.kind != MD_RANGE_UNSTATED) ||
                  (range.kind == MD_RANGE_BOUNDED && md_suits_unit_range(range.black[0], range.white[0]));
  range = is_usual ? md_range_between(MD_RANGE_KNOWN, 0, md_dtypes[picture->dtype].white) : (md_range){0};
  range.alpha = picture->meta.range.alpha;
  return range;
}

md_status md_require_range(md_context *context, const md_tensor *picture, md_range *out) {
  *out = md_range_at_hand(picture);
  if (out->kind == MD_RANGE_NORMALIZED && out->count == 0)
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "needs to know black and white, and %s was normalized from values that do not tell. Put this "
        "step before Normalize",
        md_tensor_text(picture).text);
  if (out->kind != MD_RANGE_UNKNOWN) return MD_OK;
  if (!md_dtype_is_float(picture->dtype))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "needs to know black and white, which the file of %s does not tell. " RANGE_REMEDY,
                   md_tensor_text(picture).text);
  MD_TRY(md_tensor_settle(context, picture));
  md_probe probe = md_probe_values(picture, THOROUGH_PROBE);
  // A picture that was normalized by hand may be all in mid-tones, which a probe would let pass.
  bool is_centred = picture->meta.range.is_moved && picture->meta.range.black[0] <= -1;
  if (is_centred || probe.strays > MD_MAX(most_strays * probe.count, HARMLESS_STRAYS) ||
      probe.greatest > dark_level)
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "needs to know black and white. Floats are 0 to 1 unless they say otherwise, and %s has values "
        "from %.4g to %.4g. " RANGE_REMEDY ", or put this step before the one that rescales it",
        md_tensor_text(picture).text, probe.least, probe.greatest);
  *out = md_range_between(MD_RANGE_KNOWN, 0, 1);
  out->alpha = picture->meta.range.alpha;
  return MD_OK;
}

// ---- Writes in place

void md_note_new_range(const md_tensor *written, md_range range) {
  md_storage_notes *notes = &written->storage->notes;
  notes->count++;
  notes->has_range = true;
  notes->range = md_tensor_is_whole(written) ? range : (md_range){0};
  notes->channel_stride = written->ndim >= 3 ? written->strides[written->ndim - 3] : 0;
}

void md_note_new_format(const md_tensor *written, md_box_format format) {
  md_storage_notes *notes = &written->storage->notes;
  notes->count++;
  notes->has_format = true;
  notes->format = format;
}

void md_tensor_apply_notes(md_tensor *tensor) {
  const md_storage_notes *notes = &tensor->storage->notes;
  md_meta *meta = &tensor->meta;
  tensor->notes_seen = notes->count;
  if (notes->has_format && meta->type == MD_BOXES &&
      md_box_columns(notes->format) == md_box_columns(meta->format))
    meta->format = notes->format;
  if (!notes->has_range || !md_type_has_range(meta->type)) return;
  bool alpha = meta->range.alpha;
  meta->range = notes->range;
  if (tensor->ndim < 3 || md_channel_count(tensor) != notes->range.count ||
      tensor->strides[tensor->ndim - 3] != notes->channel_stride)
    md_range_mix_channels(&meta->range);
  meta->range.alpha = alpha;
}
