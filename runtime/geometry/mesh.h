// Follows labels through a bend: a warp that is known only backwards, by where each position of the result is
// read. Such a map need not have an inverse. It may leave parts of the input out, show others twice, fold,
// tear, or give NaN.
//
// So nothing is inverted. The result's canvas is cut into cells, smaller where the map curves, until the map
// is nearly linear on each. What the result shows of a label is then the sum of what the cells show of it.
// mesh_survey.c measures the map, mesh.c makes the cells, mesh_tears.c those along a tear, and mesh_search.c
// looks for labels in them.
#ifndef MD_GEOMETRY_MESH_H
#define MD_GEOMETRY_MESH_H

#include "runtime/core/numbers.h"
#include "runtime/geometry/mapping.h"

typedef struct md_bounds {
  md_point low, high;
} md_bounds;

static inline double md_squared_distance(md_point a, md_point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline double md_longer_side(md_bounds bounds) {
  return MD_MAX(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
}

// A node of a tree. Its parts are its quarters, or at a tear its pixels. Each leaf is two triangles, which
// meet on the diagonal from corner 0 to corner 2.
typedef struct md_cell {
  md_bounds place;     // in the result
  md_point sources[4]; // of its corners, clockwise from the top left
  md_bounds reach;     // around all that it shows of the input; inside out if that is nothing
  int first_part;
  int parts;     // 0 in a leaf
  bool is_pixel; // its sources come from its pixel's centre, and are truer than the map's
} md_cell;

// In typical pixels of the result: the source jumps where its step from one pixel to the next differs from
// the one before by more. A fold changes it by 2 at most.
#define MD_JUMP 2.5

// The `parts` of a cell that waits to be split.
#define MD_CELL_PENDING (-1)

typedef struct md_mesh {
  md_context *context;
  const md_mapping *mapping;
  md_size input;
  md_cell *cells; // the first is all of the canvas
  int count;
  double scale;  // the typical number of pixels of the input to one of the result
  double finest; // the longer side of the smallest cell
  bool mirrors;  // most of the result does
  bool regular;  // it neither folds nor tears
  md_jumps jumps;
  int tries; // the cells that were searched for a tear
  int tears; // those that had one
} md_mesh;

// Tells `scale` and `mirrors` from a few positions. Such a mesh has no cells, and needs no closing.
md_status md_mesh_survey(md_context *context, const md_mapping *mapping, md_size input, md_mesh *out);
// Gives a surveyed mesh its cells. It must be closed, also after a failure.
md_status md_mesh_build(md_mesh *mesh);
void md_mesh_close(md_mesh *mesh);
// For md_mesh_build: cuts into their pixels the pending cells of a range that a tear runs through, if their
// shorter side is at most `most_side`.
md_status md_mesh_cut_tears(md_mesh *mesh, int first, int end, double most_side);

static inline md_point md_cell_corner(const md_cell *cell, int corner) {
  return (md_point){corner == 1 || corner == 2 ? cell->place.high.x : cell->place.low.x,
                    corner >= 2 ? cell->place.high.y : cell->place.low.y};
}

// Where the result has a point of the input.
typedef struct md_sighting {
  md_point at; // off the canvas, beyond the nearest edge, if it is not shown
  bool shown;
  bool repeated; // it is shown elsewhere too: `at` is a copy that faces as most of the result does, if any is
  bool mirrored;
} md_sighting;

md_status md_mesh_locate(const md_mesh *mesh, md_ring points, md_sighting *out);

// All that the result shows of a region of the input.
typedef struct md_view {
  double share; // of the region's area
  bool shown;   // if not, the rest is meaningless
  bool mirrored;
  md_bounds extent; // x runs along the direction that was asked for, and y across it
  md_point axes[2]; // the directions that the input's x and y take there, on average
} md_view;

#define MD_MOST_VIEW_VERTICES 64

// `region` is convex, and `along` a unit vector.
md_view md_mesh_view(const md_mesh *mesh, md_ring region, md_point along);

#endif
