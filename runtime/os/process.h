// What the process has from the system: its number, pages of memory, random bytes and shared libraries.
#ifndef MD_OS_PROCESS_H
#define MD_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Differs after a fork.
int64_t md_os_process_id(void);
// A number that cannot be guessed.
uint64_t md_os_entropy(void);
// As getenv, but NULL in a process that has more privileges than the user who started it.
const char *md_os_trusted_variable(const char *name);

// Memory that goes back to the system when it is unmapped. NULL if there is none.
void *md_os_map(size_t size);
void md_os_unmap(void *block, size_t size);

// A library stays loaded. After a NULL from either of these, md_os_library_problem says why.
void *md_os_library_open(const char *path);
void *md_os_library_symbol(void *library, const char *name);
const char *md_os_library_problem(void);
// A path to the running program, and one to the library or program that holds moondog (NULL if unknown).
const char *md_os_program_path(void);
const char *md_os_module_path(void);

// False if the standard output is no terminal. A size that it does not know is 0.
bool md_os_terminal_size(int *columns, int *rows);

#endif
