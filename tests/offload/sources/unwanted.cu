// A link that took this archive member would fail.

#include "gpu.h"

__device__ int missing();
__global__ void unwanted(int* result) { *result = missing(); }
