#include "runtime/core/cpu.h"
#include "runtime/core/names.h"

#include <stdlib.h>

md_cpu md_cpu_detect(void) {
  const char *forced = getenv("MOONDOG_CPU");
  if (forced && md_same_name(forced, "generic")) return MD_CPU_GENERIC;
#if defined(__x86_64__)
  // Every processor that has these three has F16C too.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return MD_CPU_AVX2;
#elif defined(__aarch64__)
  return MD_CPU_NEON;
#endif
  return MD_CPU_GENERIC;
}

const char *md_cpu_name(md_cpu cpu) {
  static const char *const names[] = {"generic", "avx2", "neon"};
  return names[cpu];
}
