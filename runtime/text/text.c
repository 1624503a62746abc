#include "runtime/text/text.h"

#include "runtime/core/file.h"
#include "runtime/core/numbers.h"

#include <iconv.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double powers_of_ten[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
static const char replacement[] = "\xef\xbf\xbd";

// Lengthens the string by `length` bytes, and gives their address.
static char *extend(md_string *string, size_t length) {
  if (string->status != MD_OK) return NULL;
  char *data = md_grow(string->context, string->data, MD_MAX(string->length + length + 1, 256), 1);
  if (!data) {
    string->status = MD_ERROR_MEMORY;
    return NULL;
  }
  string->data = data;
  string->length += length;
  data[string->length] = '\0';
  return data + string->length - length;
}

void md_string_add_n(md_string *string, const void *bytes, size_t length) {
  char *place = extend(string, length);
  if (place && length) memcpy(place, bytes, length);
}

void md_string_add(md_string *string, const char *text) { md_string_add_n(string, text, strlen(text)); }

void md_string_format(md_string *string, const char *format, ...) {
  va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, arguments);
  char *place = length > 0 ? extend(string, (size_t)length) : NULL;
  if (place) vsnprintf(place, (size_t)length + 1, format, again);
  va_end(again);
  va_end(arguments);
}

void md_string_add_number(md_string *string, double value, int decimals) {
  while (decimals > 0 && !(fabs(value) * powers_of_ten[decimals] < 1e18)) decimals--;
  uint64_t units = (uint64_t)llround(fmin(fabs(value) * powers_of_ten[decimals], 1e18));
  bool negative = value < 0 && units > 0;
  for (; decimals > 0 && units % 10 == 0; decimals--) units /= 10;
  char digits[32], *first = digits + sizeof digits;
  for (int place = 0; units > 0 || place <= decimals; place++, units /= 10) {
    if (place == decimals && decimals > 0) *--first = '.';
    *--first = (char)('0' + units % 10);
  }
  if (negative) *--first = '-';
  md_string_add_n(string, first, (size_t)(digits + sizeof digits - first));
}

int md_utf8_next(const char *text, size_t length, uint32_t *code) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  *code = bytes[0];
  if (*code < 0x80) return 1;
  int size = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
  if (*code < 0xc0 || *code > 0xf4 || length < (size_t)size) return 0;
  *code &= 0x7fU >> size;
  for (int i = 1; i < size; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3fU);
  }
  return *code >= smallest[size] && *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff) ? size : 0;
}

// Adds a character's escape sequence and gives true, or gives false if it needs none.
typedef bool (*escaper)(md_string *string, uint32_t code);

static void add_escaped(md_string *string, const char *text, size_t length, escaper escape) {
  for (size_t at = 0; at < length;) {
    uint32_t code;
    size_t size = (size_t)md_utf8_next(text + at, length - at, &code);
    if (size == 0) md_string_add(string, replacement);
    else if (!escape(string, code)) md_string_add_n(string, text + at, size);
    at += MD_MAX(size, 1);
  }
}

// Control characters, line separators and bidirectional overrides.
static bool acts_on_terminals(uint32_t code) {
  return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

static bool escape_json(md_string *string, uint32_t code) {
  if (code == '"' || code == '\\') md_string_format(string, "\\%c", (int)code);
  else if (acts_on_terminals(code)) md_string_format(string, "\\u%04" PRIx32, code);
  else return false;
  return true;
}

static bool escape_xml(md_string *string, uint32_t code) {
  if (code == '<') md_string_add(string, "&lt;");
  else if (code == '>') md_string_add(string, "&gt;");
  else if (code == '&') md_string_add(string, "&amp;");
  else if (code == '"') md_string_add(string, "&quot;");
  else if (code == '\r') md_string_add(string, "&#13;");
  else if ((code < ' ' && code != '\n' && code != '\t') || code == 0xfffe || code == 0xffff)
    md_string_add(string, replacement);
  else return false;
  return true;
}

static bool escape_line(md_string *string, uint32_t code) {
  if (code < ' ') md_string_add(string, " ");
  return code < ' ';
}

void md_string_add_json(md_string *string, const char *text, size_t length) {
  md_string_add(string, "\"");
  add_escaped(string, text, length, escape_json);
  md_string_add(string, "\"");
}

void md_string_add_xml(md_string *string, const char *text, size_t length) {
  add_escaped(string, text, length, escape_xml);
}

void md_string_add_line(md_string *string, const char *text) {
  add_escaped(string, text, strlen(text), escape_line);
}

void md_string_cut(md_string *string, size_t length) {
  if (length >= string->length) return;
  string->length = length;
  string->data[length] = '\0';
}

void md_string_release(md_string *string) {
  md_free(string->data);
  *string = (md_string){string->context};
}

md_status md_string_to_buffer(md_string *string, md_status status, md_buffer **out) {
  if (status == MD_OK) status = string->status;
  if (status == MD_OK && !(*out = md_buffer_new(string->context, string->length))) status = MD_ERROR_MEMORY;
  if (status == MD_OK) memcpy((*out)->data, md_string_text(string), string->length);
  md_string_release(string);
  return status;
}

const char *md_keep_string(md_arena *memory, md_string *text) {
  if (*memory->status == MD_OK) *memory->status = text->status;
  const char *kept = md_arena_text_n(memory, text->data, text->length);
  md_string_release(text);
  return kept;
}

int md_printable_size(const char *text) {
  uint32_t code;
  int size = md_utf8_next(text, strnlen(text, 4), &code);
  return size > 0 && !acts_on_terminals(code) ? size : 0;
}

md_printable md_take_printable(const char **text, const char *kept) {
  md_printable out;
  size_t used = 0;
  while (**text && used + 5 <= sizeof out.text) {
    size_t size = strchr(kept, **text) ? 1 : (size_t)md_printable_size(*text);
    memcpy(out.text + used, *text, size);
    used += size ? size : (size_t)snprintf(out.text + used, 5, "\\x%02x", (unsigned char)**text);
    *text += size ? size : 1;
  }
  out.text[used] = '\0';
  return out;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Annotations are mostly millions of numbers such as "381.07", for which strtod takes five times as long. Up
// to 9 digits and their power of ten are exact as doubles, so their quotient is correctly rounded too.
static bool parse_short_decimal(const char *text, size_t length, double *out) {
  if (length == 0 || length > 9 || !is_digit(*text)) return false;
  size_t point = length;
  int32_t digits = 0;
  for (size_t i = 0; i < length; i++) {
    if (is_digit(text[i])) digits = digits * 10 + (text[i] - '0');
    else if (text[i] == '.' && point == length) point = i;
    else return false;
  }
  *out = digits / powers_of_ten[point < length ? length - point - 1 : 0];
  return true;
}

bool md_parse_number(const char *text, size_t length, double *out) {
  if (parse_short_decimal(text, length, out)) return true;
  char copy[2048], *end; // longer than any double written out in full
  if (length == 0 || length >= sizeof copy) return false;
  memcpy(copy, text, length);
  copy[length] = '\0';
  // strtod would also take spaces, hexadecimal, "inf" and "nan".
  locale_t c_locale = strspn(copy, "0123456789+-.eE") == length ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
  if (!c_locale) return false;
  *out = strtod_l(copy, &end, c_locale);
  freelocale(c_locale);
  return end == copy + length && isfinite(*out);
}

bool md_parse_integer(const char *text, size_t length, int64_t *out) {
  bool negative = length > 0 && *text == '-';
  const char *at = text + (negative || (length > 0 && *text == '+')), *end = text + length;
  bool exact = at < end;
  int64_t value = 0;
  for (; at < end && exact; at++)
    exact = is_digit(*at) && !__builtin_mul_overflow(value, 10, &value) &&
            !__builtin_add_overflow(value, *at - '0', &value);
  if (exact) {
    *out = negative ? -value : value;
    return true;
  }
  double number;
  if (!md_parse_number(text, length, &number) || number != floor(number) || fabs(number) > 0x1p53)
    return false;
  *out = (int64_t)number;
  return true;
}

double md_shortest_decimal(float value) {
  for (int decimals = 0; decimals <= 6; decimals++) {
    double rounded = round(value * powers_of_ten[decimals]) / powers_of_ten[decimals];
    if ((float)rounded == value) return rounded;
  }
  return value;
}

// The bytes of the space that `span` starts or ends with, or 0. Text that is pasted from a page or a
// spreadsheet brings along the no-break, figure, narrow, zero-width and ideographic ones.
static size_t space_at(md_span span, bool at_end) {
  static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\x87", "\xe2\x80\xaf", "\xe2\x80\x8b",
                                     "\xe3\x80\x80"};
  if (span.length == 0) return 0;
  unsigned char c = (unsigned char)span.text[at_end ? span.length - 1 : 0];
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  for (size_t i = 0; i < sizeof wide / sizeof *wide; i++) {
    size_t size = strlen(wide[i]);
    if (size <= span.length && memcmp(span.text + (at_end ? span.length - size : 0), wide[i], size) == 0)
      return size;
  }
  return 0;
}

md_span md_span_trim(md_span span) {
  for (size_t size; (size = space_at(span, false)); span.length -= size) span.text += size;
  for (size_t size; (size = space_at(span, true));) span.length -= size;
  return span;
}

static md_span take(md_span *rest, size_t length) {
  md_span taken = {rest->text, length};
  *rest = (md_span){rest->text + length, rest->length - length};
  return taken;
}

bool md_span_next_line(md_span *rest, md_span *line) {
  if (rest->length == 0) return false;
  size_t length = 0;
  while (length < rest->length && rest->text[length] != '\n' && rest->text[length] != '\r') length++;
  *line = md_span_trim(take(rest, length));
  bool both = rest->length >= 2 && rest->text[0] == '\r' && rest->text[1] == '\n';
  take(rest, both ? 2 : MD_MIN(rest->length, 1));
  return true;
}

bool md_span_next_word(md_span *rest, md_span *word) {
  *rest = md_span_trim(*rest);
  size_t length = 0;
  while (length < rest->length && !space_at((md_span){rest->text + length, rest->length - length}, false))
    length++;
  *word = take(rest, length);
  return length > 0;
}

bool md_text_is_utf16(const void *bytes, size_t size) {
  return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

size_t md_text_mark_size(const void *bytes, size_t size) {
  return size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

md_status md_text_convert(md_context *context, const char *name, const char *encoding, md_span text,
                          md_buffer **out) {
  *out = md_buffer_new(context, text.length * 3);
  if (!*out) return MD_ERROR_MEMORY;
  char *from = (char *)text.text, *to = (*out)->data;
  size_t from_left = text.length, to_left = (*out)->size;
  iconv_t converter = iconv_open("UTF-8", encoding);
  bool is_known = (intptr_t)converter != -1;
  if (is_known) {
    iconv(converter, &from, &from_left, &to, &to_left);
    iconv_close(converter);
  }
  (*out)->size -= to_left;
  if (from_left == 0) return MD_OK;
  md_buffer_release(*out);
  *out = NULL;
  return md_fail(context, MD_ERROR_FORMAT, "%s: starts as %.40s%s; save it as UTF-8", name, encoding,
                 is_known ? " and does not go on so" : ", which is no known encoding");
}

md_status md_text_read(md_context *context, const char *path, md_buffer **out) {
  md_buffer *bytes = NULL;
  md_status status = md_file_read(context, path, context->limits.annotation_bytes, &bytes);
  if (status == MD_ERROR_LIMIT) return md_fail(context, status, "%s (annotation_bytes)", context->message);
  MD_TRY(status);
  status = md_refuse_lfs_pointer(context, path, bytes->data, bytes->size);
  if (status != MD_OK || md_text_is_utf16(bytes->data, bytes->size)) {
    if (status == MD_OK)
      status = md_text_convert(context, path, "UTF-16", (md_span){bytes->data, bytes->size}, out);
    md_buffer_release(bytes);
    return status;
  }
  size_t mark = md_text_mark_size(bytes->data, bytes->size);
  bytes->size -= mark;
  if (mark) memmove(bytes->data, bytes->data + mark, bytes->size);
  *out = bytes;
  return MD_OK;
}
