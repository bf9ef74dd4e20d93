// Explicit steps of diffusion in a cube, with a seven-point stencil between two grids.

#include <vector>

#include "timing.h"

static void Step(int n, double rate, const double* from, double* to) {
  const auto at = [n](int i, int j, int k) { return (i * n + j) * n + k; };
#pragma acc parallel loop collapse(3) present(from[0 : n * n * n], to[0 : n * n * n])
#pragma omp parallel for collapse(2)
  for (int i = 1; i < n - 1; i++) {
    for (int j = 1; j < n - 1; j++) {
#pragma omp simd
      for (int k = 1; k < n - 1; k++) {
        const double around = from[at(i - 1, j, k)] + from[at(i + 1, j, k)] +
                              from[at(i, j - 1, k)] + from[at(i, j + 1, k)] +
                              from[at(i, j, k - 1)] + from[at(i, j, k + 1)];
        to[at(i, j, k)] = (1 - 6 * rate) * from[at(i, j, k)] + rate * around;
      }
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size, steps = run.steps, cells = n * n * n;
  std::vector<double> grid(cells);
  for (double& value : grid) value = uniform();
  std::vector<double> spare = grid;
  double *a = grid.data(), *b = spare.data();

#pragma acc data copy(a[0 : cells]) copyin(b[0 : cells])
  while (next_repeat(&run)) {
    for (int t = 0; t < steps; t++) {
      Step(n, 0.1, a, b);
      Step(n, 0.1, b, a);
    }
  }
  report(&run, checksum_of(a, cells), 16.0 * cells, 32.0 * cells);
}
