// Puts records into the index.
#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/data/coco/coco.h"
#include "runtime/data/records/records.h"
#include "runtime/data/subsets.h"
#include "runtime/data/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char record_keys[] =
    "image label mask instances objects pictures split image_size output_name where error";

static const char *text_of(const md_value *value) {
  return value && value->kind == MD_VALUE_STRING ? value->string : NULL;
}

static bool whole_number(const md_value *value, int64_t *out) {
  if (value->kind == MD_VALUE_INTEGER) *out = value->integer;
  else if (value->kind == MD_VALUE_NUMBER && value->number == floor(value->number) &&
           fabs(value->number) < 0x1p62)
    *out = (int64_t)value->number;
  else return false;
  return true;
}

// ---- The description

static void add_class(md_intake *intake, int64_t label, const char *name) {
  md_builder *builder = intake->builder;
  if (md_build_has_class(builder, label))
    md_build_fail(builder, "`classes` gives the label %" PRId64 " to two names", label);
  *md_name_map_at(&builder->scratch, &intake->classes, name) = builder->dataset->facts.class_count;
  md_build_class(builder, label, name);
}

static void read_classes(md_intake *intake, const md_value *classes) {
  bool is_list = md_value_is_list(classes), is_valid = classes->kind == MD_VALUE_TABLE;
  for (size_t i = 0; is_valid && i < classes->length; i++) {
    const md_value *key = &classes->entries[i].key, *value = &classes->entries[i].value;
    int64_t label;
    if (text_of(key) && whole_number(value, &label)) add_class(intake, label, key->string);
    else if (text_of(value) && whole_number(key, &label)) add_class(intake, label - is_list, value->string);
    else is_valid = false;
  }
  if (!is_valid)
    md_build_fail(intake->builder, "`classes` must be a list of names, or labels by name as in { cat = 1 }");
  intake->has_stated_labels = !is_list;
  intake->builder->dataset->has_class_list = classes->length > 0;
}

static md_status take_joints(void *builder, int list, const char *name, const md_json *category) {
  (void)list, (void)name;
  md_coco_read_joints(builder, category);
  return MD_OK;
}

// They mean what they do in a category of COCO's, whose reader also pairs the joints by their names.
static void read_joints(md_builder *builder, const md_value *joints, const md_value *skeleton) {
  md_string text = {builder->context};
  md_string_add(&text, "{\"keypoints\":");
  md_json_add_value(&text, joints);
  md_string_add(&text, ",\"skeleton\":");
  md_json_add_value(&text, skeleton ? skeleton : &(md_value){0});
  md_string_add(&text, "}");
  md_json_handler handler = {NULL, take_joints, builder};
  if (md_build_check(builder, text.status))
    md_build_check(builder, md_json_parse(builder->context, "joints", md_string_span(&text), &handler));
  md_string_release(&text);
}

static void read_box_format(md_intake *intake, const md_value *given) {
  int format = 0;
  while (md_box_format_names[format] &&
         !(text_of(given) && md_same_name(given->string, md_box_format_names[format])))
    format++;
  if (md_box_format_names[format]) intake->box_format = (md_box_format)format;
  else
    md_build_fail(intake->builder, "`box_format` must be one of %s",
                  md_join_names(md_box_format_names, ", ").text);
}

static void read_flip_pairs(md_intake *intake, const md_value *pairs) {
  md_builder *builder = intake->builder;
  if (!md_gather_numbers(builder, pairs) || builder->number_count != 2 * pairs->length)
    md_build_fail(builder, "`flip_pairs` must be a list of pairs of joints");
  intake->flip_pairs = md_build_pack(builder);
}

md_intake md_intake_begin(md_builder *builder, const char *name, const char *root,
                          const md_value *description) {
  md_intake intake = {builder, md_arena_text(&builder->scratch, name),
                      md_arena_text(&builder->scratch, root)};
  builder->dataset->format = &md_records_format;
  builder->dataset->lacks_objects = builder->dataset->has_instance_ids = true;
  md_build_at(builder, intake.name, -1);
  md_build_set_shape(builder, MD_CALL_IMAGE, *root ? root : ".");
  const md_value *classes = md_value_find(description, "classes"),
                 *joints = md_value_find(description, "joints"),
                 *normalized = md_value_find(description, "normalized");
  if (classes) read_classes(&intake, classes);
  if (joints) read_joints(builder, joints, md_value_find(description, "skeleton"));
  const md_value *box_format = md_value_find(description, "box_format"),
                 *flip_pairs = md_value_find(description, "flip_pairs");
  if (box_format) read_box_format(&intake, box_format);
  if (flip_pairs) read_flip_pairs(&intake, flip_pairs);
  builder->dataset->normalized = normalized && normalized->kind == MD_VALUE_BOOLEAN && normalized->boolean;
  const char *format = text_of(md_value_find(description, "format"));
  const md_format *written;
  if (format && builder->status == MD_OK &&
      md_build_check(builder, md_format_named(builder->context, format, &written)))
    builder->dataset->facts.written_as = written->name;
  return intake;
}

// ---- One record

// Without a list of classes, `out` gets the name's position among those mentioned, until all are known.
static bool read_label(md_intake *intake, const md_value *given, int64_t *out) {
  md_builder *builder = intake->builder;
  const md_dataset *dataset = builder->dataset;
  bool is_number = given && whole_number(given, out);
  if (!is_number && (!given || !text_of(given) || given->length == 0))
    return md_build_error(builder, "unknown classes", "%s",
                          given ? "a label must be a name or a whole number" : "an object has no label");
  char digits[24];
  if (is_number) snprintf(digits, sizeof digits, "%" PRId64, *out);
  const char *name = is_number ? digits : given->string;
  intake->has_named_labels |= !is_number;
  if (!dataset->has_class_list) {
    *out = md_build_mention(builder, name);
    return true;
  }
  if (is_number && md_build_has_class(builder, *out)) return true;
  int64_t position = md_name_map_find(&intake->classes, name);
  if (position >= 0) *out = dataset->classes[position].label;
  return position >= 0 ||
         md_build_error(builder, "unknown classes", "class %s is not among the %d that have names", name,
                        dataset->facts.class_count);
}

// A path, or { path =, bytes = } for a file that is held in memory.
static md_source_file read_file(md_intake *intake, const md_value *given, const char *key) {
  md_builder *builder = intake->builder;
  const md_value *bytes = md_value_find(given, "bytes");
  const char *path = text_of(given) ? given->string : text_of(md_value_find(given, "path"));
  if (text_of(bytes))
    return (md_source_file){
        md_build_keep(builder, path ? md_path_join(intake->root, path).text : builder->place.file),
        .size = (int64_t)bytes->length,
        .bytes = md_arena_text_n(&builder->kept, bytes->string, bytes->length)};
  if (!path || !*path) {
    md_build_error(builder, "broken records", "`%s` must be the path of a picture", key);
    return (md_source_file){""};
  }
  md_path found = md_path_join(intake->root, path);
  if (!md_is_file(found.text)) {
    found = md_path_join(intake->root, md_path_tidy(path, false).text);
    if (!md_is_file(found.text))
      md_build_error(builder, "missing pictures", "there is no file %s", found.text);
  }
  return (md_source_file){md_build_keep(builder, found.text)};
}

static bool is_table_of(md_builder *builder, const md_value *value, bool list, const char *complaint) {
  bool fits = value->kind == MD_VALUE_TABLE;
  for (size_t i = 0; fits && i < value->length; i++)
    fits = list ? md_value_at(value, i) && value->entries[i].value.kind == MD_VALUE_TABLE
                : text_of(&value->entries[i].key) != NULL;
  return fits || md_build_error(builder, "broken records", "%s", complaint);
}

static void read_objects(md_intake *intake, const md_value *objects) {
  md_builder *builder = intake->builder;
  builder->dataset->lacks_objects = false;
  if (!is_table_of(builder, objects, true, "`objects` must be a list of tables")) return;
  md_place of_record = builder->place;
  for (size_t i = 0; i < objects->length && builder->status == MD_OK; i++) {
    const md_value *object = &objects->entries[i].value;
    const char *where = text_of(md_value_find(object, "where"));
    md_path place;
    if (where) place = md_path_join(intake->root, where);
    builder->place = (md_place){where ? place.text : of_record.file, .noun = where ? NULL : "object",
                                .position = (int64_t)i + 1, .sample = of_record.sample};
    int64_t label = -1;
    if (read_label(intake, md_value_find(object, "label"), &label))
      md_read_record_object(builder, object, label);
  }
  builder->place = of_record;
}

static void read_labels(md_intake *intake, const md_value *record, md_sample *sample) {
  md_builder *builder = intake->builder;
  const md_value *value;
  if ((value = md_value_find(record, "image_size")) && !md_value_size(value, &sample->size))
    md_build_error(builder, "broken records", "the picture's height and width must be whole numbers above 0");
  if ((value = md_value_find(record, "label"))) {
    builder->dataset->has_labels = true;
    sample->has_label = builder->dataset->has_plain_labels ? md_read_plain_label(builder, value)
                                                           : read_label(intake, value, &sample->label);
  }
  if ((value = md_value_find(record, "mask"))) sample->mask = read_file(intake, value, "mask");
  if ((value = md_value_find(record, "instances")))
    sample->instances = read_file(intake, value, "instances").path;
  intake->has_masks |= sample->mask.path != NULL;
  if ((value = md_value_find(record, "objects"))) read_objects(intake, value);
  if ((value = md_value_find(record, "pictures")) &&
      is_table_of(builder, value, false, "`pictures` must be a table of paths by name"))
    MD_EACH(const md_entry, entry, value->entries, value->length)
      md_build_further_picture(builder, entry->key.string,
                               read_file(intake, &entry->value, entry->key.string));
  md_build_sample_fields(builder, record, record_keys);
}

static int split_position(md_intake *intake, const char *name) {
  md_arena *scratch = &intake->builder->scratch;
  int64_t *position = md_name_map_at(scratch, &intake->splits, name);
  if (*position < 0) {
    *position = (int64_t)intake->split_names.count;
    md_names_add(scratch, &intake->split_names, name);
  }
  return (int)*position;
}

static void add_record(md_intake *intake, const md_value *record) {
  md_builder *builder = intake->builder;
  const char *where = text_of(md_value_find(record, "where")),
             *error = text_of(md_value_find(record, "error"));
  md_path place = where                 ? md_path_join(intake->root, where)
                  : intake->counts_rows ? md_path_format("row %" PRId64, builder->dataset->facts.length)
                                        : md_path_format("%s: record %" PRId64, intake->name,
                                                         builder->dataset->facts.length + 1);
  md_build_at(builder, place.text, -1);
  const md_value *image = md_value_find(record, "image"), *split = md_value_find(record, "split");
  if (!image && !error)
    md_build_fail(builder, "a record must be a table with `image`, the path of its picture");
  if (split && !text_of(split)) md_build_fail(builder, "`split` must be a name, such as \"train\"");
  md_sample *sample = builder->status == MD_OK ? md_build_sample(builder, "", "") : NULL;
  if (sample) {
    sample->split = split_position(intake, split ? split->string : "");
    if (error) md_build_error(builder, "broken records", "%s", error);
    if (error)
      sample->picture.path =
          md_build_keep(builder, text_of(image) ? md_path_join(intake->root, image->string).text : "");
    else sample->picture = read_file(intake, image, "image");
    const char *name = text_of(md_value_find(record, "output_name"));
    if (name) sample->name = md_build_keep(builder, name);
    if (!error) read_labels(intake, record, sample);
  }
  md_build_at(builder, intake->name, -1);
}

void md_intake_add(md_intake *intake, const md_value *record) {
  md_builder *builder = intake->builder;
  if (!md_build_goes_on(builder)) return;
  builder->box_format = intake->box_format;
  md_arena memory = {builder->context, &builder->status};
  md_value spread = md_spread_target(builder, &memory, record);
  if (builder->status == MD_OK) add_record(intake, &spread);
  md_arena_release(&memory);
}

// ---- Finishing

// Only now is the number of joints known.
static void pair_joints(md_builder *builder, const md_packed *pairs) {
  int count = builder->dataset->facts.joint_count;
  int32_t *mirror = md_arena_alloc(&builder->scratch, (size_t)count * sizeof *mirror);
  if (!mirror || (count == 0 && builder->dataset->object_count == 0)) return;
  for (int joint = 0; joint < count; joint++) mirror[joint] = joint;
  bool fits = true;
  for (size_t at = 0; fits && at < pairs->count; at++) {
    double joint = md_packed_at(pairs, at);
    fits = joint >= 1 && joint <= count && joint == floor(joint) && mirror[(int)joint - 1] == (int)joint - 1;
    if (fits) mirror[(int)joint - 1] = (int32_t)md_packed_at(pairs, at ^ 1) - 1;
  }
  if (!fits || !md_build_flip_pairs(builder, mirror, count))
    md_build_fail(builder, "`flip_pairs` must pair joints among the %d that objects have, each at most once",
                  count);
}

// Numbers stand as they are. Names are numbered in their order: objects' from 1, since 0 is the background of
// masks and of most detectors.
// What is left of a class's name without the slips of typing: letter case, the encoding of accents, the wide
// letters of East Asian keyboards, and marks at its end.
static md_path typing_key(const char *name) {
  enum { FIRST_WIDE = 0xff01, LAST_WIDE = 0xff5e };
  md_path narrow;
  size_t count = 0;
  for (size_t at = 0, length = strlen(name); at < length && count + 1 < sizeof narrow.text;) {
    uint32_t code = 0;
    bool is_wide =
        md_utf8_next(name + at, length - at, &code) == 3 && code >= FIRST_WIDE && code <= LAST_WIDE;
    narrow.text[count++] = (char)(is_wide ? code - FIRST_WIDE + '!' : (unsigned char)name[at]);
    at += is_wide ? 3 : 1;
  }
  while (count > 1 && strchr(".,; ", narrow.text[count - 1])) count--;
  narrow.text[count] = '\0';
  return md_name_key(narrow.text);
}

static void number_classes(md_intake *intake) {
  md_builder *builder = intake->builder;
  md_dataset *dataset = builder->dataset;
  md_names sorted = builder->mentioned;
  sorted.items = md_arena_copy(&builder->scratch, sorted.items, sorted.count * sizeof *sorted.items);
  int64_t *labels = md_arena_alloc(&builder->scratch, sorted.count * sizeof *labels);
  if (builder->status != MD_OK) return;
  md_names_sort(&sorted);
  md_name_map folded = {0};
  for (size_t i = 0; i < sorted.count; i++) {
    const char *name = sorted.items[i];
    int64_t *label = &labels[md_name_map_find(&builder->mentions, name)];
    if (intake->has_named_labels || !md_parse_integer(name, strlen(name), label))
      *label = (int64_t)i + !dataset->lacks_objects;
    md_build_class(builder, *label, name);
    int64_t *twin = md_name_map_at(&builder->scratch, &folded, typing_key(name).text);
    if (*twin >= 0)
      md_build_layout_warning(builder, "classes with alike names",
                              "has the classes \"%s\" and \"%s\", which differ only in letter case or width, "
                              "in a mark at the end, or in how accents are encoded",
                              sorted.items[*twin], name);
    *twin = (int64_t)i;
  }
  for (int64_t i = 0; i < dataset->facts.length; i++)
    if (dataset->samples[i].has_label && !dataset->has_plain_labels)
      dataset->samples[i].label = labels[dataset->samples[i].label];
  for (int64_t i = 0; i < dataset->object_count; i++)
    dataset->objects[i]->label = labels[dataset->objects[i]->label];
}

// The samples of a split must follow one another. Within it they keep their order.
static void gather_splits(md_intake *intake) {
  md_builder *builder = intake->builder;
  md_dataset *dataset = builder->dataset;
  size_t length = (size_t)dataset->facts.length, count = intake->split_names.count;
  md_sample *given = count == 1 ? dataset->samples // which stay where they are
                                : md_arena_copy(&builder->scratch, dataset->samples, length * sizeof *given);
  int64_t *moved = md_arena_alloc(&builder->scratch, length * sizeof *moved);
  md_dataset_split *splits = md_arena_alloc(&builder->scratch, count * sizeof *splits);
  if (builder->status != MD_OK || length == 0) return;
  for (size_t s = 0; s < count; s++) {
    const char *name = intake->split_names.items[s];
    splits[s] =
        (md_dataset_split){md_build_keep(builder, name), md_split_role_of(name), .file = "", .extra = ""};
  }
  for (size_t i = 0; i < length; i++) moved[i] = splits[given[i].split].length++;
  for (size_t s = 1; s < count; s++) splits[s].first = splits[s - 1].first + splits[s - 1].length;
  for (size_t i = 0; i < length; i++) dataset->samples[moved[i] += splits[given[i].split].first] = given[i];
  dataset->splits = splits;
  dataset->facts.split_count = (int)count;
  for (int64_t i = 0; i < dataset->object_count; i++)
    dataset->objects[i]->sample = moved[dataset->objects[i]->sample];
  MD_EACH(md_problem, problem, dataset->facts.problems, dataset->facts.problem_count)
    if (problem->sample >= 0) problem->sample = moved[problem->sample];
}

// Outputs are named after the pictures' paths, less the folder that all of the split's are in.
static void name_samples(md_dataset *dataset, const md_dataset_split *split) {
  md_sample *samples = dataset->samples + split->first;
  const char *first = NULL;
  size_t shared = 0;
  for (int64_t i = 0; i < split->length; i++) {
    const char *path = samples[i].picture.path;
    if (!*path) continue;
    if (!first) shared = strlen(first = path);
    size_t same = 0;
    while (same < shared && path[same] == first[same]) same++;
    while (same > 0 && path[same - 1] != '/') same--;
    shared = same;
  }
  for (int64_t i = 0; i < split->length; i++)
    if (!*samples[i].name && *samples[i].picture.path) samples[i].name = samples[i].picture.path + shared;
}

static md_call_shape shape_of(const md_intake *intake) {
  const md_dataset *dataset = intake->builder->dataset;
  size_t parts = (size_t)dataset->has_labels + intake->has_masks + dataset->picture_names.count;
  if (parts > 1 || !dataset->lacks_objects || dataset->field_names.count > 0) return MD_CALL_TARGET;
  return dataset->has_labels ? MD_CALL_LABEL
         : intake->has_masks ? MD_CALL_MASK
         : parts > 0         ? MD_CALL_PICTURE
                             : MD_CALL_IMAGE;
}

// A recipe is called alike for all samples.
static void check_complete(md_builder *builder) {
  const md_dataset *dataset = builder->dataset;
  md_call_shape shape = dataset->facts.shape;
  for (int64_t i = 0, problems = dataset->facts.problem_count; i < problems; i++) {
    const md_problem *problem = &dataset->facts.problems[i];
    if (problem->severity == MD_ERROR && problem->sample >= 0)
      dataset->samples[problem->sample].error = problem->message;
  }
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const md_sample *sample = &dataset->samples[i];
    if (sample->error) continue;
    md_build_at(builder, sample->picture.path, i);
    if (dataset->has_labels && dataset->lacks_objects && !sample->has_label)
      md_build_error(builder, "unknown classes", "has no label, as the other samples do");
    if (shape == MD_CALL_MASK && !sample->mask.path)
      md_build_error(builder, "missing masks", "has no mask, as the other samples do");
    if (shape == MD_CALL_PICTURE && sample->picture_count == 0)
      md_build_error(builder, "missing pictures", "has no picture `%s`, as the other samples do",
                     dataset->picture_names.items[0]);
  }
}

// Class folders are numbered in the order of their names.
static bool suits_class_folders(const md_dataset *dataset) {
  for (int i = 0; i < dataset->facts.class_count; i++) {
    const md_class *class = &dataset->classes[i];
    if (class->label != i || strcmp(md_path_base(md_path_confine(class->name).text), class->name) != 0 ||
        (i > 0 && strcmp(class[-1].name, class->name) >= 0))
      return false;
  }
  return true;
}

// The best known format that holds all that the records have.
static const md_format *fitting_format(const md_intake *intake) {
  const md_dataset *dataset = intake->builder->dataset;
  switch (dataset->facts.shape) {
  case MD_CALL_IMAGE: return &md_images_format;
  case MD_CALL_LABEL: return suits_class_folders(dataset) ? &md_classes_format : &md_hugging_face_format;
  case MD_CALL_MASK: return &md_masks_format;
  default: break;
  }
  bool only_objects = !dataset->lacks_objects && !dataset->has_labels && !intake->has_masks &&
                      dataset->picture_names.count == 0;
  return only_objects ? &md_coco_format : &md_hugging_face_format;
}

void md_intake_finish(md_intake *intake) {
  md_builder *builder = intake->builder;
  md_dataset *dataset = builder->dataset;
  md_build_at(builder, intake->name, -1);
  if (builder->status == MD_OK && !dataset->has_class_list) number_classes(intake);
  if (intake->flip_pairs) pair_joints(builder, intake->flip_pairs);
  dataset->has_free_labels =
      intake->has_named_labels && !intake->has_stated_labels && !dataset->has_plain_labels;
  gather_splits(intake);
  if (builder->status != MD_OK) return;
  for (int s = 0; s < dataset->facts.split_count; s++) name_samples(dataset, &dataset->splits[s]);
  dataset->facts.shape = shape_of(intake);
  if (!dataset->facts.written_as) dataset->facts.written_as = fitting_format(intake)->name;
  check_complete(builder);
  if (!builder->options.split) return;
  md_note_all_held_out(builder, dataset);
  md_keep_split(builder, builder->options.split);
}

void md_read_script(md_builder *builder, const char *kind, const char *path) {
  bool is_file = strcmp(kind, md_records_format.name) == 0;
  builder->dataset->format = &md_records_format;
  builder->dataset->facts.kind = md_build_keep(builder, kind);
  if (builder->options.run_script) builder->options.run_script(builder, is_file ? NULL : kind, path);
  else md_build_fail(builder, "is read by Lua, which this program does not run");
}

const md_format md_records_format = {"lua", UINT16_MAX};
