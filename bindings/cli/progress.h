// A progress bar on the standard error stream. Where that is no terminal, nothing is drawn.
#ifndef MD_CLI_PROGRESS_H
#define MD_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct md_progress_bar {
  const char *unit; // "samples"
  bool visible;
  bool drawn;
  double started; // in seconds, as are the other times
  double last_drawn;
  int64_t first_done; // work from an earlier run does not count for the rate; -1 before the first update
} md_progress_bar;

md_progress_bar md_progress_bar_begin(const char *unit, bool quiet);
// May be called for every item: it draws ten times a second at most.
void md_progress_bar_update(md_progress_bar *bar, int64_t done, int64_t total);
// Takes the bar off the screen, before a message and at the end. The next update brings it back.
void md_progress_bar_clear(md_progress_bar *bar);

#endif
