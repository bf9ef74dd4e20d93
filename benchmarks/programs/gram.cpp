// The lower triangle of the Gram matrix of a set of vectors, in a small matrix class.

#include <vector>

#include "timing.h"

struct Matrix {
  int rows, columns;
  double* data;
  double& operator()(int i, int j) const { return data[i * columns + j]; }
};

static void Gram(const Matrix& x, const Matrix& g) {
  const int n = x.rows, length = x.columns;
#pragma acc parallel loop gang present(x, g)
#pragma omp parallel for schedule(dynamic, 4)
  for (int i = 0; i < n; i++) {
#pragma acc loop worker
    for (int j = 0; j <= i; j++) {
      double dot = 0;
#pragma acc loop vector reduction(+ : dot)
#pragma omp simd reduction(+ : dot)
      for (int k = 0; k < length; k++) dot += x(i, k) * x(j, k);
      g(i, j) = dot;
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size, length = n + n / 3;
  std::vector<double> vectors(n * length), products(n * n);
  for (double& value : vectors) value = uniform() - 0.5;
  Matrix x = {n, length, vectors.data()}, g = {n, n, products.data()};

#pragma acc data copyin(x, g)
#pragma acc data copyin(x.data[0 : n * length]) copy(g.data[0 : n * n])
  while (next_step(&run)) Gram(x, g);
  report(&run, checksum_of(g.data, n * n), 1.0 * n * n * length, 8.0 * n * length + 4.0 * n * n);
}
