#include "runtime/geometry/mesh.h"

#include "runtime/core/numbers.h"

#include <math.h>

enum {
  // Cells are split without a test down to the first depth, and down to the second while they are larger
  // than TESTED_SIDE, so that the test does not step over a small bulge.
  LEAST_DEPTH = 2,
  MOST_UNTESTED_DEPTH = 5,
  TESTED_SIDE = 32,
  JUDGED_SIDE = 2,      // a cell that is no longer is split once more at most
  MOST_CELLS = 1 << 17, // only noise needs more
  MIDDLES = 5,          // the new positions of a split: on the top, right, bottom and left edges, and inside
};

// Off the middle, so that the corners do not fall in step with a ripple.
#define SPLIT 0.47
// The pixels of the result by which a cell may be off. Its four parts are kept, which are nearer still.
#define TOLERANCE 0.3
// Neighbouring pixels that are read this many typical pixels apart have a tear between them.
#define TEAR 12

static const md_bounds nothing = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static md_bounds joined(md_bounds a, md_bounds b) {
  return (md_bounds){{MD_MIN(a.low.x, b.low.x), MD_MIN(a.low.y, b.low.y)},
                     {MD_MAX(a.high.x, b.high.x), MD_MAX(a.high.y, b.high.y)}};
}

static md_bounds around(const md_point *points, int count) {
  md_bounds all = nothing;
  for (int i = 0; i < count; i++) all = joined(all, (md_bounds){points[i], points[i]});
  return all;
}

static int count_finite(const md_point *points, int count) {
  int finite = 0;
  for (int i = 0; i < count; i++) finite += isfinite(points[i].x + points[i].y);
  return finite;
}

static md_point between(md_point a, md_point b) {
  return (md_point){a.x + (b.x - a.x) * SPLIT, a.y + (b.y - a.y) * SPLIT};
}

static void find_middles(const md_point corners[4], md_point out[MIDDLES]) {
  out[0] = between(corners[0], corners[1]);
  out[1] = between(corners[1], corners[2]);
  out[2] = between(corners[3], corners[2]);
  out[3] = between(corners[0], corners[3]);
  out[4] = between(corners[0], corners[2]);
}

static bool is_off_input(const md_mesh *mesh, md_bounds reach, double margin) {
  return reach.high.x < -margin || reach.high.y < -margin || reach.low.x > mesh->input.width + margin ||
         reach.low.y > mesh->input.height + margin;
}

// What it takes for the map to be nearly linear on a cell.
typedef enum remedy { NO_SPLIT, ONE_SPLIT, MORE_SPLITS } remedy;

// Tells that from the true sources of its middles. A split leaves a quarter of a smooth map's miss.
static remedy judge(const md_mesh *mesh, const md_cell *cell, const md_point middles[MIDDLES]) {
  const md_point *corners = cell->sources;
  int finite = count_finite(corners, 4) + count_finite(middles, MIDDLES);
  if (finite < 4 + MIDDLES) return finite == 0 ? ONE_SPLIT : MORE_SPLITS;
  md_point linear[MIDDLES];
  find_middles(corners, linear);
  double miss = 0;
  for (int i = 0; i < MIDDLES; i++) miss = MD_MAX(miss, md_squared_distance(linear[i], middles[i]));
  md_bounds place = cell->place;
  double across = md_squared_distance(corners[0], corners[1]) / pow(place.high.x - place.low.x, 2),
         down = md_squared_distance(corners[0], corners[3]) / pow(place.high.y - place.low.y, 2);
  double allowed = TOLERANCE * TOLERANCE * MD_MIN(across, down) + 1e-6;
  if (miss <= allowed) return miss <= allowed / 16 ? NO_SPLIT : ONE_SPLIT;
  return is_off_input(mesh, joined(around(corners, 4), around(middles, MIDDLES)), sqrt(miss)) ? ONE_SPLIT
                                                                                              : MORE_SPLITS;
}

// Its reach is set once the mesh is complete. Clearing it here would take a third of the time.
static void start_cell(md_cell *cell, md_bounds place, const md_point sources[4], int parts) {
  cell->place = place;
  for (int i = 0; i < 4; i++) cell->sources[i] = sources[i];
  cell->parts = parts;
  cell->is_pixel = false;
}

static void split(md_mesh *mesh, md_cell *cell, const md_point m[MIDDLES], int depth) {
  double side = md_longer_side(cell->place);
  bool untested =
      depth < LEAST_DEPTH || (depth < MOST_UNTESTED_DEPTH && side > TESTED_SIDE) ||
      (side > JUDGED_SIDE / SPLIT && md_jumps_within(&mesh->jumps, cell->place.low, cell->place.high));
  remedy needed = untested ? MORE_SPLITS : side > JUDGED_SIDE ? judge(mesh, cell, m) : ONE_SPLIT;
  if (needed == NO_SPLIT) {
    cell->parts = 0;
    return;
  }
  int next = needed == MORE_SPLITS ? MD_CELL_PENDING : 0;
  const md_point *c = cell->sources, low = cell->place.low, high = cell->place.high, at = between(low, high);
  md_cell *parts = mesh->cells + mesh->count;
  start_cell(&parts[0], (md_bounds){low, at}, (md_point[]){c[0], m[0], m[4], m[3]}, next);
  start_cell(&parts[1], (md_bounds){{at.x, low.y}, {high.x, at.y}}, (md_point[]){m[0], c[1], m[1], m[4]},
             next);
  start_cell(&parts[2], (md_bounds){at, high}, (md_point[]){m[4], m[1], c[2], m[2]}, next);
  start_cell(&parts[3], (md_bounds){{low.x, at.y}, {at.x, high.y}}, (md_point[]){m[3], m[4], m[2], c[3]},
             next);
  cell->first_part = mesh->count;
  cell->parts = 4;
  mesh->count += 4;
}

// Splits the `pending` cells among those from `first` on, with one call of the map.
static md_status split_level(md_mesh *mesh, int first, int pending, int depth) {
  md_cell *cells =
      md_grow(mesh->context, mesh->cells, (size_t)mesh->count + 4 * (size_t)pending, sizeof *cells);
  if (!cells) return MD_ERROR_MEMORY;
  mesh->cells = cells;
  md_point *middles = md_alloc(mesh->context, (size_t)pending * MIDDLES * sizeof *middles), *next = middles;
  if (!middles) return MD_ERROR_MEMORY;
  int end = mesh->count;
  for (int i = first; i < end; i++) {
    if (cells[i].parts != MD_CELL_PENDING) continue;
    md_point corners[4];
    for (int corner = 0; corner < 4; corner++) corners[corner] = md_cell_corner(&cells[i], corner);
    find_middles(corners, next);
    next += MIDDLES;
  }
  md_status status = mesh->mapping->bend(mesh->context, mesh->mapping, middles, (size_t)pending * MIDDLES);
  next = middles;
  for (int i = first; i < end && status == MD_OK; i++) {
    if (cells[i].parts != MD_CELL_PENDING) continue;
    split(mesh, &cells[i], next, depth);
    next += MIDDLES;
  }
  md_free(middles);
  return status == MD_OK ? md_poll(mesh->context) : status;
}

// A cell across a tear that was not cut, such as a horizon, shows none of what lies between its corners'
// sources.
static md_bounds reach_of_leaf(md_mesh *mesh, const md_cell *cell) {
  const md_point *p = cell->sources;
  md_bounds reach = around(p, 4);
  if (count_finite(p, 4) < 4 ||
      (md_longer_side(cell->place) <= JUDGED_SIDE && md_longer_side(reach) > TEAR * mesh->scale)) {
    mesh->regular = false;
    return nothing;
  }
  double area = md_ring_area((md_ring){p, 4});
  if ((mesh->mirrors ? area >= 0 : area <= 0) && !is_off_input(mesh, reach, 0)) mesh->regular = false;
  return reach;
}

md_status md_mesh_build(md_mesh *mesh) {
  md_size canvas = mesh->mapping->canvas;
  md_cell *root = mesh->cells = md_grow(mesh->context, NULL, 1, sizeof *root);
  if (!root) return MD_ERROR_MEMORY;
  *root = (md_cell){{{0, 0}, {canvas.width, canvas.height}}, .parts = MD_CELL_PENDING};
  mesh->count = 1;
  mesh->finest = md_longer_side(root->place);
  for (int corner = 0; corner < 4; corner++) root->sources[corner] = md_cell_corner(root, corner);
  MD_TRY(mesh->mapping->bend(mesh->context, mesh->mapping, root->sources, 4));
  mesh->jumps = (md_jumps){canvas, MD_JUMP * mesh->scale / sqrt(2)}; // x and y are scanned apart
  if (mesh->mapping->find_jumps)
    MD_TRY(mesh->mapping->find_jumps(mesh->context, mesh->mapping, &mesh->jumps));

  for (int depth = 0, first = 0;; depth++) {
    MD_TRY(md_mesh_cut_tears(mesh, first, mesh->count, JUDGED_SIDE / SPLIT));
    int pending = 0, end = mesh->count;
    for (int i = first; i < end; i++) pending += mesh->cells[i].parts == MD_CELL_PENDING;
    if (pending == 0) break;
    if (end + 4 * pending > MOST_CELLS) {
      MD_TRY(md_mesh_cut_tears(mesh, first, end, INFINITY));
      break;
    }
    MD_TRY(split_level(mesh, first, pending, depth));
    first = end;
  }
  for (int i = mesh->count - 1; i >= 0; i--) { // parts come after their cell
    md_cell *cell = &mesh->cells[i];
    if (cell->parts == MD_CELL_PENDING) cell->parts = 0;
    mesh->finest = MD_MIN(mesh->finest, md_longer_side(cell->place));
    cell->reach = cell->parts ? nothing : reach_of_leaf(mesh, cell);
    for (int part = 0; part < cell->parts; part++)
      cell->reach = joined(cell->reach, mesh->cells[cell->first_part + part].reach);
  }
  return MD_OK;
}

void md_mesh_close(md_mesh *mesh) {
  md_free(mesh->cells);
  md_free(mesh->jumps.marks);
  mesh->cells = NULL;
  mesh->jumps.marks = NULL;
}
