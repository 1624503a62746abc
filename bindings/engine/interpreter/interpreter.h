// An interpreter of our own: Lua and pixels on one heap, the standard libraries, and `require "moondog"`.
//
// interpreter.c makes the state and calls into it. It takes its globals from Lua's libraries or from
// sandbox.c, and watch.c stops a call that is cancelled or out of time. recipe.c loads a recipe into an
// interpreter and calls it on one sample. Nothing here knows the loader, whose workers are interpreters:
// whoever wants md.loader in an interpreter says so by `open_module`.
//
// The same seed must give the same bytes, so what varies from run to run in stock Lua is replaced:
// math.random, `next` and `pairs` (traversal.c, serials.c) and table.sort (sort.c).
#ifndef MD_INTERPRETER_INTERPRETER_H
#define MD_INTERPRETER_INTERPRETER_H

#include "bindings/engine/interpreter/serials.h"
#include "bindings/lua/binding.h"

// All zero gives what the `lua` program gives. In every field zero is the default.
typedef struct md_interpreter_options {
  md_heap_options memory; // the sandbox has a budget by default
  md_heap *heap;          // an existing heap, in place of one made from `memory`
  bool sandbox;
  bool guest;                   // it lives in another's process, and so has no os.exit
  double time_limit;            // seconds for each outermost call; the sandbox has one by default
  const atomic_bool *cancelled; // stops calls while it is true
  bool unwatched;               // without a time limit, only kernels look at `cancelled`, and Lua runs faster
  void (*log)(void *user, const char *line); // takes `print` and `warn`, in place of the standard streams
  void *log_user;
  md_limits limits;
  lua_CFunction
      open_module; // what `require "moondog"` calls: md_open_module, or NULL to do without md.loader
} md_interpreter_options;

typedef struct md_interpreter {
  lua_State *L;
  md_heap *heap;
  md_serials *serials; // the allocator of `L`
  md_context *context; // its `poll` belongs to the interpreter when there is a time limit or `cancelled`
} md_interpreter;

// `options` may be NULL. The only failure is MD_ERROR_MEMORY, after which there is nothing to close.
md_status md_interpreter_open(md_interpreter *interpreter, const md_interpreter_options *options);
void md_interpreter_close(md_interpreter *interpreter);

// A new reference to the heap that `options` asks for, or NULL.
md_heap *md_interpreter_heap(const md_interpreter_options *options);

// As lua_pcall. A failure leaves two values on the stack: the message as a string, and its traceback or nil.
md_status md_interpreter_call(md_interpreter *interpreter, int argument_count, int result_count);
// The same for a function whose one argument is `user`, as a light userdata.
md_status md_interpreter_run(md_interpreter *interpreter, lua_CFunction function, void *user);
// Runs it in an interpreter of its own, which no recipe can have changed. A failure's message goes to
// `context`.
md_status md_interpreter_run_apart(md_context *context, lua_CFunction function, void *user);

// As md_watch_compile, for the contents of a file: it passes over a byte order mark and a "#!" line.
int md_interpreter_compile_file(lua_State *L, const char *source, size_t size, const char *chunk_name);

#endif
