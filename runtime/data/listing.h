// Looking through folders while a data set is opened. Results live in the builder's scratch arena.
#ifndef MD_DATA_LISTING_H
#define MD_DATA_LISTING_H

#include "runtime/data/builder.h"

// Paths relative to the folder, sorted. What operating systems strew about (hidden files, Thumbs.db,
// __MACOSX) is left out.
typedef struct md_listing {
  md_names files;
  md_names folders;
} md_listing;

// Both give nothing for a folder that does not exist.
md_listing md_list_folder(md_builder *builder, const char *folder);
md_listing md_list_tree(md_builder *builder, const char *folder);
bool md_is_stray(const char *name);

// The path of the first of `words` (see md_is_one_of) that is among `names`, within `folder`; or NULL.
const char *md_find_usual(md_builder *builder, const char *folder, const md_names *names, const char *words);

// By its extension or, where that says nothing, by its content.
bool md_is_picture(md_builder *builder, const char *folder, const char *name);
// The pictures in a folder and below it. Any other file that does not belong to data sets gets a warning.
md_names md_list_pictures(md_builder *builder, const char *folder);

// Finds the pictures that annotations name, though the names are stale.
typedef struct md_locator {
  md_names folders;  // to look in, best first
  md_names files;    // all in them, listed when a name first leads nowhere
  md_name_map stems; // from a name without folder and extension, in lower case, to its position in `files`
  bool listed;
} md_locator;

// Does nothing unless the folder exists.
void md_locator_add(md_builder *builder, md_locator *locator, const char *folder);
// Gives the picture's path, and in `name` the end of it that the annotation got right. False if there is
// none.
bool md_locate(md_builder *builder, md_locator *locator, const char *annotated, md_path *path, md_path *name);

// Reads the names of classes, one to a line, numbered from `first` or by "NUMBER<tab>NAME". In a list for
// masks
// (`first` is 1), a leading "background" is 0 and no class. Takes CVAT's "NAME:R,G,B::" too. The file is the
// first of the usual ones in the listing; gives false if there is none.
bool md_read_class_list(md_builder *builder, const char *folder, const md_listing *listing, int first);

#endif
