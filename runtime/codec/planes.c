#include "runtime/codec/planes.h"

#include "runtime/kernels/layout/layout.h"

#include <string.h>

void md_planes_merge_row(md_cpu cpu, const md_planes *planes, int y, uint8_t *out) {
  const uint8_t *row = (const uint8_t *)planes->data + y * planes->row_stride;
  ptrdiff_t width = planes->size.width, channels = planes->channels;
  if (channels == 1) {
    memcpy(out, row, (size_t)(width * planes->sample_size));
  } else if (channels == 3 && planes->sample_size == 1) {
    md_layout_kernels_for(cpu).merge3(out, row, planes->plane_stride, planes->size.width);
  } else {
    for (int c = 0; c < channels; c++, row += planes->plane_stride) {
      for (ptrdiff_t x = 0; x < width; x++) {
        if (planes->sample_size == 1) out[x * channels + c] = row[x];
        else memcpy(out + (x * channels + c) * 2, row + x * 2, 2);
      }
    }
  }
}
