// Small arithmetic that every room needs.
#ifndef MD_CORE_NUMBERS_H
#define MD_CORE_NUMBERS_H

#include <stddef.h>

#define MD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MD_PI 3.14159265358979323846

// Each argument may be evaluated twice.
#define MD_MIN(a, b) ((b) < (a) ? (b) : (a))
#define MD_MAX(a, b) ((b) > (a) ? (b) : (a))
#define MD_CLAMP(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

static inline size_t md_round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

#endif
