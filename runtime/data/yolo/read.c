// YOLO data sets: Ultralytics' data.yaml, or just label files (LabelImg, Label Studio, CVAT).
#include "runtime/core/numbers.h"
#include "runtime/data/yolo/yaml.h"
#include "runtime/data/yolo/yolo.h"

#include <string.h>

// Where it begins in the path, or -1.
static int last_images_folder(const char *path) {
  md_path folded = md_path_tidy(path, true);
  int last = -1;
  for (const char *at = folded.text; (at = strstr(at, "images")); at++)
    if ((at == folded.text || at[-1] == '/') && (at[6] == '/' || !at[6])) last = (int)(at - folded.text);
  return last;
}

// The label file of ".../images/.../a.jpg" is ".../labels/.../a.txt", or else lies beside the picture.
static md_path label_path(const char *path, const char *extension) {
  int before = last_images_folder(path);
  md_path found = md_path_format("%s%s", path, extension);
  for (int capital = 0; before >= 0 && capital < 2; capital++) {
    md_path moved = md_path_format("%.*s%s%s%s", before, path, capital ? "Labels" : "labels",
                                   path + before + 6, extension);
    if (*extension ? md_is_file(moved.text) : md_is_folder(moved.text)) return moved;
  }
  return found;
}

// `paired` is NULL, or a label file whose name differs in letter case. `used` may be NULL.
static void add_picture(md_builder *builder, const char *path, const char *name, const char *paired,
                        md_name_map *used) {
  const md_sample *sample = md_build_sample(builder, path, name);
  if (!sample) return;
  md_path stem = md_path_without_extension(path), labels = label_path(stem.text, ".txt");
  if (!md_is_file(labels.text))
    labels = paired ? md_path_format("%s", paired) : label_path(stem.text, ".TXT");
  if (md_is_file(labels.text)) {
    if (used) *md_name_map_at(&builder->scratch, used, labels.text) = 1;
    md_read_annotations(builder, &(md_source_file){labels.text}, md_read_yolo_text);
  } else if (builder->dataset->facts.shape == MD_CALL_TARGET) {
    md_build_at(builder, sample->picture.path, builder->place.sample);
    md_build_warning(builder, "pictures without labels", "has no label file, and counts as background");
  }
}

static bool is_label_file(const char *name) {
  return md_path_has_extension(name, "txt") &&
         !md_is_one_of(md_path_base(name),
                       "classes.txt labels.txt train.txt val.txt test.txt README.txt LICENSE.txt");
}

// `found` is the folder of the labels, or NULL for the usual one.
static void add_folder(md_builder *builder, const char *folder, const char *found) {
  md_names pictures = md_list_pictures(builder, folder);
  md_path labels = found ? md_path_format("%s", found) : label_path(folder, "");
  md_path above = md_path_parent(labels.text);
  if (md_is_one_of(md_path_base(above.text), "labels")) md_build_input(builder, MD_INPUT_FOLDER, above.text);
  md_names all = md_list_tree(builder, labels.text).files, files = {all.items};
  for (size_t i = 0; i < all.count; i++)
    if (is_label_file(all.items[i])) files.items[files.count++] = all.items[i];
  md_pairing pairing;
  md_name_map used = {0};
  if (!md_pair_files(builder, &pictures, &files, &pairing)) return;
  for (size_t i = 0; i < pictures.count && md_build_goes_on(builder); i++) {
    int64_t file = pairing.file_of[i];
    md_path paired = md_path_join(labels.text, file < 0 ? "" : files.items[file]);
    add_picture(builder, md_path_join(folder, pictures.items[i]).text, pictures.items[i],
                file < 0 ? NULL : paired.text, &used);
  }
  for (size_t i = 0; i < files.count; i++) {
    md_path path = md_path_join(labels.text, files.items[i]);
    if (md_name_map_find(&used, path.text) > 0) continue;
    md_build_at_file(builder, path.text);
    md_build_warning(builder, "labels without a picture", "belongs to no picture in %s", folder);
  }
}

// A text file with a picture's path on each line.
static void add_list(md_builder *builder, const char *root, const char *list) {
  md_locator locator = {0};
  md_locator_add(builder, &locator, md_path_parent(list).text);
  md_locator_add(builder, &locator, root);
  md_span rest = md_build_load_text(builder, list), line;
  for (int64_t number = 1; md_span_next_line(&rest, &line) && md_build_goes_on(builder); number++) {
    if (line.length == 0) continue;
    const char *listed = md_arena_text_n(&builder->scratch, line.text, line.length);
    md_path path, name;
    if (md_locate(builder, &locator, listed, &path, &name)) {
      add_picture(builder, path.text, md_path_base(name.text), NULL, NULL);
    } else if (md_build_sample(builder, listed, listed)) {
      builder->place = (md_place){md_build_keep(builder, list), number, .sample = builder->place.sample};
      md_build_error(builder, "missing pictures", "cannot find %s", listed);
    }
  }
}

// Rectangles that are all upright may as well be outlines, and stay those. One split gets the verdict of the
// whole, for which the data set is read again from its `config_path` or else its `layout`.
static void settle_rectangles(md_builder *builder, const char *config_path, const md_layout *layout) {
  bool as_boxes = builder->must_be_rotated || (!builder->cannot_be_rotated && builder->has_slanted_rectangle);
  md_dataset_options options = builder->options;
  options.split = NULL;
  md_builder whole;
  if (builder->options.split && !builder->must_be_rotated && !builder->cannot_be_rotated &&
      md_build_goes_on(builder) &&
      md_build_check(builder, md_build_begin(builder->context, &options, &whole))) {
    if (config_path) md_read_yolo_file(&whole, config_path);
    else md_read_yolo_folder(&whole, layout);
    if (whole.status == MD_OK) as_boxes = whole.dataset->has_rotated_boxes;
    else if (whole.status != MD_ERROR_FORMAT && whole.status != MD_ERROR_IO)
      md_build_check(builder, whole.status);
    md_build_abandon(&whole);
  }
  md_settle_yolo_rectangles(builder, as_boxes);
}

typedef struct config {
  md_builder *builder;
  const char *path;
  yaml_document_t document;
} config;

static const yaml_node_t *member(config *c, const char *key) {
  const yaml_node_t *node = md_yaml_member(&c->document, yaml_document_get_root_node(&c->document), key);
  c->builder->place = (md_place){c->path, node ? (int64_t)node->start_mark.line + 1 : 0, .sample = -1};
  return node;
}

static bool read_integer(const char *text, int64_t lowest, int64_t highest, int64_t *out) {
  return text && md_parse_integer(text, strlen(text), out) && *out >= lowest && *out <= highest;
}

static void read_classes(config *c) {
  md_builder *builder = c->builder;
  int64_t count = 0, label;
  const char *stated = md_yaml_text(member(c, "nc"));
  if (stated && !read_integer(stated, 0, MD_MOST_UNNAMED_CLASSES, &count))
    md_build_fail(builder, "nc must be a count");
  const yaml_node_t *names = member(c, "names");
  if (md_yaml_text(names)) md_build_fail(builder, "names must be a list, or a mapping from numbers");
  for (int i = 0; i < md_yaml_count(names) && builder->status == MD_OK; i++) {
    const char *name = md_yaml_text(md_yaml_item(&c->document, names, i));
    label = i;
    if (!name || (names->type == YAML_MAPPING_NODE &&
                  !read_integer(md_yaml_key(&c->document, names, i), 0, MD_MOST_UNNAMED_CLASSES, &label)))
      md_build_fail(builder, "entry %d of names must be a class number and a name", i + 1);
    else md_build_class(builder, label, name);
  }
  if (names && stated && count != md_yaml_count(names))
    md_build_warning(builder, "wrong class counts", "has %d names, and nc says %s", md_yaml_count(names),
                     stated);
  for (label = 0; !names && label < count && builder->status == MD_OK; label++)
    md_build_class(builder, label, NULL);
  builder->dataset->has_class_list = builder->dataset->facts.class_count > 0;
}

static void read_channels(config *c) {
  const yaml_node_t *node = member(c, "channels");
  int64_t count = 0;
  if (node && !read_integer(md_yaml_text(node), 1, UINT16_MAX, &count))
    md_build_fail(c->builder, "channels must be a count");
  c->builder->dataset->pictures.stated_channels = (int)count;
}

static void read_joint_names(config *c, int count) {
  const yaml_node_t *by_class = member(c, "kpt_names");
  const yaml_node_t *names = md_yaml_count(by_class) ? md_yaml_item(&c->document, by_class, 0) : NULL;
  const char **kept =
      md_yaml_count(names) == count ? md_arena_alloc(&c->builder->kept, (size_t)count * sizeof *kept) : NULL;
  for (int i = 0; kept && i < count; i++) {
    const char *name = md_yaml_text(md_yaml_item(&c->document, names, i));
    kept[i] = md_build_keep(c->builder, name ? name : "");
  }
  c->builder->dataset->facts.joint_names = kept;
}

static void read_joints(config *c) {
  md_builder *builder = c->builder;
  const yaml_node_t *shape = member(c, "kpt_shape");
  int64_t count, columns, other;
  if (!shape && md_yaml_count(member(c, "flip_idx")) > 0 && !builder->options.kind)
    md_build_layout_error(builder, "conflicting settings",
                          "has flip_idx and no kpt_shape, so key points would be read as outlines. Add "
                          "kpt_shape: [%d, 2] or [%d, 3]; --kind yolo reads the rows as they are",
                          md_yaml_count(member(c, "flip_idx")), md_yaml_count(member(c, "flip_idx")));
  if (!shape) return;
  if (md_yaml_count(shape) != 2 ||
      !read_integer(md_yaml_text(md_yaml_item(&c->document, shape, 0)), 1, MD_MOST_JOINTS, &count) ||
      !read_integer(md_yaml_text(md_yaml_item(&c->document, shape, 1)), 2, 3, &columns)) {
    md_build_fail(builder, "kpt_shape must be [joints, 2] or [joints, 3]");
    return;
  }
  builder->dataset->facts.joint_count = (int)count;
  builder->dataset->point_columns = (int)columns;
  read_joint_names(c, (int)count);
  const yaml_node_t *order = member(c, "flip_idx");
  if (md_yaml_count(order) == 0) return;
  int32_t mirror[MD_MOST_JOINTS];
  for (int i = 0; i < count && i < md_yaml_count(order); i++)
    mirror[i] = read_integer(md_yaml_text(md_yaml_item(&c->document, order, i)), 0, count, &other)
                    ? (int32_t)other
                    : -1;
  if (md_yaml_count(order) != count || !md_build_flip_pairs(builder, mirror, (int)count))
    md_build_fail(builder, "flip_idx must give each of the %d joints its partner, from 0, or itself",
                  (int)count);
}

// `path:` and the entries are often stale, and Roboflow's start with a "../" too many. So the entry is first
// tried in the file's own folder, then with `path:` from there and from the working folder, and at last with
// more and more of its leading folders dropped.
static bool resolve(md_builder *builder, const char *folder, const char *base, const char *entry,
                    md_path *out) {
  md_path tidy = md_path_tidy(entry, false), stated = md_path_join(folder, md_path_tidy(base, false).text);
  for (size_t length = strlen(tidy.text); length > 1 && tidy.text[length - 1] == '/';)
    tidy.text[--length] = '\0';
  const char *inside = tidy.text;
  while (strncmp(inside, "../", 3) == 0 || strncmp(inside, "./", 2) == 0) inside = strchr(inside, '/') + 1;
  const char *tries[][2] = {
      {folder, inside}, {stated.text, tidy.text}, {folder, tidy.text}, {*base ? base : folder, tidy.text}};
  for (size_t i = 0; i < MD_COUNT(tries); i++) {
    *out = md_path_join(tries[i][0], tries[i][1]);
    md_build_input(builder, MD_INPUT_TREE, out->text); // if it is missing now, it is read once it is there
    if (md_is_folder(out->text) || md_is_file(out->text)) return true;
  }
  // One word alone, such as "images", would take in the other splits.
  while ((inside = strchr(inside, '/')) && (strchr(++inside, '/') || !md_is_one_of(inside, "images"))) {
    *out = md_path_join(folder, inside + strspn(inside, "/"));
    if (md_is_folder(out->text) || md_is_file(out->text)) return true;
  }
  return false;
}

static bool is_other_file(const char *path, const char *other) {
  md_path_facts own = md_os_facts(path), others = md_os_facts(other);
  return own.kind != MD_PATH_MISSING && others.kind != MD_PATH_MISSING && !md_os_same_file(own, others);
}

static void add_entry(md_builder *builder, const char *folder, const char *path, const char *stated) {
  if (is_other_file(path, stated))
    md_build_warning(builder, "ambiguous paths", "%s is read, and Ultralytics would read %s", path, stated);
  if (md_is_folder(path)) add_folder(builder, path, NULL);
  else add_list(builder, folder, path);
}

static void read_split(config *c, const char *split, const char *folder, const char *base) {
  md_builder *builder = c->builder;
  const yaml_node_t *node = member(c, split);
  md_place place = builder->place;
  for (int i = 0; i < (md_yaml_text(node) ? 1 : md_yaml_count(node)) && builder->status == MD_OK; i++) {
    const char *entry = md_yaml_text(md_yaml_text(node) ? node : md_yaml_item(&c->document, node, i));
    md_path path;
    builder->place = place;
    if (!entry) md_build_fail(builder, "%s must be a path, or a list of paths", split);
    else if (!resolve(builder, folder, base, entry, &path))
      md_build_warning(builder, "missing splits", "cannot find the pictures of %s: %s", split, entry);
    else if (!md_build_split(builder, split)) return;
    else add_entry(builder, folder, path.text, md_path_join(md_path_join(folder, base).text, entry).text);
  }
}

bool md_yolo_names_split(const char *key, const char *value) {
  return md_is_split_name(key) || md_is_one_of(key, "eval dev holdout") ||
         (value && !md_is_one_of(key, "names") && strcmp(value, md_path_format("%s.txt", key).text) == 0);
}

// The mask of ".../images/.../a.jpg" is ".../MASKS_DIR/.../a.png".
static void add_masks(md_builder *builder, const char *masks_dir) {
  md_dataset *dataset = builder->dataset;
  for (int64_t i = 0; i < dataset->facts.length && md_build_goes_on(builder); i++) {
    md_sample *sample = &dataset->samples[i];
    md_path stem = md_path_without_extension(sample->picture.path);
    int before = last_images_folder(stem.text);
    md_path folder = md_path_format("%.*s%s", MD_MAX(before, 0), stem.text, masks_dir);
    md_path path = md_path_format("%s%s.png", folder.text, stem.text + (before < 0 ? 0 : before + 6));
    md_build_input(builder, MD_INPUT_TREE, folder.text);
    md_build_at(builder, sample->picture.path, i);
    if (before >= 0 && md_is_file(path.text)) sample->mask.path = md_build_keep(builder, path.text);
    else md_build_error(builder, "missing masks", "has no mask %s", path.text);
  }
}

// Ultralytics takes a folder "masks" without being told to.
static const char *find_masks_dir(config *c, const char *root) {
  const char *stated = md_yaml_text(member(c, "masks_dir"));
  return stated                                                                        ? stated
         : md_is_folder(md_path_join(root, "masks").text) && !c->builder->options.kind ? "masks"
                                                                                       : NULL;
}

static void read_config(config *c) {
  static const char *const splits[] = {"train", "val",        "valid", "test", "minival",
                                       "Train", "Validation", "Test",  NULL};
  md_path folder = md_path_parent(c->path);
  const char *base = md_yaml_text(member(c, "path"));
  md_path root = md_path_join(folder.text, base ? base : "");
  if (!md_is_folder(root.text)) root = base && md_is_folder(base) ? md_path_format("%s", base) : folder;
  const char *masks_dir = find_masks_dir(c, root.text);
  bool has_rows = !masks_dir || md_is_folder(md_path_join(root.text, "labels").text);
  md_build_set_shape(c->builder, has_rows ? MD_CALL_TARGET : MD_CALL_MASK, folder.text);
  c->builder->dataset->has_masks_dir = masks_dir != NULL;
  c->builder->dataset->normalized = true;
  read_classes(c);
  read_channels(c);
  read_joints(c);
  const char *task = md_yaml_text(member(c, "task"));
  c->builder->must_be_rotated = task && md_is_one_of(task, "obb");
  c->builder->cannot_be_rotated = task && md_is_one_of(task, "segment");
  for (const char *const *split = splits; *split; split++)
    read_split(c, *split, folder.text, base ? base : "");
  const yaml_node_t *all = yaml_document_get_root_node(&c->document);
  for (int i = 0; i < md_yaml_count(all); i++) {
    const char *key = md_yaml_key(&c->document, all, i);
    const yaml_node_t *value = md_yaml_item(&c->document, all, i);
    bool is_new = key && value == member(c, key) && md_yolo_names_split(key, md_yaml_text(value));
    for (const char *const *split = splits; is_new && *split; split++) is_new = strcmp(*split, key) != 0;
    if (is_new) read_split(c, key, folder.text, base ? base : "");
  }
  if (masks_dir) add_masks(c->builder, masks_dir);
}

void md_read_yolo_file(md_builder *builder, const char *path) {
  config c = {builder, path};
  md_span text = md_build_load_text(builder, path);
  if (builder->status != MD_OK ||
      !md_build_check(builder, md_yaml_load(builder->context, path, text, &c.document)))
    return;
  builder->dataset->extra = md_arena_text_n(&builder->kept, text.text, text.length);
  read_config(&c);
  yaml_document_delete(&c.document);
  settle_rectangles(builder, path, NULL);
}

static const char *find_config(md_builder *builder, const md_layout *layout) {
  const char *usual =
      md_find_usual(builder, layout->root.path, &layout->root.listing.files, "data.yaml data.yml");
  const md_finding *found = md_first_finding(layout->survey, MD_YOLO_CONFIG);
  return usual ? usual : found && !found->site->parent ? found->path : NULL;
}

static bool has_label_file(md_names files) {
  for (size_t i = 0; i < files.count; i++)
    if (is_label_file(files.items[i])) return true;
  return false;
}

// Files that are all empty or broken are labels only by their place, or by a list of classes beside them.
static bool has_labels(md_builder *builder, const md_layout *layout, const md_folder *folder) {
  if (md_find_annotations(builder, layout, folder, "yolo")) return true;
  const md_listing *listing = &folder->listing;
  const char *labels = md_find_subfolder(builder, folder, "labels");
  if (labels && md_find_subfolder(builder, folder, "images"))
    return has_label_file(md_list_tree(builder, labels).files);
  return md_find_usual(builder, folder->path, &listing->files, "obj.names _darknet.labels") ||
         (md_find_usual(builder, folder->path, &listing->files, "classes.txt") &&
          has_label_file(listing->files));
}

static void add_part(md_builder *builder, const md_layout *layout, const md_folder *part) {
  const char *labels = md_find_annotations(builder, layout, part, "yolo");
  const char *pictures = md_find_pictures(builder, layout, part);
  if (strncmp(md_path_base(pictures), "obj_", 4) == 0) labels = pictures = part->path;
  md_listing inner = md_list_folder(builder, pictures);
  md_names splits = {0}, named = md_pick_splits(builder, pictures, &inner.folders);
  for (size_t i = 0; i < inner.folders.count; i++) {
    const char *name = inner.folders.items[i];
    bool is_cvat = strncmp(name, "obj_", 4) == 0 && strlen(name) > strlen("obj__data"); // "obj_train_data"
    md_path split = is_cvat ? md_path_format("%.*s", (int)(strlen(name) - strlen("obj__data")), name + 4)
                            : md_path_format("%s", name);
    if (is_cvat || md_names_have(&named, name)) md_names_add(&builder->scratch, &splits, split.text);
  }
  bool is_split = !*part->split && splits.count > 0 && splits.count == inner.folders.count &&
                  !md_has_picture(builder, pictures, &inner.files);
  if (!is_split && md_build_split(builder, part->split)) add_folder(builder, pictures, labels);
  for (size_t i = 0; is_split && i < splits.count; i++)
    if (md_build_split(builder, splits.items[i]))
      add_folder(builder, md_path_join(pictures, inner.folders.items[i]).text,
                 labels ? md_path_join(labels, inner.folders.items[i]).text : NULL);
}

bool md_read_yolo_folder(md_builder *builder, const md_layout *layout) {
  const char *path = find_config(builder, layout);
  if (path) {
    md_read_yolo_file(builder, path);
    return true;
  }
  const md_folder *parts;
  size_t count = md_layout_select(builder, layout, has_labels, &parts);
  if (count == 0) return false;
  md_build_set_shape(builder, MD_CALL_TARGET, layout->root.path);
  builder->dataset->normalized = true;
  const char *found = md_find_annotations(builder, layout, parts, "yolo");
  md_path labels = md_path_join(found ? "" : parts->path, found ? found : "labels");
  md_listing beside_labels = md_list_folder(builder, labels.text);
  builder->dataset->has_class_list =
      md_read_class_list(builder, layout->root.path, &layout->root.listing, 0) ||
      md_read_class_list(builder, parts->path, &parts->listing, 0) ||
      md_read_class_list(builder, labels.text, &beside_labels, 0);
  for (size_t p = 0; p < count; p++) add_part(builder, layout, &parts[p]);
  settle_rectangles(builder, NULL, layout);
  return true;
}
