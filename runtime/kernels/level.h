// Kernels are the loops over rows of pixels. They never allocate or fail. Each family has a folder:
//
//   NAME.h          the family's table of function pointers
//   NAME.c          md_NAME_kernels_for(cpu), which builds that table. If the SIMD kernels call the portable
//                   ones, for the ends of rows, that function is in NAME.h, so that calls go one way
//   pixel.h         the arithmetic of one pixel, shared with CUDA
//   loops.h         the portable kernels, where a SIMD level compiles them again with its own instructions
//   avx2.c, neon.c  one CPU level's kernels, written with the helpers of simd/. A family that gains by it
//   also
//                   has avx512.c
//
// A table is filled with portable C. Then each level up to `cpu`, from the lowest, overrides the entries that
// it does faster, so a new level writes only those. Every level gives the same bytes.
//
// Each macro below makes its call if this architecture has the level and `cpu` is at least that.
#ifndef MD_KERNELS_LEVEL_H
#define MD_KERNELS_LEVEL_H

#include "runtime/core/cpu.h"

#if defined(__x86_64__)
#define MD_USE_AVX2(cpu, call) ((cpu) >= MD_CPU_AVX2 ? (call) : (void)0)
#define MD_USE_AVX512(cpu, call) ((cpu) >= MD_CPU_AVX512 ? (call) : (void)0)
#else
#define MD_USE_AVX2(cpu, call) ((void)(cpu))
#define MD_USE_AVX512(cpu, call) ((void)(cpu))
#endif

#if defined(__aarch64__)
#define MD_USE_NEON(cpu, call) ((cpu) >= MD_CPU_NEON ? (call) : (void)0)
#else
#define MD_USE_NEON(cpu, call) ((void)(cpu))
#endif

#endif
