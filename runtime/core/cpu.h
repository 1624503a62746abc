// CPU levels: which SIMD instructions the kernels may use. They are in order, and each has all the
// instructions of those before it. Only the levels of the architecture being compiled for exist.
#ifndef MD_CORE_CPU_H
#define MD_CORE_CPU_H

typedef enum md_cpu {
  MD_CPU_GENERIC, // portable C
#if defined(__x86_64__)
  MD_CPU_AVX2,   // with FMA, F16C and BMI2
  MD_CPU_AVX512, // F, BW, VL and VBMI. Processors without VBMI lower their clock for it
#elif defined(__aarch64__)
  MD_CPU_NEON,
#endif
} md_cpu;

// The best level of this processor, or a lower one if MOONDOG_CPU names it.
md_cpu md_cpu_detect(void);
const char *md_cpu_name(md_cpu cpu);

#endif
