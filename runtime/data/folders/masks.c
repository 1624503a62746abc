// Pictures with a mask each.
#include "runtime/core/numbers.h"
#include "runtime/data/folders/folders.h"
#include "runtime/data/kinds/kinds.h"
#include "runtime/data/words.h"

#include <inttypes.h>
#include <string.h>

// "ISIC2018_Task1-2_Training_Input" gives "Training".
static md_path split_of(const md_shelf *shelf) {
  const md_site *split = shelf->site->split;
  if (!split) return md_path_format("%s", "");
  md_path word = md_path_split_word(split->name);
  bool is_wordy = !md_is_split_name(split->name) && md_has_word(split->name, MD_PICTURE_WORDS);
  return is_wordy && *word.text ? word : md_path_format("%s", split->name);
}

// MVTec has no masks for its pictures without a defect.
static bool is_flawless(const md_shelf *shelf, const md_mask_pairs *pairs) {
  if (shelf->paired > 0 || strcmp(shelf->site->name, "good") != 0) return false;
  for (size_t s = 0; s < pairs->shelf_count; s++)
    if (pairs->shelves[s].label_name && strcmp(pairs->shelves[s].label_name, "ground_truth") == 0)
      return true;
  return false;
}

static void add_shelf(md_builder *builder, const md_shelf *shelf, const md_mask_pairs *pairs) {
  bool is_blank = is_flawless(shelf, pairs);
  MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
    if (file->is_mask || file->is_left_out || file->original) continue;
    md_sample *sample =
        md_build_sample(builder, md_shelved_path(file).text, md_path_join(shelf->rest, file->name).text);
    if (!sample) return;
    md_build_at(builder, sample->picture.path, builder->place.sample);
    if (file->partner) sample->mask.path = md_build_keep(builder, md_shelved_path(file->partner).text);
    else if (!is_blank)
      md_build_error(
          builder, "missing masks", "has no mask%s",
          pairs->paired > 0
              ? ""
              : ", since none is named after a picture. Name them alike, or pair them in a Lua data set");
  }
}

static void report_rivals(md_builder *builder, const md_mask_pairs *pairs) {
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count)
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (!file->rival) continue;
      md_build_at_file(builder, md_shelved_path(file).text);
      md_build_layout_error(
          builder, "conflicting masks",
          "both %s and %s could be its mask. Choose with --masks, which takes a folder, the "
          "name of such folders, or the end of the masks' names",
          md_shelved_path(file->partner).text, md_shelved_path(file->rival).text);
      return;
    }
}

static void report_candidates(md_builder *builder, const md_mask_pairs *pairs) {
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count)
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (!file->candidates[0]) continue;
      md_build_at_file(builder, md_shelved_path(file).text);
      md_build_layout_error(
          builder, "conflicting masks",
          "could be the mask of both %s and %s. Choose a folder with --images, or give both "
          "pictures in a Lua data set",
          md_shelved_path(file->candidates[0]).text, md_shelved_path(file->candidates[1]).text);
      return;
    }
}

static void report_companions(md_builder *builder, const md_mask_pairs *pairs) {
  bool is_settled = md_is_settled(builder);
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count)
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (!file->original) continue;
      md_build_at_file(builder, md_shelved_path(file).text);
      md_build_layout_problem(builder, is_settled ? MD_WARNING : MD_ERROR, "other files not read",
                              "is named after %s and has no mask, so it and all like it %s",
                              file->original->name,
                              is_settled ? "are left out"
                                         : "would go unread. --kind masks leaves them out, and --masks takes "
                                           "the end of their names if they are the masks");
      return;
    }
}

static void report_spare_masks(md_builder *builder, const md_mask_pairs *pairs) {
  const md_shelved *left_out = NULL;
  const char *split = builder->options.split;
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count)
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (file->is_left_out && !left_out) left_out = file;
      if (!file->is_mask || file->is_left_out || file->partner || file->candidates[0]) continue;
      if ((split && shelf->role != md_split_role_of(split)) || (shelf->paired == 0 && pairs->paired > 0))
        continue;
      md_build_at_file(builder, md_shelved_path(file).text);
      md_build_warning(builder, "labels without a picture", "belongs to no picture");
    }
  if (!left_out || builder->options.masks) return;
  md_build_at_file(builder, md_shelved_path(left_out).text);
  md_build_layout_warning(
      builder, "annotation files not read",
      "is left unread, like all masks but those ending in _labelIds. --masks takes another "
      "ending, such as _labelTrainIds");
}

// The folder around both the pictures and their masks, if it is named like a class; or NULL. Those of
// patients and of videos have numbers in their names.
static const md_site *class_folder(const md_shelf *shelf) {
  const md_site *site = shelf->site;
  if (shelf->holds_masks || shelf->paired == 0 || !*shelf->rest || strpbrk(shelf->rest, "/0123456789"))
    return NULL;
  while (site->parent && strcmp(site->name, shelf->rest) != 0) site = site->parent;
  const md_site *outer = site->parent == site->split ? site->parent : site; // as in "train/benign"
  return site->parent && outer->top == outer ? site : NULL;
}

// Such folders may also be places or sources. Where the pictures are named after them, they are surely
// classes.
static void report_class_folders(md_builder *builder, const md_mask_pairs *pairs) {
  const md_site *first = NULL, *second = NULL;
  bool are_named_so = true;
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count) {
    const md_site *site = class_folder(shelf);
    if (!site) continue;
    if (!first) first = site;
    else if (!second && strcmp(site->name, first->name) != 0) second = site;
    are_named_so &= strcasestr(shelf->files[0].name, site->name) == shelf->files[0].name;
  }
  if (!second || md_is_settled(builder)) return;
  md_build_at_file(builder, first->path);
  md_build_layout_problem(builder, are_named_so ? MD_ERROR : MD_WARNING, "classes not read",
                          "%s a class, like %s, and is not read as one. Choose with --kind masks or --kind "
                          "classes, or give both `mask` and `label` in a Lua data set",
                          are_named_so ? "is" : "may be", second->name);
}

static void read_classes(md_builder *builder, const md_layout *layout, const md_data_survey *survey) {
  if (md_read_class_list(builder, layout->root.path, &layout->root.listing, 0)) return;
  for (size_t i = 1; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i];
    if (site->top == site && md_read_class_list(builder, site->path, &site->listing, 0)) return;
  }
}

bool md_read_mask_folders(md_builder *builder, const md_layout *layout) {
  const char *images = builder->options.images;
  md_mask_rule rule = layout->masks;
  md_data_survey own =
      md_take_survey(builder, layout->root.path, layout->is_near ? MD_SURVEY_ALL_NEAR : MD_SURVEY_ALL);
  md_data_survey elsewhere = images ? md_take_survey(builder, images, MD_SURVEY_ALL) : own;
  const md_data_survey *pictures = images ? &elsewhere : &own, *masks = &own;
  md_data_survey named = rule.folder ? md_take_survey(builder, rule.folder, MD_SURVEY_ALL) : own;
  if (rule.folder) masks = &named;
  if (builder->status != MD_OK) return true;
  md_mask_pairs pairs = md_pair_masks(builder, pictures, masks, rule);
  if (pairs.masks == 0) return false;
  md_build_set_shape(builder, MD_CALL_MASK, layout->root.path);
  read_classes(builder, layout, &own);
  md_names splits = {0};
  MD_EACH(const md_shelf, shelf, pairs.shelves, pairs.shelf_count) {
    md_build_input(builder, shelf->site->parent || images ? MD_INPUT_TREE : MD_INPUT_FOLDER,
                   shelf->site->path);
    if (shelf->site->top) md_build_input(builder, MD_INPUT_TREE, shelf->site->top->path);
    bool is_read =
        !shelf->holds_masks && (shelf->paired > 0 || pairs.paired == 0 || is_flawless(shelf, &pairs));
    if (is_read && !md_names_have(&splits, split_of(shelf).text))
      md_names_add(&builder->scratch, &splits, split_of(shelf).text);
  }
  if (rule.folder) md_build_input(builder, MD_INPUT_TREE, rule.folder);
  for (size_t s = 0; s < splits.count; s++) {
    if (!md_build_split(builder, splits.items[s])) continue;
    MD_EACH(const md_shelf, shelf, pairs.shelves, pairs.shelf_count)
      if (!shelf->holds_masks && strcmp(split_of(shelf).text, splits.items[s]) == 0 &&
          (shelf->paired > 0 || pairs.paired == 0 || is_flawless(shelf, &pairs)))
        add_shelf(builder, shelf, &pairs);
  }
  report_rivals(builder, &pairs);
  report_candidates(builder, &pairs);
  report_companions(builder, &pairs);
  report_spare_masks(builder, &pairs);
  report_class_folders(builder, &pairs);
  return true;
}
