// Steps of an all-pairs gravity simulation in single precision, over separate coordinate arrays.

#include <math.h>

#include "timing.h"

// `p` holds all x, then all y, z and masses; `v` the three components of the velocities.
static void advance(int n, float* restrict p, float* restrict v, float dt) {
#pragma acc parallel loop gang present(p[0 : 4 * n], v[0 : 3 * n])
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
#pragma acc loop vector reduction(+ : ax, ay, az)
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; j++) {
      const float dx = p[j] - p[i], dy = p[n + j] - p[n + i], dz = p[2 * n + j] - p[2 * n + i];
      const float r2 = dx * dx + dy * dy + dz * dz + 0.01f;
      const float scale = p[3 * n + j] / (r2 * sqrtf(r2));
      ax += dx * scale;
      ay += dy * scale;
      az += dz * scale;
    }
    v[i] += dt * ax;
    v[n + i] += dt * ay;
    v[2 * n + i] += dt * az;
  }
#pragma acc parallel loop present(p[0 : 4 * n], v[0 : 3 * n])
#pragma omp parallel for
  for (int i = 0; i < 3 * n; i++) p[i] += dt * v[i];
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  float* p = malloc(sizeof *p * 4 * n);
  float* v = calloc(n, 3 * sizeof *v);
  for (int i = 0; i < n; i++) {
    p[i] = (float)sin(i);
    p[n + i] = (float)cos(3.0 * i);
    p[2 * n + i] = (float)i / (float)n;
    p[3 * n + i] = 1.0f / (float)n;
  }

  double checksum = 0;
#pragma acc data copyin(p[0 : 4 * n]) copy(v[0 : 3 * n])
  while (next_step(&run)) advance(n, p, v, 0.001f);
  for (int i = 0; i < 3 * n; i++) checksum += fabsf(v[i]);
  report(&run, checksum, 20.0 * n * n, 64.0 * n);
  free(p);
  free(v);
}
