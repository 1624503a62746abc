#include "runtime/data/kinds/mask_pairs.h"

#include "runtime/core/numbers.h"
#include "runtime/data/splits.h"
#include "runtime/data/words.h"

#include <string.h>

#define ALL_LABEL_WORDS MD_LABEL_WORDS " " MD_WEAK_LABEL_WORDS
#define SEPARATORS "_-. "

enum { MOST_CUTS = 4, MOST_LOOSE_SHELVES = 64 };

// ---- Sorting the files into pictures and masks

// "train_masks" holds masks whatever is below it. "face_mask_dataset" may be the folder around "images".
static bool names_only_labels(const char *name) {
  for (md_word word; md_next_word(&name, &word);)
    if (!md_has_word(word.text, MD_LABEL_WORDS " ground fine coarse dir") && !md_is_split_name(word.text))
      return false;
  return true;
}

static void read_path(md_shelf *shelf, const md_site *site, md_path *rest) {
  if (!site->parent) return;
  read_path(shelf, site->parent, rest);
  const char *name = site->name;
  bool is_first = !shelf->label_name && !shelf->is_of_pictures;
  bool names_labels = md_has_word(name, ALL_LABEL_WORDS) || (site->split == site && md_has_word(name, "y")),
       names_pictures = md_has_word(name, MD_PICTURE_WORDS);
  bool is_plain = md_is_one_of(name, MD_PICTURE_WORDS " " ALL_LABEL_WORDS);
  // Below "images", "with_mask" is a class.
  if (names_labels && (!shelf->is_of_pictures || names_only_labels(name))) shelf->label_name = name;
  else if (names_pictures && !(shelf->label_name && names_only_labels(shelf->label_name))) {
    shelf->label_name = NULL;
    shelf->is_of_pictures = true;
  }
  bool is_dropped = is_plain || (is_first && (names_labels || names_pictures)) || site->split == site;
  if (!is_dropped) *rest = md_path_join(rest->text, name);
}

static bool is_below(const md_site *site, md_mask_rule rule) {
  md_path_facts folder = rule.folder ? md_os_facts(rule.folder) : (md_path_facts){0};
  for (; site; site = site->parent)
    if (rule.name ? md_is_one_of(site->name, rule.name) || strcmp(site->name, rule.name) == 0
                  : rule.folder && md_os_same_file(md_os_facts(site->path), folder))
      return true;
  return false;
}

static bool ends_with(const char *name, const char *ending) {
  size_t length = strlen(name), size = strlen(ending);
  return length > size &&
         strcmp(md_path_tidy(name + length - size, true).text, md_path_tidy(ending, true).text) == 0;
}

// Cityscapes has each mask as classes, as instances and in colours, and some also coarse.
static bool is_other_rendering(const char *name, bool has_fine) {
  const char *part = strstr(name, "_gtFine_"), *coarse = strstr(name, "_gtCoarse_");
  if (!part && !coarse) return false;
  return (coarse && has_fine) || !strstr(name, "_labelIds.");
}

static void sort_file(md_shelved *file, md_mask_rule rule, bool may_be_mask) {
  const md_shelf *shelf = file->shelf;
  bool is_default = !rule.folder && !rule.name && !rule.ending;
  if (rule.ending) {
    file->is_mask = may_be_mask && (ends_with(file->name, rule.ending) ||
                                    ends_with(md_path_without_extension(file->name).text, rule.ending));
    // "a_mask_1" is no picture where "a_mask" is chosen.
    file->is_left_out =
        !file->is_mask &&
        (shelf->label_name || (md_has_word(rule.ending, MD_LABEL_WORDS) && strstr(file->name, rule.ending)));
  } else {
    file->is_mask = shelf->holds_masks;
    file->is_by_name =
        is_default && may_be_mask && !file->is_mask && md_has_word(file->name, ALL_LABEL_WORDS);
  }
}

static void add_shelves(md_builder *builder, md_mask_pairs *pairs, const md_data_survey *survey,
                        md_mask_rule rule, bool takes_pictures, bool takes_masks) {
  bool has_fine = false, is_default = !rule.folder && !rule.name && !rule.ending;
  for (size_t s = 0; s < survey->site_count; s++) has_fine |= strcmp(survey->sites[s]->name, "gtFine") == 0;
  for (size_t s = 0; s < survey->site_count && builder->status == MD_OK; s++) {
    const md_site *site = survey->sites[s];
    if (site->pictures.count == 0) continue;
    md_shelf *shelf = &pairs->shelves[pairs->shelf_count];
    *shelf = (md_shelf){site, .role = site->split ? md_split_role_of(site->split->name) : MD_SPLIT_UNKNOWN};
    md_path rest = {""};
    read_path(shelf, site, &rest);
    shelf->rest = md_arena_text(&builder->scratch, rest.text);
    shelf->holds_masks = is_default ? shelf->label_name != NULL : is_below(site, rule);
    // The folder that a rule names has no counterpart among the pictures.
    size_t length = rule.name ? strlen(rule.name) : 0;
    if (length && shelf->holds_masks && strncmp(shelf->rest, rule.name, length) == 0)
      shelf->rest += length + (shelf->rest[length] == '/');
    bool is_wanted = shelf->holds_masks ? takes_masks
                     : rule.ending      ? true
                                        : takes_pictures && !shelf->label_name;
    if (!is_wanted) continue;
    shelf->files = md_arena_alloc(&builder->scratch, site->pictures.count * sizeof *shelf->files);
    for (size_t i = 0; shelf->files && i < site->pictures.count; i++) {
      md_shelved file = {shelf, site->pictures.items[i]};
      sort_file(&file, rule, takes_masks);
      file.is_left_out |= shelf->holds_masks && is_other_rendering(file.name, has_fine);
      if (file.is_mask ? takes_masks : takes_pictures) shelf->files[shelf->count++] = file;
    }
    pairs->shelf_count++;
  }
}

// ---- Matching folders

static bool is_tail(const char *whole, const char *tail) {
  size_t length = strlen(whole), size = strlen(tail);
  return size == 0 || (size <= length && strcmp(whole + length - size, tail) == 0 &&
                       (size == length || whole[length - size - 1] == '/'));
}

// 0 if the masks cannot be those of the pictures.
static int closeness(const md_shelf *masks, const md_shelf *pictures) {
  if (pictures->holds_masks || (masks->role && pictures->role && masks->role != pictures->role)) return 0;
  if (!masks->is_loose && !is_tail(masks->rest, pictures->rest) && !is_tail(pictures->rest, masks->rest))
    return 0;
  int score = 1 + (strcmp(masks->rest, pictures->rest) == 0) + (masks == pictures);
  for (const md_site *own = masks->site; own->parent; own = own->parent)
    for (const md_site *other = pictures->site; other->parent; other = other->parent)
      score += strcmp(own->name, other->name) == 0;
  return score;
}

// ---- Matching files

// "img_01" and "mask01" both give "01".
static md_path without_words(const char *stem, const char *words) {
  md_path bare = {""};
  size_t length = 0;
  for (const char *at = stem; *at; at += *at != '\0') {
    size_t size = strcspn(at, SEPARATORS), letters = strcspn(at, SEPARATORS "0123456789");
    md_path token = md_path_format("%.*s", (int)size, at);
    bool is_dropped = md_is_one_of(token.text, words) || md_is_one_of(token.text, "train training val test");
    size_t skipped =
        at == stem && md_is_one_of(md_path_format("%.*s", (int)letters, at).text, words) ? letters : 0;
    if (!is_dropped && size > skipped) {
      if (length > 0) bare.text[length++] = '_';
      memcpy(bare.text + length, at + skipped, size - skipped);
      length += size - skipped;
    }
    at += size;
  }
  bare.text[length] = '\0';
  return bare;
}

// The pictures that a folder of masks may belong to, by their stems.
typedef struct entry {
  md_shelved *file;
  int closeness;
  int64_t twin; // the entry before it for the same folder and key: "a.jpg" and "a.png" share a mask
  const md_shelved *rival; // a picture in another folder that has the key with as much right; or NULL
} entry;

enum { EXACT, FOLDED, BARE, KEY_KINDS };

typedef struct stem_index {
  md_arena memory;
  int *closeness; // of each shelf, as indexed
  md_name_map keys[KEY_KINDS];
  entry *entries;
  size_t count;
} stem_index;

static void add_key(stem_index *index, int kind, const char *key, entry own) {
  int64_t *position = md_name_map_at(&index->memory, &index->keys[kind], key);
  if (*position >= 0) {
    entry *other = &index->entries[*position];
    if (other->closeness > own.closeness) return;
    if (other->closeness == own.closeness && kind == EXACT && other->file->shelf == own.file->shelf)
      own.twin = *position;
    else if (other->closeness == own.closeness) own.rival = other->file;
  }
  MD_APPEND(&index->memory, index->entries, index->count, own);
  if (*index->memory.status == MD_OK) *position = (int64_t)index->count - 1;
}

// Many folders of masks may share the same pictures, whose index then stays.
static void index_pictures(stem_index *index, const md_mask_pairs *pairs, const md_shelf *masks) {
  bool is_current = true;
  for (size_t s = 0; s < pairs->shelf_count; s++) {
    int score = closeness(masks, &pairs->shelves[s]);
    is_current &= score == index->closeness[s];
    index->closeness[s] = score;
  }
  if (is_current) return;
  md_arena_release(&index->memory);
  *index = (stem_index){{index->memory.context, index->memory.status}, index->closeness};
  for (size_t s = 0; s < pairs->shelf_count; s++)
    for (size_t i = 0; index->closeness[s] > 0 && i < pairs->shelves[s].count; i++) {
      entry own = {&pairs->shelves[s].files[i], index->closeness[s], -1};
      if (own.file->is_mask || own.file->is_left_out) continue;
      md_path stem = md_path_without_extension(own.file->name), folded = md_name_key(stem.text);
      add_key(index, EXACT, stem.text, own);
      add_key(index, FOLDED, folded.text, own);
      md_path bare = without_words(folded.text, MD_PICTURE_WORDS);
      // nnU-Net numbers a picture's channels.
      if (ends_with(bare.text, "_0000") && md_is_one_of(pairs->shelves[s].site->name, "imagesTr imagesTs"))
        bare.text[strlen(bare.text) - strlen("_0000")] = '\0';
      add_key(index, BARE, bare.text, own);
    }
}

static const entry *find_stem(const stem_index *index, const char *stem, bool is_exact) {
  if (!index->entries) return NULL;
  md_path folded = is_exact ? (md_path){""} : md_name_key(stem);
  for (int kind = is_exact ? EXACT : FOLDED; kind < (is_exact ? FOLDED : KEY_KINDS) && *stem; kind++) {
    int64_t position = md_name_map_find(&index->keys[kind], is_exact ? stem : folded.text);
    if (position >= 0 && !index->entries[position].rival) return &index->entries[position];
  }
  return NULL;
}

// A mask has its picture's stem, or that and a suffix, or that with its own words in place of the picture's.
// A number is no suffix: "a_1" is another picture's than "a".
static const entry *find_picture(const stem_index *index, const md_shelved *mask, bool is_exact,
                                 bool has_suffix) {
  md_path stem = md_path_without_extension(mask->name), cut = stem;
  if (!has_suffix) return mask->is_by_name ? NULL : find_stem(index, stem.text, is_exact);
  for (size_t length = strlen(cut.text), cuts = 0; length > 0 && cuts < MOST_CUTS; length--) {
    if (!strchr(SEPARATORS, cut.text[length - 1])) continue;
    cuts++;
    cut.text[length - 1] = '\0';
    const char *suffix = stem.text + length;
    bool fits =
        mask->is_by_name ? md_has_word(suffix, ALL_LABEL_WORDS) : md_next_word(&suffix, &(md_word){""});
    const entry *found = fits ? find_stem(index, cut.text, is_exact) : NULL;
    if (found) return found;
  }
  const entry *found =
      is_exact ? NULL : find_stem(index, without_words(stem.text, ALL_LABEL_WORDS).text, false);
  return found && found->file != mask ? found : NULL;
}

// The closer spellings go first, and within one folder leave nothing to the others.
static void pair_shelf(stem_index *index, md_shelf *shelf) {
  for (int pass = 0; pass < 4; pass++) {
    MD_EACH(md_shelved, mask, shelf->files, shelf->count) {
      if (!(mask->is_mask || mask->is_by_name) || mask->is_left_out || mask->partner) continue;
      const entry *found = find_picture(index, mask, pass < 2, pass % 2);
      for (; found; found = found->twin < 0 ? NULL : &index->entries[found->twin]) {
        md_shelved *picture = found->file;
        const md_shelved *earlier = picture->partner;
        if (picture->is_mask || (earlier && earlier->shelf == shelf &&
                                 (pass > 1 || pass == 0 ||
                                  !strcmp(md_path_without_extension(earlier->name).text,
                                          md_path_without_extension(picture->name).text))))
          continue;
        *(earlier ? &picture->rival : &picture->partner) = mask;
        mask->partner = picture;
        mask->is_mask = true;
      }
    }
  }
}

static void note_candidates(const stem_index *index, md_shelf *shelf) {
  MD_EACH(md_shelved, mask, shelf->files, shelf->count) {
    if (!mask->is_mask || mask->partner) continue;
    int64_t position = md_name_map_find(&index->keys[EXACT], md_path_without_extension(mask->name).text);
    if (position < 0 || !index->entries[position].rival) continue;
    mask->candidates[0] = index->entries[position].rival;
    mask->candidates[1] = index->entries[position].file;
  }
}

// Tells whether any mask has found a picture.
static bool pair_shelves(md_builder *builder, stem_index *index, const md_mask_pairs *pairs) {
  bool found = false;
  MD_EACH(md_shelf, shelf, pairs->shelves, pairs->shelf_count) {
    bool has_masks = false;
    for (size_t i = 0; i < shelf->count; i++)
      has_masks |= shelf->files[i].is_mask || shelf->files[i].is_by_name;
    if (!has_masks || !md_build_goes_on(builder)) continue;
    index_pictures(index, pairs, shelf);
    if (builder->status != MD_OK) break;
    pair_shelf(index, shelf);
    note_candidates(index, shelf);
    for (size_t i = 0; i < shelf->count; i++)
      found |= shelf->files[i].partner || shelf->files[i].candidates[0];
  }
  return found;
}

// "a_superpixels.png" beside "a.jpg" is something about that picture, and needs no mask of its own.
static void note_originals(md_builder *builder, md_shelf *shelf) {
  md_arena memory = {builder->context, &builder->status};
  md_name_map stems = {0};
  for (size_t i = 0; i < shelf->count; i++)
    if (shelf->files[i].partner && !shelf->files[i].is_mask)
      *md_name_map_at(&memory, &stems, md_path_without_extension(shelf->files[i].name).text) = (int64_t)i;
  MD_EACH(md_shelved, file, shelf->files, shelf->count) {
    if (file->partner || file->is_mask || file->is_left_out) continue;
    md_path stem = md_path_without_extension(file->name);
    const char *suffix = md_mask_suffix(stem.text);
    if (!suffix) continue;
    stem.text[suffix - stem.text] = '\0';
    int64_t position = md_name_map_find(&stems, stem.text);
    if (position >= 0) file->original = &shelf->files[position];
  }
  md_arena_release(&memory);
}

const char *md_mask_suffix(const char *stem) {
  const char *suffix = stem + strlen(stem);
  while (suffix > stem && (!*suffix || !strchr(SEPARATORS, *suffix))) suffix--;
  const char *rest = suffix;
  return suffix > stem && md_next_word(&rest, &(md_word){""}) ? suffix : NULL;
}

md_mask_pairs md_pair_masks(md_builder *builder, const md_data_survey *pictures, const md_data_survey *masks,
                            md_mask_rule rule) {
  size_t most = pictures->site_count + masks->site_count;
  md_mask_pairs pairs = {md_arena_alloc(&builder->scratch, most * sizeof *pairs.shelves)};
  stem_index index = {{builder->context, &builder->status},
                      md_arena_alloc(&builder->scratch, most * sizeof(int))};
  if (builder->status != MD_OK) return pairs;
  memset(index.closeness, 0, most * sizeof(int));
  add_shelves(builder, &pairs, pictures, rule, true, masks == pictures);
  if (masks != pictures) add_shelves(builder, &pairs, masks, rule, false, true);
  // As with "images/10k" and "labels/sem_seg", the paths may have nothing in common.
  if (!pair_shelves(builder, &index, &pairs) && pairs.shelf_count <= MOST_LOOSE_SHELVES) {
    for (size_t s = 0; s < pairs.shelf_count; s++) pairs.shelves[s].is_loose = pairs.shelves[s].holds_masks;
    pair_shelves(builder, &index, &pairs);
  }
  md_arena_release(&index.memory);
  MD_EACH(md_shelf, shelf, pairs.shelves, pairs.shelf_count) {
    size_t before = pairs.pictures;
    note_originals(builder, shelf);
    MD_EACH(const md_shelved, file, shelf->files, shelf->count) {
      if (file->is_left_out || file->original) continue;
      *(file->is_mask ? &pairs.masks : &pairs.pictures) += 1;
      shelf->paired += file->partner != NULL;
      pairs.paired += file->partner && !file->is_mask;
    }
    if (shelf->paired > 0) pairs.pictures_near_masks += pairs.pictures - before;
  }
  return pairs;
}
