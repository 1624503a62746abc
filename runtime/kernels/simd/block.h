// How SIMD kernels cover a row whose length is not a multiple of their block size.
#ifndef MD_KERNELS_SIMD_BLOCK_H
#define MD_KERNELS_SIMD_BLOCK_H

// The start of the block after the one at `x`, or `width` after the last. The last block is moved back to end
// with the row, so it overlaps the one before. `width` is at least `block`, and input and output do not
// overlap.
static inline int next_block(int x, int block, int width) {
  x += block;
  if (__builtin_expect(x + block <= width, 1)) return x;
  __asm__ volatile(""); // keeps it a branch: a conditional move would make each iteration wait for the last
  return x == width ? x : width - block;
}

#endif
