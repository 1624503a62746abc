// WebDataset's tar shards. read.c indexes their members without unpacking them, and write.c stores members as
// loose files and packs them at the end. A sample's objects are a member in COCO's JSON. The
// member MD_FIELDS_MEMBER has its fields, and says which other members are its further pictures.
#ifndef MD_DATA_SHARDS_H
#define MD_DATA_SHARDS_H

#include "runtime/data/coco/coco.h"
#include "runtime/data/records/records.h"

bool md_read_shard_folder(md_builder *builder, const md_layout *layout);
// One shard, or a range of them: "train-{000..012}.tar".
void md_read_shards(md_builder *builder, const char *pattern);

// The extensions of members that hold a class number.
#define MD_LABEL_MEMBERS "cls cls2 class"
#define MD_FIELDS_MEMBER "fields.moondog.json"
// All that follows the first dot in a member's name.
const char *md_member_extension(const char *path);

#endif
