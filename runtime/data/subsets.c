#include "runtime/data/subsets.h"

#include "runtime/data/splits.h"

#include <string.h>

int64_t *md_keep_all(md_builder *builder) {
  size_t size = (size_t)builder->dataset->facts.length * sizeof(int64_t);
  int64_t *moved = builder->status == MD_OK ? md_arena_alloc(&builder->scratch, size) : NULL;
  return moved ? memset(moved, 0, size) : NULL;
}

// Objects and problems follow their samples to the new indices, or go with them.
static void follow_samples(md_dataset *dataset, const int64_t *moved) {
  md_dataset_facts *facts = &dataset->facts;
  int64_t objects = 0, problems = 0;
  for (int64_t i = 0; i < dataset->object_count; i++) {
    md_object *object = dataset->objects[i];
    if ((object->sample = moved[object->sample]) >= 0) dataset->objects[objects++] = object;
  }
  for (int64_t i = 0; i < facts->problem_count; i++) {
    md_problem problem = facts->problems[i];
    if (problem.sample < 0 || (problem.sample = moved[problem.sample]) >= 0)
      facts->problems[problems++] = problem;
  }
  dataset->object_count = objects;
  facts->problem_count = problems;
}

void md_drop_samples(md_builder *builder, int64_t *moved) {
  md_dataset *dataset = builder->dataset;
  md_dataset_facts *facts = &dataset->facts;
  int split_count = 0;
  facts->length = 0;
  for (int s = 0; s < facts->split_count; s++) {
    md_dataset_split split = dataset->splits[s];
    int64_t first = facts->length;
    for (int64_t i = split.first; i < split.first + split.length; i++) {
      if (moved[i] < 0) continue;
      dataset->samples[moved[i] = facts->length++] = dataset->samples[i];
      dataset->samples[moved[i]].split = split_count;
    }
    if (split.length > 0 && facts->length == first) continue;
    split.first = first;
    split.length = facts->length - first;
    dataset->splits[split_count++] = split;
  }
  facts->split_count = split_count;
  follow_samples(dataset, moved);
}

void md_keep_split(md_builder *builder, const char *name) {
  md_dataset *dataset = builder->dataset;
  int64_t *moved = md_keep_all(builder);
  if (!moved) return;
  builder->options.split = name;
  for (int64_t i = 0; i < dataset->facts.length; i++)
    if (strcmp(dataset->splits[dataset->samples[i].split].name, name) != 0) moved[i] = -1;
  for (int s = 0; s < dataset->facts.split_count; s++)
    if (strcmp(dataset->splits[s].name, name) != 0)
      md_names_add(&builder->kept, &dataset->other_splits, dataset->splits[s].name);
  md_drop_samples(builder, moved);
  int count = 0;
  for (int s = 0; s < dataset->facts.split_count; s++) // those that were empty before
    if (strcmp(dataset->splits[s].name, name) == 0) dataset->splits[count++] = dataset->splits[s];
  dataset->facts.split_count = count;
  for (int64_t i = 0; i < dataset->facts.length; i++) dataset->samples[i].split = 0;
}

static bool is_within(const char *folder, md_path_facts outer) {
  md_path at = md_path_format("%s", folder);
  for (int level = 0; level < 16 && *md_path_base(at.text); level++, at = md_path_parent(at.text))
    if (md_os_same_file(md_os_facts(at.text), outer)) return true;
  return false;
}

void md_keep_within(md_builder *builder, const char *folder) {
  md_dataset *dataset = builder->dataset;
  int64_t *moved = md_keep_all(builder);
  md_path_facts outer = md_os_facts(folder);
  md_path last = {""};
  bool is_kept = false;
  for (int64_t i = 0; moved && i < dataset->facts.length; i++) {
    md_path parent = md_path_parent(dataset->samples[i].picture.path);
    if (strcmp(parent.text, last.text) != 0) is_kept = is_within((last = parent).text, outer);
    moved[i] = is_kept ? 0 : -1;
  }
  if (moved) md_drop_samples(builder, moved);
}

void md_regroup_samples(md_builder *builder, const md_names *names, int64_t *moved) {
  md_dataset *dataset = builder->dataset;
  int64_t length = dataset->facts.length;
  md_sample *old = md_arena_copy(&builder->scratch, dataset->samples, (size_t)length * sizeof *old);
  if (!old || builder->status != MD_OK) return;
  for (int64_t i = 0; i < length; i++) old[i].split = (int)moved[i];
  md_dataset_split whole = dataset->splits[0];
  dataset->facts.length = dataset->facts.split_count = 0;
  dataset->splits = NULL;
  for (int s = 0; s < (int)names->count && md_build_split(builder, names->items[s]) && dataset->splits; s++) {
    md_dataset_split *split = &dataset->splits[s];
    split->extra = whole.extra;
    split->has_info = whole.has_info;
    md_path prefix = md_path_format("%s/", split->name);
    for (int64_t i = 0; i < length; i++) {
      if (old[i].split != s) continue;
      if (strncmp(old[i].name, prefix.text, strlen(prefix.text)) == 0) old[i].name += strlen(prefix.text);
      dataset->samples[moved[i] = dataset->facts.length++] = old[i];
      split->length++;
    }
  }
  if (builder->status == MD_OK) follow_samples(dataset, moved);
}

// "images/train" and "train/images" both give "train". Otherwise "".
static md_path split_of_folder(md_builder *builder, const char *folder) {
  md_path_facts root = md_os_facts(builder->dataset->facts.root);
  md_path at = md_path_format("%s", folder);
  for (int level = 0; level < 2 && !md_os_same_file(md_os_facts(at.text), root);
       level++, at = md_path_parent(at.text))
    if (md_is_split_folder(builder, at.text)) return md_path_folder_name(at.text);
  return md_path_format("%s", "");
}

void md_split_by_folders(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  int64_t length = dataset->facts.length, *moved = md_keep_all(builder);
  md_names names = {0};
  md_name_map positions = {0}; // of the splits, by folder
  for (int64_t i = 0; moved && i < length && builder->status == MD_OK; i++) {
    md_path folder = md_path_parent(dataset->samples[i].picture.path);
    int64_t *position = md_name_map_at(&builder->scratch, &positions, folder.text);
    if (*position < 0) {
      md_path name = split_of_folder(builder, folder.text);
      if (!*name.text && md_is_file(dataset->samples[i].picture.path)) return;
      if (!*name.text) continue; // a missing picture goes with the first split
      for (*position = 0; (size_t)*position < names.count && strcmp(names.items[*position], name.text) != 0;)
        ++*position;
      if ((size_t)*position == names.count) md_names_add(&builder->scratch, &names, name.text);
    }
    moved[i] = *position;
  }
  if (names.count > 1) md_regroup_samples(builder, &names, moved);
}
