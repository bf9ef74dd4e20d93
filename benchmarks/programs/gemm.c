// C = alpha A B + beta C, for rectangular matrices.

#include "timing.h"

static void gemm(int m, int n, int p, double alpha, const double* restrict a,
                 const double* restrict b, double beta, double* restrict c) {
#pragma acc parallel loop collapse(2) present(a[0 : m * p], b[0 : p * n], c[0 : m * n])
#pragma omp parallel for collapse(2)
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++) {
      double sum = 0;
#pragma acc loop reduction(+ : sum)
#pragma omp simd reduction(+ : sum)
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = alpha * sum + beta * c[i * n + j];
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int m = run.size, n = m + m / 8, p = m - m / 8;
  double* a = uniform_array(m * p, -1, 1);
  double* b = uniform_array(p * n, -1, 1);
  double* c = uniform_array(m * n, -1, 1);

#pragma acc data copyin(a[0 : m * p], b[0 : p * n]) copy(c[0 : m * n])
  while (next_step(&run)) gemm(m, n, p, 1.5, a, b, 0.5, c);
  report(&run, checksum_of(c, m * n), 2.0 * m * n * p, 8.0 * (m * p + p * n + 2 * m * n));
  free(a);
  free(b);
  free(c);
}
