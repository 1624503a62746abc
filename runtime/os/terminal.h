// Terminals and signals. Only the moondog program uses these: a library leaves both to its host.
#ifndef MD_OS_TERMINAL_H
#define MD_OS_TERMINAL_H

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

bool md_os_is_terminal(FILE *stream);
// 80 where the width is not known.
int md_os_terminal_columns(FILE *stream);

// Where a standard stream is closed, the next file that is opened would take its place, and get all that is
// printed. This fills such places with something that refuses writes.
void md_os_reserve_standard_streams(void);

typedef void (*md_os_signal_handler)(int number);

// As `signal`, but the signal also ends a call that waits. After `once`, it has its default effect again.
md_os_signal_handler md_os_catch_signal(int number, md_os_signal_handler handler, bool once);
// Makes a write past the limit on file sizes fail with an error. By default it kills the process.
void md_os_survive_file_limit(void);

#endif
