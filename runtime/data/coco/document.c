// COCO files are streamed. Their lists come in any order, so annotations wait until the end for the pictures
// and categories that they name.
#include "runtime/core/numbers.h"
#include "runtime/data/coco/coco.h"
#include "runtime/data/rle.h"

#include <inttypes.h>
#include <string.h>

enum { IMAGES, ANNOTATIONS, CATEGORIES, LIST_COUNT };

// An id that the file has mentioned, whether or not it has been defined yet.
typedef struct reference {
  const char *key;
  int64_t value; // the sample, or the label
  bool defined;
} reference;

typedef struct references {
  md_name_map positions;
  reference *items;
  size_t count;
} references;

typedef struct waiting {
  md_object *object;
  uint32_t image, category; // positions in the references
} waiting;

// The first image entry that led to a file.
typedef struct claim {
  uint64_t name; // hashed
  int64_t sample;
  bool is_exact;
} claim;

typedef struct reader {
  md_builder *builder;
  const char *path;
  int64_t only_sample; // the one that all annotations belong to, or -1
  md_locator locator;
  md_arena arena; // for what follows
  md_name_map pictures, annotation_ids;
  claim *claims;
  size_t claim_count;
  references images, categories;
  waiting *objects;
  size_t object_count;
  int64_t positions[LIST_COUNT];
  md_string text, extra;
} reader;

// An annotation's sample is unknown until the file ends. Meanwhile its problems hold the position of the
// image's id, encoded below -1. The same function decodes it.
static int64_t as_pending(int64_t position) { return -2 - position; }

// 12, 12.0 and "12" are one id.
static const char *key_of(reader *r, const md_json *id) {
  if (!md_json_is(id, MD_JSON_NUMBER) && !md_json_is(id, MD_JSON_STRING)) return NULL;
  int64_t number;
  if (id->kind == MD_JSON_STRING || !strpbrk(id->text, ".eE") || !md_json_integer(id, &number))
    return id->text;
  return md_arena_text(&r->arena, md_path_format("%" PRId64, number).text);
}

// Gives -1 if `id` is none.
static int64_t refer(reader *r, references *known, const md_json *id) {
  const char *key = key_of(r, id);
  if (!key) return -1;
  md_arena *scratch = &r->arena;
  int64_t *position = md_name_map_at(scratch, &known->positions, key);
  if (*position < 0) {
    *position = (int64_t)known->count;
    MD_APPEND(scratch, known->items, known->count, ((reference){md_arena_text(scratch, key), -1}));
  }
  return r->builder->status == MD_OK ? *position : -1;
}

static const char *keep_text(reader *r) {
  md_build_check(r->builder, r->text.status);
  const char *kept = md_arena_text_n(&r->builder->kept, r->text.data, r->text.length);
  md_string_cut(&r->text, 0);
  return kept;
}

static const char *keep_id(reader *r, const md_json *id) {
  if (md_json_is(id, MD_JSON_STRING)) md_json_add(&r->text, id);
  else if (md_json_is(id, MD_JSON_NUMBER)) md_string_add(&r->text, key_of(r, id));
  return keep_text(r);
}

static bool read_side(const md_json *image, const char *name, int *out) {
  const md_json *value = md_json_member(image, name);
  int64_t side = 0;
  if (value && (!md_json_integer(value, &side) || side < 0 || side > INT32_MAX)) return false;
  *out = (int)side;
  return true;
}

// Two different names can resolve to one file when out-of-date folders are dropped from them. Only a name
// that matched exactly is then trusted.
static void check_repeat(reader *r, const char *annotated, const char *path, bool is_exact) {
  md_builder *builder = r->builder;
  int64_t *position = md_name_map_at(&r->arena, &r->pictures, path);
  claim own = {md_hash_text(0, annotated), builder->place.sample, is_exact};
  if (*position < 0) {
    *position = (int64_t)r->claim_count;
    MD_APPEND(&r->arena, r->claims, r->claim_count, own);
    return;
  }
  claim both[] = {r->claims[*position], own};
  if (both[0].name == own.name || (both[0].is_exact && is_exact)) {
    md_build_warning(builder, "pictures listed twice", "an earlier image is also %s", path);
    return;
  }
  for (size_t i = 0; i < MD_COUNT(both); i++) {
    builder->place.sample = both[i].sample;
    if (!both[i].is_exact)
      md_build_error(builder, "missing pictures",
                     "%s leads to %s, as an earlier image does by another name, so %s is not used", annotated,
                     path, i == 0 ? "the earlier" : "this one");
  }
}

static md_sample *add_picture(reader *r, const md_json *image) {
  md_builder *builder = r->builder;
  const md_json *name = md_json_member(image, "file_name");
  if (!name) name = md_json_member(image, "coco_url"); // all that LVIS gives
  const char *annotated = md_json_is(name, MD_JSON_STRING) ? name->text : "";
  md_path path, known_end;
  bool found = *annotated && md_locate(builder, &r->locator, annotated, &path, &known_end);
  md_sample *sample =
      md_build_sample(builder, found ? path.text : annotated, found ? known_end.text : annotated);
  if (!sample) return NULL;
  if (!*annotated) md_build_error(builder, "broken image entries", "has no \"file_name\"");
  else if (!found)
    md_build_error(builder, "missing pictures", "cannot find %s in %s", annotated,
                   r->locator.folders.count ? r->locator.folders.items[0] : "any folder");
  else
    check_repeat(r, annotated, path.text, strcmp(known_end.text, md_path_tidy(annotated, false).text) == 0);
  return sample;
}

static void take_image(reader *r, const md_json *image) {
  static const char *const known[] = {"id", "file_name", "width", "height", NULL};
  md_builder *builder = r->builder;
  if (r->only_sample >= 0 && r->positions[IMAGES] > 1) md_build_fail(builder, "a sample has only one image");
  md_sample *sample = r->only_sample < 0 ? add_picture(r, image) : &builder->dataset->samples[r->only_sample];
  if (!sample) return;
  sample->id = keep_id(r, md_json_member(image, "id"));
  md_coco_keep_unknown(builder, image, known, &sample->extra, &sample->parts);
  if (!read_side(image, "height", &sample->size.height) || !read_side(image, "width", &sample->size.width))
    md_build_error(builder, "broken image entries",
                   "\"width\" and \"height\" must be whole numbers of pixels");
  if (sample->size.height == 0 || sample->size.width == 0) sample->size = (md_size){0};
  int64_t position = refer(r, &r->images, md_json_member(image, "id"));
  if (position < 0) {
    md_build_error(builder, "broken image entries", "has no \"id\"");
    return;
  }
  reference *id = &r->images.items[position];
  if (id->defined) {
    const char *cause = "two images have this id, so there is no telling whose the annotations are";
    md_build_error(builder, "repeated image ids", "%s: %s", cause, sample->name);
    builder->place.sample = id->value;
    md_build_error(builder, "repeated image ids", "%s: %s", cause, builder->dataset->samples[id->value].name);
  }
  *id = (reference){id->key, id->defined ? id->value : builder->place.sample, true};
}

static void take_annotation(reader *r, const md_json *annotation) {
  static const char *const known[] = {"difficult",      "id",   "image_id", "category_id", "bbox",
                                      "segmentation",   "area", "iscrowd",  "keypoints",   "num_keypoints",
                                      MD_COCO_STAND_IN, NULL};
  md_builder *builder = r->builder;
  int64_t image = refer(r, &r->images, md_json_member(annotation, "image_id"));
  int64_t category = refer(r, &r->categories, md_json_member(annotation, "category_id"));
  if (image >= 0) builder->place.sample = as_pending(image);
  if (image < 0 || category < 0) {
    md_build_error(builder, "broken annotations", "has no \"%s\"", image < 0 ? "image_id" : "category_id");
    return;
  }
  md_object *object = md_coco_read_object(builder, annotation);
  if (!object) return;
  const char *key = builder->place.id;
  if (key && (*md_name_map_at(&r->arena, &r->annotation_ids, key))++ >= 0)
    md_build_warning(builder, "repeated annotation ids",
                     "an earlier annotation has this id; outputs get a new one");
  else object->id = keep_id(r, md_json_member(annotation, "id"));
  // "difficult" is VOC's flag only if it is 0 or 1, as moondog writes it. Otherwise it is an unknown field.
  const md_json *difficult = md_json_member(annotation, "difficult");
  bool is_flag = md_json_is(difficult, MD_JSON_NUMBER) && md_is_one_of(difficult->text, "0 1");
  object->difficult = is_flag && *difficult->text == '1';
  builder->dataset->has_difficult |= is_flag;
  md_coco_keep_unknown(builder, annotation, is_flag ? known : known + 1, &object->extra, &object->parts);
  MD_APPEND(&r->arena, r->objects, r->object_count, ((waiting){object, (uint32_t)image, (uint32_t)category}));
}

// An id that is no number gets the label that it had in an earlier file, or the next free one.
static int64_t label_for(md_builder *builder, const md_json *id, const char *id_text) {
  int64_t label = 0;
  if (md_json_integer(id, &label)) return label;
  const md_dataset *dataset = builder->dataset;
  for (int i = 0; i < dataset->facts.class_count; i++)
    if (strcmp(dataset->classes[i].id, id_text) == 0) return dataset->classes[i].label;
  for (label = dataset->facts.class_count + 1; md_build_has_class(builder, label);) label++;
  return label;
}

static void take_category(reader *r, const md_json *category) {
  static const char *const known[] = {"id", "name", NULL};
  md_builder *builder = r->builder;
  const md_json *id = md_json_member(category, "id"), *name = md_json_member(category, "name");
  int64_t position = refer(r, &r->categories, id);
  if (position < 0) {
    md_build_fail(builder, "has no \"id\"");
    return;
  }
  const char *id_text = keep_id(r, id);
  int64_t label = label_for(builder, id, id_text);
  md_class *entry = md_build_class(builder, label, name ? name->text : NULL);
  if (!entry) return;
  r->categories.items[position].value = label;
  r->categories.items[position].defined = true;
  bool is_named = name && md_span_trim((md_span){name->text, strlen(name->text)}).length > 0;
  bool differs = is_named && strcmp(entry->name, name->text) != 0;
  if (differs && *entry->id)
    md_build_fail(builder, "is \"%s\" here and \"%s\" elsewhere", name->text, entry->name);
  if (*entry->id) return;
  if (differs) entry->name = md_build_keep(builder, name->text); // a list of classes beside shards had it
  entry->id = id_text;
  md_coco_keep_unknown(builder, category, known, &entry->extra, NULL);
  entry->joint_count = md_coco_read_joints(builder, category);
}

static md_status take(void *user, int list, const char *name, const md_json *value) {
  static const char *const nouns[] = {"image", "annotation", "category"};
  static void (*const takers[])(reader *, const md_json *) = {take_image, take_annotation, take_category};
  reader *r = user;
  md_builder *builder = r->builder;
  md_build_at(builder, r->path, r->only_sample);
  if (list >= 0) {
    builder->place.noun = nouns[list];
    builder->place.id = key_of(r, md_json_member(value, "id"));
    builder->place.position = ++r->positions[list];
    if (value->kind == MD_JSON_OBJECT) takers[list](r, value);
    else md_build_error(builder, "broken annotations", "is not an object {...}");
  } else if (!md_is_one_of(name, "images annotations categories")) {
    md_string_add_json(&r->extra, name, strlen(name));
    md_string_add(&r->extra, ":");
    md_json_add(&r->extra, value);
    md_string_add(&r->extra, ",\n");
  } else if (value->kind != MD_JSON_NULL) {
    md_build_fail(builder, "\"%s\" must be a list", name);
  }
  md_build_at(builder, r->path, -1);
  return builder->status;
}

static bool check_points(md_builder *builder, const md_object *object) {
  md_dataset_facts *facts = &builder->dataset->facts;
  int count = object->points ? (int)object->points->count / 3 : 0;
  if (count == 0) return true;
  int expected = md_build_class(builder, object->label, NULL)->joint_count;
  if (expected > 0 && count != expected)
    return md_build_error(builder, "broken key points", "has %d key points, and its category names %d", count,
                          expected);
  if (count > facts->joint_count) facts->joint_names = NULL;
  facts->joint_count = MD_MAX(facts->joint_count, count);
  return true;
}

static void place_object(reader *r, const waiting *entry) {
  md_builder *builder = r->builder;
  md_object *object = entry->object;
  const reference *image = &r->images.items[entry->image], *category = &r->categories.items[entry->category];
  builder->place =
      (md_place){r->path, 0, "annotation", *object->id ? object->id : "without an id", 0, image->value};
  if (!image->defined) {
    md_build_error(builder, "annotations of unknown images", "no image has its image_id, %s", image->key);
    return;
  }
  if (!category->defined) {
    md_build_error(builder, "unknown classes", "no category has its category_id, %s", category->key);
    return;
  }
  object->label = category->value;
  md_size size = builder->dataset->samples[image->value].size,
          mask = object->runs ? md_rle_size(object->runs) : size;
  if (size.width > 0 && (mask.height != size.height || mask.width != size.width))
    md_build_error(builder, "broken RLE masks",
                   "its RLE mask is %d wide and %d high, and its image %d and %d", mask.width, mask.height,
                   size.width, size.height);
  else if (check_points(builder, object)) md_build_object(builder, object);
}

// `text` is NULL to read the file.
static void read_document(reader *r, const md_span *text) {
  static const char *const lists[] = {"images", "annotations", "categories", NULL};
  md_builder *builder = r->builder;
  md_dataset *dataset = builder->dataset;
  if (builder->status != MD_OK) return;
  r->arena = (md_arena){builder->context, &builder->status};
  r->text = r->extra = (md_string){builder->context};
  int64_t first_problem = dataset->facts.problem_count;
  md_json_handler handler = {lists, take, r};
  md_build_check(builder, text ? md_json_parse(builder->context, r->path, *text, &handler)
                               : md_json_parse_file(builder->context, r->path, &handler));
  md_build_check(builder, r->extra.status);
  md_build_at(builder, r->path, -1);
  if (!(handler.lists_seen & 1U << IMAGES))
    md_build_fail(builder, "is not a COCO file: it has no list \"images\"");
  for (int64_t i = first_problem; i < dataset->facts.problem_count; i++) {
    int64_t *sample = &dataset->facts.problems[i].sample;
    if (*sample < -1) *sample = r->images.items[as_pending(*sample)].value;
  }
  for (size_t i = 0; i < r->object_count && md_build_goes_on(builder); i++) place_object(r, &r->objects[i]);
  if (builder->status == MD_OK && !text) {
    md_dataset_split *split = &dataset->splits[dataset->facts.split_count - 1];
    split->extra = md_build_keep(builder, md_string_text(&r->extra));
    split->has_info = *split->extra && strcmp(split->extra, MD_COCO_EMPTY_INFO) != 0;
  }
  dataset->has_coco_fields = true;
  md_build_at(builder, r->path, r->only_sample);
  md_arena_release(&r->arena);
  md_string_release(&r->text);
  md_string_release(&r->extra);
}

void md_read_coco_text(md_builder *builder, md_span text) {
  reader r = {builder, builder->place.file, builder->place.sample};
  read_document(&r, &text);
  if (builder->status != MD_ERROR_FORMAT) return;
  builder->status = MD_OK;
  md_build_blame(builder, "unreadable annotation files", MD_ERROR_FORMAT);
}

void md_coco_read_document(md_builder *builder, const char *path, md_locator locator) {
  read_document(&(reader){builder, path, -1, locator}, NULL);
}
