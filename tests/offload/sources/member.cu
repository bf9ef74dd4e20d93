// Only device code needs this archive member.

#include "gpu.h"

__device__ int shift = 2;
__device__ int shifted(int value) { return value + shift; }
