// Times a recipe's batch on a GPU, from decoded pictures that are already there: gpu_kernels RECIPE INPUT
// [BATCH] Each sample has its own random parameters. A copy of the batch within the GPU is timed beside it,
// as the floor.
#include "bindings/engine/interpreter/recipe.h"
#include "runtime/core/numbers.h"
#include "runtime/device/batch.h"
#include "runtime/device/location.h"
#include "runtime/device/resident.h"
#include "runtime/os/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_IN_A_BATCH = 1024 };

static md_interpreter interpreter;

static void must(md_status status) {
  if (status == MD_OK) return;
  fprintf(stderr, "gpu_kernels: %s\n", interpreter.context->message);
  exit(1);
}

static void must_in_lua(md_status status) {
  must(status == MD_OK ? MD_OK : md_recipe_pop_failure(&interpreter, status));
}

static void move_to_gpu(md_context *context, const md_location *gpu, md_tensor *picture) {
  md_block *block;
  md_tensor resident = {0};
  picture->location = gpu;
  must(md_tensor_to_block(context, picture, &block));
  must(md_resident_tensor(context, block, gpu, picture->dtype, picture->ndim, picture->shape, &resident));
  md_meta_assign(&resident.meta, &picture->meta);
  md_block_release(block);
  md_tensor_release(picture);
  *picture = resident;
}

// The bytes that a program must read and write at the least: its first pass's input, and the result.
static double least_traffic(const md_program *program, size_t result_size) {
  const md_surface *in = &program->passes[0].in;
  return (double)in->width * in->height * in->channels * in->size + (double)result_size;
}

typedef struct batch {
  md_device *device;
  md_program *programs[MOST_IN_A_BATCH];
  size_t count, size;
  double traffic, staging_seconds;
} batch;

static void stage_sample(batch *b, const md_recipe *recipe, const md_recipe_data *data,
                         const md_location *gpu) {
  md_context *context = interpreter.context;
  md_value call = {0}, results = {0};
  must(data->read(context, data->user, data->split.first + (int64_t)b->count % data->split.length, &call));
  move_to_gpu(context, gpu, md_value_tensor(md_value_at(&call, 0)));
  double start = md_seconds();
  must_in_lua(md_recipe_call(recipe, &(md_sample_place){.index = (int64_t)b->count}, &call, &results));
  const md_value *first = md_value_at(&results, 0);
  if (first->kind == MD_VALUE_TABLE && first->length > 0)
    first = md_value_at(first, 0); // the first of its views
  const md_tensor *result = md_value_tensor(first);
  md_program *program = b->programs[b->count++] = md_alloc(context, sizeof *program);
  must(program && result ? md_stage(context, b->device, result, program)
                         : md_fail(context, MD_ERROR_ARGUMENT, "the recipe must give a picture first"));
  b->staging_seconds += md_seconds() - start;
  b->size = (size_t)(md_tensor_count(result) * md_dtype_size(result->dtype));
  b->traffic += least_traffic(program, b->size);
  md_value_release(&results);
  md_value_release(&call);
}

// Seconds for each run of the batch, or for each copy of its result.
static double time_rounds(const batch *b, bool copies) {
  md_context *context = interpreter.context;
  md_block *first, *second;
  must(md_run_staged(context, b->device, b->programs, b->count, b->size, &first));
  must(md_block_new(context, b->device, MD_MEMORY_DEVICE, b->count * b->size, &second));
  must(md_device_finish(context, b->device));
  int rounds = 0;
  double start = md_seconds();
  for (int burst = 1; md_seconds() - start < 1; rounds += burst, burst = MD_MIN(2 * burst, 64)) {
    for (int i = 0; i < burst; i++) {
      if (!copies) md_block_release(second);
      must(copies ? md_device_copy(context, b->device, second->data, first->data, b->count * b->size)
                  : md_run_staged(context, b->device, b->programs, b->count, b->size, &second));
    }
    must(md_device_finish(context, b->device));
  }
  double seconds = (md_seconds() - start) / rounds;
  md_block_release(first);
  md_block_release(second);
  return seconds;
}

int main(int count, char **words) {
  long wanted = count > 3 ? strtol(words[3], NULL, 10) : 256;
  if (count < 3 || wanted < 1 || wanted > MOST_IN_A_BATCH ||
      md_interpreter_open(&interpreter, NULL) != MD_OK) {
    fprintf(stderr, "usage: gpu_kernels RECIPE INPUT [BATCH, up to %d]\n", MOST_IN_A_BATCH);
    return 2;
  }
  md_context *context = interpreter.context;
  const md_location *gpu;
  md_dataset *dataset;
  md_recipe recipe;
  static batch b;
  must(md_find_location(context, "cuda", &gpu));
  must(md_context_device(context, gpu, &b.device));
  must(md_dataset_open(context, words[2], NULL, &dataset));
  md_recipe_source source = {words[1], .data = md_recipe_data_of(dataset)};
  must_in_lua(md_recipe_load(&interpreter, &source, &recipe));
  while (b.count < (size_t)wanted) stage_sample(&b, &recipe, &source.data, gpu);

  double run = time_rounds(&b, false), copy = time_rounds(&b, true);
  double rate = b.traffic / run, floor_rate = 2.0 * (double)(b.count * b.size) / copy;
  printf("%s, batch %zu: kernels %.0f images/s, %.1f GB/s, which is %.0f%% of a copy's %.1f GB/s; "
         "Lua and staging %.0f images/s on each thread\n",
         words[1], b.count, (double)b.count / run, rate / 1e9, 100 * rate / floor_rate, floor_rate / 1e9,
         (double)b.count / b.staging_seconds);
  return 0;
}
