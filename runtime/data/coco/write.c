// A record's payload is lines: the image's JSON, then for each annotation its id (or nothing) and its JSON.
#include "runtime/core/numbers.h"
#include "runtime/data/output.h"
#include "runtime/data/rle.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum { DECIMALS = 6 };

// New ids are strings where the source's are: Python's readers sort them, and cannot sort a mixture.
static void add_new_id(md_string *json, int64_t id, const char *example) {
  md_string_format(json, *example == '"' ? "\"%" PRId64 "\"" : "%" PRId64, id);
}

static void add_image_id(const md_output *output, md_string *json) {
  const md_writer *writer = output->writer;
  if (output->copy == 0 && writer->keeps_ids && *output->sample->id) md_string_add(json, output->sample->id);
  else
    add_new_id(json, writer->first_new_image_id + output->index * writer->options.copies + output->copy,
               output->sample->id);
}

static const char *json_or_nothing(const md_writer *writer, const char *extra) {
  return writer->source->has_crowds ? extra : "";
}

void md_coco_add_image(const md_output *output, const char *file_name, md_string *json) {
  md_string_add(json, "{\"id\":");
  add_image_id(output, json);
  md_string_add(json, ",\"file_name\":");
  md_string_add_json(json, file_name, strlen(file_name));
  md_string_format(json, ",\"width\":%d,\"height\":%d%s}", output->result.size.width,
                   output->result.size.height, json_or_nothing(output->writer, output->sample->extra));
}

static void add_numbers(md_string *json, const double *values, int count) {
  for (int i = 0; i < count; i++) {
    if (i > 0) md_string_add(json, ",");
    md_string_add_number(json, values[i], DECIMALS);
  }
}

static void add_rings(const md_polygons *polygons, int row, md_string *json) {
  const char *before = "[[";
  for (int r = polygons->first_ring[row]; r < polygons->first_ring[row + 1]; r++) {
    md_ring ring = md_polygons_ring(polygons, r);
    if (ring.count < 3) continue;
    md_string_add(json, before);
    add_numbers(json, (const double *)ring.vertices, 2 * ring.count);
    before = "],[";
  }
  md_string_add(json, "]]");
}

// As in COCO itself, a crowd's run lengths are not compressed.
static md_status add_runs(const md_output *output, const md_result_object *object, md_string *json,
                          double *area) {
  const md_result *result = &output->result;
  uint8_t *plane = md_alloc(output->context, md_result_pixels(result));
  md_status status = plane ? md_result_paint(output->context, result, object, plane) : MD_ERROR_MEMORY;
  if (status == MD_OK) {
    size_t set = 0;
    for (size_t i = 0; i < md_result_pixels(result); i++) set += plane[i];
    *area = (double)set;
    md_rle_add_json(json, plane, result->size, !object->crowd);
  }
  md_free(plane);
  return status;
}

// The points of a class with fewer joints than others were padded when they were read.
static void add_points(const md_output *output, const md_result_object *object, md_string *json) {
  const md_dataset *source = output->writer->source;
  int position = md_class_position(source, object->label), joints = (int)output->result.points.shape[1],
      shown = 0;
  if (source->has_crowds && position >= 0 && joints == source->facts.joint_count) {
    int own = source->classes[position].joint_count;
    if (object->source) own = object->source->points ? (int)object->source->points->count / 3 : 0;
    joints = MD_MIN(joints, own);
  }
  if (joints == 0) return;
  for (int joint = 0; joint < joints; joint++) {
    double point[3];
    md_result_point(&output->result, object, joint, point);
    md_string_add(json, joint ? "," : ",\"keypoints\":[");
    add_numbers(json, point, 3);
    shown += point[2] > 0;
  }
  md_string_format(json, "],\"num_keypoints\":%d", shown);
}

static void add_category_id(const md_writer *writer, int64_t label, md_string *json) {
  int position = md_class_position(writer->source, label);
  if (position >= 0 && *writer->source->classes[position].id)
    md_string_add(json, writer->source->classes[position].id);
  else md_string_format(json, "%" PRId64, label);
}

md_status md_coco_add_annotation(const md_output *output, const md_result_object *object, md_string *json) {
  const md_result *result = &output->result;
  double box[4] = {object->box[0], object->box[1], object->box[2] - object->box[0],
                   object->box[3] - object->box[1]};
  double area = box[2] * box[3];
  md_string_add(json, "\"image_id\":");
  add_image_id(output, json);
  md_string_add(json, ",\"category_id\":");
  add_category_id(output->writer, object->label, json);
  md_string_add(json, ",\"bbox\":[");
  add_numbers(json, box, 4);
  md_string_format(json, "],\"iscrowd\":%d,\"segmentation\":", object->crowd);
  if (object->has_rings && !(object->source && object->source->runs)) {
    add_rings(&result->polygons, object->row, json);
    area = md_polygons_area(&result->polygons, object->row);
  } else if (object->has_rings || object->has_mask) {
    MD_TRY(add_runs(output, object, json, &area));
  } else {
    md_string_add(json, "[]");
  }
  md_string_add(json, ",\"area\":");
  md_string_add_number(json, area, 4);
  if (result->points.storage) add_points(output, object, json);
  const char *extra = object->source ? json_or_nothing(output->writer, object->source->extra) : "";
  if ((object->difficult || output->writer->source->has_difficult) && !strstr(extra, "\"difficult\":"))
    md_string_format(json, ",\"difficult\":%d", object->difficult);
  md_string_format(json, "%s}", extra);
  return json->status;
}

const char *md_coco_object_id(const md_result_object *object) {
  return object->keeps_id ? object->source->id : "";
}

static md_status write_coco(md_output *output) {
  md_string *json = &output->payload;
  md_coco_add_image(output, md_path_format("%s.%s", output->stem.text, output->extension).text, json);
  for (int i = 0; i < output->result.count; i++) {
    md_string_format(json, "\n%s\n", md_coco_object_id(&output->result.objects[i]));
    MD_TRY(md_coco_add_annotation(output, &output->result.objects[i], json));
  }
  return md_store_picture(output, md_output_path(output, "images", output->extension).text);
}

// For sources that do not describe their joints in COCO's terms.
static void add_joints(const md_dataset_facts *facts, md_string *json) {
  for (int joint = 0; joint < facts->joint_count; joint++) {
    md_string_add(json, joint ? "," : ",\"keypoints\":[");
    if (facts->joint_names)
      md_string_add_json(json, facts->joint_names[joint], strlen(facts->joint_names[joint]));
    else md_string_format(json, "\"%d\"", joint + 1);
  }
  md_string_add(json, "],\"skeleton\":[]");
  for (int joint = 0; joint < facts->joint_count && facts->flip_pair_count > 0; joint++)
    md_string_format(json, "%s%d", joint ? "," : ",\"flip_idx\":[", md_mirrored_joint(facts, joint));
  if (facts->flip_pair_count > 0) md_string_add(json, "]");
}

void md_coco_add_category(const md_writer *writer, int64_t label, md_string *json) {
  const md_dataset *source = writer->source;
  int position = md_class_position(source, label);
  md_path name = md_class_text(writer, label);
  md_string_add(json, "{\"id\":");
  add_category_id(writer, label, json);
  md_string_add(json, ",\"name\":");
  md_string_add_json(json, name.text, strlen(name.text));
  if (position >= 0 && source->has_crowds) md_string_add(json, source->classes[position].extra);
  else if (source->facts.joint_count > 0) add_joints(&source->facts, json);
  md_string_add(json, "}");
}

static void add_categories(const md_records *records, md_string *json) {
  const md_dataset_facts *facts = &records->writer->source->facts;
  const char *before = "\n";
  for (int i = 0; i < facts->class_count + MD_MOST_UNNAMED_CLASSES; i++) {
    if (i >= facts->class_count && !records->unnamed[i - facts->class_count]) continue;
    md_string_add(json, before);
    md_coco_add_category(records->writer,
                         i < facts->class_count ? facts->classes[i].label : i - facts->class_count, json);
    before = ",\n";
  }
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
  if (!file || ferror(file))
    status = md_fail(sink->text.context, MD_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
  if (file) fclose(file);
  return status;
}

static md_path file_stem(const md_split *split) {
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
    bool has_own = source->facts.kind == MD_DATASET_COCO;
    md_string_format(&file.text, "\n],\n%s\"categories\":[",
                     has_own ? source->splits[split].extra : MD_COCO_NO_NOTES);
    add_categories(records, &file.text);
    md_string_add(&file.text, "\n]}\n");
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

const md_format md_coco_format = {
    MD_DATASET_COCO, MD_LOSS_BOXES | MD_LOSS_OUTLINES | MD_LOSS_POINTS | MD_LOSS_CROWDS | MD_LOSS_DIFFICULT,
    write_coco, finish_coco};
