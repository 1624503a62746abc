// Byte 0 of the file is the gate, and byte I is shard I.
#include "bindings/engine/runs/lock.h"

#include <errno.h>

enum { GATE = 0, FIRST_SHARD = 1, ALL_THE_REST = 0 };

static bool shut_gate(const md_folder_lock *lock) { return md_os_lock(lock->file, MD_LOCK_WAIT, GATE, 1); }

void md_folder_lock_open_gate(md_folder_lock *lock) { md_os_lock(lock->file, MD_LOCK_RELEASE, GATE, 1); }

// Whoever had the gate before may have removed the file.
static md_status pass_gate(md_context *context, const char *folder, md_folder_lock *lock) {
  for (;;) {
    MD_TRY(md_poll(context));
    lock->file = md_os_open(lock->path.text, MD_OPEN_LOCK);
    bool passed = lock->file >= 0 && shut_gate(lock);
    if (passed && md_os_same_file(md_os_file_facts(lock->file), md_os_facts(lock->path.text))) return MD_OK;
    md_status status = passed || errno == EINTR ? MD_OK : md_fail_system(context, "write in", folder);
    if (lock->file >= 0) md_os_close(lock->file);
    MD_TRY(status);
  }
}

static md_status refuse(md_context *context, md_folder_lock *lock) {
  lock->is_in_use = true;
  return md_fail(context, MD_ERROR_IO, "%s is in use: another moondog is writing there",
                 md_path_parent(lock->path.text).text);
}

md_status md_folder_lock_take(md_context *context, const char *folder, int64_t shard, md_folder_lock *out) {
  *out = (md_folder_lock){.path = md_path_join(folder, ".moondog-lock")};
  MD_TRY(pass_gate(context, folder, out));
  out->is_held = md_os_lock(out->file, MD_LOCK_TRY, shard ? shard : FIRST_SHARD, shard ? 1 : ALL_THE_REST);
  if (out->is_held) return MD_OK;
  md_os_close(out->file);
  return refuse(context, out);
}

bool md_folder_lock_is_alone(md_folder_lock *lock) {
  return shut_gate(lock) && md_os_lock(lock->file, MD_LOCK_IS_FREE, FIRST_SHARD, ALL_THE_REST);
}

md_status md_folder_lock_need_alone(md_context *context, md_folder_lock *lock) {
  return md_folder_lock_is_alone(lock) ? MD_OK : refuse(context, lock);
}

void md_folder_lock_release(md_folder_lock *lock) {
  if (!lock->is_held) return;
  if (md_folder_lock_is_alone(lock)) md_os_remove_file(lock->path.text);
  md_os_close(lock->file);
  lock->is_held = false;
}
