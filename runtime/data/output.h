// What the writers of the formats share.
#ifndef MD_DATA_OUTPUT_H
#define MD_DATA_OUTPUT_H

#include "runtime/core/file.h"
#include "runtime/data/result.h"
#include "runtime/data/writer.h"
#include "runtime/text/paths.h"

struct md_writer {
  md_dataset *source;
  md_writer_options options;
  const md_format *format;
  md_arena_chunk *memory;
  const char **stems;         // for each sample: its name, safe, unique and without extension
  const char **split_folders; // for each split: safe, or "" if the format gives it no folder
  const char **class_folders; // for each class: safe and unique
  int first_number;           // that classes are numbered from in the files; -1 if they keep their labels
  bool packs;                 // see MD_PACKED_PICTURES
  bool keeps_ids;
  bool keeps_unknown_fields;
  bool has_masks_dir;   // YOLO, from a source that has one: class masks stay masks
  bool always_outlines; // every sample of the source has outlines or masks for its objects
  bool some_outlines;   // at least one has
  int64_t first_new_image_id, first_new_object_id;
};

// One result on its way to the disk.
typedef struct md_output {
  md_context *context;
  const md_writer *writer;
  const md_sample *sample;
  int64_t index, copy;
  md_result result;
  md_easel *easel; // for its objects
  const char *split_folder;
  md_path stem;            // includes the copy's number
  const char *extension;   // of the picture
  md_band_layout layout;   // of its channels
  md_buffer *packed;       // the file to store for the picture, where that is not encoded afresh
  md_path picture;         // where it was stored, within the output folder
  md_string payload;       // the part of the record that the format fills
  unsigned losses;         // md_loss bits that the format's `holds` does not explain
  struct md_extra *extras; // the result's fields and further pictures; NULL unless the format holds them
  int extra_count;
} md_output;

// The records while they are read back.
typedef struct md_records {
  md_context *context;
  const md_writer *writer;
  const md_record_source *source;
  const char *picture; // of the current record; NULL after the last
  const md_sample *sample;
  md_span payload;
  unsigned losses;  // of all records so far
  uint8_t *unnamed; // a flag for each small label that was written and is no class of the source
} md_records;

// For formats of objects: fails if the result has none, and makes them if it has a class mask.
md_status md_output_need_objects(md_output *output);

// The `parts` of an object's source, or of the sample if `object` is NULL. They are "" once they are stale,
// which is noted as a loss.
const char *md_output_parts(md_output *output, const md_result_object *object);
bool md_output_has_moved(const md_output *output, const md_result_object *object);

// ---- Names. Paths are relative to the output folder.

// Fills in the writer's stems, folders, class numbers and ids.
md_status md_plan_names(md_context *context, md_writer *writer);
// "FOLDER/SPLIT/STEM.EXTENSION"
md_path md_output_path(const md_output *output, const char *folder, const char *extension);
// The number that a label has in the files.
md_status md_class_number(md_context *context, const md_writer *writer, int64_t label, int64_t *out);
// The class's name, or else the label's digits.
md_path md_class_text(const md_writer *writer, int64_t label);

// ---- Files

// Claims `path`, and makes the folders up to its last '/'.
md_status md_prepare_path(md_context *context, const md_writer *writer, const char *path);
// Takes the `status` of the call that makes `*bytes`, stores them if it is MD_OK, and releases them.
md_status md_store_buffer(const md_output *output, const char *path, md_status status,
                          md_buffer *const *bytes);
// Releases `text`, and gives its failure if it had one.
md_status md_store_text(const md_writer *writer, const char *path, md_string *text);
// For a status from reading the source. MD_ERROR_IO would blame the output, and so end the whole run.
static inline md_status md_blame_source(md_status status) {
  return status == MD_ERROR_IO ? MD_ERROR_FORMAT : status;
}
// Fills in `packed`: always if the writer packs, and else with the source's file as it is, if that is the
// picture in a format that may be written.
md_status md_output_take_source(md_output *output);
// Fills in `extension` and `layout`.
void md_choose_picture_file(md_output *output, bool is_copied);
md_status md_store_picture(md_output *output, const char *path);
// Uses the palette of the sample's own mask, if that has one. Otherwise the mask is grey, or has VOC's
// colours if `colored`.
md_status md_store_mask(const md_output *output, const char *path, const md_tensor *mask, bool colored);
// An int32 mask of the objects' class numbers or, with `instances`, of their positions from 1. Smaller
// objects lie on top.
md_status md_paint_objects(md_output *output, bool instances, md_tensor *out);
// The result's class mask, or else one painted from its objects.
md_status md_store_class_mask(md_output *output, const char *path, bool colored);
// Writes the source's class names, if it has any, as md_read_class_list reads them.
md_status md_store_class_list(md_records *records, const char *path, bool with_background);

// A long annotation file, written as it grows. Add to `text`, and flush now and then.
typedef struct md_sink {
  md_string text;
  md_new_file file;
} md_sink;

// In one shard of a run, the name gets `options.part`. Otherwise the shards' files of that name are removed,
// since this one replaces them.
md_status md_sink_open(md_records *records, const char *stem, const char *extension, md_sink *out);
// Writes only if enough has gathered, unless `all`.
md_status md_sink_flush(md_sink *sink, bool all);
// Commits the file if `status` is MD_OK, else abandons it, and gives the outcome. An unopened sink is fine.
md_status md_sink_close(md_sink *sink, md_status status);

// A record is the picture's path and a NUL, a header, the labels that are no classes of the source, and the
// format's payload.
enum { MD_RECORD_VERSION = 1 };

typedef struct md_record_header {
  uint16_t version;
  uint16_t format;
  uint32_t losses;
  int64_t index;
  uint64_t unnamed_count; // each a uint16_t
} md_record_header;

md_status md_records_next(md_records *records);
static inline bool md_records_in_split(const md_records *records, int split) {
  return records->picture && records->sample->split == split;
}

#endif
