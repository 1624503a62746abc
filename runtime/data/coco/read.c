// Finds the COCO files of a data set, their splits, and the folders of their pictures.
#include "runtime/core/numbers.h"
#include "runtime/data/coco/coco.h"
#include "runtime/data/subsets.h"
#include "runtime/data/words.h"

#include <string.h>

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
  return md_is_one_of(md_path_folder_name(folder.text).text, MD_LABEL_WORDS " json jsons")
             ? md_path_parent(folder.text)
             : folder;
}

static md_path split_of(md_builder *builder, const char *path) {
  md_path split = split_in_name(path), root = root_of(path);
  if (*split.text) return split;
  md_path name = md_path_folder_name(root.text), above = md_path_parent(root.text);
  bool is_nested = strcmp(md_path_folder_name(above.text).text, name.text) == 0;
  return md_is_split_folder(builder, is_nested ? above.text : root.text) ? name : split;
}

// `root` is the folder in which the pictures are looked for.
static void read_split(md_builder *builder, const char *path, const char *split, const char *root) {
  static const char *const usual[] = {"images", "Images", "JPEGImages", "data", ""};
  md_dataset *dataset = builder->dataset;
  md_build_input(builder, MD_INPUT_FILE, path);
  md_build_input(builder, MD_INPUT_FOLDER, md_path_parent(path).text);
  if (!md_build_split(builder, split)) return;
  if (strcmp(split_in_name(path).text, split) == 0 && *md_path_base(path) != '_')
    dataset->splits[dataset->facts.split_count - 1].file = md_build_keep(builder, md_path_base(path));
  md_locator locator = {.roles = *split ? 1U << md_split_role_of(split) : ~0U};
  const char *given = builder->options.images;
  for (int with_split = *split != '\0'; with_split >= 0; with_split--)
    for (size_t i = 0; i < (given ? 1 : MD_COUNT(usual)); i++)
      md_locator_add(
          builder, &locator,
          md_path_join(given ? given : md_path_join(root, usual[i]).text, with_split ? split : "").text);
  if (!given) md_locator_add(builder, &locator, md_path_parent(path).text);
  md_coco_read_document(builder, path, locator);
}

// One file for all splits leaves it to the pictures' folders to tell them.
static void read_only_file(md_builder *builder, const char *path, const char *root) {
  md_path split = split_of(builder, path);
  const char *wanted = builder->options.split;
  if (!*split.text) builder->options.split = NULL;
  read_split(builder, path, split.text, root);
  if (*split.text) return;
  md_split_by_folders(builder);
  if (wanted) md_keep_split(builder, wanted);
}

void md_read_coco_file(md_builder *builder, const char *path) {
  md_build_set_shape(builder, MD_CALL_TARGET, root_of(path).text);
  read_only_file(builder, path, root_of(path).text);
}

static md_path picture_root(const md_finding *file) {
  const md_site *site = file->site;
  while (site->parent && (site->pictures_below == 0 || md_is_one_of(site->name, MD_LABEL_WORDS)))
    site = site->parent;
  return site == file->site ? root_of(file->path) : md_path_format("%s", site->path);
}

static bool starts_with(const char *path, const char *start) {
  return strncmp(md_path_base(path), start, strlen(start)) == 0;
}

static bool is_instances(const char *path) { return starts_with(path, "instances"); }

// In the root or a split's folder, or in "annotations" there.
static bool is_in_usual_place(const md_site *site) {
  if (site->parent && md_is_one_of(site->name, "annotations")) site = site->parent;
  return !site->parent || site->split;
}

// COCO's annotations come in one archive, and each split's pictures in another, which few download all.
static bool lacks_download(md_builder *builder, const md_layout *layout, const char *split) {
  if (!strstr(split, "201") ||
      !(starts_with(split, "train") || starts_with(split, "val2") || starts_with(split, "test")))
    return false;
  bool has_other = false;
  for (size_t i = 1; i < layout->survey->site_count; i++) {
    const md_site *site = layout->survey->sites[i];
    if (site->pictures.count == 0) continue;
    if (strcmp(site->name, split) == 0 || md_is_one_of(site->name, MD_PICTURE_FOLDERS)) return false;
    has_other |= md_is_split_name(site->name);
  }
  return has_other && !builder->options.images;
}

static void leave_unread(md_builder *builder, const char *other, bool stops) {
  if (stops && !builder->options.kind)
    md_build_layout_error(
        builder, "annotation files not read",
        "holds COCO annotations that would go unread, since %s is read. Name one of the two in "
        "place of the folder, or leave this one out with --kind coco",
        other);
  else
    md_build_layout_warning(builder, "annotation files not read",
                            "is not read, since %s is; name it to read it", other);
}

// One split can have several files, each for another task. That of the instances is the one that people mean.
static bool is_chosen(md_builder *builder, const md_finding *files, size_t count, size_t position) {
  const char *path = files[position].path;
  md_build_at(builder, path, -1);
  for (size_t i = 0; i < count; i++) {
    const char *other = files[i].path;
    bool is_aside = !is_in_usual_place(files[position].site),
         is_other_aside = !is_in_usual_place(files[i].site);
    if (is_aside && !is_other_aside) return leave_unread(builder, other, true), false;
    if (i == position || is_aside != is_other_aside || (is_instances(path) && !is_instances(other))) continue;
    if (strcmp(split_of(builder, other).text, split_of(builder, path).text) != 0) continue;
    if (!is_instances(path) && is_instances(other))
      return leave_unread(builder, other,
                          !starts_with(path, "person_keypoints") && !starts_with(path, "stuff_")),
             false;
  }
  return true;
}

bool md_read_coco_folder(md_builder *builder, const md_layout *layout) {
  const md_data_survey *survey = layout->survey;
  md_finding *files = NULL, *chosen = NULL;
  size_t count = 0, chosen_count = 0;
  for (size_t i = 0; i < survey->finding_count; i++)
    if (strcmp(survey->findings[i].kind, "coco") == 0)
      MD_APPEND(&builder->scratch, files, count, survey->findings[i]);
  if (count == 0) return false;
  md_build_set_shape(builder, MD_CALL_TARGET, layout->root.path);
  for (size_t i = 0; i < count && md_build_goes_on(builder); i++) {
    md_path split = split_of(builder, files[i].path);
    md_build_input(builder, MD_INPUT_FILE, files[i].path);
    if (!is_chosen(builder, files, count, i)) continue;
    if (lacks_download(builder, layout, split.text)) {
      md_build_layout_warning(builder, "annotation files not read",
                              "is not read, since there is no folder %s", split.text);
      continue;
    }
    for (size_t j = 0; j < chosen_count; j++)
      if (strcmp(split_of(builder, chosen[j].path).text, split.text) == 0)
        md_build_fail(builder, "%s annotates the same split: name one of the two in place of the folder",
                      chosen[j].path);
    MD_APPEND(&builder->scratch, chosen, chosen_count, files[i]);
  }
  if (chosen_count == 1) read_only_file(builder, chosen->path, picture_root(chosen).text);
  for (size_t i = 0; chosen_count > 1 && i < chosen_count; i++)
    read_split(builder, chosen[i].path, split_of(builder, chosen[i].path).text,
               picture_root(&chosen[i]).text);
  return true;
}
