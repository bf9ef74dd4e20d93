// A matrix product in single precision as three plain loops.

#include "timing.h"

static void multiply(int n, const float a[n][n], const float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

static void* uniform_floats(int count) {
  float* values = malloc(count * sizeof *values);
  for (int i = 0; i < count; i++) values[i] = (float)(uniform() - 0.5);
  return values;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  float (*a)[n] = uniform_floats(n * n);
  float (*b)[n] = uniform_floats(n * n);
  float (*c)[n] = uniform_floats(n * n);

  while (next_step(&run)) multiply(n, a, b, c);
  double checksum = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) checksum += weighted(c[i][j], i * n + j);
  }
  report(&run, checksum, 2.0 * n * n * n, 16.0 * n * n);
  free(a);
  free(b);
  free(c);
}
