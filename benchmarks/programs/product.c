// A matrix product as three plain loops. Define OUTER, MIDDLE and INNER as i, j and k in any order.

#include "timing.h"

static void multiply(int n, const double a[n][n], const double b[n][n], double c[n][n]) {
  for (int OUTER = 0; OUTER < n; OUTER++) {
    for (int MIDDLE = 0; MIDDLE < n; MIDDLE++) {
      for (int INNER = 0; INNER < n; INNER++) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double (*a)[n] = (double (*)[n])uniform_array(n * n, -1, 1);
  double (*b)[n] = (double (*)[n])uniform_array(n * n, -1, 1);
  double (*c)[n] = calloc(n, sizeof *c);

  while (next_step(&run)) multiply(n, a, b, c);
  report(&run, checksum_of(c[0], n * n), 2.0 * n * n * n, 32.0 * n * n);
  free(a);
  free(b);
  free(c);
}
