// Byte 0 of the file is the gate, and byte I is shard I.
#include "bindings/engine/runs/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GATE = 0, FIRST_SHARD = 1, ALL_THE_REST = 0 };

// Some cluster file systems are mounted without locks. A run there goes on unguarded.
static bool set(const md_folder_lock *lock, int command, short type, off_t start, off_t length) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  return fcntl(lock->descriptor, command, &range) == 0 || errno == ENOLCK || errno == ENOSYS ||
         errno == EOPNOTSUPP;
}

static bool shut_gate(const md_folder_lock *lock) { return set(lock, F_SETLKW, F_WRLCK, GATE, 1); }

void md_folder_lock_open_gate(md_folder_lock *lock) { set(lock, F_SETLK, F_UNLCK, GATE, 1); }

static bool is_still_there(const md_folder_lock *lock) {
  struct stat held, named;
  return fstat(lock->descriptor, &held) == 0 && stat(lock->path.text, &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

// Whoever had the gate before may have removed the file.
static md_status pass_gate(md_context *context, const char *folder, md_folder_lock *lock) {
  for (;;) {
    MD_TRY(md_poll(context));
    lock->descriptor = open(lock->path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool passed = lock->descriptor >= 0 && shut_gate(lock);
    int reason = errno;
    if (passed && is_still_there(lock)) return MD_OK;
    if (lock->descriptor >= 0) close(lock->descriptor);
    if (!passed && reason != EINTR)
      return md_fail(context, MD_ERROR_IO, "cannot write in %s: %s", folder,
                     reason == ENOSPC ? "the disk is full" : strerror(reason));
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
  out->is_held = set(out, F_SETLK, F_WRLCK, shard ? shard : FIRST_SHARD, shard ? 1 : ALL_THE_REST);
  if (out->is_held) return MD_OK;
  close(out->descriptor);
  return refuse(context, out);
}

bool md_folder_lock_is_alone(md_folder_lock *lock) {
  struct flock others = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = FIRST_SHARD};
  return shut_gate(lock) && (fcntl(lock->descriptor, F_GETLK, &others) != 0 || others.l_type == F_UNLCK);
}

md_status md_folder_lock_need_alone(md_context *context, md_folder_lock *lock) {
  return md_folder_lock_is_alone(lock) ? MD_OK : refuse(context, lock);
}

void md_folder_lock_release(md_folder_lock *lock) {
  if (!lock->is_held) return;
  if (md_folder_lock_is_alone(lock)) unlink(lock->path.text);
  close(lock->descriptor);
  lock->is_held = false;
}
