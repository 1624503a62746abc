// The text files that name a data set's classes.
#include "runtime/core/numbers.h"
#include "runtime/data/class_masks.h"
#include "runtime/data/listing.h"

#define COLOR_TABLES "class_dict.csv label_colors.txt"

// Takes CVAT's ":R,G,B:PARTS:ACTIONS" off a line, and gives the colour of `label`.
static void take_color(md_builder *builder, md_span *line, int64_t label) {
  const char *colon = memchr(line->text, ':', line->length);
  if (!colon) return;
  md_palette *colors = &builder->dataset->colors;
  const char *end = line->text + line->length, *at = colon + 1;
  line->length = (size_t)(colon - line->text);
  for (int channel = 0; channel < 3 && label < 256; channel++) {
    const char *stop = at;
    while (stop < end && *stop != ',' && *stop != ':') stop++;
    md_span digits = md_span_trim((md_span){at, (size_t)(stop - at)});
    int64_t value;
    if (!md_parse_integer(digits.text, digits.length, &value)) return;
    colors->colors[label][channel] = (uint8_t)value;
    if (channel == 2) colors->count = (int)label + 1;
    at = stop + (stop < end);
  }
}

static bool is_utf8(md_span text) {
  uint32_t code;
  for (size_t at = 0, size; at < text.length; at += size)
    if (!(size = (size_t)md_utf8_next(text.text + at, text.length - at, &code))) return false;
  return true;
}

// Takes a number and `separator` off the line, if it starts with them.
static bool take_number(md_span *line, char separator, int64_t *label) {
  const char *end = memchr(line->text, separator, line->length);
  if (!end || !md_parse_integer(line->text, (size_t)(end - line->text), label)) return false;
  *line = md_span_trim((md_span){end + 1, line->length - (size_t)(end + 1 - line->text)});
  return true;
}

static bool lists_background(md_span rest) {
  for (md_span line; md_span_next_line(&rest, &line);)
    if (md_is_background_name(md_path_format("%.*s", (int)MD_MIN(line.length, 40), line.text).text))
      return true;
  return false;
}

// CamVid's and DeepGlobe's "NAME,R,G,B" and "R G B NAME". Other lines, such as a header, are passed over.
static void add_colored_classes(md_builder *builder, md_span rest) {
  md_palette *colors = &builder->dataset->colors;
  for (md_span line; md_span_next_line(&rest, &line) && colors->count < 255 && md_build_goes_on(builder);) {
    md_path cells = md_path_format("%.*s", (int)MD_MIN(line.length, 1000), line.text), name = {""};
    for (char *at = cells.text; (at = strpbrk(at, ",;\""));) *at = ' ';
    int channels = 0;
    int64_t value;
    for (md_span words = {cells.text, strlen(cells.text)}, word; md_span_next_word(&words, &word);) {
      if (md_parse_integer(word.text, word.length, &value) && channels < 3)
        colors->colors[colors->count][channels++] = (uint8_t)value;
      else name = md_path_format("%s%s%.*s", name.text, *name.text ? " " : "", (int)word.length, word.text);
    }
    if (channels == 3) md_build_class(builder, colors->count++, name.text);
  }
}

static void add_listed_classes(md_builder *builder, md_span rest, int first) {
  // A list that has the background counts from 0, wherever that stands.
  bool hides_background = first == 1;
  if (lists_background(rest)) first = 0;
  bool is_label_map = md_is_one_of(md_path_base(builder->place.file), "labelmap.txt");
  bool is_table = md_path_has_extension(builder->place.file, "csv");
  int64_t position = 0;
  for (md_span line; md_span_next_line(&rest, &line) && md_build_goes_on(builder);) {
    builder->place.line++;
    if (line.length == 0 || (is_label_map && *line.text == '#')) continue;
    if (!is_utf8(line)) md_build_fail(builder, "is not UTF-8 text; save the file as UTF-8");
    if (is_label_map) take_color(builder, &line, position);
    int64_t label = is_label_map ? position : first + position;
    bool is_numbered = take_number(&line, is_table ? ',' : '\t', &label);
    const char *name = md_arena_text_n(&builder->scratch, line.text, line.length);
    if (strcmp(name, "__ignore__") == 0 || (is_table && !is_numbered)) continue;
    if (!hides_background || label != 0 || is_numbered || !md_is_background_name(name))
      md_build_class(builder, label, name);
    position++;
  }
}

const char *md_find_class_list(md_builder *builder, const char *folder, const md_listing *listing) {
  return md_find_usual(builder, folder, &listing->files,
                       "labelmap.txt class_names.txt classes.txt obj.names _darknet.labels labels.txt "
                       "_classes.csv codes.txt " COLOR_TABLES);
}

bool md_read_class_list(md_builder *builder, const char *folder, const md_listing *listing, int first) {
  const char *path = md_find_class_list(builder, folder, listing);
  if (!path) return false;
  md_build_at(builder, path, -1);
  if (md_is_one_of(md_path_base(path), COLOR_TABLES))
    add_colored_classes(builder, md_build_load_text(builder, path));
  else add_listed_classes(builder, md_build_load_text(builder, path), first);
  return builder->dataset->facts.class_count > 0;
}
