// The one kernel. A block works on one pass, so all its threads take the same branches.
#ifndef MD_CUDA_PASS_CUH
#define MD_CUDA_PASS_CUH

#include "cuda/expression.cuh"
#include "cuda/mixing.cuh"
#include "cuda/sampling.cuh"
#include "cuda/statistics.cuh"

// A warp stores 32 neighbours of one row. A block covers TILE_HEIGHT rows, a few for each thread.
constexpr int BLOCK_WIDTH = 32, BLOCK_HEIGHT = 8, TILE_HEIGHT = 32;

// Gives false for the heads that store nothing.
template <bool has_expressions> __device__ inline bool run_head(const md_pass &pass, int x, int y, pixel &p) {
  switch (pass.head) {
  case MD_HEAD_PICK: pick(pass, x, y, p); break;
  case MD_HEAD_NEAREST: nearest(pass, x, y, p); break;
  case MD_HEAD_RESAMPLE:
    if (pass.in.dtype == MD_UINT8) resample<level_sums>(pass, x, y, p);
    else resample<float_sums>(pass, x, y, p);
    break;
  case MD_HEAD_WARP: warp(pass, x, y, p); break;
  case MD_HEAD_BLUR_DOWN:
  case MD_HEAD_BLUR_ALONG: blur(pass, x, y, p); break;
  case MD_HEAD_SHARPEN: sharpen(pass, x, y, p); break;
  case MD_HEAD_BLEND: blend(pass, x, y, p); break;
  case MD_HEAD_PASTE: paste(pass, x, y, p); break;
  case MD_HEAD_EXPRESSION:
    if (has_expressions) evaluate(pass, x, y, p);
    break;
  case MD_HEAD_SUM_GRAY: sum_gray(pass, x, y); break;
  case MD_HEAD_HISTOGRAM: count_levels(pass, x, y); break;
  case MD_HEAD_EQUALIZING_TABLE:
  case MD_HEAD_STRETCHING_TABLE: make_table(pass, x); break;
  }
  return pass.head < MD_HEAD_SUM_GRAY;
}

// Expressions need more registers than all other heads, so a launch that has none uses a build without them.
template <bool has_expressions>
static __global__ void __launch_bounds__(BLOCK_WIDTH *BLOCK_HEIGHT)
    run_passes(const md_pass *__restrict__ passes) {
  const md_pass &pass = passes[blockIdx.z];
  const int column = static_cast<int>(blockIdx.x * BLOCK_WIDTH + threadIdx.x);
  if (column >= pass.width) return;
  const int stored_column = pass.mirrored ? pass.width - 1 - column : column;
  for (int top = static_cast<int>(blockIdx.y) * TILE_HEIGHT; top < pass.height;
       top += static_cast<int>(gridDim.y) * TILE_HEIGHT) {
    for (int row = top + static_cast<int>(threadIdx.y); row < top + TILE_HEIGHT && row < pass.height;
         row += BLOCK_HEIGHT) {
      pixel p = {};
      if (!run_head<has_expressions>(pass, pass.x + column, pass.y + row, p)) continue;
      apply_points(pass, p);
      for_planes(pass.stored_planes, [&](int c) {
        store_element(address(pass.out, pass.first_plane + c, stored_column, row), pass.out.size,
                      p.planes[c]);
      });
    }
  }
}

#endif
