// Scales each row of a table to zero mean and unit variance: two sums and a map for each row.

#include <cmath>
#include <vector>

#include "timing.h"

template <class Real>
void Standardize(int rows, int columns, const Real* in, Real* out) {
#pragma acc parallel loop gang present(in[0 : rows * columns], out[0 : rows * columns])
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    const Real* row = in + i * columns;
    Real sum = 0, squares = 0;
#pragma acc loop vector reduction(+ : sum)
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < columns; j++) sum += row[j];
    const Real mean = sum / columns;
#pragma acc loop vector reduction(+ : squares)
#pragma omp simd reduction(+ : squares)
    for (int j = 0; j < columns; j++) squares += (row[j] - mean) * (row[j] - mean);
    const Real scale = 1 / std::sqrt(squares / columns);
#pragma acc loop vector
#pragma omp simd
    for (int j = 0; j < columns; j++) out[i * columns + j] = (row[j] - mean) * scale;
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int rows = run.size, columns = rows / 2 + 100, cells = rows * columns;
  std::vector<double> table(cells), scaled(cells);
  for (double& value : table) value = uniform();
  double *in = table.data(), *out = scaled.data();

#pragma acc data copyin(in[0 : cells]) copyout(out[0 : cells])
  while (next_step(&run)) Standardize(rows, columns, in, out);
  report(&run, checksum_of(out, cells), 6.0 * cells, 16.0 * cells);
}
