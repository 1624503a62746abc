#include "runtime/codec/png/png.h"

#include "runtime/codec/exif.h"
#include "runtime/text/text.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

enum {
  BEST_DEFLATE_RATIO = 1032,
  SIGNATURE_SIZE = 8,
  CHUNK_FRAME = 12,
  HEADER_SIZE = 13,
  ROWS_PER_POLL = 64
};

typedef struct session {
  md_context *context;
  md_status status; // of the first failure
  png_structp png;
  png_infop info;
  md_bytes unread;
  md_string written;
  uint8_t *row;
} session;

static void check(session *s, md_status status) {
  if (status == MD_OK) return;
  s->status = status;
  png_longjmp(s->png, 1);
}

static void on_error(png_structp png, const char *message) {
  session *s = png_get_error_ptr(png);
  if (s->status == MD_OK) s->status = md_fail(s->context, MD_ERROR_FORMAT, "%s", message);
  png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }

static void *allocate(png_structp png, png_alloc_size_t size) {
  session *s = png_get_mem_ptr(png);
  void *block = md_alloc(s->context, size);
  if (!block) s->status = MD_ERROR_MEMORY;
  return block;
}

static void release(png_structp png, void *block) {
  (void)png;
  md_free(block);
}

static void use_host_byte_order(png_structp png) {
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
}

// ---- Reading

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  static const int channels[8] = {[PNG_COLOR_TYPE_GRAY] = 1,
                                  [PNG_COLOR_TYPE_RGB] = 3,
                                  [PNG_COLOR_TYPE_PALETTE] = 1,
                                  [PNG_COLOR_TYPE_GA] = 2,
                                  [PNG_COLOR_TYPE_RGBA] = 4};
  bool has_key = false, has_pixels = false;
  // EXIF may follow the pixels. A file that ends among those is left for the decoder to judge.
  for (size_t at = SIGNATURE_SIZE; file.size - at >= CHUNK_FRAME;) {
    const uint8_t *type = file.data + at + 4;
    md_bytes chunk = {type + 4, md_big32(file.data + at)};
    has_pixels |= memcmp(type, "IDAT", 4) == 0;
    if (chunk.size > file.size - at - CHUNK_FRAME || memcmp(type, "IEND", 4) == 0) break;
    if (memcmp(type, "IHDR", 4) == 0 && !has_pixels && chunk.size == HEADER_SIZE && chunk.data[9] < 8) {
      out->stored = (md_size){(int)md_big32(chunk.data + 4), (int)md_big32(chunk.data)};
      out->dtype = chunk.data[8] == 16 ? MD_UINT16 : MD_UINT8;
      out->channels = channels[chunk.data[9]];
      out->indexed = chunk.data[9] == PNG_COLOR_TYPE_PALETTE;
      out->is_bilevel = chunk.data[8] == 1 && !out->indexed;
    }
    if (memcmp(type, "eXIf", 4) == 0 && !out->orientation) out->orientation = md_exif_orientation(chunk);
    has_key |= memcmp(type, "tRNS", 4) == 0 && !has_pixels;
    at += CHUNK_FRAME + chunk.size;
  }
  if (!has_pixels) return md_fail_truncated(context);
  if (has_key && out->channels == 3) out->channels = 4;
  out->has_alpha = has_key || out->channels % 2 == 0;
  return out->channels ? MD_OK : md_fail(context, MD_ERROR_FORMAT, "its header is damaged");
}

static void read_bytes(png_structp png, png_bytep out, size_t size) {
  session *s = png_get_io_ptr(png);
  if (md_bytes_take(&s->unread, out, size) < size) check(s, md_fail_truncated(s->context));
}

// Grey values and indices stay as they are stored, whatever is transparent, since they may be a mask's.
static void read_colors(const session *s, md_picture *out) {
  int type = png_get_color_type(s->png, s->info);
  png_colorp colors;
  if (type == PNG_COLOR_TYPE_PALETTE && png_get_PLTE(s->png, s->info, &colors, &out->palette.count))
    memcpy(out->palette.colors, colors, (size_t)out->palette.count * sizeof *colors);
  png_bytep alphas;
  png_color_16p key;
  int count;
  if (!png_get_tRNS(s->png, s->info, &alphas, &count, &key)) return;
  if (type == PNG_COLOR_TYPE_RGB) png_set_tRNS_to_alpha(s->png);
  if (type == PNG_COLOR_TYPE_GRAY) out->transparency = (md_transparency){.has_key = true, .key = key->gray};
  for (int i = 0; type == PNG_COLOR_TYPE_PALETTE && i < count; i++)
    out->transparency.of_index[i] = 255 - alphas[i];
}

static void read_picture(session *s, md_picture *out) {
  png_set_read_fn(s->png, s, read_bytes);
  png_set_user_limits(s->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // Text and colour profiles are not used, and may inflate to any size.
  png_set_keep_unknown_chunks(s->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info(s->png, s->info);
  md_size size = {(int)png_get_image_height(s->png, s->info), (int)png_get_image_width(s->png, s->info)};
  check(s, md_check_image_pixels(s->context, size));
  int bits = png_get_bit_depth(s->png, s->info);
  size_t least_bytes = png_get_rowbytes(s->png, s->info) * (size_t)size.height / BEST_DEFLATE_RATIO;
  if (s->unread.size < least_bytes) check(s, md_fail_truncated(s->context));
  read_colors(s, out);
  png_set_packing(s->png);
  use_host_byte_order(s->png);
  int passes = png_set_interlace_handling(s->png);
  png_read_update_info(s->png, s->info);
  check(s, md_picture_allocate(s->context, out, size, png_get_channels(s->png, s->info), bits));
  for (int pass = 0; pass < passes; pass++) {
    for (int y = 0; y < size.height; y++) {
      if (y % ROWS_PER_POLL == 0) check(s, md_poll(s->context));
      png_read_row(s->png, out->pixels + (size_t)y * out->row_size, NULL);
    }
  }
  png_read_end(s->png, NULL);
}

static void read_guarded(session *s, md_picture *out) {
  if (!setjmp(png_jmpbuf(s->png))) read_picture(s, out);
}

static md_status read_png(md_context *context, md_bytes file, md_picture *out) {
  session s = {context, .unread = file};
  s.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &s, on_error, on_warning, &s, allocate, release);
  s.info = png_create_info_struct(s.png);
  if (s.info) read_guarded(&s, out);
  else s.status = MD_ERROR_MEMORY;
  png_destroy_read_struct(&s.png, &s.info, NULL);
  return s.status;
}

const md_picture_reader md_png_reader = {MD_IMAGE_PNG, probe, read_png};

// ---- Writing

static void write_bytes(png_structp png, png_bytep data, size_t size) {
  session *s = png_get_io_ptr(png);
  md_string_add_n(&s->written, data, size);
  check(s, s->written.status);
}

static void flush_nothing(png_structp png) { (void)png; }

static void write_planes(session *s, const md_planes *planes, const md_palette *palette) {
  static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                              PNG_COLOR_TYPE_RGBA};
  png_set_write_fn(s->png, s, write_bytes, flush_nothing);
  png_set_user_limits(s->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(s->png, s->info, (png_uint_32)planes->size.width, (png_uint_32)planes->size.height,
               8 * planes->sample_size, palette ? PNG_COLOR_TYPE_PALETTE : types[planes->channels - 1],
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (palette) png_set_PLTE(s->png, s->info, (png_const_colorp)palette->colors, palette->count);
  // Photographs hold few long repeats, so a search for them costs much time and saves few bytes.
  png_set_filter(s->png, PNG_FILTER_TYPE_BASE, palette ? PNG_FILTER_UP : PNG_FILTER_PAETH);
  png_set_compression_strategy(s->png, Z_RLE);
  png_write_info(s->png, s->info);
  use_host_byte_order(s->png);
  for (int y = 0; y < planes->size.height; y++) {
    if (y % ROWS_PER_POLL == 0) check(s, md_poll(s->context));
    md_planes_merge_row(s->context->cpu, planes, y, s->row);
    png_write_row(s->png, s->row);
  }
  png_write_end(s->png, NULL);
}

static void write_guarded(session *s, const md_planes *planes, const md_palette *palette) {
  if (!setjmp(png_jmpbuf(s->png))) write_planes(s, planes, palette);
}

md_status md_png_write(md_context *context, const md_planes *planes, const md_palette *palette,
                       md_buffer **out) {
  session s = {context, .written = {context}};
  s.row = md_alloc(context, (size_t)planes->size.width * (size_t)(planes->channels * planes->sample_size));
  s.png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &s, on_error, on_warning, &s, allocate, release);
  s.info = png_create_info_struct(s.png);
  if (s.row && s.info) write_guarded(&s, planes, palette);
  else s.status = MD_ERROR_MEMORY;
  png_destroy_write_struct(&s.png, &s.info);
  md_free(s.row);
  return md_string_to_buffer(&s.written, s.status, out);
}
