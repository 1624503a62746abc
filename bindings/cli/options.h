// Command lines: one table for each command drives its parsing, its checks and its --help.
#ifndef MD_CLI_OPTIONS_H
#define MD_CLI_OPTIONS_H

#include "bindings/cli/messages.h"
#include "runtime/text/option.h"

// `words[0]` is the command's name, and `options` ends with a nameless one. Options and operands may come in
// any order, a value follows its option or its "=", and "--" ends the options. A value that starts with a
// dash needs the "=", unless it is a number. Gives false, with the exit status in `*status`, when it has
// printed the help or a complaint and the command should end.
bool md_parse_options(int count, char **words, const char *summary, const md_option *options, int *status);
// For the program itself, as in `moondog -i script.lua -x`: the first operand ends the options. `*first` gets
// its position, or `count`.
bool md_parse_leading_options(int count, char **words, const md_option *options, int *first, int *status);

#endif
