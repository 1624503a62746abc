#include "bindings/cli/commands.h"
#include "runtime/codec/jpeg/library.h"
#include "runtime/core/cpu.h"
#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/os/files.h"
#include "runtime/os/terminal.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct command {
  const char *name;
  int (*run)(int count, char **words);
  const char *usage;
  const char *summary;
} command;

// clang-format off
static const command commands[] = {
#ifdef MD_DATASETS
    {"run", md_run_command, "run RECIPE INPUT -o DIR", "augment a data set"},
    {"merge", md_merge_command, "merge DIR...", "make one data set of the shards of a run"},
    {"bench", md_bench_command, "bench RECIPE INPUT", "measure images per second, from file to batch"},
    {"preview", md_preview_command, "preview RECIPE INPUT -o FILE.png", "draw a contact sheet with labels"},
    {"pack", md_pack_command, "pack INPUT -o DIR", "make JPEGs faster to crop, without loss"},
    {"check", md_check_command, "check [RECIPE] INPUT", "report what is wrong in a data set, or in a recipe"},
    {"convert", md_convert_command, "convert FILE [-o FILE.lua]", "make a recipe of Albumentations' file"},
    {"repl", md_repl_command, "repl RECIPE INPUT", "open the REPL with a recipe and its data"},
#endif
    {0},
};
// clang-format on

static int print_help(void) {
  puts("moondog, an image-augmentation runtime\n");
  printf("  moondog %-34s %s\n", "", "open the REPL");
  printf("  moondog %-34s %s\n", "SCRIPT.lua [ARGUMENT...]", "run a Lua script");
  printf("  moondog %-34s %s\n", "-e CODE", "run Lua code");
  printf("  moondog %-34s %s\n", "-i SCRIPT.lua", "open the REPL after a script");
  printf("  moondog %-34s %s\n", "--debug SCRIPT.lua", "open it in the function that fails");
  printf("  moondog %-34s %s\n", "--sandbox SCRIPT.lua", "run a script that is not trusted; also");
  printf("          %-34s %s\n", "", "--memory MIB and --time-limit SECONDS");
  for (const command *c = commands; c->name; c++) printf("  moondog %-34s %s\n", c->usage, c->summary);
  puts("\n`moondog COMMAND --help` lists a command's options.");
  return MD_EXIT_OK;
}

// A word without an extension or a folder was meant as a command, unless there is such a script.
static bool is_meant_as_command(const char *word) {
  md_path_kind kind = md_os_facts(word).kind;
  return *word && *word != '-' && !strpbrk(word, "./") && (kind == MD_PATH_MISSING || kind == MD_PATH_FOLDER);
}

static int print_version(void) {
  const md_jpeg_library *jpeg = md_jpeg_loaded_library();
  return printf("moondog " MD_VERSION "\nJPEG decoder: %s, fast path %s\nCPU level: %s\n", jpeg->name,
                jpeg->has_fast_path ? "on"
                                    : "off (it needs libjpeg-turbo 2.0 to 3.2, at build and at run time)",
                md_cpu_name(md_cpu_detect())) < 0;
}

static int refuse_command(const char *word) {
  const char *names[MD_COUNT(commands) + 2] = {"--help", "--version"};
  for (size_t i = 0; commands[i].name; i++) names[i + 2] = commands[i].name;
  const char *nearest = md_nearest_name(names, word);
  fprintf(stderr, "moondog: \"%s\" is no command, and no script.", word);
  if (md_name_distance(nearest, word) <= 2) fprintf(stderr, " Did you mean %s?", nearest);
  fputs("\nSee moondog --help.\n", stderr);
  return MD_EXIT_USAGE;
}

static int dispatch(int count, char **words) {
  const char *first = count > 1 ? words[1] : "";
  if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0) return print_help();
  if (strcmp(first, "--version") == 0 || strcmp(first, "-v") == 0) return print_version();
  for (const command *c = commands; c->name; c++)
    if (strcmp(first, c->name) == 0) return c->run(count - 1, words + 1);
  return is_meant_as_command(first) ? refuse_command(first) : md_script_command(count, words);
}

// A script's os.exit does not return to main.
static void finish_at_exit(void) {
  if (md_finish_output(MD_EXIT_OK) != MD_EXIT_OK) _Exit(MD_EXIT_FAILED);
}

int main(int count, char **words) {
  md_os_reserve_standard_streams();
  md_os_survive_file_limit();
  atexit(finish_at_exit);
  return md_finish_output(dispatch(count, words));
}
