// Headers named *pixel.h hold the arithmetic of one pixel, for the portable kernels and the CUDA ones alike.
// They are valid C and C++, and include nothing of the runtime but each other.
#ifndef MD_KERNELS_PIXEL_H
#define MD_KERNELS_PIXEL_H

#include <stdint.h>

#ifdef __CUDACC__
#define MD_PIXEL static inline __host__ __device__
#else
#define MD_PIXEL static inline
#endif

MD_PIXEL uint8_t md_saturate_u8(int value) { return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value); }

#endif
