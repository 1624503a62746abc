#include "runtime/plan/steps/values/arithmetic.h"

#include <stdio.h>

static md_status arithmetic_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const md_arithmetic_params *params = run->params;
  md_dtype wide = md_wide_dtype(params->formula.common), dtype = run->input.dtype;
  for (int c = 0; c < run->output.channels; c++) {
    md_term terms[MD_MAX_TERMS];
    for (int t = 0; t < MD_MAX_TERMS; t++)
      terms[t] = (md_term){&params->constants[c * MD_MAX_TERMS + t], 0, wide, .converted = true};
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      terms[params->pixel_term] = (md_term){md_tile_row(in, c, y), md_dtype_size(dtype), dtype};
      md_arithmetic_run(&params->formula, md_tile_row(out, c, y), terms, out->rect.width);
    }
  }
  return MD_OK;
}

static void describe_arithmetic(const void *data, char *text, size_t size) {
  static const char *const names[] = {
      [MD_OP_ADD] = "add",     [MD_OP_SUB] = "sub",         [MD_OP_MUL] = "mul",
      [MD_OP_POW] = "pow",     [MD_OP_MINIMUM] = "minimum", [MD_OP_MAXIMUM] = "maximum",
      [MD_OP_CLAMP] = "clamp", [MD_OP_WHERE] = "where",
  };
  const md_arithmetic_params *params = data;
  md_arithmetic op = params->formula.op;
  snprintf(text, size, "%s",
           op <= MD_OP_WHERE ? names[op]
           : op == MD_OP_DIV ? "div"
           : op >= MD_OP_EQ  ? "test"
                             : "function");
}

const md_step_class md_arithmetic_step = {"arithmetic", MD_REACH_VALUE, .prefers_table = true,
                                          .rows = arithmetic_rows, .describe = describe_arithmetic};

void md_add_arithmetic(md_chain *chain, const md_formula *formula, int pixel_term, const md_term *terms) {
  if (chain->status != MD_OK) return;
  md_raster output = chain->raster;
  output.dtype = formula->result;
  size_t size = sizeof(md_arithmetic_params) + (size_t)output.channels * MD_MAX_TERMS * sizeof(md_wide);
  md_arithmetic_params *params = md_alloc_zeroed(chain->context, size);
  if (!params) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  params->formula = *formula;
  params->pixel_term = pixel_term;
  for (int t = 0; t < formula->count; t++) {
    for (int c = 0; c < output.channels && t != pixel_term; c++) {
      md_term term = terms[t];
      term.at = (const char *)term.at + c * term.step;
      md_load_term(formula, term, 1, &params->constants[c * MD_MAX_TERMS + t]);
    }
  }
  md_chain_add(chain, &md_arithmetic_step, output, params, size);
  md_free(params);
}
