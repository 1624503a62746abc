// For a family's dispatch: each makes its call if the build has that CPU level and `cpu` is it.
#ifndef MD_KERNELS_LEVEL_H
#define MD_KERNELS_LEVEL_H

#include "runtime/core/cpu.h"

#if defined(__x86_64__)
#define MD_USE_AVX2(cpu, call) ((cpu) == MD_CPU_AVX2 ? (call) : (void)0)
#else
#define MD_USE_AVX2(cpu, call) ((void)(cpu))
#endif

#if defined(__aarch64__)
#define MD_USE_NEON(cpu, call) ((cpu) == MD_CPU_NEON ? (call) : (void)0)
#else
#define MD_USE_NEON(cpu, call) ((void)(cpu))
#endif

#endif
