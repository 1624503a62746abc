#include "runtime/data/inspect.h"

#include "runtime/data/duplicates.h"
#include "runtime/data/index.h"

md_status md_inspect_begin(md_context *context, const md_dataset *dataset, md_inspection *out) {
  *out = (md_inspection){dataset, context};
  out->digests = md_alloc_zeroed(context, (size_t)dataset->facts.length * sizeof *out->digests);
  out->twins = md_alloc(context, (size_t)dataset->facts.length * sizeof *out->twins);
  if (!out->digests || !out->twins) return MD_ERROR_MEMORY;
  out->faults = md_alloc_zeroed(context, (size_t)dataset->facts.length * sizeof *out->faults);
  out->masks_with = md_alloc_zeroed(context, MD_MOST_UNNAMED_CLASSES * sizeof *out->masks_with);
  out->findings = md_alloc_zeroed(context, (size_t)dataset->facts.length);
  return out->faults && out->masks_with && out->findings ? MD_OK : MD_ERROR_MEMORY;
}

static md_status count_mask(md_context *context, md_inspection *inspection, const md_sample *sample,
                            const md_tensor *mask) {
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, mask, MD_INT32, &dense));
  bool present[MD_MOST_UNNAMED_CLASSES] = {0};
  const int32_t *values = md_tensor_bytes(&dense);
  for (int64_t i = 0, count = md_tensor_count(&dense); i < count; i++)
    if (values[i] >= 0 && values[i] < MD_MOST_UNNAMED_CLASSES) present[values[i]] = true;
  md_tensor_release(&dense);
  for (int64_t i = 0; i < sample->object_count; i++) {
    int64_t label = inspection->dataset->objects[sample->first_object + i]->label;
    if (label >= 0 && label < MD_MOST_UNNAMED_CLASSES) present[label] = false;
  }
  for (int label = 0; label < MD_MOST_UNNAMED_CLASSES; label++)
    if (present[label]) inspection->masks_with[label]++;
  return MD_OK;
}

// The picture of a sample whose annotations are broken is still read, if there is one.
static md_status read_whole(md_context *context, md_inspection *inspection, int64_t index, md_tensor *picture,
                            md_value *call) {
  const md_sample *sample = &inspection->dataset->samples[index];
  md_status status = md_dataset_picture(context, inspection->dataset, index, false, picture);
  if (status == MD_OK) status = md_tensor_settle(context, picture);
  if (status == MD_OK && inspection->dataset->facts.split_count > 1)
    status = md_digest_picture(context, picture, &inspection->digests[index]);
  if (status == MD_OK)
    status = md_find_in_picture(context, inspection->dataset, index, &inspection->findings[index]);
  if (status != MD_OK || sample->error) return status == MD_ERROR_IO && sample->error ? MD_OK : status;
  MD_TRY(md_dataset_sample(context, inspection->dataset, index, picture, call));
  const md_value *second = md_value_at(call, 1);
  const md_tensor *mask =
      md_value_tensor(second) ? second->tensor : md_value_tensor(md_value_find(second, "mask"));
  // The second value of a pair is a picture.
  return mask && mask->meta.type == MD_MASK ? count_mask(context, inspection, sample, mask) : MD_OK;
}

bool md_inspect_next(md_inspection *inspection) {
  int64_t index = inspection->next++;
  if (index >= inspection->dataset->facts.length) return false;
  md_context context = *inspection->context; // a message of its own
  md_tensor picture = {0};
  md_value call = {0};
  if (read_whole(&context, inspection, index, &picture, &call) != MD_OK) {
    md_printable message = md_make_printable(context.message);
    inspection->faults[index] = md_copy_text(&context, message.text, strlen(message.text));
    if (!inspection->faults[index]) inspection->out_of_memory = true;
  }
  md_value_release(&call);
  md_tensor_release(&picture);
  return true;
}

static void count_annotations(md_inspection *inspection, int64_t *last_sample) {
  const md_dataset *dataset = inspection->dataset;
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    int position =
        dataset->facts.shape == MD_CALL_LABEL ? md_class_position(dataset, dataset->samples[i].label) : -1;
    if (position >= 0) inspection->classes[position].pictures++;
  }
  for (int64_t i = 0; i < dataset->object_count; i++) {
    int position = md_class_position(dataset, dataset->objects[i]->label);
    inspection->classes[position].objects++;
    inspection->classes[position].pictures += last_sample[position] != dataset->objects[i]->sample + 1;
    last_sample[position] = dataset->objects[i]->sample + 1;
  }
}

md_status md_inspect_finish(md_context *context, md_inspection *inspection) {
  const md_dataset_facts *facts = &inspection->dataset->facts;
  if (inspection->out_of_memory) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  MD_TRY(md_find_duplicates(context, inspection->dataset, inspection->digests, inspection->twins));
  size_t named = (size_t)facts->class_count;
  inspection->classes =
      md_alloc_zeroed(context, (named + MD_MOST_UNNAMED_CLASSES) * sizeof *inspection->classes);
  int64_t *last_sample = inspection->classes ? md_alloc_zeroed(context, named * sizeof *last_sample) : NULL;
  if (!last_sample) return MD_ERROR_MEMORY;
  for (size_t i = 0; i < named; i++) inspection->classes[inspection->class_count++].class = facts->classes[i];
  count_annotations(inspection, last_sample);
  md_free(last_sample);
  for (int label = 0; label < MD_MOST_UNNAMED_CLASSES; label++) {
    if (inspection->masks_with[label] == 0) continue;
    int position = md_class_position(inspection->dataset, label);
    if (position < 0) inspection->classes[position = inspection->class_count++].class.label = label;
    inspection->classes[position].pictures += inspection->masks_with[label];
  }
  return MD_OK;
}

void md_inspect_release(md_inspection *inspection) {
  for (int64_t i = 0; inspection->faults && i < inspection->dataset->facts.length; i++)
    md_free(inspection->faults[i]);
  md_free(inspection->faults);
  md_free(inspection->findings);
  md_free((void *)inspection->masks_with);
  md_free(inspection->classes);
  md_free(inspection->digests);
  md_free(inspection->twins);
}
