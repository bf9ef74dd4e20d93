// Products of a vector and a banded matrix in compressed rows of 20 to 44 entries.

#include "timing.h"

static void multiply(int n, const int* start, const int* column, const double* value,
                     const double* x, double* restrict y) {
#pragma acc parallel loop gang worker default(present)
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double total = 0;
#pragma acc loop vector reduction(+ : total)
    for (int k = start[i]; k < start[i + 1]; k++) total += value[k] * x[column[k]];
    y[i] = total;
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  int* start = calloc(n + 1, sizeof *start);
  for (int i = 0; i < n; i++) start[i + 1] = start[i] + 20 + i % 25;
  const int entries = start[n];
  int* column = malloc(sizeof *column * entries);
  double* value = malloc(sizeof *value * entries);
  double* x = malloc(sizeof *x * n);
  double* y = malloc(sizeof *y * n);
  for (int i = 0; i < n; i++) {
    x[i] = i % 13;
    for (int k = start[i]; k < start[i + 1]; k++) {
      column[k] = (i + 7 * (k - start[i])) % n;
      value[k] = 1.0 / (1 + k % 9);
    }
  }

  double checksum = 0;
#pragma acc data copyin(start[0 : n + 1], column[0 : entries], value[0 : entries], x[0 : n]) \
    copyout(y[0 : n])
  while (next_step(&run)) multiply(n, start, column, value, x, y);
  for (int i = 0; i < n; i++) checksum += y[i];
  report(&run, checksum, 2.0 * entries, 12.0 * entries + 20.0 * n);
  free(start);
  free(column);
  free(value);
  free(x);
  free(y);
}
