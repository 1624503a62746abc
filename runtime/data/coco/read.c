// Finds the COCO files of a data set, their splits, and the folders of their pictures.
#include "runtime/core/numbers.h"
#include "runtime/data/coco/coco.h"

#include <string.h>

enum { SNIFFED_BYTES = 1 << 18, MOST_SNIFFED_FILES = 32 };

// "instances_train2017.json" gives "train2017", "val.json" gives "val", and most others "".
static md_path split_in_name(const char *path) {
  static const char *const prefixes[] = {"instances_", "person_keypoints_", "image_info_"};
  md_path stem = md_path_without_extension(md_path_base(path));
  for (size_t i = 0; i < MD_COUNT(prefixes); i++)
    if (strncmp(stem.text, prefixes[i], strlen(prefixes[i])) == 0)
      return md_path_format("%s", stem.text + strlen(prefixes[i]));
  return md_path_split_word(path);
}

// The folder above "annotations", or else the file's own.
static md_path root_of(const char *path) {
  md_path folder = md_path_parent(path);
  return md_is_one_of(md_path_folder_name(folder.text).text, "annotations") ? md_path_parent(folder.text)
                                                                            : folder;
}

static md_path split_of(md_builder *builder, const char *path) {
  md_path split = split_in_name(path), root = root_of(path);
  if (*split.text) return split;
  md_path name = md_path_folder_name(root.text), above = md_path_parent(root.text);
  bool is_nested = strcmp(md_path_folder_name(above.text).text, name.text) == 0;
  return md_is_split_folder(builder, is_nested ? above.text : root.text) ? name : split;
}

static void read_split(md_builder *builder, const char *path, const char *split) {
  static const char *const usual[] = {"images", "Images", "JPEGImages", "data", ""};
  md_dataset *dataset = builder->dataset;
  md_build_input(builder, MD_INPUT_FILE, path);
  md_build_input(builder, MD_INPUT_FOLDER, md_path_parent(path).text);
  if (!md_build_split(builder, split)) return;
  if (strcmp(split_in_name(path).text, split) == 0 && *md_path_base(path) != '_')
    dataset->splits[dataset->facts.split_count - 1].file = md_build_keep(builder, md_path_base(path));
  md_locator locator = {0};
  md_path root = root_of(path);
  const char *given = builder->options.images;
  if (given && !md_is_folder(given))
    md_build_fail(builder, "the folder of pictures, %s, does not exist", given);
  for (int with_split = *split != '\0'; with_split >= 0; with_split--)
    for (size_t i = 0; i < (given ? 1 : MD_COUNT(usual)); i++)
      md_locator_add(
          builder, &locator,
          md_path_join(given ? given : md_path_join(root.text, usual[i]).text, with_split ? split : "").text);
  if (!given) md_locator_add(builder, &locator, md_path_parent(path).text);
  md_coco_read_document(builder, path, locator);
}

void md_read_coco_file(md_builder *builder, const char *path) {
  md_build_set_shape(builder, MD_CALL_TARGET, root_of(path).text);
  read_split(builder, path, split_of(builder, path).text);
}

static bool starts_list(md_span start, const char *key) {
  const char *end = start.text + start.length;
  for (const char *at = start.text; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
    at += strlen(key);
    while (at < end && (*at == ':' || (unsigned char)*at <= ' ')) at++;
    if (at < end && *at == '[') return true;
  }
  return false;
}

static bool is_instances(const char *path) {
  return strncmp(md_path_base(path), "instances", strlen("instances")) == 0;
}

static bool looks_like_coco(md_builder *builder, const char *path) {
  if (strncmp(md_path_base(path), "captions_", strlen("captions_")) == 0) return false;
  md_span start = md_build_peek(builder, path, SNIFFED_BYTES);
  // Label Studio's YOLO export has a file of categories alone. An empty file must be reported, not passed
  // over.
  bool is_cut_off = start.length == SNIFFED_BYTES;
  return md_text_is_utf16(start.text, start.length) || starts_list(start, "\"images\"") ||
         (is_cut_off && (starts_list(start, "\"annotations\"") || starts_list(start, "\"categories\""))) ||
         is_instances(path) || strstr(md_path_base(path), ".coco.");
}

static void find_in(md_builder *builder, const char *folder, const md_names *files, md_names *found) {
  int sniffed = 0; // there may be a JSON file beside each picture
  for (size_t i = 0; i < files->count; i++) {
    const char *name = files->items[i];
    if (!md_path_has_extension(name, "json") || (++sniffed > MOST_SNIFFED_FILES && !strstr(name, "annot")))
      continue;
    md_path path = md_path_join(folder, name);
    if (looks_like_coco(builder, path.text)) md_names_add(&builder->scratch, found, path.text);
  }
}

static void find_files(md_builder *builder, const md_folder *folder, md_names *found) {
  find_in(builder, folder->path, &folder->listing.files, found);
  const char *inner = md_find_subfolder(builder, folder, "annotations");
  md_names files = inner ? md_list_folder(builder, inner).files : (md_names){0};
  find_in(builder, inner, &files, found);
}

// One split can have several files, each for another task. That of the instances is the one that people mean.
static bool is_chosen(md_builder *builder, const md_names *files, size_t position) {
  const char *path = files->items[position];
  md_build_at(builder, path, -1);
  for (size_t i = 0; i < files->count; i++) {
    const char *other = files->items[i];
    if (i == position || strcmp(split_of(builder, other).text, split_of(builder, path).text) != 0) continue;
    if (is_instances(path) && !is_instances(other)) continue;
    if (!is_instances(path) && is_instances(other))
      md_build_warning(builder, "annotation files not read", "is not read, since %s is; name it to read it",
                       other);
    else if (i > position) continue;
    else
      md_build_fail(builder, "%s annotates the same split: name one of the two in place of the folder",
                    other);
    return false;
  }
  return true;
}

static bool has_sample_in(const md_dataset *dataset, const char *folder) {
  size_t length = strlen(folder);
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const char *path = dataset->samples[i].picture.path;
    if (strncmp(path, folder, length) == 0 && path[length] == '/') return true;
  }
  return false;
}

static void warn_of_unread_splits(md_builder *builder, const md_layout *layout) {
  for (size_t i = 0; i < layout->split_count && !builder->options.split && builder->status == MD_OK; i++) {
    const md_folder *split = &layout->splits[i];
    if (has_sample_in(builder->dataset, split->path)) continue;
    md_names files = md_list_tree(builder, split->path).files;
    if (!md_has_picture(builder, split->path, &files)) continue;
    md_build_at(builder, split->path, -1);
    md_build_warning(builder, "folders not read", "has pictures that no COCO file lists; they are left out");
  }
}

bool md_read_coco_folder(md_builder *builder, const md_layout *layout) {
  md_names files = {0};
  find_files(builder, &layout->root, &files);
  for (size_t i = 0; i < layout->split_count; i++) find_files(builder, &layout->splits[i], &files);
  if (files.count == 0) return false;
  md_build_set_shape(builder, MD_CALL_TARGET, layout->root.path);
  for (size_t i = 0; i < files.count; i++)
    if (is_chosen(builder, &files, i))
      read_split(builder, files.items[i], split_of(builder, files.items[i]).text);
  warn_of_unread_splits(builder, layout);
  return true;
}
