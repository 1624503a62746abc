#include "bindings/engine/loader/feed.h"

// What a cached picture costs besides its pixels: three blocks with their headers.
enum { PICTURE_OVERHEAD = 1024 };

md_status md_feed_open(md_context *context, const md_job *job, md_feed *feed) {
  *feed = (md_feed){md_dataset_retain(job->dataset), job->fast, .room = job->cache};
  if (job->cache == 0) return MD_OK;
  // A pool's size classes would waste up to a fifth of the budget.
  const md_heap_options *memory = &job->interpreter.memory;
  feed->heap = md_heap_new(&(md_heap_options){memory->allocator, memory->user, .unpooled = true});
  if (!feed->heap) return md_fail(context, MD_ERROR_MEMORY, "not enough memory for the cache");
  size_t length = (size_t)md_dataset_describe(job->dataset)->length;
  feed->pictures = md_alloc_zeroed(context, length * sizeof *feed->pictures);
  return feed->pictures ? MD_OK : MD_ERROR_MEMORY;
}

static void free_picture(md_tensor *picture) {
  if (picture) md_tensor_release(picture);
  md_free(picture);
}

void md_feed_close(md_feed *feed) {
  for (int64_t i = 0; feed->pictures && i < md_dataset_describe(feed->dataset)->length; i++)
    free_picture(feed->pictures[i]);
  md_free((void *)feed->pictures);
  md_heap_release(feed->heap);
  if (feed->dataset) md_dataset_release(feed->dataset);
  *feed = (md_feed){0};
}

static bool reserve(md_feed *feed, int64_t bytes) {
  int64_t room = atomic_load(&feed->room);
  while (room >= bytes)
    if (atomic_compare_exchange_weak(&feed->room, &room, room - bytes)) return true;
  return false;
}

// Gives NULL when there is no memory. That is no error: the picture is just not cached.
static md_tensor *new_picture(const md_feed *feed, const md_context *context, const md_tensor *like) {
  md_context cache = {.heap = feed->heap, .limits = context->limits};
  md_tensor *picture = md_alloc_zeroed(&cache, sizeof *picture);
  if (picture && md_tensor_new(&cache, like->dtype, like->ndim, like->shape, picture) == MD_OK) {
    md_meta_assign(&picture->meta, &like->meta);
    return picture;
  }
  md_free(picture);
  return NULL;
}

// Decodes `picture` into the cache, if it fits.
static md_status keep(md_context *context, md_feed *feed, int64_t index, const md_tensor *picture) {
  int64_t bytes = md_tensor_count(picture) * md_dtype_size(picture->dtype) + PICTURE_OVERHEAD;
  if (!reserve(feed, bytes)) return MD_OK;
  md_tensor *kept = new_picture(feed, context, picture), *none = NULL;
  md_status status = kept ? md_tensor_store(context, picture, md_tensor_bytes(kept)) : MD_OK;
  if (kept && status == MD_OK && atomic_compare_exchange_strong(&feed->pictures[index], &none, kept))
    return MD_OK;
  free_picture(kept);
  atomic_fetch_add(&feed->room, bytes);
  return status;
}

static md_status read_sample(md_context *context, md_feed *feed, int64_t index, md_value *call) {
  const md_tensor *cached = feed->pictures ? atomic_load(&feed->pictures[index]) : NULL;
  if (cached || !(feed->pictures || feed->fast))
    return md_dataset_sample(context, feed->dataset, index, cached, call);

  md_tensor picture = {0};
  MD_TRY(md_dataset_picture(context, feed->dataset, index, feed->fast, &picture));
  md_status status = MD_OK;
  if (feed->pictures) {
    status = keep(context, feed, index, &picture);
    cached = atomic_load(&feed->pictures[index]);
  }
  if (status == MD_OK)
    status = md_dataset_sample(context, feed->dataset, index, cached ? cached : &picture, call);
  md_tensor_release(&picture);
  return status;
}

// The host chose the data set, so its files are read for a sandboxed recipe too.
md_status md_feed_read(md_context *context, void *user, int64_t index, md_value *call) {
  md_file_access recipe_access = md_take_file_access(context);
  md_status status = read_sample(context, user, index, call);
  md_restore_file_access(context, recipe_access);
  return status;
}
