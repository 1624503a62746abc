#include "runtime/plan/steps/colour/colour_space.h"

#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

#include <stdio.h>

static md_status space_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_colour_space_kernels kernels = md_colour_space_kernels_for(run->context->cpu);
  md_colour_space_change change = *(const md_colour_space_change *)run->params;
  for (md_span_iterator span = md_spans(run, in, out, 1); md_next_span(&span);) {
    md_channel_rows from = md_channel_rows_of(span.in, in), to = md_channel_rows_of(span.out, out);
    (run->output.dtype == MD_UINT8 ? kernels.change_u8 : kernels.change_f32)(&to, &from, span.width, change);
  }
  return MD_OK;
}

static void describe_space(const void *params, char *text, size_t size) {
  static const char *const names[MD_COLOUR_SPACE_CHANGES] = {"to HSV",     "from HSV", "to YCrCb",
                                                             "from YCrCb", "to Lab",   "from Lab"};
  snprintf(text, size, "%s", names[*(const md_colour_space_change *)params]);
}

const md_step_class md_colour_space_step = {"space", MD_REACH_ROW, .rows = space_rows,
                                            .describe = describe_space};

void md_add_colour_space_change(md_chain *chain, md_colour_space_change change) {
  md_add_in_working_dtype(chain, &md_colour_space_step, &change, sizeof change);
}

static md_status shift_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_hsv_shift shift = *(const md_hsv_shift *)run->params;
  md_colour_space_kernels kernels = md_colour_space_kernels_for(run->context->cpu);
  for (md_span_iterator span = md_spans(run, in, out, 1); md_next_span(&span);) {
    md_channel_rows from = md_channel_rows_of(span.in, in), to = md_channel_rows_of(span.out, out);
    if (run->output.dtype == MD_UINT8) kernels.shift_hsv_u8(&to, &from, span.width, shift);
    else kernels.shift_hsv_f32(&to, &from, span.width, shift);
  }
  return MD_OK;
}

static void describe_shift(const void *params, char *text, size_t size) {
  const md_hsv_shift *shift = params;
  if (shift->saturation_gain == 1 && shift->value_gain == 1)
    snprintf(text, size, "by %d, %d, %d", shift->hue, shift->saturation, shift->value);
  else
    snprintf(text, size, "by %d, with gains of %g and %g", shift->hue, shift->saturation_gain,
             shift->value_gain);
}

const md_step_class md_hsv_shift_step = {"shift_hsv", MD_REACH_ROW, .rows = shift_rows,
                                         .describe = describe_shift};

void md_add_hsv_shift(md_chain *chain, md_hsv_shift shift) {
  md_add_in_working_dtype(chain, &md_hsv_shift_step, &shift, sizeof shift);
}
