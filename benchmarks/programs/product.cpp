// A matrix product as three plain loops. Define OUTER, MIDDLE and INNER as i, j and k in any order.

#include <vector>

#include "timing.h"

static void Multiply(int n, const std::vector<double>& a, const std::vector<double>& b,
                     std::vector<double>& c) {
  for (int OUTER = 0; OUTER < n; OUTER++) {
    for (int MIDDLE = 0; MIDDLE < n; MIDDLE++) {
      for (int INNER = 0; INNER < n; INNER++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  std::vector<double> a(n * n), b(n * n), c(n * n);
  for (double& value : a) value = 2 * uniform() - 1;
  for (double& value : b) value = 2 * uniform() - 1;

  while (next_step(&run)) Multiply(n, a, b, c);
  report(&run, checksum_of(c.data(), c.size()), 2.0 * n * n * n, 32.0 * n * n);
}
