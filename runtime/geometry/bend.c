#include "runtime/geometry/bend.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/clip.h"
#include "runtime/geometry/contours.h"
#include "runtime/geometry/extent.h"

#include <math.h>
#include <string.h>

// Edges are followed in steps as long as the mesh's smallest cells, from 1 pixel to this many.
#define LONGEST_STEP 4.0
#define MOST_STEPS 1024

// A mapping's estimate is kept while it is within this many pixels of the truth, along x and y.
#define POINT_SLACK 2
#define BOX_SLACK 4
#define RING_SLACK 0.5

// Rings with a vertex at every step, and where the result has those.
typedef struct track {
  int *first; // the first vertex of each ring, and then the count
  md_point *points;
  md_sighting *sightings;
} track;

static void close_track(track *t) {
  md_free(t->first);
  md_free(t->points);
  md_free(t->sightings);
}

// Gives the number of steps around a ring, and writes them unless `out` is NULL.
static int64_t step_around(md_ring ring, double step, md_point *out) {
  int64_t count = 0;
  for (int i = 0; i < ring.count; i++) {
    md_point from = ring.vertices[i], to = ring.vertices[i + 1 < ring.count ? i + 1 : 0];
    int steps = (int)fmin(fmax(ceil(hypot(to.x - from.x, to.y - from.y) / step), 1), MOST_STEPS);
    for (int k = 0; out && k < steps; k++)
      out[count + k] =
          k == 0 ? from
                 : (md_point){from.x + (to.x - from.x) * k / steps, from.y + (to.y - from.y) * k / steps};
    count += steps;
  }
  return count;
}

static bool is_near(md_point estimate, md_point truth, double slack) {
  return fabs(estimate.x - truth.x) <= slack && fabs(estimate.y - truth.y) <= slack;
}

// A ring takes the estimate too, so that a key point on an outline stays on it. It does so as a whole, since
// a change of rule along an edge would leave a notch.
static void move_ring(const md_mapping *mapping, md_point *points, const md_sighting *sightings, int count) {
  bool is_estimated = mapping->estimate != NULL;
  for (int i = 0; i < count && is_estimated; i++) {
    points[i] = mapping->estimate(mapping, points[i]);
    is_estimated = is_near(points[i], sightings[i].at, RING_SLACK);
  }
  for (int i = 0; i < count && !is_estimated; i++) points[i] = sightings[i].at;
}

// `out` must be closed, also after a failure. Its points are those of the result.
static md_status follow_rings(const md_mesh *mesh, const md_polygons *rings, track *out) {
  md_context *context = mesh->context;
  *out = (track){md_alloc(context, ((size_t)rings->rings + 1) * sizeof(int))};
  if (!out->first) return MD_ERROR_MEMORY;
  double step = MD_CLAMP(mesh->finest * mesh->scale, 1, LONGEST_STEP);
  int64_t count = out->first[0] = 0;
  for (int r = 0; r < rings->rings; r++) {
    count += step_around(md_polygons_ring(rings, r), step, NULL);
    if (count > INT32_MAX / 2) return md_fail(context, MD_ERROR_LIMIT, "the polygons have too many vertices");
    out->first[r + 1] = (int)count;
  }
  out->points = md_alloc(context, (size_t)count * sizeof(md_point));
  out->sightings = md_alloc(context, (size_t)count * sizeof(md_sighting));
  if (!out->points || !out->sightings) return MD_ERROR_MEMORY;
  for (int r = 0; r < rings->rings; r++)
    step_around(md_polygons_ring(rings, r), step, out->points + out->first[r]);
  MD_TRY(md_mesh_locate(mesh, (md_ring){out->points, (int)count}, out->sightings));
  for (const int *first = out->first; first < out->first + rings->rings; first++)
    move_ring(mesh->mapping, out->points + *first, out->sightings + *first, first[1] - *first);
  return MD_OK;
}

// ---- Points

md_status md_bend_points(const md_mesh *mesh, md_ring points, md_sighting *out) {
  MD_TRY(md_mesh_locate(mesh, points, out));
  for (int i = 0; mesh->mapping->estimate && i < points.count; i++) {
    md_point estimate = mesh->mapping->estimate(mesh->mapping, points.vertices[i]);
    if (is_near(estimate, out[i].at, POINT_SLACK)) out[i].at = estimate;
  }
  return MD_OK;
}

// ---- Boxes

// By the estimate, an upright box follows its corners, and a rotated one its centre.
static void prefer_estimate(const md_mapping *mapping, const md_meta *meta, md_box estimate, md_box *box) {
  bool rotated = md_box_format_is_rotated(meta->format);
  md_point from = md_box_centre(&estimate), to = mapping->estimate(mapping, from);
  for (md_point *p = estimate.corners; p < estimate.corners + 4; p++)
    *p = rotated ? (md_point){p->x + to.x - from.x, p->y + to.y - from.y} : mapping->estimate(mapping, *p);
  if (!rotated) md_box_enclose(&estimate, (md_point){1, 0}, md_box_ring(&estimate));
  md_box canvas = md_box_of_canvas(mapping->canvas);
  md_box_clamp(&estimate, rotated, meta->clamping, &canvas);
  for (int i = 0; i < 4; i++)
    if (!is_near(estimate.corners[i], box->corners[i], BOX_SLACK)) return;
  memcpy(box->corners, estimate.corners, sizeof box->corners);
}

// The direction of a rotated box's width after the linear map that a view averages.
static md_point turned_direction(const md_box *box, const md_view *view) {
  md_box turned = *box;
  for (int i = 0; i < 4; i++) {
    md_point p = box->corners[i ^ view->mirrored];
    turned.corners[i] = (md_point){p.x * view->axes[0].x + p.y * view->axes[1].x,
                                   p.x * view->axes[0].y + p.y * view->axes[1].y};
  }
  return md_box_direction(&turned);
}

static void set_extent(md_box *box, md_point along, md_bounds extent) {
  md_point ends[] = {extent.low, extent.high};
  for (int i = 0; i < 2; i++)
    ends[i] =
        (md_point){ends[i].x * along.x - ends[i].y * along.y, ends[i].x * along.y + ends[i].y * along.x};
  md_box_enclose(box, along, (md_ring){ends, 2});
}

// Widens a box to where the hidden parts of its outline would be.
static md_status reach_off_canvas(const md_mesh *mesh, md_ring outline, md_point along, bool shown,
                                  md_box *box) {
  md_polygons one = {.rings = 1, .first_vertex = (int32_t[]){0, outline.count}, .vertices = outline.vertices};
  track t;
  md_status status = follow_rings(mesh, &one, &t);
  if (status == MD_OK) {
    md_box whole;
    md_box_enclose(&whole, along, (md_ring){t.points, t.first[1]});
    md_point corners[8];
    memcpy(corners, whole.corners, sizeof whole.corners);
    memcpy(corners + 4, box->corners, sizeof box->corners);
    md_box_enclose(box, along, (md_ring){corners, shown ? 8 : 4});
  }
  close_track(&t);
  return status;
}

static md_status shrink_to_centre(const md_mesh *mesh, md_box *box) {
  md_point centre = md_box_centre(box);
  md_sighting found;
  MD_TRY(md_mesh_locate(mesh, (md_ring){&centre, 1}, &found));
  for (int i = 0; i < 4; i++) box->corners[i] = found.at;
  return MD_OK;
}

md_status md_bend_box(const md_mesh *mesh, const md_meta *meta, md_box *box) {
  bool rotated = md_box_format_is_rotated(meta->format);
  double area = md_box_area(box, rotated);
  md_box before = *box, canvas = md_box_of_canvas(mesh->mapping->canvas);
  md_point ellipse[MD_ELLIPSE_POINTS], along = {1, 0};
  md_ring outline = !rotated && meta->outline == MD_OUTLINE_ELLIPSE ? md_box_ellipse(&before, ellipse)
                                                                    : md_box_ring(&before);
  bool has_area = area > 0 && isfinite(area);
  md_view view = has_area ? md_mesh_view(mesh, outline, along) : (md_view){1, .mirrored = mesh->mirrors};
  if (rotated) {
    along = view.shown ? turned_direction(box, &view) : md_box_direction(box);
    if (view.shown) view = md_mesh_view(mesh, outline, along);
  }
  if (view.shown) set_extent(box, along, view.extent);
  if (meta->clamping == MD_CLAMP_NONE && view.share < 1) {
    MD_TRY(reach_off_canvas(mesh, outline, along, view.shown, box));
    view.share = 1; // as under any mapping, what is off the canvas is not lost yet
  } else if (!view.shown) {
    MD_TRY(shrink_to_centre(mesh, box));
  }
  md_box_clamp(box, rotated, meta->clamping, &canvas);
  if (view.shown && mesh->mapping->estimate) prefer_estimate(mesh->mapping, meta, before, box);
  box->history = (md_box_history){before.history.kept * view.share, before.history.mirrored != view.mirrored};
  return MD_OK;
}

// ---- Polygons

static int sides_passed(md_point p, md_size canvas) {
  return (p.x <= 0) | (p.y <= 0) << 1 | (p.x >= canvas.width) << 2 | (p.y >= canvas.height) << 3;
}

// Whether joining the moved vertices gives the ring's picture. It does not if they are shown twice, or if an
// edge between hidden ones cuts across the canvas.
static bool can_be_joined(const md_mesh *mesh, const md_sighting *ring, int count) {
  md_size canvas = mesh->mapping->canvas;
  for (int i = 0, h = count - 1; i < count; h = i++) {
    if (ring[i].repeated) return false;
    if (ring[h].shown || ring[i].shown) continue;
    if (!(sides_passed(ring[h].at, canvas) & sides_passed(ring[i].at, canvas))) return false;
  }
  return true;
}

// Sets each pixel of `window` to what the map reads for it in `painted`, a plane of the input.
static md_status warp_plane(const md_mesh *mesh, const uint8_t *painted, md_rect window, uint8_t *out) {
  enum { AT_ONCE = 8192 };
  md_point *points = md_alloc(mesh->context, AT_ONCE * sizeof *points);
  md_status status = points ? MD_OK : MD_ERROR_MEMORY;
  size_t total = (size_t)window.width * (size_t)window.height;
  for (size_t first = 0; first < total && status == MD_OK; first += AT_ONCE) {
    size_t count = MD_MIN(total - first, (size_t)AT_ONCE);
    for (size_t i = 0; i < count; i++) {
      size_t row = (first + i) / (size_t)window.width, column = (first + i) % (size_t)window.width;
      points[i] = (md_point){window.x + (double)column + 0.5, window.y + (double)row + 0.5};
    }
    status = mesh->mapping->bend(mesh->context, mesh->mapping, points, count);
    for (size_t i = 0; i < count && status == MD_OK; i++) {
      md_point p = points[i];
      out[first + i] = p.x >= 0 && p.x < mesh->input.width && p.y >= 0 && p.y < mesh->input.height &&
                       painted[(size_t)p.y * (size_t)mesh->input.width + (size_t)p.x];
    }
    if (status == MD_OK) status = md_poll(mesh->context);
  }
  md_free(points);
  return status;
}

// Where the map folds or tears, an outline's picture can have any number of pieces and holes. So the object
// is painted, warped as a mask is, and traced again.
static md_status trace_object(const md_mesh *mesh, const md_polygons *polygons, int object,
                              md_polygons_builder *builder) {
  double b[4];
  md_polygons_bounds(polygons, object, b);
  md_box box = md_box_read(MD_XYXY, b);
  md_view view =
      md_box_area(&box, false) > 0 ? md_mesh_view(mesh, md_box_ring(&box), (md_point){1, 0}) : (md_view){0};
  if (!view.shown) return MD_OK;
  md_size canvas = mesh->mapping->canvas;
  int left = MD_MAX((int)view.extent.low.x - 1, 0), top = MD_MAX((int)view.extent.low.y - 1, 0);
  md_rect window = {left, top, MD_MIN((int)view.extent.high.x + 2, canvas.width) - left,
                    MD_MIN((int)view.extent.high.y + 2, canvas.height) - top};
  size_t input_size = (size_t)mesh->input.height * (size_t)mesh->input.width;
  uint8_t *painted = md_alloc(mesh->context, input_size + (size_t)window.width * (size_t)window.height);
  if (!painted) return MD_ERROR_MEMORY;
  memset(painted, 0, input_size);
  int first = builder->vertices;
  md_status status = md_polygons_paint(mesh->context, polygons, object, 1, painted);
  if (status == MD_OK) status = warp_plane(mesh, painted, window, painted + input_size);
  if (status == MD_OK)
    status = md_trace_mask(painted + input_size, (md_size){window.height, window.width},
                           (md_rect){0, 0, window.width, window.height}, builder);
  for (int i = first; i < builder->vertices; i++)
    builder->points[i] = (md_point){builder->points[i].x + left, builder->points[i].y + top};
  md_free(painted);
  return status;
}

static md_status bend_object(const md_mesh *mesh, const md_polygons *polygons, int object, const track *t,
                             md_polygons_builder *builder) {
  int first = polygons->first_ring[object], end = polygons->first_ring[object + 1];
  bool joined = mesh->regular;
  for (int r = first; r < end && joined; r++)
    joined = can_be_joined(mesh, t->sightings + t->first[r], t->first[r + 1] - t->first[r]);
  md_polygons_add_object(builder);
  MD_TRY(builder->status);
  if (!joined) MD_TRY(trace_object(mesh, polygons, object, builder));
  for (int r = first; r < end && joined; r++)
    md_polygons_add_clipped(builder, (md_ring){t->points + t->first[r], t->first[r + 1] - t->first[r]},
                            mesh->mapping->canvas);
  md_polygons_note_origin(builder, polygons, object);
  return builder->status == MD_OK ? md_poll(mesh->context) : builder->status;
}

md_status md_bend_polygons(const md_mesh *mesh, const md_polygons *polygons, md_polygons_builder *builder) {
  track t = {0};
  md_status status = mesh->regular ? follow_rings(mesh, polygons, &t) : MD_OK;
  for (int object = 0; object < polygons->objects && status == MD_OK; object++)
    status = bend_object(mesh, polygons, object, &t, builder);
  close_track(&t);
  return status;
}
