#include "runtime/geometry/mapping.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/bend.h"
#include "runtime/geometry/boxes.h"
#include "runtime/geometry/clip.h"
#include "runtime/geometry/projection.h"

#include <math.h>
#include <string.h>

// A point this near the canvas has left it only by rounding.
#define HAIR 1e-6

// A mapping, and what follows from it.
typedef struct mover {
  md_context *context;
  const md_mapping *mapping;
  const md_mesh *mesh; // for a bend
  bool projective;
  bool mirrors;
  bool keeps_axes;   // upright boxes stay as they are, but for a scale and a shift
  bool keeps_angles; // rectangles stay rectangles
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
  mover made = {context, mapping, .projective = m[2][0] != 0 || m[2][1] != 0, handedness(mapping) < 0};
  if (made.projective || mapping->bend) return made;
  double turn = made.mirrors ? -1 : 1, rounding = 1e-12 * (fabs(m[0][0]) + fabs(m[0][1]));
  made.keeps_axes = m[0][1] == 0 && m[1][0] == 0;
  made.keeps_angles =
      fabs(m[0][0] - turn * m[1][1]) <= rounding && fabs(m[0][1] + turn * m[1][0]) <= rounding;
  return made;
}

md_status md_mapping_mirrors(md_context *context, const md_mapping *mapping, md_size input, bool *out) {
  md_mesh mesh = {.mirrors = handedness(mapping) < 0};
  if (mapping->bend) MD_TRY(md_mesh_survey(context, mapping, input, &mesh));
  *out = mesh.mirrors;
  return MD_OK;
}

static md_point projected(const double (*m)[3], md_point p) {
  double w = m[2][0] * p.x + m[2][1] * p.y + m[2][2];
  return (md_point){(m[0][0] * p.x + m[0][1] * p.y + m[0][2]) / w,
                    (m[1][0] * p.x + m[1][1] * p.y + m[1][2]) / w};
}

static void move_points(const mover *by, md_point *points, int count) {
  for (int i = 0; i < count; i++) points[i] = projected(by->mapping->matrix, points[i]);
}

// ---- Boxes

// An empty box stays empty. Around a line that has turned, it would have an area again, and no object.
static void move_empty(const mover *by, md_box *box) {
  md_point centre = md_box_centre(box);
  md_box_set_upright(box, (double[]){centre.x, centre.y, centre.x, centre.y});
  move_points(by, box->corners, 4);
}

static void move_ellipse_exactly(const mover *by, md_box *box) {
  const double(*m)[3] = by->mapping->matrix;
  md_point centre = projected(m, md_box_centre(box)), sides = md_box_sides(box, false);
  double x = hypot(m[0][0] * sides.x, m[0][1] * sides.y) / fabs(2 * m[2][2]);
  double y = hypot(m[1][0] * sides.x, m[1][1] * sides.y) / fabs(2 * m[2][2]);
  md_box_set_upright(box, (double[]){centre.x - x, centre.y - y, centre.x + x, centre.y + y});
}

static void move_upright(const mover *by, md_box *box, md_box_outline outline) {
  const md_mapping *mapping = by->mapping;
  if (by->keeps_axes) {
    md_point a = projected(mapping->matrix, box->corners[0]), b = projected(mapping->matrix, box->corners[2]);
    bool flip_x = mapping->matrix[0][0] * mapping->matrix[2][2] < 0, flip_y = flip_x != by->mirrors;
    md_box_set_upright(
        box, (double[]){flip_x ? b.x : a.x, flip_y ? b.y : a.y, flip_x ? a.x : b.x, flip_y ? a.y : b.y});
  } else if (md_box_area(box, false) == 0) {
    move_empty(by, box);
  } else if (outline == MD_OUTLINE_ELLIPSE && !by->projective) {
    move_ellipse_exactly(by, box);
  } else {
    md_point ellipse[MD_ELLIPSE_POINTS], *points = outline == MD_OUTLINE_ELLIPSE ? ellipse : box->corners;
    int count = outline == MD_OUTLINE_ELLIPSE ? md_box_ellipse(box, ellipse).count : 4;
    move_points(by, points, count);
    double bounds[4];
    md_ring_bounds((md_ring){points, count}, bounds);
    md_box_set_upright(box, bounds);
  }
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

static void move_rotated(const mover *by, md_box *box, md_clamping clamping) {
  // A crop with a stretch gives what the one gives after the other.
  if (by->mapping->clamps && by->keeps_axes && !by->keeps_angles) {
    md_box window = window_of(by->mapping);
    md_box_clamp(box, true, clamping, &window);
  }
  if (md_box_area(box, true) == 0 && !by->keeps_angles) {
    move_empty(by, box);
    return;
  }
  md_box moved = *box;
  move_points(by, moved.corners, 4);
  for (int i = 0; i < 4; i++) box->corners[i] = moved.corners[i ^ by->mirrors];
  if (!by->keeps_angles) md_box_enclose(box, md_box_direction(box), md_box_ring(&moved));
}

// Whether the box around a moved box is larger than the one around the moved object.
static bool loosens(const mover *by, bool rotated) {
  const double(*m)[3] = by->mapping->matrix;
  bool swaps_axes = !by->mesh && !by->projective && m[0][0] == 0 && m[1][1] == 0;
  return !(by->keeps_axes || swaps_axes || (rotated && by->keeps_angles));
}

static md_status move_boxes(const mover *by, const md_tensor *input, md_tensor *out) {
  md_boxes boxes;
  MD_TRY(md_boxes_open(by->context, input, &boxes));
  boxes.meta.canvas = by->mapping->canvas;
  md_box canvas = md_box_of_canvas(boxes.meta.canvas);
  // A resize can push a corner of a rotated box out, since the box is fitted anew.
  bool resizes =
      by->keeps_axes && (fabs(by->mapping->matrix[0][0]) != 1 || fabs(by->mapping->matrix[1][1]) != 1);
  bool clamps = by->mapping->clamps || (boxes.rotated && resizes);
  boxes.meta.loose |= loosens(by, boxes.rotated);
  md_status status = MD_OK;
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) {
    md_box *box = &boxes.items[i];
    if (by->mesh) {
      status = md_bend_box(by->mesh, &boxes.meta, box);
      if (status == MD_OK) status = md_poll(by->context);
      continue;
    }
    if (boxes.rotated) move_rotated(by, box, boxes.meta.clamping);
    else move_upright(by, box, boxes.meta.outline);
    if (clamps) md_box_clamp(box, boxes.rotated, boxes.meta.clamping, &canvas);
    box->history.mirrored ^= by->mirrors;
    if (i % 256 == 255) status = md_poll(by->context);
  }
  if (status == MD_OK) return md_boxes_finish(by->context, &boxes, out);
  md_boxes_close(&boxes);
  return status;
}

// ---- Key points

// The joint whose place `joint` takes in a mirror.
static int64_t twin_of(int64_t joint, const md_buffer *detail) {
  const int32_t *pairs = (const int32_t *)detail->data;
  for (size_t i = 0; i < detail->size / sizeof *pairs; i++)
    if (pairs[i] == joint) return pairs[i ^ 1];
  return joint;
}

static bool is_on_canvas(md_point p, md_size canvas) {
  return p.x > -HAIR && p.x < canvas.width + HAIR && p.y > -HAIR && p.y < canvas.height + HAIR;
}

static md_status find_points(const mover *by, md_ring points, md_sighting *out) {
  if (by->mesh) return md_bend_points(by->mesh, points, out);
  for (int i = 0; i < points.count; i++) {
    out[i] = (md_sighting){projected(by->mapping->matrix, points.vertices[i]), .mirrored = by->mirrors};
    if (i % 4096 == 4095) MD_TRY(md_poll(by->context));
  }
  return MD_OK;
}

// A bend can mirror one part of the picture and not another. Most of an object's joints decide.
static bool is_mirrored(const mover *by, const md_sighting *joints, const double *rows, int64_t count,
                        int64_t columns) {
  int64_t votes = 0;
  for (int64_t i = 0; by->mesh && i < count; i++)
    if (joints[i].shown && (columns == 2 || rows[i * columns + 2] > 0)) votes += joints[i].mirrored ? 1 : -1;
  return votes == 0 ? by->mirrors : votes > 0;
}

static md_status store_points(const mover *by, const md_tensor *input, const md_sighting *found,
                              md_tensor *out) {
  int64_t columns = input->shape[input->ndim - 1], joints = input->shape[input->ndim - 2];
  const double *rows = md_tensor_bytes(input);
  char *to = md_tensor_bytes(out);
  for (int64_t first = 0, count = md_tensor_count(input) / columns; first < count; first += joints) {
    bool swaps =
        input->meta.detail && is_mirrored(by, found + first, rows + first * columns, joints, columns);
    for (int64_t joint = 0; joint < joints; joint++, to += columns * md_dtype_size(out->dtype)) {
      int64_t twin = swaps ? twin_of(joint, input->meta.detail) : joint;
      if (twin >= joints)
        return md_fail(by->context, MD_ERROR_ARGUMENT, "flip_pairs names joint %lld, which %s does not have",
                       (long long)twin + 1, md_tensor_text(out).text);
      md_point p = found[first + twin].at;
      double seen = columns == 3 && is_on_canvas(p, by->mapping->canvas) ? rows[(first + twin) * 3 + 2] : 0;
      md_store_rounded(out->dtype, to, (double[]){p.x, p.y, seen}, columns);
    }
  }
  return MD_OK;
}

static md_status move_point_rows(const mover *by, const md_tensor *input, md_tensor *out) {
  int64_t columns = input->shape[input->ndim - 1], count = md_tensor_count(input) / columns;
  if (count > INT32_MAX) return md_fail(by->context, MD_ERROR_LIMIT, "there are too many key points");
  md_point *points = md_alloc(by->context, (size_t)count * (sizeof(md_point) + sizeof(md_sighting)));
  if (!points) return MD_ERROR_MEMORY;
  md_sighting *found = (md_sighting *)(points + count);
  const double *row = md_tensor_bytes(input);
  for (int64_t i = 0; i < count; i++, row += columns) points[i] = (md_point){row[0], row[1]};
  md_status status = find_points(by, (md_ring){points, (int)count}, found);
  if (status == MD_OK) status = store_points(by, input, found, out);
  md_free(points);
  return status;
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

// ---- Polygons

static md_status move_objects(const mover *by, md_polygons *polygons, md_polygons_builder *builder) {
  int count = polygons->first_vertex[polygons->rings];
  md_point *moved = md_alloc(by->context, (size_t)count * sizeof *moved);
  if (!moved) return MD_ERROR_MEMORY;
  for (int i = 0; i < count; i++) moved[i] = projected(by->mapping->matrix, polygons->vertices[i]);
  polygons->vertices = moved;
  for (int object = 0; object < polygons->objects && builder->status == MD_OK; object++) {
    md_polygons_add_object(builder);
    for (int r = polygons->first_ring[object]; r < polygons->first_ring[object + 1]; r++) {
      md_ring ring = md_polygons_ring(polygons, r);
      if (by->mapping->clamps) md_polygons_add_clipped(builder, ring, by->mapping->canvas);
      else md_polygons_add_ring(builder, (const double *)ring.vertices, (size_t)ring.count);
    }
    md_polygons_note_origin(builder, polygons, object);
    if (builder->status == MD_OK) builder->status = md_poll(by->context);
  }
  md_free(moved);
  return builder->status;
}

static md_status move_polygons(const mover *by, const md_tensor *input, md_tensor *out) {
  md_polygons polygons;
  MD_TRY(md_polygons_open(by->context, input, &polygons));
  md_polygons_builder builder = {by->context};
  builder.status =
      by->mesh ? md_bend_polygons(by->mesh, &polygons, &builder) : move_objects(by, &polygons, &builder);
  md_polygons_close(&polygons);
  return md_polygons_finish(&builder, input->dtype, by->mapping->canvas, out);
}

// ---- Any labels

md_status md_check_keypoints(md_context *context, const md_tensor *points) {
  int64_t columns = points->ndim >= 2 ? points->shape[points->ndim - 1] : 0;
  if (columns == 2 || columns == 3) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "key points need the shape [..., 2] or [..., 3], got %s",
                 md_tensor_text(points).text);
}

static md_status move_labels(const mover *by, const md_tensor *labels, md_tensor *out) {
  return labels->meta.type == MD_BOXES       ? move_boxes(by, labels, out)
         : labels->meta.type == MD_KEYPOINTS ? move_keypoints(by, labels, out)
                                             : move_polygons(by, labels, out);
}

static md_status bend_labels(md_context *context, const md_mapping *mapping, const md_tensor *labels,
                             md_tensor *out) {
  md_mesh mesh;
  MD_TRY(md_mesh_survey(context, mapping, labels->meta.canvas, &mesh));
  md_status status = md_tensor_count(labels) > 0 ? md_mesh_build(&mesh) : MD_OK;
  if (status == MD_OK)
    status = move_labels(&(mover){context, mapping, &mesh, .mirrors = mesh.mirrors}, labels, out);
  md_mesh_close(&mesh);
  return status;
}

// Whether the line that a perspective sends to infinity runs through the input, or close by it. A label
// across that line is torn in two, so moving its corners does not tell where it goes.
static bool meets_horizon(const md_mapping *mapping, md_size input) {
  const double *w = mapping->matrix[2];
  double across = w[0] * input.width, down = w[1] * input.height;
  return fabs(w[2] + (across + down) / 2) <= 0.51 * (fabs(across) + fabs(down));
}

static md_status project_back(md_context *context, const md_mapping *mapping, md_point *points,
                              size_t count) {
  (void)context;
  const md_projection *back = mapping->shape;
  for (size_t i = 0; i < count; i++) points[i] = projected(back->at, points[i]);
  return MD_OK;
}

md_status md_map_labels(md_context *context, const md_mapping *mapping, const md_tensor *labels,
                        md_tensor *out) {
  if (mapping->bend) return bend_labels(context, mapping, labels, out);
  mover by = mover_of(context, mapping);
  if (by.projective && meets_horizon(mapping, labels->meta.canvas)) {
    md_projection back;
    memcpy(back.at, mapping->matrix, sizeof back.at);
    md_mapping torn = md_bent_mapping(project_back, &back, mapping->canvas);
    if (md_projection_invert(back, &back)) return bend_labels(context, &torn, labels, out);
  }
  return move_labels(&by, labels, out);
}
