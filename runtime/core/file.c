#include "runtime/core/file.h"

#include "runtime/core/numbers.h"
#include "runtime/os/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_PIPE_READ = 1 << 16, PARTIAL_NAME_ROOM = 64, PARTIAL_ATTEMPTS = 1000 };

md_status md_fail_system(md_context *context, const char *action, const char *path) {
  const char *reason = errno == ENOSPC ? "the disk is full" : strerror(errno);
  return md_fail(context, MD_ERROR_IO, "cannot %s %s: %s", action, path, reason);
}

// Doubles the room of a buffer that is full.
static md_status grow(md_context *context, size_t limit, md_buffer **buffer) {
  size_t size = (*buffer)->size;
  md_buffer *larger = md_buffer_new(context, MD_MIN(limit, MD_MAX(size * 2, (size_t)FIRST_PIPE_READ)));
  if (!larger) return MD_ERROR_MEMORY;
  memcpy(larger->data, (*buffer)->data, size);
  md_buffer_release(*buffer);
  *buffer = larger;
  return MD_OK;
}

// Reads until the end of the file or `limit` bytes, and sets the buffer's size to what came.
static md_status fill(md_context *context, md_os_file handle, const char *path, size_t limit,
                      md_buffer **buffer) {
  size_t size = 0;
  while (size < limit) {
    if (size == (*buffer)->size) MD_TRY(grow(context, limit, buffer));
    int64_t count = md_os_read(handle, (*buffer)->data + size, (*buffer)->size - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return md_fail_system(context, "read", path);
    if (count > 0) size += (size_t)count;
    MD_TRY(md_poll(context));
  }
  (*buffer)->size = size;
  return MD_OK;
}

static md_status fail_size(md_context *context, const char *path, size_t limit) {
  return md_fail(context, MD_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, limit);
}

static md_status read_open(md_context *context, md_os_file handle, const char *path, size_t limit, bool whole,
                           md_buffer **out) {
  md_path_facts facts = md_os_file_facts(handle);
  if (facts.kind == MD_PATH_MISSING) return md_fail_system(context, "read", path);
  size_t known = facts.kind == MD_PATH_FILE ? (size_t)facts.size : 0;
  if (whole && known > limit) return fail_size(context, path, limit);
  // A stream shows that it is too long by one more byte.
  size_t most = known ? MD_MIN(known, limit) : limit + whole;
  md_buffer *buffer = md_buffer_new(context, MD_MIN(known, most));
  if (!buffer) return MD_ERROR_MEMORY;
  md_status status = fill(context, handle, path, most, &buffer);
  if (status == MD_OK && buffer->size > limit) status = fail_size(context, path, limit);
  if (status == MD_OK) *out = buffer;
  else md_buffer_release(buffer);
  return status;
}

static md_status read_path(md_context *context, const char *path, size_t limit, bool whole, md_buffer **out) {
  MD_TRY(md_check_access(context, path));
  md_note_read(context, path);
  md_os_file handle = md_os_open(path, MD_OPEN_READ);
  if (handle < 0) return md_fail_system(context, "read", path);
  md_status status = read_open(context, handle, path, limit, whole, out);
  md_os_close(handle);
  return status;
}

md_status md_file_read(md_context *context, const char *path, int64_t limit, md_buffer **out) {
  return read_path(context, path, (size_t)limit, true, out);
}

md_status md_file_read_start(md_context *context, const char *path, size_t limit, md_buffer **out) {
  return read_path(context, path, limit, false, out);
}

// The partial file lies in the target's folder, since a rename is atomic only within a file system. Its name
// does not contain the target's, which may already be as long as a name can be.
static md_status open_partial(md_context *context, md_new_file *file) {
  const char *slash = strrchr(file->path, '/');
  int folder = slash ? (int)(slash - file->path) + 1 : 0;
  size_t size = (size_t)folder + PARTIAL_NAME_ROOM;
  char *partial = md_alloc(context, size);
  if (!partial) return MD_ERROR_MEMORY;
  for (int attempt = 0; attempt < PARTIAL_ATTEMPTS; attempt++) {
    snprintf(partial, size, "%.*s.%ld-%d" MD_PARTIAL_SUFFIX, folder, file->path, (long)md_os_process_id(),
             attempt);
    file->handle = md_os_open(partial, MD_OPEN_CREATE);
    if (file->handle >= 0) {
      file->partial = partial;
      return MD_OK;
    }
    if (errno != EEXIST) break;
  }
  md_status status = md_fail_system(context, "write", file->path);
  md_free(partial);
  return status;
}

md_status md_new_file_open(md_context *context, const char *path, md_new_file *out) {
  *out = (md_new_file){0};
  MD_TRY(md_check_access(context, path));
  *out = (md_new_file){.path = md_copy_text(context, path, strlen(path)), .handle = -1};
  if (!out->path) return MD_ERROR_MEMORY;
  md_path_kind kind = md_os_facts(path).kind;
  md_status status = MD_OK;
  if (kind != MD_PATH_MISSING && kind != MD_PATH_FILE) {
    out->handle = md_os_open(path, MD_OPEN_WRITE);
    if (out->handle < 0) status = md_fail_system(context, "write", path);
  } else {
    status = open_partial(context, out);
  }
  if (status != MD_OK) md_new_file_abandon(out);
  return status;
}

md_status md_new_file_write(md_context *context, md_new_file *file, const void *data, size_t size) {
  return md_os_write(file->handle, data, size) ? MD_OK : md_fail_system(context, "write", file->path);
}

md_status md_new_file_commit(md_context *context, md_new_file *file) {
  bool done = md_os_close(file->handle) && (!file->partial || md_os_rename(file->partial, file->path));
  md_status status = done ? MD_OK : md_fail_system(context, "write", file->path);
  file->handle = -1;
  if (done) {
    md_free(file->partial);
    file->partial = NULL;
  }
  md_new_file_abandon(file);
  return status;
}

void md_new_file_abandon(md_new_file *file) {
  if (!file->path) return;
  if (file->handle >= 0) md_os_close(file->handle);
  if (file->partial) md_os_remove_file(file->partial);
  md_free(file->partial);
  md_free(file->path);
  *file = (md_new_file){0};
}

md_status md_file_write(md_context *context, const char *path, const void *data, size_t size) {
  md_new_file file;
  MD_TRY(md_new_file_open(context, path, &file));
  md_status status = md_new_file_write(context, &file, data, size);
  if (status == MD_OK) status = md_new_file_commit(context, &file);
  md_new_file_abandon(&file);
  return status;
}

static md_status make_folder(md_context *context, const char *path) {
  if (md_os_make_folder(path)) return MD_OK;
  int reason = errno;
  if (md_os_facts(path).kind == MD_PATH_FOLDER) return MD_OK;
  errno = reason;
  return md_fail_system(context, "make the folder", path);
}

md_status md_make_folders(md_context *context, const char *path) {
  MD_TRY(md_check_access(context, path));
  if (make_folder(context, path) == MD_OK) return MD_OK;
  char *prefix = md_copy_text(context, path, strlen(path));
  if (!prefix) return MD_ERROR_MEMORY;
  md_status status = MD_OK;
  for (char *at = prefix; *at && status == MD_OK; at++) {
    if (*at != '/' || at == prefix) continue;
    *at = '\0';
    status = make_folder(context, prefix);
    *at = '/';
  }
  md_free(prefix);
  return status == MD_OK ? make_folder(context, path) : status;
}

md_status md_refuse_lfs_pointer(md_context *context, const char *path, const void *bytes, size_t size) {
  static const char start[] = "version https://git-lfs.";
  if (size < sizeof start || memcmp(bytes, start, sizeof start - 1) != 0) return MD_OK;
  return md_fail(context, MD_ERROR_FORMAT,
                 "%s%sthis is a Git LFS pointer, and the file itself was not downloaded. Run `git lfs pull`",
                 path ? path : "", path ? ": " : "");
}
