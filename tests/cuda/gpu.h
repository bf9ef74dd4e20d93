// Lets one test be a CUDA or a HIP program, and checks its results.

#ifndef HETC_TESTS_CUDA_GPU_H_
#define HETC_TESTS_CUDA_GPU_H_

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

#include <stdio.h>
#include <stdlib.h>

inline int failures;

#define CHECK_EQ(actual, expected) CheckEqual((actual), (expected), #actual, __FILE__, __LINE__)
#define CHECK(condition) CHECK_EQ(!!(condition), true)
#define OK(call) CHECK_EQ(GPU(call), GPU(Success))

template <typename A, typename E>
void CheckEqual(A actual, E expected, const char* what, const char* file, int line) {
  if (actual == static_cast<A>(expected) || ++failures > 20) return;
  printf("%s:%d: %s is %.17g, not %.17g\n", file, line, what, static_cast<double>(actual),
         static_cast<double>(expected));
}

// Zeros in managed memory.
template <typename T>
class Array {
 public:
  explicit Array(size_t count) {
    OK(MallocManaged(&items_, count * sizeof(T)));
    OK(Memset(items_, 0, count * sizeof(T)));
    OK(DeviceSynchronize());
  }
  Array(const Array&) = delete;
  ~Array() { OK(Free(items_)); }
  operator T*() const { return items_; }

 private:
  T* items_ = nullptr;
};

#define FINISH() (OK(GetLastError()), OK(DeviceSynchronize()))

// For checks in kernels.
#define EXPECT(condition)                                                             \
  if (!(condition))                                                                   \
  printf("%s:%d: thread %d: %s\n", __FILE__, __LINE__, (int)threadIdx.x, #condition), \
      atomicAdd(wrong, 1)

// Runs a kernel whose first parameter is `int* wrong`.
#define RUN(kernel, grid, block, ...)              \
  do {                                             \
    Array<int> wrong(1);                           \
    kernel<<<grid, block>>>(wrong, ##__VA_ARGS__); \
    FINISH();                                      \
    CHECK_EQ(wrong[0], 0);                         \
  } while (false)

#endif  // HETC_TESTS_CUDA_GPU_H_
