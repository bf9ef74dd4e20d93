// Affine nests as people write them in C, and some that only look affine.

#include <math.h>
#include <stddef.h>

#include "nests.h"

NEST(variable_length_arrays) {
  if (m == 0) return;
  double (*x)[m] = (double (*)[m])a, (*y)[m] = (double (*)[m])b;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) x[i][j] = 2 * y[i][j] + c[j];
}

NEST(flat_indices) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] += b[j * n + i] * c[i];
}

// Rows that run into the next one are not independent.
NEST(rows_that_overlap) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m + 2; j++) a[i * m + j] = a[i * m + j] * 0.5 + b[j] + i;
}

NEST(unsigned_counters) {
  for (size_t i = 0; i < (size_t)n; ++i)
    for (unsigned j = 0; j < (unsigned)m; ++j) a[i * m + j] = b[i] - c[j];
}

NEST(counter_that_wraps) {
  unsigned char at = 250;
  for (int i = 0; i < 8 * n && n > 8; i++) a[at++] += b[i];
}

NEST(moving_pointers) {
  const double* from = b;
  for (double *to = a, *end = a + n * m; to != end; ++to) *to = *from++ * 3;
}

NEST(triangle) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) a[i * n + j] = b[j * n + i] + c[i - j];
}

NEST(strides_and_negative_indices) {
  for (int i = n - 1; i >= -3; i -= 2)
    for (int j = -m; j < m; j += 3) a[i * 2 * m + j] = b[-i] + c[2 * j + 1];
}

NEST(conditions_on_indices) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (i == 0 || j == m - 1)
        a[i * m + j] = 0;
      else if (i > j && i % 3 == 1)
        a[i * m + j] = b[(i - 1) * m + j + 1];
    }
}

// isl must not take the union of {0, 1} and {0, 3} to hold 4.
NEST(short_strides_that_meet) {
  double (*rows)[8] = (double (*)[8])a;
  for (int i = 0; i < n * m / 2; i++)
    for (int j = 0; j < 2; j++) rows[i][j] = 1, rows[i][3 * j] = 2;
}

NEST(short_conditions_that_meet) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if ((j <= 31 && j % 20 <= 10) || j <= 11) a[i * m + j] += 1;
      b[i * m + j] += 1;
    }
}

NEST(conditions_on_data) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (b[i * m + j] > 1) a[i * m + j] = c[j] > 1 ? c[j] : -c[j];
}

NEST(private_scalars) {
  double t, u;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      t = b[i * m + j] + 1;
      u = t * t;
      a[i * m + j] = u - t;
    }
}

NEST(scalars_used_afterwards) {
  double last = -1;
  int i, j = -1;
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++) {
      last = b[i * m + j] * 3;
      a[i * m + j] = last;
    }
  c[0] = last;
  c[1] = i;
  c[2] = j;
}

NEST(scalar_carried_between_rows) {
  double carry = 1;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) a[i * m + j] = b[j] * carry;
    carry = carry * 0.5 + c[i];
  }
  c[-1] = carry;
}

NEST(sum_keeps_its_order) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) sum += a[i * m + j] * b[j];
  c[0] = sum;
}

NEST(private_array) {
  for (int i = 0; i < n; i++) {
    double row[4];
    for (int k = 0; k < 4; k++) row[k] = b[i + k] * k;
    for (int j = 0; j < m; j++) a[i * m + j] = row[0] + row[1] * j + row[3];
  }
}

NEST(exact_math) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = sqrt(fabs(b[j] - c[i])) + floor(b[i] * 9);
}

NEST(library_math) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = exp(b[j]) + pow(c[i], 1.5) + sin(b[i]);
}

struct Point {
  double x, y;
};

NEST(members) {
  struct Point* points = (struct Point*)a;
  for (int i = 0; i < n * m; i++) points[i].y = points[i].x * b[i];
}

static short table[140][110];
static double weight = 3;

NEST(static_data_and_narrow_types) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) table[i][j] = (short)(i * 1000 - j);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = (float)(table[i][j] * weight);
}

static short* cells[140][110];

NEST(addresses_of_static_data) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) cells[i][j] = &table[i][m - 1 - j];
  __asm__ volatile("" : : : "memory");
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = cells[i][j] - table[0] + (cells[i][j] == table[i]);
}

static _Thread_local short own[140 * 110];

NEST(addresses_of_thread_local_data) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) cells[i][j] = own + i * m + j;
  __asm__ volatile("" : : : "memory");
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = cells[i][m - 1 - j] - own;
  for (int i = 0; i < n; i++)
    if (m > 0) b[i] = cells[i][0] - own;
}

// The factor is an element that the nest may write.
NEST(load_that_may_not_be_hoisted) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = a[i * m + j] * b[0] + 0.25;
}

// The second array may not be touched where the loops do not touch it.
NEST(null_array_that_is_not_used) {
  const double* volatile hidden = m > 1000 ? b : NULL;
  const double* unused = hidden;
  for (int i = 0; i < n; i++) {
    a[i] = c[i] + 1;
    for (int j = 1000; j < m; j++) a[i] += unused[j] * unused[0];
  }
}

NEST(indirect_store) {
  for (int i = 0; i < n; i++) a[(int)(b[i] * 7) % (m + 1)] += c[i];
}

NEST(early_exit) {
  for (int i = 0; i < n; i++) {
    if (b[i] > 1.45) break;
    for (int j = 0; j < m; j++) a[i * m + j] = c[j];
  }
}

void LIST_NESTS(void) {
  ADD(variable_length_arrays, kParallel | kMayAlias);
  ADD(flat_indices, kParallel | kMayAlias);
  ADD(rows_that_overlap, kMayAlias);
  ADD(unsigned_counters, kParallel | kMayAlias);
  ADD(counter_that_wraps, 0);
  ADD(moving_pointers, kParallel | kMayAlias);
  ADD(triangle, kParallel | kMayAlias);
  ADD(strides_and_negative_indices, kMayAlias);
  ADD(conditions_on_indices, kMayAlias);
  ADD(short_strides_that_meet, 0);
  ADD(short_conditions_that_meet, kParallelOnGpu | kMayAlias);
  ADD(conditions_on_data, kParallel | kMayAlias);
  ADD(private_scalars, kParallel | kMayAlias);
  ADD(scalars_used_afterwards, kParallel | kMayAlias);
  ADD(scalar_carried_between_rows, kParallel | kMayAlias);
  ADD(sum_keeps_its_order, kMayAlias);
  ADD(private_array, kMayAlias);
  ADD(exact_math, kParallel | kMayAlias);
  ADD(library_math, kParallel | kCallsMath);
  ADD(members, kParallel | kMayAlias);
  ADD(static_data_and_narrow_types, kParallel);
  ADD(addresses_of_static_data, kParallel);
  ADD(addresses_of_thread_local_data, kParallel);
  ADD(load_that_may_not_be_hoisted, kParallel | kMayAlias);
  ADD(null_array_that_is_not_used, kParallelOnGpu);
  ADD(indirect_store, 0);
  ADD(early_exit, kMayAlias);
}
