// Whole files in and out. Every message names the path and the system's reason.
#ifndef MD_CORE_FILE_H
#define MD_CORE_FILE_H

#include "runtime/core/buffer.h"
#include "runtime/os/files.h"

// Fails with "cannot ACTION PATH" and the reason that errno has.
md_status md_fail_system(md_context *context, const char *action, const char *path);

// Reads all of a file or pipe. More than `limit` bytes is MD_ERROR_LIMIT.
md_status md_file_read(md_context *context, const char *path, int64_t limit, md_buffer **out);
// Reads the first `limit` bytes, or all if there are fewer.
md_status md_file_read_start(md_context *context, const char *path, size_t limit, md_buffer **out);

// Fails if the bytes are the note that Git LFS leaves in place of a file. `path` may be NULL.
md_status md_refuse_lfs_pointer(md_context *context, const char *path, const void *bytes, size_t size);

// Ends the name of a file that is still being written: only a killed process leaves one behind.
#define MD_PARTIAL_SUFFIX ".moondog-partial"

// A file that appears under its name only when it is complete. All zero is a closed one.
typedef struct md_new_file {
  char *path;
  char *partial; // where the bytes go meanwhile; NULL for a device or pipe, which is written directly
  md_os_file handle;
} md_new_file;

md_status md_new_file_open(md_context *context, const char *path, md_new_file *out);
// Not buffered.
md_status md_new_file_write(md_context *context, md_new_file *file, const void *data, size_t size);
// Replaces whatever had the name. The file is closed afterwards, also on failure.
md_status md_new_file_commit(md_context *context, md_new_file *file);
// Closes the file and removes what was written. A closed one is fine.
void md_new_file_abandon(md_new_file *file);

// Open, write and commit in one call.
md_status md_file_write(md_context *context, const char *path, const void *data, size_t size);

// Makes a folder and those above it, where they are missing.
md_status md_make_folders(md_context *context, const char *path);

#endif
