// Jacobi sweeps over a square grid, each with a max reduction of the change.

#include <algorithm>
#include <cmath>
#include <vector>

#include "timing.h"

template <class Real>
Real Sweep(int n, const Real* from, Real* to) {
  Real change = 0;
#pragma acc parallel loop gang reduction(max : change) present(from[0 : n * n], to[0 : n * n])
#pragma omp parallel for reduction(max : change)
  for (int i = 1; i < n - 1; i++) {
#pragma acc loop vector reduction(max : change)
#pragma omp simd reduction(max : change)
    for (int j = 1; j < n - 1; j++) {
      const int at = i * n + j;
      to[at] = (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]) / 4;
      change = std::max(change, std::abs(to[at] - from[at]));
    }
  }
  return change;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size, cells = n * n;
  std::vector<double> grid(cells), spare(cells);
  double *a = grid.data(), *b = spare.data();
  for (int i = 0; i < cells; i++) a[i] = b[i] = i % 101;

  double checksum = 0;
#pragma acc data copy(a[0 : cells]) copyin(b[0 : cells])
  while (next_step(&run)) {
    checksum += Sweep(n, a, b);
    checksum += Sweep(n, b, a);
  }
  for (const double value : grid) checksum += value / cells;
  report(&run, checksum, 14.0 * n * n, 32.0 * n * n);
}
