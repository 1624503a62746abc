// YOLO. read.c finds the splits, pictures and classes, by data.yaml if there is one, and rows.c reads each
// picture's label file. write.c stores a label file with each result, and data.yaml at the end. yaml.c wraps
// libyaml for both.
#ifndef MD_DATA_YOLO_H
#define MD_DATA_YOLO_H

#include "runtime/data/format.h"

bool md_read_yolo_folder(md_builder *builder, const md_layout *layout);
void md_read_yolo_file(md_builder *builder, const char *path);
// Reads a label file's rows as the objects of the current sample.
void md_read_yolo_text(md_builder *builder, md_span text);
// Rows of four corners are read both as polygons and as rotated boxes, until this drops the one or the other.
void md_settle_yolo_rectangles(md_builder *builder, bool as_boxes);

// Whether an entry of data.yaml is a split. CVAT gives a subset of any name as "NAME: NAME.txt".
// `value` may be NULL.
bool md_yolo_names_split(const char *key, const char *value);

#endif
