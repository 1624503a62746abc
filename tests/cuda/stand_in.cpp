#include "tests/cuda/cuda_runtime.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <sanitizer/asan_interface.h>

dim3 gridDim, blockIdx, threadIdx;

struct stand_in_stream {};

// Streams share one queue, which is an order that a GPU may choose too.
struct stand_in_event {
  long position = 0;
};

namespace {

long setting(const char *name, long fallback) {
  const char *text = std::getenv(name);
  return text ? std::strtol(text, nullptr, 10) : fallback;
}

struct machine {
  std::mutex lock;
  std::map<const char *, size_t> device_blocks, pinned_blocks;
  std::deque<std::function<void()>> queue;
  long done = 0, calls = 0, launches = 0, allocations = 0, uploaded = 0, used = 0;

  void run_until(long position) {
    if (done >= position) return;
    for (auto [data, size] : device_blocks) ASAN_UNPOISON_MEMORY_REGION(data, size);
    for (; done < position; done++, queue.pop_front()) queue.front()();
    for (auto [data, size] : device_blocks) ASAN_POISON_MEMORY_REGION(data, size);
  }

  long end() const { return done + static_cast<long>(queue.size()); }
};

// Never destroyed: tensors may be released while the process exits.
machine &the = *new machine;
thread_local int current_device = 0;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
thread_local bool has_used_own_stream = false;

bool is_per_thread(cudaStream_t stream) { return reinterpret_cast<intptr_t>(stream) == 2; }

__attribute__((destructor)) void report() {
  if (!setting("STAND_IN_REPORT", 0)) return;
  std::printf("launches %ld, allocations %ld, uploaded %ld, left %zu\n", the.launches, the.allocations,
              the.uploaded, the.device_blocks.size() + the.pinned_blocks.size());
}

template <typename Body> cudaError_t call(Body body) {
  std::lock_guard<std::mutex> guard(the.lock);
  static const long failing = setting("STAND_IN_FAIL", 0);
  return ++the.calls == failing ? cudaErrorUnknown : body();
}

[[noreturn]] void complain(const char *fault) {
  std::fprintf(stderr, "the stand-in for CUDA: %s\n", fault);
  std::abort();
}

// For calls that allocate or wait.
template <typename Body> cudaError_t unsafe_call(Body body) {
  static const bool is_capturing = setting("STAND_IN_CAPTURING", 0);
  if (is_capturing && capture_mode != cudaStreamCaptureModeRelaxed) complain("a capture was spoiled");
  return call(body);
}

bool holds(const std::map<const char *, size_t> &blocks, const void *start, size_t size) {
  const char *from = static_cast<const char *>(start);
  auto after = blocks.upper_bound(from);
  return after != blocks.begin() && from + size <= std::prev(after)->first + std::prev(after)->second;
}

cudaError_t allocate(std::map<const char *, size_t> &blocks, void **out, size_t size) {
  *out = std::memset(std::aligned_alloc(256, size), 0xcd, size);
  blocks[static_cast<char *>(*out)] = size;
  the.allocations++;
  return cudaSuccess;
}

cudaError_t release(std::map<const char *, size_t> &blocks, void *block) {
  the.run_until(the.end());
  if (!blocks.erase(static_cast<char *>(block))) return cudaErrorInvalidValue;
  std::free(block);
  return cudaSuccess;
}

} // namespace

const char *cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory"
         : error == cudaErrorUnknown        ? "unknown error"
                                            : "invalid argument";
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = static_cast<int>(setting("STAND_IN_DEVICES", 2));
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **out, size_t size) {
  return unsafe_call([=] {
    if (the.used + static_cast<long>(size) > setting("STAND_IN_MEMORY", 1L << 32))
      return cudaErrorMemoryAllocation;
    the.used += static_cast<long>(size);
    allocate(the.device_blocks, out, size);
    ASAN_POISON_MEMORY_REGION(*out, size);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void *block) {
  return unsafe_call([=] {
    the.used -= static_cast<long>(the.device_blocks.at(static_cast<char *>(block)));
    return release(the.device_blocks, block);
  });
}

cudaError_t cudaMallocHost(void **out, size_t size) {
  return unsafe_call([=] { return allocate(the.pinned_blocks, out, size); });
}

cudaError_t cudaFreeHost(void *block) {
  return unsafe_call([=] { return release(the.pinned_blocks, block); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *out, unsigned) {
  return call([=] { return *out = new stand_in_stream, cudaSuccess; });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *out, unsigned) {
  return call([=] { return *out = new stand_in_event, cudaSuccess; });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return delete stream, cudaSuccess; }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }

cudaError_t cudaStreamSynchronize(cudaStream_t) {
  return unsafe_call([] { return the.run_until(the.end()), cudaSuccess; });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  has_used_own_stream |= is_per_thread(stream);
  return call([=] { return the.run_until(event->position), cudaSuccess; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (is_per_thread(stream) && !has_used_own_stream) complain("another thread's stream was meant");
  return call([=] { return event->position = the.end(), cudaSuccess; });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return unsafe_call([=] { return event->position <= the.done ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return unsafe_call([=] { return the.run_until(event->position), cudaSuccess; });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind, cudaStream_t) {
  return call([=] {
    bool uploads = kind == cudaMemcpyHostToDevice;
    if (!holds(uploads ? the.pinned_blocks : the.device_blocks, from, size)) return cudaErrorInvalidValue;
    if (holds(the.device_blocks, to, size) == (kind == cudaMemcpyDeviceToHost)) return cudaErrorInvalidValue;
    if (uploads) the.uploaded += static_cast<long>(size);
    the.queue.emplace_back([=] { std::memcpy(to, from, size); });
    // As on a GPU, a copy to pageable memory is done when the call returns.
    if (kind == cudaMemcpyDeviceToHost) the.run_until(the.end());
    return cudaSuccess;
  });
}

cudaError_t stand_in_launch(const std::function<void()> &thread, dim3 grid, dim3 block, cudaStream_t) {
  return call([&] {
    if (grid.x * grid.y * grid.z == 0 || grid.y > 65535 || grid.z > 65535 || block.x * block.y > 1024)
      return cudaErrorInvalidValue;
    the.launches++;
    // Backwards, so that nothing can rely on the order of blocks or threads by accident.
    the.queue.emplace_back([=] {
      gridDim = grid;
      for (blockIdx.z = grid.z; blockIdx.z-- > 0;)
        for (blockIdx.y = grid.y; blockIdx.y-- > 0;)
          for (blockIdx.x = grid.x; blockIdx.x-- > 0;)
            for (threadIdx.y = block.y; threadIdx.y-- > 0;)
              for (threadIdx.x = block.x; threadIdx.x-- > 0;) thread();
    });
    return cudaSuccess;
  });
}
