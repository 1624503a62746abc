// The names, class numbers and ids of outputs. They follow from the source alone, so every process that
// writes a share of one run agrees on them.
#include "runtime/core/numbers.h"
#include "runtime/data/format.h"

#include <inttypes.h>

// Leaves room in a file name for the copy, the extension and the ending of a partial file.
enum { LONGEST_STEM = 180, LAST_MASK_CLASS = 254 };

typedef struct planner {
  md_writer *writer;
  md_arena kept, scratch;
  md_name_map taken;
} planner;

static md_path as_one_part(const char *name) {
  md_path path = md_path_confine(name);
  for (char *slash; (slash = strchr(path.text, '/'));) *slash = '_';
  return path;
}

// Names that differ only in letter case or extension would collide on some file systems, or share a label
// file.
static const char *make_unique(planner *p, const char *scope, md_path name) {
  char *base = (char *)md_path_base(name.text);
  size_t length = MD_MIN(strlen(base), LONGEST_STEM);
  while (length > 0 && (base[length] & 0xc0) == 0x80) length--;
  base[length] = '\0';
  for (md_path tried = name; *p->kept.status == MD_OK;) {
    int64_t *uses = md_name_map_at(&p->scratch, &p->taken,
                                   md_path_tidy(md_path_format("%s/%s", scope, tried.text).text, true).text);
    if (++*uses == 0) return md_arena_text(&p->kept, tried.text);
    if (strlen(tried.text) == MD_PATH_MAX)
      return md_arena_text(&p->kept, tried.text); // fails when it is written
    tried = md_path_format("%s-%" PRId64, tried.text, *uses + 1);
  }
  return "";
}

static const char **new_names(planner *p, int64_t count) {
  return md_arena_alloc(&p->kept, (size_t)count * sizeof(const char *));
}

static md_path split_folder(const md_writer *writer, int split) {
  const md_format *format = writer->format;
  const char *name = writer->source->splits[split].name;
  if (format->split_folders == MD_NO_FOLDERS ||
      (format->split_folders == MD_FOLDERS_IF_SEVERAL && writer->source->facts.split_count == 1))
    name = "";
  if (!*name && format->unnamed_split) name = format->unnamed_split;
  return *name ? as_one_part(name) : md_path_format("%s", "");
}

static void name_all(planner *p) {
  md_writer *writer = p->writer;
  const md_dataset *source = writer->source;
  writer->split_folders = new_names(p, source->facts.split_count);
  writer->class_folders = new_names(p, source->facts.class_count);
  writer->stems = new_names(p, source->facts.length);
  if (*p->kept.status != MD_OK) return;
  for (int i = 0; i < source->facts.split_count; i++)
    writer->split_folders[i] = md_arena_text(&p->kept, split_folder(writer, i).text);
  for (int i = 0; i < source->facts.class_count; i++)
    writer->class_folders[i] = make_unique(p, ".classes", as_one_part(source->classes[i].name));
  for (int64_t i = 0; i < source->facts.length; i++) {
    const md_sample *sample = &source->samples[i];
    md_path stem = md_path_confine(md_path_without_extension(sample->name).text);
    if (writer->format->fit_stem) stem = writer->format->fit_stem(stem.text);
    if (source->format->has_class_folders)
      stem = md_path_join(writer->class_folders[sample->label], stem.text);
    writer->stems[i] = make_unique(p, writer->split_folders[sample->split], stem);
  }
}

static int first_number(const md_writer *writer) {
  const md_dataset_facts *facts = &writer->source->facts;
  const md_format *from = writer->source->format, *to = writer->format;
  if (facts->class_count == 0 || to == from || to->numbering == MD_ANY_NUMBERS) return -1;
  int64_t lowest = facts->classes[0].label, highest = facts->classes[facts->class_count - 1].label;
  if (to->numbering == MD_CONSECUTIVE_FROM_0)
    return lowest == 0 && highest == facts->class_count - 1 ? -1 : 0;
  bool has_class_masks = from->has_colored_masks || facts->shape == MD_CALL_MASK;
  return has_class_masks || (lowest >= 1 && highest <= LAST_MASK_CLASS) ? -1 : 1;
}

// Gives false if the id is too large to count on from, or was seen before.
static bool note_id(planner *p, const char *scope, const char *id, int64_t *first_new) {
  md_span text = md_id_text(id);
  int64_t number;
  if (md_parse_integer(text.text, text.length, &number) && number < INT64_MAX / 2)
    *first_new = MD_MAX(*first_new, number + 1);
  if (!*id || p->writer->source->format->checks_ids) return true;
  return ++*md_name_map_at(&p->scratch, &p->taken, md_path_format("%s/%s", scope, id).text) == 0;
}

static void plan_ids(planner *p) {
  md_writer *writer = p->writer;
  const md_dataset *source = writer->source;
  writer->keeps_ids = true;
  writer->first_new_image_id = writer->first_new_object_id = 1;
  for (int64_t i = 0; i < source->facts.length; i++)
    writer->keeps_ids &= note_id(p, ".images", source->samples[i].id, &writer->first_new_image_id);
  for (int64_t i = 0; i < source->object_count; i++)
    writer->keeps_ids &= note_id(p, ".objects", source->objects[i]->id, &writer->first_new_object_id);
}

md_status md_plan_names(md_context *context, md_writer *writer) {
  md_status status = MD_OK;
  planner p = {writer, {context, &status, writer->memory}, {context, &status}};
  name_all(&p);
  if (status == MD_OK) plan_ids(&p);
  writer->first_number = first_number(writer);
  writer->memory = p.kept.chunks;
  md_arena_release(&p.scratch);
  return status;
}

md_path md_output_path(const md_output *output, const char *folder, const char *extension) {
  md_path name = md_path_format("%s.%s", output->stem.text, extension);
  return md_path_join(md_path_join(folder, output->split_folder).text, name.text);
}

md_status md_class_number(md_context *context, const md_writer *writer, int64_t label, int64_t *out) {
  int position = md_class_position(writer->source, label);
  *out = writer->first_number >= 0 ? writer->first_number + position : label;
  if (position >= 0 || (writer->first_number < 0 && label >= 0 && label < MD_MOST_UNNAMED_CLASSES))
    return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "the recipe gave the label %" PRId64 ", which is no class of the data set", label);
}

md_path md_class_text(const md_writer *writer, int64_t label) {
  int position = md_class_position(writer->source, label);
  return position < 0 ? md_path_format("%" PRId64, label)
                      : md_path_format("%s", writer->source->classes[position].name);
}
