// Regions of JPEGs, plain and packed, against what libjpeg alone makes of the whole file.
#include "runtime/codec/jpeg/decode_step.h"
#include "runtime/codec/jpeg/library.h"
#include "runtime/codec/jpeg/pack.h"
#include "runtime/codec/jpeg/reader.h"
#include "runtime/codec/jpeg/restarts.h"
#include "runtime/core/numbers.h"
#include "runtime/ops/decode.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <jpeglib.h>

typedef struct recipe {
  J_COLOR_SPACE space;
  int across, down; // the first component's sampling
  int quality;
  unsigned restart_interval;
  bool progressive, arithmetic, optimized;
  int chroma_across, chroma_down; // the second component's sampling, or 0 for 1
  int predictor;                  // 1 to 7 for a lossless file
} recipe;

static const recipe recipes[] = {
    {JCS_YCbCr, 1, 1, 100},
    {JCS_YCbCr, 1, 1, 92, .optimized = true},
    {JCS_YCbCr, 2, 1, 75},
    {JCS_YCbCr, 1, 2, 75},
    {JCS_YCbCr, 2, 2, 90},
    {JCS_YCbCr, 2, 2, 3, .optimized = true},
    {JCS_YCbCr, 4, 1, 80},
    {JCS_YCbCr, 4, 2, 80},
    {JCS_YCbCr, 2, 4, 80, 2},
    {JCS_YCbCr, 2, 2, 85, 1},
    {JCS_YCbCr, 1, 1, 98, 7},
    {JCS_YCbCr, 2, 2, 85, .progressive = true},
    {JCS_YCbCr, 2, 2, 85, .arithmetic = true},
    {JCS_GRAYSCALE, 1, 1, 95},
    {JCS_GRAYSCALE, 2, 2, 60, 3},
    {JCS_RGB, 1, 1, 90},
    {JCS_CMYK, 1, 1, 90},
    {JCS_YCCK, 2, 2, 90},
};

static md_context context;

static int draw(int low, int high) {
  return low + (int)md_random_up_to(&context.random, (uint64_t)(high - low));
}

// Smooth, flat and noisy patches, so that blocks end early, late and not at all.
static uint8_t sample_at(int x, int y, int c) {
  int kind = (x / 19 + y / 13) % 4;
  return (uint8_t)(kind == 0   ? draw(0, 255)
                   : kind == 1 ? 200
                   : kind == 2 ? x * 3 + y * c + draw(0, 9)
                               : (x + y) % 2 * 255);
}

static md_bytes make_file(const recipe *r, md_size size) {
  struct jpeg_compress_struct encoder;
  struct jpeg_error_mgr errors;
  unsigned char *data = NULL;
  unsigned long length = 0;
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  jpeg_mem_dest(&encoder, &data, &length);
  int channels = r->space == JCS_GRAYSCALE ? 1 : r->space == JCS_CMYK || r->space == JCS_YCCK ? 4 : 3;
  encoder.image_height = (JDIMENSION)size.height;
  encoder.image_width = (JDIMENSION)size.width;
  encoder.input_components = channels;
  encoder.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&encoder);
  jpeg_set_colorspace(&encoder, r->space);
  jpeg_set_quality(&encoder, r->quality, TRUE);
  encoder.comp_info->h_samp_factor = r->across;
  encoder.comp_info->v_samp_factor = r->down;
  if (r->chroma_across) encoder.comp_info[1].h_samp_factor = r->chroma_across;
  if (r->chroma_down) encoder.comp_info[1].v_samp_factor = r->chroma_down;
#if LIBJPEG_TURBO_VERSION_NUMBER >= 3000000
  if (r->predictor) jpeg_enable_lossless(&encoder, r->predictor, 0);
#endif
  encoder.restart_interval = r->restart_interval;
  encoder.arith_code = r->arithmetic;
  encoder.optimize_coding = r->optimized;
  if (r->progressive) jpeg_simple_progression(&encoder);
  jpeg_start_compress(&encoder, TRUE);
  JSAMPROW row = malloc((size_t)size.width * (size_t)channels);
  for (int y = 0; y < size.height; y++) {
    for (int i = 0; i < size.width * channels; i++) row[i] = sample_at(i / channels, y, i % channels);
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  free(row);
  return (md_bytes){data, length};
}

typedef struct whole {
  md_size size;
  int channels;
  uint8_t *pixels;
} whole;

static whole decode_with_libjpeg(md_bytes file, int reduction) {
  struct jpeg_decompress_struct decoder;
  struct jpeg_error_mgr errors;
  decoder.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&decoder);
  jpeg_mem_src(&decoder, file.data, file.size);
  jpeg_read_header(&decoder, TRUE);
  decoder.scale_denom = (unsigned)reduction;
  jpeg_start_decompress(&decoder);
  size_t stride = (size_t)decoder.output_width * (size_t)decoder.output_components;
  whole result = {{(int)decoder.output_height, (int)decoder.output_width},
                  decoder.output_components,
                  malloc(stride * decoder.output_height)};
  while (decoder.output_scanline < decoder.output_height)
    jpeg_read_scanlines(&decoder, &(JSAMPROW){result.pixels + stride * decoder.output_scanline}, 1);
  assert_int_equal(errors.num_warnings, 0);
  jpeg_destroy_decompress(&decoder);
  return result;
}

// Reads in strips of uneven height.
static md_status read_region(md_bytes file, const md_jpeg_request *request, char *out) {
  md_jpeg_header header;
  MD_TRY(md_jpeg_read_header(&context, file, &header));
  MD_TRY(md_jpeg_check(&context, file, &header));
  md_jpeg_reader *reader;
  ptrdiff_t width = request->size.width;
  int height = request->size.height;
  md_status status = md_jpeg_open(&context, file, &header, request, &reader);
  for (int y = 0, rows; status == MD_OK && y < height; y += rows) {
    rows = draw(1, height - y);
    status = md_jpeg_read(reader, rows, out + y * width, width, width * height);
  }
  md_jpeg_close(reader);
  return status;
}

static void check_random_region(md_bytes file, int reduction, const whole *expected) {
  md_jpeg_request request = {MD_MODE_UNCHANGED, reduction, draw(0, expected->size.width - 1),
                             draw(0, expected->size.height - 1)};
  int height = draw(1, expected->size.height - request.top),
      width = draw(1, expected->size.width - request.left);
  request.size = (md_size){height, width};
  uint8_t *planes = malloc((size_t)height * (size_t)width * 4);
  assert_int_equal(read_region(file, &request, (char *)planes), MD_OK);
  for (int i = 0; i < expected->channels * height * width; i++) {
    int x = request.left + i % width, y = request.top + i / width % height, c = i / width / height;
    if (planes[i] != expected->pixels[(y * expected->size.width + x) * expected->channels + c])
      fail_msg("(%d, %d) differs in %d x %d from (%d, %d) of %d x %d at 1/%d", x, y, height, width,
               request.left, request.top, expected->size.height, expected->size.width, reduction);
  }
  free(planes);
}

static void regions_equal_a_whole_decode(void **state) {
  (void)state;
  for (size_t trial = 0; trial < 12 * MD_COUNT(recipes); trial++) {
    int longest = trial < 4 * MD_COUNT(recipes) ? 20 : 200;
    md_bytes file =
        make_file(&recipes[trial % MD_COUNT(recipes)], (md_size){draw(1, longest), draw(1, longest)});
    md_buffer *packed;
    assert_int_equal(md_jpeg_pack(&context, file, &packed), MD_OK);
    assert_non_null(packed);
    for (int reduction = 1; reduction <= 8; reduction *= 2) {
      whole expected = decode_with_libjpeg(reduction == 2 ? md_bytes_of(packed) : file, reduction);
      for (int i = 0; i < 24; i++)
        check_random_region(i % 2 ? file : md_bytes_of(packed), reduction, &expected);
      free(expected.pixels);
    }
    md_buffer_release(packed);
    free((void *)file.data);
  }
}

static void check_regions(md_bytes file, int reduction) {
  whole expected = decode_with_libjpeg(file, reduction);
  for (int i = 0; i < 8; i++) check_random_region(file, reduction, &expected);
  free(expected.pixels);
}

static void every_sampling_equals_a_whole_decode(void **state) {
  (void)state;
  for (int i = 0; i < 4 * 4 * 4 * 4; i++) {
    recipe r = {JCS_YCbCr,
                1 + i % 4,
                1 + i / 4 % 4,
                80,
                (unsigned)draw(0, 2),
                .chroma_across = 1 + i / 16 % 4,
                .chroma_down = 1 + i / 64};
    int across = MD_MAX(r.across, r.chroma_across), down = MD_MAX(r.down, r.chroma_down);
    bool is_fractional =
        across % r.across || across % r.chroma_across || down % r.down || down % r.chroma_down;
    if (is_fractional || r.across * r.down + r.chroma_across * r.chroma_down + 1 > C_MAX_BLOCKS_IN_MCU) {
      r.space = JCS_GRAYSCALE; // libjpeg cannot write it in colour
      r.chroma_across = r.chroma_down = 0;
    }
    md_bytes file = make_file(&r, (md_size){draw(1, 100), draw(1, 100)});
    for (int reduction = 1; reduction <= 8; reduction *= 2) check_regions(file, reduction);
    free((void *)file.data);
  }
}

// Offsets in a frame header, from its marker.
enum { FRAME_MARKER = 0, FRAME_PRECISION = 3, FRAME_SAMPLING = 10 };

static void change_frame(md_bytes file, int offset, int value) {
  size_t at = 2;
  md_bytes body;
  while ((md_jpeg_next_segment(file, &at, &body) & 0xf0) != 0xc0) {
  }
  ((uint8_t *)body.data)[offset - FRAME_PRECISION] = (uint8_t)value;
}

static void check_refused(int offset, int value, const char *reason) {
  md_bytes file = make_file(&(recipe){JCS_GRAYSCALE, 1, 1, 90}, (md_size){40, 40});
  change_frame(file, offset, value);
  char pixel[3];
  assert_int_equal(read_region(file, &(md_jpeg_request){MD_MODE_RGB, 1, .size = {1, 1}}, pixel),
                   MD_ERROR_FORMAT);
  if (!strstr(context.message, reason)) fail_msg("\"%s\" does not say \"%s\"", context.message, reason);
  free((void *)file.data);
}

static void other_frames_are_refused_with_the_reason(void **state) {
  (void)state;
  check_refused(FRAME_PRECISION, 12, "it has 12 bits a sample");
  check_refused(FRAME_PRECISION, 16, "it has 16 bits a sample");
  check_refused(FRAME_PRECISION, 6, "it has 6 bits a sample");
  check_refused(FRAME_SAMPLING, 0x51, "sampling");
  check_refused(FRAME_SAMPLING, 0x10, "sampling");
  check_refused(FRAME_MARKER, 0xc5, "Unsupported JPEG process"); // hierarchical
  if (!md_jpeg_loaded_library()->has_lossless) check_refused(FRAME_MARKER, 0xc3, "it is a lossless JPEG");
}

#if LIBJPEG_TURBO_VERSION_NUMBER >= 3000000
static void lossless_files_are_decoded_by_libjpeg(void **state) {
  (void)state;
  for (int i = 0; i < 2 * 4 * 4; i++) {
    bool is_gray = i < 4 * 4;
    md_size size = {draw(32, 100), draw(32, 100)};
    md_bytes file =
        make_file(&(recipe){is_gray ? JCS_GRAYSCALE : JCS_RGB, 1, 1, .predictor = 1 + i % 7}, size);
    // The encoder writes only 1 x 1. The data of a single component is the same for any sampling.
    if (is_gray) change_frame(file, FRAME_SAMPLING, (1 + i % 4) << 4 | (1 + i / 4));
    check_regions(file, 1);

    md_buffer *bytes = md_buffer_borrow(&context, (void *)file.data, file.size, free, (void *)file.data),
              *packed;
    assert_int_equal(md_jpeg_pack(&context, file, &packed), MD_OK);
    assert_null(packed);

    // Neither grey nor a smaller size can be asked of libjpeg.
    md_tensor image = {0}, reduced = {0};
    md_decode_options options = {.mode = MD_MODE_GRAY, .lazy = true, .fast = true};
    assert_int_equal(md_image_decode(&context, bytes, &options, &image), MD_OK);
    md_chain chain = md_chain_begin(&context, &image);
    md_reduce_fast_source(&chain, (md_size){2, 2});
    assert_int_equal(md_chain_end(&chain, &reduced), MD_OK);
    assert_int_equal(reduced.shape[2], size.width);
    assert_int_equal(md_tensor_settle(&context, &reduced), MD_OK);
    whole expected = decode_with_libjpeg(file, 1);
    const uint8_t *first = expected.pixels;
    double gray = is_gray ? first[0] : 0.299 * first[0] + 0.587 * first[1] + 0.114 * first[2];
    assert_float_equal(*(const uint8_t *)md_tensor_bytes(&reduced), gray, 1);
    free(expected.pixels);
    md_tensor_release(&reduced);
    md_tensor_release(&image);
    md_buffer_release(bytes);
  }
}
#endif

static void every_cut_is_an_error_for_the_first_pixel_too(void **state) {
  (void)state;
  for (size_t i = 0; i < MD_COUNT(recipes); i++) {
    md_bytes file = make_file(&recipes[i], (md_size){40, 40});
    char pixel[4];
    for (size_t size = 0; size < file.size; size++)
      assert_int_equal(
          read_region((md_bytes){file.data, size}, &(md_jpeg_request){MD_MODE_RGB, 1, .size = {1, 1}}, pixel),
          MD_ERROR_FORMAT);
    free((void *)file.data);
  }
}

static void missing_data_before_the_end_marker_is_an_error(void **state) {
  (void)state;
  static char planes[3 * 64 * 64];
  for (size_t i = 0; i < MD_COUNT(recipes); i++) {
    if (recipes[i].arithmetic)
      continue; // its code ends in zeros that are not stored, so nothing shows as missing
    md_bytes file = make_file(&recipes[i], (md_size){64, 64});
    file.size -= 12;
    memmove((uint8_t *)file.data + file.size - 2, file.data + file.size + 10, 2);
    assert_int_equal(read_region(file, &(md_jpeg_request){MD_MODE_RGB, 1, .size = {64, 64}}, planes),
                     MD_ERROR_FORMAT);
    free((void *)file.data);
  }
}

static void an_index_that_does_not_fit_is_not_used(void **state) {
  (void)state;
  md_bytes file = make_file(&recipes[1], (md_size){96, 96});
  whole expected = decode_with_libjpeg(file, 1);
  md_buffer *packed;
  md_jpeg_header header;
  assert_int_equal(md_jpeg_pack(&context, file, &packed), MD_OK);
  md_bytes bytes = md_bytes_of(packed);
  assert_int_equal(md_jpeg_read_header(&context, bytes, &header), MD_OK);
  md_bytes index = {bytes.data + header.index_offset, header.index_size};
  md_bytes scan = {bytes.data + header.scan_offset, bytes.size - header.scan_offset};
  for (size_t row = 1; row < 12; row++) assert_true(md_jpeg_indexed_row(index, 12, 12, scan, row) > 0);
  for (size_t at = header.index_offset; at < header.index_offset + header.index_size; at++) {
    packed->data[at]++;
    for (int i = 0; i < 8; i++) check_random_region(bytes, 1, &expected);
    packed->data[at]--;
  }
  md_buffer_release(packed);
  free(expected.pixels);
  free((void *)file.data);
}

// libjpeg alone has to read all that is above a crop, and so meets the damage.
static void the_fast_path_skips_to_a_crop_by_the_index(void **state) {
  (void)state;
  md_bytes file = make_file(&recipes[1], (md_size){96, 96});
  md_buffer *packed;
  md_jpeg_header header;
  assert_int_equal(md_jpeg_pack(&context, file, &packed), MD_OK);
  assert_int_equal(md_jpeg_read_header(&context, md_bytes_of(packed), &header), MD_OK);
  packed
      ->data[md_jpeg_find_marker(md_bytes_of(packed), header.scan_offset) + 1]++; // the wrong restart marker
  char pixel[3];
  assert_int_equal(
      read_region(md_bytes_of(packed), &(md_jpeg_request){MD_MODE_RGB, 1, 90, 90, {1, 1}}, pixel),
      md_jpeg_loaded_library()->has_fast_path ? MD_OK : MD_ERROR_FORMAT);
  md_buffer_release(packed);
  free((void *)file.data);
}

static void limits_refuse_a_file_by_name(void **state) {
  (void)state;
  md_bytes file = make_file(&(recipe){JCS_YCbCr, 2, 2, 85, .progressive = true}, (md_size){64, 64});
  md_buffer *bytes = md_buffer_borrow(&context, (void *)file.data, file.size, free, (void *)file.data);
  md_limits usual = context.limits;
  md_tensor image = {0};
  context.limits.jpeg_scans = 5;
  assert_int_equal(md_image_decode(&context, bytes, &(md_decode_options){.name = "a.jpg"}, &image),
                   MD_ERROR_LIMIT);
  assert_string_equal(context.message, "a.jpg: it has more scans than the limit jpeg_scans, which is 5");
  context.limits.image_pixels = 64 * 64 - 1;
  assert_int_equal(md_image_decode(&context, bytes, &(md_decode_options){.lazy = true}, &image),
                   MD_ERROR_LIMIT);
  assert_non_null(strstr(context.message, "image_pixels"));
  context.limits = usual;
  md_buffer_release(bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
    cmocka_unit_test(regions_equal_a_whole_decode),
    cmocka_unit_test(every_sampling_equals_a_whole_decode),
    cmocka_unit_test(other_frames_are_refused_with_the_reason),
#if LIBJPEG_TURBO_VERSION_NUMBER >= 3000000
    cmocka_unit_test(lossless_files_are_decoded_by_libjpeg),
#endif
    cmocka_unit_test(every_cut_is_an_error_for_the_first_pixel_too),
    cmocka_unit_test(missing_data_before_the_end_marker_is_an_error),
    cmocka_unit_test(an_index_that_does_not_fit_is_not_used),
    cmocka_unit_test(the_fast_path_skips_to_a_crop_by_the_index),
    cmocka_unit_test(limits_refuse_a_file_by_name),
  };
  if (md_context_init(&context, NULL) != MD_OK) return 1;
  context.random = md_random_seeded(1);
  const md_jpeg_library *library = md_jpeg_loaded_library();
  printf("%s, fast path %s\n", library->name,
         library->has_fast_path ? "on" : "off"); // for scripts/test-libjpeg
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  md_context_release(&context);
  return failures;
}
