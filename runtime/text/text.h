// Strings, numbers and text files. Nothing here depends on the locale, which a host may have set.
//
// The rest of the room builds on this file: paths.h has file names, option.h options, json.h reads JSON, and
// json_writer.h writes it. The last two need yajl, and are compiled only with MOONDOG_DATASETS.
#ifndef MD_TEXT_TEXT_H
#define MD_TEXT_TEXT_H

#include "runtime/core/arena.h"
#include "runtime/core/buffer.h"

// Growing text, which starts as {context}. The first failure is kept in `status`, and later calls do nothing.
typedef struct md_string {
  md_context *context;
  md_status status;
  char *data; // NULL until something is added; ends with a NUL
  size_t length;
} md_string;

void md_string_add_n(md_string *string, const void *bytes, size_t length);
void md_string_add(md_string *string, const char *text);
void md_string_format(md_string *string, const char *format, ...) MD_PRINTF(2);
// With no more than `decimals` (up to 9) after the point, and no zeros at the end.
void md_string_add_number(md_string *string, double value, int decimals);
// These escape any bytes. Invalid UTF-8, and what XML forbids, become U+FFFD. The JSON string is quoted.
void md_string_add_json(md_string *string, const char *text, size_t length);
void md_string_add_xml(md_string *string, const char *text, size_t length);
// Control characters become spaces, and invalid UTF-8 becomes U+FFFD.
void md_string_add_line(md_string *string, const char *text);
void md_string_cut(md_string *string, size_t length);
void md_string_release(md_string *string);
// Copies the bytes to a new buffer if `status` and the string's are MD_OK, and releases the string.
md_status md_string_to_buffer(md_string *string, md_status status, md_buffer **out);
// Moves `text` into `memory`, and its failure into the status there.
const char *md_keep_string(md_arena *memory, md_string *text);

static inline const char *md_string_text(const md_string *string) { return string->data ? string->data : ""; }

// The length of the UTF-8 character at `text`, or 0 if it is invalid. `code` gets its code point.
int md_utf8_next(const char *text, size_t length, uint32_t *code);

// Text for a terminal: control characters and stray bytes become \xNN, so that no name can act on it.
typedef struct md_printable {
  char text[1024];
} md_printable;
// Escapes as much of `*text` as fits, and moves `*text` past it. The characters in `kept` stay as they are.
md_printable md_take_printable(const char **text, const char *kept);
static inline md_printable md_make_printable(const char *text) { return md_take_printable(&text, ""); }
// The bytes of the character at `text`, or 0 if it must be escaped.
int md_printable_size(const char *text);

// A finite decimal number, such as "-1.5e-3", that is all of the text. It is correctly rounded.
bool md_parse_number(const char *text, size_t length, double *out);
// Also takes "3.0" and "3e0".
bool md_parse_integer(const char *text, size_t length, int64_t *out);
// The number with the fewest decimals that float32 cannot tell from `value`: 38.99, not 38.990001678.
double md_shortest_decimal(float value);

// A borrowed piece of text, which need not end with a NUL.
typedef struct md_span {
  const char *text;
  size_t length;
} md_span;

static inline md_span md_string_span(const md_string *string) {
  return (md_span){md_string_text(string), string->length};
}
// No-break and other spaces of Unicode count as spaces, here and between words.
md_span md_span_trim(md_span span);
// Each takes the next piece off `rest`, and gives false if there is none. Lines end with LF, CRLF or CR, and
// come trimmed; words lie between spaces and tabs.
bool md_span_next_line(md_span *rest, md_span *line);
bool md_span_next_word(md_span *rest, md_span *word);

// Reads an annotation file, within the limit annotation_bytes, as UTF-8 without a byte-order mark. UTF-16 is
// converted if its mark announces it.
md_status md_text_read(md_context *context, const char *path, md_buffer **out);
// Gives as UTF-8 a text in the `encoding` that it announces. `name` starts each message.
md_status md_text_convert(md_context *context, const char *name, const char *encoding, md_span text,
                          md_buffer **out);
bool md_text_is_utf16(const void *bytes, size_t size);
// The size of the UTF-8 byte-order mark at `bytes`, or 0.
size_t md_text_mark_size(const void *bytes, size_t size);

#endif
