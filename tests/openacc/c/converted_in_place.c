// Allocated memory may be read as one type and then written as another, so types alone do not make
// the iterations of a loop in `kernels` independent.

#include "check.h"

static __attribute__((noinline)) void narrow(int n, float* to, const double* from) {
#pragma acc kernels present(from[0 : n])
  for (int i = 0; i < n; i++) to[i] = (float)from[i];
}

int main(void) {
  const int n = opaque(100003);
  double* wide = malloc(n * sizeof *wide);
  for (int i = 0; i < n; i++) wide[i] = i;
#pragma acc data copy(wide[0 : n])
  narrow(n, (float*)wide, wide);
  CHECK_EACH("2.5.3 a conversion in place", n, ((float*)wide)[i], i);
  return failures != 0;
}
