// Paths, folders and open files. A call that fails leaves the reason in errno.
#ifndef MD_OS_FILES_H
#define MD_OS_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// No path that the system takes needs more bytes than this, with its terminator.
enum { MD_PATH_MAX = 4096 };

typedef enum md_path_kind {
  MD_PATH_MISSING, // or out of reach: errno tells
  MD_PATH_FILE,
  MD_PATH_FOLDER,
  MD_PATH_LINK,
  MD_PATH_OTHER, // a pipe, a device or a socket
} md_path_kind;

typedef struct md_path_facts {
  md_path_kind kind;
  int64_t size;
  uint64_t identity[2]; // the same under every name of one file
  uint64_t revision;    // differs after any change, also one that puts the modification time back
} md_path_facts;

// Follows symbolic links.
md_path_facts md_os_facts(const char *path);
// Where the path's last part is a symbolic link, tells of the link itself.
md_path_facts md_os_link_facts(const char *path);
// False if either is missing.
bool md_os_same_file(md_path_facts a, md_path_facts b);
// The absolute path, without links, "." or "..", of something that exists.
bool md_os_real_path(const char *path, char out[static MD_PATH_MAX]);

// What a symbolic link holds. False if `path` is no link.
bool md_os_read_link(const char *path, char out[static MD_PATH_MAX]);

bool md_os_make_folder(const char *path);
// Atomic, and replaces a file named `to`.
bool md_os_rename(const char *from, const char *to);
bool md_os_remove_file(const char *path);
bool md_os_remove_empty_folder(const char *path);
// With all that is in it. Links are removed, never followed.
bool md_os_remove_tree(const char *path);

// Lists a folder in no set order, without "." and "..". The entry just given may be removed.
typedef struct md_os_listing {
  void *folder;
  const char *name;  // valid until the next call
  md_path_kind kind; // for a link, that of its target
} md_os_listing;

bool md_os_listing_open(const char *path, md_os_listing *out);
bool md_os_listing_next(md_os_listing *listing);
void md_os_listing_close(md_os_listing *listing);

// An open file: negative if opening failed. Nothing is buffered, and no child process inherits it.
typedef int md_os_file;

typedef enum md_os_mode {
  MD_OPEN_READ,
  MD_OPEN_WRITE,  // what exists: for a pipe or a device
  MD_OPEN_CREATE, // fails with EEXIST if the name is taken
  MD_OPEN_APPEND, // a file that exists; refuses a link
  MD_OPEN_LOCK,   // makes the file if it is missing; refuses a link
} md_os_mode;

md_os_file md_os_open(const char *path, md_os_mode mode);
// A network file system may report a full disk only here.
bool md_os_close(md_os_file file);
md_path_facts md_os_file_facts(md_os_file file);
// Both give the bytes read, 0 at the end, or -1. EINTR is a signal's doing, and the caller may try again.
int64_t md_os_read(md_os_file file, void *into, size_t size);
int64_t md_os_read_at(md_os_file file, void *into, size_t size, int64_t offset);
// Writes all of it, or fails.
bool md_os_write(md_os_file file, const void *data, size_t size);
bool md_os_truncate(md_os_file file, int64_t size);

// These return once the disk has: the file's bytes; the folder's names; all on the folder's file system.
bool md_os_flush_file(md_os_file file);
bool md_os_flush_folder(const char *path);
bool md_os_flush_file_system(const char *folder);

typedef enum md_os_locking {
  MD_LOCK_WAIT, // EINTR if a signal ends the wait
  MD_LOCK_TRY,
  MD_LOCK_RELEASE,
  MD_LOCK_IS_FREE, // only asks
} md_os_locking;

// Locks bytes of a file against other processes, until it is closed. A `length` of 0 is all from `start` on.
// Some cluster file systems are mounted without locks: there every call succeeds.
bool md_os_lock(md_os_file file, md_os_locking action, int64_t start, int64_t length);

#endif
