// Its kernel calls device functions in callee.cu and member.cu.

#include <cstdio>

#include "gpu.h"

__device__ int twice(int value);
__device__ int shifted(int value);

static __global__ void combine(int* result) { *result = shifted(twice(20)); }

int main() {
  int* device = nullptr;
  int result = 0;
  if (GPU(Malloc)(&device, sizeof result) != GPU(Success)) return puts("no device"), 0;
  combine<<<1, 1>>>(device);
  if (GPU(Memcpy)(&result, device, sizeof result, GPU(MemcpyDeviceToHost)) != GPU(Success))
    return 1;
  printf("%d\n", result);
}
