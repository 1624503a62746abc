// Pictures that several splits have. A union such as "trainval" has them by design, and gives them up. Any
// other split keeps what the user's files say, with a warning.
#include "runtime/core/file.h"
#include "runtime/data/splits.h"
#include "runtime/data/subsets.h"

#include <inttypes.h>
#include <string.h>

md_path md_name_remainder(const char *split, bool has_train) {
  return md_is_union_name(split) && !has_train ? md_path_format("train") : md_path_format("%s-rest", split);
}

// Pictures to look others up among. Only files of the same name can be the same picture, which spares
// nearly all visits to the disk.
typedef struct picture_set {
  const md_names *paths;
  bool takes_copies;      // else only the very same file counts
  md_name_map last_named; // from a file's name to the last position with it that is not in `identities` yet
  int64_t *previous;      // for each position, the one before it with the same name, or -1
  md_name_map identities; // to positions
} picture_set;

// "" for a file that cannot be read.
static md_path identity_of(md_builder *builder, const picture_set *set, const char *path) {
  md_path_facts facts = md_os_facts(path);
  uint64_t *identity = facts.identity;
  if (facts.kind != MD_PATH_FILE) return md_path_format("%s", "");
  if (set->takes_copies) {
    md_buffer *bytes = NULL;
    md_status status = md_file_read(builder->context, path, facts.size, &bytes);
    if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
    if (status != MD_OK) return md_path_format("%s", "");
    identity[0] = identity[1] = bytes->size;
    for (size_t i = 0; i < bytes->size; i++)
      identity[1] = (identity[1] ^ ((const uint8_t *)bytes->data)[i]) * 0x100000001b3U;
    md_buffer_release(bytes);
  }
  return md_path_format("%" PRIx64 " %" PRIx64 " %s", identity[0], identity[1], md_path_base(path));
}

static picture_set gather(md_builder *builder, const md_names *paths, bool takes_copies) {
  picture_set set = {paths, takes_copies};
  set.previous = md_arena_alloc(&builder->scratch, paths->count * sizeof *set.previous);
  for (size_t i = 0; i < paths->count && builder->status == MD_OK; i++) {
    int64_t *last = md_name_map_at(&builder->scratch, &set.last_named, md_path_base(paths->items[i]));
    set.previous[i] = *last < 0 ? -1 : *last - 1;
    *last = (int64_t)i + 1; // 0 is left for a name whose files are all known
    if (takes_copies) *md_name_map_at(&builder->scratch, &set.identities, paths->items[i]) = (int64_t)i;
  }
  return set;
}

// The picture's position in the set, or -1.
static int64_t find(md_builder *builder, picture_set *set, const char *path) {
  if (builder->status != MD_OK || md_name_map_find(&set->last_named, md_path_base(path)) < 0) return -1;
  int64_t position = md_name_map_find(&set->identities, path);
  if (position >= 0) return position;
  int64_t *last = md_name_map_at(&builder->scratch, &set->last_named, md_path_base(path));
  for (int64_t i = *last - 1; i >= 0 && md_build_goes_on(builder); i = set->previous[i])
    *md_name_map_at(&builder->scratch, &set->identities,
                    identity_of(builder, set, set->paths->items[i]).text) = i;
  *last = 0;
  md_path identity = identity_of(builder, set, path);
  return *identity.text ? md_name_map_find(&set->identities, identity.text) : -1;
}

void md_trim_unions(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  md_dataset_split *splits = dataset->splits;
  bool has_union = false, has_train = false;
  for (int s = 0; s < dataset->facts.split_count; s++) {
    has_union |= md_is_union_name(splits[s].name);
    has_train |= strcmp(splits[s].name, "train") == 0;
  }
  int64_t *moved = has_union && dataset->facts.split_count > 1 ? md_keep_all(builder) : NULL;
  if (!moved) return;
  md_names others = {0};
  for (int s = 0; s < dataset->facts.split_count; s++) {
    if (splits[s].role == MD_SPLIT_UNKNOWN || md_is_union_name(splits[s].name)) continue;
    for (int64_t i = splits[s].first; i < splits[s].first + splits[s].length; i++)
      md_names_add(&builder->scratch, &others, dataset->samples[i].picture.path);
  }
  picture_set set = gather(builder, &others, true);
  for (int s = 0; s < dataset->facts.split_count; s++) {
    if (!md_is_union_name(splits[s].name)) continue;
    int64_t lost = 0;
    for (int64_t i = splits[s].first; i < splits[s].first + splits[s].length; i++)
      if (find(builder, &set, dataset->samples[i].picture.path) >= 0) lost -= moved[i] = -1;
    if (lost == 0) continue;
    splits[s].name = md_build_keep(builder, md_name_remainder(splits[s].name, has_train).text);
    splits[s].file = "";
    has_train = true;
  }
  if (builder->status == MD_OK) md_drop_samples(builder, moved);
}

// ---- Reporting

void md_note_held_out(md_builder *builder, const char *split, const char *picture) {
  md_names_add(&builder->scratch, &builder->held_out, picture);
  md_names_add(&builder->scratch, &builder->held_out_splits, split);
}

void md_note_all_held_out(md_builder *builder, const md_dataset *from) {
  for (int64_t i = 0; i < from->facts.length; i++) {
    const md_dataset_split *split = &from->splits[from->samples[i].split];
    if (md_is_held_out(split->role)) md_note_held_out(builder, split->name, from->samples[i].picture.path);
  }
}

void md_report_shared_pictures(md_builder *builder) {
  const md_dataset *dataset = builder->dataset;
  picture_set set = gather(builder, &builder->held_out, false);
  for (int s = 0; s < dataset->facts.split_count && builder->held_out.count > 0; s++) {
    const md_dataset_split *split = &dataset->splits[s];
    // A union that is whole was asked for by name.
    if (split->role != MD_SPLIT_TRAINING || md_is_union_name(split->name)) continue;
    int64_t count = 0, first = -1;
    for (int64_t i = split->first; i < split->first + split->length; i++) {
      int64_t position = find(builder, &set, dataset->samples[i].picture.path);
      if (position >= 0 && count++ == 0) first = position;
    }
    if (count == 0) continue;
    md_build_at(builder, dataset->facts.root, -1);
    md_build_layout_warning(builder, "pictures in two splits",
                            "%" PRId64 " of the %" PRId64 " pictures of %s %s held out too, as %s is in %s. "
                            "Scores on them say nothing about unseen pictures",
                            count, split->length, split->name, count == 1 ? "is" : "are",
                            builder->held_out.items[first], builder->held_out_splits.items[first]);
  }
}
