// moondog: runs image-augmentation recipes, written in Lua, inside a host program.
//
// Errors   A function that can fail gives a status, and fills `error` unless that is NULL. The library never
//          prints, exits or aborts.
// Structs  Zero them, and set `struct_size` to their size: `mdog_options options = {sizeof options};`. Zero
//          means the default in every field, and new fields are only ever added at the end.
// Threads  Runtimes share nothing. Calls on one runtime take turns, and mdog_cancel never waits. Any other
//          handle belongs to one thread at a time. Handles may be freed in any order, and NULL may be freed.
#ifndef MOONDOG_H
#define MOONDOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MDOG_API __attribute__((visibility("default")))

#define MDOG_VERSION_MAJOR 0
#define MDOG_VERSION_MINOR 1
#define MDOG_VERSION_PATCH 0

// Of the library that is running, such as "0.1.0".
MDOG_API const char *mdog_version(void);

// For a host that has a Lua 5.4 state of its own: luaL_requiref(L, "moondog", luaopen_moondog, 0).
struct lua_State;
MDOG_API int luaopen_moondog(struct lua_State *L);
MDOG_API int luaopen_moondog_albumentations(struct lua_State *L);

// ---- Errors

typedef enum mdog_status {
  MDOG_OK = 0,
  MDOG_ERROR_ARGUMENT,    // the host asked for something that makes no sense
  MDOG_ERROR_MEMORY,      // the allocator or the memory budget refused
  MDOG_ERROR_IO,          // a file could not be read or written
  MDOG_ERROR_FORMAT,      // a file is damaged, or of a kind that is not read
  MDOG_ERROR_LIMIT,       // the input is past a limit
  MDOG_ERROR_INTERRUPTED, // cancelled, or out of time
  MDOG_ERROR_SCRIPT,      // the recipe raised an error
  MDOG_ERROR_DEVICE,      // there is no GPU, or it failed
} mdog_status;

// Written only on failure. Longer texts are cut.
typedef struct mdog_error {
  mdog_status status;
  char message[2048];
  char traceback[4096]; // Lua's, or empty
} mdog_error;

// ---- Tensors

#define MDOG_MAX_DIMS 8

typedef enum mdog_dtype {
  MDOG_BOOL,
  MDOG_UINT8,
  MDOG_UINT16,
  MDOG_INT32,
  MDOG_INT64,
  MDOG_FLOAT16,
  MDOG_BFLOAT16,
  MDOG_FLOAT32,
  MDOG_FLOAT64,
} mdog_dtype;

typedef enum mdog_type {
  MDOG_PLAIN,
  MDOG_IMAGE,
  MDOG_VIDEO,
  MDOG_MASK,
  MDOG_BOXES,
  MDOG_KEYPOINTS,
  MDOG_POLYGONS, // the vertices of all rings, V x 2
  MDOG_PER_INSTANCE,
  MDOG_CUSTOM,
  MDOG_PER_IMAGE, // describes the whole picture, and no step changes it
  MDOG_DENSE_MAP, // [..., H, W]: a quantity for each pixel, such as depth or heat
  MDOG_FLOW,      // float [..., 2, H, W]: how many pixels each pixel moves to the right and down
} mdog_type;

typedef enum mdog_box_format {
  MDOG_XYXY,
  MDOG_XYWH,
  MDOG_CXCYWH,
  MDOG_XYWHR,
  MDOG_CXCYWHR,
  MDOG_XYXYXYXY,
} mdog_box_format;

typedef enum mdog_clamping { MDOG_CLAMP_SOFT, MDOG_CLAMP_HARD, MDOG_CLAMP_NONE } mdog_clamping;

// Describes a tensor, and owns nothing. A picture's shape is [..., C, H, W] whatever its layout in memory.
typedef struct mdog_tensor {
  size_t struct_size;
  void *data; // the element whose indices are all 0
  mdog_dtype dtype;
  int ndim;
  int64_t shape[MDOG_MAX_DIMS];
  int64_t strides[MDOG_MAX_DIMS]; // in bytes, and may be negative; all zero for a dense tensor
  mdog_type type;
  int canvas_height, canvas_width; // boxes, key points and polygons
  mdog_box_format format;          // boxes
  mdog_clamping clamping;          // boxes
  bool semantic;                   // masks: N x H x W is not one plane for each object
  const char *custom_type;         // MDOG_CUSTOM: the name given to md.define_type
  const int32_t *flip_pairs;       // key points: pairs of joints, from 0, that swap in a mirror
  size_t flip_pair_count;
  const int32_t *object_starts; // polygons: each object's first ring, and then the number of rings
  const int32_t *ring_starts;   // polygons: each ring's first vertex, and then V
  size_t object_count;
  // Pictures: the values of black and white, such as 0 and 4095. Both are 0 where that is not stated, and
  // after Normalize. Then integers span their dtype, and floats have to be 0 to 1 for steps on colour.
  double black, white;
  bool alpha;  // pictures: the last channel is opacity, which steps on colour leave alone
  bool sparse; // dense maps and flow: it has holes or hard edges, so its values are never blended
} mdog_tensor;

typedef enum mdog_layout {
  MDOG_RGB,
  MDOG_BGR,
  MDOG_RGBX, // the fourth byte is left out
  MDOG_BGRX,
  MDOG_GRAY,
  MDOG_RGB_PLANAR,
  MDOG_BGR_PLANAR,
} mdog_layout;

// A dense plain tensor.
static inline mdog_tensor mdog_array(const void *data, mdog_dtype dtype, int ndim, const int64_t *shape) {
  mdog_tensor tensor;
  memset(&tensor, 0, sizeof tensor);
  tensor.struct_size = sizeof tensor;
  tensor.data = (void *)data;
  tensor.dtype = dtype;
  tensor.ndim = ndim;
  for (int i = 0; i < ndim && i < MDOG_MAX_DIMS; i++) tensor.shape[i] = shape[i];
  return tensor;
}

// 8-bit pixels, which a recipe sees as an RGB or grey Image. `pitch` is the bytes from one row to the next,
// or 0 when rows are adjacent.
static inline mdog_tensor mdog_image(const void *pixels, mdog_layout layout, int height, int width,
                                     ptrdiff_t pitch) {
  const int64_t shape[] = {layout == MDOG_GRAY ? 1 : 3, height, width};
  mdog_tensor image = mdog_array(pixels, MDOG_UINT8, 3, shape);
  image.type = MDOG_IMAGE;
  image.strides[2] = layout <= MDOG_BGR ? 3 : layout <= MDOG_BGRX ? 4 : 1;
  image.strides[1] = pitch ? pitch : image.strides[2] * width;
  image.strides[0] = layout < MDOG_RGB_PLANAR ? 1 : image.strides[1] * height;
  if (pixels && (layout == MDOG_BGR || layout == MDOG_BGRX || layout == MDOG_BGR_PLANAR)) {
    image.data = (char *)image.data + 2 * image.strides[0];
    image.strides[0] = -image.strides[0];
  }
  return image;
}

// `count` XYXY boxes on a picture of the given size.
static inline mdog_tensor mdog_boxes(const float *corners, int64_t count, int height, int width) {
  const int64_t shape[] = {count, 4};
  mdog_tensor boxes = mdog_array(corners, MDOG_FLOAT32, 2, shape);
  boxes.type = MDOG_BOXES;
  boxes.canvas_height = height;
  boxes.canvas_width = width;
  return boxes;
}

static inline mdog_tensor mdog_labels(const int64_t *labels, int64_t count) {
  return mdog_array(labels, MDOG_INT64, 1, &count);
}

// ---- Runtimes

typedef struct mdog_runtime mdog_runtime;

// Allocates when `block` is NULL, frees when `new_size` is 0, and else resizes, as lua_Alloc does. It is
// called until the last handle and DLPack tensor is freed, from whichever thread uses or frees them.
typedef void *(*mdog_allocator)(void *user, void *block, size_t old_size, size_t new_size);
// Takes one line, without its end, from a recipe's `print` or `warn`.
typedef void (*mdog_logger)(void *user, const char *line);

typedef struct mdog_options {
  size_t struct_size;
  bool sandbox;         // for recipes that are not trusted: no files, processes, native modules or bytecode
  bool unwatched;       // Lua code runs faster, and only kernels notice mdog_cancel; unless it has a limit
  size_t memory_budget; // bytes for Lua and pixels together; by default none, or 1 GiB in the sandbox
  double time_limit;    // seconds for each load and each call; by default none, or 10 in the sandbox
  mdog_allocator allocator;
  void *allocator_user;
  mdog_logger log; // by default lines are dropped
  void *log_user;
  int64_t max_image_pixels; // of a decoded picture
  int64_t max_tensor_bytes;
  int64_t max_jpeg_scans;
  int64_t max_annotation_bytes;
  int64_t max_sample_depth; // tables within tables
  // These three are for runtimes. Loaders and runs have their own.
  bool for_pictures; // md.context().output is "pictures", as in `moondog run`, and not "tensors"
  bool seeded;       // the runtime's own stream starts from `seed`, and not from the clock
  uint64_t seed;     // also of what a recipe draws while it loads, seeded or not
} mdog_options;

// `options` may be NULL.
MDOG_API mdog_status mdog_runtime_new(const mdog_options *options, mdog_runtime **runtime, mdog_error *error);
MDOG_API void mdog_runtime_free(mdog_runtime *runtime);
// The bytes that count against the budget now.
MDOG_API size_t mdog_memory_used(const mdog_runtime *runtime);

// Each gives the runtime its recipe, in a fresh Lua state. Call one again to reload: if it fails, the earlier
// recipe stays as it was. `path` may also name a ready recipe. `name` is for messages, and may be NULL.
MDOG_API mdog_status mdog_load_file(mdog_runtime *runtime, const char *path, mdog_error *error);
MDOG_API mdog_status mdog_load_string(mdog_runtime *runtime, const char *source, const char *name,
                                      mdog_error *error);

// Stops the load or call that is running, if there is one. Safe in any thread and in a signal handler.
MDOG_API void mdog_cancel(mdog_runtime *runtime);

// ---- Samples: the values of a call, such as (image, target)

typedef struct mdog_sample mdog_sample;

// An empty sample on the runtime's memory, or on the C library's if `runtime` is NULL. Gives NULL when there
// is no memory, which may be passed on: whatever is given it then fails with MDOG_ERROR_MEMORY.
MDOG_API mdog_sample *mdog_sample_new(mdog_runtime *runtime);
// Empties a sample for reuse, and forgets its failure.
MDOG_API void mdog_sample_clear(mdog_sample *sample);
MDOG_API void mdog_sample_free(mdog_sample *sample);

// These add a value to the table that is open, or else to the call. A NULL `key` takes the next position.
// After a failure they do nothing, and whatever is given the sample reports it, as mdog_sample_check does.
MDOG_API void mdog_add_nil(mdog_sample *sample, const char *key);
MDOG_API void mdog_add_boolean(mdog_sample *sample, const char *key, bool value);
MDOG_API void mdog_add_integer(mdog_sample *sample, const char *key, int64_t value);
MDOG_API void mdog_add_number(mdog_sample *sample, const char *key, double value);
MDOG_API void mdog_add_string(mdog_sample *sample, const char *key, const char *text, size_t length);
// Lends the memory, without a copy, until the sample has been used in a call or cleared. It is never written.
MDOG_API void mdog_add_tensor(mdog_sample *sample, const char *key, const mdog_tensor *tensor);
MDOG_API void mdog_open_table(mdog_sample *sample, const char *key);
MDOG_API void mdog_close_table(mdog_sample *sample);
// Gives the next value that is added with a NULL key the key `index`.
MDOG_API void mdog_next_index(mdog_sample *sample, int64_t index);
MDOG_API mdog_status mdog_sample_check(const mdog_sample *sample, mdog_error *error);

// A value within a sample, valid until that sample changes. NULL reads as nil, so lookups can be nested.
typedef struct mdog_value mdog_value;

typedef enum mdog_kind {
  MDOG_NIL,
  MDOG_BOOLEAN,
  MDOG_INTEGER,
  MDOG_NUMBER,
  MDOG_STRING,
  MDOG_TENSOR,
  MDOG_TABLE,
} mdog_kind;

// The sample's values, as a table.
MDOG_API const mdog_value *mdog_values(const mdog_sample *sample);
MDOG_API mdog_kind mdog_kind_of(const mdog_value *value);
// A table's entries, or a string's bytes.
MDOG_API size_t mdog_length(const mdog_value *value);
// The value and the key of a table's entry, counted from 0. A list's entries come first, and in order.
MDOG_API const mdog_value *mdog_at(const mdog_value *table, size_t position);
MDOG_API const mdog_value *mdog_key_at(const mdog_value *table, size_t position);
MDOG_API const mdog_value *mdog_field(const mdog_value *table, const char *name);
// These give false, 0 or NULL for another kind, except that an integer also reads as a number.
MDOG_API bool mdog_get_boolean(const mdog_value *value);
MDOG_API int64_t mdog_get_integer(const mdog_value *value);
MDOG_API double mdog_get_number(const mdog_value *value);
MDOG_API const char *mdog_get_string(const mdog_value *value);
// Fills `tensor`, whose `struct_size` is set, or gives false. The results of a call and the arguments of a
// step are dense, and the host may write to them.
MDOG_API bool mdog_get_tensor(const mdog_value *value, mdog_tensor *tensor);
// What a plain tensor under this key stands for, as MDOG_BOXES for "gt_bboxes", or MDOG_PLAIN if the key does
// not say that it lies on the picture. For hosts that guess types from shapes.
MDOG_API mdog_type mdog_type_by_name(const char *key);
// Adds a copy of a value of another sample.
MDOG_API void mdog_add_value(mdog_sample *sample, const char *key, const mdog_value *value);

// ---- Picture files

// A picture file on disk or in memory. Nothing that it points to is needed after the function that takes it.
typedef struct mdog_file {
  size_t struct_size;
  const char *path;  // with `bytes` only a name for messages, which may be NULL
  const void *bytes; // the file itself
  size_t size;
  // MDOG_IMAGE, which is the default; MDOG_MASK for class numbers, H x W; or MDOG_DENSE_MAP or MDOG_FLOW,
  // which are given as stored, and are `sparse`.
  mdog_type type;
  // Of an Image: "RGB", "GRAY", "RGBA" or "unchanged". By default a photograph is RGB, and a file of more
  // bits or bands keeps them.
  const char *mode;
  double black, white; // as in mdog_tensor
} mdog_file;

// Reads the file, also for a sandboxed recipe, and adds it upright. A JPEG is decoded in the call, and only
// where the recipe reads it; until then its `data` is NULL.
MDOG_API void mdog_add_file(mdog_sample *sample, const char *key, const mdog_file *file);

typedef struct mdog_file_facts {
  size_t struct_size;
  int height, width;  // upright
  int channels;       // as stored
  int given_channels; // in the file's `mode`
  bool has_indices;   // a palette, or one bit for each pixel, as masks often have
  bool is_jpeg;
} mdog_file_facts;

// Fills `facts`, whose `struct_size` is set, from the file's header.
MDOG_API mdog_status mdog_probe_file(const mdog_file *file, mdog_file_facts *facts, mdog_error *error);

// ---- DLPack

struct DLManagedTensor;
// Takes `managed` over, also on failure, and calls its deleter when it is done with it. It is never written.
// `like` may be NULL; only its type, and the fields after that, are read.
MDOG_API void mdog_add_dlpack(mdog_sample *sample, const char *key, struct DLManagedTensor *managed,
                              const mdog_tensor *like);
// Shares a tensor of `sample`, without a copy unless it is lent. It is valid until its deleter is called.
MDOG_API mdog_status mdog_get_dlpack(mdog_sample *sample, const mdog_value *value,
                                     struct DLManagedTensor **managed, mdog_error *error);

// The number of the GPU that a tensor is on, or -1. Such a tensor's `data` is NULL: it leaves by DLPack.
MDOG_API int mdog_get_gpu(const mdog_value *value);
// As mdog_get_dlpack, for a consumer that works on `stream`, which is made to wait for the values. It is as
// in Python's __dlpack__: a cudaStream_t, 1 for the legacy default stream (which mdog_get_dlpack takes), 2
// for the thread's own, or -1 for no waiting. It must last until the deleter is called. A tensor on the CPU
// ignores it.
MDOG_API mdog_status mdog_get_dlpack_on(mdog_sample *sample, const mdog_value *value, intptr_t stream,
                                        struct DLManagedTensor **managed, mdog_error *error);

// ---- Calls

typedef struct mdog_call_options {
  size_t struct_size;
  // If `seeded`, the call draws what a run or a loader with this seed draws for that epoch, sample and copy.
  // Otherwise it goes on with the runtime's own stream.
  bool seeded;
  uint64_t seed, epoch, index, copy;
  // Memory for the first picture among the results, with its shape and dtype, in any layout. The picture is
  // computed into it, and the sample refers to it.
  const mdog_tensor *output;
} mdog_call_options;

// Calls the recipe with the sample's values, and replaces them by its results. After a failure the sample is
// empty and the runtime still works. Either way nothing refers to lent memory any more. `options` may be
// NULL.
MDOG_API mdog_status mdog_call(mdog_runtime *runtime, mdog_sample *sample, const mdog_call_options *options,
                               mdog_error *error);

// A step written in C. It may change the tensors of `arguments` in place. The recipe gets what it adds to
// `results`, of which a copy is made, or else the arguments. To fail, it writes `error->message` and gives
// another status than MDOG_OK. It must not throw or jump out, and cannot use its runtime but to cancel.
typedef mdog_status (*mdog_step)(void *user, mdog_sample *arguments, mdog_sample *results, mdog_error *error);

// Recipes call it as `host.NAME`. A second step of the same name takes the place of the first.
MDOG_API mdog_status mdog_register_step(mdog_runtime *runtime, const char *name, mdog_step step, void *user,
                                        mdog_error *error);
// Sets what recipes read by md.parameters, from values that were added with keys. A nil brings the default
// back, and parameters that are not named stay. A loaded recipe is loaded again; if that fails, nothing
// changes.
MDOG_API mdog_status mdog_set_parameters(mdog_runtime *runtime, const mdog_sample *parameters,
                                         mdog_error *error);

// ---- Data sets: from disk or from records, and their subsets and joins

// It never changes, and any thread may use it at any time. Indices count from 0.
typedef struct mdog_dataset mdog_dataset;

// Adds some more records to the empty sample `records`, or none at the end. What it lends must last until it
// is called again. It fails as an mdog_step does.
typedef mdog_status (*mdog_record_source)(void *user, mdog_sample *records, mdog_error *error);

// Give `path`, or else `records`, `more_records` or both. Nothing that it points to is needed afterwards.
typedef struct mdog_dataset_options {
  size_t struct_size;
  const char *path; // as a loader's `dataset`
  // These are as for a loader. Records take only `split`, `mode` and `range`, and without `split` keep all of
  // theirs.
  const char *split, *images, *masks, *kind, *mode, *range;

  // A table for each sample, with the keys of docs/own-datasets.md: `image`, and `label`, `mask`, `objects`
  // or `target`. A file in memory is a table with `bytes`, which is copied. A label and a target may hold
  // tensors.
  const mdog_sample *records;
  mdog_record_source more_records; // for those that are too many to hold in one sample
  void *user;
  const mdog_sample
      *description; // `classes`, `box_format` and the like, added with keys and valued as in Lua

  const mdog_options *options; // only its allocator and its max_ fields count
} mdog_dataset_options;

// What is wrong with one sample is among the `problems`, and fails that sample alone. All fails in a library
// that was built without data sets.
MDOG_API mdog_status mdog_dataset_new(const mdog_dataset_options *options, mdog_dataset **dataset,
                                      mdog_error *error);
// The samples at `indices`, which may repeat, as one split. The classes keep their labels.
MDOG_API mdog_status mdog_dataset_subset(const mdog_dataset *dataset, const int64_t *indices, size_t count,
                                         mdog_dataset **subset, mdog_error *error);
// The samples of each in turn, as one split. Classes are merged by name.
MDOG_API mdog_status mdog_dataset_join(const mdog_dataset *const *datasets, size_t count,
                                       mdog_dataset **joined, mdog_error *error);
// Adds a reference, and gives `dataset`. Each is given up by mdog_dataset_free. Subsets, joins and loaders
// keep what they need by themselves.
MDOG_API mdog_dataset *mdog_dataset_retain(mdog_dataset *dataset);
MDOG_API void mdog_dataset_free(mdog_dataset *dataset);

MDOG_API int64_t mdog_dataset_length(const mdog_dataset *dataset);
// A table with its `kind`, its `split` (nil unless it is just one), its `classes` (names by label), a
// `fingerprint` of its samples, and a list of `problems`, each with a `message`, a `kind`, `is_error` and
// maybe a `sample`.
MDOG_API const mdog_value *mdog_dataset_facts(const mdog_dataset *dataset);
// The picture of a sample, or NULL if there is no such sample.
MDOG_API const char *mdog_dataset_path(const mdog_dataset *dataset, int64_t index);
// The file of a sample's picture or mask if the data set holds it in memory, or else NULL.
MDOG_API const void *mdog_dataset_bytes(const mdog_dataset *dataset, int64_t index, bool of_mask,
                                        size_t *size);
// Replaces the values of `sample` by those that a recipe gets, computed. It can go on to mdog_call.
MDOG_API mdog_status mdog_dataset_sample(const mdog_dataset *dataset, int64_t index, mdog_sample *sample,
                                         mdog_error *error);
// Replaces them by one tensor with a row for each sample: its class as int64, -1 for none, or its plain label
// as float32. It is nil if whole pictures have no labels.
MDOG_API mdog_status mdog_dataset_labels(const mdog_dataset *dataset, mdog_sample *sample, mdog_error *error);

// ---- Loaders: batches from a data set, made ahead on worker threads

typedef struct mdog_loader mdog_loader;

typedef enum mdog_collation {
  MDOG_COLLATE_STACK, // pictures and numbers are stacked; a per-object field is a list with an entry per
                      // sample
  MDOG_COLLATE_PAD,   // per-object fields are padded to the longest, and their table gets `counts`.
                      // Pictures and their maps are padded to the largest
  MDOG_COLLATE_LIST,  // each value of the call is a list with an entry per sample
} mdog_collation;

// Nothing that it points to is needed once the loader is made.
typedef struct mdog_loader_options {
  size_t struct_size;
  const char *dataset; // a picture, a folder, a file of annotations, tar shards, or a .lua of records
  const char *split;   // the one to serve, by default the training split; "all" mixes them
  const char *images;  // the folder of the pictures, where the annotations do not lead to it

  const char *recipe;            // a file or a ready recipe; with `recipe_source`, only a name for messages
  const char *recipe_source;     // Lua source
  const mdog_sample *parameters; // as for mdog_set_parameters
  const char *batch_recipe;      // these three likewise, for a recipe that is called on each whole batch
  const char *batch_recipe_source;
  const mdog_sample *batch_parameters;
  const mdog_options *worker_options; // its allocator and logger are called from the workers' threads

  const char *device; // where pictures are computed: "cpu" (the default), "cuda" or "cuda:N"
  uint64_t seed;
  int64_t batch_size;  // 1 by default
  int64_t workers;     // by default one for each core
  int64_t prefetch;    // batches made ahead: by default as few as keep the workers busy
  int64_t rank;        // from 0
  int64_t world_size;  // 1 by default
  int64_t cache_bytes; // of decoded pictures to keep
  mdog_collation collation;
  bool shuffle;
  bool drop_last;
  bool skip_bad_samples; // another sample takes the place of a bad one, which else makes its batch fail
  bool fast;             // a JPEG that is much reduced is decoded at a smaller scale, which changes pixels

  // Options as text, by the names and rules that Lua has: {"batch_size=64", "cache=8G", "on_error=skip",
  // NULL}. They take the place of the fields from `batch_size` on. May be NULL.
  const char *const *settings;

  const char *masks; // the masks' folder; or the name of such folders; or what the masks' names end with
  const char *kind;  // what to read `dataset` as, such as "coco", whatever else is there
  const char *mode;  // of the pictures: "RGB", "GRAY", "RGBA" or "unchanged"; by default the data set decides
  const char *range; // black and white of pictures beyond 8 bits, such as "0,4095"

  bool has_sampler;      // mdog_loader_set_order gives each epoch's samples
  const double *weights; // samples are drawn, with replacement, each as likely as its weight
  int64_t weight_count;  // the split's length
  bool balanced;         // likewise, so that all classes are equally likely
  int64_t repeats;       // how often in a row each drawn sample is served, augmented anew; 1 by default
  bool uint8;            // T.ToModelInput leaves pictures as they are, and they must be bytes
  bool channels_last;    // pictures are H x W x C in memory, as their strides tell

  const mdog_dataset *samples; // in place of `dataset`, `images`, `masks`, `kind`, `mode` and `range`
} mdog_loader_options;

// Fails in a library that was built without data sets.
MDOG_API mdog_status mdog_loader_new(const mdog_loader_options *options, mdog_loader **loader,
                                     mdog_error *error);
// Abandons the batches in the making. Those that were given out stay valid. It waits for the workers to end,
// unless it is called by one of them, from the logger.
MDOG_API void mdog_loader_free(mdog_loader *loader);

// The batches of an epoch. With `shuffle` or `drop_last` all ranks have the same number. Otherwise each
// sample is served once, so a rank may have one batch fewer than rank 0, or none.
MDOG_API int64_t mdog_loader_length(const mdog_loader *loader);
// A table about the data set: its `kind`, the `split` that is served (nil if it has none), that split's
// `length` in samples, its `classes` (names by label), and a list of `warnings` that users should see, such
// as of pictures that are in two splits. `mirror` lists, from 0, the joint that each swaps with in a mirror.
MDOG_API const mdog_value *mdog_loader_dataset(const mdog_loader *loader);
// The picture of the sample `index`, counted from 0, or NULL if there is no such sample.
MDOG_API const char *mdog_loader_path(const mdog_loader *loader, int64_t index);

// For a loader that `has_sampler`: the samples of the epoch, from 0. Give them before each epoch's first
// batch, and again after setting the epoch or a state. They are this rank's alone if `is_share`. Otherwise
// all ranks give the same, and get equal shares of them.
MDOG_API mdog_status mdog_loader_set_order(mdog_loader *loader, const int64_t *indices, int64_t count,
                                           bool is_share, mdog_error *error);
MDOG_API bool mdog_loader_needs_order(const mdog_loader *loader);
// What mdog_loader_length will be with an order of `count` samples.
MDOG_API int64_t mdog_loader_length_for(const mdog_loader *loader, int64_t count, bool is_share);

typedef enum mdog_loader_event {
  MDOG_BATCH,
  MDOG_END_OF_EPOCH, // the loader has moved on to the next epoch
  MDOG_TIMED_OUT,    // nothing has changed: ask again
} mdog_loader_event;

// Empties `batch`, and waits at most `seconds` (which may be 0 or INFINITY) to fill it with the values of the
// next one. A batch that fails is passed, so that the next call gives the one after it.
MDOG_API mdog_status mdog_loader_next(mdog_loader *loader, double seconds, mdog_sample *batch,
                                      mdog_loader_event *event, mdog_error *error);
// A table about the batch that was just given, valid until the next mdog_loader_next: `indices` (an int64
// tensor with each row's sample, from 0), `skipped` (a list with a message for each bad sample), `copies`
// (which copy of its sample each row is, from 0) and `geometry`. That has the tensors `source_sizes` and
// `sizes` (B x 2, without padding) and `matrices` (float64 B x 3 x 3, from the source to the batch), and in
// `lost` the reason for each row, from 1, whose matrix is NaN.
MDOG_API const mdog_value *mdog_loader_report(const mdog_loader *loader);

// Where a loader stands. It holds no pointers, and may be stored in a checkpoint.
typedef struct mdog_loader_state {
  size_t struct_size;
  int64_t version;      // of its meaning; a newer one than the library's is refused
  int64_t epoch;        // from 0
  int64_t batch;        // the number that this epoch has given
  uint64_t fingerprint; // of all that decides which samples a batch has; the same for all ranks
} mdog_loader_state;

// Fills `state`, whose `struct_size` is set.
MDOG_API mdog_status mdog_loader_get_state(const mdog_loader *loader, mdog_loader_state *state,
                                           mdog_error *error);
// Refuses the state of a loader with other samples in its batches.
MDOG_API mdog_status mdog_loader_set_state(mdog_loader *loader, const mdog_loader_state *state,
                                           mdog_error *error);
// Goes to the epoch's first batch. But a state within that epoch that was just set is kept, since training
// loops set the epoch after they have restored a checkpoint.
MDOG_API mdog_status mdog_loader_set_epoch(mdog_loader *loader, int64_t epoch, mdog_error *error);

#ifdef __cplusplus
}
#endif

#endif
