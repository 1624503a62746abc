// One reader for each format. Those that take a folder give false, having added nothing, unless it is theirs.
#ifndef MD_DATA_READERS_H
#define MD_DATA_READERS_H

#include "runtime/data/listing.h"

// The usual names of folders, for md_find_usual.
#define MD_PICTURE_FOLDERS "JPEGImages images image imgs img img_dir"

typedef struct md_folder {
  const char *path;
  const char *split; // its name if that is a split's, else ""
  md_listing listing;
} md_folder;

typedef struct md_layout {
  md_folder root;
  md_folder *splits; // the folders in it that are named like splits
  size_t split_count;
} md_layout;

// The folders in which `has` finds a format's files: the root, or else those of the splits. Gives their
// number.
size_t md_layout_select(md_builder *builder, const md_layout *layout,
                        bool (*has)(md_builder *builder, const md_folder *folder), const md_folder **out);

bool md_read_coco_folder(md_builder *builder, const md_layout *layout);
bool md_read_yolo_with_config(md_builder *builder, const md_layout *layout);
bool md_read_yolo_without_config(md_builder *builder, const md_layout *layout);
bool md_read_voc(md_builder *builder, const md_layout *layout);
bool md_read_shard_folder(md_builder *builder, const md_layout *layout);
bool md_read_mask_folders(md_builder *builder, const md_layout *layout);
// Class folders or plain pictures: what any other folder is.
bool md_read_picture_folders(md_builder *builder, const md_layout *layout);

void md_read_coco_file(md_builder *builder, const char *path);
void md_read_yolo_file(md_builder *builder, const char *path);
// One shard, or a range of them: "train-{000..012}.tar".
void md_read_shards(md_builder *builder, const char *pattern);

// Each of these reads the annotations of the sample in hand.
void md_read_coco_text(md_builder *builder, md_span text);
void md_read_yolo_text(md_builder *builder, md_span text);
void md_read_voc_text(md_builder *builder, md_span text);

// Reads the annotation file `path` of the sample in hand by one of the above.
void md_read_annotations(md_builder *builder, const char *path,
                         void (*read)(md_builder *builder, md_span text));

#endif
