// The conversions of floats that C leaves out. Narrowing to the two 16-bit formats rounds to the nearest, and
// ties to even.
#ifndef MD_CORE_HALF_H
#define MD_CORE_HALF_H

#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define MD_HALF static inline __host__ __device__
#else
#define MD_HALF static inline
#endif

MD_HALF uint32_t md_float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

MD_HALF float md_float_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Saturates, and gives 0 for NaN.
MD_HALF int64_t md_truncated(double value) {
  if (value > -0x1p63 && value < 0x1p63) return (int64_t)value;
  return value < 0 ? INT64_MIN : value > 0 ? INT64_MAX : 0;
}

MD_HALF float md_bfloat16_to_float(uint16_t half) { return md_float_from_bits((uint32_t)half << 16); }

MD_HALF uint16_t md_float_to_bfloat16(float value) {
  uint32_t bits = md_float_bits(value);
  if ((bits & 0x7fffffffU) > 0x7f800000U) return (uint16_t)(bits >> 16 | 0x40U);
  return (uint16_t)((bits + 0x7fffU + (bits >> 16 & 1)) >> 16);
}

MD_HALF float md_float16_to_float(uint16_t half) {
  uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
  uint32_t magnitude = (uint32_t)(half & 0x7fffU) << 13;
  if (magnitude >= 0x7c00U << 13) return md_float_from_bits(sign | 0x7f800000U | magnitude);
  // The product moves the exponent to float32's bias, and normalises subnormals on the way.
  return md_float_from_bits(sign | md_float_bits(md_float_from_bits(magnitude) * 0x1p112F));
}

MD_HALF uint16_t md_float_to_float16(float value) {
  uint32_t sign = md_float_bits(value) >> 16 & 0x8000U;
  uint32_t magnitude = md_float_bits(value) & 0x7fffffffU;
  if (magnitude > 0x7f800000U) return (uint16_t)(sign | 0x7e00U | (magnitude >> 13 & 0x3ffU));
  if (magnitude >= md_float_bits(65520.0F)) return (uint16_t)(sign | 0x7c00U);
  // At 0.5, float32 values are as far apart as subnormal float16 values, so adding 0.5 does the rounding.
  if (magnitude < md_float_bits(0x1p-14F))
    return (uint16_t)(sign | (md_float_bits(md_float_from_bits(magnitude) + 0.5F) - md_float_bits(0.5F)));
  return (uint16_t)(sign | (magnitude - (112U << 23) + 0xfffU + (magnitude >> 13 & 1)) >> 13);
}

#endif
