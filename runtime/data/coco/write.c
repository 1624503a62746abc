// A record's payload is lines: the image's JSON, then two for each annotation. The first has its id, or is
// empty if finishing must give it a new one. The second has its JSON without the id and the opening brace.
// Finishing streams those lines into the annotation file as they are.
#include "runtime/core/numbers.h"
#include "runtime/data/coco/coco.h"
#include "runtime/data/records/records.h"
#include "runtime/data/rle.h"

#include <inttypes.h>
#include <stdio.h>

enum { DECIMALS = 6, IDS_OF_A_SAMPLE = 100000 };

// New ids are strings where the source's are: Python's readers sort them, and cannot sort a mixture.
static void add_new_id(md_string *json, int64_t id, const char *example) {
  md_string_format(json, *example == '"' ? "\"%" PRId64 "\"" : "%" PRId64, id);
}

static void put_image_id(md_json_writer *json, const char *key, const md_output *output) {
  const md_writer *writer = output->writer;
  const char *id = output->sample->id;
  int64_t new_id = writer->first_new_image_id + output->index * writer->options.copies + output->copy;
  if (output->copy == 0 && writer->keeps_ids && *id) md_json_put_raw(json, key, id);
  else add_new_id(md_json_put(json, key), new_id, id);
}

void md_coco_put_image(md_json_writer *json, md_output *output) {
  md_json_open_object(json, NULL);
  put_image_id(json, "id", output);
  md_json_put_string(json, "file_name", md_path_format("%s.%s", output->stem.text, output->extension).text);
  md_json_put_integer(json, "width", output->result.size.width);
  md_json_put_integer(json, "height", output->result.size.height);
  if (output->writer->format == &md_coco_format)
    md_put_extras(json, output, NULL, "id file_name width height");
  // The source's unknown fields are kept as `,"name":value`, so they can end any object that has a member.
  if (output->writer->source->has_coco_fields)
    md_string_format(json->text, "%s%s", output->sample->extra, md_output_parts(output, NULL));
  md_json_close_object(json);
}

static void put_numbers(md_json_writer *json, const char *key, const double *values, int count) {
  md_json_open_list(json, key);
  for (int i = 0; i < count; i++) md_string_add_number(md_json_put(json, NULL), values[i], DECIMALS);
  md_json_close_list(json);
}

// As in COCO itself, a crowd's run lengths are not compressed.
static md_status put_runs(md_json_writer *json, const md_output *output, const md_result_object *object,
                          double *area) {
  const md_result *result = &output->result;
  MD_TRY(md_result_paint(output->context, result, object, output->easel));
  *area = (double)md_easel_area(output->easel, result->size);
  md_rle_put_json(json, "segmentation", output->easel->plane, result->size, output->easel->rect,
                  !object->crowd);
  return MD_OK;
}

// The points of a class with fewer joints than others were padded when they were read.
static void put_points(md_json_writer *json, const md_output *output, const md_result_object *object) {
  const md_dataset *source = output->writer->source;
  int position = md_class_position(source, object->label), joints = (int)output->result.points.shape[1],
      shown = 0;
  if (source->has_coco_fields && position >= 0 && joints == source->facts.joint_count) {
    int own = source->classes[position].joint_count;
    if (object->source) own = object->source->points ? (int)object->source->points->count / 3 : 0;
    joints = MD_MIN(joints, own);
  }
  if (joints == 0) return;
  md_json_open_list(json, "keypoints");
  for (int joint = 0; joint < joints; joint++) {
    double point[3];
    md_result_point(&output->result, object, joint, point);
    for (int i = 0; i < 3; i++) md_string_add_number(md_json_put(json, NULL), point[i], DECIMALS);
    shown += point[2] > 0;
  }
  md_json_close_list(json);
  md_json_put_integer(json, "num_keypoints", shown);
}

static void put_category_id(md_json_writer *json, const char *key, const md_dataset *source, int64_t label) {
  int position = md_class_position(source, label);
  if (position >= 0 && *source->classes[position].id)
    md_json_put_raw(json, key, source->classes[position].id);
  else md_json_put_integer(json, key, label);
}

static bool has_outline(const md_result_object *object) { return object->has_rings || object->has_mask; }

// A source that states its rotated boxes as CVAT does gets them back so. Readers that know no "rotation"
// would misplace those, so for other sources "bbox" is the upright box around each.
static bool has_rotation(const md_output *output, const md_result_object *object) {
  const md_dataset *source = output->writer->source;
  return output->result.has_rotated_boxes && !has_outline(object) && source->has_coco_fields &&
         source->has_rotation_attributes;
}

// Gives the area.
static double put_bare_box(md_json_writer *json, md_output *output, const md_result_object *object) {
  const md_result *result = &output->result;
  bool is_rotated = result->has_rotated_boxes && !has_rotation(output, object);
  bool is_mixed = output->writer->some_outlines;
  if (is_mixed || is_rotated) {
    md_json_open_list(json, "segmentation");
    put_numbers(json, NULL, (const double *)object->corners.corners, 8);
    md_json_close_list(json);
    md_json_put_string(json, MD_COCO_STAND_IN, is_rotated ? "rotated_box" : "bbox");
  }
  if (is_mixed && !is_rotated) output->losses |= MD_LOSS_BOX_AS_OUTLINE;
  md_box canvas = md_box_of_canvas(result->size);
  return md_box_overlap(&object->corners, &canvas, result->has_rotated_boxes);
}

static md_status put_segmentation(md_json_writer *json, md_output *output, const md_result_object *object,
                                  double *area) {
  const md_polygons *polygons = &output->result.polygons;
  if (!has_outline(object)) {
    *area = put_bare_box(json, output, object);
    return MD_OK;
  }
  if (!object->has_rings || (object->source && object->source->runs))
    return put_runs(json, output, object, area);
  md_json_open_list(json, "segmentation");
  for (int r = polygons->first_ring[object->row]; r < polygons->first_ring[object->row + 1]; r++) {
    md_ring ring = md_polygons_ring(polygons, r);
    if (ring.count >= 3) put_numbers(json, NULL, (const double *)ring.vertices, 2 * ring.count);
  }
  md_json_close_list(json);
  *area = md_polygons_area(polygons, object->row);
  return MD_OK;
}

// Adds unknown fields with `degrees` as their "attributes"."rotation". They are JSON without spaces, in which
// a quote that is not escaped and then a colon can only end a key.
static void add_with_rotation(md_string *json, const char *fields, double degrees) {
  const char *attributes = strstr(fields, ",\"attributes\":{");
  const char *inside = attributes ? strchr(attributes, '{') + 1 : fields + strlen(fields);
  const char *key = strstr(inside, "\"rotation\":"), *from = key ? strchr(key, ':') + 1 : inside;
  const char *to = key ? from + strcspn(from, ",}") : from;
  double stated = 0;
  size_t quotes = *from == '"' && to - from >= 2 && to[-1] == '"';
  bool is_angle = !key || md_parse_number(from + quotes, (size_t)(to - from) - 2 * quotes, &stated);
  if (!is_angle || stated == degrees) {
    md_string_add(json, fields);
    return;
  }
  md_string_add_n(json, fields, (size_t)(from - fields));
  if (!key) md_string_add(json, attributes ? "\"rotation\":" : ",\"attributes\":{\"rotation\":");
  md_string_add_number(json, degrees, DECIMALS);
  if (!key) md_string_add(json, !attributes ? "}" : *to == '}' ? "" : ",");
  md_string_add(json, to);
}

static void add_unknown_fields(md_json_writer *json, md_output *output, const md_result_object *object,
                               double degrees) {
  const md_dataset *source = output->writer->source;
  md_string fields = {output->context};
  if (object->source && source->has_coco_fields)
    md_string_format(&fields, "%s%s", object->source->extra, md_output_parts(output, object));
  const char *text = md_string_text(&fields);
  if ((object->difficult || source->has_difficult) && !strstr(text, "\"difficult\":"))
    md_json_put_integer(json, "difficult", object->difficult);
  if (has_rotation(output, object) || (object->source && object->source->corners) ||
      (*text && md_output_has_moved(output, object)))
    add_with_rotation(json->text, text, degrees);
  else md_string_add(json->text, text);
  if (fields.status != MD_OK) json->text->status = fields.status;
  md_string_release(&fields);
}

// Each result has a range of new ids to itself, since it cannot know how many the others take.
static void put_object_id(md_json_writer *json, const md_output *output, const md_result_object *object) {
  const md_writer *writer = output->writer;
  int64_t first = (output->index * writer->options.copies + output->copy) * IDS_OF_A_SAMPLE;
  if (object->keeps_id && *object->source->id) md_json_put_raw(json, "id", object->source->id);
  else
    add_new_id(md_json_put(json, "id"), writer->first_new_object_id + first + object->row,
               writer->source->object_count ? writer->source->objects[0]->id : "");
}

md_status md_coco_put_annotation(md_json_writer *json, md_output *output, const md_result_object *object,
                                 bool with_id) {
  double box[4], area = 0;
  memcpy(box, object->box, sizeof box);
  double degrees = has_rotation(output, object) ? md_result_unturned_box(object, box) : 0;
  md_json_open_object(json, NULL);
  if (with_id) put_object_id(json, output, object);
  put_image_id(json, "image_id", output);
  put_category_id(json, "category_id", output->writer->source, object->label);
  put_numbers(json, "bbox", (double[]){box[0], box[1], box[2] - box[0], box[3] - box[1]}, 4);
  md_json_put_integer(json, "iscrowd", object->crowd);
  MD_TRY(put_segmentation(json, output, object, &area));
  md_string_add_number(md_json_put(json, "area"), area, 4);
  if (output->result.points.storage) put_points(json, output, object);
  md_put_extras(json, output, object, "id image_id category_id bbox segmentation keypoints num_keypoints");
  add_unknown_fields(json, output, object, degrees);
  md_json_close_object(json);
  return json->text->status;
}

static md_status write_coco(md_output *output) {
  md_string *payload = &output->payload;
  md_json_writer json;
  md_json_begin(&json, payload);
  md_coco_put_image(&json, output);
  md_status status = md_json_end(&json);
  for (int i = 0; i < output->result.count && status == MD_OK; i++) {
    const md_result_object *object = &output->result.objects[i];
    md_string_format(payload, "\n%s", object->keeps_id ? object->source->id : "");
    size_t brace = payload->length;
    md_json_begin(&json, payload);
    status = md_coco_put_annotation(&json, output, object, false);
    if (md_json_end(&json) == MD_OK) payload->data[brace] = '\n'; // the id's line ends in its place
  }
  MD_TRY(status);
  return md_store_picture(output, md_output_path(output, "images", output->extension).text);
}

// For sources that do not describe their joints in COCO's terms.
static void put_joints(md_json_writer *json, const md_dataset_facts *facts) {
  md_json_open_list(json, "keypoints");
  for (int joint = 0; joint < facts->joint_count; joint++)
    md_json_put_string(json, NULL,
                       facts->joint_names ? facts->joint_names[joint] : md_path_format("%d", joint + 1).text);
  md_json_close_list(json);
  md_json_put_raw(json, "skeleton", "[]");
  if (facts->flip_pair_count == 0) return;
  md_json_open_list(json, "flip_idx");
  for (int joint = 0; joint < facts->joint_count; joint++)
    md_json_put_integer(json, NULL, md_mirrored_joint(facts, joint));
  md_json_close_list(json);
}

void md_coco_put_category(md_json_writer *json, const md_writer *writer, int64_t label) {
  const md_dataset *source = writer->source;
  int position = md_class_position(source, label);
  md_json_open_object(json, NULL);
  put_category_id(json, "id", source, label);
  md_json_put_string(json, "name", md_class_text(writer, label).text);
  if (position >= 0 && source->has_coco_fields) md_string_add(json->text, source->classes[position].extra);
  else if (source->facts.joint_count > 0) put_joints(json, &source->facts);
  md_json_close_object(json);
}

static void add_categories(const md_records *records, md_string *text) {
  const md_dataset_facts *facts = &records->writer->source->facts;
  md_json_writer json;
  md_json_begin(&json, text);
  md_json_open_list(&json, NULL);
  for (int i = 0; i < facts->class_count + MD_MOST_UNNAMED_CLASSES; i++) {
    if (i >= facts->class_count && !records->unnamed[i - facts->class_count]) continue;
    json.new_line = true;
    md_coco_put_category(&json, records->writer,
                         i < facts->class_count ? facts->classes[i].label : i - facts->class_count);
  }
  json.new_line = true;
  md_json_close_list(&json);
  md_json_end(&json);
}

// The annotations wait in a file of their own until all the images are written.
static md_status add_records(md_records *records, int split, md_sink *images, md_sink *annotations,
                             int64_t *next_id) {
  const md_dataset *source = records->writer->source;
  const char *before_image = "\n", *before_annotation = "\n";
  while (md_records_in_split(records, split)) {
    md_span rest = records->payload, line = {""}, id;
    md_span_next_line(&rest, &line);
    md_string_add(&images->text, before_image);
    md_string_add_n(&images->text, line.text, line.length);
    before_image = ",\n";
    while (md_span_next_line(&rest, &id) && md_span_next_line(&rest, &line)) {
      md_string_format(&annotations->text, "%s{\"id\":", before_annotation);
      if (id.length) md_string_add_n(&annotations->text, id.text, id.length);
      else add_new_id(&annotations->text, (*next_id)++, source->object_count ? source->objects[0]->id : "");
      md_string_add(&annotations->text, ",");
      md_string_add_n(&annotations->text, line.text, line.length);
      before_annotation = ",\n";
    }
    MD_TRY(md_sink_flush(images, false));
    MD_TRY(md_sink_flush(annotations, false));
    MD_TRY(md_records_next(records));
  }
  return md_sink_flush(annotations, true);
}

static md_status append_file(md_sink *sink, const char *path) {
  FILE *file = fopen(path, "rbe");
  md_status status = MD_OK;
  char chunk[1 << 14];
  for (size_t size; file && status == MD_OK && (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
    md_string_add_n(&sink->text, chunk, size);
    status = md_sink_flush(sink, false);
  }
  if (!file || ferror(file)) status = md_fail_system(sink->text.context, "read", path);
  if (file) fclose(file);
  return status;
}

static md_path file_stem(const md_dataset_split *split) {
  md_path name = *split->file ? md_path_without_extension(split->file)
                              : md_path_format("instances%s%s", *split->name ? "_" : "", split->name);
  char *part = strstr(name.text, MD_PART_MARK);
  if (part) *part = '\0';
  return md_path_join("annotations", md_path_base(md_path_confine(name.text).text));
}

static md_status write_split(md_records *records, int split, int64_t *next_id) {
  const md_dataset *source = records->writer->source;
  md_path stem = file_stem(&source->splits[split]);
  md_sink file = {0}, waiting = {0};
  md_status status = md_sink_open(records, stem.text, ".json", &file);
  if (status == MD_OK) status = md_sink_open(records, stem.text, ".waiting", &waiting);
  if (status == MD_OK) md_string_add(&file.text, "{\"images\":[");
  if (status == MD_OK) status = add_records(records, split, &file, &waiting, next_id);
  if (status == MD_OK) md_string_add(&file.text, "\n],\n\"annotations\":[");
  if (status == MD_OK)
    status = append_file(&file, waiting.file.partial ? waiting.file.partial : waiting.file.path);
  if (status == MD_OK) {
    bool has_own = source->format == records->writer->format;
    md_string_format(&file.text,
                     "\n],\n%s\"categories\":", has_own ? source->splits[split].extra : MD_COCO_EMPTY_INFO);
    add_categories(records, &file.text);
    md_string_add(&file.text, "}\n");
  }
  md_new_file_abandon(&waiting.file);
  md_string_release(&waiting.text);
  return md_sink_close(&file, status);
}

static md_status finish_coco(md_records *records) {
  int64_t next_id = records->writer->first_new_object_id;
  for (int split = 0; split < records->writer->source->facts.split_count; split++)
    MD_TRY(write_split(records, split, &next_id));
  return MD_OK;
}

const md_format md_coco_format = {"coco",
                                  3,
                                  .read_file = md_read_coco_file,
                                  .read_folder = md_read_coco_folder,
                                  .may_be_empty = true,
                                  .checks_ids = true,
                                  .names_pictures = true,
                                  .write = write_coco,
                                  .finish = finish_coco,
                                  .holds_coco_fields = true,
                                  .holds_fields = MD_FIELDS_OF_RECORDS,
                                  .needs_objects = true,
                                  .split_folders = MD_FOLDERS_IF_SEVERAL,
                                  .holds = MD_LOSS_BOXES | MD_LOSS_OUTLINES | MD_LOSS_POINTS |
                                           MD_LOSS_CROWDS | MD_LOSS_DIFFICULT};
