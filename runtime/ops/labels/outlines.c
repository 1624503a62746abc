// From the outlines of objects to their other fields: polygons to masks, and either of those to boxes and
// areas.
#include "runtime/geometry/polygons.h"
#include "runtime/ops/labels/boxes.h"
#include "runtime/plan/sparse.h"

#include <math.h>

// Polygons or instance masks, opened to give the points that span each object.
typedef struct outlines {
  md_polygons polygons;
  md_tensor masks; // of one byte for each pixel; empty for polygons
  md_plan *sparse; // in place of masks that are cheap to compute one by one, into `plane`
  uint8_t *plane;
  md_point *corners;
  int64_t count;
  md_size canvas;
} outlines;

static void close_outlines(outlines *o) {
  md_polygons_close(&o->polygons);
  md_tensor_release(&o->masks);
  md_plan_release(o->sparse);
  md_free(o->plane);
  md_free(o->corners);
}

// `out` must be closed, also after a failure.
static md_status open_outlines(md_context *context, const md_tensor *input, outlines *out) {
  *out = (outlines){0};
  if (input->meta.type != MD_POLYGONS && input->ndim != 3)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected N x H x W masks, got %s",
                   md_tensor_text(input).text);
  MD_TRY(md_spatial_size(context, input, &out->canvas));
  if (input->meta.type == MD_POLYGONS) {
    out->count = md_polygons_count(input);
    return md_polygons_open(context, input, &out->polygons);
  }
  out->count = input->shape[0];
  out->corners = md_alloc(context, 4 * (size_t)out->canvas.height * sizeof *out->corners);
  if (!out->corners) return MD_ERROR_MEMORY;
  if (md_is_sparse(md_pending_plan(input))) MD_TRY(md_plan_of(context, input, &out->sparse));
  if (md_is_sparse(out->sparse)) {
    out->plane = md_alloc(context, (size_t)out->canvas.height * (size_t)out->canvas.width);
    return out->plane ? MD_OK : MD_ERROR_MEMORY;
  }
  MD_TRY(md_tensor_settle(context, input)); // else the next reader would compute the masks again
  return md_tensor_dense(context, input, input->dtype == MD_UINT8 ? MD_UINT8 : MD_BOOL, &out->masks);
}

// The corners of the first and last pixel of each row.
static md_ring span_pixels(const uint8_t *row, md_rect rect, md_point *corners) {
  int count = 0;
  for (int y = rect.y; y < rect.y + rect.height; y++, row += rect.width) {
    int left = md_leading_blanks(row, rect.width);
    if (left == rect.width) continue;
    int right = rect.width - md_trailing_blanks(row, rect.width);
    for (int i = 0; i < 4; i++)
      corners[count++] = (md_point){rect.x + (i % 2 ? right : left), i < 2 ? y : y + 1};
  }
  return (md_ring){corners, count};
}

// The dense pixels of a part of one mask, outside which it is blank.
static md_status read_mask(md_context *context, const outlines *o, int64_t object, md_rect *rect,
                           const uint8_t **pixels) {
  *rect = (md_rect){0, 0, o->canvas.width, o->canvas.height};
  *pixels =
      o->plane ? o->plane : (const uint8_t *)md_tensor_bytes(&o->masks) + object * rect->height * rect->width;
  return o->plane ? md_sparse_plane(context, o->sparse, (int)object, rect, o->plane) : MD_OK;
}

static md_status span_object(md_context *context, const outlines *o, int64_t object, md_ring *out) {
  md_rect rect;
  const uint8_t *pixels;
  if (o->corners) MD_TRY(read_mask(context, o, object, &rect, &pixels));
  *out = o->corners ? span_pixels(pixels, rect, o->corners) : md_polygons_vertices(&o->polygons, (int)object);
  return md_poll(context);
}

// An object without an outline keeps its box, unless there is a sign that it had one and lost it.
static void fit(md_box *box, bool rotated, const outlines *o, int64_t object, md_ring span) {
  bool lost = o->corners ? box->history.kept < 1 : o->polygons.cut_away[object];
  if (span.count == 0 && !lost) return;
  // A step that hid or dropped the object emptied its box, and may have left its outline.
  if (box->history.kept < 1 && md_box_area(box, rotated) == 0) return;
  double bounds[4];
  md_ring_bounds(span, bounds);
  if (rotated && span.count > 0) md_box_enclose(box, md_box_direction(box), span);
  else md_box_set_upright(box, bounds);
}

static md_status check_outlines(md_context *context, const outlines *o, const md_boxes *boxes) {
  md_size canvas = boxes->meta.canvas;
  if (boxes->count != o->count || canvas.height != o->canvas.height || canvas.width != o->canvas.width)
    return md_fail(context, MD_ERROR_ARGUMENT, "there are %lld boxes on %dx%d, and %lld outlines on %dx%d",
                   (long long)boxes->count, canvas.height, canvas.width, (long long)o->count,
                   o->canvas.height, o->canvas.width);
  return MD_OK;
}

static md_status fit_all(md_context *context, const outlines *o, md_boxes *boxes, md_tensor *out) {
  MD_TRY(check_outlines(context, o, boxes));
  for (int64_t i = 0; i < boxes->count; i++) {
    md_ring span;
    MD_TRY(span_object(context, o, i, &span));
    fit(&boxes->items[i], boxes->rotated, o, i, span);
  }
  boxes->meta.loose = false;
  return md_boxes_finish(context, boxes, out);
}

static md_status refit(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  outlines o;
  md_status status = open_outlines(context, arguments->tensor, &o);
  if (status == MD_OK) status = fit_all(context, &o, &boxes, out);
  close_outlines(&o);
  md_boxes_close(&boxes);
  return status;
}

static md_status to_rotated(md_context *context, const md_tensor *input, const md_argument *arguments,
                            md_tensor *out) {
  md_boxes boxes;
  outlines o = {0};
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = arguments->present ? open_outlines(context, arguments->tensor, &o) : MD_OK;
  if (status == MD_OK && arguments->present) status = check_outlines(context, &o, &boxes);
  for (int64_t i = 0; i < o.count && status == MD_OK; i++) {
    md_ring span = {0};
    status = span_object(context, &o, i, &span);
    if (span.count > 0 && md_box_area(&boxes.items[i], boxes.rotated) > 0) md_box_fit(&boxes.items[i], span);
  }
  if (!boxes.rotated) boxes.meta.format = MD_CXCYWHR;
  if (!md_dtype_is_float(boxes.dtype)) boxes.dtype = MD_FLOAT32;
  boxes.rotated = true;
  if (status == MD_OK) status = md_boxes_finish(context, &boxes, out);
  close_outlines(&o);
  md_boxes_close(&boxes);
  return status;
}

// A step that cuts the corners of a loose box has hidden nothing of an object that is clear of the edges.
static void tighten_box(md_box *box, const md_box *before, bool rotated, const outlines *o, int object) {
  if (md_box_area(box, rotated) == 0) return;
  md_ring span = md_polygons_vertices(&o->polygons, object);
  fit(box, rotated, o, object, span);
  double b[4];
  md_ring_bounds(span, b);
  if (before && b[0] > 0 && b[1] > 0 && b[2] < o->canvas.width && b[3] < o->canvas.height)
    box->history.kept = before->history.kept;
}

// Refits loose boxes. Polygons of another number or canvas are not those of the boxes' objects.
static md_status tighten(md_context *context, const md_tensor *input, const md_argument *arguments,
                         md_tensor *out) {
  const md_tensor *polygons = arguments[0].tensor;
  md_size canvas = input->meta.canvas;
  if (!input->meta.loose || polygons->meta.type != MD_POLYGONS ||
      md_polygons_count(polygons) != input->shape[0] || polygons->meta.canvas.height != canvas.height ||
      polygons->meta.canvas.width != canvas.width) {
    md_tensor_view(input, out);
    md_meta_assign(&out->meta, &input->meta);
    return MD_OK;
  }
  md_boxes boxes = {0}, before = {0};
  outlines o;
  md_status status = open_outlines(context, polygons, &o);
  if (status == MD_OK) status = md_boxes_open(context, input, &boxes);
  if (status == MD_OK && arguments[1].present) status = md_boxes_open(context, arguments[1].tensor, &before);
  for (int i = 0; i < boxes.count && status == MD_OK; i++)
    tighten_box(&boxes.items[i], before.count == boxes.count ? &before.items[i] : NULL, boxes.rotated, &o, i);
  boxes.meta.loose = false;
  if (status == MD_OK) status = md_boxes_finish(context, &boxes, out);
  close_outlines(&o);
  md_boxes_close(&boxes);
  md_boxes_close(&before);
  return status;
}

// A copy of `areas` as float64, to write to.
static md_status open_areas(md_context *context, const md_tensor *areas, md_tensor *out) {
  MD_TRY(md_tensor_dense(context, areas, MD_FLOAT64, out));
  return md_tensor_own(context, out);
}

// Gives the values the dtype and type of `like`.
static md_status finish_areas(md_context *context, const md_tensor *values, const md_tensor *like,
                              md_tensor *out) {
  MD_TRY(md_tensor_new(context, like->dtype, like->ndim, like->shape, out));
  if (md_tensor_count(like) > 0)
    md_store_rounded(out->dtype, md_tensor_bytes(out), md_tensor_bytes(values), md_tensor_count(like));
  md_meta_assign(&out->meta, &like->meta);
  return MD_OK;
}

// Leaves the area of an object that never had an outline. An empty mask had one if its box has been cut.
static md_status measure_object(md_context *context, const outlines *o, int object, bool was_cut,
                                double *area) {
  if (!o->corners) {
    if (md_polygons_vertices(&o->polygons, object).count > 0 || o->polygons.cut_away[object])
      *area = md_polygons_area(&o->polygons, object);
    return MD_OK;
  }
  md_rect rect;
  const uint8_t *pixels;
  MD_TRY(read_mask(context, o, object, &rect, &pixels));
  size_t set = 0;
  for (size_t i = 0, count = (size_t)rect.width * (size_t)rect.height; i < count; i++) set += pixels[i] != 0;
  if (set > 0 || was_cut) *area = (double)set;
  return md_poll(context);
}

static md_status outline_areas(md_context *context, const md_tensor *input, const md_argument *arguments,
                               md_tensor *out) {
  md_tensor areas = {0}, visibility = {0};
  if (input->meta.type == MD_MASK && input->ndim != 3)
    return md_tensor_clone(context, arguments[0].tensor, out);
  outlines o;
  md_status status = open_outlines(context, input, &o);
  if (status == MD_OK) status = open_areas(context, arguments[0].tensor, &areas);
  if (status == MD_OK && arguments[1].present && md_tensor_count(arguments[1].tensor) == o.count)
    status = md_tensor_dense(context, arguments[1].tensor, MD_FLOAT64, &visibility);
  for (int i = 0; status == MD_OK && i < o.count && md_tensor_count(&areas) == o.count; i++) {
    bool was_cut = !visibility.storage || ((const double *)md_tensor_bytes(&visibility))[i] < 1 - 1e-6;
    status = measure_object(context, &o, i, was_cut, (double *)md_tensor_bytes(&areas) + i);
  }
  if (status == MD_OK) status = finish_areas(context, &areas, arguments[0].tensor, out);
  close_outlines(&o);
  md_tensor_release(&areas);
  md_tensor_release(&visibility);
  return status;
}

static double visible_area(const md_boxes *boxes, int64_t position) {
  md_box canvas = md_box_of_canvas(boxes->meta.canvas);
  return md_box_overlap(&boxes->items[position], &canvas, boxes->rotated);
}

// Each object keeps the share of its box that it filled.
static md_status scale_areas(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  md_boxes boxes, before = {0};
  md_tensor areas = {0};
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = md_boxes_open(context, arguments[0].tensor, &before);
  if (status == MD_OK) status = open_areas(context, arguments[1].tensor, &areas);
  bool in_step = status == MD_OK && before.count == boxes.count && md_tensor_count(&areas) == boxes.count;
  for (int64_t i = 0; in_step && i < boxes.count; i++) {
    double *area = (double *)md_tensor_bytes(&areas) + i, was = visible_area(&before, i),
           is = visible_area(&boxes, i);
    // Boxes of float32 change a little in a mere flip.
    if (!(fabs(is - was) <= 1e-5 * was)) *area = was > 0 ? *area * is / was : is;
  }
  if (status == MD_OK) status = finish_areas(context, &areas, arguments[1].tensor, out);
  md_boxes_close(&boxes);
  md_boxes_close(&before);
  md_tensor_release(&areas);
  return status;
}

static md_status new_boxes(md_context *context, int64_t count, md_size canvas, md_boxes *out) {
  size_t size;
  MD_TRY(md_dense_size(context, MD_UINT8, 2, (int64_t[]){count, sizeof(md_box)}, &size));
  *out = (md_boxes){count, md_alloc(context, size), .dtype = MD_FLOAT32, .meta = {MD_BOXES, canvas}};
  if (!out->items) return MD_ERROR_MEMORY;
  for (int64_t i = 0; i < count; i++) out->items[i] = (md_box){.history.kept = 1};
  return MD_OK;
}

static md_status to_boxes(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  (void)arguments;
  outlines o;
  md_boxes boxes = {0};
  md_status status = open_outlines(context, input, &o);
  if (status == MD_OK) status = new_boxes(context, o.count, o.canvas, &boxes);
  if (status == MD_OK) status = fit_all(context, &o, &boxes, out);
  close_outlines(&o);
  md_boxes_close(&boxes);
  return status;
}

static md_status to_masks(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  (void)arguments;
  md_polygons polygons;
  MD_TRY(md_polygons_open(context, input, &polygons));
  md_size canvas = input->meta.canvas;
  md_patches patches = {0};
  md_tensor plane = {0};
  md_status status = md_tensor_zeros(context, MD_UINT8, 2, (int64_t[]){canvas.height, canvas.width}, &plane);
  if (status == MD_OK) status = md_patches_begin(context, polygons.objects, canvas, &patches);
  for (int object = 0; object < polygons.objects && status == MD_OK; object++) {
    uint8_t *pixels = md_tensor_bytes(&plane);
    md_rect rect = md_polygons_extent(&polygons, object);
    status = md_polygons_paint(context, &polygons, object, 1, pixels);
    if (status == MD_OK)
      status = md_patches_take(context, &patches, object, rect,
                               pixels + (ptrdiff_t)rect.y * canvas.width + rect.x, canvas.width);
    md_erase_rect(pixels, canvas.width, rect);
  }
  if (status == MD_OK) status = md_patches_to_masks(context, &patches, out);
  md_tensor_release(&plane);
  md_patches_release(&patches);
  md_polygons_close(&polygons);
  return status;
}

static const md_parameter refit_parameters[] = {
    {"outlines", MD_ARG_TENSOR, "Polygons, or N x H x W masks, with an object for each box"},
    {0},
};

static const md_parameter rotated_parameters[] = {
    {"outlines", MD_ARG_TENSOR, "of the same objects", MD_OPTIONAL},
    {0},
};

static const md_parameter tighten_parameters[] = {
    {"polygons", MD_ARG_TENSOR, "of the same objects"},
    {"before", MD_ARG_TENSOR, "the boxes before the step", MD_OPTIONAL},
    {0},
};

static const md_parameter area_parameters[] = {
    {"areas", MD_ARG_TENSOR, "for the objects without an outline"},
    {"visibility", MD_ARG_TENSOR, "of the objects' boxes", MD_OPTIONAL},
    {0},
};

static const md_parameter scale_parameters[] = {
    {"before", MD_ARG_TENSOR, "the boxes before the step"},
    {"areas", MD_ARG_TENSOR, "of the objects before the step"},
    {0},
};

const md_operation md_outline_operations[] = {
    {"to_rotated_boxes", .types = MD_TYPE_BIT(MD_BOXES), rotated_parameters, to_rotated, .internal = true},
    {"tighten_boxes", .types = MD_TYPE_BIT(MD_BOXES), tighten_parameters, tighten, .internal = true},
    {"outline_areas", .types = MD_TYPE_BIT(MD_POLYGONS) | MD_TYPE_BIT(MD_MASK), area_parameters,
     outline_areas, .internal = true},
    {"scale_areas", .types = MD_TYPE_BIT(MD_BOXES), scale_parameters, scale_areas, .internal = true},
    {"masks_to_boxes", "Gives the XYXY box around the pixels of each mask, and zeros for an empty one.",
     "F.masks_to_boxes(F.polygons_to_masks(polygons))", MD_TYPE_BIT(MD_TENSOR) | MD_TYPE_BIT(MD_MASK),
     .apply = to_boxes},
    {"polygons_to_boxes", "Gives the XYXY box around each object, and zeros for one without rings.",
     "F.polygons_to_boxes(polygons)", MD_TYPE_BIT(MD_POLYGONS), .apply = to_boxes},
    {"polygons_to_masks", "Gives a uint8 mask of each object, with the pixels that pycocotools gives it.",
     "F.polygons_to_masks(polygons)", MD_TYPE_BIT(MD_POLYGONS), .apply = to_masks},
    {"refit_bounding_boxes", "Fits each box to its object's outline. Rotated boxes keep their angle.",
     "F.refit_bounding_boxes(F.polygons_to_boxes(polygons), polygons)", MD_TYPE_BIT(MD_BOXES),
     refit_parameters, refit},
    {0},
};
