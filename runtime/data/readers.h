// What the readers of the formats share: a first look at the folder, and the reading of a label file.
#ifndef MD_DATA_READERS_H
#define MD_DATA_READERS_H

#include "runtime/data/kinds/mask_pairs.h"
#include "runtime/data/splits.h"

// The usual names of folders, for md_find_usual.
#define MD_PICTURE_FOLDERS "JPEGImages images image imgs img img_dir"

typedef struct md_folder {
  const char *path;
  const char *split; // its name if that is a split's, else ""
  md_listing listing;
} md_folder;

typedef struct md_layout {
  md_folder root;
  md_folder *splits; // the folders in it that md_pick_splits takes for splits
  size_t split_count;
  const md_data_survey *survey; // of the root; NULL for class folders
  md_mask_rule masks;
  bool has_masks; // by the evidence, whatever it is read as
  bool is_near;   // the user has named a folder within, so the root may hold much that is unrelated
} md_layout;

// Splits that `survey` has passed over are left out. It may be NULL.
md_layout md_lay_out(md_builder *builder, const char *path, const md_data_survey *survey);
// The folder of the pictures of the root or a split: the option's, a usual one, the only one, or itself.
const char *md_find_pictures(md_builder *builder, const md_layout *layout, const md_folder *folder);
// The folder in which each of those pictures has a file of that kind, under the same relative path; or NULL.
const char *md_find_annotations(md_builder *builder, const md_layout *layout, const md_folder *folder,
                                const char *kind);

// The path of the first of `words` (see md_is_one_of) that names a folder in `folder`; or NULL.
static inline const char *md_find_subfolder(md_builder *builder, const md_folder *folder, const char *words) {
  return md_find_usual(builder, folder->path, &folder->listing.folders, words);
}

// The folders in which `has` finds a format's files: the root, or else those of the splits. Gives their
// number.
size_t md_layout_select(md_builder *builder, const md_layout *layout,
                        bool (*has)(md_builder *builder, const md_layout *layout, const md_folder *folder),
                        const md_folder **out);

// Reads an annotation file of the current sample with a format's parser of such files.
void md_read_annotations(md_builder *builder, const md_source_file *file,
                         void (*read)(md_builder *builder, md_span text));

// Reads whatever kind of data set is at `path`.
void md_read_path(md_builder *builder, const char *path);

#endif
