// Each point of a lattice has a random slope, and the noise fades between the four slopes around a pixel. The
// fade along x is done once for each row of the lattice. That leaves four products for each pixel and octave,
// with weights that hold for the pixel's whole row.
#include "runtime/plan/steps/values/smooth_noise.h"

#include "runtime/core/numbers.h"
#include "runtime/core/random.h"
#include "runtime/kernels/noise/noise.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Channels beyond this many share the memory of their lattice rows, and make them again for each strip.
enum { MOST_HELD_PLANES = 4 };

// A row of the lattice, faded along x: its value at each column, and then its slope along y at each.
typedef struct lattice_row {
  float *values;
  int64_t plane, index; // what it holds; the plane is -1 at first
} lattice_row;

typedef struct octave {
  uint64_t key;
  double weight;
  double scale_y, shift_y; // from rows to the lattice
  int64_t first_cell;      // that of the region's first column
  int32_t *cells;          // of each column, from that one
  float *fractions, *fades;
  lattice_row rows[MOST_HELD_PLANES][2]; // the even one and the odd one
} octave;

// Its first two derivatives are 0 at both ends, so the cells do not show.
static double fade(double t) { return t * t * t * (t * (t * 6 - 15) + 10); }

static double uniform_at(uint64_t key, uint64_t position) {
  return (double)(md_random_at(key, position) >> 11) * 0x1p-53;
}

// No cell is smaller than a pixel, so a row has no more cells than pixels.
static double cells_per_pixel(double first_cell, int index) { return fmin(ldexp(1 / first_cell, index), 1); }

static md_status prepare_octave(md_step_run *run, int index, octave *o) {
  const md_smooth_noise_params *params = run->params;
  size_t width = (size_t)run->region.width, planes = (size_t)MD_MIN(run->output.channels, MOST_HELD_PLANES);
  float *floats = md_step_scratch(run, width * (2 + 4 * planes) * sizeof *floats);
  int32_t *cells = floats ? md_step_scratch(run, width * sizeof *cells) : NULL;
  if (!cells) return MD_ERROR_MEMORY;
  // The noise is 0 at the points of the lattice, so each octave's is shifted at random.
  uint64_t key = md_random_at(params->key, (uint64_t)index);
  *o = (octave){md_random_at(key, 0),
                pow(params->persistence, index),
                cells_per_pixel(params->cell_height, index),
                uniform_at(key, 1),
                .cells = cells,
                .fractions = floats,
                .fades = floats + width};
  double scale = cells_per_pixel(params->cell_width, index), shift = uniform_at(key, 2);
  for (size_t x = 0; x < width; x++) {
    double position = ((double)params->left + run->region.x + (double)x) * scale + shift,
           cell = floor(position);
    if (x == 0) o->first_cell = (int64_t)cell;
    cells[x] = (int32_t)((int64_t)cell - o->first_cell);
    o->fractions[x] = (float)(position - cell);
    o->fades[x] = (float)fade(position - cell);
  }
  for (size_t i = 0; i < 2 * planes; i++)
    o->rows[i / 2][i % 2] = (lattice_row){floats + (2 + 2 * i) * width, -1};
  return MD_OK;
}

static md_status prepare_smooth_noise(md_step_run *run) {
  int count = ((const md_smooth_noise_params *)run->params)->octaves;
  octave *octaves = run->state = md_step_scratch(run, (size_t)count * sizeof *octaves);
  if (!octaves) return MD_ERROR_MEMORY;
  double total = 0;
  for (int i = 0; i < count; i++) {
    MD_TRY(prepare_octave(run, i, &octaves[i]));
    total += octaves[i].weight;
  }
  // Slopes of length 1 give at most the root of a half. This stays just short of its inverse, for rounding.
  for (int i = 0; i < count; i++) octaves[i].weight *= 1.4142 / total;
  return MD_OK;
}

// One of 16 directions, none of which lies along an axis.
static const float *slope_at(uint64_t key, int64_t cell) {
  static const float sines[20] = {0.19509F,  0.55557F,  0.83147F,  0.98078F,  0.98078F,  0.83147F,  0.55557F,
                                  0.19509F,  -0.19509F, -0.55557F, -0.83147F, -0.98078F, -0.98078F, -0.83147F,
                                  -0.55557F, -0.19509F, 0.19509F,  0.55557F,  0.83147F,  0.98078F};
  return sines + (md_random_at(key, (uint64_t)cell) >> 60);
}

enum { ALONG_X = 4, ALONG_Y = 0 }; // the cosine is the sine a quarter turn on

static const float *hold_row(octave *o, int channel, int64_t plane, int64_t index, int width) {
  lattice_row *row = &o->rows[channel % MOST_HELD_PLANES][index & 1];
  if (row->plane == plane && row->index == index) return row->values;
  row->plane = plane;
  row->index = index;
  uint64_t key = md_random_at(md_random_at(o->key, (uint64_t)plane), (uint64_t)index);
  const float *left = slope_at(key, o->first_cell), *right = slope_at(key, o->first_cell + 1);
  for (int x = 0, cell = 0; x < width; x++) {
    for (; cell < o->cells[x]; cell++) {
      left = right;
      right = slope_at(key, o->first_cell + cell + 2);
    }
    float t = o->fractions[x], fade = o->fades[x];
    row->values[x] = left[ALONG_X] * t * (1 - fade) + right[ALONG_X] * (t - 1) * fade;
    row->values[width + x] = left[ALONG_Y] * (1 - fade) + right[ALONG_Y] * fade;
  }
  return row->values;
}

static md_status smooth_noise_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  const md_smooth_noise_params *params = run->params;
  md_noise_kernels kernels = md_noise_kernels_for(run->context->cpu);
  int width = out->rect.width;
  for (int c = 0; c < run->output.channels; c++) {
    MD_TRY(md_poll(run->context));
    int64_t plane = run->frame * run->output.channels + c;
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      float *sums = memset(md_tile_row(out, c, y), 0, (size_t)width * sizeof *sums);
      for (octave *o = run->state; o < (octave *)run->state + params->octaves; o++) {
        double position = ((double)params->top + y) * o->scale_y + o->shift_y, cell = floor(position),
               t = position - cell;
        double lower = o->weight * fade(t), upper = o->weight - lower;
        float weights[4] = {(float)upper, (float)(upper * t), (float)lower, (float)(lower * (t - 1))};
        kernels.add_octave(sums, hold_row(o, c, plane, (int64_t)cell, width),
                           hold_row(o, c, plane, (int64_t)cell + 1, width), weights, width);
      }
    }
  }
  return MD_OK;
}

static void describe_smooth_noise(const void *params, char *text, size_t size) {
  const md_smooth_noise_params *p = params;
  snprintf(text, size, "cells of %gx%g, %d octave%s", p->cell_height, p->cell_width, p->octaves,
           p->octaves == 1 ? "" : "s");
}

static const md_step_class smooth_noise_step = {"smooth_noise", MD_REACH_SOURCE,
                                                .prepare = prepare_smooth_noise, .rows = smooth_noise_rows,
                                                .describe = describe_smooth_noise};

// An octave whose cells are smaller than a pixel both ways would only add grain.
void md_add_smooth_noise(md_chain *chain, md_raster output, md_smooth_noise_params params) {
  while (params.octaves > 1 && ldexp(MD_MAX(params.cell_width, params.cell_height), 1 - params.octaves) < 1)
    params.octaves--;
  md_chain_add(chain, &smooth_noise_step, output, &params, sizeof params);
}
