// The walk follows the sides of pixels, with the mask on its right. Pixels that touch only at a corner are
// apart.
#include "runtime/geometry/contours.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/extent.h"

#include <string.h>

enum { TOP, RIGHT, BOTTOM, LEFT };
enum { TOP_WALKED = 1, CUT_ON_LEFT = 2 };

// For each side of a pixel: the way that the walk goes along it, and the corner where it ends.
static const int heading[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
static const int corner[4][2] = {{1, 0}, {1, 1}, {0, 1}, {0, 0}};

typedef struct tracer {
  md_context *context;
  const uint8_t *plane;
  md_size size;
  md_rect object;
  uint8_t *marks; // for the pixels of `object`
  bool follows_cuts;
  double *coordinates; // of the current ring
  size_t count;
} tracer;

static bool is_set(const tracer *t, int x, int y) {
  return x >= 0 && y >= 0 && x < t->size.width && y < t->size.height &&
         t->plane[(ptrdiff_t)y * t->size.width + x];
}

static uint8_t *mark(const tracer *t, int x, int y) {
  return t->marks + (ptrdiff_t)(y - t->object.y) * t->object.width + x - t->object.x;
}

static bool can_step(const tracer *t, int x, int y, const int step[2]) {
  if (!is_set(t, x + step[0], y + step[1])) return false;
  return step[0] == 0 || !t->follows_cuts || !(*mark(t, x + (step[0] > 0), y) & CUT_ON_LEFT);
}

static md_status add_vertex(tracer *t, int x, int y) {
  double *coordinates = md_grow(t->context, t->coordinates, 2 * t->count + 2, sizeof *coordinates);
  if (!coordinates) return MD_ERROR_MEMORY;
  t->coordinates = coordinates;
  coordinates[2 * t->count] = x;
  coordinates[2 * t->count++ + 1] = y;
  return MD_OK;
}

static md_status walk(tracer *t, int first_x, int first_y) {
  int x = first_x, y = first_y, side = TOP;
  t->count = 0;
  do {
    if (side == TOP) *mark(t, x, y) |= TOP_WALKED;
    const int *ahead = heading[side], *outward = heading[(side + 3) % 4];
    bool goes_on = can_step(t, x, y, ahead),
         turns_left = goes_on && can_step(t, x + ahead[0], y + ahead[1], outward);
    if (!goes_on || turns_left) MD_TRY(add_vertex(t, x + corner[side][0], y + corner[side][1]));
    if (goes_on) x += ahead[0], y += ahead[1];
    if (turns_left) x += outward[0], y += outward[1];
    side = (side + (turns_left ? 3 : !goes_on)) % 4;
  } while (x != first_x || y != first_y || side != TOP);
  return MD_OK;
}

static md_ring ring_of(const tracer *t) { return (md_ring){(const md_point *)t->coordinates, (int)t->count}; }

// Cuts upwards from a hole's first corner to the next edge.
static void cut_open(const tracer *t) {
  md_ring hole = ring_of(t);
  md_point first = {t->size.width, t->size.height};
  for (int i = 0; i < hole.count; i++) {
    md_point vertex = hole.vertices[i];
    if (vertex.y < first.y || (vertex.y == first.y && vertex.x < first.x)) first = vertex;
  }
  for (int x = (int)first.x, y = (int)first.y - 1; is_set(t, x - 1, y) && is_set(t, x, y); y--)
    *mark(t, x, y) |= CUT_ON_LEFT;
}

// Walks every ring. Without a builder it only cuts the holes open.
static md_status walk_all(tracer *t, md_polygons_builder *builder) {
  t->follows_cuts = builder != NULL;
  for (int y = t->object.y; y < t->object.y + t->object.height; y++) {
    MD_TRY(md_poll(t->context));
    for (int x = t->object.x; x < t->object.x + t->object.width; x++) {
      if (!is_set(t, x, y) || is_set(t, x, y - 1) || (*mark(t, x, y) & TOP_WALKED)) continue;
      MD_TRY(walk(t, x, y));
      if (builder) md_polygons_add_ring(builder, t->coordinates, t->count);
      else if (md_ring_area(ring_of(t)) < 0) cut_open(t);
    }
  }
  return MD_OK;
}

md_status md_trace_mask(const uint8_t *plane, md_size size, md_rect within, md_polygons_builder *builder) {
  md_rect object = md_find_object(plane, size.width, within);
  size_t pixels = (size_t)object.height * (size_t)object.width;
  tracer t = {builder->context, plane, size, object, md_alloc_zeroed(builder->context, pixels)};
  if (!t.marks) return MD_ERROR_MEMORY;
  md_status status = walk_all(&t, NULL);
  for (size_t i = 0; i < pixels; i++) t.marks[i] &= CUT_ON_LEFT;
  if (status == MD_OK) status = walk_all(&t, builder);
  md_free(t.coordinates);
  md_free(t.marks);
  return status;
}

// Floods the background from the object's bounds; what stays dry is the mask and its holes.
md_status md_fill_holes(md_context *context, uint8_t *plane, md_size size, md_rect within, bool *had_holes) {
  enum { OUTSIDE = 2 };
  typedef struct cell {
    int x, y;
  } cell;
  ptrdiff_t stride = size.width;
  md_rect object = md_find_object(plane, stride, within);
  int width = object.width, height = object.height;
  plane += object.y * stride + object.x;
  size_t count = 0;
  cell *pending = md_alloc(context, (size_t)width * (size_t)height * sizeof *pending);
  if (!pending) return MD_ERROR_MEMORY;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      uint8_t *pixel = plane + y * stride + x;
      *pixel = *pixel ? 1 : x == 0 || y == 0 || x == width - 1 || y == height - 1 ? OUTSIDE : 0;
      if (*pixel == OUTSIDE) pending[count++] = (cell){x, y};
    }
  while (count > 0) {
    cell at = pending[--count];
    for (int y = MD_MAX(at.y - 1, 0); y < MD_MIN(at.y + 2, height); y++)
      for (int x = MD_MAX(at.x - 1, 0); x < MD_MIN(at.x + 2, width); x++) {
        if (plane[y * stride + x]) continue;
        plane[y * stride + x] = OUTSIDE;
        pending[count++] = (cell){x, y};
      }
  }
  *had_holes = false;
  for (int y = 0; y < height; y++, plane += stride) {
    *had_holes |= memchr(plane, 0, (size_t)width) != NULL;
    for (int x = 0; x < width; x++) plane[x] = plane[x] != OUTSIDE;
  }
  md_free(pending);
  return MD_OK;
}
