// Pascal VOC. read.c pairs pictures with their XML files, masks and image sets, and annotation.c reads one
// XML file, as a tree from xml.c. write.c stores the XML and masks with each result, and the image sets at
// the end.
#ifndef MD_DATA_VOC_H
#define MD_DATA_VOC_H

#include "runtime/data/format.h"
#include "runtime/data/voc/xml.h"

bool md_read_voc(md_builder *builder, const md_layout *layout);
// Reads an XML file as the annotations of the current sample.
void md_read_voc_text(md_builder *builder, md_span text);
// Mentions the classes of a file's objects, without reading those.
void md_mention_voc_classes(md_builder *builder, const md_xml *root);

// ---- The splits that the lists in ImageSets make. A set of lists has a bit for each of the data set's
// `lists`.

enum { MD_MOST_IMAGE_SETS = 32 };

typedef struct md_image_sets {
  md_names splits;                          // sorted; "" for pictures in no list
  const char *split_of[MD_MOST_IMAGE_SETS]; // for each list
  const uint32_t *named;                    // for each picture, the lists that name it
  uint32_t *homes;                          // and those of them whose split it is in
} md_image_sets;

md_image_sets md_resolve_image_sets(md_builder *builder, const uint32_t *named, size_t picture_count);
// Whether the split has the picture. `lists` gets those that name it as a sample of that split.
bool md_image_sets_have(const md_image_sets *sets, const char *split, size_t picture, uint32_t *lists);

// The children of a <robndbox>, in its two forms.
extern const char *const md_voc_centre_names[5], *const md_voc_corner_names[8];

#endif
