#include "runtime/plan/steps/colour/colour.h"

#include "runtime/kernels/colour/colour.h"
#include "runtime/kernels/colour/pixel.h"
#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

#include <stdio.h>

void md_describe_number(const void *params, char *text, size_t size) {
  snprintf(text, size, "%g", *(const double *)params);
}

static md_status gray_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_colour_kernels kernels = md_colour_kernels_for(run->context->cpu);
  for (md_span_iterator span = md_spans(run, in, out, 1); md_next_span(&span);) {
    md_channel_rows from = md_channel_rows_of(span.in, in);
    if (run->output.dtype == MD_UINT8) kernels.gray_u8(span.out, &from, span.width);
    else kernels.gray_f32(span.out, &from, span.width);
  }
  return MD_OK;
}

const md_step_class md_gray_step = {"gray", MD_REACH_ROW, .rows = gray_rows};

void md_add_gray(md_chain *chain) {
  md_dtype dtype = md_enter_working_dtype(chain, MD_CONVERT_SCALE);
  md_raster output = chain->raster;
  output.channels = 1;
  md_chain_add(chain, &md_gray_step, output, NULL, 0);
  md_add_convert(chain, dtype, MD_CONVERT_SCALE);
}

static md_status saturation_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_colour_kernels kernels = md_colour_kernels_for(run->context->cpu);
  float factor = (float)*(const double *)run->params;
  for (md_span_iterator span = md_spans(run, in, out, 1); md_next_span(&span);) {
    md_channel_rows from = md_channel_rows_of(span.in, in), to = md_channel_rows_of(span.out, out);
    (run->output.dtype == MD_UINT8 ? kernels.saturate_u8 : kernels.saturate_f32)(&to, &from, span.width,
                                                                                 factor);
  }
  return MD_OK;
}

const md_step_class md_saturation_step = {"saturation", MD_REACH_ROW, .rows = saturation_rows,
                                          .describe = md_describe_number};

void md_add_saturation(md_chain *chain, double factor) {
  md_add_in_working_dtype(chain, &md_saturation_step, &factor, sizeof factor);
}

static md_status hue_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_colour_kernels kernels = md_colour_kernels_for(run->context->cpu);
  double turns = *(const double *)run->params;
  int16_t shift = md_hue_shift(turns);
  for (md_span_iterator span = md_spans(run, in, out, 1); md_next_span(&span);) {
    md_channel_rows from = md_channel_rows_of(span.in, in), to = md_channel_rows_of(span.out, out);
    if (run->output.dtype == MD_UINT8) kernels.turn_hue_u8(&to, &from, span.width, shift);
    else kernels.turn_hue_f32(&to, &from, span.width, (float)(6 * turns));
  }
  return MD_OK;
}

const md_step_class md_hue_step = {"hue", MD_REACH_ROW, .rows = hue_rows, .describe = md_describe_number};

void md_add_hue(md_chain *chain, double turns) {
  md_add_in_working_dtype(chain, &md_hue_step, &turns, sizeof turns);
}

static md_status channels_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const int *sources = run->params;
  for (int c = 0; c < run->output.channels; c++)
    for (md_span_iterator span = md_spans(run, in, out, 1); md_next_span(&span);)
      memcpy((char *)span.out + c * out->plane_stride, (const char *)span.in + sources[c] * in->plane_stride,
             (size_t)(span.width * md_dtype_size(run->output.dtype)));
  return MD_OK;
}

const md_step_class md_channels_step = {"channels", MD_REACH_ROW, .rows = channels_rows};

void md_add_channels(md_chain *chain, int *sources, int count) {
  md_raster output = chain->raster;
  output.channels = count;
  md_chain_add(chain, &md_channels_step, output, sources, (size_t)count * sizeof *sources);
}
