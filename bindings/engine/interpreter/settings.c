// Recipe parameters as they are written on a command line.
#include "bindings/engine/interpreter/recipe.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 8 };

static const char *skip_spaces(const char *at) { return at + strspn(at, " \t"); }

static bool is_word(const char *text, size_t length, const char *word) {
  return length == strlen(word) && memcmp(text, word, length) == 0;
}

static bool parse_number(const char *text, size_t length, md_value *out) {
  char *end;
  errno = 0;
  md_value value = md_integer(strtoll(text, &end, 10));
  if (errno || end != text + length) value = md_number(strtod(text, &end));
  if (end != text + length || (value.kind == MD_VALUE_NUMBER && !isfinite(value.number))) return false;
  *out = value;
  return true;
}

static md_status parse_bare(md_context *context, const char **at, md_value *out) {
  const char *text = *at;
  size_t length = strcspn(text, ",]}");
  *at += length;
  while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t')) length--;
  if (length == 0) return md_fail(context, MD_ERROR_ARGUMENT, "a value is missing");
  if (is_word(text, length, "true") || is_word(text, length, "false")) *out = md_boolean(*text == 't');
  else if (!parse_number(text, length, out)) return md_value_set_string(context, out, text, length);
  return MD_OK;
}

static md_status parse_list(md_context *context, const char **at, char closer, int depth, md_value *out);

static md_status parse_value(md_context *context, const char **at, int depth, md_value *out) {
  char first = **at;
  if (first == '{' || first == '[') {
    ++*at;
    return parse_list(context, at, first == '{' ? '}' : ']', depth + 1, out);
  }
  if (first != '"' && first != '\'') return parse_bare(context, at, out);
  const char *text = *at + 1, *end = strchr(text, first);
  if (!end) return md_fail(context, MD_ERROR_ARGUMENT, "a quote is not closed");
  *at = end + 1;
  return md_value_set_string(context, out, text, (size_t)(end - text));
}

static md_status parse_list(md_context *context, const char **at, char closer, int depth, md_value *out) {
  if (depth > MAX_NESTING) return md_fail(context, MD_ERROR_ARGUMENT, "its lists are nested too deeply");
  *out = md_table();
  for (*at = skip_spaces(*at); **at != closer; *at = skip_spaces(*at)) {
    if (!**at) return md_fail(context, MD_ERROR_ARGUMENT, "a \"%c\" is missing", closer);
    md_value *element = md_value_append(context, out);
    if (!element) return MD_ERROR_MEMORY;
    MD_TRY(parse_value(context, at, depth, element));
    *at = skip_spaces(*at);
    if (**at == ',') ++*at;
    else if (**at && **at != closer) return md_fail(context, MD_ERROR_ARGUMENT, "\"%s\" is unexpected", *at);
  }
  if (closer) ++*at;
  return MD_OK;
}

// The outermost list needs no brackets, so there one value stands for itself.
static md_status parse_whole(md_context *context, const char *text, md_value *out) {
  MD_TRY(parse_list(context, &text, '\0', 0, out));
  if (out->length == 0) return md_fail(context, MD_ERROR_ARGUMENT, "the value is missing");
  if (out->length > 1) return MD_OK;
  md_value list = *out;
  *out = list.entries[0].value;
  list.entries[0].value = (md_value){0};
  md_value_release(&list);
  return MD_OK;
}

md_status md_parse_setting(md_context *context, const char *setting, md_value *parameters) {
  size_t name_length = strcspn(setting, "=");
  if (name_length == 0 || !setting[name_length])
    return md_fail(context, MD_ERROR_ARGUMENT, "a setting is written NAME=VALUE, got \"%s\"", setting);
  if (parameters->kind == MD_VALUE_NIL) *parameters = md_table();
  char *name = md_copy_text(context, setting, name_length);
  if (!name) return MD_ERROR_MEMORY;

  md_value value = {0}, *slot = NULL;
  md_status status = parse_whole(context, setting + name_length + 1, &value);
  if (status == MD_OK) slot = md_value_find(parameters, name);
  if (status == MD_OK && !slot) slot = md_value_field(context, parameters, name);
  md_free(name);
  if (!slot) {
    md_value_release(&value);
    return md_fail(context, status == MD_OK ? MD_ERROR_MEMORY : status, "the setting \"%s\": %s", setting,
                   context->message);
  }
  md_value_release(slot);
  *slot = value;
  return MD_OK;
}
