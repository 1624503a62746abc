#include "runtime/device/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY_NAME "libmoondog_cuda.so"

static struct {
  pthread_once_t once;
  const md_backend *backend;
  char problem[512];
} loaded = {PTHREAD_ONCE_INIT};

static void *open_beside(const char *file, const char *folder) {
  char real[PATH_MAX], path[PATH_MAX + 64];
  if (!file || !strchr(file, '/') || !realpath(file, real)) return NULL;
  *strrchr(real, '/') = '\0';
  snprintf(path, sizeof path, "%s/%s" LIBRARY_NAME, real, folder);
  return dlopen(path, RTLD_NOW);
}

static void *open_library(void) {
  const char *chosen = secure_getenv("MOONDOG_CUDA_LIBRARY");
  if (chosen && *chosen) return dlopen(chosen, RTLD_NOW);
  Dl_info self;
  void *library = dladdr(&loaded, &self) ? open_beside(self.dli_fname, "") : NULL;
  if (!library) library = open_beside("/proc/self/exe", "");
  if (!library) library = open_beside("/proc/self/exe", MD_LIBRARY_FROM_PROGRAM "/");
  return library ? library : dlopen(LIBRARY_NAME, RTLD_NOW);
}

static void load(void) {
  void *library = open_library();
  const md_backend *backend = library ? dlsym(library, MD_BACKEND_SYMBOL) : NULL;
  if (!backend)
    snprintf(loaded.problem, sizeof loaded.problem, "moondog's CUDA library is not installed (%s)",
             dlerror());
  else if (strcmp(backend->version, MD_VERSION) != 0 || backend->pass_size != sizeof(md_pass))
    snprintf(loaded.problem, sizeof loaded.problem, LIBRARY_NAME " is from another build of moondog (%s)",
             backend->version);
  else loaded.backend = backend;
}

md_status md_load_backend(md_context *context, const md_backend **out) {
  MD_TRY(md_check_access(context, "the GPU")); // its memory and time are outside any budget
  pthread_once(&loaded.once, load);
  *out = loaded.backend;
  return *out ? MD_OK : md_fail(context, MD_ERROR_DEVICE, "CUDA is not available: %s", loaded.problem);
}
