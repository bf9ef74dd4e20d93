// Heat spreads over a ring of rows that the ranks divide among them. Each rank keeps its rows on
// its device, and only the two at their edges travel in each step.
//
//   OMPI_CC=hetc mpicc -fopenacc -O2 halo.c -o halo && mpirun -n 2 ./halo

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRowsOfRank = 32, kColumns = 128, kSteps = 50 };

// Rows 1 to kRowsOfRank are the rank's own. The first and the last are copies of its neighbours'.
typedef double Slab[kRowsOfRank + 2][kColumns];

static void exchange_halos(Slab u, int below, int above) {
#pragma acc update self(u[1 : 1], u[kRowsOfRank : 1])
  MPI_Sendrecv(u[kRowsOfRank], kColumns, MPI_DOUBLE, above, 0, u[0], kColumns, MPI_DOUBLE, below, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(u[1], kColumns, MPI_DOUBLE, below, 1, u[kRowsOfRank + 1], kColumns, MPI_DOUBLE,
               above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma acc update device(u[0 : 1], u[kRowsOfRank + 1 : 1])
}

static void diffuse(Slab from, Slab to) {
#pragma acc parallel loop collapse(2) present(from, to)
  for (int i = 1; i <= kRowsOfRank; i++) {
    for (int j = 0; j < kColumns; j++) {
      to[i][j] = 0.5 * from[i][j] + 0.25 * (from[i - 1][j] + from[i + 1][j]);
    }
  }
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int below = (rank + ranks - 1) % ranks, above = (rank + 1) % ranks;

  // A wave around the ring keeps its shape, and shrinks by a known factor in each step.
  const double angle = 2 * acos(-1) / (ranks * kRowsOfRank);
  static Slab wave, u, v;
  for (int i = 1; i <= kRowsOfRank; i++) {
    for (int j = 0; j < kColumns; j++) {
      u[i][j] = wave[i][j] = sin(angle * (rank * kRowsOfRank + i) + j);
    }
  }

#pragma acc data copy(u) create(v)
  for (int step = 0; step < kSteps; step += 2) {
    exchange_halos(u, below, above);
    diffuse(u, v);
    exchange_halos(v, below, above);
    diffuse(v, u);
  }

  const double decay = pow(0.5 + 0.5 * cos(angle), kSteps);
  double error = 0;
  for (int i = 1; i <= kRowsOfRank; i++) {
    for (int j = 0; j < kColumns; j++) error += fabs(u[i][j] - decay * wave[i][j]);
  }
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const int is_right = error < 1e-9;
  if (rank == 0) printf("%d ranks: %s\n", ranks, is_right ? "right" : "wrong");
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
