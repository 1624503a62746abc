#include "runtime/text/json_value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void md_json_add_double(md_string *json, double value) {
  char text[40] = "null";
  double read = NAN;
  for (int digits = 15; isfinite(value) && digits <= 17 && read != value; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    char *comma = strchr(text, ','); // of the host's locale
    if (comma) *comma = '.';
    md_parse_number(text, strlen(text), &read);
  }
  md_string_add(json, text);
}

static void add_table(md_string *json, const md_value *table) {
  bool is_list = md_value_is_list(table);
  md_string_add(json, is_list ? "[" : "{");
  for (size_t i = 0; i < table->length; i++) {
    const md_value *key = &table->entries[i].key;
    const char *quote = key->kind == MD_VALUE_STRING ? "" : "\"";
    if (i > 0) md_string_add(json, ",");
    if (!is_list) {
      md_string_add(json, quote);
      md_json_add_value(json, key);
      md_string_add(json, quote);
      md_string_add(json, ":");
    }
    md_json_add_value(json, &table->entries[i].value);
  }
  md_string_add(json, is_list ? "]" : "}");
}

void md_json_add_value(md_string *json, const md_value *value) {
  size_t start = json->length;
  switch (value->kind) {
  case MD_VALUE_BOOLEAN: md_string_add(json, value->boolean ? "true" : "false"); break;
  case MD_VALUE_INTEGER: md_string_format(json, "%" PRId64, value->integer); break;
  case MD_VALUE_NUMBER:
    md_json_add_double(json, value->number);
    if (json->status == MD_OK && !strpbrk(json->data + start, ".en")) md_string_add(json, ".0");
    break;
  case MD_VALUE_STRING: md_string_add_json(json, value->string, value->length); break;
  case MD_VALUE_TABLE: add_table(json, value); break;
  default: md_string_add(json, "null");
  }
}

static md_value number_of(const md_json *json) {
  md_value value = md_integer(0);
  if (!strpbrk(json->text, ".eE") && md_json_integer(json, &value.integer)) return value;
  double number;
  return md_number(md_json_number(json, &number) ? number : NAN);
}

md_status md_json_to_value(md_context *context, const md_json *json, md_value *out) {
  if (!out) return MD_ERROR_MEMORY;
  switch (json->kind) {
  case MD_JSON_NULL:
  case MD_JSON_BOOLEAN: *out = md_boolean(*json->text == 't'); break;
  case MD_JSON_NUMBER: *out = number_of(json); break;
  case MD_JSON_STRING: return md_value_set_string(context, out, json->text, json->count);
  case MD_JSON_LIST:
    *out = md_table();
    MD_JSON_EACH(element, json) MD_TRY(md_json_to_value(context, element, md_value_append(context, out)));
    break;
  case MD_JSON_OBJECT:
    *out = md_table();
    MD_JSON_EACH_KEY(key, json) {
      if (key[1].kind != MD_JSON_NULL)
        MD_TRY(md_json_to_value(context, key + 1, md_value_field(context, out, key->text)));
    }
  }
  return MD_OK;
}

typedef struct conversion {
  md_context *context;
  md_value *out;
} conversion;

static md_status take_whole(void *user, int list, const char *name, const md_json *json) {
  (void)list, (void)name;
  const conversion *c = user;
  return md_json_to_value(c->context, json, c->out);
}

md_status md_json_parse_value(md_context *context, const char *name, md_span text, md_value *out) {
  return md_json_parse(context, name, text,
                       &(md_json_handler){NULL, take_whole, &(conversion){context, out}});
}
