// Subsets and joins. A view has only a pick for each sample, which leads straight to the data set that holds
// it, also where the view was made of other views.
#include "runtime/core/numbers.h"
#include "runtime/data/joins.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct viewer {
  md_builder builder;
  md_dataset *view;
  const char *split; // that of the samples so far; NULL before the first, and "" if they differ
} viewer;

// What all of its samples have in common with those of `like`. The strings are those of a part's source.
static void take_kind(md_dataset *view, const md_dataset *like) {
  view->format = like->format;
  view->facts = like->facts;
  view->facts.length = view->facts.problem_count = view->facts.class_count = 0;
  view->facts.problems = NULL;
  view->has_rotated_boxes = like->has_rotated_boxes;
  view->has_labels = like->has_labels;
  view->lacks_objects = like->lacks_objects;
  view->has_plain_labels = like->has_plain_labels;
  view->label_width = like->label_width;
}

// `new_labels` is for the classes of `parent`, and may be NULL.
static void add_part(viewer *v, const md_dataset *parent, md_view_part part, const int64_t *new_labels) {
  md_arena *kept = &v->builder.kept;
  int count = part.source->facts.class_count;
  md_dataset *reading = md_arena_copy(kept, part.reading, sizeof *reading);
  int64_t *labels =
      new_labels || part.reading->new_labels ? md_arena_alloc(kept, (size_t)count * sizeof *labels) : NULL;
  if (v->builder.status != MD_OK) return;
  for (int i = 0; labels && i < count; i++) {
    labels[i] = md_given_label(part.reading, part.source->classes[i].label);
    int position = new_labels ? md_class_position(parent, labels[i]) : -1;
    if (position >= 0) labels[i] = new_labels[position];
  }
  reading->new_labels = labels;
  md_take_merged_fields(reading, v->view);
  MD_APPEND(kept, v->view->parts, v->view->part_count, ((md_view_part){part.source, reading}));
  if (v->builder.status == MD_OK) md_dataset_retain(part.source);
}

// Those of samples that were not picked go. The picks of `parent` are the next.
static void add_problems(viewer *v, const md_dataset_facts *parent, const int64_t *indices, int64_t count) {
  md_dataset_facts *facts = &v->view->facts;
  int64_t *moved = NULL;
  if (indices && parent->problem_count > 0) {
    moved = md_arena_alloc(&v->builder.scratch, (size_t)parent->length * sizeof *moved);
    if (!moved) return;
    for (int64_t i = 0; i < parent->length; i++) moved[i] = -1;
    for (int64_t i = count - 1; i >= 0; i--) moved[indices[i]] = i;
  }
  for (int64_t i = 0; i < parent->problem_count; i++) {
    md_problem problem = parent->problems[i];
    if (problem.sample >= 0 && moved && moved[problem.sample] < 0) continue;
    if (problem.sample >= 0)
      problem.sample = facts->length + (moved ? moved[problem.sample] : problem.sample);
    MD_APPEND(&v->builder.kept, facts->problems, facts->problem_count, problem);
  }
}

// Without `indices` it adds all samples.
static void add_picks(viewer *v, md_dataset *parent, const int64_t *new_labels, const int64_t *indices,
                      int64_t count) {
  md_dataset *view = v->view;
  int64_t first_part = view->part_count;
  if (!parent->picks) add_part(v, parent, (md_view_part){parent, parent}, new_labels);
  for (int64_t i = 0; i < parent->part_count; i++) add_part(v, parent, parent->parts[i], new_labels);
  add_problems(v, &parent->facts, indices, count);
  for (int64_t i = 0; i < count && v->builder.status == MD_OK; i++) {
    int64_t index = indices ? indices[i] : i;
    md_pick pick = parent->picks ? parent->picks[index] : (md_pick){0, index};
    view->picks[view->facts.length++] = (md_pick){first_part + pick.part, pick.index};
    view->facts.fingerprint =
        md_random_at(view->facts.fingerprint ^ parent->facts.fingerprint, (uint64_t)index);
    const char *split = md_dataset_item_at(parent, index).split->name;
    v->split = !v->split || strcmp(v->split, split) == 0 ? split : "";
  }
}

static md_status finish(viewer *v, md_dataset **out) {
  md_dataset *view = v->view;
  md_dataset_facts *facts = &view->facts;
  md_arena *kept = &v->builder.kept;
  const char *name = v->split ? v->split : "";
  md_dataset_split split = {name, md_split_role_of(name), .length = facts->length, .file = "", .extra = ""};
  facts->splits = view->splits = md_arena_copy(kept, &split, sizeof split);
  facts->split_count = 1;
  facts->classes = view->classes =
      md_arena_copy(kept, view->classes, (size_t)facts->class_count * sizeof *view->classes);
  md_status status = v->builder.status;
  if (status == MD_OK)
    qsort(view->classes, (size_t)facts->class_count, sizeof *view->classes, md_compare_classes);
  view->memory = kept->chunks;
  md_arena_release(&v->builder.scratch);
  if (status != MD_OK) md_dataset_release(view);
  *out = status == MD_OK ? view : NULL;
  return status;
}

// `indices` picks `length` samples of the only parent, or is NULL for all samples of all.
static md_status make_view(md_context *context, md_dataset *const *parents, int64_t count,
                           const md_dataset *like, const int64_t *indices, int64_t length, md_dataset **out) {
  viewer v = {0};
  MD_TRY(md_build_begin(context, NULL, &v.builder));
  md_dataset *view = v.view = v.builder.dataset;
  take_kind(view, like);
  view->facts.fingerprint = (uint64_t)count;
  for (int64_t i = 0; i < count; i++) {
    view->facts.has_binary_masks &= parents[i]->facts.has_binary_masks;
    if (strcmp(parents[i]->facts.kind, like->facts.kind) != 0) view->facts.kind = "joined";
  }
  if (count > 1) view->facts.reason = "it was joined from others";
  view->picks = md_arena_alloc(&v.builder.kept, (size_t)length * sizeof *view->picks);
  const int64_t **new_labels =
      (const int64_t **)md_arena_alloc(&v.builder.scratch, (size_t)count * sizeof(int64_t *));
  md_merge_classes(&v.builder, parents, count, new_labels);
  md_merge_fields(&v.builder, parents, count);
  for (int64_t i = 0; i < count && md_build_goes_on(&v.builder); i++)
    add_picks(&v, parents[i], new_labels[i], indices, indices ? length : parents[i]->facts.length);
  return finish(&v, out);
}

md_status md_dataset_subset(md_context *context, md_dataset *dataset, const int64_t *indices, int64_t count,
                            md_dataset **out) {
  for (int64_t i = 0; i < count; i++)
    if (indices[i] < 0 || indices[i] >= dataset->facts.length)
      return md_fail(context, MD_ERROR_ARGUMENT,
                     "there is no sample %" PRId64 ": the data set has %" PRId64 ", counted from 0",
                     indices[i], dataset->facts.length);
  return make_view(context, &dataset, 1, dataset, count > 0 ? indices : &count, count, out);
}

// One without samples may not know its kind, nor one without objects theirs.
static int how_telling(const md_dataset *dataset) {
  return dataset->facts.length == 0 ? 0 : dataset->object_count == 0 ? 1 : 2;
}

md_status md_dataset_join(md_context *context, md_dataset *const *datasets, int64_t count, md_dataset **out) {
  if (count < 1) return md_fail(context, MD_ERROR_ARGUMENT, "there are no data sets to join");
  int64_t length = 0, first = 0;
  for (int64_t i = 1; i < count; i++)
    if (how_telling(datasets[i]) > how_telling(datasets[first])) first = i;
  for (int64_t i = 0; i < count; i++) {
    const md_dataset_facts *facts = &datasets[i]->facts;
    if (facts->length == 0) continue;
    if (md_dataset_item_at(datasets[i], 0).split->length < facts->length)
      return md_fail(
          context, MD_ERROR_ARGUMENT,
          "data set %" PRId64
          " has several splits, and a join would mix them. Open the one that is meant, with `split`",
          i + 1);
    MD_TRY(md_check_joinable(context, datasets[first], first, datasets[i], i));
    length += facts->length;
  }
  return make_view(context, datasets, count, datasets[first], NULL, length, out);
}
