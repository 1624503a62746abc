// An interpreter of our own: Lua and pixels on one heap, the standard libraries, and `require "moondog"`.
#ifndef MD_HOST_INTERPRETER_H
#define MD_HOST_INTERPRETER_H

#include "bindings/lua/binding.h"

typedef struct md_interpreter {
  lua_State *L;
  md_heap *heap;
  md_context *context;
} md_interpreter;

// `options` may be NULL. The only failure is MD_ERROR_MEMORY, after which there is nothing to close.
md_status md_interpreter_open(md_interpreter *interpreter, const md_heap_options *options);
void md_interpreter_close(md_interpreter *interpreter);

// As lua_pcall. A failure leaves two values on the stack: the message as a string, and its traceback or nil.
md_status md_interpreter_call(md_interpreter *interpreter, int argument_count, int result_count);

#endif
