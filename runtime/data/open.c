// Has a data set read, and keeps its splits apart.
#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/class_masks.h"
#include "runtime/data/format.h"
#include "runtime/data/records/records.h"
#include "runtime/data/subsets.h"

#include <inttypes.h>

// What a union leaves over has a name only in the whole.
static bool may_name_remainder(const md_builder *builder) {
  const md_dataset *dataset = builder->dataset;
  bool has_union = false;
  for (size_t i = 0; i < dataset->other_splits.count; i++)
    has_union |= md_is_union_name(dataset->other_splits.items[i]);
  return has_union && builder->status == MD_OK && dataset->facts.split_count == 0;
}

// A split that cannot be read is no concern of those who asked for another.
static void note_unread_held_out(md_builder *builder, const char *path) {
  const md_names *others = &builder->dataset->other_splits;
  for (size_t i = 0; i < others->count && builder->status == MD_OK; i++) {
    md_dataset_options options = builder->options;
    options.split = others->items[i];
    md_builder other;
    if (!md_is_held_out(md_split_role_of(options.split)) ||
        !md_build_check(builder, md_build_begin(builder->context, &options, &other)))
      continue;
    md_read_path(&other, path);
    if (other.status == MD_OK) md_note_all_held_out(builder, other.dataset);
    if (other.status == MD_ERROR_MEMORY || other.status == MD_ERROR_INTERRUPTED)
      builder->status = other.status;
    md_build_abandon(&other);
  }
}

// Converters from YOLO often forget to scale. Real boxes are hardly ever all within the picture's first
// pixels.
static void report_fractions(md_builder *builder) {
  const md_dataset *dataset = builder->dataset;
  const md_object *first = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < dataset->object_count && !dataset->normalized && builder->status == MD_OK; i++) {
    const double *box = dataset->objects[i]->box;
    int width = dataset->samples[dataset->objects[i]->sample].size.width;
    bool is_fraction = box[0] < 1 && box[1] < 1 && box[2] - box[0] <= 1 && box[3] - box[1] <= 1 &&
                       box[2] > box[0] && (box[2] != 1 || box[3] != 1) && (width == 0 || width > 2);
    if (is_fraction && count++ == 0) first = dataset->objects[i];
  }
  if (!first || 2 * count <= dataset->object_count) return;
  md_build_at(builder, dataset->samples[first->sample].picture.path, -1);
  md_build_layout_error(
      builder, "boxes given as fractions",
      "has a box from %g, %g to %g, %g, and %" PRId64 " of the %" PRId64
      " boxes are like it: fractions of the picture, where pixels are due. Multiply them by its "
      "width and height",
      first->box[0], first->box[1], first->box[2], first->box[3], count, dataset->object_count);
}

// One split has the labels that it has in the whole, so the masks of the others count too.
static void settle_masks(md_builder *builder, const char *path) {
  if (builder->status != MD_OK) return;
  md_put_background_first(builder);
  const md_dataset *dataset = builder->dataset;
  bool has_white = dataset->other_splits.count > 0, is_binary = md_are_masks_binary(builder, &has_white);
  md_builder whole;
  if (is_binary && dataset->other_splits.count > 0 &&
      md_build_check(builder, md_build_begin(builder->context, &dataset->options, &whole))) {
    md_read_path(&whole, path);
    if (whole.status == MD_OK) is_binary = md_are_masks_binary(&whole, &(bool){false});
    if (whole.status == MD_ERROR_MEMORY || whole.status == MD_ERROR_INTERRUPTED)
      builder->status = whole.status;
    md_build_abandon(&whole);
  }
  if (is_binary) md_take_masks_as_binary(builder);
}

static md_status finish(md_builder *builder, md_dataset **out) {
  md_context *context = builder->context;
  md_status status = md_build_finish(builder, out);
  if (status != MD_OK) md_set_message(context, "%s", md_make_printable(context->message).text);
  md_heap_trim(context->heap); // the scratch arena is of no use to the pool
  return status;
}

md_status md_dataset_open(md_context *context, const char *path, const md_dataset_options *options,
                          md_dataset **out) {
  MD_TRY(md_check_access(context, "reading a data set"));
  md_builder builder;
  MD_TRY(md_build_begin(context, options, &builder));
  md_read_path(&builder, path);
  const char *split = builder.options.split;
  bool is_whole = !split || may_name_remainder(&builder);
  if (split && is_whole) {
    md_dataset_options whole = builder.options;
    whole.split = NULL;
    md_build_abandon(&builder);
    MD_TRY(md_build_begin(context, &whole, &builder));
    md_read_path(&builder, path);
  }
  if (builder.status == MD_OK && is_whole) {
    md_trim_unions(&builder);
    md_note_all_held_out(&builder, builder.dataset);
    if (split) md_keep_split(&builder, split);
  } else if (builder.status == MD_OK && builder.dataset->format->names_pictures &&
             md_split_role_of(split) == MD_SPLIT_TRAINING) {
    note_unread_held_out(&builder, path);
  }
  md_report_shared_pictures(&builder);
  report_fractions(&builder);
  md_survey_pictures(&builder);
  settle_masks(&builder, path);
  return finish(&builder, out);
}

// ---- Records in memory

md_status md_intake_open(md_context *context, const md_dataset_options *options, const char *root,
                         const md_value *description, md_builder *builder, md_intake *out) {
  MD_TRY(md_check_access(context, "reading a data set"));
  MD_TRY(md_build_begin(context, options, builder));
  *out = md_intake_begin(builder, "the data set", root, description);
  const md_value *is_plain = md_value_find(description, "plain_labels");
  md_dataset *dataset = builder->dataset;
  dataset->has_plain_labels = is_plain && is_plain->kind == MD_VALUE_BOOLEAN && is_plain->boolean;
  dataset->label_width = dataset->has_plain_labels ? -1 : 0; // until the first label tells
  dataset->facts.kind = "records";
  dataset->facts.reason = "it was given as records";
  return MD_OK;
}

// A few bytes from all over the file. They tell pictures apart, and reading all would take as long as an
// epoch.
static uint64_t hash_held_file(uint64_t hash, const md_source_file *file) {
  enum { PLACES = 32 };
  for (int64_t place = 0; place < PLACES && file->size > 0; place++)
    hash = hash * 257 + ((const uint8_t *)file->bytes)[file->size * place / PLACES];
  return md_random_at(hash, (uint64_t)file->size);
}

// Such records may have no names, and no classes.
static void extend_fingerprint(md_dataset *dataset) {
  uint64_t hash = dataset->facts.fingerprint;
  MD_EACH(const md_sample, sample, dataset->samples, dataset->facts.length) {
    if (sample->picture.bytes) hash = hash_held_file(hash, &sample->picture);
    for (size_t i = 0; sample->plain_label && i < sample->plain_label->count; i++) {
      double number = md_packed_at(sample->plain_label, i);
      uint64_t bits;
      memcpy(&bits, &number, sizeof bits);
      hash = md_random_at(hash, bits);
    }
  }
  dataset->facts.fingerprint = hash;
}

md_status md_intake_close(md_intake *intake, md_dataset **out) {
  md_builder *builder = intake->builder;
  // The records cannot be read again, so all is decided on the whole before a split is taken.
  const char *split = builder->options.split;
  builder->options.split = NULL;
  md_intake_finish(intake);
  if (builder->status == MD_OK) {
    builder->dataset->label_width = MD_MAX(builder->dataset->label_width, 0);
    md_trim_unions(builder);
    md_note_all_held_out(builder, builder->dataset);
    md_report_shared_pictures(builder);
  }
  report_fractions(builder);
  md_survey_pictures(builder);
  settle_masks(builder, NULL);
  if (split) md_keep_split(builder, split);
  MD_TRY(finish(builder, out));
  extend_fingerprint(*out);
  return MD_OK;
}
