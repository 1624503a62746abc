// Which vector instructions the kernels may use.
#ifndef MD_CORE_CPU_H
#define MD_CORE_CPU_H

typedef enum md_cpu {
  MD_CPU_GENERIC,
  MD_CPU_AVX2, // with FMA, F16C and BMI2
  MD_CPU_NEON,
} md_cpu;

// The best level of this processor, or the portable one when MOONDOG_CPU is "generic".
md_cpu md_cpu_detect(void);
const char *md_cpu_name(md_cpu cpu);

#endif
