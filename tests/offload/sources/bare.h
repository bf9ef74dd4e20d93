// Stands in for the vendors' headers.

#define BARE
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

struct dim3 {
  dim3(unsigned x) : x(x) {}
  unsigned x, y = 1, z = 1;
};

extern "C" {
int cudaLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
}
