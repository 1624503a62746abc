#include "runtime/codec/jpeg_scan.h"

#if __has_include(<jpegint.h>)

#include "runtime/codec/huffman.h"
#include "runtime/codec/jpeg_restarts.h"
#include "runtime/codec/picture.h"
#include "runtime/core/numbers.h"

#include <jpegint.h>
#include <string.h>

enum {
  MOST_UNIT_BYTES = D_MAX_BLOCKS_IN_MCU * MD_MOST_BLOCK_BYTES + MD_READ_AHEAD_BYTES,
  WINDOW_BYTES = 3 * MOST_UNIT_BYTES,
  UNITS_PER_POLL = 1 << 14,
};

// A unit is an MCU: the blocks of all components for one patch of the picture.
typedef struct md_jpeg_scan {
  md_jpeg_session *session;
  md_bytes data;
  md_bytes index;
  size_t rows, columns; // of units
  size_t first_column, last_column;
  size_t interval_units; // between restart markers; all of them if there are none

  size_t asked_row, asked_column; // libjpeg's place
  size_t unit;                    // ours, which lags behind until a unit is wanted
  size_t interval;
  size_t unread; // the offset in `data` of what is not yet in the window
  bool at_marker;
  size_t filled;   // bytes of the window
  size_t position; // bits of it that are used up

  int block_count;
  md_huffman_block blocks[D_MAX_BLOCKS_IN_MCU];
  unsigned last_dc[MAX_COMPS_IN_SCAN];
  uint8_t window[WINDOW_BYTES + MOST_UNIT_BYTES]; // data without its stuffed bytes
} md_jpeg_scan;

static void fail(const md_jpeg_scan *scan, const char *reason) {
  md_jpeg_require(scan->session, md_fail(scan->session->context, MD_ERROR_FORMAT, "%s", reason));
}

static void fill_window(md_jpeg_scan *scan) {
  size_t used = scan->position / 8;
  scan->filled -= used;
  scan->position %= 8;
  if (used) memmove(scan->window, scan->window + used, scan->filled);
  const uint8_t *at = scan->data.data + scan->unread, *end = scan->data.data + scan->data.size;
  while (scan->filled < WINDOW_BYTES && !scan->at_marker) {
    size_t most = MD_MIN(WINDOW_BYTES - scan->filled, (size_t)(end - at));
    const uint8_t *escape = memchr(at, 0xff, most);
    size_t plain = escape ? (size_t)(escape - at) : most;
    memcpy(scan->window + scan->filled, at, plain);
    scan->filled += plain;
    at += plain;
    const uint8_t *code = at;
    while (escape && code < end && *code == 0xff) code++;
    scan->at_marker = code == end || (escape && *code != 0);
    if (escape && !scan->at_marker) {
      scan->window[scan->filled++] = 0xff;
      at = code + 1;
    }
  }
  scan->unread = (size_t)(at - scan->data.data);
}

// `out` is NULL for a unit that is not wanted.
static void read_unit(md_jpeg_scan *scan, JBLOCKROW *out) {
  if (!scan->at_marker && scan->filled - scan->position / 8 < MOST_UNIT_BYTES) fill_window(scan);
  bool valid = out ? md_huffman_decode(scan->blocks, scan->block_count, scan->window, &scan->position, out)
                   : md_huffman_skip(scan->blocks, scan->block_count, scan->window, &scan->position);
  if (scan->position > scan->filled * 8)
    md_jpeg_require(scan->session, md_fail_truncated(scan->session->context));
  if (!valid) fail(scan, "its coded data is damaged or cut short");
  scan->unit++;
}

static void go_to_interval(md_jpeg_scan *scan, size_t interval) {
  size_t row = scan->asked_row, row_start = row * scan->columns;
  if (scan->interval_units == 1 && row_start > scan->interval + 1) {
    size_t offset = md_jpeg_indexed_row(scan->index, scan->rows, scan->columns, scan->data, row);
    if (offset) scan->unread = offset, scan->interval = row_start;
  }
  while (scan->interval < interval) {
    size_t marker = md_jpeg_find_marker(scan->data, scan->unread);
    if (!md_jpeg_is_restart(scan->data, marker, ++scan->interval))
      fail(scan, "a part of its coded data is missing");
    scan->unread = marker + 2;
  }
  scan->unit = interval * scan->interval_units;
  scan->at_marker = false;
  scan->filled = scan->position = 0;
  memset(scan->last_dc, 0, sizeof scan->last_dc);
}

static void catch_up(md_jpeg_scan *scan, size_t unit) {
  if (unit >= (scan->interval + 1) * scan->interval_units)
    go_to_interval(scan, scan->interval_units == 1 ? unit : unit / scan->interval_units);
  while (scan->unit < unit) {
    if (scan->unit % UNITS_PER_POLL == 0) md_jpeg_require(scan->session, md_poll(scan->session->context));
    read_unit(scan, NULL);
  }
}

// libjpeg asks for every unit in turn, with no `out` in the rows that it skips.
static boolean decode_unit(j_decompress_ptr decoder, JBLOCKROW *out) {
  md_jpeg_scan *scan = ((md_jpeg_session *)decoder->client_data)->scan;
  if (out && scan->asked_column >= scan->first_column && scan->asked_column <= scan->last_column) {
    catch_up(scan, scan->asked_row * scan->columns + scan->asked_column);
    read_unit(scan, out);
  }
  if (++scan->asked_column == scan->columns) scan->asked_column = 0, scan->asked_row++;
  return TRUE;
}

// libjpeg has checked the tables, and supplied the standard ones where a file has none.
static void make_tables(md_jpeg_scan *scan, j_decompress_ptr decoder) {
  md_huffman_codes *dc_tables[NUM_HUFF_TBLS] = {0};
  md_huffman_ac *ac_tables[NUM_HUFF_TBLS] = {0};
  for (int i = 0; i < scan->block_count; i++) {
    int member = decoder->MCU_membership[i];
    int dc = decoder->cur_comp_info[member]->dc_tbl_no, ac = decoder->cur_comp_info[member]->ac_tbl_no;
    if (!dc_tables[dc]) {
      dc_tables[dc] = md_jpeg_allocate(scan->session, sizeof(md_huffman_codes));
      md_huffman_make_codes(dc_tables[dc], decoder->dc_huff_tbl_ptrs[dc]->bits,
                            decoder->dc_huff_tbl_ptrs[dc]->huffval);
    }
    if (!ac_tables[ac]) {
      ac_tables[ac] = md_jpeg_allocate(scan->session, sizeof(md_huffman_ac));
      md_huffman_make_ac(ac_tables[ac], decoder->ac_huff_tbl_ptrs[ac]->bits,
                         decoder->ac_huff_tbl_ptrs[ac]->huffval);
    }
    scan->blocks[i] = (md_huffman_block){dc_tables[dc], ac_tables[ac], &scan->last_dc[member]};
  }
}

void md_jpeg_take_over_scan(md_jpeg_session *session, j_decompress_ptr decoder, JDIMENSION left,
                            md_bytes index) {
  if (decoder->arith_code || jpeg_has_multiple_scans(decoder)) return;
  md_jpeg_scan *scan = session->scan = md_jpeg_allocate(session, sizeof *scan);
  memset(scan, 0, sizeof *scan);
  scan->session = session;
  scan->data = (md_bytes){decoder->src->next_input_byte, decoder->src->bytes_in_buffer};
  scan->index = index;
  scan->rows = decoder->MCU_rows_in_scan;
  scan->columns = decoder->MCUs_per_row;
  scan->interval_units = decoder->restart_interval ? decoder->restart_interval : scan->rows * scan->columns;
  size_t unit_width =
      DCTSIZE / decoder->scale_denom * (size_t)(decoder->comps_in_scan > 1 ? decoder->max_h_samp_factor : 1);
  scan->first_column = left / unit_width;
  scan->last_column = (left + decoder->output_width - 1) / unit_width;
  scan->block_count = decoder->blocks_in_MCU;
  make_tables(scan, decoder);
  decoder->entropy->decode_mcu = decode_unit;
}

#else

void md_jpeg_take_over_scan(md_jpeg_session *session, j_decompress_ptr decoder, JDIMENSION left,
                            md_bytes index) {
  (void)session, (void)decoder, (void)left, (void)index;
}

#endif
