// The labels of whole pictures: classes, or else plain numbers and vectors, as for regression.
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static bool gather_number(md_builder *builder, const md_value *value) {
  double number = value->kind == MD_VALUE_NUMBER    ? value->number
                  : value->kind == MD_VALUE_INTEGER ? (double)value->integer
                  : value->kind == MD_VALUE_BOOLEAN ? (double)value->boolean
                                                    : (double)NAN;
  md_build_add_number(builder, number);
  return fabs(number) <= FLT_MAX;
}

bool md_read_plain_label(md_builder *builder, const md_value *given) {
  md_dataset *dataset = builder->dataset;
  int64_t width = md_value_is_list(given) ? (int64_t)given->length : 0;
  bool fits = width > 0 || gather_number(builder, given);
  for (int64_t i = 0; fits && i < width; i++) fits = gather_number(builder, &given->entries[i].value);
  if (fits && dataset->label_width < 0) dataset->label_width = width;
  if (fits && width == dataset->label_width) {
    dataset->samples[builder->place.sample].plain_label = md_build_pack(builder);
    return true;
  }
  builder->number_count = 0;
  if (!fits)
    return md_build_error(builder, "broken labels",
                          "its label must be a finite number or a vector of them, as others are");
  return md_build_error(builder, "broken labels",
                        "its label is a vector of %" PRId64 ", and the first one of %" PRId64
                        ", where 0 is a single number",
                        width, dataset->label_width);
}

static void store_plain_label(const md_sample *sample, int64_t width, float *out) {
  for (int64_t i = 0; i < MD_MAX(width, 1); i++)
    out[i] = sample->plain_label ? (float)md_packed_at(sample->plain_label, (size_t)i) : NAN;
}

md_status md_put_label(md_context *context, const md_dataset *dataset, const md_sample *sample,
                       md_value *slot) {
  if (!slot) return MD_ERROR_MEMORY;
  if (!dataset->has_plain_labels) {
    *slot = md_integer(md_given_label(dataset, sample->label));
    return MD_OK;
  }
  md_tensor *label = md_value_set_tensor(context, slot);
  if (!label) return MD_ERROR_MEMORY;
  MD_TRY(md_tensor_new(context, MD_FLOAT32, dataset->label_width > 0, &dataset->label_width, label));
  store_plain_label(sample, dataset->label_width, md_tensor_bytes(label));
  // Beside objects, a vector that happens to be as long as they are many would be taken for theirs.
  if (!dataset->lacks_objects) label->meta.type = MD_PER_IMAGE;
  return MD_OK;
}

md_status md_dataset_labels(md_context *context, const md_dataset *dataset, md_value *out) {
  if (!dataset->has_labels && dataset->facts.shape != MD_CALL_LABEL) return MD_OK;
  md_tensor *labels = md_value_set_tensor(context, out);
  if (!labels) return MD_ERROR_MEMORY;
  int64_t width = dataset->label_width, shape[] = {dataset->facts.length, width};
  md_status status = md_tensor_new(context, dataset->has_plain_labels ? MD_FLOAT32 : MD_INT64,
                                   1 + (width > 0), shape, labels);
  if (status != MD_OK) md_value_release(out);
  MD_TRY(status);
  void *rows = md_tensor_bytes(labels);
  for (int64_t row = 0; row < dataset->facts.length; row++) {
    int64_t index = row;
    const md_dataset *holder = md_holder_of(dataset, &index);
    const md_sample *sample = &holder->samples[index];
    bool has_label = sample->has_label || !holder->has_labels; // only records tell it for each sample
    if (dataset->has_plain_labels) store_plain_label(sample, width, (float *)rows + row * MD_MAX(width, 1));
    else ((int64_t *)rows)[row] = has_label ? md_given_label(holder, sample->label) : -1;
  }
  return MD_OK;
}
