// Turns the steps of a plan into passes. A step either opens a pass, as its head, or joins the open one.
#ifndef MD_DEVICE_LOWERING_H
#define MD_DEVICE_LOWERING_H

#include "runtime/device/program.h"
#include "runtime/plan/route.h"

typedef struct md_lowering {
  md_program *program;
  const md_graph *graph;
  struct md_lowering (*lower_operand)(md_program *program, const md_graph *graph, md_plan *plan,
                                      md_rect region);
  md_raster raster;   // of the result so far; its sides are unused
  md_surface surface; // holds the result so far, unless a pass is open
  int level;          // of the next pass
  bool is_open;
  md_pass pass;
} md_lowering;

// How a GPU runs one class of step.
typedef struct md_step_lowering {
  const md_step_class *step;
  bool (*accepts)(const md_plan *plan); // NULL for always
  void (*lower)(md_lowering *lowering, md_link *link);
} md_step_lowering;

// Each list ends with an entry that has no step.
extern const md_step_lowering md_geometry_lowerings[], md_value_lowerings[], md_expression_lowerings[];

// Closes the open pass, and opens one that reads `link`'s need and operands and makes its region.
md_pass *md_open_pass(md_lowering *lowering, const md_link *link, md_head head);
// The open pass, or a new one that copies.
md_pass *md_joinable_pass(md_lowering *lowering, const md_link *link);
void md_add_pass_point(md_lowering *lowering, const md_link *link, md_pass_point point);
md_pass *md_start_copy_pass(md_lowering *lowering, const md_raster *input, md_rect rect);
// Adds the open pass, if there is one, which stores the result so far in `area`.
void md_close_pass(md_lowering *lowering, md_area area);
// Adds the open pass as one that stores nothing, so that the result so far stays what it was.
void md_close_measuring_pass(md_lowering *lowering);

// Whether the plan's last step has a kernel.
bool md_has_device_kernel(const md_plan *plan);
// Adds the passes that store all of `plan`, which is not empty, in the result.
void md_lower(md_program *program, md_plan *plan);

bool md_is_levels_or_floats(const md_plan *plan);

#endif
