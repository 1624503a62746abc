// Names alone mislead: "mask" is also a class of faces, and class folders often number their pictures alike.
// So unless the names leave no doubt, the pixels of a few pairs are looked at.
#include "runtime/data/kinds/mask_evidence.h"

#include "runtime/core/numbers.h"
#include "runtime/data/splits.h"
#include "runtime/data/words.h"
#include "runtime/ops/decode.h"

#include <math.h>
#include <string.h>

enum { MOST_EXAMPLES = 3, MOST_UNNAMED_FOLDERS = 4, GRID = 8, COLOR_SLOTS = 1 << 16 };

// The folders of picture pairs, as first and second. The doubtful ones are ordinary classes too.
#define FIRST_WORDS "input inputs lr lq hazy degraded source"
#define SECOND_WORDS "target targets hr hq gt depth"
#define DOUBTFUL_FIRST_WORDS "a low blur blurry blurred noisy rain rainy left before"
#define DOUBTFUL_SECOND_WORDS "b high sharp clean clear norain right after output"

typedef enum look { UNREADABLE, BLANK, LIKE_MASK, LIKE_PHOTOGRAPH } look;

typedef struct glance {
  look look;
  md_size size;
  bool is_jpeg, is_grey;
  double brightness[GRID * GRID];
} glance;

static void measure(const md_tensor *rgb, glance *out) {
  int64_t width = rgb->shape[2], pixels = rgb->shape[1] * width, repeats = 0, extremes = 0, colors = 0;
  const uint8_t *red = md_tensor_bytes(rgb), *green = red + pixels, *blue = green + pixels;
  bool seen[COLOR_SLOTS] = {0};
  uint32_t last = 0;
  out->size = (md_size){(int)rgb->shape[1], (int)width};
  out->is_grey = true;
  for (int64_t i = 0; i < pixels; i++) {
    uint32_t color = (uint32_t)red[i] << 16 | (uint32_t)green[i] << 8 | blue[i];
    bool *slot = &seen[color * 0x9e3779b1U >> 16];
    colors += !*slot;
    *slot = true;
    repeats += color == last;
    last = color;
    extremes += green[i] < 32 || green[i] > 223;
    out->is_grey &= MD_MAX(red[i], blue[i]) - 8 < green[i] && MD_MIN(red[i], blue[i]) + 8 > green[i];
    out->brightness[i / width * GRID / rgb->shape[1] * GRID + i % width * GRID / width] += green[i];
  }
  bool is_mask = out->is_jpeg ? out->is_grey && 10 * extremes >= 8 * pixels
                              : colors <= 64 || (colors <= 512 && 10 * repeats >= 8 * pixels);
  if (colors == 1) out->look = out->is_grey && is_mask ? BLANK : LIKE_PHOTOGRAPH;
  else out->look = is_mask ? LIKE_MASK : LIKE_PHOTOGRAPH;
}

static glance glance_at(md_builder *builder, const md_shelved *file) {
  md_tensor decoded = {0}, rgb = {0};
  glance result = {.is_jpeg = md_image_format_for_name(file->name) == MD_IMAGE_JPEG};
  if (builder->status != MD_OK) return result;
  md_status status = md_read_for_a_look(builder->context, md_shelved_path(file).text, &decoded);
  if (status == MD_OK) status = md_tensor_dense(builder->context, &decoded, MD_UINT8, &rgb);
  if (status == MD_OK) measure(&rgb, &result);
  if (status == MD_ERROR_MEMORY || status == MD_ERROR_INTERRUPTED) md_build_check(builder, status);
  md_tensor_release(&decoded);
  md_tensor_release(&rgb);
  return result;
}

static bool is_deep(md_builder *builder, const md_shelved *file) {
  md_image_info info;
  md_status status = md_source_probe(builder->context, &(md_source_file){md_shelved_path(file).text}, &info);
  if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
  return status == MD_OK && info.dtype != MD_UINT8;
}

// By the correlation of their coarse brightness. Copies of one file are no pair.
static bool show_one_scene(const glance *a, const glance *b) {
  double sums[2] = {0}, squares[2] = {0}, product = 0, count = GRID * GRID;
  bool differ = false;
  for (int i = 0; i < GRID * GRID; i++) {
    double x = a->brightness[i], y = b->brightness[i];
    sums[0] += x, sums[1] += y, squares[0] += x * x, squares[1] += y * y, product += x * y;
    differ |= x != y;
  }
  double spreads[2] = {count * squares[0] - sums[0] * sums[0], count * squares[1] - sums[1] * sums[1]};
  bool have_structure = spreads[0] > 0.02 * sums[0] * sums[0] && spreads[1] > 0.02 * sums[1] * sums[1];
  return differ && have_structure &&
         count * product - sums[0] * sums[1] > 0.9 * sqrt(spreads[0] * spreads[1]);
}

// What the first few pairs show, as counts of them.
typedef struct tally {
  int seen;
  int photographs, colored; // of the supposed masks
  int other_size;
  int clear; // a mask of a photograph, beyond doubt
  int alike;
  int measured; // a grey map of many levels, such as depth, beside a colour picture that it is no copy of
} tally;

static tally look_at_pairs(md_builder *builder, const md_mask_pairs *pairs) {
  tally t = {0};
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count)
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (file->is_mask || !file->partner) continue;
      if (t.seen++ == MOST_EXAMPLES) return t.seen--, t;
      glance picture = glance_at(builder, file), mask = glance_at(builder, file->partner);
      if (!picture.look || !mask.look) continue;
      bool fits = picture.size.height == mask.size.height && picture.size.width == mask.size.width;
      t.photographs += mask.look == LIKE_PHOTOGRAPH;
      t.colored += mask.look == LIKE_PHOTOGRAPH && !mask.is_grey;
      t.other_size += !fits;
      t.clear += fits && mask.look == LIKE_MASK && !mask.is_jpeg && picture.look == LIKE_PHOTOGRAPH;
      t.measured += fits && mask.look == LIKE_PHOTOGRAPH && mask.is_grey && !picture.is_grey &&
                    (is_deep(builder, file->partner) || !show_one_scene(&picture, &mask));
      t.alike += show_one_scene(&picture, &mask);
    }
  return t;
}

static bool are_clear(tally t) { return t.clear > 0 && t.photographs + t.other_size == 0; }

static md_mask_evidence find_example(const md_mask_pairs *pairs, md_mask_rule rule) {
  md_mask_evidence evidence = {.rule = rule};
  MD_EACH(const md_shelf, shelf, pairs->shelves, pairs->shelf_count)
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (!file->is_mask || file->is_left_out) continue;
      if (file->partner) return (md_mask_evidence){NULL, rule, file->partner, file};
      if (!evidence.mask) evidence.mask = file;
    }
  return evidence;
}

// Masks that fit no picture are still no class.
static bool has_stray_masks(md_builder *builder, const md_mask_pairs *pairs, const md_shelved *mask) {
  bool has_picture_folder = false;
  for (size_t s = 0; s < pairs->shelf_count; s++) has_picture_folder |= pairs->shelves[s].is_of_pictures;
  if (mask->candidates[0])
    has_picture_folder |= glance_at(builder, mask->candidates[0]).look == LIKE_PHOTOGRAPH;
  return has_picture_folder && md_has_word(mask->shelf->label_name, MD_LABEL_WORDS) &&
         glance_at(builder, mask).look != LIKE_PHOTOGRAPH;
}

static md_mask_evidence weigh_names(md_builder *builder, const md_data_survey *pictures,
                                    const md_data_survey *survey) {
  md_mask_pairs pairs = md_pair_masks(builder, pictures, survey, (md_mask_rule){0});
  md_mask_evidence evidence = find_example(&pairs, (md_mask_rule){0});
  if (!evidence.mask || builder->status != MD_OK) return evidence;
  if (!evidence.picture) {
    if (has_stray_masks(builder, &pairs, evidence.mask)) evidence.kind = "masks";
    return evidence;
  }
  const md_shelf *first = evidence.picture->shelf;
  const char *name = evidence.mask->shelf->label_name;
  bool is_classic = name && !evidence.mask->shelf->is_of_pictures &&
                    (first->is_of_pictures || pictures != survey || first->site->split == first->site);
  // Photographs of people in masks can have such names too, but not one for each of the others.
  if (!name && 3 * pairs.paired <= pairs.pictures) {
    if (are_clear(look_at_pairs(builder, &pairs))) evidence.kind = "masks";
    return evidence;
  }
  if (!is_classic && name && strcasestr(first->site->name, "mask")) return evidence; // "mask" and "nomask"
  if ((is_classic && md_has_word(name, "mask masks annotations")) ||
      (!name && strstr(evidence.mask->name, "_mask.png"))) {
    evidence.kind = "masks";
    return evidence;
  }
  tally t = look_at_pairs(builder, &pairs);
  if (is_classic) evidence.kind = 2 * t.colored > t.seen ? "pairs" : "masks";
  else if (2 * (t.photographs + t.other_size) <= t.seen) evidence.kind = "masks";
  else if (name && md_has_word(name, "gt groundtruth truth")) evidence.kind = "pairs";
  return evidence;
}

static md_mask_evidence weigh_rule(md_builder *builder, const md_data_survey *survey, md_mask_rule rule) {
  md_mask_pairs pairs = md_pair_masks(builder, survey, survey, rule);
  md_mask_evidence evidence = find_example(&pairs, rule);
  size_t pictures = rule.name ? pairs.pictures_near_masks : pairs.pictures;
  if (!evidence.picture || 10 * pairs.paired < 9 * MD_MAX(pairs.masks, pictures)) return evidence;
  const char *first = evidence.picture->shelf->site->name, *second = rule.name ? rule.name : "";
  bool is_named = md_has_word(first, FIRST_WORDS " " MD_PICTURE_WORDS) && md_has_word(second, SECOND_WORDS);
  bool may_be_named = md_has_word(first, FIRST_WORDS " " DOUBTFUL_FIRST_WORDS) &&
                      md_has_word(second, SECOND_WORDS " " DOUBTFUL_SECOND_WORDS);
  if (!is_named && !may_be_named && md_image_format_for_name(evidence.mask->name) == MD_IMAGE_JPEG)
    return evidence;
  tally t = look_at_pairs(builder, &pairs);
  if (are_clear(t)) evidence.kind = "masks";
  else if (is_named || (may_be_named && t.alike == t.seen) ||
           (rule.ending && strcmp(rule.ending, ".png") == 0 && t.measured == t.seen))
    evidence.kind = "pairs";
  return evidence;
}

// What the first few names of a folder add to the name before them, as "_1stHO" in CHASE_DB1; or NULL.
static const char *find_ending(md_builder *builder, const md_names *files) {
  for (size_t i = 1; i < files->count && i <= MOST_EXAMPLES; i++) {
    md_path stem = md_path_without_extension(files->items[i]);
    const char *suffix = md_mask_suffix(stem.text);
    md_path rest = md_path_format("%.*s", suffix ? (int)(suffix - stem.text) : 0, stem.text);
    for (size_t other = i - 1; suffix && other <= i + 1 && other < files->count; other += 2)
      if (strcmp(md_path_without_extension(files->items[other]).text, rest.text) == 0)
        return md_arena_text(&builder->scratch, suffix);
  }
  return NULL;
}

md_mask_evidence md_weigh_masks(md_builder *builder, const md_data_survey *pictures,
                                const md_data_survey *survey, bool by_pixels) {
  md_mask_evidence evidence = weigh_names(builder, pictures, survey);
  if (evidence.kind || !by_pixels || pictures != survey) return evidence;
  md_names names = {0};
  bool has_two_formats = false;
  const char *ending = NULL, *inner = NULL;
  for (size_t s = 0; s < survey->site_count && names.count <= MOST_UNNAMED_FOLDERS; s++) {
    const md_site *site = survey->sites[s];
    const md_names *files = &site->pictures;
    has_two_formats |=
        files->count > 1 && strcmp(md_path_key(files->items[0]).text, md_path_key(files->items[1]).text) == 0;
    if (!ending) ending = find_ending(builder, files);
    bool is_outer = site->parent && site->split != site && (site->top == site || site->parent == site->split);
    // GoPro has "blur" and "sharp" in a folder for each scene, and there may be many scenes.
    bool is_second =
        site->parent && files->count > 0 && md_has_word(site->name, SECOND_WORDS " " DOUBTFUL_SECOND_WORDS);
    if (!is_outer && is_second && !inner) inner = site->name;
    if (is_outer && site->pictures_below > 0 && !md_names_have(&names, site->name))
      md_names_add(&builder->scratch, &names, site->name);
  }
  if (has_two_formats) evidence = weigh_rule(builder, survey, (md_mask_rule){.ending = ".png"});
  if (ending && !evidence.kind) evidence = weigh_rule(builder, survey, (md_mask_rule){.ending = ending});
  for (size_t i = 0;
       !evidence.kind && names.count > 1 && names.count <= MOST_UNNAMED_FOLDERS && i < names.count; i++)
    evidence = weigh_rule(builder, survey, (md_mask_rule){.name = names.items[i]});
  if (inner && !evidence.kind) evidence = weigh_rule(builder, survey, (md_mask_rule){.name = inner});
  return evidence;
}
