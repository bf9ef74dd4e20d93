// Runs histogram.cl, and checks it against the serial answer.

#include <hetc_cl.h>
#include <math.h>
#include <openacc.h>
#include <stdio.h>
#include <string.h>

enum { kCount = 100000, kBins = 16 };

int main(void) {
  static float values[kCount];
  int totals[kBins] = {0};
  int expected[kBins] = {0};
  for (int i = 0; i < kCount; ++i) {
    values[i] = 0.37f * (float)i;
    const int bin = (int)floorf((sinf(values[i]) + 1) * 0.5f * kBins);
    ++expected[bin < kBins ? bin : kBins - 1];
  }

  const int count = kCount;
  const float* device_values = acc_copyin(values, sizeof values);
  int* device_totals = acc_copyin(totals, sizeof totals);
  const hetc_cl_range range = {.global = {1024}, .local = {64}};
  HETC_CL_RUN(histogram, range, HETC_CL_ARG(device_values), HETC_CL_ARG(count),
              HETC_CL_ARG(device_totals));
  acc_copyout(totals, sizeof totals);

  const int is_right = memcmp(totals, expected, sizeof totals) == 0;
  printf("%d values in %d bins: %s\n", kCount, kBins, is_right ? "right" : "WRONG");
  return !is_right;
}
