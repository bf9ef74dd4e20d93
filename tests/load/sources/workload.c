// Makes a back end use each of its driver's calls, and says whether all results are right.
// With an argument, one transfer is large.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSmall = 100, kStaged = 20000, kPipelined = 9 << 18, kSide = 12 };

static int grid[kSide][kSide];

static void Expect(int holds, int line) {
  if (!holds) printf("wrong at line %d\n", line);
  fflush(stdout);
}

// Adds to the last values.
static void Add(int* values, int count, int addend, int queue) {
#pragma acc parallel loop copy(values[0 : count]) async(queue)
  for (int i = count - kSmall; i < count; ++i) values[i] += addend;
}

int main(int argc, char** argv) {
  int* values = calloc(kPipelined, sizeof *values);
  const int count = argc > 1 ? kPipelined : 2 * kStaged;
  Add(values, count, 1, acc_async_sync);
  Expect(values[0] == 0 && values[count - 1] == 1, __LINE__);

  Add(values, kStaged, 2, 1);
#pragma acc wait(1) async(2)
  Add(values, kStaged, 3, 2);
  if (!acc_async_test(2)) acc_wait(2);
  Expect(values[0] == 0 && values[kStaged - 1] == 5, __LINE__);

  struct {
    int* values;
  } holder = {values};
  int weights[2] = {3, 4};
  long sum = 0;
#pragma acc data copyin(holder) create(zero : holder.values[0 : kSmall]) copy(grid)
  {
#pragma acc parallel loop reduction(+ : sum) firstprivate(weights)
    for (int i = 0; i < kSmall; ++i) {
      sum += holder.values[i] + weights[i % 2];
      grid[i / kSide][i % kSide] = i;
    }
#pragma acc update self(grid[1 : 3][2 : 4])
    Expect(sum == 350 && grid[3][5] == 3 * kSide + 5 && grid[3][6] == 0, __LINE__);
  }
  Expect(grid[3][6] == 3 * kSide + 6, __LINE__);
  acc_shutdown(acc_get_device_type());
  puts("right");
  return 0;
}
