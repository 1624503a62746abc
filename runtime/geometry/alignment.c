#include "runtime/geometry/alignment.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <string.h>

// In pixels. An index that is off by one is a fault, and the rounding of a size is not.
#define TOLERANCE 0.99

static md_projection scaling(double x, double y) {
  return (md_projection){{{x, 0, 0}, {0, y, 0}, {0, 0, 1}}};
}

// The mapping between unit squares, one for the source and one for the tensor.
static md_projection unit_mapping(const md_placement *placement) {
  md_projection mapping;
  memcpy(mapping.at, placement->matrix, sizeof mapping.at);
  mapping = md_projection_then(scaling(placement->source.width, placement->source.height), mapping);
  return md_projection_then(mapping, scaling(1.0 / placement->size.width, 1.0 / placement->size.height));
}

// What does not invert gives NaN, which is never found to be far from anything.
static md_projection inverse(md_projection projection) {
  return md_projection_invert(projection, &projection) ? projection : scaling(NAN, NAN);
}

static md_projection unit_move(md_move move) {
  return md_projection_then(inverse(unit_mapping(move.before)), unit_mapping(move.after));
}

static md_point offset_at(const md_projection *projection, md_point point) {
  const double(*m)[3] = projection->at;
  double w = m[2][0] * point.x + m[2][1] * point.y + m[2][2];
  return (md_point){(m[0][0] * point.x + m[0][1] * point.y + m[0][2]) / w - point.x,
                    (m[1][0] * point.x + m[1][1] * point.y + m[1][2]) / w - point.y};
}

// Whether a mapping of the unit square takes no corner further than `reach` along either axis. A shift by
// whole sides is none, since that is what rolling a picture all the way round adds up to.
static bool is_within(md_projection projection, md_point reach) {
  md_point laps = offset_at(&projection, (md_point){0.5, 0.5});
  for (int corner = 0; corner < 4; corner++) {
    md_point offset = offset_at(&projection, (md_point){corner & 1, corner >> 1});
    if (fabs(offset.x - round(laps.x)) > reach.x || fabs(offset.y - round(laps.y)) > reach.y) return false;
  }
  return true;
}

// A pixel of the coarser of the two, as a share of the sides.
static md_point pixel_of(md_size a, md_size b) {
  return (md_point){TOLERANCE / MD_MIN(a.width, b.width), TOLERANCE / MD_MIN(a.height, b.height)};
}

bool md_placements_coincide(const md_placement *a, const md_placement *b) {
  if (a->bends != b->bends || !md_same_size(a->size, b->size)) return false;
  bool is_same = md_same_size(a->source, b->source);
  for (int i = 0; i < 9; i++) is_same &= a->matrix[i / 3][i % 3] == b->matrix[i / 3][i % 3];
  return is_same || is_within(unit_move((md_move){a, b}), (md_point){1e-9, 1e-9});
}

static uint64_t bends_of(md_move move) { return move.after->bends - move.before->bends; }

bool md_move_matrix(md_move move, md_projection *out) {
  const md_placement *before = move.before, *after = move.after;
  if (before->origin != after->origin || before->losses != after->losses || bends_of(move) ||
      memcmp(&before->doubts, &after->doubts, sizeof before->doubts) != 0)
    return false;
  *out = md_projection_then(scaling(1.0 / before->size.width, 1.0 / before->size.height), unit_move(move));
  *out = md_projection_then(*out, scaling(after->size.width, after->size.height));
  return !isnan(out->at[0][0]);
}

static bool has_stayed(md_move move) {
  md_size size = move.after->size;
  return !bends_of(move) && md_same_size(move.before->size, size) &&
         is_within(unit_move(move), pixel_of(size, size));
}

static bool have_same_matrix(md_move picture, md_move labels) {
  md_projection own = unit_move(labels), back = inverse(unit_move(picture));
  md_point reach = pixel_of(picture.after->size, labels.after->size);
  if (!md_same_size(picture.before->size, labels.before->size)) {
    // A window in the coarser of the two was rounded to its pixels, and may have been enlarged since.
    md_point coarse = pixel_of(picture.before->size, labels.before->size);
    reach.x = fmax(reach.x, fabs(own.at[0][0]) * coarse.x + fabs(own.at[0][1]) * coarse.y);
    reach.y = fmax(reach.y, fabs(own.at[1][0]) * coarse.x + fabs(own.at[1][1]) * coarse.y);
  }
  return is_within(md_projection_then(back, own), reach);
}

static bool is_excused(md_move move) {
  const md_doubts *before = &move.before->doubts, *after = &move.after->doubts;
  return after->excuses > before->excuses || after->mixtures > before->mixtures;
}

static bool is_patched(md_move move) { return move.after->doubts.patches > move.before->doubts.patches; }

static bool have_moved_alike(md_move picture, md_move labels, bool has_canvas) {
  bool were_of_one_size = md_same_size(picture.before->size, labels.before->size);
  bool is_same_matrix = have_same_matrix(picture, labels);
  // One bend may do what the other's matrix does. The digests of bends tell nothing across resolutions.
  if (!bends_of(picture) != !bends_of(labels))
    return !is_same_matrix && !has_stayed(picture) && !has_stayed(labels);
  if (bends_of(picture) != bends_of(labels) && were_of_one_size) return false;
  bool needs_same_size = were_of_one_size && has_canvas;
  return is_same_matrix && (!needs_same_size || md_same_size(picture.after->size, labels.after->size));
}

md_alignment md_compare_moves(md_move picture, md_move labels, bool has_canvas) {
  bool is_by_hand = labels.after->doubts.writes > labels.before->doubts.writes || is_patched(labels);
  if (is_by_hand || is_excused(labels) || is_excused(picture) ||
      have_moved_alike(picture, labels, has_canvas))
    return MD_ALIGNED;
  if (has_stayed(labels)) return has_stayed(picture) ? MD_ALIGNED : MD_LABELS_STAYED;
  if (is_patched(picture)) return MD_ALIGNED;
  return has_stayed(picture) ? MD_PICTURE_STAYED : MD_MOVED_APART;
}
