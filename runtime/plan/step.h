// What a step is to the executor. A step makes any rectangle of its output from rectangles of its inputs, and
// the bytes must not depend on which rectangle was asked for or on the CPU level.
//
// A step has two kinds of input. Its main input (`input`, which a source lacks) has as many frames as the
// output, and the step says with `need` which rectangle of it is read. Its operands are further inputs, of
// any dtype, that are read pixel for pixel: they lie over the output, at its `place`. So the planner asks
// each operand only for the part of the place that is wanted, and may compute it one strip at a time. An
// input of either kind whose rectangle is empty is not computed.
#ifndef MD_PLAN_STEP_H
#define MD_PLAN_STEP_H

#include "runtime/core/tensor.h"
#include "runtime/geometry/extent.h"

// No side is longer, so sums of a few coordinates fit an int.
#define MD_MAX_SIDE (1 << 28)
#define MD_MAX_OPERANDS 8
// The room that `describe` is given.
#define MD_DESCRIPTION_SIZE 8192

// A tensor [..., C, H, W] as steps see it: the leading dimensions are flattened into frames.
typedef struct md_raster {
  md_dtype dtype;
  int64_t frames;
  int channels;
  int height;
  int width;
} md_raster;

// A rectangle of one frame, a plane for each channel. The elements of a row are adjacent. In a step's input
// and operands, MD_SLACK bytes past the end of any row may be read; nothing past a row may be written.
typedef struct md_tile {
  char *data; // at (rect.x, rect.y)
  ptrdiff_t row_stride;
  ptrdiff_t plane_stride;
  md_rect rect;
} md_tile;

// The element at (tile->rect.x, y), where y counts from the top of the whole image.
static inline void *md_tile_row(const md_tile *tile, int channel, int y) {
  return tile->data + channel * tile->plane_stride + (y - tile->rect.y) * tile->row_stride;
}

static inline md_rect md_whole_rect(const md_raster *raster) {
  return (md_rect){0, 0, raster->width, raster->height};
}

// A further input of a step. It is broadcast along its rows, columns or channels where it has only one, and
// its frames repeat if it has fewer than the output. Otherwise its sides are those of `place`.
typedef struct md_step_operand {
  md_raster raster;
  md_rect place; // in the step's output
  // During `rows`: its pixels under `out`, in its own coordinates. Unset if `out` misses the place.
  md_tile tile;
} md_step_operand;

// The operand's element under the pixel (x, y) of the output, which is in `out` and in the place. The next
// columns follow it in memory, unless the operand has only one.
static inline const void *md_operand_at(const md_step_operand *operand, int channel, int x, int y) {
  const md_raster *raster = &operand->raster;
  const char *row = md_tile_row(&operand->tile, raster->channels > 1 ? channel : 0,
                                raster->height > 1 ? y - operand->place.y : 0);
  if (raster->width == 1) return row;
  return row + (x - operand->place.x - operand->tile.rect.x) * md_dtype_size(raster->dtype);
}

// How much of its main input a step reads, which decides what it can be fused with.
typedef enum md_reach {
  MD_REACH_SOURCE, // it has no main input, but may have operands
  MD_REACH_WINDOW, // it only moves the origin, and so has no `rows`
  MD_REACH_VALUE,  // one value, whatever its position, and no operands: a run of them is a lookup table
  MD_REACH_ROW,    // the same row, of any channels: it runs on the strip that the step before it just made
  MD_REACH_AREA,   // any rows: it starts a stage, and `in` holds all that `need` named
} md_reach;

// One execution of one step.
typedef struct md_step_run {
  md_context *context;
  const void *params;
  md_raster input;
  md_raster output;
  md_rect region; // all of the output that will be asked for, in strips from the top down
  md_rect need;   // all of the input that will be given
  int64_t frame;
  int operand_count;
  md_step_operand *operands; // set from `prepare` on, in the order in which they were given
  void *state;               // the step's own
  void *scratch;             // the executor's list of md_step_scratch blocks
} md_step_run;

// The steps that the executors treat specially.
typedef enum md_step_role {
  MD_ROLE_NONE,
  MD_ROLE_CONVERT,
  MD_ROLE_NORMALIZE,
  MD_ROLE_PLANES,
  MD_ROLE_PATCHES
} md_step_role;

typedef struct md_step_class {
  const char *name;
  md_reach reach;
  md_step_role role;
  bool prefers_table; // MD_REACH_VALUE: on uint8, even alone it is slower than a lookup
  // It can make any rows in any order. Where it reads nothing larger than a row or a column, as a formula of
  // the coordinates does, it is run again for each of its readers and never stored.
  bool is_formula;

  // Every function but `rows` is optional.

  // The rectangle of the main input that `run->region` is made from; by default the same one. It is then
  // clipped to the input, but to no less than the nearest pixel. A width of 0 says that the region does not
  // depend on the input: the step is then given zeros in its place. That is the only other answer that
  // MD_REACH_ROW may give.
  md_rect (*need)(const md_step_run *run);
  // The rectangle of the output, which it may overhang, that the operands lie over; by default all of it. A
  // step that has a place copies its main input everywhere else, and is skipped if none of the place is
  // wanted.
  md_rect (*place)(const void *params);
  md_status (*prepare)(md_step_run *run);
  // MD_REACH_AREA: before each frame's rows, to take statistics.
  md_status (*begin_frame)(md_step_run *run, const md_tile *in);
  // Fills `out`, which never overlaps `in`.
  md_status (*rows)(md_step_run *run, const md_tile *in, const md_tile *out);
  // Called whenever `prepare` was, even after a failure.
  void (*finish)(md_step_run *run);

  // Whether each plane is made from the same plane of the input, and all by one rule. Planes can then be
  // dropped before the step rather than after it.
  bool (*treats_planes_alike)(const void *params);
  // Whether it also keeps the dtype, and gives 0 wherever all the input that it reads is 0.
  bool (*keeps_blank)(const void *params);
  // Drops the references that `params` holds.
  void (*release)(void *params);
  // The parameters in a few words, for md.explain. Further lines, such as a program's, are shown under the
  // step.
  void (*describe)(const void *params, char *text, size_t size);
} md_step_class;

// Memory that lasts until the execution ends. Gives NULL, with the message set, when there is none.
void *md_step_scratch(md_step_run *run, size_t size);

// A `treats_planes_alike` or `keeps_blank` for steps that always do.
bool md_always(const void *params);

// A `need` for steps that read their whole input.
md_rect md_need_everything(const md_step_run *run);

#endif
