#include "runtime/geometry/box.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <string.h>

// Angles run anticlockwise on the screen. Quarter turns are exact.
static md_point direction_of(double degrees) {
  double radians = fmod(degrees, 360) * MD_PI / 180;
  md_point direction = {cos(radians), -sin(radians)};
  return fmod(degrees, 90) == 0 ? (md_point){round(direction.x), round(direction.y)} : direction;
}

static double distance(md_point a, md_point b) { return hypot(a.x - b.x, a.y - b.y); }

void md_box_set_upright(md_box *box, const double xyxy[4]) {
  box->corners[0] = (md_point){xyxy[0], xyxy[1]};
  box->corners[1] = (md_point){xyxy[2], xyxy[1]};
  box->corners[2] = (md_point){xyxy[2], xyxy[3]};
  box->corners[3] = (md_point){xyxy[0], xyxy[3]};
}

md_box md_box_of_canvas(md_size canvas) {
  return md_box_read(MD_XYXY, (double[]){0, 0, canvas.width, canvas.height});
}

md_box md_box_read(md_box_format format, const double *row) {
  md_box box = {.history.kept = 1};
  if (format == MD_XYXY) md_box_set_upright(&box, row);
  else if (format == MD_XYXYXYXY) memcpy(box.corners, row, sizeof box.corners);
  else {
    double start = format == MD_CXCYWH || format == MD_CXCYWHR ? -0.5 : 0;
    double span[] = {start * row[2], start * row[3], (start + 1) * row[2], (start + 1) * row[3]};
    md_box_set_upright(&box, span);
    box.angle = md_box_format_is_rotated(format) ? row[4] : 0;
    md_point along = box.angle == 0 ? (md_point){1, 0} : direction_of(box.angle);
    for (int i = 0; i < 4; i++) {
      md_point p = box.corners[i];
      box.corners[i] =
          (md_point){row[0] + p.x * along.x - p.y * along.y, row[1] + p.x * along.y + p.y * along.x};
    }
  }
  return box;
}

static double angle_of(const md_box *box) {
  const md_point *p = box->corners;
  md_point along =
      distance(p[0], p[1]) > 0 ? (md_point){p[1].x - p[0].x, p[1].y - p[0].y} : md_box_direction(box);
  double angle = atan2(0 - along.y, along.x) * 180 / MD_PI;
  return fabs(remainder(angle - box->angle, 360)) < 1e-9 ? box->angle : angle;
}

void md_box_write(const md_box *box, md_box_format format, double *row) {
  if (format == MD_XYXYXYXY) {
    memcpy(row, box->corners, sizeof box->corners);
    return;
  }
  bool rotated = md_box_format_is_rotated(format);
  md_point first = format == MD_CXCYWH || format == MD_CXCYWHR ? md_box_centre(box) : box->corners[0];
  md_point second = format == MD_XYXY ? box->corners[2] : md_box_sides(box, rotated);
  memcpy(row, (double[]){first.x, first.y, second.x, second.y}, 4 * sizeof *row);
  if (rotated) row[4] = angle_of(box);
}

md_point md_box_sides(const md_box *box, bool rotated) {
  const md_point *p = box->corners;
  if (rotated) return (md_point){distance(p[0], p[1]), distance(p[1], p[2])};
  return (md_point){p[2].x - p[0].x, p[2].y - p[0].y};
}

double md_box_area(const md_box *box, bool rotated) {
  if (rotated) return fabs(md_ring_area(md_box_ring(box)));
  md_point sides = md_box_sides(box, false);
  return sides.x > 0 && sides.y > 0 ? sides.x * sides.y : 0;
}

md_point md_box_centre(const md_box *box) {
  const md_point *p = box->corners;
  return (md_point){(p[0].x + p[2].x) / 2, (p[0].y + p[2].y) / 2};
}

md_ring md_box_ellipse(const md_box *box, md_point out[MD_ELLIPSE_POINTS]) {
  md_point centre = md_box_centre(box), sides = md_box_sides(box, false);
  for (int i = 0; i < MD_ELLIPSE_POINTS; i++) {
    double angle = 2 * MD_PI * i / MD_ELLIPSE_POINTS;
    out[i] = (md_point){centre.x + sides.x / 2 * cos(angle), centre.y + sides.y / 2 * sin(angle)};
  }
  return (md_ring){out, MD_ELLIPSE_POINTS};
}

// Writes the part of `box` that lies in the convex `window`.
static md_ring intersect(const md_box *box, const md_box *window, md_point out[MD_MOST_SHARED_CORNERS]) {
  md_point other[MD_MOST_SHARED_CORNERS];
  double turn = md_ring_area(md_box_ring(window)) < 0 ? -1 : 1;
  md_ring ring = md_box_ring(box);
  for (int i = 0; i < 4; i++) {
    md_point from = window->corners[i], to = window->corners[(i + 1) % 4];
    double a = turn * (from.y - to.y), b = turn * (to.x - from.x);
    md_point *cut = i % 2 ? out : other;
    ring = (md_ring){cut, md_ring_cut(ring, (md_half_plane){a, b, -a * from.x - b * from.y}, cut)};
  }
  return ring;
}

double md_box_overlap(const md_box *a, const md_box *b, bool rotated) {
  if (rotated) {
    md_point shared[MD_MOST_SHARED_CORNERS];
    return md_box_area(b, true) > 0 ? fabs(md_ring_area(intersect(a, b, shared))) : 0;
  }
  const md_point *p = a->corners, *q = b->corners;
  double width = MD_MIN(p[2].x, q[2].x) - MD_MAX(p[0].x, q[0].x);
  double height = MD_MIN(p[2].y, q[2].y) - MD_MAX(p[0].y, q[0].y);
  return width > 0 && height > 0 ? width * height : 0;
}

md_ring md_box_visible_part(const md_box *box, md_size canvas, md_point out[MD_MOST_SHARED_CORNERS]) {
  md_box window = md_box_of_canvas(canvas);
  return intersect(box, &window, out);
}

void md_box_visible_bounds(const md_box *box, md_size canvas, double xyxy[4]) {
  md_point shared[MD_MOST_SHARED_CORNERS];
  md_ring_bounds(md_box_visible_part(box, canvas, shared), xyxy);
}

md_point md_box_direction(const md_box *box) {
  const md_point *p = box->corners;
  double width = distance(p[0], p[1]), height = distance(p[0], p[3]);
  if (height > width) return (md_point){(p[3].y - p[0].y) / height, (p[0].x - p[3].x) / height};
  if (width > 0) return (md_point){(p[1].x - p[0].x) / width, (p[1].y - p[0].y) / width};
  return direction_of(box->angle);
}

// A rectangle, as a range of u along a direction and of v across it.
typedef struct extent {
  double u0, v0, u1, v1;
} extent;

static extent extent_of(md_point along, md_ring points) {
  extent e = {INFINITY, INFINITY, -INFINITY, -INFINITY};
  for (int i = 0; i < points.count; i++) {
    md_point p = points.vertices[i];
    double u = p.x * along.x + p.y * along.y, v = p.y * along.x - p.x * along.y;
    e = (extent){fmin(e.u0, u), fmin(e.v0, v), fmax(e.u1, u), fmax(e.v1, v)};
  }
  return e;
}

static void set_extent(md_box *box, md_point along, extent e) {
  md_box_set_upright(box, (double[]){e.u0, e.v0, e.u1, e.v1});
  for (int i = 0; i < 4; i++) {
    md_point p = box->corners[i];
    box->corners[i] = (md_point){p.x * along.x - p.y * along.y, p.x * along.y + p.y * along.x};
  }
}

void md_box_enclose(md_box *box, md_point direction, md_ring points) {
  set_extent(box, direction, extent_of(direction, points));
}

static md_point unit_vector(md_point from, md_point to) {
  double length = distance(from, to);
  return length > 0 ? (md_point){(to.x - from.x) / length, (to.y - from.y) / length} : (md_point){1, 0};
}

static double area_along(md_point along, md_ring points) {
  extent e = extent_of(along, points);
  return (e.u1 - e.u0) * (e.v1 - e.v0);
}

// The corner of the convex hull that follows `from`.
static md_point next_on_hull(md_ring points, md_point from) {
  md_point next = from;
  MD_EACH(const md_point, p, points.vertices, points.count) {
    double side = (next.x - from.x) * (p->y - from.y) - (next.y - from.y) * (p->x - from.x);
    if (side < 0 || (side == 0 && distance(from, *p) > distance(from, next))) next = *p;
  }
  return next;
}

// The least rectangle has a side along an edge of the convex hull. Walking the hull takes quadratic time, so
// a sample of the points finds the direction. The stride is odd, since the outline of a mask alternates
// sides.
void md_box_fit(md_box *box, md_ring points) {
  enum { MOST_SAMPLED = 512 };
  md_point sampled[MOST_SAMPLED], start = points.vertices[0];
  md_ring sample = {sampled, 0};
  for (int64_t i = 0; i < points.count; i += (points.count / MOST_SAMPLED + 1) | 1) {
    md_point p = sampled[sample.count++] = points.vertices[i];
    if (p.x < start.x || (p.x == start.x && p.y < start.y)) start = p;
  }
  md_point first = unit_vector(points.vertices[0], points.vertices[points.count > 1]), best = first;
  double least = area_along(first, sample) * (1 - 1e-4); // rounded corners do not unseat the first edge
  md_point from = start;
  for (int edge = 0; edge < sample.count; edge++) {
    md_point to = next_on_hull(sample, from), along = unit_vector(from, to);
    double area = area_along(along, sample);
    if (area < least) least = area, best = along;
    if (distance(from = to, start) == 0) break;
  }
  for (int turn = 0; turn < 3 && best.x * first.x + best.y * first.y < 0.707; turn++)
    best = (md_point){-best.y, best.x};
  md_box_enclose(box, best, points);
}

static double clamp(double value, double low, double high) { return MD_CLAMP(value, low, high); }

// For a direction (c, -s) with both above 0, so that (u0, v0) is the leftmost corner. If that is left of the
// canvas, it moves to the middle of the stretch of the edge that the box covers, and the two far sides take
// back what room this makes, within `limit`.
static extent pull_from_left(extent e, extent limit, double c, double s, md_point canvas) {
  if (c * e.u0 + s * e.v0 >= 0) return e;
  double top = clamp(clamp(-e.u1 / s, e.v0 / c, e.v1 / c), 0, canvas.y);
  double bottom = clamp(clamp(e.v1 / c, -e.u1 / s, -e.u0 / s), 0, canvas.y);
  e.u0 = -s * (top + bottom) / 2;
  e.v0 = c * (top + bottom) / 2;
  e.u1 = fmax(e.u1, fmin(c * fmin(e.v0, e.v1) / s, (canvas.x - s * fmax(e.v0, e.v1)) / c));
  e.v1 = fmax(e.v1, fmin((canvas.y + s * fmin(e.u0, e.u1)) / c, (canvas.x - c * fmax(e.u0, e.u1)) / s));
  return (extent){clamp(e.u0, limit.u0, limit.u1), clamp(e.v0, limit.v0, limit.v1),
                  clamp(e.u1, limit.u0, limit.u1), clamp(e.v1, limit.v0, limit.v1)};
}

// The same rectangle after the canvas has turned so that its top edge is on the left.
static extent turn_canvas(extent e, double c, double s, double width) {
  return (extent){e.v0 - s * width, c * width - e.u1, e.v1 - s * width, c * width - e.u0};
}

static void shift(md_box *box, double x, double y) {
  for (int i = 0; i < 4; i++) box->corners[i] = (md_point){box->corners[i].x + x, box->corners[i].y + y};
}

// Shrinks a slanted box until all of it is inside, one edge of the window after the other.
static void clamp_hard(md_box *box, md_point direction, const md_box *window) {
  md_point along = direction, canvas = md_box_sides(window, false), origin = window->corners[0];
  while (along.x < 0 || along.y > 0) along = (md_point){along.y, -along.x};
  md_box moved = *box;
  shift(&moved, -origin.x, -origin.y);
  double c = along.x, s = -along.y;
  extent e = extent_of(along, md_box_ring(&moved)), limit = e;
  for (int edge = 0; edge < 4; edge++) {
    e = turn_canvas(pull_from_left(e, limit, c, s, canvas), c, s, canvas.x);
    limit = turn_canvas(limit, c, s, canvas.x);
    canvas = (md_point){canvas.y, canvas.x};
  }
  set_extent(&moved, along, e);
  shift(&moved, origin.x, origin.y);
  md_box_enclose(box, direction, md_box_ring(&moved));
}

static md_point nearest_within(md_point p, const md_box *window) {
  md_point low = window->corners[0], high = window->corners[2];
  return (md_point){clamp(p.x, low.x, high.x), clamp(p.y, low.y, high.y)};
}

static void clamp_rotated(md_box *box, md_clamping mode, const md_box *window) {
  md_point shared[MD_MOST_SHARED_CORNERS], direction = md_box_direction(box);
  md_ring visible = intersect(box, window, shared);
  if (visible.count == 0) {
    md_point nearest = nearest_within(md_box_centre(box), window);
    for (int i = 0; i < 4; i++) box->corners[i] = nearest;
  } else if (mode == MD_CLAMP_HARD && fabs(direction.x * direction.y) > 1e-6)
    clamp_hard(box, direction, window);
  else md_box_enclose(box, direction, visible);
}

void md_box_clamp(md_box *box, bool rotated, md_clamping mode, const md_box *window) {
  if (mode == MD_CLAMP_NONE) return;
  md_point within[4];
  bool outside = false;
  for (int i = 0; i < 4; i++) {
    within[i] = nearest_within(box->corners[i], window);
    outside |= within[i].x != box->corners[i].x || within[i].y != box->corners[i].y;
  }
  if (!outside) return;
  double before = md_box_area(box, rotated);
  // A hard clamp cuts into what is visible, which makes the object no less so.
  double visible = rotated && mode == MD_CLAMP_HARD ? md_box_overlap(box, window, true) : 0;
  if (rotated) clamp_rotated(box, mode, window);
  else memcpy(box->corners, within, sizeof within);
  box->history.kept *= before > 0 ? fmin(fmax(md_box_area(box, rotated), visible) / before, 1) : 0;
}
