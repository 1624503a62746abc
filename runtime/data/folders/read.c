// Plain pictures, and class folders.
#include "runtime/core/numbers.h"
#include "runtime/data/folders/folders.h"
#include "runtime/data/kinds/mask_pairs.h"

#include <string.h>

enum { MOST_PARTS = 6 }; // among more folders, a few names like those of splits are chance

// Captions and metadata are no annotations, but the results will be without them. Tells whether it warned.
static bool warn_of_sidecars(md_builder *builder, const char *folder, const md_names *files) {
  for (size_t i = 0; i < files->count; i++) {
    const char *name = files->items[i];
    if (!md_path_has_extension(name, "json xml txt")) continue;
    const char *neighbour = i > 0 ? files->items[i - 1] : i + 1 < files->count ? files->items[i + 1] : "";
    if (strcmp(md_path_key(name).text, md_path_key(neighbour).text) != 0 && i + 1 < files->count)
      neighbour = files->items[i + 1];
    if (strcmp(md_path_key(name).text, md_path_key(neighbour).text) != 0 ||
        md_image_format_for_name(neighbour) == MD_IMAGE_UNKNOWN)
      continue;
    md_build_at_file(builder, md_path_join(folder, name).text);
    md_build_warning(builder, "other files not read", "is not read, nor any file like it beside a picture");
    return true;
  }
  return false;
}

// `warned` limits the warnings about such files to one, however many folders have them.
static void add_pictures(md_builder *builder, const char *folder, int64_t label, bool *warned) {
  md_names files = md_list_tree(builder, folder).files;
  *warned = *warned || warn_of_sidecars(builder, folder, &files);
  md_names pictures = md_pick_pictures(builder, folder, files);
  for (size_t i = 0; i < pictures.count; i++) {
    md_sample *sample =
        md_build_sample(builder, md_path_join(folder, pictures.items[i]).text, pictures.items[i]);
    if (sample) sample->label = label;
  }
}

// A class folder that has masks for its own pictures, of which only the pictures are wanted. False if it has
// none.
static bool add_masked_pictures(md_builder *builder, const char *folder, int64_t label, bool *warned) {
  md_data_survey survey = md_take_survey(builder, folder, MD_SURVEY_ALL);
  md_mask_pairs pairs = md_pair_masks(builder, &survey, &survey, (md_mask_rule){0});
  if (pairs.paired == 0) return false;
  MD_EACH(const md_shelf, shelf, pairs.shelves, pairs.shelf_count) {
    md_build_input(builder, MD_INPUT_TREE, shelf->site->path);
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      md_path path = md_shelved_path(file);
      if (!file->is_mask) {
        md_sample *sample = md_build_sample(builder, path.text, md_path_join(shelf->rest, file->name).text);
        if (sample) sample->label = label;
      } else if (!shelf->holds_masks && !*warned) { // whole folders are reported as unread
        md_build_at_file(builder, path.text);
        md_build_layout_warning(builder, "annotation files not read", "is left unread, like all masks");
        *warned = true;
      }
    }
  }
  return true;
}

// "images" is no class by itself, nor beside "annotations".
static bool has_class_folders(const md_folder *folder) {
  const md_names *folders = &folder->listing.folders;
  size_t of_pictures = 0, of_labels = 0;
  for (size_t i = 0; i < folders->count; i++) {
    of_pictures += md_is_one_of(folders->items[i], MD_PICTURE_FOLDERS " jpg");
    of_labels += md_is_one_of(folders->items[i], "annotations labels");
  }
  return folders->count > 0 && (of_pictures != 1 || of_pictures + of_labels < folders->count);
}

static bool has_classes(md_builder *builder, const md_folder *folder) {
  return has_class_folders(folder) && !md_has_picture(builder, folder->path, &folder->listing.files);
}

static md_names folders_of_split(md_builder *builder, const char *path) {
  md_names folders = md_peek_folder(builder, path).folders;
  bool is_nested = folders.count == 1 && strcmp(folders.items[0], md_path_base(path)) == 0;
  return is_nested ? md_peek_folder(builder, md_path_join(path, folders.items[0]).text).folders : folders;
}

// A split that is named by its own path still numbers its classes as the others do, unless they share none.
static void add_names_beside(md_builder *builder, const md_folder *own, md_names *names) {
  md_path path = md_path_format("%s", own->path), name = md_path_folder_name(path.text);
  if (strcmp(md_path_folder_name(md_path_parent(path.text).text).text, name.text) == 0)
    path = md_path_parent(path.text);
  if (!md_is_split_folder(builder, path.text)) return;
  md_path parent = md_path_parent(path.text);
  md_names beside = md_peek_folder(builder, parent.text).folders,
           splits = md_pick_splits(builder, parent.text, &beside);
  md_name_map known = {0};
  for (size_t i = 0; i < names->count; i++) *md_name_map_at(&builder->scratch, &known, names->items[i]) = 1;
  for (size_t s = 0; s < splits.count; s++) {
    md_names classes = folders_of_split(builder, md_path_join(parent.text, splits.items[s]).text);
    bool shares = false;
    for (size_t i = 0; i < classes.count; i++) shares |= md_name_map_find(&known, classes.items[i]) > 0;
    for (size_t i = 0; shares && i < classes.count; i++)
      md_names_add(&builder->scratch, names, classes.items[i]);
  }
}

// The list lies beside the class folders, or beside the splits that hold them.
static void add_empty_classes(md_builder *builder, const md_folder *part, md_names *names) {
  bool is_split = *part->split || md_is_split_name(md_path_base(part->path));
  md_path path = md_path_join(part->path, MD_EMPTY_CLASSES);
  if (is_split && !md_is_file(path.text))
    path = md_path_join(md_path_parent(part->path).text, MD_EMPTY_CLASSES);
  if (!md_is_file(path.text)) return;
  for (md_span rest = md_build_load_text(builder, path.text), line; md_span_next_line(&rest, &line);)
    if (line.length > 0)
      md_names_add(&builder->scratch, names, md_arena_text_n(&builder->scratch, line.text, line.length));
}

// Classes are numbered by name over all splits, as by torchvision's ImageFolder, so an empty folder counts.
static void add_classes(md_builder *builder, const md_folder *parts, size_t count, md_name_map *labels) {
  md_names names = {0};
  for (size_t p = 0; p < count; p++)
    for (size_t i = 0; i < parts[p].listing.folders.count && has_class_folders(&parts[p]); i++)
      md_names_add(&builder->scratch, &names, parts[p].listing.folders.items[i]);
  if (count == 1 && !*parts->split) add_names_beside(builder, parts, &names);
  if (names.count > 0) add_empty_classes(builder, parts, &names);
  md_names_sort(&names);
  for (size_t i = 0; i < names.count; i++) {
    int64_t *label = md_name_map_at(&builder->scratch, labels, names.items[i]);
    if (*label >= 0) continue;
    *label = builder->dataset->facts.class_count;
    md_build_class(builder, *label, names.items[i]);
  }
}

static void add_class_folders(md_builder *builder, const md_folder *part, const md_name_map *labels,
                              bool has_masks) {
  const md_listing *listing = &part->listing;
  if (!*part->split && md_has_picture(builder, part->path, &listing->files)) {
    md_build_at(builder, part->path, -1);
    md_build_warning(builder, "pictures without a class",
                     "has pictures outside class folders; they are left out");
  }
  bool warned = false;
  for (size_t i = 0; i < listing->folders.count; i++) {
    md_path folder = md_path_join(part->path, listing->folders.items[i]);
    int64_t label = md_name_map_find(labels, listing->folders.items[i]);
    if (!has_masks || !add_masked_pictures(builder, folder.text, label, &warned))
      add_pictures(builder, folder.text, label, &warned);
  }
}

// From a picture's name to its label, by the lines of a split's text files that start with a picture and the
// name of a class folder, as Tiny ImageNet's val_annotations.txt does.
static md_name_map read_listed_labels(md_builder *builder, const md_folder *part, const md_name_map *labels) {
  md_name_map listed = {0};
  for (size_t i = 0; i < part->listing.files.count; i++) {
    const char *file = part->listing.files.items[i];
    if (!md_path_has_extension(file, "txt") || !md_names_part(file)) continue;
    md_span rest = md_build_load_text(builder, md_path_join(part->path, file).text);
    for (md_span line, name, class; md_span_next_line(&rest, &line);) {
      if (line.length > MD_PATH_MAX || !md_span_next_word(&line, &name) || !md_span_next_word(&line, &class))
        continue;
      md_path picture = md_path_format("%.*s", (int)name.length, name.text);
      int64_t label = md_name_map_find(labels, md_path_format("%.*s", (int)class.length, class.text).text);
      if (label >= 0 && md_image_format_for_name(picture.text) != MD_IMAGE_UNKNOWN)
        *md_name_map_at(&builder->scratch, &listed, md_path_base(picture.text)) = label;
    }
  }
  return listed;
}

static void add_listed_pictures(md_builder *builder, const md_folder *part, const md_name_map *labels) {
  md_name_map listed = read_listed_labels(builder, part, labels);
  if (listed.count == 0 || !md_build_split(builder, part->split)) return;
  md_names pictures = md_list_pictures(builder, part->path);
  for (size_t i = 0; i < pictures.count; i++) {
    const char *name = md_path_base(pictures.items[i]);
    md_sample *sample = md_build_sample(builder, md_path_join(part->path, pictures.items[i]).text, name);
    if (!sample) return;
    int64_t label = md_name_map_find(&listed, name);
    sample->label = label < 0 ? 0 : label;
    md_build_at(builder, sample->picture.path, builder->place.sample);
    if (label < 0)
      md_build_error(builder, "unknown classes", "is not listed with the name of a class folder");
  }
}

// "train" is also a class of vehicles: folders are splits if all are named so, or if several are, and those
// are the most or one of them has classes.
static bool has_splits(md_builder *builder, const md_layout *layout) {
  size_t count = layout->split_count, others = layout->root.listing.folders.count - count;
  bool is_clear = others == 0 || (count > 1 && count > others);
  for (size_t i = 0; i < count && count > 1; i++) is_clear |= has_classes(builder, &layout->splits[i]);
  return is_clear && has_classes(builder, &layout->root);
}

// The splits, or else the root. Gives their number.
static size_t select_parts(md_builder *builder, const md_layout *layout, const md_folder **out) {
  bool is_split = has_splits(builder, layout);
  *out = is_split ? layout->splits : &layout->root;
  return is_split ? layout->split_count : 1;
}

const char *md_find_class_folders(md_builder *builder, const md_layout *layout) {
  const md_folder *parts;
  for (size_t p = 0, count = select_parts(builder, layout, &parts); p < count; p++)
    if (has_classes(builder, &parts[p])) return parts[p].path;
  return NULL;
}

// The parts of a data set are no classes: "bounding_box_train" and "bounding_box_test" beside "query", or
// "eval15", which has only folders, beside "our485".
static void doubt_classes(md_builder *builder, const md_folder *part) {
  const md_names *folders = &part->listing.folders;
  if (builder->options.kind || folders->count < 2 || folders->count > MOST_PARTS) return;
  md_names splits = md_pick_splits(builder, part->path, folders);
  const char *doubtful = splits.count > 1 ? splits.items[0] : NULL;
  for (size_t i = 0; i < folders->count && !doubtful; i++) {
    md_split_name name = md_read_split_name(folders->items[i]);
    if (!name.may_be_split || *name.rest.text || !md_is_held_out(md_split_role_of(folders->items[i])))
      continue;
    md_listing inside = md_peek_folder(builder, md_path_join(part->path, folders->items[i]).text);
    if (inside.files.count == 0 && inside.folders.count > 0) doubtful = folders->items[i];
  }
  if (!doubtful) return;
  md_build_at_file(builder, md_path_join(part->path, doubtful).text);
  md_build_layout_error(
      builder, "splits taken for classes",
      "is named like a split, and would be a class. Name one of these folders, or describe them "
      "in a Lua data set. --kind classes takes them for classes");
}

bool md_read_class_folders(md_builder *builder, const md_layout *layout) {
  const md_folder *parts;
  size_t count = select_parts(builder, layout, &parts);
  md_name_map labels = {0};
  add_classes(builder, parts, count, &labels);
  if (labels.count == 0) return false;
  md_build_set_shape(builder, MD_CALL_LABEL, layout->root.path);
  for (size_t p = 0; p < count; p++)
    if (!has_class_folders(&parts[p])) add_listed_pictures(builder, &parts[p], &labels);
    else if (md_build_split(builder, parts[p].split))
      add_class_folders(builder, &parts[p], &labels, layout->has_masks);
  for (size_t p = 0; p < count; p++) doubt_classes(builder, &parts[p]);
  return true;
}

// A few pictures beside folders that hold most may be only a cover, and the folders classes after all.
static void doubt_plainness(md_builder *builder, const md_folder *part, int64_t pictures) {
  int64_t loose = 0;
  for (size_t i = 0; i < part->listing.files.count; i++)
    loose += md_image_format_for_name(part->listing.files.items[i]) != MD_IMAGE_UNKNOWN;
  if (builder->options.kind || part->listing.folders.count < 2 || loose == 0 || loose == pictures) return;
  md_build_at(builder, part->path, -1);
  md_build_layout_problem(builder, 2 * loose < pictures ? MD_ERROR : MD_WARNING, "pictures without a class",
                          "has pictures beside its folders, so those are not taken for classes. Choose with "
                          "--kind classes or --kind images");
}

bool md_read_plain_folders(md_builder *builder, const md_layout *layout) {
  const md_folder *parts;
  size_t count = select_parts(builder, layout, &parts);
  md_build_set_shape(builder, MD_CALL_IMAGE, layout->root.path);
  for (size_t p = 0; p < count; p++) {
    if (!md_build_split(builder, parts[p].split)) continue;
    int64_t before = builder->dataset->facts.length;
    add_pictures(builder, parts[p].path, 0, &(bool){false});
    doubt_plainness(builder, &parts[p], builder->dataset->facts.length - before);
  }
  return true;
}
