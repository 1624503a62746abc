#include "runtime/plan/steps/values/convert.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/arithmetic/arithmetic.h"
#include "runtime/kernels/convert/convert.h"

#include <math.h>
#include <stdio.h>

enum { CHUNK = 256 };
static const float level_scale = (float)(1.0 / 255);

static void shift_integers(md_dtype to, void *target, md_dtype from, const void *source, int count) {
  int64_t values[CHUNK];
  md_cast_row(MD_INT64, values, from, source, count);
  int shift = md_dtypes[to].value_bits - md_dtypes[from].value_bits;
  for (int i = 0; i < count; i++) {
    if (from == MD_BOOL) values[i] = values[i] ? INT64_MAX >> (62 - shift) : 0;
    else values[i] = shift < 0 ? values[i] >> -shift : (int64_t)((uint64_t)values[i] << shift);
  }
  md_cast_row(to, target, MD_INT64, values, count);
}

static void convert_chunk(md_conversion conversion, md_dtype to, void *target, md_dtype from,
                          const void *source, int count) {
  const md_dtype_facts *in = &md_dtypes[from], *out = &md_dtypes[to];
  if (conversion == MD_CONVERT_SCALE && !in->is_float && !out->is_float) {
    shift_integers(to, target, from, source, count);
    return;
  }
  double values[CHUNK];
  md_cast_row(MD_FLOAT64, values, from, source, count);
  if (conversion == MD_CONVERT_SCALE) {
    double factor = out->is_float ? 1 / in->white : out->white + 1 - 1e-3;
    bool is_single = md_working_dtype(from) == MD_FLOAT32 && md_working_dtype(to) == MD_FLOAT32;
    for (int i = 0; i < count; i++) {
      values[i] = is_single ? (float)values[i] * (float)factor : values[i] * factor;
      if (!out->is_float) values[i] = trunc(values[i]);
    }
  }
  md_store_rounded(to, target, values, count);
}

static md_status convert_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_convert_kernels kernels = md_convert_kernels_for(run->context->cpu);
  md_conversion conversion = *(const md_conversion *)run->params;
  md_dtype from = run->input.dtype, to = run->output.dtype;
  bool scales = conversion == MD_CONVERT_SCALE;
  bool is_cast = conversion == MD_CONVERT_CAST || (md_dtype_is_float(from) && md_dtype_is_float(to));
  md_arithmetic_kernel *cast = md_arithmetic_kernels_for(run->context->cpu)->casts[from][to];
  int width = out->rect.width;
  for (int c = 0; c < run->output.channels; c++) {
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      void *target = md_tile_row(out, c, y);
      const void *source = md_tile_row(in, c, y);
      if (from == MD_UINT8 && to == MD_FLOAT32)
        kernels.to_float(target, source, width, scales ? level_scale : 1);
      else if (from == MD_FLOAT32 && to == MD_UINT8 && scales) kernels.to_levels(target, source, width);
      else if (is_cast && cast) cast(target, source, NULL, NULL, width);
      else if (is_cast) md_cast_row(to, target, from, source, width);
      else
        for (int x = 0; x < width; x += CHUNK)
          convert_chunk(conversion, to, (char *)target + x * md_dtype_size(to), from,
                        (const char *)source + x * md_dtype_size(from), MD_MIN(CHUNK, width - x));
    }
  }
  return MD_OK;
}

static void describe_convert(const void *params, char *text, size_t size) {
  static const char *const names[] = {"cast", "rounded", "scaled"};
  snprintf(text, size, "%s", names[*(const md_conversion *)params]);
}

const md_step_class md_convert_step = {"to_dtype", MD_REACH_VALUE, MD_ROLE_CONVERT, .rows = convert_rows,
                                       .describe = describe_convert};

void md_add_convert(md_chain *chain, md_dtype dtype, md_conversion conversion) {
  if (chain->raster.dtype == dtype) return;
  md_raster output = chain->raster;
  output.dtype = dtype;
  md_chain_add(chain, &md_convert_step, output, &conversion, sizeof conversion);
}

static void normalize_any(md_dtype dtype, char *target, const char *source, int width, double mean,
                          double factor) {
  for (int x = 0; x < width; x += CHUNK) {
    double values[CHUNK];
    int count = MD_MIN(CHUNK, width - x);
    md_cast_row(MD_FLOAT64, values, dtype, source + x * md_dtype_size(dtype), count);
    for (int i = 0; i < count; i++) values[i] = (values[i] - mean) * factor;
    md_cast_row(dtype, target + x * md_dtype_size(dtype), MD_FLOAT64, values, count);
  }
}

static md_status normalize_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_convert_kernels kernels = md_convert_kernels_for(run->context->cpu);
  const double *pair = run->params;
  for (int c = 0; c < run->output.channels; c++, pair += 2) {
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      void *target = md_tile_row(out, c, y), *source = md_tile_row(in, c, y);
      if (run->input.dtype == MD_UINT8)
        kernels.to_normalized(target, source, out->rect.width, level_scale, (float)pair[0], (float)pair[1]);
      else if (run->output.dtype == MD_FLOAT32)
        kernels.normalize(target, source, out->rect.width, (float)pair[0], (float)pair[1]);
      else normalize_any(run->output.dtype, target, source, out->rect.width, pair[0], pair[1]);
    }
  }
  return MD_OK;
}

const md_step_class md_normalize_step = {"normalize", MD_REACH_VALUE, MD_ROLE_NORMALIZE,
                                         .rows = normalize_rows};

void md_add_normalize(md_chain *chain, const double *means, int mean_count, const double *deviations,
                      int deviation_count) {
  size_t size = 2 * sizeof(double) * (size_t)chain->raster.channels;
  double *pairs = md_alloc(chain->context, size);
  if (!pairs) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  for (int c = 0; c < chain->raster.channels; c++) {
    pairs[2 * c] = means[c % mean_count];
    pairs[2 * c + 1] = 1 / deviations[c % deviation_count];
  }
  md_chain_add(chain, &md_normalize_step, chain->raster, pairs, size);
  md_free(pairs);
}
