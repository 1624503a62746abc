// The portable accumulator has vectors of 16 bytes, which the compiler maps to SSE2 and to NEON.
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef float vector __attribute__((vector_size(16)));
typedef int32_t integers __attribute__((vector_size(16)));

static inline vector blend(integers flags, vector chosen, vector other) {
  return (vector)((flags & (integers)chosen) | (~flags & (integers)other));
}

static inline vector at_least(vector values, vector bound) { return blend(values < bound, bound, values); }
static inline vector at_most(vector values, vector bound) { return blend(values > bound, bound, values); }

static inline vector roots(vector values) {
  return (vector){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
}

static inline integers widened(const uint8_t *bytes) {
  return (integers){bytes[0], bytes[1], bytes[2], bytes[3]};
}

static inline vector choose(const uint8_t *flags, vector chosen, vector other) {
  return blend(widened(flags) != 0, chosen, other);
}

static inline vector load_cast(const uint8_t *levels) {
  return __builtin_convertvector(widened(levels), vector);
}

// As md_cast_row: floats past int32 are multiples of 256, until they saturate int64.
static inline integers truncated(vector values) {
  integers fits = (values > -0x1p31F) & (values < 0x1p31F);
  return __builtin_convertvector(blend(fits, values, (vector){0}), integers) | (values >= 0x1p63F);
}

static inline void store_cast(uint8_t *levels, vector a, vector b, vector c, vector d) {
  integers parts[] = {truncated(a), truncated(b), truncated(c), truncated(d)};
  int32_t all[16];
  memcpy(all, parts, sizeof all);
  for (int i = 0; i < 16; i++) levels[i] = (uint8_t)all[i];
}

#include "runtime/kernels/accumulator/loops.h"

md_accumulator_kernel *md_accumulator_kernel_for(md_cpu cpu) {
  md_accumulator_kernel *kernel = accumulate;
  MD_USE_AVX2(cpu, (void)(kernel = md_accumulate_avx2));
  MD_USE_AVX512(cpu, (void)(kernel = md_accumulate_avx512));
  return kernel;
}
