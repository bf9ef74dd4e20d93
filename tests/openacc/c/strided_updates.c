// The accesses of one iteration keep their order when the vectoriser joins neighbouring elements.

#include "check.h"

// `other` might overlap `rows`, so the last update reads its element again.
static __attribute__((noinline)) void update_twice(int n, int (*rows)[2], int* other) {
#pragma acc parallel loop copy(rows[0 : n][0 : 2], other[0 : n])
  for (int i = 0; i < n; i++) {
    rows[i][0] += 1;
    rows[i][1] = i;
    other[i] = 7;
    rows[i][1] *= 3;
  }
}

#define PARALLEL_LOOP \
  _Pragma("acc parallel loop copy(to[0:2*n], marks[0:n]) copyin(from[0:2*n], at[0:n])")

// With `at`, LLVM cannot check the overlap by itself.
#define COPY_PAIRS(name, subscript)                                                       \
  static __attribute__((noinline)) void name(int n, int* to, const int* from, int* marks, \
                                             const int* at) {                             \
    PARALLEL_LOOP                                                                         \
    for (int i = 0; i < n; i++) {                                                         \
      to[2 * i] = from[2 * i + 1] + 1;                                                    \
      to[2 * i + 1] = from[2 * i] * 2;                                                    \
      marks[subscript] = i;                                                               \
    }                                                                                     \
  }
COPY_PAIRS(copy_pairs, i)
COPY_PAIRS(copy_pairs_and_scatter, at[i])

int main(void) {
  const int n = opaque(1000);
  int *rows = filled(2 * n, 5), *other = filled(n, 0), *at = ramp(n);
  update_twice(n, (int (*)[2])rows, other);
  CHECK_EACH("2.9 an element that is read again", 2 * n, rows[i], i % 2 == 0 ? 6 : i / 2 * 3);

  int* pairs = ramp(2 * n);
  copy_pairs(n, pairs, pairs, other, at);
  CHECK_EACH("2.9 pairs in place", 2 * n, pairs[i], i % 2 == 0 ? i + 2 : 2 * (i + 1));
  pairs = ramp(2 * n);
  copy_pairs_and_scatter(n, pairs, pairs, other, at);
  CHECK_EACH("2.9 pairs beside a scatter", 2 * n, pairs[i], i % 2 == 0 ? i + 2 : 2 * (i + 1));
  return failures != 0;
}
