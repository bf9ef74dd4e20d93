// Counts samples in bins of equal width, with an array reduction.

#include "timing.h"

enum { kBins = 200 };

static void count(int n, const double* x, double low, double high, int* counts) {
  const double scale = kBins / (high - low);
#pragma acc parallel loop reduction(+ : counts[0 : kBins]) present(x[0 : n])
#pragma omp parallel for reduction(+ : counts[0 : kBins])
  for (int i = 0; i < n; i++) counts[(int)((x[i] - low) * scale)]++;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* x = uniform_array(n, -2, 2);
  int counts[kBins] = {0};

#pragma acc data copyin(x[0 : n])
  while (next_step(&run)) count(n, x, -2, 2, counts);
  double checksum = 0;
  for (int bin = 0; bin < kBins; bin++) checksum += weighted(counts[bin], bin);
  report(&run, checksum, 3.0 * n, 8.0 * n);
  free(x);
}
