// Tells the format of an annotation file from its two ends. Nothing is parsed, so a broken file is still
// recognised, and its reader says what is wrong with it.
#include "runtime/core/numbers.h"
#include "runtime/data/kinds/survey.h"
#include "runtime/data/words.h"

#include <string.h>

enum {
  JSON_BYTES = 1 << 18,
  OTHER_BYTES = 1 << 13,
  MOST_ROWS = 12,
  MOST_OPENING_ROWS = 3,
  MOST_LABEL_CELLS = 6
};

#define UNKNOWN "annotations of an unknown format"

typedef struct excerpt {
  md_builder *builder;
  const char *path, *name;
  const md_data_survey *survey;
  md_name_map *stems;
  md_span text;
  bool is_cut_off;
} excerpt;

// A file that cannot be read gives nothing. Dropping the zeros makes UTF-16 plain enough.
static md_span read_ends(const char *path, char *room, size_t start_bytes, size_t end_bytes,
                         bool *is_cut_off) {
  md_os_file file = md_is_file(path) ? md_os_open(path, MD_OPEN_READ) : -1;
  if (file < 0) return (md_span){""};
  int64_t size = md_os_file_facts(file).size, count = md_os_read_at(file, room, start_bytes, 0), more = 0;
  *is_cut_off = count > 0 && count < size;
  if (*is_cut_off)
    more = md_os_read_at(file, room + count, end_bytes, MD_MAX(count, size - (int64_t)end_bytes));
  md_os_close(file);
  size_t total = (size_t)(MD_MAX(count, 0) + MD_MAX(more, 0)), length = 0;
  for (size_t at = md_text_is_utf16(room, total) ? 2 : md_text_mark_size(room, total); at < total; at++)
    if (room[at]) room[length++] = room[at];
  return (md_span){room, length};
}

static bool has(const excerpt *e, const char *piece) {
  return memmem(e->text.text, e->text.length, piece, strlen(piece)) != NULL;
}

static bool has_any_key(const excerpt *e, const char *keys) {
  md_span rest = {keys, strlen(keys)};
  for (md_span key; md_span_next_word(&rest, &key);)
    if (has(e, md_path_format("\"%.*s\"", (int)key.length, key.text).text)) return true;
  return false;
}

static bool has_list(const excerpt *e, const char *key) {
  const char *end = e->text.text + e->text.length;
  for (const char *at = e->text.text; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
    at += strlen(key);
    while (at < end && (*at == ':' || (unsigned char)*at <= ' ')) at++;
    if (at < end && *at == '[') return true;
  }
  return false;
}

static bool starts_with(const char *name, const char *start) {
  return strncmp(name, start, strlen(start)) == 0;
}

// The folder of a picture with that name, whatever its extension; or NULL.
static const md_site *site_of_picture(const excerpt *e, const char *stem) {
  const md_data_survey *survey = e->survey;
  bool is_indexed = e->stems->count > 0;
  for (size_t s = 0; s < survey->site_count && !is_indexed; s++)
    for (size_t i = 0; i < survey->sites[s]->pictures.count; i++)
      *md_name_map_at(&e->builder->scratch, e->stems, md_path_key(survey->sites[s]->pictures.items[i]).text) =
          (int64_t)s;
  int64_t position = md_name_map_find(e->stems, md_path_tidy(stem, true).text);
  return position < 0 ? NULL : survey->sites[position];
}

// "a.pose.txt" goes with "a.png", and with "a.color.png" beside it.
static bool is_named_like_picture(const excerpt *e) {
  md_path stem = md_path_without_extension(e->name), start = md_path_without_extension(stem.text);
  if (site_of_picture(e, stem.text) || site_of_picture(e, start.text)) return true;
  static const char *const roles[] = {"color", "colour", "rgb", "image", "img"};
  for (size_t i = 0; i < MD_COUNT(roles); i++)
    if (site_of_picture(e, md_path_format("%s.%s", start.text, roles[i]).text)) return true;
  return false;
}

// ---- Tables and lists

// What a row of a table, or any other text, says about pictures.
typedef struct row_facts {
  int cells;
  int numbers;
  int pictures;      // cells with a picture's extension
  bool names_file;   // one of those is the name of a picture that is there
  bool names_stem;   // the first or second cell is a picture's name without its extension
  bool names_number; // the same for a first cell that is a number, which may as well count the rows
  bool may_name;     // any word is a picture's stem, or starts with its whole name, as in "a.jpg_1"
  bool names_folder; // a cell, or a part of its path, is a folder that holds pictures
} row_facts;

static bool is_class_folder(const excerpt *e, const char *name) {
  for (size_t s = 0; s < e->survey->site_count && !md_names_part(name); s++) {
    const md_site *site = e->survey->sites[s];
    if (site->pictures.count == 0 || !site->parent || md_names_part(site->name)) continue;
    const md_names *classes = &site->parent->listing.folders;
    return classes->count > 1 && md_names_have(classes, name);
  }
  return false;
}

static row_facts read_row(const excerpt *e, md_span row, const char *separators) {
  row_facts facts = {0};
  for (size_t at = 0, end; at < row.length; at = end + 1) {
    for (end = at; end < row.length && !strchr(separators, row.text[end]);) end++;
    md_span cell = md_span_trim((md_span){row.text + at, end - at});
    double number;
    if (cell.length == 0) continue;
    bool is_number = md_parse_number(cell.text, cell.length, &number);
    facts.numbers += is_number;
    if (++facts.cells > 2 && is_number) continue;
    md_path text =
        md_path_tidy(md_path_format("%.*s", (int)MD_MIN(cell.length, 1000), cell.text).text, false);
    const char *name = md_path_base(text.text);
    bool is_picture = md_image_format_for_name(name) != MD_IMAGE_UNKNOWN && *name != '.';
    facts.pictures += is_picture;
    bool is_stem = site_of_picture(e, name),
         has_stem = site_of_picture(e, md_path_without_extension(name).text);
    facts.names_file |= is_picture && has_stem;
    if (facts.cells <= (is_number ? 1 : 2) && is_stem)
      *(is_number ? &facts.names_number : &facts.names_stem) = true;
    facts.may_name |= !is_number && (is_stem || has_stem);
    facts.names_folder |=
        is_class_folder(e, text.text) || is_class_folder(e, md_path_base(md_path_parent(text.text).text));
  }
  return facts;
}

static row_facts read_start(const excerpt *e) {
  return read_row(e, (md_span){e->text.text, MD_MIN(e->text.length, OTHER_BYTES)}, "\"<>,;\t\r\n");
}

static bool names_pictures(const excerpt *e) { return read_start(e).pictures > 0; }

static bool has_column(const excerpt *e, const char *words) {
  return md_has_word(md_path_format("%.*s", (int)MD_MIN(e->text.length, 200), e->text.text).text, words);
}

static bool is_class_list(const excerpt *e) {
  return md_has_word(e->name, "classes class names codes colors labelmap") && !names_pictures(e);
}

static const char *tell_table(const excerpt *e) {
  if (strcasestr(e->name, "submission") || md_is_one_of(e->name, "results.csv") || is_class_list(e))
    return NULL;
  if (md_is_one_of(e->name, "metadata.csv") && has(e, "file_name")) return "hugging-face";
  int rows = 0, about_pictures = 0, of_folders = 0, with_labels = 0;
  md_span rest = e->text;
  for (md_span line; rows < MOST_ROWS && md_span_next_line(&rest, &line);) {
    row_facts row = read_row(e, line, ",;\t|\"");
    rows += row.cells > 0;
    if (row.pictures == 0 && !row.names_stem &&
        !((row.names_number || row.may_name) && has_column(e, "id image img file filename")))
      continue;
    about_pictures++;
    of_folders += row.names_folder;
    with_labels += row.cells > 1 && row.pictures < 2; // two pictures are a picture and its mask
  }
  if (about_pictures == 0 || (2 * about_pictures < rows - 3 && !names_pictures(e))) return NULL;
  if (of_folders == about_pictures && !has_column(e, "xmin roi bbox box boxes encoded rle polygon points"))
    return MD_CLASS_TABLE;
  return with_labels > 0 ? "table" : MD_PICTURE_LIST;
}

static const char *tell_row(const excerpt *e, md_span line) {
  row_facts row = read_row(e, line, " \t");
  md_span first, rest = line;
  md_span_next_word(&rest, &first);
  double value;
  int64_t label;
  bool starts_with_number = md_parse_number(first.text, first.length, &value);
  if (row.pictures > 0) {
    if (row.pictures > 1 ||
        md_image_format_for_name(md_path_format("%.*s", (int)MD_MIN(line.length, 1000), line.text).text))
      return MD_PICTURE_LIST;
    if (row.names_folder && row.cells == 2) return MD_CLASS_TABLE;
    return row.cells == 2 && read_row(e, line, ", \t").numbers < 4 ? "table" : UNKNOWN;
  }
  // As in CUB-200, where a row's number stands for its picture.
  if (row.numbers >= 4 && !is_named_like_picture(e) && md_has_word(e->name, "boxes bboxes bbox landmarks"))
    return UNKNOWN;
  if (!starts_with_number && (row.cells == 15 || row.cells == 16) && row.numbers == row.cells - 1)
    return "kitti";
  if (starts_with_number && (row.cells == 9 || row.cells == 10) && row.numbers == row.cells - 1)
    return "dota";
  if (row.cells < 5)
    return read_row(e, line, ", \t").numbers >= 4 && is_named_like_picture(e) ? UNKNOWN : NULL;
  if (row.numbers < row.cells)
    return row.numbers >= 4 && 2 * row.numbers > row.cells && is_named_like_picture(e) &&
                   !(first.text[first.length - 1] == ':')
               ? UNKNOWN
               : NULL;
  bool is_yolo = md_parse_integer(first.text, first.length, &label) && label >= 0;
  if (is_named_like_picture(e)) return is_yolo ? "yolo" : UNKNOWN;
  return is_yolo && md_has_word(md_path_base(md_path_parent(e->path).text), MD_LABEL_WORDS) ? "yolo" : NULL;
}

// A picture's name without its extension, and then its class. Short numbers may as well count classes.
static const char *tell_stem_row(const excerpt *e, md_span line) {
  row_facts row = read_row(e, line, " \t");
  md_span first, rest = line;
  int64_t number;
  if (row.cells < 2 || row.cells > MOST_LABEL_CELLS || !md_span_next_word(&rest, &first) ||
      (first.length < 3 && md_parse_integer(first.text, first.length, &number)))
    return NULL;
  const md_site *site =
      site_of_picture(e, md_path_format("%.*s", (int)MD_MIN(first.length, 1000), first.text).text);
  row_facts label = read_row(e, rest, " \t");
  if (!site || label.names_stem || (label.names_number && md_span_trim(rest).length >= 3)) return NULL;
  if (label.numbers >= 4) return UNKNOWN;
  if (is_class_folder(e, site->name)) return MD_CLASS_TABLE;
  return label.numbers > 1 && label.numbers == label.cells ? UNKNOWN : "table";
}

static const char *tell_stem_list(const excerpt *e) {
  const char *kind = NULL;
  md_span rest = e->text;
  int rows = 0;
  for (md_span line; rows < MOST_OPENING_ROWS && md_span_next_line(&rest, &line);) {
    if (line.length == 0 || *line.text == '#') continue;
    if (!(kind = tell_stem_row(e, line))) return NULL;
    rows++;
  }
  return kind && !is_named_like_picture(e) ? kind : NULL;
}

static const char *tell_text(const excerpt *e) {
  if (md_has_word(e->name, "readme license licence attribution") || is_class_list(e)) return NULL;
  if (has(e, "PASCAL Annotation Version")) return "PASCAL's text annotations";
  if (has(e, "imagesource:") || has(e, "gsd:")) return "dota";
  md_span rest = e->text;
  const char *kind = NULL;
  int rows = 0;
  for (md_span line; rows < MOST_OPENING_ROWS && md_span_next_line(&rest, &line);) {
    if (line.length == 0 || *line.text == '#') continue;
    if (rows++ == 0) kind = tell_row(e, line);
    if (kind && strcmp(kind, MD_PICTURE_LIST) != 0) return kind;
    // CelebA starts with a count and a header. WIDER FACE and MOT have rows of numbers alone.
    row_facts row = read_row(e, line, ", \t");
    if (kind ? row.numbers >= 4 && row.pictures == 0
             : (row.names_file && row.numbers >= 2) || (row.numbers >= 4 && md_has_word(e->name, "gt")))
      return UNKNOWN;
  }
  return kind ? kind : tell_stem_list(e);
}

// ---- JSON and XML

static const char *tell_json(const excerpt *e) {
  md_span text = md_span_trim(e->text);
  size_t start = 0;
  while (start < text.length && (unsigned char)text.text[start] <= ' ') start++;
  bool is_list = start < text.length && text.text[start] == '[';
  if (has_any_key(e, "segments_info") || (starts_with(e->name, "panoptic_") && has_any_key(e, "isthing")))
    return "coco-panoptic";
  if (starts_with(e->name, "captions_")) return MD_COCO_CAPTIONS;
  // Label Studio's YOLO export has a file of categories alone. An empty file must be reported.
  if (!is_list &&
      (has_list(e, "\"images\"") || starts_with(e->name, "instances") || strstr(e->name, ".coco.") ||
       (e->is_cut_off && (has_list(e, "\"annotations\"") || has_list(e, "\"categories\"")))))
    return "coco";
  if (has_list(e, "\"shapes\"") && has_any_key(e, "imagePath imageData imageHeight points")) return "labelme";
  if (has_any_key(e, "original_width from_name") ||
      (is_list && has_any_key(e, "data") && has_any_key(e, "annotations completions predictions")))
    return "label-studio";
  if (has_any_key(e, "imgHeight") && has_list(e, "\"objects\"")) return MD_CITYSCAPES_POLYGONS;
  if (has_any_key(e, "shape_attributes")) return "VGG Image Annotator's annotations";
  if (has_any_key(e, "classTitle")) return "Supervisely's annotations";
  if (is_list && has_any_key(e, "coordinates") && has_any_key(e, "annotations"))
    return "CreateML's annotations";
  bool has_labels =
      has_any_key(e, "bbox box boxes box2d xmin points polygon polygons keypoints label labels");
  return has_labels && (is_named_like_picture(e) || names_pictures(e) || read_start(e).names_stem) ? UNKNOWN
                                                                                                   : NULL;
}

static const char *tell_xml(const excerpt *e) {
  if (has(e, "<annotations"))
    return has(e, "<image") || has(e, "<track") || has(e, "<meta") ? "cvat" : UNKNOWN;
  if (has(e, "<annotation")) return "voc";
  return has(e, "<box") || has(e, "<object") || has(e, "<polygon") ? UNKNOWN : NULL;
}

// Of a compressed file, only the name can tell.
static bool is_named_for_labels(const excerpt *e) {
  bool is_named = strcasestr(e->name, "label") || md_has_word(e->name, MD_LABEL_WORDS);
  md_path folder = md_path_format("%s", e->path);
  for (int level = 0; level < 2; level++) {
    folder = md_path_parent(folder.text);
    is_named |= md_has_word(md_path_base(folder.text), "annotation annotations gt groundtruth truth");
  }
  return is_named;
}

static const char *tell(const excerpt *e) {
  const char *extension = md_path_extension(e->name);
  if (starts_with(e->name, "moondog")) return NULL;
  if (md_is_one_of(extension, "json")) return tell_json(e);
  if (md_is_one_of(extension, "xml")) return tell_xml(e);
  if (md_is_one_of(extension, "csv tsv")) return tell_table(e);
  if (!*extension) return has(e, "<annotation>") && is_named_like_picture(e) ? "voc" : NULL;
  if (md_is_one_of(extension, "mat") && is_named_for_labels(e)) return "annotations in MATLAB's format";
  if (md_is_one_of(extension, "mat"))
    return md_has_word(e->name, "list split splits setid") ? "lists of splits in MATLAB's format" : NULL;
  if (md_is_one_of(extension, "xls xlsx"))
    return is_named_for_labels(e) ? "labels in a workbook (save them as CSV)" : NULL;
  if (md_is_one_of(extension, "geojson")) return "GeoJSON annotations";
  if (md_is_one_of(extension, "pts")) return is_named_like_picture(e) ? "landmarks in the PTS format" : NULL;
  if (md_is_one_of(extension, "flo pfm"))
    return is_named_like_picture(e) ? "flow or disparity in the FLO or PFM format" : NULL;
  if (md_is_one_of(extension, "txt")) return tell_text(e);
  if (md_is_one_of(extension, "data")) return has(e, "train") && has(e, "=") ? MD_DARKNET_CONFIG : NULL;
  if (md_is_one_of(extension, "jsonl"))
    return has(e, "file_name\"") ? "hugging-face" : names_pictures(e) ? UNKNOWN : NULL;
  bool is_config = md_is_one_of(e->name, "data.yaml data.yml") || (has(e, "names") && has(e, "train"));
  return md_is_one_of(extension, "yaml yml") && is_config ? MD_YOLO_CONFIG : NULL;
}

const char *md_tell_contents(md_builder *builder, const char *path, const md_data_survey *survey,
                             md_name_map *stems) {
  bool is_nested = md_path_has_extension(path, "json yaml yml");
  char *room = builder->status == MD_OK ? md_alloc(builder->context, JSON_BYTES + OTHER_BYTES) : NULL;
  if (!room) {
    md_build_check(builder, MD_ERROR_MEMORY);
    return NULL;
  }
  excerpt e = {builder, path, md_path_base(path), survey, stems};
  e.text =
      read_ends(path, room, is_nested ? JSON_BYTES : OTHER_BYTES, is_nested ? OTHER_BYTES : 0, &e.is_cut_off);
  const char *kind = tell(&e);
  md_free(room);
  return kind;
}

bool md_table_names_pictures(md_builder *builder, const char *path, const md_data_survey *survey) {
  md_name_map stems = {0};
  excerpt e = {builder, path, md_path_base(path), survey, &stems};
  md_span rest = md_build_load_text(builder, path);
  for (md_span line; md_span_next_line(&rest, &line) && md_build_goes_on(builder);) {
    row_facts row = read_row(&e, line, ",;\t|\"");
    if (row.names_file || row.names_stem || row.names_number || read_row(&e, line, " ").names_file)
      return true;
  }
  return false;
}
