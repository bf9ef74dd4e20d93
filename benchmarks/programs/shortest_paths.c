// Floyd and Warshall's shortest paths between all pairs of nodes.

#include "timing.h"

static void shortest_paths(int n, const int edge[n][n], int path[n][n]) {
#pragma acc parallel loop collapse(2) default(present)
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp simd
    for (int j = 0; j < n; j++) path[i][j] = edge[i][j];
  }
  // Step k writes neither row k nor column k, since no distance is negative.
  for (int k = 0; k < n; k++) {
#pragma acc parallel loop collapse(2) default(present)
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp simd
      for (int j = 0; j < n; j++) {
        const int through = path[i][k] + path[k][j];
        if (through < path[i][j]) path[i][j] = through;
      }
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  int (*edge)[n] = malloc(n * sizeof *edge);
  int (*path)[n] = malloc(n * sizeof *path);
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) edge[i][j] = i == j ? 0 : 1 + (int)(10000 * uniform());
  }

#pragma acc data copyin(edge[0 : n][0 : n]) copyout(path[0 : n][0 : n])
  while (next_step(&run)) shortest_paths(n, edge, path);
  double checksum = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) checksum += weighted(path[i][j], i * n + j);
  }
  report(&run, checksum, 2.0 * n * n * n, 8.0 * n * n);
  free(edge);
  free(path);
}
