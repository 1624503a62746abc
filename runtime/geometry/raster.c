// Polygons to pixels, by COCO's rule: vertices snap to a grid five times as fine as the pixels, each edge
// becomes a digital line on that grid, and a column of pixels changes between outside and inside wherever a
// line steps across its centre.
#include "runtime/core/numbers.h"
#include "runtime/geometry/polygons.h"

#include <math.h>
#include <stdlib.h>

#define FINE 5
// Keeps the fine grid within an int.
#define FARTHEST 1e8

typedef struct fine_point {
  int x, y;
} fine_point;

// The crossings of one ring, as a list for each row.
typedef struct crossing {
  int column;
  int next; // counts from 1; 0 ends the list
} crossing;

typedef struct painter {
  md_context *context;
  md_size canvas;
  crossing *crossings;
  int count;
  int *first;      // of each row; all 0 between rings
  uint8_t *inside; // of each column, 0 or 255; all 0 between rings
  int top, bottom, left, right;
} painter;

// The rule truncates, so it is no rounding below 0.
static int snap(double value) { return (int)(value + 0.5); }

static fine_point refine(md_point p) { return (fine_point){snap(FINE * p.x), snap(FINE * p.y)}; }

// The row of the fine grid at which the line from `a` to `b` steps between the fine columns x and x + 1.
static int step_row(fine_point a, fine_point b, int x) {
  bool flat = labs(b.x - a.x) >= labs(b.y - a.y);
  fine_point from = (flat ? a.x > b.x : a.y > b.y) ? b : a, to = (flat ? a.x > b.x : a.y > b.y) ? a : b;
  if (flat) {
    double slope = (double)(to.y - from.y) / (to.x - from.x);
    return snap(from.y + slope * (x - from.x + (slope < 0)));
  }
  double slope = (double)(to.x - from.x) / (to.y - from.y);
  int last = to.y - from.y, t = (int)MD_CLAMP((x + 0.5 - from.x) / slope - 2, 0, last);
  while (t < last && (snap(from.x + slope * (t + 1)) <= x) == (slope > 0)) t++;
  return from.y + t;
}

// The first row or column whose centre is at `fine` or past it, within 0 to `limit`.
static int next_centre(int fine, int limit) { return MD_CLAMP((fine + FINE / 2) / FINE, 0, limit); }

static md_status cross_edge(painter *p, fine_point a, fine_point b) {
  int left = next_centre(MD_MIN(a.x, b.x), p->canvas.width);
  int right = next_centre(MD_MAX(a.x, b.x), p->canvas.width);
  if (left == right) return MD_OK;
  if (p->count > INT32_MAX - p->canvas.width)
    return md_fail(p->context, MD_ERROR_LIMIT, "a ring is too long to rasterise");
  crossing *grown = md_grow(p->context, p->crossings, (size_t)(p->count + right - left), sizeof *grown);
  if (!grown) return MD_ERROR_MEMORY;
  p->crossings = grown;
  for (int column = left; column < right; column++) {
    int row = next_centre(step_row(a, b, FINE * column + FINE / 2), p->canvas.height);
    grown[p->count] = (crossing){column, p->first[row]};
    p->first[row] = ++p->count;
    p->top = MD_MIN(p->top, row);
    p->bottom = MD_MAX(p->bottom, row);
  }
  p->left = MD_MIN(p->left, left);
  p->right = MD_MAX(p->right, right);
  return MD_OK;
}

static void blend_row(uint8_t *restrict row, const uint8_t *restrict inside, int count, uint8_t value) {
  for (int x = 0; x < count; x++) row[x] = (uint8_t)((row[x] & ~inside[x]) | (value & inside[x]));
}

static md_status paint_ring(painter *p, md_ring ring, uint8_t value, uint8_t *plane) {
  for (int i = 0; i < ring.count; i++)
    if (!(fabs(ring.vertices[i].x) <= FARTHEST && fabs(ring.vertices[i].y) <= FARTHEST))
      return md_fail(p->context, MD_ERROR_ARGUMENT, "the vertex (%g, %g) cannot be rasterised",
                     ring.vertices[i].x, ring.vertices[i].y);
  p->count = p->right = 0;
  p->bottom = -1;
  p->top = p->canvas.height;
  p->left = p->canvas.width;
  for (int i = 0; i < ring.count; i++)
    MD_TRY(cross_edge(p, refine(ring.vertices[i]), refine(ring.vertices[(i + 1) % ring.count])));
  for (int y = p->top; y <= p->bottom && p->crossings; y++) {
    for (int i = p->first[y]; i > 0; i = p->crossings[i - 1].next)
      p->inside[p->crossings[i - 1].column] ^= 255;
    p->first[y] = 0;
    if (y < p->bottom)
      blend_row(plane + (ptrdiff_t)y * p->canvas.width + p->left, p->inside + p->left, p->right - p->left,
                value);
  }
  return md_poll(p->context);
}

md_status md_polygons_paint(md_context *context, const md_polygons *polygons, int object, uint8_t value,
                            uint8_t *plane) {
  painter p = {context, polygons->held.meta.canvas};
  size_t rows = (size_t)p.canvas.height + 1;
  p.first = md_alloc_zeroed(context, rows * sizeof *p.first + (size_t)p.canvas.width);
  if (!p.first) return MD_ERROR_MEMORY;
  p.inside = (uint8_t *)(p.first + rows);
  md_status status = MD_OK;
  for (int r = polygons->first_ring[object]; r < polygons->first_ring[object + 1] && status == MD_OK; r++)
    status = paint_ring(&p, md_polygons_ring(polygons, r), value, plane);
  md_free(p.first);
  md_free(p.crossings);
  return status;
}

md_rect md_polygons_extent(const md_polygons *polygons, int object) {
  double box[4];
  md_polygons_bounds(polygons, object, box);
  md_size canvas = polygons->held.meta.canvas;
  int left = (int)fmin(fmax(box[0] - 2, 0), canvas.width),
      top = (int)fmin(fmax(box[1] - 2, 0), canvas.height);
  int right = (int)fmax(fmin(box[2] + 3, canvas.width), 0),
      bottom = (int)fmax(fmin(box[3] + 3, canvas.height), 0);
  return left < right && top < bottom ? (md_rect){left, top, right - left, bottom - top} : (md_rect){0};
}
