// Any bytes as compressed run lengths, after one that gives the height. The mask that they paint must come
// back from our own run lengths, and from its traced outline.
#include "runtime/data/rle.h"
#include "runtime/geometry/contours.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RUNS = 1024, MOST_PIXELS = 4096 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The last run is stretched to fill its column. Gives NULL for broken text or a large mask.
static const md_packed *read_runs(md_arena *arena, md_span text, int height) {
  double numbers[2 + MOST_RUNS] = {height};
  md_rle_reader reader = {text};
  size_t count = 2;
  int64_t total = 0;
  for (int64_t length; count < 2 + MOST_RUNS && md_rle_next(&reader, &length); total += length)
    numbers[count++] = (double)length;
  int64_t width = (total + height - 1) / height;
  if (reader.broken || reader.rest.length > 0 || total == 0 || width * height > MOST_PIXELS) return NULL;
  numbers[1] = (double)width;
  numbers[count - 1] += (double)(width * height - total);
  return md_pack(arena, numbers, count);
}

static void check_runs(md_arena *arena, const uint8_t *plane, md_size size) {
  md_string json = {arena->context};
  md_json_writer writer;
  md_json_begin(&writer, &json);
  md_rle_put_json(&writer, NULL, plane, size, (md_rect){0, 0, size.width, size.height}, true);
  md_json_end(&writer);
  char *counts = strstr(json.data, ":\"") + 2, *end = counts;
  for (const char *at = counts; *at != '"'; at++) *end++ = *at == '\\' ? *++at : *at;
  const md_packed *runs = read_runs(arena, (md_span){counts, (size_t)(end - counts)}, size.height);
  uint8_t again[MOST_PIXELS] = {0};
  if (runs) md_rle_paint(runs, (md_rect){0, 0, md_rle_size(runs).width, size.height}, again);
  if (memcmp(plane, again, MOST_PIXELS) != 0) abort();
  md_string_release(&json);
}

static void check_outline(md_context *context, const uint8_t *plane, md_size size) {
  md_polygons_builder builder = {context};
  md_tensor traced;
  md_polygons polygons;
  uint8_t again[MOST_PIXELS] = {0};
  md_polygons_add_object(&builder);
  if (md_trace_mask(plane, size, (md_rect){0, 0, size.width, size.height}, &builder) != MD_OK ||
      md_polygons_finish(&builder, MD_FLOAT64, size, &traced) != MD_OK ||
      md_polygons_open(context, &traced, &polygons) != MD_OK ||
      md_polygons_paint(context, &polygons, 0, 1, again) != MD_OK || memcmp(plane, again, MOST_PIXELS) != 0)
    abort();
  md_polygons_close(&polygons);
  md_tensor_release(&traced);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (size == 0 || md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  md_status status = MD_OK;
  md_arena arena = {&context, &status};
  const md_packed *runs = read_runs(&arena, (md_span){(const char *)data + 1, size - 1}, *data % 32 + 1);
  if (runs) {
    uint8_t plane[MOST_PIXELS] = {0};
    md_rle_paint(runs, (md_rect){0, 0, md_rle_size(runs).width, md_rle_size(runs).height}, plane);
    md_rle_include(runs, (double[4]){0});
    check_runs(&arena, plane, md_rle_size(runs));
    check_outline(&context, plane, md_rle_size(runs));
  }
  md_arena_release(&arena);
  md_context_release(&context);
  return 0;
}
