#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#include "device_only.h"
static int device_side;
#else
static int host_side;
#endif

#ifndef VALUE
#define VALUE 1
#endif

static __device__ int offset = 3;
static __global__ void store(int* result) { *result = VALUE + offset; }
static __attribute__((used)) void* address(bool of_kernel) {
  return of_kernel ? (void*)store : &offset;
}
