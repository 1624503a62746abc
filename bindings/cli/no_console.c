// Stands in for console.c in a build without the REPL.
#include "bindings/cli/console.h"
#include "bindings/cli/messages.h"

#include <stdio.h>

void md_console_attach(lua_State *L, md_console *console) { (void)L, (void)console; }

int md_console_run(md_console *console, const char *name, lua_CFunction push, void *user) {
  (void)console, (void)name, (void)push, (void)user;
  fputs("moondog: this program was built without the REPL (the CMake option MOONDOG_REPL)\n", stderr);
  return MD_EXIT_USAGE;
}

void md_console_close(md_console *console) { (void)console; }
