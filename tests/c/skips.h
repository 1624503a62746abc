// Notes a skipped test for scripts/skips. It needs no library, as twins.h needs none.
#ifndef TESTS_SKIPS_H
#define TESTS_SKIPS_H

#include <stdio.h>
#include <stdlib.h>

// The exit status of a program that skipped all its tests.
enum { ALL_SKIPPED = 77 };

static inline void note_skip(const char *test, const char *reason) {
  const char *path = getenv("MOONDOG_SKIPS");
  FILE *list = path ? fopen(path, "a") : NULL;
  fprintf(list ? list : stdout, "%s (%s)\n", reason, test);
  if (list) fclose(list);
}

// In place of cmocka's own, which gives no reason.
#define SKIP(reason)                                                                                         \
  do {                                                                                                       \
    note_skip(__FILE__, reason);                                                                             \
    skip();                                                                                                  \
  } while (0)

#endif
