#include "runtime/device/library.h"
#include "runtime/os/files.h"
#include "runtime/os/process.h"
#include "runtime/os/threads.h"

#include <stdio.h>
#include <string.h>

#define LIBRARY_NAME "libmoondog_cuda.so"

static struct {
  atomic_bool is_tried;
  const md_backend *backend;
  char problem[512];
} loaded;

static void *open_beside(const char *file, const char *folder) {
  char real[MD_PATH_MAX], path[MD_PATH_MAX + 64];
  if (!file || !strchr(file, '/') || !md_os_real_path(file, real)) return NULL;
  *strrchr(real, '/') = '\0';
  snprintf(path, sizeof path, "%s/%s" LIBRARY_NAME, real, folder);
  return md_os_library_open(path);
}

static void *open_library(void) {
  const char *chosen = md_os_trusted_variable("MOONDOG_CUDA_LIBRARY");
  if (chosen && *chosen) return md_os_library_open(chosen);
  void *library = open_beside(md_os_module_path(), "");
  if (!library) library = open_beside(md_os_program_path(), "");
  if (!library) library = open_beside(md_os_program_path(), MD_LIBRARY_FROM_PROGRAM "/");
  return library ? library : md_os_library_open(LIBRARY_NAME);
}

static void load(void) {
  void *library = open_library();
  const md_backend *backend = library ? md_os_library_symbol(library, MD_BACKEND_SYMBOL) : NULL;
  if (!backend)
    snprintf(loaded.problem, sizeof loaded.problem, "moondog's CUDA library is not installed (%s)",
             md_os_library_problem());
  else if (strcmp(backend->version, MD_VERSION) != 0 || backend->pass_size != sizeof(md_pass))
    snprintf(loaded.problem, sizeof loaded.problem, LIBRARY_NAME " is from another build of moondog (%s)",
             backend->version);
  else loaded.backend = backend;
}

md_status md_load_backend(md_context *context, const md_backend **out) {
  MD_TRY(md_check_access(context, "the GPU")); // its memory and time are outside any budget
  md_once(&loaded.is_tried, load);
  *out = loaded.backend;
  return *out ? MD_OK : md_fail(context, MD_ERROR_DEVICE, "CUDA is not available: %s", loaded.problem);
}
