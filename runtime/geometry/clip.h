// Cutting rings of any shape to a canvas.
#ifndef MD_GEOMETRY_CLIP_H
#define MD_GEOMETRY_CLIP_H

#include "runtime/geometry/polygons.h"

// Gives the builder's last object the part of `ring` that is on the canvas. Where the ring falls into pieces,
// each becomes a ring of its own: an edge that joined them along the border would stretch the object's box,
// and show as a line once the picture has moved on.
void md_polygons_add_clipped(md_polygons_builder *builder, md_ring ring, md_size canvas);

#endif
