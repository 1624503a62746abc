// Tells what kind of data set is at a path, and has it read.
#include "runtime/core/file.h"
#include "runtime/data/folders/folders.h"
#include "runtime/data/shards/shards.h"

#include <string.h>

enum { MOST_WRAPPERS = 2 };

static md_folder open_folder(md_builder *builder, const char *parent, const char *name) {
  const char *path = md_arena_text(&builder->scratch, md_path_join(parent, name).text);
  return (md_folder){path, name, md_list_folder(builder, path)};
}

static md_layout survey(md_builder *builder, const char *path) {
  md_layout layout = {{path, "", md_list_folder(builder, path)}};
  md_names splits = md_pick_splits(builder, path, &layout.root.listing.folders);
  for (size_t i = 0; i < splits.count; i++) {
    md_folder split = open_folder(builder, path, splits.items[i]);
    // Kaggle's archives unpack to "seg_train/seg_train".
    const md_listing *inside = &split.listing;
    if (inside->folders.count == 1 && inside->files.count == 0 &&
        md_is_one_of(inside->folders.items[0], split.split))
      split = open_folder(builder, split.path, inside->folders.items[0]);
    split.split = splits.items[i];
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

// What a union leaves over has a name only in the whole.
static bool may_name_remainder(const md_builder *builder) {
  const md_dataset *dataset = builder->dataset;
  bool has_union = false;
  for (size_t i = 0; i < dataset->other_splits.count; i++)
    has_union |= md_is_union_name(dataset->other_splits.items[i]);
  return has_union && builder->status == MD_OK && dataset->facts.split_count == 0;
}

// A split that cannot be read is no concern of those who asked for another.
static void note_unread_held_out(md_builder *builder, const char *path) {
  const md_names *others = &builder->dataset->other_splits;
  for (size_t i = 0; i < others->count && builder->status == MD_OK; i++) {
    md_dataset_options options = builder->options;
    options.split = others->items[i];
    md_builder other;
    if (!md_is_held_out(md_split_role_of(options.split)) ||
        !md_build_check(builder, md_build_begin(builder->context, &options, &other)))
      continue;
    md_read_path(&other, path);
    if (other.status == MD_OK) md_note_all_held_out(builder, other.dataset);
    if (other.status == MD_ERROR_MEMORY || other.status == MD_ERROR_INTERRUPTED)
      builder->status = other.status;
    md_build_abandon(&other);
  }
}

md_status md_dataset_open(md_context *context, const char *path, const md_dataset_options *options,
                          md_dataset **out) {
  MD_TRY(md_check_access(context, "reading a data set"));
  md_builder builder;
  MD_TRY(md_build_begin(context, options, &builder));
  md_read_path(&builder, path);
  const char *split = builder.options.split;
  bool is_whole = !split || may_name_remainder(&builder);
  if (split && is_whole) {
    md_dataset_options whole = builder.options;
    whole.split = NULL;
    md_build_abandon(&builder);
    MD_TRY(md_build_begin(context, &whole, &builder));
    md_read_path(&builder, path);
  }
  if (builder.status == MD_OK && is_whole) {
    md_trim_unions(&builder);
    md_note_all_held_out(&builder, builder.dataset);
    if (split) md_keep_split(&builder, split);
  } else if (builder.status == MD_OK && builder.dataset->format->names_pictures &&
             md_split_role_of(split) == MD_SPLIT_TRAINING) {
    note_unread_held_out(&builder, path);
  }
  md_report_shared_pictures(&builder);
  md_status status = md_build_finish(&builder, out);
  if (status != MD_OK) md_set_message(context, "%s", md_make_printable(context->message).text);
  md_heap_trim(context->heap); // the scratch arena is of no use to the pool
  return status;
}
