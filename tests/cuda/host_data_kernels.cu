#include "gpu.h"

__global__ void Axpy(int count, float scale, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += scale * x[i];
}

__global__ void Fill(float* items, float value) { items[blockIdx.x] = value; }

extern "C" int Saxpy(int count, float scale, const float* x, float* y, void* stream) {
  Axpy<<<(count + 127) / 128, 128, 0, static_cast<GPU(Stream_t)>(stream)>>>(count, scale, x, y);
  FINISH();
  float last = 0;
  OK(Memcpy(&last, x + count - 1, sizeof last, GPU(MemcpyDeviceToHost)));
  CHECK_EQ(last, count - 1);
  return failures;
}

extern "C" float* NewFilled(int count, float value) {
  float* items = nullptr;
  OK(Malloc(&items, count * sizeof(float)));
  Fill<<<count, 1>>>(items, value);
  FINISH();
  return items;
}
