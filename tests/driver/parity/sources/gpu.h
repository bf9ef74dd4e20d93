// The little that these sources need of a toolkit's headers, which take long to read.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int cudaLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#include "device_only.h"
#else
#include "host_only.h"
#endif
