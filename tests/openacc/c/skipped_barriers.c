// Some iterations of a sequential loop skip all its barriers. Cut at them, as for OpenCL, the code
// has a cycle with two entries.

#include "check.h"

enum { kBins = 32, kRoom = 256 };

static __attribute__((noinline)) void tally(int offloads, int n, int m, int p, const double* in,
                                            const int* table, int* signs, double* sums,
                                            double* bins) {
#pragma acc kernels if (offloads) copyin(in[0 : kRoom], table[0 : kRoom]) \
    copy(signs[0 : 4], sums[0 : kRoom], bins[0 : kBins])
#pragma acc loop gang worker independent reduction(+ : signs[0 : 4], bins[0 : kBins])
  for (int i = 1; i < n; i++) {
    for (int j = m - 2; j >= 0; j--) {
      const double value = in[j * (n + 5) + (i - 1) % 5];
      signs[value < 0.5] += in[i + 2] < 0.5;
      for (int k = 1; k <= p - 1; k++) {
        if (value > 0.25) continue;
        if (i > 1 && i < n - 1) sums[(i + 2) * (m + 3) + j] += value * in[table[i] & 15];
        for (int l = 1; l < 3 - k; l++) {
          bins[(j - l) & 31] += in[(table[j + 2] & 15) * 3 + l + 1] < 0.5;
        }
      }
    }
  }
}

int main(void) {
  static double in[kRoom], sums[2][kRoom], bins[2][kBins];
  static int signs[2][4];
  for (int i = 0; i < kRoom; i++) in[i] = i % 7 * 0.125;
  for (int way = 0; way < opaque(2); way++) {
    tally(way, opaque(12), opaque(8), opaque(4), in, ramp(kRoom), signs[way], sums[way], bins[way]);
  }
  CHECK_EACH("2.5.3 kernels", kRoom, sums[1][i], sums[0][i]);
  CHECK_EACH("2.9.11 reduction", 4, signs[1][i], signs[0][i]);
  CHECK_EACH("2.9.11 reduction", kBins, bins[1][i], bins[0][i]);
  return failures != 0;
}
