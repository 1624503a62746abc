// The head that runs an expression's program for one pixel.
#ifndef MD_CUDA_EXPRESSION_CUH
#define MD_CUDA_EXPRESSION_CUH

#include "cuda/pixel.cuh"
#include "runtime/kernels/arithmetic/pixel.h"
#include "runtime/kernels/arithmetic/program.h"
#include "runtime/kernels/arithmetic/random_pixel.h"

// An element together with its dtype. These conversions are those of md_cast_run.
struct typed {
  element bits;
  int dtype;

  __device__ bool is_float() const { return dtype >= MD_FLOAT16; }

  __device__ int64_t integer() const {
    return dtype == MD_INT32 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
  }

  __device__ double real() const {
    switch (dtype) {
    case MD_FLOAT16: return md_float16_to_float(static_cast<uint16_t>(bits));
    case MD_BFLOAT16: return md_bfloat16_to_float(static_cast<uint16_t>(bits));
    case MD_FLOAT32: return as_float(bits);
    case MD_FLOAT64: return md_double_from_bits(bits);
    default: return static_cast<double>(integer());
    }
  }
};

__device__ inline element from_integer(int dtype, int64_t value) {
  switch (dtype) {
  case MD_BOOL: return value != 0;
  case MD_UINT8: return static_cast<uint8_t>(value);
  case MD_UINT16: return static_cast<uint16_t>(value);
  case MD_INT32: return static_cast<uint32_t>(value);
  default: return static_cast<element>(value);
  }
}

__device__ inline element from_real(int dtype, double value) {
  switch (dtype) {
  case MD_BOOL: return value != 0;
  case MD_FLOAT16: return md_float_to_float16(static_cast<float>(value));
  case MD_BFLOAT16: return md_float_to_bfloat16(static_cast<float>(value));
  case MD_FLOAT32: return md_float_bits(static_cast<float>(value));
  case MD_FLOAT64: return md_double_bits(value);
  default: return from_integer(dtype, md_truncated(value));
  }
}

__device__ inline element cast(typed value, int dtype) {
  if (value.dtype == MD_UINT8 && dtype == MD_FLOAT32) return md_float_bits(as_level(value.bits));
  return value.is_float() || dtype >= MD_FLOAT16 ? from_real(dtype, value.real())
                                                 : from_integer(dtype, value.integer());
}

__device__ inline element arithmetic(const md_instruction &instruction, typed a, typed b, typed c) {
  const auto op = static_cast<md_arithmetic>(instruction.op);
  if (instruction.common < MD_FLOAT16)
    return from_integer(instruction.dtype, md_integer_result(op, a.integer(), b.integer(), c.integer()));
  if (instruction.common != MD_FLOAT32)
    return from_real(instruction.dtype, md_real_result(op, a.real(), b.real(), c.real()));
  if (op == MD_OP_WHERE) return a.bits ? b.bits : c.bits;
  const float result = md_single_result(op, as_float(a.bits), as_float(b.bits), as_float(c.bits));
  return instruction.dtype == MD_BOOL ? result != 0 : md_float_bits(result);
}

// The values of one pixel. Constants are read from their instructions.
struct registers {
  const md_instruction *instructions;
  element slots[MD_DEVICE_SLOTS];

  __device__ typed operator[](int value) const {
    const md_instruction &maker = instructions[value];
    return {maker.kind == MD_DO_CONSTANT ? static_cast<element>(maker.number) : slots[maker.slot],
            maker.dtype};
  }
};

// `c` is the plane of the pass that a shared result is being made for.
__device__ inline element run_instruction(const md_pass &pass, const md_instruction &instruction,
                                          const registers &values, int c, int x, int y) {
  auto operand = [&](int i) { return values[instruction.operands[i < instruction.count ? i : 0]]; };
  const auto key = static_cast<uint64_t>(instruction.number);
  switch (instruction.kind) {
  case MD_DO_LOAD:
    if (instruction.number != MD_OWN_CHANNEL) c = static_cast<int>(instruction.number) - pass.first_plane;
    return pass.params.expression.has_main_input ? input_at(pass, c, x, y)
                                                 : operand_at(pass, instruction.input, c, x, y);
  case MD_DO_COLUMN: return static_cast<element>(x);
  case MD_DO_ROW: return static_cast<element>(y);
  case MD_DO_CHANNEL: return static_cast<element>(pass.first_plane + c);
  case MD_DO_FRAME: return static_cast<element>(pass.frame);
  case MD_DO_CAST: return cast(operand(0), instruction.dtype);
  case MD_DO_UNIFORM: return md_float_bits(md_uniform_at(key, operand(0).bits));
  case MD_DO_NORMAL:
    return md_float_bits(
        md_normal_of(md_fraction_at(key, operand(0).bits), md_fraction_at(key, operand(0).bits + 1)));
  default: return arithmetic(instruction, operand(0), operand(1), operand(2));
  }
}

__device__ inline void evaluate(const md_pass &pass, int x, int y, pixel &p) {
  const md_expression *expression = constant<const md_expression>(pass, pass.params.expression.program_at);
  registers values;
  values.instructions = reinterpret_cast<const md_instruction *>(expression + 1);
  for (int first = 0; first < pass.planes; first += expression->result_count) {
    for (int value = 0; value < expression->count; value++) {
      const md_instruction &instruction = values.instructions[value];
      if (instruction.kind != MD_DO_CONSTANT)
        values.slots[instruction.slot] = run_instruction(pass, instruction, values, first, x, y);
    }
    for_planes(first + expression->result_count, [&](int c) {
      if (c >= first) p.planes[c] = values[expression->results[c - first]].bits;
    });
  }
}

#endif
