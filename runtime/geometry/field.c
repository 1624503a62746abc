#include "runtime/geometry/field.h"

double md_plane_at(const md_plane *plane, md_point position) {
  return plane->dtype == MD_FLOAT32 ? md_plane_at_as(plane, MD_FLOAT32, position)
                                    : md_plane_at_as(plane, plane->dtype, position);
}
