// Where a tensor stands: the mapping from the picture that it came from to its own pixels or canvas. Every
// tensor has this record, pixels and labels alike. geometry/follow.h says how results inherit it, and
// geometry/alignment.h compares a picture's with its labels'.
#ifndef MD_CORE_PLACEMENT_H
#define MD_CORE_PLACEMENT_H

#include "runtime/core/meta.h"

// Counts what was done to a tensor that may have moved it in ways that its mapping does not show. The counts
// only grow, so two records of one tensor tell what happened between them.
typedef struct md_doubts {
  uint32_t writes;   // in place
  uint32_t patches;  // parts of it may lie elsewhere than the mapping says
  uint32_t mixtures; // it holds the same picture in two places
  uint32_t excuses;  // md.on_purpose
} md_doubts;

typedef struct md_placement {
  uint64_t origin;     // tells the sources apart; 0 if nothing is known, and then the rest is unused
  md_size source;      // the size there
  md_size size;        // the size now
  double matrix[3][3]; // takes (x, y, 1) of the source to here, projectively
  uint64_t bends;      // the sum of a digest of each move that no matrix describes
  md_doubts doubts;
  // The first operation after which the matrix cannot take points back to the source, and what it does, as in
  // "elastic" and "bends the picture". Both are constants, or NULL.
  const char *lost_in;
  const char *lost_because;
  uint32_t losses; // counts that operation and all later ones like it
  // The dimensions of the rows and the columns, counted from the end: -2 and -1 in a picture. The rows come
  // first. They are equal where the two are flattened into one, and 0 for coordinates.
  int row_dim;
  int column_dim;
} md_placement;

static inline bool md_same_size(md_size a, md_size b) { return a.height == b.height && a.width == b.width; }
static inline bool md_places_pixels(const md_placement *placement) { return placement->row_dim != 0; }

#endif
