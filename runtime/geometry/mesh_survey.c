#include "runtime/geometry/mesh.h"

#include <math.h>
#include <stdlib.h>

enum { SURVEY_SIDE = 8, SURVEYED = SURVEY_SIDE * SURVEY_SIDE, PROBE = 3 * 3 };

static int compare_numbers(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

// Of a quadrilateral in a grid with rows of `stride` points.
static double area_from(const md_point *corner, int stride) {
  return md_ring_area((md_ring){(md_point[]){corner[0], corner[1], corner[stride + 1], corner[stride]}, 4});
}

// The area of the input in a pixel, from 3 x 3 neighbouring pixels. NaN unless the map is linear on them.
static double local_stretch(const md_point p[PROBE]) {
  double step = MD_MIN(md_squared_distance(p[0], p[1]), md_squared_distance(p[0], p[3]));
  for (int i = 0; i < PROBE; i++) {
    int column = i % 3, row = i / 3;
    md_point linear = {p[0].x + (p[1].x - p[0].x) * column + (p[3].x - p[0].x) * row,
                       p[0].y + (p[1].y - p[0].y) * column + (p[3].y - p[0].y) * row};
    if (!(md_squared_distance(linear, p[i]) < 1e-4 * step)) return NAN;
  }
  return area_from(p, 3);
}

// Gives `scale` and `mirrors` by the median of the stretches, and returns how many of them told something.
static int weigh_stretches(md_mesh *mesh, double stretches[SURVEYED]) {
  int count = 0, mirrored = 0;
  for (int i = 0; i < SURVEYED; i++) {
    double stretch = stretches[i];
    if (!isfinite(stretch) || stretch == 0) continue;
    stretches[count++] = fabs(stretch);
    mirrored += stretch < 0;
  }
  qsort(stretches, (size_t)count, sizeof *stretches, compare_numbers);
  mesh->mirrors = 2 * mirrored > count;
  mesh->scale = count > 0 ? sqrt(stretches[count / 2]) : 1;
  return count;
}

// Corrects a survey whose squares lay across tears, by single pixels. Under noise those tell nothing.
static md_status survey_pixels(md_mesh *mesh, md_point step) {
  md_point probes[SURVEYED * PROBE], *next = probes;
  for (int i = 0; i < SURVEYED; i++) {
    int column = i % SURVEY_SIDE, row = i / SURVEY_SIDE;
    // Each at another place in its square, so that they do not all meet the seams of a grid.
    double left = floor((column + (row + 0.5) / SURVEY_SIDE) * step.x),
           top = floor((row + (column + 0.5) / SURVEY_SIDE) * step.y);
    for (int y = -1; y <= 1; y++)
      for (int x = -1; x <= 1; x++) *next++ = (md_point){left + x + 0.5, top + y + 0.5};
  }
  MD_TRY(mesh->mapping->bend(mesh->context, mesh->mapping, probes, sizeof probes / sizeof *probes));
  double stretches[SURVEYED];
  for (size_t i = 0; i < SURVEYED; i++) stretches[i] = local_stretch(&probes[i * PROBE]);
  md_mesh corrected = *mesh;
  if (weigh_stretches(&corrected, stretches) >= SURVEYED / 8) *mesh = corrected;
  return MD_OK;
}

md_status md_mesh_survey(md_context *context, const md_mapping *mapping, md_size input, md_mesh *out) {
  enum { ROW = SURVEY_SIDE + 1 };
  md_point grid[ROW * ROW],
      step = {mapping->canvas.width / (double)SURVEY_SIDE, mapping->canvas.height / (double)SURVEY_SIDE};
  for (int row = 0; row < ROW; row++)
    for (int column = 0; column < ROW; column++)
      grid[row * ROW + column] = (md_point){column * step.x, row * step.y};
  MD_TRY(mapping->bend(context, mapping, grid, sizeof grid / sizeof *grid));

  double stretches[SURVEYED];
  bool agree = true;
  for (int i = 0; i < SURVEYED; i++) {
    stretches[i] = area_from(grid + i + i / SURVEY_SIDE, ROW) / (step.x * step.y);
    agree &= stretches[i] / stretches[0] > 0.25 && stretches[i] / stretches[0] < 4;
  }
  *out = (md_mesh){context, mapping, input, .regular = true};
  weigh_stretches(out, stretches);
  return agree ? MD_OK : survey_pixels(out, step);
}
