// Hugging Face's image folder: for each split its pictures, and a metadata.jsonl with a line for each. It has
// a place for any field and for further pictures. A record's payload is that line.
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"
#include "runtime/data/rle.h"

enum { DECIMALS = 6 };

// A column has one type, so it has the names of all classes or of none.
static bool has_class_names(const md_dataset *source) {
  int64_t number;
  for (int i = 0; i < source->facts.class_count; i++)
    if (!md_parse_integer(source->classes[i].name, strlen(source->classes[i].name), &number)) return true;
  return false;
}

static void put_label(md_json_writer *json, const char *key, const md_output *output, int64_t label) {
  if (has_class_names(output->writer->source))
    md_json_put_string(json, key, md_class_text(output->writer, label).text);
  else md_json_put_integer(json, key, label);
}

static void put_numbers(md_json_writer *json, const double *values, int count) {
  md_json_open_list(json, NULL);
  for (int i = 0; i < count; i++) md_string_add_number(md_json_put(json, NULL), values[i], DECIMALS);
  md_json_close_list(json);
}

// ---- The columns of the objects. Each function writes one object's value.

typedef md_status put_value(md_json_writer *json, const md_output *output, const md_result_object *object);

static md_status put_box(md_json_writer *json, const md_output *output, const md_result_object *object) {
  (void)output;
  const double *box = object->box;
  put_numbers(json, (double[]){box[0], box[1], box[2] - box[0], box[3] - box[1]}, 4);
  return MD_OK;
}

static md_status put_corners(md_json_writer *json, const md_output *output, const md_result_object *object) {
  (void)output;
  put_numbers(json, (const double *)object->corners.corners, 8);
  return MD_OK;
}

// Numbers, which is what training scripts for detection expect. classes.txt has the names.
static md_status put_category(md_json_writer *json, const md_output *output, const md_result_object *object) {
  (void)output;
  md_json_put_integer(json, NULL, object->label);
  return MD_OK;
}

static md_status put_rings(md_json_writer *json, const md_output *output, const md_result_object *object) {
  const md_polygons *polygons = &output->result.polygons;
  md_json_open_list(json, NULL);
  for (int r = polygons->first_ring[object->row]; r < polygons->first_ring[object->row + 1]; r++) {
    md_ring ring = md_polygons_ring(polygons, r);
    if (ring.count >= 3) put_numbers(json, (const double *)ring.vertices, 2 * ring.count);
  }
  md_json_close_list(json);
  return MD_OK;
}

static md_status put_runs(md_json_writer *json, const md_output *output, const md_result_object *object) {
  MD_TRY(md_result_paint(output->context, &output->result, object, output->easel));
  md_rle_put_json(json, NULL, output->easel->plane, output->result.size, output->easel->rect, true);
  return MD_OK;
}

static md_status put_area(md_json_writer *json, const md_output *output, const md_result_object *object) {
  const md_result *result = &output->result;
  double area = (object->box[2] - object->box[0]) * (object->box[3] - object->box[1]);
  if (object->has_rings) {
    area = md_polygons_area(&result->polygons, object->row);
  } else if (object->has_mask) {
    MD_TRY(md_result_paint(output->context, result, object, output->easel));
    area = (double)md_easel_area(output->easel, result->size);
  }
  md_string_add_number(md_json_put(json, NULL), area, 4);
  return MD_OK;
}

static md_status put_points(md_json_writer *json, const md_output *output, const md_result_object *object) {
  md_json_open_list(json, NULL);
  for (int joint = 0; joint < output->result.points.shape[1]; joint++) {
    double point[3];
    md_result_point(&output->result, object, joint, point);
    for (int i = 0; i < 3; i++) md_string_add_number(md_json_put(json, NULL), point[i], DECIMALS);
  }
  md_json_close_list(json);
  return MD_OK;
}

static md_status put_crowd(md_json_writer *json, const md_output *output, const md_result_object *object) {
  (void)output;
  md_json_put_integer(json, NULL, object->crowd);
  return MD_OK;
}

static md_status put_difficult(md_json_writer *json, const md_output *output,
                               const md_result_object *object) {
  (void)output;
  md_json_put_integer(json, NULL, object->difficult);
  return MD_OK;
}

static md_status put_column(md_json_writer *json, const md_output *output, const char *key, put_value *put) {
  md_json_open_list(json, key);
  for (int i = 0; i < output->result.count; i++) MD_TRY(put(json, output, &output->result.objects[i]));
  md_json_close_list(json);
  return MD_OK;
}

static md_status put_objects(md_json_writer *json, const md_output *output) {
  const md_result *result = &output->result;
  const md_dataset *source = output->writer->source;
  md_json_open_object(json, "objects");
  MD_TRY(put_column(json, output, "bbox", put_box));
  MD_TRY(put_column(json, output, "categories", put_category));
  if (result->has_rotated_boxes) MD_TRY(put_column(json, output, "corners", put_corners));
  if (source->has_coco_fields || md_name_map_find(&source->column_positions, "area") >= 0)
    MD_TRY(put_column(json, output, "area", put_area));
  if (result->polygons.first_ring) MD_TRY(put_column(json, output, "segmentation", put_rings));
  else if (result->masks.storage) MD_TRY(put_column(json, output, "segmentation", put_runs));
  if (result->points.storage) MD_TRY(put_column(json, output, "keypoints", put_points));
  if (source->has_crowds || source->has_coco_fields) MD_TRY(put_column(json, output, "iscrowd", put_crowd));
  if (source->has_difficult) MD_TRY(put_column(json, output, "difficult", put_difficult));
  MD_EACH(const md_extra, extra, output->extras, output->extra_count) {
    if (extra->kind != MD_EXTRA_COLUMN || strcmp(extra->name, "area") == 0) continue;
    bool clashes =
        md_is_one_of(extra->name, "bbox categories corners segmentation keypoints iscrowd difficult");
    md_json_open_list(json, md_path_format("%s%s", clashes ? "source_" : "", extra->name).text);
    for (int i = 0; i < result->count; i++)
      md_extra_add_json(md_json_put(json, NULL), extra, &result->objects[i]);
    md_json_close_list(json);
  }
  md_json_close_object(json);
  return MD_OK;
}

// ---- A sample

// Names a file of the sample in its line, and gives its path in the output.
static md_path put_file(md_json_writer *json, const md_output *output, const char *key, const char *folder,
                        const char *extension) {
  md_path name = md_path_format("%s/%s.%s", md_path_confine(folder).text, output->stem.text, extension);
  md_json_put_string(json, key, name.text);
  return md_path_join(output->split_folder, name.text);
}

static md_status put_sample(md_json_writer *json, md_output *output) {
  const md_result *result = &output->result;
  MD_TRY(md_store_picture(output, put_file(json, output, "file_name", "images", output->extension).text));
  if (result->mask.storage)
    MD_TRY(md_store_mask(output, put_file(json, output, "mask_file_name", "masks", "png").text, &result->mask,
                         false));
  MD_EACH(const md_extra, extra, output->extras, output->extra_count) {
    if (extra->kind != MD_EXTRA_PICTURE) continue;
    md_path name =
        md_path_format("%s%s", md_is_one_of(extra->name, "images mask masks") ? "source_" : "", extra->name);
    md_path path = put_file(json, output, md_path_format("%s_file_name", name.text).text, name.text,
                            md_extra_extension(output, extra));
    MD_TRY(md_store_extra_picture(output, extra, path.text));
  }
  if (result->has & MD_LOSS_LABEL) put_label(json, "label", output, result->label);
  if (result->has_objects) MD_TRY(put_objects(json, output));
  md_put_extras(json, output, NULL, "file_name mask_file_name label objects");
  return MD_OK;
}

static md_status write_sample(md_output *output) {
  md_json_writer json;
  md_json_begin_object(&json, &output->payload);
  if (output->result.void_mask.storage) output->losses |= MD_LOSS_OTHER_VALUES;
  md_status status = put_sample(&json, output);
  md_status of_text = md_json_end_object(&json, "\n");
  return status == MD_OK ? of_text : status;
}

static md_status write_split(md_records *records) {
  int split = records->sample->split;
  md_sink file = {0};
  md_status status = md_sink_open(
      records, md_path_join(records->writer->split_folders[split], "metadata").text, ".jsonl", &file);
  while (status == MD_OK && md_records_in_split(records, split)) {
    md_string_add_n(&file.text, records->payload.text, records->payload.length);
    status = md_sink_flush(&file, false);
    if (status == MD_OK) status = md_records_next(records);
  }
  return md_sink_close(&file, status);
}

// Without their names, the joints would not swap sides in a mirror when the output is read.
static md_status store_joints(const md_records *records) {
  const md_dataset_facts *facts = &records->writer->source->facts;
  md_string text = {records->context};
  for (int i = 0; facts->joint_names && i < facts->joint_count; i++) {
    md_string_add_line(&text, facts->joint_names[i]);
    md_string_add(&text, "\n");
  }
  return facts->joint_names ? md_store_text(records->writer, "joints.txt", &text) : MD_OK;
}

static md_status finish_splits(md_records *records) {
  while (records->picture) MD_TRY(write_split(records));
  MD_TRY(store_joints(records));
  return md_store_class_list(records, "classes.txt", false);
}

const md_format md_hugging_face_format = {"hugging-face",
                                          7,
                                          .write = write_sample,
                                          .finish = finish_splits,
                                          .holds_fields = MD_FIELDS_OF_ANY_RESULT,
                                          .holds_pictures = true,
                                          .holds = MD_LOSS_LABEL | MD_LOSS_BOXES | MD_LOSS_OUTLINES |
                                                   MD_LOSS_POINTS | MD_LOSS_CLASS_MASK | MD_LOSS_CROWDS |
                                                   MD_LOSS_DIFFICULT};
