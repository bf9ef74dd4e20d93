#include "gpu.h"

__device__ int Callee();
__global__ void Call(int* value) { *value = Callee(); }
