#include "runtime/math/matmul.h"

#include "runtime/core/numbers.h"
#include "runtime/core/walk.h"
#include "runtime/math/elementwise.h"
#include "runtime/math/shape.h"

enum { CHUNK = 256, PRODUCTS_BETWEEN_POLLS = 1 << 20 };

// Both factors are dense and wide: [..., rows, depth] and [..., depth, columns].
typedef struct product {
  md_context *context;
  md_tensor left;
  md_tensor right;
  md_dtype dtype;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  int64_t since_poll;
} product;

static void add_multiples(md_wide *sums, md_wide factor, const md_wide *values, int count, bool real) {
  for (int i = 0; real && i < count; i++) sums[i].real += factor.real * values[i].real;
  for (int i = 0; !real && i < count; i++)
    sums[i].integer =
        (int64_t)((uint64_t)sums[i].integer + (uint64_t)factor.integer * (uint64_t)values[i].integer);
}

// Gives the sums of four calls of add_multiples on successive rows, and loads and stores each sum only once.
static void add_four_multiples(md_wide *restrict sums, const md_wide *factors, const md_wide *values,
                               int64_t stride, int count) {
  double a = factors[0].real, b = factors[1].real, c = factors[2].real, d = factors[3].real;
  for (int i = 0; i < count; i++)
    sums[i].real = sums[i].real + a * values[i].real + b * values[stride + i].real +
                   c * values[2 * stride + i].real + d * values[3 * stride + i].real;
}

static md_status multiply(product *p, char *target, const md_wide *left, const md_wide *right) {
  bool real = md_dtype_is_float(p->dtype);
  for (int64_t row = 0; row < p->rows; row++) {
    for (int64_t column = 0; column < p->columns; column += CHUNK) {
      int count = (int)MD_MIN(p->columns - column, CHUNK);
      md_wide sums[CHUNK];
      for (int i = 0; i < count; i++) sums[i].integer = 0;
      int64_t k = 0;
      for (; real && k + 4 <= p->depth; k += 4)
        add_four_multiples(sums, left + row * p->depth + k, right + k * p->columns + column, p->columns,
                           count);
      for (; k < p->depth; k++)
        add_multiples(sums, left[row * p->depth + k], right + k * p->columns + column, count, real);
      md_cast_row(p->dtype, target + (row * p->columns + column) * md_dtype_size(p->dtype), p->left.dtype,
                  sums, count);
      p->since_poll += count * p->depth;
      if (p->since_poll < PRODUCTS_BETWEEN_POLLS) continue;
      p->since_poll = 0;
      MD_TRY(md_poll(p->context));
    }
  }
  return MD_OK;
}

static md_status multiply_batches(product *p, md_tensor *out) {
  int ndim = 0;
  int64_t shape[MD_MAX_DIMS];
  md_tensor left = p->left, right = p->right;
  left.ndim -= 2;
  right.ndim -= 2;
  MD_TRY(md_broadcast_shape(p->context, &ndim, shape, left.ndim, left.shape));
  MD_TRY(md_broadcast_shape(p->context, &ndim, shape, right.ndim, right.shape));
  shape[ndim] = p->rows;
  shape[ndim + 1] = p->columns;
  MD_TRY(md_tensor_zeros(p->context, p->dtype, ndim + 2, shape, out));
  if (md_tensor_count(out) == 0 || p->depth == 0) return MD_OK;

  md_tensor batches = *out;
  batches.ndim = ndim;
  md_walk walk;
  MD_TRY(md_walk_begin(p->context, &walk, 3, (const md_tensor *[]){&batches, &left, &right}));
  while (md_walk_next(&walk))
    for (int64_t i = 0; i < walk.length; i++)
      MD_TRY(multiply(p, walk.at[0] + i * walk.step[0], (const md_wide *)(walk.at[1] + i * walk.step[1]),
                      (const md_wide *)(walk.at[2] + i * walk.step[2])));
  return walk.status;
}

md_status md_matmul(md_context *context, const md_tensor *left, const md_tensor *right, md_tensor *out) {
  md_tensor a = *left, b = *right;
  if (a.ndim == 1) md_insert_dimension(&a, 0);
  if (b.ndim == 1) md_insert_dimension(&b, 1);
  if (a.ndim == 0 || b.ndim == 0 || a.shape[a.ndim - 1] != b.shape[b.ndim - 2])
    return md_fail(context, MD_ERROR_ARGUMENT, "the shapes %s and %s cannot be multiplied",
                   md_shape_text(left->ndim, left->shape).text,
                   md_shape_text(right->ndim, right->shape).text);
  product p = {context, .dtype = md_promote(a.dtype, b.dtype), .rows = a.shape[a.ndim - 2],
               .depth = a.shape[a.ndim - 1], .columns = b.shape[b.ndim - 1]};
  md_status status = md_tensor_dense(context, &a, md_wide_dtype(p.dtype), &p.left);
  if (status == MD_OK) status = md_tensor_dense(context, &b, md_wide_dtype(p.dtype), &p.right);
  if (status == MD_OK) status = multiply_batches(&p, out);
  if (status == MD_OK && left->ndim == 1) md_drop_dimension(out, out->ndim - 2);
  if (status == MD_OK && right->ndim == 1) md_drop_dimension(out, out->ndim - 1);
  md_tensor_release(&p.left);
  md_tensor_release(&p.right);
  return md_release_on_failure(status, out);
}
