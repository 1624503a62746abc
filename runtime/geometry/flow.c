#include "runtime/geometry/flow.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/mesh.h"
#include "runtime/geometry/projection.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 4096 }; // pixels that are carried together

typedef struct carrier {
  md_context *context;
  const md_mapping *mapping;
  md_size input;
  md_projection forward, back; // without a bend
  md_mesh mesh;                // with one
  md_point sources[BLOCK];     // of the block's pixels, in the input
  md_point starts[BLOCK];      // of their vectors, in the result
  md_point ends[BLOCK];
  md_sighting sightings[BLOCK];
} carrier;

static void project(const md_projection *projection, md_point *points, int count) {
  const double(*m)[3] = projection->at;
  MD_EACH(md_point, p, points, count) {
    double w = m[2][0] * p->x + m[2][1] * p->y + m[2][2];
    *p = (md_point){(m[0][0] * p->x + m[0][1] * p->y + m[0][2]) / w,
                    (m[1][0] * p->x + m[1][1] * p->y + m[1][2]) / w};
  }
}

// Takes positions of the input to the result.
static md_status move_forward(carrier *c, md_point *points, int count) {
  if (!c->mapping->bend) {
    project(&c->forward, points, count);
    return MD_OK;
  }
  MD_TRY(md_mesh_locate(&c->mesh, (md_ring){points, count}, c->sightings));
  for (int i = 0; i < count; i++) points[i] = c->sightings[i].at;
  return MD_OK;
}

static md_status find_sources(carrier *c, int64_t first, int count) {
  int width = c->mapping->canvas.width;
  for (int i = 0; i < count; i++) {
    int64_t row = (first + i) / width, column = (first + i) % width;
    c->starts[i] = c->sources[i] = (md_point){(double)column + 0.5, (double)row + 0.5};
  }
  if (!c->mapping->bend) {
    project(&c->back, c->sources, count);
    return MD_OK;
  }
  MD_TRY(c->mapping->bend(c->context, c->mapping, c->sources, (size_t)count));
  if (c->mesh.regular) return MD_OK;
  // A fold shows a place several times, and both ends of a vector have to be taken from the same copy.
  for (int i = 0; i < count; i++)
    c->starts[i] = isfinite(c->sources[i].x + c->sources[i].y) ? c->sources[i] : (md_point){0};
  return move_forward(c, c->starts, count);
}

static bool is_carried(const carrier *c, md_point source, double x, double y) {
  return (x != 0 || y != 0) && isfinite(x + y) && source.x > -0.5 && source.x < c->input.width + 0.5 &&
         source.y > -0.5 && source.y < c->input.height + 0.5;
}

static md_status carry_block(carrier *c, double *x, double *y, int count) {
  int carried = 0;
  for (int i = 0; i < count; i++)
    if (is_carried(c, c->sources[i], x[i], y[i]))
      c->ends[carried++] = (md_point){c->sources[i].x + x[i], c->sources[i].y + y[i]};
  MD_TRY(move_forward(c, c->ends, carried));
  const md_point *end = c->ends;
  for (int i = 0; i < count; i++) {
    if (!is_carried(c, c->sources[i], x[i], y[i])) continue;
    x[i] = end->x - c->starts[i].x;
    y[i] = end->y - c->starts[i].y;
    end++;
  }
  return md_poll(c->context);
}

static md_status carry_all(carrier *c, const md_tensor *flow) {
  if (c->mapping->bend) {
    MD_TRY(md_mesh_survey(c->context, c->mapping, c->input, &c->mesh));
    MD_TRY(md_mesh_build(&c->mesh));
  } else {
    memcpy(c->forward.at, c->mapping->matrix, sizeof c->forward.at);
    if (!md_projection_invert(c->forward, &c->back))
      return md_fail(c->context, MD_ERROR_ARGUMENT, "the picture would collapse to a line or a point");
  }
  double *values = md_tensor_bytes(flow);
  int64_t pixels = (int64_t)c->mapping->canvas.height * c->mapping->canvas.width;
  for (int64_t first = 0; first < pixels; first += BLOCK) {
    int count = (int)MD_MIN(BLOCK, pixels - first);
    MD_TRY(find_sources(c, first, count));
    for (int64_t at = first; at < md_tensor_count(flow); at += 2 * pixels)
      MD_TRY(carry_block(c, values + at, values + at + pixels, count));
  }
  return MD_OK;
}

md_status md_carry_vectors(md_context *context, const md_mapping *mapping, md_size input,
                           const md_tensor *flow) {
  carrier *c = md_alloc_zeroed(context, sizeof *c);
  if (!c) return MD_ERROR_MEMORY;
  c->context = context;
  c->mapping = mapping;
  c->input = input;
  md_status status = carry_all(c, flow);
  md_mesh_close(&c->mesh);
  md_free(c);
  return status;
}
