// What the program says on the standard error stream, and the exit status that goes with it.
#ifndef MD_CLI_MESSAGES_H
#define MD_CLI_MESSAGES_H

#include "runtime/core/status.h"

enum { MD_EXIT_OK, MD_EXIT_FAILED, MD_EXIT_USAGE, MD_EXIT_IN_USE = 75 };

// Prints the prefix, then `text` and a newline. The text may hold names from files, so control characters
// other than newlines and tabs are escaped.
void md_print_message(const char *prefix, const char *text);
// Prints "moondog COMMAND: TEXT", and gives MD_EXIT_FAILED. `command` is "" for the program itself.
int md_complain(const char *command, const char *text);
// The same for a mistake in the command line: it points to --help, and gives MD_EXIT_USAGE.
int md_usage_error(const char *command, const char *format, ...) MD_PRINTF(2);

// Flushes the standard output, and the files that a script has open. If any of what was printed is lost, it
// says so and turns MD_EXIT_OK into MD_EXIT_FAILED. Gives the exit status. So no single printf needs a check.
int md_finish_output(int status);

#endif
