#include "runtime/codec/jpeg/pack.h"

#include "runtime/codec/jpeg/reader.h"
#include "runtime/codec/jpeg/restarts.h"
#include "runtime/codec/jpeg/session.h"

#include <string.h>

typedef struct packer {
  md_jpeg_session session;
  struct jpeg_decompress_struct decoder;
  struct jpeg_compress_struct encoder;
  md_bytes file;
  size_t rows, columns; // of MCUs
} packer;

// The segments that tell the colour space are among those copied, so the encoder writes none of its own.
static void copy_metadata(packer *p) {
  size_t at = 2;
  md_bytes body;
  for (int marker; (marker = md_jpeg_next_segment(p->file, &at, &body)) && marker != MD_SCAN_MARKER;) {
    bool is_metadata = marker == JPEG_COM || (marker >= JPEG_APP0 && marker <= JPEG_APP0 + 15);
    if (is_metadata && !md_jpeg_is_index(marker, body))
      jpeg_write_marker(&p->encoder, marker, body.data, (unsigned)body.size);
  }
}

static void transcode(void *user) {
  packer *p = user;
  j_decompress_ptr decoder = &p->decoder;
  j_compress_ptr encoder = &p->encoder;
  md_jpeg_begin_decoder(&p->session, decoder, p->file);
  jvirt_barray_ptr *coefficients = jpeg_read_coefficients(decoder);
  md_jpeg_begin_encoder(&p->session, encoder);
  jpeg_copy_critical_parameters(decoder, encoder);
  encoder->write_JFIF_header = encoder->write_Adobe_marker = FALSE;
  encoder->optimize_coding = TRUE;
  encoder->restart_interval = 1;
  jpeg_write_coefficients(encoder, coefficients);
  copy_metadata(p);

  size_t rows =
      decoder->num_components == 1 ? decoder->comp_info->height_in_blocks : decoder->total_iMCU_rows;
  uint8_t *index = md_jpeg_allocate(&p->session, md_jpeg_index_size(rows));
  md_jpeg_clear_index(index, rows);
  jpeg_write_marker(encoder, MD_INDEX_MARKER, index, (unsigned)md_jpeg_index_size(rows));
  jpeg_finish_compress(encoder);
  p->rows = rows;
  p->columns = encoder->MCUs_per_row;
}

static md_status compare_rows(md_jpeg_reader *readers[2], char *rows, const md_jpeg_header *header,
                              bool *same) {
  size_t size = (size_t)header->size.width * (size_t)header->components;
  for (int y = 0; *same && y < header->size.height; y++) {
    for (size_t i = 0; i < 2; i++)
      MD_TRY(md_jpeg_read(readers[i], 1, rows + i * size, 0, header->size.width));
    *same = memcmp(rows, rows + size, size) == 0;
  }
  return MD_OK;
}

static md_status compare(md_context *context, const md_bytes files[2], const md_jpeg_header headers[2],
                         bool *same) {
  md_jpeg_request request = {MD_MODE_UNCHANGED, 1, .size = headers->size};
  md_jpeg_reader *readers[2] = {0};
  char *rows = md_alloc(context, 2 * (size_t)headers->size.width * (size_t)headers->components);
  md_status status = rows ? MD_OK : MD_ERROR_MEMORY;
  for (int i = 0; i < 2 && status == MD_OK; i++)
    status = md_jpeg_open(context, files[i], &headers[i], &request, &readers[i]);
  if (status == MD_OK) status = compare_rows(readers, rows, headers, same);
  for (int i = 0; i < 2; i++) md_jpeg_close(readers[i]);
  md_free(rows);
  return status;
}

static md_status index_and_compare(const packer *p, const md_jpeg_header *original, md_buffer *packed,
                                   bool *same) {
  md_context *context = p->session.context;
  md_bytes files[2] = {p->file, md_bytes_of(packed)};
  md_jpeg_header headers[2] = {*original};
  MD_TRY(md_jpeg_read_header(context, files[1], &headers[1]));
  size_t start = headers[1].scan_offset;
  md_jpeg_fill_index((uint8_t *)packed->data + headers[1].index_offset, p->rows, p->columns,
                     (md_bytes){files[1].data + start, files[1].size - start});
  *same = packed->size <= UINT32_MAX;
  return compare(context, files, headers, same);
}

md_status md_jpeg_pack(md_context *context, md_bytes file, md_buffer **out) {
  *out = NULL;
  md_jpeg_header header;
  MD_TRY(md_jpeg_read_header(context, file, &header));
  MD_TRY(md_jpeg_check(context, file, &header));
  if (header.lossless) return MD_OK;
  packer p = {{context}, .file = file};
  md_buffer *packed = NULL;
  md_status status = md_string_to_buffer(&p.session.written, md_jpeg_run(&p.session, transcode, &p), &packed);
  jpeg_destroy_compress(&p.encoder);
  jpeg_destroy_decompress(&p.decoder);
  md_jpeg_session_release(&p.session);
  if (status == MD_ERROR_ARGUMENT) return MD_OK; // the encoder's: one scan cannot hold what the file has
  bool same = false;
  if (status == MD_OK) status = index_and_compare(&p, &header, packed, &same);
  if (status == MD_OK && same) *out = packed;
  else md_buffer_release(packed);
  return status;
}
