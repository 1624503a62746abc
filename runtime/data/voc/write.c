// A record's payload is the output's stem, for the image sets.
#include "runtime/core/numbers.h"
#include "runtime/data/voc/voc.h"

#include <math.h>

enum { DECIMALS = 4, MOST_INSTANCES = 254 };

static void add_text(md_string *xml, const char *indent, const char *name, const char *text) {
  md_string line = {xml->context};
  md_string_add_line(&line, text); // as in the list of classes
  md_string_format(xml, "%s<%s>", indent, name);
  md_string_add_xml(xml, md_string_text(&line), line.length);
  md_string_format(xml, "</%s>\n", name);
  if (line.status != MD_OK) xml->status = line.status;
  md_string_release(&line);
}

// torchvision reads a box with int(), which raises on a fraction.
static void add_box(md_string *xml, const double box[4]) {
  static const char *const sides[] = {"xmin", "ymin", "xmax", "ymax"};
  double whole[4];
  for (int i = 0; i < 4; i++) whole[i] = round(box[i]);
  for (int i = 0; i < 2; i++) {
    if (whole[i + 2] > whole[i]) continue;
    whole[i] = floor((box[i] + box[i + 2]) / 2);
    whole[i + 2] = whole[i] + 1;
  }
  md_string_add(xml, "\t\t<bndbox>\n");
  for (int i = 0; i < 4; i++) {
    md_string_format(xml, "\t\t\t<%s>", sides[i]);
    md_string_add_number(xml, whole[i], 0);
    md_string_format(xml, "</%s>\n", sides[i]);
  }
  md_string_add(xml, "\t\t</bndbox>\n");
}

static void add_numbers(md_string *xml, const char *const *names, const double *numbers, int count) {
  for (int i = 0; i < count; i++) {
    md_string_format(xml, "\t\t\t<%s>", names[i]);
    md_string_add_number(xml, numbers[i], DECIMALS);
    md_string_format(xml, "</%s>\n", names[i]);
  }
}

// In both forms at once, since the readers of each look only for their own elements.
static void add_rotated_box(md_string *xml, const md_result_object *object) {
  double box[4], corners[8], radians = md_result_unturned_box(object, box) * M_PI / 180;
  md_box_write(&object->corners, MD_XYXYXYXY, corners);
  md_string_add(xml, "\t\t<robndbox>\n");
  add_numbers(
      xml, md_voc_centre_names,
      (double[]){(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[2] - box[0], box[3] - box[1], radians}, 5);
  add_numbers(xml, md_voc_corner_names, corners, 8);
  md_string_add(xml, "\t\t</robndbox>\n");
}

static void add_polygons(md_string *xml, const md_polygons *polygons, int object) {
  for (int r = polygons->first_ring[object]; r < polygons->first_ring[object + 1]; r++) {
    md_ring ring = md_polygons_ring(polygons, r);
    if (ring.count < 3) continue;
    md_string_add(xml, "\t\t<polygon>\n");
    for (int i = 0; i < 2 * ring.count; i++) {
      md_string_format(xml, "\t\t\t<%c%d>", "xy"[i % 2], i / 2 + 1);
      md_string_add_number(xml, i % 2 ? ring.vertices[i / 2].y : ring.vertices[i / 2].x, DECIMALS);
      md_string_format(xml, "</%c%d>\n", "xy"[i % 2], i / 2 + 1);
    }
    md_string_add(xml, "\t\t</polygon>\n");
  }
}

// Where the value of CVAT's attribute "rotation" starts in an object's unknown elements; NULL unless it is a
// number.
static const char *find_rotation(const char *extra) {
  const char *name = strstr(extra, "<name>rotation</name>"), *value = name ? strstr(name, "<value>") : NULL;
  if (!value) return NULL;
  value += strlen("<value>");
  return md_parse_number(value, strcspn(value, "<"), &(double){0}) ? value : NULL;
}

// Only a source that has <polygon>s gets them back, since most readers know only masks.
static bool writes_polygons(const md_output *output) {
  return output->writer->keeps_unknown_fields && output->result.polygons.first_ring;
}

static void add_object(md_string *xml, md_output *output, const md_result_object *object) {
  const md_object *source = output->writer->keeps_unknown_fields ? object->source : NULL;
  const char *extra = source ? source->extra : "\t\t<pose>Unspecified</pose>\n\t\t<truncated>0</truncated>\n";
  const char *rotation = find_rotation(extra);
  double box[4], degrees = md_result_unturned_box(object, box);
  bool is_bare = !object->has_rings && !object->has_mask;
  bool is_turned = output->result.has_rotated_boxes && is_bare && rotation;
  bool had_robndbox = source && source->corners && !rotation;
  if (!is_turned && !had_robndbox && is_bare && fmod(degrees, 90) != 0) output->losses |= MD_LOSS_ROTATION;
  md_string_add(xml, "\t<object>\n");
  add_text(xml, "\t\t", "name", md_class_text(output->writer, object->label).text);
  if (rotation && (is_turned || source->corners || md_output_has_moved(output, object))) {
    md_string_add_n(xml, extra, (size_t)(rotation - extra));
    md_string_add_number(xml, is_turned ? degrees : 0, DECIMALS);
    extra = strchr(rotation, '<');
  }
  md_string_add(xml, extra);
  md_string_format(xml, "\t\t<difficult>%d</difficult>\n", object->difficult || object->crowd);
  add_box(xml, is_turned ? box : object->box);
  if (had_robndbox) add_rotated_box(xml, object);
  if (writes_polygons(output)) add_polygons(xml, &output->result.polygons, object->row);
  md_string_add(xml, md_output_parts(output, object));
  if (object->crowd) output->losses |= MD_LOSS_CROWD_AS_DIFFICULT;
  md_string_add(xml, "\t</object>\n");
}

static md_status store_annotation(md_output *output, bool segmented) {
  const md_result *result = &output->result;
  md_string xml = {output->context};
  md_string_format(&xml, "<annotation%s>\n", output->sample->attributes);
  add_text(&xml, "\t", "filename", md_path_base(output->picture.text));
  if (output->writer->keeps_unknown_fields) md_string_add(&xml, output->sample->extra);
  else md_string_format(&xml, "\t<segmented>%d</segmented>\n", segmented);
  md_string_format(
      &xml, "\t<size>\n\t\t<width>%d</width>\n\t\t<height>%d</height>\n\t\t<depth>%d</depth>\n\t</size>\n",
      result->size.width, result->size.height, (int)result->image->shape[0]);
  for (int i = 0; i < result->count; i++) add_object(&xml, output, &result->objects[i]);
  md_string_add(&xml, md_output_parts(output, NULL));
  md_string_add(&xml, "</annotation>\n");
  return md_store_text(output->writer, md_output_path(output, "Annotations", "xml").text, &xml);
}

static md_status store_instances(md_output *output) {
  if (output->result.count > MOST_INSTANCES) {
    output->losses |= MD_LOSS_MANY_INSTANCES;
    return MD_OK;
  }
  md_tensor painted = {0};
  md_buffer *bytes = NULL;
  MD_TRY(md_paint_objects(output, true, &painted));
  md_status status = md_mask_encode(output->context, &painted, NULL, &bytes);
  md_tensor_release(&painted);
  return md_store_buffer(output, md_output_path(output, "SegmentationObject", "png").text, status, &bytes);
}

// torchvision and most others open NAME.jpg alone, and tell a file's format by its content.
static md_status store_picture(md_output *output) {
  bool is_png = strcmp(output->extension, "png") == 0, is_jpeg = strcmp(output->extension, "jpg") == 0;
  bool is_free = !output->writer->options.image_format;
  if (is_free && is_png) output->losses |= MD_LOSS_NAMED_JPEG;
  if (is_free && is_jpeg && !output->packed &&
      md_image_format_for_name(output->sample->name) != MD_IMAGE_JPEG)
    output->losses |= MD_LOSS_AS_JPEG;
  return md_store_picture(
      output, md_output_path(output, "JPEGImages", is_free && is_png ? "jpg" : output->extension).text);
}

static md_status write_voc(md_output *output) {
  const md_result *result = &output->result;
  // A picture with only boxes gets no masks: blank ones would say that it has no objects.
  bool has_shapes = (result->polygons.first_ring || result->masks.storage) && !writes_polygons(output) &&
                    (result->count == 0 || (result->has & MD_LOSS_OUTLINES));
  // A VOC picture with only a SegmentationObject file stays that way.
  bool only_instances = output->sample->instances && !output->writer->source->has_instance_ids;
  bool has_mask = result->mask.storage || (has_shapes && !only_instances);
  if (!result->has_objects && !has_mask) MD_TRY(md_output_need_objects(output));
  MD_TRY(store_picture(output));
  if (has_mask)
    MD_TRY(md_store_class_mask(output, md_output_path(output, "SegmentationClass", "png").text, true));
  if (has_shapes) MD_TRY(store_instances(output));
  md_string_add(&output->payload, output->stem.text);
  return result->has_objects || !has_mask ? store_annotation(output, has_mask) : MD_OK;
}

// A file in ImageSets. One that the source does not have is made only if it gets a line.
typedef struct image_set {
  md_path name; // as "Main/train"
  int origin;   // the source's list that it follows or, where that has none, the split
  bool is_derived;
  md_sink sink;
} image_set;

// torchvision opens only "train", "val", "trainval" and "test".
static const char *name_of_split(const md_dataset *source, int split) {
  const md_dataset_split *own = &source->splits[split];
  if (source->facts.split_count == 1 && !*own->name) return "train";
  for (int i = 0; i < source->facts.split_count; i++)
    if (i != split && source->splits[i].role == own->role) return own->name;
  return own->role == MD_SPLIT_VALIDATION                                 ? "val"
         : own->role == MD_SPLIT_TEST                                     ? "test"
         : own->role == MD_SPLIT_TRAINING && !md_is_union_name(own->name) ? "train"
                                                                          : own->name;
}

// The source's own lists or else one for each split, under both "Main" and "Segmentation". Gives their
// number.
static int plan_sets(const md_dataset *source, image_set *sets) {
  static const char *const tasks[] = {"Main", "Segmentation"};
  const md_names *lists = &source->lists;
  int count = 0, origins = lists->count ? (int)lists->count : source->facts.split_count;
  for (size_t i = 0; i < lists->count; i++)
    sets[count++] = (image_set){md_path_format("%s", lists->items[i]), (int)i};
  for (size_t t = 0; t < MD_COUNT(tasks); t++) {
    bool has_task = false;
    for (size_t i = 0; i < lists->count; i++)
      has_task |= md_is_one_of(md_path_parent(lists->items[i]).text, tasks[t]);
    for (int i = 0, first = count; i < origins && !has_task; i++) {
      const char *base = lists->count ? md_path_base(lists->items[i]) : name_of_split(source, i);
      sets[count] = (image_set){md_path_join(tasks[t], base), i, .is_derived = true};
      bool is_new = *base != '\0';
      for (int j = first; j < count; j++) is_new &= strcmp(sets[j].name.text, sets[count].name.text) != 0;
      count += is_new;
    }
  }
  return count;
}

static bool has_file(const md_records *records, const char *folder, const char *extension) {
  return md_is_file(md_path_format("%s/%s/%.*s.%s", records->writer->options.folder, folder,
                                   (int)records->payload.length, records->payload.text, extension)
                        .text);
}

// Readers expect a mask for each line under "Segmentation". But no picture leaves the one list that has it.
static bool belongs_to(const md_records *records, const image_set *set) {
  uint32_t lists = records->sample->lists;
  if (records->writer->source->lists.count ? !(lists >> set->origin & 1)
                                           : records->sample->split != set->origin)
    return false;
  if (!md_is_one_of(md_path_parent(set->name.text).text, "Segmentation"))
    return !set->is_derived || has_file(records, "Annotations", "xml");
  return (!set->is_derived && lists == UINT32_C(1) << set->origin) ||
         has_file(records, "SegmentationClass", "png");
}

static md_status open_set(md_records *records, image_set *set) {
  if (set->sink.file.path) return MD_OK;
  return md_sink_open(records, md_path_join("ImageSets", md_path_confine(set->name.text).text).text, ".txt",
                      &set->sink);
}

static md_status write_sets(md_records *records, image_set *sets, int count) {
  for (int i = 0; i < count; i++)
    if (!sets[i].is_derived) MD_TRY(open_set(records, &sets[i]));
  while (records->picture) {
    MD_EACH(image_set, set, sets, count) {
      if (!belongs_to(records, set)) continue;
      MD_TRY(open_set(records, set));
      md_string_add_n(&set->sink.text, records->payload.text, records->payload.length);
      md_string_add(&set->sink.text, "\n");
      MD_TRY(md_sink_flush(&set->sink, false));
    }
    MD_TRY(md_records_next(records));
  }
  return md_store_class_list(records, "class_names.txt", true);
}

static md_status finish_voc(md_records *records) {
  const md_dataset *source = records->writer->source;
  size_t most = 3 * (source->lists.count + (size_t)source->facts.split_count);
  image_set *sets = md_alloc_zeroed(records->context, most * sizeof *sets);
  if (!sets) return MD_ERROR_MEMORY;
  int count = plan_sets(source, sets);
  md_status status = write_sets(records, sets, count);
  for (int i = 0; i < count; i++) status = md_sink_close(&sets[i].sink, status);
  md_free(sets);
  return status;
}

const md_format md_voc_format = {"voc",
                                 5,
                                 .read_folder = md_read_voc,
                                 .has_colored_masks = true,
                                 .write = write_voc,
                                 .finish = finish_voc,
                                 .needs_jpeg = true,
                                 .numbering = MD_MASK_VALUES,
                                 .split_folders = MD_NO_FOLDERS,
                                 .holds = MD_LOSS_BOXES | MD_LOSS_OUTLINES | MD_LOSS_CLASS_MASK |
                                          MD_LOSS_CROWDS | MD_LOSS_DIFFICULT};
