// Threads and their locks. Each struct is room for the system's own object, and is never copied.
#ifndef MD_OS_THREADS_H
#define MD_OS_THREADS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct md_mutex {
  uint64_t room[8];
} md_mutex;

void md_mutex_init(md_mutex *mutex);
// Makes one that md_mutex_lock refuses to the thread that holds it, where a plain one would hang.
void md_mutex_init_checked(md_mutex *mutex);
void md_mutex_destroy(md_mutex *mutex);
bool md_mutex_lock(md_mutex *mutex);
void md_mutex_unlock(md_mutex *mutex);

typedef struct md_condition {
  uint64_t room[8];
} md_condition;

void md_condition_init(md_condition *condition);
void md_condition_destroy(md_condition *condition);
// Both may return early. `deadline` is on the clock of md_seconds.
void md_condition_wait(md_condition *condition, md_mutex *mutex);
void md_condition_wait_until(md_condition *condition, md_mutex *mutex, double deadline);
void md_condition_wake_one(md_condition *condition);
void md_condition_wake_all(md_condition *condition);

// Calls `run` unless `*done`, which starts false. Other callers wait meanwhile, so `run` must not come here.
void md_once(atomic_bool *done, void (*run)(void));

typedef uintptr_t md_thread;

// The thread has 8 MiB of stack and blocks signals, which are the host's to handle. If `out` is NULL it needs
// no joining. A failure leaves the reason in errno.
bool md_thread_start(md_thread *out, void *(*run)(void *), void *argument);
void md_thread_join(md_thread thread);
bool md_thread_is_current(md_thread thread);

// How many cores this process may use, by its affinity and its container's quota.
int md_core_count(void);

#endif
