// Which pictures are the masks of which others. Folders are matched by what is left of their paths without
// the words for pictures, labels and splits, and then the files in them by their stems.
#ifndef MD_DATA_KINDS_MASK_PAIRS_H
#define MD_DATA_KINDS_MASK_PAIRS_H

#include "runtime/data/kinds/survey.h"

// What marks a mask. With all NULL, a word such as "mask" in the name of its folder or in its own.
typedef struct md_mask_rule {
  const char *folder; // the path of the one folder that they are in or below
  const char *name;   // the name of the folders that they are in or below
  const char *ending; // of their names, with or without the extension
} md_mask_rule;

typedef struct md_shelf md_shelf;

typedef struct md_shelved {
  md_shelf *shelf;
  const char *name;
  bool is_mask;
  bool is_by_name;                  // taken for a mask by its own name alone
  bool is_left_out;                 // another of the renderings that Cityscapes has of each mask
  const struct md_shelved *partner; // a picture's mask, or a mask's picture; or NULL
  const struct md_shelved *rival;   // a second mask that fits the picture as well; or NULL
  const struct md_shelved
      *candidates[2];                // of a mask without a partner: pictures that fit it equally; or NULL
  const struct md_shelved *original; // of a picture without a mask: one with a mask, whose name it extends
} md_shelved;

// A folder with pictures or masks.
struct md_shelf {
  const md_site *site;
  const char *rest;       // its path without the parts that name pictures, labels or splits
  md_split_role role;     // of its split
  const char *label_name; // the part of its path that names labels, or NULL
  bool is_of_pictures;    // a part of its path names pictures
  bool holds_masks;       // and nothing else
  bool is_loose;          // its masks may be those of any folder of their split
  md_shelved *files;
  size_t count, paired;
};

typedef struct md_mask_pairs {
  md_shelf *shelves;
  size_t shelf_count;
  size_t pictures, masks, paired; // `paired` counts pictures
  size_t pictures_near_masks;     // in the folders where some have a mask
} md_mask_pairs;

// `masks` is the survey of the rule's folder, or else of the place in which the rule applies. It may be
// `pictures` itself.
md_mask_pairs md_pair_masks(md_builder *builder, const md_data_survey *pictures, const md_data_survey *masks,
                            md_mask_rule rule);
// The last part of a stem with its separator, as "_gt" of "a_1_gt". NULL if there is none, or it is a number.
const char *md_mask_suffix(const char *stem);

static inline md_path md_shelved_path(const md_shelved *file) {
  return md_path_join(file->shelf->site->path, file->name);
}

#endif
