// What the REPL in lua/moondog/repl/ needs of the program: lines to read, and calls that Ctrl-C can stop.
#ifndef MD_CLI_CONSOLE_H
#define MD_CLI_CONSOLE_H

#include "bindings/cli/editor.h"
#include "bindings/engine/interpreter/interpreter.h"

// Starts as {&interpreter}, never moves, and is closed after its interpreter.
typedef struct md_console {
  md_interpreter *interpreter;
  bool debug; // an error opens the REPL where it was raised
  md_editor *editor;
  md_status (*earlier_poll)(md_context *context, void *user);
  void *earlier_user;
} md_console;

// Lets md.breakpoint() open the console, outside the sandbox. Call it before any of the user's code. May
// raise.
void md_console_attach(lua_State *L, md_console *console);
// Calls the function `name` of "moondog.repl" with the console, and then with the values that `push` (which
// may be NULL) returns for the light userdata `user`. Each line has the time limit to itself. Gives the exit
// status.
int md_console_run(md_console *console, const char *name, lua_CFunction push, void *user);
void md_console_close(md_console *console);

#endif
