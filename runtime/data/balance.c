#include "runtime/data/balance.h"

#include "runtime/core/numbers.h"
#include "runtime/data/index.h"

typedef struct tally {
  int64_t samples;   // that have the class
  int64_t last_seen; // the visit that met it last, so that a sample's several objects count once
} tally;

// Gives 1 / `samples` of the class at `position`, or 0 if there is none or this visit has met it already.
static double meet(tally *tallies, int64_t position, int64_t visit_number, bool counts) {
  if (position < 0 || tallies[position].last_seen == visit_number) return 0;
  tallies[position].last_seen = visit_number;
  tallies[position].samples += counts;
  return 1 / (double)tallies[position].samples;
}

// A plain label tells classes only as a vector of 0 and 1.
static bool marks_classes(const md_dataset *dataset, const md_packed *label) {
  for (int64_t i = 0; label && i < dataset->label_width; i++)
    if (md_packed_at(label, (size_t)i) != 0 && md_packed_at(label, (size_t)i) != 1) return false;
  return label && dataset->label_width > 0;
}

// Gives the sum of 1 / `samples` over the sample's classes. With `counts`, it first adds the sample to them.
static double visit(const md_dataset *dataset, int64_t index, tally *tallies, bool counts) {
  int64_t visit_number = 2 * index + 1 + counts;
  const md_dataset *holder = md_holder_of(dataset, &index);
  const md_sample *sample = &holder->samples[index];
  double weight = 0;
  if (dataset->lacks_objects && marks_classes(dataset, sample->plain_label)) {
    for (int64_t i = 0; i < dataset->label_width; i++)
      if (md_packed_at(sample->plain_label, (size_t)i) == 1) weight += meet(tallies, i, visit_number, counts);
    return weight;
  }
  bool has_label = !dataset->has_plain_labels && (dataset->facts.shape == MD_CALL_LABEL || sample->has_label);
  for (int64_t i = 0; i < (has_label ? 1 : sample->object_count); i++) {
    const md_object *object = has_label ? NULL : holder->objects[sample->first_object + i];
    int64_t label = md_given_label(holder, object ? object->label : sample->label);
    weight +=
        meet(tallies, object && object->crowd ? -1 : md_class_position(dataset, label), visit_number, counts);
  }
  return weight;
}

md_status md_balance_classes(md_context *context, const md_dataset *dataset, const md_dataset_split *split,
                             double *weights) {
  int64_t class_count = MD_MAX(dataset->facts.class_count, dataset->label_width);
  tally *tallies = md_alloc_zeroed(context, (size_t)(class_count + 1) * sizeof *tallies);
  if (!tallies) return MD_ERROR_MEMORY;
  int64_t classed = 0;
  double sum = 0;
  for (int64_t i = 0; i < split->length; i++) classed += visit(dataset, split->first + i, tallies, true) > 0;
  for (int64_t i = 0; i < split->length; i++)
    sum += weights[i] = visit(dataset, split->first + i, tallies, false);
  md_free(tallies);
  if (classed == 0)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "balanced needs a class for each picture or object, and the data set has none. "
                   "Floats and vectors are no classes: give integers or names, or else weights");
  for (int64_t i = 0; i < split->length; i++)
    if (weights[i] == 0) weights[i] = sum / (double)classed;
  return MD_OK;
}
