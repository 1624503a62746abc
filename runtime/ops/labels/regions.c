// The connected regions of a mask: pixels of one id other than 0 that touch by a side or a corner.
#include "runtime/ops/operation.h"

#include <string.h>

// Pixels of one id in one row, from `left` to before `right`.
typedef struct run {
  int64_t id;
  size_t leader; // an earlier run of its region, or itself if it is the first
  int row, left, right;
} run;

typedef struct run_list {
  run *items;
  size_t count;
} run_list;

static size_t first_of_region(run *runs, size_t at) {
  while (runs[at].leader != at) at = runs[at].leader = runs[runs[at].leader].leader;
  return at;
}

static void join(run *runs, size_t a, size_t b) {
  a = first_of_region(runs, a);
  b = first_of_region(runs, b);
  if (a < b) runs[b].leader = a;
  else runs[a].leader = b;
}

// The row above has the runs from `above` to before `start`, and the last row the rest.
static void join_rows(const run_list *all, size_t above, size_t start) {
  run *runs = all->items;
  for (size_t i = start; i < all->count; i++) {
    while (above < start && runs[above].right < runs[i].left) above++;
    for (size_t j = above; j < start && runs[j].left <= runs[i].right; j++)
      if (runs[j].id == runs[i].id) join(runs, i, j);
  }
}

static md_status add_row(md_context *context, const int64_t *ids, int width, int row, run_list *all) {
  for (int left = 0, right = 0; left < width; left = right) {
    while (right < width && ids[right] == ids[left]) right++;
    if (ids[left] == 0) continue;
    run *grown = md_grow(context, all->items, all->count + 1, sizeof *grown);
    if (!grown) return MD_ERROR_MEMORY;
    all->items = grown;
    grown[all->count] = (run){ids[left], all->count, row, left, right};
    all->count++;
  }
  return md_poll(context);
}

static md_status find_runs(md_context *context, const md_tensor *dense, md_size size, run_list *all) {
  int64_t *ids = md_alloc(context, (size_t)size.width * sizeof *ids);
  md_status status = ids ? MD_OK : MD_ERROR_MEMORY;
  size_t above = 0, stride = (size_t)size.width * (size_t)md_dtype_size(dense->dtype);
  for (int row = 0; row < size.height && status == MD_OK; row++) {
    size_t start = all->count;
    md_cast_row(MD_INT64, ids, dense->dtype, (const char *)md_tensor_bytes(dense) + (size_t)row * stride,
                size.width);
    status = add_row(context, ids, size.width, row, all);
    join_rows(all, above, start);
    above = start;
  }
  md_free(ids);
  return status;
}

// A leader comes before its followers, so its region has a number by then.
static void write_runs(const run_list *all, int64_t (*rows)[5]) {
  int64_t regions = 0;
  for (size_t i = 0; i < all->count; i++) {
    run r = all->items[i];
    int64_t region = r.leader == i ? ++regions : rows[r.leader][4];
    memcpy(rows[i], (int64_t[]){r.left, r.row, r.right, r.row + 1, region}, sizeof rows[i]);
  }
}

// Gives N x 5: the left, top, right and bottom of each run, and its region. Regions count from 1 in reading
// order.
static md_status region_runs(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  (void)arguments;
  if (input->ndim != 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected H x W, got %s", md_tensor_text(input).text);
  md_size size;
  md_tensor dense = {0};
  MD_TRY(md_spatial_size(context, input, &size));
  MD_TRY(md_tensor_dense(context, input, input->dtype, &dense));
  run_list all = {0};
  md_status status = find_runs(context, &dense, size, &all);
  if (status == MD_OK) status = md_tensor_new(context, MD_INT64, 2, (int64_t[]){(int64_t)all.count, 5}, out);
  if (status == MD_OK && all.count > 0) write_runs(&all, md_tensor_bytes(out));
  md_free(all.items);
  md_tensor_release(&dense);
  return status;
}

const md_operation md_region_operations[] = {
    {"region_runs", .types = MD_TYPE_BIT(MD_TENSOR), .apply = region_runs, .internal = true},
    {0},
};
