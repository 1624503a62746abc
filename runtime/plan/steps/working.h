// Most steps have kernels for uint8 and float32 only. Other dtypes go through one of those:
//
//   md_dtype dtype = md_enter_working_dtype(chain, MD_CONVERT_SCALE);
//   md_chain_add(chain, ...);
//   md_add_convert(chain, dtype, MD_CONVERT_SCALE);
#ifndef MD_PLAN_STEPS_WORKING_H
#define MD_PLAN_STEPS_WORKING_H

#include "runtime/plan/steps/values/convert.h"

// Leaves uint8 alone, and makes all else float32. Gives the dtype that the chain had.
static inline md_dtype md_enter_working_dtype(md_chain *chain, md_conversion conversion) {
  md_dtype dtype = chain->raster.dtype;
  if (dtype != MD_UINT8) md_add_convert(chain, MD_FLOAT32, conversion);
  return dtype;
}

// Adds a step that keeps the shape, and that takes float32 as brightness from 0 to 1.
static inline void md_add_in_working_dtype(md_chain *chain, const md_step_class *step, void *params,
                                           size_t size) {
  md_dtype dtype = md_enter_working_dtype(chain, MD_CONVERT_SCALE);
  md_chain_add(chain, step, chain->raster, params, size);
  md_add_convert(chain, dtype, MD_CONVERT_SCALE);
}

#endif
