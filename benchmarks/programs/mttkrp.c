// A three-index tensor times the Khatri-Rao product of two factors, as in a CP decomposition.

#include "timing.h"

static void mttkrp(int n, int rank, const double x[n][n][n], const double b[n][rank],
                   const double c[n][rank], double a[n][rank]) {
#pragma acc parallel loop gang default(present)
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
#pragma omp simd
    for (int r = 0; r < rank; r++) a[i][r] = 0;
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) {
#pragma acc loop vector
#pragma omp simd
        for (int r = 0; r < rank; r++) a[i][r] += x[i][j][k] * b[j][r] * c[k][r];
      }
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size, rank = 20 + n / 5;
  double (*x)[n][n] = (double (*)[n][n])uniform_array(n * n * n, -1, 1);
  double (*a)[rank] = (double (*)[rank])uniform_array(n * rank, -1, 1);
  double (*b)[rank] = (double (*)[rank])uniform_array(n * rank, -1, 1);
  double (*c)[rank] = (double (*)[rank])uniform_array(n * rank, -1, 1);

#pragma acc data copyin(x[0 : n][0 : n][0 : n], b[0 : n][0 : rank], c[0 : n][0 : rank]) \
    copyout(a[0 : n][0 : rank])
  while (next_step(&run)) mttkrp(n, rank, x, b, c, a);
  report(&run, checksum_of(a[0], n * rank), 3.0 * n * n * n * rank, 8.0 * n * n * n);
  free(x);
  free(a);
  free(b);
  free(c);
}
