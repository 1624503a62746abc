// Notes which files an interpreter's code reads, so that a run or a preview can tell when one has changed.
#ifndef MD_INTERPRETER_READS_H
#define MD_INTERPRETER_READS_H

#include "bindings/engine/interpreter/interpreter.h"
#include "runtime/text/text.h"

// From now on `paths` gets the path, with a NUL after it, of each file that is asked for by `require`,
// `dofile`, `loadfile`, the `io` library or moondog's own functions, whether or not it exists. It must
// outlast the interpreter's calls. Fails as md_interpreter_call does.
md_status md_note_reads(md_interpreter *interpreter, md_string *paths);

#endif
