// Operations that bring a second picture into the first.
#include "runtime/plan/steps/values/composite.h"

#include "runtime/core/range.h"
#include "runtime/geometry/follow.h"
#include "runtime/ops/picture.h"

// Counted from the end, from 1. A dimension that the tensor lacks has one element.
static int64_t extent(const md_tensor *tensor, int from_end) {
  return from_end <= tensor->ndim ? tensor->shape[tensor->ndim - from_end] : 1;
}

// An operand is broadcast: it may lack outer dimensions, and may have one channel for all.
static md_status check_planes(md_context *context, const char *name, const md_tensor *operand,
                              const md_tensor *input) {
  bool fits = extent(operand, 3) == 1 || extent(operand, 3) == extent(input, 3), repeats = false;
  for (int i = 4; i <= operand->ndim; i++) {
    repeats |= extent(operand, i) != extent(input, i);
    fits &= !repeats || extent(operand, i) == 1;
  }
  if (fits) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s is %s, whose channels or leading dimensions do not fit %s",
                 name, md_tensor_text(operand).text, md_tensor_text(input).text);
}

static md_status check_second(md_context *context, const char *name, const md_tensor *second,
                              const md_tensor *input) {
  if (!(MD_TYPE_BIT(second->meta.type) & MD_RASTERS) || second->ndim < 2 || second->dtype != input->dtype)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s must be a picture or mask of the input's dtype, %s, got %s", name,
                   md_dtype_names[input->dtype], md_tensor_text(second).text);
  const md_range *own = &input->meta.range, *other = &second->meta.range;
  if (md_range_is_stated(own) && md_range_is_stated(other) && own->count > 0 && other->count > 0 &&
      !md_ranges_agree(own, other))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s has %s, and the input has %s. Put both through the same ToDtype and Normalize", name,
                   md_range_text(other).text, md_range_text(own).text);
  return check_planes(context, name, second, input);
}

// A stated range holds for the result, whichever of the two has it: the other may be a blank canvas.
static md_status end_composite(md_chain *chain, const md_tensor *second, md_tensor *out) {
  const md_tensor *input = chain->like;
  MD_TRY(md_chain_end(chain, out));
  md_range *range = &out->meta.range, other = second->meta.range;
  if (!md_type_has_range(input->meta.type) || md_range_is_stated(range)) return MD_OK;
  if (md_channel_count(second) != md_channel_count(input)) md_range_mix_channels(&other);
  bool alpha = range->alpha || other.alpha;
  if (md_range_is_stated(&other)) *range = other;
  else md_range_join(range, &other);
  range->alpha = alpha;
  return MD_OK;
}

static md_status check_same_size(md_context *context, const char *name, const md_tensor *tensor,
                                 const md_tensor *like) {
  if (tensor->ndim >= 2 && extent(tensor, 1) == extent(like, 1) && extent(tensor, 2) == extent(like, 2))
    return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s must have the height and width of %s, got %s", name,
                 md_tensor_text(like).text, md_tensor_text(tensor).text);
}

static md_status blend(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  const md_tensor *other = arguments[0].tensor;
  MD_TRY(check_second(context, "other", other, input));
  MD_TRY(check_same_size(context, "other", other, input));
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_blend(&chain, other, arguments[1].number);
  return end_composite(&chain, other, out);
}

// Gives the mask in a dtype that the step takes.
static md_status read_mask(md_context *context, const md_tensor *mask, const md_tensor *patch,
                           const md_tensor *input, md_tensor *out) {
  MD_TRY(check_same_size(context, "mask", mask, patch));
  MD_TRY(check_planes(context, "mask", mask, input));
  bool weighs = md_dtype_is_float(mask->dtype);
  if (weighs && (md_is_never_blended(&input->meta) || input->dtype == MD_BOOL))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "a float mask would mix the %s of %s. Give a bool one: mask:gt(0.5)",
                   input->meta.sparse ? "values" : "classes", md_tensor_text(input).text);
  if (mask->dtype != MD_UINT8 && mask->dtype != MD_BOOL && mask->dtype != MD_FLOAT32)
    return md_tensor_dense(context, mask, weighs ? MD_FLOAT32 : MD_BOOL, out);
  md_tensor_view(mask, out);
  return MD_OK;
}

enum { PATCH, TOP, LEFT, MASK };

static void place_paste(const md_tensor *input, const md_argument *arguments, md_tensor *out) {
  md_follow_paste(out, input, arguments[PATCH].tensor, arguments[TOP].integer, arguments[LEFT].integer);
}

static md_status paste(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  const md_tensor *patch = arguments[PATCH].tensor;
  md_size size;
  md_tensor mask = {0};
  MD_TRY(check_second(context, "patch", patch, input));
  MD_TRY(md_spatial_size(context, patch, &size));
  if (arguments[MASK].present) MD_TRY(read_mask(context, arguments[MASK].tensor, patch, input, &mask));
  md_chain chain = md_chain_begin(context, input);
  md_add_paste(&chain, patch, mask.storage ? &mask : NULL,
               (md_rect){arguments[LEFT].integer, arguments[TOP].integer, size.width, size.height});
  md_tensor_release(&mask);
  MD_TRY(end_composite(&chain, patch, out));
  if (input->meta.type == MD_MASK && patch->meta.type == MD_MASK)
    out->meta.partly_mirrored |= patch->meta.partly_mirrored || patch->meta.mirrored != input->meta.mirrored;
  return MD_OK;
}

// The values in the input's dtype, with a height and a width.
static md_status read_values(md_context *context, const md_tensor *values, md_rect place,
                             const md_tensor *input, md_tensor *out) {
  MD_TRY(check_planes(context, "v", values, input));
  int64_t height = extent(values, 2), width = extent(values, 1);
  if ((height != 1 && height != place.height) || (width != 1 && width != place.width))
    return md_fail(context, MD_ERROR_ARGUMENT, "v is %s, which does not broadcast to a rectangle of %dx%d",
                   md_tensor_text(values).text, place.height, place.width);
  MD_TRY(md_tensor_dense(context, values, input->dtype, out));
  if (out->ndim < 2) md_tensor_set_dense_shape(out, 2, (int64_t[]){1, width});
  return MD_OK;
}

static md_status erase(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  md_rect place = {arguments[1].integer, arguments[0].integer, arguments[3].integer, arguments[2].integer};
  md_tensor values = {0};
  MD_TRY(read_values(context, arguments[4].tensor, place, input, &values));
  md_chain chain = md_chain_begin(context, input);
  if (md_tensor_count(&values) == md_channel_count(&values)) // a colour, and not a patch
    md_chain_fail(&chain,
                  md_check_level(context, input, md_probe_values(&values, MD_RANGE_CHANNELS).greatest));
  md_add_paste(&chain, &values, NULL, place);
  md_tensor_release(&values);
  return md_chain_end(&chain, out);
}

#define ANYWHERE .lowest = -MD_MAX_SIDE, .highest = MD_MAX_SIDE

static const md_parameter blend_parameters[] = {
    {"other", MD_ARG_TENSOR, "a picture of the same size and dtype"},
    {"weight", MD_ARG_NUMBER, "the share of `other`: 0 gives the input, and 1 gives `other`", MD_DEFAULTED,
     0.5, .lowest = -MD_MAX_GAIN, .highest = MD_MAX_GAIN},
    {0},
};

static const md_parameter paste_parameters[] = {
    {"patch", MD_ARG_TENSOR, "a picture or mask of the same dtype, with as many channels or with one"},
    {"top", MD_ARG_INTEGER, "the row of the patch's corner, from 0", MD_DEFAULTED, ANYWHERE},
    {"left", MD_ARG_INTEGER, "the column of the patch's corner, from 0", MD_DEFAULTED, ANYWHERE},
    {"mask", MD_ARG_TENSOR,
     "of the patch's size: bool or integers paste where they are not 0, and floats are an opacity from 0 to "
     "1",
     MD_OPTIONAL},
    {0},
};

static const md_parameter erase_parameters[] = {
    {"i", MD_ARG_INTEGER, "the first row, from 0", ANYWHERE},
    {"j", MD_ARG_INTEGER, "the first column, from 0", ANYWHERE},
    {"h", MD_ARG_INTEGER, "the number of rows", .highest = MD_MAX_SIDE},
    {"w", MD_ARG_INTEGER, "the number of columns", .highest = MD_MAX_SIDE},
    {"v", MD_ARG_TENSOR, "the new values"},
    {"inplace", MD_ARG_BOOLEAN, "writes the result into the input", MD_DEFAULTED},
    {0},
};

const md_operation md_composite_operations[] = {
    {"blend", "Gives the weighted sum of two pictures. Integers are rounded, and saturate.",
     "F.blend(image, F.invert(image), 0.25)", MD_PICTURES, blend_parameters, blend, .makes_no_nan = true},
    {"paste", "Lays a patch over a picture or mask. What falls outside is dropped.",
     "F.paste(image, F.resize(image, { 12, 16 }), 4, 8)", MD_RASTERS, paste_parameters, paste,
     .place = place_paste, .makes_no_nan = true},
    {"erase", .types = MD_RASTERS, erase_parameters, erase, .makes_no_nan = true, .internal = true},
    {0},
};
