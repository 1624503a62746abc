// A stand-in for the part of the CUDA runtime that cuda/ uses, so that the real kernels and the real batching
// run on a CPU. It is as strict as it can be where a GPU would be:
// - Enqueued work waits until something needs it, so a missing wait or an early reuse gives wrong pixels.
// - Under AddressSanitizer the host cannot touch device memory, and new memory is full of rubbish.
// - STAND_IN_DEVICES sets the number of devices, STAND_IN_MEMORY their bytes, and STAND_IN_FAIL the call that
// fails.
// - With STAND_IN_CAPTURING it refuses what CUDA does while another thread captures a graph.
// - With STAND_IN_REPORT it prints its counts at exit.
#ifndef TESTS_CUDA_RUNTIME_H
#define TESTS_CUDA_RUNTIME_H

#include <cstddef>
#include <functional>

#define __global__
#define __device__
#define __launch_bounds__(...)

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1) : x(x_), y(y_), z(z_) {}
};
extern dim3 gridDim, blockIdx, threadIdx;

template <typename T> T atomicAdd(T *to, T value) { return (*to += value) - value; }

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorNotReady,
  cudaErrorUnknown
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed };
enum { cudaStreamNonBlocking, cudaEventDisableTiming };
using cudaStream_t = struct stand_in_stream *;
using cudaEvent_t = struct stand_in_event *;

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);
cudaError_t cudaMalloc(void **out, size_t size);
cudaError_t cudaMallocHost(void **out, size_t size);
cudaError_t cudaFree(void *block);
cudaError_t cudaFreeHost(void *block);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *out, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *out, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t stand_in_launch(const std::function<void()> &thread, dim3 grid, dim3 block, cudaStream_t stream);

template <typename Argument>
cudaError_t cudaLaunchKernel(void (*kernel)(Argument), dim3 grid, dim3 block, void **arguments, size_t,
                             cudaStream_t stream) {
  Argument argument = *static_cast<Argument *>(arguments[0]);
  return stand_in_launch([=] { kernel(argument); }, grid, block, stream);
}

#endif
