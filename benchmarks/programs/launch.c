// A tiny asynchronous region with three present arrays, so that a step is the cost of a launch.

#include "timing.h"

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double* a = uniform_array(n, 0, 1);
  double* b = uniform_array(n, 0, 1);
  double* c = uniform_array(n, 0, 1);

#pragma acc data copy(a[0 : n]) copyin(b[0 : n], c[0 : n])
  while (next_repeat(&run)) {
    for (int step = 0; step < run.steps; step++) {
#pragma acc parallel loop present(a[0 : n], b[0 : n], c[0 : n]) async(1)
      for (int i = 0; i < n; i++) a[i] += b[i] * c[i];
    }
#pragma acc wait(1)
  }
  report(&run, checksum_of(a, n), 2.0 * n, 32.0 * n);
  free(a);
  free(b);
  free(c);
}
