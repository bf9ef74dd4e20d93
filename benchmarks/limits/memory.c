// The machine's limit on memory traffic: a triad on aligned arrays, on every thread. With STREAMING
// defined, its stores pass the caches by.

#include "../programs/timing.h"

typedef double Line __attribute__((vector_size(64)));

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size / 8;
  Line* a = aligned_alloc(sizeof *a, 3 * sizeof *a * n);
  Line *b = a + n, *c = b + n;
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = b[i] = c[i] = (Line){0} + (double)i;

  while (next_step(&run)) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#ifdef STREAMING
      __builtin_nontemporal_store(b[i] + 3 * c[i], &a[i]);
#else
      a[i] = b[i] + 3 * c[i];
#endif
    }
  }
  report(&run, a[n - 1][0], 16.0 * n, 3.0 * sizeof *a * n);
  free(a);
}
