// A run-time check picks one of two versions of a loop, each with barriers and inside another loop.
// Cut at the barriers, as for OpenCL, the code has cycles with several entries.

#include "check.h"

static __attribute__((noinline)) void update(int n, int m, int p, int masks, int* weights,
                                             double* out, int* terms) {
#pragma acc parallel loop worker num_gangs(1) num_workers(2) vector_length(128) \
    copy(weights[0 : n * m], out[0 : n * m * p]) copyin(terms[0 : n * p])
  for (int i = 0; i < n; i++) {
#pragma acc loop auto
    for (int j = 0; j < m; j++) {
      if (masks) weights[i * m + j] &= 1023;
#pragma acc loop vector
      for (int k = 0; k < p; k++) {
        out[((n - i - 1) * m + j) * p + k] -= ((double)weights[i * m + j] + k) * 0.5;
        out[((n - i - 1) * m + j) * p + k] += (double)terms[i * p + k] * terms[i * p + k];
      }
    }
  }
}

int main(void) {
  const int n = opaque(2), m = opaque(3), p = opaque(5), cells = n * m * p;
  for (int masks = 0; masks < opaque(2); masks++) {
    double* out = NEW(double, cells);
    update(n, m, p, masks, filled(n * m, 1030), out, filled(n * p, 3));
    CHECK_EACH("2.9.7 auto", cells, out[i], 9 - ((masks ? 6 : 1030) + i % p) * 0.5);
  }
  return failures != 0;
}
