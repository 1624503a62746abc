#include "runtime/codec/jpeg/writer.h"

#include "runtime/codec/jpeg/session.h"

enum { ROWS_PER_POLL = 64 };

typedef struct writer {
  md_jpeg_session session;
  struct jpeg_compress_struct encoder;
  const md_planes *planes;
  int quality;
} writer;

static void write_planes(void *user) {
  writer *w = user;
  j_compress_ptr encoder = &w->encoder;
  md_context *context = w->session.context;
  md_size size = w->planes->size;
  md_jpeg_begin_encoder(&w->session, encoder);
  encoder->image_height = (JDIMENSION)size.height;
  encoder->image_width = (JDIMENSION)size.width;
  encoder->input_components = w->planes->channels;
  encoder->in_color_space = w->planes->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(encoder);
  jpeg_set_quality(encoder, w->quality, TRUE);
  jpeg_start_compress(encoder, TRUE);
  JSAMPROW row = md_jpeg_allocate(&w->session, (size_t)size.width * (size_t)w->planes->channels);
  for (int y = 0; y < size.height; y++) {
    if (y % ROWS_PER_POLL == 0) md_jpeg_require(&w->session, md_poll(context));
    md_planes_merge_row(context->cpu, w->planes, y, row);
    jpeg_write_scanlines(encoder, &row, 1);
  }
  jpeg_finish_compress(encoder);
}

md_status md_jpeg_check_size(md_context *context, md_size size) {
  if (size.height <= JPEG_MAX_DIMENSION && size.width <= JPEG_MAX_DIMENSION) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "a JPEG's sides are at most %ld, got %d x %d",
                 JPEG_MAX_DIMENSION, size.height, size.width);
}

md_status md_jpeg_write(md_context *context, const md_planes *planes, int quality, md_buffer **out) {
  MD_TRY(md_jpeg_check_size(context, planes->size));
  writer w = {{context}, .planes = planes, .quality = quality};
  md_status status = md_string_to_buffer(&w.session.written, md_jpeg_run(&w.session, write_planes, &w), out);
  jpeg_destroy_compress(&w.encoder);
  md_jpeg_session_release(&w.session);
  return status;
}
