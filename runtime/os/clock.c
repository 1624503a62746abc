#include "runtime/os/clock.h"

#include <time.h>

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double md_seconds(void) { return seconds_on(CLOCK_MONOTONIC); }
double md_coarse_seconds(void) { return seconds_on(CLOCK_MONOTONIC_COARSE); }

void md_sleep(double seconds) {
  time_t whole = (time_t)seconds;
  nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}
