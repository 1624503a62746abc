// The three formats without annotation files: plain pictures, a folder for each class, and pictures with
// masks.
#ifndef MD_DATA_FOLDERS_H
#define MD_DATA_FOLDERS_H

#include "runtime/data/format.h"

// Beside class folders: the classes that have no pictures, and so no folder, one to a line.
#define MD_EMPTY_CLASSES "empty_classes.txt"

bool md_read_mask_folders(md_builder *builder, const md_layout *layout);
bool md_read_class_folders(md_builder *builder, const md_layout *layout);
bool md_read_plain_folders(md_builder *builder, const md_layout *layout);
// The path of the root, or of a split, if its folders can be taken for classes; else NULL.
const char *md_find_class_folders(md_builder *builder, const md_layout *layout);

#endif
