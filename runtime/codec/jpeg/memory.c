// libjpeg's memory methods over the context's heap, so that the budget and the pool cover a decoder too.
// Nothing is freed before the session ends. libjpeg's own manager keeps what jpeg_create made.
#include "runtime/codec/jpeg/session.h"
#include "runtime/core/numbers.h"

#include <string.h>

enum { SMALL_BLOCK = 32 << 10 };

static char *new_block(md_jpeg_session *session, size_t size) {
  char *block = md_alloc(session->context, MD_SLACK + size);
  if (!block) {
    md_jpeg_require(session, MD_ERROR_MEMORY);
    return NULL;
  }
  memcpy(block, &session->blocks, sizeof session->blocks);
  session->blocks = block;
  return block + MD_SLACK;
}

void *md_jpeg_allocate(md_jpeg_session *session, size_t size) {
  size = md_round_up(size, MD_SLACK);
  if (size > SMALL_BLOCK / 2) return new_block(session, size);
  if (size > session->room_size) {
    session->room = new_block(session, SMALL_BLOCK);
    session->room_size = SMALL_BLOCK;
  }
  session->room += size;
  session->room_size -= size;
  return session->room - size;
}

void md_jpeg_session_release(md_jpeg_session *session) {
  while (session->blocks) {
    void *block = session->blocks;
    memcpy(&session->blocks, block, sizeof session->blocks);
    md_free(block);
  }
}

static void *allocate(j_common_ptr codec, int pool, size_t size) {
  (void)pool;
  return md_jpeg_allocate(codec->client_data, size);
}

// libjpeg-turbo's vector code writes whole registers past the end of a row.
static JSAMPARRAY allocate_samples(j_common_ptr codec, int pool, JDIMENSION width, JDIMENSION height) {
  size_t stride = md_round_up(width, MD_SLACK);
  JSAMPARRAY rows = allocate(codec, pool, height * sizeof *rows);
  JSAMPROW samples = allocate(codec, pool, stride * height + MD_SLACK);
  for (JDIMENSION y = 0; y < height; y++) rows[y] = samples + y * stride;
  return rows;
}

static JBLOCKARRAY allocate_blocks(j_common_ptr codec, int pool, JDIMENSION width, JDIMENSION height) {
  size_t size = (size_t)width * height * sizeof(JBLOCK);
  JBLOCKARRAY rows = allocate(codec, pool, height * sizeof(JBLOCKROW));
  JBLOCKROW blocks = memset(allocate(codec, pool, size), 0, size);
  for (JDIMENSION y = 0; y < height; y++) rows[y] = blocks + (size_t)y * width;
  return rows;
}

// A "virtual" array is one that libjpeg might keep on disk. Ours are plain ones.
static jvirt_barray_ptr request_blocks(j_common_ptr codec, int pool, boolean zeroed, JDIMENSION width,
                                       JDIMENSION height, JDIMENSION most_rows) {
  (void)zeroed, (void)most_rows;
  return (jvirt_barray_ptr)allocate_blocks(codec, pool, width, height);
}

static JBLOCKARRAY access_blocks(j_common_ptr codec, jvirt_barray_ptr array, JDIMENSION first,
                                 JDIMENSION rows, boolean writable) {
  (void)codec, (void)rows, (void)writable;
  return (JBLOCKARRAY)array + first;
}

void md_jpeg_use_session_memory(j_common_ptr codec) {
  struct jpeg_memory_mgr *memory = codec->mem;
  memory->alloc_small = memory->alloc_large = allocate;
  memory->alloc_sarray = allocate_samples;
  memory->alloc_barray = allocate_blocks;
  memory->request_virt_barray = request_blocks;
  memory->access_virt_barray = access_blocks;
}
