#include "runtime/data/joins.h"

#include "runtime/core/numbers.h"
#include "runtime/data/format.h"

#include <inttypes.h>

// ---- Kinds

static md_path describe_labels(const md_dataset *dataset) {
  if (!dataset->has_labels && dataset->facts.shape != MD_CALL_LABEL)
    return md_path_format("no label for a picture");
  if (dataset->label_width > 0)
    return md_path_format("vectors of %" PRId64 " as labels", dataset->label_width);
  return md_path_format("%s as labels", dataset->has_plain_labels ? "numbers" : "classes");
}

static md_path describe_call(const md_dataset *dataset) {
  static const char *const shapes[] = {"pictures alone", "pictures with a label", "pictures with a mask",
                                       "pairs of pictures", "pictures with a target of no objects"};
  md_call_shape shape = dataset->facts.shape;
  if (shape != MD_CALL_TARGET || dataset->lacks_objects) return md_path_format("%s", shapes[shape]);
  return md_path_format("pictures with objects");
}

static md_path describe_boxes(const md_dataset *dataset) {
  return md_path_format("%s boxes", dataset->has_rotated_boxes ? "rotated" : "upright");
}

static md_path describe_joints(const md_dataset *dataset) {
  return md_path_format("%d key points for each object", dataset->facts.joint_count);
}

static md_path describe_pictures(const md_dataset *dataset) {
  const md_dataset_facts *facts = &dataset->facts;
  return facts->dtype ? md_path_format("pictures with %d channels of %s", facts->channels, facts->dtype)
                      : md_path_format("pictures as they are stored");
}

static md_status refuse(md_context *context, int64_t first, const char *has, int64_t second,
                        const char *and_has) {
  if (first > second) return refuse(context, second, and_has, first, has);
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "data sets %" PRId64 " and %" PRId64 " cannot be joined: one has %s, and the other %s",
                 first + 1, second + 1, has, and_has);
}

static bool have_same_joints(const md_dataset_facts *a, const md_dataset_facts *b) {
  for (int i = 0; a->joint_names && b->joint_names && i < a->joint_count; i++)
    if (strcmp(a->joint_names[i], b->joint_names[i]) != 0) return false;
  return a->flip_pair_count == b->flip_pair_count &&
         (a->flip_pair_count == 0 ||
          memcmp(a->flip_pairs, b->flip_pairs, 2 * (size_t)a->flip_pair_count * sizeof *a->flip_pairs) == 0);
}

md_status md_check_joinable(md_context *context, const md_dataset *first, int64_t first_position,
                            const md_dataset *other, int64_t position) {
  static md_path (*const aspects[])(const md_dataset *) = {describe_call, describe_labels, describe_pictures,
                                                           describe_boxes, describe_joints};
  // The last two are about objects, and pictures of plain background go with any.
  bool has_objects = other->object_count > 0;
  for (size_t i = 0; i < MD_COUNT(aspects) - (has_objects ? 0 : 2); i++) {
    md_path ours = aspects[i](first), theirs = aspects[i](other);
    if (strcmp(ours.text, theirs.text) != 0)
      return refuse(context, first_position, ours.text, position, theirs.text);
  }
  if (!has_objects || have_same_joints(&first->facts, &other->facts)) return MD_OK;
  return refuse(context, first_position, "its own joints and flip pairs", position, "different ones");
}

// ---- Classes

// Whether moondog has numbered the classes, and no file holds those numbers.
static bool has_free_labels(const md_dataset *dataset) {
  if (dataset->picks) return dataset->has_free_labels;
  for (int64_t i = 0; i < dataset->facts.length; i++)
    if (dataset->samples[i].mask.path) return false;
  return dataset->has_free_labels || dataset->format == &md_classes_format ||
         (dataset->format == &md_voc_format && !dataset->has_class_list);
}

static bool is_unnamed(const md_class *class) {
  return strcmp(class->name, md_path_format("%" PRId64, class->label).text) == 0;
}

typedef struct merger {
  md_builder *builder;
  md_name_map positions; // from a name to its class
  int64_t next_label;    // above all so far
  bool has_unnamed;
} merger;

static void add_class(merger *m, int64_t label, const char *name) {
  md_class *class = md_build_class(m->builder, label, name);
  if (!class) return;
  class->name = name;
  *md_name_map_at(&m->builder->scratch, &m->positions, name) = class - m->builder->dataset->classes;
  if (label < INT64_MAX) m->next_label = MD_MAX(m->next_label, label + 1);
}

static void refuse_classes(md_builder *builder, const char *clash) {
  md_build_check(builder, md_fail(builder->context, MD_ERROR_ARGUMENT,
                                  "the data sets cannot be joined: %s. Give them the same classes, or labels "
                                  "by name with one for each picture or object",
                                  md_make_printable(clash).text));
}

// One data set may have a name twice, so its classes are held only against those of the others.
static void add_stated_classes(merger *m, const md_dataset_facts *facts) {
  md_builder *builder = m->builder;
  MD_EACH(const md_class, class, facts->classes, facts->class_count) {
    if (is_unnamed(class) || builder->status != MD_OK) continue;
    int64_t position = md_name_map_find(&m->positions, class->name);
    const md_class *rival =
        md_build_has_class(builder, class->label) ? md_build_class(builder, class->label, NULL) : NULL;
    if (rival && !is_unnamed(rival) && strcmp(rival->name, class->name) != 0)
      refuse_classes(builder, md_path_format("the label %" PRId64 " is \"%s\" in one and \"%s\" in another",
                                             class->label, rival->name, class->name)
                                  .text);
    else if (position >= 0 && (!rival || is_unnamed(rival)))
      refuse_classes(builder,
                     md_path_format("the class \"%s\" has the label %" PRId64 " in one and %" PRId64
                                    " in another",
                                    class->name, builder->dataset->classes[position].label, class->label)
                         .text);
  }
  MD_EACH(const md_class, class, facts->classes, facts->class_count)
    if (!is_unnamed(class) || !md_build_has_class(builder, class->label))
      add_class(m, class->label, class->name);
}

static const int64_t *add_free_classes(merger *m, const md_dataset_facts *facts) {
  md_builder *builder = m->builder;
  bool is_first = builder->dataset->facts.class_count == 0;
  int64_t *labels = md_arena_alloc(&builder->scratch, (size_t)facts->class_count * sizeof *labels);
  for (int i = 0; i < facts->class_count && builder->status == MD_OK; i++) {
    const md_class *class = &facts->classes[i];
    int64_t position = md_name_map_find(&m->positions, class->name);
    labels[i] = is_first        ? class->label
                : position >= 0 ? builder->dataset->classes[position].label
                                : m->next_label;
    if (position < 0 && m->has_unnamed)
      refuse_classes(builder,
                     md_path_format("one has labels without names, of which any may be the \"%s\" of another",
                                    class->name)
                         .text);
    if (position < 0 || is_first) add_class(m, labels[i], class->name);
  }
  return is_first ? NULL : labels;
}

void md_merge_classes(md_builder *builder, md_dataset *const *datasets, int64_t count,
                      const int64_t **new_labels) {
  merger m = {builder};
  md_dataset *view = builder->dataset;
  bool *is_free = md_arena_alloc(&builder->scratch, (size_t)count * sizeof *is_free);
  view->has_free_labels = true;
  for (int64_t i = 0; i < count && builder->status == MD_OK; i++) {
    view->has_free_labels &= is_free[i] = has_free_labels(datasets[i]);
    if (!is_free[i]) add_stated_classes(&m, &datasets[i]->facts);
  }
  MD_EACH(const md_class, class, view->classes, view->facts.class_count) m.has_unnamed |= is_unnamed(class);
  for (int64_t i = 0; i < count && builder->status == MD_OK; i++)
    new_labels[i] = is_free[i] ? add_free_classes(&m, &datasets[i]->facts) : NULL;
}

// ---- Fields

static void merge_column(md_builder *builder, const md_column *own) {
  md_dataset *view = builder->dataset;
  int64_t *position = md_name_map_at(&builder->kept, &view->column_positions, own->name);
  if (*position < 0) {
    *position = view->column_count;
    MD_APPEND(&builder->kept, view->columns, view->column_count, *own);
    return;
  }
  md_column *column = &view->columns[*position];
  column->dtype = column->width == own->width ? MD_MAX(column->dtype, own->dtype) : MD_DTYPE_COUNT;
  column->filled += own->filled;
}

void md_merge_fields(md_builder *builder, md_dataset *const *datasets, int64_t count) {
  md_dataset *view = builder->dataset;
  bool all_have_runs = true;
  for (int64_t i = 0; i < count; i++) {
    const md_dataset *own = datasets[i];
    view->has_outlines |= own->has_outlines;
    view->has_runs |= own->has_runs;
    view->has_coco_fields |= own->has_coco_fields;
    view->has_crowds |= own->has_crowds;
    view->has_difficult |= own->has_difficult;
    all_have_runs &= own->has_runs || own->object_count == 0;
    view->object_count += own->object_count;
    view->column_rows += MD_MAX(own->column_rows, own->object_count);
    for (int c = 0; c < own->column_count && builder->status == MD_OK; c++)
      merge_column(builder, &own->columns[c]);
  }
  view->has_outlines |= view->has_runs && !all_have_runs; // as in md_build_object
  view->has_crowds &= !view->has_coco_fields;             // which have them already
}

void md_take_merged_fields(md_dataset *reading, const md_dataset *view) {
  reading->lacks_areas |= !reading->has_coco_fields;
  reading->has_rotated_boxes = view->has_rotated_boxes;
  reading->facts.joint_count = view->facts.joint_count;
  reading->facts.flip_pairs = view->facts.flip_pairs;
  reading->facts.flip_pair_count = view->facts.flip_pair_count;
  reading->has_outlines = view->has_outlines;
  reading->has_runs = view->has_runs;
  reading->has_coco_fields = view->has_coco_fields;
  reading->has_crowds = view->has_crowds;
  reading->has_difficult = view->has_difficult;
  reading->columns = view->columns;
  reading->column_count = view->column_count;
  reading->column_rows = view->column_rows;
}
