#include "runtime/geometry/field.h"

#include "runtime/core/numbers.h"

#include <math.h>

enum { MOST_STEPS = 24, MOST_HALVINGS = 8, SEARCH_SIDE = 24 };

#define CLOSE_ENOUGH 1e-3 // pixels

static double value_at(const md_plane *plane, int column, int row) {
  const char *at = plane->data + MD_MIN(column, plane->sides[0] - 1) * plane->strides[0] +
                   MD_MIN(row, plane->sides[1] - 1) * plane->strides[1];
  double value;
  md_cast_row(MD_FLOAT64, &value, plane->dtype, at, 1);
  return value;
}

// The first of the two values that serve a position. NaN gives 0.
static int first_of_two(double position, int side) { return (int)fmax(fmin(position, side - 2), 0); }

double md_plane_at(const md_plane *plane, md_point position) {
  int column = first_of_two(position.x, plane->sides[0]), row = first_of_two(position.y, plane->sides[1]);
  double across[2];
  for (int i = 0; i < 2; i++) {
    double left = value_at(plane, column, row + i);
    across[i] = left + (value_at(plane, column + 1, row + i) - left) * (position.x - column);
  }
  return across[0] + (across[1] - across[0]) * (position.y - row);
}

typedef struct attempt {
  md_point position;
  md_point miss;
  double distance; // infinite where the maps are not finite
} attempt;

static attempt try_at(const md_plane *maps, md_point source, md_point position) {
  md_point miss = {md_plane_at(&maps[0], position) - source.x, md_plane_at(&maps[1], position) - source.y};
  return (attempt){position, miss, fmin(hypot(miss.x, miss.y), INFINITY)};
}

// Newton's method, with steps that are halved until they help.
static attempt refine(const md_plane *maps, md_point source, attempt best) {
  const double nudge = 0.25;
  for (int step = 0; step < MOST_STEPS && best.distance > CLOSE_ENOUGH; step++) {
    md_point at = best.position, miss = best.miss;
    md_point right = try_at(maps, source, (md_point){at.x + nudge, at.y}).miss;
    md_point below = try_at(maps, source, (md_point){at.x, at.y + nudge}).miss;
    double a = right.x - miss.x, b = below.x - miss.x, c = right.y - miss.y, d = below.y - miss.y;
    double length = nudge / (a * d - b * c);
    md_point move = {b * miss.y - d * miss.x, c * miss.x - a * miss.y};
    attempt next = best;
    for (int i = 0; i < MOST_HALVINGS && next.distance >= best.distance; i++, length /= 2)
      next = try_at(maps, source, (md_point){at.x + move.x * length, at.y + move.y * length});
    if (next.distance >= best.distance) break;
    best = next;
  }
  return best;
}

static attempt search(const md_plane *maps, md_size size, md_point source) {
  attempt best = {.distance = INFINITY};
  for (int row = 0; row < SEARCH_SIDE; row++)
    for (int column = 0; column < SEARCH_SIDE; column++) {
      md_point position = {(size.width - 1) * (column + 0.5) / SEARCH_SIDE,
                           (size.height - 1) * (row + 0.5) / SEARCH_SIDE};
      attempt next = try_at(maps, source, position);
      if (next.distance < best.distance) best = next;
    }
  return best;
}

static bool is_shown(attempt found, md_size size) {
  md_point at = found.position;
  return found.distance <= CLOSE_ENOUGH && at.x >= -0.5 && at.x <= size.width - 0.5 && at.y >= -0.5 &&
         at.y <= size.height - 0.5;
}

md_point md_invert_maps(const md_plane maps[2], md_size size, md_point source, md_point guess) {
  attempt near = refine(maps, source, try_at(maps, source, guess));
  if (is_shown(near, size)) return near.position;
  attempt far = refine(maps, source, search(maps, size, source));
  return is_shown(far, size) || far.distance < near.distance - CLOSE_ENOUGH ? far.position : near.position;
}
