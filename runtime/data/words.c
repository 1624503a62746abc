#include "runtime/data/words.h"

#include <string.h>

static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_lower(char c) { return (c >= 'a' && c <= 'z') || (unsigned char)c >= 0x80; }

bool md_next_word(const char **name, md_word *word) {
  const char *start = *name;
  while (*start && !is_upper(*start) && !is_lower(*start)) start++;
  for (*name = start; is_upper(**name);) ++*name;
  while (is_lower(**name)) ++*name;
  size_t length = 0;
  for (; start + length < *name && length + 1 < sizeof word->text; length++)
    word->text[length] = (char)(is_upper(start[length]) ? start[length] - 'A' + 'a' : start[length]);
  word->text[length] = '\0';
  return length > 0;
}

bool md_has_word(const char *name, const char *words) {
  static const char *const starts[] = {"", "train", "val", "valid", "test"};
  for (md_word word; md_next_word(&name, &word);)
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
      if (strncmp(word.text, starts[i], strlen(starts[i])) == 0 &&
          md_is_one_of(word.text + strlen(starts[i]), words))
        return true;
  return false;
}
