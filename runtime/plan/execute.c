#include "runtime/plan/execute.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/colour/table.h"
#include "runtime/plan/steps/values/convert.h"
#include "runtime/plan/steps/values/gather.h"

#include <string.h>

enum {
  STRIP_BYTES = 48 << 10, // two strips fit the second-level cache with room to spare
  MIN_STRIP_ROWS = 8,
  MAX_STRIP_ROWS = 256,
  MIN_TABLE_PIXELS = 1024, // below this, making a table costs more than it saves
};

typedef struct execution {
  md_step_run own; // holds the executor's scratch
  md_route route;
  int prepared;    // links
  char *strips[2]; // between the steps of a stage
  char *stages[2]; // between stages
} execution;

void *md_step_scratch(md_step_run *run, size_t size) {
  char *block = md_alloc(run->context, MD_SLACK + size);
  if (!block) return NULL;
  memcpy(block, &run->scratch, sizeof run->scratch);
  run->scratch = block;
  return block + MD_SLACK;
}

void md_free_step_scratch(md_step_run *run) {
  while (run->scratch) {
    void *block = run->scratch;
    memcpy(&run->scratch, block, sizeof run->scratch);
    md_free(block);
  }
}

static void finish_link(md_link *link) {
  if (link->step->finish) link->step->finish(&link->run);
  md_free_step_scratch(&link->run);
}

md_pixels md_dense_pixels(const md_raster *raster) {
  md_pixels pixels = {.column_stride = md_dtype_size(raster->dtype)};
  pixels.row_stride = pixels.column_stride * raster->width;
  pixels.plane_stride = pixels.row_stride * raster->height;
  pixels.frame_stride = pixels.plane_stride * raster->channels;
  return pixels;
}

static md_tile tile_of(char *data, const md_pixels *pixels, int64_t frame, md_rect rect) {
  data += pixels->offset + frame * pixels->frame_stride;
  data += rect.y * pixels->row_stride + rect.x * pixels->column_stride;
  return (md_tile){data, pixels->row_stride, pixels->plane_stride, rect};
}

static bool is_tile(const md_plan *settled) {
  return settled->pixels.buffer->padded &&
         settled->pixels.column_stride == md_dtype_size(settled->raster.dtype);
}

static size_t scratch_row_stride(const md_step_run *run) {
  return md_round_up((size_t)(run->region.width * md_dtype_size(run->output.dtype)), 32);
}

static size_t scratch_size(const md_step_run *run, int rows) {
  return scratch_row_stride(run) * (size_t)rows * (size_t)run->output.channels;
}

static md_tile scratch_tile(char *data, const md_step_run *run, int first_row, int rows) {
  ptrdiff_t stride = (ptrdiff_t)scratch_row_stride(run);
  return (md_tile){
      data, stride, stride * rows, {run->region.x, run->region.y + first_row, run->region.width, rows}};
}

// The same memory, in the coordinates of `whole`: its rows from `first_row` on. This is all that a crop
// costs.
static md_tile relabel(md_tile tile, md_rect whole, int first_row, int rows) {
  tile.rect = (md_rect){whole.x, whole.y + first_row, whole.width, rows};
  return tile;
}

static md_tile strip_of(md_tile tile, md_rect whole, int first_row, int rows) {
  tile.data += first_row * tile.row_stride;
  return relabel(tile, whole, first_row, rows);
}

// ---- Preparing

static md_link gather_link(md_context *context, const md_plan *settled, md_rect region) {
  return (md_link){&md_gather_step,
                   .run = {context, &settled->pixels, .output = settled->raster, .region = region}};
}

// Runs `link` on a row of 256 values in each channel, and puts its result in their place.
static md_status run_on_table(md_step_run *owner, md_link link, md_tile *table) {
  md_step_run *run = &link.run;
  run->region = run->need = table->rect;
  char *data = md_step_scratch(owner, scratch_size(run, 1));
  if (!data) return MD_ERROR_MEMORY;
  md_tile result = scratch_tile(data, run, 0, 1);
  md_status status = link.step->prepare ? link.step->prepare(run) : MD_OK;
  if (status == MD_OK) status = link.step->rows(run, table, &result);
  finish_link(&link);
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

static md_status compose_tables(execution *e) {
  md_route *route = &e->route;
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
    MD_TRY(md_tabulate(&e->own, links, count, &links->run.params));
    links->step = &md_table_step;
    links->run.output.dtype = links[count - 1].run.output.dtype;
    remove_links(route, links + 1, count - 1);
  }
  return MD_OK;
}

static int stage_length(const md_link *links, const md_link *end) {
  int count = 1;
  while (links + count < end && links[count].step->reach != MD_REACH_AREA) count++;
  return count;
}

static int strip_rows(const md_link *links, int count) {
  size_t widest = 1;
  for (int i = 0; i < count; i++) widest = MD_MAX(widest, scratch_size(&links[i].run, 1));
  int rows = (int)MD_CLAMP(STRIP_BYTES / widest, MIN_STRIP_ROWS, MAX_STRIP_ROWS);
  return MD_MIN(rows - rows % MIN_STRIP_ROWS, links->run.region.height);
}

static md_status allocate_tiles(execution *e) {
  size_t strip_sizes[2] = {0};
  size_t stage_sizes[2] = {0};
  const md_link *end = e->route.links + e->route.count;
  int stage = 0;
  for (const md_link *links = e->route.links; links < end; stage ^= 1) {
    int count = stage_length(links, end);
    int rows = strip_rows(links, count);
    for (int i = 0; i < count - 1; i++)
      strip_sizes[i & 1] = MD_MAX(strip_sizes[i & 1], scratch_size(&links[i].run, rows));
    const md_step_run *last = &links[count - 1].run;
    links += count;
    if (links < end) stage_sizes[stage] = MD_MAX(stage_sizes[stage], scratch_size(last, last->region.height));
  }
  for (int i = 0; i < 2; i++) {
    if (strip_sizes[i]) e->strips[i] = md_step_scratch(&e->own, strip_sizes[i]);
    if (stage_sizes[i]) e->stages[i] = md_step_scratch(&e->own, stage_sizes[i]);
    if ((strip_sizes[i] && !e->strips[i]) || (stage_sizes[i] && !e->stages[i])) return MD_ERROR_MEMORY;
  }
  return MD_OK;
}

static md_status describe_operands(md_link *link) {
  md_step_run *run = &link->run;
  if (run->operand_count == 0) return MD_OK;
  run->operands = md_step_scratch(run, (size_t)run->operand_count * sizeof *run->operands);
  if (!run->operands) return MD_ERROR_MEMORY;
  md_rect place = link->step->place ? link->step->place(run->params) : md_whole_rect(&run->output);
  for (int i = 0; i < run->operand_count; i++)
    run->operands[i] = (md_step_operand){link->operands[i]->raster, place};
  return MD_OK;
}

static md_status prepare(execution *e, md_plan *plan, md_rect region) {
  md_route *route = &e->route;
  MD_TRY(md_settle_shared(e->own.context, plan));
  md_route_plan(e->own.context, plan, region, route);
  fold_scaling_into_normalize(route);
  MD_TRY(compose_tables(e));
  if (route->start && (route->count == 0 || !is_tile(route->start))) {
    *--route->links = gather_link(e->own.context, route->start, route->start_region);
    route->count++;
    route->start = NULL;
  }
  while (e->prepared < route->count) {
    md_link *link = &route->links[e->prepared];
    MD_TRY(describe_operands(link));
    e->prepared++;
    if (link->step->prepare) MD_TRY(link->step->prepare(&link->run));
  }
  return allocate_tiles(e);
}

// ---- Running

static md_status select_operand(md_step_run *run, int slot, const md_plan *operand) {
  const md_raster *raster = &operand->raster;
  md_tile *tile = &run->operands[slot].tile;
  if (raster->frames == 0 || (run->frame > 0 && raster->frames == 1)) return MD_OK;
  int64_t frame = run->frame % raster->frames;
  if (is_tile(operand)) {
    *tile = tile_of(operand->pixels.buffer->data, &operand->pixels, frame, md_whole_rect(raster));
    return MD_OK;
  }
  md_link gather = gather_link(run->context, operand, md_whole_rect(raster));
  gather.run.frame = frame;
  char *data = tile->data ? tile->data : md_step_scratch(run, scratch_size(&gather.run, raster->height));
  if (!data) return MD_ERROR_MEMORY;
  *tile = scratch_tile(data, &gather.run, 0, raster->height);
  return gather.step->rows(&gather.run, NULL, tile);
}

static md_status select_frame(md_link *link, int64_t frame) {
  link->run.frame = frame;
  for (int i = 0; i < link->run.operand_count; i++) MD_TRY(select_operand(&link->run, i, link->operands[i]));
  return MD_OK;
}

static bool has_adjacent_rows(const md_tile *tile, md_dtype dtype) {
  return tile->row_stride == tile->rect.width * md_dtype_size(dtype);
}

// A step that ignores positions takes contiguous rows as one, which saves the SIMD tail of each.
static md_status run_strip(md_link *link, md_tile in, md_tile out) {
  md_step_run *run = &link->run;
  if (link->step->reach == MD_REACH_VALUE && has_adjacent_rows(&in, run->input.dtype) &&
      has_adjacent_rows(&out, run->output.dtype) && out.rect.width <= MD_MAX_SIDE / out.rect.height)
    in.rect = out.rect = (md_rect){0, 0, out.rect.width * out.rect.height, 1};
  return link->step->rows(run, &in, &out);
}

static md_status run_stage(execution *e, md_link *links, int count, md_tile input, md_tile output) {
  md_step_run *head = &links->run;
  input = relabel(input, head->need, 0, head->need.height);
  if (links->step->begin_frame) MD_TRY(links->step->begin_frame(head, &input));

  int height = head->region.height;
  int most_rows = strip_rows(links, count);
  for (int row = 0; row < height; row += most_rows) {
    MD_TRY(md_poll(head->context));
    int rows = MD_MIN(most_rows, height - row);
    bool reads_rows = links->step->reach == MD_REACH_VALUE || links->step->reach == MD_REACH_ROW;
    md_tile in = reads_rows ? strip_of(input, head->need, row, rows) : input;
    for (int i = 0; i < count; i++) {
      md_step_run *run = &links[i].run;
      md_tile out = i + 1 < count ? scratch_tile(e->strips[i & 1], run, row, rows)
                                  : strip_of(output, run->region, row, rows);
      MD_TRY(run_strip(&links[i], in, out));
      if (i + 1 < count) in = relabel(out, links[i + 1].run.need, row, rows);
    }
  }
  return MD_OK;
}

static md_status run_frame(execution *e, int64_t frame, md_tile target) {
  const md_route *route = &e->route;
  md_link *end = route->links + route->count;
  for (md_link *link = route->links; link < end; link++) MD_TRY(select_frame(link, frame));

  md_tile input = {0};
  if (route->start)
    input = tile_of(route->start->pixels.buffer->data, &route->start->pixels, frame, route->start_region);
  int stage = 0;
  for (md_link *links = route->links; links < end; stage ^= 1) {
    int count = stage_length(links, end);
    const md_step_run *last = &links[count - 1].run;
    md_tile output =
        links + count < end ? scratch_tile(e->stages[stage], last, 0, last->region.height) : target;
    MD_TRY(run_stage(e, links, count, input, output));
    input = output;
    links += count;
  }
  return MD_OK;
}

md_status md_execute_region(md_context *context, md_plan *plan, md_rect region, void *target) {
  execution e; // not cleared whole: the route is large, and md_route_plan fills what it uses
  e.own = (md_step_run){.context = context};
  e.prepared = 0;
  e.strips[0] = e.strips[1] = e.stages[0] = e.stages[1] = NULL;

  md_raster part = {plan->raster.dtype, plan->raster.frames, plan->raster.channels, region.height,
                    region.width};
  md_pixels dense = md_dense_pixels(&part);
  md_status status = prepare(&e, plan, region);
  for (int64_t frame = 0; status == MD_OK && frame < plan->raster.frames; frame++)
    status = run_frame(&e, frame, tile_of(target, &dense, frame, md_whole_rect(&part)));

  for (int i = 0; i < e.prepared; i++) finish_link(&e.route.links[i]);
  md_free_step_scratch(&e.own);
  return status;
}
