// Writes one JSON value, without spaces, at the end of a string. yajl's generator keeps the nesting and the
// separators. Strings and numbers are spelled by text.h, so any bytes give valid JSON in any locale.
//
// `key` names a value within an object, and is NULL within a list and at the top. A failure is kept in the
// string's status. The string may be emptied between calls, to stream a long document.
#ifndef MD_TEXT_JSON_WRITER_H
#define MD_TEXT_JSON_WRITER_H

#include "runtime/text/text.h"

typedef struct md_json_writer {
  md_string *text;
  struct yajl_gen_t *generator;
  bool new_line; // set it to start the next member, element or closing bracket on a new line
  bool spaced;   // set it for a space after each comma and colon
} md_json_writer;

// `json` must stay at its address until md_json_end, which gives the string's status.
void md_json_begin(md_json_writer *json, md_string *text);
md_status md_json_end(md_json_writer *json);
// The same for a value that is an object, which these open and close. `after` follows it, as a line's end
// does.
void md_json_begin_object(md_json_writer *json, md_string *text);
md_status md_json_end_object(md_json_writer *json, const char *after);

void md_json_open_object(md_json_writer *json, const char *key);
void md_json_close_object(md_json_writer *json);
void md_json_open_list(md_json_writer *json, const char *key);
void md_json_close_list(md_json_writer *json);

// Starts a value, and gives the string that the caller must add its JSON to.
md_string *md_json_put(md_json_writer *json, const char *key);
// NULL is written as null.
void md_json_put_string(md_json_writer *json, const char *key, const char *text);
void md_json_put_integer(md_json_writer *json, const char *key, int64_t value);
// For text that is JSON already, such as "true".
static inline void md_json_put_raw(md_json_writer *json, const char *key, const char *text) {
  md_string_add(md_json_put(json, key), text);
}

#endif
