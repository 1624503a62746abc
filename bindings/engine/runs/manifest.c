#include "bindings/engine/runs/manifest.h"

#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/writer.h"
#include "runtime/text/json.h"

#include <inttypes.h>
#include <zlib.h>

enum { CHUNK_BYTES = 4096 };

static void add_text(md_string *json, const char *before, const char *text) {
  md_string_add(json, before);
  md_string_add_json(json, text, strlen(text));
}

static int64_t checksum(md_span bytes) {
  return (int64_t)crc32_z(0, (const unsigned char *)bytes.text, bytes.length);
}

// Without the first `cut` bytes of each path.
static void add_files(md_string *text, const char *name, md_span files, size_t cut) {
  md_string_format(text, ",\"%s\":[", name);
  MD_EACH_FILE(path, files) add_text(text, path == files.text ? "" : ",", path + strnlen(path, cut));
  md_string_add(text, "]");
}

static void add_origin(md_string *text, const md_manifest_entry *entry) {
  md_string_format(text, "{\"sample\":%" PRId64 ",\"copy\":%" PRId64, entry->sample, entry->copy);
  add_text(text, ",\"source\":", entry->source);
  md_string_format(text, ",\"source_bytes\":%" PRId64, entry->source_bytes);
  if (entry->error) add_text(text, ",\"error\":", entry->error);
}

void md_manifest_add_entry(md_string *text, const md_manifest_entry *entry) {
  static const char waiting[] = MD_WAITING_FOLDER "/";
  add_origin(text, entry);
  if (entry->files.length > 0 && strncmp(entry->files.text, waiting, strlen(waiting)) == 0)
    add_files(text, "members", entry->files, strlen(waiting));
  else if (!entry->error) add_files(text, "files", entry->files, 0);
  md_string_add(text, "}\n");
}

void md_journal_add_entry(md_string *text, const md_manifest_entry *entry) {
  add_origin(text, entry);
  add_files(text, "files", entry->files, 0);
  md_string_format(text, ",\"source_time\":%" PRId64 ",\"record\":%zu,\"checksum\":%" PRId64 "}\n",
                   entry->source_time, entry->record.length, checksum(entry->record));
  if (entry->record.length > 0) md_string_add_n(text, entry->record.text, entry->record.length);
}

void md_ledger_add_entry(md_string *text, const char *path) {
  add_text(text, "{\"files\":[", path);
  md_string_add(text, "]}\n");
}

void md_manifest_add_summary(md_string *text, int64_t written, int64_t skipped, md_span files) {
  md_string_format(text, "{\"written\":%" PRId64 ",\"skipped\":%" PRId64, written, skipped);
  add_files(text, "files", files, 0);
  md_string_add(text, "}\n");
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

static md_span span_of(const md_string *string) { return (md_span){md_string_text(string), string->length}; }

md_status md_manifest_open_stream(md_context *context, FILE *file, const char *name, md_manifest *out) {
  *out = (md_manifest){.context = context, .file = file, .name = name, .memory = {context, &out->status}};
  out->line = out->source = out->error = out->files = out->record = (md_string){context};
  if (!file) return fail_reading(out);
  out->name = md_arena_text(&out->memory, name);
  MD_TRY(out->status);
  MD_TRY(read_line(out));
  return md_run_header_parse(&out->memory, name, span_of(&out->line), &out->header);
}

md_status md_manifest_open(md_context *context, const char *path, md_manifest *out) {
  return md_manifest_open_stream(context, fopen(path, "rbe"), path, out);
}

void md_manifest_close(md_manifest *manifest) {
  if (manifest->file) fclose(manifest->file);
  md_arena_release(&manifest->memory);
  md_string *strings[] = {&manifest->line, &manifest->source, &manifest->error, &manifest->files,
                          &manifest->record};
  for (size_t i = 0; i < MD_COUNT(strings); i++) md_string_release(strings[i]);
  *manifest = (md_manifest){0};
}

// Files are removed by these paths.
static bool stays_within(const md_json *path) {
  if (path->kind != MD_JSON_STRING || strlen(path->text) != path->count || path->count >= MD_PATH_MAX)
    return false;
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

static md_status take_member(void *user, int list, const char *name, const md_json *value) {
  parser *p = user;
  md_manifest *manifest = p->manifest;
  md_manifest_entry *entry = &manifest->entry;
  if (list == 0) {
    if (!stays_within(value)) return refuse(manifest);
    md_string_add_n(&manifest->files, value->text, (size_t)value->count + 1);
    return manifest->files.status;
  }
  if (strcmp(name, "source") == 0) return take_text(manifest, value, &manifest->source, &entry->source);
  if (strcmp(name, "error") == 0) return take_text(manifest, value, &manifest->error, &entry->error);
  const struct {
    const char *name;
    int64_t *value;
  } numbers[] = {{"sample", &entry->sample},
                 {"copy", &entry->copy},
                 {"source_bytes", &entry->source_bytes},
                 {"source_time", &entry->source_time},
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

md_status md_manifest_next(md_manifest *manifest, bool *found) {
  *found = false;
  manifest->entry = (md_manifest_entry){.source = ""};
  md_string_cut(&manifest->files, 0);
  MD_TRY(md_poll(manifest->context));
  MD_TRY(read_line(manifest));
  if (manifest->line.length == 0) return MD_OK;
  parser p = {manifest};
  md_json_handler handler = {(const char *const[]){"files", NULL}, take_member, &p};
  md_status status = md_json_parse(manifest->context, manifest->name, span_of(&manifest->line), &handler);
  if (status != MD_OK) return status == MD_ERROR_MEMORY ? status : refuse(manifest);
  MD_TRY(read_record(manifest, p.record_size));
  manifest->entry.files = span_of(&manifest->files);
  manifest->entry.record = span_of(&manifest->record);
  if (checksum(manifest->entry.record) != p.checksum) return refuse(manifest);
  *found = true;
  return MD_OK;
}
