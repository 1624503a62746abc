// An option whose value is given as text, on a command line or to a loader: its parsing, limits and messages.
#ifndef MD_TEXT_OPTION_H
#define MD_TEXT_OPTION_H

#include "runtime/core/context.h"

enum { MD_MAX_WORDS = 1024 };

// The values of an option that may be repeated, or all the remaining operands.
typedef struct md_words {
  int count;
  const char *words[MD_MAX_WORDS];
} md_words;

// Each kind is followed by what `target` points to. A target keeps its value when its option is left out.
typedef enum md_option_kind {
  MD_OPTION_FLAG,    // bool, written as true or false
  MD_OPTION_TEXT,    // const char *
  MD_OPTION_WORDS,   // md_words
  MD_OPTION_INTEGER, // int64_t
  MD_OPTION_NUMBER,  // double
  MD_OPTION_BYTES,   // int64_t, written as 4096, 512M or 1.5GB; the units are powers of 1024
  MD_OPTION_CHOICE,  // int, the position in `choices`
} md_option_kind;

typedef struct md_option {
  const char *name; // "batch_size", "--copies", or "RECIPE" for an operand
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

// Stores the value that `text` stands for, or fails with MD_ERROR_ARGUMENT and says what it must be.
md_status md_option_set(md_context *context, const md_option *option, const char *text);

#endif
