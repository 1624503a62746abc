#include "runtime/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= MD_PATH_MAX, "realpath writes up to PATH_MAX bytes");

static md_path_kind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return MD_PATH_FILE;
  return S_ISDIR(mode) ? MD_PATH_FOLDER : S_ISLNK(mode) ? MD_PATH_LINK : MD_PATH_OTHER;
}

static md_path_facts facts_from(int result, const struct stat *facts) {
  if (result != 0) return (md_path_facts){MD_PATH_MISSING};
  uint64_t revision = (uint64_t)facts->st_ctim.tv_sec * 1000000000 + (uint64_t)facts->st_ctim.tv_nsec;
  return (md_path_facts){kind_of(facts->st_mode), facts->st_size, {facts->st_dev, facts->st_ino}, revision};
}

static md_path_facts facts_at(int folder, const char *path, int flags) {
  struct stat facts;
  return facts_from(fstatat(folder, path, &facts, flags), &facts);
}

md_path_facts md_os_facts(const char *path) { return facts_at(AT_FDCWD, path, 0); }
md_path_facts md_os_link_facts(const char *path) { return facts_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW); }

md_path_facts md_os_file_facts(md_os_file file) {
  struct stat facts;
  return facts_from(fstat(file, &facts), &facts);
}

bool md_os_same_file(md_path_facts a, md_path_facts b) {
  return a.kind && b.kind && memcmp(a.identity, b.identity, sizeof a.identity) == 0;
}

bool md_os_read_link(const char *path, char out[static MD_PATH_MAX]) {
  ssize_t length = readlink(path, out, MD_PATH_MAX - 1);
  if (length >= 0) out[length] = '\0';
  return length >= 0;
}

bool md_os_real_path(const char *path, char out[static MD_PATH_MAX]) { return realpath(path, out); }
bool md_os_make_folder(const char *path) { return mkdir(path, 0777) == 0; }
bool md_os_rename(const char *from, const char *to) { return rename(from, to) == 0; }
bool md_os_remove_file(const char *path) { return unlink(path) == 0; }
bool md_os_remove_empty_folder(const char *path) { return rmdir(path) == 0; }

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(path);
}

bool md_os_remove_tree(const char *path) {
  enum { MOST_OPEN_FOLDERS = 16 };
  return nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

bool md_os_listing_open(const char *path, md_os_listing *out) { return (out->folder = opendir(path)); }
void md_os_listing_close(md_os_listing *listing) { closedir(listing->folder); }

bool md_os_listing_next(md_os_listing *listing) {
  for (const struct dirent *entry; (entry = readdir(listing->folder));) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    bool is_known = entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN;
    listing->name = entry->d_name;
    listing->kind =
        is_known ? kind_of(DTTOIF(entry->d_type)) : facts_at(dirfd(listing->folder), entry->d_name, 0).kind;
    return true;
  }
  return false;
}

md_os_file md_os_open(const char *path, md_os_mode mode) {
  static const int flags[] = {[MD_OPEN_READ] = O_RDONLY,
                              [MD_OPEN_WRITE] = O_WRONLY,
                              [MD_OPEN_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
                              [MD_OPEN_APPEND] = O_WRONLY | O_APPEND | O_NOFOLLOW,
                              [MD_OPEN_LOCK] = O_RDWR | O_CREAT | O_NOFOLLOW};
  return open(path, flags[mode] | O_CLOEXEC, 0666);
}

bool md_os_close(md_os_file file) { return close(file) == 0; }
bool md_os_truncate(md_os_file file, int64_t size) { return ftruncate(file, size) == 0; }
int64_t md_os_read(md_os_file file, void *into, size_t size) { return read(file, into, size); }

int64_t md_os_read_at(md_os_file file, void *into, size_t size, int64_t offset) {
  return pread(file, into, size, offset);
}

bool md_os_write(md_os_file file, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = write(file, (const char *)data + done, size - done);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

// EINVAL: a pipe, or a file system that has no way to flush.
bool md_os_flush_file(md_os_file file) { return fsync(file) == 0 || errno == EINVAL; }

static bool flush_path(const char *path, int (*flush)(int)) {
  md_os_file file = md_os_open(path, MD_OPEN_READ);
  if (file < 0) return false;
  bool flushed = flush(file) == 0 || errno == EINVAL;
  return md_os_close(file) && flushed;
}

bool md_os_flush_folder(const char *path) { return flush_path(path, fsync); }
bool md_os_flush_file_system(const char *folder) { return flush_path(folder, syncfs); }

bool md_os_lock(md_os_file file, md_os_locking action, int64_t start, int64_t length) {
  short type = action == MD_LOCK_RELEASE ? F_UNLCK : F_WRLCK;
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  if (action == MD_LOCK_IS_FREE) return fcntl(file, F_GETLK, &range) != 0 || range.l_type == F_UNLCK;
  return fcntl(file, action == MD_LOCK_WAIT ? F_SETLKW : F_SETLK, &range) == 0 || errno == ENOLCK ||
         errno == ENOSYS || errno == EOPNOTSUPP;
}
