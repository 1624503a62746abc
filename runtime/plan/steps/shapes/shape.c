#include "runtime/plan/steps/shapes/shape.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An area is measured along this many lines through each row, in this many parts of a pixel. Whole numbers
// add up to the same from whichever column the row starts.
enum { LINES = 16, PARTS = 256 };

// A length that is safe to divide by.
#define TINY 1e-100

// Without a ramp, a pixel whose centre lies exactly on an edge must fall on one side of it.
static const md_point nudge = {1.0 / 1024, 1.0 / 4096};

md_segment md_segment_between(md_point from, md_point to, int ring) {
  double dx = to.x - from.x, dy = to.y - from.y, length = sqrt(dx * dx + dy * dy);
  return (md_segment){from, to, length > TINY ? (md_point){dx / length, dy / length} : (md_point){1, 0},
                      fabs(dy) > TINY ? dx / dy : 0, ring};
}

// How far from the segments a pixel's centre can be, and get ink.
static double reach_of(md_pen pen) {
  return pen.fills ? 0.5 : pen.outer + MD_MAX(pen.softness / 2, 2 * nudge.x);
}

// The first pixel whose centre is not before `position`, from `low` to `high`, which are not negative.
static int pixel_from(double position, int low, int high) {
  position = MD_CLAMP(position - 0.5, low, high);
  return (int)position + ((int)position < position);
}

md_rect md_shape_bounds(const md_shape *shape, md_size picture) {
  md_point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
  MD_EACH(const md_segment, s, shape->segments, shape->count) {
    low = (md_point){MD_MIN(low.x, MD_MIN(s->from.x, s->to.x)), MD_MIN(low.y, MD_MIN(s->from.y, s->to.y))};
    high = (md_point){MD_MAX(high.x, MD_MAX(s->from.x, s->to.x)), MD_MAX(high.y, MD_MAX(s->from.y, s->to.y))};
  }
  double reach = reach_of(shape->pen);
  int left = pixel_from(low.x - reach, 0, picture.width),
      right = pixel_from(high.x + reach, 0, picture.width);
  int top = pixel_from(low.y - reach, 0, picture.height),
      bottom = pixel_from(high.y + reach, 0, picture.height);
  return left < right && top < bottom ? (md_rect){left, top, right - left, bottom - top} : (md_rect){0};
}

// Where the segment's line is at the height `y`.
static double x_at(const md_segment *s, double y) { return s->from.x + (y - s->from.y) * s->lean; }

// ---- Strokes

// The columns of the shape's bounds in which the segment may leave ink on the row `y`.
static bool find_span(const md_shape *shape, const md_segment *s, int y, int *left, int *right) {
  double reach = reach_of(shape->pen), centre = y + 0.5;
  double top = MD_MIN(s->from.y, s->to.y), bottom = MD_MAX(s->from.y, s->to.y);
  double gap = MD_MAX(top - centre, centre - bottom), a = s->from.x, b = s->to.x;
  if (gap >= reach) return false;
  if (s->lean != 0) {
    a = x_at(s, MD_MAX(centre - reach, top));
    b = x_at(s, MD_MIN(centre + reach, bottom));
  }
  if (gap > 0) reach = sqrt(reach * reach - gap * gap);
  int end = shape->bounds.x + shape->bounds.width;
  *left = pixel_from(MD_MIN(a, b) - reach, shape->bounds.x, end);
  *right = pixel_from(MD_MAX(a, b) + reach, shape->bounds.x, end);
  return true;
}

// Its column 0 is the pixel (x, y). That is near the ink, so floats are precise enough from there on, however
// far away the ends are.
static md_stroke_row stroke_row(md_pen pen, const md_segment *s, int x, int y) {
  md_point p = {x + 0.5, y + 0.5}, d = s->direction;
  if (pen.softness == 0) p = (md_point){p.x + nudge.x, p.y + nudge.y};
  return (md_stroke_row){
      .aside = (float)((p.y - s->from.y) * d.x - (p.x - s->from.x) * d.y),
      .before = (float)((s->from.x - p.x) * d.x + (s->from.y - p.y) * d.y),
      .after = (float)((p.x - s->to.x) * d.x + (p.y - s->to.y) * d.y),
      .aside_slope = (float)-d.y,
      .along_slope = (float)d.x,
      .outer = (float)pen.outer,
      .inner = (float)pen.inner,
      .sharpness = (float)(1 / MD_MAX(pen.softness, 1e-20)),
  };
}

// Widens `cover` to the columns from `first` to before `end`. `row` starts at the column `origin`.
static void widen(md_cover *cover, float *row, int origin, int first, int end) {
  int old_end = cover->x + cover->width;
  if (first < cover->x) memset(row + (first - origin), 0, (size_t)(cover->x - first) * sizeof *row);
  if (end > old_end) memset(row + (old_end - origin), 0, (size_t)(end - old_end) * sizeof *row);
  cover->x = MD_MIN(cover->x, first);
  cover->width = MD_MAX(old_end, end) - cover->x;
}

static md_cover cover_strokes(const md_shape_kernels *kernels, const md_shape *shape, int y, int left,
                              int right, float *row, float *spare) {
  md_cover cover = {left};
  MD_EACH(const md_segment, s, shape->segments, shape->count) {
    int start, end;
    if (!find_span(shape, s, y, &start, &end)) continue;
    int first = MD_MAX(start, left);
    end = MD_MIN(end, right);
    if (first >= end) continue;
    md_stroke_row line = stroke_row(shape->pen, s, start, y);
    if (cover.width == 0) {
      cover = (md_cover){first, end - first};
      kernels->stroke(row + (first - left), &line, first - start, end - first);
      continue;
    }
    widen(&cover, row, left, first, end);
    kernels->stroke(spare, &line, first - start, end - first);
    float *shares = row + (first - left);
    for (int x = 0; x < end - first; x++) shares[x] = MD_MAX(shares[x], spare[x]);
  }
  float *shares = row + (cover.x - left);
  for (int x = 0; x < cover.width && shape->pen.softness == 0; x++) shares[x] = shares[x] >= 0.5F ? 1 : 0;
  cover.shares = shares;
  return cover;
}

// ---- Areas

// Where an edge crosses a line, in PARTS from the first column that is wanted, times MD_MOST_SEGMENTS, plus
// its ring. As one number it sorts faster.
typedef uint64_t crossing;

static int compare_crossings(const void *a, const void *b) {
  crossing first = *(const crossing *)a, second = *(const crossing *)b;
  return (first > second) - (first < second);
}

static void sort_crossings(crossing *crossings, int count) {
  enum { FEW = 16 };
  if (count > FEW) {
    qsort(crossings, (size_t)count, sizeof *crossings, compare_crossings);
    return;
  }
  for (int i = 1; i < count; i++) {
    crossing moved = crossings[i];
    int k = i;
    for (; k > 0 && crossings[k - 1] > moved; k--) crossings[k] = crossings[k - 1];
    crossings[k] = moved;
  }
}

// One row of an area.
typedef struct scan {
  int left, right;
  bool is_hard;
  const md_segment **edges; // that reach the row
  int count;
  crossing *crossings;
  bool *is_inside;  // for each ring
  int32_t *changes; // of the covered parts, from each column to the next
  int first, end;   // the columns, from `left`, that have any
} scan;

// Adds the covered parts of the line at the height `y`.
static void scan_line(scan *s, double y) {
  int count = 0;
  for (int i = 0; i < s->count; i++) {
    const md_segment *edge = s->edges[i];
    if ((edge->from.y <= y) == (edge->to.y <= y)) continue;
    double x = x_at(edge, y);
    int64_t position = s->is_hard ? (int64_t)pixel_from(x, s->left, s->right) * PARTS
                                  : (int64_t)(MD_CLAMP(x, s->left, s->right) * PARTS + 0.5);
    s->crossings[count++] =
        (crossing)(position - (int64_t)s->left * PARTS) * MD_MOST_SEGMENTS + (crossing)edge->ring;
    s->is_inside[edge->ring] = false;
  }
  sort_crossings(s->crossings, count);
  for (int i = 0, depth = 0; i < count; i++) {
    uint64_t position = s->crossings[i] / MD_MOST_SEGMENTS, ring = s->crossings[i] % MD_MOST_SEGMENTS;
    int sign = (s->is_inside[ring] ^= true) ? 1 : -1;
    depth += sign;
    if (depth != (sign > 0)) continue; // it stays within another ring
    int column = (int)(position / PARTS), part = (int)(position % PARTS);
    s->changes[column] += sign * (PARTS - part);
    s->changes[column + 1] += sign * part;
    s->first = MD_MIN(s->first, column);
    s->end = MD_MAX(s->end, column + 1);
  }
}

static size_t row_size(int width) {
  return md_round_up(((size_t)width + 2 * (size_t)MD_STROKE_BLOCK) * sizeof(float), 16);
}

size_t md_cover_scratch_size(int width, int segments) {
  return 2 * row_size(width) + (size_t)segments * (sizeof(crossing) + sizeof(md_segment *) + sizeof(bool));
}

// Works on whole blocks. Most lie between edges, and have one share throughout.
static void add_up_changes(float *restrict shares, const int32_t *changes, int width, float scale) {
  static const int32_t none[MD_STROKE_BLOCK];
  int32_t parts = 0;
  for (int x = 0; x < width; x += MD_STROKE_BLOCK) {
    if (memcmp(changes + x, none, sizeof none) == 0)
      for (int i = x; i < x + MD_STROKE_BLOCK; i++) shares[i] = (float)parts * scale;
    else
      for (int i = x; i < x + MD_STROKE_BLOCK; i++) shares[i] = (float)(parts += changes[i]) * scale;
  }
}

static md_cover cover_area(const md_shape *shape, int y, int left, int right, char *scratch) {
  int width = right - left;
  scan s = {left, right, shape->pen.softness == 0, .changes = (int32_t *)(scratch + row_size(width)),
            .first = width};
  s.crossings = (crossing *)(scratch + 2 * row_size(width));
  s.edges = (const md_segment **)(s.crossings + shape->count);
  s.is_inside = (bool *)(s.edges + shape->count);
  MD_EACH(const md_segment, edge, shape->segments, shape->count)
    if (MD_MIN(edge->from.y, edge->to.y) < y + 1 && MD_MAX(edge->from.y, edge->to.y) > y)
      s.edges[s.count++] = edge;
  memset(s.changes, 0, row_size(width));
  int lines = s.is_hard ? 1 : LINES;
  double spacing = 1.0 / lines;
  for (int i = 0; i < lines; i++) scan_line(&s, y + (i + 0.5) * spacing);

  float *shares = (float *)scratch, scale = 1.0F / (float)(lines * PARTS);
  md_cover cover = {left + s.first, MD_MAX(MD_MIN(s.end, width) - s.first, 0), shares};
  add_up_changes(shares, s.changes + s.first, cover.width, scale);
  return cover;
}

md_cover md_cover_row(const md_shape_kernels *kernels, const md_shape *shape, int y, int left, int right,
                      void *scratch) {
  left = MD_MAX(left, shape->bounds.x);
  right = MD_MIN(right, shape->bounds.x + shape->bounds.width);
  if (left >= right) return (md_cover){0};
  return shape->pen.fills ? cover_area(shape, y, left, right, scratch)
                          : cover_strokes(kernels, shape, y, left, right, scratch,
                                          (float *)((char *)scratch + row_size(right - left)));
}
