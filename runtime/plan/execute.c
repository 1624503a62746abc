#include "runtime/plan/execute.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/fusion.h"
#include "runtime/plan/needs.h"
#include "runtime/plan/scratch.h"
#include "runtime/plan/steps/values/gather.h"

#include <string.h>

enum {
  STRIP_BYTES = 48 << 10, // two strips fit the second-level cache with room to spare
  MIN_STRIP_ROWS = 8,
  MAX_STRIP_ROWS = 256,
  // An operand that runs in strips holds its working memory for as long as its reader runs. Past this depth
  // of operands of operands, one is computed and closed before the next, so a wide tree is not open at once.
  MOST_NESTED_STRIPS = 2,
};

// Where the pixels of an operand come from.
typedef struct supply {
  md_pixels pixels;            // all that are needed, unless there is an execution
  struct execution *execution; // makes them on demand
  char *strip;                 // for that to write to
} supply;

// One run of one route.
typedef struct execution {
  md_step_run own; // holds the executor's scratch
  const md_graph *graph;
  int nesting;                        // how many readers wait for its strips
  int top;                            // the first row of its region
  int supplied;                       // links
  int prepared;                       // links
  int last_stage_rows;                // in a strip
  const md_pixels *start;             // what the first link reads, or NULL
  md_link *last_stage;                // its first link
  md_tile last_stage_input;           // in the current frame
  char *strips[2];                    // between the steps of a stage
  char *stages[2];                    // between stages
  supply *supplies[MD_MAX_CHAIN + 1]; // of each link, one for each operand
  md_route route;
} execution;

md_pixels md_dense_pixels(const md_raster *raster) {
  md_pixels pixels = {.column_stride = md_dtype_size(raster->dtype)};
  pixels.row_stride = pixels.column_stride * raster->width;
  pixels.plane_stride = pixels.row_stride * raster->height;
  pixels.frame_stride = pixels.plane_stride * raster->channels;
  return pixels;
}

static md_tile tile_of(char *data, const md_pixels *pixels, int64_t frame, md_rect rect) {
  data += pixels->offset + frame * pixels->frame_stride + rect.y * pixels->row_stride +
          rect.x * pixels->column_stride;
  return (md_tile){data, pixels->row_stride, pixels->plane_stride, rect};
}

// The layout of `region` alone, stored densely, in the coordinates of the whole.
static md_pixels dense_region(const md_raster *raster, md_rect region) {
  md_pixels pixels = md_dense_pixels(
      &(md_raster){raster->dtype, raster->frames, raster->channels, region.height, region.width});
  pixels.offset = -(region.y * pixels.row_stride + region.x * pixels.column_stride);
  return pixels;
}

static bool is_tile(const md_pixels *pixels, md_dtype dtype) {
  return pixels->buffer->padded && pixels->column_stride == md_dtype_size(dtype);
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

static int stage_length(const md_link *links, const md_link *end) {
  int count = 1;
  while (links + count < end && links[count].step->reach != MD_REACH_AREA) count++;
  return count;
}

static int strip_rows(const md_link *links, int count) {
  size_t widest = 1;
  for (int i = 0; i < count; i++) widest = MD_MAX(widest, md_scratch_size(&links[i].run, 1));
  int rows = (int)MD_CLAMP(STRIP_BYTES / widest, MIN_STRIP_ROWS, MAX_STRIP_ROWS);
  return MD_MIN(rows - rows % MIN_STRIP_ROWS, links->run.region.height);
}

// ---- Running

static md_status make_rows(execution *e, md_tile out);

// Gives each operand of the link its pixels under `rect`.
static md_status supply_operands(const execution *e, md_link *link, md_rect rect) {
  for (int i = 0; i < link->run.operand_count; i++) {
    const supply *s = &e->supplies[link - e->route.links][i];
    md_step_operand *operand = &link->run.operands[i];
    md_rect need = md_operand_need(link->plan, i, rect);
    if (need.width == 0) continue;
    if (!s->execution) {
      operand->tile =
          tile_of(s->pixels.buffer->data, &s->pixels, link->run.frame % operand->raster.frames, need);
      continue;
    }
    md_step_run shape = {.output = operand->raster, .region = need};
    operand->tile = md_scratch_tile(s->strip, &shape, 0, need.height);
    MD_TRY(make_rows(s->execution, operand->tile));
  }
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

// Fills `output`, the next rows of the stage's region, in strips of `most_rows`. The first of them is that
// region's row `first_row`.
static md_status run_stage(execution *e, md_link *links, int count, int most_rows, md_tile input,
                           md_tile output, int first_row) {
  const md_step_run *head = &links->run;
  bool reads_rows = links->step->reach == MD_REACH_VALUE || links->step->reach == MD_REACH_ROW;
  for (int done = 0; done < output.rect.height; done += most_rows) {
    MD_TRY(md_poll(head->context));
    int row = first_row + done, rows = MD_MIN(most_rows, output.rect.height - done);
    md_tile in = reads_rows ? strip_of(input, head->need, row, rows) : input;
    for (int i = 0; i < count; i++) {
      md_step_run *run = &links[i].run;
      md_tile out = i + 1 < count
                        ? md_scratch_tile(e->strips[i & 1], run, row, rows)
                        : relabel(strip_of(output, output.rect, done, rows), run->region, row, rows);
      if (run->operand_count > 0) MD_TRY(supply_operands(e, &links[i], out.rect));
      MD_TRY(run_strip(&links[i], in, out));
      if (i + 1 < count) in = relabel(out, links[i + 1].run.need, row, rows);
    }
  }
  return MD_OK;
}

// Fills `out`, which is the next rows of the execution's region.
static md_status make_rows(execution *e, md_tile out) {
  int count = (int)(e->route.links + e->route.count - e->last_stage);
  return run_stage(e, e->last_stage, count, e->last_stage_rows, e->last_stage_input, out,
                   out.rect.y - e->top);
}

// Runs all stages but the last, which is then ready for make_rows.
static md_status begin_frame(execution *e, int64_t frame) {
  const md_route *route = &e->route;
  for (int k = 0; k < route->count; k++) {
    route->links[k].run.frame = frame;
    for (int i = 0; i < route->links[k].run.operand_count; i++)
      if (e->supplies[k][i].execution) MD_TRY(begin_frame(e->supplies[k][i].execution, frame));
  }

  md_tile input = {0};
  if (e->start) input = tile_of(e->start->buffer->data, e->start, frame, route->start_region);
  int stage = 0;
  for (md_link *links = route->links;; stage ^= 1) {
    input = relabel(input, links->run.need, 0, links->run.need.height);
    if (links->step->begin_frame) MD_TRY(links->step->begin_frame(&links->run, &input));
    if (links == e->last_stage) break;
    int count = stage_length(links, e->last_stage);
    const md_step_run *last = &links[count - 1].run;
    md_tile output = md_scratch_tile(e->stages[stage], last, 0, last->region.height);
    MD_TRY(run_stage(e, links, count, strip_rows(links, count), input, output, 0));
    input = output;
    links += count;
  }
  e->last_stage_input = input;
  return MD_OK;
}

// ---- Preparing

static md_status blank_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  for (int c = 0; c < run->output.channels; c++)
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
      memset(md_tile_row(out, c, y), 0, (size_t)(out->rect.width * md_dtype_size(run->output.dtype)));
  return MD_OK;
}

// Stands in for an input that is not needed.
static const md_step_class blank_step = {"blank", MD_REACH_SOURCE, .rows = blank_rows};

static const md_pixels *start_pixels(const execution *e) {
  const md_plan *start = e->route.start;
  return !start ? NULL : start->step ? md_graph_node(e->graph, start)->result : &start->pixels;
}

// Lays out the route. The execution is not cleared whole, since most of it is room that is filled as needed.
static void open_execution(execution *e, const md_graph *graph, md_plan *plan, md_rect region, int nesting) {
  e->own = (md_step_run){.context = graph->context};
  e->graph = graph;
  e->nesting = nesting;
  e->top = region.y;
  e->supplied = e->prepared = 0;
  e->strips[0] = e->strips[1] = e->stages[0] = e->stages[1] = NULL;
  md_route_plan(graph->context, graph, plan, region, &e->route);
  e->start = start_pixels(e);
}

static void close_execution(execution *e) {
  for (int k = 0; k < e->prepared; k++) {
    md_link *link = &e->route.links[k];
    if (link->step->finish) link->step->finish(&link->run);
    md_free_step_scratch(&link->run);
  }
  for (int k = 0; k < e->supplied; k++)
    for (int i = 0; i < e->route.links[k].run.operand_count; i++) {
      supply *s = &e->supplies[k][i];
      if (s->execution) close_execution(s->execution);
      md_free(s->execution);
      md_buffer_release(s->pixels.buffer);
    }
  md_free_step_scratch(&e->own);
}

// Makes sure that the first link has a tile to read, or is a source.
static void add_source(execution *e) {
  md_route *route = &e->route;
  md_link source = {.run = {e->own.context}};
  if (e->start && (route->count == 0 || !is_tile(e->start, route->start->raster.dtype))) {
    source.step = &md_gather_step;
    source.run.params = e->start;
    source.run.output = route->start->raster;
    source.run.region = route->start_region;
  } else if (!e->start && route->links->step->reach != MD_REACH_SOURCE) {
    source.step = &blank_step;
    source.run.output = route->links->run.input;
    source.run.region = route->links->run.need;
  } else return;
  *--route->links = source;
  route->count++;
  e->start = NULL;
}

static md_status allocate_tiles(execution *e) {
  size_t strip_sizes[2] = {0};
  size_t stage_sizes[2] = {0};
  const md_link *end = e->route.links + e->route.count;
  int stage = 0;
  for (md_link *links = e->route.links; links < end; stage ^= 1) {
    int count = stage_length(links, end);
    int rows = e->last_stage_rows = strip_rows(links, count);
    e->last_stage = links;
    for (int i = 0; i < count - 1; i++)
      strip_sizes[i & 1] = MD_MAX(strip_sizes[i & 1], md_scratch_size(&links[i].run, rows));
    const md_step_run *last = &links[count - 1].run;
    links += count;
    if (links < end)
      stage_sizes[stage] = MD_MAX(stage_sizes[stage], md_scratch_size(last, last->region.height));
  }
  for (int i = 0; i < 2; i++) {
    if (strip_sizes[i]) e->strips[i] = md_step_scratch(&e->own, strip_sizes[i]);
    if (stage_sizes[i]) e->stages[i] = md_step_scratch(&e->own, stage_sizes[i]);
    if ((strip_sizes[i] && !e->strips[i]) || (stage_sizes[i] && !e->stages[i])) return MD_ERROR_MEMORY;
  }
  return MD_OK;
}

static md_status prepare(execution *e);

// Runs an open execution of `plan` to its end.
static md_status run_whole(execution *e, const md_raster *raster, md_rect region, char *target) {
  MD_TRY(prepare(e));
  md_pixels dense = dense_region(raster, region);
  for (int64_t frame = 0; frame < raster->frames; frame++) {
    MD_TRY(begin_frame(e, frame));
    MD_TRY(make_rows(e, tile_of(target, &dense, frame, region)));
  }
  return MD_OK;
}

// The same into a new buffer, which `out` holds even after a failure.
static md_status run_into_buffer(execution *e, const md_raster *raster, md_rect region, md_pixels *out) {
  *out = dense_region(raster, region);
  out->buffer = md_buffer_new(e->own.context, (size_t)(out->frame_stride * raster->frames));
  return out->buffer ? run_whole(e, raster, region, out->buffer->data) : MD_ERROR_MEMORY;
}

// `rows` is the most that the link makes at a time.
static md_status open_supply(execution *reader, const md_link *link, int slot, int rows, supply *s) {
  md_plan *plan = link->plan->operands[slot];
  const md_raster *raster = &plan->raster;
  md_rect need = md_operand_need(link->plan, slot, link->run.region);
  // What is broadcast down or over frames would be computed again and again, and one strip is all anyway.
  bool in_strips =
      reader->nesting < MOST_NESTED_STRIPS && raster->frames == link->run.output.frames && need.height > rows;
  execution *e = s->execution = md_alloc(reader->own.context, sizeof *e);
  if (!e) return MD_ERROR_MEMORY;
  open_execution(e, reader->graph, plan, need, reader->nesting + 1);

  md_status status = MD_OK;
  if (e->route.count == 0 && is_tile(e->start, raster->dtype)) {
    s->pixels = *e->start; // perhaps through a crop
    s->pixels.offset += (e->route.start_region.y - need.y) * s->pixels.row_stride +
                        (e->route.start_region.x - need.x) * s->pixels.column_stride;
    md_buffer_retain(s->pixels.buffer);
  } else if (in_strips) {
    s->strip =
        md_step_scratch(&e->own, md_scratch_size(&(md_step_run){.output = *raster, .region = need}, rows));
    return s->strip ? prepare(e) : MD_ERROR_MEMORY;
  } else status = run_into_buffer(e, raster, need, &s->pixels);
  close_execution(e);
  md_free(e);
  s->execution = NULL;
  return status;
}

static md_status open_operands(execution *e, md_link *link, int rows) {
  md_step_run *run = &link->run;
  size_t count = (size_t)run->operand_count;
  supply *supplies = NULL;
  if (count > 0) {
    run->operands = md_step_scratch(&e->own, count * sizeof *run->operands);
    supplies = run->operands ? md_step_scratch(&e->own, count * sizeof *supplies) : NULL;
    if (!supplies) return MD_ERROR_MEMORY;
    memset(supplies, 0, count * sizeof *supplies);
  }
  e->supplies[e->supplied++] = supplies;
  for (int i = 0; i < run->operand_count; i++) {
    run->operands[i] = (md_step_operand){link->plan->operands[i]->raster, md_place_of(link->plan)};
    MD_TRY(open_supply(e, link, i, rows, &supplies[i]));
  }
  return MD_OK;
}

static md_status prepare(execution *e) {
  md_route *route = &e->route;
  MD_TRY(md_fuse_links(&e->own, route));
  add_source(e);
  md_link *end = route->links + route->count;
  for (md_link *link = route->links; link < end;) {
    int count = stage_length(link, end), rows = strip_rows(link, count);
    for (; count > 0; count--) MD_TRY(open_operands(e, link++, rows));
  }
  while (e->prepared < route->count) {
    md_link *link = &route->links[e->prepared++];
    if (link->step->prepare) MD_TRY(link->step->prepare(&link->run));
  }
  return allocate_tiles(e);
}

// ---- A whole graph

static md_status compute_shared(const md_graph *graph, md_node *node) {
  md_pixels *pixels = md_alloc(graph->context, sizeof *pixels);
  if (!pixels) return MD_ERROR_MEMORY;
  execution e;
  open_execution(&e, graph, node->plan, node->region, 0);
  md_status status = run_into_buffer(&e, &node->plan->raster, node->region, pixels);
  close_execution(&e);
  node->result = pixels;
  return status;
}

// Computes all that has several readers. The graph must be closed, also after a failure.
static md_status open_graph(md_context *context, md_plan *plan, md_rect region, md_graph *graph) {
  MD_TRY(md_graph_prepare(context, plan, region, NULL, graph));
  for (size_t i = 0; i < graph->count; i++) {
    md_node *node = &graph->nodes[i];
    node->plan->was_run |= node->region.width > 0;
    if (node->sharing == MD_SHARED) MD_TRY(compute_shared(graph, node));
  }
  return MD_OK;
}

static void close_graph(md_graph *graph) {
  for (size_t i = 0; i < graph->count; i++) {
    md_pixels *pixels = graph->nodes[i].result;
    if (pixels) md_buffer_release(pixels->buffer);
    md_free(pixels);
  }
  md_graph_release(graph);
}

md_status md_execute_region(md_context *context, md_plan *plan, md_rect region, void *target) {
  md_graph graph;
  md_status status = open_graph(context, plan, region, &graph);
  if (status == MD_OK) {
    execution e;
    open_execution(&e, &graph, plan, region, 0);
    status = run_whole(&e, &plan->raster, region, target);
    close_execution(&e);
  }
  close_graph(&graph);
  return status;
}

// ---- Chosen rows

struct md_row_reader {
  const md_raster *raster;
  md_graph graph;
  bool is_open; // the execution
  execution execution;
};

bool md_can_skip_rows(const md_plan *plan) {
  return plan && plan->step && plan->step->is_formula && !plan->input && !plan->location &&
         plan->raster.frames == 1;
}

md_status md_open_rows(md_context *context, md_plan *plan, md_row_reader **out) {
  md_row_reader *reader = *out = md_alloc(context, sizeof *reader);
  if (!reader) return MD_ERROR_MEMORY;
  reader->raster = &plan->raster;
  reader->is_open = false;
  md_rect whole = md_whole_rect(&plan->raster);
  MD_TRY(open_graph(context, plan, whole, &reader->graph));
  // At this depth its operands are computed beforehand. In strips, they could not skip rows.
  open_execution(&reader->execution, &reader->graph, plan, whole, MOST_NESTED_STRIPS);
  reader->is_open = true;
  MD_TRY(prepare(&reader->execution));
  return begin_frame(&reader->execution, 0);
}

md_status md_read_rows(md_row_reader *reader, int first, int count, void *target) {
  md_rect rows = {0, first, reader->raster->width, count};
  md_pixels dense = dense_region(reader->raster, rows);
  return make_rows(&reader->execution, tile_of(target, &dense, 0, rows));
}

void md_close_rows(md_row_reader *reader) {
  if (!reader) return;
  if (reader->is_open) close_execution(&reader->execution);
  close_graph(&reader->graph);
  md_free(reader);
}
