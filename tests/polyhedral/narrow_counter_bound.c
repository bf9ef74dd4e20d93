// An inner bound comes from a narrow unsigned counter, whose upper half is negative as a parameter.

#include <stddef.h>
#include <stdio.h>

enum { kRows = 192, kPitch = 256 };
static volatile int sizes[2] = {kRows, kPitch - kRows};
static double cells[3 * kRows * (kPitch + 2)];

__attribute__((noinline)) static size_t mark(int n, int m, double* a) {
  size_t k = 0;
  for (unsigned char i = 1; i < (n - 1 > 0 ? n - 1 : 0); i++) {
    for (size_t j = 1; j < (size_t)(i + 5); j++) {
      for (k = 3; k > (size_t)((int)j + 1); k--)
        a[((n - i - 2) * (m + n) + (n + 3 - j)) * 3 + (k - 2)] += 1;
    }
  }
  return k;
}

int main(void) {
  const size_t last = mark(sizes[0], sizes[1], cells);
  int marked = 0;
  for (int i = 1; i < kRows - 1; i++)
    marked += cells[((kRows - i - 2) * kPitch + kRows + 2) * 3 + 1] == 1;
  printf("%d rows are marked, and the counter ends at %zu\n", marked, last);
  return marked != kRows - 2 || last != 3;
}
