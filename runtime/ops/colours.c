#include "runtime/ops/colours.h"

#include "runtime/core/range.h"
#include "runtime/plan/steps/colour/colour.h"
#include "runtime/plan/steps/values/composite.h"
#include "runtime/plan/steps/values/convert.h"

#include <string.h>

bool md_is_usual_range(const md_range *range, md_dtype dtype) {
  return range->count == 1 && range->black[0] == 0 && range->white[0] == (float)md_dtypes[dtype].white;
}

md_status md_to_unit_range(md_context *context, const md_tensor *picture, const md_range *range,
                           md_tensor *out) {
  double blacks[MD_RANGE_CHANNELS], spans[MD_RANGE_CHANNELS];
  for (int c = 0; c < range->count; c++) {
    blacks[c] = range->black[c];
    spans[c] = (double)range->white[c] - range->black[c];
  }
  md_chain chain = md_chain_begin(context, picture);
  md_add_convert(&chain, picture->dtype == MD_FLOAT64 ? MD_FLOAT64 : MD_FLOAT32, MD_CONVERT_CAST);
  md_add_normalize(&chain, blacks, range->count, spans, range->count);
  MD_TRY(md_chain_end(&chain, out));
  out->meta.range = md_range_between(MD_RANGE_KNOWN, 0, 1);
  out->meta.range.alpha = range->alpha;
  return MD_OK;
}

// Channels that became one get the mean of their blacks, and of their whites.
static md_range range_for_channels(md_range range, int64_t channels) {
  if (range.count <= channels) return range;
  double black = 0, white = 0;
  for (int c = 0; c < range.count; c++) {
    black += range.black[c];
    white += range.white[c];
  }
  return md_range_between(range.kind, black / range.count, white / range.count);
}

static md_status from_unit_range(md_context *context, const md_tensor *unit, md_range range, md_dtype dtype,
                                 md_tensor *out) {
  range = range_for_channels(range, md_channel_count(unit));
  double means[MD_RANGE_CHANNELS], deviations[MD_RANGE_CHANNELS];
  for (int c = 0; c < range.count; c++) {
    deviations[c] = 1 / ((double)range.white[c] - range.black[c]);
    means[c] = -range.black[c] * deviations[c];
  }
  md_chain chain = md_chain_begin(context, unit);
  md_add_normalize(&chain, means, range.count, deviations, range.count);
  md_add_convert(&chain, dtype, MD_CONVERT_ROUND);
  MD_TRY(md_chain_end(&chain, out));
  out->meta.range = range;
  return MD_OK;
}

static md_status apply_in_range(md_context *context, md_apply_function *apply, md_colour_use use,
                                const md_tensor *input, const md_argument *arguments, md_tensor *out) {
  bool is_ordinary = !md_dtype_is_float(input->dtype) && !md_range_is_stated(&input->meta.range) &&
                     input->meta.range.kind != MD_RANGE_UNSTATED;
  if (is_ordinary || use == MD_COLOURS_ONLY || (use == MD_COLOUR_SUMS && input->meta.range.count <= 1))
    return apply(context, input, arguments, out);
  md_range range;
  MD_TRY(md_require_range(context, input, &range));
  md_tensor unit = {0}, changed = {0};
  if (md_is_usual_range(&range, input->dtype)) {
    MD_TRY(apply(context, input, arguments, out));
    out->meta.range = use == MD_TO_OTHER_SPACE ? (md_range){0} : range;
    return MD_OK;
  }
  MD_TRY(md_to_unit_range(context, input, &range, &unit));
  md_status status = apply(context, &unit, arguments, use == MD_TO_OTHER_SPACE ? out : &changed);
  if (use == MD_TO_OTHER_SPACE) out->meta.range = (md_range){0};
  else if (status == MD_OK) status = from_unit_range(context, &changed, range, input->dtype, out);
  md_tensor_release(&changed);
  md_tensor_release(&unit);
  return status;
}

// ---- Alpha

// `count` channels of a picture from `first` on. Those that `available` does not reach repeat the last.
static md_status take_channels(md_context *context, const md_tensor *picture, int first, int available,
                               int count, md_tensor *out) {
  int *sources = md_alloc(context, (size_t)count * sizeof *sources);
  if (!sources) return MD_ERROR_MEMORY;
  for (int c = 0; c < count; c++) sources[c] = first + (c < available ? c : available - 1);
  md_chain chain = md_chain_begin(context, picture);
  md_add_channels(&chain, sources, count);
  md_free(sources);
  return md_chain_end(&chain, out);
}

// The range of `colours` with the alpha channel of `original` after them.
static md_range range_with_alpha(const md_tensor *colours, const md_range *original) {
  md_range range = colours->meta.range;
  int64_t count = md_channel_count(colours);
  if (original->count > 1 && count < MD_RANGE_CHANNELS) {
    for (int c = range.count; c < count; c++) {
      range.black[c] = range.black[0];
      range.white[c] = range.white[0];
    }
    range.black[count] = original->black[original->count - 1];
    range.white[count] = original->white[original->count - 1];
    range.count = (uint8_t)(count + 1);
  }
  range.alpha = true;
  return range;
}

// Gives the colours one more channel, and pastes the original's alpha over that one.
static md_status restore_alpha(md_context *context, const md_tensor *colours, const md_tensor *original,
                               md_tensor *out) {
  int count = (int)md_channel_count(colours);
  int height = (int)colours->shape[colours->ndim - 2], width = (int)colours->shape[colours->ndim - 1];
  md_tensor alpha = {0}, widened = {0}, is_alpha = {0};
  md_status status = take_channels(context, original, (int)md_channel_count(original) - 1, 1, 1, &alpha);
  if (status == MD_OK) status = take_channels(context, colours, 0, count, count + 1, &widened);
  if (status == MD_OK)
    status = md_tensor_zeros(context, MD_BOOL, 3, (int64_t[]){count + 1, 1, width}, &is_alpha);
  if (status == MD_OK) {
    memset((char *)md_tensor_bytes(&is_alpha) + (size_t)count * (size_t)width, 1, (size_t)width);
    md_chain chain = md_chain_begin(context, &widened);
    md_add_paste(&chain, &alpha, &is_alpha, (md_rect){0, 0, width, height});
    status = md_chain_end(&chain, out);
  }
  if (status == MD_OK) out->meta.range = range_with_alpha(colours, &original->meta.range);
  md_tensor_release(&is_alpha);
  md_tensor_release(&widened);
  md_tensor_release(&alpha);
  return status;
}

md_status md_apply_to_colours(md_context *context, md_apply_function *apply, md_colour_use use,
                              const md_tensor *input, const md_argument *arguments, md_tensor *out) {
  if (use == MD_ANY_VALUES || input->ndim < 2 || input->dtype == MD_BOOL)
    return apply(context, input, arguments, out);
  if (!input->meta.range.alpha || md_channel_count(input) < 2 || use == MD_TO_OTHER_SPACE)
    return apply_in_range(context, apply, use, input, arguments, out);

  md_raster raster;
  MD_TRY(md_raster_of(context, input, &raster));
  md_tensor colours = {0}, changed = {0};
  MD_TRY(take_channels(context, input, 0, raster.channels - 1, raster.channels - 1, &colours));
  colours.meta.range.alpha = false;
  if (colours.meta.range.count > 1) colours.meta.range.count--;
  md_status status = apply_in_range(context, apply, use, &colours, arguments, &changed);
  if (status == MD_OK) status = restore_alpha(context, &changed, input, out);
  md_tensor_release(&changed);
  md_tensor_release(&colours);
  return status;
}
