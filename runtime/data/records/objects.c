// The shapes of one object of a record.
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"
#include "runtime/data/rle.h"
#include "runtime/geometry/box.h"
#include "runtime/geometry/extent.h"

#include <inttypes.h>
#include <math.h>

// No picture is this large, and float32 still holds whole pixels here.
#define MOST_COORDINATE 1.6e7

#define OBJECT_KEYS                                                                                          \
  "label box rotation corners polygon polygons runs keypoints instance crowd difficult where"

static bool refuse(md_builder *builder, const char *kind, const char *cause) {
  builder->number_count = 0;
  return md_build_error(builder, kind, "%s", cause);
}

static bool number_of(const md_value *value, double *out) {
  if (!value || (value->kind != MD_VALUE_INTEGER && value->kind != MD_VALUE_NUMBER)) return false;
  *out = value->kind == MD_VALUE_INTEGER ? (double)value->integer : value->number;
  return isfinite(*out);
}

static bool count_of(const md_value *value, int64_t most, int64_t *out) {
  double number;
  if (!number_of(value, &number) || number < 0 || number > (double)most || number != floor(number))
    return false;
  *out = (int64_t)number;
  return true;
}

bool md_value_size(const md_value *given, md_size *out) {
  int64_t height, width;
  if (!count_of(md_value_at(given, 0), INT32_MAX, &height) ||
      !count_of(md_value_at(given, 1), INT32_MAX, &width) || height == 0 || width == 0 || given->length != 2)
    return false;
  *out = (md_size){(int)height, (int)width};
  return true;
}

static bool is_set(const md_value *flag) {
  double number;
  return flag && (flag->kind == MD_VALUE_BOOLEAN ? flag->boolean : number_of(flag, &number) && number != 0);
}

bool md_gather_numbers(md_builder *builder, const md_value *list) {
  if (!md_value_is_list(list)) return false;
  for (size_t i = 0; i < list->length; i++) {
    const md_value *element = &list->entries[i].value;
    double number;
    if (number_of(element, &number) && fabs(number) <= MOST_COORDINATE) md_build_add_number(builder, number);
    else if (!md_gather_numbers(builder, element)) return false;
  }
  return builder->status == MD_OK;
}

static bool read_numbers(md_builder *builder, const md_value *list, size_t count, double *out) {
  bool fits = md_gather_numbers(builder, list) && builder->number_count == count;
  if (fits) memcpy(out, builder->numbers, count * sizeof *out);
  builder->number_count = 0;
  return fits;
}

// ---- Polygons and points

static bool read_ring(md_builder *builder, const md_value *ring) {
  size_t start = builder->number_count;
  md_build_add_number(builder, 0);
  if (!md_gather_numbers(builder, ring) || (builder->number_count - start) % 2 == 0)
    return refuse(builder, "broken polygons", "a polygon must be a list of x and y for each point");
  size_t vertices = (builder->number_count - start) / 2;
  builder->numbers[start] = (double)vertices;
  if (vertices >= 3) return true;
  builder->number_count = start;
  if (vertices > 0)
    md_build_warning(builder, "polygons without area", "a polygon of under 3 points is left out");
  return true;
}

// A list of coordinates or of points, where a list of such lists is due.
static bool is_one_ring(const md_value *rings) {
  const md_value *first = md_value_at(rings, 0);
  double number;
  return number_of(first, &number) ||
         (first && first->length == 2 && number_of(md_value_at(first, 0), &number) &&
          rings->entries[rings->length - 1].value.length == 2);
}

static bool read_outline(md_builder *builder, const md_value *ring, const md_value *rings,
                         md_object *object) {
  if (ring && !read_ring(builder, ring)) return false;
  if (rings && !md_value_is_list(rings))
    return refuse(builder, "broken polygons", "`polygons` must be a list");
  bool is_one = rings && is_one_ring(rings);
  for (size_t i = 0; rings && i < (is_one ? 1 : rings->length); i++)
    if (!read_ring(builder, is_one ? rings : &rings->entries[i].value)) return false;
  object->outline = md_build_pack(builder);
  return true;
}

// A point without a visibility is visible.
static bool read_points(md_builder *builder, const md_value *points, md_object *object) {
  bool fits = md_value_is_list(points) && points->length <= (size_t)3 * MD_MOST_JOINTS;
  for (size_t i = 0; fits && i < points->length; i++) {
    const md_value *point = &points->entries[i].value;
    double number;
    if (number_of(point, &number))
      fits = fabs(number) <= MOST_COORDINATE, md_build_add_number(builder, number);
    else fits = md_gather_numbers(builder, point) && (point->length == 2 || point->length == 3);
    if (fits && point->kind == MD_VALUE_TABLE && point->length == 2) md_build_add_number(builder, 2);
  }
  size_t joints = builder->number_count / 3;
  md_dataset_facts *facts = &builder->dataset->facts;
  if (!fits || builder->number_count % 3 != 0 || joints > MD_MOST_JOINTS)
    return refuse(builder, "broken key points",
                  "`keypoints` must be up to 4096 of { x, y } or { x, y, visibility }");
  if (facts->joint_names && joints > (size_t)facts->joint_count)
    return refuse(builder, "broken key points", "has more key points than the data set has `joints`");
  facts->joint_count = MD_MAX(facts->joint_count, (int)joints);
  object->points = md_build_pack(builder);
  return true;
}

// ---- Run lengths

// Gathers the lengths and gives their sum, or -1.
static int64_t gather_counts(md_builder *builder, const md_value *counts) {
  int64_t length, total = 0;
  if (counts && counts->kind == MD_VALUE_STRING) {
    md_rle_reader reader = {{counts->string, counts->length}};
    for (; md_rle_next(&reader, &length); total += length) md_build_add_number(builder, (double)length);
    return reader.broken ? -1 : total;
  }
  if (!counts || !md_value_is_list(counts)) return -1;
  for (size_t i = 0; i < counts->length; i++, total += length) {
    if (!count_of(&counts->entries[i].value, UINT32_MAX, &length)) return -1;
    md_build_add_number(builder, (double)length);
  }
  return total;
}

// Paints the gathered runs, which go along the rows of a window that is `width` wide, into `plane`, which
// covers
// `*used` of that window. Without a plane it finds `*used`: the rectangle around the object.
static void trace_rows(const md_builder *builder, int64_t width, md_rect *used, uint8_t *plane) {
  int64_t at = 0, left = width, right = 0, top = -1, bottom = 0;
  for (size_t i = 2; i < builder->number_count; at += (int64_t)builder->numbers[i++]) {
    for (int64_t from = at, end = at + (int64_t)builder->numbers[i], count; i % 2 == 1 && from < end;
         from += count) {
      int64_t x = from % width, y = from / width;
      count = MD_MIN(end - from, width - x);
      if (plane) memset(plane + (y - used->y) * used->width + (x - used->x), 1, (size_t)count);
      left = MD_MIN(left, x), right = MD_MAX(right, x + count), top = top < 0 ? y : top, bottom = y + 1;
    }
  }
  *used = top < 0 ? (md_rect){0} : (md_rect){(int)left, (int)top, (int)(right - left), (int)(bottom - top)};
}

// The index has runs along the columns of the whole picture. This costs only the rectangle around the object.
static void turn_to_columns(md_builder *builder, md_size size, const double window[4]) {
  md_rect used;
  trace_rows(builder, (int64_t)window[2], &used, NULL);
  uint8_t *plane = md_alloc_zeroed(builder->context, (size_t)used.width * (size_t)used.height);
  if (!md_build_check(builder, plane ? MD_OK : MD_ERROR_MEMORY) || !plane) return;
  trace_rows(builder, (int64_t)window[2], &used, plane);
  builder->number_count = 2;
  int64_t start = 0, end = 0; // of the run of 1 that is open
  for (int x = 0; x < used.width; x++) {
    for (int y = 0; y < used.height; y++) {
      int64_t column = (int64_t)window[0] + used.x + x, row = (int64_t)window[1] + used.y + y;
      if (!plane[(size_t)y * (size_t)used.width + x] || column < 0 || row < 0 || column >= size.width ||
          row >= size.height)
        continue;
      int64_t at = column * size.height + row;
      if (at > end || end == 0) {
        if (end > 0) md_build_add_number(builder, (double)(end - start));
        md_build_add_number(builder, (double)(at - end));
        start = at;
      }
      end = at + 1;
    }
  }
  if (end > 0) md_build_add_number(builder, (double)(end - start));
  md_build_add_number(builder, (double)((int64_t)size.height * size.width - end));
  md_free(plane);
}

static bool read_runs(md_builder *builder, const md_value *runs, md_object *object) {
  md_size size = builder->dataset->samples[builder->place.sample].size;
  const md_value *given_size = md_value_find(runs, "size"), *given_window = md_value_find(runs, "window");
  if (given_size ? !md_value_size(given_size, &size) : size.width == 0)
    return refuse(builder, "broken RLE masks", "run lengths need the picture's height and width");
  double window[4] = {0, 0, size.width, size.height};
  if (given_window && (!read_numbers(builder, given_window, 4, window) || window[2] < 1 || window[3] < 1))
    return refuse(builder, "broken RLE masks", "the `window` of run lengths must be x, y, width and height");
  int64_t pixels = (int64_t)window[2] * (int64_t)window[3];
  if (MD_MAX(pixels, (int64_t)size.height * size.width) > builder->context->limits.image_pixels)
    return refuse(builder, "broken RLE masks", "its mask is past the limit image_pixels");
  md_build_add_number(builder, size.height);
  md_build_add_number(builder, size.width);
  int64_t total = gather_counts(builder, md_value_find(runs, "counts"));
  if (total < 0) return refuse(builder, "broken RLE masks", "the `counts` of its mask are not run lengths");
  if (total != pixels)
    return refuse(
        builder, "broken RLE masks",
        md_path_format("its run lengths cover %" PRId64 " pixels, not %.0fx%.0f", total, window[3], window[2])
            .text);
  if (builder->status == MD_OK && (given_window || is_set(md_value_find(runs, "by_rows"))))
    turn_to_columns(builder, size, window);
  object->runs = md_build_pack(builder);
  return true;
}

// ---- Boxes

static bool read_other_format(md_builder *builder, const md_value *given, md_object *object) {
  md_box_format format = builder->box_format;
  double row[MD_MAX_BOX_COLUMNS];
  if (!read_numbers(builder, given, (size_t)md_box_columns(format), row))
    return refuse(
        builder, "broken boxes",
        md_path_format("a box of %s must be %d numbers", md_box_format_names[format], md_box_columns(format))
            .text);
  if (format != MD_XYXYXYXY && (row[2] < 0 || row[3] < 0))
    return refuse(builder, "broken boxes", "the box has a negative width or height");
  if (md_box_columns(format) == 5 && builder->dataset->normalized)
    return refuse(builder, "broken boxes", "a box with an angle must be in pixels");
  md_box box = md_box_read(format, row);
  if (md_box_format_is_rotated(format)) {
    md_box_write(&box, MD_XYXYXYXY, row);
    md_build_corners(builder, object, row);
  } else {
    md_box_write(&box, MD_XYXY, object->box);
  }
  return true;
}

static bool read_box(md_builder *builder, const md_value *box, md_object *object) {
  if (box && builder->box_format != MD_XYXY) return read_other_format(builder, box, object);
  if (!box)
    return md_object_bounds(object, object->box) || object->points || object->runs ||
           refuse(builder, "broken boxes", "has no `box`, and nothing to make one from");
  if (!read_numbers(builder, box, 4, object->box))
    return refuse(builder, "broken boxes",
                  "a box must be 4 numbers: left, top, right and bottom. None may be NaN or infinite");
  if (object->box[2] >= object->box[0] && object->box[3] >= object->box[1]) return true;
  return refuse(builder, "broken boxes", "the box ends before it begins: it has a negative width or height");
}

static bool read_turned_box(md_builder *builder, const md_value *given, md_object *object) {
  const md_value *listed = md_value_find(given, "corners"), *rotation = md_value_find(given, "rotation");
  double corners[8], degrees = 0;
  if (listed && !read_numbers(builder, listed, 8, corners))
    return refuse(builder, "broken boxes", "`corners` must be x and y of 4 points");
  if (rotation && (!number_of(rotation, &degrees) || builder->dataset->normalized))
    return refuse(builder, "broken boxes", "`rotation` must be a number of degrees, for a box in pixels");
  if (listed) md_build_corners(builder, object, corners);
  else if (!read_box(builder, md_value_find(given, "box"), object)) return false;
  else if (degrees != 0) md_build_turn(builder, object, degrees);
  return true;
}

void md_read_record_object(md_builder *builder, const md_value *given, int64_t label) {
  md_dataset *dataset = builder->dataset;
  md_object *object = md_build_new_object(builder);
  const md_value *runs = md_value_find(given, "runs"), *points = md_value_find(given, "keypoints"),
                 *crowd = md_value_find(given, "crowd"), *difficult = md_value_find(given, "difficult"),
                 *instance = md_value_find(given, "instance");
  const md_value *ring = md_value_find(given, "polygon"), *rings = md_value_find(given, "polygons"),
                 *shape = md_value_find(given, "segmentation");
  // COCO's name for either. As a mere field it would stay behind when the picture moves.
  bool has_shape = shape && shape->kind == MD_VALUE_TABLE;
  if (has_shape && md_value_find(shape, "counts")) runs = runs ? runs : shape;
  else if (has_shape && !ring && !rings) rings = shape;
  if (!object || !read_outline(builder, ring, rings, object) || (runs && !read_runs(builder, runs, object)) ||
      (points && !read_points(builder, points, object)) || !read_turned_box(builder, given, object))
    return;
  if (dataset->normalized && fmax(object->box[2], object->box[3]) > 2) { // clipping would lose it unnoticed
    refuse(builder, "broken boxes", "the box is in pixels, where `normalized` says fractions of the picture");
    return;
  }
  int64_t id = 0;
  if (dataset->samples[builder->place.sample].instances && !count_of(instance, INT32_MAX, &id)) {
    refuse(builder, "broken records", "has no `instance`, its number in the picture of instances");
    return;
  }
  object->instance = (int32_t)id;
  object->label = label;
  object->crowd = is_set(crowd);
  object->difficult = is_set(difficult);
  dataset->has_crowds |= crowd != NULL;
  dataset->has_difficult |= difficult != NULL;
  md_build_object_fields(builder, object, given, has_shape ? OBJECT_KEYS " segmentation" : OBJECT_KEYS);
  md_build_object(builder, object);
}
