// All that one thread's work needs besides its arguments. The runtime has no other state.
#ifndef MD_CORE_CONTEXT_H
#define MD_CORE_CONTEXT_H

#include "runtime/core/cpu.h"
#include "runtime/core/heap.h"
#include "runtime/core/random.h"
#include "runtime/core/status.h"

#include <stdbool.h>
#include <stdint.h>

// Input past a limit is refused before anything large is allocated for it.
typedef struct md_limits {
  int64_t image_pixels;     // of a decoded picture
  int64_t tensor_bytes;     // of one tensor
  int64_t jpeg_scans;       // in one file
  int64_t annotation_bytes; // of one annotation file
  int64_t sample_depth;     // tables within tables
} md_limits;

// The most that `sample_depth` may be set to, since walks over a sample recurse.
#define MD_DEEPEST_SAMPLE 200

typedef struct md_context {
  md_heap *heap;
  md_cpu cpu;
  bool eager;     // run each step as it is added (MOONDOG_EAGER=1)
  bool sandboxed; // whatever opens a file, a terminal or a thread asks md_check_access first
  md_limits limits;
  md_random random;
  // Asked between strips of long work. To stop the work it returns md_fail(..., MD_ERROR_INTERRUPTED, ...).
  md_status (*poll)(struct md_context *context, void *user);
  void *poll_user;
  void (*on_read)(void *user, const char *path); // told of each file that is asked for; may be NULL
  void *on_read_user;
  struct md_device *device; // the GPU that it last used, or NULL
  void (*release_device)(struct md_device *device);
  char message[1024]; // of the last failure
} md_context;

// `options` may be NULL. The random stream starts from the clock.
md_status md_context_init(md_context *context, const md_heap_options *options);
// The same over an existing heap, which it retains.
void md_context_init_on(md_context *context, md_heap *heap);
// Takes those of `limits` that are not 0.
void md_context_set_limits(md_context *context, const md_limits *limits);
void md_context_release(md_context *context);

// Sets the message and gives `status`. A macro, so that analysers see the value.
#define md_fail(context, status, ...) (md_set_message(context, __VA_ARGS__), (md_status)(status))
// The arguments may include the current message: md_fail(c, status, "%s: %s", path, c->message).
void md_set_message(md_context *context, const char *format, ...) MD_PRINTF(2);

// On failure these set the message and give NULL; the status to return is then MD_ERROR_MEMORY.
// Blocks are freed by md_free.
void *md_alloc(md_context *context, size_t size);
void *md_alloc_zeroed(md_context *context, size_t size);
// Gives a block of at least `count` elements with the contents of `block` (which may be NULL), doubling as
// it grows. On failure `block` stays valid.
void *md_grow(md_context *context, void *block, size_t count, size_t element_size);
// A copy with a NUL after it.
char *md_copy_text(md_context *context, const char *text, size_t length);

// `what` names the file, or the thing asked for.
static inline md_status md_check_access(md_context *context, const char *what) {
  return context->sandboxed ? md_fail(context, MD_ERROR_IO, "%s: not available in the sandbox", what) : MD_OK;
}

static inline void md_note_read(md_context *context, const char *path) {
  if (context->on_read) context->on_read(context->on_read_user, path);
}

// The sandbox and `on_read` concern the files that a recipe names. Its host turns both off while it reads and
// writes files of its own.
typedef struct md_file_access {
  bool sandboxed;
  void (*on_read)(void *user, const char *path);
} md_file_access;

static inline void md_restore_file_access(md_context *context, md_file_access access) {
  context->sandboxed = access.sandboxed;
  context->on_read = access.on_read;
}

static inline md_file_access md_take_file_access(md_context *context) {
  md_file_access before = {context->sandboxed, context->on_read};
  md_restore_file_access(context, (md_file_access){0});
  return before;
}

static inline md_status md_poll(md_context *context) {
  return context->poll ? context->poll(context, context->poll_user) : MD_OK;
}

#endif
