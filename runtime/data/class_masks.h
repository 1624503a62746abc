// What the values in a data set's masks stand for. mask_survey.c decides that once for the whole data set,
// and class_masks.c reads each file accordingly.
#ifndef MD_DATA_CLASS_MASKS_H
#define MD_DATA_CLASS_MASKS_H

#include "runtime/data/builder.h"

typedef enum md_mask_look {
  MD_MASK_BLACK_AND_WHITE, // 0 and 255, with at most the shades that smoothing or JPEG leaves along edges
  MD_MASK_CLASSES,
  MD_MASK_SMOOTHED_CLASSES,
} md_mask_look;

// The values as the file has them, and what they look like.
md_status md_peek_mask(md_context *context, const md_dataset *dataset, const md_source_file *file,
                       md_mask_look *look, md_tensor *out);

// Whether a class of that name is what lies between the objects.
static inline bool md_is_background_name(const char *name) {
  return md_is_one_of(name, "background _background_ __background__ bg");
}
// Gives the class that is named so the label 0.
void md_put_background_first(md_builder *builder);
// Whether the masks that the builder has read are all black and white, some with white in them. `has_white`
// may be true already.
bool md_are_masks_binary(md_builder *builder, bool *has_white);
// Makes them background and one class.
void md_take_masks_as_binary(md_builder *builder);

#endif
