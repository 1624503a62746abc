#include "runtime/codec/jpeg/reader.h"

#include "runtime/codec/jpeg/scan.h"
#include "runtime/codec/samples.h"
#include "runtime/core/numbers.h"

enum { BATCH_ROWS = 8, NARROWEST_CROP = 8, MISALIGNMENT = 8 };

struct md_jpeg_reader {
  md_jpeg_session session;
  struct jpeg_decompress_struct decoder;
  md_bytes file;
  md_jpeg_header header;
  md_jpeg_request request;
  md_samples samples;
  JSAMPROW batch[BATCH_ROWS];
  size_t skipped_bytes; // of each decoded row, left of the request
};

typedef struct reading {
  md_jpeg_reader *reader;
  int rows;
  char *out;
  ptrdiff_t row_stride;
  ptrdiff_t plane_stride;
} reading;

static void choose_colors(md_jpeg_reader *reader) {
  j_decompress_ptr decoder = &reader->decoder;
  int channels = decoder->num_components;
  // libjpeg converts no colours in a lossless file.
  if (channels == 3 && reader->request.mode == MD_MODE_GRAY && !reader->header.lossless) channels = 1;
  decoder->out_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  reader->samples = (md_samples){channels, 8, .is_cmyk = channels == 4};
}

// libjpeg-turbo's cropping and skipping change pixels in files of several scans, and with unusual sampling.
// It refuses both in a lossless file.
static bool can_crop(j_decompress_ptr decoder) {
  if (jpeg_has_multiple_scans(decoder)) return false;
  for (int i = 1; i < decoder->num_components; i++)
    if (decoder->comp_info[i].h_samp_factor != 1 || decoder->comp_info[i].v_samp_factor != 1) return false;
  const jpeg_component_info *first = decoder->comp_info;
  return first->h_samp_factor <= 2 && first->v_samp_factor <= 2;
}

// Colour that is stored at half the width is interpolated from both neighbours, and libjpeg takes a crop's
// edges for the picture's. So it is asked for a margin. Gives the first column that it will decode.
static JDIMENSION crop_columns(md_jpeg_reader *reader) {
  j_decompress_ptr decoder = &reader->decoder;
  const md_jpeg_request *request = &reader->request;
  int margin = decoder->max_h_samp_factor > 1, whole = (int)decoder->output_width;
  int left = MD_MAX(request->left - margin, 0);
  int right = MD_MIN(MD_MAX(request->left + request->size.width + margin, left + NARROWEST_CROP), whole);
  left = MD_MAX(MD_MIN(left, right - NARROWEST_CROP), 0);
  JDIMENSION first = (JDIMENSION)left, width = (JDIMENSION)(right - left);
  jpeg_crop_scanline(decoder, &first, &width);
  return first;
}

// libjpeg-turbo writes aligned rows with non-temporal stores, which bypass the cache. We read these rows
// right away, so they are misaligned on purpose.
static void allocate_batch(md_jpeg_reader *reader) {
  size_t stride =
      md_round_up((size_t)reader->decoder.output_width * (size_t)reader->samples.channels, MD_SLACK);
  JSAMPROW rows = md_jpeg_allocate(&reader->session, stride * BATCH_ROWS + MD_SLACK);
  for (size_t y = 0; y < BATCH_ROWS; y++) reader->batch[y] = rows + y * stride + MISALIGNMENT;
}

static void start(void *user) {
  md_jpeg_reader *reader = user;
  j_decompress_ptr decoder = &reader->decoder;
  md_jpeg_begin_decoder(&reader->session, decoder, reader->file);
  md_size size = reader->header.size;
  if ((int)decoder->image_height != size.height || (int)decoder->image_width != size.width ||
      decoder->num_components != reader->header.components)
    md_jpeg_require(&reader->session,
                    md_fail(reader->session.context, MD_ERROR_FORMAT, "its header is damaged"));
  choose_colors(reader);
  decoder->scale_denom = (unsigned)reader->request.reduction;
  jpeg_start_decompress(decoder);
  decoder->progress = NULL;

  bool crops = !reader->header.lossless && can_crop(decoder);
  JDIMENSION first = crops ? crop_columns(reader) : 0, top = (JDIMENSION)reader->request.top;
  md_bytes index = {reader->file.data + reader->header.index_offset, reader->header.index_size};
  md_jpeg_take_over_scan(&reader->session, decoder, first, index);
  JDIMENSION channels = (JDIMENSION)reader->samples.channels;
  reader->skipped_bytes = (size_t)((JDIMENSION)reader->request.left - first) * channels;
  allocate_batch(reader);
  if (crops && top > 0) jpeg_skip_scanlines(decoder, top);
  while (decoder->output_scanline < top) {
    md_jpeg_require(&reader->session, md_poll(reader->session.context));
    jpeg_read_scanlines(decoder, reader->batch, MD_MIN(top - decoder->output_scanline, BATCH_ROWS));
  }
}

md_status md_jpeg_open(md_context *context, md_bytes file, const md_jpeg_header *header,
                       const md_jpeg_request *request, md_jpeg_reader **out) {
  md_jpeg_reader *reader = *out = md_alloc(context, sizeof *reader);
  if (!reader) return MD_ERROR_MEMORY;
  *reader = (md_jpeg_reader){{context}, .file = file, .header = *header, .request = *request};
  return md_jpeg_run(&reader->session, start, reader);
}

static void read_rows(void *user) {
  reading *r = user;
  md_jpeg_reader *reader = r->reader;
  while (r->rows > 0) {
    int count =
        (int)jpeg_read_scanlines(&reader->decoder, reader->batch, (JDIMENSION)MD_MIN(r->rows, BATCH_ROWS));
    for (int y = 0; y < count; y++, r->out += r->row_stride)
      md_samples_to_planes(reader->session.context->cpu, &reader->samples,
                           reader->batch[y] + reader->skipped_bytes, reader->request.size.width,
                           reader->request.mode, r->out, r->plane_stride);
    r->rows -= count;
  }
}

md_status md_jpeg_read(md_jpeg_reader *reader, int rows, char *out, ptrdiff_t row_stride,
                       ptrdiff_t plane_stride) {
  reading r = {reader, rows, .row_stride = row_stride, .plane_stride = plane_stride};
  r.out = out;
  return md_jpeg_run(&reader->session, read_rows, &r);
}

void md_jpeg_close(md_jpeg_reader *reader) {
  if (!reader) return;
  jpeg_destroy_decompress(&reader->decoder);
  md_jpeg_session_release(&reader->session);
  md_free(reader);
}
