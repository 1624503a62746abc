#include "bindings/engine/runs/guard.h"

#include "runtime/core/numbers.h"
#include "runtime/data/index.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

// Resolves as much of the path as exists.
static md_path resolved(const char *path) {
  md_path real;
  if (realpath(path, real.text)) return real;
  real = md_path_format("%s", path);
  for (size_t length = strlen(real.text); length > 1 && real.text[length - 1] == '/';)
    real.text[--length] = '\0';
  size_t made = 0; // the length of the longest start of it that exists, with its '/'
  md_path result = md_path_format("%s", real.text);
  for (size_t at = strlen(real.text); at > 0 && !made; at--)
    if (real.text[at - 1] == '/' && realpath(md_path_format("%.*s", (int)at, real.text).text, result.text))
      made = at;
  if (!made && !realpath(".", result.text)) return real;
  for (char *rest = real.text + made, *part; (part = strsep(&rest, "/"));) {
    if (!*part || strcmp(part, ".") == 0) continue;
    md_path next = strcmp(part, "..") == 0 ? md_path_parent(result.text) : md_path_join(result.text, part);
    if (!realpath(next.text, result.text)) result = next;
  }
  return result;
}

md_path md_absolute_path(const char *path) {
  if (md_is_folder(path)) return resolved(path);
  return md_path_join(resolved(md_path_parent(path).text).text, md_path_base(path));
}

bool md_is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// `path` is resolved. A folder is within itself.
static bool is_within(md_path path, const char *folder) {
  for (; !md_is_same_file(path.text, folder); path = md_path_parent(path.text))
    if (strlen(path.text) <= 1) return false;
  return true;
}

typedef struct guard {
  md_context *context;
  const md_dataset *dataset;
  const char *output;
  md_path real_output;
  bool output_exists;
} guard;

static md_status refuse(const guard *g, const char *relation, const char *input) {
  return md_fail(g->context, MD_ERROR_ARGUMENT,
                 "the output folder %s %s %s, and inputs are never written to. Choose a folder beside it",
                 g->output, relation, input);
}

// `last_folder` spares looking at one folder again and again.
static md_status check_file(const guard *g, const char *path, md_path *last_folder) {
  struct stat facts;
  if (g->output_exists && lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode) &&
      is_within(resolved(path), g->real_output.text))
    return refuse(g, "holds the input", path);
  md_path folder = md_path_parent(path);
  if (strcmp(folder.text, last_folder->text) == 0) return MD_OK;
  *last_folder = folder;
  if (is_within(resolved(folder.text), g->real_output.text)) return refuse(g, "holds the input", path);
  // A file that is named as the input does not lay claim to all around it.
  if (is_within(g->real_output, folder.text) && !md_is_same_file(folder.text, g->dataset->facts.root))
    return refuse(g, "is inside the input's folder", folder.text);
  return md_poll(g->context);
}

// The data set does not say where its annotation files lie, so this looks where they usually do.
static md_status check_labels(const guard *g, const char *folder, bool holds_labels, int depth) {
  DIR *entries = opendir(folder);
  if (!entries) return MD_OK;
  md_status status = MD_OK;
  for (const struct dirent *entry; status == MD_OK && (entry = readdir(entries));) {
    bool is_labels = holds_labels || md_is_one_of(entry->d_name, "labels annotations");
    if (*entry->d_name == '.' || entry->d_type == DT_REG || !(is_labels || md_is_split_name(entry->d_name)))
      continue;
    md_path path = md_path_join(folder, entry->d_name);
    if (!is_labels && md_is_same_file(path.text, g->real_output.text)) continue;
    if (is_labels && is_within(resolved(path.text), g->real_output.text))
      status = refuse(g, "holds the input", path.text);
    else if (is_labels && is_within(g->real_output, path.text))
      status = refuse(g, "is inside the input's folder", path.text);
    else if (depth > 0) status = check_labels(g, path.text, is_labels, depth - 1);
  }
  closedir(entries);
  return status;
}

static const char *path_on_disk(const md_source_file *file) {
  return file->archive ? file->archive : file->path;
}

md_status md_check_apart(md_context *context, const md_dataset *dataset, const char *input,
                         const char *output) {
  guard g = {context, dataset, output, resolved(output)};
  g.output_exists = md_is_folder(g.real_output.text);
  if (md_is_same_file(g.real_output.text, input)) return refuse(&g, "is the input", input);
  if (is_within(g.real_output, input)) return refuse(&g, "is inside the input", input);
  if (is_within(resolved(input), g.real_output.text) ||
      is_within(md_absolute_path(input), g.real_output.text))
    return refuse(&g, "holds the input", input);
  md_path last_folders[3] = {0};
  for (const md_sample *s = dataset->samples; s < dataset->samples + dataset->facts.length; s++) {
    const char *paths[] = {path_on_disk(&s->picture), path_on_disk(&s->mask), s->instances};
    for (size_t i = 0; i < MD_COUNT(paths); i++)
      if (paths[i] && *paths[i]) MD_TRY(check_file(&g, paths[i], &last_folders[i]));
  }
  return dataset->facts.shape == MD_CALL_TARGET ? check_labels(&g, dataset->facts.root, false, 2) : MD_OK;
}
