// Compiled twice: as a shared library, and as the program that uses it. Without -fgpu-rdc, each has
// its own device variable and functions.

#include <hip/hip_runtime.h>
#include <stdio.h>

__device__ int number = NUMBER;
__device__ int Scaled() { return NUMBER * number; }
static __global__ void Add(int* sum) { *sum += Scaled(); }

void AddInLibrary(int* sum, hipStream_t stream);

#if NUMBER == 2
void AddInLibrary(int* sum, hipStream_t stream) { Add<<<1, 1, 0, stream>>>(sum); }
#else
int main() {
  int* sum;
  hipStream_t stream;
  if (hipMallocManaged(&sum, sizeof(int)) || hipStreamCreate(&stream)) return 1;
  Add<<<1, 1, 0, stream>>>(sum);
  AddInLibrary(sum, stream);
  if (hipStreamSynchronize(stream) || hipGetLastError()) return 1;
  printf("sum %d\n", *sum);
}
#endif
