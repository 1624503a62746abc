// Worker threads that take numbered tasks in rising order, up to a limit that their owner moves on as it uses
// the results. Taking a task is one atomic operation; the lock is only for falling asleep and waking.
#ifndef MD_LOADER_POOL_H
#define MD_LOADER_POOL_H

#include "bindings/engine/loader/worker.h"

typedef struct md_pool md_pool;

typedef void (*md_task)(md_worker *worker, void *user, int64_t number);

// The number of workers that `job` asks for.
int md_pool_size(const md_job *job);

// Returns once every worker has loaded its recipes. No task is allowed yet. `batch_recipe` may be NULL.
md_status md_pool_open(md_context *context, const md_job *job, const md_recipe_source *batch_recipe,
                       md_task task, void *user, md_pool **out, md_failure *failure);
// Cancels the tasks in hand and ends the threads. NULL is fine.
void md_pool_close(md_pool *pool);
// A fork copies no threads. Then nothing may be done with the pool, nor with what its tasks use.
bool md_pool_was_forked(const md_pool *pool);
// Whether the calling thread is one of the workers.
bool md_pool_owns_thread(const md_pool *pool);

// Lets the tasks below `limit` start.
void md_pool_allow(md_pool *pool, int64_t limit);
// Cancels the tasks in hand and waits for them. The next one is `number`, once that is allowed.
void md_pool_rewind(md_pool *pool, int64_t number);
// For tasks: whether their work is no longer wanted.
bool md_pool_is_cancelled(const md_pool *pool);

// For tasks: sets `flag`, and wakes the owner.
void md_pool_announce(md_pool *pool, atomic_bool *flag);
// Waits until `flag` is set, or `seconds` (which may be infinite) are over, or the context's poll fails.
md_status md_pool_await(md_context *context, md_pool *pool, const atomic_bool *flag, double seconds);

#endif
