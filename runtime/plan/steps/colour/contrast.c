#include "runtime/plan/steps/colour/contrast.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/colour/colour.h"
#include "runtime/kernels/layout/layout.h"
#include "runtime/kernels/tone/pixel.h"
#include "runtime/kernels/tone/tone.h"
#include "runtime/plan/steps/colour/colour.h"
#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

enum { CHUNK = 1024, POLLED_ROWS = 256 };

// One channel's statistics over a frame.
typedef union mapping {
  float offset;
  uint8_t table[256];
  struct {
    float low;
    float span;
  };
} mapping;

static md_status prepare_mappings(md_step_run *run) {
  run->state = md_step_scratch(run, (size_t)run->input.channels * sizeof(mapping));
  return run->state ? MD_OK : MD_ERROR_MEMORY;
}

static md_status poll_at(md_step_run *run, int y) { return y % POLLED_ROWS ? MD_OK : md_poll(run->context); }

static md_status look_up_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  const mapping *mappings = run->state;
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);)
    kernels.look_up(span.out, span.in, mappings[span.channel].table, span.width, 1);
  return MD_OK;
}

// ---- Contrast

static double sum_of_gray(const md_colour_kernels *kernels, const md_raster *raster, const md_tile *in, int x,
                          int y) {
  union {
    uint8_t levels[CHUNK];
    float values[CHUNK];
  } gray;
  int count = MD_MIN(CHUNK, raster->width - x);
  const void *row = md_tile_at(in, raster->dtype, 0, x, y);
  if (raster->channels == 3) {
    md_channel_rows planes = md_channel_rows_of(row, in);
    if (raster->dtype == MD_UINT8) kernels->gray_u8(gray.levels, &planes, count);
    else kernels->gray_f32(gray.values, &planes, count);
    row = &gray;
  }
  return raster->dtype == MD_UINT8 ? kernels->sum_u8(row, count) : kernels->sum_f32(row, count);
}

static md_status begin_contrast(md_step_run *run, const md_tile *in) {
  md_colour_kernels kernels = md_colour_kernels_for(run->context->cpu);
  const md_raster *raster = &run->input;
  double sum = 0;
  for (int y = 0; y < raster->height; y++) {
    MD_TRY(poll_at(run, y));
    for (int x = 0; x < raster->width; x += CHUNK) sum += sum_of_gray(&kernels, raster, in, x, y);
  }
  double mean = sum / ((double)raster->width * raster->height);
  ((mapping *)run->state)->offset = (float)(mean * (1 - *(const double *)run->params));
  return MD_OK;
}

static md_status contrast_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  float gain = (float)*(const double *)run->params, offset = ((const mapping *)run->state)->offset;
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    if (run->output.dtype == MD_UINT8) kernels.linear_u8(span.out, span.in, span.width, gain, offset);
    else kernels.linear_f32(span.out, span.in, span.width, gain, offset);
  }
  return MD_OK;
}

const md_step_class md_contrast_step = {"contrast",
                                        MD_REACH_AREA,
                                        .need = md_need_everything,
                                        .prepare = prepare_mappings,
                                        .begin_frame = begin_contrast,
                                        .rows = contrast_rows,
                                        .describe = md_describe_number};

void md_add_contrast(md_chain *chain, double factor) {
  md_add_in_working_dtype(chain, &md_contrast_step, &factor, sizeof factor);
}

// ---- Autocontrast

// A flat channel is left as it is.
static md_status begin_autocontrast(md_step_run *run, const md_tile *in) {
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  bool has_levels = run->input.dtype == MD_UINT8;
  for (int c = 0; c < run->input.channels; c++) {
    uint8_t levels[2] = {255, 0};
    float values[2] = {INFINITY, -INFINITY};
    for (int y = 0; y < run->input.height; y++) {
      MD_TRY(poll_at(run, y));
      if (has_levels) kernels.range_u8(levels, md_tile_row(in, c, y), run->input.width);
      else kernels.range_f32(values, md_tile_row(in, c, y), run->input.width);
    }
    mapping *map = (mapping *)run->state + c;
    map->low = values[0] < values[1] ? values[0] : 0;
    map->span = values[0] < values[1] ? values[1] - values[0] : 1;
    for (int i = 0; has_levels && i < 256; i++)
      map->table[i] = levels[0] < levels[1] ? md_stretched_u8((uint8_t)i, levels[0], levels[1]) : (uint8_t)i;
  }
  return MD_OK;
}

static md_status autocontrast_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  if (run->output.dtype == MD_UINT8) return look_up_rows(run, in, out);
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  const mapping *mappings = run->state;
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);)
    kernels.stretch_f32(span.out, span.in, span.width, mappings[span.channel].low,
                        mappings[span.channel].span);
  return MD_OK;
}

const md_step_class md_autocontrast_step = {"autocontrast",
                                            MD_REACH_AREA,
                                            .need = md_need_everything,
                                            .prepare = prepare_mappings,
                                            .begin_frame = begin_autocontrast,
                                            .rows = autocontrast_rows};

void md_add_autocontrast(md_chain *chain) { md_add_in_working_dtype(chain, &md_autocontrast_step, NULL, 0); }

// ---- Equalize

static md_status begin_equalize(md_step_run *run, const md_tile *in) {
  for (int c = 0; c < run->input.channels; c++) {
    int64_t counts[256] = {0};
    for (int y = 0; y < run->input.height; y += POLLED_ROWS) {
      MD_TRY(md_poll(run->context));
      md_count_levels(counts, md_tile_row(in, c, y), in->row_stride, run->input.width,
                      MD_MIN(POLLED_ROWS, run->input.height - y));
    }
    md_equalizing_table(((mapping *)run->state)[c].table, counts);
  }
  return MD_OK;
}

const md_step_class md_equalize_step = {"equalize",
                                        MD_REACH_AREA,
                                        .need = md_need_everything,
                                        .prepare = prepare_mappings,
                                        .begin_frame = begin_equalize,
                                        .rows = look_up_rows};

// The histogram has 256 levels, as torchvision's has. Wide integers often use few of their bits, so those
// levels are first laid over the values that occur. Equalizing depends only on their order.
void md_add_equalize(md_chain *chain) {
  md_dtype dtype = chain->raster.dtype;
  if (dtype != MD_UINT8 && !md_dtype_is_float(dtype)) md_add_autocontrast(chain);
  md_add_convert(chain, MD_UINT8, MD_CONVERT_SCALE);
  md_chain_add(chain, &md_equalize_step, chain->raster, NULL, 0);
  md_add_convert(chain, dtype, MD_CONVERT_SCALE);
}
