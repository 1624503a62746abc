#include "runtime/data/class_masks.h"

#include "runtime/core/numbers.h"
#include "runtime/data/format.h"
#include "runtime/ops/decode.h"

#include <stdlib.h>

enum { MIDDLE = 128, JPEG_NOISE = 48 };

// ---- From a file's channels to one value for each pixel

// Gives -1 for a colour that is no class's. The last of VOC's colours is "void" whatever the classes are.
static int label_of_color(const md_palette *colors, const md_palette *standard, const uint8_t color[3]) {
  for (int label = 0; label < colors->count; label++)
    if (memcmp(colors->colors[label], color, 3) == 0) return label;
  return memcmp(standard->colors[255], color, 3) == 0 ? 255 : -1;
}

static md_status label_pixels(md_context *context, const char *path, const md_palette *colors,
                              const md_tensor *rgb, uint8_t *labels) {
  md_palette standard;
  md_palette_default(&standard);
  const uint8_t *planes = md_tensor_bytes(rgb);
  int64_t pixels = rgb->shape[1] * rgb->shape[2];
  uint8_t last[3];
  int label = -1;
  for (int64_t i = 0; i < pixels; i++) {
    uint8_t color[3] = {planes[i], planes[pixels + i], planes[2 * pixels + i]};
    if (label < 0 || memcmp(color, last, 3) != 0)
      label = label_of_color(colors->count ? colors : &standard, &standard, color);
    if (label < 0)
      return md_fail(context, MD_ERROR_FORMAT,
                     "%s: the mask's colour %d,%d,%d is no class's; give the classes' colours in "
                     "labelmap.txt, as NAME:R,G,B",
                     path, color[0], color[1], color[2]);
    memcpy(last, color, 3);
    labels[i] = (uint8_t)label;
  }
  return MD_OK;
}

// A mask file while it is read.
typedef struct reading {
  const md_dataset *dataset;
  const char *path;
  const md_palette *colors;
  md_image_info info;
  bool is_by_colors;  // so the values are labels already
  md_palette palette; // the file's own
} reading;

// Gives whether any pixel is not opaque. Those that are mostly transparent become black.
static bool blacken_transparent(uint8_t *rgba, int64_t pixels) {
  bool found = false;
  for (int64_t i = 0; i < pixels; i++) {
    found |= rgba[3 * pixels + i] < 255;
    if (rgba[3 * pixels + i] < MIDDLE) rgba[i] = rgba[pixels + i] = rgba[2 * pixels + i] = 0;
  }
  return found;
}

// The colours of the opaque pixels, counted up to `most`.
static int count_colors(const uint8_t *rgba, int64_t pixels, uint32_t *seen, int most) {
  int count = 0;
  for (int64_t i = 0; i < pixels && count < most; i++) {
    uint32_t color = (uint32_t)rgba[i] << 16 | (uint32_t)rgba[pixels + i] << 8 | rgba[2 * pixels + i];
    int at = 0;
    while (at < count && seen[at] != color) at++;
    if (at == count && rgba[3 * pixels + i] == 255) seen[count++] = color;
  }
  return count;
}

// The alpha channel is the mask where the colours tell no classes: in a cut-out of the photograph, or where
// the object is plain black or white.
static bool is_in_alpha(const reading *r, const uint8_t *rgba, int64_t pixels) {
  enum { MOST_CLASS_COLORS = 64 };
  uint32_t seen[MOST_CLASS_COLORS];
  int count = count_colors(rgba, pixels, seen, MOST_CLASS_COLORS);
  if (r->colors->count > 0) return false;
  return count == MOST_CLASS_COLORS || count == 0 || (count == 1 && (seen[0] == 0 || seen[0] == 0xffffff));
}

static md_status take_channels(md_context *context, reading *r, md_tensor *rgba, uint8_t *values) {
  uint8_t *planes = md_tensor_bytes(rgba);
  int64_t pixels = rgba->shape[1] * rgba->shape[2];
  if (blacken_transparent(planes, pixels) && is_in_alpha(r, planes, pixels)) {
    memcpy(values, planes + 3 * pixels, (size_t)pixels);
    return MD_OK;
  }
  bool is_grey = memcmp(planes, planes + pixels, 2 * (size_t)pixels) == 0;
  // Grey saved as RGB holds the labels themselves, but in VOC one class is grey.
  if (!is_grey ||
      (r->info.channels >= 3 && (r->colors->count > 0 || r->dataset->format->has_colored_masks))) {
    md_status status = label_pixels(context, r->path, r->colors, rgba, values);
    r->is_by_colors = status == MD_OK;
    if (status == MD_OK || !is_grey || r->colors->count > 0) return status;
  }
  memcpy(values, planes, (size_t)pixels);
  return MD_OK;
}

static md_status decode_channels(md_context *context, reading *r, md_buffer *bytes, md_tensor *out) {
  bool is_jpeg = r->info.format == MD_IMAGE_JPEG;
  md_decode_options options = {is_jpeg ? MD_MODE_RGB : MD_MODE_RGBA, r->path};
  md_tensor decoded = {0}, dense = {0};
  md_status status = md_image_decode(context, bytes, &options, &decoded);
  if (status == MD_OK) status = md_tensor_dense(context, &decoded, MD_UINT8, &dense);
  md_tensor_release(&decoded);
  if (status == MD_OK) status = md_tensor_own(context, &dense);
  if (status == MD_OK) status = md_tensor_new(context, MD_UINT8, 2, dense.shape + 1, out);
  if (status == MD_OK && !is_jpeg) status = take_channels(context, r, &dense, md_tensor_bytes(out));
  if (status == MD_OK && is_jpeg) {
    const uint8_t *red = md_tensor_bytes(&dense);
    uint8_t *values = md_tensor_bytes(out);
    // A colour gets the middle value, which rules out black and white.
    for (int64_t i = 0, pixels = md_tensor_count(out); i < pixels; i++) {
      int green = red[pixels + i], blue = red[2 * pixels + i];
      values[i] = (uint8_t)(abs(red[i] - green) + abs(blue - green) > JPEG_NOISE ? MIDDLE : green);
    }
  }
  if (status == MD_OK) out->meta.type = MD_MASK;
  md_tensor_release(&dense);
  return status;
}

// `out` is dense, and must be released also after a failure.
static md_status decode(md_context *context, reading *r, const md_source_file *file, md_palette *palette,
                        md_tensor *out) {
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, file, &bytes));
  md_status status = md_image_probe(context, bytes, r->path, &r->info);
  const md_image_info *info = &r->info;
  bool is_plain =
      info->indexed || info->is_array || info->channels == 1 || info->channels > 4 || info->dtype != MD_UINT8;
  if (status == MD_OK && is_plain && info->format != MD_IMAGE_JPEG) {
    md_tensor stored = {0};
    status = md_mask_decode(context, bytes, &(md_decode_options){.name = r->path}, &r->palette, &stored);
    if (palette) *palette = r->palette;
    if (status == MD_OK) status = md_tensor_dense(context, &stored, stored.dtype, out);
    if (status == MD_OK) out->meta.type = MD_MASK;
    md_tensor_release(&stored);
  } else if (status == MD_OK) {
    if (palette) *palette = *r->colors;
    status = decode_channels(context, r, bytes, out);
  }
  md_buffer_release(bytes);
  return status;
}

// ---- What the values look like

static bool is_blank(const md_tensor *mask) {
  const uint8_t *values = md_tensor_bytes(mask);
  size_t count = (size_t)md_tensor_count(mask);
  return mask->dtype == MD_UINT8 &&
         (count == 0 || (values[0] == 0 && memcmp(values, values + 1, count - 1) == 0));
}

// Classes fill areas, while the shades of a smoothed edge change from each pixel to the next.
static md_mask_look look_at(const reading *r, const md_tensor *mask) {
  bool is_void_white = r->info.indexed && r->dataset->format->has_colored_masks;
  if (mask->dtype != MD_UINT8 || r->is_by_colors) return MD_MASK_CLASSES;
  const uint8_t *values = md_tensor_bytes(mask);
  int64_t width = mask->shape[1], pixels = md_tensor_count(mask), between = 0, in_areas = 0;
  int noise = r->info.format == MD_IMAGE_JPEG ? JPEG_NOISE : 0;
  bool occurs[256] = {0}, fills[256] = {0};
  for (int64_t i = 0; i < pixels; i++) {
    int value = values[i];
    if (value <= noise || value >= 255 - noise) continue;
    between++;
    occurs[value] = true;
    if (i < width + 1 || abs(values[i - 1] - value) > noise / 4 ||
        abs(values[i - width] - value) > noise / 4 || abs(values[i - width - 1] - value) > noise / 4)
      continue;
    in_areas++;
    fills[value] = true;
  }
  if (between == 0)
    return is_void_white && memchr(values, 255, (size_t)pixels) ? MD_MASK_CLASSES : MD_MASK_BLACK_AND_WHITE;
  int shades = 0, classes = 0, brightest = 0;
  for (int value = 0; value < 256; value++) {
    shades += occurs[value] && !fills[value];
    classes += fills[value];
    if (occurs[value]) brightest = value;
  }
  if (r->info.indexed || 2 * between > pixels) return MD_MASK_CLASSES;
  if (10 * in_areas <= between && (noise > 0 || (shades >= 2 && brightest >= MIDDLE / 2)))
    return MD_MASK_BLACK_AND_WHITE;
  return shades >= 32 && classes <= 8 && brightest >= MIDDLE / 2 ? MD_MASK_SMOOTHED_CLASSES : MD_MASK_CLASSES;
}

// A wider file of only black and white, be that 255 or 65535, becomes one of 8 bits. Any other stays.
static md_status narrow_black_and_white(md_context *context, md_tensor *mask) {
  if (mask->dtype != MD_INT32) return MD_OK;
  const int32_t *values = (const int32_t *)md_tensor_bytes(mask);
  int64_t count = md_tensor_count(mask);
  int32_t white = 0;
  for (int64_t i = 0; i < count; i++) {
    if (white == 0) white = values[i];
    if (values[i] != 0 && (values[i] != white || (white != UINT8_MAX && white != UINT16_MAX))) return MD_OK;
  }
  md_tensor narrow;
  MD_TRY(md_tensor_new(context, MD_UINT8, 2, mask->shape, &narrow));
  uint8_t *bytes = md_tensor_bytes(&narrow);
  for (int64_t i = 0; i < count; i++) bytes[i] = values[i] ? UINT8_MAX : 0;
  narrow.meta.type = MD_MASK;
  md_tensor_release(mask);
  *mask = narrow;
  return MD_OK;
}

// Whether 0 or 1 stands for white, in a file that has only those values and can show nothing but black and
// white; -1 for any other file. Encoders order so small a palette as they like, and differently for each
// file.
static int value_of_white(const reading *r, const md_tensor *mask) {
  static const uint8_t black[3] = {0}, white[3] = {255, 255, 255};
  const md_palette *palette = &r->palette;
  if (mask->dtype != MD_UINT8 || r->dataset->format->has_colored_masks) return -1;
  if (r->info.is_bilevel) return 1;
  if (!r->info.indexed) return -1;
  int found = -1;
  for (int i = 0; i < palette->count; i++) {
    if (found < 0 && i < 2 && memcmp(palette->colors[i], white, 3) == 0) found = i;
    else if (memcmp(palette->colors[i], black, 3) != 0) return -1;
  }
  const uint8_t *values = md_tensor_bytes(mask);
  for (int64_t i = 0, count = md_tensor_count(mask); i < count && found >= 0; i++)
    if (values[i] > 1) return -1;
  return found;
}

static md_status paint_white(md_context *context, md_tensor *mask, int white) {
  MD_TRY(md_tensor_own(context, mask));
  uint8_t *values = md_tensor_bytes(mask);
  for (int64_t i = 0, count = md_tensor_count(mask); i < count; i++)
    values[i] = values[i] == white ? UINT8_MAX : 0;
  return MD_OK;
}

md_status md_peek_mask(md_context *context, const md_dataset *dataset, const md_source_file *file,
                       md_mask_look *look, md_tensor *out) {
  reading r = {dataset, file->path, &dataset->colors};
  MD_TRY(decode(context, &r, file, NULL, out));
  MD_TRY(narrow_black_and_white(context, out));
  // With 1 for white, it is right as stored, unless other files make the data set one of 0 and 255.
  int white = value_of_white(&r, out);
  if (white == 0) MD_TRY(paint_white(context, out, white));
  *look = white >= 0 || is_blank(out) ? MD_MASK_BLACK_AND_WHITE : look_at(&r, out);
  return MD_OK;
}

// ---- From values to labels

static md_status refuse(md_context *context, const char *path, const char *cause) {
  return md_fail(context, MD_ERROR_FORMAT, "%s: %s", path, cause);
}

static md_status relabel(md_context *context, const reading *r, md_tensor *mask) {
  const md_dataset *dataset = r->dataset;
  bool is_binary = dataset->facts.has_binary_masks;
  if (is_binary) MD_TRY(narrow_black_and_white(context, mask));
  int white = is_binary ? value_of_white(r, mask) : -1;
  if (white >= 0) MD_TRY(paint_white(context, mask, white));
  if (is_blank(mask) && (is_binary || dataset->stored_background == 0)) return MD_OK;
  // Looking costs a pass over the pixels, which masks with a palette or with named classes are spared.
  bool is_known = !is_binary && (dataset->facts.class_count > 2 || r->info.indexed);
  md_mask_look look = is_known ? MD_MASK_CLASSES : look_at(r, mask);
  if (r->info.format == MD_IMAGE_JPEG && !is_binary)
    return refuse(
        context, r->path,
        "a JPEG can be a mask only if all masks are black and white, since its compression changes class "
        "numbers along every edge. Save the masks as PNG from their originals");
  if (is_binary && look != MD_MASK_BLACK_AND_WHITE)
    return refuse(
        context, r->path,
        "has values between 0 and 255, and the other masks are black and white. If they are classes, "
        "name them in classes.txt");
  if (look == MD_MASK_SMOOTHED_CLASSES)
    return refuse(context, r->path,
                  "has smoothed edges, whose shades would be classes. Export or resize the masks again with "
                  "nearest-neighbour interpolation");
  if (!is_binary && (dataset->stored_background == 0 || r->is_by_colors || mask->dtype != MD_UINT8))
    return MD_OK;
  uint8_t labels[256];
  for (int value = 0; value < 256; value++)
    labels[value] = (uint8_t)(is_binary ? value >= MIDDLE : md_label_of_stored(dataset, value));
  MD_TRY(md_tensor_own(context, mask));
  uint8_t *values = md_tensor_bytes(mask);
  for (int64_t i = 0, count = md_tensor_count(mask); i < count; i++) values[i] = labels[values[i]];
  return MD_OK;
}

md_status md_source_read_mask(md_context *context, const md_dataset *dataset, const md_source_file *file,
                              bool of_classes, md_palette *palette, md_tensor *out) {
  static const md_palette none;
  reading r = {dataset, file->path, of_classes ? &dataset->colors : &none};
  md_status status = decode(context, &r, file, palette, out);
  if (status == MD_OK && of_classes) status = relabel(context, &r, out);
  if (status == MD_OK && palette && r.info.indexed && palette->count > dataset->stored_background)
    md_move_color_first(palette, dataset->stored_background);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}
