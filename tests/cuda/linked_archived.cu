#include "linked.h"

__constant__ int coefficients[3];

__device__ int Coefficient(int power) { return coefficients[power]; }

__device__ int BlockSum(int value) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, value);
  __syncthreads();
  return sum;
}

int TagOfArchive() { return RoundTrip(3); }
