// Keeps the small blocks that Lua frees, for its next objects. Every sample makes the same few tables and
// handles, so an interpreter soon stops asking the system's allocator for them.
#ifndef MD_INTERPRETER_SPARES_H
#define MD_INTERPRETER_SPARES_H

#include "bindings/engine/interpreter/interpreter.h"

typedef struct md_spares md_spares;

// Gives NULL when there is no memory for it, and the interpreter then works as before.
md_spares *md_spares_install(md_interpreter *interpreter);
// NULL is fine.
void md_spares_remove(md_spares *spares, md_interpreter *interpreter);

#endif
