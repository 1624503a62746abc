#include "runtime/data/footprint.h"

#include "runtime/data/readers.h"

typedef struct visitor {
  md_input_visitor visit;
  void *user;
} visitor;

static const char *path_on_disk(const md_sample *sample, int which) {
  md_source_file file = which == 0   ? sample->picture
                        : which == 1 ? sample->mask
                                     : (md_source_file){sample->instances};
  return file.bytes ? NULL : file.archive ? file.archive : file.path;
}

// The pictures, the masks or the pictures of instances: one sort at a time, so that a folder's files come
// together.
static md_status visit_sources(const md_dataset *dataset, int which, visitor v) {
  md_path last_folder = {""};
  const char *last = "";
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const char *path = path_on_disk(&dataset->samples[i], which);
    if (!path || !*path || strcmp(path, last) == 0) continue;
    last = path;
    MD_TRY(v.visit(v.user, MD_INPUT_FILE, path));
    // A picture that was not found has the path that its annotation gave, which tells of no folder.
    md_path folder = md_path_parent(path);
    if (strcmp(folder.text, last_folder.text) == 0 || !md_is_file(path)) continue;
    last_folder = folder;
    MD_TRY(v.visit(v.user, MD_INPUT_FOLDER, folder.text));
  }
  return MD_OK;
}

static md_status visit_all(const md_dataset *dataset, visitor v) {
  for (int which = 0; which < 3; which++) MD_TRY(visit_sources(dataset, which, v));
  for (md_input_kind kind = 0; kind < MD_INPUT_KINDS; kind++)
    for (size_t i = 0; i < dataset->inputs[kind].count; i++)
      MD_TRY(v.visit(v.user, kind, dataset->inputs[kind].items[i]));
  return MD_OK;
}

// Visits as much as the readers found, also if they gave up, which `*is_whole` tells.
static md_status read_and_visit(md_context *context, const char *path, md_dataset_options options, visitor v,
                                bool *is_whole) {
  md_builder builder;
  MD_TRY(md_build_begin(context, &options, &builder));
  md_read_path(&builder, path);
  *is_whole = builder.status == MD_OK;
  bool is_stopped = builder.status == MD_ERROR_MEMORY || builder.status == MD_ERROR_INTERRUPTED;
  md_status status = is_stopped ? builder.status : visit_all(builder.dataset, v);
  md_build_abandon(&builder);
  return status;
}

md_status md_dataset_visit_inputs(md_context *context, const md_dataset *dataset, const char *path,
                                  md_input_visitor visit, void *user) {
  visitor v = {visit, user};
  MD_TRY(visit_all(dataset, v));
  if (dataset->other_splits.count == 0) return MD_OK;
  bool is_whole;
  MD_TRY(read_and_visit(context, path, dataset->options, v, &is_whole));
  // A broken split hides those after it, so then each is read alone.
  for (size_t i = 0; !is_whole && i < dataset->other_splits.count; i++) {
    md_dataset_options one = dataset->options;
    one.split = dataset->other_splits.items[i];
    MD_TRY(read_and_visit(context, path, one, v, &(bool){false}));
  }
  return MD_OK;
}
