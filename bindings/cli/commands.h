// The commands of the moondog program. Each takes the words from its own name on, and gives the exit status.
//
// main.c picks the command. A command lists its options in a table, which options.c parses and prints as
// --help. Those that take RECIPE INPUT open both through job_options.c, hand the work to bindings/engine, and
// report a failure through failure.c, which under --debug opens repl.c on the sample. The REPL itself is Lua
// (lua/moondog/repl): console.c gives it lines from editor.c, and calls that Ctrl-C can stop. All of them
// complain through messages.c. cmake/Program.cmake leaves out the files that need data sets or libedit.
#ifndef MD_CLI_COMMANDS_H
#define MD_CLI_COMMANDS_H

#include "bindings/cli/messages.h"

// `moondog script.lua` and `moondog -e CODE`. Its first word is the program's name.
int md_script_command(int count, char **words);
int md_bench_command(int count, char **words);
int md_check_command(int count, char **words);
int md_convert_command(int count, char **words);
int md_pack_command(int count, char **words);
int md_preview_command(int count, char **words);
int md_run_command(int count, char **words);
int md_merge_command(int count, char **words);
int md_repl_command(int count, char **words);

#endif
