#include "runtime/core/nan.h"

#include <string.h>

// Without its sign, a NaN is above infinity. Adding the gap from there to the sign bit carries into that bit,
// and the compiler vectorises such a loop.
#define DEFINE_SCAN(name, bits_type)                                                                         \
  static bool name(const char *values, int64_t count, bits_type infinity) {                                  \
    const bits_type magnitude = (bits_type)-1 >> 1;                                                          \
    bits_type carried = 0;                                                                                   \
    for (int64_t i = 0; i < count; i++) {                                                                    \
      bits_type bits;                                                                                        \
      memcpy(&bits, values + i * (int64_t)sizeof bits, sizeof bits);                                         \
      carried |= (bits_type)((bits & magnitude) + (magnitude - infinity));                                   \
    }                                                                                                        \
    return carried > magnitude;                                                                              \
  }

DEFINE_SCAN(scan_16, uint16_t)
DEFINE_SCAN(scan_32, uint32_t)
DEFINE_SCAN(scan_64, uint64_t)

bool md_holds_nan(md_dtype dtype, const void *values, int64_t count) {
  switch (dtype) {
  case MD_FLOAT16: return scan_16(values, count, 0x7c00);
  case MD_BFLOAT16: return scan_16(values, count, 0x7f80);
  case MD_FLOAT32: return scan_32(values, count, 0x7f800000);
  case MD_FLOAT64: return scan_64(values, count, 0x7ff0000000000000);
  default: return false;
  }
}
