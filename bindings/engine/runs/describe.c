#include "bindings/engine/runs/describe.h"

#include "bindings/engine/runs/guard.h"
#include "runtime/core/numbers.h"
#include "runtime/text/json_writer.h"

#include <stdlib.h>
#include <zlib.h>

static void put_parameter(md_json_writer *json, const char *name, const md_value *value) {
  if (value->kind == MD_VALUE_BOOLEAN) md_json_put_raw(json, name, value->boolean ? "true" : "false");
  if (value->kind == MD_VALUE_INTEGER) md_json_put_integer(json, name, value->integer);
  if (value->kind == MD_VALUE_STRING)
    md_string_add_json(md_json_put(json, name), value->string, value->length);
  if (value->kind == MD_VALUE_NUMBER) {
    bool is_short = strtod(md_path_format("%.15g", value->number).text, NULL) == value->number;
    md_string_format(md_json_put(json, name), "%.*g", is_short ? 15 : 17, value->number);
  }
  if (value->kind != MD_VALUE_TABLE) return;
  md_json_open_list(json, name);
  for (size_t i = 0; i < value->length; i++) put_parameter(json, NULL, &value->entries[i].value);
  md_json_close_list(json);
}

// The entry whose name comes next after `last`, or the first if that is NULL.
static const md_entry *next_by_name(const md_value *table, const md_entry *last) {
  const md_entry *next = NULL;
  for (size_t i = 0; table && i < table->length; i++) {
    const char *name = table->entries[i].key.string;
    if ((!last || strcmp(name, last->key.string) > 0) && (!next || strcmp(name, next->key.string) < 0))
      next = &table->entries[i];
  }
  return next;
}

// By name, so that the order of --set makes no difference.
static const char *describe_parameters(md_arena *memory, const md_value *parameters) {
  md_string text = {memory->context};
  md_json_writer json;
  md_json_begin_object(&json, &text);
  for (const md_entry *entry = NULL; (entry = next_by_name(parameters, entry));)
    put_parameter(&json, entry->key.string, &entry->value);
  md_json_end_object(&json, "");
  return md_keep_string(memory, &text);
}

// What names no folder from here means something within the input, and stays as it is.
static const char *describe_folder(md_arena *memory, const char *given) {
  return given && md_is_folder(given) ? md_arena_text(memory, md_absolute_path(given).text) : given;
}

md_status md_describe_run(md_arena *memory, const md_run_options *options, md_run_header *out) {
  const md_job *job = &options->job;
  const md_recipe_source *recipe = &job->recipe;
  const md_dataset_facts *facts = md_dataset_describe(job->dataset);
  const char *text = recipe->text ? recipe->text : recipe->name; // the version fixes a ready recipe's code
  *out = (md_run_header){
      .program = MD_VERSION,
      .recipe = md_path_base(recipe->name),
      .recipe_text = recipe->text,
      .recipe_checksum =
          (int64_t)crc32_z(0, (const unsigned char *)text, recipe->text ? recipe->length : strlen(text)),
      .parameters = describe_parameters(memory, recipe->parameters),
      .seed = (int64_t)recipe->seed,
      .input = md_arena_text(memory, md_absolute_path(options->input).text),
      .kind = options->choice.kind,
      .split = options->choice.split,
      .mode = options->choice.mode,
      .range = options->choice.range,
      .samples = facts->length,
      .fingerprint = md_arena_text(memory, md_run_fingerprint(job->dataset).text),
      .copies = MD_MAX(options->copies, 1),
      .format = options->format ? options->format : facts->written_as,
      .image_format = options->image_format,
      .quality = options->quality,
      .fast = job->fast,
      .device = md_location_name(options->location),
      .shard = options->shard,
      .shards = options->shards,
  };
  out->images = describe_folder(memory, options->choice.images);
  out->masks = describe_folder(memory, options->choice.masks);
  return *memory->status;
}

// By their names alone, since a recipe may move together with its modules.
const char *md_describe_loading(md_arena *memory, md_inputs *inputs, const md_manifest_entry *loading) {
  md_string text = {memory->context};
  md_name_map seen = {0};
  md_json_writer json;
  md_json_begin_object(&json, &text);
  MD_EACH_FILE(path, loading->reads.paths) {
    if (++*md_name_map_at(memory, &seen, path) == 0)
      md_json_put_integer(&json, md_path_base(path), md_file_checksum(memory->context, path));
  }
  md_manifest_entry drawn = {1, .drew = loading->drew};
  if (drawn.drew.count > 0) {
    md_note_sources(memory->context, inputs, &drawn);
    md_json_put_integer(&json, "a sample of the input", drawn.drew_checksum);
  }
  md_json_end_object(&json, "");
  return md_keep_string(memory, &text);
}
