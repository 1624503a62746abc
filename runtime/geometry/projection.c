#include "runtime/geometry/projection.h"

#include "runtime/core/numbers.h"

#include <math.h>

md_projection md_shifting(double x, double y) { return (md_projection){{{1, 0, x}, {0, 1, y}, {0, 0, 1}}}; }

static double sine(double degrees) {
  double value = sin(fmod(degrees, 360) * (MD_PI / 180));
  return fmod(degrees, 90) == 0 ? round(value) : value;
}

static double cosine(double degrees) { return sine(fmod(degrees, 360) + 90); }

md_projection md_turning(double angle, double scale, double shear_x, double shear_y) {
  double c = scale * cosine(angle), s = scale * sine(angle);
  md_projection across = {{{1, -sine(shear_x) / cosine(shear_x), 0}, {0, 1, 0}, {0, 0, 1}}};
  md_projection down = {{{1, 0, 0}, {-sine(shear_y) / cosine(shear_y), 1, 0}, {0, 0, 1}}};
  md_projection turn = {{{c, -s, 0}, {s, c, 0}, {0, 0, 1}}};
  return md_projection_then(md_projection_then(across, down), turn);
}

md_projection md_projection_then(md_projection first, md_projection second) {
  md_projection both = {0};
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      for (int i = 0; i < 3; i++) both.at[row][column] += second.at[row][i] * first.at[i][column];
  return both;
}

md_projection md_projection_about(md_projection projection, md_point centre) {
  return md_projection_then(md_projection_then(md_shifting(-centre.x, -centre.y), projection),
                            md_shifting(centre.x, centre.y));
}

static double cofactor(const md_projection *projection, int row, int column) {
  const double *a = projection->at[(row + 1) % 3], *b = projection->at[(row + 2) % 3];
  return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

bool md_projection_invert(md_projection projection, md_projection *out) {
  // Expanding along the last row leaves an affine inverse with an exact 1 in its corner.
  double determinant = 0;
  for (int i = 0; i < 3; i++) determinant += projection.at[2][i] * cofactor(&projection, 2, i);
  bool finite = isfinite(determinant);
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++) {
      out->at[column][row] = cofactor(&projection, row, column) / determinant;
      finite = finite && isfinite(out->at[column][row]);
    }
  return finite;
}

// Twice the signed area of the triangle of three of the points.
static double area(const double *points, ptrdiff_t first, ptrdiff_t second, ptrdiff_t third) {
  const double *a = points + 2 * first, *b = points + 2 * second, *c = points + 2 * third;
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

// Takes (1, 0, 0), (0, 1, 0), (0, 0, 1) and (1, 1, 1) to the points. False if three are on one line.
static bool from_basis(const double *points, md_projection *out) {
  double weights[3] = {area(points, 3, 1, 2), area(points, 0, 3, 2), area(points, 0, 1, 3)};
  for (ptrdiff_t i = 0; i < 3; i++) {
    out->at[0][i] = weights[i] * points[2 * i];
    out->at[1][i] = weights[i] * points[2 * i + 1];
    out->at[2][i] = weights[i];
  }
  return weights[0] != 0 && weights[1] != 0 && weights[2] != 0 && area(points, 0, 1, 2) != 0;
}

bool md_projection_between(const double *from, const double *to, md_projection *out) {
  md_projection start, end;
  if (!from_basis(from, &start) || !from_basis(to, &end) || !md_projection_invert(start, &start))
    return false;
  md_projection both = md_projection_then(start, end);
  // Any multiple is the same projection. This one gives the points a positive divisor.
  double divisor = both.at[2][0] * from[0] + both.at[2][1] * from[1] + both.at[2][2];
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++) out->at[row][column] = both.at[row][column] / divisor;
  return true;
}
