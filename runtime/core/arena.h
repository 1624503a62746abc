// Memory that is handed out piece by piece and freed all at once, and the containers that live in it.
//
// When memory runs out, `*status` is set and each function returns a harmless value or NULL. So a reader can
// check the status once for each file or element, not after each string.
#ifndef MD_CORE_ARENA_H
#define MD_CORE_ARENA_H

#include "runtime/core/context.h"

typedef struct md_arena_chunk md_arena_chunk;

typedef struct md_arena {
  md_context *context;
  md_status *status;
  md_arena_chunk *chunks;
  char *next;
  size_t left;
} md_arena;

// Not zeroed. NULL when memory runs out.
void *md_arena_alloc(md_arena *arena, size_t size);
void *md_arena_copy(md_arena *arena, const void *data, size_t size);
// A copy with a NUL after it; "" when memory runs out.
const char *md_arena_text_n(md_arena *arena, const char *text, size_t length);
const char *md_arena_text(md_arena *arena, const char *text);
void md_arena_release(md_arena *arena);

// Gives an array with the `count` elements of `array` and room for one more, or `array` if memory runs out.
// The array must have come from this function.
void *md_arena_make_room(md_arena *arena, void *array, size_t count, size_t element_size);
// Adds `value` to an array that started as NULL, unless the arena has failed.
#define MD_APPEND(arena, array, count, value)                                                                \
  do {                                                                                                       \
    (array) = md_arena_make_room(arena, (void *)(array), (size_t)(count), sizeof(__typeof__(*(array))));     \
    if (*(arena)->status == MD_OK) (array)[(count)++] = (value);                                             \
  } while (0)

typedef struct md_names {
  const char **items;
  size_t count;
} md_names;

// Adds a copy.
void md_names_add(md_arena *arena, md_names *names, const char *name);
void md_names_sort(md_names *names);
bool md_names_have(const md_names *names, const char *name);

// From strings to numbers. All zero is an empty one.
typedef struct md_name_map {
  struct md_name_slot *slots;
  size_t capacity;
  size_t count;
  int64_t spare; // stands in for a value when memory runs out
} md_name_map;

// The value of `key`, which starts as -1. It stays where it is until the next key is added.
int64_t *md_name_map_at(md_arena *arena, md_name_map *map, const char *key);
// -1 if there is no such key.
int64_t md_name_map_find(const md_name_map *map, const char *key);

// Continues the hash `seed` (FNV-1a).
uint64_t md_hash_text(uint64_t seed, const char *text);

// A list of numbers. Most annotations have few decimals, and then fit exactly in scaled int32, not doubles.
typedef struct md_packed {
  uint32_t count;
  uint32_t scale; // each int32 is its value times this; 0 if they are doubles
} md_packed;

// NULL for no numbers, and when memory runs out.
const md_packed *md_pack(md_arena *arena, const double *values, size_t count);

static inline double md_packed_at(const md_packed *packed, size_t position) {
  const void *values = packed + 1;
  return packed->scale ? (double)((const int32_t *)values)[position] / packed->scale
                       : ((const double *)values)[position];
}

#endif
