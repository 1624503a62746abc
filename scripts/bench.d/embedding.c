// What it costs to embed moondog, as JSON: embedding CALLS. embedding.py builds it and runs it.
#include <math.h>
#include <moondog.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { RUNTIMES = 101, SIDE = 16, ROUND = 5000 };

static const char recipe[] = "local T = require('moondog').transforms\n"
                             "return T.Compose {\n"
                             "  T.RandomCrop(12), T.RandomHorizontalFlip(), T.Resize { 8, 8 },\n"
                             "  T.ToDtype('float32', { scale = true }),\n"
                             "  T.Normalize({ 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }),\n"
                             "}";

static mdog_error error;

static void check(mdog_status status) {
  if (status == MDOG_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(1);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static long resident_bytes(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || fscanf(file, "%*s %ld", &pages) != 1) exit(1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE);
}

static mdog_runtime *start(mdog_options options) {
  mdog_runtime *runtime;
  options.struct_size = sizeof options;
  check(mdog_runtime_new(&options, &runtime, &error));
  check(mdog_load_string(runtime, recipe, NULL, &error));
  return runtime;
}

// Gives the seconds for each, in the quickest round: embedding.py times torchvision in the same way.
static double call(mdog_runtime *runtime, long calls) {
  static const uint8_t pixels[3 * SIDE * SIDE];
  mdog_tensor image = mdog_image(pixels, MDOG_RGB_PLANAR, SIDE, SIDE, 0);
  mdog_sample *sample = mdog_sample_new(runtime);
  double quickest = INFINITY;
  for (long done = 0; done < calls; done += ROUND) {
    double before = seconds();
    for (int i = 0; i < ROUND; i++) {
      mdog_sample_clear(sample);
      mdog_add_tensor(sample, NULL, &image);
      check(mdog_call(runtime, sample, NULL, &error));
    }
    double took = seconds() - before;
    if (took < quickest) quickest = took;
  }
  mdog_sample_free(sample);
  return quickest / ROUND;
}

int main(int count, char **words) {
  long calls = count > 1 ? strtol(words[1], NULL, 10) : 0;
  if (calls < 10) return fputs("usage: embedding CALLS\n", stderr), 2;

  mdog_runtime *runtimes[RUNTIMES] = {start((mdog_options){0})};
  long resident = resident_bytes();
  double before = seconds();
  for (int i = 1; i < RUNTIMES; i++) runtimes[i] = start((mdog_options){0});
  printf("{\"start_seconds\": %g, ", (seconds() - before) / (RUNTIMES - 1));
  printf("\"runtime_bytes\": %ld, ", (resident_bytes() - resident) / (RUNTIMES - 1));

  // The other runtimes stay, or a leak would hide in the memory that they gave back.
  call(runtimes[0], calls / 10);
  fflush(stdout); // its first use takes memory too
  resident = resident_bytes();
  printf("\"call_seconds\": %g, ", call(runtimes[0], calls));
  printf("\"growth_bytes\": %ld, ", resident_bytes() - resident);
  mdog_runtime *unwatched = start((mdog_options){.unwatched = true});
  printf("\"unwatched_call_seconds\": %g, ", call(unwatched, calls / 10));
  mdog_runtime_free(unwatched);
  mdog_runtime *sandboxed = start((mdog_options){.sandbox = true});
  printf("\"sandboxed_call_seconds\": %g}\n", call(sandboxed, calls / 10));
  mdog_runtime_free(sandboxed);
  for (int i = 0; i < RUNTIMES; i++) mdog_runtime_free(runtimes[i]);
  return 0;
}
