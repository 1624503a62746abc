// The GPU library: the table of runtime/device/backend.h, over the CUDA runtime.
//
// It has one kernel (pass.cuh), which interprets the passes that runtime/device made of a batch's plans. A
// thread gets a pixel from its pass's head (sampling.cuh, mixing.cuh, expression.cuh or statistics.cuh),
// keeps it in registers (pixel.cuh), applies the pass's pointwise operations (points.cuh), and stores it. The
// arithmetic is that of the CPU kernels, from their pixel.h headers.
#include "runtime/device/backend.h"

#include "cuda/pass.cuh"

#include <algorithm>
#include <dlfcn.h>

namespace {

cudaStream_t as_stream(void *stream) { return static_cast<cudaStream_t>(stream); }
cudaEvent_t as_event(void *event) { return static_cast<cudaEvent_t>(event); }

const char *explain(int code) { return cudaGetErrorString(static_cast<cudaError_t>(code)); }
int count_devices(int *count) { return cudaGetDeviceCount(count); }

// A thread that has no context counts as being on the first device, and putting that back would make a
// context there: hundreds of megabytes on a GPU that this process may not use. So such a thread stays where
// we left it.
bool thread_has_context() {
  using query = int (*)(void **);
  static const query current = [] {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return reinterpret_cast<query>(driver ? dlsym(driver, "cuCtxGetCurrent") : nullptr);
  }();
  void *context = nullptr;
  return !current || current(&context) != 0 || context;
}

int select_device(int device, int *previous) {
  if (device < 0) return cudaSuccess;
  int current;
  cudaError_t status = cudaGetDevice(&current);
  if (status != cudaSuccess) return status;
  *previous = current == device || !thread_has_context() ? -1 : current;
  return current == device ? cudaSuccess : cudaSetDevice(device);
}

// While the host captures a CUDA graph, a call that allocates or waits fails on any thread and spoils the
// capture, unless that thread is in the relaxed mode. None of our work belongs to the graph.
template <typename Call> cudaError_t beside_capture(Call call) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaError_t status = cudaThreadExchangeStreamCaptureMode(&mode);
  if (status != cudaSuccess) return status;
  status = call();
  const cudaError_t restored = cudaThreadExchangeStreamCaptureMode(&mode);
  return status != cudaSuccess ? status : restored;
}

int allocate(md_memory memory, size_t size, void **out) {
  return beside_capture(
      [=] { return memory == MD_MEMORY_PINNED ? cudaMallocHost(out, size) : cudaMalloc(out, size); });
}

int free_block(md_memory memory, void *block) {
  return beside_capture([=] { return memory == MD_MEMORY_PINNED ? cudaFreeHost(block) : cudaFree(block); });
}

int new_stream(void **out) {
  return cudaStreamCreateWithFlags(reinterpret_cast<cudaStream_t *>(out), cudaStreamNonBlocking);
}

int new_event(void **out) {
  return cudaEventCreateWithFlags(reinterpret_cast<cudaEvent_t *>(out), cudaEventDisableTiming);
}
int free_stream(void *stream) { return cudaStreamDestroy(as_stream(stream)); }
int free_event(void *event) { return cudaEventDestroy(as_event(event)); }
int record(void *event, void *stream) { return cudaEventRecord(as_event(event), as_stream(stream)); }
int query(void *event) {
  return beside_capture([=] { return cudaEventQuery(as_event(event)); });
}
int await(void *event) {
  return beside_capture([=] { return cudaEventSynchronize(as_event(event)); });
}
int make_wait(void *stream, void *event) {
  return cudaStreamWaitEvent(as_stream(stream), as_event(event), 0);
}
int finish(void *stream) {
  return beside_capture([=] { return cudaStreamSynchronize(as_stream(stream)); });
}

template <cudaMemcpyKind kind> int transfer(void *to, const void *from, size_t size, void *stream) {
  return cudaMemcpyAsync(to, from, size, kind, as_stream(stream));
}

int launch(const md_pass *passes, int count, int width, int height, int has_expressions, void *stream) {
  constexpr int most_in_grid = 65535; // in its second and third dimension
  void (*kernel)(const md_pass *) = run_passes<false>;
  if (has_expressions) kernel = run_passes<true>;
  const dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT);
  const int columns = (width + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
  const int rows = std::min((height + TILE_HEIGHT - 1) / TILE_HEIGHT, most_in_grid);
  for (int done = 0; done < count; done += most_in_grid) {
    const md_pass *first = passes + done;
    void *arguments[] = {&first};
    const dim3 grid(columns, rows, std::min(count - done, most_in_grid));
    cudaError_t status = cudaLaunchKernel(kernel, grid, block, arguments, 0, as_stream(stream));
    if (status != cudaSuccess) return status;
  }
  return cudaSuccess;
}

} // namespace

extern "C" __attribute__((visibility("default"))) const md_backend mdog_cuda_backend = {
    MD_VERSION,
    sizeof(md_pass),
    cudaErrorMemoryAllocation,
    explain,
    count_devices,
    select_device,
    allocate,
    free_block,
    new_stream,
    free_stream,
    new_event,
    free_event,
    record,
    query,
    await,
    make_wait,
    finish,
    transfer<cudaMemcpyHostToDevice>,
    transfer<cudaMemcpyDeviceToHost>,
    transfer<cudaMemcpyDeviceToDevice>,
    launch,
};
