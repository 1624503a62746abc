// Looking names up in lists that end with NULL, and suggesting one for a misspelling.
#ifndef MD_CORE_NAMES_H
#define MD_CORE_NAMES_H

#include <stdbool.h>

// These three ignore letter case, and take '_' for '-'.
bool md_name_starts_with(const char *name, const char *start);
bool md_same_name(const char *a, const char *b);
// The position of `name`, or -1.
int md_name_index(const char *const *names, const char *name);
// The edits (swaps of neighbours too) that turn one into the other, ignoring letter case.
int md_name_distance(const char *a, const char *b);
// NULL only if `names` is empty.
const char *md_nearest_name(const char *const *names, const char *name);

typedef struct md_joined_names {
  char text[512];
} md_joined_names;
// "a, b or c", if `before_last` is " or ".
md_joined_names md_join_names(const char *const *names, const char *before_last);

#endif
