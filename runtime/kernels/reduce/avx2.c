// The compiler does not vectorise the search for an extreme float or for its position, so those are written
// out.
#include "runtime/kernels/simd/avx2.h"
#include "runtime/kernels/reduce/loops.h"

#define INLINE static inline __attribute__((always_inline))

// Both give `total` if they are equal, or if either is NaN.
INLINE __m256 extreme_of(bool is_least, __m256 total, __m256 values) {
  return is_least ? _mm256_min_ps(values, total) : _mm256_max_ps(values, total);
}

// The extreme of 8 or more floats, or NaN. A zero may have either sign.
INLINE float scan(bool is_least, const float *values, int count) {
  __m256 last = _mm256_loadu_ps(values + count - 8), totals[2] = {last, last};
  __m256 nans = _mm256_cmp_ps(last, last, _CMP_UNORD_Q);
  int k = 0;
  for (; k + 32 <= count; k += 32)
    for (int half = 0; half < 2; half++) {
      __m256 a = _mm256_loadu_ps(values + k + 16 * half), b = _mm256_loadu_ps(values + k + 16 * half + 8);
      totals[half] = extreme_of(is_least, totals[half], extreme_of(is_least, a, b));
      nans = _mm256_or_ps(nans, _mm256_cmp_ps(a, b, _CMP_UNORD_Q));
    }
  for (; k + 8 < count; k += 8) {
    __m256 a = _mm256_loadu_ps(values + k);
    totals[0] = extreme_of(is_least, totals[0], a);
    nans = _mm256_or_ps(nans, _mm256_cmp_ps(a, a, _CMP_UNORD_Q));
  }
  if (_mm256_movemask_ps(nans)) return NAN;
  __m256 total = extreme_of(is_least, totals[0], totals[1]);
  total = extreme_of(is_least, total, _mm256_permute2f128_ps(total, total, 1));
  total = extreme_of(is_least, total, _mm256_permute_ps(total, 0x4e));
  return _mm256_cvtss_f32(extreme_of(is_least, total, _mm256_permute_ps(total, 0xb1)));
}

// The index of the first `wanted`, which is among 8 or more numbers.
INLINE int find(const float *values, int count, float wanted) {
  for (int k = 0;; k = next_block(k, 8, count)) {
    int hits =
        _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(values + k), _mm256_set1_ps(wanted), _CMP_EQ_OQ));
    if (hits) return k + __builtin_ctz((unsigned)hits);
  }
}

// `portable` is the kernel that this replaces, which still serves for what is rare.
INLINE void along(bool is_least, bool wants_position, float *totals, int64_t *positions, md_fold_part part,
                  md_fold_kernel *portable) {
  if (part.count < 8) {
    portable(totals, positions, part);
    return;
  }
  for (int i = 0; i < part.lanes; i++) {
    const float *values = LANE(float, i);
    float best = scan(is_least, values, part.count);
    if (isnan(best)) {
      portable(totals + i, positions + i, (md_fold_part){(const char *)values, 0, 1, part.count, part.start});
    } else if (is_least ? best < totals[i] : best > totals[i]) {
      if (wants_position || best == 0) {
        int k = find(values, part.count, best);
        best = values[k];
        if (wants_position) positions[i] = part.start + k + 1;
      }
      totals[i] = best;
    }
  }
}

// Gives a mask of those of the eight lanes from `i` on that have a NaN in these rows, which it passes over.
INLINE __m256 fold_rows(bool is_least, float *totals, int32_t *rows, md_fold_part part, int i, int first,
                        int count) {
  __m256 total = _mm256_loadu_ps(totals + i), nans = _mm256_setzero_ps();
  __m256i best = load(rows + i);
  for (int k = first; k < first + count; k++) {
    __m256 values = _mm256_loadu_ps(LANE(float, k) + i);
    __m256 wins =
        is_least ? _mm256_cmp_ps(values, total, _CMP_LT_OQ) : _mm256_cmp_ps(values, total, _CMP_GT_OQ);
    best = _mm256_max_epi32(best, _mm256_and_si256(_mm256_castps_si256(wins), _mm256_set1_epi32(k + 1)));
    total = extreme_of(is_least, total, values);
    nans = _mm256_or_ps(nans, _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
  }
  _mm256_storeu_ps(totals + i, total);
  store(rows + i, best);
  return nans;
}

INLINE void position_across(bool is_least, float *totals, int64_t *positions, md_fold_part part,
                            md_fold_kernel *portable) {
  float own[MD_MOST_LANES];
  int32_t rows[MD_MOST_LANES];
  memcpy(own, totals, (size_t)part.lanes * sizeof *own);
  memset(rows, 0, (size_t)part.lanes * sizeof *rows);
  __m256 nans = _mm256_setzero_ps();
  for (int k = 0, count; k < part.count && part.lanes >= 8; k += count) {
    count = part.count - k >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
    for (int i = 0; i < part.lanes; i = next_block(i, 8, part.lanes))
      nans = _mm256_or_ps(nans, count > 1 ? fold_rows(is_least, own, rows, part, i, k, ROWS_AT_ONCE)
                                          : fold_rows(is_least, own, rows, part, i, k, 1));
  }
  if (part.lanes < 8 || _mm256_movemask_ps(nans)) {
    portable(totals, positions, part);
    return;
  }
  memcpy(totals, own, (size_t)part.lanes * sizeof *own);
  for (int i = 0; i < part.lanes; i++) positions[i] = rows[i] ? part.start + rows[i] : positions[i];
}

KERNEL(least_along) { along(true, false, totals, notes, part, least_f32_along); }

KERNEL(greatest_along) { along(false, false, totals, notes, part, greatest_f32_along); }

KERNEL(least_position_along) { along(true, true, totals, notes, part, least_f32_position_along); }
KERNEL(greatest_position_along) { along(false, true, totals, notes, part, greatest_f32_position_along); }
KERNEL(least_position_across) { position_across(true, totals, notes, part, least_f32_position_across); }
KERNEL(greatest_position_across) {
  position_across(false, totals, notes, part, greatest_f32_position_across);
}

void md_reduce_use_avx2(md_reduce_kernels *kernels, md_dtype dtype) {
  if (dtype == MD_BOOL || dtype == MD_UINT8) *kernels = (md_reduce_kernels)KERNELS(u8);
  if (dtype != MD_FLOAT32) return;
  *kernels = (md_reduce_kernels)KERNELS(f32);
  kernels->least.value.along = least_along;
  kernels->least.position = (md_fold)FOLD(least_position);
  kernels->greatest.value.along = greatest_along;
  kernels->greatest.position = (md_fold)FOLD(greatest_position);
}
