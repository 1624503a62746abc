// Measures of boxes and of their overlap.
#include "runtime/ops/labels/boxes.h"

#include <math.h>
#include <stdlib.h>

// BoundingBoxes know their format, and a plain tensor is XYXY unless `format` says otherwise.
static md_status open_measured(md_context *context, const md_tensor *input, const md_argument *format,
                               md_boxes *out) {
  *out = (md_boxes){0};
  if (input->ndim != 2 && md_tensor_count(input) > 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected a row for each box, got %s",
                   md_tensor_text(input).text);
  return md_open_any_boxes(context, input,
                           format && format->present ? (md_box_format)format->integer : MD_XYXY, NULL, out);
}

static md_dtype float_for(md_dtype dtype) { return dtype == MD_FLOAT64 ? MD_FLOAT64 : MD_FLOAT32; }

static void put(const md_tensor *out, int64_t position, double value) {
  md_store_rounded(out->dtype, (char *)md_tensor_bytes(out) + position * md_dtype_size(out->dtype), &value,
                   1);
}

static md_status box_area(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  md_boxes boxes;
  MD_TRY(open_measured(context, input, &arguments[0], &boxes));
  md_dtype dtype = md_dtype_is_float(boxes.dtype) ? float_for(boxes.dtype) : MD_INT64;
  md_status status = md_tensor_new(context, dtype, 1, &boxes.count, out);
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++)
    put(out, i, md_box_area(&boxes.items[i], boxes.rotated));
  md_boxes_close(&boxes);
  return status;
}

static md_status box_visibility(md_context *context, const md_tensor *input, const md_argument *arguments,
                                md_tensor *out) {
  (void)arguments;
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = md_tensor_new(context, float_for(boxes.dtype), 1, &boxes.count, out);
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) put(out, i, md_boxes_visibility(&boxes, i));
  md_boxes_close(&boxes);
  return status;
}

// N x 4: the XYXY box around each box of any format, and for a rotated one around its visible part.
static md_status box_bounds(md_context *context, const md_tensor *input, const md_argument *arguments,
                            md_tensor *out) {
  (void)arguments;
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = md_tensor_new(context, MD_FLOAT64, 2, (int64_t[]){boxes.count, 4}, out);
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) {
    double *bounds = (double *)md_tensor_bytes(out) + 4 * i;
    if (boxes.rotated) md_box_visible_bounds(&boxes.items[i], boxes.meta.canvas, bounds);
    else md_ring_bounds(md_box_ring(&boxes.items[i]), bounds);
  }
  md_boxes_close(&boxes);
  return status;
}

static double iou(const md_box *a, const md_box *b, bool rotated) {
  double shared = md_box_overlap(a, b, rotated);
  return shared > 0 ? shared / (md_box_area(a, rotated) + md_box_area(b, rotated) - shared) : 0;
}

static md_status fill_ious(md_context *context, const md_boxes *a, const md_boxes *b, md_tensor *out) {
  MD_TRY(md_tensor_new(context, float_for(a->dtype), 2, (int64_t[]){a->count, b->count}, out));
  for (int64_t i = 0; i < a->count; i++) {
    MD_TRY(md_poll(context));
    for (int64_t j = 0; j < b->count; j++)
      put(out, i * b->count + j, iou(&a->items[i], &b->items[j], a->rotated || b->rotated));
  }
  return MD_OK;
}

static md_status box_iou(md_context *context, const md_tensor *input, const md_argument *arguments,
                         md_tensor *out) {
  md_boxes a, b;
  MD_TRY(open_measured(context, input, &arguments[1], &a));
  md_status status = open_measured(context, arguments[0].tensor, &arguments[1], &b);
  if (status == MD_OK) status = fill_ious(context, &a, &b, out);
  if (status != MD_OK) md_tensor_release(out);
  md_boxes_close(&a);
  md_boxes_close(&b);
  return status;
}

typedef struct candidate {
  double score;
  int64_t position;
} candidate;

static int compare_candidates(const void *first, const void *second) {
  const candidate *a = first, *b = second;
  if (a->score != b->score) return a->score > b->score ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static md_status suppress(md_context *context, const md_boxes *boxes, const double *scores, double threshold,
                          candidate *order, md_tensor *out) {
  for (int64_t i = 0; i < boxes->count; i++) {
    if (isnan(scores[i])) return md_fail(context, MD_ERROR_ARGUMENT, "score %lld is NaN", (long long)i + 1);
    order[i] = (candidate){scores[i], i};
  }
  qsort(order, (size_t)boxes->count, sizeof *order, compare_candidates);
  int64_t kept = 0;
  for (int64_t i = 0; i < boxes->count; i++) {
    MD_TRY(md_poll(context));
    const md_box *box = &boxes->items[order[i].position];
    int64_t better = 0;
    while (better < kept && iou(&boxes->items[order[better].position], box, boxes->rotated) <= threshold)
      better++;
    if (better == kept) order[kept++] = order[i];
  }
  MD_TRY(md_tensor_new(context, MD_INT64, 1, &kept, out));
  for (int64_t i = 0; i < kept; i++) ((int64_t *)md_tensor_bytes(out))[i] = order[i].position + 1;
  return MD_OK;
}

static md_status nms(md_context *context, const md_tensor *input, const md_argument *arguments,
                     md_tensor *out) {
  md_boxes boxes;
  MD_TRY(open_measured(context, input, NULL, &boxes));
  const md_tensor *given = arguments[0].tensor;
  md_tensor scores = {0};
  md_status status =
      given->ndim == 1 && given->shape[0] == boxes.count
          ? md_tensor_dense(context, given, MD_FLOAT64, &scores)
          : md_fail(context, MD_ERROR_ARGUMENT, "expected a score for each of %lld boxes, got %s",
                    (long long)boxes.count, md_tensor_text(given).text);
  candidate *order = status == MD_OK ? md_alloc(context, (size_t)boxes.count * sizeof *order) : NULL;
  if (order) status = suppress(context, &boxes, md_tensor_bytes(&scores), arguments[1].number, order, out);
  else if (status == MD_OK) status = MD_ERROR_MEMORY;
  md_free(order);
  md_tensor_release(&scores);
  md_boxes_close(&boxes);
  return status;
}

#define FMT MD_FORMAT_PARAMETER("fmt", "what the columns of a plain tensor mean; XYXY by default")

static const md_parameter area_parameters[] = {FMT, {0}};
static const md_parameter iou_parameters[] = {{"boxes2", MD_ARG_TENSOR, "the other M boxes"}, FMT, {0}};
static const md_parameter nms_parameters[] = {
    {"scores", MD_ARG_TENSOR, "one for each box"},
    {"iou_threshold", MD_ARG_NUMBER, "a box goes if it overlaps a better one by more", .highest = 1},
    {0},
};

const md_operation md_overlap_operations[] = {
    {"box_area", "Gives the area of each box, and 0 for one that is inside out.", "F.box_area(boxes)",
     MD_ANY_BOXES, area_parameters, box_area},
    {"box_iou", "Gives the intersection over union of each box with each of another set, N x M.",
     "F.box_iou(boxes, boxes)", MD_ANY_BOXES, iou_parameters, box_iou},
    {"box_visibility", "Gives the share of each box that all steps so far have left on the canvas.",
     "F.box_visibility(F.crop(boxes, 10, 10, 20, 20))", MD_TYPE_BIT(MD_BOXES), .apply = box_visibility},
    {"nms", "Gives the indices of the boxes that non-maximum suppression keeps, the best first.",
     "F.nms(boxes, F.box_area(boxes), 0.5)", MD_ANY_BOXES, nms_parameters, nms},
    {"box_bounds", .types = MD_TYPE_BIT(MD_BOXES), .apply = box_bounds, .internal = true},
    {0},
};
