// Streams a JSON object whose members may be huge lists. Each member, or each element of a list that was
// asked for, is handed over as a small tree, so memory does not depend on the size of the file.
#ifndef MD_TEXT_JSON_H
#define MD_TEXT_JSON_H

#include "runtime/text/text.h"

typedef enum md_json_kind {
  MD_JSON_NULL,
  MD_JSON_BOOLEAN,
  MD_JSON_NUMBER,
  MD_JSON_STRING,
  MD_JSON_LIST,
  MD_JSON_OBJECT,
} md_json_kind;

// A value, followed in memory by all that it contains. An object's children are key, value, key, value ...
typedef struct md_json {
  md_json_kind kind;
  uint32_t size;    // in nodes, itself included
  uint32_t count;   // of children, or of the bytes of `text`
  uint32_t offset;  // where `text` will be, while the tree grows
  const char *text; // a string's value, or a number or boolean as it was written; ends with a NUL
} md_json;

// NOLINTBEGIN(bugprone-macro-parentheses): these declare `child` and `key`
#define MD_JSON_EACH(child, parent)                                                                          \
  for (const md_json *child = (parent) + 1; (child) < (parent) + (parent)->size; (child) += (child)->size)
// `key` + 1 is the value.
#define MD_JSON_EACH_KEY(key, object)                                                                        \
  for (const md_json *key = (object) + 1; (key) < (object) + (object)->size; (key) += 1 + (key)[1].size)
// NOLINTEND(bugprone-macro-parentheses)

// NULL if `object` is NULL or no object, or if the member is missing or null.
const md_json *md_json_member(const md_json *object, const char *name);
static inline bool md_json_is(const md_json *value, md_json_kind kind) {
  return value && value->kind == kind;
}
// Both also take a number in a string. `value` may be NULL.
bool md_json_number(const md_json *value, double *out);
bool md_json_integer(const md_json *value, int64_t *out);

void md_json_add(md_string *json, const md_json *value);

typedef struct md_json_handler {
  // The members that are streamed element by element; ends with NULL. Without any such array, the text may be
  // a value of any kind, and is handed over whole.
  const char *const *lists;
  // `list` is the position in `lists`, or -1 for any other member. The tree holds only during the call.
  md_status (*take)(void *user, int list, const char *name, const md_json *value);
  void *user;
  unsigned lists_seen;  // set by the parse: a bit for each
  int64_t lines_before; // for messages, where the text is a part of a file
} md_json_handler;

// A syntax error names the line. The file is held to the limit annotation_bytes.
md_status md_json_parse_file(md_context *context, const char *path, md_json_handler *handler);
md_status md_json_parse(md_context *context, const char *name, md_span text, md_json_handler *handler);

#endif
