// Keeps two runs from writing the same files. The system takes a killed process's locks back, and a network
// file system passes them between machines.
#ifndef MD_RUNS_LOCK_H
#define MD_RUNS_LOCK_H

#include "runtime/core/file.h"
#include "runtime/text/paths.h"

// All zero is none.
typedef struct md_folder_lock {
  bool is_held;
  bool is_in_use; // another process was in the way
  md_os_file file;
  md_path path;
} md_folder_lock;

// Locks the folder for one shard (from 1), or with 0 for all. It fails at once if another process has that.
// It leaves the gate shut: no other run starts or ends there until md_folder_lock_open_gate.
md_status md_folder_lock_take(md_context *context, const char *folder, int64_t shard, md_folder_lock *out);
void md_folder_lock_open_gate(md_folder_lock *lock);
// Shuts the gate, and tells whether no other shard is at work.
bool md_folder_lock_is_alone(md_folder_lock *lock);
// Fails unless it is.
md_status md_folder_lock_need_alone(md_context *context, md_folder_lock *lock);
// The last to leave removes the lock's file.
void md_folder_lock_release(md_folder_lock *lock);

#endif
