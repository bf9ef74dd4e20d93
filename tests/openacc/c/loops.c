// The forms of loops, and the clauses that share out their iterations (2.9, 2.10). Each loop adds
// to its own elements, so an iteration that runs twice shows as clearly as one that is missed.

#include <limits.h>
#include <stdint.h>

#include "check.h"

static void bounds_and_steps(int n, int step) {
  int* a = filled(n, 0);
#pragma acc data copy(a[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i <= n - 1; ++i) a[i] += 1;
#pragma acc parallel loop
    for (int i = n - 1; i >= 0; i--) a[i] += 2;
#pragma acc parallel loop
    for (long i = 1; n > i; i += step) a[i] += 4;
#pragma acc parallel loop
    for (int i = n - 1; i > 1; i = i - step) a[i] += 8;
#pragma acc parallel loop
    for (size_t i = n; i > 0; --i) a[i - 1] += 16;
#pragma acc parallel loop
    for (int i = 0; i != n; i++) a[i] += 32;
#pragma acc parallel loop
    for (int i = -n; i < 0; i = 2 + i) a[i + n] += 64;
#pragma acc parallel loop
    for (int i = n + 5; i < n; i++) a[0] += 128;
  }
  CHECK_EACH("2.9 bounds and steps", n, a[i],
             51 + 4 * (i % step == 1) + 8 * (i > 1 && (n - 1 - i) % step == 0) + 64 * (i % 2 == 0));
}

static void loose_forms(int n, int m) {
  int *a = filled(n, 0), i, base;
#pragma acc data copy(a[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i + 1 < n; i++) a[i] += 1;
#pragma acc parallel loop
    for (int i = 0; i < n && i < m; i++) a[i] += 2;
#pragma acc parallel loop
    for (base = 4, i = 0; i < n; i++) a[i] += base;
#pragma acc parallel loop
    for (int i = 0, last = n - 1; i <= last; i++) a[i] += 8;
#pragma acc parallel loop
    for (i = 0; i < n; i++) {
      if (i % 3) continue;
      a[i] += 16;
    }
  }
  CHECK_EACH("2.9 loose loop forms", n, a[i], (i + 1 < n) + 2 * (i < m) + 12 + 16 * (i % 3 == 0));
}

static void variable_types(int n) {
  int* a = filled(n, 0);
  const long long far = 1LL << 40;
#pragma acc parallel loop copy(a[0 : n])
  for (long long i = far; i < far + n; i++) a[i - far] += 1;
#pragma acc parallel loop copy(a[0 : n])
  for (int i = INT_MAX - n; i < INT_MAX; i++) a[i - (INT_MAX - n)] += 2;
#pragma acc parallel loop copy(a[0 : n])
  for (unsigned i = UINT_MAX; i > UINT_MAX - n; i--) a[UINT_MAX - i] += 4;
#pragma acc parallel loop copy(a[0 : n])
  for (signed char c = -100; c < 100; c++) a[c + 100] += 8;
#pragma acc parallel loop copy(a[0 : n])
  for (int* p = a; p < a + n; p++) *p += 16;
  CHECK_EACH("2.9 types of loop variable", n, a[i], 23 + 8 * (i < 200));
  int* ring = filled(256, 0);
  const uint8_t head = opaque(250), tail = opaque(4);
#pragma acc parallel loop copy(ring[0 : 256])
  for (uint8_t slot = head; slot != tail; slot++) ring[slot] += 1;
#pragma acc kernels loop copy(ring[0 : 256])
  for (uint8_t slot = tail; head != slot; slot -= 2) ring[slot] += 2;
  CHECK_EACH("2.9 a narrow variable that wraps around", 256, ring[i],
             (i >= 250 || i < 4) + 2 * (i % 2 == 0 && (i > 250 || i <= 4)));
}

static void levels(int n) {
  int* a = filled(n, 0);
#pragma acc data copy(a[0 : n])
  {
#pragma acc parallel loop gang
    for (int i = 0; i < n; i++) a[i] += 1;
#pragma acc parallel loop worker num_gangs(1) num_workers(3)
    for (int i = 0; i < n; i++) a[i] += 2;
#pragma acc parallel loop vector num_gangs(1)
    for (int i = 0; i < n; i++) a[i] += 4;
#pragma acc parallel loop gang worker
    for (int i = 0; i < n; i++) a[i] += 8;
#pragma acc parallel loop worker vector num_gangs(1)
    for (int i = 0; i < n; i++) a[i] += 16;
#pragma acc kernels loop independent gang(num : 3) worker(num : 2) vector(length : 32)
    for (int i = 0; i < n; i++) a[i] += 32;
#pragma acc parallel loop gang(32) vector(64)
    for (int i = 0; i < n; i++) a[i] += 64;
#pragma acc parallel loop device_type(nvidia) gang vector device_type(*) gang
    for (int i = 0; i < n; i++) a[i] += 128;
  }
  CHECK_EACH("2.9.2 to 2.9.4, 2.9.9 levels", n, a[i], 255);
}

static void static_schedules(int n, int chunk) {
  int *a = filled(n, 0), *b = filled(n, 0);
#pragma acc parallel num_gangs(5) copy(a[0 : n], b[0 : n])
  {
#pragma acc loop gang(static : chunk)
    for (int i = 0; i < n; i++) a[i] += i;
#pragma acc loop gang(static : chunk)
    for (int i = 0; i < n; i++) a[i] *= 2;
#pragma acc loop gang(static : *)
    for (int i = 0; i < n; i++) b[i] += i;
#pragma acc loop gang(static : *)
    for (int i = 0; i < n; i++) b[i] *= 3;
  }
  CHECK_EACH("2.9.2 gang(static:n) repeats its assignment", n, a[i], 2 * i);
  CHECK_EACH("2.9.2 gang(static:*) repeats its assignment", n, b[i], 3 * i);

  int gangs_seen = 0;
#pragma acc parallel num_gangs(5) copy(gangs_seen) copyout(a[0 : n])
  {
    int me;
#pragma acc atomic capture
    me = gangs_seen++;
#pragma acc loop gang(static : chunk)
    for (int i = 0; i < n; i++) a[i] = me;
  }
  CHECK_EACH("2.9.2 chunks go round the gangs", n, a[i] == a[0], i / chunk % 5 == 0);
}

static void nests(int p, int q, int r) {
  const int n = p * q * r;
  int* a = filled(n, 0);
#pragma acc parallel loop gang(dim : 3) num_gangs(2, 3, 2) copy(a[0 : n])
  for (int i = 0; i < p; i++)
#pragma acc loop gang(dim : 2)
    for (int j = 0; j < q; j++)
#pragma acc loop gang(dim : 1) vector
      for (int k = 0; k < r; k++) a[(i * q + j) * r + k] += 1;
  CHECK_EACH("2.9.2 gang(dim:)", n, a[i], 1);

#pragma acc parallel loop copy(a[0 : n])
  for (int i = 0; i < p; i++)
#pragma acc loop
    for (int j = 0; j < q; j++)
#pragma acc loop
      for (int k = 0; k < r; k++) a[(i * q + j) * r + k] += 1;
  CHECK_EACH("2.9 nested loops with no level", n, a[i], 2);

#pragma acc parallel loop collapse(3) copy(a[0 : n])
  for (int i = p; i > 0; i--)
    for (int j = 0; j < 2 * q; j += 2) {
      for (int k = -3; k < r - 3; k++) a[((i - 1) * q + j / 2) * r + k + 3] += 1;
    }
  CHECK_EACH("2.9.1 collapse", n, a[i], 3);

#pragma acc parallel loop collapse(force : 2) copy(a[0 : n])
  for (int i = 0; i < p; i++) {
    const int row = i * q * r;
    for (int j = 0; j < q * r; j++) a[row + j] += 1;
  }
#pragma acc parallel loop collapse(2) copy(a[0 : n])
  for (int i = 0; i < p; i++) {
    const int row = i * q * r;
    for (int j = 0; j < q * r; j++) a[row + j] += 1;
  }
  CHECK_EACH("2.9.1 collapse with code between the loops", n, a[i], 5);

  int* seen = filled(p, 0);
#pragma acc parallel loop collapse(force : 3) copy(seen[0 : p], a[0 : n + 1])
  for (int i = 0; i < p; i++) {
    seen[i] = 1;
    for (int j = 0; j < q; j++)
      for (int k = 0; k < r; k++)
        if (q == 0) a[n] = 1;
  }
  CHECK_EACH("2.9.1 code around a loop with no iterations", p, seen[i] + a[n], 1);

#pragma acc parallel loop tile(8, 3) gang vector copy(a[0 : n])
  for (int i = 0; i < p * q; i++)
    for (int k = 0; k < r; k++) a[i * r + k] += 1;
#pragma acc kernels loop independent tile(*, *, 2) copy(a[0 : n])
  for (int i = 0; i < p; i++)
    for (int j = 0; j < q; j++)
      for (int k = r - 1; k >= 0; k--) a[(i * q + j) * r + k] += 1;
#pragma acc parallel loop tile(7) gang worker vector copy(a[0 : n])
  for (int i = 0; i < n; i++) a[i] += 1;
  CHECK_EACH("2.9.8 tile", n, a[i], 8);
}

// The second loop does not follow memory, and the first does.
static void tiled_static_schedules(void) {
  static int a[12][32], b[12][32];
#pragma acc parallel num_gangs(2) copy(a, b)
  {
    int mine = 0;
#pragma acc atomic capture
    mine = ++b[0][31];
#pragma acc loop gang(static : *) tile(8, 8)
    for (int i = 0; i < 12; i++)
      for (int j = 0; j < 12; j++) a[i][j] = mine;
#pragma acc loop gang(static : *) tile(8, 8)
    for (int i = 0; i < 12; i++)
      for (int j = 0; j < 12; j++) b[j][i] = mine;
  }
  CHECK_EACH("2.9.2 tiled loops repeat their assignment", 144, b[i % 12][i / 12],
             a[i / 12][i % 12]);
}

#pragma acc routine seq
__attribute__((noinline, pure)) static int value_at(const int* place) { return *place; }

static void last_value_of_sparse_rows(int n) {
  int *starts = ramp(n + 1), *a = ramp(n), *b = filled(n, 0);
  int last = -1;
#pragma acc kernels loop independent gang copy(last, b[0 : n]) copyin(starts[0 : n + 1], a[0 : n])
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = starts[i + 1] - 1; k >= starts[i]; k--) sum += a[k];
    last = sum;
    b[i] = value_at(&last);
  }
  CHECK("2.9 a temporary ends with the last iteration's value", last, n - 1);
}

static void triangle(int n) {
  int* a = filled(n * n, 0);
#pragma acc parallel loop gang worker copy(a[0 : n * n])
  for (int i = 0; i < n; i++)
#pragma acc loop vector
    for (int j = i; j < n; j++) a[i * n + j] += 1;
  CHECK_EACH("2.9 inner bounds that depend on the outer loop", n * n, a[i], i % n >= i / n);
}

static void in_order(int n) {
  int* a = filled(n, 1);
#pragma acc parallel loop seq num_gangs(1) copy(a[0 : n])
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
  CHECK_EACH("2.9.5 seq", n, a[i], i + 1);
#pragma acc parallel loop auto num_gangs(1) copy(a[0 : n])
  for (int i = 1; i < n; i++) a[i] = a[i - 1] + 2;
  CHECK_EACH("2.9.7 auto with a dependence", n, a[i], 2 * i + 1);
#pragma acc kernels loop copy(a[0 : n])
  for (int i = 1; i < n; i++) a[i] = a[i - 1] + 3;
  CHECK_EACH("2.9.7 a loop in kernels is auto", n, a[i], 3 * i + 1);

  int* order = NEW(int, n);
  for (int i = 0; i < n; i++) order[i] = n - 1 - i;
#pragma acc kernels loop independent copyin(order[0 : n]) copyout(a[0 : n])
  for (int i = 0; i < n; i++) a[order[i]] = i;
  CHECK_EACH("2.9.6 independent", n, a[i], n - 1 - i);
}

static void early_exits(int n) {
  int* a = filled(n, 0);
#pragma acc parallel loop gang vector copyout(a[0 : n])
  for (int i = 0; i < n; i++) {
    int count = 0;
#pragma acc loop seq
    for (int j = 0; j < n; j++) {
      if (j == i % 11) break;
      if (j % 2) continue;
      count++;
    }
#pragma acc loop seq
    for (int j = 1; j < n; j *= 2) {
      if (j > i % 5) goto done;
      count += 100;
    }
    count = -1;
  done:
    a[i] = count;
  }
  const int doublings[5] = {0, 1, 2, 2, 3};
  CHECK_EACH("2.9.5 break, continue and goto", n, a[i], (i % 11 + 1) / 2 + 100 * doublings[i % 5]);
}

static void cache(int n) {
  int *a = ramp(n + 2), *b = filled(n, 0);
#pragma acc parallel loop copyin(a[0 : n + 2]) copy(b[0 : n])
  for (int i = 0; i < n; i++) {
#pragma acc cache(readonly : a[i : 3])
#pragma acc cache(b[i])
    b[i] += a[i] + a[i + 1] + a[i + 2];
  }
  CHECK_EACH("2.10 cache", n, b[i], 3 * i + 3);
}

static void body_that_never_returns(int none) {
  int after = 0;
#pragma acc parallel num_gangs(1) copy(after)
  {
#pragma acc loop
    for (int i = 0; i < none; i++) abort();
    after = 1;
  }
  CHECK("2.9 after a loop whose body never returns", after, 1);
}

int main(void) {
  const int trips[] = {0, 1, 2, 33, 1031};
  for (int t = 0; t < 5; t++) {
    const int n = opaque(trips[t]);
    bounds_and_steps(n, opaque(3));
    loose_forms(n, opaque(20));
    levels(n);
    static_schedules(n, opaque(3));
    in_order(n);
    cache(n);
  }
  variable_types(opaque(301));
  nests(opaque(5), opaque(7), opaque(37));
  nests(opaque(1), opaque(1), opaque(1));
  nests(opaque(3), opaque(0), opaque(4));
  tiled_static_schedules();
  last_value_of_sparse_rows(opaque(1031));
  triangle(opaque(45));
  early_exits(opaque(131));
  body_that_never_returns(opaque(0));
  return failures != 0;
}
