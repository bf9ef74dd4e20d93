// The mean, variance and range of a series, in one pass.

#include "timing.h"

static double summarize(int n, const double* x) {
  double sum = 0, squares = 0, low = 1e300, high = -1e300;
#pragma acc parallel loop reduction(+ : sum, squares) reduction(min : low) reduction(max : high) \
    present(x[0 : n])
#pragma omp parallel for simd reduction(+ : sum, squares) reduction(min : low) reduction(max : high)
  for (int i = 0; i < n; i++) {
    sum += x[i];
    squares += x[i] * x[i];
    if (x[i] < low) low = x[i];
    if (x[i] > high) high = x[i];
  }
  const double mean = sum / n;
  return mean + (squares / n - mean * mean) + (high - low);
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* x = uniform_array(n, -1, 3);

  double checksum = 0;
#pragma acc data copyin(x[0 : n])
  while (next_step(&run)) checksum += summarize(n, x);
  report(&run, checksum, 5.0 * n, 8.0 * n);
  free(x);
}
