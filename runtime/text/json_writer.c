#include "runtime/text/json_writer.h"

#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_gen.h>

static void print(void *user, const char *text, size_t length) {
  md_json_writer *json = user;
  if (json->new_line && *text != ',') {
    md_string_add(json->text, "\n");
    json->new_line = false;
  }
  // Keys are given to yajl empty, and get their quotes from md_string_add_json.
  if (*text != '"') md_string_add_n(json->text, text, length);
  if (json->spaced && (*text == ',' || *text == ':')) md_string_add(json->text, " ");
}

void md_json_begin(md_json_writer *json, md_string *text) {
  *json = (md_json_writer){text, yajl_gen_alloc(NULL)};
  if (json->generator) yajl_gen_config(json->generator, yajl_gen_print_callback, print, json);
  else text->status = md_fail(text->context, MD_ERROR_MEMORY, "not enough memory");
}

md_status md_json_end(md_json_writer *json) {
  if (json->generator) yajl_gen_free(json->generator);
  return json->text->status;
}

static void generate(md_json_writer *json, yajl_gen_status (*token)(yajl_gen)) {
  if (json->text->status == MD_OK && token(json->generator) != yajl_gen_status_ok)
    json->text->status =
        md_fail(json->text->context, MD_ERROR_LIMIT, "values are nested too deeply for JSON");
}

static yajl_gen_status empty_key(yajl_gen generator) {
  return yajl_gen_string(generator, (const unsigned char *)"", 0);
}

static yajl_gen_status empty_value(yajl_gen generator) { return yajl_gen_number(generator, "", 0); }

static void start_value(md_json_writer *json, const char *key, yajl_gen_status (*token)(yajl_gen)) {
  if (key) {
    generate(json, empty_key);
    md_string_add_json(json->text, key, strlen(key));
  }
  generate(json, token);
}

void md_json_open_object(md_json_writer *json, const char *key) { start_value(json, key, yajl_gen_map_open); }
void md_json_close_object(md_json_writer *json) { generate(json, yajl_gen_map_close); }
void md_json_open_list(md_json_writer *json, const char *key) { start_value(json, key, yajl_gen_array_open); }
void md_json_close_list(md_json_writer *json) { generate(json, yajl_gen_array_close); }

void md_json_begin_object(md_json_writer *json, md_string *text) {
  md_json_begin(json, text);
  md_json_open_object(json, NULL);
}

md_status md_json_end_object(md_json_writer *json, const char *after) {
  md_json_close_object(json);
  md_string_add(json->text, after);
  return md_json_end(json);
}

md_string *md_json_put(md_json_writer *json, const char *key) {
  start_value(json, key, empty_value);
  return json->text;
}

void md_json_put_string(md_json_writer *json, const char *key, const char *text) {
  if (text) md_string_add_json(md_json_put(json, key), text, strlen(text));
  else md_json_put_raw(json, key, "null");
}

void md_json_put_integer(md_json_writer *json, const char *key, int64_t value) {
  md_string_format(md_json_put(json, key), "%" PRId64, value);
}
