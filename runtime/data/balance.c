#include "runtime/data/balance.h"

#include "runtime/core/numbers.h"
#include "runtime/data/index.h"

typedef struct tally {
  int64_t samples;   // that have the class
  int64_t last_seen; // the visit that met it last, so that a sample's several objects count once
} tally;

// Gives the sum of 1 / `samples` over the sample's classes. With `counts`, it first adds the sample to them.
static double visit(const md_dataset *dataset, int64_t index, tally *tallies, bool counts) {
  const md_sample *sample = &dataset->samples[index];
  bool has_label = dataset->facts.shape == MD_CALL_LABEL || sample->has_label;
  int64_t visit_number = 2 * index + 1 + counts;
  double weight = 0;
  for (int64_t i = 0; i < (has_label ? 1 : sample->object_count); i++) {
    const md_object *object = has_label ? NULL : dataset->objects[sample->first_object + i];
    int position =
        object && object->crowd ? -1 : md_class_position(dataset, object ? object->label : sample->label);
    if (position < 0 || tallies[position].last_seen == visit_number) continue;
    tallies[position].last_seen = visit_number;
    tallies[position].samples += counts;
    weight += 1 / (double)tallies[position].samples;
  }
  return weight;
}

md_status md_balance_classes(md_context *context, const md_dataset *dataset, const md_dataset_split *split,
                             double *weights) {
  tally *tallies = md_alloc_zeroed(context, (size_t)(dataset->facts.class_count + 1) * sizeof *tallies);
  if (!tallies) return MD_ERROR_MEMORY;
  int64_t classed = 0;
  double sum = 0;
  for (int64_t i = 0; i < split->length; i++) classed += visit(dataset, split->first + i, tallies, true) > 0;
  for (int64_t i = 0; i < split->length; i++)
    sum += weights[i] = visit(dataset, split->first + i, tallies, false);
  md_free(tallies);
  if (classed == 0)
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "balanced needs a class for each picture or object, and the data set has none. Give weights");
  for (int64_t i = 0; i < split->length; i++)
    if (weights[i] == 0) weights[i] = sum / (double)classed;
  return MD_OK;
}
