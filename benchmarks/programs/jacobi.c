// Jacobi sweeps over a square grid, each with a max reduction of the change.

#include <math.h>

#include "timing.h"

static double sweep(int n, const double* restrict from, double* restrict to) {
  double change = 0;
#pragma acc parallel loop gang reduction(max : change) present(from[0 : n * n], to[0 : n * n])
#pragma omp parallel for reduction(max : change)
  for (int i = 1; i < n - 1; i++) {
#pragma acc loop vector reduction(max : change)
#pragma omp simd reduction(max : change)
    for (int j = 1; j < n - 1; j++) {
      const int at = i * n + j;
      to[at] = 0.25 * (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]);
      change = fmax(change, fabs(to[at] - from[at]));
    }
  }
  return change;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* a = malloc(sizeof *a * n * n);
  double* b = malloc(sizeof *b * n * n);
  for (int i = 0; i < n * n; i++) a[i] = b[i] = i % 101;

  double checksum = 0;
#pragma acc data copy(a[0 : n * n]) copyin(b[0 : n * n])
  while (next_step(&run)) {
    checksum += sweep(n, a, b);
    checksum += sweep(n, b, a);
  }
  for (int i = 0; i < n * n; i++) checksum += a[i] / n / n;
  report(&run, checksum, 14.0 * n * n, 32.0 * n * n);
  free(a);
  free(b);
}
