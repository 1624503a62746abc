#ifndef MD_OS_CLOCK_H
#define MD_OS_CLOCK_H

// On a clock that never goes back.
double md_seconds(void);
// Cheaper to read, and up to some milliseconds behind.
double md_coarse_seconds(void);
// A signal may cut it short.
void md_sleep(double seconds);

#endif
