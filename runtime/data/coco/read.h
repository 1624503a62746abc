// The parts of the COCO reader.
#ifndef MD_DATA_COCO_READ_H
#define MD_DATA_COCO_READ_H

#include "runtime/data/listing.h"
#include "runtime/text/json.h"

// Reads a file into the split in hand.
void md_coco_read_document(md_builder *builder, const char *path, md_locator locator);
// Reads an annotation's own fields: all but its ids and class. NULL if it is broken, which is reported.
md_object *md_coco_read_object(md_builder *builder, const md_json *annotation);
// Takes a category's key points, skeleton and mirror pairs for the data set's, unless it has some already.
// Gives the category's number of joints.
int md_coco_read_joints(md_builder *builder, const md_json *category);

#endif
