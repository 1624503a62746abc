#include "runtime/codec/optional/readers.h"
#include "runtime/core/numbers.h"

#include <limits.h>
#include <string.h>
#include <tiffio.h>

typedef struct session {
  md_context *context;
  md_bytes file;
  toff_t position;
  bool has_message;
  TIFF *tiff;
  md_size size;
  uint16_t bits, channels, photometric, planar, orientation;
  bool is_plain;  // its samples are read as they are; libtiff turns any other kind into 8-bit RGBA
  uint8_t *block; // one strip or tile
} session;

// ---- The file, as libtiff sees it

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t wanted) {
  session *s = handle;
  if (s->position >= s->file.size) return 0;
  md_bytes rest = {s->file.data + s->position, s->file.size - s->position};
  size_t count = md_bytes_take(&rest, out, (size_t)wanted);
  s->position += count;
  return (tmsize_t)count;
}

static tmsize_t write_nothing(thandle_t handle, void *data, tmsize_t size) {
  (void)handle, (void)data, (void)size;
  return -1;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
  session *s = handle;
  return s->position = offset + (whence == SEEK_CUR ? s->position : whence == SEEK_END ? s->file.size : 0);
}

static toff_t size_of(thandle_t handle) { return ((session *)handle)->file.size; }

static int close_nothing(thandle_t handle) {
  (void)handle;
  return 0;
}

// Keeps the first error. Without a session, it silences warnings.
__attribute__((format(printf, 4, 0))) static int on_message(TIFF *tiff, void *user, const char *module,
                                                            const char *format, va_list arguments) {
  (void)tiff, (void)module;
  session *s = user;
  if (!s || s->has_message) return 1;
  vsnprintf(s->context->message, sizeof s->context->message, format, arguments);
  s->has_message = true;
  return 1;
}

static md_status fail(const session *s) {
  return s->has_message ? MD_ERROR_FORMAT : md_fail(s->context, MD_ERROR_FORMAT, "its data is damaged");
}

static bool has_plain_samples(const session *s) {
  if (s->bits > 16 || s->bits == 0 || (s->bits & (s->bits - 1))) return false;
  if (s->photometric == PHOTOMETRIC_PALETTE) return s->channels == 1 && s->bits <= 8;
  if (s->photometric == PHOTOMETRIC_MINISBLACK) return s->channels <= 2;
  return s->photometric == PHOTOMETRIC_RGB && (s->channels == 3 || s->channels == 4);
}

static md_status open_tiff(session *s) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  if (!options) return md_fail(s->context, MD_ERROR_MEMORY, "out of memory");
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, s);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)s->context->limits.tensor_bytes);
  s->tiff = TIFFClientOpenExt("the file", "rm", s, read_bytes, write_nothing, seek, close_nothing, size_of,
                              NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  if (!s->tiff) return fail(s);
  s->has_message = false;
  uint32_t height = 0, width = 0;
  uint16_t format = SAMPLEFORMAT_UINT;
  TIFFGetField(s->tiff, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(s->tiff, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(s->tiff, TIFFTAG_PHOTOMETRIC, &s->photometric);
  TIFFGetField(s->tiff, TIFFTAG_SAMPLEFORMAT, &format);
  TIFFGetFieldDefaulted(s->tiff, TIFFTAG_BITSPERSAMPLE, &s->bits);
  TIFFGetFieldDefaulted(s->tiff, TIFFTAG_SAMPLESPERPIXEL, &s->channels);
  TIFFGetFieldDefaulted(s->tiff, TIFFTAG_PLANARCONFIG, &s->planar);
  TIFFGetFieldDefaulted(s->tiff, TIFFTAG_ORIENTATION, &s->orientation);
  s->size = (md_size){(int)MD_MIN(height, INT_MAX), (int)MD_MIN(width, INT_MAX)};
  s->is_plain = has_plain_samples(s);
  if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)
    return md_fail(s->context, MD_ERROR_FORMAT,
                   "it holds signed or floating-point samples, and only unsigned ones are read");
  if (s->channels > (s->photometric <= PHOTOMETRIC_MINISBLACK ? 2 : 4))
    return md_fail(s->context, MD_ERROR_FORMAT,
                   "it has %d bands, which are not those of a grey or colour picture", s->channels);
  return MD_OK;
}

static void close_tiff(const session *s) {
  if (s->tiff) TIFFClose(s->tiff);
  md_free(s->block);
}

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  session s = {context, file};
  md_status status = open_tiff(&s);
  close_tiff(&s);
  out->stored = s.size;
  out->orientation = s.orientation <= 8 ? s.orientation : 1;
  out->channels = s.is_plain ? s.channels : 4;
  out->dtype = s.is_plain && s.bits == 16 ? MD_UINT16 : MD_UINT8;
  out->indexed = s.is_plain && s.photometric == PHOTOMETRIC_PALETTE;
  return status;
}

// ---- Pixels

static md_status read_converted(session *s, md_picture *out) {
  MD_TRY(md_picture_allocate(s->context, out, s->size, 4, 8));
  uint32_t *words = (uint32_t *)out->pixels;
  // Asking for the orientation that it has leaves the rows as they are stored.
  if (!TIFFReadRGBAImageOriented(s->tiff, (uint32_t)s->size.width, (uint32_t)s->size.height, words,
                                 s->orientation, 1))
    return fail(s);
  if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
    TIFFSwabArrayOfLong(words, (tmsize_t)s->size.width * s->size.height);
  return MD_OK;
}

static md_status read_palette(const session *s, md_palette *out) {
  uint16_t *maps[3];
  if (!TIFFGetField(s->tiff, TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2])) return fail(s);
  out->count = 1 << s->bits;
  for (int i = 0; i < out->count; i++)
    for (int c = 0; c < 3; c++) out->colors[i][c] = (uint8_t)(maps[c][i] >> 8);
  return MD_OK;
}

// `step` is the samples from one of `in` to the next in `out`.
static void place_samples(uint8_t *out, size_t step, const uint8_t *in, size_t count, int bits) {
  for (size_t i = 0; i < count; i++) {
    if (bits == 16) memcpy(out + 2 * i * step, in + 2 * i, 2);
    else out[i * step] = md_packed_sample(in, i, bits);
  }
}

static md_status read_block(session *s, md_size block, uint32_t left, uint32_t top, uint16_t plane,
                            md_picture *out) {
  TIFF *tiff = s->tiff;
  bool tiled = TIFFIsTiled(tiff);
  size_t rows = MD_MIN((size_t)block.height, (size_t)s->size.height - top);
  size_t columns = MD_MIN((size_t)block.width, (size_t)s->size.width - left);
  size_t row_size = (size_t)(tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff));
  MD_TRY(md_poll(s->context));
  tmsize_t size = tiled ? TIFFReadTile(tiff, s->block, left, top, 0, plane)
                        : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), s->block, -1);
  if (size < 0 || (size_t)size < rows * row_size) return fail(s);
  size_t step = s->planar == PLANARCONFIG_SEPARATE ? s->channels : 1;
  size_t offset = ((size_t)left * s->channels + plane) * (s->bits == 16 ? 2 : 1);
  for (size_t y = 0; y < rows; y++)
    place_samples(out->pixels + (top + y) * out->row_size + offset, step, s->block + y * row_size,
                  columns * s->channels / step, s->bits);
  return MD_OK;
}

// Of a strip or a tile. A tile may be larger than the picture.
static md_size block_size(const session *s) {
  bool tiled = TIFFIsTiled(s->tiff);
  uint32_t height = 0, width = (uint32_t)s->size.width;
  TIFFGetFieldDefaulted(s->tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
  if (tiled) TIFFGetField(s->tiff, TIFFTAG_TILEWIDTH, &width);
  return (md_size){(int)MD_MIN(height, (uint32_t)(tiled ? INT_MAX : s->size.height)),
                   (int)MD_MIN(width, INT_MAX)};
}

static md_status read_plain(session *s, md_size block, md_picture *out) {
  MD_TRY(md_picture_allocate(s->context, out, s->size, s->channels, s->bits));
  uint16_t extra_count = 0, *extra_kinds = NULL;
  TIFFGetFieldDefaulted(s->tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extra_kinds);
  out->ends_in_band = extra_count == 0 || extra_kinds[0] == EXTRASAMPLE_UNSPECIFIED;
  if (s->photometric == PHOTOMETRIC_PALETTE) MD_TRY(read_palette(s, &out->palette));
  bool tiled = TIFFIsTiled(s->tiff);
  s->block = md_alloc(s->context, (size_t)(tiled ? TIFFTileSize(s->tiff) : TIFFStripSize(s->tiff)));
  if (!s->block) return MD_ERROR_MEMORY;
  int planes = s->planar == PLANARCONFIG_SEPARATE ? s->channels : 1;
  for (int plane = 0; plane < planes; plane++)
    for (uint32_t top = 0; top < (uint32_t)s->size.height; top += (uint32_t)block.height)
      for (uint32_t left = 0; left < (uint32_t)s->size.width; left += (uint32_t)block.width)
        MD_TRY(read_block(s, block, left, top, (uint16_t)plane, out));
  return MD_OK;
}

static md_status read_tiff(md_context *context, md_bytes file, md_picture *out) {
  session s = {context, file};
  md_status status = open_tiff(&s);
  if (status == MD_OK) status = md_check_image_pixels(context, s.size);
  if (status == MD_OK) status = md_check_image_pixels(context, block_size(&s));
  if (status == MD_OK) status = s.is_plain ? read_plain(&s, block_size(&s), out) : read_converted(&s, out);
  close_tiff(&s);
  return status;
}

const md_picture_reader md_tiff_reader = {MD_IMAGE_TIFF, probe, read_tiff};
