// The product of programs/product.c, by OpenBLAS.

#include <cblas.h>

#include "../programs/timing.h"

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* a = uniform_array(n * n, -1, 1);
  double* b = uniform_array(n * n, -1, 1);
  double* c = calloc(n * n, sizeof *c);

  while (next_step(&run)) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
  }
  report(&run, checksum_of(c, n * n), 2.0 * n * n * n, 32.0 * n * n);
  free(a);
  free(b);
  free(c);
}
