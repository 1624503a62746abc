// A record's payload is the output's stem, for the image sets.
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

static bool has_moved(const md_output *output, const md_result_object *object) {
  md_size before = output->sample->size, after = output->result.size;
  bool moved =
      object->source->sample != output->index || before.height != after.height || before.width != after.width;
  for (int i = 0; i < 4; i++) moved |= fabs(object->box[i] - object->source->box[i]) > 0.01;
  return moved;
}

static void add_object(md_string *xml, md_output *output, const md_result_object *object) {
  static const char *const sides[] = {"xmin", "ymin", "xmax", "ymax"};
  const md_object *source = output->writer->keeps_unknown_fields ? object->source : NULL;
  md_string_add(xml, "\t<object>\n");
  add_text(xml, "\t\t", "name", md_class_text(output->writer, object->label).text);
  md_string_add(xml, source ? source->extra : "\t\t<pose>Unspecified</pose>\n\t\t<truncated>0</truncated>\n");
  md_string_format(xml, "\t\t<difficult>%d</difficult>\n\t\t<bndbox>\n", object->difficult || object->crowd);
  for (int i = 0; i < 4; i++) {
    md_string_format(xml, "\t\t\t<%s>", sides[i]);
    md_string_add_number(xml, object->box[i], DECIMALS);
    md_string_format(xml, "</%s>\n", sides[i]);
  }
  md_string_add(xml, "\t\t</bndbox>\n");
  if (source && *source->parts && has_moved(output, object)) output->losses |= MD_LOSS_PARTS;
  else if (source) md_string_add(xml, source->parts);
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

static md_status write_voc(md_output *output) {
  const md_result *result = &output->result;
  // A picture with only boxes gets no masks: blank ones would say that it has no objects.
  bool has_shapes = (result->polygons.first_ring || result->masks.storage) &&
                    (result->count == 0 || (result->has & MD_LOSS_OUTLINES));
  bool has_mask = result->mask.storage || (has_shapes && !output->sample->instances);
  if (!result->has_objects && !has_mask) MD_TRY(md_output_need_objects(output));
  MD_TRY(md_store_picture(output, md_output_path(output, "JPEGImages", output->extension).text));
  if (has_mask)
    MD_TRY(md_store_class_mask(output, md_output_path(output, "SegmentationClass", "png").text, true));
  if (has_shapes) MD_TRY(store_instances(output));
  md_string_add(&output->payload, output->stem.text);
  return result->has_objects || !has_mask ? store_annotation(output, has_mask) : MD_OK;
}

// The source's own image sets, or else one for each split.
static md_path list_name(const md_dataset *source, int list) {
  const char *task = source->facts.shape == MD_CALL_MASK ? "Segmentation" : "Main";
  md_path name = source->lists.count ? md_path_format("%s", source->lists.items[list])
                                     : md_path_join(task, source->splits[list].name);
  return md_path_join("ImageSets", md_path_confine(name.text).text);
}

static md_status write_lists(md_records *records, md_sink *sinks, int count) {
  const md_dataset *source = records->writer->source;
  for (int i = 0; i < count; i++)
    if (source->lists.count || *source->splits[i].name)
      MD_TRY(md_sink_open(records, list_name(source, i).text, ".txt", &sinks[i]));
  while (records->picture) {
    for (int i = 0; i < count; i++) {
      bool belongs = source->lists.count ? records->sample->lists >> i & 1 : records->sample->split == i;
      if (!belongs || !sinks[i].file.path) continue;
      md_string_add_n(&sinks[i].text, records->payload.text, records->payload.length);
      md_string_add(&sinks[i].text, "\n");
      MD_TRY(md_sink_flush(&sinks[i], false));
    }
    MD_TRY(md_records_next(records));
  }
  return md_store_class_list(records, "class_names.txt", true);
}

static md_status finish_voc(md_records *records) {
  const md_dataset *source = records->writer->source;
  int count = source->lists.count ? (int)source->lists.count : source->facts.split_count;
  md_sink *sinks = md_alloc_zeroed(records->context, (size_t)count * sizeof *sinks);
  if (!sinks) return MD_ERROR_MEMORY;
  md_status status = write_lists(records, sinks, count);
  for (int i = 0; i < count; i++) status = md_sink_close(&sinks[i], status);
  md_free(sinks);
  return status;
}

const md_format md_voc_format = {"voc",
                                 5,
                                 .read_folder = md_read_voc,
                                 .has_colored_masks = true,
                                 .write = write_voc,
                                 .finish = finish_voc,
                                 .numbering = MD_MASK_VALUES,
                                 .split_folders = MD_NO_FOLDERS,
                                 .holds = MD_LOSS_BOXES | MD_LOSS_OUTLINES | MD_LOSS_CLASS_MASK |
                                          MD_LOSS_CROWDS | MD_LOSS_DIFFICULT};
