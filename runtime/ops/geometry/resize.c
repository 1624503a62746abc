#include "runtime/codec/jpeg/decode_step.h"
#include "runtime/core/numbers.h"
#include "runtime/ops/geometry/frame.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/geometry/resample.h"

static md_status resized_size(md_context *context, md_size input, const md_argument *size,
                              const md_argument *max_size, md_size *out) {
  if (!size->present && !max_size->present) return md_fail(context, MD_ERROR_ARGUMENT, "size is missing");
  if (size->count == 2) {
    *out = (md_size){(int)size->numbers[0], (int)size->numbers[1]};
    if (!max_size->present) return MD_OK;
    return md_fail(context, MD_ERROR_ARGUMENT, "max_size goes with one number as size, and not with two");
  }
  if (size->present && max_size->present && max_size->integer <= size->integer)
    return md_fail(context, MD_ERROR_ARGUMENT, "max_size (%d) must be above size (%d)", max_size->integer,
                   size->integer);
  int64_t shorter = MD_MIN(input.height, input.width), longer = MD_MAX(input.height, input.width);
  if (shorter == 0) return md_fail(context, MD_ERROR_ARGUMENT, "the input has no pixels");
  if (size->present) {
    longer = size->integer * longer / shorter;
    shorter = size->integer;
  }
  if (max_size->present && (!size->present || longer > max_size->integer)) {
    shorter = MD_MAX(max_size->integer * shorter / longer, 1);
    longer = max_size->integer;
  }
  if (longer > MD_MAX_SIDE)
    return md_fail(context, MD_ERROR_LIMIT, "the result would have a side longer than %d", MD_MAX_SIDE);
  *out = input.width <= input.height ? (md_size){(int)longer, (int)shorter}
                                     : (md_size){(int)shorter, (int)longer};
  return MD_OK;
}

// Masks hold ids, which must not be mixed. They are sampled where the picture is, unless "nearest" is asked
// for. A sharper filter than the bilinear one overshoots, and would give a map negative depths.
static void add_resize(md_chain *chain, md_size size, const md_argument *interpolation,
                       const md_argument *antialias) {
  md_interpolation chosen = (md_interpolation)interpolation->integer;
  const md_meta *meta = &chain->like->meta;
  if (md_is_never_blended(meta) && chosen != MD_NEAREST) chosen = MD_NEAREST_EXACT;
  if (md_type_has(meta->type, MD_TRAIT_MAP) && chosen >= MD_BICUBIC && chosen <= MD_LANCZOS4)
    chosen = MD_BILINEAR;
  if (chosen == MD_LANCZOS && !antialias->integer)
    md_chain_fail(chain, md_fail(chain->context, MD_ERROR_ARGUMENT, "\"lanczos\" needs antialias = true"));
  if (chosen > MD_NEAREST_EXACT) md_reduce_fast_source(chain, size);
  md_add_resize(chain, size, chosen, antialias->integer);
}

static md_mapping scaling(md_size from, md_size to) {
  return md_axis_mapping((double)to.width / from.width, 0, (double)to.height / from.height, 0, to);
}

enum { SIZE, INTERPOLATION, MAX_SIZE, ANTIALIAS };

static md_status resize(md_context *context, const md_tensor *input, const md_argument *arguments,
                        md_tensor *out) {
  md_size size;
  MD_TRY(md_spatial_size(context, input, &size));
  MD_TRY(resized_size(context, size, &arguments[SIZE], &arguments[MAX_SIZE], &size));
  md_chain chain = md_chain_begin(context, input);
  add_resize(&chain, size, &arguments[INTERPOLATION], &arguments[ANTIALIAS]);
  return md_chain_end(&chain, out);
}

static md_status map_resize(md_context *context, md_size canvas, const md_argument *arguments,
                            md_mapping *out) {
  md_size size;
  MD_TRY(resized_size(context, canvas, &arguments[SIZE], &arguments[MAX_SIZE], &size));
  *out = scaling(canvas, size);
  return MD_OK;
}

enum { CROPPED_SIZE = 4, CROPPED_INTERPOLATION, CROPPED_ANTIALIAS };

static md_status size_after_crop(md_context *context, const md_argument *arguments, md_size *out) {
  md_rect window = md_window_of(arguments);
  return resized_size(context, (md_size){window.height, window.width}, &arguments[CROPPED_SIZE],
                      &(md_argument){0}, out);
}

static md_status resized_crop(md_context *context, const md_tensor *input, const md_argument *arguments,
                              md_tensor *out) {
  md_size size;
  MD_TRY(size_after_crop(context, arguments, &size));
  md_chain chain = md_chain_begin(context, input);
  md_add_pad(&chain, md_window_of(arguments), MD_BORDER_CONSTANT, NULL, 0);
  add_resize(&chain, size, &arguments[CROPPED_INTERPOLATION], &arguments[CROPPED_ANTIALIAS]);
  return md_chain_end(&chain, out);
}

static md_status map_resized_crop(md_context *context, md_size canvas, const md_argument *arguments,
                                  md_mapping *out) {
  (void)canvas;
  md_size size;
  MD_TRY(size_after_crop(context, arguments, &size));
  md_rect window = md_window_of(arguments);
  *out = scaling((md_size){window.height, window.width}, size);
  out->matrix[0][2] = -window.x * out->matrix[0][0];
  out->matrix[1][2] = -window.y * out->matrix[1][1];
  out->clamps = true;
  return MD_OK;
}

#define SIZE_PARAMETER(presence)                                                                             \
  {                                                                                                          \
    "size", MD_ARG_INTEGERS, "the height and width, or one number for the shorter side", presence,           \
        .lowest = 1, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(1) | MD_LENGTH(2)                          \
  }
#define INTERPOLATION_PARAMETER                                                                              \
  {                                                                                                          \
    "interpolation", MD_ARG_CHOICE, "the filter; masks always take the nearest pixel", MD_DEFAULTED,         \
        MD_BILINEAR, md_interpolation_names                                                                  \
  }
#define ANTIALIAS_PARAMETER                                                                                  \
  { "antialias", MD_ARG_BOOLEAN, "widens the filter when reducing", MD_DEFAULTED, true }

static const md_parameter resize_parameters[] = {
    SIZE_PARAMETER(MD_OPTIONAL),
    INTERPOLATION_PARAMETER,
    {"max_size", MD_ARG_INTEGER, "the most that the longer side may be; without a size, its length",
     MD_OPTIONAL, .lowest = 1, .highest = MD_MAX_SIDE},
    ANTIALIAS_PARAMETER,
    {0},
};

static const md_parameter resized_crop_parameters[] = {
    MD_WINDOW_PARAMETERS, SIZE_PARAMETER(MD_REQUIRED), INTERPOLATION_PARAMETER, ANTIALIAS_PARAMETER, {0},
};

const md_operation md_resize_operations[] = {
    {"resize", "Resizes to a size, or so that the shorter side has a length.", "F.resize(image, { 24, 32 })",
     MD_SPATIAL, resize_parameters, resize, map_resize},
    {"resized_crop", "Cuts out a rectangle and resizes it.",
     "F.resized_crop(image, 4, 8, 16, 24, { 32, 32 })", MD_SPATIAL, resized_crop_parameters, resized_crop,
     map_resized_crop},
    {0},
};
