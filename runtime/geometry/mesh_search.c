#include "runtime/core/numbers.h"
#include "runtime/geometry/mesh.h"
#include "runtime/geometry/point_list.h"

#include <math.h>

// Distances in pixels of the result.
#define CRACK 0.5    // cells of unequal size do not quite meet in the input
#define ON_EDGE 0.01 // a point this near the canvas has left it only by rounding
#define NEAR_ENOUGH 1e-4
#define GRAIN 0x1p-20
#define LEAN 1e-3 // at a tear, a point on the border of two pixels goes with the one to its right or below it

enum { MOST_CORRECTIONS = 6 };

static md_point minus(md_point a, md_point b) { return (md_point){a.x - b.x, a.y - b.y}; }
static double length(md_point p) { return sqrt(p.x * p.x + p.y * p.y); }

static md_point moved(md_point from, md_point direction, double times) {
  return (md_point){from.x + direction.x * times, from.y + direction.y * times};
}

static md_point nearest_within(md_point p, md_bounds bounds) {
  return (md_point){MD_CLAMP(p.x, bounds.low.x, bounds.high.x), MD_CLAMP(p.y, bounds.low.y, bounds.high.y)};
}

static bool meet(md_bounds a, md_bounds b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y;
}

// Half of a cell, as the linear map from the result to the input that it is.
typedef struct triangle {
  md_point origin, source; // the cell's first corner, in the result and in the input
  md_point across, down;   // how far the source moves for a pixel to the right, and for one down
  double stretch;          // the area of the input in a pixel; negative where it mirrors
} triangle;

static triangle half_of(const md_cell *cell, bool lower) {
  const md_point *p = cell->sources;
  md_point sides = minus(cell->place.high, cell->place.low), zero = {0, 0};
  md_point across = moved(zero, lower ? minus(p[2], p[3]) : minus(p[1], p[0]), 1 / sides.x),
           down = moved(zero, lower ? minus(p[3], p[0]) : minus(p[2], p[1]), 1 / sides.y);
  return (triangle){cell->place.low, p[0], across, down, across.x * down.y - across.y * down.x};
}

// The step in the result that makes a step in the input. Not finite if the triangle has no stretch.
static md_point step_for(const triangle *t, md_point step) {
  return (md_point){(step.x * t->down.y - step.y * t->down.x) / t->stretch,
                    (step.y * t->across.x - step.x * t->across.y) / t->stretch};
}

// ---- Points

typedef struct search {
  md_point wanted;
  md_point home; // where it would be after a plain resize; of several copies the nearest is taken
  double cost;   // of the best place so far, or infinite
  bool inside;   // that place is in its triangle, and not in a crack beside it
  bool is_final; // the map cannot correct it
  triangle half;
  md_sighting found;
  double miss; // how far from `wanted` the map says that place is read
} search;

static void try_half(const md_mesh *mesh, const md_cell *cell, bool lower, search *s) {
  triangle half = half_of(cell, lower);
  md_point offset = step_for(&half, minus(s->wanted, half.source)), at = moved(half.origin, offset, 1);
  if (mesh->tears) offset = moved(offset, step_for(&half, (md_point){1, 1}), LEAN);
  md_point sides = minus(cell->place.high, cell->place.low), leaning = moved(half.origin, offset, 1);
  double past_diagonal = (offset.y * sides.x - offset.x * sides.y) / length(sides) * (lower ? -1 : 1);
  double outside = MD_MAX(length(minus(leaning, nearest_within(leaning, cell->place))), past_diagonal);
  if (!isfinite(at.x + at.y) || outside > CRACK) return;
  bool inside = outside < 1e-9, mirrored = half.stretch < 0;
  s->found.repeated |= inside && s->inside && length(minus(at, s->found.at)) > 2 * CRACK;
  double cost =
      (inside ? 0 : 1e9 + 1e7 * outside) + (mirrored == mesh->mirrors ? 0 : 1e8) + length(minus(at, s->home));
  if (cost >= s->cost) return;
  *s = (search){
      s->wanted, s->home, cost, inside, cell->is_pixel, half, {at, true, s->found.repeated, mirrored},
      INFINITY};
}

static void search_cell(const md_mesh *mesh, const md_cell *cell, md_bounds near, search *s) {
  if (!meet(cell->reach, near)) return;
  if (cell->parts)
    for (int part = 0; part < cell->parts; part++)
      search_cell(mesh, &mesh->cells[cell->first_part + part], near, s);
  else
    for (int lower = 0; lower < 2; lower++) try_half(mesh, cell, lower, s);
}

// The cells around a tear reach to both its sides, so the tree would lead each point to all of them. Instead
// each leaf looks for its points.
static md_status search_leaves(const md_mesh *mesh, search *searches, int count) {
  md_point_list all = {md_alloc(mesh->context, (size_t)count * sizeof *all.points)};
  if (!all.points) return MD_ERROR_MEMORY;
  for (int i = 0; i < count; i++)
    if (isfinite(searches[i].wanted.y)) all.points[all.count++] = (md_listed_point){searches[i].wanted, i};
  md_point_list_sort(all);
  double slack = CRACK * mesh->scale;
  MD_EACH(md_cell, cell, mesh->cells, mesh->count) {
    if (cell->parts) continue;
    md_point_list near = md_points_between(all, cell->reach.low.y - slack, cell->reach.high.y + slack);
    MD_EACH(md_listed_point, p, near.points, near.count) {
      if (p->at.x < cell->reach.low.x - slack || p->at.x > cell->reach.high.x + slack) continue;
      for (int lower = 0; lower < 2; lower++) try_half(mesh, cell, lower, &searches[p->index]);
    }
  }
  md_free(all.points);
  return md_poll(mesh->context);
}

// Corrects the places against the map itself, by Newton's method with the triangles' slopes.
static md_status correct(const md_mesh *mesh, search *searches, int count) {
  md_point *tried = md_alloc(mesh->context, 2 * (size_t)count * sizeof *tried);
  if (!tried) return MD_ERROR_MEMORY;
  md_point *sources = tried + count;
  for (int i = 0; i < count; i++) tried[i] = searches[i].found.at;
  md_status status = MD_OK;
  bool improving = true;
  for (int round = 0; round < MOST_CORRECTIONS && improving && status == MD_OK; round++) {
    for (int i = 0; i < count; i++) sources[i] = tried[i];
    status = mesh->mapping->bend(mesh->context, mesh->mapping, sources, (size_t)count);
    improving = false;
    for (int i = 0; i < count && status == MD_OK; i++) {
      search *s = &searches[i];
      md_point miss = minus(s->wanted, sources[i]);
      if (!s->found.shown || s->is_final || !(length(miss) < s->miss)) continue;
      s->miss = length(miss);
      s->found.at = tried[i];
      md_point step = step_for(&s->half, miss);
      if (length(step) < NEAR_ENOUGH) continue;
      tried[i] = moved(tried[i], step, MD_MIN(1, 2 / length(step)));
      improving = true;
    }
  }
  md_free(tried);
  return status;
}

// The spot on the edge of the result whose source is nearest to a point.
typedef struct exit_spot {
  double distance;
  md_point at, source;
  const md_cell *cell;
  int side; // top, right, bottom or left
} exit_spot;

static void search_edge(const md_mesh *mesh, const md_cell *cell, int side, md_point wanted,
                        exit_spot *best) {
  if (cell->reach.low.x > cell->reach.high.x) return;
  if (length(minus(wanted, nearest_within(wanted, cell->reach))) >= best->distance) return;
  int next = (side + 1) % 4;
  for (int i = 0; i < cell->parts; i++) {
    const md_cell *part = &mesh->cells[cell->first_part + i];
    md_point inset = minus(md_cell_corner(part, side), md_cell_corner(cell, side));
    if ((side % 2 ? inset.x : inset.y) == 0) search_edge(mesh, part, side, wanted, best);
  }
  if (cell->parts) return;
  md_point from = cell->sources[side], edge = minus(cell->sources[next], from), to = minus(wanted, from);
  double share = fmin(fmax((to.x * edge.x + to.y * edge.y) / (edge.x * edge.x + edge.y * edge.y), 0), 1);
  md_point source = moved(from, edge, share), corner = md_cell_corner(cell, side);
  double distance = length(minus(wanted, source));
  if (distance < best->distance)
    *best = (exit_spot){distance, moved(corner, minus(md_cell_corner(cell, next), corner), share), source,
                        cell, side};
}

// The map is carried on straight past the edge. Where it is about to fold, that would lead far away or back
// onto the canvas, so there the point goes straight out.
static md_point place_hidden(const md_mesh *mesh, md_point wanted) {
  static const md_point outwards[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
  exit_spot spot = {INFINITY};
  for (int side = 0; side < 4; side++) search_edge(mesh, mesh->cells, side, wanted, &spot);
  if (!spot.cell) return (md_point){-1, -1};
  triangle half = half_of(spot.cell, spot.side >= 2);
  md_point step = step_for(&half, minus(wanted, spot.source)), at = moved(spot.at, step, 1);
  double plain = spot.distance / mesh->scale;
  if (length(step) <= 4 * plain && length(minus(at, nearest_within(at, mesh->cells->place))) > ON_EDGE)
    return at;
  return moved(spot.at, outwards[spot.side], MD_MAX(plain, CRACK));
}

static md_sighting conclude(const md_mesh *mesh, const search *s) {
  md_sighting found = s->found;
  if (!found.shown) {
    bool is_point = isfinite(s->wanted.x + s->wanted.y);
    return (md_sighting){is_point ? place_hidden(mesh, s->wanted) : s->wanted, .mirrored = mesh->mirrors};
  }
  // Pieces mostly move by whole pixels, and rounding must not take a point from a pixel's border into the
  // last.
  if (mesh->tears)
    found.at = (md_point){round(found.at.x / GRAIN) * GRAIN, round(found.at.y / GRAIN) * GRAIN};
  md_point on_canvas = nearest_within(found.at, mesh->cells->place);
  found.shown = length(minus(found.at, on_canvas)) <= ON_EDGE;
  if (found.shown) found.at = on_canvas;
  return found;
}

static md_status locate_some(const md_mesh *mesh, md_ring points, search *searches, md_sighting *out) {
  md_size canvas = mesh->mapping->canvas;
  for (int i = 0; i < points.count; i++) {
    md_point p = points.vertices[i], slack = {CRACK * mesh->scale, CRACK * mesh->scale};
    md_point home = {p.x * canvas.width / MD_MAX(mesh->input.width, 1),
                     p.y * canvas.height / MD_MAX(mesh->input.height, 1)};
    searches[i] = (search){p, home, INFINITY};
    if (!mesh->tears)
      search_cell(mesh, mesh->cells, (md_bounds){minus(p, slack), moved(p, slack, 1)}, &searches[i]);
    if (i % 64 == 63) MD_TRY(md_poll(mesh->context));
  }
  if (mesh->tears) MD_TRY(search_leaves(mesh, searches, points.count));
  MD_TRY(correct(mesh, searches, points.count));
  for (int i = 0; i < points.count; i++) out[i] = conclude(mesh, &searches[i]);
  return MD_OK;
}

md_status md_mesh_locate(const md_mesh *mesh, md_ring points, md_sighting *out) {
  enum { AT_ONCE = 4096 };
  search *searches = md_alloc(mesh->context, (size_t)MD_MIN(points.count, AT_ONCE) * sizeof *searches);
  md_status status = searches ? MD_OK : MD_ERROR_MEMORY;
  for (int first = 0; first < points.count && status == MD_OK; first += AT_ONCE) {
    md_ring some = {points.vertices + first, MD_MIN(points.count - first, AT_ONCE)};
    status = locate_some(mesh, some, searches, out + first);
  }
  md_free(searches);
  return status;
}

// ---- Regions

typedef struct viewer {
  md_half_plane sides[MD_MOST_VIEW_VERTICES];
  int count;
  md_bounds bounds;
  md_point along;
  md_view view;
  double areas[2];     // of the input, that are shown as they are and mirrored
  md_point axes[2][2]; // the same for the view's axes, weighted by area
  bool at_edge;        // of the result
} viewer;

// The part of a triangle that shows the region, in pixels from the triangle's origin. Each cut of a convex
// ring adds one vertex at most.
static md_ring shown_part(const viewer *v, const triangle *t, md_ring ring,
                          md_point room[2][2 * MD_MOST_VIEW_VERTICES]) {
  for (int i = 0, cuts = 0; i < v->count && ring.count > 0; i++) {
    md_half_plane side = v->sides[i];
    side = (md_half_plane){side.a * t->across.x + side.b * t->across.y,
                           side.a * t->down.x + side.b * t->down.y, md_depth_in(side, t->source)};
    bool is_within = true;
    for (int k = 0; k < ring.count; k++) is_within &= md_depth_in(side, ring.vertices[k]) >= 0;
    if (is_within) continue;
    if (ring.count > MD_MOST_VIEW_VERTICES + 3) break; // rounding has added vertices to a sliver
    md_point *cut = room[cuts++ % 2];
    ring = (md_ring){cut, md_ring_cut(ring, side, cut)};
  }
  return ring;
}

static void view_half(const md_mesh *mesh, const md_cell *cell, bool lower, bool is_within, viewer *v) {
  triangle half = half_of(cell, lower);
  md_point room[2][2 * MD_MOST_VIEW_VERTICES], sides = minus(cell->place.high, cell->place.low);
  md_point corners[] = {{0, 0}, lower ? (md_point){0, sides.y} : (md_point){sides.x, 0}, sides};
  md_ring part = is_within ? (md_ring){corners, 3} : shown_part(v, &half, (md_ring){corners, 3}, room);
  double area = is_within ? sides.x * sides.y / 2 : fabs(md_ring_area(part));
  if (!(area > 1e-12)) return;
  md_bounds *extent = &v->view.extent, canvas = mesh->cells->place;
  for (int i = 0; i < part.count; i++) {
    md_point p = moved(half.origin, part.vertices[i], 1);
    v->at_edge |= MD_MIN(MD_MIN(p.x, p.y), MD_MIN(canvas.high.x - p.x, canvas.high.y - p.y)) < ON_EDGE;
    p = (md_point){p.x * v->along.x + p.y * v->along.y, p.y * v->along.x - p.x * v->along.y};
    *extent = (md_bounds){{MD_MIN(extent->low.x, p.x), MD_MIN(extent->low.y, p.y)},
                          {MD_MAX(extent->high.x, p.x), MD_MAX(extent->high.y, p.y)}};
  }
  bool mirrored = half.stretch < 0;
  double weight = mirrored ? -area : area;
  v->view.shown = true;
  v->areas[mirrored] += weight * half.stretch;
  v->axes[mirrored][0] = moved(v->axes[mirrored][0], (md_point){half.down.y, -half.across.y}, weight);
  v->axes[mirrored][1] = moved(v->axes[mirrored][1], (md_point){-half.down.x, half.across.x}, weight);
}

static bool holds(const viewer *v, md_bounds reach) {
  for (int i = 0; i < v->count; i++) {
    md_half_plane side = v->sides[i];
    md_point outermost = {side.a > 0 ? reach.low.x : reach.high.x, side.b > 0 ? reach.low.y : reach.high.y};
    if (!(md_depth_in(side, outermost) >= 0)) return false;
  }
  return true;
}

// `is_within` says that the region is known to hold all that the cell shows, which then needs no cutting.
static void view_cell(const md_mesh *mesh, const md_cell *cell, bool is_within, viewer *v) {
  if (!meet(cell->reach, v->bounds)) return;
  is_within = is_within || holds(v, cell->reach);
  if (cell->parts)
    for (int part = 0; part < cell->parts; part++)
      view_cell(mesh, &mesh->cells[cell->first_part + part], is_within, v);
  else
    for (int lower = 0; lower < 2; lower++) view_half(mesh, cell, lower, is_within, v);
}

md_view md_mesh_view(const md_mesh *mesh, md_ring region, md_point along) {
  double area = md_ring_area(region), turn = area < 0 ? -1 : 1, box[4];
  md_ring_bounds(region, box);
  viewer v = {.count = region.count,
              {{box[0], box[1]}, {box[2], box[3]}},
              along,
              .view.extent = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}}};
  for (int i = 0; i < region.count; i++) {
    md_point from = region.vertices[i], to = region.vertices[(i + 1) % region.count];
    double a = turn * (from.y - to.y), b = turn * (to.x - from.x);
    v.sides[i] = (md_half_plane){a, b, -a * from.x - b * from.y};
  }
  view_cell(mesh, mesh->cells, false, &v);

  // A fold shows a stretch once each way, which must not count as a mirror, or as twice the area.
  bool against = v.areas[!mesh->mirrors] > 2 * v.areas[mesh->mirrors];
  v.view.mirrored = mesh->mirrors != against;
  double seen = MD_MAX(v.areas[0], v.areas[1]);
  bool whole = (v.view.shown && mesh->regular && !v.at_edge) || seen > 0.995 * fabs(area);
  v.view.share = whole ? 1 : seen / fabs(area);
  for (int i = 0; i < 2; i++) v.view.axes[i] = v.axes[v.view.mirrored][i];
  return v.view;
}
