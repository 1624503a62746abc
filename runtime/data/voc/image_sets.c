// The lists in ImageSets overlap: "trainval" holds "train" and "val", and each task has lists of its own.
// A picture belongs to the split of its most telling list, and never to training by way of a wider one.
#include "runtime/data/voc/voc.h"

#include <string.h>

enum { PLAIN_HELD_OUT, HELD_OUT, PLAIN_TRAINING, OTHER, UNION };

static int rank_of(const char *name) {
  bool is_plain = md_is_split_name(name);
  if (md_is_union_name(name)) return UNION;
  if (md_is_held_out(md_split_role_of(name))) return is_plain ? PLAIN_HELD_OUT : HELD_OUT;
  return is_plain ? PLAIN_TRAINING : OTHER;
}

typedef struct list_facts {
  int rank;
  uint32_t namesakes; // the lists of its name in all tasks, itself too
  uint32_t peers;     // the plain lists of its task. What they say stands, even where they overlap
} list_facts;

static void compare_lists(const md_names *lists, list_facts *facts) {
  for (size_t i = 0; i < lists->count; i++) facts[i] = (list_facts){rank_of(md_path_base(lists->items[i]))};
  for (size_t i = 0; i < lists->count; i++)
    for (size_t j = 0; j < lists->count; j++) {
      const char *own = lists->items[i], *other = lists->items[j];
      bool is_plain = facts[j].rank == PLAIN_HELD_OUT || facts[j].rank == PLAIN_TRAINING;
      if (strcmp(md_path_base(own), md_path_base(other)) == 0) facts[i].namesakes |= UINT32_C(1) << j;
      if (is_plain && strcmp(md_path_parent(own).text, md_path_parent(other).text) == 0)
        facts[i].peers |= UINT32_C(1) << j;
    }
}

static uint32_t homes_of(const list_facts *facts, size_t count, uint32_t named) {
  const list_facts *best = NULL;
  for (size_t i = 0; i < count; i++)
    if (named >> i & 1 && (!best || facts[i].rank < best->rank)) best = &facts[i];
  return best ? named & (best->namesakes | best->peers) : 0;
}

md_image_sets md_resolve_image_sets(md_builder *builder, const uint32_t *named, size_t picture_count) {
  const md_names *lists = &builder->dataset->lists;
  md_image_sets sets = {.named = named,
                        .homes = md_arena_alloc(&builder->scratch, picture_count * sizeof *sets.homes)};
  if (builder->status != MD_OK) return sets;
  list_facts facts[MD_MOST_IMAGE_SETS];
  compare_lists(lists, facts);
  uint32_t used = 0, robbed = 0, asked = 0;
  bool has_unlisted = false, has_train = false;
  for (size_t i = 0; i < picture_count; i++) {
    used |= sets.homes[i] = homes_of(facts, lists->count, named[i]);
    robbed |= named[i] & ~sets.homes[i];
    has_unlisted |= !named[i];
  }
  for (size_t i = 0; i < lists->count; i++) has_train |= strcmp(md_path_base(lists->items[i]), "train") == 0;
  for (size_t i = 0; i < lists->count; i++) {
    const char *name = sets.split_of[i] = md_path_base(lists->items[i]), *wanted = builder->options.split;
    bool is_plain = facts[i].peers >> i & 1, is_used = used & facts[i].namesakes;
    if (is_used && (is_plain || !(robbed & facts[i].namesakes))) continue;
    // Such a list is no split of the whole, so its name is free to stand for all of it.
    if (wanted && strcmp(wanted, name) == 0) asked |= UINT32_C(1) << i;
    else if (is_used)
      sets.split_of[i] = md_arena_text(&builder->scratch, md_name_remainder(name, has_train).text);
  }
  for (size_t i = 0; i < picture_count; i++) sets.homes[i] |= named[i] & asked;
  if (has_unlisted) md_names_add(&builder->scratch, &sets.splits, "");
  for (size_t i = 0; i < lists->count; i++)
    if ((used | asked) >> i & 1 && !md_names_have(&sets.splits, sets.split_of[i]))
      md_names_add(&builder->scratch, &sets.splits, sets.split_of[i]);
  md_names_sort(&sets.splits);
  return sets;
}

bool md_image_sets_have(const md_image_sets *sets, const char *split, size_t picture, uint32_t *lists) {
  uint32_t homes = sets->homes[picture], own = 0;
  for (int i = 0; i < MD_MOST_IMAGE_SETS; i++)
    if (homes >> i & 1 && strcmp(sets->split_of[i], split) == 0) own |= UINT32_C(1) << i;
  *lists = sets->named[picture] & ~(homes & ~own);
  return own || (!homes && !*split);
}
