#include "runtime/device/device.h"

#include "runtime/core/numbers.h"
#include "runtime/device/library.h"
#include "runtime/os/threads.h"

enum { SMALLEST_BLOCK = 64 << 10 };

struct md_device {
  const md_backend *backend;
  int index;
  atomic_int references; // one for each owner and each block in use
  void *stream;
  void *fence;       // an event, for one stream to wait for another
  md_mutex lock;     // guards `fence` and `idle`
  md_block *idle[2]; // by md_memory, the longest idle first
};

// Makes `call`, a member of the back end's table, with the device selected. Sets `code`.
#define CALL(code, device, call)                                                                             \
  do {                                                                                                       \
    int previous_;                                                                                           \
    (code) = (device)->backend->select((device)->index, &previous_);                                         \
    if (code) break;                                                                                         \
    (code) = (device)->backend->call;                                                                        \
    int restored_ = (device)->backend->select(previous_, &previous_);                                        \
    if (!(code)) (code) = restored_;                                                                         \
  } while (0)

static md_status check(md_context *context, const md_device *device, int code, const char *doing) {
  if (code == 0) return MD_OK;
  return md_fail(context, code == device->backend->out_of_memory ? MD_ERROR_MEMORY : MD_ERROR_DEVICE,
                 "cuda:%d could not %s: %s", device->index, doing, device->backend->explain(code));
}

md_status md_device_count(md_context *context, int *count) {
  const md_backend *backend;
  MD_TRY(md_load_backend(context, &backend));
  int code = backend->count(count);
  if (code == 0 && *count > 0) return MD_OK;
  return md_fail(context, MD_ERROR_DEVICE, "CUDA is not available: there is no usable GPU (%s)",
                 code ? backend->explain(code) : "none was found");
}

md_status md_device_open(md_context *context, int index, md_device **out) {
  int count;
  const md_backend *backend;
  MD_TRY(md_device_count(context, &count));
  MD_TRY(md_load_backend(context, &backend));
  if (index >= count)
    return md_fail(context, MD_ERROR_DEVICE, "there is no cuda:%d among %d GPUs", index, count);
  md_device *device = md_alloc(context, sizeof *device);
  if (!device) return MD_ERROR_MEMORY;
  *device = (md_device){backend, index, 1};
  md_mutex_init(&device->lock);
  int code;
  CALL(code, device, new_stream(&device->stream));
  if (!code) CALL(code, device, new_event(&device->fence));
  md_status status = check(context, device, code, "start");
  if (status == MD_OK) *out = device;
  else md_device_release(device);
  return status;
}

md_device *md_device_retain(md_device *device) {
  atomic_fetch_add(&device->references, 1);
  return device;
}

int md_device_index(const md_device *device) { return device->index; }

// Releasing has no caller to report a failure to. CUDA reports a sticky error again at the next use.
static void destroy_block(md_block *block) {
  int code;
  if (block->data) CALL(code, block->device, free(block->memory, block->data));
  if (block->event) CALL(code, block->device, free_event(block->event));
  md_free(block);
}

static void empty_pools(md_device *device) {
  md_mutex_lock(&device->lock);
  md_block *lists[] = {device->idle[0], device->idle[1]};
  device->idle[0] = device->idle[1] = NULL;
  md_mutex_unlock(&device->lock);
  int code;
  if (device->stream) CALL(code, device, finish(device->stream));
  for (int i = 0; i < 2; i++) {
    for (md_block *block = lists[i], *next; block; block = next) {
      next = block->next;
      destroy_block(block);
    }
  }
}

void md_device_release(md_device *device) {
  if (!device || atomic_fetch_sub(&device->references, 1) > 1) return;
  empty_pools(device);
  int code;
  if (device->fence) CALL(code, device, free_event(device->fence));
  if (device->stream) CALL(code, device, free_stream(device->stream));
  md_mutex_destroy(&device->lock);
  md_free(device);
}

// Two size classes for each power of two, so that samples of all sizes can reuse a few blocks.
static size_t capacity_for(size_t size) {
  if (size <= SMALLEST_BLOCK) return SMALLEST_BLOCK;
  return md_round_up(size, (size_t)1 << (62 - __builtin_clzll(size - 1)));
}

static md_block *take_idle(md_device *device, md_memory memory, size_t capacity) {
  md_mutex_lock(&device->lock);
  md_block **link = &device->idle[memory];
  while (*link && (*link)->capacity != capacity) link = &(*link)->next;
  md_block *block = *link;
  int code = 0;
  if (block && block->event)
    CALL(code, device, query(block->event)); // if this copy is not done, no later one is
  if (code) block = NULL;
  if (block) *link = block->next;
  md_mutex_unlock(&device->lock);
  return block;
}

static md_status make_block(md_context *context, md_device *device, md_memory memory, size_t capacity,
                            md_block **out) {
  md_block *block = md_alloc(context, sizeof *block);
  if (!block) return MD_ERROR_MEMORY;
  *block = (md_block){.capacity = capacity, .memory = memory, .device = device};
  int code;
  void *data = NULL;
  CALL(code, device, allocate(memory, capacity, &data));
  if (code == device->backend->out_of_memory) {
    empty_pools(device);
    CALL(code, device, allocate(memory, capacity, &data));
  }
  block->data = data;
  if (!code && memory == MD_MEMORY_PINNED) CALL(code, device, new_event(&block->event));
  if (code) destroy_block(block);
  else *out = block;
  return check(context, device, code, "allocate memory");
}

md_status md_block_new(md_context *context, md_device *device, md_memory memory, size_t size,
                       md_block **out) {
  md_block *block = take_idle(device, memory, capacity_for(size));
  if (!block) MD_TRY(make_block(context, device, memory, capacity_for(size), &block));
  block->references = 1;
  block->is_lent = false;
  block->next = NULL;
  md_device_retain(device);
  *out = block;
  return MD_OK;
}

md_block *md_block_retain(md_block *block) {
  atomic_fetch_add(&block->references, 1);
  return block;
}

static int order_streams(md_device *device, void *first, void *then) {
  int code;
  md_mutex_lock(&device->lock);
  CALL(code, device, record(device->fence, first));
  if (!code) CALL(code, device, make_wait(then, device->fence));
  md_mutex_unlock(&device->lock);
  return code;
}

void md_block_release(md_block *block) {
  if (!block || atomic_fetch_sub(&block->references, 1) > 1) return;
  md_device *device = block->device;
  if (block->is_lent && order_streams(device, block->borrower, device->stream) != 0) {
    destroy_block(block); // which waits for the whole device
  } else {
    md_mutex_lock(&device->lock);
    md_block **end = &device->idle[block->memory];
    while (*end) end = &(*end)->next;
    *end = block;
    md_mutex_unlock(&device->lock);
  }
  md_device_release(device);
}

md_status md_block_lend(md_context *context, md_block *block, void *stream) {
  md_device *device = block->device;
  int code = order_streams(device, device->stream, stream);
  // Only one borrowing stream is remembered, so the new one is made to wait for the old one.
  if (!code && block->is_lent && block->borrower != stream)
    code = order_streams(device, block->borrower, stream);
  MD_TRY(check(context, device, code, "hand a tensor to another stream"));
  block->is_lent = true;
  // Another thread may release the block, and cannot name this thread's stream. The legacy one waits for it.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  block->borrower = (intptr_t)stream == MD_PER_THREAD_STREAM ? (void *)MD_LEGACY_STREAM : stream;
  return MD_OK;
}

md_status md_device_upload(md_context *context, void *to, md_block *pinned, size_t size) {
  md_device *device = pinned->device;
  int code;
  CALL(code, device, upload(to, pinned->data, size, device->stream));
  if (!code) CALL(code, device, record(pinned->event, device->stream));
  return check(context, device, code, "upload");
}

md_status md_device_copy(md_context *context, md_device *device, void *to, const void *from, size_t size) {
  int code;
  CALL(code, device, copy(to, from, size, device->stream));
  return check(context, device, code, "copy");
}

md_status md_device_launch(md_context *context, md_device *device, const md_pass *passes, int count,
                           int width, int height, bool has_expressions) {
  int code;
  CALL(code, device, launch(passes, count, width, height, has_expressions, device->stream));
  return check(context, device, code, "launch a kernel");
}

md_status md_device_download(md_context *context, md_device *device, void *to, const void *from,
                             size_t size) {
  int code;
  CALL(code, device, download(to, from, size, device->stream));
  MD_TRY(check(context, device, code, "download"));
  return md_device_finish(context, device);
}

md_status md_block_await(md_context *context, const md_block *pinned) {
  int code;
  CALL(code, pinned->device, await(pinned->event));
  return check(context, pinned->device, code, "upload");
}

md_status md_device_finish(md_context *context, md_device *device) {
  int code;
  CALL(code, device, finish(device->stream));
  return check(context, device, code, "finish its work");
}
