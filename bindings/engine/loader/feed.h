// The samples of a job's data set, with its cache of decoded pictures. Any thread may read, without a lock.
#ifndef MD_LOADER_FEED_H
#define MD_LOADER_FEED_H

#include "bindings/engine/loader/job.h"

typedef struct md_feed {
  md_dataset *dataset;
  bool fast;
  // The cache fills once and then stays as it is. Each epoch reads every picture once, in any order, so
  // evicting one for another could not raise the number of hits.
  md_heap *heap;
  _Atomic(md_tensor *) *pictures; // by index; NULL without a cache
  _Atomic int64_t room;           // in bytes
} md_feed;

// `feed` must be closed even if this fails.
md_status md_feed_open(md_context *context, const md_job *job, md_feed *feed);
void md_feed_close(md_feed *feed);

// As md_dataset_sample, for md_recipe_data: `user` is the feed.
md_status md_feed_read(md_context *context, void *user, int64_t index, md_value *call);

#endif
