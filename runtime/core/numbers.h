// Small arithmetic that every room needs.
#ifndef MD_CORE_NUMBERS_H
#define MD_CORE_NUMBERS_H

#include <stddef.h>

#define MD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
// Points `item` at each element in turn. An empty list may be NULL, to which C does not even allow adding 0.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in them
#define MD_EACH(type, item, items, count) for (type *item = (items); item && item < (items) + (count); item++)
#define MD_PI 3.14159265358979323846

// Each argument may be evaluated twice.
#define MD_MIN(a, b) ((b) < (a) ? (b) : (a))
#define MD_MAX(a, b) ((b) > (a) ? (b) : (a))
#define MD_CLAMP(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

static inline size_t md_round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

#endif
