// OpenACC and CUDA or HIP code share one device memory: each uses what the other has allocated.

#include <openacc.h>
#include <stdio.h>

int Saxpy(int count, float scale, const float* x, float* y, void* stream);
float* NewFilled(int count, float value);

int main(void) {
  enum { kCount = 1000 };
  static float x[kCount], y[kCount];
  float* filled = NewFilled(kCount, 5);
  int failures = 0;
#pragma acc data create(x) copy(y)
  {
#pragma acc parallel loop async(1) deviceptr(filled)
    for (int i = 0; i < kCount; ++i) x[i] = i, y[i] = filled[i];
#pragma acc host_data use_device(x, y)
    failures += Saxpy(kCount, 2, x, y, acc_get_cuda_stream(1));
#pragma acc wait
    // The host's copy is another one.
    failures += y[1] != 0;
  }
  for (int i = 0; i < kCount; ++i) failures += y[i] != 2 * i + 5;
  printf("%d failures\n", failures);
  return failures != 0;
}
