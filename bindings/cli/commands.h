// The commands of the moondog program. Each takes the words from its own name on, and gives the exit status.
#ifndef MD_CLI_COMMANDS_H
#define MD_CLI_COMMANDS_H

enum { MD_EXIT_OK, MD_EXIT_FAILED, MD_EXIT_USAGE };

// `moondog script.lua` and `moondog -e CODE`. Its first word is the program's name.
int md_script_command(int count, char **words);
int md_bench_command(int count, char **words);
int md_check_command(int count, char **words);
int md_pack_command(int count, char **words);
int md_preview_command(int count, char **words);
int md_run_command(int count, char **words);
int md_merge_command(int count, char **words);
int md_repl_command(int count, char **words);

#endif
