#include "bindings/engine/runs/manifest.h"

#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/writer.h"
#include "runtime/text/json.h"
#include "runtime/text/json_writer.h"

#include <inttypes.h>
#include <zlib.h>

enum { CHUNK_BYTES = 4096 };

// The members of an entry that are lists.
enum { FILES, READS, CHECKSUMS, READ_CHECKSUMS, DREW };
static const char *const list_names[MD_ENTRY_LISTS + 1] = {"files", "reads", "checksums", "read_checksums",
                                                           "drew"};

static int64_t checksum(md_span bytes) {
  return (int64_t)crc32_z(0, (const unsigned char *)bytes.text, bytes.length);
}

// Without the first `cut` bytes of each path.
static void put_paths(md_json_writer *json, const char *name, md_span paths, size_t cut) {
  md_json_open_list(json, name);
  MD_EACH_FILE(path, paths) md_json_put_string(json, NULL, path + strnlen(path, cut));
  md_json_close_list(json);
}

static void put_numbers(md_json_writer *json, int list, md_numbers numbers) {
  if (numbers.count == 0) return;
  md_json_open_list(json, list_names[list]);
  for (size_t i = 0; i < numbers.count; i++) md_json_put_integer(json, NULL, numbers.items[i]);
  md_json_close_list(json);
}

static void put_files(md_json_writer *json, md_file_list files, md_file_list reads) {
  put_paths(json, list_names[FILES], files.paths, 0);
  put_numbers(json, CHECKSUMS, files.checksums);
  if (reads.paths.length > 0) put_paths(json, list_names[READS], reads.paths, 0);
  put_numbers(json, READ_CHECKSUMS, reads.checksums);
}

static void put_origin(md_json_writer *json, const md_manifest_entry *entry) {
  md_json_put_integer(json, "sample", entry->sample);
  md_json_put_integer(json, "copy", entry->copy);
  md_json_put_string(json, "source", entry->source);
  md_json_put_integer(json, "source_bytes", entry->source_bytes);
  if (entry->source_checksum != MD_NO_CHECKSUM)
    md_json_put_integer(json, "source_checksum", entry->source_checksum);
  put_numbers(json, DREW, entry->drew);
  if (entry->drew.count > 0) md_json_put_integer(json, "drew_checksum", entry->drew_checksum);
  if (entry->error) md_json_put_string(json, "error", entry->error);
}

void md_manifest_add_entry(md_string *text, const md_manifest_entry *entry) {
  static const char waiting[] = MD_WAITING_FOLDER "/";
  md_span paths = entry->files.paths;
  md_json_writer json;
  md_json_begin_object(&json, text);
  put_origin(&json, entry);
  if (paths.length > 0 && strncmp(paths.text, waiting, strlen(waiting)) == 0)
    put_paths(&json, "members", paths, strlen(waiting));
  else if (!entry->error) put_files(&json, entry->files, (md_file_list){0});
  md_json_end_object(&json, "\n");
}

void md_journal_add_entry(md_string *text, const md_manifest_entry *entry) {
  md_json_writer json;
  md_json_begin_object(&json, text);
  put_origin(&json, entry);
  put_files(&json, entry->files, entry->reads);
  md_json_put_integer(&json, "record", (int64_t)entry->record.length);
  md_json_put_integer(&json, "checksum", checksum(entry->record));
  md_json_end_object(&json, "\n");
  if (entry->record.length > 0) md_string_add_n(text, entry->record.text, entry->record.length);
}

void md_ledger_add_entry(md_string *text, const char *path) {
  md_json_writer json;
  md_json_begin_object(&json, text);
  put_paths(&json, list_names[FILES], (md_span){path, strlen(path) + 1}, 0);
  md_json_end_object(&json, "\n");
}

void md_manifest_add_summary(md_string *text, int64_t written, int64_t skipped, md_file_list files,
                             md_file_list reads) {
  md_json_writer json;
  md_json_begin_object(&json, text);
  md_json_put_integer(&json, "written", written);
  md_json_put_integer(&json, "skipped", skipped);
  put_files(&json, files, reads);
  md_json_end_object(&json, "\n");
}

static md_status fail_reading(const md_manifest *manifest) {
  return md_fail_system(manifest->context, "read", manifest->name);
}

static md_status refuse(const md_manifest *manifest) {
  return md_fail(manifest->context, MD_ERROR_FORMAT, "%s is damaged or cut short, before byte %" PRId64,
                 manifest->name, manifest->end);
}

// Passes over empty lines, and leaves the line empty at the end of the file.
static md_status read_line(md_manifest *manifest) {
  md_string *line = &manifest->line;
  md_string_cut(line, 0);
  for (int byte; line->status == MD_OK && (byte = getc(manifest->file)) != EOF;) {
    manifest->end++;
    if (byte == '\n' && line->length > 0) return MD_OK;
    if (byte != '\n') md_string_add_n(line, &(char){(char)byte}, 1);
    if ((int64_t)line->length > manifest->context->limits.annotation_bytes)
      return md_fail(manifest->context, MD_ERROR_LIMIT, "%s has a line past the limit annotation_bytes",
                     manifest->name);
  }
  MD_TRY(line->status);
  if (ferror(manifest->file)) return fail_reading(manifest);
  return line->length > 0 ? refuse(manifest) : MD_OK;
}

md_status md_manifest_open_stream(md_context *context, FILE *file, const char *name, md_manifest *out) {
  *out = (md_manifest){.context = context, .file = file, .name = name, .memory = {context, &out->status}};
  out->line = out->source = out->error = out->record = (md_string){context};
  for (int i = 0; i < MD_ENTRY_LISTS; i++) out->lists[i] = (md_string){context};
  if (!file) return fail_reading(out);
  out->name = md_arena_text(&out->memory, name);
  MD_TRY(out->status);
  MD_TRY(read_line(out));
  return md_run_header_parse(&out->memory, name, md_string_span(&out->line), &out->header);
}

md_status md_manifest_open(md_context *context, const char *path, md_manifest *out) {
  return md_manifest_open_stream(context, fopen(path, "rbe"), path, out);
}

void md_manifest_close(md_manifest *manifest) {
  if (manifest->file) fclose(manifest->file);
  md_arena_release(&manifest->memory);
  md_string *strings[] = {&manifest->line, &manifest->source, &manifest->error, &manifest->record};
  for (size_t i = 0; i < MD_COUNT(strings); i++) md_string_release(strings[i]);
  for (int i = 0; i < MD_ENTRY_LISTS; i++) md_string_release(&manifest->lists[i]);
  *manifest = (md_manifest){0};
}

// Files are removed by these paths.
static bool stays_within(const md_json *path) {
  const char *part = path->text;
  do {
    size_t length = strcspn(part, "/");
    if (strspn(part, ".") == length) return false;
    part += length + (part[length] == '/');
  } while (*part);
  return true;
}

typedef struct parser {
  md_manifest *manifest;
  int64_t record_size;
  int64_t checksum;
} parser;

static md_status take_text(md_manifest *manifest, const md_json *value, md_string *into, const char **text) {
  if (value->kind != MD_JSON_STRING) return refuse(manifest);
  md_string_cut(into, 0);
  md_string_add(into, value->text);
  *text = md_string_text(into);
  return into->status;
}

static md_status take_element(md_manifest *manifest, int list, const md_json *value) {
  md_string *into = &manifest->lists[list];
  if (list == FILES || list == READS) {
    bool is_path = value->kind == MD_JSON_STRING && strlen(value->text) == value->count;
    if (!is_path || (list == FILES && (value->count >= MD_PATH_MAX || !stays_within(value))))
      return refuse(manifest);
    md_string_add_n(into, value->text, (size_t)value->count + 1);
  } else {
    int64_t number, lowest = list == DREW, highest = list == DREW ? manifest->header.samples : MD_NO_CHECKSUM;
    if (!md_json_integer(value, &number) || number < lowest || number > highest) return refuse(manifest);
    md_string_add_n(into, &number, sizeof number);
  }
  return into->status;
}

static md_status take_member(void *user, int list, const char *name, const md_json *value) {
  parser *p = user;
  md_manifest *manifest = p->manifest;
  md_manifest_entry *entry = &manifest->entry;
  if (list >= 0) return take_element(manifest, list, value);
  if (strcmp(name, "source") == 0) return take_text(manifest, value, &manifest->source, &entry->source);
  if (strcmp(name, "error") == 0) return take_text(manifest, value, &manifest->error, &entry->error);
  const struct {
    const char *name;
    int64_t *value;
  } numbers[] = {{"sample", &entry->sample},
                 {"copy", &entry->copy},
                 {"source_bytes", &entry->source_bytes},
                 {"source_checksum", &entry->source_checksum},
                 {"drew_checksum", &entry->drew_checksum},
                 {"record", &p->record_size},
                 {"checksum", &p->checksum}};
  for (size_t i = 0; i < MD_COUNT(numbers); i++)
    if (strcmp(name, numbers[i].name) == 0 && !md_json_integer(value, numbers[i].value))
      return refuse(manifest);
  return MD_OK;
}

// In pieces, so that a damaged size costs no more memory than the file has bytes.
static md_status read_record(md_manifest *manifest, int64_t size) {
  md_string_cut(&manifest->record, 0);
  while (size > 0) {
    char chunk[CHUNK_BYTES];
    size_t wanted = (size_t)MD_MIN(size, CHUNK_BYTES);
    if (fread(chunk, 1, wanted, manifest->file) < wanted)
      return ferror(manifest->file) ? fail_reading(manifest) : refuse(manifest);
    md_string_add_n(&manifest->record, chunk, wanted);
    manifest->end += (int64_t)wanted;
    size -= (int64_t)wanted;
  }
  return manifest->record.status;
}

static size_t count_paths(md_span paths) {
  size_t count = 0;
  MD_EACH_FILE(path, paths) count++;
  return count;
}

md_status md_manifest_next(md_manifest *manifest, bool *found) {
  *found = false;
  md_manifest_entry *entry = &manifest->entry;
  md_string *lists = manifest->lists;
  *entry = (md_manifest_entry){.source = "", .source_checksum = MD_NO_CHECKSUM};
  for (int i = 0; i < MD_ENTRY_LISTS; i++) md_string_cut(&lists[i], 0);
  MD_TRY(md_poll(manifest->context));
  MD_TRY(read_line(manifest));
  if (manifest->line.length == 0) return MD_OK;
  parser p = {manifest};
  md_json_handler handler = {list_names, take_member, &p};
  md_status status =
      md_json_parse(manifest->context, manifest->name, md_string_span(&manifest->line), &handler);
  if (status != MD_OK) return status == MD_ERROR_MEMORY ? status : refuse(manifest);
  MD_TRY(read_record(manifest, p.record_size));
  entry->files = (md_file_list){md_string_span(&lists[FILES]), md_numbers_in(&lists[CHECKSUMS])};
  entry->reads = (md_file_list){md_string_span(&lists[READS]), md_numbers_in(&lists[READ_CHECKSUMS])};
  entry->drew = md_numbers_in(&lists[DREW]);
  entry->record = md_string_span(&manifest->record);
  if (checksum(entry->record) != p.checksum ||
      entry->reads.checksums.count != count_paths(entry->reads.paths) ||
      (entry->files.checksums.count > 0 && entry->files.checksums.count != count_paths(entry->files.paths)))
    return refuse(manifest);
  *found = true;
  return MD_OK;
}
