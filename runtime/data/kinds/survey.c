#include "runtime/data/kinds/survey.h"

#include "runtime/core/numbers.h"
#include "runtime/data/splits.h"

#include <string.h>

enum { MANY_FOLDERS = 64, SAMPLED_FOLDERS = 8, MOST_LEVELS = 8, MOST_FILES_OPENED = 32 };

// Whether `moondog run` wrote the folder, or is writing it.
static bool is_run_output(const char *folder) {
  md_os_listing entry;
  if (!md_os_listing_open(folder, &entry)) return false;
  bool found = false;
  while (!found && md_os_listing_next(&entry))
    found = strncmp(entry.name, "moondog-manifest", 16) == 0 || strncmp(entry.name, ".moondog-", 9) == 0;
  md_os_listing_close(&entry);
  return found;
}

// "train" is also a vehicle, among many that are no splits.
static bool has_split_folders(const md_names *folders) {
  size_t count = 0;
  for (size_t i = 0; i < folders->count; i++)
    count += md_split_role_of(folders->items[i]) != MD_SPLIT_UNKNOWN;
  return count > 1 || (count == 1 && folders->count <= 2);
}

static bool is_visited(const md_site *site, size_t position, const char *path, md_survey_reach reach) {
  const md_names *folders = &site->listing.folders;
  const char *name = folders->items[position];
  bool is_sampled = reach < MD_SURVEY_SAMPLE || folders->count <= MANY_FOLDERS || position < SAMPLED_FOLDERS;
  if ((reach == MD_SURVEY_NEAR || reach == MD_SURVEY_ALL_NEAR) && !site->parent) is_sampled = false;
  if (!is_sampled && !md_names_part(name)) return false;
  md_path_facts facts = md_os_facts(path);
  int level = 0;
  for (const md_site *above = site; above; above = above->parent, level++)
    if (md_os_same_file(md_os_facts(above->path), facts)) return false;
  if (reach >= MD_SURVEY_SAMPLE && level > MOST_LEVELS) return false;
  return site->parent || folders->count == 1 || md_is_split_name(name) || !is_run_output(path);
}

static size_t visit(md_builder *builder, md_data_survey *survey, md_site given, md_survey_reach reach) {
  md_site *site = md_arena_copy(&builder->scratch, &given, sizeof given);
  if (!site) return 0;
  MD_APPEND(&builder->scratch, survey->sites, survey->site_count, site);
  if (site->parent) site->top = site->parent->top ? site->parent->top : site;
  if (site->parent && !site->split && md_split_role_of(site->name) != MD_SPLIT_UNKNOWN &&
      has_split_folders(&site->parent->listing.folders))
    site->split = site;
  site->listing = md_peek_folder(builder, site->path);
  const md_names candidates = md_without_maps(builder, site->listing.files);
  const md_names *files = &candidates, *folders = &site->listing.folders;
  if (files->count < site->listing.files.count) {
    size_t first = 0;
    while (first < files->count && files->items[first] == site->listing.files.items[first]) first++;
    site->map = site->listing.files.items[first];
  }
  md_image_format (*format_for_name)(const char *) =
      md_has_picture_arrays(builder, site->path, files) ? md_file_format_for_name : md_image_format_for_name;
  for (size_t i = 0; i < files->count; i++)
    if (format_for_name(files->items[i]) != MD_IMAGE_UNKNOWN)
      MD_APPEND(&builder->scratch, site->pictures.items, site->pictures.count, files->items[i]);
  site->pictures_below = site->pictures.count;
  for (size_t i = 0; i < folders->count && md_build_goes_on(builder); i++) {
    const char *path = md_arena_text(&builder->scratch, md_path_join(site->path, folders->items[i]).text);
    if (is_visited(site, i, path, reach))
      site->pictures_below +=
          visit(builder, survey, (md_site){path, folders->items[i], site, .split = site->split}, reach);
  }
  return site->pictures_below;
}

static bool is_for_one_picture(const char *kind) {
  return !md_is_one_of(kind, "coco coco-panoptic table hugging-face cvat label-studio " MD_YOLO_CONFIG);
}

static void look_into(md_builder *builder, md_data_survey *survey, md_site *site, const char *extensions,
                      md_name_map *stems) {
  const char *last = "";
  for (size_t i = 0, opened = 0; i < site->listing.files.count && md_build_goes_on(builder); i++) {
    const char *name = site->listing.files.items[i];
    if (*extensions ? !md_path_has_extension(name, extensions) : *md_path_extension(name)) continue;
    bool stands_out = strstr(name, "annot") || strstr(name, "instances") || strstr(name, "coco");
    if (opened >= (stands_out ? 2 : 1) * (size_t)MOST_FILES_OPENED) continue;
    md_path path = md_path_join(site->path, name);
    if (md_os_facts(path.text).size == 0 && !stands_out && !md_is_one_of(name, "data.yaml data.yml"))
      continue;
    opened++;
    const char *kind = md_tell_contents(builder, path.text, survey, stems);
    if (!kind) continue;
    if (strcmp(kind, last) == 0 && is_for_one_picture(kind)) {
      opened += MOST_FILES_OPENED / 4;
      continue;
    }
    md_finding finding = {last = kind, md_arena_text(&builder->scratch, path.text), site};
    MD_APPEND(&builder->scratch, survey->findings, survey->finding_count, finding);
    for (const md_site *above = site; above; above = above->parent) ((md_site *)above)->has_findings = true;
  }
}

md_data_survey md_take_survey(md_builder *builder, const char *path, md_survey_reach reach) {
  static const char *const extensions[] = {
      "yaml yml", "json", "jsonl", "xml", "csv tsv", "data", "txt", "mat xls xlsx geojson pts flo pfm", ""};
  md_data_survey survey = {0};
  md_name_map stems = {0};
  visit(builder, &survey, (md_site){md_arena_text(&builder->scratch, path), ""}, reach);
  for (size_t i = 0; i < survey.site_count && reach >= MD_SURVEY_SAMPLE; i++) {
    md_site *site = survey.sites[i];
    for (size_t e = 0; e < MD_COUNT(extensions) && site->pictures.count < site->listing.files.count; e++)
      look_into(builder, &survey, site, extensions[e], &stems);
  }
  return survey;
}

const md_finding *md_first_finding(const md_data_survey *survey, const char *kind) {
  for (size_t i = 0; i < survey->finding_count; i++)
    if (strcmp(survey->findings[i].kind, kind) == 0) return &survey->findings[i];
  return NULL;
}
