#include "runtime/device/program.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/execute.h"

#include <string.h>

enum { ALIGNMENT = 16, SURFACE_ALIGNMENT = 128 };

// Gives `list` with room for `count` elements, or else as it was, with the status set.
static void *grow(md_program *program, void *list, size_t count, size_t size) {
  void *grown = program->status == MD_OK ? md_grow(program->context, list, count, size) : list;
  if (grown) return grown;
  if (program->status == MD_OK) program->status = MD_ERROR_MEMORY;
  return list;
}

int64_t md_program_constant(md_program *program, const void *data, size_t size) {
  size_t at = program->constants_size, end = md_round_up(at + size, ALIGNMENT);
  program->constants = grow(program, program->constants, end, 1);
  if (program->status != MD_OK) return 0;
  memset(program->constants + at, 0, end - at);
  if (data) memcpy(program->constants + at, data, size);
  program->constants_size = end;
  return (int64_t)at;
}

int64_t md_program_fill(md_program *program, md_dtype dtype, const double *numbers, int count, int planes) {
  int64_t at = md_program_constant(program, NULL, (size_t)planes * sizeof(uint64_t));
  for (int c = 0; c < planes && program->status == MD_OK; c++)
    md_cast_row(dtype, program->constants + at + c * sizeof(uint64_t), MD_FLOAT64, &numbers[c % count], 1);
  return at;
}

md_surface md_dense_surface(const md_raster *raster, md_rect rect, md_area area) {
  md_pixels dense =
      md_dense_pixels(&(md_raster){raster->dtype, raster->frames, raster->channels, rect.height, rect.width});
  return (md_surface){NULL,
                      0,
                      dense.frame_stride,
                      dense.plane_stride,
                      dense.row_stride,
                      raster->frames,
                      raster->channels,
                      rect.x,
                      rect.y,
                      rect.width,
                      rect.height,
                      (int)dense.column_stride,
                      raster->dtype,
                      area};
}

static md_surface reserve(size_t *used, const md_raster *raster, md_rect rect, md_area area) {
  md_surface surface = md_dense_surface(raster, rect, area);
  surface.offset = (int64_t)*used;
  *used += md_round_up((size_t)(surface.frame_stride * surface.frames), SURFACE_ALIGNMENT);
  return surface;
}

md_surface md_program_scratch(md_program *program, const md_raster *raster, md_rect rect) {
  return reserve(&program->scratch_size, raster, rect, MD_AREA_SCRATCH);
}

static void add_feed(md_program *program, md_plan *plan, md_rect region, int64_t at) {
  program->feeds = grow(program, program->feeds, program->feed_count + 1, sizeof *program->feeds);
  if (program->status == MD_OK)
    program->feeds[program->feed_count++] = (md_fed_region){md_plan_retain(plan), region, at};
}

md_surface md_program_feed(md_program *program, md_plan *plan, md_rect region) {
  md_surface surface = reserve(&program->feeds_size, &plan->raster, region, MD_AREA_UPLOADS);
  add_feed(program, plan, region, surface.offset);
  return surface;
}

md_surface md_program_blank(md_program *program, const md_raster *raster, md_rect rect) {
  md_rect row = {0, 0, rect.width, 1};
  md_surface surface = md_dense_surface(raster, rect, MD_AREA_UPLOADS);
  surface.offset =
      reserve(&program->feeds_size, &(md_raster){raster->dtype, 1, 1}, row, MD_AREA_UPLOADS).offset;
  surface.frame_stride = surface.plane_stride = surface.row_stride = 0;
  add_feed(program, NULL, (md_rect){0, 0, rect.width, surface.size}, surface.offset);
  return surface;
}

void md_program_hold(md_program *program, md_block *block) {
  program->blocks = grow(program, program->blocks, program->block_count + 1, sizeof(md_block *));
  if (program->status == MD_OK) program->blocks[program->block_count++] = md_block_retain(block);
}

// A surface with fewer frames repeats.
static void move_to_frame(md_surface *surface, int64_t frame) {
  if (surface->frames > 0) surface->offset += frame % surface->frames * surface->frame_stride;
}

void md_program_add(md_program *program, const md_pass *pass, int64_t frames) {
  for (int64_t frame = 0; frame < frames; frame++) {
    for (int first = 0; first < pass->planes; first += MD_PASS_PLANES) {
      program->passes = grow(program, program->passes, program->pass_count + 1, sizeof *pass);
      if (program->status != MD_OK) return;
      md_pass *part = &program->passes[program->pass_count++];
      *part = *pass;
      part->frame = frame;
      part->first_plane = first;
      if (pass->planes > MD_PASS_PLANES)
        part->planes = part->stored_planes = MD_MIN(MD_PASS_PLANES, pass->planes - first);
      move_to_frame(&part->in, frame);
      move_to_frame(&part->out, frame);
      for (int i = 0; i < MD_PASS_OPERANDS; i++) move_to_frame(&part->operands[i], frame);
    }
  }
}

static void drop_feeds(md_program *program) {
  for (size_t i = 0; i < program->feed_count; i++) md_plan_release(program->feeds[i].plan);
  program->feed_count = 0;
}

static void give_address(md_surface *surface, char *feeds, char *scratch) {
  if (surface->area == MD_AREA_UPLOADS) surface->base = feeds;
  if (surface->area == MD_AREA_SCRATCH) surface->base = scratch;
}

static void give_addresses(md_program *program, char *constants, char *feeds, char *scratch) {
  MD_EACH(md_pass, pass, program->passes, program->pass_count) {
    pass->constants = constants;
    give_address(&pass->in, feeds, scratch);
    give_address(&pass->out, feeds, scratch);
    for (int i = 0; i < MD_PASS_OPERANDS; i++) give_address(&pass->operands[i], feeds, scratch);
  }
}

static md_status fill_and_send(md_program *program, md_block *pinned, size_t feeds_at, size_t size) {
  if (program->constants_size) memcpy(pinned->data, program->constants, program->constants_size);
  MD_EACH(const md_fed_region, feed, program->feeds, program->feed_count) {
    char *target = pinned->data + feeds_at + feed->at;
    if (feed->plan) MD_TRY(md_execute_region(program->context, feed->plan, feed->region, target));
    else memset(target, 0, (size_t)feed->region.width * (size_t)feed->region.height);
  }
  drop_feeds(program);

  md_block *block;
  MD_TRY(md_block_new(program->context, program->device, MD_MEMORY_DEVICE, size + program->scratch_size,
                      &block));
  md_program_hold(program, block);
  char *data = block->data;
  md_block_release(block);
  MD_TRY(program->status);
  give_addresses(program, data, data + feeds_at, data + size);
  return size ? md_device_upload(program->context, data, pinned, size) : MD_OK;
}

md_status md_program_upload(md_program *program) {
  MD_TRY(program->status);
  size_t feeds_at = md_round_up(program->constants_size, SURFACE_ALIGNMENT),
         size = feeds_at + program->feeds_size;
  md_block *pinned;
  MD_TRY(md_block_new(program->context, program->device, MD_MEMORY_PINNED, size, &pinned));
  md_status status = fill_and_send(program, pinned, feeds_at, size);
  md_block_release(pinned);
  return status;
}

void md_program_release(md_program *program) {
  drop_feeds(program);
  for (size_t i = 0; i < program->block_count; i++) md_block_release(program->blocks[i]);
  md_free(program->blocks);
  md_free(program->feeds);
  md_free(program->constants);
  md_free(program->passes);
  *program = (md_program){0};
}
