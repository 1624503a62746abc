#include "runtime/plan/steps/values/noise.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/noise/noise.h"
#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

#include <stdio.h>

enum { CHUNK = 1024 };

static md_status noise_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_noise_kernels kernels = md_noise_kernels_for(run->context->cpu);
  const md_noise_params *params = run->params;
  const md_raster *raster = &run->output;
  double white = md_dtypes[raster->dtype].white;
  for (md_span_iterator span = md_row_spans(run, in, out, raster->channels); md_next_span(&span);) {
    int64_t row = (run->frame * raster->channels + span.channel) * raster->height + out->rect.y + span.row;
    uint64_t key = md_random_at(params->key, (uint64_t)row);
    for (int x = 0; x < span.width; x += CHUNK) {
      float noise[CHUNK];
      int count = MD_MIN(CHUNK, span.width - x);
      kernels.draw(noise, key, out->rect.x + x, count, (float)(params->mean * white),
                   (float)(params->sigma * white));
      if (raster->dtype == MD_UINT8)
        kernels.add_u8((uint8_t *)span.out + x, (const uint8_t *)span.in + x, noise, count, params->clips);
      else kernels.add_f32((float *)span.out + x, (const float *)span.in + x, noise, count, params->clips);
    }
  }
  return MD_OK;
}

static void describe_noise(const void *params, char *text, size_t size) {
  const md_noise_params *noise = params;
  snprintf(text, size, "mean %g, sigma %g", noise->mean, noise->sigma);
}

const md_step_class md_noise_step = {"noise", MD_REACH_ROW, .rows = noise_rows, .describe = describe_noise};

void md_add_noise(md_chain *chain, md_noise_params params) {
  md_add_in_working_dtype(chain, &md_noise_step, &params, sizeof params);
}
