// Parallel loops inside sequential ones: what is private to an iteration stays so, and what is
// declared outside lasts from one run to the next (2.6.1).

#include "check.h"

enum { kSteps = 3, kShort = 40, kLong = 1000 };

// The short loops run on one gang, between the launches of the long one.
static void short_loops(int n) {
  int *a = ramp(n), *b = filled(kShort, 0);
  int sum = 0;
#pragma acc kernels copy(a[0 : n], b[0 : kShort])
  for (int step = 0; step < kSteps; step++) {
    for (int k = 0; k < kShort; k++) sum += a[k];
#pragma acc loop independent
    for (int k = 0; k < kShort; k++) {
      int own[4];
      own[k % 4] = k;
      own[(k + 1) % 4] = 1;
      b[k] += own[(a[k] - step) % 4];
    }
    for (int i = 0; i < n; i++) a[i] += 1;
  }
  CHECK("2.5.3 the sum of a short loop", sum, kSteps * kShort * (kShort + 1) / 2);
  CHECK_EACH("2.6.1 an array of a short loop's iteration", kShort, b[i], kSteps * i);
}

// Each run starts one element later, so other threads get the elements.
#define KEEP_SUMS(name, construct, size)                                 \
  static void name(int n) {                                              \
    int* b = filled(n, 0);                                               \
    _Pragma(construct) {                                                 \
      int kept[size];                                                    \
      for (int step = 0; step < kSteps; step++) {                        \
        _Pragma("acc loop independent") for (int k = step; k < n; k++) { \
          kept[k] = step == 0 ? k : kept[k] + 1;                         \
          b[k] = kept[k];                                                \
        }                                                                \
      }                                                                  \
    }                                                                    \
    CHECK_EACH("2.6.1 " #name, n, b[i], i + (i < 2 ? i : 2));            \
  }
KEEP_SUMS(between_launches, "acc kernels copy(b[0:n])", kLong)
KEEP_SUMS(of_run_time_size, "acc kernels copy(b[0:n])", n)
KEEP_SUMS(in_one_gang, "acc parallel num_gangs(1) copy(b[0:n])", kLong)

static void private_to_the_gang(int n) {
  int* b = filled(4 * n, 0);
  int kept[kShort];
#pragma acc parallel loop gang private(kept) copy(b[0 : 4 * n])
  for (int g = 0; g < 4; g++) {
    for (int step = 0; step < kSteps; step++) {
#pragma acc loop vector
      for (int k = step; k < n; k++) {
        kept[k] = step == 0 ? g * n + k : kept[k] + 1;
        b[g * n + k] = kept[k];
      }
    }
  }
  CHECK_EACH("2.9.10 a gang's array", 4 * n, b[i], i + (i % n < 2 ? i % n : 2));
}

static void one_writer(int n) {
  int* b = filled(n, 0);
#pragma acc kernels copy(b[0 : n])
  {
    int history[kSteps];
    for (int step = 0; step < kSteps; step++) {
#pragma acc loop independent
      for (int k = 0; k < n; k++) {
        if (k != 7 * step) continue;
        history[step] = step == 0 ? 5 : 2 * history[step - 1];
        b[step] = history[step];
      }
    }
  }
  CHECK_EACH("2.6.1 an array that one iteration writes", kSteps, b[i], 5 << i);
}

static void sequential_reduction(int n) {
  int* a = ramp(n);
  int sum = 0;
#pragma acc kernels copy(a[0 : n])
  for (int step = 0; step < kSteps; step++) {
#pragma acc loop seq reduction(+ : sum)
    for (int j = 0; j < 2; j++) {
#pragma acc loop independent
      for (int k = 0; k < kShort; k++) sum += a[k];
    }
    for (int i = 0; i < n; i++) a[i] += 1;
  }
  CHECK("2.9.11 a sequential loop's reduction", sum, kSteps * kShort * (kShort + 1));
}

static void scalars_of_the_gang(int n) {
  int* b = filled(4 * kSteps, 0);
#pragma acc parallel loop gang copy(b[0 : 4 * kSteps])
  for (int g = 0; g < 4; g++) {
    short count;
    double half;
    int* next;
    for (int step = 0; step < kSteps; step++) {
#pragma acc loop vector
      for (int k = 0; k < n; k++) {
        if (k != 77 * step + g) continue;
        if (step == 0) count = 0, half = g, next = b + g * kSteps;
        half += 0.5;
        *next++ = 100 * ++count + (int)(2 * half);
      }
    }
  }
  CHECK_EACH("2.6.1 scalars that one iteration writes", 4 * kSteps, b[i],
             101 * (i % kSteps + 1) + 2 * (i / kSteps));
}

static void scalar_below_workers(int n) {
  int* b = filled(kSteps, 0);
#pragma acc parallel num_gangs(1) num_workers(4) copy(b[0 : kSteps])
  {
    int count;
    for (int step = 0; step < kSteps; step++) {
#pragma acc loop worker
      for (int row = 0; row < 6; row++) {
#pragma acc loop vector
        for (int k = 0; k < n; k++) {
          if (row != step + 1 || k != 5 * step) continue;
          if (step == 0) count = 0;
          b[step] = ++count;
        }
      }
    }
  }
  CHECK_EACH("2.6.1 a scalar that one lane of one worker writes", kSteps, b[i], i + 1);
}

int main(void) {
  short_loops(opaque(kLong));
  between_launches(opaque(kLong));
  of_run_time_size(opaque(kLong));
  in_one_gang(opaque(kLong));
  private_to_the_gang(opaque(kShort));
  one_writer(opaque(kLong));
  sequential_reduction(opaque(kLong));
  scalars_of_the_gang(opaque(kLong));
  scalar_below_workers(opaque(kShort));
  return failures != 0;
}
