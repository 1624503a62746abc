// Whatever the reader has passed over. It stops runs and loaders, unless the user has chosen what to read, or
// it is the usual surplus of a standard download.
#include "runtime/core/numbers.h"
#include "runtime/data/kinds/kinds.h"
#include "runtime/data/words.h"

#include <inttypes.h>
#include <string.h>

typedef struct audit {
  md_builder *builder;
  const md_verdict *verdict;
  const char *kind;
  bool is_settled;
  md_name_map used; // see key_of
} audit;

// A folder under any of its names, and the extension of the files that were read in it: "" for pictures.
static md_path key_of(const char *folder, const char *extension) {
  md_path_facts facts = md_os_facts(folder);
  return md_path_format("%" PRIx64 " %" PRIx64 " %s", facts.identity[0], facts.identity[1], extension);
}

// `last` spares the disk a visit for each file of one folder.
static void note_use(audit *a, const char *file, const char *extension, const char **last) {
  if (!file) return;
  size_t length = (size_t)(md_path_base(file) - file);
  if (*last && md_path_base(*last) == *last + length && strncmp(*last, file, length) == 0 &&
      (!*extension || strcmp(md_path_extension(*last), extension) == 0))
    return;
  *last = file;
  *md_name_map_at(&a->builder->scratch, &a->used, key_of(md_path_parent(file).text, extension).text) = 1;
}

static void note_uses(audit *a) {
  const md_dataset *dataset = a->builder->dataset;
  const char *last[5] = {0};
  MD_EACH(const md_sample, sample, dataset->samples, dataset->facts.length) {
    note_use(a, sample->picture.path, "", &last[0]);
    note_use(a, sample->mask.path, "", &last[1]);
    note_use(a, sample->instances, "", &last[2]);
  }
  const md_names *files = &dataset->inputs[MD_INPUT_FILE];
  for (size_t i = 0; i < files->count; i++) {
    bool is_picture = md_image_format_for_name(files->items[i]) != MD_IMAGE_UNKNOWN;
    note_use(a, files->items[i], is_picture ? "" : md_path_extension(files->items[i]), &last[3]);
    if (md_file_format_for_name(files->items[i]) == MD_IMAGE_NPY) note_use(a, files->items[i], "", &last[4]);
  }
}

static bool is_used(const audit *a, const md_site *site, const char *extension) {
  return md_name_map_find(&a->used, key_of(site->path, extension).text) > 0;
}

static bool is_below(const md_site *site, const char *words) {
  for (; site; site = site->parent)
    if (md_has_word(site->name, words)) return true;
  return false;
}

static bool is_coco_download(const audit *a) {
  const md_data_survey *survey = &a->verdict->survey;
  for (size_t i = 0; i < survey->finding_count && strcmp(a->kind, "coco") == 0; i++) {
    const char *name = md_path_base(survey->findings[i].path);
    if (strncmp(name, "instances_", strlen("instances_")) == 0 && strstr(name, "201")) return true;
  }
  return false;
}

// data.yaml says what belongs to the data set, which often lies among a project's other folders.
static bool is_beside_project(const audit *a, const md_site *site) {
  return *a->builder->dataset->extra && site->top && !md_names_part(site->top->name);
}

static void report(audit *a, const char *path, bool stops, const char *kind, const char *text) {
  md_build_at_file(a->builder, path);
  md_build_layout_problem(a->builder, stops && !a->is_settled ? MD_ERROR : MD_WARNING, kind, "%s", text);
}

static void report_labels(audit *a, const char *path, const char *kind, bool stops) {
  const char *title = md_kind_title(kind);
  md_path text;
  if (!stops || a->is_settled) text = md_path_format("holds %s, left unread", title);
  else if (strcmp(kind, a->kind) == 0)
    text = md_path_format("holds %s too, which would go unread. Name the folder of one data set, or leave "
                          "them out with --kind %s",
                          title, kind);
  else if (md_is_kind(kind))
    text = md_path_format("holds %s, which would go unread, since %s. Choose with --kind %s or --kind %s",
                          title, a->builder->dataset->facts.reason, kind, a->kind);
  else
    text =
        md_path_format("holds %s, which moondog has no reader for. --kind %s reads the data set without them",
                       title, a->kind);
  report(a, path, stops, "annotation files not read", text.text);
}

static bool is_accounted_for(const audit *a, const md_finding *finding) {
  const char *kind = finding->kind;
  if (is_beside_project(a, finding->site) || strcmp(kind, MD_PICTURE_LIST) == 0 ||
      strcmp(kind, MD_CLASS_TABLE) == 0 || strcmp(kind, MD_DARKNET_CONFIG) == 0 ||
      strcmp(kind, MD_YOLO_CONFIG) == 0)
    return true;
  if (strcmp(a->kind, "darknet") == 0 && strcmp(kind, "yolo") == 0) return true;
  if (strcmp(a->kind, "voc") == 0 && is_below(finding->site, "sets")) return true;
  // A broken label file may look like another format's, and its reader has reported it.
  if (md_is_one_of(a->kind, "yolo voc") && finding->site->parent &&
      is_used(a, finding->site, md_path_extension(finding->path)))
    return true;
  if (strcmp(kind, a->kind) != 0) return false;
  return md_is_one_of(kind, "coco masks") || a->builder->options.split ||
         is_used(a, finding->site, md_path_extension(finding->path));
}

static void report_findings(audit *a) {
  const md_data_survey *survey = &a->verdict->survey;
  md_names told = {0};
  MD_EACH(const md_finding, finding, survey->findings, survey->finding_count) {
    const char *kind = finding->kind;
    if (md_names_have(&told, kind) || is_accounted_for(a, finding)) continue;
    md_names_add(&a->builder->scratch, &told, kind);
    bool is_surplus =
        strcmp(kind, MD_COCO_CAPTIONS) == 0 ||
        (strcmp(kind, MD_CITYSCAPES_POLYGONS) == 0 && strcmp(a->kind, "masks") == 0) ||
        (md_is_one_of(md_path_base(finding->path), "sceneCategories.txt") && strcmp(a->kind, "masks") == 0) ||
        (strcmp(kind, "coco-panoptic") == 0 && is_coco_download(a));
    report_labels(a, finding->path, kind, !is_surplus);
  }
}

static void report_maps(audit *a) {
  const md_data_survey *survey = &a->verdict->survey;
  for (size_t i = 0; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i];
    if (!site->map || !is_used(a, site, "") || is_used(a, site, md_path_extension(site->map))) continue;
    md_path remedy = md_path_format(
        "would go unread. --kind %s leaves them out. A Lua data set can give them as `pictures`, and a run "
        "with --format hugging-face writes maps so that they are read again",
        a->kind);
    report(a, md_path_join(site->path, site->map).text, true, "other files not read",
           md_path_format("is a map of the picture beside it, and all such maps %s",
                          a->is_settled ? "are left out" : remedy.text)
               .text);
    return;
  }
}

static bool is_surplus_folder(const audit *a, const md_site *site) {
  if (is_coco_download(a)) return is_below(site, "train val test unlabeled panoptic stuff");
  if (strcmp(a->kind, "voc") == 0) return is_below(site, "segmentation");
  if (strcmp(a->kind, "kitti") == 0) return md_is_one_of(site->name, "image_3 prev_2 prev_3");
  if (strcmp(a->kind, "coco-panoptic") == 0) return is_below(site, "test unlabeled stuff");
  return strcmp(a->kind, "masks") == 0 && is_below(site, "coarse disparity right extra demo");
}

// The outermost folder of which no picture is read.
static const md_site *outermost_unread(const md_data_survey *survey, const bool *has_use, size_t position) {
  const md_site *site = survey->sites[position];
  for (size_t i = position; i-- > 1;)
    if (survey->sites[i] == site->parent && !has_use[i]) site = site->parent;
  return site;
}

static void report_folder(audit *a, const md_site *site, const md_site *outer) {
  const md_mask_evidence *masks = &a->verdict->masks;
  bool has_masks = masks->kind && strcmp(masks->kind, a->kind) != 0 && masks->mask->shelf->site == site;
  bool stops = site->parent && !is_surplus_folder(a, site);
  if (has_masks) {
    report_labels(a, site->path, masks->kind, stops);
    return;
  }
  const char *title = md_kind_title(a->kind);
  if (strncmp(title, "a ", 2) == 0) title += 2;
  md_path text = md_path_format("has pictures that are no part of the %s, and are left out", title);
  bool is_split = site->split && outer->split == outer;
  if (stops && !a->is_settled)
    text = md_path_format(
        "has pictures that would go unread, since they are no part of the %s. --kind %s leaves them out%s",
        title, a->kind, is_split ? ", and so does --split" : "");
  report(a, outer->path, stops, is_split ? MD_UNREAD_SPLITS : "folders not read", text.text);
}

static void report_folders(audit *a) {
  const md_data_survey *survey = &a->verdict->survey;
  bool *has_use = md_arena_alloc(&a->builder->scratch, survey->site_count * sizeof *has_use);
  if (!has_use) return;
  // Each folder comes right before those in it, so going backwards it follows them.
  memset(has_use, 0, survey->site_count * sizeof *has_use);
  for (size_t i = survey->site_count; i-- > 1;) {
    has_use[i] |= survey->sites[i]->pictures.count > 0 && is_used(a, survey->sites[i], "");
    for (size_t above = i; has_use[i] && above-- > 0;)
      if (survey->sites[above] == survey->sites[i]->parent) {
        has_use[above] = true;
        break;
      }
  }
  const md_site *told = NULL;
  for (size_t i = 1; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i];
    if (site->pictures.count == 0 || is_used(a, site, "") || is_beside_project(a, site)) continue;
    if (strcmp(a->kind, "object-masks") == 0 && md_has_word(site->name, "mask masks")) continue;
    // The other splits may have any of the pictures. Masks that are passed over still matter.
    const md_mask_evidence *masks = &a->verdict->masks;
    if (a->builder->options.split &&
        !(masks->kind && masks->mask->shelf->site == site && !md_is_one_of(a->kind, "masks pairs voc")))
      continue;
    const md_site *outer = has_use[i] ? site : outermost_unread(survey, has_use, i);
    if (outer != told) report_folder(a, site, told = outer);
  }
}

void md_report_unread(md_builder *builder, const md_verdict *verdict, bool is_settled) {
  audit a = {builder, verdict, builder->dataset->facts.kind, is_settled};
  if (builder->status != MD_OK || verdict->survey.site_count == 0) return;
  note_uses(&a);
  report_findings(&a);
  report_maps(&a);
  a.is_settled |= builder->options.images != NULL;
  report_folders(&a);
}
