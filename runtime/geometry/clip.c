#include "runtime/geometry/clip.h"

#include <math.h>
#include <stdlib.h>

// Pieces of less area, in pixels, are what rounding leaves of none.
#define SLIVER 1e-9
// The parts of a ring with more vertices stay joined, since comparing them takes quadratic time.
#define MOST_COMPARED 4096

// Where the ring crosses the cut. Gates come in the ring's order, so that 2k leads in and 2k + 1 out.
typedef struct gate {
  md_point at;
  int vertex;  // its neighbour inside
  int partner; // the gate at the other end of its stretch of the cut
  bool passed;
} gate;

typedef struct place {
  double along;
  int gate;
} place;

static void clip(md_polygons_builder *builder, md_ring ring, const md_half_plane *sides, int count);

static int find_gates(md_ring ring, md_half_plane side, int outside, gate *gates) {
  int count = 0;
  for (int step = 0; step < ring.count; step++) {
    int from = (outside + step) % ring.count, to = (from + 1) % ring.count;
    bool leaves = md_depth_in(side, ring.vertices[from]) > 0,
         enters = md_depth_in(side, ring.vertices[to]) > 0;
    if (leaves != enters)
      gates[count++] = (gate){md_crossing(side, ring.vertices[from], ring.vertices[to]), enters ? to : from};
  }
  return count;
}

static int compare_places(const void *first, const void *second) {
  const place *a = first, *b = second;
  return a->along < b->along ? -1 : a->along > b->along ? 1 : a->gate - b->gate;
}

// Along the cut, the stretches between gates are inside and outside by turns.
static void pair_gates(gate *gates, int count, md_half_plane side, place *places) {
  for (int i = 0; i < count; i++) places[i] = (place){side.a == 0 ? gates[i].at.x : gates[i].at.y, i};
  qsort(places, (size_t)count, sizeof *places, compare_places);
  for (int i = 0; i + 1 < count; i += 2) {
    // Of two gates in one spot, as on the slit to a hole, the one that keeps the ring's direction is meant.
    if (i + 2 < count && places[i].gate % 2 == places[i + 1].gate % 2 &&
        places[i + 2].along - places[i + 1].along < 1e-9) {
      place later = places[i + 2];
      places[i + 2] = places[i + 1];
      places[i + 1] = later;
    }
    gates[places[i].gate].partner = places[i + 1].gate;
    gates[places[i + 1].gate].partner = places[i].gate;
  }
}

// Follows the ring and the cut by turns until it is back at `start`. A ring that crosses itself can make it
// follow a stretch backwards.
static md_ring trace(md_ring ring, gate *gates, int start, md_point *out) {
  int count = 0;
  for (int in = start; !gates[in].passed; in = gates[in ^ 1].partner) {
    gates[in].passed = gates[in ^ 1].passed = true;
    out[count++] = gates[in].at;
    for (int v = gates[in].vertex;; v = (v + (in % 2 ? ring.count - 1 : 1)) % ring.count) {
      out[count++] = ring.vertices[v];
      if (v == gates[in ^ 1].vertex) break;
    }
    out[count++] = gates[in ^ 1].at;
  }
  return (md_ring){out, count};
}

static int trace_all(md_ring ring, gate *gates, int count, md_point *points, md_ring *pieces) {
  int parts = 0;
  for (int start = 0; start < count; start += 2)
    if (!gates[start].passed) {
      pieces[parts] = trace(ring, gates, start, points);
      points += pieces[parts++].count;
    }
  return parts;
}

static double turn(md_point a, md_point b, md_point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool edges_cross(md_ring first, md_ring second) {
  for (int i = 0, h = first.count - 1; i < first.count; h = i++)
    for (int k = 0, j = second.count - 1; k < second.count; j = k++) {
      md_point a = first.vertices[h], b = first.vertices[i], c = second.vertices[j], d = second.vertices[k];
      if (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0) return true;
    }
  return false;
}

// Where a ring that crosses itself overlaps, it has a hole, which separate rings would fill.
static bool may_overlap(const md_ring *pieces, int count, int vertices) {
  if (vertices > MOST_COMPARED) return true;
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (edges_cross(pieces[i], pieces[j])) return true;
  return false;
}

static void split(md_polygons_builder *builder, md_ring ring, int outside, const md_half_plane *sides,
                  int count) {
  size_t most = (size_t)ring.count;
  gate *gates = md_alloc(builder->context,
                         most * (sizeof(gate) + sizeof(place) + sizeof(md_ring) + 2 * sizeof(md_point)));
  if (!gates) {
    builder->status = MD_ERROR_MEMORY;
    return;
  }
  place *places = (place *)(gates + most);
  md_ring *pieces = (md_ring *)(places + most);
  md_point *points = (md_point *)(pieces + most);
  int found = find_gates(ring, sides[0], outside, gates);
  pair_gates(gates, found, sides[0], places);
  int parts = trace_all(ring, gates, found, points, pieces);
  if (parts > 1 && may_overlap(pieces, parts, ring.count)) {
    pieces[0] = (md_ring){points, md_ring_cut(ring, sides[0], points)};
    parts = 1;
  }
  for (int i = 0; i < parts; i++)
    if (fabs(md_ring_area(pieces[i])) > SLIVER) clip(builder, pieces[i], sides + 1, count - 1);
  md_free(gates);
}

static void clip(md_polygons_builder *builder, md_ring ring, const md_half_plane *sides, int count) {
  if (builder->status != MD_OK) return;
  for (; count > 0; sides++, count--)
    for (int i = 0; i < ring.count; i++)
      if (!(md_depth_in(sides[0], ring.vertices[i]) >= 0)) {
        split(builder, ring, i, sides, count);
        return;
      }
  md_polygons_add_ring(builder, (const double *)ring.vertices, (size_t)ring.count);
}

void md_polygons_add_clipped(md_polygons_builder *builder, md_ring ring, md_size canvas) {
  const md_half_plane sides[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, canvas.width}, {0, -1, canvas.height}};
  clip(builder, ring, sides, 4);
}
