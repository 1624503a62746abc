#include "runtime/math/bounds.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"

#include <float.h>
#include <math.h>

enum { PROBED_ELEMENTS = 64, LEAST_PIXELS = 2 };

// NaNs stand for bounds that are not known.
typedef struct interval {
  double least, greatest;
} interval;

static const interval unbounded = {NAN, NAN};

static bool is_raster(const md_operand *operand) {
  const md_tensor *tensor = operand->tensor;
  return tensor && tensor->ndim >= 2 &&
         tensor->shape[tensor->ndim - 1] * tensor->shape[tensor->ndim - 2] >= LEAST_PIXELS;
}

static interval hull(interval a, interval b) {
  if (isnan(a.least) || isnan(b.least)) return unbounded;
  return (interval){MD_MIN(a.least, b.least), MD_MAX(a.greatest, b.greatest)};
}

static interval between(double a, double b) { return hull((interval){a, a}, (interval){b, b}); }

static interval bounds_of(const md_operand *operand) {
  const md_tensor *tensor = operand->tensor;
  if (!tensor) {
    double number = operand->dtype == MD_FLOAT64 ? operand->value.real : (double)operand->value.integer;
    return (interval){number, number};
  }
  if (tensor->dtype == MD_BOOL) return (interval){0, 1};
  if (!is_raster(operand) && !tensor->storage->deferred) { // such as a value for each channel
    md_probe probe = md_probe_values(tensor, PROBED_ELEMENTS);
    return probe.count ? (interval){probe.least, probe.greatest} : unbounded;
  }
  md_range range = md_range_with_bounds(tensor);
  if (range.count == 0) range = md_range_after_cast(tensor, MD_FLOAT32);
  interval all = range.count ? between(range.black[0], range.white[0]) : unbounded;
  for (int c = 1; c < range.count; c++) all = hull(all, between(range.black[c], range.white[c]));
  return all;
}

static interval product(interval a, interval b) {
  return hull(between(a.least * b.least, a.least * b.greatest),
              between(a.greatest * b.least, a.greatest * b.greatest));
}

// A bound that is not known gives way to the other one.
static interval at_least(interval a, interval b) {
  return between(fmax(a.least, b.least),
                 a.greatest > b.greatest || isnan(a.greatest) ? a.greatest : b.greatest);
}

static interval negated(interval a) { return (interval){-a.greatest, -a.least}; }

static bool is_full_scale(double white) {
  int exponent;
  return white == 1 || (white >= UINT8_MAX && white <= UINT16_MAX && frexp(white + 1, &exponent) == 0.5);
}

// A clamp from 0 to a full scale states the range, unless the values are known to be far too dark for it.
static interval clamped(interval a, interval floor, interval ceiling) {
  interval limits = {floor.least, ceiling.greatest};
  bool spans_scale = limits.least == 0 && is_full_scale(limits.greatest);
  if (isnan(a.least)) return spans_scale || limits.greatest <= 1 ? limits : unbounded;
  if (spans_scale && a.greatest > limits.greatest / 8) return limits;
  return negated(at_least(negated(at_least(a, floor)), negated(ceiling)));
}

static interval bounds_after(md_arithmetic op, const interval *terms) {
  interval a = terms[0], b = terms[1], c = terms[2];
  switch (op) {
  case MD_OP_ADD: return between(a.least + b.least, a.greatest + b.greatest);
  case MD_OP_SUB: return between(a.least - b.greatest, a.greatest - b.least);
  case MD_OP_MUL: return product(a, b);
  case MD_OP_DIV:
    return b.least * b.greatest > 0 ? product(a, between(1 / b.least, 1 / b.greatest)) : unbounded;
  case MD_OP_POW:
    if (!(a.least >= 0 && b.least > 0)) return unbounded;
    return hull(between(pow(a.least, b.least), pow(a.least, b.greatest)),
                between(pow(a.greatest, b.least), pow(a.greatest, b.greatest)));
  case MD_OP_SQUARE: return product(a, a);
  case MD_OP_SQRT: return between(sqrt(fmax(a.least, 0)), sqrt(a.greatest));
  case MD_OP_NEG: return negated(a);
  case MD_OP_ABS: return between(fmax(fmax(a.least, -a.greatest), 0), fmax(-a.least, a.greatest));
  case MD_OP_MAXIMUM: return isnan(b.least) ? unbounded : at_least(a, b);
  case MD_OP_MINIMUM: return isnan(b.least) ? unbounded : negated(at_least(negated(a), negated(b)));
  case MD_OP_CLAMP: return clamped(a, b, c);
  case MD_OP_WHERE: return hull(b, c);
  case MD_OP_LERP: return c.least >= 0 && c.greatest <= 1 ? hull(a, b) : unbounded;
  case MD_OP_FLOOR:
  case MD_OP_CEIL:
  case MD_OP_ROUND:
  case MD_OP_TRUNC: return a;
  case MD_OP_SIGMOID: return (interval){0, 1};
  case MD_OP_EXP: return between(exp(a.least), exp(a.greatest));
  case MD_OP_HYPOT: return between(0, hypot(fmax(-a.least, a.greatest), fmax(-b.least, b.greatest)));
  case MD_OP_SIN:
  case MD_OP_COS:
  case MD_OP_TANH: return (interval){-1.001, 1.001}; // not a range, since they need not reach their peaks
  default: return unbounded;
  }
}

static md_range range_within(interval bounds, md_dtype dtype) {
  if (!(bounds.least >= -FLT_MAX && bounds.greatest <= FLT_MAX)) return (md_range){0};
  const double tolerance = 1e-5; // 255 * (1 / 255) is not quite 1
  if (md_dtype_is_float(dtype) && fabs(bounds.least + 1) <= tolerance &&
      fabs(bounds.greatest - 1) <= tolerance)
    return md_range_between(MD_RANGE_NORMALIZED, -1, 1);
  double white = round(bounds.greatest);
  bool states_range = is_full_scale(white) && fabs(bounds.greatest - white) <= tolerance * white &&
                      fabs(bounds.least) <= tolerance * white && (white > 1 || md_dtype_is_float(dtype));
  return states_range ? md_range_between(MD_RANGE_KNOWN, 0, white)
                      : md_range_between(MD_RANGE_BOUNDED, bounds.least, bounds.greatest);
}

void md_bound_result(md_arithmetic op, int count, const md_operand *operands, md_tensor *result) {
  int rasters = 0;
  bool has_picture = false, alpha = false, has_black = false;
  for (int i = 0; i < count; i++) {
    const md_tensor *tensor = operands[i].tensor;
    if (!is_raster(&operands[i])) continue;
    rasters += tensor->dtype != MD_BOOL;
    has_picture |=
        md_type_has_range(tensor->meta.type) && (tensor->ndim >= 3 || tensor->meta.range.count > 0);
    has_black |= md_range_is_stated(&tensor->meta.range) || tensor->meta.range.is_moved;
    alpha |= tensor->meta.range.alpha && md_channel_count(tensor) == md_channel_count(result);
  }
  // A field, such as a formula of rows and columns, gets its bounds now, since a plan is not probed.
  bool is_field = result->storage->from_plan && md_dtype_is_float(result->dtype);
  if ((has_picture || is_field) && result->dtype != MD_UINT8 && result->dtype != MD_BOOL) {
    interval terms[MD_MAX_TERMS] = {0};
    for (int i = 0; i < count; i++) terms[i] = bounds_of(&operands[i]);
    interval bounds = bounds_after(op, terms);
    // A factor of uint8 may be a mask of 0 and 1, far below its bounds.
    if (op == MD_OP_MUL && rasters > 1 && !md_suits_unit_range(bounds.least, bounds.greatest))
      bounds = unbounded;
    result->meta.range = range_within(bounds, result->dtype);
    bool is_linear = op == MD_OP_ADD || op == MD_OP_SUB || op == MD_OP_MUL || op == MD_OP_DIV;
    result->meta.range.is_moved =
        result->meta.range.kind == MD_RANGE_BOUNDED && is_linear && has_black && rasters == 1;
  }
  result->meta.range.alpha = alpha && result->dtype != MD_BOOL;
}
