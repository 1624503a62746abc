// Pascal VOC: the original folders, or XML files beside the pictures (LabelImg, Roboflow).
#include "runtime/core/numbers.h"
#include "runtime/data/voc/voc.h"
#include "runtime/data/voc/xml.h"
#include "runtime/data/words.h"

#include <inttypes.h>
#include <string.h>

// In the order of their values in masks, from 1.
static const char *const voc_classes[] = {"aeroplane",   "bicycle", "bird",  "boat",      "bottle",
                                          "bus",         "car",     "cat",   "chair",     "cow",
                                          "diningtable", "dog",     "horse", "motorbike", "person",
                                          "pottedplant", "sheep",   "sofa",  "train",     "tvmonitor"};

// The files of one folder, and the pictures that they belong to.
typedef struct paired_folder {
  const char *folder; // NULL if there is none
  md_names files;
  md_pairing pairing;
} paired_folder;

typedef struct part {
  paired_folder pictures, annotations, masks, instances;
  md_name_map stems, folded_stems; // of the pictures
  uint32_t *lists;                 // for each picture
  bool has_split_folders;
} part;

// Stanford Dogs' files have no extension.
static bool is_bare_xml(md_builder *builder, const char *folder, const char *name) {
  md_path path = md_path_join(folder, name);
  if (*md_path_extension(name) || !md_is_file(path.text)) return false;
  md_span start = md_build_peek(builder, path.text, 256);
  return start.length > 0 && memmem(start.text, start.length, "<annotation>", strlen("<annotation>"));
}

// In a folder, which may be NULL, and below it.
static md_names list_files(md_builder *builder, const char *folder, const char *extension) {
  md_names all = folder ? md_list_tree(builder, folder).files : (md_names){0}, files = {all.items};
  for (size_t i = 0; i < all.count; i++)
    if (md_path_has_extension(all.items[i], extension) ||
        (strcmp(extension, "xml") == 0 && is_bare_xml(builder, folder, all.items[i])))
      files.items[files.count++] = all.items[i];
  return files;
}

static paired_folder pair_folder(md_builder *builder, const part *p, const char *folder,
                                 const char *extension) {
  md_names files = list_files(builder, folder, extension);
  md_pairing pairing;
  md_pair_files(builder, &p->pictures.files, &files, &pairing);
  return (paired_folder){folder, files, pairing};
}

static void index_pictures(md_builder *builder, part *p) {
  for (size_t i = 0; i < p->pictures.files.count; i++) {
    const char *name = p->pictures.files.items[i];
    *md_name_map_at(&builder->scratch, &p->stems, md_path_without_extension(name).text) = (int64_t)i;
    *md_name_map_at(&builder->scratch, &p->folded_stems,
                    md_name_key(md_path_without_extension(name).text).text) = (int64_t)i;
  }
}

// -1 if there is none.
static int64_t find_picture(const part *p, const char *stem) {
  int64_t position = md_name_map_find(&p->stems, md_path_tidy(stem, false).text);
  return position >= 0 ? position : md_name_map_find(&p->folded_stems, md_name_key(stem).text);
}

static const char *keep_path(md_builder *builder, const paired_folder *from, int64_t position) {
  if (position < 0 || builder->status != MD_OK) return NULL;
  return md_build_keep(builder, md_path_join(from->folder, from->files.items[position]).text);
}

static const char *annotation_folder(md_builder *builder, const md_layout *layout, const md_folder *folder) {
  const char *found = md_find_annotations(builder, layout, folder, "voc");
  const char *usual = md_find_subfolder(builder, folder, "Annotations annotation xml xmls labels");
  bool is_within = found && usual && strncmp(found, usual, strlen(usual)) == 0;
  return !is_within && list_files(builder, usual, "xml").count > 0 ? usual : found;
}

static bool is_voc(md_builder *builder, const md_layout *layout, const md_folder *folder) {
  return md_find_subfolder(builder, folder, "SegmentationClass") ||
         annotation_folder(builder, layout, folder);
}

// NULL for a broken file, which is reported when its sample is read.
static const md_xml *load_quietly(md_builder *builder, md_arena *tree, const char *path) {
  md_buffer *text = NULL;
  const md_xml *root = NULL;
  md_status status = md_build_read_text(builder, path, &text);
  if (status == MD_OK) status = md_xml_parse(tree, path, (md_span){text->data, text->size}, &root);
  if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
  md_buffer_release(text);
  return status == MD_OK ? root : NULL;
}

// The picture that a file's <filename> names, or -1.
static int64_t named_picture(md_builder *builder, const part *p, const char *path) {
  md_arena tree = {builder->context, &builder->status};
  const md_xml *name = path ? md_xml_child(load_quietly(builder, &tree, path), "filename") : NULL;
  int64_t position =
      name ? find_picture(p,
                          md_path_without_extension(md_path_base(md_path_tidy(name->text, false).text)).text)
           : -1;
  md_arena_release(&tree);
  return position;
}

// A file belongs to the picture of its own name. <filename> goes stale when files are renamed, and comes
// second.
static void match_annotations(md_builder *builder, part *p) {
  int64_t *file_of = p->annotations.pairing.file_of;
  for (size_t i = 0; i < p->annotations.files.count && md_build_goes_on(builder); i++) {
    if (p->annotations.pairing.taken[i]) continue;
    const char *path = keep_path(builder, &p->annotations, (int64_t)i);
    int64_t picture = named_picture(builder, p, path);
    md_build_at(builder, path ? path : "", -1);
    if (picture >= 0 && file_of[picture] < 0) file_of[picture] = (int64_t)i;
    else
      md_build_error(builder, "missing pictures",
                     "belongs to no picture in %s; --images names another folder", p->pictures.folder);
  }
}

static void read_list(md_builder *builder, part *p, const char *path, uint32_t bit) {
  md_build_at_file(builder, path);
  for (md_span rest = md_build_load_text(builder, path), line; md_span_next_line(&rest, &line);) {
    builder->place.line++;
    md_path name = md_path_format("%.*s", (int)MD_MIN(line.length, MD_PATH_MAX), line.text);
    int64_t picture = find_picture(p, name.text);
    if (picture < 0) picture = find_picture(p, md_path_without_extension(name.text).text);
    if (picture >= 0) p->lists[picture] |= bit;
    else if (line.length > 0)
      md_build_warning(builder, "labels without a picture", "there is no picture %s", name.text);
  }
}

// The lists for single classes, such as "Main/dog_train.txt", follow from the annotations and are not read.
static void read_lists(md_builder *builder, part *p, const char *folder) {
  md_names files = list_files(builder, folder, "txt"), *lists = &builder->dataset->lists;
  for (size_t i = 0; i < files.count && lists->count < MD_MOST_IMAGE_SETS && md_build_goes_on(builder); i++) {
    md_path name = md_path_without_extension(files.items[i]);
    const char *last_word = strrchr(md_path_base(name.text), '_');
    if ((last_word && md_is_split_name(last_word + 1)) ||
        md_is_one_of(md_path_parent(name.text).text, "Layout Action"))
      continue;
    read_list(builder, p, md_path_join(folder, files.items[i]).text, UINT32_C(1) << lists->count);
    md_names_add(&builder->kept, lists, name.text);
  }
}

// Tells whether every picture lies in a split's folder, as in "images/train/a.jpg".
static bool has_split_folders(md_builder *builder, const paired_folder *pictures) {
  md_names folders = md_peek_folder(builder, pictures->folder).folders;
  md_names splits = md_pick_splits(builder, pictures->folder, &folders);
  for (size_t i = 0; i < pictures->files.count; i++) {
    const char *name = pictures->files.items[i], *slash = strchr(name, '/');
    if (!slash || !md_names_have(&splits, md_path_format("%.*s", (int)(slash - name), name).text))
      return false;
  }
  return true;
}

static void add_picture(md_builder *builder, const part *p, size_t position, uint32_t lists) {
  const char *name = p->pictures.files.items[position];
  md_path path = md_path_join(p->pictures.folder, name);
  const char *mask = keep_path(builder, &p->masks, p->masks.pairing.file_of[position]);
  if (!mask && builder->dataset->facts.shape == MD_CALL_MASK) {
    md_build_at_file(builder, path.text);
    md_build_warning(builder, "pictures without labels", "has no mask, and is left out");
    return;
  }
  md_sample *sample =
      md_build_sample(builder, path.text, p->has_split_folders ? strchr(name, '/') + 1 : name);
  if (!sample) return;
  sample->mask.path = mask;
  sample->lists = lists;
  if (builder->dataset->facts.shape == MD_CALL_MASK) return;
  md_build_at(builder, sample->picture.path, builder->place.sample);
  int64_t annotation = p->annotations.pairing.file_of[position];
  if (annotation < 0) {
    md_build_warning(builder, "pictures without labels", "has no annotation file, and counts as background");
    return;
  }
  sample->instances = keep_path(builder, &p->instances, p->instances.pairing.file_of[position]);
  md_path file = md_path_join(p->annotations.folder, p->annotations.files.items[annotation]);
  md_read_annotations(builder, &(md_source_file){file.text}, md_read_voc_text);
}

static void add_pictures(md_builder *builder, const part *p, const char *folder_split) {
  bool is_wanted = false;
  md_path last = {"/"};
  for (size_t i = 0; i < p->pictures.files.count && md_build_goes_on(builder); i++) {
    const char *name = p->pictures.files.items[i];
    md_path split = p->has_split_folders ? md_path_format("%.*s", (int)strcspn(name, "/"), name)
                                         : md_path_format("%s", folder_split);
    if (strcmp(split.text, last.text) != 0) is_wanted = md_build_split(builder, (last = split).text);
    if (is_wanted) add_picture(builder, p, i, 0);
  }
}

static void add_listed_pictures(md_builder *builder, const part *p) {
  size_t count = p->pictures.files.count;
  md_image_sets sets = md_resolve_image_sets(builder, p->lists, count);
  for (size_t s = 0; s < sets.splits.count; s++) {
    const char *split = sets.splits.items[s];
    bool is_wanted = md_build_split(builder, split), is_held_out = md_is_held_out(md_split_role_of(split));
    for (size_t i = 0; i < count && md_build_goes_on(builder); i++) {
      uint32_t lists;
      if (!md_image_sets_have(&sets, split, i, &lists)) continue;
      if (is_wanted) add_picture(builder, p, i, lists);
      else if (is_held_out)
        md_note_held_out(builder, split, md_path_join(p->pictures.folder, p->pictures.files.items[i]).text);
    }
  }
}

// Classes are numbered over all splits, so those that are not wanted still give their names.
static void mention_classes(md_builder *builder, const paired_folder *annotations) {
  for (size_t i = 0; i < annotations->files.count && md_build_goes_on(builder); i++) {
    md_arena tree = {builder->context, &builder->status};
    const md_xml *root =
        load_quietly(builder, &tree, md_path_join(annotations->folder, annotations->files.items[i]).text);
    if (root) md_mention_voc_classes(builder, root);
    md_arena_release(&tree);
  }
}

static void add_part(md_builder *builder, const md_layout *layout, const md_folder *folder) {
  const char *pictures = md_find_pictures(builder, layout, folder);
  part p = {{pictures, md_list_pictures(builder, pictures)}};
  index_pictures(builder, &p);
  p.annotations = pair_folder(builder, &p, annotation_folder(builder, layout, folder), "xml");
  p.masks = pair_folder(builder, &p, md_find_subfolder(builder, folder, "SegmentationClass"), "png");
  p.instances = pair_folder(builder, &p, md_find_subfolder(builder, folder, "SegmentationObject"), "png");
  size_t count = p.pictures.files.count;
  p.lists = md_arena_alloc(&builder->scratch, count * sizeof *p.lists);
  if (builder->status != MD_OK) return;
  memset(p.lists, 0, count * sizeof *p.lists);
  match_annotations(builder, &p);
  const char *lists = *folder->split ? NULL : md_find_subfolder(builder, folder, "ImageSets");
  if (lists) read_lists(builder, &p, lists);
  p.has_split_folders =
      !*folder->split && builder->dataset->lists.count == 0 && has_split_folders(builder, &p.pictures);
  if (builder->dataset->lists.count > 0 && !*folder->split) add_listed_pictures(builder, &p);
  else add_pictures(builder, &p, folder->split);
  if (builder->options.split) mention_classes(builder, &p.annotations);
}

static bool are_voc_classes(const md_builder *builder) {
  size_t found = 0;
  for (size_t i = 0; i < MD_COUNT(voc_classes); i++)
    found += md_name_map_find(&builder->mentions, voc_classes[i]) >= 0;
  return found == builder->mentioned.count;
}

// Labels agree with the masks: those of the data set's own list, else VOC's where masks and names allow, else
// by name from 1.
static void number_classes(md_builder *builder, bool has_masks) {
  md_dataset *dataset = builder->dataset;
  md_arena *scratch = &builder->scratch;
  if (!dataset->has_class_list && has_masks && are_voc_classes(builder))
    for (size_t i = 0; i < MD_COUNT(voc_classes); i++)
      md_build_class(builder, (int64_t)i + 1, voc_classes[i]);
  md_name_map positions = {0};
  int64_t last = 0;
  for (int i = 0; i < dataset->facts.class_count; i++) {
    *md_name_map_at(scratch, &positions, dataset->classes[i].name) = i;
    last = MD_CLAMP(dataset->classes[i].label, last, INT32_MAX);
  }
  md_names names = {
      md_arena_copy(scratch, builder->mentioned.items, builder->mentioned.count * sizeof(char *))};
  if (builder->status != MD_OK) return;
  names.count = builder->mentioned.count;
  md_names_sort(&names);
  for (size_t i = 0; i < names.count; i++) {
    int64_t *position = md_name_map_at(scratch, &positions, names.items[i]);
    if (*position >= 0) continue;
    *position = dataset->facts.class_count;
    while (md_build_has_class(builder, ++last)) continue;
    md_build_class(builder, last, names.items[i]);
    md_build_at(builder, dataset->facts.root, -1);
    if (dataset->has_class_list)
      md_build_warning(builder, "unknown classes",
                       "\"%s\" is not in the list of classes, and becomes %" PRId64, names.items[i], last);
  }
  for (int64_t i = 0; i < dataset->object_count && builder->status == MD_OK; i++) {
    int64_t *label = &dataset->objects[i]->label;
    *label = dataset->classes[md_name_map_find(&positions, builder->mentioned.items[*label])].label;
  }
}

bool md_read_voc(md_builder *builder, const md_layout *layout) {
  const md_folder *parts;
  size_t count = md_layout_select(builder, layout, is_voc, &parts);
  if (count == 0) return false;
  bool has_boxes = false, has_masks = false;
  for (size_t p = 0; p < count; p++) {
    has_boxes |= annotation_folder(builder, layout, &parts[p]) != NULL;
    has_masks |= md_find_subfolder(builder, &parts[p], "SegmentationClass") != NULL;
  }
  md_build_set_shape(builder, has_boxes ? MD_CALL_TARGET : MD_CALL_MASK, layout->root.path);
  builder->dataset->has_difficult = true;
  builder->dataset->has_class_list = md_read_class_list(builder, layout->root.path, &layout->root.listing, 1);
  for (size_t p = 0; p < count; p++) add_part(builder, layout, &parts[p]);
  number_classes(builder, has_masks);
  return true;
}
