// COCO. read.c finds the annotation files, their splits and their pictures' folders. document.c streams one
// file into the index, and objects.c reads the shapes of each annotation. write.c keeps each result's JSON in
// its record, and joins the records into a file for each split.
#ifndef MD_DATA_COCO_H
#define MD_DATA_COCO_H

#include "runtime/data/format.h"
#include "runtime/text/json.h"
#include "runtime/text/json_writer.h"

bool md_read_coco_folder(md_builder *builder, const md_layout *layout);
void md_read_coco_file(md_builder *builder, const char *path);
// Reads a whole document as the annotations of the current sample.
void md_read_coco_text(md_builder *builder, md_span text);

// Reads a file into the current split.
void md_coco_read_document(md_builder *builder, const char *path, md_locator locator);
// Reads an annotation's own fields: all but its ids and class. NULL if it is broken, which is reported.
md_object *md_coco_read_object(md_builder *builder, const md_json *annotation);
// Takes a category's key points, skeleton and mirror pairs for the data set's, unless it has some already.
// Gives the category's number of joints.
int md_coco_read_joints(md_builder *builder, const md_json *category);

// Parts the members that are not among `known`, which ends with NULL, into an `extra` and `parts` (index.h).
// Where `parts` is NULL, all go to the first.
void md_coco_keep_unknown(md_builder *builder, const md_json *element, const char *const *known,
                          const char **extra, const char **parts);

// pycocotools needs a segmentation for each object, so a box stands in for one where others have theirs, and
// a rotated box is told by one. This member marks those, as "bbox" or "rotated_box".
#define MD_COCO_STAND_IN "segmentation_from"

// ---- Writing COCO's JSON, which shards hold too

// What pycocotools wants beside the lists, for sources that have nothing to say there.
#define MD_COCO_EMPTY_INFO "\"info\":{},\n\"licenses\":[],\n"

void md_coco_put_image(md_json_writer *json, md_output *output);
// `with_id` adds the source's id if this object keeps it, and else a new one.
md_status md_coco_put_annotation(md_json_writer *json, md_output *output, const md_result_object *object,
                                 bool with_id);
void md_coco_put_category(md_json_writer *json, const md_writer *writer, int64_t label);

#endif
