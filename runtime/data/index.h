// What an open data set holds. Every format is read into this one compact form.
//
// An `extra` is the fields that moondog does not know, as text in the source format's own syntax. Only a
// writer of that format can put them back. `parts` are those of them that hold coordinates, which are true
// only while nothing has moved. No string is NULL unless it says so.
#ifndef MD_DATA_INDEX_H
#define MD_DATA_INDEX_H

#include "runtime/codec/image.h"
#include "runtime/core/arena.h"
#include "runtime/data/footprint.h"
#include "runtime/ops/picture_forms.h"
#include "runtime/text/text.h"

#include <string.h>

enum { MD_MOST_JOINTS = 4096, MD_MOST_UNNAMED_CLASSES = 65536 };

// Coordinates are in pixels, or in fractions of the picture where the data set is `normalized`.
typedef struct md_object {
  int64_t label;
  double box[4];            // XYXY
  const md_packed *corners; // of a rotated box, as x0, y0 ... x3, y3, maybe off the picture; may be NULL
  const md_packed *outline; // for each ring its number of vertices, then x0, y0, x1, y1 ...; may be NULL
  const md_packed *runs;    // a mask: its height and width, then COCO's run lengths; may be NULL
  const md_packed *points;  // x, y and visibility of each joint; may be NULL
  const char *id;           // COCO: as JSON; "" for none
  const char *extra;
  const char *parts;
  const char *fields; // of a record, as a JSON object; may be NULL
  int64_t sample;
  float area;
  int32_t instance; // its value in the picture of instances
  bool crowd;
  bool difficult;
} md_object;

// A file, a member of a tar shard, or bytes in memory.
typedef struct md_source_file {
  const char *path;    // NULL for none; inside a shard, "train-000.tar/0001.jpg"
  const char *archive; // NULL for a plain file
  int64_t offset;
  int64_t size;
  const void *bytes; // the file itself, if it is held in memory; `path` then only names it
} md_source_file;

typedef struct md_further_picture {
  const char *name;
  md_source_file file;
} md_further_picture;

// A field of the objects.
typedef struct md_column {
  const char *name;
  md_dtype dtype; // that holds all of its values; MD_DTYPE_COUNT unless they are numbers
  int64_t width;  // of each value if it is a list, else 0
  int64_t filled; // how many objects have it
} md_column;

typedef struct md_sample {
  md_source_file picture;
  md_source_file mask;
  const char *instances; // the path of the picture of instances, or NULL
  const char *name;      // relative to its split or class, with its extension; outputs are named after it
  const char *id;        // COCO: as JSON; "" for none
  const char *extra;
  const char *parts;
  const char *attributes;        // VOC: of <annotation>, as XML
  const char *error;             // the first of its errors, or NULL
  const md_source_file *members; // WebDataset: those that moondog does not know
  const char *fields;            // of a record, as a JSON object; may be NULL
  md_further_picture *pictures;
  int picture_count;
  int member_count;
  int split;
  int32_t instance_count; // VOC: the objects in its file, those that were left out included
  uint32_t lists;         // VOC: a bit for each of the image sets that name it
  md_size size;           // as annotated; 0 x 0 if it is not
  bool has_label;         // of a record
  int64_t label;
  const md_packed *plain_label; // in place of `label`, where the data set `has_plain_labels`
  int64_t first_object;
  int64_t object_count;
} md_sample;

typedef struct md_format md_format;

// A data set whose samples a view has. `reading` is a shallow copy of it that gives the view's fields and
// labels.
typedef struct md_view_part {
  md_dataset *source; // which is no view
  md_dataset *reading;
} md_view_part;

typedef struct md_pick {
  int64_t part;
  int64_t index; // in that part
} md_pick;

struct md_dataset {
  atomic_int references;
  md_dataset_facts facts;
  const md_format *format;
  md_arena_chunk *memory; // holds all that is pointed to
  md_sample *samples;     // split by split
  md_object **objects;    // sample by sample
  int64_t object_count;
  md_class *classes;
  md_dataset_split *splits;
  md_names inputs[MD_INPUT_KINDS]; // besides the samples' own files
  md_names other_splits;           // those that the option `split` left out
  md_dataset_options options;      // as given, without `split`
  md_names lists;                  // VOC: the image sets, as "Main/train"
  const char *extra;               // YOLO: all of data.yaml
  md_picture_form pictures;
  md_palette colors;      // of the classes, where masks are RGB pictures; count 0 if the data set gives none
  int point_columns;      // YOLO: 2 or 3
  int stored_background;  // the background's value in mask files. Samples have it as 0, and the values below
                          // it raised by 1
  bool has_implied_class; // its last, which binary masks have and no file names
  bool has_masks_dir;     // YOLO: class masks lie beside the labels, or in their place
  bool normalized;
  bool has_class_list; // without one, any label that occurs becomes a class
  bool has_outlines;
  bool has_runs;
  bool has_rotated_boxes;
  bool has_rotation_attributes; // as CVAT writes them, in COCO or VOC
  bool has_coco_fields;         // it was read from COCO's JSON, so it has areas, crowds and JSON `extra`s
  bool has_difficult;

  // What only records have: see records/records.h.
  md_names picture_names;  // of the further pictures
  md_name_map field_names; // of the samples' fields
  md_column *columns;
  md_name_map column_positions;
  int column_count;
  int64_t column_rows; // how many objects were read
  bool has_labels;     // classes of whole pictures
  bool has_crowds;
  bool has_instance_ids; // its pictures of instances hold the objects' ids, not their positions as in VOC
  bool lacks_objects;    // so its targets have no boxes
  bool has_plain_labels; // they are numbers or vectors, and no classes
  int64_t label_width;   // of those vectors; 0 for numbers
  bool has_free_labels;  // its classes were given by name, so a join may number them otherwise

  // What only views have: see views.c. They have no `samples` and no `objects`.
  md_view_part *parts;
  int64_t part_count;
  md_pick *picks; // one for each sample

  // What only the `reading` of a view's part has.
  const int64_t *new_labels; // by the position of the class; NULL where they stay
  bool lacks_areas;          // it gives COCO's fields because another part has them
};

// Whether its targets hold more than objects and a class mask.
static inline bool md_has_fields(const md_dataset *dataset) {
  return dataset->field_names.count > 0 || dataset->column_count > 0 || dataset->picture_names.count > 0 ||
         (dataset->has_labels && dataset->facts.shape == MD_CALL_TARGET);
}

// An id without its quotes, if it has any.
static inline md_span md_id_text(const char *id) {
  return *id == '"' ? (md_span){id + 1, strlen(id) - 2} : (md_span){id, strlen(id)};
}

static inline int64_t md_label_of_stored(const md_dataset *dataset, int64_t value) {
  return value == dataset->stored_background ? 0 : value + (value >= 0 && value < dataset->stored_background);
}

static inline void md_move_color_first(md_palette *palette, int position) {
  uint8_t color[3];
  memcpy(color, palette->colors[position], sizeof color);
  memmove(palette->colors + 1, palette->colors, (size_t)position * sizeof color);
  memcpy(palette->colors, color, sizeof color);
}

// By label, for qsort and bsearch.
int md_compare_classes(const void *a, const void *b);
// -1 if no class has that label.
int md_class_position(const md_dataset *dataset, int64_t label);
// The label that recipes get for one of the index.
int64_t md_given_label(const md_dataset *dataset, int64_t label);
// Gives the data set that holds a sample, and changes `index` to its place there. Only for a view is that
// another.
const md_dataset *md_holder_of(const md_dataset *dataset, int64_t *index);

md_status md_source_read(md_context *context, const md_source_file *file, md_buffer **out);
md_status md_source_probe(md_context *context, const md_source_file *file, md_image_info *out);
// Reads a mask file. An RGB one is read by the colours of the classes, or else by VOC's. `palette` may be
// NULL.
md_status md_source_read_mask(md_context *context, const md_dataset *dataset, const md_source_file *file,
                              bool of_classes, md_palette *palette, md_tensor *out);

#endif
