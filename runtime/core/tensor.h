// A tensor is a strided view of a storage, and views of one storage see each other's writes. A storage holds
// a buffer, or a plan that will compute one; to "settle" it is to run that plan. Clones have storages of
// their own, which share a buffer until one of them is written to.
//
// A function that makes a tensor takes `out` empty (all zero), and leaves it empty when it fails.
#ifndef MD_CORE_TENSOR_H
#define MD_CORE_TENSOR_H

#include "runtime/core/dtype.h"
#include "runtime/core/placement.h"

#define MD_MAX_DIMS 8

// Values that are not computed yet. They come out dense, in the order of the shape that they were given.
typedef struct md_deferred md_deferred;

typedef struct md_deferred_class {
  // Computes the values, once, and gives a new reference to them.
  md_status (*settle)(md_context *context, md_deferred *deferred, md_buffer **out);
  // Computes them into `target` and keeps nothing.
  md_status (*store)(md_context *context, md_deferred *deferred, void *target);
  void (*destroy)(md_deferred *deferred);
} md_deferred_class;

struct md_deferred {
  const md_deferred_class *class;
  atomic_int references;
  bool is_compact; // it can be read piece by piece, so tensor_bytes counts only once it is settled
};

md_deferred *md_deferred_retain(md_deferred *deferred);
void md_deferred_release(md_deferred *deferred);

// A GPU, as tensors know it. These are constants, and NULL stands for the CPU.
typedef struct md_location {
  const char *name;
  int index;
  // Computes a plan there, and downloads it to `target`.
  md_status (*store)(md_context *context, md_deferred *deferred, void *target);
} md_location;

static inline const char *md_location_name(const md_location *location) {
  return location ? location->name : "cpu";
}

// What writes in place have changed about the meaning of a storage's values: see md_note_new_range.
typedef struct md_storage_notes {
  uint32_t count;
  bool has_range, has_format;
  md_box_format format;
  md_range range;
  int64_t channel_stride; // of the tensor that `range` is about
} md_storage_notes;

// What is known, or asked, of NaN among a storage's values.
typedef enum md_nans {
  MD_NANS_UNKNOWN,
  MD_NANS_NOT_NEW, // they are a recipe's input, or were made in a way that adds none: no need to search
  MD_NANS_REFUSED, // they are a recipe's pending result: to compute them fails if there is one
} md_nans;

#define MD_NAN_REMEDY                                                                                        \
  "Look for 0 / 0, or a root, power or logarithm of a negative number. If it is meant, return the tensor "   \
  "as md.on_purpose(tensor)."

typedef struct md_storage {
  atomic_int references;
  md_doubts doubts; // what writes through any view have done to the placements of all
  md_nans nans;
  size_t size;           // in bytes
  md_buffer *buffer;     // NULL while deferred
  md_deferred *deferred; // NULL once settled
  bool from_plan;        // its values are, or were, deferred
  bool stands_for_view;  // a copy that `view` had to make, in which a write would be lost
  md_storage_notes notes;
} md_storage;

typedef struct md_tensor {
  md_storage *storage;
  md_dtype dtype;
  int ndim;
  int64_t shape[MD_MAX_DIMS];
  int64_t strides[MD_MAX_DIMS]; // in bytes
  int64_t offset;               // in bytes
  md_meta meta;
  md_placement placement;      // read and set through geometry/follow.h
  const md_location *location; // where steps that are added to it run
  uint32_t notes_seen;         // of its storage's
} md_tensor;

// The bytes of a dense tensor, or an error if the shape is invalid or past the limit.
md_status md_dense_size(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, size_t *size);

// The same for values that `is_compact`, which may be MD_COMPACT_FACTOR times as many.
#define MD_COMPACT_FACTOR 1024
md_status md_compact_size(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, size_t *size);

// A dense plain tensor whose values are undefined. md_tensor_bytes gives its memory.
md_status md_tensor_new(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, md_tensor *out);
md_status md_tensor_zeros(md_context *context, md_dtype dtype, int ndim, const int64_t *shape,
                          md_tensor *out);
// Dense plain tensors over existing values, which they retain.
md_status md_tensor_over(md_context *context, md_buffer *buffer, md_dtype dtype, int ndim,
                         const int64_t *shape, md_tensor *out);
md_status md_tensor_deferred(md_context *context, md_deferred *deferred, md_dtype dtype, int ndim,
                             const int64_t *shape, md_tensor *out);

// Another handle on the same data, with the same type.
void md_tensor_view(const md_tensor *tensor, md_tensor *out);
// An independent tensor of the same type. A whole tensor is copied only when one of the two is written to.
md_status md_tensor_clone(md_context *context, const md_tensor *tensor, md_tensor *out);
// Leaves `tensor` empty. An empty one is fine.
void md_tensor_release(md_tensor *tensor);

// Computes pending values. Call it before reading through md_tensor_bytes.
md_status md_tensor_settle(md_context *context, const md_tensor *tensor);
// Also makes sure that no other storage or plan sees the buffer. Call it before writing.
md_status md_tensor_own(md_context *context, const md_tensor *tensor);
// The first element of a settled tensor. Valid until its storage is next owned or assigned to.
static inline void *md_tensor_bytes(const md_tensor *tensor) {
  return tensor->storage->buffer->data + tensor->offset;
}

static inline int64_t md_tensor_count(const md_tensor *tensor) {
  int64_t count = 1;
  for (int i = 0; i < tensor->ndim; i++) count *= tensor->shape[i];
  return count;
}

static inline bool md_may_hold_new_nan(const md_tensor *tensor) {
  return md_dtype_is_float(tensor->dtype) && tensor->storage->nans != MD_NANS_NOT_NEW;
}

// Adjacent elements, in the order of the shape.
bool md_tensor_is_dense(const md_tensor *tensor);
// Dense, and all of its storage.
bool md_tensor_is_whole(const md_tensor *tensor);
// Gives a tensor a new shape with dense strides. It loses its placement.
void md_tensor_set_dense_shape(md_tensor *tensor, int ndim, const int64_t *shape);

// An independent, dense and settled tensor of `dtype` with the same type. Copies only if it has to.
md_status md_tensor_dense(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out);
// Writes the values densely to `target`. Pending ones are computed straight into it.
md_status md_tensor_store(md_context *context, const md_tensor *tensor, void *target);
// Fails if a write to `target` would be lost, or if several of its elements are one in memory and might get
// different values.
md_status md_check_writable(md_context *context, const md_tensor *target, bool is_one_value);
// Broadcasts and casts `source` into `target`, which it may overlap.
md_status md_tensor_assign(md_context *context, const md_tensor *target, const md_tensor *source);

md_status md_check_same_location(md_context *context, const md_tensor *a, const md_tensor *b);

// For messages: "3x375x500", and "Image uint8 3x375x500". Use as md_shape_text(t).text within one statement.
typedef struct md_text {
  char text[256];
} md_text;
md_text md_shape_text(int ndim, const int64_t *shape);
md_text md_tensor_text(const md_tensor *tensor);

#endif
