// The three formats without annotation files: plain pictures, a folder for each class, and pictures with
// masks. A folder that no other format takes is one of the first two, so open.c turns to them last.
#ifndef MD_DATA_FOLDERS_H
#define MD_DATA_FOLDERS_H

#include "runtime/data/format.h"

bool md_read_mask_folders(md_builder *builder, const md_layout *layout);
// Class folders or plain pictures.
void md_read_picture_folders(md_builder *builder, const md_layout *layout);

#endif
