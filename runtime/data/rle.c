// The compressed form gives each length in groups of five bits, lowest first, one to a character from '0' on.
// A sixth bit says that more follow, and the last group's top bit is the sign. From the fourth on, a length
// is given as its difference from the last but one.
#include "runtime/data/rle.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/extent.h"

#include <math.h>

enum { GROUP_BITS = 5, GROUP = 1 << GROUP_BITS, SIGN = GROUP / 2, MOST_GROUPS = 8 };

static bool next_difference(md_span *rest, int64_t *out) {
  int64_t value = 0, weight = 1;
  for (int groups = 0; groups < MOST_GROUPS && rest->length > 0; groups++) {
    int code = (unsigned char)*rest->text++ - '0';
    rest->length--;
    if (code < 0 || code >= 2 * GROUP) return false;
    value += code % GROUP * weight;
    weight *= GROUP;
    if (code >= GROUP) continue;
    *out = code >= SIGN ? value - weight : value;
    return true;
  }
  return false;
}

bool md_rle_next(md_rle_reader *reader, int64_t *length) {
  if (reader->broken || reader->rest.length == 0) return false;
  reader->broken = !next_difference(&reader->rest, length);
  if (reader->broken) return false;
  if (reader->count > 2) *length += reader->earlier[reader->count % 2];
  reader->earlier[reader->count++ % 2] = *length;
  reader->broken = *length < 0 || *length > UINT32_MAX;
  return !reader->broken;
}

void md_rle_include(const md_packed *runs, double box[4]) {
  int64_t height = md_rle_size(runs).height, end = 0;
  for (size_t i = 2; i < runs->count; i++) {
    int64_t first = end;
    end += (int64_t)md_packed_at(runs, i);
    if (i % 2 == 0 || end == first) continue;
    int64_t left = first / height, right = (end - 1) / height;
    box[0] = fmin(box[0], (double)left);
    box[1] = fmin(box[1], (double)(left < right ? 0 : first % height));
    box[2] = fmax(box[2], (double)(right + 1));
    box[3] = fmax(box[3], (double)(left < right ? height : (end - 1) % height + 1));
  }
}

md_rect md_rle_extent(const md_packed *runs) {
  double box[4] = {INFINITY, INFINITY, 0, 0};
  md_rle_include(runs, box);
  return box[2] > 0 ? (md_rect){(int)box[0], (int)box[1], (int)(box[2] - box[0]), (int)(box[3] - box[1])}
                    : (md_rect){0};
}

void md_rle_paint(const md_packed *runs, md_rect rect, uint8_t *pixels) {
  md_size size = md_rle_size(runs);
  int64_t at = 0;
  for (size_t i = 2; i < runs->count; i++) {
    int64_t end = at + (int64_t)md_packed_at(runs, i);
    for (int64_t x = at / size.height, y = at % size.height; i % 2 == 1 && at < end; at++) {
      pixels[(y - rect.y) * rect.width + x - rect.x] = 1;
      if (++y == size.height) y = 0, x++;
    }
    at = end;
  }
}

typedef struct run_writer {
  md_json_writer *json;
  bool compressed;
  int64_t count;
  int64_t earlier[2];
} run_writer;

static void add_difference(md_string *json, int64_t value) {
  for (bool more = true; more;) {
    int64_t group = (int64_t)((uint64_t)value % GROUP);
    value = (value - group) / GROUP;
    more = value != (group >= SIGN ? -1 : 0);
    char code = (char)('0' + group + (more ? GROUP : 0));
    if (code == '\\') md_string_add(json, "\\");
    md_string_add_n(json, &code, 1);
  }
}

static void add_run(run_writer *writer, int64_t length) {
  int64_t *earlier = &writer->earlier[writer->count % 2];
  if (writer->compressed) add_difference(writer->json->text, writer->count > 2 ? length - *earlier : length);
  else md_json_put_integer(writer->json, NULL, length);
  *earlier = length;
  writer->count++;
}

void md_rle_put_json(md_json_writer *json, const char *key, const uint8_t *plane, md_size size,
                     md_rect within, bool compressed) {
  run_writer writer = {json, compressed};
  md_json_open_object(json, key);
  md_string_format(md_json_put(json, "size"), "[%d,%d]", size.height, size.width);
  if (compressed) md_json_put_raw(json, "counts", "\""); // the string is written as its runs are found
  else md_json_open_list(json, "counts");
  md_rect object = md_find_object(plane, size.width, within);
  // A run of ones can go on from the foot of one column to the head of the next.
  int top = object.y + object.height == size.height ? 0 : object.y;
  int bottom = MD_MIN(object.y + object.height + 1, size.height);
  int64_t start = 0;
  for (int x = object.x; x <= object.x + object.width && x < size.width; x++) {
    for (int y = top; y < bottom; y++) {
      if ((plane[(ptrdiff_t)y * size.width + x] != 0) == (writer.count % 2 == 1)) continue;
      int64_t at = (int64_t)x * size.height + y;
      add_run(&writer, at - start);
      start = at;
    }
  }
  add_run(&writer, (int64_t)size.width * size.height - start);
  if (compressed) md_string_add(json->text, "\"");
  else md_json_close_list(json);
  md_json_close_object(json);
}
