// Data sets without annotation files: plain pictures, class folders, and folders of pictures and masks.
#include "runtime/data/readers.h"

#include <string.h>

static const char mask_folders[] =
    "masks mask labels label annotations ann ann_dir gt segmentation segmentations";
static const char *const mask_suffixes[] = {"", "_mask", "-mask", "_seg", "_label", "_gt", NULL};

static bool has_picture(md_builder *builder, const char *folder, const md_names *files) {
  for (size_t i = 0; i < files->count; i++)
    if (md_is_picture(builder, folder, files->items[i])) return true;
  return false;
}

static void add_pictures(md_builder *builder, const char *folder, int64_t label) {
  md_names pictures = md_list_pictures(builder, folder);
  for (size_t i = 0; i < pictures.count; i++) {
    md_sample *sample =
        md_build_sample(builder, md_path_join(folder, pictures.items[i]).text, pictures.items[i]);
    if (sample) sample->label = label;
  }
}

// It has folders, and no pictures beside them.
static bool has_classes(md_builder *builder, const md_folder *folder) {
  const md_names *folders = &folder->listing.folders;
  if (folders->count == 1 && md_is_one_of(folders->items[0], MD_PICTURE_FOLDERS)) return false;
  return folders->count > 0 && !has_picture(builder, folder->path, &folder->listing.files);
}

// Classes are numbered by name over all splits, as by torchvision's ImageFolder, so an empty folder counts.
static void add_classes(md_builder *builder, const md_folder *parts, size_t count, md_name_map *labels) {
  md_names names = {0};
  for (size_t p = 0; p < count; p++)
    for (size_t i = 0; i < parts[p].listing.folders.count; i++)
      md_names_add(&builder->scratch, &names, parts[p].listing.folders.items[i]);
  md_names_sort(&names);
  for (size_t i = 0; i < names.count; i++) {
    int64_t *label = md_name_map_at(&builder->scratch, labels, names.items[i]);
    if (*label >= 0) continue;
    *label = builder->dataset->facts.class_count;
    md_build_class(builder, *label, names.items[i]);
  }
}

static void add_class_folders(md_builder *builder, const md_folder *part, const md_name_map *labels) {
  const md_listing *listing = &part->listing;
  if (has_picture(builder, part->path, &listing->files)) {
    md_build_at(builder, part->path, -1);
    md_build_warning(builder, "pictures without a class",
                     "has pictures outside class folders; they are left out");
  }
  for (size_t i = 0; i < listing->folders.count; i++)
    add_pictures(builder, md_path_join(part->path, listing->folders.items[i]).text,
                 md_name_map_find(labels, listing->folders.items[i]));
}

// "train" is also a class of vehicles: folders are splits only if all are named so.
bool md_read_picture_folders(md_builder *builder, const md_layout *layout) {
  bool is_split =
      has_classes(builder, &layout->root) && layout->split_count == layout->root.listing.folders.count;
  const md_folder *parts = is_split ? layout->splits : &layout->root;
  size_t count = is_split ? layout->split_count : 1;
  bool labelled = false;
  for (size_t p = 0; p < count; p++) labelled |= has_classes(builder, &parts[p]);
  md_build_set_kind(builder, labelled ? MD_DATASET_CLASSES : MD_DATASET_IMAGES,
                    labelled ? MD_CALL_LABEL : MD_CALL_IMAGE, layout->root.path);
  md_name_map labels = {0};
  if (labelled) add_classes(builder, parts, count, &labels);
  for (size_t p = 0; p < count; p++) {
    if (!md_build_split(builder, parts[p].split)) continue;
    if (labelled) add_class_folders(builder, &parts[p], &labels);
    else add_pictures(builder, parts[p].path, 0);
  }
  return true;
}

// Roboflow puts "NAME_mask.png" beside each picture.
static bool is_mask_beside(const char *name) {
  size_t length = strlen(name), suffix = strlen("_mask.png");
  return length > suffix && md_is_one_of(name + length - suffix, "_mask.png");
}

static bool has_masks_beside(const md_folder *folder) {
  const md_names *files = &folder->listing.files;
  size_t masks = 0, pictures = 0;
  for (size_t i = 0; i < files->count; i++) {
    masks += is_mask_beside(files->items[i]);
    pictures += md_image_format_for_name(files->items[i]) != MD_IMAGE_UNKNOWN;
  }
  // Photographs of people in masks can have such names too, but not one for each of the others.
  return masks > 0 && 3 * masks > pictures && masks < pictures;
}

static bool has_masks(md_builder *builder, const md_folder *folder) {
  const md_names *folders = &folder->listing.folders;
  const char *masks = md_find_usual(builder, folder->path, folders, mask_folders);
  if (!masks || !md_find_usual(builder, folder->path, folders, MD_PICTURE_FOLDERS))
    return has_masks_beside(folder);
  md_names files = md_list_tree(builder, masks).files;
  return has_picture(builder, masks, &files);
}

static void pair_masks(md_builder *builder, const char *picture_folder, const char *mask_folder) {
  bool beside = strcmp(picture_folder, mask_folder) == 0;
  md_names pictures = md_list_pictures(builder, picture_folder);
  md_names masks = beside ? pictures : md_list_pictures(builder, mask_folder);
  md_name_map positions = {0}, used = {0};
  for (size_t i = 0; i < masks.count; i++)
    *md_name_map_at(&builder->scratch, &positions, md_path_key(masks.items[i]).text) = (int64_t)i;
  for (size_t i = 0; i < pictures.count; i++) {
    const char *name = pictures.items[i];
    if (beside && is_mask_beside(name)) continue;
    md_sample *sample = md_build_sample(builder, md_path_join(picture_folder, name).text, name);
    if (!sample) return;
    int64_t found = -1;
    for (const char *const *suffix = mask_suffixes + beside; *suffix && found < 0; suffix++)
      found = md_name_map_find(&positions, md_path_format("%s%s", md_path_key(name).text, *suffix).text);
    md_build_at(builder, sample->picture.path, builder->place.sample);
    if (found < 0) {
      md_build_error(builder, "missing masks", "has no mask in %s", mask_folder);
      continue;
    }
    sample->mask.path = md_build_keep(builder, md_path_join(mask_folder, masks.items[found]).text);
    *md_name_map_at(&builder->scratch, &used, masks.items[found]) = 1;
  }
  for (size_t i = 0; i < masks.count; i++) {
    if (md_name_map_find(&used, masks.items[i]) > 0 || (beside && !is_mask_beside(masks.items[i]))) continue;
    md_build_at(builder, md_arena_text(&builder->scratch, md_path_join(mask_folder, masks.items[i]).text),
                -1);
    md_build_warning(builder, "labels without a picture", "belongs to no picture in %s", picture_folder);
  }
}

static void add_masked_part(md_builder *builder, const md_folder *part) {
  const char *pictures = md_find_usual(builder, part->path, &part->listing.folders, MD_PICTURE_FOLDERS);
  const char *masks = md_find_usual(builder, part->path, &part->listing.folders, mask_folders);
  if (!pictures || !masks) pictures = masks = part->path;
  md_listing inner = md_list_folder(builder, pictures);
  bool is_split = !*part->split && inner.folders.count > 0 && !has_picture(builder, pictures, &inner.files);
  for (size_t i = 0; i < inner.folders.count; i++) is_split &= md_is_split_name(inner.folders.items[i]);
  if (!is_split && md_build_split(builder, part->split)) pair_masks(builder, pictures, masks);
  for (size_t i = 0; is_split && i < inner.folders.count; i++) {
    const char *split = inner.folders.items[i];
    if (md_build_split(builder, split))
      pair_masks(builder, md_path_join(pictures, split).text, md_path_join(masks, split).text);
  }
}

bool md_read_mask_folders(md_builder *builder, const md_layout *layout) {
  const md_folder *parts;
  size_t count = md_layout_select(builder, layout, has_masks, &parts);
  if (count == 0) return false;
  md_build_set_kind(builder, MD_DATASET_MASKS, MD_CALL_MASK, layout->root.path);
  md_read_class_list(builder, layout->root.path, &layout->root.listing, 0);
  for (size_t p = 0; p < count; p++) add_masked_part(builder, &parts[p]);
  return true;
}
