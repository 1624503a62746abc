#include "runtime/plan/sparse.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/execute.h"
#include "runtime/plan/route.h"
#include "runtime/plan/steps/values/planes.h"

#include <string.h>

enum {
  THINNEST_CUT = 8,
  CUTTING_ROUNDS = 2, // after a rotation, trimming one side lets more be trimmed from the others
};

// One plane of a plan, as plans that are borrowed from its own: they hold no references.
typedef struct lone_plane {
  md_plan steps[MD_MAX_CHAIN + 1]; // from the last to the settled pixels
  md_plan *source;
  md_patches_params patch; // the source's, where that is a step
} lone_plane;

bool md_is_sparse(const md_plan *plan) {
  if (!plan || !plan->step || plan->raster.frames != 1 || md_dtype_size(plan->raster.dtype) != 1)
    return false;
  for (; plan->step; plan = plan->input) {
    if (plan->step->role == MD_ROLE_PATCHES) return !plan->location;
    bool keeps_blank = plan->step->keeps_blank && plan->step->keeps_blank(plan->params);
    if (plan->location || plan->operand_count > 0 || !(keeps_blank || plan->step->role == MD_ROLE_PLANES))
      return false;
  }
  return plan->pixels.column_stride == 1;
}

static void isolate(const md_plan *plan, int64_t plane, lone_plane *out) {
  for (md_plan *copy = out->steps;; plan = plan->input) {
    if (plan->step && plan->step->role == MD_ROLE_PLANES) {
      plane = ((const md_planes_params *)plan->params)->sources[plane];
      continue;
    }
    *copy =
        (md_plan){.raster = plan->raster, .pixels = plan->pixels, .step = plan->step, .params = plan->params};
    copy->raster.channels = 1;
    out->source = copy;
    if (!plan->step) {
      copy->pixels.offset += plane * plan->pixels.plane_stride;
      return;
    }
    if (plan->step->role == MD_ROLE_PATCHES) {
      out->patch = (md_patches_params){((const md_patches_params *)plan->params)->patches, plane};
      copy->params = &out->patch;
      return;
    }
    copy->input = copy + 1;
    copy++;
  }
}

static md_rect source_of(md_context *context, lone_plane *plane, md_rect region) {
  md_route route;
  md_route_plan(context, NULL, plane->steps, region, &route);
  bool reads_patch = route.count > 0 && route.links->plan == plane->source;
  return reads_patch ? route.links->run.region : route.start_region;
}

static md_rect find_object(const lone_plane *plane, md_rect region) {
  const md_pixels *pixels = &plane->source->pixels;
  if (!plane->source->step)
    return md_find_object((const uint8_t *)pixels->buffer->data + pixels->offset, pixels->row_stride, region);
  return md_rect_intersection(((const md_patch *)plane->patch.patches->data)[plane->patch.first].rect,
                              region);
}

// Takes a strip off one of the four sides of `rect`, and gives it.
static md_rect cut_strip(md_rect *rect, int side, int thickness) {
  md_rect strip = *rect;
  bool across = side % 2 == 0;
  int left_over = (across ? rect->width : rect->height) - thickness;
  *(across ? &strip.width : &strip.height) = thickness;
  *(across ? &rect->width : &rect->height) = left_over;
  if (side < 2) *(across ? &rect->x : &rect->y) += thickness;
  else *(across ? &strip.x : &strip.y) += left_over;
  return strip;
}

// Steps can map an output rectangle to its input, but not the reverse. So this finds where the object lands
// by trimming off ever thinner strips of the output whose input misses it.
static md_rect locate(md_context *context, lone_plane *plane) {
  md_rect rect = md_whole_rect(&plane->steps->raster);
  md_rect object = find_object(plane, source_of(context, plane, rect));
  if (object.width == 0 || plane->source == plane->steps) return object;
  for (int side = 0; side < 4 * CUTTING_ROUNDS; side++)
    for (int thickness = (side % 2 ? rect.height : rect.width) / 2; thickness >= THINNEST_CUT;
         thickness /= 2) {
      md_rect rest = rect;
      md_rect source = source_of(context, plane, cut_strip(&rest, side % 4, thickness));
      if (md_rect_intersection(source, object).width == 0) rect = rest;
    }
  return rect;
}

md_status md_sparse_plane(md_context *context, const md_plan *plan, int plane, md_rect *rect,
                          uint8_t *target) {
  lone_plane lone;
  isolate(plan, plane, &lone);
  *rect = locate(context, &lone);
  return rect->width > 0 ? md_execute_region(context, lone.steps, *rect, target) : md_poll(context);
}

md_status md_sparse_store(md_context *context, const md_plan *plan, uint8_t *target) {
  size_t width = (size_t)plan->raster.width, size = width * (size_t)plan->raster.height;
  uint8_t *inside = md_alloc(context, size);
  md_status status = inside ? MD_OK : MD_ERROR_MEMORY;
  for (int plane = 0; plane < plan->raster.channels && status == MD_OK; plane++, target += size) {
    md_rect rect;
    status = md_sparse_plane(context, plan, plane, &rect, inside);
    memset(target, 0, size);
    for (ptrdiff_t y = 0; y < rect.height && status == MD_OK; y++)
      memcpy(target + (rect.y + y) * (ptrdiff_t)width + rect.x, inside + y * rect.width, (size_t)rect.width);
  }
  md_free(inside);
  return status;
}
