// Which of a folder's folders are splits, where their names alone do not settle it.
#include "runtime/core/numbers.h"
#include "runtime/data/listing.h"
#include "runtime/data/splits.h"

enum { TRAINING = 1 << MD_SPLIT_TRAINING };

// Tells whether `contents` has one of the folder's own folders or annotation files, and adds them if `adds`.
static bool shares_contents(md_builder *builder, const char *folder, md_name_map *contents, bool adds) {
  md_listing listing = md_peek_folder(builder, folder);
  for (size_t i = 0; i < listing.files.count; i++)
    if (md_path_has_extension(listing.files.items[i], "json jsonl csv"))
      md_names_add(&builder->scratch, &listing.folders, listing.files.items[i]);
  for (size_t i = 0; i < listing.folders.count; i++) {
    if (adds) *md_name_map_at(&builder->scratch, contents, listing.folders.items[i]) = 1;
    else if (md_name_map_find(contents, listing.folders.items[i]) > 0) return true;
  }
  return false;
}

md_names md_pick_splits(md_builder *builder, const char *parent, const md_names *names) {
  md_name_map roles = {0}, contents = {0}; // `roles` by the rest of the name
  size_t candidates = 0;
  for (size_t i = 0; i < names->count; i++) {
    md_split_name r = md_read_split_name(names->items[i]);
    if (!r.may_be_split) continue;
    int64_t *seen = md_name_map_at(&builder->scratch, &roles, r.rest.text);
    *seen = MD_MAX(*seen, 0) | (r.roles & TRAINING ? TRAINING : r.roles);
    candidates++;
  }
  md_names splits = {0}, doubtful = {0};
  for (size_t i = 0; i < names->count; i++) {
    md_split_name r = md_read_split_name(names->items[i]);
    if (!r.may_be_split) continue;
    int64_t seen = md_name_map_find(&roles, r.rest.text);
    bool has_partner = (seen & (seen - 1)) != 0;
    md_names_add(&builder->scratch, r.is_plain || has_partner ? &splits : &doubtful, names->items[i]);
  }
  // Classes can hold like folders too, but few of them are named like splits.
  for (size_t i = 0; doubtful.count > 0 && i < splits.count && 2 * candidates > names->count; i++)
    shares_contents(builder, md_path_join(parent, splits.items[i]).text, &contents, true);
  for (size_t i = 0; contents.count > 0 && i < doubtful.count; i++)
    if (shares_contents(builder, md_path_join(parent, doubtful.items[i]).text, &contents, false))
      md_names_add(&builder->scratch, &splits, doubtful.items[i]);
  md_names_sort(&splits);
  return splits;
}

bool md_is_split_folder(md_builder *builder, const char *path) {
  md_path name = md_path_folder_name(path), parent = md_path_parent(path);
  md_split_name r = md_read_split_name(name.text);
  if (r.is_plain || !r.may_be_split) return r.is_plain;
  md_names siblings = md_peek_folder(builder, parent.text).folders;
  md_names splits = md_pick_splits(builder, parent.text, &siblings);
  return md_names_have(&splits, name.text);
}
