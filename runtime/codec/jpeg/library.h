// Which libjpeg-turbo this process has loaded. It need not be the one that moondog was built with.
#ifndef MD_CODEC_JPEG_LIBRARY_H
#define MD_CODEC_JPEG_LIBRARY_H

#include <stdbool.h>

typedef struct md_jpeg_library {
  char name[48];      // such as "libjpeg-turbo 2.1.5"
  bool has_lossless;  // it decodes lossless frames
  bool has_fast_path; // scan.c knows its private structs, and those of the headers that it was compiled with
} md_jpeg_library;

const md_jpeg_library *md_jpeg_loaded_library(void);

#endif
