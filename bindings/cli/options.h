// Command lines: one table for each command drives its parsing, its checks and its --help.
#ifndef MD_CLI_OPTIONS_H
#define MD_CLI_OPTIONS_H

#include "bindings/cli/messages.h"

#include <stdbool.h>
#include <stdint.h>

enum { MD_MAX_WORDS = 1024 };

// The values of an option that may be repeated, or all the remaining operands.
typedef struct md_words {
  int count;
  const char *words[MD_MAX_WORDS];
} md_words;

// Each kind is followed by what `target` points to. A target keeps its value when its option is left out.
typedef enum md_option_kind {
  MD_OPTION_FLAG,    // bool
  MD_OPTION_TEXT,    // const char *
  MD_OPTION_WORDS,   // md_words
  MD_OPTION_INTEGER, // int64_t
  MD_OPTION_NUMBER,  // double
  MD_OPTION_BYTES,   // int64_t, written as 4096, 512M or 1.5GB; the units are powers of 1024
  MD_OPTION_CHOICE,  // int, the position in `choices`
} md_option_kind;

typedef struct md_option {
  const char *name; // "--copies", or "RECIPE" for an operand
  md_option_kind kind;
  void *target;
  const char *value; // what --help calls an option's value: "N"
  const char *doc;   // a phrase, with the default in it
  char letter;       // the short form, if there is one
  bool required;
  double lowest; // of a number; with `highest` also 0, any will do
  double highest;
  const char *const *choices; // ends with NULL
} md_option;

// `words[0]` is the command's name, and `options` ends with a nameless one. Options and operands may come in
// any order, a value follows its option or its "=", and "--" ends the options. A value that starts with a
// dash needs the "=", unless it is a number. Gives false, with the exit status in `*status`, when it has
// printed the help or a complaint and the command should end.
bool md_parse_options(int count, char **words, const char *summary, const md_option *options, int *status);
// For the program itself, as in `moondog -i script.lua -x`: the first operand ends the options. `*first` gets
// its position, or `count`.
bool md_parse_leading_options(int count, char **words, const md_option *options, int *first, int *status);

#endif
