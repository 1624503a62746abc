// Whether labels still lie on their picture, as far as the placements of the two tell.
#ifndef MD_GEOMETRY_ALIGNMENT_H
#define MD_GEOMETRY_ALIGNMENT_H

#include "runtime/core/placement.h"
#include "runtime/geometry/projection.h"

typedef enum md_alignment {
  MD_ALIGNED, // or the records cannot tell
  MD_LABELS_STAYED,
  MD_PICTURE_STAYED,
  MD_MOVED_APART,
} md_alignment;

// One tensor before and after some steps. Both records have the same origin.
typedef struct md_move {
  const md_placement *before;
  const md_placement *after;
} md_move;

// Positions are compared as shares of the height and width, so a mask may have another resolution than its
// picture. Labels that have a canvas must keep the picture's size too. Less than a pixel is no difference.
md_alignment md_compare_moves(md_move picture, md_move labels, bool has_canvas);

// Gives the matrix that takes positions before to positions after, if it tells all that has happened.
bool md_move_matrix(md_move move, md_projection *out);

// Whether two tensors of one origin show the same part of it in the same place.
bool md_placements_coincide(const md_placement *a, const md_placement *b);

#endif
