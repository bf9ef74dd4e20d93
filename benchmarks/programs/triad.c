// The triad of the STREAM benchmark.

#include "timing.h"

static void triad(int n, double scale, const double* b, const double* c, double* a) {
#pragma acc parallel loop present(a[0 : n], b[0 : n], c[0 : n])
  for (int i = 0; i < n; i++) a[i] = b[i] + scale * c[i];
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* a = malloc(sizeof *a * n);
  double* b = uniform_array(n, 0, 1);
  double* c = uniform_array(n, 0, 1);

#pragma acc data copyin(b[0 : n], c[0 : n]) copyout(a[0 : n])
  while (next_step(&run)) triad(n, 3, b, c, a);
  report(&run, checksum_of(a, n), 2.0 * n, 24.0 * n);
  free(a);
  free(b);
  free(c);
}
