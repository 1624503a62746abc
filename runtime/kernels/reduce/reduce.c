#include "runtime/kernels/level.h"
#include "runtime/kernels/reduce/loops.h"

// NOLINTBEGIN(misc-redundant-expression): a value that differs from itself is NaN.
WHOLE_SUM(sum_u16, uint16_t, uint32_t, value)
OTHER_KERNELS(u16, uint16_t, uint16_t)
WHOLE_SUM(sum_i32, int32_t, uint64_t, value)
OTHER_KERNELS(i32, int32_t, uint32_t)
WHOLE_SUM(sum_i64, int64_t, uint64_t, value)
OTHER_KERNELS(i64, int64_t, uint64_t)
REAL_SUM(sum_f64, double, value)
OTHER_KERNELS(f64, double, uint64_t)
// NOLINTEND(misc-redundant-expression)

md_reduce_kernels md_reduce_kernels_for(md_cpu cpu, md_dtype dtype) {
  static const md_reduce_kernels by_dtype[MD_DTYPE_COUNT] = {
      [MD_BOOL] = KERNELS(u8),     [MD_UINT8] = KERNELS(u8),  [MD_UINT16] = KERNELS(u16),
      [MD_INT32] = KERNELS(i32),   [MD_INT64] = KERNELS(i64), [MD_FLOAT32] = KERNELS(f32),
      [MD_FLOAT64] = KERNELS(f64),
  };
  md_reduce_kernels kernels = by_dtype[dtype];
  MD_USE_AVX2(cpu, md_reduce_use_avx2(&kernels, dtype));
  return kernels;
}
