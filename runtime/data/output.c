// Storing the files of an output.
#include "runtime/data/output.h"

#include "runtime/codec/jpeg/pack.h"
#include "runtime/codec/npy.h"
#include "runtime/codec/picture.h"
#include "runtime/core/numbers.h"
#include "runtime/data/class_masks.h"
#include "runtime/data/format.h"
#include "runtime/geometry/follow.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SINK_BYTES = 1 << 16 };

md_status md_prepare_path(md_context *context, const md_writer *writer, const char *path) {
  const md_writer_options *options = &writer->options;
  if (options->claim) MD_TRY(options->claim(context, options->claim_user, path));
  return md_make_folders(
      context, md_path_format("%s/%.*s", options->folder, (int)(md_path_base(path) - path), path).text);
}

static md_status store(md_context *context, const md_writer *writer, const char *path, const void *bytes,
                       size_t size) {
  MD_TRY(md_prepare_path(context, writer, path));
  return md_file_write(context, md_path_format("%s/%s", writer->options.folder, path).text, bytes, size);
}

md_status md_store_text(const md_writer *writer, const char *path, md_string *text) {
  md_status status = text->status;
  if (status == MD_OK) status = store(text->context, writer, path, md_string_text(text), text->length);
  md_string_release(text);
  return status;
}

md_status md_store_buffer(const md_output *output, const char *path, md_status status,
                          md_buffer *const *bytes) {
  if (status == MD_OK) status = store(output->context, output->writer, path, (*bytes)->data, (*bytes)->size);
  md_buffer_release(*bytes);
  return status;
}

static md_status pack_jpeg(md_output *output) {
  md_buffer *rewritten = NULL;
  md_status status = md_jpeg_pack(output->context, md_bytes_of(output->packed), &rewritten);
  if (!rewritten)
    return md_name_failure(output->context, status, output->sample->picture.path, MD_IMAGE_JPEG);
  md_buffer_release(output->packed);
  output->packed = rewritten;
  return MD_OK;
}

md_status md_output_take_source(md_output *output) {
  md_context *context = output->context;
  const md_source_file *file = &output->sample->picture;
  if (!output->writer->packs)
    MD_TRY(md_tensor_settle(context, output->result.image)); // a damaged file is not passed on
  MD_TRY(md_blame_source(md_source_read(context, file, &output->packed)));
  md_image_info info;
  MD_TRY(md_image_probe(context, output->packed, file->path, &info));
  if (output->writer->packs) return info.format == MD_IMAGE_JPEG ? pack_jpeg(output) : MD_OK;
  const char *wanted = output->writer->options.image_format;
  bool is_written_format = wanted ? strcmp(wanted, md_image_extension(info.format)) == 0
                                  : info.format == MD_IMAGE_JPEG || info.format == MD_IMAGE_PNG;
  const md_dataset *source = output->writer->source;
  const md_tensor *image = output->result.image;
  bool has_bands = info.is_array || (info.format == MD_IMAGE_TIFF && info.channels == 2);
  bool is_unreadable =
      output->writer->format->is_read_by_opencv && has_bands && info.layout.page_channels != 1;
  is_written_format |= !wanted && info.format == source->pictures.format && !is_unreadable;
  bool is_as_read = source->pictures.rule == MD_PHOTOGRAPHS && md_is_photograph(&info);
  is_as_read |= !info.indexed && info.channels == image->shape[0] && info.dtype == image->dtype;
  // Readers differ over EXIF's turn, so a picture that has one is written upright, as its labels are.
  if (is_written_format && is_as_read && info.orientation == 1) return MD_OK;
  md_buffer_release(output->packed);
  output->packed = NULL;
  return MD_OK;
}

// No format has a place for them, so they lie beside the picture, whose `path` ends in its extension.
static md_status store_maps(const md_output *output, const char *path) {
  int stem = (int)(strlen(path) - strlen(output->extension));
  for (int i = 0; i < output->result.map_count; i++) {
    const md_result_map *map = &output->result.maps[i];
    md_buffer *bytes = NULL;
    md_status status = md_npy_encode(output->context, map->tensor, &bytes);
    MD_TRY(
        md_store_buffer(output, md_path_format("%.*s%s", stem, path, map->extension).text, status, &bytes));
  }
  return MD_OK;
}

md_status md_store_picture(md_output *output, const char *path) {
  output->picture = md_path_format("%s", path);
  MD_TRY(store_maps(output, path));
  if (output->packed)
    return store(output->context, output->writer, path, output->packed->data, output->packed->size);
  md_encode_options options = {md_file_format_for_name(md_path_format("picture.%s", output->extension).text),
                               output->writer->options.quality, output->layout};
  md_buffer *bytes = NULL;
  md_status status = md_image_encode(output->context, output->result.image, &options, &bytes);
  return md_store_buffer(output, path, status, &bytes);
}

// Tells how the sample's own mask is stored.
static md_status find_palette(const md_output *output, md_palette *palette, bool *colored) {
  const md_source_file *file = &output->sample->mask;
  md_image_info info;
  md_tensor unused = {0};
  md_status status = md_source_probe(output->context, file, &info);
  if (status == MD_OK && (info.indexed || info.channels >= 3))
    status = md_source_read_mask(output->context, output->writer->source, file, true, palette, &unused);
  md_tensor_release(&unused);
  *colored |= palette->count > 0;
  return md_blame_source(status);
}

static md_status encode_grey(md_context *context, const md_tensor *mask, md_buffer **out) {
  const int32_t *values = md_tensor_bytes(mask);
  for (int64_t i = 0, count = md_tensor_count(mask); i < count; i++)
    if (values[i] < 0 || values[i] > UINT8_MAX) return md_mask_encode(context, mask, NULL, out);
  md_tensor narrow = {0};
  MD_TRY(md_tensor_dense(context, mask, MD_UINT8, &narrow));
  md_status status = md_image_encode(context, &narrow, &(md_encode_options){MD_IMAGE_PNG}, out);
  md_tensor_release(&narrow);
  return status;
}

// As in the source, the class is white. That leaves no value for pixels to ignore, which become background.
static md_status store_binary(const md_output *output, const char *path, const md_tensor *mask) {
  md_tensor levels = {0};
  MD_TRY(md_tensor_new(output->context, MD_UINT8, mask->ndim, mask->shape, &levels));
  const int32_t *values = md_tensor_bytes(mask);
  uint8_t *to = md_tensor_bytes(&levels);
  for (int64_t i = 0, count = md_tensor_count(mask); i < count; i++) to[i] = values[i] == 1 ? 255 : 0;
  md_buffer *bytes = NULL;
  md_status status = md_image_encode(output->context, &levels, &(md_encode_options){MD_IMAGE_PNG}, &bytes);
  md_tensor_release(&levels);
  return md_store_buffer(output, path, status, &bytes);
}

static bool has_further_classes(const md_tensor *mask) {
  const int32_t *values = md_tensor_bytes(mask);
  for (int64_t i = 0, count = md_tensor_count(mask); i < count; i++)
    if (values[i] != 0 && values[i] != 1 && values[i] != 255) return true;
  return false;
}

md_status md_store_mask(const md_output *output, const char *path, const md_tensor *mask, bool colored) {
  bool is_binary = output->writer->source->facts.has_binary_masks;
  if (is_binary && !colored && has_further_classes(mask))
    return md_fail(
        output->context, MD_ERROR_ARGUMENT,
        "the data set's masks are black and white, read as 0 and 1, and the recipe gave other labels");
  if (is_binary && !colored) return store_binary(output, path, mask);
  md_palette palette = {0};
  if (output->sample->mask.path && !is_binary) MD_TRY(find_palette(output, &palette, &colored));
  md_buffer *bytes = NULL;
  md_status status = colored ? md_mask_encode(output->context, mask, &palette, &bytes)
                             : encode_grey(output->context, mask, &bytes);
  return md_store_buffer(output, path, status, &bytes);
}

typedef struct layer {
  double area;
  int position;
} layer;

static int compare_layers(const void *a, const void *b) {
  const layer *first = a, *second = b;
  return first->area != second->area ? (first->area < second->area) - (first->area > second->area)
                                     : first->position - second->position;
}

static md_status paint_layers(md_output *output, bool instances, layer *layers, int32_t *values) {
  const md_result *result = &output->result;
  for (int i = 0; i < result->count; i++) {
    const double *box = result->objects[i].box;
    layers[i] = (layer){(box[2] - box[0]) * (box[3] - box[1]), i};
  }
  qsort(layers, (size_t)result->count, sizeof *layers, compare_layers);
  for (int i = 0; i < result->count; i++) {
    const md_result_object *object = &result->objects[layers[i].position];
    int64_t number = layers[i].position + 1;
    if (!instances) MD_TRY(md_class_number(output->context, output->writer, object->label, &number));
    if (!object->has_rings && !object->has_mask) output->losses |= MD_LOSS_UNPAINTED;
    MD_TRY(md_result_paint(output->context, result, object, output->easel));
    md_rect rect = output->easel->rect;
    for (ptrdiff_t y = rect.y; y < rect.y + rect.height; y++)
      for (ptrdiff_t at = y * result->size.width + rect.x, end = at + rect.width; at < end; at++) {
        if (!output->easel->plane[at]) continue;
        if (values[at] != 0 && values[at] != number) output->losses |= MD_LOSS_OVERLAP;
        values[at] = (int32_t)MD_MIN(number, INT32_MAX);
      }
  }
  const uint8_t *void_mask = result->void_mask.storage ? md_tensor_bytes(&result->void_mask) : NULL;
  for (size_t at = 0; void_mask && at < md_result_pixels(result); at++)
    if (void_mask[at]) values[at] = 255;
  return MD_OK;
}

md_status md_paint_objects(md_output *output, bool instances, md_tensor *out) {
  const md_result *result = &output->result;
  MD_TRY(md_tensor_zeros(output->context, MD_INT32, 2, (int64_t[]){result->size.height, result->size.width},
                         out));
  layer *layers = md_alloc(output->context, (size_t)result->count * sizeof *layers);
  md_status status = layers ? paint_layers(output, instances, layers, md_tensor_bytes(out)) : MD_ERROR_MEMORY;
  md_free(layers);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

md_status md_store_class_mask(md_output *output, const char *path, bool colored) {
  if (output->result.mask.storage) return md_store_mask(output, path, &output->result.mask, colored);
  md_tensor painted = {0};
  MD_TRY(md_paint_objects(output, false, &painted));
  md_status status = md_store_mask(output, path, &painted, colored);
  md_tensor_release(&painted);
  return status;
}

md_status md_store_class_list(md_records *records, const char *path, bool with_background) {
  const md_writer *writer = records->writer;
  const md_dataset_facts *facts = &writer->source->facts;
  if (facts->class_count == 0 || (writer->source->has_implied_class && !with_background)) return MD_OK;
  int64_t first = writer->first_number >= 0 ? writer->first_number : facts->classes[0].label;
  bool in_a_row = first == (with_background ? 1 : 0) &&
                  (writer->first_number >= 0 ||
                   facts->classes[facts->class_count - 1].label == first + facts->class_count - 1);
  for (int i = 0; i < facts->class_count; i++)
    in_a_row &= md_span_trim((md_span){facts->classes[i].name, strlen(facts->classes[i].name)}).length > 0;
  md_string text = {records->context};
  if (in_a_row && with_background) md_string_add(&text, "_background_\n");
  for (int i = 0; i < facts->class_count; i++) {
    if (!in_a_row)
      md_string_format(&text, "%" PRId64 "\t",
                       writer->first_number >= 0 ? first + i : facts->classes[i].label);
    md_string_add_line(&text, facts->classes[i].name);
    md_string_add(&text, "\n");
  }
  return md_store_text(writer, path, &text);
}

static void remove_parts(const char *whole_stem) {
  md_path folder = md_path_parent(whole_stem),
          prefix = md_path_format("%s" MD_PART_MARK, md_path_base(whole_stem));
  md_os_listing entry;
  if (!md_os_listing_open(folder.text, &entry)) return;
  while (md_os_listing_next(&entry))
    if (strncmp(entry.name, prefix.text, strlen(prefix.text)) == 0)
      md_os_remove_file(md_path_join(folder.text, entry.name).text);
  md_os_listing_close(&entry);
}

md_status md_sink_open(md_records *records, const char *stem, const char *extension, md_sink *out) {
  const md_writer_options *options = &records->writer->options;
  md_path path = md_path_format("%s%s%s%s", stem, options->part ? MD_PART_MARK : "",
                                options->part ? options->part : "", extension);
  *out = (md_sink){{records->context}};
  MD_TRY(md_prepare_path(records->context, records->writer, path.text));
  if (!options->part) remove_parts(md_path_format("%s/%s", options->folder, stem).text);
  return md_new_file_open(records->context, md_path_format("%s/%s", options->folder, path.text).text,
                          &out->file);
}

md_status md_sink_flush(md_sink *sink, bool all) {
  MD_TRY(sink->text.status);
  if (!all && sink->text.length < SINK_BYTES) return MD_OK;
  MD_TRY(md_new_file_write(sink->text.context, &sink->file, sink->text.data, sink->text.length));
  md_string_cut(&sink->text, 0);
  return MD_OK;
}

md_status md_sink_close(md_sink *sink, md_status status) {
  if (status == MD_OK && sink->file.path) status = md_sink_flush(sink, true);
  if (status == MD_OK && sink->file.path) status = md_new_file_commit(sink->text.context, &sink->file);
  md_new_file_abandon(&sink->file);
  md_string_release(&sink->text);
  return status;
}

static bool names_nothing(const char *name) {
  return md_is_one_of(name, "0 void unlabeled unlabelled unknown other none null nothing empty ignore");
}

md_status md_output_need_objects(md_output *output) {
  const md_dataset *source = output->writer->source;
  md_result *result = &output->result;
  if (result->has_objects) return MD_OK;
  if (!result->mask.storage && !(result->has & MD_LOSS_LABEL) && source->facts.shape == MD_CALL_IMAGE)
    return MD_OK;
  if (!result->mask.storage)
    return md_fail(output->context, MD_ERROR_ARGUMENT,
                   "the format %s needs boxes or masks, and the recipe gave none",
                   output->writer->format->name);
  int first = md_class_position(source, 0);
  int32_t background = first < 0 || names_nothing(source->classes[first].name) ? 0 : -1;
  for (int i = 0; i < source->facts.class_count; i++)
    if (md_is_background_name(source->classes[i].name))
      background = (int32_t)MD_CLAMP(source->classes[i].label, -1, INT32_MAX);
  if (source->facts.has_binary_masks) background = 0;
  return md_result_split_mask(output->context, result, background,
                              md_class_position(source, 255) < 0 ? 255 : -1);
}

static bool has_picture_moved(const md_output *output) {
  md_placement now = md_placement_of(output->result.image);
  bool moved = output->sample->size.width > 0 && !md_same_size(output->sample->size, output->result.size);
  if (now.origin == 0) return moved;
  for (int i = 0; i < 9; i++) moved |= fabs(now.matrix[i / 3][i % 3] - (i % 4 == 0)) > 1e-9;
  return moved || now.bends || !md_same_size(now.source, now.size);
}

// The box tells where the picture has no record of its moves, as after a user's own arithmetic.
static bool has_box_moved(const md_output *output, const md_result_object *object) {
  const md_object *source = object->source;
  bool moved = source && source->sample != output->index;
  for (int i = 0; i < 4 && source && !output->result.has_rotated_boxes; i++)
    moved |= fabs(object->box[i] - source->box[i]) > 0.01;
  return moved;
}

bool md_output_has_moved(const md_output *output, const md_result_object *object) {
  bool moved = has_picture_moved(output) || (object && has_box_moved(output, object));
  for (int i = 0; !object && i < output->result.count; i++)
    moved |= has_box_moved(output, &output->result.objects[i]);
  return moved;
}

const char *md_output_parts(md_output *output, const md_result_object *object) {
  const char *parts = !object ? output->sample->parts : object->source ? object->source->parts : "";
  if (!*parts || !output->writer->keeps_unknown_fields) return "";
  if (!md_output_has_moved(output, object)) return parts;
  output->losses |= MD_LOSS_PARTS;
  return "";
}

md_status md_records_next(md_records *records) {
  md_context *context = records->context;
  const md_dataset *source = records->writer->source;
  const void *bytes = NULL;
  size_t size = 0;
  records->picture = NULL;
  MD_TRY(md_poll(context));
  MD_TRY(records->source->next(context, records->source->user, &bytes, &size));
  if (!bytes) return MD_OK;
  md_record_header header = {0};
  const char *text = bytes;
  size_t used = strnlen(text, size) + 1 + sizeof header;
  if (used <= size) memcpy(&header, text + used - sizeof header, sizeof header);
  if (header.version != MD_RECORD_VERSION || header.format != records->writer->format->number ||
      header.index < 0 || header.index >= source->facts.length ||
      header.unnamed_count > (size - used) / sizeof(uint16_t) ||
      (records->sample && source->samples + header.index < records->sample))
    return md_fail(context, MD_ERROR_FORMAT,
                   "a record of the run is damaged, out of order, or from another run");
  for (; header.unnamed_count > 0; header.unnamed_count--, used += sizeof(uint16_t)) {
    uint16_t label;
    memcpy(&label, text + used, sizeof label);
    records->unnamed[label] = true;
  }
  records->picture = text;
  records->sample = &source->samples[header.index];
  records->payload = (md_span){text + used, size - used};
  records->losses |= header.losses;
  return MD_OK;
}
