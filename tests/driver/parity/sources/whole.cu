#include "gpu.h"

__global__ void Set(int* value) { *value = 1; }
