// Hands each result to its format, and makes the record that the annotation files are later written from.
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"

#include <inttypes.h>
#include <stdio.h>

// In the order of md_loss. Each follows "the format NAME".
static const char *const loss_texts[] = {
    "cannot hold a picture's class; it is left out",
    "cannot hold boxes; they are left out",
    "cannot hold the objects' polygons or masks here; they are left out",
    "cannot hold key points; they are left out",
    "cannot hold a class mask beside the objects; it is left out",
    "cannot hold crowd regions (iscrowd); they are left out",
    "cannot hold the flag `difficult`; it is left out",
    "cannot hold the source's other fields; they are left out",
    "cannot hold rotated boxes here; each is written as the upright box around it",
    "has no place for some values that the recipe gave; they are left out",
    "cannot hold objects that have left the picture or have no area; they are left out",
    "cannot hold holes in an object; they are filled",
    "cannot hold an object in several pieces; they are joined by lines of no width",
    "cannot mix boxes and polygons; an object with only a box gets that as its polygon",
    "cannot hold objects that overlap in its masks; the smaller lies on top",
    "cannot hold the source's other coordinates, such as <part> boxes, after a move; they are left out",
    "cannot hold the source's class ids; classes are numbered afresh, and keep their names",
    "cannot hold crowd regions (iscrowd); they are marked as difficult",
    "carries the samples' other pictures and arrays along as they are: the recipe has not moved them",
    "cannot hold more than 254 instances in a picture; its mask of instances is left out",
    "cannot paint an object that has only a box; in the masks it is background",
    "cannot hold a class mask's 255, which is no class of the data set and means unlabelled; it is left out",
    "cannot hold a rotated box that spans more than the picture's width or height; it is shrunk to that",
    "has its pictures as .jpg, where its readers look; others are encoded so, unless --image-format says png",
    "has its pictures as .jpg, where its readers look; those that must lose nothing are PNG under that name",
    "has no folder for a class without pictures in a split; readers that count folders shift the rest",
    "gets fields named like coordinates that the recipe has not moved; their names start with original_",
};

static md_status check_options(md_context *context, const md_writer_options *options) {
  if (!options->folder || !*options->folder)
    return md_fail(context, MD_ERROR_ARGUMENT, "an output folder is needed");
  if (options->image_format &&
      !md_is_one_of(options->image_format, "jpg jpeg png tif npy " MD_PACKED_PICTURES))
    return md_fail(context, MD_ERROR_ARGUMENT, "pictures are written as jpg, png, tif or npy, not \"%s\"",
                   options->image_format);
  if (options->quality < 0 || options->quality > 100)
    return md_fail(context, MD_ERROR_ARGUMENT, "the quality must be from 1 to 100, not %d", options->quality);
  return MD_OK;
}

static bool always_has_outlines(const md_dataset *source) {
  bool always = source->facts.length > 0;
  for (int64_t i = 0; i < source->facts.length; i++) always &= source->samples[i].instances != NULL;
  return always || source->has_outlines || source->has_runs || source->facts.shape == MD_CALL_MASK;
}

static bool has_any_outlines(const md_dataset *source) {
  bool any = always_has_outlines(source);
  for (int64_t i = 0; i < source->facts.length; i++) any |= source->samples[i].instances != NULL;
  return any;
}

md_status md_writer_open(md_context *context, md_dataset *source, const md_writer_options *options,
                         md_writer **out) {
  const md_format *format;
  MD_TRY(md_format_named(context, options->format ? options->format : source->facts.written_as, &format));
  MD_TRY(check_options(context, options));
  md_writer *writer = md_alloc_zeroed(context, sizeof *writer);
  if (!writer) return MD_ERROR_MEMORY;
  md_status status = MD_OK;
  md_arena kept = {context, &status};
  *writer = (md_writer){
      md_dataset_retain(source),
      {md_arena_text(&kept, options->folder), .quality = options->quality,
       .copies = MD_MAX(options->copies, 1), .treatments = options->treatments, .claim = options->claim,
       .claim_user = options->claim_user,
       .keeps_waiting_files = options->keeps_waiting_files || options->part},
      format,
      .keeps_unknown_fields =
          format == source->format || (format->holds_coco_fields && source->has_coco_fields),
      .has_masks_dir = format == source->format && source->has_masks_dir,
      .always_outlines = always_has_outlines(source),
      .some_outlines = has_any_outlines(source),
  };
  writer->packs = options->image_format && md_is_one_of(options->image_format, MD_PACKED_PICTURES);
  if (options->image_format && !writer->packs)
    writer->options.image_format =
        md_image_extension(md_file_format_for_name(md_path_format(".%s", options->image_format).text));
  if (options->part)
    writer->options.part = md_arena_text(&kept, md_path_base(md_path_confine(options->part).text));
  writer->memory = kept.chunks;
  if (status == MD_OK) status = md_plan_names(context, writer);
  if (status == MD_OK) *out = writer;
  else md_writer_close(writer);
  return status;
}

void md_writer_close(md_writer *writer) {
  if (!writer) return;
  md_arena_release(&(md_arena){.chunks = writer->memory});
  md_dataset_release(writer->source);
  md_free(writer);
}

static md_treatment treatment_of(const md_writer *writer, const md_sample *sample) {
  return writer->options.treatments ? writer->options.treatments[sample->split] : MD_AUGMENTED;
}

// Whether a stem could be that of a copy of another sample.
static bool ends_like_a_copy(const char *stem, size_t digits) {
  const char *mark = strrchr(stem, '_');
  return mark && strlen(mark + 1) == digits && strspn(mark + 1, "0123456789") == digits;
}

// A sample with one result keeps its name, unless that could clash in a folder that the splits share.
static md_path stem_of(const md_writer *writer, int64_t index, int64_t copy) {
  const md_sample *sample = &writer->source->samples[index];
  const char *stem = writer->stems[index], *folder = writer->split_folders[sample->split];
  int digits = snprintf(NULL, 0, "%" PRId64, writer->options.copies - 1);
  bool is_numbered = treatment_of(writer, sample) == MD_AUGMENTED;
  for (int i = 0; i < writer->source->facts.split_count && !is_numbered; i++)
    is_numbered = i != sample->split && strcmp(folder, writer->split_folders[i]) == 0 &&
                  ends_like_a_copy(stem, (size_t)digits);
  if (writer->options.copies == 1 || !is_numbered) return md_path_format("%s", stem);
  return md_path_format("%s_%0*" PRId64, stem, digits, copy);
}

static unsigned losses_of(const md_output *output) {
  const md_writer *writer = output->writer;
  unsigned has = output->result.has, holds = writer->format->holds;
  if (*output->sample->extra || *output->sample->parts) has |= MD_LOSS_UNKNOWN_FIELDS;
  if (writer->has_masks_dir) holds |= MD_LOSS_CLASS_MASK;
  if (output->extras) holds |= MD_LOSS_OTHER_VALUES;
  if (writer->keeps_unknown_fields) holds |= MD_LOSS_UNKNOWN_FIELDS;
  // Only the source's own format has a place for a split's fields, or for unknown members of a shard.
  bool has_members = output->sample->member_count >
                     (writer->source->facts.shape == MD_CALL_LABEL || output->sample->has_label);
  bool loses_rest = writer->format != writer->source->format &&
                    (has_members || writer->source->splits[output->sample->split].has_info);
  return (has & ~holds) | output->losses |
         (writer->first_number >= 0 && !writer->source->has_implied_class ? MD_LOSS_CLASS_NUMBERS : 0) |
         (loses_rest ? MD_LOSS_UNKNOWN_FIELDS : 0);
}

// Also makes sure, before anything is stored, that each label has a number.
static md_status gather_unnamed(const md_output *output, md_string *unnamed) {
  for (int i = 0; i < output->result.count; i++) {
    int64_t label = output->result.objects[i].label, number;
    MD_TRY(md_class_number(output->context, output->writer, label, &number));
    if (md_class_position(output->writer->source, label) < 0)
      md_string_add_n(unnamed, &(uint16_t){(uint16_t)label}, sizeof(uint16_t));
  }
  return unnamed->status;
}

static md_status find_extras(md_output *output) {
  const md_format *format = output->writer->format;
  md_field_room needed =
      md_has_fields(output->writer->source) ? MD_FIELDS_OF_RECORDS : MD_FIELDS_OF_ANY_RESULT;
  if (format->holds_fields >= needed) MD_TRY(md_extras_open(output));
  if (output->extras && format->holds_pictures) {
    output->result.map_count = 0; // they are among the further pictures
    return MD_OK;
  }
  MD_EACH(const md_extra, extra, output->extras, output->extra_count)
    if (extra->kind == MD_EXTRA_PICTURE && !md_type_has(extra->value->tensor->meta.type, MD_TRAIT_QUANTITY))
      output->losses |= MD_LOSS_OTHER_VALUES;
  if (output->result.image_count <= 1) return MD_OK;
  return md_fail(
      output->context, MD_ERROR_ARGUMENT,
      "the recipe must give one image to write, and gave %d. Choose --format hugging-face, which holds "
      "several",
      output->result.image_count);
}

static md_status make_record(const md_output *output, const md_string *unnamed, md_buffer **out) {
  MD_TRY(output->payload.status);
  md_record_header header = {MD_RECORD_VERSION, output->writer->format->number, losses_of(output),
                             output->index, unnamed->length / sizeof(uint16_t)};
  size_t path_size = strlen(output->picture.text) + 1;
  *out = md_buffer_new(output->context, path_size + sizeof header + unnamed->length + output->payload.length);
  if (!*out) return MD_ERROR_MEMORY;
  char *at = mempcpy((*out)->data, output->picture.text, path_size);
  at = mempcpy(at, &header, sizeof header);
  at = mempcpy(at, md_string_text(unnamed), unnamed->length);
  memcpy(at, md_string_text(&output->payload), output->payload.length);
  return MD_OK;
}

md_status md_writer_write(md_context *context, const md_writer *writer, int64_t index, int64_t copy,
                          const md_value *result, md_buffer **record) {
  const md_sample *sample = &writer->source->samples[index];
  md_easel easel = {0};
  md_output output = {context,
                      writer,
                      sample,
                      index,
                      copy,
                      .easel = &easel,
                      .split_folder = writer->split_folders[sample->split],
                      .stem = stem_of(writer, index, copy),
                      .payload = {context}};
  md_string unnamed = {context};
  md_status status = md_result_open(context, writer->source, copy == 0 && writer->keeps_ids ? index : -1,
                                    result, &output.result);
  if (status == MD_OK) status = find_extras(&output);
  if (status == MD_OK && writer->format->needs_objects && !writer->has_masks_dir)
    status = md_output_need_objects(&output);
  if (status == MD_OK) status = gather_unnamed(&output, &unnamed);
  if (status == MD_OK && (writer->packs || treatment_of(writer, sample) == MD_COPIED))
    status = md_output_take_source(&output);
  if (status == MD_OK) md_choose_picture_file(&output, treatment_of(writer, sample) == MD_COPIED);
  if (status == MD_OK) status = writer->format->write(&output);
  if (status == MD_OK) status = make_record(&output, &unnamed, record);
  md_buffer_release(output.packed);
  md_string_release(&unnamed);
  md_string_release(&output.payload);
  md_extras_close(&output);
  md_result_close(&output.result);
  md_free(easel.plane);
  return status;
}

md_status md_writer_finish(md_context *context, const md_writer *writer, const md_record_source *records) {
  md_records reading = {context, writer, records,
                        .unnamed = md_alloc_zeroed(context, MD_MOST_UNNAMED_CLASSES)};
  md_status status = reading.unnamed ? md_records_next(&reading) : MD_ERROR_MEMORY;
  if (status == MD_OK && writer->format->finish) status = writer->format->finish(&reading);
  while (status == MD_OK && reading.picture) status = md_records_next(&reading);
  md_free(reading.unnamed);
  for (size_t i = 0; i < MD_COUNT(loss_texts) && status == MD_OK && records->warn; i++)
    if (reading.losses >> i & 1)
      records->warn(records->user,
                    md_path_format("the format %s %s", writer->format->name, loss_texts[i]).text);
  return status;
}
