// Memory under one budget. Freed blocks are pooled, so a running loop needs none from the system.
// A heap may be used from any thread, and lives on until its last block is freed.
#ifndef MD_CORE_HEAP_H
#define MD_CORE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

// Blocks are aligned to this, and this many bytes past their end may be read (never written), so that
// vector kernels can load whole registers at the end of a row.
#define MD_SLACK 64

// Has lua_Alloc's contract: allocates when `block` is NULL, frees when `new_size` is 0, else resizes.
typedef void *(*md_allocator)(void *user, void *block, size_t old_size, size_t new_size);

typedef struct md_heap md_heap;

typedef struct md_heap_options {
  md_allocator allocator; // NULL for the C library's
  void *user;
  size_t budget; // 0 for none
  bool unpooled; // pass every request on, so that a test's allocator sees each one
} md_heap_options;

md_heap *md_heap_new(const md_heap_options *options);
md_heap *md_heap_retain(md_heap *heap);
void md_heap_release(md_heap *heap);

void *md_heap_alloc(md_heap *heap, size_t size);
// Takes a block of any heap, or NULL.
void md_free(void *block);
// The size that `block` was asked for with.
size_t md_block_size(const void *block);

// An md_allocator over the heap `user`: unpooled and unpadded, but within the budget. Lua allocates by it.
void *md_heap_resize(void *user, void *block, size_t old_size, size_t new_size);

// What it was made with, to make others like it.
md_heap_options md_heap_options_of(const md_heap *heap);
// 0 for none.
size_t md_heap_budget(const md_heap *heap);
// Bytes held from the allocator, the pool's included.
size_t md_heap_held(const md_heap *heap);
// Bytes that md_heap_alloc has handed out and that are not yet freed.
size_t md_heap_live(const md_heap *heap);
// Whether the pool has a block for a request of `size`.
bool md_heap_has_idle(md_heap *heap, size_t size);
// Whether the budget or the allocator has ever refused a request.
bool md_heap_has_refused(const md_heap *heap);
// Makes md_heap_has_refused true, for a caller that has run out of something else, such as stack.
void md_heap_note_refusal(md_heap *heap);
// Gives the pool's idle blocks back to the allocator.
void md_heap_trim(md_heap *heap);

#endif
