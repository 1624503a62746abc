// Data sets. One is opened once, never changes, and may be read by all threads at a time, each with a
// context of its own. Indices count from 0. Strings live as long as the data set.
//
// Reading: kinds/ tells what is at the path, and the reader of that format (format.h) lists its folders
// (listing.h) and fills one compact index (index.h) through the builder (builder.h). picture_survey.c then
// looks at a few files. Later sample.c turns an entry of the index into the values of a call, and sources.c
// reads its files. Subsets and joins (views.c) have no index of their own.
//
// Writing (writer.h): output_names.c fixes all names beforehand, result.c takes a recipe's values apart, and
// the format's writer stores them with the helpers of output.h.
//
// Only builds with MD_DATASETS defined have these functions.
#ifndef MD_DATA_DATASET_H
#define MD_DATA_DATASET_H

#include "runtime/core/value.h"

// The formats' names, which are what --format takes. The list ends with NULL.
typedef struct md_format_list {
  const char *names[16];
} md_format_list;
md_format_list md_list_formats(void);

// What a recipe is called with: the image alone, or the image and a label, mask, second picture or target.
typedef enum md_call_shape {
  MD_CALL_IMAGE,
  MD_CALL_LABEL,
  MD_CALL_MASK,
  MD_CALL_PICTURE,
  MD_CALL_TARGET,
} md_call_shape;

typedef struct md_dataset md_dataset;
struct md_builder;

// Fills the builder from the Lua file at `path` or, with a `kind`, by the Lua format of that name. The
// runtime has no Lua, so whoever opens a data set brings this.
typedef void md_script_runner(struct md_builder *builder, const char *kind, const char *path);

// All zero asks for the defaults.
typedef struct md_dataset_options {
  const char *split;  // read only this one
  const char *images; // the folder of the pictures, where the annotations do not lead to it
  const char *masks;  // the masks' folder; or the name of such folders; or what the masks' names end with
  const char *kind;   // what to read it as, whatever else is there
  const char *mode;   // of the pictures: "auto", or one that md.read_image takes
  const char *range;  // their black and white, as "0,4095"
  md_script_runner *run_script;
} md_dataset_options;

typedef struct md_class {
  int64_t label; // as in samples
  const char *name;
  const char *id;    // COCO: as JSON
  const char *extra; // see index.h
  int joint_count;
} md_class;

// What a split is for, as its name tells.
typedef enum md_split_role {
  MD_SPLIT_UNKNOWN,
  MD_SPLIT_TRAINING,
  MD_SPLIT_VALIDATION,
  MD_SPLIT_TEST,
} md_split_role;

md_split_role md_split_role_of(const char *name);

// The samples of a split follow one another.
typedef struct md_dataset_split {
  const char *name; // "" stands for samples in none
  md_split_role role;
  int64_t first;
  int64_t length;
  const char *file;  // COCO: the name of its annotation file, if that tells the split; else ""
  const char *extra; // see index.h
  bool has_info;     // `extra` holds more than what the writer puts there by default
} md_dataset_split;

typedef enum md_severity {
  MD_WARNING, // it was repaired or left out; the samples can be used
  MD_ERROR,   // a sample or an annotation cannot be used
} md_severity;

typedef struct md_problem {
  md_severity severity;
  int64_t sample;      // -1 if it belongs to none, as an annotation of an unknown picture
  const char *kind;    // a fixed phrase that problems can be counted by, such as "clipped coordinates"
  const char *message; // the file, the line or id, and the cause
  // It is about the data set as a whole, so loaders pass the warning on, and no policy skips the error.
  bool is_of_layout;
} md_problem;

// The kind of the one such error that does not concern those who read another split.
#define MD_UNREAD_SPLITS "splits not read"

typedef struct md_dataset_facts {
  const char *kind;   // the name of its format
  const char *reason; // why it is taken for that, as a clause
  md_call_shape shape;
  const char *written_as; // the format of its outputs, unless another is asked for
  const char *root;       // the folder that holds the data set
  int64_t length;
  int channels;            // of every picture; 0 if each is given as it is stored
  const char *dtype;       // likewise, or NULL
  uint64_t fingerprint;    // of the samples' names and labels, not of their pixels
  const md_class *classes; // by rising label
  int class_count;
  const md_dataset_split *splits; // at least one
  int split_count;
  bool has_outside_labels;        // a folder of pictures was named, and these lie around it
  bool has_binary_masks;          // its files hold only 0 and 255, which samples have as 0 and 1
  int joint_count;                // key points of each object
  const char *const *joint_names; // NULL where the data set gives none
  const int32_t *skeleton;        // pairs of joints, from 0, that a limb joins
  int limb_count;
  const int32_t *flip_pairs; // pairs of joints, from 0, that swap in a mirror; samples' key points carry them
  int flip_pair_count;
  // What was found while opening, in a fixed order. A sample with an error fails in md_dataset_sample; the
  // caller must act on errors that belong to no sample.
  md_problem *problems;
  int64_t problem_count;
} md_dataset_facts;

typedef struct md_dataset_item {
  const char *path; // of the picture; inside a shard, "train-000.tar/0001.jpg"
  const md_dataset_split *split;
} md_dataset_item;

// Tells the kind from what is at `path`. `options` may be NULL. It fails only if nothing can be read: what
// is wrong with one sample is that sample's error.
md_status md_dataset_open(md_context *context, const char *path, const md_dataset_options *options,
                          md_dataset **out);
// These give a view, which retains the data sets that hold its samples. It has one split, and cannot be
// written. `indices` may repeat. The classes stay as they are.
md_status md_dataset_subset(md_context *context, md_dataset *dataset, const int64_t *indices, int64_t count,
                            md_dataset **out);
// The samples of each in turn, with the classes merged by name. Fails if they are of different kinds, if
// their labels contradict each other, or if one has several splits.
md_status md_dataset_join(md_context *context, md_dataset *const *datasets, int64_t count, md_dataset **out);
md_dataset *md_dataset_retain(md_dataset *dataset);
void md_dataset_release(md_dataset *dataset);

const md_dataset_facts *md_dataset_describe(const md_dataset *dataset);
// The joint that takes this one's place in a mirror.
int md_mirrored_joint(const md_dataset_facts *facts, int joint);
md_dataset_item md_dataset_item_at(const md_dataset *dataset, int64_t index);
// The file of a sample's picture or mask if the data set holds it in memory, or else NULL.
const void *md_dataset_held_file(const md_dataset *dataset, int64_t index, bool of_mask, size_t *size);
// A tensor with a row for each sample: its class, or -1 if it has none; or its plain label. Nil if whole
// pictures have no labels.
md_status md_dataset_labels(md_context *context, const md_dataset *dataset, md_value *out);
// Fails with the first error that `is_of_layout`. MD_UNREAD_SPLITS count only for one who `needs_all` splits.
md_status md_check_layout(md_context *context, const md_dataset *dataset, bool needs_all);

// The values of the call for one sample, as a list. The image is decoded when its pixels are first read.
// `picture` is NULL, or stands for what md_dataset_picture gives (from a cache), and spares reading the file.
// A broken sample gives MD_ERROR_FORMAT, MD_ERROR_IO or MD_ERROR_LIMIT, with the file, place and cause.
md_status md_dataset_sample(md_context *context, const md_dataset *dataset, int64_t index,
                            const md_tensor *picture, md_value *out);
// The sample's image alone: in the data set's form, turned as its annotations need, and not yet decoded.
// With `fast`, a large reduction of it decodes a JPEG at a smaller scale, which changes pixels.
md_status md_dataset_picture(md_context *context, const md_dataset *dataset, int64_t index, bool fast,
                             md_tensor *out);

#endif
