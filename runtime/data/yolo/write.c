// A record's payload is the number of joints in its rows, as digits; or their task, if that is "obb" or
// "segment", whose rows can look alike. With both, as when a recipe has made rotated boxes of the training
// split's polygons, the task is "obb", which takes polygons too.
#include "runtime/core/numbers.h"
#include "runtime/data/yolo/yaml.h"
#include "runtime/data/yolo/yolo.h"
#include "runtime/geometry/contours.h"

#include <inttypes.h>
#include <math.h>

enum { DECIMALS = 6, MOST_COMPARED = 512 };

// Without a column for visibility, Ultralytics takes a joint as unlabelled if it is negative, and the file as
// corrupt if it is below -0.01.
#define UNLABELLED (-0.001)

static void add_pair(md_string *row, double x, double y) {
  md_string_add(row, " ");
  md_string_add_number(row, x, DECIMALS);
  md_string_add(row, " ");
  md_string_add_number(row, y, DECIMALS);
}

static void add_position(md_string *row, md_size size, double x, double y) {
  add_pair(row, fmin(fmax(x / size.width, 0), 1), fmin(fmax(y / size.height, 0), 1));
}

// Ultralytics lets corners lie off the picture, but takes the file as corrupt if the upright box around them
// has its centre there, or is larger than the picture.
static void add_corners(md_string *row, md_output *output, const md_result_object *object) {
  md_size size = output->result.size;
  md_box box = object->corners, canvas = md_box_of_canvas(size);
  md_box_fit(&box, md_box_ring(&object->corners)); // XYXYXYXY can hold any four points
  double b[4];
  md_ring_bounds(md_box_ring(&box), b);
  md_point centre = md_box_centre(&box);
  if (centre.x < 0 || centre.y < 0 || centre.x > size.width || centre.y > size.height ||
      b[2] - b[0] > size.width || b[3] - b[1] > size.height)
    md_box_clamp(&box, true, MD_CLAMP_SOFT, &canvas);
  md_ring_bounds(md_box_ring(&box), b);
  centre = md_box_centre(&box);
  double scale = fmin(1.009 / fmax((b[2] - b[0]) / size.width, (b[3] - b[1]) / size.height), 1);
  if (scale < 1) output->losses |= MD_LOSS_LARGE_ROTATED;
  MD_EACH(const md_point, p, box.corners, 4)
    add_pair(row, (centre.x + (p->x - centre.x) * scale) / size.width,
             (centre.y + (p->y - centre.y) * scale) / size.height);
}

static void add_box(md_string *row, md_size size, const double box[4]) {
  add_position(row, size, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2);
  add_position(row, size, box[2] - box[0], box[3] - box[1]);
}

static void add_points(md_string *row, const md_output *output, const md_result_object *object) {
  for (int joint = 0; joint < output->result.points.shape[1]; joint++) {
    double point[3];
    md_result_point(&output->result, object, joint, point);
    bool has_visibility = output->writer->source->point_columns != 2;
    if (has_visibility || point[2] > 0) add_position(row, output->result.size, point[0], point[1]);
    else add_pair(row, UNLABELLED, UNLABELLED);
    if (!has_visibility) continue;
    md_string_add(row, " ");
    md_string_add_number(row, point[2], DECIMALS);
  }
}

// Splices `ring` into the first `count` of `path`, where the two come closest, and gives the new count.
static int splice(md_point *path, int count, md_ring ring) {
  int at = 0, first = 0;
  double least = INFINITY;
  for (int i = 0; i < count; i += count / MOST_COMPARED + 1) {
    for (int j = 0; j < ring.count; j += ring.count / MOST_COMPARED + 1) {
      double dx = path[i].x - ring.vertices[j].x, dy = path[i].y - ring.vertices[j].y;
      if (dx * dx + dy * dy < least) least = dx * dx + dy * dy, at = i, first = j;
    }
  }
  memmove(path + at + ring.count + 2, path + at, (size_t)(count - at) * sizeof *path);
  for (int j = 0; j < ring.count; j++) path[at + 1 + j] = ring.vertices[(first + j) % ring.count];
  path[at + 1 + ring.count] = ring.vertices[first];
  return count + ring.count + 2;
}

// A row holds one ring.
static md_status add_rings(md_string *row, md_output *output, const md_polygons *polygons, int object) {
  int first = polygons->first_ring[object], end = polygons->first_ring[object + 1], count = 0;
  size_t most =
      (size_t)(polygons->first_vertex[end] - polygons->first_vertex[first]) + 2 * (size_t)(end - first);
  md_point *path = md_alloc(output->context, most * sizeof *path);
  md_status status = path ? MD_OK : MD_ERROR_MEMORY;
  for (int r = first; r < end && status == MD_OK; r++) {
    md_ring ring = md_polygons_ring(polygons, r);
    if (ring.count < 3) continue;
    if (count > 0) output->losses |= MD_LOSS_PIECES;
    else memcpy(path, ring.vertices, (size_t)ring.count * sizeof *path);
    count = count > 0 ? splice(path, count, ring) : ring.count;
    status = md_poll(output->context);
  }
  for (int i = 0; i < count; i++) add_position(row, output->result.size, path[i].x, path[i].y);
  md_free(path);
  return status;
}

static md_status trace(md_output *output, const md_result_object *object, md_polygons_builder *builder) {
  const md_result *result = &output->result;
  md_easel *easel = output->easel;
  bool had_holes = false;
  MD_TRY(md_result_paint(output->context, result, object, easel));
  MD_TRY(md_fill_holes(output->context, easel->plane, result->size, easel->rect, &had_holes));
  if (had_holes) output->losses |= MD_LOSS_HOLES;
  return md_trace_mask(easel->plane, result->size, easel->rect, builder);
}

static md_status add_traced(md_string *row, md_output *output, const md_result_object *object) {
  md_polygons_builder builder = {output->context};
  md_polygons_add_object(&builder);
  md_tensor traced = {0};
  md_polygons polygons = {0};
  md_status status = trace(output, object, &builder);
  if (status == MD_OK) status = md_polygons_finish(&builder, MD_FLOAT64, output->result.size, &traced);
  else md_polygons_discard(&builder);
  if (status == MD_OK) status = md_polygons_open(output->context, &traced, &polygons);
  if (status == MD_OK) status = add_rings(row, output, &polygons, 0);
  md_polygons_close(&polygons);
  md_tensor_release(&traced);
  return status;
}

// Ultralytics drops a file that mixes boxes and polygons, and all polygons if other files have boxes. So a
// bare box is written as a polygon.
static md_status add_outline(md_string *row, md_output *output, const md_result_object *object) {
  size_t before = row->length;
  if (object->has_rings && !(object->source && object->source->runs))
    MD_TRY(add_rings(row, output, &output->result.polygons, object->row));
  else if (object->has_rings || object->has_mask) MD_TRY(add_traced(row, output, object));
  if (row->length > before) return MD_OK;
  md_point corners[MD_MOST_SHARED_CORNERS];
  md_ring ring = output->result.has_rotated_boxes
                     ? md_box_visible_part(&object->corners, output->result.size, corners)
                     : md_box_ring(&object->corners);
  for (int i = 0; i < ring.count; i++)
    add_position(row, output->result.size, ring.vertices[i].x, ring.vertices[i].y);
  output->losses |= MD_LOSS_BOX_AS_OUTLINE;
  return MD_OK;
}

static md_status add_rows(md_string *rows, md_output *output) {
  const md_result *result = &output->result;
  bool has_shapes = result->polygons.objects > 0 || result->masks.storage;
  bool outlines = has_shapes && !result->points.storage &&
                  (output->writer->always_outlines || !output->sample->instances);
  bool corners = result->has_rotated_boxes && !outlines && !result->points.storage;
  if (!outlines) output->losses |= result->has & MD_LOSS_OUTLINES;
  if (result->has_rotated_boxes && result->points.storage) output->losses |= MD_LOSS_ROTATION;
  if (outlines || corners) md_string_add(&output->payload, outlines ? "segment" : "obb");
  for (int i = 0; i < result->count; i++) {
    const md_result_object *object = &result->objects[i];
    int64_t number;
    if (object->crowd) continue;
    MD_TRY(md_class_number(output->context, output->writer, object->label, &number));
    md_string_format(rows, "%" PRId64, number);
    if (outlines) MD_TRY(add_outline(rows, output, object));
    else if (corners) add_corners(rows, output, object);
    else add_box(rows, result->size, object->box);
    if (result->points.storage) add_points(rows, output, object);
    md_string_add(rows, "\n");
  }
  return MD_OK;
}

static md_status write_yolo(md_output *output) {
  md_string rows = {output->context};
  md_status status = add_rows(&rows, output);
  if (status == MD_OK)
    status = md_store_picture(output, md_output_path(output, "images", output->extension).text);
  if (status == MD_OK && output->writer->has_masks_dir)
    status = output->result.mask.storage
                 ? md_store_class_mask(output, md_output_path(output, "masks", "png").text, false)
                 : md_fail(output->context, MD_ERROR_ARGUMENT,
                           "masks_dir needs a class mask, and the recipe gave none");
  if (status == MD_OK && (output->result.has_objects || !output->writer->has_masks_dir))
    status = md_store_text(output->writer, md_output_path(output, "labels", "txt").text, &rows);
  md_string_release(&rows);
  if (output->result.points.storage)
    md_string_format(&output->payload, "%" PRId64, output->result.points.shape[1]);
  if (output->result.image->shape[0] != 3)
    md_string_format(&output->payload, " %" PRId64, output->result.image->shape[0]);
  return status;
}

// ---- data.yaml: the source's, if it had one, with our paths and classes in place of its own.

typedef struct config {
  yaml_document_t document;
  md_string text;
  bool failed;
} config;

static int checked(config *c, int node) {
  c->failed |= node == 0;
  return node;
}

static int plain(config *c, const char *text) {
  return checked(c, yaml_document_add_scalar(&c->document, NULL, (const yaml_char_t *)text, -1,
                                             YAML_PLAIN_SCALAR_STYLE));
}

static int number(config *c, int64_t value) { return plain(c, md_path_format("%" PRId64, value).text); }

// Without quotes, a class named "no" or "7" would not stay text.
static int quoted(config *c, const char *text) {
  md_string_cut(&c->text, 0);
  md_string_add_line(&c->text, text);
  return checked(c,
                 yaml_document_add_scalar(&c->document, NULL, (const yaml_char_t *)md_string_text(&c->text),
                                          -1, YAML_DOUBLE_QUOTED_SCALAR_STYLE));
}

static int new_list(config *c) {
  return checked(c, yaml_document_add_sequence(&c->document, NULL, YAML_FLOW_SEQUENCE_STYLE));
}
static int new_mapping(config *c) {
  return checked(c, yaml_document_add_mapping(&c->document, NULL, YAML_BLOCK_MAPPING_STYLE));
}

static void append(config *c, int list, int item) {
  if (!c->failed) checked(c, yaml_document_append_sequence_item(&c->document, list, item));
}

static void pair(config *c, int mapping, int key, int value) {
  if (!c->failed) checked(c, yaml_document_append_mapping_pair(&c->document, mapping, key, value));
}

static void set(config *c, const char *key, int value) { pair(c, 1, plain(c, key), value); }

// Removes the splits too.
static void remove_keys(config *c, const char *keys) {
  yaml_node_t *root = yaml_document_get_root_node(&c->document);
  yaml_node_pair_t *kept = root->data.mapping.pairs.start;
  for (int i = 0, count = md_yaml_count(root); i < count; i++) {
    const char *key = md_yaml_key(&c->document, root, i);
    const char *value = md_yaml_text(md_yaml_item(&c->document, root, i));
    if (!key || !(md_is_one_of(key, keys) || md_yolo_names_split(key, value)))
      *kept++ = root->data.mapping.pairs.start[i];
  }
  root->data.mapping.pairs.top = kept;
  root->data.mapping.style = YAML_BLOCK_MAPPING_STYLE;
}

// Ultralytics knows these three.
static const char *key_of_split(const char *name) {
  md_split_role role = md_split_role_of(name);
  return role == MD_SPLIT_TEST ? "test" : role == MD_SPLIT_VALIDATION ? "val" : "train";
}

static void set_split(config *c, const md_writer *writer, const char *key) {
  int list = new_list(c), count = 0, last = 0;
  for (int split = 0; split < writer->source->facts.split_count; split++) {
    const char *folder = writer->split_folders[split];
    bool is_new = strcmp(key_of_split(folder), key) == 0;
    for (int earlier = 0; earlier < split; earlier++)
      is_new &= strcmp(writer->split_folders[earlier], folder) != 0;
    if (!is_new) continue;
    last = quoted(c, md_path_join("images", folder).text);
    append(c, list, last);
    count++;
  }
  // Ultralytics refuses a file that lacks the key `train` or `val`, and takes one that leaves it empty.
  if (count > 0) set(c, key, count > 1 ? list : last);
  else if (strcmp(key, "test") != 0) set(c, key, plain(c, "null"));
}

static void set_classes(config *c, const md_records *records) {
  const md_dataset_facts *facts = &records->writer->source->facts;
  bool renumbered = records->writer->first_number == 0;
  int64_t count = renumbered || facts->class_count == 0 ? facts->class_count
                                                        : facts->classes[facts->class_count - 1].label + 1;
  for (int label = 0; label < MD_MOST_UNNAMED_CLASSES; label++)
    if (records->unnamed[label]) count = MD_MAX(count, label + 1);
  int names = new_mapping(c);
  for (int64_t i = 0; i < count; i++) {
    int key = number(c, i);
    pair(c, names, key,
         quoted(c, md_class_text(records->writer, renumbered ? facts->classes[i].label : i).text));
  }
  set(c, "nc", number(c, count));
  set(c, "names", names);
}

static void set_joints(config *c, const md_dataset *source, int64_t joints) {
  const md_dataset_facts *facts = &source->facts;
  int shape = new_list(c), order = new_list(c), names = new_list(c), by_class = new_mapping(c);
  append(c, shape, number(c, joints));
  append(c, shape, number(c, source->point_columns == 2 ? 2 : 3));
  set(c, "kpt_shape", shape);
  if (joints != facts->joint_count) return;
  for (int joint = 0; joint < facts->joint_count; joint++) {
    append(c, order, number(c, md_mirrored_joint(facts, joint)));
    if (facts->joint_names) append(c, names, quoted(c, facts->joint_names[joint]));
  }
  if (facts->flip_pairs) set(c, "flip_idx", order);
  pair(c, by_class, number(c, 0), names);
  if (facts->joint_names &&
      !md_yaml_member(&c->document, yaml_document_get_root_node(&c->document), "kpt_names"))
    set(c, "kpt_names", by_class);
}

// A payload ends with a space and the number of channels, unless that is three.
static int64_t take_channels(md_span *payload) {
  int64_t channels = 3;
  const char *space = memchr(payload->text, ' ', payload->length);
  if (!space) return channels;
  size_t before = (size_t)(space - payload->text);
  md_parse_integer(space + 1, payload->length - before - 1, &channels);
  payload->length = before;
  return channels;
}

static md_status finish_yolo(md_records *records) {
  const md_writer *writer = records->writer;
  int64_t joints = 0, channels = 0;
  const char *task = NULL;
  while (records->picture) {
    md_span payload = records->payload;
    int64_t own_channels = take_channels(&payload);
    // Splits that are copied keep the source's channels. The model is to have those that it trains on.
    if (!channels || writer->source->splits[records->sample->split].role == MD_SPLIT_TRAINING)
      channels = own_channels;
    if (payload.length > 0 && !md_parse_integer(payload.text, payload.length, &joints) &&
        (!task || *payload.text == 'o'))
      task = *payload.text == 'o' ? "obb" : "segment";
    MD_TRY(md_records_next(records));
  }
  for (int split = 0; split < writer->source->facts.split_count; split++)
    MD_TRY(md_make_folders(
        records->context,
        md_path_format("%s/images/%s", writer->options.folder, writer->split_folders[split]).text));
  const char *old = *writer->source->extra ? writer->source->extra : "{}";
  config c = {.text = {records->context}};
  MD_TRY(md_yaml_load(records->context, "data.yaml", (md_span){old, strlen(old)}, &c.document));
  remove_keys(&c, "path masks_dir nc names kpt_shape flip_idx task channels");
  set_split(&c, writer, "train");
  set_split(&c, writer, "val");
  set_split(&c, writer, "test");
  if (task) set(&c, "task", plain(&c, task));
  if (joints > 0) set_joints(&c, writer->source, joints);
  if (writer->has_masks_dir) set(&c, "masks_dir", plain(&c, "masks"));
  if (channels && (channels != 3 || writer->source->pictures.stated_channels))
    set(&c, "channels", number(&c, channels));
  set_classes(&c, records);
  md_string_cut(&c.text, 0);
  md_status status = md_yaml_dump(&c.text, &c.document);
  if (c.failed) status = md_fail(records->context, MD_ERROR_MEMORY, "not enough memory to write data.yaml");
  if (status == MD_OK) status = md_store_text(writer, "data.yaml", &c.text);
  md_string_release(&c.text);
  return status;
}

// Ultralytics looks for a picture's labels by replacing the last "images" in its path.
static md_path without_image_folders(const char *stem) {
  md_path path = md_path_format("/%s", stem);
  for (char *at; (at = strcasestr(path.text, "/images/"));)
    memmove(at, at + strlen("/images"), strlen(at) - strlen("/images") + 1);
  return md_path_format("%s", path.text + 1);
}

const md_format md_yolo_format = {"yolo",
                                  4,
                                  .read_file = md_read_yolo_file,
                                  .read_folder = md_read_yolo_folder,
                                  .write = write_yolo,
                                  .finish = finish_yolo,
                                  .fit_stem = without_image_folders,
                                  .names_pictures = true,
                                  .is_read_by_opencv = true,
                                  .needs_objects = true,
                                  .numbering = MD_CONSECUTIVE_FROM_0,
                                  .unnamed_split = "train",
                                  .holds = MD_LOSS_BOXES | MD_LOSS_OUTLINES | MD_LOSS_POINTS};
