// What the three files of the program `linked` use of each other.

#ifndef HETC_TESTS_CUDA_LINKED_H_
#define HETC_TESTS_CUDA_LINKED_H_

#include "gpu.h"

// linked_file.cu
extern __device__ int calls;
__device__ int Polynomial(int x);
int TagOfFile();

// linked_archived.cu
extern __constant__ int coefficients[3];
__device__ int Coefficient(int power);
__device__ int BlockSum(int value);
int TagOfArchive();

// Each file has its own of these.
static __device__ int tag;
static __global__ void ReadTag(int* result) { *result = tag; }
static int RoundTrip(int value) {
  Array<int> result(1);
  if (value != 0) OK(MemcpyToSymbol(tag, &value, sizeof value));
  ReadTag<<<1, 1>>>(result);
  FINISH();
  return result[0];
}

#endif  // HETC_TESTS_CUDA_LINKED_H_
