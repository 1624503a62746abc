#include "runtime/plan/fusion.h"

#include "runtime/plan/scratch.h"
#include "runtime/plan/steps/colour/table.h"
#include "runtime/plan/steps/values/convert.h"

#include <string.h>

enum { MIN_TABLE_PIXELS = 1024 }; // below this, making a table costs more than it saves

// Runs `link` on a row of 256 values in each channel, and puts its result in their place.
static md_status run_on_table(md_step_run *owner, md_link link, md_tile *table) {
  md_step_run *run = &link.run;
  run->region = run->need = table->rect;
  char *data = md_step_scratch(owner, md_scratch_size(run, 1));
  if (!data) return MD_ERROR_MEMORY;
  md_tile result = md_scratch_tile(data, run, 0, 1);
  md_status status = link.step->prepare ? link.step->prepare(run) : MD_OK;
  if (status == MD_OK) status = link.step->rows(run, table, &result);
  if (link.step->finish) link.step->finish(run);
  md_free_step_scratch(run);
  *table = result;
  return status;
}

md_status md_tabulate(md_step_run *owner, const md_link *links, int count, const void **tables) {
  uint8_t *ramp = md_step_scratch(owner, MD_TABLE_ENTRIES);
  if (!ramp) return MD_ERROR_MEMORY;
  for (int i = 0; i < MD_TABLE_ENTRIES; i++) ramp[i] = (uint8_t)i;
  md_tile table = {(char *)ramp, .rect = {0, 0, MD_TABLE_ENTRIES, 1}};
  for (int i = 0; i < count; i++) MD_TRY(run_on_table(owner, links[i], &table));
  *tables = table.data;
  return MD_OK;
}

static void remove_links(md_route *route, md_link *first, int count) {
  route->count -= count;
  memmove(first, first + count, (size_t)(route->links + route->count - first) * sizeof *first);
}

// Nearly every recipe ends with these two steps.
static void fold_scaling_into_normalize(md_route *route) {
  for (md_link *link = route->links; link + 1 < route->links + route->count; link++) {
    if (link->step->role != MD_ROLE_CONVERT || link[1].step->role != MD_ROLE_NORMALIZE) continue;
    bool scales = *(const md_conversion *)link->run.params == MD_CONVERT_SCALE;
    if (!scales || link->run.input.dtype != MD_UINT8 || link->run.output.dtype != MD_FLOAT32) continue;
    link[1].run.input.dtype = MD_UINT8;
    remove_links(route, link, 1);
  }
}

static md_status compose_tables(md_step_run *owner, md_route *route) {
  for (int first = 0; first < route->count; first++) {
    md_link *links = route->links + first;
    const md_step_run *run = &links->run;
    int left = route->count - first;
    int count = 0;
    bool wanted = false;
    for (; count < left && links[count].step->reach == MD_REACH_VALUE; count++)
      wanted |= links[count].step->prefers_table;
    int64_t pixels = run->output.frames * run->region.width * run->region.height;
    if (count == 1 && links->step == &md_table_step) continue;
    if (!(wanted || count > 2) || run->input.dtype != MD_UINT8 || pixels < MIN_TABLE_PIXELS) continue;
    MD_TRY(md_tabulate(owner, links, count, &links->run.params));
    links->step = &md_table_step;
    links->run.output.dtype = links[count - 1].run.output.dtype;
    remove_links(route, links + 1, count - 1);
  }
  return MD_OK;
}

md_status md_fuse_links(md_step_run *owner, md_route *route) {
  fold_scaling_into_normalize(route);
  return compose_tables(owner, route);
}
