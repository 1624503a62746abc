#include "bindings/engine/interpreter/spares.h"

#include "runtime/core/numbers.h"

#include <string.h>

enum { LARGEST = 1024, MOST_IDLE_BYTES = 2 << 20 };

// A list for each exact size, so that any block can pass between these lists and the allocator below them.
struct md_spares {
  lua_Alloc below;
  void *below_user;
  const md_heap *heap;
  size_t idle_bytes;
  void *idle[LARGEST + 1];
};

static bool is_small(size_t size) { return size >= sizeof(void *) && size <= LARGEST; }

static void *pop(md_spares *spares, size_t size) {
  void *block = is_small(size) ? spares->idle[size] : NULL;
  if (block) {
    spares->idle[size] = *(void **)block;
    spares->idle_bytes -= size;
  }
  return block;
}

static void drain(md_spares *spares) {
  for (size_t size = 0; size <= LARGEST; size++)
    while (spares->idle[size]) spares->below(spares->below_user, pop(spares, size), size, 0);
}

static void put(md_spares *spares, void *block, size_t size) {
  // Once a finalizer may have been skipped, the allocator below must see every block that is freed.
  if (!is_small(size) || spares->idle_bytes >= MOST_IDLE_BYTES || md_heap_has_refused(spares->heap)) {
    spares->below(spares->below_user, block, size, 0);
    return;
  }
  *(void **)block = spares->idle[size];
  spares->idle[size] = block;
  spares->idle_bytes += size;
}

static void *allocate(void *user, void *block, size_t old_size, size_t new_size) {
  md_spares *spares = user;
  if (new_size > LARGEST) return spares->below(spares->below_user, block, old_size, new_size);
  void *fresh = pop(spares, new_size);
  if (!fresh && new_size > 0) fresh = spares->below(spares->below_user, NULL, 0, new_size);
  if (!fresh && new_size > 0) {
    drain(spares); // they count against the budget
    return spares->below(spares->below_user, block, old_size, new_size);
  }
  if (block && fresh) memcpy(fresh, block, MD_MIN(old_size, new_size));
  if (block) put(spares, block, old_size);
  return fresh;
}

md_spares *md_spares_install(md_interpreter *interpreter) {
  md_spares *spares = md_alloc_zeroed(interpreter->context, sizeof *spares);
  if (!spares) return NULL;
  spares->heap = interpreter->heap;
  // It goes under the serials, so that a block that is used again gets a new number.
  md_serials *above = interpreter->serials;
  spares->below = above->below;
  spares->below_user = above->below_user;
  above->below = allocate;
  above->below_user = spares;
  return spares;
}

void md_spares_remove(md_spares *spares, md_interpreter *interpreter) {
  if (!spares) return;
  interpreter->serials->below = spares->below;
  interpreter->serials->below_user = spares->below_user;
  drain(spares);
  md_free(spares);
}
