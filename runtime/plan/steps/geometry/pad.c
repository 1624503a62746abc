#include "runtime/plan/steps/geometry/pad.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/kernels/layout/layout.h"
#include "runtime/plan/steps/geometry/window.h"

#include <stdio.h>
#include <string.h>

const char *const md_border_names[] = {"constant", "edge", "reflect", "symmetric", "wrap", NULL};

// A mirrored or wrapped border may come from anywhere along its axis. The other borders need only the part of
// the region that is inside the picture.
static void widen(md_border border, int length, int *start, int *count) {
  if (border < MD_BORDER_REFLECT || (*start >= 0 && *start + *count <= length)) return;
  *start = 0;
  *count = length;
}

static md_rect pad_need(const md_step_run *run) {
  const md_pad_params *params = run->params;
  md_rect need = {run->region.x + params->x, run->region.y + params->y, run->region.width,
                  run->region.height};
  if (params->border == MD_BORDER_CONSTANT &&
      md_rect_intersection(need, md_whole_rect(&run->input)).width == 0)
    need.width = 0;
  widen(params->border, run->input.width, &need.x, &need.width);
  widen(params->border, run->input.height, &need.y, &need.height);
  return need;
}

// Whether all bytes of an element are the same, as in any uint8 and any zero.
static bool is_one_byte(const void *element, ptrdiff_t size) {
  return memcmp(element, (const char *)element + 1, (size_t)size - 1) == 0;
}

// Copies `count` columns from `first` on. Those outside the row of `length` follow the border rule.
static void mirror(char *to, const char *row, int length, md_border border, int first, int count,
                   ptrdiff_t size) {
  // The rule divides, so it is asked only where a copy of the row starts. That runs to one of the row's ends.
  while (count > 0) {
    int source = md_border_index(border, first, length);
    int step = md_border_index(border, first + 1, length) - source;
    int run = MD_MIN(step == 1 ? length - source : step == -1 ? source + 1 : 1, count);
    const char *from = row + source * size;
    if (step != -1) memcpy(to, from, (size_t)(run * size));
    else if (size == 1)
      for (int x = 0; x < run; x++) to[x] = from[-x];
    else
      for (int x = 0; x < run; x++) memcpy(to + x * size, from - x * size, (size_t)size);
    to += run * size;
    first += run;
    count -= run;
  }
}

static md_status pad_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const md_pad_params *params = run->params;
  md_dtype dtype = run->output.dtype;
  ptrdiff_t size = md_dtype_size(dtype);
  int width = out->rect.width, left = out->rect.x + params->x;
  int inside = MD_CLAMP(-left, 0, width), outside = MD_CLAMP(run->input.width - left, inside, width);
  int bottom = out->rect.y + out->rect.height;
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  for (int c = 0; c < run->output.channels; c++) {
    uint64_t fill;
    md_cast_row(dtype, &fill, MD_FLOAT64, &params->fill[c % params->fill_count], 1);
    for (int y = out->rect.y; y < bottom; y++) {
      char *to = md_tile_row(out, c, y);
      int source = md_border_index(params->border, y + params->y, run->input.height);
      if (source < 0) {
        md_cast_run(dtype, to, size, dtype, &fill, 0, width);
        continue;
      }
      const char *from = md_tile_row(in, c, source);
      if (outside > inside && params->border == MD_BORDER_CONSTANT && is_one_byte(&fill, size)) {
        int rows = MD_MIN(bottom - y, run->input.height - source);
        md_margins margins = {inside * size, (width - outside) * size, *(uint8_t *)&fill};
        kernels.copy_rows((uint8_t *)to, out->row_stride,
                          (const uint8_t *)from + (left + inside - in->rect.x) * size, in->row_stride,
                          (outside - inside) * size, rows, margins);
        y += rows - 1;
        continue;
      }
      if (outside > inside)
        memcpy(to + inside * size, from + (left + inside - in->rect.x) * size,
               (size_t)((outside - inside) * size));
      if (params->border <= MD_BORDER_EDGE) {
        bool repeats = params->border == MD_BORDER_EDGE;
        const char *last = from + (in->rect.width - 1) * size;
        md_cast_run(dtype, to, size, dtype, repeats ? from : (char *)&fill, 0, inside);
        md_cast_run(dtype, to + outside * size, size, dtype, repeats ? last : (char *)&fill, 0,
                    width - outside);
        continue;
      }
      if (outside - inside == width) continue; // else `from` is the whole row
      mirror(to, from, run->input.width, params->border, left, inside, size);
      mirror(to + outside * size, from, run->input.width, params->border, left + outside, width - outside,
             size);
    }
  }
  return MD_OK;
}

static void describe_pad(const void *params, char *text, size_t size) {
  const md_pad_params *pad = params;
  snprintf(text, size, "top %d, left %d, %s", -pad->y, -pad->x, md_border_names[pad->border]);
}

static bool has_one_fill(const void *params) { return ((const md_pad_params *)params)->fill_count == 1; }

static bool fills_with_zero(const void *params) {
  return has_one_fill(params) && ((const md_pad_params *)params)->fill[0] == 0;
}

const md_step_class md_pad_step = {"pad",
                                   MD_REACH_AREA,
                                   .need = pad_need,
                                   .rows = pad_rows,
                                   .treats_planes_alike = has_one_fill,
                                   .keeps_blank = fills_with_zero,
                                   .describe = describe_pad};

void md_check_fill(md_chain *chain, const double *fill, int count) {
  if (chain->status != MD_OK) return;
  md_dtype dtype = chain->raster.dtype;
  if (count != 1 && count != chain->raster.channels)
    md_chain_fail(chain, md_fail(chain->context, MD_ERROR_ARGUMENT, "fill has %d values for %d channels",
                                 count, chain->raster.channels));
  for (int i = 0; i < count && chain->status == MD_OK && dtype != MD_BOOL; i++)
    if (fill[i] < md_dtypes[dtype].lowest || fill[i] > md_dtypes[dtype].highest)
      md_chain_fail(chain, md_fail(chain->context, MD_ERROR_ARGUMENT, "the fill %g does not fit %s", fill[i],
                                   md_dtype_names[dtype]));
  for (int i = 0; i < count && chain->status == MD_OK && chain->like; i++)
    md_chain_fail(chain, md_check_level(chain->context, chain->like, fill[i]));
}

void md_add_pad(md_chain *chain, md_rect window, md_border border, const double *fill, int fill_count) {
  static const double zero = 0;
  md_pad_params params = {window.x, window.y, border, fill ? fill_count : 1};
  if (!fill) fill = &zero;
  md_check_fill(chain, fill, params.fill_count);
  md_raster output = chain->raster;
  if (window.x >= 0 && window.y >= 0 && window.width <= output.width - window.x &&
      window.height <= output.height - window.y) {
    md_add_window(chain, window);
    return;
  }
  output.width = window.width;
  output.height = window.height;
  md_chain_add_with_tail(chain, &md_pad_step, output, &params, sizeof params, fill,
                         (size_t)params.fill_count * sizeof *fill);
}
