#include "runtime/plan/steps/geometry/window.h"

#include <stdio.h>

static md_rect window_need(const md_step_run *run) {
  const md_rect *window = run->params;
  return (md_rect){run->region.x + window->x, run->region.y + window->y, run->region.width,
                   run->region.height};
}

static void describe_window(const void *params, char *text, size_t size) {
  const md_rect *window = params;
  snprintf(text, size, "top %d, left %d", window->y, window->x);
}

const md_step_class md_window_step = {"crop",
                                      MD_REACH_WINDOW,
                                      .need = window_need,
                                      .describe = describe_window,
                                      .treats_planes_alike = md_always,
                                      .keeps_blank = md_always};

void md_add_window(md_chain *chain, md_rect window) {
  md_raster output = chain->raster;
  if (window.width == output.width && window.height == output.height) return;
  output.width = window.width;
  output.height = window.height;
  md_chain_add(chain, &md_window_step, output, &window, sizeof window);
}
