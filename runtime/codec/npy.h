// NumPy's .npy files.
#ifndef MD_CODEC_NPY_H
#define MD_CODEC_NPY_H

#include "runtime/codec/picture.h"

// Takes an array of two or three dimensions for a picture.
extern const md_picture_reader md_npy_reader;

// Reads versions 1 to 3, in either byte order and in C or Fortran order, as a dense plain tensor. Integers
// that are no dtype of ours (int8, int16, uint32) are widened to one that holds them.
md_status md_npy_decode(md_context *context, const void *bytes, size_t size, md_tensor *out);

// NumPy has no bfloat16, so that is written as float32, which holds it exactly.
md_status md_npy_encode(md_context *context, const md_tensor *tensor, md_buffer **out);

#endif
