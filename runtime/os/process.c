#include "runtime/os/process.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

int64_t md_os_process_id(void) { return getpid(); }
const char *md_os_trusted_variable(const char *name) { return secure_getenv(name); }

uint64_t md_os_entropy(void) {
  uint64_t number;
  if (getentropy(&number, sizeof number) == 0) return number;
  struct timespec now; // a sandbox may bar that call
  clock_gettime(CLOCK_MONOTONIC, &now);
  return ((uintptr_t)&now + (uint64_t)now.tv_nsec) * 0x9e3779b1U;
}

void *md_os_map(size_t size) {
  void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? NULL : block;
}

void md_os_unmap(void *block, size_t size) { munmap(block, size); }

void *md_os_library_open(const char *path) { return dlopen(path, RTLD_NOW); }
void *md_os_library_symbol(void *library, const char *name) { return dlsym(library, name); }
const char *md_os_library_problem(void) { return dlerror(); }
const char *md_os_program_path(void) { return "/proc/self/exe"; }

const char *md_os_module_path(void) {
  static const char within_moondog;
  Dl_info self;
  return dladdr(&within_moondog, &self) ? self.dli_fname : NULL;
}

bool md_os_terminal_size(int *columns, int *rows) {
  struct winsize size;
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return false;
  *columns = size.ws_col;
  *rows = size.ws_row;
  return true;
}
