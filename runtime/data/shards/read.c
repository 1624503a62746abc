// WebDataset: tar files in which the members of one sample share a key, the name up to its first dot. Opening
// notes where each member lies, so that any sample can then be read alone.
#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/shards/shards.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 12, MOST_SHARDS = 1000000 };

static const char mask_extensions[] = "mask.png seg.png segmentation.png label.png";

typedef struct shard {
  md_builder *builder;
  const char *path;
  const char *key;         // of the current sample
  md_source_file *members; // of the current sample
  size_t member_count;
} shard;

const char *md_member_extension(const char *path) {
  const char *dot = strchr(md_path_base(path), '.');
  return dot ? dot + 1 : "";
}

static void read_label(md_builder *builder, md_span text) {
  md_sample *sample = &builder->dataset->samples[builder->place.sample];
  size_t mark = md_text_mark_size(text.text, text.length);
  text = md_span_trim((md_span){text.text + mark, text.length - mark});
  if (md_parse_integer(text.text, text.length, &sample->label)) md_build_class(builder, sample->label, NULL);
  else
    md_build_error(builder, "unknown classes", "expected a class number, got \"%.*s\"",
                   (int)MD_MIN(text.length, 40), text.text);
}

static const md_source_file *find_picture(const shard *s) {
  const md_source_file *found = NULL;
  for (size_t i = 0; i < s->member_count; i++) {
    const char *path = s->members[i].path, *extension = md_member_extension(path);
    if (md_image_format_for_name(path) == MD_IMAGE_UNKNOWN || md_is_one_of(extension, mask_extensions))
      continue;
    if (!strchr(extension, '.')) return &s->members[i];
    if (!found) found = &s->members[i];
  }
  // Beside a picture an array is something else, such as its embedding.
  for (size_t i = 0; i < s->member_count && !found; i++)
    if (md_is_one_of(md_member_extension(s->members[i].path), "npy")) found = &s->members[i];
  return found;
}

// Gives the call shape that the member stands for; MD_CALL_IMAGE if it is unknown.
static md_call_shape take_member(md_builder *builder, md_sample *sample, const md_source_file *member) {
  const char *extension = md_member_extension(member->path);
  if (md_is_one_of(extension, MD_LABEL_MEMBERS)) {
    md_read_annotations(builder, member, read_label);
    return MD_CALL_LABEL;
  }
  if (md_is_one_of(extension, "coco.json")) {
    md_read_annotations(builder, member, md_read_coco_text);
    return MD_CALL_TARGET;
  }
  if (!md_is_one_of(extension, mask_extensions)) return MD_CALL_IMAGE;
  sample->mask = *member;
  return MD_CALL_MASK;
}

// Takes the member with that extension out of those that moondog does not know. Its path is NULL if there is
// none.
static md_source_file take_unknown(const shard *s, md_sample *sample, const char *extension) {
  for (int i = 0; i < sample->member_count; i++) {
    md_source_file member = s->members[i];
    if (strcmp(md_member_extension(member.path), extension) != 0) continue;
    memmove(s->members + i, s->members + i + 1, (size_t)(--sample->member_count - i) * sizeof member);
    return member;
  }
  return (md_source_file){0};
}

// Where a sample has fields, those that COCO's reader does not know are its objects' own.
static void adopt_object_fields(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  int64_t first = dataset->object_count;
  while (first > 0 && dataset->objects[first - 1]->sample == builder->place.sample) first--;
  for (int64_t i = first; i < dataset->object_count && builder->status == MD_OK; i++) {
    md_object *object = dataset->objects[i];
    md_string text = {builder->context};
    md_value fields = {0};
    md_string_format(&text, "{%s}", object->extra + (*object->extra == ','));
    if (md_build_check(builder, text.status) &&
        md_build_check(builder, md_json_parse_value(builder->context, builder->place.file,
                                                    md_string_span(&text), &fields)))
      md_build_object_fields(builder, object, &fields, "");
    object->extra = "";
    md_value_release(&fields);
    md_string_release(&text);
  }
}

static void read_fields(const shard *s, md_sample *sample, md_source_file member) {
  md_builder *builder = s->builder;
  md_buffer *text = NULL;
  md_value listed = {0};
  md_build_at(builder, member.path, builder->place.sample);
  md_status status = md_source_read(builder->context, &member, &text);
  if (status == MD_OK)
    status = md_json_parse_value(builder->context, member.path, (md_span){text->data, text->size}, &listed);
  if (status != MD_OK) md_build_blame(builder, "unreadable annotation files", status);
  md_build_sample_fields(builder, md_value_find(&listed, "fields"), "");
  adopt_object_fields(builder);
  for (int i = 0; i < sample->member_count; i++)
    sample->has_label |= md_is_one_of(md_member_extension(s->members[i].path), MD_LABEL_MEMBERS);
  const md_value *pictures = md_value_find(&listed, "pictures");
  for (size_t i = 0; pictures && pictures->kind == MD_VALUE_TABLE && i < pictures->length; i++) {
    const md_entry *entry = &pictures->entries[i];
    bool is_named = entry->key.kind == MD_VALUE_STRING && entry->value.kind == MD_VALUE_STRING;
    md_source_file file = is_named ? take_unknown(s, sample, entry->value.string) : (md_source_file){0};
    if (file.path) md_build_further_picture(builder, entry->key.string, file);
    else md_build_error(builder, "missing pictures", "names a picture that the sample does not have");
  }
  md_value_release(&listed);
  md_buffer_release(text);
}

static void finish_sample(shard *s) {
  md_builder *builder = s->builder;
  const md_source_file *picture = find_picture(s);
  if (!picture && s->member_count > 0) {
    md_build_at(builder, s->members[0].path, -1);
    md_build_warning(builder, "labels without a picture", "has no picture next to it with the same key");
  }
  md_sample *sample = picture ? md_build_sample(builder, "", picture->path + strlen(s->path) + 1) : NULL;
  if (sample) {
    sample->picture = *picture;
    md_source_file first = *picture;
    for (size_t i = 0; i < s->member_count; i++) {
      md_source_file member = s->members[i];
      if (member.path == first.path) continue;
      md_call_shape shape = take_member(builder, sample, &member);
      builder->dataset->facts.shape = MD_MAX(builder->dataset->facts.shape, shape);
      // A class number is carried along too, for data sets whose recipes get a mask or objects.
      if (shape == MD_CALL_IMAGE || shape == MD_CALL_LABEL) s->members[sample->member_count++] = member;
    }
    md_source_file fields = take_unknown(s, sample, MD_FIELDS_MEMBER);
    if (fields.path) read_fields(s, sample, fields);
    sample->members =
        md_arena_copy(&builder->kept, s->members, (size_t)sample->member_count * sizeof *s->members);
  }
  s->member_count = 0;
}

static void add_member(shard *s, const char *name, int64_t offset, int64_t size) {
  md_builder *builder = s->builder;
  while (strncmp(name, "./", 2) == 0) name += 2;
  const char *extension = md_member_extension(name);
  if (md_is_stray(md_path_base(name)) || !*extension || strstr(name, "__MACOSX/")) return;
  size_t key_length = (size_t)(extension - name);
  if (strlen(s->key) != key_length || strncmp(s->key, name, key_length) != 0) {
    finish_sample(s);
    s->key = md_arena_text_n(&builder->scratch, name, key_length);
  }
  md_source_file member = {md_build_keep(builder, md_path_format("%s/%s", s->path, name).text), s->path,
                           offset, size};
  MD_APPEND(&builder->scratch, s->members, s->member_count, member);
}

static void read_entries(shard *s, struct archive *archive) {
  md_builder *builder = s->builder;
  struct archive_entry *entry;
  int result = ARCHIVE_EOF;
  while (md_build_goes_on(builder) && (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF &&
         result != ARCHIVE_RETRY && result >= ARCHIVE_WARN) {
    const char *name = archive_entry_pathname(entry);
    if (!name) name = archive_entry_pathname_utf8(entry);
    if (!name || archive_entry_filetype(entry) == AE_IFDIR) continue;
    if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_sparse_count(entry) == 0) {
      add_member(s, name, archive_filter_bytes(archive, 0), archive_entry_size(entry));
    } else {
      md_build_at(builder, s->path, -1);
      md_build_warning(builder, "files that are not pictures", "%s is no plain file, and is left out", name);
    }
  }
  if (builder->status == MD_OK) finish_sample(s);
  md_build_at(builder, s->path, -1);
  if (result != ARCHIVE_EOF)
    md_build_error(builder, "damaged shards", "is damaged after \"%s\": %s", s->key,
                   archive_error_string(archive) ? archive_error_string(archive) : "unreadable header");
}

static void read_shard(md_builder *builder, const char *path) {
  shard s = {builder, md_build_keep(builder, path), ""};
  md_build_at(builder, s.path, -1);
  if (!md_path_has_extension(path, "tar"))
    md_build_fail(builder, "a compressed shard cannot be read in random order: unpack it to a .tar first");
  md_span start = md_is_file(path) ? md_build_peek(builder, path, BLOCK_BYTES) : (md_span){""};
  md_build_check(builder, md_refuse_lfs_pointer(builder->context, path, start.text, start.length));
  if (builder->status != MD_OK) return;
  struct archive *archive = archive_read_new();
  if (!archive || archive_read_support_format_tar(archive) != ARCHIVE_OK)
    md_build_check(builder, md_fail(builder->context, MD_ERROR_MEMORY, "not enough memory"));
  else if (archive_read_open_filename(archive, path, BLOCK_BYTES) == ARCHIVE_OK) read_entries(&s, archive);
  else
    md_build_error(builder, "damaged shards", "cannot be read as a plain tar file: %s",
                   archive_error_string(archive));
  archive_read_free(archive);
}

static bool has_label_member(const md_sample *sample) {
  for (int i = 0; i < sample->member_count; i++)
    if (md_is_one_of(md_member_extension(sample->members[i].path), MD_LABEL_MEMBERS)) return true;
  return false;
}

// Fields and further pictures make a target of any sample, unless one picture is all that there is.
static void widen_shape(md_dataset *dataset) {
  md_call_shape *shape = &dataset->facts.shape;
  bool has_both = false;
  for (int64_t i = 0; i < dataset->facts.length; i++)
    has_both |= dataset->samples[i].has_label && dataset->samples[i].mask.path;
  if (!md_has_fields(dataset) && !has_both) {
    for (int64_t i = 0; i < dataset->facts.length; i++) dataset->samples[i].has_label = false;
    return;
  }
  dataset->lacks_objects = *shape != MD_CALL_TARGET;
  dataset->has_labels = *shape == MD_CALL_LABEL || has_both;
  bool is_pair =
      *shape == MD_CALL_IMAGE && dataset->picture_names.count == 1 && dataset->field_names.count == 0;
  *shape = is_pair ? MD_CALL_PICTURE : MD_CALL_TARGET;
}

static void check_samples(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  widen_shape(dataset);
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const md_sample *sample = &dataset->samples[i];
    md_build_at(builder, sample->picture.path, i);
    if (dataset->facts.shape == MD_CALL_LABEL && !has_label_member(sample))
      md_build_error(builder, "unknown classes", "has no class number (.cls), as the other samples do");
    if (dataset->facts.shape == MD_CALL_MASK && !sample->mask.path)
      md_build_error(builder, "missing masks", "has no mask (.mask.png), as the other samples do");
    if (dataset->facts.shape == MD_CALL_PICTURE && sample->picture_count == 0)
      md_build_error(builder, "missing pictures", "has no second picture, as the other samples do");
  }
}

// `splits` is NULL to take each shard's from its name.
static void read_all(md_builder *builder, const char *root, const md_names *paths, const md_names *splits) {
  md_build_set_shape(builder, MD_CALL_IMAGE, root);
  md_listing listing = md_list_folder(builder, root);
  md_read_class_list(builder, root, &listing, 0);
  md_names order = {0}, named = {0};
  md_name_map seen = {0};
  for (size_t i = 0; i < paths->count; i++) {
    md_path split = splits && *splits->items[i] ? md_path_format("%s", splits->items[i])
                                                : md_path_split_word(paths->items[i]);
    md_names_add(&builder->scratch, &named, split.text);
    if ((*md_name_map_at(&builder->scratch, &seen, split.text))++ < 0)
      md_names_add(&builder->scratch, &order, split.text);
  }
  for (size_t s = 0; s < order.count && builder->status == MD_OK; s++) {
    if (!md_build_split(builder, order.items[s])) continue;
    for (size_t i = 0; i < paths->count; i++)
      if (strcmp(named.items[i], order.items[s]) == 0) read_shard(builder, paths->items[i]);
  }
  if (builder->status == MD_OK) check_samples(builder);
}

void md_read_shards(md_builder *builder, const char *pattern) {
  md_names paths = {0};
  const char *open = md_is_file(pattern) ? NULL : strrchr(pattern, '{');
  const char *dots = open ? strstr(open, "..") : NULL, *close = dots ? strchr(dots, '}') : NULL;
  int64_t first, last;
  if (!open) {
    md_names_add(&builder->scratch, &paths, pattern);
  } else if (!close || !md_parse_integer(open + 1, (size_t)(dots - open - 1), &first) ||
             !md_parse_integer(dots + 2, (size_t)(close - dots - 2), &last) || first < 0 || last < first ||
             last - first >= MOST_SHARDS) {
    md_build_fail(builder, "does not exist, and is no range of shards such as train-{000..012}.tar");
  } else {
    for (int64_t n = 0; n <= last - first; n++)
      md_names_add(&builder->scratch, &paths,
                   md_path_format("%.*s%0*" PRId64 "%s", (int)(open - pattern), pattern,
                                  (int)(dots - open - 1), first + n, close + 1)
                       .text);
  }
  read_all(builder, md_path_parent(pattern).text, &paths, NULL);
}

static bool has_shards(md_builder *builder, const md_layout *layout, const md_folder *folder) {
  (void)builder, (void)layout;
  bool found = false;
  for (size_t i = 0; i < folder->listing.files.count; i++) {
    // Beside pictures, or beside the folders that it was unpacked to, a tar file is only an archive.
    if (md_image_format_for_name(folder->listing.files.items[i]) != MD_IMAGE_UNKNOWN) return false;
    found |= md_path_has_extension(folder->listing.files.items[i], "tar");
  }
  return found && folder->listing.folders.count == 0;
}

bool md_read_shard_folder(md_builder *builder, const md_layout *layout) {
  const md_folder *parts;
  size_t count = md_layout_select(builder, layout, has_shards, &parts);
  md_names paths = {0}, splits = {0};
  for (size_t p = 0; p < count; p++) {
    const md_names *files = &parts[p].listing.files;
    for (size_t i = 0; i < files->count; i++) {
      if (!md_path_has_extension(files->items[i], "tar")) continue;
      md_names_add(&builder->scratch, &paths, md_path_join(parts[p].path, files->items[i]).text);
      md_names_add(&builder->scratch, &splits, parts[p].split);
    }
  }
  if (count > 0 && builder->status == MD_OK) read_all(builder, layout->root.path, &paths, &splits);
  return count > 0;
}
