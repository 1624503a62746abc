#include "runtime/data/builder.h"

#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/format.h"
#include "runtime/data/rle.h"
#include "runtime/geometry/box.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void start(md_context *context, md_dataset_options options, md_dataset *dataset, md_builder *builder) {
  *builder = (md_builder){
      context,
      .options = options,
      .dataset = dataset,
      .kept = {context, &builder->status},
      .scratch = {context, &builder->status},
      .place = {"", .sample = -1},
  };
  *dataset = (md_dataset){.options = options};
  atomic_init(&dataset->references, 1);
  dataset->options.split = NULL;
  const char **texts[] = {&dataset->options.images, &dataset->options.masks, &dataset->options.kind};
  for (size_t i = 0; i < MD_COUNT(texts); i++)
    if (*texts[i]) *texts[i] = md_build_keep(builder, *texts[i]);
  dataset->extra = dataset->facts.root = dataset->facts.reason = "";
}

md_status md_build_begin(md_context *context, const md_dataset_options *options, md_builder *builder) {
  md_dataset *dataset = md_alloc(context, sizeof *dataset);
  if (!dataset) return MD_ERROR_MEMORY;
  start(context, options ? *options : (md_dataset_options){0}, dataset, builder);
  return MD_OK;
}

static void release_memory(md_builder *builder) {
  md_arena_release(&builder->kept);
  md_arena_release(&builder->scratch);
  md_buffer_release(builder->file);
  md_free(builder->numbers);
}

void md_build_restart(md_builder *builder, md_dataset_options options) {
  release_memory(builder);
  start(builder->context, options, builder->dataset, builder);
}

bool md_build_check(md_builder *builder, md_status status) {
  if (builder->status == MD_OK) builder->status = status;
  return builder->status == MD_OK;
}

bool md_build_goes_on(md_builder *builder) {
  return builder->status == MD_OK && md_build_check(builder, md_poll(builder->context));
}

static md_printable describe(const md_place *place, const char *format, va_list arguments) {
  char line[32] = "", what[160] = "", cause[700];
  if (place->line > 0) snprintf(line, sizeof line, ":%" PRId64, place->line);
  if (place->noun && place->id && *place->id)
    snprintf(what, sizeof what, ": %s %.100s", place->noun, place->id);
  else if (place->noun) snprintf(what, sizeof what, ": %s number %" PRId64, place->noun, place->position);
  vsnprintf(cause, sizeof cause, format, arguments);
  return md_make_printable(md_path_format("%.600s%s%s: %s", place->file, line, what, cause).text);
}

void md_build_fail(md_builder *builder, const char *format, ...) {
  if (builder->status != MD_OK) return;
  va_list arguments;
  va_start(arguments, format);
  builder->status =
      md_fail(builder->context, MD_ERROR_FORMAT, "%s", describe(&builder->place, format, arguments).text);
  va_end(arguments);
}

static void add_problem(md_builder *builder, md_severity severity, const char *kind, const char *message) {
  md_problem problem = {severity, builder->place.sample, kind, md_build_keep(builder, message)};
  MD_APPEND(&builder->scratch, builder->dataset->facts.problems, builder->dataset->facts.problem_count,
            problem);
}

bool md_build_problem(md_builder *builder, md_severity severity, const char *kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_problem(builder, severity, kind, describe(&builder->place, format, arguments).text);
  va_end(arguments);
  return false;
}

void md_build_layout_problem(md_builder *builder, md_severity severity, const char *kind, const char *format,
                             ...) {
  md_dataset_facts *facts = &builder->dataset->facts;
  va_list arguments;
  va_start(arguments, format);
  add_problem(builder, severity, kind, describe(&builder->place, format, arguments).text);
  va_end(arguments);
  if (builder->status == MD_OK) facts->problems[facts->problem_count - 1].is_of_layout = true;
}

void md_build_blame(md_builder *builder, const char *kind, md_status status) {
  if (status == MD_ERROR_MEMORY || status == MD_ERROR_INTERRUPTED) md_build_check(builder, status);
  else add_problem(builder, MD_ERROR, kind, md_make_printable(builder->context->message).text);
}

void md_build_at_file(md_builder *builder, const char *path) {
  md_build_at(builder, md_arena_text(&builder->scratch, path), -1);
}

// SIZE_MAX asks for the whole file as text.
md_span md_build_peek(md_builder *builder, const char *path, size_t size) {
  md_buffer_release(builder->file);
  builder->file = NULL;
  if (builder->status == MD_OK)
    builder->status = size == SIZE_MAX ? md_build_read_text(builder, path, &builder->file)
                                       : md_file_read_start(builder->context, path, size, &builder->file);
  return builder->file ? (md_span){builder->file->data, builder->file->size} : (md_span){""};
}

md_span md_build_load_text(md_builder *builder, const char *path) {
  return md_build_peek(builder, path, SIZE_MAX);
}

void md_build_set_shape(md_builder *builder, md_call_shape shape, const char *root) {
  builder->dataset->facts.shape = shape;
  builder->dataset->facts.root = md_build_keep(builder, root);
}

static void add_split(md_builder *builder, const char *name) {
  md_dataset_split split = {md_build_keep(builder, name), md_split_role_of(name),
                            builder->dataset->facts.length, .file = "", .extra = ""};
  MD_APPEND(&builder->scratch, builder->dataset->splits, builder->dataset->facts.split_count, split);
}

void md_build_input(md_builder *builder, md_input_kind kind, const char *path) {
  md_names *paths = &builder->dataset->inputs[kind];
  if (paths->count == 0 || strcmp(paths->items[paths->count - 1], path) != 0)
    md_names_add(&builder->kept, paths, path);
}

md_status md_build_read_text(md_builder *builder, const char *path, md_buffer **out) {
  md_build_input(builder, MD_INPUT_FILE, path);
  return md_text_read(builder->context, path, out);
}

bool md_build_split(md_builder *builder, const char *name) {
  const md_dataset *dataset = builder->dataset;
  int count = dataset->facts.split_count;
  if (builder->options.split && strcmp(builder->options.split, name) != 0) {
    md_names_add(&builder->kept, &builder->dataset->other_splits, name);
    return false;
  }
  if (count == 0 || strcmp(dataset->splits[count - 1].name, name) != 0) add_split(builder, name);
  return builder->status == MD_OK;
}

md_sample *md_build_sample(md_builder *builder, const char *picture, const char *name) {
  md_dataset *dataset = builder->dataset;
  if (dataset->facts.split_count == 0) add_split(builder, "");
  md_sample sample = {{md_build_keep(builder, picture)},
                      .name = md_build_keep(builder, name),
                      .id = "",
                      .extra = "",
                      .parts = "",
                      .attributes = "",
                      .split = dataset->facts.split_count - 1};
  MD_APPEND(&builder->scratch, dataset->samples, dataset->facts.length, sample);
  if (builder->status != MD_OK) return NULL;
  dataset->splits[sample.split].length++;
  builder->place.sample = dataset->facts.length - 1;
  return &dataset->samples[builder->place.sample];
}

static md_path digits_of(int64_t label) { return md_path_format("%" PRId64, label); }

bool md_build_has_class(const md_builder *builder, int64_t label) {
  return md_name_map_find(&builder->labels, digits_of(label).text) >= 0;
}

md_class *md_build_class(md_builder *builder, int64_t label, const char *name) {
  md_dataset *dataset = builder->dataset;
  int64_t *position = md_name_map_at(&builder->scratch, &builder->labels, digits_of(label).text);
  if (*position < 0) {
    bool is_named = name && md_span_trim((md_span){name, strlen(name)}).length > 0;
    md_class entry = {label, md_build_keep(builder, is_named ? name : digits_of(label).text), "", ""};
    *position = dataset->facts.class_count;
    MD_APPEND(&builder->scratch, dataset->classes, dataset->facts.class_count, entry);
  }
  return builder->status == MD_OK ? &dataset->classes[*position] : NULL;
}

const char *md_build_plain_name(md_builder *builder, const char *name) {
  static const char no_break[] = "\xc2\xa0";
  if (!strstr(name, no_break)) return name;
  md_string plain = {builder->context};
  for (const char *at; (at = strstr(name, no_break)); name = at + strlen(no_break))
    md_string_format(&plain, "%.*s ", (int)(at - name), name);
  md_string_add(&plain, name);
  return md_keep_string(&builder->scratch, &plain);
}

int64_t md_build_mention(md_builder *builder, const char *name) {
  name = md_build_plain_name(builder, name);
  int64_t *position = md_name_map_at(&builder->scratch, &builder->mentions, name);
  if (*position < 0) {
    *position = (int64_t)builder->mentioned.count;
    md_names_add(&builder->scratch, &builder->mentioned, name);
  }
  return *position;
}

bool md_build_flip_pairs(md_builder *builder, const int32_t *mirror, int count) {
  for (int joint = 0; joint < count; joint++)
    if (mirror[joint] < 0 || mirror[joint] >= count || mirror[mirror[joint]] != joint) return false;
  md_dataset_facts *facts = &builder->dataset->facts;
  int32_t *pairs = md_arena_alloc(&builder->kept, (size_t)count * sizeof *pairs);
  facts->flip_pairs = pairs;
  facts->flip_pair_count = 0;
  for (int joint = 0; pairs && joint < count; joint++) {
    if (mirror[joint] <= joint) continue;
    *pairs++ = joint;
    *pairs++ = mirror[joint];
    facts->flip_pair_count++;
  }
  return true;
}

void md_build_add_number(md_builder *builder, double value) {
  double *numbers = md_grow(builder->context, builder->numbers, builder->number_count + 1, sizeof value);
  if (!md_build_check(builder, numbers ? MD_OK : MD_ERROR_MEMORY) && !numbers) return;
  builder->numbers = numbers;
  numbers[builder->number_count++] = value;
}

const md_packed *md_build_pack(md_builder *builder) {
  if (builder->number_count > INT32_MAX) md_build_fail(builder, "has more than %d numbers", INT32_MAX);
  const md_packed *packed =
      builder->status == MD_OK ? md_pack(&builder->kept, builder->numbers, builder->number_count) : NULL;
  builder->number_count = 0;
  return packed;
}

md_object *md_build_new_object(md_builder *builder) {
  md_object blank = {.id = "", .extra = "", .parts = ""};
  return md_arena_copy(&builder->kept, &blank, sizeof blank);
}

static void include_point(double box[4], const md_packed *numbers, size_t at) {
  for (int axis = 0; axis < 2; axis++) {
    box[axis] = fmin(box[axis], md_packed_at(numbers, at + (size_t)axis));
    box[axis + 2] = fmax(box[axis + 2], md_packed_at(numbers, at + (size_t)axis));
  }
}

bool md_object_bounds(const md_object *object, double box[4]) {
  double found[4] = {INFINITY, INFINITY, -INFINITY, -INFINITY};
  if (object->runs) md_rle_include(object->runs, found);
  for (size_t at = 0; object->outline && at < object->outline->count;)
    for (size_t left = (size_t)md_packed_at(object->outline, at++); left > 0; left--, at += 2)
      include_point(found, object->outline, at);
  for (size_t at = 0; !object->outline && !object->runs && object->points && at < object->points->count;
       at += 3)
    if (md_packed_at(object->points, at + 2) > 0) include_point(found, object->points, at);
  if (found[0] > found[2]) return false;
  memcpy(box, found, sizeof found);
  return true;
}

void md_build_corners(md_builder *builder, md_object *object, const double corners[8]) {
  object->corners = md_pack(&builder->kept, corners, 8);
  md_box box = md_box_read(MD_XYXYXYXY, corners);
  md_ring_bounds(md_box_ring(&box), object->box);
}

void md_build_turn(md_builder *builder, md_object *object, double degrees) {
  builder->dataset->has_rotation_attributes = true;
  if (fmod(degrees, 180) == 0) return;
  double row[MD_MAX_BOX_COLUMNS];
  md_box box = md_box_read(MD_XYXY, object->box);
  md_box_write(&box, MD_CXCYWH, row);
  row[4] = -degrees;
  box = md_box_read(MD_CXCYWHR, row);
  md_box_write(&box, MD_XYXYXYXY, row);
  md_build_corners(builder, object, row);
}

static bool covers_nothing(const double box[4]) { return box[2] <= box[0] || box[3] <= box[1]; }

// Gives how far the box stuck out, in its own units.
static double clip_box(double box[4], const double sides[2]) {
  double excess = 0;
  for (int i = 0; i < 4; i++) {
    double clipped = MD_CLAMP(box[i], 0, sides[i % 2]);
    excess = fmax(excess, fabs(clipped - box[i]));
    box[i] = clipped;
  }
  return excess;
}

void md_build_object(md_builder *builder, md_object *object) {
  md_dataset *dataset = builder->dataset;
  if (builder->status != MD_OK) return;
  md_size size = dataset->samples[builder->place.sample].size;
  double sides[2] = {size.width ? (double)size.width : INFINITY,
                     size.height ? (double)size.height : INFINITY};
  if (dataset->normalized) sides[0] = sides[1] = 1;
  if (covers_nothing(object->box) && (object->outline || object->runs)) md_object_bounds(object, object->box);
  // Corners that come from a rounded centre and size can stick out by their last decimal, which needs no
  // warning.
  double excess = clip_box(object->box, sides), noise = dataset->normalized ? MD_FRACTION_ROUNDING : 0.011;
  if (covers_nothing(object->box) && !object->points) {
    md_build_warning(builder, "boxes without area", "the box %s, and is left out",
                     excess > noise ? "lies outside the picture" : "has no area");
    return;
  }
  if (excess > noise && !object->corners)
    md_build_warning(builder, "clipped coordinates", "reaches %.4g%s outside the picture, and is clipped",
                     excess, dataset->normalized ? "" : " px");
  object->sample = builder->place.sample;
  dataset->has_outlines |= object->outline != NULL;
  dataset->has_runs |= object->runs != NULL;
  dataset->has_rotated_boxes |= object->corners != NULL;
  builder->has_bare_objects |= !object->outline && !object->runs;
  // As a mask, an object with only a box would be empty, and look as if a crop had removed it. Polygons keep
  // the two cases apart, so a data set that mixes masks and bare boxes gives polygons.
  dataset->has_outlines |= dataset->has_runs && builder->has_bare_objects;
  MD_APPEND(&builder->scratch, dataset->objects, dataset->object_count, object);
}

// ---- Finishing: the arrays move to the kept arena, in their final order.

static void group_objects(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  md_object **grouped = md_arena_alloc(&builder->kept, (size_t)dataset->object_count * sizeof(md_object *));
  if (!grouped) return;
  for (int64_t i = 0; i < dataset->object_count; i++)
    dataset->samples[dataset->objects[i]->sample].object_count++;
  for (int64_t i = 0, first = 0; i < dataset->facts.length; i++) {
    dataset->samples[i].first_object = first;
    first += dataset->samples[i].object_count;
    dataset->samples[i].object_count = 0;
  }
  for (int64_t i = 0; i < dataset->object_count; i++) {
    md_sample *sample = &dataset->samples[dataset->objects[i]->sample];
    grouped[sample->first_object + sample->object_count++] = dataset->objects[i];
  }
  dataset->objects = grouped;
}

#define KEEP_ARRAY(builder, array, count)                                                                    \
  ((array) = md_arena_copy(&(builder)->kept, array, (size_t)(count) * sizeof *(array)))

static void keep_arrays(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  md_dataset_facts *facts = &dataset->facts;
  KEEP_ARRAY(builder, dataset->samples, facts->length);
  facts->classes = KEEP_ARRAY(builder, dataset->classes, facts->class_count);
  facts->splits = KEEP_ARRAY(builder, dataset->splits, facts->split_count);
  KEEP_ARRAY(builder, dataset->facts.problems, dataset->facts.problem_count);
  if (builder->status != MD_OK) return;
  qsort(dataset->classes, (size_t)facts->class_count, sizeof *dataset->classes, md_compare_classes);
  for (int64_t i = dataset->facts.problem_count - 1; i >= 0; i--) {
    const md_problem *problem = &dataset->facts.problems[i];
    if (problem->severity == MD_ERROR && problem->sample >= 0)
      dataset->samples[problem->sample].error = problem->message;
  }
}

static uint64_t hash_number(uint64_t hash, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  hash = (hash ^ bits) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

static uint64_t hash_object(uint64_t hash, const md_object *object) {
  const md_packed *runs[] = {object->outline, object->runs, object->points, object->corners};
  hash = md_hash_text(md_random_at(hash + object->crowd, (uint64_t)object->label), object->id);
  if (object->fields) hash = md_hash_text(hash, object->fields);
  for (int i = 0; i < 4; i++) hash = hash_number(hash, object->box[i]);
  for (size_t r = 0; r < MD_COUNT(runs); r++)
    for (size_t i = 0; runs[r] && i < runs[r]->count; i++) hash = hash_number(hash, md_packed_at(runs[r], i));
  return hash;
}

static uint64_t fingerprint(const md_dataset *dataset) {
  uint64_t hash = dataset->format->number;
  for (int i = 0; i < dataset->facts.class_count - dataset->has_implied_class; i++)
    hash = md_hash_text(hash, dataset->classes[i].name);
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const md_sample *sample = &dataset->samples[i];
    hash = md_hash_text(md_hash_text(hash, sample->name), dataset->splits[sample->split].name);
    if (sample->fields) hash = md_hash_text(hash, sample->fields);
    hash = md_random_at(hash + (uint64_t)sample->object_count, (uint64_t)sample->label);
  }
  for (int64_t i = 0; i < dataset->object_count; i++) hash = hash_object(hash, dataset->objects[i]);
  return hash;
}

static void refuse_split(md_builder *builder) {
  md_string known = {builder->context};
  for (size_t i = 0; i < builder->dataset->other_splits.count; i++)
    if (*builder->dataset->other_splits.items[i])
      md_string_format(&known, "%s%s", known.length ? ", " : "", builder->dataset->other_splits.items[i]);
  md_build_at(builder, builder->dataset->facts.root, -1);
  md_build_check(builder, known.status);
  md_build_fail(builder, "has no split \"%s\"; it has %s", builder->options.split,
                known.length ? known.data : "no splits");
  md_string_release(&known);
}

void md_build_abandon(md_builder *builder) {
  release_memory(builder);
  md_free(builder->dataset);
}

md_status md_build_finish(md_builder *builder, md_dataset **out) {
  md_dataset *dataset = builder->dataset;
  if (dataset->facts.split_count == 0 && builder->options.split) refuse_split(builder);
  if (dataset->facts.split_count == 0) add_split(builder, "");
  group_objects(builder);
  keep_arrays(builder);
  if (builder->status == MD_OK && !dataset->facts.written_as)
    dataset->facts.written_as = dataset->format->name;
  if (builder->status == MD_OK) dataset->facts.fingerprint = fingerprint(dataset);
  dataset->memory = builder->kept.chunks;
  md_arena_release(&builder->scratch);
  md_buffer_release(builder->file);
  md_free(builder->numbers);
  if (builder->status != MD_OK) md_dataset_release(dataset);
  *out = builder->status == MD_OK ? dataset : NULL;
  return builder->status;
}
