// Any bytes as a manifest, a journal or a ledger. No path that is accepted may lead out of a folder, and what
// was read must come back the same once it has been written.
#include "bindings/engine/runs/manifest.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static md_status open_bytes(md_context *context, const void *data, size_t size, md_manifest *out) {
  return md_manifest_open_stream(context, fmemopen((void *)data, size, "rb"), "input", out);
}

static void check_path(const char *path) {
  size_t length = strlen(path);
  if (length == 0 || *path == '/' || strcmp(path, "..") == 0 || strncmp(path, "../", 3) == 0 ||
      strstr(path, "/../") || (length >= 3 && strcmp(path + length - 3, "/..") == 0))
    abort();
}

// Gives how many lines were damaged.
static int rewrite(md_manifest *manifest, md_string *text) {
  int64_t first, end;
  md_run_header_share(&manifest->header, &first, &end);
  if (first < 0 || first > end || end > manifest->header.samples) abort();
  md_run_header_add(text, &manifest->header);
  for (int damaged = 0;;) {
    bool found;
    md_status status = md_manifest_next(manifest, &found);
    damaged += status != MD_OK;
    if (status == MD_ERROR_FORMAT) continue;
    if (!found) return damaged;
    MD_EACH_FILE(path, manifest->entry.files.paths) check_path(path);
    md_journal_add_entry(text, &manifest->entry);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (size == 0 || md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  md_manifest given, written = {0};
  md_string once = {&context}, twice = {&context};
  if (open_bytes(&context, data, size, &given) == MD_OK) {
    rewrite(&given, &once);
    if (open_bytes(&context, once.data, once.length, &written) != MD_OK || rewrite(&written, &twice) != 0 ||
        md_run_header_compare(&context, &given.header, &written.header) != MD_OK ||
        once.length != twice.length || memcmp(once.data, twice.data, once.length) != 0)
      abort();
  }
  md_manifest_close(&given);
  md_manifest_close(&written);
  md_string_release(&once);
  md_string_release(&twice);
  md_context_release(&context);
  return 0;
}
