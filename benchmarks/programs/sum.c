// The sum of an array.

#include "timing.h"

static double sum(int n, const double* x) {
  double total = 0;
#pragma acc parallel loop reduction(+ : total) present(x[0 : n])
  for (int i = 0; i < n; i++) total += x[i];
  return total;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* x = uniform_array(n, 0, 1);

  double checksum = 0;
#pragma acc data copyin(x[0 : n])
  while (next_step(&run)) checksum += sum(n, x);
  report(&run, checksum, n, 8.0 * n);
  free(x);
}
