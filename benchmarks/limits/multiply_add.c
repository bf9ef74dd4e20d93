// The machine's limit on multiply-adds: independent chains of the widest vectors, on every thread.

#include <omp.h>

#include "../programs/timing.h"

#if defined(__AVX512F__)
enum { kLanes = 8 };
#elif defined(__AVX__)
enum { kLanes = 4 };
#else
enum { kLanes = 2 };
#endif
enum { kChains = 12 };

typedef double Vector __attribute__((vector_size(kLanes * sizeof(double))));

static double spin(int n, double factor) {
  Vector chains[kChains];
  for (int c = 0; c < kChains; c++) chains[c] = (Vector){0} + (double)c;
  for (int i = 0; i < n; i++) {
#pragma unroll
    for (int c = 0; c < kChains; c++) chains[c] = chains[c] * factor + factor;
  }
  double sum = 0;
  for (int c = 0; c < kChains; c++) {
    for (int lane = 0; lane < kLanes; lane++) sum += chains[c][lane];
  }
  return sum;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  double checksum = 0;
  while (next_step(&run)) {
    const double factor = uniform();
#pragma omp parallel reduction(+ : checksum)
    checksum += spin(run.size, factor);
  }
  report(&run, checksum, 2.0 * kLanes * kChains * run.size * omp_get_max_threads(), 0);
}
