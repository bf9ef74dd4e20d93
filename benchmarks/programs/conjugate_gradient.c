// Conjugate gradients on a short tridiagonal system: many small loops, two of them with a sum.

#include "timing.h"

enum { kIterations = 25 };

static double dot(int n, const double* x, const double* y) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(x[0 : n], y[0 : n])
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

// y = a x + b y
static void combine(int n, double a, const double* x, double b, double* y) {
#pragma acc parallel loop present(x[0 : n], y[0 : n])
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) y[i] = a * x[i] + b * y[i];
}

// The first and the last element of every vector are a boundary of zeros.
static void solve(int n, const double* b, double* x, double* r, double* p, double* q) {
#pragma acc parallel loop default(present)
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) {
    x[i] = q[i] = 0;
    r[i] = p[i] = b[i];
  }
  double residual = dot(n, r, r);
  for (int iteration = 0; iteration < kIterations; iteration++) {
#pragma acc parallel loop default(present)
#pragma omp parallel for simd
    for (int i = 1; i < n - 1; i++) q[i] = 2.1 * p[i] - p[i - 1] - p[i + 1];
    const double alpha = residual / dot(n, p, q), previous = residual;
    combine(n, alpha, p, 1, x);
    combine(n, -alpha, q, 1, r);
    residual = dot(n, r, r);
    combine(n, 1, r, residual / previous, p);
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* b = uniform_array(n, 0, 1);
  double* x = malloc(sizeof *x * n);
  double* work = malloc(sizeof *work * 3 * n);
  b[0] = b[n - 1] = 0;

#pragma acc data copyin(b[0 : n]) copyout(x[0 : n]) create(work[0 : 3 * n])
  while (next_step(&run)) solve(n, b, x, work, work + n, work + 2 * n);
  report(&run, checksum_of(x, n), 17.0 * n * kIterations, 112.0 * n * kIterations);
  free(b);
  free(x);
  free(work);
}
