#include "bindings/engine/runs/ledger.h"

#include "runtime/data/writer.h"

#include <errno.h>

md_status md_log_add(md_context *context, const md_log *log, const md_string *text) {
  MD_TRY(text->status);
  return md_os_write(log->file, text->data, text->length) ? MD_OK
                                                          : md_fail_system(context, "write", log->path.text);
}

md_status md_log_open(md_context *context, const char *path, const md_run_header *header, md_log *out) {
  *out = (md_log){.path = md_path_format("%s", path)};
  if (!md_is_file(path)) {
    md_string text = {context};
    md_run_header_add(&text, header);
    md_status status =
        text.status == MD_OK ? md_file_write(context, path, text.data, text.length) : text.status;
    md_string_release(&text);
    MD_TRY(status);
  }
  out->file = md_os_open(path, MD_OPEN_APPEND);
  out->is_open = out->file >= 0;
  if (!out->is_open) return md_fail_system(context, "write", path);
  return md_log_add(context, out, &(md_string){.data = (char[]){"\n"}, .length = 1}); // ends a torn line
}

md_status md_log_cut(md_context *context, const md_log *log, int64_t size) {
  return md_os_truncate(log->file, size) ? MD_OK : md_fail_system(context, "write", log->path.text);
}

void md_log_close(md_log *log) {
  if (log->is_open) md_os_close(log->file);
  log->is_open = false;
}

// Gives the length of the first of the path's folders that is a link, or 0.
static int linked_folder(const char *folder, const char *path) {
  for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
    int length = (int)(slash - path);
    md_path_kind kind = md_os_link_facts(md_path_format("%s/%.*s", folder, length, path).text).kind;
    if (kind == MD_PATH_MISSING) break;
    if (kind == MD_PATH_LINK) return length;
  }
  return 0;
}

md_status md_ledger_claim(md_context *context, const md_log *ledger, const char *folder, const char *path) {
  int length = linked_folder(folder, path);
  if (length > 0)
    return md_fail(context, MD_ERROR_IO, "%s/%.*s is a symbolic link, and nothing is written through one",
                   folder, length, path);
  if (!ledger->is_open) return MD_OK;
  md_string line = {context};
  md_ledger_add_entry(&line, path);
  md_status status = md_log_add(context, ledger, &line);
  md_string_release(&line);
  return status;
}

md_status md_remove_file(md_context *context, const char *path) {
  bool is_gone = md_os_remove_file(path) || errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
  return is_gone || errno == EISDIR ? MD_OK : md_fail_system(context, "remove", path);
}

void md_clear_partial_files(const char *folder) {
  md_os_listing entry;
  if (!md_os_listing_open(folder, &entry)) return;
  while (md_os_listing_next(&entry))
    if (*entry.name == '.' && strcmp(strrchr(entry.name, '.'), MD_PARTIAL_SUFFIX) == 0)
      md_os_remove_file(md_path_join(folder, entry.name).text);
  md_os_listing_close(&entry);
}

static void remove_empty_folders(const char *folder, const char *path) {
  md_path above = md_path_format("%s", path);
  for (char *slash; (slash = strrchr(above.text, '/'));) {
    *slash = '\0';
    if (!md_os_remove_empty_folder(md_path_join(folder, above.text).text) && errno != ENOENT) return;
  }
}

// `swept` has the folders that are rid of their half-written files.
static md_status clear_file(md_manifest *list, md_name_map *swept, const char *folder, const char *path,
                            unsigned what) {
  md_path parent = md_path_format("%s/%.*s", folder, (int)(md_path_base(path) - path), path);
  bool sweeps = (what & MD_CLEAR_LEFTOVERS) && ++*md_name_map_at(&list->memory, swept, parent.text) == 0;
  bool is_waiting = strncmp(path, MD_WAITING_FOLDER "/", sizeof MD_WAITING_FOLDER) == 0;
  bool removes = (what & MD_CLEAR_ALL) || (is_waiting && (what & MD_CLEAR_WAITING));
  MD_TRY(list->status);
  if (!(sweeps || removes) || linked_folder(folder, path) > 0) return MD_OK;
  if (sweeps) md_clear_partial_files(parent.text);
  if (removes && *md_path_base(path)) MD_TRY(md_remove_file(list->context, md_path_join(folder, path).text));
  if (removes && (what & MD_CLEAR_LEFTOVERS)) remove_empty_folders(folder, path);
  return MD_OK;
}

static md_status clear_all(md_manifest *list, const char *folder, unsigned what) {
  md_name_map swept = {0};
  for (bool found;;) {
    md_status status = md_manifest_next(list, &found);
    if (status == MD_ERROR_FORMAT) continue; // the file of a torn line was never made
    if (!found) return status;
    MD_EACH_FILE(path, list->entry.files.paths) MD_TRY(clear_file(list, &swept, folder, path, what));
  }
}

md_status md_clear_listed(md_context *context, const char *folder, const char *list, unsigned what) {
  md_manifest reader;
  md_status status = md_manifest_open(context, list, &reader);
  if (status == MD_OK) status = clear_all(&reader, folder, what);
  md_manifest_close(&reader);
  return status;
}
