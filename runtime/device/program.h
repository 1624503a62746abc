// A program is what one picture's plan becomes on a GPU: passes, the constants that they read, and the pixels
// that the CPU has to make for them. After a failure, the calls that build it do nothing and `status` says
// why.
#ifndef MD_DEVICE_PROGRAM_H
#define MD_DEVICE_PROGRAM_H

#include "runtime/device/device.h"
#include "runtime/plan/plan.h"

// Pixels that the CPU computes straight into the upload.
typedef struct md_fed_region {
  md_plan *plan; // retained; NULL for as many bytes of 0 as the region has pixels
  md_rect region;
  int64_t at;
} md_fed_region;

typedef struct md_program {
  md_context *context;
  md_device *device;
  md_status status;
  md_pass *passes;
  size_t pass_count;
  char *constants; // the first part of the upload
  size_t constants_size;
  md_fed_region *feeds; // the second part: `at` counts from its start
  size_t feed_count;
  size_t feeds_size;
  size_t scratch_size;
  md_block **blocks; // that the passes use; retained
  size_t block_count;
  char *result; // where it goes, in device memory; set when it is launched
} md_program;

// Each gives an offset into the constants. A NULL `data` stands for zeros.
int64_t md_program_constant(md_program *program, const void *data, size_t size);
// `count` numbers as elements of `dtype`, repeated to one for each of `planes`.
int64_t md_program_fill(md_program *program, md_dtype dtype, const double *numbers, int count, int planes);

// Dense pixels of `raster`'s dtype, frames and channels, and of `rect`'s size.
md_surface md_dense_surface(const md_raster *raster, md_rect rect, md_area area);
md_surface md_program_scratch(md_program *program, const md_raster *raster, md_rect rect);
md_surface md_program_feed(md_program *program, md_plan *plan, md_rect region);
// Zeros, of which only one row is uploaded.
md_surface md_program_blank(md_program *program, const md_raster *raster, md_rect rect);
void md_program_hold(md_program *program, md_block *block);

// Adds `pass` once for each frame and each group of planes. Its `planes` are all that the head makes.
void md_program_add(md_program *program, const md_pass *pass, int64_t frames);

// Runs the feeds, enqueues the upload, and gives the passes their addresses, all but the result's.
md_status md_program_upload(md_program *program);
void md_program_release(md_program *program);

#endif
