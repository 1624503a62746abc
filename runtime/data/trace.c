// The walk follows the sides of pixels, with the mask on its right. Pixels that touch only at a corner are
// apart.
#include "runtime/data/trace.h"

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
  uint8_t *marks;
  bool follows_cuts;
  double *coordinates; // of the ring in hand
  size_t count;
} tracer;

static bool is_set(const tracer *t, int x, int y) {
  return x >= 0 && y >= 0 && x < t->size.width && y < t->size.height &&
         t->plane[(ptrdiff_t)y * t->size.width + x];
}

static uint8_t *mark(const tracer *t, int x, int y) { return t->marks + (ptrdiff_t)y * t->size.width + x; }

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
  md_point first = hole.vertices[0];
  for (int i = 1; i < hole.count; i++) {
    md_point vertex = hole.vertices[i];
    if (vertex.y < first.y || (vertex.y == first.y && vertex.x < first.x)) first = vertex;
  }
  for (int x = (int)first.x, y = (int)first.y - 1; is_set(t, x - 1, y) && is_set(t, x, y); y--)
    *mark(t, x, y) |= CUT_ON_LEFT;
}

// Walks every ring. Without a builder it only cuts the holes open.
static md_status walk_all(tracer *t, md_polygons_builder *builder) {
  t->follows_cuts = builder != NULL;
  for (int y = 0; y < t->size.height; y++) {
    MD_TRY(md_poll(t->context));
    for (int x = 0; x < t->size.width; x++) {
      if (!is_set(t, x, y) || is_set(t, x, y - 1) || (*mark(t, x, y) & TOP_WALKED)) continue;
      MD_TRY(walk(t, x, y));
      if (builder) md_polygons_add_ring(builder, t->coordinates, t->count);
      else if (md_ring_area(ring_of(t)) < 0) cut_open(t);
    }
  }
  return MD_OK;
}

md_status md_trace_mask(const uint8_t *plane, md_size size, md_polygons_builder *builder) {
  size_t pixels = (size_t)size.height * (size_t)size.width;
  tracer t = {builder->context, plane, size, md_alloc_zeroed(builder->context, pixels)};
  if (!t.marks) return MD_ERROR_MEMORY;
  md_status status = walk_all(&t, NULL);
  for (size_t i = 0; i < pixels; i++) t.marks[i] &= CUT_ON_LEFT;
  if (status == MD_OK) status = walk_all(&t, builder);
  md_free(t.coordinates);
  md_free(t.marks);
  return status;
}

// Floods the background from the picture's border; what stays dry is the mask and its holes.
md_status md_fill_holes(md_context *context, uint8_t *plane, md_size size, bool *had_holes) {
  enum { OUTSIDE = 2 };
  size_t width = (size_t)size.width, pixels = (size_t)size.height * width, count = 0;
  size_t *pending = md_alloc(context, pixels * sizeof *pending);
  if (!pending) return MD_ERROR_MEMORY;
  for (size_t i = 0; i < pixels; i++) {
    bool on_border = i < width || i >= pixels - width || i % width == 0 || i % width == width - 1;
    plane[i] = plane[i] ? 1 : on_border ? OUTSIDE : 0;
    if (plane[i] == OUTSIDE) pending[count++] = i;
  }
  while (count > 0) {
    size_t at = pending[--count];
    for (int neighbour = 0; neighbour < 9; neighbour++) {
      int x = (int)(at % width) + neighbour % 3 - 1, y = (int)(at / width) + neighbour / 3 - 1;
      if (x < 0 || y < 0 || x >= size.width || y >= size.height || plane[(size_t)y * width + (size_t)x])
        continue;
      pending[count] = (size_t)y * width + (size_t)x;
      plane[pending[count++]] = OUTSIDE;
    }
  }
  *had_holes = memchr(plane, 0, pixels) != NULL;
  for (size_t i = 0; i < pixels; i++) plane[i] = plane[i] != OUTSIDE;
  md_free(pending);
  return MD_OK;
}
