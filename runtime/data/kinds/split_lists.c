#include "runtime/data/kinds/split_lists.h"

#include "runtime/core/numbers.h"
#include "runtime/data/subsets.h"
#include "runtime/data/words.h"

#include <string.h>

enum { MOST_LISTS = 62, LONGEST_LINE = 1000 };

md_names md_find_split_lists(md_builder *builder, const md_verdict *verdict) {
  md_names lists = {0}, wordy = {0}; // "clipart_train.txt" counts only where there is no "train.txt"
  if (!verdict->kind || !md_is_one_of(verdict->kind, "images classes masks pairs")) return lists;
  for (size_t s = 0; s < verdict->survey.site_count; s++) {
    const md_site *site = verdict->survey.sites[s];
    if (site->split && site->pictures_below > 0) return (md_names){0};
    if (site->pictures.count > 0) continue; // there it would be a caption
    for (size_t i = 0; i < site->listing.files.count && lists.count < MOST_LISTS; i++) {
      const char *name = site->listing.files.items[i];
      if (!md_path_has_extension(name, "txt")) continue;
      bool is_plain = md_is_split_name(md_path_without_extension(name).text);
      if (is_plain || (wordy.count < MOST_LISTS && md_is_split_name(md_path_split_word(name).text)))
        md_names_add(&builder->scratch, is_plain ? &lists : &wordy, md_path_join(site->path, name).text);
    }
  }
  return lists.count > 0 ? lists : wordy;
}

static bool is_wordy(const char *list) {
  return !md_is_split_name(md_path_without_extension(md_path_base(list)).text);
}

static md_path name_of(const char *list) {
  return is_wordy(list) ? md_path_split_word(list) : md_path_without_extension(md_path_base(list));
}

// A picture's stem, after its folder's name if the path has one.
static md_path key_of(const char *written) {
  md_path path = md_path_tidy(written, false);
  if (md_file_format_for_name(path.text) != MD_IMAGE_UNKNOWN) path = md_path_without_extension(path.text);
  if (!strchr(path.text, '/')) return md_name_key(path.text);
  return md_name_key(
      md_path_join(md_path_base(md_path_parent(path.text).text), md_path_base(path.text)).text);
}

// From each key to a bit for each list that has it. After its picture, a line may have a class or a mask.
static md_name_map read_lists(md_builder *builder, const md_names *lists) {
  md_name_map named = {0};
  for (size_t i = 0; i < lists->count; i++) {
    md_span rest = md_build_load_text(builder, lists->items[i]);
    for (md_span line; md_span_next_line(&rest, &line) && md_build_goes_on(builder);) {
      md_path text = md_path_format("%.*s", (int)MD_MIN(line.length, LONGEST_LINE), line.text);
      for (size_t length = strlen(text.text); length > 0;) {
        int64_t *bits = md_name_map_at(&builder->scratch, &named, key_of(text.text).text);
        *bits = MD_MAX(*bits, 0) | INT64_C(1) << i;
        size_t first = strcspn(text.text, " \t");
        text.text[first] = '\0';
        length = first < length ? first : 0;
      }
    }
  }
  return named;
}

// A list names a picture with its folder or without, or the folder alone, as DAVIS does its videos.
static int64_t lists_naming(const md_name_map *named, const char *picture) {
  int64_t bits = md_name_map_find(named, key_of(picture).text);
  if (bits < 0) bits = md_name_map_find(named, key_of(md_path_base(picture)).text);
  if (bits < 0) bits = md_name_map_find(named, key_of(md_path_base(md_path_parent(picture).text)).text);
  return MD_MAX(bits, 0);
}

static int64_t position_of(md_builder *builder, md_names *names, const char *name) {
  size_t at = 0;
  while (at < names->count && strcmp(names->items[at], name) != 0) at++;
  if (at == names->count) md_names_add(&builder->scratch, names, name);
  return (int64_t)at;
}

void md_split_by_lists(md_builder *builder, const md_names *lists) {
  const md_dataset *dataset = builder->dataset;
  if (dataset->facts.split_count != 1 || *dataset->splits[0].name) return;
  int64_t held_out = 0, unions = 0, used = 0, *homes = md_keep_all(builder);
  for (size_t i = 0; i < lists->count; i++) {
    held_out |= (int64_t)md_is_held_out(md_split_role_of(name_of(lists->items[i]).text)) << i;
    unions |= (int64_t)md_is_union_name(name_of(lists->items[i]).text) << i;
  }
  if (!homes || !held_out) return;
  md_name_map named = read_lists(builder, lists);
  for (int64_t i = 0; i < dataset->facts.length && md_build_goes_on(builder); i++) {
    int64_t bits = lists_naming(&named, dataset->samples[i].picture.path);
    used |= homes[i] = bits & ~unions ? bits & ~unions : bits;
    if (!(homes[i] & held_out) || !(homes[i] & ~held_out)) continue;
    // Such are the folds of a cross-validation, of which none is the split.
    md_build_at_file(builder, lists->items[__builtin_ctzll((uint64_t)(homes[i] & held_out))]);
    md_build_layout_warning(builder, "lists of splits not read",
                            "names %s, and so does %s, so no splits are taken from these lists",
                            dataset->samples[i].picture.path,
                            lists->items[__builtin_ctzll((uint64_t)(homes[i] & ~held_out))]);
    return;
  }
  const char *first_held_out = lists->items[__builtin_ctzll((uint64_t)held_out)];
  if (!used && lists->count > 1 && !is_wordy(first_held_out)) {
    md_build_at_file(builder, first_held_out);
    md_build_layout_warning(builder, "lists of splits not read",
                            "names none of the pictures or their folders, so there are no splits");
  }
  if (!(used & held_out)) return;
  md_names splits = {0};
  for (int64_t i = 0; i < dataset->facts.length && builder->status == MD_OK; i++) {
    md_path name = md_path_format("%s", used & ~held_out ? "unlisted" : "train");
    if (homes[i]) name = name_of(lists->items[__builtin_ctzll((uint64_t)homes[i])]);
    if (md_is_union_name(name.text)) name = md_name_remainder(name.text, used & ~held_out & ~unions);
    homes[i] = position_of(builder, &splits, name.text);
  }
  md_regroup_samples(builder, &splits, homes);
}
