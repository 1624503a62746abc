#include "bindings/engine/runs/header.h"

#include "runtime/core/numbers.h"
#include "runtime/text/json.h"
#include "runtime/text/json_writer.h"

#include <inttypes.h>
#include <string.h>

#define VERSION_NAME "moondog_manifest"

enum { VERSION = 2, LONGEST_SHOWN = 100 };

typedef enum field_kind {
  TEXT,
  JSON,
  INTEGER,
  OPTIONAL, // an integer or null
  BOOLEAN,
} field_kind;

typedef struct field {
  const char *name;
  size_t offset;
  field_kind kind;
  const char *title; // in a refusal; NULL if it may differ
  bool is_opaque;    // its values tell a reader nothing
} field;

#define FIELD(name) #name, offsetof(md_run_header, name)

static const field fields[] = {
    {FIELD(program), TEXT, "moondog's version"},
    {FIELD(recipe), TEXT},
    {FIELD(parameters), JSON, "--set"},
    {FIELD(seed), INTEGER, "--seed"},
    {FIELD(input), TEXT},
    {FIELD(images), TEXT},
    {FIELD(masks), TEXT},
    {FIELD(kind), TEXT},
    {FIELD(split), TEXT, "--split"},
    {FIELD(mode), TEXT, "--mode"},
    {FIELD(range), TEXT, "--range"},
    {FIELD(samples), INTEGER, "the input's number of samples"},
    {FIELD(fingerprint), TEXT, "the input (its names or labels)", true},
    {FIELD(copies), INTEGER, "--copies"},
    {FIELD(splits), JSON, "what is done to the splits"},
    {FIELD(format), TEXT, "--format"},
    {FIELD(image_format), TEXT, "--image-format"},
    {FIELD(quality), OPTIONAL, "--quality"},
    {FIELD(fast), BOOLEAN, "--fast"},
    {FIELD(device), TEXT, "--device"},
    {FIELD(shard), OPTIONAL},
    {FIELD(shards), OPTIONAL},
    {FIELD(recipe_checksum), INTEGER, "the recipe", true},
    {FIELD(recipe_files), JSON},
    {FIELD(recipe_text), TEXT, "the recipe", true},
};

static void add_field(md_string *json, const md_run_header *header, const field *f) {
  const void *value = (const char *)header + f->offset;
  const char *text = f->kind == TEXT || f->kind == JSON ? *(const char *const *)value : NULL;
  if (f->kind == INTEGER || (f->kind == OPTIONAL && *(const int64_t *)value != 0))
    md_string_format(json, "%" PRId64, *(const int64_t *)value);
  else if (f->kind == BOOLEAN) md_string_add(json, *(const bool *)value ? "true" : "false");
  else if (f->kind == TEXT && text) md_string_add_json(json, text, strlen(text));
  else md_string_add(json, text ? text : "null");
}

void md_run_header_add(md_string *text, const md_run_header *header) {
  md_json_writer json;
  md_json_begin_object(&json, text);
  md_json_put_integer(&json, VERSION_NAME, VERSION);
  for (const field *f = fields; f < fields + MD_COUNT(fields); f++)
    add_field(md_json_put(&json, f->name), header, f);
  md_json_end_object(&json, "\n");
}

static const char *shown(const field *f, const char *json) {
  if (strcmp(json, "null") != 0) return json;
  return f->offset == offsetof(md_run_header, splits) ? "the same for all (--augment all)" : "left out";
}

// Names the member in which the two objects part, in whichever has it.
static md_status compare_files(md_context *context, const char *was, const char *is) {
  if (!was || !is || strcmp(was, is) == 0) return MD_OK;
  size_t at = 0;
  while (was[at] == is[at]) at++;
  const char *text = is[at] == '}' ? was : is;
  if (text[at] == ',' && strchr(",}", was[at]) && strchr(",}", is[at])) at++;
  while (at > 0 && !(text[at] == '"' && strchr("{,", text[at - 1]))) at--;
  const char *name = text + at + (text[at] != '\0');
  return md_fail(context, MD_ERROR_ARGUMENT, "%.*s, which the recipe loads, has changed",
                 (int)strcspn(name, "\""), name);
}

md_status md_run_header_compare(md_context *context, const md_run_header *earlier, const md_run_header *now) {
  md_status status = MD_OK;
  for (const field *f = fields; f < fields + MD_COUNT(fields) && status == MD_OK; f++) {
    if (!f->title) continue;
    md_string was = {context}, is = {context};
    add_field(&was, earlier, f);
    add_field(&is, now, f);
    if (was.status != MD_OK || is.status != MD_OK) status = MD_ERROR_MEMORY;
    else if (strcmp(was.data, is.data) == 0) status = MD_OK;
    else if (f->is_opaque) status = md_fail(context, MD_ERROR_ARGUMENT, "%s has changed", f->title);
    else
      status = md_fail(context, MD_ERROR_ARGUMENT, "%s was %.*s and is now %.*s", f->title, LONGEST_SHOWN,
                       shown(f, was.data), LONGEST_SHOWN, shown(f, is.data));
    md_string_release(&was);
    md_string_release(&is);
  }
  return status == MD_OK ? compare_files(context, earlier->recipe_files, now->recipe_files) : status;
}

void md_run_header_share(const md_run_header *header, int64_t *first, int64_t *end) {
  int64_t shards = MD_MAX(header->shards, 1), shard = MD_MAX(header->shard, 1);
  *first = header->samples * (shard - 1) / shards;
  *end = header->samples * shard / shards;
}

typedef struct parser {
  md_arena *memory;
  const char *name;
  md_run_header *header;
  bool has_version;
} parser;

static md_status refuse(const parser *p) {
  return md_fail(p->memory->context, MD_ERROR_FORMAT, "%s is damaged, or was not written by moondog",
                 p->name);
}

static md_status read_field(parser *p, const field *f, const md_json *value) {
  void *place = (char *)p->header + f->offset;
  if (value->kind == MD_JSON_NULL) return MD_OK;
  if (f->kind == INTEGER || f->kind == OPTIONAL) return md_json_integer(value, place) ? MD_OK : refuse(p);
  if (f->kind == JSON) {
    md_string json = {p->memory->context};
    md_json_add(&json, value);
    *(const char **)place = md_keep_string(p->memory, &json);
    return *p->memory->status;
  }
  if (value->kind != (f->kind == TEXT ? MD_JSON_STRING : MD_JSON_BOOLEAN)) return refuse(p);
  if (f->kind == TEXT) *(const char **)place = md_arena_text(p->memory, value->text);
  else *(bool *)place = *value->text == 't';
  return MD_OK;
}

// The version comes first, so that nothing in a later form can be taken for damage.
static md_status take_member(void *user, int list, const char *name, const md_json *value) {
  (void)list;
  parser *p = user;
  for (const field *f = fields; p->has_version && f < fields + MD_COUNT(fields); f++)
    if (strcmp(f->name, name) == 0) return read_field(p, f, value);
  if (p->has_version) return MD_OK;
  int64_t version;
  p->has_version = strcmp(name, VERSION_NAME) == 0 && md_json_integer(value, &version) && version >= 1;
  if (!p->has_version) return refuse(p);
  if (version <= VERSION) return MD_OK;
  return md_fail(p->memory->context, MD_ERROR_FORMAT,
                 "%s has version %" PRId64 ", from a newer moondog; this one reads up to version %d", p->name,
                 version, VERSION);
}

static bool is_within(int64_t value, int64_t lowest, int64_t highest) {
  return value >= lowest && value <= highest;
}

md_status md_run_header_parse(md_arena *memory, const char *name, md_span line, md_run_header *out) {
  *out = (md_run_header){0};
  parser p = {memory, name, out};
  md_json_handler handler = {(const char *const[]){NULL}, take_member, &p};
  MD_TRY(md_json_parse(memory->context, name, line, &handler));
  MD_TRY(*memory->status);
  bool is_sound =
      out->input && is_within(out->samples, 0, INT64_MAX / MD_MAX(MD_MAX_COPIES, MD_MAX_SHARDS)) &&
      is_within(out->copies, 1, MD_MAX_COPIES) && is_within(out->quality, 0, 100) &&
      is_within(out->shards, 0, MD_MAX_SHARDS) && is_within(out->shard, out->shards > 0, out->shards);
  return is_sound ? MD_OK : refuse(&p);
}
