#include "runtime/core/arena.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 1 << 14, LARGEST_CHUNK = 1 << 20, FIRST_ELEMENTS = 16 };

struct md_arena_chunk {
  md_arena_chunk *next;
  size_t total; // the bytes of this chunk and the earlier ones
};

static char *add_chunk(md_arena *arena, size_t size) {
  md_arena_chunk *chunk = md_alloc(arena->context, sizeof *chunk + size);
  if (!chunk) {
    *arena->status = MD_ERROR_MEMORY;
    return NULL;
  }
  *chunk = (md_arena_chunk){arena->chunks, size + (arena->chunks ? arena->chunks->total : 0)};
  arena->chunks = chunk;
  return (char *)(chunk + 1);
}

void *md_arena_alloc(md_arena *arena, size_t size) {
  if (*arena->status != MD_OK) return NULL;
  size = md_round_up(MD_MAX(size, 1), sizeof(double));
  if (size > arena->left) {
    size_t total = arena->chunks ? arena->chunks->total : 0;
    size_t chunk_size = MD_CLAMP(total, SMALLEST_CHUNK, LARGEST_CHUNK);
    if (size > chunk_size / 4) return add_chunk(arena, size);
    arena->next = add_chunk(arena, chunk_size);
    arena->left = arena->next ? chunk_size : 0;
    if (!arena->next) return NULL;
  }
  arena->left -= size;
  arena->next += size;
  return arena->next - size;
}

void *md_arena_copy(md_arena *arena, const void *data, size_t size) {
  void *copy = md_arena_alloc(arena, size);
  return copy && size ? memcpy(copy, data, size) : copy;
}

const char *md_arena_text_n(md_arena *arena, const char *text, size_t length) {
  char *copy = length ? md_arena_alloc(arena, length + 1) : NULL;
  if (!copy) return "";
  copy[length] = '\0';
  return memcpy(copy, text, length);
}

const char *md_arena_text(md_arena *arena, const char *text) {
  return md_arena_text_n(arena, text, strlen(text));
}

void md_arena_release(md_arena *arena) {
  while (arena->chunks) {
    md_arena_chunk *chunk = arena->chunks;
    arena->chunks = chunk->next;
    md_free(chunk);
  }
  arena->left = 0;
}

void *md_arena_make_room(md_arena *arena, void *array, size_t count, size_t element_size) {
  bool full = !array || (count >= FIRST_ELEMENTS && (count & (count - 1)) == 0);
  if (!full) return array;
  void *grown = md_arena_alloc(arena, MD_MAX(2 * count, FIRST_ELEMENTS) * element_size);
  if (!grown) return array;
  return array ? memcpy(grown, array, count * element_size) : grown;
}

void md_names_add(md_arena *arena, md_names *names, const char *name) {
  const char *copy = md_arena_text(arena, name);
  MD_APPEND(arena, names->items, names->count, copy);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool md_names_have(const md_names *names, const char *name) {
  for (size_t i = 0; i < names->count; i++)
    if (strcmp(names->items[i], name) == 0) return true;
  return false;
}

void md_names_sort(md_names *names) {
  if (names->count) qsort(names->items, names->count, sizeof *names->items, compare_names);
}

typedef struct md_name_slot {
  const char *key;
  int64_t value;
} md_name_slot;

uint64_t md_hash_text(uint64_t seed, const char *text) {
  for (; *text; text++) seed = (seed ^ (unsigned char)*text) * 0x100000001b3U;
  return md_random_mix(seed + 1);
}

static md_name_slot *find_slot(const md_name_map *map, const char *key) {
  size_t at = (size_t)md_hash_text(0xcbf29ce484222325U, key);
  for (;; at++) {
    md_name_slot *slot = &map->slots[at & (map->capacity - 1)];
    if (!slot->key || strcmp(slot->key, key) == 0) return slot;
  }
}

static void grow_map(md_arena *arena, md_name_map *map) {
  md_name_map grown = {.capacity = MD_MAX(4 * map->capacity, 64), .count = map->count};
  grown.slots = md_arena_alloc(arena, grown.capacity * sizeof *grown.slots);
  if (!grown.slots) return;
  memset(grown.slots, 0, grown.capacity * sizeof *grown.slots);
  for (size_t i = 0; i < map->capacity; i++)
    if (map->slots[i].key) *find_slot(&grown, map->slots[i].key) = map->slots[i];
  *map = grown;
}

int64_t *md_name_map_at(md_arena *arena, md_name_map *map, const char *key) {
  if (4 * map->count >= 3 * map->capacity) grow_map(arena, map);
  map->spare = -1;
  if (*arena->status != MD_OK || !map->slots) return &map->spare;
  md_name_slot *slot = find_slot(map, key);
  if (!slot->key) {
    *slot = (md_name_slot){md_arena_text(arena, key), -1};
    map->count++;
  }
  return &slot->value;
}

int64_t md_name_map_find(const md_name_map *map, const char *key) {
  const md_name_slot *slot = map->count ? find_slot(map, key) : NULL;
  return slot && slot->key ? slot->value : -1;
}

static int32_t nearest_integer(double value) { return (int32_t)(value + (value < 0 ? -0.5 : 0.5)); }

static bool fits_scale(const double *values, size_t count, double scale) {
  for (size_t i = 0; i < count; i++) {
    double scaled = values[i] * scale;
    if (!(fabs(scaled) < INT32_MAX - 1) || nearest_integer(scaled) / scale != values[i]) return false;
  }
  return true;
}

const md_packed *md_pack(md_arena *arena, const double *values, size_t count) {
  static const uint32_t scales[] = {1, 1000, 1000000, 0};
  if (count == 0) return NULL;
  const uint32_t *scale = scales;
  while (*scale && !fits_scale(values, count, *scale)) scale++;
  md_packed *packed =
      md_arena_alloc(arena, sizeof *packed + count * (*scale ? sizeof(int32_t) : sizeof(double)));
  if (!packed) return NULL;
  *packed = (md_packed){(uint32_t)count, *scale};
  void *storage = packed + 1;
  if (!*scale) memcpy(storage, values, count * sizeof *values);
  for (size_t i = 0; *scale && i < count; i++) ((int32_t *)storage)[i] = nearest_integer(values[i] * *scale);
  return packed;
}
