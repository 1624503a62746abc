#include "runtime/data/kinds/kinds.h"

#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/data/folders/folders.h"
#include "runtime/data/words.h"

#include <string.h>

enum { MOST_WRAPPERS = 4 };

// Where a folder has annotations of several kinds, the first of these is read, and the others are reported.
static const struct {
  const char *name, *title;
} kinds[] = {
    {"voc", "Pascal VOC annotations"},
    {"coco", "COCO annotations"},
    {"coco-panoptic", "COCO panoptic annotations"},
    {"hugging-face", "Hugging Face metadata"},
    {"labelme", "LabelMe annotations"},
    {"cvat", "CVAT XML annotations"},
    {"label-studio", "Label Studio annotations"},
    {"dota", "DOTA annotations"},
    {"kitti", "KITTI annotations"},
    {"yolo", "YOLO labels"},
    {"darknet", "Darknet lists"},
    {"object-masks", "masks of single objects"},
    {"masks", "masks"},
    {"table", "a table of labels"},
    {"pairs", "pairs of pictures"},
    {"webdataset", "tar shards"},
    {"classes", "class folders"},
    {"images", "pictures"},
};

static const char *title_or_null(const char *kind) {
  for (size_t i = 0; i < MD_COUNT(kinds); i++)
    if (strcmp(kinds[i].name, kind) == 0) return kinds[i].title;
  return NULL;
}

const char *md_kind_title(const char *kind) {
  if (strcmp(kind, "lua") == 0) return "records in Lua";
  return title_or_null(kind) ? title_or_null(kind) : kind;
}

bool md_is_kind(const char *name) { return title_or_null(name) != NULL; }

static const char *given_kind(md_builder *builder) {
  const char *given = builder->options.kind, *names[MD_COUNT(kinds) + 1] = {0};
  for (size_t i = 0; given && i < MD_COUNT(kinds); i++)
    if (md_same_name(names[i] = kinds[i].name, given)) return names[i];
  if (given)
    md_build_check(builder, md_fail(builder->context, MD_ERROR_ARGUMENT,
                                    "unknown kind \"%s\" (did you mean \"%s\"?); there are %s", given,
                                    md_nearest_name(names, given), md_join_names(names, " and ").text));
  return NULL;
}

static bool decide(md_builder *builder, md_verdict *verdict, const char *kind, md_path reason) {
  verdict->kind = kind;
  verdict->reason = md_arena_text(&builder->scratch, md_make_printable(reason.text).text);
  return true;
}

// ---- A file

static const char *kind_of_file(md_builder *builder, const char *path) {
  // Only a Lua file that is named is run. No folder is ever of this kind.
  if (md_path_has_extension(path, "lua")) return "lua";
  if (md_path_has_extension(path, "yaml yml")) return "yolo";
  if (md_path_has_extension(path, "tar tgz gz")) return "webdataset";
  if (md_path_has_extension(path, "csv tsv") && !md_is_one_of(md_path_base(path), "metadata.csv"))
    return "table";
  if (md_is_picture(builder, "", path)) return "images";
  const char *kind = md_tell_contents(builder, path, &(md_data_survey){0}, &(md_name_map){0});
  if (!kind &&
      md_path_has_extension(path, "txt")) { // names without extensions tell only beside their pictures
    md_data_survey around = md_take_survey(builder, md_path_parent(path).text, MD_SURVEY_NEAR);
    kind = md_tell_contents(builder, path, &around, &(md_name_map){0});
    if (kind && strcmp(kind, "table") != 0) kind = NULL;
  }
  if (kind && (strcmp(kind, MD_DARKNET_CONFIG) == 0 || strcmp(kind, MD_PICTURE_LIST) == 0))
    return md_path_has_extension(path, "csv") ? "table" : "darknet";
  if (kind && md_is_one_of(kind, "voc yolo dota kitti"))
    md_build_fail(builder, "holds the %s of one picture: name the data set's folder", md_kind_title(kind));
  else if (kind && !md_is_kind(kind) && strcmp(kind, MD_COCO_CAPTIONS) != 0)
    md_build_fail(builder, "holds %s, which moondog has no reader for", kind);
  else if (kind && md_is_kind(kind)) return kind;
  else if (md_path_has_extension(path, "json")) return "coco";
  else if (md_path_has_extension(path, "csv")) return "table";
  md_build_fail(builder,
                "is no data set: expected a picture, a folder, a file of annotations, a .tar or a .lua");
  return NULL;
}

// ---- A folder

// An unpacked archive is often one folder in another (VOCdevkit/VOC2012). NULL if this is the data set's own.
static const md_site *unwrapped(md_builder *builder, const md_data_survey *survey) {
  const md_site *root = survey->sites[0], *inner = NULL;
  if (root->pictures.count > 0 || (survey->finding_count > 0 && survey->findings[0].site == root))
    return NULL;
  for (size_t i = 1; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i];
    if (site->parent != root ||
        (site->pictures_below == 0 && !site->has_findings && root->listing.folders.count > 1))
      continue;
    if (inner) return NULL;
    inner = site;
  }
  if (!inner || md_is_split_name(inner->name) ||
      md_is_one_of(inner->name, MD_PICTURE_WORDS " " MD_LABEL_WORDS))
    return NULL;
  return inner->pictures.count > 0 && md_find_class_list(builder, root->path, &root->listing) ? NULL : inner;
}

static const md_site *find_site(const md_data_survey *survey, const char *names) {
  for (size_t i = 1; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i];
    if (md_is_one_of(site->name, names) && (site->top == site || site->parent == site->split)) return site;
  }
  return NULL;
}

static bool has_file(const md_site *site, const char *extensions) {
  for (size_t i = 0; i < site->listing.files.count; i++)
    if (md_path_has_extension(site->listing.files.items[i], extensions)) return true;
  return false;
}

// Beside pictures, or beside the folders that it was unpacked to, a tar file is only an archive.
static const md_site *find_shards(const md_data_survey *survey) {
  for (size_t i = 0; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i];
    if ((i == 0 || (site->top == site && site->split)) && site->pictures.count == 0 &&
        site->listing.folders.count == 0 && has_file(site, "tar"))
      return site;
  }
  return NULL;
}

static bool has_picture_list(const md_data_survey *survey, const md_site *site) {
  for (size_t i = 0; i < survey->finding_count; i++) {
    const md_finding *finding = &survey->findings[i];
    if (finding->site == site &&
        (!strcmp(finding->kind, MD_PICTURE_LIST) || !strcmp(finding->kind, MD_CLASS_TABLE)))
      return true;
  }
  return false;
}

// Label files may be empty or broken, and then only their place tells what they are.
static const md_site *find_yolo_layout(md_builder *builder, const md_data_survey *survey) {
  for (size_t i = 0; i < survey->site_count; i++) {
    const md_site *site = survey->sites[i], *folder = site->split == site ? site->parent : site;
    if (md_is_one_of(folder->name, "labels") && has_file(site, "txt") && find_site(survey, "images") &&
        site->pictures.count == 0 && !has_picture_list(survey, site))
      return site;
    if (i > 0 && site->split != site) continue;
    if (md_find_usual(builder, site->path, &site->listing.files, "obj.names _darknet.labels")) return site;
    const md_names *files = &site->listing.files;
    for (size_t p = 0; md_names_have(files, "classes.txt") && p < site->pictures.count && p < 100; p++)
      if (md_is_file(
              md_path_format("%s/%s.txt", site->path, md_path_without_extension(site->pictures.items[p]).text)
                  .text))
        return site;
  }
  return NULL;
}

// DIV2K and its like have "HR/0001.png" and "LR/X2/0001x2.png", which no rule for masks would pair.
static const md_site *find_reduced_pictures(const md_data_survey *survey) {
  for (size_t i = 1; i < survey->site_count; i++) {
    const md_site *sharp = survey->sites[i];
    if (sharp->pictures.count == 0 || !md_has_word(sharp->name, "hr")) continue;
    md_path start = md_path_format("%sx", md_path_without_extension(sharp->pictures.items[0]).text);
    for (size_t j = 1; j < survey->site_count; j++) {
      const md_site *site = survey->sites[j];
      if (site->pictures.count > 0 &&
          (md_has_word(site->name, "lr") || md_has_word(site->parent->name, "lr")) &&
          strncmp(site->pictures.items[0], start.text, strlen(start.text)) == 0)
        return site;
    }
  }
  return NULL;
}

// Every other picture of a folder says that it is a depth map: "1_colors.png" and "1_depth.png".
static const md_site *find_depth_maps(const md_data_survey *survey) {
  for (size_t i = 0; i < survey->site_count; i++) {
    const md_names *pictures = &survey->sites[i]->pictures;
    size_t count = 0;
    for (size_t p = 0; p < pictures->count; p++)
      count += md_has_word(pictures->items[p], "depth disparity") &&
               md_image_format_for_name(pictures->items[p]) != MD_IMAGE_JPEG;
    if (count > 0 && 2 * count == pictures->count) return survey->sites[i];
  }
  return NULL;
}

// "ID/images/ID.png" is alone in its folder, and the several pictures in "ID/masks" can only be its own.
static const md_site *find_object_masks(const md_data_survey *survey) {
  for (size_t i = 2; i < survey->site_count; i++) {
    const md_site *masks = survey->sites[i], *own = survey->sites[i - 1];
    if (masks->pictures.count > 1 && md_is_one_of(masks->name, "mask masks") &&
        own->parent == masks->parent && md_is_one_of(own->name, "image images") && own->pictures.count == 1 &&
        strcmp(md_path_without_extension(own->pictures.items[0]).text, own->parent->name) == 0)
      return masks;
  }
  return NULL;
}

// CVAT's export has Darknet's files too, but its folders say all.
static const md_finding *find_darknet(const md_data_survey *survey) {
  for (size_t i = 0; i < survey->site_count; i++)
    if (strncmp(survey->sites[i]->name, "obj_", 4) == 0) return NULL;
  const md_finding *config = md_first_finding(survey, MD_DARKNET_CONFIG),
                   *list = md_first_finding(survey, MD_PICTURE_LIST);
  if (survey->sites[0]->pictures.count > 0) return NULL;
  if (config) return config;
  bool has_splits = list && md_path_has_extension(list->path, "txt") && *md_path_split_word(list->path).text;
  return has_splits && md_first_finding(survey, "yolo") && !find_site(survey, "labels") ? list : NULL;
}

static bool decide_by_finding(md_builder *builder, md_verdict *verdict, const char *kind,
                              const md_finding *finding) {
  return finding &&
         decide(builder, verdict, kind, md_path_format("%s holds %s", finding->path, md_kind_title(kind)));
}

static bool decide_by_site(md_builder *builder, md_verdict *verdict, const char *kind, const md_site *site) {
  return site && decide(builder, verdict, kind,
                        md_path_format("%s has the place and files of %s", site->path, md_kind_title(kind)));
}

static bool decide_by_masks(md_builder *builder, md_verdict *verdict, const char *kind) {
  const md_mask_evidence *masks = &verdict->masks;
  if (!masks->kind || strcmp(masks->kind, kind) != 0) return false;
  md_path mask = md_shelved_path(masks->mask);
  if (!masks->picture)
    return decide(builder, verdict, kind, md_path_format("%s is named and looks like a mask", mask.text));
  return decide(builder, verdict, kind,
                md_path_format("%s %s %s", mask.text,
                               strcmp(kind, "masks") == 0 ? "is the mask of" : "goes with",
                               md_shelved_path(masks->picture).text));
}

static bool decide_for(md_builder *builder, md_verdict *verdict, const char *kind) {
  const md_data_survey *survey = &verdict->survey;
  if (strcmp(kind, "yolo") == 0 && decide_by_finding(builder, verdict, "darknet", find_darknet(survey)))
    return true;
  if (decide_by_finding(builder, verdict, kind, md_first_finding(survey, kind))) return true;
  if (strcmp(kind, "voc") == 0) {
    const md_site *folder = find_site(survey, "Annotations");
    if (!folder || !has_file(folder, "xml") || md_first_finding(survey, "cvat"))
      folder = find_site(survey, "SegmentationClass");
    return decide_by_site(builder, verdict, kind, folder);
  }
  if (strcmp(kind, "yolo") == 0)
    return !verdict->masks.kind && decide_by_site(builder, verdict, kind, find_yolo_layout(builder, survey));
  if (strcmp(kind, "webdataset") == 0) return decide_by_site(builder, verdict, kind, find_shards(survey));
  if (strcmp(kind, "object-masks") == 0)
    return !builder->options.images && decide_by_site(builder, verdict, kind, find_object_masks(survey));
  if (decide_by_masks(builder, verdict, kind)) return true;
  return strcmp(kind, "pairs") == 0 &&
         (decide_by_site(builder, verdict, kind, find_reduced_pictures(survey)) ||
          decide_by_site(builder, verdict, kind, find_depth_maps(survey)));
}

// What --masks names.
static md_mask_rule given_rule(md_builder *builder, const md_data_survey *survey) {
  const char *given = builder->options.masks;
  md_path inside = md_path_join(survey->sites[0]->path, given);
  if (md_is_folder(given)) return (md_mask_rule){.folder = given};
  if (md_is_folder(inside.text))
    return (md_mask_rule){.folder = md_arena_text(&builder->scratch, inside.text)};
  for (size_t i = 1; i < survey->site_count; i++)
    if (md_is_one_of(survey->sites[i]->name, given)) return (md_mask_rule){.name = given};
  return (md_mask_rule){.ending = given};
}

// The folder among whose own the classes would be. Unlike a wrapper, its only folder may be a class.
static const char *around_classes(md_builder *builder, const char *path) {
  const char *found = path;
  for (int depth = 0; depth <= MOST_WRAPPERS; depth++) {
    md_listing listing = md_peek_folder(builder, path);
    if (md_has_picture(builder, path, &listing.files)) break;
    const char *inner = listing.folders.count == 1 ? listing.folders.items[0] : NULL;
    if (!inner || md_is_split_name(inner)) return listing.folders.count > 0 ? path : found;
    path = md_arena_text(&builder->scratch, md_path_join(path, inner).text);
  }
  return found;
}

static void tell_classes(md_builder *builder, md_verdict *verdict, const char *path, md_survey_reach reach) {
  const md_site *root = verdict->survey.sites[0], *usual = find_site(&verdict->survey, MD_PICTURE_FOLDERS);
  // As in Food-101, where "meta" lies beside "images".
  bool has_all = usual && usual->parent == root && usual->pictures_below == root->pictures_below &&
                 root->listing.folders.count > 1;
  if (builder->options.images) path = builder->options.images;
  else if (has_all) path = usual->path;
  bool is_plain = verdict->kind && strcmp(verdict->kind, "images") == 0;
  verdict->path = is_plain ? path : around_classes(builder, path);
  if (verdict->kind) return;
  md_layout layout = md_lay_out(builder, verdict->path, NULL);
  const char *example = reach == MD_SURVEY_NEAR ? NULL : md_find_class_folders(builder, &layout);
  if (example)
    decide(builder, verdict, "classes",
           md_path_format("%s has folders, and no pictures beside them", example));
  else decide(builder, verdict, "images", md_path_format("it has no annotations, masks or class folders"));
}

static void tell_folder(md_builder *builder, md_verdict *verdict, md_survey_reach reach, const char *given) {
  const char *path = verdict->path;
  const md_data_survey *survey = &verdict->survey;
  for (int depth = 0;; depth++) {
    verdict->survey = md_take_survey(builder, verdict->path, reach);
    if (builder->status != MD_OK) return;
    const md_site *inner =
        depth < MOST_WRAPPERS && reach != MD_SURVEY_NEAR ? unwrapped(builder, survey) : NULL;
    if (!inner) break;
    verdict->path = inner->path;
  }
  const char *images = builder->options.images;
  const md_finding *config = md_first_finding(survey, MD_YOLO_CONFIG);
  if (config && config->site->parent) config = NULL;
  if (builder->options.masks) {
    verdict->masks.rule = given_rule(builder, survey);
    if (!given) decide(builder, verdict, "masks", md_path_format("--masks names the masks"));
  } else if (!config || given) {
    md_data_survey *pictures =
        images ? md_arena_alloc(&builder->scratch, sizeof *pictures) : &verdict->survey;
    if (pictures && images) *pictures = md_take_survey(builder, images, MD_SURVEY_SAMPLE);
    bool by_pixels = given ? md_is_one_of(given, "masks pairs") : survey->finding_count == 0;
    if (builder->status == MD_OK) verdict->masks = md_weigh_masks(builder, pictures, survey, by_pixels);
  }
  if (given) decide(builder, verdict, given, md_path_format("--kind says so"));
  else if (config && !verdict->kind)
    decide(builder, verdict, "yolo", md_path_format("%s describes it", config->path));
  for (size_t i = 0; i < MD_COUNT(kinds) && !verdict->kind; i++) decide_for(builder, verdict, kinds[i].name);
  if (!verdict->kind || md_is_one_of(verdict->kind, "images classes"))
    tell_classes(builder, verdict, path, reach);
}

md_verdict md_tell_kind(md_builder *builder, const char *path, md_survey_reach reach) {
  md_verdict verdict = {.path = path};
  const char *given = given_kind(builder);
  if (builder->status != MD_OK) return verdict;
  if (md_is_folder(path)) tell_folder(builder, &verdict, reach, given);
  else if (given) decide(builder, &verdict, given, md_path_format("--kind says so"));
  else if (md_os_facts(path).kind == MD_PATH_MISSING)
    decide(builder, &verdict, "webdataset", md_path_format("it names a range of shards"));
  else if ((given = kind_of_file(builder, path)))
    decide(builder, &verdict, given, md_path_format("the file holds %s", md_kind_title(given)));
  if (builder->status != MD_OK) verdict.kind = NULL;
  return verdict;
}
