#include "runtime/codec/jpeg/scan.h"

#include "runtime/codec/jpeg/huffman.h"
#include "runtime/codec/jpeg/library.h"
#include "runtime/codec/jpeg/restarts.h"
#include "runtime/codec/picture.h"
#include "runtime/core/numbers.h"

#include <string.h>

// The leading members of four private structs of libjpeg-turbo, which are alike in all the versions that
// library.c admits. Its jpegint.h cannot be relied on for them: most packages leave it out, and one on the
// include path may belong to another version.
typedef void (*unused_method)(void);
struct jpeg_input_controller {
  unused_method before[3];
  void (*finish_input_pass)(j_decompress_ptr);
};
struct jpeg_d_coef_controller {
  unused_method before[3];
  int (*decompress_data)(j_decompress_ptr, JSAMPIMAGE);
};
struct jpeg_entropy_decoder {
  unused_method before;
  boolean (*decode_mcu)(j_decompress_ptr, JBLOCKROW *);
};
struct jpeg_inverse_dct {
  unused_method before;
  void (*inverse_DCT[MAX_COMPONENTS])(j_decompress_ptr, jpeg_component_info *, JCOEFPTR, JSAMPARRAY,
                                      JDIMENSION);
};

enum {
  MOST_UNIT_BYTES = D_MAX_BLOCKS_IN_MCU * MD_MOST_BLOCK_BYTES + MD_READ_AHEAD_BYTES,
  WINDOW_BYTES = 3 * MOST_UNIT_BYTES,
  UNITS_PER_POLL = 1 << 14,
  BATCH_BLOCKS = 48,
};

// Where a block of a unit goes.
typedef struct block_place {
  jpeg_component_info *component;
  int column, row; // within the unit, in blocks
  int side;        // in samples
} block_place;

// A unit is an MCU: the blocks of all components for one patch of the picture.
typedef struct md_jpeg_scan {
  int16_t batch[BATCH_BLOCKS * DCTSIZE2]; // first, and so aligned for libjpeg
  md_jpeg_session *session;
  md_bytes data;
  md_bytes index;
  size_t rows, columns; // of units
  size_t first_column, last_column;
  size_t interval_units; // between restart markers; all of them if there are none

  size_t unit; // the next one in the data
  size_t interval;
  size_t unread; // the offset in `data` of what is not yet in the window
  bool at_marker;
  const uint8_t *bits; // the window, or the data itself for an interval that has no stuffed byte
  size_t filled;       // bytes of those
  size_t position;     // bits of it that are used up

  md_huffman_reader read_blocks;
  int block_count;
  block_place places[D_MAX_BLOCKS_IN_MCU];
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
static void read_unit(md_jpeg_scan *scan, int16_t *out) {
  if (!scan->at_marker && scan->filled - scan->position / 8 < MOST_UNIT_BYTES) fill_window(scan);
  bool valid = scan->read_blocks(scan->blocks, scan->block_count, scan->bits, &scan->position, out);
  if (scan->position > scan->filled * 8)
    md_jpeg_require(scan->session, md_fail_truncated(scan->session->context));
  if (!valid) fail(scan, "its coded data is damaged or cut short");
  scan->unit++;
}

// Most intervals of one unit have no stuffed byte, and can be read where they lie.
static void begin_interval(md_jpeg_scan *scan) {
  const uint8_t *start = scan->data.data + scan->unread, *escape = NULL;
  size_t left = scan->data.size - scan->unread;
  if (left > MOST_UNIT_BYTES) escape = memchr(start, 0xff, left - MOST_UNIT_BYTES);
  scan->at_marker = escape && escape[1] != 0 && escape[1] != 0xff;
  scan->bits = scan->at_marker ? start : scan->window;
  scan->filled = scan->at_marker ? (size_t)(escape - start) : 0;
  scan->unread += scan->filled;
  scan->position = 0;
  memset(scan->last_dc, 0, sizeof scan->last_dc);
}

static void go_to_interval(md_jpeg_scan *scan, size_t interval, size_t row) {
  size_t row_start = row * scan->columns;
  if (scan->interval_units == 1 && row_start > scan->interval + 1) {
    size_t offset = md_jpeg_indexed_row(scan->index, scan->rows, scan->columns, scan->data, row);
    if (offset) scan->unread = offset, scan->interval = row_start;
  }
  while (scan->interval < interval) {
    size_t marker = scan->unread;
    scan->interval++;
    if (!md_jpeg_is_restart(scan->data, marker, scan->interval))
      marker = md_jpeg_find_marker(scan->data, marker);
    if (!md_jpeg_is_restart(scan->data, marker, scan->interval))
      fail(scan, "a part of its coded data is missing");
    scan->unread = marker + 2;
  }
  scan->unit = interval * scan->interval_units;
  begin_interval(scan);
}

static void catch_up(md_jpeg_scan *scan, size_t row, size_t column) {
  size_t unit = row * scan->columns + column;
  if (unit >= (scan->interval + 1) * scan->interval_units)
    go_to_interval(scan, scan->interval_units == 1 ? unit : unit / scan->interval_units, row);
  while (scan->unit < unit) {
    if (scan->unit % UNITS_PER_POLL == 0) md_jpeg_require(scan->session, md_poll(scan->session->context));
    read_unit(scan, NULL);
  }
}

// Blocks that only pad the picture's last units have no place in `out`.
static void transform_unit(j_decompress_ptr decoder, const md_jpeg_scan *scan, size_t row, size_t column,
                           int16_t *block, JSAMPIMAGE out) {
  for (const block_place *place = scan->places; place < scan->places + scan->block_count;
       place++, block += DCTSIZE2) {
    jpeg_component_info *component = place->component;
    size_t x = column * (size_t)component->MCU_width + (size_t)place->column;
    size_t y = row * (size_t)component->MCU_height + (size_t)place->row;
    if (!component->component_needed || x >= component->width_in_blocks || y >= component->height_in_blocks)
      continue;
    x -= scan->first_column * (size_t)component->MCU_width;
    y -= decoder->input_iMCU_row * (size_t)component->v_samp_factor;
    int index = component->component_index;
    decoder->idct->inverse_DCT[index](decoder, component, block, out[index] + y * (size_t)place->side,
                                      (JDIMENSION)(x * (size_t)place->side));
  }
}

// In batches, so that the SIMD loads of the inverse DCT do not stall on the coefficients just stored.
static void decode_row(j_decompress_ptr decoder, md_jpeg_scan *scan, size_t row, JSAMPIMAGE out) {
  size_t most = (size_t)(BATCH_BLOCKS / scan->block_count), unit_size = (size_t)scan->block_count * DCTSIZE2;
  for (size_t column = scan->first_column, count; column <= scan->last_column; column += count) {
    count = MD_MIN(most, scan->last_column + 1 - column);
    memset(scan->batch, 0, count * unit_size * sizeof *scan->batch);
    for (size_t i = 0; i < count; i++) {
      catch_up(scan, row, column + i);
      read_unit(scan, scan->batch + i * unit_size);
    }
    for (size_t i = 0; i < count; i++)
      transform_unit(decoder, scan, row, column + i, scan->batch + i * unit_size, out);
  }
}

// Stands in for libjpeg's, which visits every unit of a row, wanted or not.
static int decode_rows(j_decompress_ptr decoder, JSAMPIMAGE out) {
  md_jpeg_scan *scan = ((md_jpeg_session *)decoder->client_data)->scan;
  size_t count = decoder->comps_in_scan > 1 ? 1 : (size_t)decoder->cur_comp_info[0]->v_samp_factor;
  size_t first = decoder->input_iMCU_row * count;
  for (size_t row = first; row < MD_MIN(first + count, scan->rows); row++)
    decode_row(decoder, scan, row, out);
  decoder->output_iMCU_row++;
  if (++decoder->input_iMCU_row < decoder->total_iMCU_rows) return JPEG_ROW_COMPLETED;
  decoder->inputctl->finish_input_pass(decoder);
  return JPEG_SCAN_COMPLETED;
}

// libjpeg calls this in the rows that it skips. They are passed over when a later unit is wanted.
static boolean leave_unit(j_decompress_ptr decoder, JBLOCKROW *out) {
  (void)decoder, (void)out;
  return TRUE;
}

static void place_blocks(md_jpeg_scan *scan, j_decompress_ptr decoder) {
  for (int i = 0; i < decoder->comps_in_scan; i++) {
    jpeg_component_info *component = decoder->cur_comp_info[i];
    int width = component->MCU_width;
    for (int block = 0; block < component->MCU_blocks; block++)
      scan->places[scan->block_count++] =
          (block_place){component, block % width, block / width, component->MCU_sample_width / width};
  }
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

// One scan of Huffman-coded 8-bit DCT blocks. libjpeg gives the components of a lossless frame no
// quantization table.
static bool is_sequential_huffman(j_decompress_ptr decoder) {
  return decoder->data_precision == 8 && !decoder->arith_code && !jpeg_has_multiple_scans(decoder) &&
         decoder->comp_info->quant_table;
}

void md_jpeg_take_over_scan(md_jpeg_session *session, j_decompress_ptr decoder, JDIMENSION left,
                            md_bytes index) {
  if (!md_jpeg_loaded_library()->has_fast_path || !is_sequential_huffman(decoder)) return;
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
  scan->read_blocks = md_huffman_reader_for(session->context->cpu);
  place_blocks(scan, decoder);
  make_tables(scan, decoder);
  begin_interval(scan);
  decoder->entropy->decode_mcu = leave_unit;
  decoder->coef->decompress_data = decode_rows;
}
