// What names say of splits (splits.c), which folders are splits (split_folders.c), and keeping the splits'
// pictures apart (overlaps.c).
#ifndef MD_DATA_SPLITS_H
#define MD_DATA_SPLITS_H

#include "runtime/data/builder.h"

static inline bool md_is_held_out(md_split_role role) {
  return role == MD_SPLIT_VALIDATION || role == MD_SPLIT_TEST;
}

typedef struct md_split_name {
  unsigned roles;    // a bit for the md_split_role of each of its words
  bool is_doubtful;  // those words can mean something else too
  bool may_be_split; // it has such a word, and nothing that rules a split out
  bool is_plain;     // see md_is_split_name
  md_path rest;      // the words that tell it from other names of that split, in lower case
} md_split_name;

md_split_name md_read_split_name(const char *name);
// A name that needs no further evidence: "train", "val2017", "Test", "train_set", but not "dev" or
// "test_tube".
bool md_is_split_name(const char *name);
// Whether the name is that of a split, or of a folder for pictures or labels.
bool md_names_part(const char *name);
// "trainval", "train_val" ...: a split for training that takes in the one for validation.
bool md_is_union_name(const char *name);
// Those of `names`, the folders in `parent`, that are splits. One that is no split by its name alone is one
// if its name differs from another's only in the split's word, or if it holds a folder or file that a split
// beside it has too.
md_names md_pick_splits(md_builder *builder, const char *parent, const md_names *names);
// The same for one folder, among those beside it.
bool md_is_split_folder(md_builder *builder, const char *path);
// The first word of a file's name that names a split, or "".
md_path md_path_split_word(const char *path);

// The name of what is left of a split without the pictures of other splits.
md_path md_name_remainder(const char *split, bool has_train);
// Notes a picture of a split for validation or test that is not being read.
void md_note_held_out(md_builder *builder, const char *split, const char *picture);
// Notes all that `from` has read, and that is held out.
void md_note_all_held_out(md_builder *builder, const md_dataset *from);
// Takes out of each union the pictures that other splits have.
void md_trim_unions(md_builder *builder);
// Warns of pictures for training that are held out too.
void md_report_shared_pictures(md_builder *builder);

#endif
