#include "runtime/codec/exif.h"

#include <string.h>

enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, ORIENTATION_TAG = 0x112, SHORT_TYPE = 3, LONG_TYPE = 4 };

int md_exif_orientation(md_bytes exif) {
  static const char prefix[6] = "Exif\0";
  if (exif.size >= sizeof prefix && memcmp(exif.data, prefix, sizeof prefix) == 0)
    exif = (md_bytes){exif.data + sizeof prefix, exif.size - sizeof prefix};
  if (exif.size < HEADER_SIZE) return 1;
  bool big = memcmp(exif.data, "MM", 2) == 0;
  if (!big && memcmp(exif.data, "II", 2) != 0) return 1;
  uint32_t (*read16)(const uint8_t *) = big ? md_big16 : md_little16;
  uint32_t (*read32)(const uint8_t *) = big ? md_big32 : md_little32;

  size_t at = read32(exif.data + 4);
  if (at > exif.size - 2) return 1;
  uint32_t count = read16(exif.data + at);
  for (at += 2; count > 0 && exif.size - at >= ENTRY_SIZE; count--, at += ENTRY_SIZE) {
    const uint8_t *entry = exif.data + at;
    if (read16(entry) != ORIENTATION_TAG) continue;
    uint32_t type = read16(entry + 2);
    uint32_t value = type == SHORT_TYPE ? read16(entry + 8) : type == LONG_TYPE ? read32(entry + 8) : 1;
    return value >= 1 && value <= 8 ? (int)value : 1;
  }
  return 1;
}
