// What becomes of boxes and key points when rectangles of their picture are covered.
#include "runtime/core/numbers.h"
#include "runtime/geometry/boxes.h"
#include "runtime/ops/operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct extent {
  double left, top, right, bottom;
} extent;

// In the order of their left sides.
typedef struct hole_list {
  extent *items;
  int count;
  extent *spare; // room for as many again
} hole_list;

// What is left to see of one box.
typedef struct remainder_of_box {
  const md_box *box;
  bool rotated;
  double area;
  extent bounds;
} remainder_of_box;

static const extent nothing = {INFINITY, INFINITY, -INFINITY, -INFINITY};

static extent joined(extent a, extent b) {
  return (extent){fmin(a.left, b.left), fmin(a.top, b.top), fmax(a.right, b.right), fmax(a.bottom, b.bottom)};
}

static void set_box(md_box *box, extent sides) {
  md_box_set_upright(box, (double[]){sides.left, sides.top, sides.right, sides.bottom});
}

static void add_seen(remainder_of_box *seen, extent part) {
  if (part.right <= part.left) return;
  md_box window = {0};
  set_box(&window, part);
  seen->area += md_box_overlap(seen->box, &window, seen->rotated);
  seen->bounds = joined(seen->bounds, part);
}

// Adds the gaps between holes from `rest.top` down to where the next hole starts or ends, and gives that
// height.
static double scan_band(remainder_of_box *seen, extent rest, const hole_list *holes) {
  for (const extent *hole = holes->items; hole < holes->items + holes->count; hole++)
    if (hole->bottom > rest.top)
      rest.bottom = fmin(rest.bottom, hole->top > rest.top ? hole->top : hole->bottom);
  for (const extent *hole = holes->items; hole < holes->items + holes->count; hole++) {
    if (hole->top > rest.top || hole->bottom <= rest.top) continue;
    add_seen(seen, (extent){rest.left, rest.top, fmin(hole->left, rest.right), rest.bottom});
    rest.left = fmax(rest.left, hole->right);
  }
  add_seen(seen, rest);
  return rest.bottom;
}

// Each band looks at all holes, so among many a box is scanned in strips, each with only the holes that touch
// it.
static void scan_box(remainder_of_box *seen, extent whole, const hole_list *holes) {
  int strips = 1 + (int)sqrt(holes->count / 16.0);
  extent rest = whole;
  for (int i = strips - 1; i >= 0; i--) {
    rest.bottom = whole.bottom - (whole.bottom - whole.top) * i / strips;
    hole_list near = {.items = holes->spare};
    for (int j = 0; j < holes->count; j++) {
      extent hole = holes->items[j];
      if (hole.bottom > rest.top && hole.top < rest.bottom) near.items[near.count++] = hole;
    }
    while (rest.top < rest.bottom) rest.top = scan_band(seen, rest, &near);
  }
}

// An upright box shrinks to what is left of it. Any box that is all hidden becomes empty.
static void cover_box(md_box *box, bool rotated, md_size canvas, const hole_list *holes) {
  md_box window = md_box_of_canvas(canvas);
  double area = rotated ? md_box_overlap(box, &window, true) : md_box_area(box, false);
  if (!(area > 0 && isfinite(area))) return;
  extent whole = nothing;
  for (int i = 0; i < 4; i++) {
    md_point corner = box->corners[i];
    whole = joined(whole, (extent){corner.x, corner.y, corner.x, corner.y});
  }
  if (rotated) // its corners off the canvas are not there to be seen
    whole = (extent){fmax(whole.left, 0), fmax(whole.top, 0), fmin(whole.right, canvas.width),
                     fmin(whole.bottom, canvas.height)};
  remainder_of_box seen = {box, rotated, 0, nothing};
  scan_box(&seen, whole, holes);
  if (seen.area >= area * (1 - 1e-9)) return; // the bands' areas add up with rounding
  box->history.kept *= seen.area / area;
  if (seen.area <= 0) set_box(box, (extent){whole.left, whole.top, whole.left, whole.top});
  else if (!rotated) set_box(box, seen.bounds);
}

static bool is_listed(const md_argument *positions, int64_t position) {
  for (int i = 0; positions->present && i < positions->count; i++)
    if (positions->numbers[i] == (double)position) return true;
  return false;
}

static md_status cover_boxes(md_context *context, const md_tensor *input, const hole_list *holes,
                             const md_argument *gone, md_tensor *out) {
  const hole_list everywhere = {&(extent){-INFINITY, -INFINITY, INFINITY, INFINITY}, 1, &(extent){0}};
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = MD_OK;
  for (int64_t i = 0; i < boxes.count && status == MD_OK; i++) {
    cover_box(&boxes.items[i], boxes.rotated, boxes.meta.canvas,
              is_listed(gone, i + 1) ? &everywhere : holes);
    status = md_poll(context);
  }
  if (status == MD_OK) return md_boxes_finish(context, &boxes, out);
  md_boxes_close(&boxes);
  return status;
}

// A point on the far edge belongs to the last pixel.
static bool is_covered(double x, double y, md_size canvas, const hole_list *holes) {
  x -= x == canvas.width ? 0.5 : 0;
  y -= y == canvas.height ? 0.5 : 0;
  MD_EACH(const extent, hole, holes->items, holes->count)
    if (x >= hole->left && x < hole->right && y >= hole->top && y < hole->bottom) return true;
  return false;
}

static md_status cover_points(md_context *context, const md_tensor *input, const hole_list *holes,
                              md_tensor *out) {
  if (input->ndim == 0 || input->shape[input->ndim - 1] != 3) return md_tensor_clone(context, input, out);
  md_tensor values = {0};
  MD_TRY(md_tensor_dense(context, input, MD_FLOAT64, &values));
  md_status status = md_tensor_own(context, &values);
  for (int64_t i = 0, count = md_tensor_count(&values); i < count && status == MD_OK; i += 3) {
    double *point = (double *)md_tensor_bytes(&values) + i;
    if (is_covered(point[0], point[1], input->meta.canvas, holes)) point[2] = 0;
  }
  if (status == MD_OK) status = md_tensor_dense(context, &values, input->dtype, out);
  md_tensor_release(&values);
  return status;
}

static int by_left_side(const void *a, const void *b) {
  double first = ((const extent *)a)->left, second = ((const extent *)b)->left;
  return (first > second) - (first < second);
}

static md_status cover(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  hole_list holes = {.count = arguments->count / 4};
  size_t size = (size_t)holes.count * sizeof(extent);
  holes.items = md_alloc(context, 2 * size);
  if (!holes.items) return MD_ERROR_MEMORY;
  holes.spare = holes.items + holes.count;
  memcpy(holes.items, arguments->numbers, size);
  qsort(holes.items, (size_t)holes.count, sizeof(extent), by_left_side);
  md_status status = input->meta.type == MD_BOXES ? cover_boxes(context, input, &holes, &arguments[1], out)
                                                  : cover_points(context, input, &holes, out);
  md_free(holes.items);
  return status;
}

static const md_parameter parameters[] = {
    {"holes", MD_ARG_NUMBERS, "the left, top, right and bottom of each"},
    {"gone", MD_ARG_NUMBERS, "the positions, from 1, of boxes whose objects are all hidden", MD_OPTIONAL},
    {0},
};

const md_operation md_occlusion_operations[] = {
    {"cover", .types = MD_TYPE_BIT(MD_BOXES) | MD_TYPE_BIT(MD_KEYPOINTS), parameters, cover,
     .internal = true},
    {0},
};
