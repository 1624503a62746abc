#include "runtime/codec/jpeg/session.h"

#include "runtime/codec/jpeg/header.h"
#include "runtime/codec/picture.h"

#include <jerror.h>

enum { CHUNK_BYTES = 1 << 16 };

md_status md_jpeg_run(md_jpeg_session *session, void (*work)(void *user), void *user) {
  if (session->status != MD_OK) return session->status;
  if (!setjmp(session->escape)) work(user);
  return session->status;
}

static void on_error(j_common_ptr codec) {
  md_jpeg_session *session = codec->client_data;
  char text[JMSG_LENGTH_MAX];
  codec->err->format_message(codec, text);
  md_status status = codec->is_decompressor ? MD_ERROR_FORMAT : MD_ERROR_ARGUMENT;
  if (codec->err->msg_code == JERR_OUT_OF_MEMORY) status = MD_ERROR_MEMORY;
  md_jpeg_require(session, md_fail(session->context, status, "%s", text));
}

// Where data is missing, libjpeg only warns and makes pixels up, so its warnings are errors here. Those that
// leave every pixel right are ignored.
static void on_message(j_common_ptr codec, int level) {
  md_jpeg_session *session = codec->client_data;
  if (level >= 0) return;
  switch (codec->err->msg_code) {
  case JWRN_EXTRANEOUS_DATA: session->stray_bytes += codec->err->msg_parm.i[0]; return;
  case JWRN_JFIF_MAJOR:
  case JWRN_ADOBE_XFORM:
  case JWRN_NOT_SEQUENTIAL: return;
  case JWRN_HIT_MARKER: md_jpeg_require(session, md_fail_truncated(session->context)); return;
  default: on_error(codec);
  }
}

// Called for each row of blocks while a file of several scans is gathered.
static void on_progress(j_common_ptr codec) {
  md_jpeg_session *session = codec->client_data;
  md_context *context = session->context;
  md_jpeg_require(session, md_jpeg_check_scans(context, ((j_decompress_ptr)codec)->input_scan_number));
  md_jpeg_require(session, md_poll(context));
}

static void attach(md_jpeg_session *session, j_common_ptr codec) {
  codec->client_data = session;
  codec->err = jpeg_std_error(&session->errors);
  session->errors.error_exit = on_error;
  session->errors.emit_message = on_message;
}

static void leave_source(j_decompress_ptr decoder) { (void)decoder; }

static boolean run_dry(j_decompress_ptr decoder) {
  md_jpeg_session *session = decoder->client_data;
  md_jpeg_require(session, md_fail_truncated(session->context));
  return FALSE;
}

static void skip_source(j_decompress_ptr decoder, long count) {
  if (count <= 0) return;
  if ((size_t)count > decoder->src->bytes_in_buffer) run_dry(decoder);
  decoder->src->next_input_byte += count;
  decoder->src->bytes_in_buffer -= (size_t)count;
}

void md_jpeg_begin_decoder(md_jpeg_session *session, j_decompress_ptr decoder, md_bytes file) {
  attach(session, (j_common_ptr)decoder);
  jpeg_create_decompress(decoder);
  md_jpeg_use_session_memory((j_common_ptr)decoder);
  session->source = (struct jpeg_source_mgr){
      file.data, file.size, leave_source, run_dry, skip_source, jpeg_resync_to_restart, leave_source};
  session->progress.progress_monitor = on_progress;
  decoder->src = &session->source;
  decoder->progress = &session->progress;
  jpeg_read_header(decoder, TRUE);
}

static void offer_chunk(j_compress_ptr encoder) {
  encoder->dest->next_output_byte = ((md_jpeg_session *)encoder->client_data)->chunk;
  encoder->dest->free_in_buffer = CHUNK_BYTES;
}

static void take_chunk(j_compress_ptr encoder) {
  md_jpeg_session *session = encoder->client_data;
  md_string_add_n(&session->written, session->chunk, CHUNK_BYTES - encoder->dest->free_in_buffer);
  md_jpeg_require(session, session->written.status);
}

// libjpeg need not have brought `free_in_buffer` up to date.
static boolean take_full_chunk(j_compress_ptr encoder) {
  encoder->dest->free_in_buffer = 0;
  take_chunk(encoder);
  offer_chunk(encoder);
  return TRUE;
}

void md_jpeg_begin_encoder(md_jpeg_session *session, j_compress_ptr encoder) {
  attach(session, (j_common_ptr)encoder);
  jpeg_create_compress(encoder);
  md_jpeg_use_session_memory((j_common_ptr)encoder);
  session->written = (md_string){session->context};
  session->chunk = md_jpeg_allocate(session, CHUNK_BYTES);
  session->destination = (struct jpeg_destination_mgr){NULL, 0, offer_chunk, take_full_chunk, take_chunk};
  encoder->dest = &session->destination;
}
