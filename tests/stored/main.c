// Runs the kernels of an archive from an earlier release, beside one of today's.

#include <stdlib.h>

double step_directed(int n, double* a);
void double_plain(int n, double* a);

int main(void) {
  enum { kCount = 100001 };
  static double a[kCount];
#pragma acc parallel loop
  for (int i = 0; i < kCount; i++) a[i] = i;
  double_plain(kCount, a);
  return step_directed(kCount, a) == (double)kCount * kCount ? EXIT_SUCCESS : EXIT_FAILURE;
}
