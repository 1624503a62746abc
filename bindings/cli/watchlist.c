#include "bindings/cli/watchlist.h"

#include "bindings/engine/runs/manifest.h"
#include "runtime/core/numbers.h"
#include "runtime/data/index.h"
#include "runtime/os/clock.h"
#include "runtime/os/files.h"

static const double pause_seconds = 0.1;

void md_watchlist_add(md_watchlist *list, const char *path) {
  if (path) md_string_add_n(&list->paths, path, strlen(path) + 1);
}

void md_watchlist_add_missing(md_watchlist *list, const md_watchlist *other) {
  md_status status = MD_OK;
  md_arena memory = {list->paths.context, &status};
  md_name_map known = {0};
  MD_EACH_FILE(path, md_string_span(&list->paths)) * md_name_map_at(&memory, &known, path) = 0;
  MD_EACH_FILE(path, md_string_span(&other->paths)) {
    if (md_name_map_find(&known, path) < 0) md_watchlist_add(list, path);
  }
  md_arena_release(&memory);
}

void md_watchlist_add_dataset(md_watchlist *list, const md_dataset *dataset) {
  MD_EACH(const md_names, names, dataset->inputs, MD_INPUT_KINDS)
    for (size_t i = 0; i < names->count; i++) md_watchlist_add(list, names->items[i]);
  const char *last = "";
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const char *archive = dataset->samples[i].picture.archive;
    if (archive && strcmp(archive, last) != 0) md_watchlist_add(list, last = archive);
  }
}

void md_watchlist_add_sample(md_watchlist *list, const md_dataset *dataset, int64_t index) {
  const md_sample *sample = &dataset->samples[index];
  md_watchlist_add(list, sample->picture.path);
  md_watchlist_add(list, sample->mask.path);
  md_watchlist_add(list, sample->instances);
}

uint64_t md_watchlist_digest(const md_watchlist *list, bool folders) {
  uint64_t digest = 0;
  MD_EACH_FILE(path, md_string_span(&list->paths)) {
    md_path_facts facts = md_os_facts(path);
    if (facts.kind == MD_PATH_FILE || (folders && facts.kind == MD_PATH_FOLDER))
      digest = md_random_at(md_random_at(digest + facts.identity[1], facts.revision), (uint64_t)facts.size);
  }
  return digest;
}

// Editors save in several steps, such as a rename and a write.
static bool has_changed(md_watchlist *list) {
  double started = md_seconds();
  uint64_t now = md_watchlist_digest(list, true);
  list->due = started + 10 * (md_seconds() - started); // a long list must not keep a core busy
  for (uint64_t last = list->seen; now != last; now = md_watchlist_digest(list, true)) {
    last = now;
    md_sleep(pause_seconds);
  }
  return now != list->seen;
}

md_watchlist *md_watchlist_wait(md_watchlist *lists, int count) {
  for (;; md_sleep(pause_seconds))
    MD_EACH(md_watchlist, list, lists, count)
      if (md_seconds() >= list->due && has_changed(list)) return list;
}
