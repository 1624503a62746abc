// The words in the names of folders and files, and those of them that tell pictures from labels.
#ifndef MD_DATA_WORDS_H
#define MD_DATA_WORDS_H

#include "runtime/text/paths.h"

// Lists for md_is_one_of.
#define MD_PICTURE_WORDS                                                                                     \
  "images image imgs img jpegimages pngimages leftimg8bit leftimg pics pictures photos frames input inputs " \
  "rgb sat raw"
#define MD_LABEL_WORDS                                                                                       \
  "mask masks label labels annot annots annotation annotations anno annos ann anns gt gts groundtruth truth"
// These also name whole data sets, or classes.
#define MD_WEAK_LABEL_WORDS                                                                                  \
  "masken masques mascaras seg segs segmentation segmentations semantic labeled labelled manual trimap "     \
  "trimaps matte mattes gtfine gtcoarse"

// In lower case. A longer word is cut off.
typedef struct md_word {
  char text[64];
} md_word;

// Takes the next word off a name. Words end at anything but a letter, and before the capital in "trainSet".
bool md_next_word(const char **name, md_word *word);
// A word counts also where it follows a split's, as in "trainannot".
bool md_has_word(const char *name, const char *words);

// What all spellings of a name have in common: in any ASCII letter case, with accents composed or decomposed,
// as macOS stores them, and with characters escaped as in a URL.
md_path md_name_key(const char *name);
// "a%20b" gives "a b".
md_path md_unescape_url(const char *name);

#endif
