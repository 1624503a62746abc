// Data sets that are given as records: for each sample a table with its picture and whatever is known of it.
// docs/own-datasets.md describes the tables. Lua files give them, and so do the formats that are written in
// Lua.
//
// intake.c puts records into the index, with objects.c for their objects, columns.c for a `target`, and
// labels.c for labels that are no classes. What a record has beyond the usual labels are its fields and
// further pictures: fields.c stores them, and hands them to the recipe. extras.c finds them again in the
// recipe's result, and write.c is the format that holds them all.
#ifndef MD_DATA_RECORDS_H
#define MD_DATA_RECORDS_H

#include "runtime/data/format.h"
#include "runtime/text/json_value.h"
#include "runtime/text/json_writer.h"

// ---- Reading

// Fills a builder with records. Between begin and finish nothing else may add samples or classes.
typedef struct md_intake {
  md_builder *builder;
  const char *name; // of what gives the records, for messages
  const char *root;
  md_name_map classes; // from the names in the list of classes to their positions
  md_name_map splits;  // from names to positions
  md_names split_names;
  bool has_named_labels;  // some label is no number
  bool has_stated_labels; // `classes` gives each name its label
  bool has_masks;
  bool counts_rows; // messages say "row 0" of the first record, as a host counts
  md_box_format box_format;
  const md_packed *flip_pairs; // joints from 1; may be NULL
} md_intake;

// `description` has `classes`, `joints` and the like. Relative paths start at `root`.
md_intake md_intake_begin(md_builder *builder, const char *name, const char *root,
                          const md_value *description);
// Records may come in any order of splits. What is wrong with one becomes its sample's error.
void md_intake_add(md_intake *intake, const md_value *record);
// Numbers the classes, tells the shape of the call, and leaves the samples of the split that is wanted.
void md_intake_finish(md_intake *intake);

// The same for records that a program has in memory, in place of md_dataset_open. After md_intake_open has
// succeeded, md_intake_close or md_build_abandon must be called. `builder` must stay where it is until then.
md_status md_intake_open(md_context *context, const md_dataset_options *options, const char *root,
                         const md_value *description, md_builder *builder, md_intake *out);
md_status md_intake_close(md_intake *intake, md_dataset **out);

// Runs a Lua file (`kind` is "lua"), or reads `path` by the Lua format of that name.
void md_read_script(md_builder *builder, const char *kind, const char *path);

// Gives an object to the current sample, unless it is broken, which is reported. `label` is its class.
void md_read_record_object(md_builder *builder, const md_value *given, int64_t label);
// Gathers the numbers of a list, or of lists within it, in the builder. False at anything else.
bool md_gather_numbers(md_builder *builder, const md_value *list);
// Gives `record` with its `target`, which has the objects column by column, as `objects` and `fields`. The
// result lives in `memory` and refers to `record`, so it is not released. Typed boxes set the builder's
// `box_format`.
md_value md_spread_target(md_builder *builder, md_arena *memory, const md_value *record);
// Keeps a number or a vector as the current sample's label, or reports what is wrong with it.
bool md_read_plain_label(md_builder *builder, const md_value *given);
// Two whole numbers above 0.
bool md_value_size(const md_value *given, md_size *out);

// These keep the entries of `table` that are not among `known` (with spaces between), and all of its table
// `fields`. The first is for the current sample, and the second is called once for each object.
void md_build_sample_fields(md_builder *builder, const md_value *table, const char *known);
void md_build_object_fields(md_builder *builder, md_object *object, const md_value *table, const char *known);
void md_build_further_picture(md_builder *builder, const char *name, md_source_file file);

// ---- Making a sample

// `slot` is as for md_value_set_tensor.
md_status md_put_label(md_context *context, const md_dataset *dataset, const md_sample *sample,
                       md_value *slot);
md_status md_read_further_picture(md_context *context, const md_further_picture *picture, md_value *slot);
// Adds the sample's label, further pictures and fields, and those of its objects.
md_status md_add_fields(md_context *context, const md_dataset *dataset, const md_sample *sample,
                        md_value *target);
// Sets to 1 the pixels of each object's plane that have its `instance` in the sample's picture of instances.
md_status md_paint_instance_ids(md_context *context, const md_dataset *dataset, const md_sample *sample,
                                md_size size, uint8_t *planes);

// ---- Writing

// The name of a field in the data set: without "per_image_" or "per_instance_".
const char *md_bare_field_name(const char *name);

typedef enum md_extra_kind { MD_EXTRA_FIELD, MD_EXTRA_COLUMN, MD_EXTRA_PICTURE } md_extra_kind;

// A value of a result that is neither its image nor one of its labels.
typedef struct md_extra {
  md_extra_kind kind; // a column has a row for each object
  char name[128];
  const md_value *value;
  md_tensor numbers; // if it is a tensor and no picture: dense, as int64, float64 or bool
} md_extra;

// Fills in the output's `extras`, and notes the loss of what no file can hold. Close them also after a
// failure.
md_status md_extras_open(md_output *output);
void md_extras_close(md_output *output);
// Adds a field's value, or the one that a column has for the object. `object` is NULL for a field.
void md_extra_add_json(md_string *json, const md_extra *extra, const md_result_object *object);
// Writes the fields, or the columns of `object`, as members. A name among `reserved` gets "source_" before
// it.
void md_put_extras(md_json_writer *json, const md_output *output, const md_result_object *object,
                   const char *reserved);
// The extension of the file for a further picture, and storing it.
const char *md_extra_extension(const md_output *output, const md_extra *extra);
md_status md_store_extra_picture(const md_output *output, const md_extra *extra, const char *path);

#endif
