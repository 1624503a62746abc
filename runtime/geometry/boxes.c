#include "runtime/geometry/boxes.h"

#include <string.h>

// A history, with the row that it was written for. By that row it is found again after a user has filtered
// or reordered the boxes as a plain tensor, and given them their type back with md.wrap.
typedef struct record {
  float row[4];
  md_box_history history;
} record;

// Comparisons to spend on looking for rows, so that many edited boxes do not take quadratic time.
#define SEARCH_BUDGET (1 << 22)

typedef struct archive {
  const record *items;
  int64_t count;
  int64_t next; // after the last one found: filters keep the order
  int64_t budget;
} archive;

static bool is_for(const record *candidate, const double *row) {
  for (int i = 0; i < 4; i++)
    if (candidate->row[i] != (float)row[i]) return false;
  return true;
}

static const record *find(archive *known, const double *row) {
  for (int64_t tried = 0; tried < known->count && known->budget > 0; tried++) {
    int64_t at = (known->next + tried) % known->count;
    if (is_for(&known->items[at], row)) {
      known->next = at + 1;
      return &known->items[at];
    }
    known->budget--;
  }
  return NULL;
}

static void read_rows(md_boxes *boxes, const double *rows, const md_buffer *detail) {
  archive known = {0};
  if (detail)
    known =
        (archive){(const record *)detail->data, (int64_t)(detail->size / sizeof(record)), 0, SEARCH_BUDGET};
  for (int64_t i = 0; i < boxes->count; i++, rows += md_box_columns(boxes->meta.format)) {
    boxes->items[i] = md_box_read(boxes->meta.format, rows);
    const record *in_place = known.count == boxes->count ? &known.items[i] : NULL;
    const record *found = in_place && is_for(in_place, rows) ? in_place : find(&known, rows);
    if (found || in_place) boxes->items[i].history = (found ? found : in_place)->history;
  }
}

md_status md_boxes_open(md_context *context, const md_tensor *tensor, md_boxes *out) {
  *out = (md_boxes){0};
  md_box_format format = tensor->meta.format;
  if (tensor->ndim != 2 || tensor->shape[1] != md_box_columns(format))
    return md_fail(context, MD_ERROR_ARGUMENT, "%s boxes need the shape N x %d, got %s",
                   md_box_format_names[format], md_box_columns(format), md_tensor_text(tensor).text);
  md_tensor rows = {0};
  MD_TRY(md_tensor_dense(context, tensor, MD_FLOAT64, &rows));
  md_box *items = md_alloc(context, (size_t)tensor->shape[0] * sizeof *items);
  if (items) {
    *out = (md_boxes){tensor->shape[0], items, md_box_format_is_rotated(format), tensor->dtype, tensor->meta};
    out->meta.detail = NULL;
    read_rows(out, md_tensor_bytes(&rows), tensor->meta.detail);
  }
  md_tensor_release(&rows);
  return items ? MD_OK : MD_ERROR_MEMORY;
}

void md_boxes_close(md_boxes *boxes) {
  md_free(boxes->items);
  *boxes = (md_boxes){0};
}

md_status md_boxes_record(md_context *context, const md_boxes *boxes, const int64_t *sources,
                          md_tensor *rows) {
  bool eventful = false;
  for (int64_t i = 0; i < boxes->count; i++)
    eventful |= boxes->items[i].history.kept != 1 || boxes->items[i].history.mirrored;
  md_buffer_release(rows->meta.detail);
  rows->meta.detail = eventful ? md_buffer_new(context, (size_t)rows->shape[0] * sizeof(record)) : NULL;
  if (!rows->meta.detail) return eventful ? MD_ERROR_MEMORY : MD_OK;
  record *records = memset(rows->meta.detail->data, 0, rows->meta.detail->size);
  for (int64_t i = 0; i < rows->shape[0]; i++) {
    const md_box_history *history = &boxes->items[sources ? sources[i] : i].history;
    md_cast_row(MD_FLOAT32, records[i].row, rows->dtype, (char *)md_tensor_bytes(rows) + i * rows->strides[0],
                4);
    records[i].history.kept = history->kept;
    records[i].history.mirrored = history->mirrored;
  }
  return MD_OK;
}

static md_status write_rows(md_context *context, const md_boxes *boxes, md_tensor *out) {
  int columns = md_box_columns(boxes->meta.format);
  MD_TRY(md_tensor_new(context, boxes->dtype, 2, (int64_t[]){boxes->count, columns}, out));
  out->meta = boxes->meta;
  for (int64_t i = 0; i < boxes->count; i++) {
    double row[MD_MAX_BOX_COLUMNS];
    md_box_write(&boxes->items[i], boxes->meta.format, row);
    md_store_rounded(out->dtype, (char *)md_tensor_bytes(out) + i * out->strides[0], row, columns);
  }
  return md_boxes_record(context, boxes, NULL, out);
}

md_status md_boxes_finish(md_context *context, md_boxes *boxes, md_tensor *out) {
  md_status status = write_rows(context, boxes, out);
  if (status != MD_OK) md_tensor_release(out);
  md_boxes_close(boxes);
  return status;
}

double md_boxes_visibility(const md_boxes *boxes, int64_t position) {
  const md_box *box = &boxes->items[position];
  md_box canvas = md_box_of_canvas(boxes->meta.canvas);
  double area = md_box_area(box, boxes->rotated);
  return area > 0 ? box->history.kept * md_box_overlap(box, &canvas, boxes->rotated) / area : 0;
}
