// A program that needs no device link.

#include <cstdio>

#include "gpu.h"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#include "device_only.h"
#endif

__global__ void roots(float* values) { values[threadIdx.x] = sqrtf(threadIdx.x * threadIdx.x); }

int main() {
  float* values = nullptr;
  float last = 0;
  if (GPU(Malloc)(&values, 8 * sizeof(float)) != GPU(Success)) return puts("no device"), 0;
  roots<<<1, 8>>>(values);
  if (GPU(Memcpy)(&last, values + 7, sizeof last, GPU(MemcpyDeviceToHost)) != GPU(Success))
    return 1;
  printf("%g\n", last);
}
