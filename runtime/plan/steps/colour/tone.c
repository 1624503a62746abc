#include "runtime/plan/steps/colour/tone.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/tone/tone.h"
#include "runtime/plan/steps/spans.h"

#include <math.h>
#include <stdio.h>

enum { CHUNK = 256 };

// The dtypes without a kernel go through one of these two, a chunk at a time.
typedef double real_map(const md_step_run *run, int channel, double value);
typedef int64_t integer_map(const md_step_run *run, int64_t value);

static void map_reals(const md_step_run *run, const md_span_iterator *span, real_map *map) {
  md_dtype dtype = run->output.dtype;
  for (int x = 0; x < span->width; x += CHUNK) {
    double values[CHUNK];
    int count = MD_MIN(CHUNK, span->width - x);
    md_cast_row(MD_FLOAT64, values, dtype, (const char *)span->in + x * md_dtype_size(dtype), count);
    for (int i = 0; i < count; i++) {
      values[i] = map(run, span->channel, values[i]);
      if (!md_dtype_is_float(dtype)) values[i] = trunc(values[i]);
    }
    md_store_rounded(dtype, (char *)span->out + x * md_dtype_size(dtype), values, count);
  }
}

static void map_integers(const md_step_run *run, const md_span_iterator *span, integer_map *map) {
  md_dtype dtype = run->output.dtype;
  for (int x = 0; x < span->width; x += CHUNK) {
    int64_t values[CHUNK];
    int count = MD_MIN(CHUNK, span->width - x);
    md_cast_row(MD_INT64, values, dtype, (const char *)span->in + x * md_dtype_size(dtype), count);
    for (int i = 0; i < count; i++) values[i] = map(run, values[i]);
    md_cast_row(dtype, (char *)span->out + x * md_dtype_size(dtype), MD_INT64, values, count);
  }
}

static const md_dtype_facts *facts_of(const md_step_run *run) { return &md_dtypes[run->output.dtype]; }

// ---- Linear

static double offset_of(const md_step_run *run, int channel) {
  const md_linear_params *params = run->params;
  return params->offsets[params->offset_count > 1 ? channel : 0] * facts_of(run)->white;
}

static double linear_real(const md_step_run *run, int channel, double value) {
  value = value * ((const md_linear_params *)run->params)->gain + offset_of(run, channel);
  return MD_CLAMP(value, 0, facts_of(run)->white);
}

static md_status linear_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  float gain = (float)((const md_linear_params *)run->params)->gain;
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    float offset = (float)offset_of(run, span.channel);
    if (run->output.dtype == MD_UINT8) kernels.linear_u8(span.out, span.in, span.width, gain, offset);
    else if (run->output.dtype == MD_FLOAT32) kernels.linear_f32(span.out, span.in, span.width, gain, offset);
    else map_reals(run, &span, linear_real);
  }
  return MD_OK;
}

static void describe_linear(const void *params, char *text, size_t size) {
  const md_linear_params *linear = params;
  snprintf(text, size, "times %g, plus %g%s", linear->gain, linear->offsets[0],
           linear->offset_count > 1 ? " ..." : "");
}

const md_step_class md_linear_step = {"linear", MD_REACH_VALUE, .rows = linear_rows,
                                      .describe = describe_linear};

void md_add_linear(md_chain *chain, double gain, const double *offsets, int offset_count) {
  md_linear_params params = {gain, offset_count};
  md_chain_add_with_tail(chain, &md_linear_step, chain->raster, &params, sizeof params, offsets,
                         (size_t)offset_count * sizeof *offsets);
}

// ---- Gamma

static double gamma_real(const md_step_run *run, int channel, double value) {
  (void)channel;
  const md_gamma_params *params = run->params;
  const md_dtype_facts *facts = facts_of(run);
  value = pow(value / facts->white, params->gamma);
  if (params->gain != 1) value = MD_CLAMP(value * params->gain, 0, 1);
  return facts->is_float ? value : value * (facts->white + 1 - 1e-3); // as to_dtype scales
}

static md_status gamma_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  const md_gamma_params *params = run->params;
  // A negative value has a real power only for an integer exponent.
  bool has_kernel = run->output.dtype == MD_FLOAT32 && params->gamma != floor(params->gamma);
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    if (has_kernel)
      kernels.gamma_f32(span.out, span.in, span.width, (float)params->gamma, (float)params->gain);
    else map_reals(run, &span, gamma_real);
  }
  return MD_OK;
}

static void describe_gamma(const void *params, char *text, size_t size) {
  const md_gamma_params *gamma = params;
  snprintf(text, size, "%g, gain %g", gamma->gamma, gamma->gain);
}

const md_step_class md_gamma_step = {"gamma", MD_REACH_VALUE, .prefers_table = true, .rows = gamma_rows,
                                     .describe = describe_gamma};

void md_add_gamma(md_chain *chain, double gamma, double gain) {
  md_chain_add(chain, &md_gamma_step, chain->raster, &(md_gamma_params){gamma, gain},
               sizeof(md_gamma_params));
}

// ---- Solarize

static double solarize_real(const md_step_run *run, int channel, double value) {
  (void)channel;
  return value >= *(const double *)run->params ? 1 - value : value;
}

static int64_t solarize_integer(const md_step_run *run, int64_t value) {
  int64_t white = INT64_MAX >> (63 - facts_of(run)->value_bits);
  return (double)value >= *(const double *)run->params ? value ^ white : value;
}

static md_status solarize_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  double threshold = *(const double *)run->params;
  uint8_t level = (uint8_t)ceil(MD_CLAMP(threshold, 0, 255));
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    if (run->output.dtype == MD_UINT8) kernels.solarize_u8(span.out, span.in, span.width, level);
    else if (run->output.dtype == MD_FLOAT32)
      kernels.solarize_f32(span.out, span.in, span.width, (float)threshold);
    else if (facts_of(run)->is_float) map_reals(run, &span, solarize_real);
    else map_integers(run, &span, solarize_integer);
  }
  return MD_OK;
}

static void describe_solarize(const void *params, char *text, size_t size) {
  double threshold = *(const double *)params;
  if (isinf(threshold)) snprintf(text, size, "all values");
  else snprintf(text, size, "from %g", threshold);
}

const md_step_class md_solarize_step = {"invert", MD_REACH_VALUE, .rows = solarize_rows,
                                        .describe = describe_solarize};

void md_add_solarize(md_chain *chain, double threshold) {
  md_chain_add(chain, &md_solarize_step, chain->raster, &threshold, sizeof threshold);
}

// ---- Posterize

static double posterize_real(const md_step_run *run, int channel, double value) {
  (void)channel;
  double levels = 1 << *(const int *)run->params, level = floor(value * levels);
  return MD_CLAMP(level, 0, levels - 1) / levels;
}

static int64_t posterize_integer(const md_step_run *run, int64_t value) {
  int bits = *(const int *)run->params;
  return value & (int64_t)(((UINT64_C(1) << bits) - 1) << (facts_of(run)->value_bits - bits));
}

static md_status posterize_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_tone_kernels kernels = md_tone_kernels_for(run->context->cpu);
  int bits = *(const int *)run->params;
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    if (run->output.dtype == MD_UINT8)
      kernels.posterize_u8(span.out, span.in, span.width, (uint8_t)(0xff00 >> bits));
    else if (run->output.dtype == MD_FLOAT32)
      kernels.posterize_f32(span.out, span.in, span.width, (float)(1 << bits));
    else if (facts_of(run)->is_float) map_reals(run, &span, posterize_real);
    else map_integers(run, &span, posterize_integer);
  }
  return MD_OK;
}

static void describe_posterize(const void *params, char *text, size_t size) {
  snprintf(text, size, "%d bits", *(const int *)params);
}

const md_step_class md_posterize_step = {"posterize", MD_REACH_VALUE, .rows = posterize_rows,
                                         .describe = describe_posterize};

void md_add_posterize(md_chain *chain, int bits) {
  md_chain_add(chain, &md_posterize_step, chain->raster, &bits, sizeof bits);
}
