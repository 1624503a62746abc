// One file's name as different systems and tools spell it.
#include "runtime/core/numbers.h"
#include "runtime/data/decompositions.h"
#include "runtime/data/words.h"
#include "runtime/text/text.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SYLLABLE = 0xac00, VOWELS = 21, ENDINGS = 28, SYLLABLES = 19 * VOWELS * ENDINGS };

static int compare_codes(const void *code, const void *entry) {
  return (int)*(const uint32_t *)code - *(const uint16_t *)entry;
}

// `code` is below 0x10000, and takes at most 12 bytes.
static char *put_decomposed(uint32_t code, char *out) {
  const uint16_t *parts = bsearch(&code, md_decompositions, MD_COUNT(md_decompositions),
                                  sizeof *md_decompositions, compare_codes);
  if (parts) return put_decomposed(parts[2], put_decomposed(parts[1], out));
  if (code >= FIRST_SYLLABLE && code < FIRST_SYLLABLE + SYLLABLES) {
    code -= FIRST_SYLLABLE;
    out = put_decomposed(0x1100 + code / (VOWELS * ENDINGS), out);
    out = put_decomposed(0x1161 + code / ENDINGS % VOWELS, out);
    return code % ENDINGS ? put_decomposed(0x11a7 + code % ENDINGS, out) : out;
  }
  if (code >= 0x800) *out++ = (char)(0xe0 | code >> 12);
  if (code >= 0x80) *out++ = (char)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3f) : 0xc0 | code >> 6);
  *out++ = (char)(code >= 0x80 ? 0x80 | (code & 0x3f) : code);
  return out;
}

static int hex_value(char c) {
  return c >= '0' && c <= '9' ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

md_path md_unescape_url(const char *name) {
  md_path plain;
  char *out = plain.text;
  for (; *name && out < plain.text + MD_PATH_MAX; name++) {
    int high = *name == '%' ? hex_value(name[1]) : -1, low = high > 0 ? hex_value(name[2]) : -1;
    *out++ = (char)(low < 0 ? *name : high * 16 + low);
    if (low >= 0) name += 2;
  }
  *out = '\0';
  return plain;
}

md_path md_name_key(const char *name) {
  md_path plain = md_unescape_url(name), key;
  char *out = key.text;
  for (size_t at = 0, length = strlen(plain.text); at < length && out + 12 < key.text + MD_PATH_MAX;) {
    uint32_t code;
    int size = md_utf8_next(plain.text + at, length - at, &code);
    if (size == 2 || size == 3) out = put_decomposed(code, out), at += (size_t)size;
    else *out++ = plain.text[at++];
  }
  *out = '\0';
  return md_path_tidy(key.text, true);
}
