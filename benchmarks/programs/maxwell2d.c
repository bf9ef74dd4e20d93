// Yee's scheme for a transverse magnetic wave in a square cavity with a varying permittivity.

#include "timing.h"

static void propagate(int n, int steps, double ez[n][n], double hx[n][n], double hy[n][n],
                      const double ce[n][n]) {
  const double ch = 0.5;
  for (int t = 0; t < steps; t++) {
#pragma acc parallel loop collapse(2) default(present)
#pragma omp parallel for
    for (int i = 0; i < n - 1; i++) {
#pragma omp simd
      for (int j = 0; j < n - 1; j++) {
        hx[i][j] -= ch * (ez[i][j + 1] - ez[i][j]);
        hy[i][j] += ch * (ez[i + 1][j] - ez[i][j]);
      }
    }
#pragma acc parallel loop collapse(2) default(present)
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++) {
#pragma omp simd
      for (int j = 1; j < n - 1; j++) {
        ez[i][j] += ce[i][j] * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
      }
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  double (*ez)[n] = (double (*)[n])uniform_array(n * n, -1, 1);
  double (*hx)[n] = (double (*)[n])uniform_array(n * n, -1, 1);
  double (*hy)[n] = (double (*)[n])uniform_array(n * n, -1, 1);
  double (*ce)[n] = (double (*)[n])uniform_array(n * n, 0.3, 0.5);

#pragma acc data copy(ez[0 : n][0 : n]) copyin(hx[0 : n][0 : n], hy[0 : n][0 : n], ce[0 : n][0 : n])
  while (next_repeat(&run)) propagate(n, run.steps, ez, hx, hy, ce);
  report(&run, checksum_of(ez[0], n * n), 11.0 * n * n, 80.0 * n * n);
  free(ez);
  free(hx);
  free(hy);
  free(ce);
}
