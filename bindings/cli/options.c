#include "bindings/cli/options.h"

#include "runtime/core/names.h"
#include "runtime/text/text.h"

#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS = 64, HELP_COLUMN = 24 };

typedef struct parser {
  const char *command;
  const md_option *options;
  bool given[MAX_OPTIONS];
} parser;

static bool is_operand(const md_option *option) { return option->name[0] != '-'; }

static void print_option(const md_option *option) {
  int width = printf("  ");
  if (option->letter) width += printf("-%c, ", option->letter);
  width += printf("%s %s", option->name, option->value ? option->value : "");
  printf("%*s%s", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->doc);
  if (option->choices) printf(": %s", md_join_names(option->choices, ", ").text);
  putchar('\n');
}

static int print_help(const parser *p, const char *summary) {
  printf("usage: moondog %s", *p->command ? p->command : "[OPTION...]");
  for (const md_option *option = p->options; option->name; option++) {
    const char *more = option->kind == MD_OPTION_WORDS ? "..." : "";
    if (is_operand(option)) printf(option->required ? " %s%s" : " [%s%s]", option->name, more);
    else if (option->required && option->letter) printf(" -%c %s", option->letter, option->value);
    else if (option->required) printf(" %s %s", option->name, option->value);
  }
  printf("%s\n\n%s\n\n", *p->command ? " [OPTION...]" : "", summary);
  for (const md_option *option = p->options; option->name; option++) print_option(option);
  return MD_EXIT_OK;
}

static int store(parser *p, const md_option *option, const char *text) {
  p->given[option - p->options] = true;
  md_context context = {0}; // only for the message
  if (md_option_set(&context, option, text) == MD_OK) return MD_EXIT_OK;
  return md_usage_error(p->command, "%s", context.message);
}

static int take_operand(parser *p, const char *word) {
  for (const md_option *option = p->options; option->name; option++)
    if (is_operand(option) && (!p->given[option - p->options] || option->kind == MD_OPTION_WORDS))
      return store(p, option, word);
  return md_usage_error(p->command, "\"%s\" is one argument too many", word);
}

static int refuse_option(const parser *p, const char *name) {
  const char *names[MAX_OPTIONS + 2] = {"--help"};
  int count = 1;
  for (const md_option *option = p->options; option->name; option++)
    if (!is_operand(option)) names[count++] = option->name;
  return md_usage_error(p->command, "%s is no option. Did you mean %s?", name, md_nearest_name(names, name));
}

// Any other word with a dash more likely means that the value was left out, as by an empty shell variable.
static bool can_be_value(const char *word) {
  double number;
  return *word != '-' || md_parse_number(word, strcspn(word, ","), &number);
}

// Moves `*at` past a value that is a word of its own.
static int take_option(parser *p, int count, char **words, int *at) {
  char name[128];
  const char *value = strchr(words[*at], '=');
  snprintf(name, sizeof name, "%.*s", (int)strcspn(words[*at], "="), words[*at]);
  for (const md_option *option = p->options; option->name; option++) {
    bool is_short = option->letter && name[1] == option->letter && !name[2];
    if (!is_short && strcmp(option->name, name) != 0) continue;
    if (option->kind == MD_OPTION_FLAG)
      return value ? md_usage_error(p->command, "%s takes no value", name) : store(p, option, "true");
    if (value) return store(p, option, value + 1);
    if (++*at == count)
      return md_usage_error(p->command, "%s needs a value: %s %s", name, name, option->value);
    if (!can_be_value(words[*at]))
      return md_usage_error(p->command, "%s needs a value: %s %s. If that is \"%s\", write %s=%s", name, name,
                            option->value, words[*at], name, option->value);
    return store(p, option, words[*at]);
  }
  return refuse_option(p, name);
}

// With `stop`, the first operand ends the parse, and `*stop` gets its position.
static bool parse(parser *p, int count, char **words, const char *summary, int *stop, int *status) {
  bool only_operands = false;
  int at = 1;
  for (*status = MD_EXIT_OK; at < count && *status == MD_EXIT_OK; at++) {
    const char *word = words[at];
    if (only_operands || word[0] != '-' || !word[1]) {
      if (stop) break;
      *status = take_operand(p, word);
    } else if (strcmp(word, "--") == 0) {
      only_operands = true;
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
      *status = print_help(p, summary);
      return false;
    } else {
      *status = take_option(p, count, words, &at);
    }
  }
  if (stop) *stop = at;
  for (const md_option *option = p->options; option->name && *status == MD_EXIT_OK; option++)
    if (option->required && !p->given[option - p->options])
      *status = md_usage_error(p->command, "%s is missing (%s)", option->name, option->doc);
  return *status == MD_EXIT_OK;
}

bool md_parse_options(int count, char **words, const char *summary, const md_option *options, int *status) {
  return parse(&(parser){words[0], options}, count, words, summary, NULL, status);
}

bool md_parse_leading_options(int count, char **words, const md_option *options, int *first, int *status) {
  return parse(&(parser){"", options}, count, words, "Runs Lua as `lua` does.", first, status);
}
