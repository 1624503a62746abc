// Tells by their names which of a file's unknown fields hold coordinates. No recipe moves those, so writers
// leave them out once the picture has moved.
#ifndef MD_DATA_POSITIONS_H
#define MD_DATA_POSITIONS_H

#include <stdbool.h>

// For a field of one number: "x", "center_y", "xmin", "angle".
bool md_names_coordinate(const char *name);
// For a field of several: "vis_bbox", "headCenter", "face_kpts".
bool md_names_shape(const char *name);
// The name says that its numbers are something else, however many: "neg_category_ids", "bbox_scores".
bool md_names_other_numbers(const char *name);
// Whether a text is several numbers, such as "3,4;5,6".
bool md_spells_numbers(const char *text);

#endif
