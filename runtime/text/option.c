#include "runtime/text/option.h"

#include "runtime/core/names.h"
#include "runtime/text/paths.h"
#include "runtime/text/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_range(const md_option *option) { return option->lowest != 0 || option->highest != 0; }

static bool is_in_range(const md_option *option, double value) {
  return !has_range(option) || (value >= option->lowest && value <= option->highest);
}

static md_status refuse(md_context *context, const md_option *option, const char *wanted, const char *text) {
  md_path range = md_path_format(" from %.15g to %.15g", option->lowest, option->highest);
  return md_fail(context, MD_ERROR_ARGUMENT, "%s must be %s%s, got \"%s\"", option->name, wanted,
                 has_range(option) ? range.text : "", text);
}

static bool parse_bytes(const char *text, int64_t *bytes) {
  static const char *const units[] = {"B", "K KB Ki KiB", "M MB Mi MiB", "G GB Gi GiB", "T TB Ti TiB"};
  size_t length = strspn(text, "0123456789+-.eE");
  const char *unit = text + length + (text[length] == ' ');
  int power = 4;
  while (power >= 0 && !md_is_one_of(*unit ? unit : "B", units[power])) power--;
  double value;
  if (power < 0 || !md_parse_number(text, length, &value)) return false;
  value = ldexp(value, 10 * power);
  if (value < 0 || value > 0x1p63) return false;
  *bytes = value < 0x1p63 ? (int64_t)value : INT64_MAX; // which a double rounds up
  return true;
}

static md_status set_choice(md_context *context, const md_option *option, const char *text) {
  *(int *)option->target = md_name_index(option->choices, text);
  if (*(int *)option->target >= 0) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "unknown %s \"%s\". Did you mean \"%s\"? (one of: %s)",
                 option->name, text, md_nearest_name(option->choices, text),
                 md_join_names(option->choices, ", ").text);
}

md_status md_option_set(md_context *context, const md_option *option, const char *text) {
  switch (option->kind) {
  case MD_OPTION_FLAG:
    *(bool *)option->target = md_is_one_of(text, "true");
    return md_is_one_of(text, "true false") ? MD_OK : refuse(context, option, "true or false", text);
  case MD_OPTION_TEXT:
    *(const char **)option->target = text;
    return *text ? MD_OK : md_fail(context, MD_ERROR_ARGUMENT, "%s is empty", option->name);
  case MD_OPTION_WORDS: {
    md_words *list = option->target;
    if (list->count == MD_MAX_WORDS)
      return md_fail(context, MD_ERROR_ARGUMENT, "%s is given more than %d times", option->name,
                     MD_MAX_WORDS);
    list->words[list->count++] = text;
    return MD_OK;
  }
  case MD_OPTION_INTEGER: {
    char *end;
    errno = 0;
    int64_t value = *(int64_t *)option->target = strtoll(text, &end, 10);
    if (!errno && end > text && !*end && is_in_range(option, (double)value)) return MD_OK;
    return refuse(context, option, "an integer", text);
  }
  case MD_OPTION_NUMBER:
    if (md_parse_number(text, strlen(text), option->target) && is_in_range(option, *(double *)option->target))
      return MD_OK;
    return refuse(context, option, "a number", text);
  case MD_OPTION_BYTES:
    return parse_bytes(text, option->target) ? MD_OK
                                             : refuse(context, option, "a size such as 512M or 4G", text);
  default: return set_choice(context, option, text);
  }
}
