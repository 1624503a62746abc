// What the fields of a sample mean. Transforms, batches, writers and previews all ask md_classify, so that
// they agree. Types decide first, then names (names.c). A length alone decides nothing.
//
// The classifier reads a flat list of a sample's fields. md_fields_open makes that list from an md_value, and
// bindings/lua/sample_fields.c from Lua's tables.
#ifndef MD_SAMPLE_FIELDS_H
#define MD_SAMPLE_FIELDS_H

#include "runtime/core/value.h"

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
  // Given.
  int parent;       // the position of the table that it is in, which comes before it; -1 for the call itself
  const char *name; // its key, or "" if that is no string
  md_field_form form;
  int64_t length;          // of a list
  const md_tensor *tensor; // or NULL
  const md_value *value;   // set by md_fields_open alone

  // Found.
  md_role role;
  md_type type;       // the one that it has, or that it stands for; MD_TENSOR if neither
  bool is_untyped;    // it lies on the picture, but has no type that would move it
  bool is_labels;     // it holds the classes of the objects or, where there are none, of the picture
  bool holds_ids;     // of classes or objects. 0 is one, so it is padded with -1
  bool is_undecided;  // opaque, and stands where it may well have a row for each object
  bool holds_objects; // a table, or the like, with a typed field of objects directly in it
} md_field;

// `fields[0]` is the list of the call's values.
void md_classify(md_field *fields, int count);

// Whether the tensor has a row for each object, by its type alone.
static inline bool md_has_object_rows(const md_tensor *tensor) {
  md_type type = tensor->meta.type;
  if (!md_type_has(type, MD_TRAIT_PER_OBJECT)) return false;
  return !md_type_has(type, MD_TRAIT_MAP) || (tensor->ndim > 2 && !tensor->meta.semantic);
}

#endif
