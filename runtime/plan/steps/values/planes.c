#include "runtime/plan/steps/values/planes.h"

#include <stdio.h>
#include <string.h>

static md_status planes_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const md_planes_params *params = run->params;
  size_t size = (size_t)(out->rect.width * md_dtype_size(run->output.dtype));
  for (int c = 0; c < run->output.channels; c++)
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
      memcpy(md_tile_row(out, c, y), md_tile_row(in, (int)params->sources[c], y), size);
  return MD_OK;
}

static void describe_planes(const void *params, char *text, size_t size) {
  snprintf(text, size, "%lld kept", (long long)((const md_planes_params *)params)->count);
}

const md_step_class md_planes_step = {"select_planes", MD_REACH_ROW, MD_ROLE_PLANES, .rows = planes_rows,
                                      .describe = describe_planes};

// Parameters that hold references cannot be copied.
static bool can_follow(const md_plan *plan) {
  const md_step_class *step = plan->step;
  return step && step->treats_planes_alike && !step->release && step->treats_planes_alike(plan->params);
}

// Makes the chain, which is empty, the picked planes of `plan`.
static void rebuild(md_chain *chain, md_plan *plan, const int64_t *sources, int count) {
  md_raster output = plan->raster;
  output.channels = count;
  if (!can_follow(plan)) {
    chain->plan = md_plan_retain(plan);
    chain->raster = plan->raster;
    md_chain_add_with_tail(chain, &md_planes_step, output, &(md_planes_params){count},
                           sizeof(md_planes_params), sources, (size_t)count * sizeof *sources);
    return;
  }
  rebuild(chain, plan->input, sources, count);
  if (chain->status != MD_OK) return;
  for (int i = 0; i < plan->operand_count; i++) md_chain_operand_plan(chain, plan->operands[i]);
  md_chain_add(chain, plan->step, output, plan->params, md_plan_params_size(plan));
}

void md_add_planes(md_chain *chain, const int64_t *sources, int count) {
  if (chain->status != MD_OK) return;
  md_plan *whole = chain->plan;
  chain->plan = NULL;
  rebuild(chain, whole, sources, count);
  md_plan_release(whole);
}
