// Looking through folders while a data set is opened. Results live in the builder's scratch arena.
#ifndef MD_DATA_LISTING_H
#define MD_DATA_LISTING_H

#include "runtime/data/builder.h"

// Paths relative to the folder, sorted. The operating systems' own files (hidden files, Thumbs.db,
// __MACOSX) are left out.
typedef struct md_listing {
  md_names files;
  md_names folders;
} md_listing;

// Both give nothing for a folder that does not exist.
md_listing md_list_folder(md_builder *builder, const char *folder);
md_listing md_list_tree(md_builder *builder, const char *folder);
// For a folder that may be no part of the data set: it does not become an input, and need not be readable.
md_listing md_peek_folder(md_builder *builder, const char *folder);
bool md_is_stray(const char *name);

// The path of the first of `words` (see md_is_one_of) that is among `names`, within `folder`; or NULL.
const char *md_find_usual(md_builder *builder, const char *folder, const md_names *names, const char *words);

// By its extension or, where that says nothing, by its content.
bool md_is_picture(md_builder *builder, const char *folder, const char *name);
// Leaves out the arrays that are named after a picture and a key, as writers name dense maps: 1.depth.npy
// beside 1.jpg.
md_names md_without_maps(md_builder *builder, md_names files);
// Whether the NPY files among these are pictures. Beside as many other pictures they are something else:
// depth maps, or Ultralytics' cache.
bool md_has_picture_arrays(md_builder *builder, const char *folder, const md_names *files);
bool md_has_picture(md_builder *builder, const char *folder, const md_names *files);
// The pictures in a folder and below it. Any other file that does not belong to data sets gets a warning.
md_names md_list_pictures(md_builder *builder, const char *folder);
// The same for files that are listed already. It overwrites their list.
md_names md_pick_pictures(md_builder *builder, const char *folder, md_names files);

typedef struct md_pairing {
  int64_t *file_of; // for each picture; -1 for none
  bool *taken;      // for each file
} md_pairing;

// Gives each picture the file of its name, whatever their extensions. Other spellings (see md_name_key) count
// only for files that no picture fits exactly.
// False if the builder has failed.
bool md_pair_files(md_builder *builder, const md_names *pictures, const md_names *files, md_pairing *out);

// Finds the pictures that annotations name, even where the paths are out of date.
typedef struct md_locator {
  md_names folders;  // to look in, best first
  md_names files;    // all in them, listed when a name first leads nowhere
  md_name_map stems; // from a name without folder and extension, in lower case, to its position in `files`
  bool listed;
  unsigned roles;       // a bit for the md_split_role of each folder in which a bare name may be found
  const char *searched; // the folder that `files` are from
} md_locator;

// Does nothing unless the folder exists.
void md_locator_add(md_builder *builder, md_locator *locator, const char *folder);
// Gives the picture's path, and in `name` the part of the annotated path that matched. False if there is
// none.
bool md_locate(md_builder *builder, md_locator *locator, const char *annotated, md_path *path, md_path *name);

// The path of the first of the usual lists of classes in the listing, or NULL.
const char *md_find_class_list(md_builder *builder, const char *folder, const md_listing *listing);
// Reads the first of the usual lists of classes in the listing, and gives false if it names none. Names come
// one to a line, numbered from `first` or by "NUMBER<tab>NAME"; CVAT's "NAME:R,G,B::" and Roboflow's
// "NUMBER, NAME" are taken too. Where `first` is 1, a leading "background" is 0 and no class.
bool md_read_class_list(md_builder *builder, const char *folder, const md_listing *listing, int first);

#endif
