#include "runtime/core/context.h"

#include "runtime/core/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const md_limits default_limits = {
    .image_pixels = INT64_C(1) << 29,
    .tensor_bytes = INT64_C(1) << 33,
    .jpeg_scans = 500,
    .annotation_bytes = INT64_C(1) << 34,
    .sample_depth = 64,
};

void md_context_init_on(md_context *context, md_heap *heap) {
  const char *eager = getenv("MOONDOG_EAGER");
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  *context = (md_context){
      .heap = md_heap_retain(heap),
      .cpu = md_cpu_detect(),
      .eager = eager && *eager && strcmp(eager, "0") != 0,
      .limits = default_limits,
      .random = md_random_for_sample((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec, (uintptr_t)context, 0),
  };
}

md_status md_context_init(md_context *context, const md_heap_options *options) {
  *context = (md_context){0};
  md_heap *heap = md_heap_new(options);
  if (!heap) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  md_context_init_on(context, heap);
  md_heap_release(heap);
  return MD_OK;
}

void md_context_set_limits(md_context *context, const md_limits *limits) {
  if (limits->image_pixels) context->limits.image_pixels = limits->image_pixels;
  if (limits->tensor_bytes) context->limits.tensor_bytes = limits->tensor_bytes;
  if (limits->jpeg_scans) context->limits.jpeg_scans = limits->jpeg_scans;
  if (limits->annotation_bytes) context->limits.annotation_bytes = limits->annotation_bytes;
  if (limits->sample_depth) context->limits.sample_depth = limits->sample_depth;
}

void md_context_release(md_context *context) {
  if (context->device) context->release_device(context->device);
  context->device = NULL;
  md_heap_release(context->heap);
  context->heap = NULL;
}

void md_set_message(md_context *context, const char *format, ...) {
  char message[sizeof context->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  memcpy(context->message, message, strlen(message) + 1);
}

void *md_alloc(md_context *context, size_t size) {
  // Lua finalizers that run late in lua_close can still reach a released context.
  void *block = context->heap ? md_heap_alloc(context->heap, size) : NULL;
  if (!block) md_set_message(context, "not enough memory for %zu bytes", size);
  return block;
}

void *md_alloc_zeroed(md_context *context, size_t size) {
  void *block = md_alloc(context, size);
  return block ? memset(block, 0, size) : NULL;
}

void *md_grow(md_context *context, void *block, size_t count, size_t element_size) {
  size_t had = block ? md_block_size(block) : 0;
  size_t needed;
  if (__builtin_mul_overflow(count, element_size, &needed)) needed = SIZE_MAX;
  if (block && needed <= had) return block;
  void *grown = md_alloc(context, MD_MAX(needed, 2 * had));
  if (!grown) return NULL;
  if (block) memcpy(grown, block, had);
  md_free(block);
  return grown;
}

char *md_copy_text(md_context *context, const char *text, size_t length) {
  char *copy = md_alloc(context, length + 1);
  if (!copy) return NULL;
  if (length) memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}
