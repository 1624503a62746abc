#include "runtime/kernels/level.h"
#include "runtime/kernels/tone/loops.h"

md_tone_kernels md_tone_kernels_for(md_cpu cpu) {
  md_tone_kernels kernels = tone_loops;
  MD_USE_AVX2(cpu, md_tone_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_tone_use_neon(&kernels));
  return kernels;
}

// Neighbours are often equal, and an increment waits for the last one to the same counter. So four
// neighbours count in four tables.
void md_count_levels(int64_t counts[256], const uint8_t *in, ptrdiff_t row_stride, int width, int height) {
  int64_t parts[4][256 + 8] = {0}; // the 8 keep equal levels in different cache sets
  for (int y = 0; y < height; y++, in += row_stride) {
    int x = 0;
    for (; x + 8 <= width; x += 8) {
      uint64_t levels;
      memcpy(&levels, in + x, sizeof levels);
      for (int i = 0; i < 8; i++) parts[i % 4][levels >> 8 * i & 255]++;
    }
    for (; x < width; x++) parts[0][in[x]]++;
  }
  for (int level = 0; level < 256; level++)
    counts[level] += parts[0][level] + parts[1][level] + parts[2][level] + parts[3][level];
}
