#include "bindings/engine/runs/inputs.h"

#include "runtime/core/numbers.h"
#include "runtime/data/index.h"
#include "runtime/os/files.h"

static const char *path_on_disk(const md_source_file *file) {
  return file->archive ? file->archive : file->path;
}

// The bytes of the root and its '/' if `path` starts with them, or 0.
static size_t root_size(const md_dataset *dataset, const char *path) {
  size_t length = strlen(dataset->facts.root);
  return length > 0 && strncmp(path, dataset->facts.root, length) == 0 && path[length] == '/' ? length + 1
                                                                                              : 0;
}

void md_note_source(const md_dataset *dataset, md_manifest_entry *entry) {
  const md_sample *sample = &dataset->samples[entry->sample - 1];
  entry->source = sample->picture.path + root_size(dataset, sample->picture.path);
  entry->source_bytes = 0;
  uint64_t time = 0;
  const md_source_file files[] = {sample->picture, sample->mask, {sample->instances}};
  for (const md_source_file *file = files; file < files + MD_COUNT(files); file++) {
    md_path_facts facts = file->path ? md_os_facts(path_on_disk(file)) : (md_path_facts){MD_PATH_MISSING};
    if (facts.kind == MD_PATH_MISSING) continue;
    entry->source_bytes += file->archive ? file->size : facts.size;
    time += facts.modified;
  }
  entry->source_time = (int64_t)(time % (UINT64_C(1) << 53));
}

void md_add_without_root(md_string *text, const md_dataset *dataset, const char *message) {
  while (*message) {
    message += root_size(dataset, message);
    size_t length = strcspn(message, " ");
    length += message[length] == ' ';
    md_string_add_n(text, message, length);
    message += length;
  }
}
