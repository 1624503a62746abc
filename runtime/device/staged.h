// Pictures that wait for the rest of their batch. Workers stage them one by one, and one of them then gives
// each its place in the GPU's memory and launches them all together.
#ifndef MD_DEVICE_STAGED_H
#define MD_DEVICE_STAGED_H

#include "runtime/device/program.h"

// Does the CPU's share of `tensor`, which becomes one that holds no plan and may go to another thread.
md_status md_tensor_stage(md_context *context, md_device *device, md_tensor *tensor);
bool md_tensor_is_staged(const md_tensor *tensor);

// Starts as {device, location}, and is used again and again. The device is not retained.
typedef struct md_launcher {
  md_device *device;
  const md_location *location;
  md_program **programs; // those that have a place and have not run; each holds a reference
  size_t count;
  md_block *last_passes; // pinned: its upload follows all others of the last launch
} md_launcher;

// A plain tensor on the GPU for staged ones that are alike, which md_launcher_run is to fill. If `stacks`, it
// has a row for each; else there is one, whose shape it takes.
md_status md_launcher_place(md_context *context, md_launcher *launcher, const md_tensor *const *tensors,
                            size_t count, bool stacks, md_tensor *out);
// Enqueues all that was placed. It first waits until the GPU has got to the last run, so that a slow GPU
// holds the workers back and pinned memory does not pile up.
md_status md_launcher_run(md_context *context, md_launcher *launcher);
// Forgets what was placed and has not run.
void md_launcher_clear(md_launcher *launcher);
void md_launcher_release(md_launcher *launcher);

#endif
