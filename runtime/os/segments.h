// The parts of the program and of its libraries that are mapped into memory.
#ifndef MD_OS_SEGMENTS_H
#define MD_OS_SEGMENTS_H

#include <stddef.h>

// Gives the size and the start of the segment that holds `address`, or 0 if none does.
size_t md_loaded_segment(const void *address, const char **start);

#endif
