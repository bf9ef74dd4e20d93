// A subscript that wraps at a power of two is not read as consecutive, whatever other counters of
// the loop are checked for wrapping.

#include "check.h"

enum { kRows = 4, kRoom = 80 };

static void short_counter(int count) {
  static double out[kRows][kRoom], in[kRows][kRoom];
  for (int i = 0; i < kRows * kRoom; i++) in[i / kRoom][i % kRoom] = i;
  const int rows = opaque(kRows);
#pragma acc parallel loop copy(out) copyin(in)
  for (int row = 0; row < rows; row++) {
#pragma acc loop independent
    for (short k = 2; k < count; k++) {
      if (k > 2) out[row][k + 2] = (in[row][k + 2] + in[row][k]) * 0.25;
      out[row][k + 2] = (k - 0.5) * in[row][k & 15];
    }
  }
  CHECK_EACH("2.9 a short counter", count - 2, out[1][i + 4], (i + 1.5) * (kRoom + (i + 2) % 16));
}

static __attribute__((noinline)) void on_host(unsigned long count, double* restrict out,
                                              const double* restrict in) {
  for (unsigned long k = 0; k < count; k++) out[(unsigned)k + 4] = in[(k + 2) & 15];
}

int main(void) {
  const int count = opaque(70);
  short_counter(count);
  double* in = NEW(double, kRoom);
  double* out = NEW(double, kRoom);
  for (int i = 0; i < kRoom; i++) in[i] = i;
  on_host(count, out, in);
  CHECK_EACH("a loop with no directive", count, out[i + 4], (i + 2) % 16);
  return failures != 0;
}
