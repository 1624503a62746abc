#include "runtime/core/names.h"

#include "runtime/core/numbers.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED = 48 };

// Not tolower: the host's locale must not matter.
static int folded(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '_' ? '-' : c; }

bool md_name_starts_with(const char *name, const char *start) {
  while (*start && folded(*name) == folded(*start)) name++, start++;
  return !*start;
}

bool md_same_name(const char *a, const char *b) { return md_name_starts_with(a, b) && !a[strlen(b)]; }

int md_name_index(const char *const *names, const char *name) {
  for (int i = 0; names[i]; i++)
    if (md_same_name(name, names[i])) return i;
  return -1;
}

int md_name_distance(const char *a, const char *b) {
  int rows = (int)strnlen(a, LONGEST_COMPARED);
  int columns = (int)strnlen(b, LONGEST_COMPARED);
  int edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
  for (int i = 0; i <= rows; i++) {
    for (int j = 0; j <= columns; j++) {
      if (i == 0 || j == 0) {
        edits[i][j] = i + j;
        continue;
      }
      int best = edits[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
      best = MD_MIN(best, MD_MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
      if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) && folded(a[i - 2]) == folded(b[j - 1]))
        best = MD_MIN(best, edits[i - 2][j - 2] + 1);
      edits[i][j] = best;
    }
  }
  return edits[rows][columns];
}

const char *md_nearest_name(const char *const *names, const char *name) {
  const char *nearest = NULL;
  int fewest = INT_MAX;
  for (int i = 0; names[i]; i++) {
    int distance = md_name_distance(names[i], name);
    if (distance < fewest) {
      fewest = distance;
      nearest = names[i];
    }
  }
  return nearest;
}

md_joined_names md_join_names(const char *const *names, const char *before_last) {
  md_joined_names out = {""};
  for (size_t i = 0, used = 0; names[i] && used < sizeof out.text; i++) {
    const char *separator = names[i + 1] ? ", " : before_last;
    used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%s", i ? separator : "", names[i]);
  }
  return out;
}
