#ifndef MD_CORE_CLOCK_H
#define MD_CORE_CLOCK_H

#include <time.h>

// On a clock that never goes back.
static inline double md_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
