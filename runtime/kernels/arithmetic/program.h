// The program of an expression step, which the CPU and the GPU both run. Each instruction makes one value for
// each pixel, from values before it. Valid C and C++.
#ifndef MD_KERNELS_ARITHMETIC_PROGRAM_H
#define MD_KERNELS_ARITHMETIC_PROGRAM_H

#include <stdint.h>

#define MD_MAX_INSTRUCTIONS 384
// Up to this many channels each have a result of their own, and so can be mixed. More share one result.
#define MD_MAX_RESULTS 4
// In a shared result: the channel that is being made.
#define MD_OWN_CHANNEL (-1)

typedef enum md_instruction_kind {
  MD_DO_CONSTANT, // `number` starts with the bytes of an element
  MD_DO_LOAD,     // the channel `number` of an input, which is broadcast
  MD_DO_COLUMN,   // these four give the pixel's position, as int32 for the first two and else as int64
  MD_DO_ROW,
  MD_DO_CHANNEL,
  MD_DO_FRAME,
  MD_DO_CAST,
  MD_DO_ARITHMETIC, // its operands are of `common`, but for a condition and for constants that do not fit it
  MD_DO_UNIFORM,    // float32, from the stream whose key is `number`, at the int64 position in its operand
  MD_DO_NORMAL,
} md_instruction_kind;

// It has no padding, so that equal instructions have equal bytes.
typedef struct md_instruction {
  uint8_t kind;
  uint8_t dtype;  // of its value
  uint8_t op;     // an md_arithmetic
  uint8_t common; // an md_dtype
  uint16_t count; // of operands
  uint16_t operands[3];
  uint16_t input;
  uint16_t slot; // on a GPU, the register that holds its value
  int64_t number;
} md_instruction;

// The registers of a GPU's thread. Constants need none.
#define MD_DEVICE_SLOTS 48

// Its `count` instructions follow it in memory.
typedef struct md_expression {
  int count;
  int result_count;
  int results[MD_MAX_RESULTS];
} md_expression;

#define MD_INSTRUCTIONS_OF(expression) ((const md_instruction *)((expression) + 1))

#endif
