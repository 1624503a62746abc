// libjpeg on our terms: its errors become statuses, its memory comes from the context, and its files are
// bytes.
//
// A failure inside libjpeg is a longjmp to the session's `escape`, which the caller of libjpeg has set.
#ifndef MD_CODEC_JPEG_SESSION_H
#define MD_CODEC_JPEG_SESSION_H

#include "runtime/codec/bytes.h"
#include "runtime/text/text.h"

#include <setjmp.h>
#include <stdio.h> // jpeglib.h names FILE

#include <jpeglib.h>

// One may serve a decoder and an encoder together. It must not move while they live.
typedef struct md_jpeg_session {
  md_context *context;
  md_status status;
  jmp_buf escape;
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress;
  struct jpeg_source_mgr source;
  struct jpeg_destination_mgr destination;
  md_string written;
  JOCTET *chunk; // where the encoder writes, on the way to `written`
  struct md_jpeg_scan *scan;
  int64_t stray_bytes; // that libjpeg has passed over before markers

  void *blocks; // a list, through each block's first bytes
  char *room;   // what is left of the newest small block
  size_t room_size;
} md_jpeg_session;

// Runs `work`, and gives the failure that ended it, if any. After one, the session only gives that again.
md_status md_jpeg_run(md_jpeg_session *session, void (*work)(void *user), void *user);
// Frees the session's memory. Its decoder and encoder have been destroyed.
void md_jpeg_session_release(md_jpeg_session *session);

// The rest are for use within md_jpeg_run.

// `decoder` is all zero. This also reads the header.
void md_jpeg_begin_decoder(md_jpeg_session *session, j_decompress_ptr decoder, md_bytes file);
// `encoder` is all zero. Its bytes go to `session->written`.
void md_jpeg_begin_encoder(md_jpeg_session *session, j_compress_ptr encoder);
// Ends the work unless `status` is MD_OK.
static inline void md_jpeg_require(md_jpeg_session *session, md_status status) {
  if (status == MD_OK) return;
  session->status = status;
  longjmp(session->escape, 1);
}

// Memory that lasts as long as the session, aligned to MD_SLACK.
void *md_jpeg_allocate(md_jpeg_session *session, size_t size);
void md_jpeg_use_session_memory(j_common_ptr codec);

#endif
