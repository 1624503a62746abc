#include "runtime/draw/canvas.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <string.h>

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

static double distance_to_line(md_point p, md_point from, md_point to) {
  double dx = to.x - from.x, dy = to.y - from.y, squared = dx * dx + dy * dy;
  double along = squared > 0 ? ((p.x - from.x) * dx + (p.y - from.y) * dy) / squared : 0;
  along = MD_CLAMP(along, 0, 1);
  return hypot(from.x + along * dx - p.x, from.y + along * dy - p.y);
}

static double x_at(md_point from, md_point to, double y) {
  return from.x + (to.x - from.x) * fmin(fmax((y - from.y) / (to.y - from.y), 0), 1);
}

void md_draw_line(const md_canvas *canvas, md_point from, md_point to, double width, md_ink ink) {
  double reach = width / 2 + 0.5;
  int bottom = pixel_from(fmax(from.y, to.y) + reach, canvas->size.height);
  for (int y = pixel_from(fmin(from.y, to.y) - reach, canvas->size.height); y < bottom; y++) {
    double centre = y + 0.5;
    double a = from.y == to.y ? from.x : x_at(from, to, centre - reach);
    double b = from.y == to.y ? to.x : x_at(from, to, centre + reach);
    int right = pixel_from(fmax(a, b) + reach, canvas->size.width);
    for (int x = pixel_from(fmin(a, b) - reach, canvas->size.width); x < right; x++) {
      double cover = reach - distance_to_line((md_point){x + 0.5, centre}, from, to);
      md_draw_pixel(canvas, x, y, (md_ink){ink.color, ink.opacity * MD_MIN(cover, 1)});
    }
  }
}

md_status md_draw_area(md_context *context, const md_canvas *canvas, md_ring ring, md_ink ink) {
  size_t size = (size_t)canvas->size.width + 1;
  bool *crossings = md_alloc(context, size);
  if (!crossings) return MD_ERROR_MEMORY;
  double bounds[4];
  md_ring_bounds(ring, bounds);
  for (int y = pixel_from(bounds[1], canvas->size.height); y < pixel_from(bounds[3], canvas->size.height);
       y++) {
    memset(crossings, 0, size);
    for (int i = 0; i < ring.count; i++) {
      md_point from = ring.vertices[i], to = ring.vertices[(i + 1) % ring.count];
      if ((from.y <= y + 0.5) != (to.y <= y + 0.5))
        crossings[pixel_from(x_at(from, to, y + 0.5), canvas->size.width)] ^= true;
    }
    bool inside = false;
    for (int x = 0; x < canvas->size.width; x++) {
      inside ^= crossings[x];
      if (inside) md_draw_pixel(canvas, x, y, ink);
    }
  }
  md_free(crossings);
  return MD_OK;
}
