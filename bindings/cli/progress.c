#include "bindings/cli/progress.h"

#include "runtime/core/numbers.h"
#include "runtime/os/clock.h"
#include "runtime/os/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_BAR = 40, NARROWEST_BAR = 8 };

md_progress_bar md_progress_bar_begin(const char *unit, bool quiet) {
  const char *terminal = getenv("TERM");
  bool visible = !quiet && md_os_is_terminal(stderr) && !(terminal && strcmp(terminal, "dumb") == 0);
  return (md_progress_bar){unit, visible, .first_done = -1};
}

static void write_figures(const md_progress_bar *bar, int64_t done, int64_t total, char *text, size_t size) {
  int length = snprintf(text, size, "%" PRId64 "/%" PRId64 " %.20s", done, total, bar->unit);
  double elapsed = bar->last_drawn - bar->started;
  if (done <= bar->first_done || elapsed <= 0) return;
  double rate = (double)(done - bar->first_done) / elapsed;
  long left = (long)MD_MIN((double)(total - done) / rate + 0.5, 1e8);
  snprintf(text + length, size - (size_t)length, ", %.*f/s, %ld:%02ld:%02ld left", rate < 10, rate,
           left / 3600, left / 60 % 60, left % 60);
}

void md_progress_bar_update(md_progress_bar *bar, int64_t done, int64_t total) {
  if (!bar->visible || total <= 0) return;
  double now = md_seconds();
  if (bar->first_done < 0) {
    bar->first_done = done;
    bar->started = now;
  }
  if (bar->drawn && now - bar->last_drawn < 0.1) return;
  bar->last_drawn = now;
  bar->drawn = true;

  char figures[160], cells[WIDEST_BAR + 1] = "";
  write_figures(bar, done, total, figures, sizeof figures);
  int columns = md_os_terminal_columns(stderr) - 1; // a line that wraps could not be drawn over
  int width = MD_CLAMP(columns - (int)strlen(figures) - 3, NARROWEST_BAR, WIDEST_BAR);
  for (int i = 0; i < width; i++) cells[i] = (i + 1) * total <= done * width ? '#' : '-';
  fprintf(stderr, "\r[%s] %.*s\033[K", cells, MD_MAX(columns - width - 3, 0), figures);
}

void md_progress_bar_clear(md_progress_bar *bar) {
  if (bar->drawn) fputs("\r\033[K", stderr);
  bar->drawn = false;
}
