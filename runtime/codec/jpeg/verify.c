#include "runtime/codec/jpeg/verify.h"

#include "runtime/codec/jpeg/session.h"

typedef struct verifier {
  md_jpeg_session session;
  struct jpeg_decompress_struct decoder;
  md_bytes file;
  int64_t header_strays;
} verifier;

// The smallest scale reads every code, and computes next to nothing.
static void read_through(void *user) {
  verifier *v = user;
  j_decompress_ptr decoder = &v->decoder;
  md_jpeg_begin_decoder(&v->session, decoder, v->file);
  v->header_strays = v->session.stray_bytes;
  decoder->scale_denom = DCTSIZE;
  decoder->out_color_space = decoder->jpeg_color_space;
  jpeg_start_decompress(decoder);
  JSAMPROW row =
      md_jpeg_allocate(&v->session, (size_t)decoder->output_width * (size_t)decoder->output_components);
  while (decoder->output_scanline < decoder->output_height) jpeg_read_scanlines(decoder, &row, 1);
  jpeg_finish_decompress(decoder);
}

md_status md_jpeg_verify(md_context *context, md_bytes file, md_jpeg_strays *out) {
  verifier v = {{context}, .file = file};
  md_status status = md_jpeg_run(&v.session, read_through, &v);
  *out = (md_jpeg_strays){v.header_strays, v.session.stray_bytes - v.header_strays};
  jpeg_destroy_decompress(&v.decoder);
  md_jpeg_session_release(&v.session);
  return status;
}
