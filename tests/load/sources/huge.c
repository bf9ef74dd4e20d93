// An array and trip counts past 2^31 and 2^32.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline)) void Fill(unsigned char* bytes, int64_t count) {
#pragma acc parallel loop copyout(bytes[0 : count])
  for (int64_t i = 0; i < count; ++i) bytes[i] = (unsigned char)(i >> 24);
}

// Each counter fits in 32 bits, and their product does not.
static int64_t CountPairs(int rows, int columns) {
  int64_t sum = 0;
#pragma acc parallel loop collapse(2) reduction(+ : sum)
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) sum += j == i ? 2 : 1;
  }
  return sum;
}

// The counter fits an int, and the trip count does not.
static int64_t SumAcrossZero(int first, int last) {
  int64_t sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = first; i < last; ++i) sum += i & 3;
  return sum;
}

int main(int argc, char** argv) {
  const int64_t count = (INT64_C(1) << 31) + 1000 * argc;
  unsigned char* bytes = malloc(count);
  Fill(bytes, count);
  for (int64_t i = count - 1; i >= 0; i -= 997) {
    if (bytes[i] != (unsigned char)(i >> 24)) return printf("wrong at %ld\n", i);
  }
  const int64_t first = count - 10;
  int64_t tail = 0;
#pragma acc parallel loop copyin(bytes[first : 10]) reduction(+ : tail)
  for (int64_t i = first; i < count; ++i) tail += bytes[i];
  if (tail != 1280) return puts("wrong tail");
  if (CountPairs(65536 + argc, 65536) != (INT64_C(65536) + 2) * 65536) return puts("wrong pairs");
  if (SumAcrossZero(-1100000000, 1100000000 * argc) != 3300000000) return puts("wrong sum");
  puts("right");
  return 0;
}
