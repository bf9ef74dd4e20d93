/* One variable reduced on nested gang, worker and vector loops counts each term once,
   with several workers per gang and trip counts that fill no level evenly. */
#include <stdio.h>
#include <stdlib.h>

static volatile int sizes[3] = {23, 37, 141};

int main(void) {
  int planes = sizes[0], rows = sizes[1], cols = sizes[2];
  int n = planes * rows * cols, bad = 0;
  int* cell = malloc(n * sizeof *cell);
  for (int i = 0; i < n; i++) cell[i] = i + 1;

  /* Repeated, because a race between workers need not show every time. */
  for (int pass = 1; pass <= 8 && !bad; pass++) {
    long long total = 1000 * pass;
#pragma acc parallel num_gangs(5) num_workers(4) vector_length(32) copyin(cell[0 : n]) copy(total)
    {
#pragma acc loop gang reduction(+ : total)
      for (int p = 0; p < planes; p++) {
        total += 1000003;
#pragma acc loop worker reduction(+ : total)
        for (int r = 0; r < rows; r++) {
          total += 101;
#pragma acc loop vector reduction(+ : total)
          for (int c = 0; c < cols; c++) total += cell[(p * rows + r) * cols + c];
        }
      }
    }
    long long want =
        1000 * pass + 1000003LL * planes + 101LL * planes * rows + (long long)n * (n + 1) / 2;
    if (total != want) {
      printf("pass %d: got %lld, expected %lld\n", pass, total, want);
      bad = 1;
    }
  }
  long long alone = 7;
#pragma acc parallel loop gang num_workers(1) reduction(+ : alone)
  for (int p = 0; p < planes; p++) {
#pragma acc loop worker reduction(+ : alone)
    for (int r = 0; r < rows; r++) alone += 3;
  }
  if (alone != 7 + 3 * planes * rows) {
    printf("one worker and no lanes: got %lld\n", alone);
    bad = 1;
  }
  free(cell);
  return bad;
}
