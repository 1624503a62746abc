// BMP has no usual library, and needs none: rows of indices or bit fields, or runs of indices.
#include "runtime/codec/optional/readers.h"

#include <limits.h>

enum { FILE_HEADER = 14, OLD_HEADER = 12, PLAIN_HEADER = 40, HEADER_WITH_ALPHA = 56 };
enum { PLAIN = 0, RUNS_8 = 1, RUNS_4 = 2, FIELDS = 3 };
enum { END_OF_ROW = 0, END_OF_PICTURE = 1, JUMP = 2 };

typedef struct header {
  uint32_t length;
  md_size size;
  bool top_down;
  int bits;
  uint32_t coding;
  uint32_t colors;
  uint32_t masks[4]; // red, green, blue, alpha
} header;

static bool is_known(const header *h) {
  if (h->coding == RUNS_8 || h->coding == RUNS_4) return h->bits == (h->coding == RUNS_8 ? 8 : 4);
  if (h->coding == FIELDS) return h->bits == 16 || h->bits == 32;
  return h->coding == PLAIN &&
         (h->bits == 24 || (h->bits > 0 && h->bits <= 32 && !(h->bits & (h->bits - 1))));
}

static md_status read_header(md_context *context, md_bytes file, header *h) {
  const uint8_t *at = file.data + FILE_HEADER;
  *h = (header){md_little32(at), .masks = {0xff0000, 0xff00, 0xff}};
  if (file.size - FILE_HEADER < h->length) return md_fail_truncated(context);
  if (h->length == OLD_HEADER) {
    h->size = (md_size){(int)md_little16(at + 6), (int)md_little16(at + 4)};
    h->bits = (int)md_little16(at + 10);
  } else if (h->length >= PLAIN_HEADER) {
    uint32_t height = md_little32(at + 8);
    h->top_down = height > INT_MAX;
    h->size = (md_size){(int)(h->top_down ? -height : height), (int)md_little32(at + 4)};
    h->bits = (int)md_little16(at + 14);
    h->coding = md_little32(at + 16);
    h->colors = md_little32(at + 32);
  }
  if (!is_known(h))
    return md_fail(context, MD_ERROR_FORMAT, "compression %u with %d bits a pixel is not read", h->coding,
                   h->bits);
  for (int c = 0; h->bits == 16 && c < 3; c++) h->masks[c] = 0x7c00U >> 5 * c;
  size_t fields = h->coding != FIELDS ? 0 : h->length >= HEADER_WITH_ALPHA ? 4 : 3;
  if (fields && file.size < FILE_HEADER + PLAIN_HEADER + 4 * fields) return md_fail_truncated(context);
  for (size_t c = 0; c < fields; c++) h->masks[c] = md_little32(at + PLAIN_HEADER + 4 * c);
  return MD_OK;
}

static int channels_of(const header *h) { return h->bits <= 8 ? 1 : h->masks[3] ? 4 : 3; }

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  header h;
  MD_TRY(read_header(context, file, &h));
  out->stored = h.size;
  out->channels = channels_of(&h);
  out->indexed = h.bits <= 8;
  out->has_alpha = out->channels == 4;
  return MD_OK;
}

static md_status read_palette(md_context *context, md_bytes file, const header *h, md_palette *out) {
  size_t entry = h->length == OLD_HEADER ? 3 : 4, start = FILE_HEADER + h->length;
  out->count = h->colors > 0 && h->colors < 1U << h->bits ? (int)h->colors : 1 << h->bits;
  if (file.size - start < entry * (size_t)out->count) return md_fail_truncated(context);
  for (size_t i = 0; i < (size_t)out->count; i++)
    for (size_t c = 0; c < 3; c++) out->colors[i][c] = file.data[start + i * entry + 2 - c];
  return MD_OK;
}

static uint8_t *row_of(const header *h, const md_picture *picture, int y) {
  return picture->pixels + (size_t)(h->top_down ? y : h->size.height - 1 - y) * picture->row_size;
}

static uint8_t field_of(uint32_t pixel, uint32_t mask) {
  return mask ? (uint8_t)((uint64_t)(pixel & mask) * 255 / mask) : 0;
}

static void read_row(const header *h, const uint8_t *in, uint8_t *out) {
  int channels = channels_of(h);
  for (size_t x = 0; x < (size_t)h->size.width; x++) {
    const uint8_t *at = in + x * (size_t)(h->bits / 8);
    if (h->bits <= 8) *out++ = md_packed_sample(in, x, h->bits);
    for (int c = 0; h->bits > 8 && c < channels; c++) {
      if (h->coding == PLAIN && h->bits >= 24) *out++ = at[2 - c];
      else *out++ = field_of(h->bits == 16 ? md_little16(at) : md_little32(at), h->masks[c]);
    }
  }
}

static md_status read_rows(md_context *context, md_bytes data, const header *h, md_picture *out) {
  size_t used = ((size_t)h->size.width * (size_t)h->bits + 7) / 8, stride = (used + 3) / 4 * 4;
  if (data.size < stride * (size_t)(h->size.height - 1) + used) return md_fail_truncated(context);
  MD_TRY(md_picture_allocate(context, out, h->size, channels_of(h), 8));
  for (int y = 0; y < h->size.height; y++) {
    MD_TRY(md_poll(context));
    read_row(h, data.data + (size_t)y * stride, row_of(h, out, y));
  }
  return MD_OK;
}

// Pairs of a count and a value. A count of 0 starts a command, or that many literal values.
static md_status read_runs(md_context *context, md_bytes data, const header *h, md_picture *out) {
  MD_TRY(md_picture_allocate(context, out, h->size, 1, 8));
  md_picture_fill(out, 0);
  size_t x = 0, per_byte = (size_t)(8 / h->bits);
  for (int y = 0; y < h->size.height;) {
    uint8_t pair[2], operand[256];
    if (md_bytes_take(&data, pair, 2) < 2) return md_fail_truncated(context);
    bool repeats = pair[0] > 0;
    size_t count = repeats ? pair[0] : pair[1];
    if (!repeats && count == END_OF_PICTURE) break;
    size_t size = repeats ? 0 : ((count + per_byte - 1) / per_byte + 1) / 2 * 2;
    if (md_bytes_take(&data, operand, size) < size) return md_fail_truncated(context);
    if (!repeats && count == END_OF_ROW) x = 0, y++;
    else if (!repeats && count == JUMP) x += operand[0], y += operand[1];
    for (size_t i = 0; (repeats || count > JUMP) && i < count && x < (size_t)h->size.width; i++)
      row_of(h, out, y)[x++] =
          repeats ? md_packed_sample(pair + 1, i % per_byte, h->bits) : md_packed_sample(operand, i, h->bits);
  }
  return MD_OK;
}

static md_status read_bmp(md_context *context, md_bytes file, md_picture *out) {
  header h;
  MD_TRY(read_header(context, file, &h));
  MD_TRY(md_check_image_pixels(context, h.size));
  if (h.bits <= 8) MD_TRY(read_palette(context, file, &h, &out->palette));
  size_t offset = md_little32(file.data + 10);
  if (offset > file.size) return md_fail_truncated(context);
  md_bytes data = {file.data + offset, file.size - offset};
  return h.coding == RUNS_8 || h.coding == RUNS_4 ? read_runs(context, data, &h, out)
                                                  : read_rows(context, data, &h, out);
}

const md_picture_reader md_bmp_reader = {MD_IMAGE_BMP, probe, read_bmp};
