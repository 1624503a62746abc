#include "runtime/codec/exif.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int orientation = md_exif_orientation((md_bytes){data, size});
  if (orientation < 1 || orientation > 8) abort();
  return 0;
}
