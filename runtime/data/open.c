// Tells what kind of data set is at a path, and has it read.
#include "runtime/core/file.h"
#include "runtime/data/folders/folders.h"
#include "runtime/data/shards/shards.h"

#include <string.h>

enum { MOST_WRAPPERS = 2 };

static md_layout survey(md_builder *builder, const char *path) {
  md_layout layout = {{path, "", md_list_folder(builder, path)}};
  const md_names *folders = &layout.root.listing.folders;
  for (size_t i = 0; i < folders->count; i++) {
    if (!md_is_split_name(folders->items[i])) continue;
    const char *inner = md_arena_text(&builder->scratch, md_path_join(path, folders->items[i]).text);
    md_folder split = {inner, folders->items[i], md_list_folder(builder, inner)};
    MD_APPEND(&builder->scratch, layout.splits, layout.split_count, split);
  }
  return layout;
}

static bool read_annotated(md_builder *builder, const md_layout *layout) {
  for (int pass = 0; pass < 2; pass++)
    for (const md_format *const *format = md_formats; *format; format++) {
      bool (*read)(md_builder *, const md_layout *) = pass ? (*format)->guess_folder : (*format)->read_folder;
      builder->dataset->format = *format;
      if (builder->status != MD_OK || (read && read(builder, layout))) return true;
    }
  return false;
}

// An unpacked archive is often one folder in another (VOCdevkit/VOC2012).
static bool is_wrapper(md_builder *builder, const md_folder *folder) {
  const md_listing *listing = &folder->listing;
  return listing->folders.count == 1 && !md_is_split_name(listing->folders.items[0]) &&
         !md_has_picture(builder, folder->path, &listing->files);
}

static void read_folder(md_builder *builder, const char *path) {
  md_layout layout = survey(builder, path), unlabelled = layout;
  for (int depth = 0; !read_annotated(builder, &layout); depth++) {
    const md_folder *root = &layout.root;
    // The innermost folder, which has the pictures, may be a class.
    if (!md_has_picture(builder, root->path, &root->listing.files) && root->listing.folders.count > 1)
      unlabelled = layout;
    if (depth == MOST_WRAPPERS || !is_wrapper(builder, root)) {
      md_read_picture_folders(builder, &unlabelled);
      bool has_classes = builder->dataset->facts.shape == MD_CALL_LABEL;
      builder->dataset->format = has_classes ? &md_classes_format : &md_images_format;
      return;
    }
    md_path inner = md_path_join(root->path, root->listing.folders.items[0]);
    layout = survey(builder, md_arena_text(&builder->scratch, inner.text));
  }
}

static void read_file(md_builder *builder, const char *path) {
  const md_format *const *format = md_formats;
  while (*format && !((*format)->read_file && md_path_has_extension(path, (*format)->extensions))) format++;
  builder->dataset->format = *format ? *format : &md_images_format;
  if (*format) {
    (*format)->read_file(builder, path);
  } else if (md_is_picture(builder, "", path)) {
    md_build_set_shape(builder, MD_CALL_IMAGE, md_path_parent(path).text);
    if (md_build_split(builder, "")) md_build_sample(builder, path, md_path_base(path));
  } else {
    md_build_fail(builder,
                  "is no data set: expected a picture, a folder, a COCO .json, a YOLO .yaml or a .tar");
  }
}

void md_read_path(md_builder *builder, const char *path) {
  size_t length = strlen(path);
  while (length > 1 && path[length - 1] == '/') length--;
  path = md_arena_text_n(&builder->scratch, path, length);
  if (builder->status != MD_OK) return;
  md_build_at(builder, path, -1);
  md_dataset *dataset = builder->dataset;
  dataset->format = &md_webdataset_format; // only a range of shards names no file or folder
  md_path_kind kind = md_os_facts(path).kind;
  if (kind != MD_PATH_MISSING) (kind == MD_PATH_FOLDER ? read_folder : read_file)(builder, path);
  else if (strchr(md_path_base(path), '{')) md_read_shards(builder, path);
  else md_build_check(builder, md_fail_system(builder->context, "read", path));

  dataset->facts.kind = dataset->format->name;
  md_build_at(builder, path, -1);
  bool is_empty = dataset->facts.length == 0 && dataset->other_splits.count == 0;
  if (is_empty && !dataset->format->may_be_empty)
    md_build_fail(builder, "has no pictures%s%s", dataset->facts.problem_count ? ": " : "",
                  dataset->facts.problem_count ? dataset->facts.problems[0].message : "");
}

md_status md_dataset_open(md_context *context, const char *path, const md_dataset_options *options,
                          md_dataset **out) {
  MD_TRY(md_check_access(context, "reading a data set"));
  md_builder builder;
  MD_TRY(md_build_begin(context, options, &builder));
  md_read_path(&builder, path);
  md_status status = md_build_finish(&builder, out);
  if (status != MD_OK) md_set_message(context, "%s", md_make_printable(context->message).text);
  md_heap_trim(context->heap); // the scratch arena is of no use to the pool
  return status;
}
