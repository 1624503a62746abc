// A map that is read between two pixels on either side of a tear sweeps over all that lies between their
// sources, none of which the result shows there. So at a tear only the pixels' centres are believed.
#include "runtime/geometry/extent.h"
#include "runtime/geometry/mesh.h"

#include <math.h>

// In typical pixels of the result: the source's step is calm if it is this near to the one before.
#define CALM 0.1

enum {
  MARGIN = 2,           // the pixels around a cell that tell whether the map is calm beside a jump
  AT_ONCE = 1 << 15,    // positions in one call of the map
  MOST_CELLS = 1 << 21, // 250 MB
  // Noise is rough everywhere and has no tears, so the search ends once it has been in vain for long.
  FREE_TRIES = 512,
  TRIES_FOR_A_TEAR = 64,
};

// The sources of the centres of the pixels that a cell meets, and of the margin.
typedef struct block {
  md_rect pixels; // without the margin
  int stride;
  md_point *sources;
} block;

static block block_of(const md_cell *cell, md_point *sources) {
  int left = (int)cell->place.low.x, top = (int)cell->place.low.y;
  int width = (int)ceil(cell->place.high.x) - left, height = (int)ceil(cell->place.high.y) - top;
  return (block){{left, top, width, height}, width + 2 * MARGIN, sources};
}

static int size_of(block b) { return b.stride * (b.pixels.height + 2 * MARGIN); }

static md_point step_to(const md_point *source, int from) {
  return (md_point){source->x - source[-from].x, source->y - source[-from].y};
}

// Infinite if the step is NaN.
static double squared_length(md_point step) {
  return isnan(step.x + step.y) ? INFINITY : step.x * step.x + step.y * step.y;
}

// Whether the map jumps in the block and is calm beside that. `usual` gets a calm step along each axis.
static bool is_torn(block b, double scale, md_point usual[2]) {
  double calm = CALM * CALM * scale * scale, jump = MD_JUMP * MD_JUMP * scale * scale;
  int calms[2] = {0, 0}, jumps = 0, count = 0;
  for (int row = 1; row < b.pixels.height + 2 * MARGIN - 1; row++)
    for (int column = 1; column < b.stride - 1; column++, count++)
      for (int axis = 0; axis < 2; axis++) {
        int next = axis ? b.stride : 1;
        const md_point *source = &b.sources[row * b.stride + column];
        md_point before = step_to(source, next), after = step_to(source + next, next);
        double change = squared_length((md_point){after.x - before.x, after.y - before.y});
        jumps += change > jump;
        if (change > calm || squared_length(before) < calm) continue; // a staircase is no tear
        calms[axis]++;
        usual[axis] = before;
      }
  return jumps > 0 && 6 * MD_MIN(calms[0], calms[1]) >= count;
}

// How the source moves within a pixel: as it does to the neighbour on the pixel's own side of the tear.
static md_point slope_at(const md_point *source, int next, md_point usual) {
  md_point before = step_to(source, next), after = step_to(source + next, next);
  md_point shorter = squared_length(before) < squared_length(after) ? before : after;
  return squared_length(shorter) <= 4 * squared_length(usual) ? shorter : usual;
}

static md_cell pixel_cell(const md_cell *whole, block b, int column, int row, const md_point usual[2]) {
  const md_point *source = &b.sources[(row + MARGIN) * b.stride + column + MARGIN];
  md_point across = slope_at(source, 1, usual[0]), down = slope_at(source, b.stride, usual[1]);
  double left = b.pixels.x + column, top = b.pixels.y + row;
  md_cell cell = {{{MD_MAX(left, whole->place.low.x), MD_MAX(top, whole->place.low.y)},
                   {MD_MIN(left + 1, whole->place.high.x), MD_MIN(top + 1, whole->place.high.y)}},
                  .is_pixel = true};
  for (int corner = 0; corner < 4; corner++) {
    double x = md_cell_corner(&cell, corner).x - left - 0.5, y = md_cell_corner(&cell, corner).y - top - 0.5;
    cell.sources[corner] =
        (md_point){source->x + across.x * x + down.x * y, source->y + across.y * x + down.y * y};
  }
  return cell;
}

static md_status cut_if_torn(md_mesh *mesh, int index, block b) {
  md_point usual[2];
  mesh->tries++;
  if (!is_torn(b, mesh->scale, usual)) return MD_OK;
  int parts = b.pixels.width * b.pixels.height;
  if (parts > MOST_CELLS - mesh->count)
    return md_fail(mesh->context, MD_ERROR_LIMIT,
                   "the map tears in too many places for labels to follow: over %d pixels lie near a tear",
                   MOST_CELLS);
  md_cell *cells = md_grow(mesh->context, mesh->cells, (size_t)mesh->count + (size_t)parts, sizeof *cells);
  if (!cells) return MD_ERROR_MEMORY;
  mesh->cells = cells;
  cells[index].first_part = mesh->count;
  cells[index].parts = parts;
  for (int i = 0; i < parts; i++)
    cells[mesh->count++] = pixel_cell(&cells[index], b, i % b.pixels.width, i / b.pixels.width, usual);
  mesh->tears++;
  mesh->regular = false;
  return MD_OK;
}

// The shorter side counts, since the map is linear on a thin cell that lies along a tear.
static bool is_suspect(const md_cell *cell, double most_side) {
  if (cell->parts != MD_CELL_PENDING) return false;
  md_point sides = {cell->place.high.x - cell->place.low.x, cell->place.high.y - cell->place.low.y};
  bool fits = (sides.x + 2 * MARGIN + 2) * (sides.y + 2 * MARGIN + 2) <= AT_ONCE;
  return fits && MD_MIN(sides.x, sides.y) <= most_side;
}

static void list_centres(block b) {
  for (int row = 0; row < b.pixels.height + 2 * MARGIN; row++)
    for (int column = 0; column < b.stride; column++)
      b.sources[row * b.stride + column] =
          (md_point){b.pixels.x - MARGIN + column + 0.5, b.pixels.y - MARGIN + row + 0.5};
}

md_status md_mesh_cut_tears(md_mesh *mesh, int first, int end, double most_side) {
  while (first < end && !is_suspect(&mesh->cells[first], most_side)) first++;
  if (first == end) return MD_OK;
  md_point *sources = md_alloc(mesh->context, AT_ONCE * sizeof *sources), *next;
  md_status status = sources ? MD_OK : MD_ERROR_MEMORY;
  while (first < end && status == MD_OK && mesh->tries < FREE_TRIES + TRIES_FOR_A_TEAR * mesh->tears) {
    int last = first;
    for (next = sources; last < end; last++) {
      if (!is_suspect(&mesh->cells[last], most_side)) continue;
      block b = block_of(&mesh->cells[last], next);
      if (size_of(b) > sources + AT_ONCE - next) break;
      list_centres(b);
      next += size_of(b);
    }
    status = mesh->mapping->bend(mesh->context, mesh->mapping, sources, (size_t)(next - sources));
    for (next = sources; first < last && status == MD_OK; first++) {
      if (!is_suspect(&mesh->cells[first], most_side)) continue;
      block b = block_of(&mesh->cells[first], next);
      status = cut_if_torn(mesh, first, b);
      next += size_of(b);
    }
    if (status == MD_OK) status = md_poll(mesh->context);
  }
  md_free(sources);
  return status;
}
