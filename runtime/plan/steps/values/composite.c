#include "runtime/plan/steps/values/composite.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/composite/composite.h"
#include "runtime/kernels/composite/pixel.h"
#include "runtime/plan/steps/colour/colour.h"
#include "runtime/plan/steps/spans.h"

#include <stdio.h>

enum { CHUNK = 256 };

// For the dtypes without a kernel. `weights` is NULL where `weight` holds for all pixels.
static void blend_any(md_dtype dtype, char *out, const char *a, const char *b, int width,
                      const float *weights, double weight) {
  for (int x = 0; x < width; x += CHUNK) {
    double first[CHUNK], second[CHUNK];
    int count = MD_MIN(CHUNK, width - x);
    md_cast_row(MD_FLOAT64, first, dtype, a + x * md_dtype_size(dtype), count);
    md_cast_row(MD_FLOAT64, second, dtype, b + x * md_dtype_size(dtype), count);
    for (int i = 0; i < count; i++) {
      if (weights) weight = md_clamp_unit(weights[x + i]);
      first[i] = first[i] * (1 - weight) + second[i] * weight;
    }
    md_store_rounded(dtype, out + x * md_dtype_size(dtype), first, count);
  }
}

static md_status blend_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_composite_kernels kernels = md_composite_kernels_for(run->context->cpu);
  md_dtype dtype = run->output.dtype;
  double weight = *(const double *)run->params;
  for (md_span_iterator span = md_row_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    const void *other = md_operand_at(&run->operands[0], span.channel, out->rect.x, out->rect.y + span.row);
    if (dtype == MD_UINT8) kernels.blend_u8(span.out, span.in, other, span.width, (float)weight);
    else if (dtype == MD_FLOAT32) kernels.blend_f32(span.out, span.in, other, span.width, (float)weight);
    else blend_any(dtype, span.out, span.in, other, span.width, NULL, weight);
  }
  return MD_OK;
}

const md_step_class md_blend_step = {"blend", MD_REACH_ROW, .rows = blend_rows,
                                     .describe = md_describe_number};

void md_add_blend(md_chain *chain, const md_tensor *other, double weight) {
  md_chain_operand(chain, other);
  md_chain_add(chain, &md_blend_step, chain->raster, &weight, sizeof weight);
}

// Covers `count` pixels with the patch, from (x, y) on. `out` already holds a copy of `in`.
static void cover(const md_composite_kernels *kernels, const md_step_run *run, void *out, const void *in,
                  int channel, int x, int y, int count) {
  md_dtype dtype = run->output.dtype;
  ptrdiff_t size = md_dtype_size(dtype);
  const void *patch = md_operand_at(&run->operands[0], channel, x, y);
  if (run->operand_count == 1) {
    md_cast_run(dtype, out, size, dtype, patch, run->operands[0].raster.width > 1 ? size : 0, count);
    return;
  }
  const void *mask = md_operand_at(&run->operands[1], channel, x, y);
  if (run->operands[1].raster.dtype != MD_FLOAT32) kernels->copy_masked(out, patch, mask, count, (int)size);
  else if (dtype == MD_UINT8) kernels->fade_u8(out, in, patch, mask, count);
  else if (dtype == MD_FLOAT32) kernels->fade_f32(out, in, patch, mask, count);
  else blend_any(dtype, out, in, patch, count, mask, 0);
}

static md_status paste_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_composite_kernels kernels = md_composite_kernels_for(run->context->cpu);
  const md_rect *place = run->params;
  ptrdiff_t size = md_dtype_size(run->output.dtype);
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);)
    memcpy(span.out, span.in, (size_t)(span.width * size));

  int left = MD_MAX(place->x, out->rect.x), top = MD_MAX(place->y, out->rect.y);
  int right = MD_MIN(place->x + place->width, out->rect.x + out->rect.width);
  int bottom = MD_MIN(place->y + place->height, out->rect.y + out->rect.height);
  for (int c = 0; c < run->output.channels && left < right; c++)
    for (int y = top; y < bottom; y++)
      cover(&kernels, run, md_tile_at(out, run->output.dtype, c, left, y),
            md_tile_at(in, run->output.dtype, c, left, y), c, left, y, right - left);
  return MD_OK;
}

static void describe_paste(const void *params, char *text, size_t size) {
  const md_rect *place = params;
  snprintf(text, size, "%dx%d at top %d, left %d", place->height, place->width, place->y, place->x);
}

// A patch without a mask hides what is under it.
static md_rect paste_need(const md_step_run *run) {
  md_rect covered = md_rect_intersection(run->region, *(const md_rect *)run->params);
  bool is_hidden = covered.width == run->region.width && covered.height == run->region.height;
  return is_hidden && run->operand_count == 1 ? (md_rect){0} : run->region;
}

static md_rect paste_place(const void *params) { return *(const md_rect *)params; }

const md_step_class md_paste_step = {"paste",
                                     MD_REACH_ROW,
                                     .need = paste_need,
                                     .place = paste_place,
                                     .rows = paste_rows,
                                     .describe = describe_paste};

void md_add_paste(md_chain *chain, const md_tensor *patch, const md_tensor *mask, md_rect place) {
  if (place.width == 0 || place.height == 0 || place.x >= chain->raster.width ||
      place.y >= chain->raster.height || place.x + place.width <= 0 || place.y + place.height <= 0)
    return;
  md_chain_operand(chain, patch);
  if (mask) md_chain_operand(chain, mask);
  md_chain_add(chain, &md_paste_step, chain->raster, &place, sizeof place);
}
