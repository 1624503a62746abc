// Reads TIFF. Pages that are like the first are further channels, and others, such as thumbnails and the
// levels of a pyramid, are passed over.
#include "runtime/codec/optional/readers.h"
#include "runtime/codec/optional/tiff_file.h"
#include "runtime/core/numbers.h"
#include "runtime/math/shape.h"

#include <limits.h>
#include <string.h>

// tifffile saves H x W x C as H pages of W x C. With more bands than this it could as well be a stack.
enum { MOST_BANDS_ACROSS = 32, MOST_CHANNELS = UINT16_MAX };

typedef struct page {
  md_size size;
  uint16_t bits, channels, format, photometric, planar, orientation;
  bool has_alpha;
  bool is_accessory; // a reduced copy of another, or its mask
} page;

typedef struct session {
  md_tiff_file file;
  page page;      // the one that libtiff is at
  uint8_t *block; // one strip or tile
} session;

// Where the samples of a page go. Strides are in bytes.
typedef struct destination {
  char *data;
  md_dtype dtype;
  ptrdiff_t channel_stride, row_stride, pixel_stride;
} destination;

// ---- Pages

static page read_tags(TIFF *tiff) {
  page p = {.format = SAMPLEFORMAT_UINT, .photometric = PHOTOMETRIC_MINISBLACK};
  uint32_t height = 0, width = 0, kind = 0;
  uint16_t extra_count = 0, *extra_kinds = NULL;
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &p.photometric);
  TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &p.format);
  TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &p.bits);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &p.channels);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &p.planar);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &p.orientation);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extra_kinds);
  p.size = (md_size){(int)MD_MIN(height, INT_MAX), (int)MD_MIN(width, INT_MAX)};
  if (p.format == SAMPLEFORMAT_VOID) p.format = SAMPLEFORMAT_UINT;
  p.has_alpha = extra_count > 0 && extra_kinds[extra_count - 1] != EXTRASAMPLE_UNSPECIFIED;
  p.is_accessory = kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
  return p;
}

// Its samples are read as they are. libtiff turns any other kind, such as YCbCr or CMYK, into 8-bit RGBA.
static bool is_plain(const page *p) {
  if (p->photometric == PHOTOMETRIC_PALETTE) return p->channels == 1 && p->bits <= 8;
  if (p->photometric == PHOTOMETRIC_MINISWHITE) return p->bits > 8 || p->channels > 2;
  return p->photometric == PHOTOMETRIC_MINISBLACK || (p->photometric == PHOTOMETRIC_RGB && p->channels >= 3);
}

// Integers that are no dtype of ours are widened to one that holds them.
static md_dtype dtype_of(const page *p) {
  if (p->format == SAMPLEFORMAT_IEEEFP)
    return p->bits == 16 ? MD_FLOAT16 : p->bits == 32 ? MD_FLOAT32 : MD_FLOAT64;
  if (p->format == SAMPLEFORMAT_INT) return p->bits <= 32 ? MD_INT32 : MD_INT64;
  return p->bits <= 8 ? MD_UINT8 : p->bits <= 16 ? MD_UINT16 : MD_INT64;
}

// Whether an md_picture holds it.
static bool is_picture(const page *p) {
  return !is_plain(p) || (md_dtype_size(dtype_of(p)) <= 2 && p->format == SAMPLEFORMAT_UINT &&
                          p->channels <= (p->photometric == PHOTOMETRIC_RGB ? 4 : 2));
}

static md_status check_samples(md_context *context, const page *p) {
  bool is_wide = p->bits == 16 || p->bits == 32 || p->bits == 64;
  bool is_known = p->format == SAMPLEFORMAT_IEEEFP ? is_wide
                  : p->format == SAMPLEFORMAT_INT
                      ? is_wide || p->bits == 8
                      : p->format == SAMPLEFORMAT_UINT && (is_wide || p->bits < 16);
  if (is_known && p->bits > 0 && p->channels > 0) return MD_OK;
  return md_fail(context, MD_ERROR_FORMAT, "its samples have %d bits in format %d, which is not read",
                 p->bits, p->format);
}

static md_status open_tiff(session *s) {
  MD_TRY(md_tiff_open(&s->file, "rm"));
  s->page = read_tags(s->file.tiff);
  return check_samples(s->file.context, &s->page);
}

static void close_tiff(session *s) {
  md_tiff_close(&s->file);
  md_free(s->block);
}

// Moves to the next page that is like `first`, if there is one.
static md_status next_page(session *s, const page *first, bool *found) {
  *found = false;
  while (!*found && is_plain(first) && first->photometric != PHOTOMETRIC_PALETTE &&
         !TIFFLastDirectory(s->file.tiff)) {
    MD_TRY(md_poll(s->file.context));
    if (!TIFFReadDirectory(s->file.tiff)) return md_tiff_fail(&s->file);
    page p = s->page = read_tags(s->file.tiff);
    *found = !p.is_accessory && p.size.height == first->size.height && p.size.width == first->size.width &&
             p.bits == first->bits && p.channels == first->channels && p.format == first->format &&
             p.photometric == first->photometric;
  }
  return MD_OK;
}

// tifffile notes an array's shape, and its axes only where it was told them.
static bool has_shape_without_axes(TIFF *tiff) {
  const char *text = NULL;
  return TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) && strncmp(text, "{\"shape\"", 8) == 0 &&
         !strstr(text, "\"axes\"");
}

static md_status describe(session *s, md_image_info *out) {
  page first = s->page;
  bool may_lie_across = first.channels == 1 && has_shape_without_axes(s->file.tiff);
  int pages = 0;
  for (bool found = true; found;) {
    if (++pages > MOST_CHANNELS / first.channels)
      return md_fail(s->file.context, MD_ERROR_LIMIT, "its pages have more than %d channels", MOST_CHANNELS);
    MD_TRY(next_page(s, &first, &found));
  }
  out->stored = first.size;
  out->orientation = first.orientation <= 8 ? first.orientation : 1;
  out->channels = is_plain(&first) ? pages * first.channels : 4;
  out->dtype = is_plain(&first) ? dtype_of(&first) : MD_UINT8;
  out->indexed = is_plain(&first) && first.photometric == PHOTOMETRIC_PALETTE;
  out->is_bilevel = is_plain(&first) && first.bits == 1 && !out->indexed;
  out->has_alpha = !is_plain(&first) || (first.has_alpha && pages == 1);
  out->is_array = pages > 1 || !is_picture(&first);
  out->layout.is_planar = first.planar == PLANARCONFIG_SEPARATE;
  out->layout.page_channels = pages > 1 ? first.channels : 0;
  int width = first.size.width;
  if (may_lie_across && width < pages && width < first.size.height &&
      (width <= MOST_BANDS_ACROSS || pages == first.size.height)) {
    out->stored = (md_size){pages, first.size.height};
    out->channels = width;
    out->layout = (md_band_layout){0};
  }
  return MD_OK;
}

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  session s = {{context, file}};
  md_status status = open_tiff(&s);
  if (status == MD_OK) status = describe(&s, out);
  close_tiff(&s);
  return status;
}

// ---- Samples

// Sample `index` of a row whose samples fill no whole bytes, the first in the highest bits.
static int64_t packed_at(const uint8_t *row, size_t index, int bits) {
  int64_t value = 0;
  for (size_t bit = index * (size_t)bits, end = bit + (size_t)bits; bit < end; bit++)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return value;
}

// libtiff has put the bytes in the host's order, and the block is aligned.
static int64_t integer_at(const page *p, const void *row, size_t index) {
  if (p->bits % 8) return packed_at(row, index, p->bits);
  if (p->bits == 32) return ((const uint32_t *)row)[index];
  return p->bits == 16 ? ((const int16_t *)row)[index] : ((const int8_t *)row)[index];
}

// Takes every `step`-th sample of the row from `first` on.
static void place_samples(const page *p, const uint8_t *row, size_t first, size_t step, size_t count,
                          const destination *to, char *out) {
  size_t sample = (size_t)md_dtype_size(to->dtype);
  if (p->bits == 8 * sample) {
    md_cast_run(to->dtype, out, to->pixel_stride, to->dtype, row + first * sample, (ptrdiff_t)(step * sample),
                (int64_t)count);
    return;
  }
  for (size_t i = 0; i < count; i++, out += to->pixel_stride)
    md_cast_row(to->dtype, out, MD_INT64, &(int64_t){integer_at(p, row, first + i * step)}, 1);
}

static md_status read_block(session *s, md_size block, uint32_t left, uint32_t top, uint16_t plane,
                            const destination *to) {
  TIFF *tiff = s->file.tiff;
  const page *p = &s->page;
  bool tiled = TIFFIsTiled(tiff);
  size_t rows = MD_MIN((size_t)block.height, (size_t)p->size.height - top);
  size_t columns = MD_MIN((size_t)block.width, (size_t)p->size.width - left);
  size_t row_size = (size_t)(tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff));
  MD_TRY(md_poll(s->file.context));
  tmsize_t size = tiled ? TIFFReadTile(tiff, s->block, left, top, 0, plane)
                        : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), s->block, -1);
  if (size < 0 || (size_t)size < rows * row_size) return md_tiff_fail(&s->file);
  size_t together = p->planar == PLANARCONFIG_SEPARATE ? 1 : p->channels;
  char *corner = to->data + plane * to->channel_stride + top * to->row_stride + left * to->pixel_stride;
  for (size_t y = 0; y < rows; y++, corner += to->row_stride)
    for (size_t c = 0; c < together; c++)
      place_samples(p, s->block + y * row_size, c, together, columns, to,
                    corner + (ptrdiff_t)c * to->channel_stride);
  return MD_OK;
}

// Of a strip or a tile. A tile may be larger than the picture.
static md_size block_size(const session *s) {
  TIFF *tiff = s->file.tiff;
  bool tiled = TIFFIsTiled(tiff);
  uint32_t height = 0, width = (uint32_t)s->page.size.width;
  TIFFGetFieldDefaulted(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
  if (tiled) TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
  return (md_size){(int)MD_MIN(height, (uint32_t)(tiled ? INT_MAX : s->page.size.height)),
                   (int)MD_MIN(width, INT_MAX)};
}

static md_status check_size(const session *s) {
  MD_TRY(md_check_image_pixels(s->file.context, s->page.size));
  return md_check_image_pixels(s->file.context, block_size(s));
}

static md_status read_page(session *s, const destination *to) {
  TIFF *tiff = s->file.tiff;
  const page *p = &s->page;
  md_size block = block_size(s);
  size_t checked;
  MD_TRY(md_dense_size(s->file.context, to->dtype, 3, (int64_t[]){p->channels, block.height, block.width},
                       &checked));
  md_free(s->block);
  s->block =
      md_alloc(s->file.context, (size_t)(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff)));
  if (!s->block) return MD_ERROR_MEMORY;
  int planes = p->planar == PLANARCONFIG_SEPARATE ? p->channels : 1;
  for (int plane = 0; plane < planes; plane++)
    for (uint32_t top = 0; top < (uint32_t)p->size.height; top += (uint32_t)block.height)
      for (uint32_t left = 0; left < (uint32_t)p->size.width; left += (uint32_t)block.width)
        MD_TRY(read_block(s, block, left, top, (uint16_t)plane, to));
  return MD_OK;
}

// ---- The first page as a picture

static md_status read_converted(session *s, md_picture *out) {
  md_size size = s->page.size;
  MD_TRY(md_picture_allocate(s->file.context, out, size, 4, 8));
  uint32_t *words = (uint32_t *)out->pixels;
  // Asking for the orientation that it has leaves the rows as they are stored.
  if (!TIFFReadRGBAImageOriented(s->file.tiff, (uint32_t)size.width, (uint32_t)size.height, words,
                                 s->page.orientation, 1))
    return md_tiff_fail(&s->file);
  if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) TIFFSwabArrayOfLong(words, (tmsize_t)size.width * size.height);
  return MD_OK;
}

static md_status read_palette(const session *s, md_palette *out) {
  uint16_t *maps[3];
  if (!TIFFGetField(s->file.tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]))
    return md_tiff_fail(&s->file);
  out->count = 1 << s->page.bits;
  for (int i = 0; i < out->count; i++)
    for (int c = 0; c < 3; c++) out->colors[i][c] = (uint8_t)(maps[c][i] >> 8);
  return MD_OK;
}

// Where 0 is white, the values are turned round, as libtiff does with 8 bits.
static void invert(md_picture *picture, int bits) {
  uint16_t *values = (uint16_t *)picture->pixels;
  for (size_t i = 0; i < picture->row_size / 2 * (size_t)picture->size.height; i += (size_t)picture->channels)
    values[i] ^= (uint16_t)((1 << bits) - 1);
}

static md_status read_plain(session *s, md_picture *out) {
  const page *p = &s->page;
  if (!is_picture(p)) return md_fail_array(s->file.context, p->channels, dtype_of(p));
  MD_TRY(md_picture_allocate(s->file.context, out, p->size, p->channels, p->bits > 8 ? 16 : p->bits));
  out->ends_in_band = !p->has_alpha;
  if (p->photometric == PHOTOMETRIC_PALETTE) MD_TRY(read_palette(s, &out->palette));
  ptrdiff_t sample = md_dtype_size(dtype_of(p));
  MD_TRY(read_page(s, &(destination){(char *)out->pixels, dtype_of(p), sample, (ptrdiff_t)out->row_size,
                                     sample * p->channels}));
  if (p->photometric == PHOTOMETRIC_MINISWHITE) invert(out, p->bits);
  return MD_OK;
}

static md_status read_picture(md_context *context, md_bytes file, md_picture *out) {
  session s = {{context, file}};
  md_status status = open_tiff(&s);
  if (status == MD_OK) status = check_size(&s);
  if (status == MD_OK) status = is_plain(&s.page) ? read_plain(&s, out) : read_converted(&s, out);
  close_tiff(&s);
  return status;
}

// ---- All pages as an array

static md_status read_pages(session *s, const md_image_info *info, md_tensor *out) {
  page first = s->page;
  bool lies_across = info->stored.width != first.size.width;
  int64_t planes = lies_across ? info->stored.height : info->channels;
  MD_TRY(check_size(s));
  MD_TRY(md_tensor_new(s->file.context, info->dtype, 3,
                       (int64_t[]){planes, first.size.height, first.size.width}, out));
  bool found = true;
  for (int64_t plane = 0; plane < planes; plane += first.channels) {
    if (plane > 0) MD_TRY(next_page(s, &first, &found));
    MD_TRY(found ? check_size(s) : md_tiff_fail(&s->file));
    MD_TRY(read_page(s, &(destination){(char *)md_tensor_bytes(out) + plane * out->strides[0], out->dtype,
                                       out->strides[0], out->strides[1], out->strides[2]}));
  }
  // As in a single page, samples of under a byte become levels of 255.
  uint8_t *levels = md_tensor_bytes(out);
  for (int64_t i = 0, count = first.bits < 8 ? md_tensor_count(out) : 0; i < count; i++)
    levels[i] = (uint8_t)(levels[i] * UINT8_MAX / ((1 << first.bits) - 1));
  if (lies_across) md_move_dimension(out, 2, 0);
  return MD_OK;
}

static md_status read_array(md_context *context, md_bytes file, const md_image_info *info, md_tensor *out) {
  session s = {{context, file}};
  md_status status = open_tiff(&s);
  if (status == MD_OK) status = read_pages(&s, info, out);
  close_tiff(&s);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

const md_picture_reader md_tiff_reader = {MD_IMAGE_TIFF, probe, read_picture, read_array, md_tiff_write};
