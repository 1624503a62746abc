#include "runtime/geometry/mapping.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/boxes.h"
#include "runtime/geometry/clip.h"

#include <math.h>

// Under a bend, edges are followed in steps of about this many pixels, and at most so many of them.
#define BEND_STEP 4.0
#define MOST_BEND_STEPS 1024
#define ELLIPSE_POINTS 64
// A point this near the canvas has left it only by rounding.
#define HAIR 1e-6

// A mapping, what follows from its matrix, and room for the outline that is being moved.
typedef struct mover {
  md_context *context;
  const md_mapping *mapping;
  bool projective;
  md_half_plane seen; // this side of the horizon
  bool mirrors;
  bool keeps_axes;   // upright boxes stay as they are, but for a scale and a shift
  bool keeps_angles; // rectangles stay rectangles
  md_point *outline;
} mover;

static double determinant(const double (*m)[3]) {
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
         m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

// With the last column replaced by the centre of the result, the determinant has the sign of the area's
// scale there, whatever the sign of the matrix.
static double handedness(const md_mapping *mapping) {
  const double(*m)[3] = mapping->matrix;
  const double at_centre[3][3] = {{m[0][0], m[0][1], mapping->canvas.width / 2.0},
                                  {m[1][0], m[1][1], mapping->canvas.height / 2.0},
                                  {m[2][0], m[2][1], 1}};
  return determinant(at_centre);
}

static mover mover_of(md_context *context, const md_mapping *mapping) {
  const double(*m)[3] = mapping->matrix;
  mover made = {context, mapping, m[2][0] != 0 || m[2][1] != 0, .mirrors = handedness(mapping) < 0};
  double sign = made.mirrors == (determinant(m) < 0) ? 1 : -1, reach = fabs(m[2][0]) + fabs(m[2][1]);
  made.seen = (md_half_plane){sign * m[2][0], sign * m[2][1], sign * m[2][2] - 1e-3 * reach};
  if (made.projective || mapping->bend) return made;
  double turn = made.mirrors ? -1 : 1, rounding = 1e-12 * (fabs(m[0][0]) + fabs(m[0][1]));
  made.keeps_axes = m[0][1] == 0 && m[1][0] == 0;
  made.keeps_angles =
      fabs(m[0][0] - turn * m[1][1]) <= rounding && fabs(m[0][1] + turn * m[1][0]) <= rounding;
  return made;
}

static md_status move_point(const mover *by, md_point *point) {
  const double(*m)[3] = by->mapping->matrix;
  double x = point->x, y = point->y, w = m[2][0] * x + m[2][1] * y + m[2][2];
  *point = (md_point){(m[0][0] * x + m[0][1] * y + m[0][2]) / w, (m[1][0] * x + m[1][1] * y + m[1][2]) / w};
  if (!by->mapping->bend || !isfinite(point->x + point->y)) return MD_OK;
  return by->mapping->bend(by->context, by->mapping, point);
}

// A bend can mirror too, which shows in what it does to a square in the middle of the input.
static md_status find_mirror(mover *by, md_size input) {
  if (!by->mapping->bend || by->mapping->jitters) return MD_OK;
  md_box square = md_box_read(
      MD_CXCYWH, (double[]){input.width / 2.0, input.height / 2.0, input.width / 4.0, input.height / 4.0});
  for (int i = 0; i < 4; i++) MD_TRY(move_point(by, &square.corners[i]));
  by->mirrors = md_ring_area(md_box_ring(&square)) < 0;
  return MD_OK;
}

md_status md_mapping_mirrors(md_context *context, const md_mapping *mapping, md_size input, bool *out) {
  mover by = mover_of(context, mapping);
  MD_TRY(find_mirror(&by, input));
  *out = by.mirrors;
  return MD_OK;
}

static md_status reserve(mover *by, size_t count) {
  if (count > INT32_MAX / 2) return md_fail(by->context, MD_ERROR_LIMIT, "a ring has too many vertices");
  md_point *grown = md_grow(by->context, by->outline, count, sizeof *grown);
  if (!grown) return MD_ERROR_MEMORY;
  by->outline = grown;
  return MD_OK;
}

static int steps_along(md_point from, md_point to) {
  return (int)fmin(fmax(ceil(hypot(to.x - from.x, to.y - from.y) / BEND_STEP), 1), MOST_BEND_STEPS);
}

// The moved ring is in `by->outline`, until the next call.
static md_status move_ring(mover *by, md_ring ring, bool subdivide, md_ring *out) {
  int count = 0;
  for (int i = 0; i < ring.count; i++) {
    md_point from = ring.vertices[i], to = ring.vertices[i + 1 < ring.count ? i + 1 : 0];
    int steps = subdivide ? steps_along(from, to) : 1;
    if (i == 0 || subdivide) MD_TRY(reserve(by, (size_t)count + (size_t)steps + (size_t)ring.count));
    by->outline[count++] = from;
    for (int step = 1; step < steps; step++)
      by->outline[count++] =
          (md_point){from.x + (to.x - from.x) * step / steps, from.y + (to.y - from.y) * step / steps};
  }
  int first = 0;
  if (by->projective) {
    MD_TRY(reserve(by, 3 * (size_t)count));
    first = count;
    count = md_ring_cut((md_ring){by->outline, count}, by->seen, by->outline + first);
  }
  for (int i = 0; i < count; i++) MD_TRY(move_point(by, &by->outline[first + i]));
  *out = (md_ring){by->outline + first, count};
  return MD_OK;
}

static md_status move_corners(const mover *by, md_box *box) {
  for (int i = 0; i < 4; i++) MD_TRY(move_point(by, &box->corners[i]));
  return MD_OK;
}

// An empty box stays empty. Around a line that has turned, it would have an area again, and no object.
static md_status move_empty(const mover *by, md_box *box) {
  md_point centre = md_box_centre(box);
  md_box_set_upright(box, (double[]){centre.x, centre.y, centre.x, centre.y});
  return move_corners(by, box);
}

static md_ring inscribe_ellipse(const md_box *box, md_point out[ELLIPSE_POINTS]) {
  md_point centre = md_box_centre(box), sides = md_box_sides(box, false);
  for (int i = 0; i < ELLIPSE_POINTS; i++) {
    double angle = 2 * MD_PI * i / ELLIPSE_POINTS;
    out[i] = (md_point){centre.x + sides.x / 2 * cos(angle), centre.y + sides.y / 2 * sin(angle)};
  }
  return (md_ring){out, ELLIPSE_POINTS};
}

static md_status move_ellipse_exactly(const mover *by, md_box *box) {
  const double(*m)[3] = by->mapping->matrix;
  md_point centre = md_box_centre(box), sides = md_box_sides(box, false);
  MD_TRY(move_point(by, &centre));
  double x = hypot(m[0][0] * sides.x, m[0][1] * sides.y) / fabs(2 * m[2][2]);
  double y = hypot(m[1][0] * sides.x, m[1][1] * sides.y) / fabs(2 * m[2][2]);
  md_box_set_upright(box, (double[]){centre.x - x, centre.y - y, centre.x + x, centre.y + y});
  return MD_OK;
}

static md_status move_upright(mover *by, md_box *box, md_box_outline outline) {
  const md_mapping *mapping = by->mapping;
  if (by->keeps_axes) {
    MD_TRY(move_corners(by, box));
    md_point a = box->corners[0], b = box->corners[2];
    bool flip_x = mapping->matrix[0][0] * mapping->matrix[2][2] < 0, flip_y = flip_x != by->mirrors;
    md_box_set_upright(
        box, (double[]){flip_x ? b.x : a.x, flip_y ? b.y : a.y, flip_x ? a.x : b.x, flip_y ? a.y : b.y});
    return MD_OK;
  }
  if (md_box_area(box, false) == 0) return move_empty(by, box);
  if (outline == MD_OUTLINE_ELLIPSE && !by->projective && !mapping->bend)
    return move_ellipse_exactly(by, box);
  md_point ellipse[ELLIPSE_POINTS];
  md_ring ring = outline == MD_OUTLINE_ELLIPSE ? inscribe_ellipse(box, ellipse) : md_box_ring(box);
  MD_TRY(move_ring(by, ring, mapping->bend && !mapping->jitters, &ring));
  double bounds[4];
  md_ring_bounds(ring, bounds);
  md_box_set_upright(box, bounds);
  return MD_OK;
}

static md_status move_by_centre(const mover *by, md_box *box) {
  md_point from = md_box_centre(box), to = from;
  MD_TRY(move_point(by, &to));
  for (int i = 0; i < 4; i++)
    box->corners[i] = (md_point){box->corners[i].x + to.x - from.x, box->corners[i].y + to.y - from.y};
  return MD_OK;
}

// The part of the input that a mapping which keeps the axes shows.
static md_box window_of(const md_mapping *mapping) {
  const double(*m)[3] = mapping->matrix;
  md_point ends[] = {{-m[0][2] / m[0][0], -m[1][2] / m[1][1]},
                     {(mapping->canvas.width * m[2][2] - m[0][2]) / m[0][0],
                      (mapping->canvas.height * m[2][2] - m[1][2]) / m[1][1]}};
  double bounds[4];
  md_ring_bounds((md_ring){ends, 2}, bounds);
  return md_box_read(MD_XYXY, bounds);
}

static md_status move_rotated(mover *by, md_box *box, md_clamping clamping) {
  const md_mapping *mapping = by->mapping;
  if (mapping->jitters) return move_by_centre(by, box);
  // A crop with a stretch gives what the one gives after the other.
  if (mapping->clamps && by->keeps_axes && !by->keeps_angles) {
    md_box window = window_of(mapping);
    md_box_clamp(box, true, clamping, &window);
  }
  if (md_box_area(box, true) == 0 && !by->keeps_angles) return move_empty(by, box);
  md_ring outline = {0};
  if (!by->keeps_angles) MD_TRY(move_ring(by, md_box_ring(box), mapping->bend != NULL, &outline));
  MD_TRY(move_corners(by, box));
  if (by->mirrors) {
    md_box moved = *box;
    for (int i = 0; i < 4; i++) box->corners[i] = moved.corners[i ^ 1];
  }
  if (outline.count > 0) md_box_enclose(box, md_box_direction(box), outline);
  return MD_OK;
}

static md_status move_boxes(mover *by, const md_tensor *input, md_tensor *out) {
  md_boxes boxes;
  MD_TRY(md_boxes_open(by->context, input, &boxes));
  boxes.meta.canvas = by->mapping->canvas;
  md_box canvas = md_box_of_canvas(boxes.meta.canvas);
  // A resize can push a corner of a rotated box out, since the box is fitted anew.
  bool resizes =
      by->keeps_axes && (fabs(by->mapping->matrix[0][0]) != 1 || fabs(by->mapping->matrix[1][1]) != 1);
  bool clamps = by->mapping->clamps || (boxes.rotated && resizes);
  md_status status = MD_OK;
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) {
    md_box *box = &boxes.items[i];
    status = boxes.rotated ? move_rotated(by, box, boxes.meta.clamping)
                           : move_upright(by, box, boxes.meta.outline);
    if (clamps) md_box_clamp(box, boxes.rotated, boxes.meta.clamping, &canvas);
    box->history.mirrored ^= by->mirrors;
    if (status == MD_OK && i % 256 == 255) status = md_poll(by->context);
  }
  if (status == MD_OK) return md_boxes_finish(by->context, &boxes, out);
  md_boxes_close(&boxes);
  return status;
}

// The joint whose place `joint` takes in a mirror.
static int64_t twin_of(int64_t joint, const md_buffer *detail) {
  const int32_t *pairs = (const int32_t *)detail->data;
  for (size_t i = 0; i < detail->size / sizeof *pairs; i++)
    if (pairs[i] == joint) return pairs[i ^ 1];
  return joint;
}

static md_status move_point_rows(const mover *by, const md_tensor *rows, md_tensor *out) {
  int64_t columns = rows->shape[rows->ndim - 1], joints = rows->shape[rows->ndim - 2];
  md_size canvas = by->mapping->canvas;
  for (int64_t i = 0, count = md_tensor_count(rows) / columns; i < count; i++) {
    int64_t joint = i % joints,
            twin = by->mirrors && rows->meta.detail ? twin_of(joint, rows->meta.detail) : joint;
    if (twin >= joints)
      return md_fail(by->context, MD_ERROR_ARGUMENT, "flip_pairs names joint %lld, which %s does not have",
                     (long long)twin + 1, md_tensor_text(out).text);
    const double *row = (const double *)md_tensor_bytes(rows) + (i - joint + twin) * columns;
    md_point p = {row[0], row[1]};
    MD_TRY(move_point(by, &p));
    bool stays = p.x > -HAIR && p.x < canvas.width + HAIR && p.y > -HAIR && p.y < canvas.height + HAIR;
    md_store_rounded(out->dtype, (char *)md_tensor_bytes(out) + i * columns * md_dtype_size(out->dtype),
                     (double[]){p.x, p.y, columns == 3 && stays ? row[2] : 0}, columns);
    if (i % 4096 == 4095) MD_TRY(md_poll(by->context));
  }
  return MD_OK;
}

static md_status move_keypoints(const mover *by, const md_tensor *input, md_tensor *out) {
  MD_TRY(md_check_keypoints(by->context, input));
  md_tensor rows = {0};
  MD_TRY(md_tensor_dense(by->context, input, MD_FLOAT64, &rows));
  md_status status = md_tensor_new(by->context, input->dtype, input->ndim, input->shape, out);
  if (status == MD_OK) {
    md_meta_assign(&out->meta, &input->meta);
    out->meta.canvas = by->mapping->canvas;
    status = move_point_rows(by, &rows, out);
  }
  md_tensor_release(&rows);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

static md_status move_object(mover *by, const md_polygons *polygons, int object,
                             md_polygons_builder *builder) {
  const md_mapping *mapping = by->mapping;
  md_polygons_add_object(builder);
  for (int r = polygons->first_ring[object]; r < polygons->first_ring[object + 1]; r++) {
    md_ring ring;
    MD_TRY(move_ring(by, md_polygons_ring(polygons, r), mapping->bend != NULL, &ring));
    if (mapping->clamps) md_polygons_add_clipped(builder, ring, mapping->canvas);
    else md_polygons_add_ring(builder, (const double *)ring.vertices, (size_t)ring.count);
  }
  md_polygons_note_origin(builder, polygons, object);
  return builder->status == MD_OK ? md_poll(by->context) : builder->status;
}

static md_status move_polygons(mover *by, const md_tensor *input, md_tensor *out) {
  md_polygons polygons;
  MD_TRY(md_polygons_open(by->context, input, &polygons));
  md_polygons_builder builder = {by->context};
  for (int object = 0; object < polygons.objects && builder.status == MD_OK; object++)
    builder.status = move_object(by, &polygons, object, &builder);
  md_polygons_close(&polygons);
  return md_polygons_finish(&builder, input->dtype, by->mapping->canvas, out);
}

md_status md_check_keypoints(md_context *context, const md_tensor *points) {
  int64_t columns = points->ndim >= 2 ? points->shape[points->ndim - 1] : 0;
  if (columns == 2 || columns == 3) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "key points need the shape [..., 2] or [..., 3], got %s",
                 md_tensor_text(points).text);
}

md_status md_map_labels(md_context *context, const md_mapping *mapping, const md_tensor *labels,
                        md_tensor *out) {
  mover by = mover_of(context, mapping);
  MD_TRY(find_mirror(&by, labels->meta.canvas));
  md_status status = labels->meta.type == MD_BOXES       ? move_boxes(&by, labels, out)
                     : labels->meta.type == MD_KEYPOINTS ? move_keypoints(&by, labels, out)
                                                         : move_polygons(&by, labels, out);
  md_free(by.outline);
  return status;
}
