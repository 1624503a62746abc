// md_classify. It finds the pictures, then what lies on them, then the labels, and then what is left.
#include "runtime/core/names.h"
#include "runtime/sample/fields.h"

#include <string.h>

// Pictures of more sizes than this are the frames or crops of one sample, and the first stand for them all.
enum { MOST_SIZES = 8 };
// Up to this size, the last two dimensions are likelier those of a matrix than of pixels.
enum { MOST_COLUMNS = 4 };
enum { MOST_UNNAMED_BOXES = 1000 };

typedef struct sample {
  md_field *fields;
  int count;
  bool has_objects;
  const md_tensor *pictures[MOST_SIZES]; // one of each size
  int sizes;
} sample;

static bool is_list(const md_field *field) {
  return field->form == MD_FIELD_NUMBERS || field->form == MD_FIELD_LIST;
}

static bool has_rows(const md_field *field) {
  return field->tensor ? field->tensor->ndim > 0 : is_list(field);
}

static bool is_plain(const md_field *field) { return field->tensor && field->tensor->meta.type == MD_TENSOR; }

static int64_t size_from_end(const md_tensor *tensor, int place) {
  return tensor->shape[tensor->ndim - place];
}

static bool have_one_size(const md_tensor *a, const md_tensor *b) {
  return size_from_end(a, 1) == size_from_end(b, 1) && size_from_end(a, 2) == size_from_end(b, 2);
}

static md_type type_by_kind(md_name_kind kind) {
  switch (kind) {
  case MD_NAME_BOXES:
  case MD_NAME_OTHER_BOXES: return MD_BOXES;
  case MD_NAME_KEYPOINTS:
  case MD_NAME_POINTS: return MD_KEYPOINTS;
  case MD_NAME_POLYGONS: return MD_POLYGONS;
  case MD_NAME_OBJECT_MASKS:
  case MD_NAME_CLASS_MASK: return MD_MASK;
  case MD_NAME_VALUE_MAP: return MD_DENSE_MAP;
  case MD_NAME_FLOW: return MD_FLOW;
  default: return MD_TENSOR;
  }
}

md_type md_type_by_name(const char *name) { return type_by_kind(md_name_kind_of(name)); }

// Reads the names and the types. Tells whether there is a typed picture.
static bool read_types(sample *s) {
  bool has_picture = false;
  for (int i = 1; i < s->count; i++) {
    md_field *field = &s->fields[i], *parent = &s->fields[field->parent];
    field->name_kind = md_name_kind_of(field->name);
    field->is_metadata = parent->is_metadata || parent->name_kind == MD_NAME_PER_PICTURE;
    if (!field->tensor) continue;
    const md_meta *meta = &field->tensor->meta;
    field->type = meta->type == MD_TENSOR ? meta->stands_for : meta->type;
    has_picture |= md_type_has(meta->type, MD_TRAIT_PICTURE);
    if (md_type_has(meta->type, MD_TRAIT_PICTURE)) field->role = MD_ROLE_PICTURE;
    else if (md_type_has(meta->type, MD_TRAIT_MAP) &&
             (!md_has_object_rows(field->tensor) || field->name_kind == MD_NAME_CLASS_MASK))
      field->role = MD_ROLE_DENSE_MAP;
    else if (md_has_object_rows(field->tensor)) field->role = MD_ROLE_PER_OBJECT;
    else if (md_type_has(field->type, MD_TRAIT_PER_PICTURE)) field->role = MD_ROLE_PER_PICTURE;
  }
  return has_picture;
}

// The elements of a list, such as `masks = { a, b }`, go by its name.
static md_name_kind inherited_kind(const sample *s, const md_field *field) {
  const md_field *parent = &s->fields[field->parent];
  return field->tensor && is_list(parent) ? parent->name_kind : field->name_kind;
}

// A `label` of the picture's size, as in segmentation.
static bool is_label_map(const md_field *field, md_name_kind kind) {
  const md_tensor *tensor = field->tensor;
  return (kind == MD_NAME_LABELS || kind == MD_NAME_HAS_LABEL) && !md_dtype_is_float(tensor->dtype) &&
         (tensor->ndim == 2 || tensor->shape[tensor->ndim - 3] == 1);
}

// Normalize and arithmetic give plain tensors, so in a sample without a typed picture those are the pictures.
// What is likelier a map or a mask is one only if it `is_alone`.
static bool is_plain_picture(const sample *s, const md_field *field, bool is_alone) {
  if (!is_plain(field) || field->tensor->ndim < 3) return false;
  if (field->type != MD_TENSOR) return md_type_has(field->type, MD_TRAIT_PICTURE);
  md_name_kind kind = inherited_kind(s, field);
  if (kind == MD_NAME_VALUE_MAP || kind == MD_NAME_OTHER_MAP) return is_alone;
  if (type_by_kind(kind) != MD_TENSOR || kind == MD_NAME_PER_OBJECT || kind == MD_NAME_PER_PICTURE)
    return false;
  md_dtype dtype = field->tensor->dtype;
  bool holds_ids = (dtype == MD_INT64 || dtype == MD_BOOL) && size_from_end(field->tensor, 3) == 1;
  return is_alone || !(holds_ids || is_label_map(field, kind));
}

static void find_pictures(sample *s, bool has_typed_picture, bool takes_maps) {
  for (int i = 1; i < s->count; i++) {
    md_field *field = &s->fields[i];
    if (!has_typed_picture && is_plain_picture(s, field, takes_maps)) field->role = MD_ROLE_PICTURE;
    if (field->role != MD_ROLE_PICTURE) continue;
    if (field->type == MD_TENSOR) field->type = MD_IMAGE;
    bool is_new = s->sizes < MOST_SIZES && field->tensor->ndim >= 2;
    for (int known = 0; is_new && known < s->sizes; known++)
      is_new = !have_one_size(s->pictures[known], field->tensor);
    if (is_new) s->pictures[s->sizes++] = field->tensor;
  }
}

static bool fits_picture(const sample *s, const md_tensor *tensor) {
  for (int i = 0; tensor && tensor->ndim >= 2 && i < s->sizes; i++) {
    const md_tensor *picture = s->pictures[i];
    // Beside a batch of 32 pictures of 32 x 32, a matrix of 32 x 32 has a row for each.
    bool has_row_for_each = tensor->ndim == 2 && picture->ndim > 3 && picture->meta.type != MD_VIDEO &&
                            picture->shape[0] == tensor->shape[0];
    if (have_one_size(picture, tensor) && !has_row_for_each) return true;
  }
  return false;
}

// H x W x C, as other libraries lay out pictures and flow.
static bool fits_with_channels_last(const sample *s, const md_tensor *tensor) {
  for (int i = 0; tensor && tensor->ndim >= 3 && i < s->sizes; i++) {
    int64_t height = size_from_end(s->pictures[i], 2), width = size_from_end(s->pictures[i], 1);
    if (height > MOST_COLUMNS && width > MOST_COLUMNS && size_from_end(tensor, 1) <= MOST_COLUMNS &&
        size_from_end(tensor, 3) == height && size_from_end(tensor, 2) == width)
      return true;
  }
  return false;
}

// The other picture of a pair for super-resolution: as many channels, and 2 to 8 times larger or smaller.
static bool is_scaled_picture(const sample *s, const md_tensor *tensor) {
  for (int i = 0; tensor && tensor->ndim >= 3 && i < s->sizes; i++) {
    const md_tensor *small = s->pictures[i], *large = tensor;
    if (small->ndim != large->ndim || size_from_end(small, 3) != size_from_end(large, 3)) continue;
    if (size_from_end(small, 1) > size_from_end(large, 1)) small = tensor, large = s->pictures[i];
    int64_t height = size_from_end(small, 2), width = size_from_end(small, 1);
    if (height <= MOST_COLUMNS || width <= MOST_COLUMNS) continue;
    int64_t factor = size_from_end(large, 1) / width;
    if (factor <= 8 && size_from_end(large, 1) == factor * width &&
        size_from_end(large, 2) == factor * height)
      return true;
  }
  return false;
}

// How many values a table has, if all are single ones, as in { xmin = 5, ymin = 5, xmax = 20, ymax = 15 }.
static int64_t count_single_values(const sample *s, int table) {
  int64_t count = 0;
  for (int i = table + 1; i < s->count && s->fields[i].parent == table; i++, count++)
    if (s->fields[i].form != MD_FIELD_NUMBER && s->fields[i].form != MD_FIELD_TEXT) return 0;
  return count;
}

// The length of a tensor's or list's innermost rows, or 0. The tensors in a list speak for themselves.
static int64_t columns_of(const sample *s, int position) {
  const md_field *field = &s->fields[position];
  if (field->form == MD_FIELD_TABLE && type_by_kind(field->name_kind) == MD_BOXES)
    return count_single_values(s, position);
  if (!has_rows(field)) return 0;
  if (field->tensor) return size_from_end(field->tensor, 1);
  if (field->form == MD_FIELD_NUMBERS) return field->length;
  const md_field *first = position + 1 < s->count ? field + 1 : NULL;
  bool has_fields = first && first->parent == position;
  if (has_fields && is_list(first)) return columns_of(s, position + 1);
  // A row may end in the name of its class: { { 5, 5, 20, 15, "cat" } }.
  bool is_row = !*field->name && is_list(&s->fields[field->parent]);
  return is_row && !has_fields ? field->length : 0;
}

// Whether it is what its name says: `depth` may be a number for each object, and `points` a cloud in space.
static bool suits_name(const md_field *field, md_name_kind kind, int64_t columns) {
  switch (kind) {
  case MD_NAME_BOXES:
  case MD_NAME_OTHER_BOXES: return columns >= 4 && columns <= 8;
  case MD_NAME_KEYPOINTS:
  case MD_NAME_POLYGONS: return columns >= 2;
  case MD_NAME_POINTS: return columns == 2;
  default: break;
  }
  const md_tensor *tensor = field->tensor;
  bool is_plane =
      tensor && tensor->ndim >= 2 && columns > MOST_COLUMNS && size_from_end(tensor, 2) > MOST_COLUMNS;
  return kind >= MD_NAME_OBJECT_MASKS && (is_plane || field->fits_picture);
}

// Rows of four numbers right after a lone picture, as in (image, boxes, labels). A camera's matrix and a
// cloud of points have four columns too.
static bool are_unnamed_boxes(const sample *s, int position) {
  const md_field *field = &s->fields[position];
  if (field->parent != 0 || field->index != 2 || s->fields[1].role != MD_ROLE_PICTURE ||
      s->fields[1].tensor->ndim != 3 || columns_of(s, position) != 4)
    return false;
  if (!field->tensor) return field->form == MD_FIELD_LIST;
  int64_t rows = field->tensor->shape[0];
  bool may_be_matrix = md_dtype_is_float(field->tensor->dtype) && (rows == 3 || rows == 4);
  return is_plain(field) && field->tensor->ndim == 2 && field->tensor->dtype != MD_BOOL && !may_be_matrix &&
         rows <= MOST_UNNAMED_BOXES && !field->fits_picture;
}

// Of a field that stands for boxes, masks or the like.
static md_role role_of_untyped(const md_field *field, md_name_kind kind) {
  const md_tensor *tensor = field->tensor;
  int depth = tensor ? tensor->ndim : field->form == MD_FIELD_LIST ? 2 : 1;
  bool was_typed = tensor && tensor->meta.stands_for != MD_TENSOR;
  if (md_type_has(field->type, MD_TRAIT_COORDINATES)) {
    bool has_object_rows = was_typed || (kind == MD_NAME_BOXES && depth >= 2) ||
                           (kind == MD_NAME_KEYPOINTS && depth >= 3) ||
                           (kind == MD_NAME_POLYGONS && depth >= 2);
    return has_object_rows ? MD_ROLE_PER_OBJECT : MD_ROLE_OPAQUE;
  }
  bool are_objects = was_typed
                         ? field->type == MD_MASK && !tensor->meta.semantic && kind != MD_NAME_CLASS_MASK
                         : kind == MD_NAME_OBJECT_MASKS;
  return are_objects && depth >= 3 ? MD_ROLE_PER_OBJECT : MD_ROLE_DENSE_MAP;
}

// Finds what lies on the picture without a type that says so.
static void find_untyped(const sample *s, int position) {
  md_field *field = &s->fields[position];
  md_name_kind kind = inherited_kind(s, field);
  field->fits_picture = fits_picture(s, field->tensor);
  if (field->role != MD_ROLE_OPAQUE || field->is_metadata) return;
  if (kind == MD_NAME_PER_PICTURE || field->type == MD_PER_INSTANCE) return;
  if (!md_type_has(field->type, MD_TRAIT_SPATIAL)) {
    if (are_unnamed_boxes(s, position)) kind = MD_NAME_OTHER_BOXES;
    bool is_named = kind >= MD_NAME_BOXES && suits_name(field, kind, columns_of(s, position));
    if (!is_named && !field->fits_picture && !is_scaled_picture(s, field->tensor) &&
        !fits_with_channels_last(s, field->tensor))
      return;
    if (field->type == MD_TENSOR)
      field->type = is_named                                           ? type_by_kind(kind)
                    : field->fits_picture && is_label_map(field, kind) ? MD_MASK
                                                                       : MD_TENSOR;
  }
  field->role = md_type_has(field->type, MD_TRAIT_PICTURE) ? MD_ROLE_PICTURE : role_of_untyped(field, kind);
  bool is_empty = field->tensor && md_tensor_count(field->tensor) == 0;
  field->is_untyped = !(is_empty && md_type_has(field->type, MD_TRAIT_COORDINATES));
}

// Tells the tables around a field what is in them.
static void note_contents(sample *s, const md_field *field) {
  if (field->role == MD_ROLE_PER_OBJECT) s->fields[field->parent].holds_objects = s->has_objects = true;
  if (field->role == MD_ROLE_OPAQUE || field->role == MD_ROLE_PER_PICTURE) return;
  for (int table = field->parent; table >= 0 && !s->fields[table].holds_typed;
       table = s->fields[table].parent)
    s->fields[table].holds_typed = true;
}

// 0 if the field cannot be the labels, and else the lower the likelier.
static int rank_as_labels(const md_field *field) {
  md_name_kind kind = field->name_kind;
  bool is_placed = field->is_untyped || field->holds_typed || md_type_has(field->type, MD_TRAIT_SPATIAL);
  if (kind > MD_NAME_PICTURE_LABEL || is_placed || field->form == MD_FIELD_TABLE) return 0;
  if (kind == MD_NAME_CLASSES && field->form == MD_FIELD_LIST) return 0; // the names of all classes
  if (kind != MD_NAME_UNKNOWN && field->form == MD_FIELD_TEXT)
    return md_same_name(field->name, "label") ? INT8_MAX : 0;
  bool is_of_picture = !has_rows(field) || field->role == MD_ROLE_PER_PICTURE;
  return kind == MD_NAME_UNKNOWN ? 0 : (int)kind + (is_of_picture ? MD_NAME_PICTURE_LABEL : 0);
}

// The second value of a call, or of its only value, as in (image, label).
static bool is_second_value(const sample *s, const md_field *field) {
  bool is_in_call = field->parent == 0 || (field->parent == 1 && s->fields[0].length == 1);
  bool is_single = field->form == MD_FIELD_NUMBER || field->form == MD_FIELD_TEXT;
  return field->index == 2 && is_in_call && !field->is_untyped &&
         (is_single || (field->tensor && (field->type == MD_TENSOR || field->type == MD_PER_INSTANCE ||
                                          field->type == MD_PER_IMAGE)));
}

// Tells whether there are any.
static bool find_labels(const sample *s) {
  for (int i = 1; i < s->count; i++) {
    int rank = rank_as_labels(&s->fields[i]), *best = &s->fields[s->fields[i].parent].labels_inside;
    const md_field *rival = &s->fields[*best];
    // The order of a Lua table's keys must not decide.
    if (rank > 0 && (*best == 0 || rank < rank_as_labels(rival) ||
                     (rank == rank_as_labels(rival) && strcmp(s->fields[i].name, rival->name) < 0)))
      *best = i;
  }
  bool has_any = false;
  for (int i = 0; i < s->count; i++)
    if (s->fields[i].labels_inside) has_any = s->fields[s->fields[i].labels_inside].is_labels = true;
  for (int i = 1; i < s->count && !has_any; i++)
    if (is_second_value(s, &s->fields[i])) has_any = s->fields[i].is_labels = true;
  return has_any;
}

// In the table of the objects, or in one of named fields within it.
static bool is_beside_objects(const sample *s, const md_field *field) {
  const md_field *table = &s->fields[field->parent];
  return table->holds_objects ||
         (table->form == MD_FIELD_TABLE && table->parent >= 0 && is_beside_objects(s, table));
}

static void classify_rest(const sample *s, md_field *field) {
  md_name_kind kind = field->name_kind;
  if (field->role != MD_ROLE_OPAQUE || field->form == MD_FIELD_TABLE) return;
  bool names_objects = kind == MD_NAME_LABELS || kind == MD_NAME_OBJECT_CLASSES || kind == MD_NAME_PER_OBJECT;
  bool is_list_of_masks = kind == MD_NAME_OBJECT_MASKS && field->holds_typed && !field->holds_objects;
  if (field->holds_typed && !is_list_of_masks) return;
  if (has_rows(field) && s->has_objects &&
      (names_objects || is_list_of_masks || field->type == MD_PER_INSTANCE))
    field->role = MD_ROLE_PER_OBJECT;
  else if (kind == MD_NAME_PER_PICTURE || kind == MD_NAME_PICTURE_LABEL || field->is_metadata ||
           (field->is_labels && !(has_rows(field) && s->has_objects)))
    field->role = MD_ROLE_PER_PICTURE;
  else field->is_undecided = has_rows(field) && is_beside_objects(s, field);
}

// Where no field is known as the labels, any vector of whole numbers that has no known name may be they.
static bool holds_classes(const md_field *field, bool sample_has_labels) {
  md_name_kind kind = field->name_kind;
  if (field->is_labels || kind == MD_NAME_LABELS || kind == MD_NAME_OBJECT_CLASSES) return true;
  const md_tensor *tensor = field->tensor;
  if (!tensor || tensor->ndim != 1 || md_dtype_is_float(tensor->dtype) || tensor->dtype == MD_BOOL)
    return false;
  return kind == MD_NAME_HAS_LABEL || kind == MD_NAME_CLASSES ||
         (kind == MD_NAME_UNKNOWN && !sample_has_labels);
}

void md_classify(md_field *fields, int count, bool has_objects) {
  sample s = {fields, count, has_objects};
  bool has_typed_picture = read_types(&s);
  find_pictures(&s, has_typed_picture, false);
  if (s.sizes == 0) find_pictures(&s, has_typed_picture, true);
  for (int i = 1; i < count; i++) {
    find_untyped(&s, i);
    note_contents(&s, &fields[i]);
  }
  bool has_labels = find_labels(&s);
  for (int i = 1; i < count; i++) {
    md_field *field = &fields[i];
    if (has_objects && field->is_labels && has_rows(field)) fields[field->parent].holds_objects = true;
    field->holds_classes = holds_classes(field, has_labels);
  }
  for (int i = 1; i < count; i++) classify_rest(&s, &fields[i]);
}

const md_field *md_find_labels(const md_field *fields, int count) {
  const md_field *best = NULL;
  int least = INT32_MAX;
  for (int i = 1; i < count; i++) {
    if (!fields[i].is_labels) continue;
    int rank = rank_as_labels(&fields[i]);
    if (!has_rows(&fields[i]) || !fields[fields[i].parent].holds_objects) rank += INT8_MAX;
    if (rank < least) best = &fields[i], least = rank;
  }
  return best;
}
