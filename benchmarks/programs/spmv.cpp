// Products of a vector and a banded matrix in compressed rows of 20 to 44 entries.

#include <vector>

#include "timing.h"

struct Matrix {
  int rows;
  const int* start;
  const int* column;
  const double* value;

  void Multiply(const double* x, double* y) const {
#pragma acc parallel loop gang worker present(this[0 : 1], x[0 : rows], y[0 : rows])
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
      double total = 0;
#pragma acc loop vector reduction(+ : total)
      for (int k = start[i]; k < start[i + 1]; k++) total += value[k] * x[column[k]];
      y[i] = total;
    }
  }
};

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  std::vector<int> start(n + 1);
  for (int i = 0; i < n; i++) start[i + 1] = start[i] + 20 + i % 25;
  const int entries = start[n];
  std::vector<int> column(entries);
  std::vector<double> value(entries), input(n), output(n);
  double *x = input.data(), *y = output.data();
  for (int i = 0; i < n; i++) {
    x[i] = i % 13;
    for (int k = start[i]; k < start[i + 1]; k++) {
      column[k] = (i + 7 * (k - start[i])) % n;
      value[k] = 1.0 / (1 + k % 9);
    }
  }
  Matrix a = {n, start.data(), column.data(), value.data()};

  double checksum = 0;
#pragma acc data copyin(a, x[0 : n]) copyout(y[0 : n])
#pragma acc data copyin(a.start[0 : n + 1], a.column[0 : entries], a.value[0 : entries])
  while (next_step(&run)) a.Multiply(x, y);
  for (const double each : output) checksum += each;
  report(&run, checksum, 2.0 * entries, 12.0 * entries + 20.0 * n);
}
