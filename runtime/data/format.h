// All that the shared code knows of a format. To add one, give it a folder with a reader, a writer and an
// md_format that names them, and its place in formats.c.
#ifndef MD_DATA_FORMAT_H
#define MD_DATA_FORMAT_H

#include "runtime/data/output.h"
#include "runtime/data/readers.h"

// Whether each split that is written gets a folder.
typedef enum md_split_folders { MD_FOLDER_FOR_EACH, MD_FOLDERS_IF_SEVERAL, MD_NO_FOLDERS } md_split_folders;

// The class numbers that files can hold. Other labels are numbered afresh.
typedef enum md_numbering { MD_ANY_NUMBERS, MD_CONSECUTIVE_FROM_0, MD_MASK_VALUES } md_numbering;

// Which results' fields it writes. For the second, their source must have had fields.
typedef enum md_field_room { MD_NO_FIELDS, MD_FIELDS_OF_RECORDS, MD_FIELDS_OF_ANY_RESULT } md_field_room;

// Whatever does not apply is left 0.
struct md_format {
  const char *name;
  uint16_t number; // records and fingerprints hold it, so a new format takes the next

  // ---- Reading. A reader of folders gives false, having added nothing, if it finds no layout of its own.
  void (*read_file)(md_builder *builder, const char *path);
  bool (*read_folder)(md_builder *builder, const md_layout *layout);
  bool may_be_empty;      // a data set without pictures is no error
  bool checks_ids;        // the reader reports ids that repeat
  bool has_colored_masks; // class masks, in VOC's colours, may come beside the objects
  bool names_pictures;    // so two splits can name the same one, which shows only when both are read
  bool has_class_folders; // a sample's name is relative to the folder of its class

  // ---- Writing. Without `write`, outputs get the format that the data set names as `written_as`.
  // Stores the picture and the sample's other files.
  md_status (*write)(md_output *output);
  // Writes the annotation files. Records that it leaves unread are read afterwards.
  md_status (*finish)(md_records *records);
  // Changes an output's name where the format's usual readers would misread it.
  md_path (*fit_stem)(const char *stem);
  unsigned holds;         // md_loss bits
  bool holds_coco_fields; // even unknown ones, from any source that has COCO's JSON
  md_field_room holds_fields;
  bool holds_pictures;    // further ones, where it holds fields
  bool is_read_by_opencv; // which knows no NPY, and more than four bands only as the pages of a TIFF
  bool needs_objects;     // see md_output_need_objects
  bool needs_jpeg;        // its readers look for no other name than NAME.jpg
  md_numbering numbering;
  md_split_folders split_folders;
  const char *unnamed_split; // the folder for samples that are in no split
};

extern const md_format md_images_format, md_classes_format, md_masks_format, md_coco_format, md_yolo_format,
    md_voc_format, md_webdataset_format, md_hugging_face_format, md_records_format;

// Ends with NULL.
extern const md_format *const md_formats[];
// One that can be written. Any other name is an error that lists the known ones.
md_status md_format_named(md_context *context, const char *name, const md_format **out);

#endif
