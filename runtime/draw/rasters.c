#include "runtime/draw/rasters.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/plan/steps/geometry/resample.h"

#include <math.h>
#include <string.h>

static const double outlier_share = 0.02, range_margin = 0.02;

typedef struct value_range {
  const char *name;
  float black[3];
  float white[3];
} value_range;

#define IMAGENET(level)                                                                                      \
  { ((level)-0.485F) / 0.229F, ((level)-0.456F) / 0.224F, ((level)-0.406F) / 0.225F }

// The narrowest first. Only floats are tried with the first three.
static const value_range ranges[] = {
    {"", {0, 0, 0}, {1, 1, 1}},
    {"-1 to 1", {-1, -1, -1}, {1, 1, 1}},
    {"ImageNet norm", IMAGENET(0), IMAGENET(1)},
    {"0 to 255", {0, 0, 0}, {255, 255, 255}},
};

// The three planes to show: with fewer than three, the first is shown as grey.
typedef struct planes {
  const float *of[3];
  int64_t area;
} planes;

static float share_of(const value_range *range, int c, float value) {
  return (value - range->black[c]) / (range->white[c] - range->black[c]);
}

// Bicubic filters and noise overshoot, so a few values may lie outside.
static bool fits(const value_range *range, const planes *p) {
  int64_t outliers = 0;
  for (int c = 0; c < 3; c++)
    for (int64_t i = 0; i < p->area; i++)
      outliers += fabsf(share_of(range, c, p->of[c][i]) - 0.5F) > 0.5 + range_margin;
  return (double)outliers <= outlier_share * 3 * (double)p->area;
}

static value_range guess_range(md_dtype dtype, const planes *p) {
  float low = INFINITY, high = -INFINITY;
  for (int c = 0; c < 3; c++)
    for (int64_t i = 0; i < p->area; i++)
      if (isfinite(p->of[c][i])) low = fminf(low, p->of[c][i]), high = fmaxf(high, p->of[c][i]);
  size_t last = MD_COUNT(ranges) - 1;
  if (dtype == MD_UINT8) return (value_range){"", {0, 0, 0}, {255, 255, 255}};
  for (size_t i = md_dtype_is_float(dtype) || dtype == MD_BOOL ? 0 : last; i <= last; i++)
    if (fits(&ranges[i], p) && (i < last || high > 8)) return ranges[i];
  high = high > low ? high : low + 1;
  return (value_range){"stretched", {low, low, low}, {high, high, high}};
}

static value_range stated_range(const md_range *stated, bool is_grey) {
  value_range range = {stated->kind == MD_RANGE_NORMALIZED ? "normalized" : ""};
  for (int c = 0; c < 3; c++) {
    range.black[c] = stated->black[is_grey ? 0 : c % stated->count];
    range.white[c] = stated->white[is_grey ? 0 : c % stated->count];
  }
  for (size_t i = 0; i < MD_COUNT(ranges); i++)
    if (fabsf(range.black[0] - ranges[i].black[0]) + fabsf(range.white[0] - ranges[i].white[0]) <
        range_margin)
      range.name = ranges[i].name;
  return range;
}

static md_status make_viewable(md_context *context, const md_tensor *floats, const md_tensor *picture,
                               const char **guess, md_tensor *out) {
  planes p = {.area = floats->shape[1] * floats->shape[2]};
  for (int c = 0; c < 3; c++)
    p.of[c] = (const float *)md_tensor_bytes(floats) + (floats->shape[0] < 3 ? 0 : c * p.area);
  const md_range *stated = &picture->meta.range;
  // Floats of 0 to 65535 often use only 10 or 12 bits, and are better stretched, as uint16 is.
  bool is_stated = md_range_is_stated(stated) && stated->count > 0 && stated->white[0] != UINT16_MAX;
  value_range range =
      is_stated ? stated_range(stated, floats->shape[0] < 3) : guess_range(picture->dtype, &p);
  *guess = range.name;
  MD_TRY(md_tensor_new(context, MD_UINT8, 3, (int64_t[]){3, floats->shape[1], floats->shape[2]}, out));
  uint8_t *levels = md_tensor_bytes(out);
  for (int64_t i = 0; i < p.area; i++) {
    bool is_finite = isfinite(p.of[0][i]) && isfinite(p.of[1][i]) && isfinite(p.of[2][i]);
    for (int c = 0; c < 3; c++) {
      float share = is_finite ? share_of(&range, c, p.of[c][i]) : (float)(c != 1);
      levels[c * p.area + i] = (uint8_t)(fminf(fmaxf(share, 0), 1) * 255 + 0.5F);
    }
  }
  return MD_OK;
}

// Gives a dense tensor of `dtype`.
static md_status stretch(md_context *context, const md_tensor *raster, md_size size,
                         md_interpolation interpolation, md_dtype dtype, md_tensor *out) {
  md_tensor resized = {0};
  md_chain chain = md_chain_begin(context, raster);
  md_add_resize(&chain, size, interpolation, true);
  MD_TRY(md_chain_end(&chain, &resized));
  md_status status = md_tensor_dense(context, &resized, dtype, out);
  md_tensor_release(&resized);
  return status;
}

static md_status check_raster(md_context *context, const md_tensor *raster, int ndim) {
  if (raster->ndim == ndim && md_tensor_count(raster) > 0) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "cannot draw %s", md_tensor_text(raster).text);
}

md_status md_draw_picture(md_context *context, const md_canvas *canvas, const md_tensor *picture,
                          const char **guess) {
  MD_TRY(check_raster(context, picture, 3));
  md_tensor floats = {0}, viewable = {0}, fitted = {0};
  md_status status = MD_OK;
  *guess = "";
  bool is_viewable = picture->dtype == MD_UINT8 && picture->shape[0] == 3;
  if (!is_viewable) status = md_tensor_dense(context, picture, MD_FLOAT32, &floats);
  if (!is_viewable && status == MD_OK) status = make_viewable(context, &floats, picture, guess, &viewable);
  // A small picture is enlarged without smoothing, so that its pixels show.
  md_interpolation interpolation =
      canvas->size.width >= 3 * picture->shape[2] ? MD_NEAREST_EXACT : MD_BICUBIC;
  if (status == MD_OK)
    status =
        stretch(context, is_viewable ? picture : &viewable, canvas->size, interpolation, MD_UINT8, &fitted);
  for (ptrdiff_t row = 0, height = canvas->size.height; status == MD_OK && row < 3 * height; row++)
    memcpy(canvas->data + row / height * canvas->plane_stride + row % height * canvas->row_stride,
           (const char *)md_tensor_bytes(&fitted) + row * canvas->size.width, (size_t)canvas->size.width);
  md_tensor_release(&floats);
  md_tensor_release(&viewable);
  md_tensor_release(&fitted);
  return status;
}

static bool is_edge(const int32_t *at, int x, int y, md_size size) {
  return (x > 0 && at[-1] != *at) || (x + 1 < size.width && at[1] != *at) ||
         (y > 0 && at[-size.width] != *at) || (y + 1 < size.height && at[size.width] != *at);
}

md_status md_draw_mask(md_context *context, const md_canvas *canvas, const md_tensor *mask,
                       const uint32_t *colors, int count, double tint, md_mask_spot spots[MD_VOID_CLASS]) {
  MD_TRY(check_raster(context, mask, 2));
  md_tensor fitted = {0};
  MD_TRY(stretch(context, mask, canvas->size, MD_NEAREST_EXACT, MD_INT32, &fitted));
  const int32_t *at = md_tensor_bytes(&fitted);
  for (int y = 0; y < canvas->size.height; y++) {
    for (int x = 0, run = 0; x < canvas->size.width; x++, at++) {
      run = x > 0 && at[-1] == *at ? run + 1 : 1;
      if (*at == 0) continue;
      md_ink ink = {colors[(uint32_t)*at % (uint32_t)count], is_edge(at, x, y, canvas->size) ? 1 : tint};
      if (*at == MD_VOID_CLASS && count > 1) ink = (md_ink){0xffffff, (x + y) % 4 ? 0.15 : 0.7};
      md_draw_pixel(canvas, x, y, ink);
      if (*at > 0 && *at < MD_VOID_CLASS && run > spots[*at].length)
        spots[*at] = (md_mask_spot){run, x - run / 2, y};
    }
  }
  md_tensor_release(&fitted);
  return MD_OK;
}
