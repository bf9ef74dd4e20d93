// A scalar that a region only reads has the value that routines and queued regions give it.

#include <stdint.h>

#include "check.h"

static int level = 1;

static void raise_level(void) { level++; }

static void routines(int n) {
  int* a = filled(n, 0);
#pragma acc kernels copy(a[0 : n])
  {
    raise_level();
    for (int i = 0; i < n; i++) a[i] = level;
    raise_level();
  }
  CHECK_EACH("2.6.2 a scalar that a routine assigns", n, a[i], 2);
  CHECK("2.6.2 and that is copied back", level, 3);
}

static void old_values(int n) {
  int *a = filled(n, 6), x = 3, *p = &x;
  level = 1;
#pragma acc kernels copy(a[0 : n], p[0 : 1])
  {
    const int old_x = x, old_level = level;
    *p = 100;
    raise_level();
#pragma acc loop independent
    for (int i = 0; i < n; i++) a[i] += 10 * old_x + old_level;
  }
  CHECK_EACH("2.5.3 values from before an assignment by another name", n, a[i], 37);
}

static __attribute__((noinline)) void by_parameter(int n, int* a, int* p) {
#pragma acc kernels copy(a[0 : n], p[0 : 1])
  {
    const int old_level = level;
    *p = 4;
    for (int i = 0; i < n; i++) a[i] = 10 * old_level + level;
  }
}

static __attribute__((noinline)) int* same(int* p) { return p; }

static void pointers(int n) {
  int *a = filled(n, 0), x = 2, *p = same(&x);
  level = 1;
  by_parameter(n, a, &level);
  CHECK_EACH("2.5.3 a global that a parameter points to", n, a[i], 14);
#pragma acc kernels copy(a[0 : n], p[0 : 1])
  {
    *p = 5;
    for (int i = 0; i < n; i++) a[i] = x;
  }
  CHECK_EACH("2.5.3 a local whose address a function has returned", n, a[i], 5);
}

// Keeps queue 1 behind the host, and leaves ones.
static void delay(int n, int* a) {
#pragma acc serial present(a[0 : n]) async(1)
  for (int round = 300; round >= 0; round--) {
    for (int i = 0; i < n; i++) a[i] = (a[i] + i) % (round + 1) + 1;
  }
}

static void queues(int n) {
  int *a = filled(n, 0), *b = filled(n, 0), first = 0, second = 0, third = 0;
#pragma acc data copy(a[0 : n], b[0 : n])
  {
    delay(n, a);
#pragma acc kernels async(1)
    for (int i = 0; i < n; i++) first += a[i];
#pragma acc kernels async(1)
    for (int i = 0; i < n; i++) b[i] += first;

    delay(n, a);
#pragma acc parallel loop reduction(+ : second) async(1)
    for (int i = 0; i < n; i++) second += 2 * a[i];
#pragma acc parallel loop wait(1)
    for (int i = 0; i < n; i++) b[i] += second;

    delay(n, a);
#pragma acc serial copy(third) async(1)
    third = 4 * n * a[0];
#pragma acc parallel loop firstprivate(third) wait
    for (int i = 0; i < n; i++) b[i] += third;
  }
  CHECK_EACH("2.16 results of queued regions", n, b[i], 7 * n);
}

static void awaited_pointers(int n, int no_queue) {
  int *a = filled(n, 0), *b = filled(n, 0), *target = a, count = 0, uses = 0;
  intptr_t address = (intptr_t)b;
#pragma acc data copy(a[0 : n], b[0 : n])
  {
    delay(n, a);
#pragma acc serial copy(target, count) async(1)
    {
      target = (int*)address;
      count = n * a[0] - 1;
    }
#pragma acc parallel loop if (++uses > 0) async(uses++ > 0 ? no_queue : 2) wait(uses++ > 0)
    for (int i = 0; i < count; i++) target[i] = 3;
  }
  CHECK_EACH("2.16 a pointer that a wait clause awaits", n, b[i], i < n - 1 ? 3 : 0);
  CHECK_EACH("2.16 a clause's argument is evaluated once", 1, uses, 3);
}

int main(void) {
  routines(opaque(100));
  old_values(opaque(100));
  pointers(opaque(100));
  queues(opaque(3000));
  awaited_pointers(opaque(3000), opaque(acc_async_sync));
  return failures != 0;
}
