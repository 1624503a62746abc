// How each row of a batch lies on the picture that it was made from.
#ifndef MD_LOADER_GEOMETRY_H
#define MD_LOADER_GEOMETRY_H

#include "runtime/sample/fields.h"

typedef struct md_row_geometry {
  md_size size; // of its first picture, before any padding; 0 x 0 if it has none
  md_size source;
  double matrix[3][3];
  const char *lost_in; // these two are constants, and say why there is no way back; or NULL
  const char *lost_because;
} md_row_geometry;

// `origin` and `source` are those of the sample's own picture.
md_row_geometry md_row_geometry_of(const md_fields *results, uint64_t origin, md_size source);
// Fills `table`, which is nil, with the tensors `sizes`, `source_sizes` and `matrices`, and with `lost`: a
// clause under the number, from 1, of each row that has no way back. The matrix of such a row is NaN.
md_status md_describe_geometry(md_context *context, const md_row_geometry *rows, int count, md_value *table);

#endif
