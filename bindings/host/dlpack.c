#include "bindings/host/handles.h"
#include "runtime/device/location.h"
#include "runtime/os/process.h"

#include <dlpack/dlpack.h>

enum { DLPACK_BOOL = 6 }; // kDLBool, which headers before 0.8 lack

static const uint8_t codes[MD_DTYPE_COUNT] = {
    [MD_BOOL] = DLPACK_BOOL, [MD_UINT8] = kDLUInt,      [MD_UINT16] = kDLUInt,
    [MD_INT32] = kDLInt,     [MD_INT64] = kDLInt,       [MD_FLOAT16] = kDLFloat,
    [MD_FLOAT32] = kDLFloat, [MD_BFLOAT16] = kDLBfloat, [MD_FLOAT64] = kDLFloat,
};

static void delete_theirs(void *owner) {
  DLManagedTensor *managed = owner;
  if (managed && managed->deleter) managed->deleter(managed);
}

static md_status find_dtype(md_context *context, DLDataType type, mdog_dtype *out) {
  for (int dtype = 0; dtype < MD_DTYPE_COUNT; dtype++) {
    *out = (mdog_dtype)dtype;
    if (type.code == codes[dtype] && type.bits == 8 * md_dtype_size(dtype) && type.lanes == 1) return MD_OK;
  }
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "moondog has no dtype for DLPack's code %d with %d bits and %d lanes", type.code, type.bits,
                 type.lanes);
}

static md_status describe(md_context *context, const DLTensor *theirs, const mdog_tensor *like,
                          mdog_tensor *out) {
  if (theirs->device.device_type != kDLCPU && theirs->device.device_type != kDLCUDAHost)
    return md_fail(context, MD_ERROR_ARGUMENT, "a tensor given to a recipe must be in the CPU's memory");
  mdog_error error;
  mdog_tensor given;
  if (md_read_struct(like, &given, sizeof given, "mdog_tensor", &error) != MDOG_OK)
    return md_fail(context, MD_ERROR_ARGUMENT, "%s", error.message);
  given.struct_size = sizeof given;
  given.data = theirs->data ? (char *)theirs->data + theirs->byte_offset : NULL;
  given.ndim = theirs->ndim;
  MD_TRY(find_dtype(context, theirs->dtype, &given.dtype));
  memset(given.strides, 0, sizeof given.strides);
  for (int i = 0; i < theirs->ndim && i < MD_MAX_DIMS; i++) given.shape[i] = theirs->shape[i];
  MD_TRY(md_read_tensor(context, &given, out));
  for (int i = 0; i < out->ndim && theirs->strides; i++)
    if (__builtin_mul_overflow(theirs->strides[i], theirs->dtype.bits / 8, &out->strides[i]))
      return md_fail(context, MD_ERROR_ARGUMENT, "the strides of a DLPack tensor reach past all memory");
  return MD_OK;
}

void mdog_add_dlpack(mdog_sample *sample, const char *key, DLManagedTensor *managed,
                     const mdog_tensor *like) {
  md_value *slot = md_sample_slot(sample, key);
  mdog_tensor given;
  if (slot)
    sample->status = managed ? describe(&sample->context, &managed->dl_tensor, like, &given)
                             : md_fail(&sample->context, MD_ERROR_ARGUMENT, "the DLPack tensor is NULL");
  if (slot && sample->status == MD_OK)
    sample->status = md_sample_borrow(sample, slot, &given, delete_theirs, managed);
  else delete_theirs(managed);
}

enum { NO_STREAM = -1 };

typedef struct shared {
  DLManagedTensor managed;
  md_tensor tensor;
  md_block *block;              // the values, of a tensor on a GPU
  int64_t strides[MD_MAX_DIMS]; // in elements
  int64_t process;
} shared;

static void delete_ours(DLManagedTensor *managed) {
  shared *self = managed->manager_ctx;
  // A forked child's collector may get here. Its parent's threads may have held the heap's lock, or the
  // GPU's.
  if (self->process != md_os_process_id()) return;
  md_block_release(self->block);
  md_tensor_release(&self->tensor);
  md_free(self);
}

static md_status share_buffer(md_context *context, md_value *value, shared *self) {
  const md_buffer *buffer = value->tensor->storage->buffer;
  if (!buffer || !buffer->exposed) MD_TRY(md_value_export(context, value));
  md_tensor_view(value->tensor, &self->tensor);
  self->tensor.storage->buffer->exposed = true;
  self->managed.dl_tensor = (DLTensor){md_tensor_bytes(&self->tensor), {kDLCPU}};
  return MD_OK;
}

static md_status share_block(md_context *context, const md_tensor *tensor, intptr_t stream, shared *self) {
  MD_TRY(md_tensor_to_block(context, tensor, &self->block));
  self->tensor.dtype = tensor->dtype;
  md_tensor_set_dense_shape(&self->tensor, tensor->ndim, tensor->shape);
  self->managed.dl_tensor = (DLTensor){self->block->data, {kDLCUDA, tensor->location->index}};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): DLPack passes streams as integers
  return stream == NO_STREAM ? MD_OK : md_block_lend(context, self->block, (void *)stream);
}

static md_status share(md_context *context, md_value *value, intptr_t stream, DLManagedTensor **managed) {
  if (!md_value_tensor(value)) return md_fail(context, MD_ERROR_ARGUMENT, "the value is not a tensor");
  shared *self = md_alloc_zeroed(context, sizeof *self);
  if (!self) return MD_ERROR_MEMORY;
  self->process = md_os_process_id();
  self->managed = (DLManagedTensor){.manager_ctx = self, .deleter = delete_ours};
  md_status status = value->tensor->location ? share_block(context, value->tensor, stream, self)
                                             : share_buffer(context, value, self);
  if (status != MD_OK) {
    delete_ours(&self->managed);
    return status;
  }
  md_tensor *tensor = &self->tensor;
  ptrdiff_t element = md_dtype_size(tensor->dtype);
  for (int i = 0; i < tensor->ndim; i++) self->strides[i] = tensor->strides[i] / element;
  DLTensor *described = &self->managed.dl_tensor;
  described->ndim = tensor->ndim;
  described->dtype = (DLDataType){codes[tensor->dtype], (uint8_t)(8 * element), 1};
  described->shape = tensor->shape;
  described->strides = self->strides;
  *managed = &self->managed;
  return MD_OK;
}

int mdog_get_gpu(const mdog_value *value) {
  const md_tensor *tensor = md_value_tensor(md_value_inside(value));
  return tensor && tensor->location ? tensor->location->index : -1;
}

mdog_status mdog_get_dlpack_on(mdog_sample *sample, const mdog_value *value, intptr_t stream,
                               DLManagedTensor **managed, mdog_error *error) {
  if (!managed) return md_report(error, MD_ERROR_ARGUMENT, "mdog_get_dlpack: managed is NULL", NULL);
  *managed = NULL;
  mdog_status status = mdog_sample_check(sample, error);
  if (status != MDOG_OK) return status;
  md_status shared_status = share(&sample->context, (md_value *)md_value_inside(value), stream, managed);
  return md_report(error, shared_status, sample->context.message, NULL);
}

mdog_status mdog_get_dlpack(mdog_sample *sample, const mdog_value *value, DLManagedTensor **managed,
                            mdog_error *error) {
  return mdog_get_dlpack_on(sample, value, MD_LEGACY_STREAM, managed, error);
}
