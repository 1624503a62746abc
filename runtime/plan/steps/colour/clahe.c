#include "runtime/plan/steps/colour/clahe.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/border_pixel.h"
#include "runtime/kernels/tone/tone.h"
#include "runtime/kernels/window_filter/pixel.h"
#include "runtime/kernels/window_filter/window_filter.h"
#include "runtime/plan/steps/colour/colour_space.h"
#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

#include <stdio.h>

static const float lab_white = 100;

// A cell lies between the centres of four tiles, and has their four tables in one, so a pixel takes one
// lookup.
typedef struct clahe_state {
  md_size tile;
  uint8_t (*tables)[256];
  uint32_t (*cells)[256]; // one more than there are tiles, each way
  int *starts;            // for each column of the region, where its cell starts in a row of cells
  float *rights;          // and how far across that cell it is
  uint32_t *corners;      // of one row
} clahe_state;

// Gives the cell that `position` is in, and sets how far across it.
static int locate(int position, int tile_length, int tiles, float *across) {
  float place = (float)position * (1 / (float)tile_length) - 0.5F, before = floorf(place);
  *across = place - before;
  return MD_MIN((int)before + 1, tiles);
}

static md_status prepare_clahe(md_step_run *run) {
  const md_clahe_params *params = run->params;
  size_t width = (size_t)run->region.width,
         cells = (size_t)(params->columns + 1) * (size_t)(params->rows + 1);
  clahe_state *state = run->state = md_step_scratch(run, sizeof *state);
  if (!state) return MD_ERROR_MEMORY;
  // Unless both sides divide evenly, OpenCV pads both, even the one that does divide.
  int extra = run->input.width % params->columns || run->input.height % params->rows;
  state->tile =
      (md_size){run->input.height / params->rows + extra, run->input.width / params->columns + extra};
  state->tables = md_step_scratch(run, cells * sizeof *state->tables);
  state->cells = md_step_scratch(run, cells * sizeof *state->cells);
  state->starts = md_step_scratch(run, width * sizeof *state->starts);
  state->rights = md_step_scratch(run, width * sizeof *state->rights);
  state->corners = md_step_scratch(run, width * sizeof *state->corners);
  if (!state->tables || !state->cells || !state->starts || !state->rights || !state->corners)
    return MD_ERROR_MEMORY;
  for (int x = 0; x < run->region.width; x++)
    state->starts[x] = 256 * locate(run->region.x + x, state->tile.width, params->columns, &state->rights[x]);
  return MD_OK;
}

// What a tile has beyond the picture is reflected.
static void count_tile(int64_t counts[256], const md_tile *in, md_rect tile) {
  int width = MD_CLAMP(in->rect.width - tile.x, 0, tile.width),
      height = MD_CLAMP(in->rect.height - tile.y, 0, tile.height);
  if (width > 0 && height > 0)
    md_count_levels(counts, md_tile_at(in, MD_UINT8, 0, tile.x, tile.y), in->row_stride, width, height);
  for (int y = width < tile.width ? 0 : height; y < tile.height; y++) {
    const uint8_t *row = md_tile_row(in, 0, md_border_index(MD_BORDER_REFLECT, tile.y + y, in->rect.height));
    for (int x = y < height ? width : 0; x < tile.width; x++)
      counts[row[md_border_index(MD_BORDER_REFLECT, tile.x + x, in->rect.width)]]++;
  }
}

// Where a float lies among the levels, from 0 to 255. With three channels it is Lab's lightness.
static float level_of(const md_step_run *run, float value) {
  float share = run->input.channels == 3 ? value / lab_white : value;
  return share > 0 ? 255 * MD_MIN(share, 1) : 0; // 0 for NaN
}

// A table's entry counts all values up to its level, so a float goes to the next one above it.
static void count_float_tile(int64_t counts[256], const md_step_run *run, const md_tile *in, md_rect tile) {
  const float rounding = 1e-3F;
  for (int y = 0; y < tile.height; y++) {
    const float *row = md_tile_row(in, 0, md_border_index(MD_BORDER_REFLECT, tile.y + y, in->rect.height));
    for (int x = 0; x < tile.width; x++) {
      float level = level_of(run, row[md_border_index(MD_BORDER_REFLECT, tile.x + x, in->rect.width)]);
      counts[(int)(level + (1 - rounding))]++;
    }
  }
}

static void join_tables(uint32_t *restrict cell, const clahe_state *state, const md_clahe_params *params,
                        int row, int column) {
  const uint8_t *tables[4];
  for (int i = 0; i < 4; i++)
    tables[i] = state->tables[MD_CLAMP(row - 1 + i / 2, 0, params->rows - 1) * params->columns +
                              MD_CLAMP(column - 1 + i % 2, 0, params->columns - 1)];
  for (int i = 0; i < 256; i++)
    cell[i] = tables[0][i] | (uint32_t)tables[1][i] << 8 | (uint32_t)tables[2][i] << 16 |
              (uint32_t)tables[3][i] << 24;
}

static md_status begin_clahe(md_step_run *run, const md_tile *in) {
  const md_clahe_params *params = run->params;
  const clahe_state *state = run->state;
  md_size tile = state->tile;
  int64_t area = (int64_t)tile.height * tile.width;
  int64_t limit = (int64_t)MD_CLAMP(params->clip_limit * (double)area / 256, 1, (double)area);
  for (int row = 0; row < params->rows; row++) {
    MD_TRY(md_poll(run->context));
    for (int column = 0; column < params->columns; column++) {
      int64_t counts[256] = {0};
      md_rect rect = {column * tile.width, row * tile.height, tile.width, tile.height};
      if (run->input.dtype == MD_UINT8) count_tile(counts, in, rect);
      else count_float_tile(counts, run, in, rect);
      md_clahe_table(state->tables[row * params->columns + column], counts, area, limit);
    }
  }
  for (int row = 0; row <= params->rows; row++)
    for (int column = 0; column <= params->columns; column++)
      join_tables(state->cells[row * (params->columns + 1) + column], state, params, row, column);
  return MD_OK;
}

static float mix_tables(uint32_t corners, float right, float down) {
  float upper = (float)(corners & 255) * (1 - right) + (float)(corners >> 8 & 255) * right;
  float lower = (float)(corners >> 16 & 255) * (1 - right) + (float)(corners >> 24) * right;
  return upper * (1 - down) + lower * down;
}

// Floats lie between the tables' entries, and so keep the detail that is finer than a level.
static void map_floats(const md_step_run *run, const md_span_iterator *span, const uint32_t *cells,
                       float down) {
  const clahe_state *state = run->state;
  float scale = (run->input.channels == 3 ? lab_white : 1) / 255.0F;
  for (int x = 0; x < span->width; x++) {
    float level = level_of(run, ((const float *)span->in)[x]);
    int below = MD_MIN((int)level, 254);
    const uint32_t *entries = cells + state->starts[x] + below;
    float low = mix_tables(entries[0], state->rights[x], down),
          high = mix_tables(entries[1], state->rights[x], down);
    ((float *)span->out)[x] = (low + (high - low) * (level - (float)below)) * scale;
  }
}

static md_status clahe_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(run->context->cpu);
  const md_clahe_params *params = run->params;
  const clahe_state state = *(const clahe_state *)run->state;
  for (md_span_iterator span = md_row_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    if (span.channel > 0) {
      memcpy(span.out, span.in, (size_t)(span.width * md_dtype_size(run->output.dtype)));
      continue;
    }
    float down;
    int row = locate(out->rect.y + span.row, state.tile.height, params->rows, &down);
    const uint32_t *cells = (const uint32_t *)(state.cells + row * (params->columns + 1));
    if (run->output.dtype != MD_UINT8) {
      map_floats(run, &span, cells, down);
      continue;
    }
    for (int x = 0; x < span.width; x++)
      state.corners[x] = cells[state.starts[x] + ((const uint8_t *)span.in)[x]];
    kernels.mix_corners(span.out, state.corners, state.rights, down, span.width);
  }
  return MD_OK;
}

static void describe_clahe(const void *params, char *text, size_t size) {
  const md_clahe_params *clahe = params;
  snprintf(text, size, "limit %g, %d by %d tiles", clahe->clip_limit, clahe->columns, clahe->rows);
}

const md_step_class md_clahe_step = {"clahe",
                                     MD_REACH_AREA,
                                     .need = md_need_everything,
                                     .prepare = prepare_clahe,
                                     .begin_frame = begin_clahe,
                                     .rows = clahe_rows,
                                     .describe = describe_clahe};

void md_add_clahe(md_chain *chain, md_clahe_params params) {
  md_dtype dtype = md_enter_working_dtype(chain, MD_CONVERT_SCALE);
  bool is_rgb = chain->raster.channels == 3;
  if (is_rgb) md_add_colour_space_change(chain, MD_RGB_TO_LAB);
  md_chain_add(chain, &md_clahe_step, chain->raster, &params, sizeof params);
  if (is_rgb) md_add_colour_space_change(chain, MD_LAB_TO_RGB);
  md_add_convert(chain, dtype, MD_CONVERT_SCALE);
}
