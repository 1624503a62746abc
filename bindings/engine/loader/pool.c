#include "bindings/engine/loader/pool.h"

#include "runtime/core/numbers.h"
#include "runtime/os/clock.h"
#include "runtime/os/process.h"
#include "runtime/os/threads.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { CACHE_LINE = 64 };
static const double poll_seconds = 0.05;

struct md_pool {
  _Alignas(CACHE_LINE) _Atomic int64_t next;
  _Alignas(CACHE_LINE) _Atomic int64_t limit;
  _Alignas(CACHE_LINE) atomic_bool cancelled; // kernels read it all the time
  md_task task;
  void *user;
  md_feed feed;
  int64_t process;
  int count; // of the threads that were started

  // Only while the workers load.
  const md_job *job;
  const md_recipe_source *batch_recipe;
  md_failure *failure;

  _Alignas(CACHE_LINE) md_mutex lock; // guards the rest
  md_condition for_workers;
  md_condition for_owner;
  int busy;         // workers that are loading or taking tasks
  atomic_bool idle; // none is
  bool closing;
  md_thread threads[];
};

int md_pool_size(const md_job *job) {
  if (job->workers > 0) return (int)job->workers;
  int cores = md_core_count();
  return MD_MIN(cores, MD_MAX_WORKERS);
}

bool md_pool_is_cancelled(const md_pool *pool) { return atomic_load(&pool->cancelled); }

static bool has_task(const md_pool *pool) {
  return !md_pool_is_cancelled(pool) && atomic_load(&pool->next) < atomic_load(&pool->limit);
}

static bool take_task(md_pool *pool, int64_t *number) {
  *number = atomic_load(&pool->next);
  while (!md_pool_is_cancelled(pool) && *number < atomic_load(&pool->limit))
    if (atomic_compare_exchange_weak(&pool->next, number, *number + 1)) return true;
  return false;
}

// Gives false when the pool closes.
static bool rest(md_pool *pool) {
  md_mutex_lock(&pool->lock);
  if (--pool->busy == 0) {
    pool->idle = true;
    md_condition_wake_all(&pool->for_owner);
  }
  while (!pool->closing && !has_task(pool)) md_condition_wait(&pool->for_workers, &pool->lock);
  pool->busy++;
  pool->idle = false;
  bool goes_on = !pool->closing;
  md_mutex_unlock(&pool->lock);
  return goes_on;
}

static void load(md_pool *pool, md_worker *worker) {
  md_failure failure;
  if (md_worker_open(worker, pool->job, pool->batch_recipe, &pool->feed, &failure) == MD_OK) return;
  md_mutex_lock(&pool->lock);
  if (pool->failure->status == MD_OK) *pool->failure = failure;
  md_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
  md_pool *pool = argument;
  md_worker worker;
  load(pool, &worker);
  while (rest(pool))
    for (int64_t number; take_task(pool, &number);) pool->task(&worker, pool->user, number);
  md_worker_close(&worker);
  return NULL;
}

static md_status start_threads(md_context *context, md_pool *pool, int count) {
  md_mutex_lock(&pool->lock);
  while (pool->count < count && md_thread_start(&pool->threads[pool->count], work, pool)) pool->count++;
  pool->busy = pool->count;
  md_mutex_unlock(&pool->lock);
  if (pool->count == count) return MD_OK;
  return md_fail(context, MD_ERROR_MEMORY, "cannot start worker %d of %d: %s", pool->count + 1, count,
                 strerror(errno));
}

static md_pool *new_pool(md_context *context, int count) {
  md_pool *pool = md_alloc_zeroed(context, sizeof *pool + (size_t)count * sizeof *pool->threads);
  if (!pool) return NULL;
  pool->process = md_os_process_id();
  md_mutex_init(&pool->lock);
  md_condition_init(&pool->for_workers);
  md_condition_init(&pool->for_owner);
  return pool;
}

md_status md_pool_open(md_context *context, const md_job *job, const md_recipe_source *batch_recipe,
                       md_task task, void *user, md_pool **out, md_failure *failure) {
  int count = md_pool_size(job);
  md_pool *pool = new_pool(context, count);
  if (!pool) return md_failure_from(failure, MD_ERROR_MEMORY, context);
  md_job own = *job;
  own.interpreter.heap = NULL;
  own.interpreter.cancelled = &pool->cancelled;
  pool->task = task;
  pool->user = user;
  pool->job = &own;
  pool->batch_recipe = batch_recipe;
  pool->failure = failure;
  failure->status = MD_OK;

  md_status status = md_feed_open(context, job, &pool->feed);
  if (status == MD_OK) status = start_threads(context, pool, count);
  if (status == MD_OK) status = md_pool_await(context, pool, &pool->idle, INFINITY);
  if (status == MD_OK && failure->status == MD_OK) {
    *out = pool;
    return MD_OK;
  }
  md_pool_close(pool);
  return status == MD_OK ? failure->status : md_failure_from(failure, status, context);
}

bool md_pool_was_forked(const md_pool *pool) { return pool->process != md_os_process_id(); }

bool md_pool_owns_thread(const md_pool *pool) {
  for (int i = 0; i < pool->count; i++)
    if (md_thread_is_current(pool->threads[i])) return true;
  return false;
}

void md_pool_close(md_pool *pool) {
  if (!pool) return;
  pool->cancelled = true;
  md_mutex_lock(&pool->lock);
  pool->closing = true;
  md_condition_wake_all(&pool->for_workers);
  md_mutex_unlock(&pool->lock);
  for (int i = 0; i < pool->count; i++) md_thread_join(pool->threads[i]);
  md_feed_close(&pool->feed);
  md_condition_destroy(&pool->for_workers);
  md_condition_destroy(&pool->for_owner);
  md_mutex_destroy(&pool->lock);
  md_free(pool);
}

void md_pool_allow(md_pool *pool, int64_t limit) {
  md_mutex_lock(&pool->lock);
  int64_t more = limit - atomic_exchange(&pool->limit, limit);
  if (more == 1) md_condition_wake_one(&pool->for_workers);
  else if (more > 1) md_condition_wake_all(&pool->for_workers);
  md_mutex_unlock(&pool->lock);
}

void md_pool_rewind(md_pool *pool, int64_t number) {
  pool->cancelled = true;
  md_mutex_lock(&pool->lock);
  while (pool->busy > 0) md_condition_wait(&pool->for_owner, &pool->lock);
  pool->next = number;
  pool->limit = number;
  pool->cancelled = false;
  md_mutex_unlock(&pool->lock);
}

void md_pool_announce(md_pool *pool, atomic_bool *flag) {
  md_mutex_lock(&pool->lock);
  *flag = true;
  md_condition_wake_all(&pool->for_owner);
  md_mutex_unlock(&pool->lock);
}

md_status md_pool_await(md_context *context, md_pool *pool, const atomic_bool *flag, double seconds) {
  double deadline = md_seconds() + seconds;
  for (;;) {
    MD_TRY(md_poll(context));
    double now = md_seconds();
    if (*flag || now >= deadline) return MD_OK;
    md_mutex_lock(&pool->lock);
    if (!*flag) md_condition_wait_until(&pool->for_owner, &pool->lock, MD_MIN(deadline, now + poll_seconds));
    md_mutex_unlock(&pool->lock);
  }
}
