// Operations that hold key points against their canvas.
#include "runtime/core/numbers.h"
#include "runtime/ops/labels/boxes.h"

typedef struct points {
  md_tensor values; // float64, dense and ours to write to
  double *rows;
  int64_t count;
  int64_t columns;
  md_size canvas;
} points;

static md_status open_points(md_context *context, const md_tensor *input, const md_argument *canvas,
                             points *out) {
  *out = (points){.canvas = input->meta.canvas};
  MD_TRY(md_check_described(context, input, canvas, "canvas_size"));
  MD_TRY(md_check_keypoints(context, input));
  if (canvas->present) out->canvas = (md_size){(int)canvas->numbers[0], (int)canvas->numbers[1]};
  MD_TRY(md_tensor_dense(context, input, MD_FLOAT64, &out->values));
  md_status status = md_tensor_own(context, &out->values);
  if (status != MD_OK) {
    md_tensor_release(&out->values);
    return status;
  }
  out->rows = md_tensor_bytes(&out->values);
  out->columns = input->shape[input->ndim - 1];
  out->count = md_tensor_count(input) / out->columns;
  return MD_OK;
}

static bool is_on_canvas(const double *row, md_size canvas) {
  return row[0] >= 0 && row[0] <= canvas.width && row[1] >= 0 && row[1] <= canvas.height;
}

static md_status clamp_points(md_context *context, const md_tensor *input, const md_argument *arguments,
                              md_tensor *out) {
  points p;
  MD_TRY(open_points(context, input, arguments, &p));
  for (double *row = p.rows; row < p.rows + p.count * p.columns; row += p.columns) {
    if (p.columns == 3 && !is_on_canvas(row, p.canvas)) row[2] = 0;
    row[0] = MD_CLAMP(row[0], 0, p.canvas.width - 1);
    row[1] = MD_CLAMP(row[1], 0, p.canvas.height - 1);
  }
  md_status status = md_tensor_dense(context, &p.values, input->dtype, out);
  md_tensor_release(&p.values);
  return status;
}

// Without visibility every point of an object must be on the canvas. With it, one point must still be seen.
static bool is_valid(const points *p, int64_t first, int64_t count) {
  for (int64_t i = first; i < first + count; i++) {
    const double *row = p->rows + i * p->columns;
    bool inside = is_on_canvas(row, p->canvas);
    if (p->columns == 3 && inside && row[2] > 0) return true;
    if (p->columns == 2 && !inside) return false;
  }
  return p->columns == 2;
}

static md_status valid_points(md_context *context, const md_tensor *input, const md_argument *arguments,
                              md_tensor *out) {
  points p;
  MD_TRY(open_points(context, input, arguments, &p));
  int64_t objects = input->shape[0];
  md_status status = md_tensor_new(context, MD_BOOL, 1, &objects, out);
  for (int64_t i = 0; i < objects && status == MD_OK; i++)
    ((bool *)md_tensor_bytes(out))[i] = is_valid(&p, i * (p.count / objects), p.count / objects);
  md_tensor_release(&p.values);
  return status;
}

#define ANY_POINTS (MD_TYPE_BIT(MD_TENSOR) | MD_TYPE_BIT(MD_KEYPOINTS))

static const md_parameter parameters[] = {MD_CANVAS_PARAMETER, {0}};

const md_operation md_point_operations[] = {
    {"clamp_keypoints",
     "Moves points onto the nearest pixel of the canvas. Those from outside get a visibility of 0.",
     "F.clamp_keypoints(points)", ANY_POINTS, parameters, clamp_points},
    {"sanitize_keypoints", .types = ANY_POINTS, parameters, valid_points, .internal = true},
    {0},
};
