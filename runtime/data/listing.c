#include "runtime/data/listing.h"

#include "runtime/core/file.h"
#include "runtime/data/words.h"

#include <string.h>

enum { AMBIGUOUS = -2, NPY_HEADER_BYTES = 4096, MOST_ARRAYS_TRIED = 8, SNIFFED_BYTES = 132 };

bool md_is_stray(const char *name) {
  return *name == '.' ||
         md_is_one_of(name, "Thumbs.db ehthumbs.db desktop.ini __MACOSX @eaDir $RECYCLE.BIN") ||
         strstr(name, MD_PARTIAL_SUFFIX) || strstr(name, ":Zone.Identifier");
}

// The folders above the current one, so that a link back to one of them is not followed for ever.
typedef struct ancestor {
  const struct ancestor *parent;
  md_path_facts facts;
} ancestor;

static void add_entries(md_builder *builder, const char *path, const char *prefix, md_listing *listing) {
  md_os_listing entry;
  if (!md_os_listing_open(path, &entry)) {
    md_build_check(builder, md_fail_system(builder->context, "list", path));
    return;
  }
  while (md_build_goes_on(builder) && md_os_listing_next(&entry)) {
    if (md_is_stray(entry.name) || entry.kind == MD_PATH_OTHER) continue;
    // A link that leads nowhere counts as a file, so that it is reported when it is read.
    if (entry.kind == MD_PATH_MISSING)
      md_build_input(builder, MD_INPUT_TREE, md_path_join(path, entry.name).text);
    md_names_add(&builder->scratch, entry.kind == MD_PATH_FOLDER ? &listing->folders : &listing->files,
                 md_path_join(prefix, entry.name).text);
  }
  md_os_listing_close(&entry);
}

static void add_tree(md_builder *builder, const char *root, const char *prefix, const ancestor *parent,
                     md_listing *listing) {
  const char *path = md_arena_text(&builder->scratch, md_path_join(root, prefix).text);
  ancestor self = {parent, md_os_facts(path)};
  if (self.facts.kind != MD_PATH_FOLDER) return;
  for (const ancestor *above = parent; above; above = above->parent)
    if (md_os_same_file(above->facts, self.facts)) return;
  size_t first = listing->folders.count;
  add_entries(builder, path, prefix, listing);
  for (size_t i = first, end = listing->folders.count; i < end; i++)
    add_tree(builder, root, listing->folders.items[i], &self, listing);
}

static md_listing sorted(md_listing listing) {
  md_names_sort(&listing.files);
  md_names_sort(&listing.folders);
  return listing;
}

md_listing md_list_folder(md_builder *builder, const char *folder) {
  md_listing listing = {0};
  if (!md_is_folder(folder)) return listing;
  md_build_input(builder, MD_INPUT_FOLDER, folder);
  add_entries(builder, folder, "", &listing);
  return sorted(listing);
}

md_listing md_peek_folder(md_builder *builder, const char *folder) {
  md_listing listing = {0};
  md_os_listing probe;
  if (!md_os_listing_open(folder, &probe)) return listing;
  md_os_listing_close(&probe);
  add_entries(builder, folder, "", &listing);
  return sorted(listing);
}

static md_listing search_tree(md_builder *builder, const char *folder) {
  md_listing listing = {0};
  add_tree(builder, folder, "", NULL, &listing);
  return sorted(listing);
}

md_listing md_list_tree(md_builder *builder, const char *folder) {
  md_listing listing = search_tree(builder, folder);
  md_build_input(builder, MD_INPUT_TREE, folder);
  for (size_t i = 0; i < listing.folders.count; i++) // any of them may be a link to elsewhere
    md_build_input(builder, MD_INPUT_TREE, md_path_join(folder, listing.folders.items[i]).text);
  return listing;
}

const char *md_find_usual(md_builder *builder, const char *folder, const md_names *names, const char *words) {
  md_span rest = {words, strlen(words)};
  for (md_span word; md_span_next_word(&rest, &word);) {
    md_path wanted = md_path_format("%.*s", (int)word.length, word.text);
    for (size_t i = 0; i < names->count; i++)
      if (md_is_one_of(names->items[i], wanted.text))
        return md_arena_text(&builder->scratch, md_path_join(folder, names->items[i]).text);
  }
  return NULL;
}

// Files that come with data sets, and that nobody takes for pictures.
static bool is_companion(const char *name) {
  return md_path_has_extension(name,
                               "txt json jsonl xml yaml yml csv tsv md names labels data cache log lua") ||
         md_is_one_of(md_path_base(name), "LICENSE README");
}

static bool is_array(const char *name) { return md_file_format_for_name(name) == MD_IMAGE_NPY; }

// Arrays of a picture's shape that go with a data set as a whole are known by their names.
static bool is_picture_array(md_builder *builder, const char *folder, const char *name) {
  if (builder->status != MD_OK ||
      md_is_one_of(md_path_without_extension(md_path_base(name)).text,
                   "labels targets classes mean std embeddings features weights anchors palette"))
    return false;
  md_buffer *start = NULL;
  md_image_info info;
  md_status status =
      md_file_read_start(builder->context, md_path_join(folder, name).text, NPY_HEADER_BYTES, &start);
  if (status == MD_OK) status = md_image_probe(builder->context, start, NULL, &info);
  if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
  md_buffer_release(start);
  return status == MD_OK;
}

md_names md_without_maps(md_builder *builder, md_names files) {
  bool has_arrays = false;
  for (size_t i = 0; i < files.count && !has_arrays; i++) has_arrays = is_array(files.items[i]);
  if (!has_arrays) return files;
  md_arena arena = {builder->context, &builder->status};
  md_name_map stems = {0};
  for (size_t i = 0; i < files.count; i++)
    if (md_file_format_for_name(files.items[i]) != MD_IMAGE_UNKNOWN)
      *md_name_map_at(&arena, &stems, md_path_without_extension(files.items[i]).text) = (int64_t)i;
  md_names kept = {0};
  for (size_t i = 0; i < files.count; i++) {
    md_path stem = md_path_without_extension(files.items[i]), owner = md_path_without_extension(stem.text);
    bool has_key = is_array(files.items[i]) && strcmp(stem.text, owner.text) != 0;
    if (!has_key || md_name_map_find(&stems, owner.text) < 0)
      MD_APPEND(&builder->scratch, kept.items, kept.count, files.items[i]);
  }
  md_arena_release(&arena);
  return kept;
}

// A few arrays beside folders are about those: their statistics, a projection.
static bool is_beside_folders(md_builder *builder, const char *folder, const char *name) {
  return !strchr(name, '/') && md_peek_folder(builder, folder).folders.count > 0;
}

bool md_has_picture_arrays(md_builder *builder, const char *folder, const md_names *files) {
  int64_t surplus = 0;
  for (size_t i = 0; i < files->count; i++) {
    const char *name = files->items[i];
    surplus += is_array(name);
    surplus -= md_image_format_for_name(name) != MD_IMAGE_UNKNOWN && !strcasestr(name, "mask");
  }
  for (size_t i = 0, tried = 0; surplus > 0 && i < files->count && tried < MOST_ARRAYS_TRIED; i++) {
    if (!is_array(files->items[i])) continue;
    if (is_picture_array(builder, folder, files->items[i]))
      return surplus > MOST_ARRAYS_TRIED || !is_beside_folders(builder, folder, files->items[i]);
    tried++;
  }
  return false;
}

bool md_is_picture(md_builder *builder, const char *folder, const char *name) {
  if (is_array(name)) return is_picture_array(builder, folder, name);
  if (md_image_format_for_name(name) != MD_IMAGE_UNKNOWN) return true;
  if (is_companion(name) || builder->status != MD_OK) return false;
  md_buffer *start = NULL;
  md_status status =
      md_file_read_start(builder->context, md_path_join(folder, name).text, SNIFFED_BYTES, &start);
  if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
  bool is_picture = status == MD_OK && md_image_format_of(start->data, start->size) != MD_IMAGE_UNKNOWN;
  md_buffer_release(start);
  return is_picture;
}

bool md_has_picture(md_builder *builder, const char *folder, const md_names *files) {
  for (size_t i = 0; i < files->count; i++)
    if (!is_array(files->items[i]) && md_is_picture(builder, folder, files->items[i])) return true;
  return md_has_picture_arrays(builder, folder, files);
}

md_names md_list_pictures(md_builder *builder, const char *folder) {
  return md_pick_pictures(builder, folder, md_list_tree(builder, folder).files);
}

md_names md_pick_pictures(md_builder *builder, const char *folder, md_names files) {
  files = md_without_maps(builder, files);
  md_names pictures = {files.items};
  bool takes_arrays = md_has_picture_arrays(builder, folder, &files);
  for (size_t i = 0; i < files.count; i++) {
    if (is_array(files.items[i]) ? takes_arrays : md_is_picture(builder, folder, files.items[i])) {
      pictures.items[pictures.count++] = files.items[i];
    } else if (!is_companion(files.items[i])) {
      md_build_at_file(builder, md_path_join(folder, files.items[i]).text);
      md_build_warning(builder, "files that are not pictures", "is not a picture, and is left out");
    }
  }
  return pictures;
}

static md_path pairing_key(const char *name, bool fold) {
  md_path stem = md_path_without_extension(name);
  return fold ? md_name_key(stem.text) : md_path_tidy(stem.text, false);
}

static void pair_by(md_builder *builder, const md_names *pictures, const md_names *files, bool fold,
                    md_pairing *pairing) {
  md_arena arena = {builder->context, &builder->status};
  md_name_map positions = {0};
  for (size_t i = 0; i < files->count; i++)
    if (!pairing->taken[i])
      *md_name_map_at(&arena, &positions, pairing_key(files->items[i], fold).text) = (int64_t)i;
  for (size_t i = 0; i < pictures->count && positions.count > 0; i++) {
    int64_t *found = &pairing->file_of[i];
    if (*found < 0) *found = md_name_map_find(&positions, pairing_key(pictures->items[i], fold).text);
    if (*found >= 0) pairing->taken[*found] = true;
  }
  md_arena_release(&arena);
}

bool md_pair_files(md_builder *builder, const md_names *pictures, const md_names *files, md_pairing *out) {
  out->file_of = md_arena_alloc(&builder->scratch, pictures->count * sizeof *out->file_of);
  out->taken = md_arena_alloc(&builder->scratch, files->count * sizeof *out->taken);
  if (builder->status != MD_OK) return false;
  for (size_t i = 0; i < pictures->count; i++) out->file_of[i] = -1;
  memset(out->taken, 0, files->count * sizeof *out->taken);
  pair_by(builder, pictures, files, false, out);
  pair_by(builder, pictures, files, true, out);
  return builder->status == MD_OK;
}

void md_locator_add(md_builder *builder, md_locator *locator, const char *folder) {
  if (!md_names_have(&locator->folders, folder) && md_is_folder(folder))
    md_names_add(&builder->scratch, &locator->folders, folder);
}

static md_path stem_key(const char *path) { return pairing_key(md_path_base(path), true); }

// Only the first folder that has pictures is searched: the others may hold masks of the same names.
static void list_stems(md_builder *builder, md_locator *locator) {
  locator->listed = true;
  for (size_t f = 0; f < locator->folders.count && locator->files.count == 0; f++) {
    const char *folder = locator->folders.items[f];
    locator->searched = folder;
    md_names files = search_tree(builder, folder).files;
    for (size_t i = 0; i < files.count; i++) {
      if (md_image_format_for_name(files.items[i]) == MD_IMAGE_UNKNOWN) continue;
      int64_t *position = md_name_map_at(&builder->scratch, &locator->stems, stem_key(files.items[i]).text);
      *position = *position == -1 ? (int64_t)locator->files.count : AMBIGUOUS;
      md_names_add(&builder->scratch, &locator->files, md_path_join(folder, files.items[i]).text);
    }
  }
}

// A picture of the same name in the folder of another split, or of another camera, is another picture.
static bool may_stand_for(const md_locator *locator, const char *found, const char *annotated) {
  md_path folder = md_path_parent(found), wanted = md_name_key(md_path_parent(annotated).text);
  if (md_names_have(&locator->folders, folder.text)) return true;
  if (strcmp(md_path_base(md_name_key(folder.text).text), md_path_base(wanted.text)) == 0) return true;
  bool names_sibling = strchr(annotated, '/') && *annotated != '/' && annotated[1] != ':';
  md_split_role role = md_split_role_of(md_path_base(folder.text));
  return !names_sibling && (role == MD_SPLIT_UNKNOWN || locator->roles >> role & 1);
}

bool md_locate(md_builder *builder, md_locator *locator, const char *annotated, md_path *path,
               md_path *name) {
  md_path tidy = md_path_tidy(annotated, false);
  for (const char *end = tidy.text + strspn(tidy.text, "/"); *end; end += strspn(end, "/")) {
    for (size_t f = 0; f < locator->folders.count; f++) {
      *path = md_path_join(locator->folders.items[f], end);
      if (!md_is_file(path->text)) continue;
      *name = md_path_format("%s", end);
      return true;
    }
    end += strcspn(end, "/");
  }
  md_path unescaped = md_unescape_url(tidy.text);
  if (strcmp(unescaped.text, tidy.text) != 0 && !strchr(unescaped.text, '%'))
    return md_locate(builder, locator, unescaped.text, path, name);
  *path = tidy;
  if (*tidy.text != '/' || !md_is_file(tidy.text)) {
    if (!locator->listed) list_stems(builder, locator);
    int64_t position = md_name_map_find(&locator->stems, stem_key(tidy.text).text);
    if (position < 0 || builder->status != MD_OK) return false;
    if (!may_stand_for(locator, locator->files.items[position], tidy.text)) return false;
    *path = md_path_format("%s", locator->files.items[position]);
    md_build_input(builder, MD_INPUT_TREE,
                   locator->searched); // a second file of that name would hide this one
  }
  *name = md_path_format("%s", md_path_base(path->text));
  return true;
}
