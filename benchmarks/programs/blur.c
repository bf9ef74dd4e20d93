// A separable filter over an image: along the rows into a temporary, then along the columns.

#include "timing.h"

static void blur(int n, int taps, const double* weight, const double* in, double* rows,
                 double* out) {
  const int m = n - taps + 1;
#pragma acc parallel loop collapse(2) default(present)
#pragma omp parallel for
  for (int y = 0; y < n; y++) {
#pragma omp simd
    for (int x = 0; x < m; x++) {
      double sum = 0;
      for (int k = 0; k < taps; k++) sum += weight[k] * in[y * n + x + k];
      rows[y * m + x] = sum;
    }
  }
#pragma acc parallel loop collapse(2) default(present)
#pragma omp parallel for
  for (int y = 0; y < m; y++) {
#pragma omp simd
    for (int x = 0; x < m; x++) {
      double sum = 0;
      for (int k = 0; k < taps; k++) sum += weight[k] * rows[(y + k) * m + x];
      out[y * m + x] = sum;
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int m = run.size, taps = m < 1000 ? 7 : 11, n = m + taps - 1;
  double* weight = uniform_array(taps, 0, 2.0 / taps);
  double* in = uniform_array(n * n, 0, 1);
  double* rows = malloc(sizeof *rows * n * m);
  double* out = malloc(sizeof *out * m * m);

#pragma acc data copyin(weight[0 : taps], in[0 : n * n]) create(rows[0 : n * m]) \
    copyout(out[0 : m * m])
  while (next_step(&run)) blur(n, taps, weight, in, rows, out);
  report(&run, checksum_of(out, m * m), 2.0 * taps * m * (n + m), 32.0 * m * m);
  free(weight);
  free(in);
  free(rows);
  free(out);
}
