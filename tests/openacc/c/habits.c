// Forms that NVIDIA's compiler takes and the specification does not, and the valid ones like them.

#include "check.h"

static void through_a_parameter(int* a, int n) {
#pragma acc parallel loop copy(a[n])
  for (int i = 0; i < n; i++) a[i] += 1;
}

static void lengths_in_place_of_sections(int n) {
  int* a = ramp(n * 3);
  through_a_parameter(a, n);
  CHECK_EACH("a[n] around a loop over a", n, a[i], i + 1);

#pragma acc data copy(a[n * 3])
  for (int step = 0; step < 2; step++) {
#pragma acc kernels loop independent present(a[n * 3])
    for (int i = 1; i < n; i++) {
      for (int j = 0; j < 3; j++) a[i * 3 + j] = step;
    }
#pragma acc update self(a[n * 3])
    CHECK("update inside such a clause", a[n * 3 - 1], step);
  }

  int* allocated = (int*)malloc(sizeof(int) * n);
#pragma acc enter data create(allocated[n])
  CHECK("a subscript just past the allocation", is_present(allocated, n), 1);
#pragma acc exit data delete(allocated[n])
  CHECK("the same, leaving", is_present(allocated, n), !separate());
  free(allocated);

  int fixed[4][5], varying[n];
#pragma acc parallel loop copyout(fixed[4][5], varying[n])
  for (int i = 0; i < 20; i++) fixed[i / 5][i % 5] = varying[i] = i;
  CHECK_EACH("the extents of arrays", 20, fixed[i / 5][i % 5] + varying[i], 2 * i);
}

static void single_elements(int n) {
  int* a = ramp(n + 1);
#pragma acc data copy(a[n])
  {
    CHECK("2.7.1 a[n] is one element", is_present(a, 1), !separate());
#pragma acc parallel loop
    for (int i = 0; i <= n; i++) {
      if (i == n) a[i] = -1;
    }
  }
  CHECK("2.7.1 that element", a[n], -1);

  const int one = opaque(1);
#pragma acc data copyout(a[one])
  {
    CHECK("2.7.1 a loop over that one element", is_present(a, 1), !separate());
#pragma acc parallel loop
    for (int i = 1; i <= one; i++) a[i] = -2;
  }
  CHECK("2.7.1 only it is copied", a[0] + a[1], -2);

#pragma acc enter data copyin(a[1 : n])
#pragma acc parallel loop present(a[n])
  for (int i = 1; i < n; i++) a[i] = 7;
#pragma acc update self(a[2])
  CHECK("2.7.1 an element of what is present", a[2] == 7 && (a[1] == 7) != separate(), 1);
#pragma acc exit data delete(a[1 : n])
}

static void variables_in_two_clauses(int n) {
  int* a = ramp(n);
  int sum = 1, start = 5, temporary;
#pragma acc parallel loop private(sum, temporary, temporary) reduction(+ : sum) reduction(+ : sum) \
    copyin(a[0 : n], ) copyout(a[0 : n]) shortloop
  for (int i = 0; i < n; i++) {
    temporary = a[i]++;
    sum += temporary;
  }
  CHECK("private and reduction", sum, 1 + n * (n - 1) / 2);
  CHECK_EACH("copyin and copyout", n, a[i], i + 1);

  int* device = (int*)acc_copyin(a, n * sizeof *a);
#pragma acc serial private(start) firstprivate(start) present(device) deviceptr(device)
  device[0] = start;
  acc_copyout(a, n * sizeof *a);
  CHECK("private and firstprivate; present and deviceptr", a[0], 5);
}

int main(void) {
  const int n = opaque(33);
  lengths_in_place_of_sections(n);
  single_elements(n);
  variables_in_two_clauses(n);
  return failures != 0;
}
