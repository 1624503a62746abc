#include "runtime/plan/steps/colour/table.h"

#include "runtime/kernels/layout/layout.h"

static md_status table_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  int size = (int)md_dtype_size(run->output.dtype);
  for (int c = 0; c < run->output.channels; c++) {
    const char *table = (const char *)run->params + (ptrdiff_t)c * MD_TABLE_ENTRIES * size;
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
      kernels.look_up(md_tile_row(out, c, y), md_tile_row(in, c, y), table, out->rect.width, size);
  }
  return MD_OK;
}

const md_step_class md_table_step = {"table", MD_REACH_VALUE, .prefers_table = true, .rows = table_rows};
