#include "linked.h"

__device__ int calls = 1000;

__device__ int Polynomial(int x) {
  atomicAdd(&calls, 1);
  return Coefficient(0) + x * (Coefficient(1) + x * Coefficient(2));
}

int TagOfFile() { return RoundTrip(2); }
