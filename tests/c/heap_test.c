#include "runtime/core/heap.h"
#include "tests/c/skips.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { SMALL = 1000, LARGE = 8 << 20 };

static md_heap *pooled_heap(void) {
  md_heap *heap = md_heap_new(NULL);
  if (!md_heap_options_of(heap).unpooled) return heap;
  md_heap_release(heap);
  SKIP("build: the heap has no pool under AddressSanitizer");
  return NULL;
}

static void a_block_serves_requests_down_to_half_its_size(void **state) {
  (void)state;
  md_heap *heap = pooled_heap();
  void *block = md_heap_alloc(heap, LARGE);
  md_free(block);
  assert_false(md_heap_has_idle(heap, LARGE / 3));
  assert_ptr_equal(md_heap_alloc(heap, LARGE / 2), block);
  md_free(block);
  md_heap_release(heap);
}

static void what_lies_idle_for_long_goes_back(void **state) {
  (void)state;
  md_heap *heap = pooled_heap();
  md_free(md_heap_alloc(heap, LARGE));
  for (int i = 0; i < 100000; i++) md_free(md_heap_alloc(heap, SMALL));
  assert_in_range(md_heap_held(heap), SMALL, 2 * SMALL);
  md_heap_release(heap);
}

static void resizing_keeps_the_bytes_of_mapped_blocks(void **state) {
  (void)state;
  md_heap *heap = md_heap_new(NULL);
  char *block = memcpy(md_heap_resize(heap, NULL, 0, SMALL), "kept", 5);
  block = md_heap_resize(heap, md_heap_resize(heap, block, SMALL, LARGE), LARGE, SMALL);
  assert_string_equal(block, "kept");
  md_heap_resize(heap, block, SMALL, 0);
  assert_int_equal(md_heap_held(heap), 0);
  md_heap_release(heap);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_block_serves_requests_down_to_half_its_size),
                                     cmocka_unit_test(what_lies_idle_for_long_goes_back),
                                     cmocka_unit_test(resizing_keeps_the_bytes_of_mapped_blocks)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
