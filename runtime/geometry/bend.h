// Labels under a bend: each becomes what the result shows of it.
#ifndef MD_GEOMETRY_BEND_H
#define MD_GEOMETRY_BEND_H

#include "runtime/geometry/box.h"
#include "runtime/geometry/mesh.h"
#include "runtime/geometry/polygons.h"

md_status md_bend_points(const md_mesh *mesh, md_ring points, md_sighting *out);

// The box encloses every copy of its pixels, and notes in its history the share that is not shown. If none is
// shown, it becomes empty. A box that is not to be clamped reaches off the canvas instead.
md_status md_bend_box(const md_mesh *mesh, const md_meta *meta, md_box *box);

// Gives the builder an object for each of `polygons`.
md_status md_bend_polygons(const md_mesh *mesh, const md_polygons *polygons, md_polygons_builder *builder);

#endif
