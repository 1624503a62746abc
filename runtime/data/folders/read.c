// Data sets without annotation files: plain pictures, class folders, and folders of pictures and masks.
#include "runtime/data/folders/folders.h"

#include <string.h>

static const char mask_folders[] =
    "masks mask labels label annotations ann ann_dir gt segmentation segmentations";
static const char mask_suffixes[] = "_mask -mask _seg _label _gt";

static void warn_of_unread(md_builder *builder, const char *folder, const char *name, const char *kind,
                           const char *cause) {
  md_build_at_file(builder, md_path_join(folder, name).text);
  md_build_warning(builder, kind, "%s", cause);
}

// Warns if files look like annotations that no reader took, since the pictures then come without labels.
// Tells whether it warned.
static bool warn_of_annotations(md_builder *builder, const char *folder, const md_names *files) {
  for (size_t i = 0; i < files->count; i++) {
    const char *name = md_path_base(files->items[i]);
    if (!md_path_has_extension(name, "json xml txt csv") ||
        strncmp(name, "moondog", strlen("moondog")) == 0 || strncmp(name, "README", strlen("README")) == 0 ||
        strncmp(name, "LICENSE", strlen("LICENSE")) == 0)
      continue;
    warn_of_unread(builder, folder, files->items[i], "annotation files not read",
                   md_path_has_extension(name, "txt")
                       ? "is not read, nor any file like it: YOLO labels need a classes.txt beside the "
                         "pictures, or the folders images and labels"
                       : "is not read, nor any file like it: it is neither COCO nor VOC, or it lies neither "
                         "beside the pictures nor in a folder named annotations");
    return true;
  }
  return false;
}

// `warned` limits the warnings about annotation files to one, however many folders have them.
static void add_pictures(md_builder *builder, const char *folder, int64_t label, bool *warned) {
  md_names files = md_list_tree(builder, folder).files;
  *warned = *warned || warn_of_annotations(builder, folder, &files);
  md_names pictures = md_pick_pictures(builder, folder, files);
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
  return folders->count > 0 && !md_has_picture(builder, folder->path, &folder->listing.files);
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
  if (md_has_picture(builder, part->path, &listing->files)) {
    md_build_at(builder, part->path, -1);
    md_build_warning(builder, "pictures without a class",
                     "has pictures outside class folders; they are left out");
  }
  bool warned = warn_of_annotations(builder, part->path, &listing->files);
  for (size_t i = 0; i < listing->folders.count; i++)
    add_pictures(builder, md_path_join(part->path, listing->folders.items[i]).text,
                 md_name_map_find(labels, listing->folders.items[i]), &warned);
}

// "train" is also a class of vehicles: folders are splits if all are named so, or if several are, and those
// are the most or one of them has classes.
static bool has_splits(md_builder *builder, const md_layout *layout) {
  size_t count = layout->split_count, others = layout->root.listing.folders.count - count;
  bool is_clear = others == 0 || (count > 1 && count > others);
  for (size_t i = 0; i < count && count > 1; i++) is_clear |= has_classes(builder, &layout->splits[i]);
  return is_clear && has_classes(builder, &layout->root);
}

static void warn_of_other_folders(md_builder *builder, const md_layout *layout) {
  const md_names *folders = &layout->root.listing.folders;
  for (size_t i = 0, next = 0; i < folders->count; i++) {
    if (next < layout->split_count && strcmp(layout->splits[next].split, folders->items[i]) == 0) next++;
    else
      warn_of_unread(builder, layout->root.path, folders->items[i], "folders not read",
                     "is no split, as the other folders are, and is left out");
  }
}

void md_read_picture_folders(md_builder *builder, const md_layout *layout) {
  bool is_split = has_splits(builder, layout);
  if (is_split) warn_of_other_folders(builder, layout);
  if (is_split) warn_of_annotations(builder, layout->root.path, &layout->root.listing.files);
  const md_folder *parts = is_split ? layout->splits : &layout->root;
  size_t count = is_split ? layout->split_count : 1;
  bool labelled = false;
  for (size_t p = 0; p < count; p++) labelled |= has_classes(builder, &parts[p]);
  md_build_set_shape(builder, labelled ? MD_CALL_LABEL : MD_CALL_IMAGE, layout->root.path);
  md_name_map labels = {0};
  if (labelled) add_classes(builder, parts, count, &labels);
  for (size_t p = 0; p < count; p++) {
    if (!md_build_split(builder, parts[p].split)) continue;
    if (!labelled && parts[p].listing.folders.count > 1)
      warn_of_unread(builder, parts[p].path, "", "pictures without a class",
                     "has pictures beside its folders, so those are not taken for classes");
    if (labelled) add_class_folders(builder, &parts[p], &labels);
    else add_pictures(builder, parts[p].path, 0, &(bool){false});
  }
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
  const char *masks = md_find_subfolder(builder, folder, mask_folders);
  if (!masks || !md_find_subfolder(builder, folder, MD_PICTURE_FOLDERS)) return has_masks_beside(folder);
  md_names files = md_list_tree(builder, masks).files;
  return md_has_picture(builder, masks, &files);
}

// Moves the masks that lie beside the pictures out of their list.
static md_names take_masks(md_builder *builder, md_names *pictures) {
  md_names all = *pictures, masks = {md_arena_alloc(&builder->scratch, all.count * sizeof *all.items)};
  pictures->count = 0;
  for (size_t i = 0; i < all.count && builder->status == MD_OK; i++) {
    if (is_mask_beside(all.items[i])) masks.items[masks.count++] = all.items[i];
    else pictures->items[pictures->count++] = all.items[i];
  }
  return masks;
}

static void pair_masks(md_builder *builder, const char *picture_folder, const char *mask_folder) {
  md_names pictures = md_list_pictures(builder, picture_folder);
  md_names masks = strcmp(picture_folder, mask_folder) == 0 ? take_masks(builder, &pictures)
                                                            : md_list_pictures(builder, mask_folder);
  md_pairing pairing;
  if (!md_pair_files(builder, &pictures, &masks, mask_suffixes, &pairing)) return;
  for (size_t i = 0; i < pictures.count; i++) {
    const char *name = pictures.items[i];
    md_sample *sample = md_build_sample(builder, md_path_join(picture_folder, name).text, name);
    if (!sample) return;
    int64_t mask = pairing.file_of[i];
    md_build_at(builder, sample->picture.path, builder->place.sample);
    if (mask < 0) md_build_error(builder, "missing masks", "has no mask in %s", mask_folder);
    else sample->mask.path = md_build_keep(builder, md_path_join(mask_folder, masks.items[mask]).text);
  }
  for (size_t i = 0; i < masks.count; i++) {
    if (pairing.taken[i]) continue;
    md_build_at_file(builder, md_path_join(mask_folder, masks.items[i]).text);
    md_build_warning(builder, "labels without a picture", "belongs to no picture in %s", picture_folder);
  }
}

static void add_masked_part(md_builder *builder, const md_folder *part) {
  const char *pictures = md_find_subfolder(builder, part, MD_PICTURE_FOLDERS);
  const char *masks = md_find_subfolder(builder, part, mask_folders);
  if (!pictures || !masks) pictures = masks = part->path;
  md_listing inner = md_list_folder(builder, pictures);
  bool is_split =
      !*part->split && inner.folders.count > 0 && !md_has_picture(builder, pictures, &inner.files);
  is_split &= md_pick_splits(builder, pictures, &inner.folders).count == inner.folders.count;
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
  md_build_set_shape(builder, MD_CALL_MASK, layout->root.path);
  if (!md_read_class_list(builder, layout->root.path, &layout->root.listing, 0))
    md_read_class_list(builder, parts->path, &parts->listing, 0);
  for (size_t p = 0; p < count; p++) add_masked_part(builder, &parts[p]);
  return true;
}
