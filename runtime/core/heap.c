#include "runtime/core/heap.h"

#include "runtime/core/numbers.h"
#include "runtime/os/process.h"
#include "runtime/os/threads.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Under AddressSanitizer a pool would hide uses after free.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POOLING_HIDES_FAULTS true
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define POOLING_HIDES_FAULTS true
#endif
#ifndef POOLING_HIDES_FAULTS
#define POOLING_HIDES_FAULTS false
#endif

enum {
  SMALLEST_OCTAVE = 7,
  LARGEST_OCTAVE = 46,
  CLASSES_PER_OCTAVE = 4, // a new block wastes a fifth at most
  CLASS_COUNT = (LARGEST_OCTAVE - SMALLEST_OCTAVE + 1) * CLASSES_PER_OCTAVE + 1,
  // The pool may keep this much idle, or as much as was ever live if that is more.
  IDLE_ALLOWANCE = 32 << 20,
  // An idle block is given back once this many other blocks (some thousand samples' worth) have been freed.
  FREES_IN_AN_AGE = 1 << 15,
  SMALLEST_MAPPED = 1 << 20,
};

typedef struct header {
  md_heap *heap;
  struct header *next_idle;
  void *allocation;
  size_t allocation_size;
  size_t size;
  int size_class;
  unsigned idle_since; // the heap's count of frees when this block was freed
} header;

struct md_heap {
  md_heap_options options;
  atomic_size_t references; // one for each owner and each live block
  atomic_size_t held;
  atomic_size_t live;
  atomic_bool has_refused;
  md_mutex lock; // guards the rest
  size_t idle_bytes;
  size_t peak_live;
  unsigned frees;
  header *idle[CLASS_COUNT];
};

// Large blocks bypass malloc, so that freeing them returns the memory to the system. glibc raises its mmap
// threshold after such a free and keeps later blocks, so resident memory would grow with each new loader.
static bool is_mapped(size_t size) { return size >= SMALLEST_MAPPED && !POOLING_HIDES_FAULTS; }

static void *system_new(size_t size) { return is_mapped(size) ? md_os_map(size) : malloc(size); }

static void *system_allocator(void *user, void *block, size_t old_size, size_t new_size) {
  (void)user;
  if (new_size > 0 && !is_mapped(old_size) && !is_mapped(new_size)) return realloc(block, new_size);
  void *resized = new_size > 0 ? system_new(new_size) : NULL;
  if (!block || (new_size > 0 && !resized)) return resized;
  if (resized) memcpy(resized, block, MD_MIN(old_size, new_size));
  if (is_mapped(old_size)) md_os_unmap(block, old_size);
  else free(block);
  return resized;
}

md_heap *md_heap_new(const md_heap_options *options) {
  md_heap_options chosen = options ? *options : (md_heap_options){0};
  if (!chosen.allocator) chosen.allocator = system_allocator;
  chosen.unpooled |= POOLING_HIDES_FAULTS;
  md_heap *heap = chosen.allocator(chosen.user, NULL, 0, sizeof *heap);
  if (!heap) return NULL;
  *heap = (md_heap){.options = chosen, .references = 1};
  md_mutex_init(&heap->lock);
  return heap;
}

md_heap *md_heap_retain(md_heap *heap) {
  atomic_fetch_add(&heap->references, 1);
  return heap;
}

void md_heap_release(md_heap *heap) {
  if (!heap || atomic_fetch_sub(&heap->references, 1) > 1) return;
  md_heap_trim(heap);
  md_mutex_destroy(&heap->lock);
  heap->options.allocator(heap->options.user, heap, sizeof *heap, 0);
}

static void give_back(md_heap *heap, const header *block) {
  size_t size = block->allocation_size;
  heap->options.allocator(heap->options.user, block->allocation, size, 0);
  atomic_fetch_sub(&heap->held, size);
}

// With the lock held.
static void give_back_idle(md_heap *heap, unsigned least_age) {
  for (int i = 0; i < CLASS_COUNT; i++) {
    for (header **link = &heap->idle[i]; *link;) {
      header *block = *link;
      if (heap->frees - block->idle_since < least_age) {
        link = &block->next_idle;
        continue;
      }
      *link = block->next_idle;
      heap->idle_bytes -= block->allocation_size;
      give_back(heap, block);
    }
  }
}

void md_heap_trim(md_heap *heap) {
  md_mutex_lock(&heap->lock);
  give_back_idle(heap, 0);
  md_mutex_unlock(&heap->lock);
}

static bool charge(md_heap *heap, size_t bytes) {
  size_t budget = heap->options.budget;
  if (budget && bytes > budget) return false;
  if (atomic_fetch_add(&heap->held, bytes) + bytes <= budget || !budget) return true;
  md_heap_trim(heap);
  if (atomic_load(&heap->held) <= budget) return true;
  atomic_fetch_sub(&heap->held, bytes);
  return false;
}

void *md_heap_resize(void *user, void *block, size_t old_size, size_t new_size) {
  md_heap *heap = user;
  if (!block) old_size = 0; // Lua passes a type tag here
  if (!block && new_size == 0) return NULL;
  if (new_size > old_size && !charge(heap, new_size - old_size)) {
    heap->has_refused = true;
    return NULL;
  }
  void *resized = heap->options.allocator(heap->options.user, block, old_size, new_size);
  bool failed = !resized && new_size > 0;
  if (failed) heap->has_refused = true;
  if (failed && new_size > old_size) atomic_fetch_sub(&heap->held, new_size - old_size);
  if (!failed && new_size < old_size) atomic_fetch_sub(&heap->held, old_size - new_size);
  return resized;
}

// Rounds `*size` up to its class's capacity.
static int classify(size_t *size) {
  if (*size <= (size_t)1 << SMALLEST_OCTAVE) {
    *size = (size_t)1 << SMALLEST_OCTAVE;
    return 0;
  }
  int octave = 63 - __builtin_clzll(*size - 1);
  size_t grain = ((size_t)1 << octave) / CLASSES_PER_OCTAVE;
  *size = md_round_up(*size, grain);
  return (octave - SMALLEST_OCTAVE) * CLASSES_PER_OCTAVE + (int)(*size / grain) - CLASSES_PER_OCTAVE;
}

// Accepts a block of up to twice the size. Pictures come in all sizes, so with exact matches only the pool
// would fill with idle blocks of every class.
static header **find_idle(md_heap *heap, int size_class) {
  int last = MD_MIN(size_class + CLASSES_PER_OCTAVE, CLASS_COUNT - 1);
  while (size_class < last && !heap->idle[size_class]) size_class++;
  return &heap->idle[size_class];
}

static header *take_idle(md_heap *heap, int size_class) {
  md_mutex_lock(&heap->lock);
  header **list = find_idle(heap, size_class), *block = *list;
  if (block) {
    *list = block->next_idle;
    heap->idle_bytes -= block->allocation_size;
  }
  md_mutex_unlock(&heap->lock);
  return block;
}

bool md_heap_has_idle(md_heap *heap, size_t size) {
  if (size > (size_t)1 << LARGEST_OCTAVE) return false;
  md_mutex_lock(&heap->lock);
  bool has_idle = *find_idle(heap, classify(&size));
  md_mutex_unlock(&heap->lock);
  return has_idle;
}

static header *take_new(md_heap *heap, size_t capacity, int size_class) {
  size_t total = sizeof(header) + MD_SLACK + capacity + MD_SLACK;
  char *allocation = md_heap_resize(heap, NULL, 0, total);
  if (!allocation) return NULL;
  char *data = allocation + sizeof(header);
  data += -(uintptr_t)data % MD_SLACK;
  header *block = (header *)data - 1;
  *block = (header){heap, .allocation = allocation, .allocation_size = total, .size_class = size_class};
  return block;
}

void *md_heap_alloc(md_heap *heap, size_t size) {
  if (size > (size_t)1 << LARGEST_OCTAVE) return NULL;
  size_t capacity = size;
  int size_class = heap->options.unpooled ? 0 : classify(&capacity);
  header *block = take_idle(heap, size_class);
  if (!block) block = take_new(heap, capacity, size_class);
  if (!block) return NULL;
  block->size = size;
  atomic_fetch_add(&heap->live, size);
  md_heap_retain(heap);
  return block + 1;
}

void md_free(void *block) {
  if (!block) return;
  header *freed = (header *)block - 1;
  md_heap *heap = freed->heap;
  size_t live = atomic_fetch_sub(&heap->live, freed->size);

  md_mutex_lock(&heap->lock);
  heap->peak_live = MD_MAX(heap->peak_live, live);
  bool keep = !heap->options.unpooled && heap->idle_bytes < MD_MAX(heap->peak_live, (size_t)IDLE_ALLOWANCE);
  if (++heap->frees % FREES_IN_AN_AGE == 0) give_back_idle(heap, FREES_IN_AN_AGE);
  if (keep) {
    freed->idle_since = heap->frees;
    freed->next_idle = heap->idle[freed->size_class];
    heap->idle[freed->size_class] = freed;
    heap->idle_bytes += freed->allocation_size;
  }
  md_mutex_unlock(&heap->lock);

  if (!keep) give_back(heap, freed);
  md_heap_release(heap);
}

size_t md_block_size(const void *block) { return ((const header *)block - 1)->size; }
md_heap_options md_heap_options_of(const md_heap *heap) { return heap->options; }
size_t md_heap_budget(const md_heap *heap) { return heap->options.budget; }
bool md_heap_has_refused(const md_heap *heap) { return atomic_load(&heap->has_refused); }
void md_heap_note_refusal(md_heap *heap) { heap->has_refused = true; }
size_t md_heap_held(const md_heap *heap) { return atomic_load(&heap->held); }
size_t md_heap_live(const md_heap *heap) { return atomic_load(&heap->live); }
