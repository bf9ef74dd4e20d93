#include "gpu.h"

__device__ int Callee() { return 2; }
