#include "runtime/os/threads.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(md_mutex) &&
                   sizeof(pthread_cond_t) <= sizeof(md_condition) && sizeof(pthread_t) <= sizeof(md_thread),
               "the system's objects fit in ours");

void md_mutex_init(md_mutex *mutex) { pthread_mutex_init((void *)mutex, NULL); }
void md_mutex_destroy(md_mutex *mutex) { pthread_mutex_destroy((void *)mutex); }
bool md_mutex_lock(md_mutex *mutex) { return pthread_mutex_lock((void *)mutex) == 0; }
void md_mutex_unlock(md_mutex *mutex) { pthread_mutex_unlock((void *)mutex); }

void md_mutex_init_checked(md_mutex *mutex) {
  pthread_mutexattr_t checked;
  pthread_mutexattr_init(&checked);
  pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init((void *)mutex, &checked);
  pthread_mutexattr_destroy(&checked);
}

void md_condition_init(md_condition *condition) {
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init((void *)condition, &monotonic);
  pthread_condattr_destroy(&monotonic);
}

void md_condition_destroy(md_condition *condition) { pthread_cond_destroy((void *)condition); }
void md_condition_wake_one(md_condition *condition) { pthread_cond_signal((void *)condition); }
void md_condition_wake_all(md_condition *condition) { pthread_cond_broadcast((void *)condition); }

void md_condition_wait(md_condition *condition, md_mutex *mutex) {
  pthread_cond_wait((void *)condition, (void *)mutex);
}

void md_condition_wait_until(md_condition *condition, md_mutex *mutex, double deadline) {
  struct timespec until = {(time_t)deadline, (long)((deadline - floor(deadline)) * 1e9)};
  pthread_cond_timedwait((void *)condition, (void *)mutex, &until);
}

void md_once(atomic_bool *done, void (*run)(void)) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (*done) return;
  pthread_mutex_lock(&lock);
  if (!*done) run();
  *done = true;
  pthread_mutex_unlock(&lock);
}

bool md_thread_start(md_thread *out, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 << 20);
  // A thread starts with its maker's mask. Faults and the profiler's signal stay open.
  static const int unblocked[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof unblocked / sizeof *unblocked; i++) sigdelset(&blocked, unblocked[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  if (error) errno = error;
  else if (out) *out = (md_thread)thread;
  else pthread_detach(thread);
  return !error;
}

void md_thread_join(md_thread thread) { pthread_join((pthread_t)thread, NULL); }
bool md_thread_is_current(md_thread thread) { return pthread_equal((pthread_t)thread, pthread_self()); }

// A container may see all of a machine's cores and be given the time of only a few.
static double cores_by_quota(void) {
  char text[64] = "", *end = text;
  FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
  if (!file) return INFINITY;
  double quota = fgets(text, sizeof text, file) ? strtod(text, &end) : 0;
  fclose(file);
  return quota > 0 ? ceil(quota / strtod(end, NULL)) : INFINITY;
}

int md_core_count(void) {
  cpu_set_t allowed;
  bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  long cores = is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return (int)fmax(1, fmin((double)cores, cores_by_quota()));
}
