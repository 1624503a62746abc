// What the fields of a sample mean. Transforms, batches, writers and previews all ask md_classify, so that
// they agree. Types decide first, then names (names.h). A length alone decides nothing.
//
// The classifier reads a flat list of a sample's fields, each table before what is in it. md_fields_open
// makes that list from an md_value, and bindings/lua/sample_fields.c from Lua's tables. A list of plain
// numbers or strings is one field, and its elements are none.
#ifndef MD_SAMPLE_FIELDS_H
#define MD_SAMPLE_FIELDS_H

#include "runtime/core/value.h"
#include "runtime/sample/names.h"

typedef enum md_role {
  MD_ROLE_OPAQUE,      // nothing is known, or it is a table of further fields: it is passed on as it is
  MD_ROLE_PICTURE,     // an image or a video
  MD_ROLE_DENSE_MAP,   // has a value for each pixel of a picture: a class mask, a depth map
  MD_ROLE_PER_OBJECT,  // has a row for each object, and is filtered, joined and padded with them
  MD_ROLE_PER_PICTURE, // describes the whole picture
} md_role;

typedef enum md_field_form {
  MD_FIELD_NUMBER, // or a boolean
  MD_FIELD_TEXT,   // or any other single value
  MD_FIELD_TENSOR,
  MD_FIELD_NUMBERS, // a list of numbers or booleans, or an empty table
  MD_FIELD_LIST,    // any other list
  MD_FIELD_TABLE,
} md_field_form;

typedef struct md_field {
  // Given; all else starts as zero.
  int parent;       // the position of the table that it is in; -1 for the list of the call's values
  const char *name; // its key, or "" if that is no string
  int64_t index;    // its key if that is an integer, else 0
  md_field_form form;
  int64_t length;          // of a list
  const md_tensor *tensor; // or NULL
  const md_value *value;   // set by md_fields_open alone

  // Found.
  md_role role;
  md_type type;       // the one that it has or stands for; MD_TENSOR if neither
  bool is_untyped;    // it lies on the picture, but has no built-in type that would move it
  bool fits_picture;  // its last two sizes are those of a picture
  bool is_labels;     // it holds the classes of the objects or of the picture; at most one in a table does
  bool holds_classes; // perhaps as a second set of labels
  bool is_undecided;  // opaque, and stands where it may well have a row for each object
  bool holds_objects; // a table with boxes, masks of objects or the like directly in it

  // The classifier's notes.
  md_name_kind name_kind;
  bool holds_typed;  // a table with a picture or typed labels somewhere in it
  bool is_metadata;  // it is in a table that describes the whole picture
  int labels_inside; // the position of a table's likeliest labels, or 0
} md_field;

// `fields[0]` is the list of the call's values. With `has_objects` the sample is taken to be about objects
// even if it has no boxes or the like.
void md_classify(md_field *fields, int count, bool has_objects);
// The labels beside the objects, or else the likeliest, or NULL.
const md_field *md_find_labels(const md_field *fields, int count);

// Whether the tensor has a row for each object, by its type alone.
static inline bool md_has_object_rows(const md_tensor *tensor) {
  md_type type = tensor->meta.type;
  if (!md_type_has(type, MD_TRAIT_PER_OBJECT)) return false;
  return !md_type_has(type, MD_TRAIT_MAP) || (tensor->ndim > 2 && !tensor->meta.semantic);
}

// The type that a field's name stands for, if it says that the field lies on the picture; else MD_TENSOR.
md_type md_type_by_name(const char *name);

// The end of a message about an undecided field.
#define MD_HOW_TO_MARK                                                                                       \
  "If it has a row for each object, wrap it in md.PerInstance or start its name with \"per_instance_\". "    \
  "If it describes the whole picture, wrap it in md.PerImage or start its name with \"per_image_\""

typedef struct md_fields {
  md_field *all;
  int count;
} md_fields;

// Lists and classifies the fields of a call's values, which must outlive them. Needs no closing if it fails.
md_status md_fields_open(md_context *context, const md_value *call, md_fields *out);
void md_fields_close(md_fields *fields);
// The length of a list or of a tensor's first dimension, or the number of objects that have polygons; else 1.
int64_t md_value_rows(const md_value *value);
md_field_form md_value_form(const md_value *value);

#endif
