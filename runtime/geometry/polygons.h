// Polygons: for each object, any number of closed rings whose union it is. The tensor holds the vertices of
// all rings, V x 2, and its meta.detail says where each object and ring starts.
#ifndef MD_GEOMETRY_POLYGONS_H
#define MD_GEOMETRY_POLYGONS_H

#include "runtime/core/tensor.h"
#include "runtime/geometry/extent.h"
#include "runtime/geometry/ring.h"

// Polygons opened for reading:
//
//   for (int r = p.first_ring[object]; r < p.first_ring[object + 1]; r++) use(md_polygons_ring(&p, r));
typedef struct md_polygons {
  int objects;
  int rings;
  const int32_t *first_ring;   // of each object, and then `rings`
  const int32_t *first_vertex; // of each ring, and then V
  const int32_t *cut_away;     // of each object: 1 if it had rings and has left the canvas
  const md_point *vertices;
  md_tensor held;
} md_polygons;

// Leaves `out` closed when it fails. Closing it twice is fine.
md_status md_polygons_open(md_context *context, const md_tensor *tensor, md_polygons *out);
void md_polygons_close(md_polygons *polygons);

static inline md_ring md_polygons_ring(const md_polygons *polygons, int ring) {
  const int32_t *first = polygons->first_vertex + ring;
  return (md_ring){polygons->vertices + first[0], first[1] - first[0]};
}

// The vertices of all rings of an object.
static inline md_ring md_polygons_vertices(const md_polygons *polygons, int object) {
  int first = polygons->first_vertex[polygons->first_ring[object]];
  return (md_ring){polygons->vertices + first,
                   polygons->first_vertex[polygons->first_ring[object + 1]] - first};
}

// Of a tensor of the type MD_POLYGONS.
int md_polygons_count(const md_tensor *tensor);

// Fills all of `out` but `vertices` and `held`, and needs no closing. The tensor is of the type MD_POLYGONS.
void md_polygons_read_index(const md_tensor *tensor, md_polygons *out);

// Starts as {context}. The first failure is kept in `status`, later calls do nothing, and md_polygons_finish
// reports it, so that only the last call needs checking.
typedef struct md_polygons_builder {
  md_context *context;
  md_status status;
  int objects, rings, vertices;
  int32_t *first_ring, *first_vertex, *cut_away;
  md_point *points;
} md_polygons_builder;

// Begins an object. It may stay without rings.
void md_polygons_add_object(md_polygons_builder *builder);
// Gives the last object a ring of `count` vertices, from x0, y0, x1, y1 ... An empty ring is left out.
void md_polygons_add_ring(md_polygons_builder *builder, const double *coordinates, size_t count);
// Notes that the last object stands for one of `source`, which it may have lost all rings of.
void md_polygons_note_origin(md_polygons_builder *builder, const md_polygons *source, int object);
// Begins an object with the rings of one of `source`.
void md_polygons_copy_object(md_polygons_builder *builder, const md_polygons *source, int object);
// Releases the builder, also when it fails. Use MD_FLOAT64 for annotations: float32 moves a vertex such as
// 123.3 across one of the rasteriser's rounding points.
md_status md_polygons_finish(md_polygons_builder *builder, md_dtype dtype, md_size canvas, md_tensor *out);
// Abandons the work.
void md_polygons_discard(md_polygons_builder *builder);

// The objects at `count` positions, which count from 0 and may repeat.
md_status md_polygons_select(md_context *context, const md_tensor *tensor, const int64_t *objects,
                             int64_t count, md_tensor *out);
// At least one part, all on the same canvas. The result has the first one's dtype.
md_status md_polygons_concat(md_context *context, const md_tensor *const *parts, int count, md_tensor *out);

// The sum of the areas of an object's rings.
double md_polygons_area(const md_polygons *polygons, int object);
// The XYXY box around an object; all 0 if it has no vertices.
void md_polygons_bounds(const md_polygons *polygons, int object, double box[4]);

// Sets an object's pixels to `value` in a dense plane of the canvas's size, and leaves the others alone.
// They are the pixels that pycocotools gives it.
md_status md_polygons_paint(md_context *context, const md_polygons *polygons, int object, uint8_t value,
                            uint8_t *plane);
// A rectangle of the canvas, which may be empty, that holds all those pixels.
md_rect md_polygons_extent(const md_polygons *polygons, int object);

#endif
