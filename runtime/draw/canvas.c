#include "runtime/draw/canvas.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/shapes/shape.h"

#include <math.h>

md_status md_canvas_of(md_context *context, const md_tensor *tensor, md_rect rect, md_canvas *out) {
  if (tensor->dtype != MD_UINT8 || tensor->ndim != 3 || tensor->shape[0] != 3 ||
      !md_tensor_is_dense(tensor) || rect.x < 0 || rect.y < 0 || rect.width < 1 || rect.height < 1 ||
      rect.width > tensor->shape[2] - rect.x || rect.height > tensor->shape[1] - rect.y)
    return md_fail(context, MD_ERROR_ARGUMENT, "cannot draw on %d x %d pixels of %s", rect.height, rect.width,
                   md_tensor_text(tensor).text);
  MD_TRY(md_tensor_own(context, tensor));
  ptrdiff_t row = tensor->shape[2];
  *out = (md_canvas){(uint8_t *)md_tensor_bytes(tensor) + rect.y * row + rect.x,
                     row,
                     row * tensor->shape[1],
                     {rect.height, rect.width}};
  return MD_OK;
}

void md_draw_pixel(const md_canvas *canvas, int x, int y, md_ink ink) {
  if (x < 0 || y < 0 || x >= canvas->size.width || y >= canvas->size.height || !(ink.opacity > 0)) return;
  uint8_t *at = canvas->data + y * canvas->row_stride + x;
  for (int shift = 16; shift >= 0; shift -= 8, at += canvas->plane_stride)
    *at = (uint8_t)(*at + ((double)(ink.color >> shift & 255) - *at) * fmin(ink.opacity, 1) + 0.5);
}

// The first pixel whose centre is not before `position`, from 0 to `count`. NaN gives 0.
static int pixel_from(double position, int count) { return (int)fmin(fmax(ceil(position - 0.5), 0), count); }

void md_draw_rect(const md_canvas *canvas, md_rect rect, md_ink ink) {
  int right = pixel_from((double)rect.x + rect.width, canvas->size.width);
  int bottom = pixel_from((double)rect.y + rect.height, canvas->size.height);
  for (int y = MD_MAX(rect.y, 0); y < bottom; y++)
    for (int x = MD_MAX(rect.x, 0); x < right; x++) md_draw_pixel(canvas, x, y, ink);
}

static md_status draw_shape(md_context *context, const md_canvas *canvas, md_shape shape, md_ink ink) {
  shape.bounds = md_shape_bounds(&shape, canvas->size);
  void *scratch = md_alloc(context, md_cover_scratch_size(shape.bounds.width, shape.count));
  if (!scratch) return MD_ERROR_MEMORY;
  md_shape_kernels kernels = md_shape_kernels_for(context->cpu);
  for (int y = shape.bounds.y; y < shape.bounds.y + shape.bounds.height; y++) {
    md_cover cover = md_cover_row(&kernels, &shape, y, 0, canvas->size.width, scratch);
    for (int i = 0; i < cover.width; i++)
      md_draw_pixel(canvas, cover.x + i, y, (md_ink){ink.color, ink.opacity * cover.shares[i]});
  }
  md_free(scratch);
  return MD_OK;
}

// Labels that are shown may hold any number.
static md_point bounded(md_point p) {
  return (md_point){fmin(fmax(p.x, -MD_MAX_SIDE), MD_MAX_SIDE), fmin(fmax(p.y, -MD_MAX_SIDE), MD_MAX_SIDE)};
}

md_status md_draw_line(md_context *context, const md_canvas *canvas, md_point from, md_point to, double width,
                       md_ink ink) {
  if (isnan(from.x + from.y + to.x + to.y)) return MD_OK;
  md_segment segment = md_segment_between(bounded(from), bounded(to), 0);
  return draw_shape(context, canvas,
                    (md_shape){md_round_pen(fmin(fmax(width, 0), MD_MAX_SIDE), 1), &segment, 1}, ink);
}

md_status md_draw_area(md_context *context, const md_canvas *canvas, md_ring ring, md_ink ink) {
  md_segment *edges = md_alloc(context, (size_t)ring.count * sizeof *edges);
  if (!edges) return MD_ERROR_MEMORY;
  for (int i = 0; i < ring.count; i++)
    edges[i] = md_segment_between(bounded(ring.vertices[i]), bounded(ring.vertices[(i + 1) % ring.count]), 0);
  md_status status = draw_shape(context, canvas, (md_shape){{.fills = true}, edges, ring.count}, ink);
  md_free(edges);
  return status;
}
