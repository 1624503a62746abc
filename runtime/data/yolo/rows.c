// A YOLO label file: one object to a line, in fractions of the picture's width and height.
#include "runtime/core/numbers.h"
#include "runtime/data/yolo/yolo.h"
#include "runtime/geometry/box.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Tools let a shape stick out a little. Much more means that the numbers are not fractions.
#define MARGIN 0.1
// The corners of a rotated box at an edge lie further out.
#define CORNER_MARGIN 1.0

static const char clipped_kind[] = "clipped coordinates";

static bool read_numbers(md_builder *builder, md_span rest) {
  builder->number_count = 0;
  for (md_span word; md_span_next_word(&rest, &word);) {
    double value;
    if (!md_parse_number(word.text, word.length, &value))
      return md_build_error(
          builder, "broken label rows", "\"%.*s\" is not a number%s", (int)MD_MIN(word.length, 40), word.text,
          memchr(word.text, ',', word.length) ? "; write 0.5 with a point, and spaces between values" : "");
    md_build_add_number(builder, value);
  }
  return builder->status == MD_OK;
}

static bool read_label(md_builder *builder, double value, int64_t *label) {
  const md_dataset *dataset = builder->dataset;
  if (value < 0 || value != floor(value) || value > INT32_MAX)
    return md_build_error(builder, "unknown classes", "the class must be a whole number from 0 on, not %g",
                          value);
  *label = (int64_t)value;
  if (md_build_has_class(builder, *label)) return true;
  if (!dataset->has_class_list && *label < MD_MOST_UNNAMED_CLASSES) {
    for (int64_t next = dataset->facts.class_count; next <= *label; next++)
      md_build_class(builder, next, NULL);
    return true;
  }
  return md_build_error(builder, "unknown classes", "class %" PRId64 " is not among the %d that have names",
                        *label, dataset->facts.class_count);
}

static bool are_fractions(md_builder *builder, const double *values, size_t count, double margin) {
  for (size_t i = 0; i < count; i++) {
    if (values[i] >= -margin && values[i] <= 1 + margin) continue;
    return md_build_error(builder, "coordinates out of range",
                          "%g is not between 0 and 1; coordinates must be fractions of "
                          "the picture's width and height",
                          values[i]);
  }
  return true;
}

// Gives whether anything had to move by more than rounding.
static bool clip(double *values, size_t count) {
  bool clipped = false;
  for (size_t i = 0; i < count; i++) {
    clipped |= values[i] < -MD_FRACTION_ROUNDING || values[i] > 1 + MD_FRACTION_ROUNDING;
    values[i] = MD_CLAMP(values[i], 0, 1);
  }
  return clipped;
}

static bool read_box(md_builder *builder, const double *values, md_object *object) {
  if (!are_fractions(builder, values, 4, MARGIN)) return false;
  if (values[2] < 0 || values[3] < 0)
    return md_build_error(builder, "broken boxes", "the box has a negative width or height");
  for (int axis = 0; axis < 2; axis++) {
    object->box[axis] = values[axis] - values[axis + 2] / 2;
    object->box[axis + 2] = values[axis] + values[axis + 2] / 2;
  }
  return true;
}

// Angles show only in pixels, so this reads the picture's header, once for each file. False if it cannot be
// read, which is reported with the sample.
static bool find_size(md_builder *builder, md_size *size) {
  if (size->width != 0) return size->width > 0;
  md_image_info info;
  const md_source_file *picture = &builder->dataset->samples[builder->place.sample].picture;
  md_status status = md_source_probe(builder->context, picture, &info);
  if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
  *size = status == MD_OK ? info.upright : (md_size){-1, -1};
  return status == MD_OK;
}

// Where data.yaml says "obb", Ultralytics takes the least rectangle around any polygon.
static void fit_corners(md_builder *builder, md_object *object, md_size *size) {
  md_point scale = find_size(builder, size) ? (md_point){size->width, size->height} : (md_point){1, 1};
  int count = (int)(builder->number_count / 2);
  md_point *pixels = md_alloc(builder->context, (size_t)count * sizeof *pixels);
  md_build_check(builder, pixels ? MD_OK : MD_ERROR_MEMORY);
  if (!pixels) return;
  for (int i = 0; i < count; i++)
    pixels[i] = (md_point){builder->numbers[2 * i + 1] * scale.x, builder->numbers[2 * i + 2] * scale.y};
  md_box box;
  md_box_fit(&box, (md_ring){pixels, count});
  md_free(pixels);
  double corners[8];
  for (int i = 0; i < 8; i++)
    corners[i] = i % 2 ? box.corners[i / 2].y / scale.y : box.corners[i / 2].x / scale.x;
  md_build_corners(builder, object, corners);
}

static bool is_rectangle(md_builder *builder, const double *fractions, md_size *size) {
  if (!find_size(builder, size)) return true; // such a picture has no say
  double pixels[8];
  for (int i = 0; i < 8; i++) pixels[i] = fractions[i] * (i % 2 ? size->height : size->width);
  md_box box = md_box_read(MD_XYXYXYXY, pixels);
  const md_point *p = box.corners;
  // Its diagonals are equal, and halve each other. The slack is for corners that were rounded to whole
  // pixels.
  double first = hypot(p[2].x - p[0].x, p[2].y - p[0].y), second = hypot(p[3].x - p[1].x, p[3].y - p[1].y);
  double apart = hypot(p[0].x + p[2].x - p[1].x - p[3].x, p[0].y + p[2].y - p[1].y - p[3].y);
  double slack = fmin(2.5 + 0.005 * first, 0.2 * first);
  md_point along = md_box_direction(&box);
  builder->has_slanted_rectangle |= fmin(fabs(along.x), fabs(along.y)) > 0.005;
  return fabs(first - second) <= slack && apart <= slack;
}

// The row's first number, its class, is overwritten by the count of vertices that an outline starts with.
static bool read_polygon(md_builder *builder, md_object *object, md_size *size) {
  size_t count = builder->number_count - 1, vertices = count / 2;
  bool is_box = builder->must_be_rotated || (vertices == 4 && !builder->cannot_be_rotated &&
                                             is_rectangle(builder, builder->numbers + 1, size));
  if (!are_fractions(builder, builder->numbers + 1, count, is_box ? CORNER_MARGIN : MARGIN)) return false;
  if (is_box && vertices == 4) md_build_corners(builder, object, builder->numbers + 1);
  else if (is_box) fit_corners(builder, object, size);
  if (clip(builder->numbers + 1, count))
    md_build_warning(builder, clipped_kind, "the polygon reaches outside the picture, and is clipped");
  builder->numbers[0] = (double)vertices;
  object->outline = md_build_pack(builder);
  return true;
}

static bool read_points(md_builder *builder, md_object *object) {
  size_t joints = (size_t)builder->dataset->facts.joint_count,
         columns = (size_t)builder->dataset->point_columns;
  double *points = md_alloc(builder->context, 3 * joints * sizeof *points);
  if (!points) return md_build_check(builder, MD_ERROR_MEMORY);
  bool usable = true, clipped = false;
  for (size_t joint = 0; joint < joints && usable; joint++) {
    double *point = points + 3 * joint;
    memcpy(point, builder->numbers + 5 + joint * columns, columns * sizeof *point);
    // Without a column for it, a joint that is not labelled is at 0, 0 or has a negative coordinate.
    if (columns == 2) point[2] = (point[0] == 0 && point[1] == 0) || point[0] < 0 || point[1] < 0 ? 0 : 2;
    if (point[2] <= 0) point[0] = point[1] = point[2] = 0;
    point[2] = fmin(point[2], 2);
    usable = are_fractions(builder, point, 2, MARGIN);
    clipped |= clip(point, 2);
  }
  if (usable && clipped)
    md_build_warning(builder, clipped_kind, "a key point lies outside the picture, and is clipped");
  if (usable) object->points = md_pack(&builder->kept, points, 3 * joints);
  md_free(points);
  return usable;
}

static bool read_shape(md_builder *builder, md_object *object, md_size *size) {
  const md_dataset *dataset = builder->dataset;
  size_t count = builder->number_count;
  size_t with_points = 5 + (size_t)dataset->facts.joint_count * (size_t)dataset->point_columns;
  if (count == 5) return read_box(builder, builder->numbers + 1, object);
  if (count == with_points)
    return read_box(builder, builder->numbers + 1, object) && read_points(builder, object);
  if (with_points == 5 && count >= 7 && count % 2 == 1) return read_polygon(builder, object, size);
  if (count == 1)
    md_build_warning(builder, "polygons without area", "has a class and no points, and is left out");
  else if (with_points > 5)
    md_build_error(builder, "broken label rows", "has %zu values, and kpt_shape asks for %zu", count,
                   with_points);
  else
    md_build_error(builder, "broken label rows",
                   "has %zu values; expected the class and then 4 for a box, or x and y "
                   "of 3 or more points (key points need kpt_shape in data.yaml)",
                   count);
  return false;
}

void md_read_yolo_text(md_builder *builder, md_span text) {
  md_size size = {0};
  for (md_span line; md_span_next_line(&text, &line) && md_build_goes_on(builder);) {
    builder->place.line++;
    int64_t label = 0;
    if (line.length == 0 || *line.text == '#' || !read_numbers(builder, line)) continue;
    if (!read_label(builder, builder->numbers[0], &label)) continue;
    md_object *object = md_build_new_object(builder);
    if (!object || !read_shape(builder, object, &size)) continue;
    builder->cannot_be_rotated |= !object->corners;
    object->label = label;
    md_build_object(builder, object);
  }
  builder->number_count = 0;
}

void md_settle_yolo_rectangles(md_builder *builder, bool as_boxes) {
  md_dataset *dataset = builder->dataset;
  dataset->has_rotated_boxes = as_boxes;
  dataset->has_outlines &= !as_boxes;
  for (int64_t i = 0; i < dataset->object_count; i++)
    *(as_boxes ? &dataset->objects[i]->outline : &dataset->objects[i]->corners) = NULL;
  if (!as_boxes || dataset->facts.joint_count > 0) return;
  int64_t kept = 0; // rotated boxes are not clipped after all
  for (int64_t i = 0; i < dataset->facts.problem_count; i++)
    if (dataset->facts.problems[i].kind != clipped_kind)
      dataset->facts.problems[kept++] = dataset->facts.problems[i];
  dataset->facts.problem_count = kept;
}
