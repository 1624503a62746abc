// Operations that rewrite boxes or judge them: formats, clamping, validity and history.
#include "runtime/ops/labels/boxes.h"

#include "runtime/core/numbers.h"
#include "runtime/core/typed.h"

#include <math.h>

md_status md_check_described(md_context *context, const md_tensor *input, const md_argument *argument,
                             const char *name) {
  if (argument->present == (input->meta.type == MD_TENSOR)) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT,
                 argument->present ? "%s must not be given for %s, which has its own"
                                   : "%s must be given for %s",
                 name, md_tensor_text(input).text);
}

md_status md_open_any_boxes(md_context *context, const md_tensor *input, md_box_format format,
                            const md_argument *canvas, md_boxes *out) {
  *out = (md_boxes){0};
  if (input->meta.type == MD_BOXES) return md_boxes_open(context, input, out);
  if (input->meta.type != MD_TENSOR)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected boxes, got %s", md_tensor_text(input).text);
  md_tensor rows = {0};
  MD_TRY(md_tensor_dense(context, input, input->dtype, &rows));
  int columns = md_box_columns(format);
  if (rows.ndim > 2 && rows.shape[rows.ndim - 1] == columns)
    md_tensor_set_dense_shape(&rows, 2, (int64_t[]){md_tensor_count(&rows) / columns, columns});
  md_meta meta = {MD_BOXES, .format = format};
  if (canvas) meta.canvas = (md_size){(int)canvas->numbers[0], (int)canvas->numbers[1]};
  md_status status = md_tensor_set_type(context, &rows, &meta);
  if (status == MD_OK) status = md_boxes_open(context, &rows, out);
  md_tensor_release(&rows);
  return status;
}

// The result is as plain as `input`, and has its leading dimensions.
static md_status finish_like(md_context *context, md_boxes *boxes, const md_tensor *input, md_tensor *out) {
  MD_TRY(md_boxes_finish(context, boxes, out));
  if (input->meta.type == MD_BOXES) return MD_OK;
  md_meta_assign(&out->meta, &input->meta);
  if (input->shape[input->ndim - 1] == 0) return MD_OK;
  md_tensor shaped = *input;
  shaped.shape[shaped.ndim - 1] = out->shape[1];
  md_tensor_set_dense_shape(out, shaped.ndim, shaped.shape);
  return MD_OK;
}

// Whole numbers in `format`, cut off as torchvision's integer arithmetic does.
static void truncate_box(md_box *box, md_box_format format, double (*cut_centre)(double)) {
  double row[4];
  md_box_write(box, format == MD_CXCYWH ? format : MD_XYXY, row);
  for (int i = 0; i < 4; i++) row[i] = format == MD_CXCYWH && i < 2 ? cut_centre(row[i]) : trunc(row[i]);
  md_box_history history = box->history;
  *box = md_box_read(format == MD_CXCYWH ? format : MD_XYXY, row);
  box->history = history;
}

// Memory that a host has lent is copied before a write, so nothing else sees the change.
static bool is_part(const md_tensor *tensor) {
  const md_storage *storage = tensor->storage;
  return !(storage->buffer && storage->buffer->read_only) &&
         (size_t)(md_tensor_count(tensor) * md_dtype_size(tensor->dtype)) < storage->size;
}

static md_status convert_format(md_context *context, const md_tensor *input, const md_argument *arguments,
                                md_tensor *out) {
  MD_TRY(md_check_described(context, input, &arguments[0], "old_format"));
  md_box_format from = arguments[0].present ? (md_box_format)arguments[0].integer : input->meta.format;
  md_box_format to = (md_box_format)arguments[1].integer;
  if (md_box_format_is_rotated(from) != md_box_format_is_rotated(to))
    return md_fail(context, MD_ERROR_ARGUMENT, "cannot convert %s to %s: only one of them is rotated",
                   md_box_format_names[from], md_box_format_names[to]);
  if (arguments[2].integer && md_box_columns(from) != md_box_columns(to))
    return md_fail(context, MD_ERROR_ARGUMENT, "cannot convert %s to %s in place: their columns differ",
                   md_box_format_names[from], md_box_format_names[to]);
  if (from == to) return md_tensor_clone(context, input, out);
  if (arguments[2].integer && input->meta.type == MD_BOXES && is_part(input))
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "cannot convert %s in place: it is part of a larger tensor, whose other boxes would keep the "
        "old format. Convert the whole, or leave out `inplace`",
        md_tensor_text(input).text);
  md_boxes boxes;
  MD_TRY(md_open_any_boxes(context, input, from, NULL, &boxes));
  boxes.meta.format = to;
  for (int64_t i = 0; i < boxes.count && !md_dtype_is_float(boxes.dtype); i++)
    truncate_box(&boxes.items[i], to, floor);
  return finish_like(context, &boxes, input, out);
}

enum { FORMAT, CANVAS, CLAMPING_MODE, MIN_SIZE = CLAMPING_MODE, MIN_AREA, MIN_VISIBILITY };
enum { AUTO = 2 };

static md_status open_on_canvas(md_context *context, const md_tensor *input, const md_argument *arguments,
                                md_boxes *out) {
  MD_TRY(md_check_described(context, input, &arguments[FORMAT], "format"));
  MD_TRY(md_check_described(context, input, &arguments[CANVAS], "canvas_size"));
  return md_open_any_boxes(context, input, (md_box_format)arguments[FORMAT].integer, &arguments[CANVAS], out);
}

static md_status clamp_boxes(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  const md_argument *given = &arguments[CLAMPING_MODE];
  bool own = given->present && given->integer == AUTO;
  if (own && input->meta.type == MD_TENSOR)
    return md_fail(context, MD_ERROR_ARGUMENT, "format, canvas_size and clamping_mode must be given for %s",
                   md_tensor_text(input).text);
  md_clamping mode = own              ? input->meta.clamping
                     : given->present ? (md_clamping)given->integer
                                      : MD_CLAMP_NONE;
  md_boxes boxes;
  MD_TRY(open_on_canvas(context, input, arguments, &boxes));
  md_box canvas = md_box_of_canvas(boxes.meta.canvas);
  for (int64_t i = 0; i < boxes.count; i++) {
    md_box_clamp(&boxes.items[i], boxes.rotated, mode, &canvas);
    if (boxes.meta.format == MD_CXCYWH && !md_dtype_is_float(boxes.dtype))
      truncate_box(&boxes.items[i], MD_CXCYWH, trunc);
  }
  return finish_like(context, &boxes, input, out);
}

// How far past the canvas storing a clamped box can put a corner that is computed from its columns.
static double rounding_margin(const md_boxes *boxes) {
  if (boxes->meta.format == MD_XYXY) return 0;
  if (!md_dtype_is_float(boxes->dtype)) return boxes->meta.format == MD_CXCYWH ? 0.5 : 0;
  double precision = boxes->dtype == MD_BFLOAT16 ? 0x1p-7 : boxes->dtype == MD_FLOAT16 ? 0x1p-10 : 0x1p-21;
  return precision * MD_MAX(boxes->meta.canvas.height, boxes->meta.canvas.width);
}

// The corners of a rotated box stick out wherever an edge cuts its object, so its visible part is judged.
static bool is_valid_rotated(const md_boxes *boxes, int64_t position, const md_argument *arguments) {
  md_box box = boxes->items[position], canvas = md_box_of_canvas(boxes->meta.canvas);
  double area = md_box_overlap(&box, &canvas, true), rounding = 1e-9;
  md_box_clamp(&box, true, MD_CLAMP_SOFT, &canvas);
  md_point sides = md_box_sides(&box, true);
  return MD_MIN(sides.x, sides.y) >= arguments[MIN_SIZE].number - rounding &&
         area >= arguments[MIN_AREA].number - rounding &&
         md_boxes_visibility(boxes, position) >= arguments[MIN_VISIBILITY].number - 1e-6;
}

static bool is_valid(const md_boxes *boxes, int64_t position, const md_argument *arguments) {
  if (boxes->rotated) return is_valid_rotated(boxes, position, arguments);
  const md_box *box = &boxes->items[position];
  md_point sides = md_box_sides(box, false);
  bool valid = sides.x >= arguments[MIN_SIZE].number && sides.y >= arguments[MIN_SIZE].number &&
               sides.x * sides.y >= arguments[MIN_AREA].number;
  double margin = rounding_margin(boxes), least = arguments[MIN_VISIBILITY].number;
  for (int i = 0; i < 4; i++) {
    md_point p = box->corners[i];
    valid &= p.x >= -margin && p.x <= boxes->meta.canvas.width + margin && p.y >= -margin &&
             p.y <= boxes->meta.canvas.height + margin;
  }
  return valid && box->history.kept >= least - 1e-9;
}

static md_status valid_boxes(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  if (input->ndim != 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected a row for each box, got %s",
                   md_tensor_text(input).text);
  md_boxes boxes;
  MD_TRY(open_on_canvas(context, input, arguments, &boxes));
  md_status status = md_tensor_new(context, MD_BOOL, 1, &boxes.count, out);
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++)
    ((bool *)md_tensor_bytes(out))[i] = is_valid(&boxes, i, arguments);
  md_boxes_close(&boxes);
  return status;
}

static md_status set_clamping_mode(md_context *context, const md_tensor *input, const md_argument *arguments,
                                   md_tensor *out) {
  MD_TRY(md_tensor_clone(context, input, out));
  out->meta.clamping = arguments->present ? (md_clamping)arguments->integer : MD_CLAMP_NONE;
  return MD_OK;
}

static md_status set_rotate_method(md_context *context, const md_tensor *input, const md_argument *arguments,
                                   md_tensor *out) {
  MD_TRY(md_tensor_clone(context, input, out));
  out->meta.outline = (md_box_outline)arguments->integer;
  return MD_OK;
}

// N x 2: the share that was kept, and 1 if the box is mirrored.
static md_status box_history(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  (void)arguments;
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = md_tensor_new(context, MD_FLOAT64, 2, (int64_t[]){boxes.count, 2}, out);
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) {
    double *row = (double *)md_tensor_bytes(out) + 2 * i;
    row[0] = boxes.items[i].history.kept;
    row[1] = boxes.items[i].history.mirrored;
  }
  md_boxes_close(&boxes);
  return status;
}

static md_status with_box_history(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_tensor rows = {0};
  md_status status = md_tensor_count(arguments->tensor) == 2 * boxes.count
                         ? md_tensor_dense(context, arguments->tensor, MD_FLOAT64, &rows)
                         : md_fail(context, MD_ERROR_ARGUMENT, "expected a history for each box");
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) {
    const double *row = (const double *)md_tensor_bytes(&rows) + 2 * i;
    boxes.items[i].history = (md_box_history){row[0], row[1] != 0};
  }
  if (status == MD_OK) status = md_tensor_dense(context, input, input->dtype, out);
  if (status == MD_OK) status = md_boxes_record(context, &boxes, NULL, out);
  if (status != MD_OK) md_tensor_release(out);
  md_tensor_release(&rows);
  md_boxes_close(&boxes);
  return status;
}

#define PLAIN_FORMAT MD_FORMAT_PARAMETER("format", "what the columns of a plain tensor mean")

static const md_parameter convert_parameters[] = {
    MD_FORMAT_PARAMETER("old_format", "what the columns of a plain tensor mean"),
    {"new_format", MD_ARG_CHOICE, "what those of the result mean", .choices = md_box_format_names},
    {"inplace", MD_ARG_BOOLEAN, "writes the result over the input", MD_DEFAULTED},
    {0},
};

static const md_parameter clamp_parameters[] = {
    PLAIN_FORMAT,
    MD_CANVAS_PARAMETER,
    {"clamping_mode", MD_ARG_CHOICE,
     "the rule for rotated boxes; \"auto\" is their own, and `false` clamps none", MD_NULLABLE, AUTO,
     (const char *const[]){"soft", "hard", "auto", NULL}},
    {0},
};

static const md_parameter valid_parameters[] = {
    PLAIN_FORMAT,
    MD_CANVAS_PARAMETER,
    {"min_size", MD_ARG_NUMBER, "the least width and height", MD_DEFAULTED, 1},
    {"min_area", MD_ARG_NUMBER, "the least area", MD_DEFAULTED, 1},
    {"min_visibility", MD_ARG_NUMBER,
     "the least share of a box that all steps so far have left on the canvas", MD_DEFAULTED, .highest = 1},
    {0},
};

static const md_parameter clamping_parameters[] = {
    {"clamping_mode", MD_ARG_CHOICE, "how later steps keep boxes on the canvas; `false` for not at all",
     MD_NULLABLE, .choices = md_clamping_names},
    {0},
};

static const md_parameter method_parameters[] = {
    {"rotate_method", MD_ARG_CHOICE,
     "what an upright box encloses after a turn: its corners, or the ellipse in it",
     .choices = md_box_outline_names},
    {0},
};

static const md_parameter history_parameters[] = {{"history", MD_ARG_TENSOR, "as from box_history"}, {0}};

const md_operation md_box_operations[] = {
    {"convert_bounding_box_format", "Writes boxes in another format.",
     "F.convert_bounding_box_format(boxes, { new_format = \"XYWH\" })", MD_ANY_BOXES, convert_parameters,
     convert_format},
    {"clamp_bounding_boxes", "Cuts boxes to the canvas.", "F.clamp_bounding_boxes(boxes)", MD_ANY_BOXES,
     clamp_parameters, clamp_boxes},
    {"sanitize_bounding_boxes", .types = MD_ANY_BOXES, valid_parameters, valid_boxes, .internal = true},
    {"set_clamping_mode", .types = MD_TYPE_BIT(MD_BOXES), clamping_parameters, set_clamping_mode,
     .internal = true},
    {"set_rotate_method", .types = MD_TYPE_BIT(MD_BOXES), method_parameters, set_rotate_method,
     .internal = true},
    {"box_history", .types = MD_TYPE_BIT(MD_BOXES), .apply = box_history, .internal = true},
    {"with_box_history", .types = MD_TYPE_BIT(MD_BOXES), history_parameters, with_box_history,
     .internal = true},
    {0},
};
