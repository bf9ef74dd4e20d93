// What the CUDA versions of the benchmarks share. Each has the inputs, the checksum and the report
// of the program in ../programs that has its name.

#ifndef HETC_BENCHMARKS_CUDA_PEER_CUH_
#define HETC_BENCHMARKS_CUDA_PEER_CUH_

#include <cuda_runtime.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "../programs/timing.h"

using Peer = void (*)(Run& run, int n);

inline std::map<std::string, Peer>& Peers() {
  static std::map<std::string, Peer> peers;
  return peers;
}

// Defines the function that `tuned NAME SIZE STEPS` runs. It is not static, since it has device
// lambdas.
#define PEER(name)                                                    \
  void name##_peer(Run& run, int n);                                  \
  static const bool name##_is_known = (Peers()[#name] = name##_peer); \
  void name##_peer(Run& run, int n)

inline void Check(cudaError_t result) {
  if (result == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(result));
  exit(1);
}

inline void Wait() {
  Check(cudaGetLastError());
  Check(cudaDeviceSynchronize());
}

template <typename T>
class DeviceArray {
 public:
  // Of zeros.
  explicit DeviceArray(size_t count) : count_(count) {
    Check(cudaMalloc(&data_, count * sizeof(T)));
    Check(cudaMemset(data_, 0, count * sizeof(T)));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    Check(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* get() const { return data_; }

  std::vector<T> Download() const {
    std::vector<T> values(count_);
    Check(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

  // Fortran counts from one.
  double Checksum(int first_index = 0) const {
    double sum = 0;
    size_t index = first_index;
    for (const T value : Download()) sum += weighted(value, index++);
    return sum;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

// A value that a kernel writes straight to the host, which is the quickest way to get it there.
template <typename T>
class Result {
 public:
  Result() { Check(cudaMallocHost(&value_, sizeof(T))); }
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;
  ~Result() { cudaFreeHost(value_); }

  T* get() const { return value_; }
  T Await() const {
    Wait();
    return *value_;
  }

 private:
  T* value_ = nullptr;
};

// The series of timing.h, which each file has for itself.
template <typename T = double>
static std::vector<T> Uniform(size_t count, double low, double high) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + (high - low) * uniform());
  return values;
}

// The series of timing.f90.
inline std::vector<double> FortranUniform(size_t count, double low, double high) {
  static uint32_t state = 1;
  std::vector<double> values(count);
  for (double& value : values) {
    state = state * 1664525U + 1013904223U;
    value = low + (high - low) * (state / 4294967296.0);
  }
  return values;
}

// The host waits only at the end of a repeat, and where a step reads a result.
template <typename Step>
static void Time(Run& run, Step step) {
  Wait();
  while (next_repeat(&run)) {
    for (int i = 0; i < run.steps; i++) step();
    Wait();
  }
}

inline constexpr int kThreads = 256;
inline constexpr unsigned kWholeWarp = 0xffffffff;

__host__ __device__ inline unsigned DivideUp(int count, int size) {
  return (count + size - 1) / size;
}

// A thread computes all its elements before it stores one, so that their loads are in flight
// together.
template <int kEach, typename T, typename Element>
__global__ void __launch_bounds__(kThreads) MapKernel(T* out, int begin, int end, Element element) {
  const int first = blockIdx.x * (kThreads * kEach) + threadIdx.x;
  T values[kEach];
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    const int i = first + k * kThreads;
    if (i >= begin && i < end) values[k] = element(i);
  }
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    const int i = first + k * kThreads;
    if (i >= begin && i < end) out[i] = values[k];
  }
}

// out[i] = element(i), with `kEach` elements for a thread.
template <int kEach, typename T, typename Element>
void Map(T* out, int begin, int end, Element element) {
  MapKernel<kEach><<<DivideUp(end, kThreads * kEach), kThreads>>>(out, begin, end, element);
}

#endif  // HETC_BENCHMARKS_CUDA_PEER_CUH_
