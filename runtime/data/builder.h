// What the readers fill the index through. A failure that ends the opening is kept in `status`; after it all
// calls do nothing, so a reader checks md_build_goes_on once for each file or element.
#ifndef MD_DATA_BUILDER_H
#define MD_DATA_BUILDER_H

#include "runtime/data/index.h"
#include "runtime/text/paths.h"
#include "runtime/text/text.h"

// How far a fraction of the picture's side may stick out through rounding alone, to four decimals.
#define MD_FRACTION_ROUNDING 1e-4

// What is being read, for messages: "labels/a.txt:3", "instances.json: annotation 7".
typedef struct md_place {
  const char *file;
  int64_t line;     // 0 for none
  const char *noun; // NULL for none
  const char *id;   // NULL or "" if it is known only by its position
  int64_t position;
  int64_t sample; // the current sample, which gets objects and problems; -1 for none
} md_place;

typedef struct md_builder {
  md_context *context;
  md_status status;
  md_dataset_options options;
  md_dataset *dataset;
  md_arena kept;    // for what the data set points to
  md_arena scratch; // for all else, and for the data set's arrays while they grow
  md_place place;
  md_name_map labels;   // from a label's digits to the position of its class
  md_names mentioned;   // classes that are known only by name so far
  md_name_map mentions; // from such a name to its position
  md_buffer *file;      // the last that md_build_load_text or md_build_peek read
  double *numbers;      // gathered by md_build_add_number
  size_t number_count;
  md_names held_out, held_out_splits; // see md_note_held_out
  bool drops_class_masks;             // of samples that were read and dropped, which are not black and white
  bool has_bare_objects;              // with a box, and no outline or mask
  md_box_format box_format;           // of the record that is being read
  // YOLO: what data.yaml and the rows so far tell about rows of four corners
  bool must_be_rotated, cannot_be_rotated, has_slanted_rectangle;
} md_builder;

// `options` may be NULL. After a success, md_build_finish must be called.
md_status md_build_begin(md_context *context, const md_dataset_options *options, md_builder *builder);
// Releases the builder, and gives the data set or the failure.
md_status md_build_finish(md_builder *builder, md_dataset **out);

// Releases the builder and all that it has read.
void md_build_abandon(md_builder *builder);
// Forgets all that it has read, and any failure.
void md_build_restart(md_builder *builder, md_dataset_options options);

// False after a failure. It also polls for an interruption.
bool md_build_goes_on(md_builder *builder);
// Keeps `status` unless it is MD_OK, and tells whether all is still well.
bool md_build_check(md_builder *builder, md_status status);
// Ends the opening, with a message after the place.
void md_build_fail(md_builder *builder, const char *format, ...) MD_PRINTF(2);

// Notes a problem and carries on. `kind` is a string constant. The message comes after the place. Gives
// false, for the reader to return.
bool md_build_problem(md_builder *builder, md_severity severity, const char *kind, const char *format, ...)
    MD_PRINTF(4);
#define md_build_warning(builder, ...) md_build_problem(builder, MD_WARNING, __VA_ARGS__)
#define md_build_error(builder, ...) md_build_problem(builder, MD_ERROR, __VA_ARGS__)
// The same for a problem that `is_of_layout`.
void md_build_layout_problem(md_builder *builder, md_severity severity, const char *kind, const char *format,
                             ...) MD_PRINTF(4);
#define md_build_layout_warning(builder, ...) md_build_layout_problem(builder, MD_WARNING, __VA_ARGS__)
#define md_build_layout_error(builder, ...) md_build_layout_problem(builder, MD_ERROR, __VA_ARGS__)
// Makes the context's message an error of the current sample, unless `status` is one that ends the opening.
void md_build_blame(md_builder *builder, const char *kind, md_status status);

static inline void md_build_at(md_builder *builder, const char *file, int64_t sample) {
  builder->place = (md_place){file, .sample = sample};
}
// For a problem of no sample. The path is copied.
void md_build_at_file(md_builder *builder, const char *path);
static inline const char *md_build_keep(md_builder *builder, const char *text) {
  return md_arena_text(&builder->kept, text);
}

// A text file, as by md_build_read_text, or a file's first `size` bytes. The result holds until the next call
// of either. A failure ends the opening, and gives no bytes.
md_span md_build_load_text(md_builder *builder, const char *path);
md_span md_build_peek(md_builder *builder, const char *path, size_t size);

void md_build_set_shape(md_builder *builder, md_call_shape shape, const char *root);
// Notes a file or folder of the data set, for md_dataset_visit_inputs.
void md_build_input(md_builder *builder, md_input_kind kind, const char *path);
// As md_text_read, and notes the file.
md_status md_build_read_text(md_builder *builder, const char *path, md_buffer **out);
// Later samples belong to this split. Gives false if it is not wanted.
bool md_build_split(md_builder *builder, const char *name);
// Adds a sample and makes it the current one. The pointer holds until the next is added; NULL on failure.
md_sample *md_build_sample(md_builder *builder, const char *picture, const char *name);
// Gives the class with that label, which is added unless there is one; NULL on failure. Without a name, it is
// called by its digits.
md_class *md_build_class(md_builder *builder, int64_t label, const char *name);
bool md_build_has_class(const md_builder *builder, int64_t label);
// A class's name with plain spaces for its no-break ones, which look the same and would make it another
// class.
const char *md_build_plain_name(md_builder *builder, const char *name);
// Gives a name's position in `mentioned`, which serves as its label until the reader numbers the classes.
int64_t md_build_mention(md_builder *builder, const char *name);
// `mirror` gives each joint's partner in a horizontal flip, or the joint itself. False unless the pairs are
// mutual.
bool md_build_flip_pairs(md_builder *builder, const int32_t *mirror, int count);

void md_build_add_number(md_builder *builder, double value);
// Packs the numbers gathered so far, and starts afresh.
const md_packed *md_build_pack(md_builder *builder);

// An object without any fields; NULL on failure.
md_object *md_build_new_object(md_builder *builder);
// The XYXY box around an object's outline or mask, or else its visible points. False if it has none of them.
bool md_object_bounds(const md_object *object, double box[4]);
// Makes the object a rotated box: the least rectangle around four points, as x0, y0 ... x3, y3. They may lie
// off the picture. With one such object, all boxes of the data set come as rotated ones.
void md_build_corners(md_builder *builder, md_object *object, const double corners[8]);
// Turns the object's box, which is in pixels, clockwise about its centre, as CVAT's "rotation" says.
void md_build_turn(md_builder *builder, md_object *object, double degrees);
// Gives the object to the current sample. An upright box is clipped; one that covers nothing is left out.
void md_build_object(md_builder *builder, md_object *object);

// Sets the form of the data set's pictures, once its samples are known.
void md_survey_pictures(md_builder *builder);

#endif
