// Lines, circles, polygons and text. The Lua layer turns lists and names of colours into tensors for these.
#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/geometry/follow.h"
#include "runtime/geometry/polygons.h"
#include "runtime/ops/operation.h"
#include "runtime/plan/steps/shapes/font.h"

#include <inttypes.h>
#include <math.h>

// Of coordinates and lengths.
#define FURTHEST 1e9

// Every operation has these parameters first.
enum { POINTS, COLOR, OPACITY, SOFTNESS, WIDTH, OWN };

// One call. Its tensors are dense and float64.
typedef struct job {
  md_chain chain;
  md_drawing drawing;
  const md_tensor *input;
  md_tensor points, color, opacity, width, radius;
  md_polygons polygons; // if those were given for the points
  int64_t count;        // of shapes
  int64_t points_each;
  double softness;
} job;

static bool holds_classes(const md_tensor *input) {
  return input->meta.type == MD_MASK || input->dtype == MD_BOOL;
}

static const double *values_of(const md_tensor *dense) { return md_tensor_bytes(dense); }

static double value_for(const md_tensor *dense, int64_t shape) {
  return values_of(dense)[md_tensor_count(dense) > 1 ? shape : 0];
}

// ---- Reading the arguments

static md_status read_between(md_context *context, const char *name, const md_tensor *given, double low,
                              double high, md_tensor *out) {
  MD_TRY(md_tensor_dense(context, given, MD_FLOAT64, out));
  for (int64_t i = 0, count = md_tensor_count(out); i < count; i++)
    if (!(values_of(out)[i] >= low && values_of(out)[i] <= high))
      return md_fail(context, MD_ERROR_ARGUMENT, "%s must be from %g to %g, got %g", name, low, high,
                     values_of(out)[i]);
  return MD_OK;
}

static md_status read_for_each(job *j, const char *name, const md_tensor *given, double high,
                               md_tensor *out) {
  int64_t count = md_tensor_count(given);
  if (count != 1 && (count != j->count || given->shape[0] != count))
    return md_fail(j->chain.context, MD_ERROR_ARGUMENT,
                   "%s must be one number, or one for each of the %" PRId64 " shapes, got %s", name, j->count,
                   md_tensor_text(given).text);
  return read_between(j->chain.context, name, given, 0, high, out);
}

// `given` is Polygons, or N x K x 2.
static md_status read_points(job *j, const md_tensor *given) {
  md_context *context = j->chain.context;
  if (given->meta.type == MD_POLYGONS) {
    MD_TRY(md_polygons_open(context, given, &j->polygons));
    j->count = j->polygons.objects;
  } else if (given->ndim == 3 && given->shape[2] == 2 &&
             MD_MAX(given->shape[0], given->shape[1]) <= INT32_MAX) {
    j->count = given->shape[0];
    j->points_each = given->shape[1];
  } else return md_fail(context, MD_ERROR_ARGUMENT, "cannot take %s as points", md_tensor_text(given).text);
  return read_between(context, "coordinates", given, -FURTHEST, FURTHEST, &j->points);
}

// Gives a row for all shapes or for each, with a value for each channel that is painted.
static md_status read_color(job *j, const md_tensor *given) {
  md_context *context = j->chain.context;
  int64_t channels = j->chain.raster.channels,
          painted = channels - (j->input->meta.range.alpha && channels > 1);
  int64_t rows = given->ndim == 2 ? given->shape[0] : 1,
          columns = given->ndim > 0 ? given->shape[given->ndim - 1] : 1;
  if (given->ndim > 2 || (rows != 1 && rows != j->count) ||
      (columns != 1 && columns != painted && columns != channels))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "color must have one value, or one for each of the %" PRId64
                   " channels, or a row of those for each of the %" PRId64 " shapes, got %s",
                   painted, j->count, md_tensor_text(given).text);
  md_tensor wide = *given;
  wide.strides[0] = given->ndim == 2 ? given->strides[0] : 0;
  wide.strides[1] = columns > 1 ? given->strides[given->ndim - 1] : 0;
  wide.ndim = 2;
  wide.shape[0] = rows;
  wide.shape[1] = columns > 1 ? columns : painted;
  const md_dtype_facts *facts = &md_dtypes[j->input->dtype];
  MD_TRY(read_between(context, "color", &wide, facts->lowest, facts->highest, &j->color));
  for (int64_t i = 0, count = md_tensor_count(&j->color); i < count; i++)
    MD_TRY(md_check_level(context, j->input, values_of(&j->color)[i]));
  return MD_OK;
}

static md_status read_job(job *j, const md_argument *arguments) {
  MD_TRY(j->chain.status);
  MD_TRY(read_points(j, arguments[POINTS].tensor));
  MD_TRY(read_color(j, arguments[COLOR].tensor));
  MD_TRY(read_for_each(j, "opacity", arguments[OPACITY].tensor, 1, &j->opacity));
  if (arguments[WIDTH].present)
    MD_TRY(read_for_each(j, "width", arguments[WIDTH].tensor, FURTHEST, &j->width));
  j->softness = holds_classes(j->input) ? 0 : arguments[SOFTNESS].number;
  for (int64_t i = 0; i < md_tensor_count(&j->opacity) && holds_classes(j->input); i++)
    if (fmod(values_of(&j->opacity)[i], 1) != 0)
      return md_fail(j->chain.context, MD_ERROR_ARGUMENT, "an opacity of %g would mix the classes of %s",
                     values_of(&j->opacity)[i], md_tensor_text(j->input).text);
  return MD_OK;
}

// Gives whether there is work to do. `end_job` must follow either way.
static bool begin_job(job *j, md_context *context, const md_tensor *input, const md_argument *arguments) {
  *j = (job){md_chain_begin(context, input), {&j->chain}, input};
  md_chain_fail(&j->chain, read_job(j, arguments));
  return j->chain.status == MD_OK;
}

static md_status end_job(job *j, md_tensor *out) {
  const md_tensor *color = &j->color;
  md_add_drawing(&j->drawing, color->storage ? values_of(color) : NULL, (size_t)color->shape[0],
                 (int)color->shape[1]);
  md_tensor *held[] = {&j->points, &j->color, &j->opacity, &j->width, &j->radius};
  for (size_t i = 0; i < MD_COUNT(held); i++) md_tensor_release(held[i]);
  md_polygons_close(&j->polygons);
  return md_chain_end(&j->chain, out);
}

// ---- The shapes

static md_ring points_of(const job *j, int64_t shape) {
  return (md_ring){(const md_point *)values_of(&j->points) + shape * j->points_each, (int)j->points_each};
}

static void add_path(job *j, md_ring path, bool closes, int ring) {
  for (int i = 0; i < path.count - (!closes && path.count > 1); i++)
    md_drawing_add_segment(&j->drawing, path.vertices[i], path.vertices[(i + 1) % path.count], ring);
}

static void end_shape(job *j, int64_t shape, md_pen pen) {
  md_drawing_end_shape(&j->drawing, pen, value_for(&j->opacity, shape),
                       j->color.shape[0] > 1 ? (int)shape : 0);
  md_chain_fail(&j->chain, md_poll(j->chain.context));
}

static md_status draw_paths(md_context *context, const md_tensor *input, const md_argument *arguments,
                            bool closes, md_tensor *out) {
  job j;
  begin_job(&j, context, input, arguments);
  for (int i = 0; i < j.count && j.chain.status == MD_OK; i++) {
    const int32_t *rings = j.polygons.first_ring;
    if (!rings) add_path(&j, points_of(&j, i), closes, 0);
    else
      for (int r = rings[i], kept = 0; r < rings[i + 1]; r++) {
        md_ring ring = md_polygons_ring(&j.polygons, r);
        add_path(&j, ring, closes, kept);
        kept += ring.count > 0;
      }
    end_shape(&j, i,
              j.width.storage ? md_round_pen(value_for(&j.width, i), j.softness)
                              : (md_pen){true, .softness = j.softness});
  }
  return end_job(&j, out);
}

static md_status draw_lines(md_context *context, const md_tensor *input, const md_argument *arguments,
                            md_tensor *out) {
  return draw_paths(context, input, arguments, false, out);
}

static md_status draw_polygons(md_context *context, const md_tensor *input, const md_argument *arguments,
                               md_tensor *out) {
  return draw_paths(context, input, arguments, true, out);
}

static md_status draw_circles(md_context *context, const md_tensor *input, const md_argument *arguments,
                              md_tensor *out) {
  job j;
  if (begin_job(&j, context, input, arguments))
    md_chain_fail(&j.chain, read_for_each(&j, "radius", arguments[OWN].tensor, FURTHEST, &j.radius));
  for (int i = 0; i < j.count && j.chain.status == MD_OK; i++) {
    double radius = value_for(&j.radius, i), half = j.width.storage ? value_for(&j.width, i) / 2 : 0;
    md_pen pen = md_round_pen(2 * (radius + half), j.softness);
    if (j.width.storage && half < radius) pen.inner = radius - half;
    add_path(&j, points_of(&j, i), false, 0);
    end_shape(&j, i, pen);
  }
  return end_job(&j, out);
}

static md_status draw_text(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  job j;
  if (begin_job(&j, context, input, arguments) && j.count == 1 && j.points_each == 1) {
    double size = arguments[OWN + 1].number,
           width = j.width.storage ? value_for(&j.width, 0) : size / MD_TEXT_HEIGHT;
    md_drawing_add_text(&j.drawing,
                        &(md_lettering){arguments[OWN].text, points_of(&j, 0).vertices[0], size,
                                        arguments[OWN + 2].number, md_round_pen(width, j.softness),
                                        value_for(&j.opacity, 0)});
  }
  return end_job(&j, out);
}

// The tensors among the arguments are not pictures, and have no say in where the result stands.
static void keep_place(const md_tensor *input, const md_argument *arguments, md_tensor *out) {
  (void)arguments;
  md_follow_elements(out, &input, 1, "draw");
}

// clang-format off
#define SHARED \
    {"points", MD_ARG_TENSOR, "Polygons, or N x K x 2"}, \
    {"color", MD_ARG_TENSOR, "for all shapes or for each, and for all channels or for each"}, \
    {"opacity", MD_ARG_TENSOR, "for all shapes or for each"}, \
    {"softness", MD_ARG_NUMBER, "the width of the edge", .highest = FURTHEST}, \
    {"width", MD_ARG_TENSOR, "of the pen, for all shapes or for each", MD_OPTIONAL}
// clang-format on

static const md_parameter path_parameters[] = {SHARED, {0}};
static const md_parameter circle_parameters[] = {
    SHARED, {"radius", MD_ARG_TENSOR, "for all circles or for each"}, {0}};
static const md_parameter text_parameters[] = {
    SHARED,
    {"text", MD_ARG_TEXT, "in UTF-8"},
    {"size", MD_ARG_NUMBER, "the height of a line", .highest = MD_MAX_SIDE},
    {"angle", MD_ARG_NUMBER, "in degrees, anticlockwise", .lowest = -FURTHEST, .highest = FURTHEST},
    {0},
};

#define DRAWS(parameters, apply) .types = MD_RASTERS, parameters, apply, .place = keep_place, .internal = true

const md_operation md_draw_operations[] = {
    {"draw_lines", DRAWS(path_parameters, draw_lines)},
    {"draw_polygons", DRAWS(path_parameters, draw_polygons)},
    {"draw_circles", DRAWS(circle_parameters, draw_circles)},
    {"draw_text", DRAWS(text_parameters, draw_text)},
    {0},
};
