#include "runtime/core/cpu.h"
#include "runtime/core/names.h"

#include <stdbool.h>
#include <stdlib.h>

static const char *const names[] = {
    [MD_CPU_GENERIC] = "generic",
#if defined(__x86_64__)
    [MD_CPU_AVX2] = "avx2",
    [MD_CPU_AVX512] = "avx512",
#elif defined(__aarch64__)
    [MD_CPU_NEON] = "neon",
#endif
};

static md_cpu best_level(void) {
#if defined(__x86_64__)
  // Every processor that has these three has F16C too.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    bool is_wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi");
    return is_wide ? MD_CPU_AVX512 : MD_CPU_AVX2;
  }
#elif defined(__aarch64__)
  return MD_CPU_NEON;
#endif
  return MD_CPU_GENERIC;
}

md_cpu md_cpu_detect(void) {
  const char *limit = getenv("MOONDOG_CPU");
  md_cpu cpu = MD_CPU_GENERIC;
  while (cpu < best_level() && !(limit && md_same_name(limit, names[cpu]))) cpu++;
  return cpu;
}

const char *md_cpu_name(md_cpu cpu) { return names[cpu]; }
