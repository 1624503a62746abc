#include "bindings/engine/loader/pool.h"

#include "runtime/core/numbers.h"
#include "runtime/os/clock.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20, CACHE_LINE = 64 };
static const double poll_seconds = 0.05;

struct md_pool {
  _Alignas(CACHE_LINE) _Atomic int64_t next;
  _Alignas(CACHE_LINE) _Atomic int64_t limit;
  _Alignas(CACHE_LINE) atomic_bool cancelled; // kernels read it all the time
  md_task task;
  void *user;
  md_feed feed;
  pid_t process;
  int count; // of the threads that were started

  // Only while the workers load.
  const md_job *job;
  const md_recipe_source *batch_recipe;
  md_failure *failure;

  _Alignas(CACHE_LINE) pthread_mutex_t lock; // guards the rest
  pthread_cond_t for_workers;
  pthread_cond_t for_owner;
  int busy;         // workers that are loading or taking tasks
  atomic_bool idle; // none is
  bool closing;
  pthread_t threads[];
};

// A container may see all of a machine's cores and have the time of a few.
static int cores_by_quota(void) {
  char text[64] = "", *end = text;
  FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
  if (!file) return MD_MAX_WORKERS;
  double quota = fgets(text, sizeof text, file) ? strtod(text, &end) : 0;
  fclose(file);
  double cores = quota > 0 ? ceil(quota / strtod(end, NULL)) : MD_MAX_WORKERS;
  return cores >= 1 && cores < MD_MAX_WORKERS ? (int)cores : MD_MAX_WORKERS;
}

int md_pool_size(const md_job *job) {
  if (job->workers > 0) return job->workers;
  cpu_set_t allowed;
  long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                   : sysconf(_SC_NPROCESSORS_ONLN);
  int most = cores_by_quota();
  return (int)MD_CLAMP(cores, 1, most);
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
  pthread_mutex_lock(&pool->lock);
  if (--pool->busy == 0) {
    pool->idle = true;
    pthread_cond_broadcast(&pool->for_owner);
  }
  while (!pool->closing && !has_task(pool)) pthread_cond_wait(&pool->for_workers, &pool->lock);
  pool->busy++;
  pool->idle = false;
  bool goes_on = !pool->closing;
  pthread_mutex_unlock(&pool->lock);
  return goes_on;
}

static void load(md_pool *pool, md_worker *worker) {
  md_failure failure;
  if (md_worker_open(worker, pool->job, pool->batch_recipe, &pool->feed, &failure) == MD_OK) return;
  pthread_mutex_lock(&pool->lock);
  if (pool->failure->status == MD_OK) *pool->failure = failure;
  pthread_mutex_unlock(&pool->lock);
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

// The threads block signals, which are the host's to handle.
static md_status start_threads(md_context *context, md_pool *pool, int count) {
  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (error) return md_fail(context, MD_ERROR_MEMORY, "cannot start the workers: %s", strerror(error));
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sigset_t blocked, before;
  sigfillset(&blocked);
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
  for (size_t i = 0; i < MD_COUNT(faults); i++) sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);

  pthread_mutex_lock(&pool->lock);
  while (!error && pool->count < count) {
    error = pthread_create(&pool->threads[pool->count], &attributes, work, pool);
    if (!error) pool->count++;
  }
  pool->busy = pool->count;
  pthread_mutex_unlock(&pool->lock);

  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  if (!error) return MD_OK;
  return md_fail(context, MD_ERROR_MEMORY, "cannot start worker %d of %d: %s", pool->count + 1, count,
                 strerror(error));
}

static md_pool *new_pool(md_context *context, int count) {
  md_pool *pool = md_alloc_zeroed(context, sizeof *pool + (size_t)count * sizeof *pool->threads);
  if (!pool) return NULL;
  pool->process = getpid();
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->for_workers, NULL);
  pthread_cond_init(&pool->for_owner, &monotonic);
  pthread_condattr_destroy(&monotonic);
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

bool md_pool_was_forked(const md_pool *pool) { return pool->process != getpid(); }

bool md_pool_owns_thread(const md_pool *pool) {
  for (int i = 0; i < pool->count; i++)
    if (pthread_equal(pool->threads[i], pthread_self())) return true;
  return false;
}

void md_pool_close(md_pool *pool) {
  if (!pool) return;
  pool->cancelled = true;
  pthread_mutex_lock(&pool->lock);
  pool->closing = true;
  pthread_cond_broadcast(&pool->for_workers);
  pthread_mutex_unlock(&pool->lock);
  for (int i = 0; i < pool->count; i++) pthread_join(pool->threads[i], NULL);
  md_feed_close(&pool->feed);
  pthread_cond_destroy(&pool->for_workers);
  pthread_cond_destroy(&pool->for_owner);
  pthread_mutex_destroy(&pool->lock);
  md_free(pool);
}

void md_pool_allow(md_pool *pool, int64_t limit) {
  pthread_mutex_lock(&pool->lock);
  int64_t more = limit - atomic_exchange(&pool->limit, limit);
  if (more == 1) pthread_cond_signal(&pool->for_workers);
  else if (more > 1) pthread_cond_broadcast(&pool->for_workers);
  pthread_mutex_unlock(&pool->lock);
}

void md_pool_rewind(md_pool *pool, int64_t number) {
  pool->cancelled = true;
  pthread_mutex_lock(&pool->lock);
  while (pool->busy > 0) pthread_cond_wait(&pool->for_owner, &pool->lock);
  pool->next = number;
  pool->limit = number;
  pool->cancelled = false;
  pthread_mutex_unlock(&pool->lock);
}

void md_pool_announce(md_pool *pool, atomic_bool *flag) {
  pthread_mutex_lock(&pool->lock);
  *flag = true;
  pthread_cond_broadcast(&pool->for_owner);
  pthread_mutex_unlock(&pool->lock);
}

md_status md_pool_await(md_context *context, md_pool *pool, const atomic_bool *flag, double seconds) {
  double deadline = md_seconds() + seconds;
  for (;;) {
    MD_TRY(md_poll(context));
    double now = md_seconds(), whole;
    if (*flag || now >= deadline) return MD_OK;
    double fraction = modf(MD_MIN(deadline, now + poll_seconds), &whole);
    pthread_mutex_lock(&pool->lock);
    if (!*flag)
      pthread_cond_timedwait(&pool->for_owner, &pool->lock,
                             &(struct timespec){(time_t)whole, (long)(fraction * 1e9)});
    pthread_mutex_unlock(&pool->lock);
  }
}
