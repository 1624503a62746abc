// Hands a path to the reader of its kind.
#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/class_masks.h"
#include "runtime/data/format.h"
#include "runtime/data/kinds/kinds.h"
#include "runtime/data/kinds/split_lists.h"
#include "runtime/data/records/records.h"
#include "runtime/data/subsets.h"
#include "runtime/data/words.h"

#include <string.h>

enum { MOST_LEVELS_UP = 3 };

static void read_picture(md_builder *builder, const char *path) {
  md_build_set_shape(builder, MD_CALL_IMAGE, md_path_parent(path).text);
  if (md_build_split(builder, "")) md_build_sample(builder, path, md_path_base(path));
}

static void refuse_layout(md_builder *builder, const md_verdict *verdict) {
  const char *title = md_kind_title(verdict->kind), *masks = builder->options.masks;
  md_build_at(builder, verdict->path, -1);
  if (masks) md_build_fail(builder, "has no masks in a folder %s, or with names that end so", masks);
  else if (builder->options.kind) md_build_fail(builder, "has no %s in a layout that is known", title);
  else
    md_build_fail(builder, "is not one data set, though %s. Name the folder of one, or give --images",
                  verdict->reason);
}

static void read_as(md_builder *builder, const md_verdict *verdict, bool is_near) {
  if (!verdict->kind) return;
  md_dataset *dataset = builder->dataset;
  const md_format *const *format = md_formats;
  while (*format && strcmp((*format)->name, verdict->kind) != 0) format++;
  md_build_at(builder, verdict->path, -1);
  dataset->facts.reason = md_build_keep(builder, verdict->reason);
  if (!*format || !((*format)->read_folder || (*format)->read_file)) {
    md_read_script(builder, verdict->kind, verdict->path);
    return;
  }
  dataset->format = *format;
  dataset->facts.kind = (*format)->name;
  if (verdict->survey.site_count > 0) {
    bool is_surveyed = strcmp(verdict->path, verdict->survey.sites[0]->path) == 0 &&
                       !md_is_one_of(verdict->kind, "images classes");
    md_layout layout = md_lay_out(builder, verdict->path, is_surveyed ? &verdict->survey : NULL);
    layout.masks = verdict->masks.rule;
    layout.is_near = is_near;
    layout.has_masks = verdict->masks.kind && strcmp(verdict->masks.kind, "masks") == 0;
    if (builder->status == MD_OK && !(*format)->read_folder(builder, &layout))
      refuse_layout(builder, verdict);
  } else if (*format == &md_images_format) {
    read_picture(builder, verdict->path);
  } else if ((*format)->read_file) {
    (*format)->read_file(builder, verdict->path);
  } else {
    md_build_fail(builder, "is a file, and %s are read from a folder", md_kind_title(verdict->kind));
  }
}

// ---- A folder within a data set, such as "train/images", stands for its share of the whole.

static bool is_part(md_builder *builder, const char *folder) {
  return md_is_one_of(md_path_folder_name(folder).text, MD_PICTURE_WORDS) ||
         md_is_split_folder(builder, folder);
}

static bool has_labels(const md_dataset *dataset) {
  bool found = dataset->object_count > 0;
  for (int64_t i = 0; i < dataset->facts.length; i++) found |= dataset->samples[i].mask.path != NULL;
  found |= md_has_fields(dataset);
  for (int64_t i = 0; i < dataset->facts.problem_count; i++)
    found |= dataset->facts.problems[i].severity == MD_ERROR && dataset->facts.problems[i].sample >= 0;
  return found || (dataset->facts.shape == MD_CALL_LABEL && dataset->facts.length > 0);
}

// What is wrong elsewhere is of no concern, unless it casts doubt on the labels.
static void keep_problems_within(md_dataset_facts *facts, const char *folder, bool is_whole) {
  int64_t kept = 0;
  MD_EACH(const md_problem, problem, facts->problems, facts->problem_count) {
    bool is_of_pictures =
        strcmp(problem->kind, "folders not read") == 0 || strcmp(problem->kind, MD_UNREAD_SPLITS) == 0;
    bool is_within = strncmp(problem->message, folder, strlen(folder)) == 0 &&
                     strchr("/:", problem->message[strlen(folder)]);
    if (problem->sample >= 0 || is_within || (problem->is_of_layout ? !is_of_pictures : is_whole))
      facts->problems[kept++] = *problem;
  }
  facts->problem_count = kept;
}

// Any table that mentions picture files is a finding, and the folder around "photos" may be a home folder.
static bool has_table_about(md_builder *builder, const md_data_survey *whole, const char *folder) {
  md_data_survey own = md_take_survey(builder, folder, MD_SURVEY_ALL);
  MD_EACH(const md_finding, finding, whole->findings, whole->finding_count)
    if (strcmp(finding->kind, "table") == 0 && md_table_names_pictures(builder, finding->path, &own))
      return true;
  return builder->status != MD_OK;
}

// `own_kind` is what the folder is by itself. False if the whole tells nothing more of it.
static bool read_share(md_builder *builder, const char *whole, const char *folder, const char *own_kind) {
  md_dataset *dataset = builder->dataset;
  bool is_bare = md_is_one_of(own_kind, "images classes");
  md_verdict verdict = md_tell_kind(builder, whole, MD_SURVEY_NEAR);
  if (!verdict.kind || md_is_one_of(verdict.kind, "images classes webdataset")) return false;
  if (!is_bare && strcmp(verdict.kind, own_kind) != 0) return false;
  if (strcmp(verdict.kind, "table") == 0 && !has_table_about(builder, &verdict.survey, folder)) return false;
  read_as(builder, &verdict, true);
  if (builder->status != MD_OK) return is_bare;
  md_report_unread(builder, &verdict, false);
  int64_t length = dataset->facts.length;
  builder->drops_class_masks = !md_are_masks_binary(builder, &(bool){false});
  md_keep_within(builder, folder);
  keep_problems_within(&dataset->facts, folder, dataset->facts.length == length);
  if (!is_bare && dataset->facts.split_count == 1)
    dataset->splits[0] = (md_dataset_split){"", .length = dataset->facts.length, .file = "", .extra = ""};
  dataset->facts.has_outside_labels = strcmp(own_kind, "images") == 0;
  return is_bare ? has_labels(dataset) : dataset->facts.length > 0;
}

static bool is_stopped(const md_builder *builder) {
  return builder->status == MD_ERROR_MEMORY || builder->status == MD_ERROR_INTERRUPTED;
}

// The builder is as new if it gives false.
static bool read_from_above(md_builder *builder, const char *folder) {
  md_dataset_options options = builder->options, unsplit = options;
  if (options.kind || options.masks || options.images || !md_is_folder(folder) || !is_part(builder, folder))
    return false;
  const char *own_kind = md_tell_kind(builder, folder, MD_SURVEY_SAMPLE).kind;
  if (!own_kind) return true;
  md_path above[MOST_LEVELS_UP] = {md_path_parent(folder)};
  int count = 1;
  for (; count < MOST_LEVELS_UP && is_part(builder, above[count - 1].text); count++)
    above[count] = md_path_parent(above[count - 1].text);
  unsplit.split = NULL;
  // COCO's files name their own classes.
  while (count-- > 0 && !md_is_one_of(own_kind, "coco webdataset") && !is_stopped(builder)) {
    md_build_restart(builder, unsplit);
    if (!read_share(builder, above[count].text, folder, own_kind)) continue;
    if (builder->status == MD_ERROR_FORMAT)
      md_set_message(builder->context, "%s",
                     md_path_format("%s. That lies beside %s; --kind %s reads only what is in it",
                                    builder->context->message, folder, own_kind)
                         .text);
    if (options.split) md_keep_split(builder, options.split);
    return true;
  }
  if (is_stopped(builder)) return true;
  md_build_restart(builder, options);
  return false;
}

// A data.yaml that is named says what to read, but a split that it has forgotten is still worth a word.
static void report_unlisted(md_builder *builder, md_verdict verdict) {
  if (builder->status != MD_OK || !md_is_one_of(md_path_base(verdict.path), "data.yaml data.yml")) return;
  verdict.survey = md_take_survey(builder, md_path_parent(verdict.path).text, MD_SURVEY_NEAR);
  md_report_unread(builder, &verdict, true);
}

static void read_own(md_builder *builder, const char *path) {
  const char *images = builder->options.images;
  if (images && !md_is_folder(images)) {
    md_path inside = md_path_join(md_is_folder(path) ? path : md_path_parent(path).text, images);
    if (!md_is_folder(inside.text))
      md_build_fail(builder, "the folder of pictures, %s, does not exist", images);
    builder->options.images = md_arena_text(&builder->scratch, inside.text);
  }
  md_verdict verdict = md_tell_kind(builder, path, MD_SURVEY_SAMPLE);
  md_names lists = md_find_split_lists(builder, &verdict);
  const char *split = builder->options.split;
  if (lists.count > 0) builder->options.split = NULL;
  read_as(builder, &verdict, false);
  md_report_unread(builder, &verdict, md_is_settled(builder));
  if (lists.count > 0) md_split_by_lists(builder, &lists);
  if (lists.count > 0 && split) md_keep_split(builder, split);
  if (verdict.survey.site_count == 0) report_unlisted(builder, verdict);
  builder->options.images = images;
}

void md_read_path(md_builder *builder, const char *given) {
  md_path path = md_path_format("%s", given);
  for (size_t length = strlen(path.text); length > 1 && path.text[length - 1] == '/';)
    path.text[--length] = '\0';
  // Only a range of shards names no file or folder.
  if (md_os_facts(path.text).kind == MD_PATH_MISSING && !strchr(md_path_base(path.text), '{'))
    md_build_check(builder, md_fail_system(builder->context, "read", path.text));
  if (builder->status == MD_OK && !read_from_above(builder, path.text)) {
    md_build_at_file(builder, path.text);
    read_own(builder, builder->place.file);
  }
  const md_dataset *dataset = builder->dataset;
  md_build_at_file(builder, path.text);
  bool is_empty = dataset->facts.length == 0 && dataset->other_splits.count == 0;
  if (builder->status == MD_OK && is_empty && !dataset->format->may_be_empty)
    md_build_fail(builder, "has no pictures%s%s", dataset->facts.problem_count ? ": " : "",
                  dataset->facts.problem_count ? dataset->facts.problems[0].message : "");
}
