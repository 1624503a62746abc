// Pascal VOC. read.c pairs pictures with their XML files, masks and image sets, and annotation.c reads one
// XML file, as a tree from xml.c. write.c stores the XML and masks with each result, and the image sets at
// the end.
#ifndef MD_DATA_VOC_H
#define MD_DATA_VOC_H

#include "runtime/data/format.h"

bool md_read_voc(md_builder *builder, const md_layout *layout);
// Reads an XML file as the annotations of the current sample.
void md_read_voc_text(md_builder *builder, md_span text);

#endif
