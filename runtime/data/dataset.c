// Answers questions about an open data set.
#include "runtime/data/index.h"

#include <stdlib.h>

md_dataset *md_dataset_retain(md_dataset *dataset) {
  atomic_fetch_add(&dataset->references, 1);
  return dataset;
}

void md_dataset_release(md_dataset *dataset) {
  if (!dataset || atomic_fetch_sub(&dataset->references, 1) > 1) return;
  for (int64_t i = 0; i < dataset->part_count; i++) md_dataset_release(dataset->parts[i].source);
  md_arena_release(&(md_arena){.chunks = dataset->memory});
  md_free(dataset);
}

const md_dataset_facts *md_dataset_describe(const md_dataset *dataset) { return &dataset->facts; }

int md_mirrored_joint(const md_dataset_facts *facts, int joint) {
  for (int i = 0; i < 2 * facts->flip_pair_count; i++)
    if (facts->flip_pairs[i] == joint) return facts->flip_pairs[i ^ 1];
  return joint;
}

const md_dataset *md_holder_of(const md_dataset *dataset, int64_t *index) {
  if (!dataset->picks) return dataset;
  md_pick pick = dataset->picks[*index];
  *index = pick.index;
  return dataset->parts[pick.part].reading;
}

md_dataset_item md_dataset_item_at(const md_dataset *dataset, int64_t index) {
  const md_dataset *holder = md_holder_of(dataset, &index);
  const md_sample *sample = &holder->samples[index];
  return (md_dataset_item){sample->picture.path, &dataset->facts.splits[dataset->picks ? 0 : sample->split]};
}

const void *md_dataset_held_file(const md_dataset *dataset, int64_t index, bool of_mask, size_t *size) {
  dataset = md_holder_of(dataset, &index);
  const md_source_file *file = of_mask ? &dataset->samples[index].mask : &dataset->samples[index].picture;
  *size = file->bytes ? (size_t)file->size : 0;
  return file->bytes;
}

md_status md_check_layout(md_context *context, const md_dataset *dataset, bool needs_all) {
  for (int64_t i = 0; i < dataset->facts.problem_count; i++) {
    const md_problem *problem = &dataset->facts.problems[i];
    if (problem->is_of_layout && problem->severity == MD_ERROR &&
        (needs_all || strcmp(problem->kind, MD_UNREAD_SPLITS) != 0))
      return md_fail(context, MD_ERROR_FORMAT, "%s", problem->message);
  }
  return MD_OK;
}

int md_compare_classes(const void *a, const void *b) {
  int64_t first = ((const md_class *)a)->label, second = ((const md_class *)b)->label;
  return (first > second) - (first < second);
}

int md_class_position(const md_dataset *dataset, int64_t label) {
  const md_class *found = bsearch(&(md_class){label}, dataset->classes, (size_t)dataset->facts.class_count,
                                  sizeof *found, md_compare_classes);
  return found ? (int)(found - dataset->classes) : -1;
}

int64_t md_given_label(const md_dataset *dataset, int64_t label) {
  int position = dataset->new_labels ? md_class_position(dataset, label) : -1;
  return position < 0 ? label : dataset->new_labels[position];
}
