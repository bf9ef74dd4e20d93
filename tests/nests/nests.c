// Nests for the CPU's and the GPU's mapping. They name no data, since their arrays are present.
// Sums with a `/ 3` in them round, so they come out right only in their own order.

#include "nests.h"

#include <math.h>
#include <stddef.h>

#define NEST(name) static void name(int m, int n, int p, double* a, double* b, double* c)
#define A(i, k) a[(i) * p + (k)]
#define B(k, j) b[(k) * n + (j)]
#define C(i, j) c[(i) * n + (j)]
#define FOR(i, first, end) for (int i = first; i < (end); i++)
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

// clang-format off
NEST(product) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    double sum = 0.1;
    FOR(k, 0, p) sum += A(i, k) * B(k, j);
    C(i, j) = sum - 2 * C(i, j);
  }
}

NEST(product_in_memory) {
#pragma acc parallel loop
  FOR(i, 0, m) FOR(j, 0, n) {
    C(i, j) /= 3;
    FOR(k, 0, p) C(i, j) += A(i, k) * B(k, j);
  }
}

NEST(product_by_rows) {
#pragma acc parallel loop gang
  FOR(i, 0, m) {
#pragma acc loop vector
    FOR(j, 0, n) C(i, j) /= 3;
    FOR(k, 0, p) {
#pragma acc loop vector
      FOR(j, 0, n) C(i, j) += A(i, k) * B(k, j);
    }
  }
}

NEST(product_of_transposes) {
#pragma acc parallel loop collapse(2)
  FOR(j, 0, n) FOR(i, 0, m) FOR(k, 0, p) C(i, j) += a[k * m + i] * b[j * p + k];
}

NEST(product_backwards) {
#pragma acc parallel loop collapse(2)
  for (int i = m - 1; i >= 0; i--) for (int j = n - 1; j >= 0; j--) {
    double sum = 0.1;
    for (int k = p - 1; k >= 0; k--) sum += A(i, k) * B(k, j);
    C(i, j) = sum;
  }
}

NEST(product_unsigned) {
#pragma acc parallel loop
  for (unsigned i = 0; i < (unsigned)m; i++) for (size_t j = i; j < (size_t)n; j++) {
    double sum = 0.1;
    for (unsigned k = 0; k < (unsigned)p; k++) sum += a[i * p + k] * b[k * (size_t)n + j];
    c[i * (size_t)n + j] = sum;
  }
}

// The check for overlap fails, since the rows of the two halves alternate.
NEST(product_of_interleaved_rows) {
  double* odd = c + n;
  const int steps = MIN(n, p);
#pragma acc parallel loop
  FOR(i, 0, m / 2) FOR(j, 0, n) FOR(k, 0, steps) C(2 * i, j) += odd[2 * i * n + k] * B(k, j);
}

// Here the inner loop is not independent, which only the check can tell.
NEST(product_in_place) {
  const double* same = c;
  const int steps = MIN(MIN(n, p), 20);
#pragma acc parallel loop
  FOR(i, 0, m) FOR(j, 0, n) FOR(k, 0, steps) C(i, j) += same[i * n + k] * B(k, j) / 64;
}

NEST(least_sums) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) FOR(k, 0, p) {
    const double through = A(i, k) + B(k, j);
    if (through < C(i, j)) C(i, j) = through;
  }
}

NEST(rare_updates) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) FOR(k, 0, p) {
    if (A(i, k) * B(k, j) > 0.8) C(i, j) += A(i, k) / 3;
  }
}

NEST(two_sums) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    float sum = 0.1f;
    int count = 0;
    FOR(k, 0, p) {
      sum += (float)(A(i, k) * B(k, j));
      count += A(i, k) > B(k, j);
    }
    C(i, j) = count != 0 ? sum + p / count : sum;
  }
}

NEST(lower_result) {
#pragma acc parallel loop gang
  FOR(i, 0, MIN(m, n)) {
#pragma acc loop vector
    FOR(j, 0, i + 1) FOR(k, 0, p) C(i, j) += A(i, k) * a[j * p + k];
  }
}

NEST(upper_result) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    if (j < i) {
      C(i, j) *= 2;
    } else {
      double sum = 0.1;
      FOR(k, 0, p) sum += A(i, k) * B(k, j);
      C(i, j) = sum;
    }
  }
}

NEST(triangular_left) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    double sum = 0.1;
    FOR(k, i, p) sum += A(i, k) * B(k, j);
    C(i, j) = sum;
  }
}

NEST(triangular_right) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, MIN(n, p)) FOR(k, 0, j + 1) C(i, j) += A(i, k) * B(k, j) / 3;
}

NEST(triangular_both) {
#pragma acc parallel loop
  FOR(i, 0, MIN(m, p)) FOR(j, 0, n) {
    double sum = 0.1;
    for (int k = i; k >= j; k--) sum += A(i, k) * B(k, j);
    C(i, j) = sum;
  }
}

NEST(solve) {
#pragma acc parallel loop
  FOR(j, 0, n) FOR(i, 0, MIN(m, p)) {
    FOR(k, 0, i) C(i, j) -= A(i, k) * C(k, j) / 64;
    C(i, j) /= 3;
  }
}

NEST(two_summed_indices) {
  const int inner = p / 9;
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    double sum = 0;
#pragma acc loop collapse(2) reduction(+ : sum)
    FOR(k, 0, 9) FOR(l, 0, inner) sum += A(i, l * 9 + k) * B(k * inner + l, j);
    C(i, j) = sum;
  }
}

NEST(batches) {
  const int rows = m / 3, steps = p / 3;
#pragma acc parallel loop
  FOR(batch, 0, 3) FOR(i, 0, rows) FOR(j, 0, n) FOR(k, 0, steps) {
    C(batch * rows + i, j) += A(batch * rows + i, k) * B(batch * steps + k, j) / 3;
  }
}

NEST(sum_of_product) {
  double total = 0, most = -1000;
#pragma acc parallel loop reduction(+ : total) reduction(max : most)
  FOR(i, 0, m) {
#pragma acc loop
    FOR(j, 0, n) {
      double sum = 0;
      FOR(k, 0, p) sum += A(i, k) * B(k, j);
      C(i, j) = sum;
      total += sum;
      most = fmax(most, sum + j);
    }
  }
#pragma acc serial
  if (m * n > 0) c[0] = total + most;
}

NEST(matrix_by_vector) {
  if (n == 0) return;
#pragma acc parallel loop
  FOR(i, 0, m) {
    double sum = 0.1;
    FOR(k, 0, p) sum += A(i, k) * b[k];
    c[i] = sum;
  }
}

NEST(vector_by_matrix) {
  if (m == 0) return;
#pragma acc parallel loop
  FOR(j, 0, n) FOR(k, 0, p) c[j] += a[k] * B(k, j) / 3;
}

NEST(clipped_window) {
  const int rows = MIN(m, p);
#pragma acc parallel loop collapse(2)
  FOR(i, 0, rows) FOR(j, 0, n) {
    double sum = 0.1;
    const int first = MAX(j - rows / 8, 0), end = MIN(j + rows / 8, n);
    FOR(k, first, end) sum += B(i, k) * a[k - j + rows / 8];
    C(i, j) = sum;
  }
}

NEST(guarded_window) {
  const int rows = MIN(m, p), reach = MIN(rows / 2, 3);
#pragma acc parallel loop collapse(2)
  FOR(i, 0, rows) FOR(j, 0, n) {
    double sum = 0.1;
    FOR(y, -reach, reach) FOR(x, -reach, reach) {
      if (i + y >= 0 && i + y < rows && j + x >= 0 && j + x < n) sum += B(i + y, j + x) * A(y + reach, x + reach);
    }
    C(i, j) = sum;
  }
}

NEST(escape_time) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    double x = 0, y = 0;
    int steps = 0;
    while (steps < 30) {
      const double next = x * x - y * y + C(i, j);
      y = 2 * x * y + (double)j / n;
      x = next;
      if (x > 2) break;
      if (y * y > 4) {
        steps += 100;
        break;
      }
      steps++;
    }
    C(i, j) = steps + x;
  }
}

NEST(private_vectors) {
  const int count = m * p / 3 > 500 ? 500 : m * p / 3, results = MIN(count, m * n / 3);
#pragma acc parallel loop
  FOR(i, 0, results) {
    double force[3] = {0, 0, 0};
    FOR(j, 0, count) {
      double d[3], r = 0;
      FOR(x, 0, 3) d[x] = a[3 * i + x] - a[3 * j + x], r += d[x] * d[x];
      if (r == 0 || r > 2) continue;
      FOR(x, 0, 3) force[x] += d[x] / sqrt(r);
    }
    FOR(x, 0, 3) c[3 * i + x] = force[x];
  }
}

NEST(branches) {
  if (p == 0) return;
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    const int choice = (int)(C(i, j) * 4);
    switch (choice) {
      case 0: C(i, j) = j > 0 ? B(0, j - 1) : A(i, 0); break;
      case 1:
      case -2: C(i, j) = B(p - 1, n - 1 - j); break;
      case 3: continue;
      default: C(i, j) = 100 / choice;
    }
  }
}

// Nothing reads `signs`, so its branches go and leave blocks that nothing reaches.
NEST(dead_branches) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    int signs[3];
#pragma acc loop seq
    FOR(k, 0, p - 2) {
#pragma acc loop seq
      for (signed char step = 1; step <= 5; step++) {
        FOR(d, 0, 3) signs[d] = A(i, k + d) > 0 ? A(i, k) < 0.5 : A(0, k + d) < 0.5;
        C(i, j) += B(k, j) / step;
      }
    }
  }
}

NEST(upwind) {
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(k, 1, p - 1) {
    int donor = k - 1, row = 0;
    if (A(i, k) > A(i, 0)) { donor = k + 1; row = i; }
    if (k < n) C(i, k) = A(i, donor) - 2 * A(row, k);
  }
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(k, 2, p - 2) {
    int far, near, next;
    if (A(i, k) > A(i, 0)) { far = k + 2; near = k + 1; next = k; }
    else { far = k - 2; near = k - 1; next = k + 1; }
    if (k < n) C(i, k) += A(i, far) - 2 * A(i, near) + 4 * A(i, next);
  }
}

NEST(remainders) {
  if (p == 0) return;
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    C(i, j) = B(0, (j + 1) % n) + B((i + p - 1) % p, j) + (j - 9) % p + 99 * (j % -p) + (unsigned)(j - 2) % m;
  }
}

NEST(reductions) {
  double sum = 0, least = 9;
  int odd = 0, all = 1;
  long count = 0, steps = 0;
#pragma acc parallel loop reduction(+ : sum, count, steps) reduction(min : least) reduction(^ : odd) reduction(&& : all)
  FOR(i, 1, m * p) {
    sum += a[i] * a[i - 1];
    if (a[i] + i < least) least = a[i] + i;
    if (a[i] > 0) count++;
    steps += n;
    odd ^= i * (int)(a[i] * 16);
    all = all && (a[i] > -1 || i < 1000);
  }
#pragma acc serial
  if (m * n > 0) c[0] = sum + least + odd + count + steps + 1e6 * all;
}

// The two loops have to be shared out alike.
NEST(two_gang_loops) {
#pragma acc parallel
  {
#pragma acc loop gang
    FOR(i, 0, m * n) c[i] += i;
#pragma acc loop gang
    FOR(i, 0, m * n) FOR(k, 0, MIN(p, 9)) c[i] = c[i] / 3 + a[k];
  }
}

NEST(histogram) {
  const int bins = m * n;
  if (bins == 0) return;
#pragma acc parallel loop
  FOR(i, 0, m * p) {
    const int bin = (int)((i * 7919L) % bins);
#pragma acc atomic update
    c[bin] += a[i];
#pragma acc atomic update
    c[bin / 100] -= 2;
  }
}

// An iteration sees its own update.
NEST(atomic_then_read) {
  const double* same = c;
#pragma acc parallel loop
  FOR(i, 0, MIN(m * n, m * p)) {
#pragma acc atomic update
    c[i] += 1;
    a[i] = same[i];
  }
}

// The halves of the arrays' doubles are floats with few digits.
NEST(product_of_floats) {
  const float *x = (float*)a, *y = (float*)b;
  float* z = (float*)c;
#pragma acc parallel loop collapse(2)
  FOR(i, 0, m) FOR(j, 0, n) {
    float sum = 0.1f;
    FOR(k, 0, p) sum += x[i * p + k + m * p] * y[k * n + j + p * n];
    z[i * n + j] = sum;
  }
}

NEST(product_with_lanes_on_the_sum) {
#pragma acc parallel loop gang
  FOR(i, 0, m) {
#pragma acc loop worker
    FOR(j, 0, MIN(i + 1, n)) {
      double sum = 0;
#pragma acc loop vector reduction(+ : sum)
      FOR(k, 0, p) sum += A(i, k) * b[j * p + k];
      C(i, j) = sum;
    }
  }
}

NEST(column_sums) {
  double all = 0;
#pragma acc parallel loop gang reduction(+ : all)
  FOR(j, 0, m > 0 ? n : 0) {
    double sum = C(0, j), most = -1;
#pragma acc loop vector reduction(+ : sum) reduction(max : most)
    FOR(k, j % 3, p) sum += B(k, j), most = fmax(most, B(k, j));
    C(0, j) = sum * most;
    all += sum;
  }
#pragma acc serial
  if (m > 1 && n > 0) C(1, 0) = all;
}

NEST(some_column_sums) {
  if (m == 0) return;
#pragma acc parallel loop
  FOR(j, 0, n) {
    if (j < 3) continue;
    double sum = 0;
#pragma acc loop reduction(+ : sum)
    FOR(k, 0, p) sum += B(k, j) * A(0, k);
    C(0, j) += sum;
  }
}

NEST(long_rows) {
  const int rows = MIN(m, 3), length = MIN(m, p) / 3 * n;
#pragma acc parallel loop gang
  FOR(i, 0, rows) {
    double sum = 0;
#pragma acc loop vector reduction(+ : sum)
    FOR(j, 0, length) sum += b[i * length + j];
#pragma acc loop vector
    FOR(j, 0, length) c[i * length + j] += sum * b[i * length + j];
  }
}

NEST(lanes_across_rows) {
#pragma acc parallel loop gang
  FOR(j, 1, n) {
#pragma acc loop vector
    FOR(i, 1, MIN(m, p)) C(i, j) += (B(i - 1, j) + B(i, j - 1)) / 3;
  }
}

NEST(streams) {
  const int count = MIN(m, p) * n;
  const float* x = (float*)b;
  float* y = (float*)c;
#pragma acc parallel loop
  FOR(i, 0, count) c[i] += b[i] / 3;
#pragma acc parallel loop
  FOR(i, 0, 2 * count - 1) y[i] = x[i] * 2;
}

NEST(array_reductions) {
  const int bins = MIN(m * n, 300);
  if (bins < 40) return;
#pragma acc parallel loop reduction(+ : c[0 : 40])
  FOR(i, 0, m * p) c[(int)(a[i] * 16) + 16] -= a[i] * 2;
#pragma acc parallel reduction(max : c[1 : bins - 1])
#pragma acc loop gang vector
  FOR(i, 0, p * n) c[1 + i % (bins - 1)] = fmax(c[1 + i % (bins - 1)], b[i] * i);
}

static void smooth(int rows, int n, const double* from, double* to) {
#pragma acc parallel loop collapse(2)
  FOR(i, 1, rows - 1) FOR(j, 1, n - 1) {
    to[i * n + j] = (from[(i - 1) * n + j] + from[(i + 1) * n + j] + from[i * n + j - 1]) / 3;
  }
}

NEST(time_loop_with_swap) {
  FOR(t, 0, 70) {
    smooth(MIN(m, p), n, b, c);
    double* other = b;
    b = c;
    c = other;
  }
}

typedef struct {
  int count;
  double *from, *to;
} Grids;

// The kernel reads the pointers, which the host then swaps.
NEST(time_loop_over_a_struct) {
  Grids grids = {MIN(m, p) * n, b, c};
  FOR(t, 0, 9) {
#pragma acc parallel loop
    FOR(i, 1, grids.count - 1) grids.to[i] = (grids.from[i - 1] + grids.from[i + 1]) / 3;
    grids = (Grids){grids.count - 1, grids.to, grids.from};
  }
}

NEST(time_loop_with_wrapped_edges) {
  const int rows = MIN(m, p);
  if (rows < 3) return;
  FOR(t, 0, 12) {
    smooth(rows, n, b, c);
#pragma acc parallel loop
    FOR(j, 0, n) C(0, j) = C(rows - 2, j), C(rows - 1, j) = C(1, j);
#pragma acc parallel loop
    FOR(i, 0, rows) FOR(j, 0, n) B(i, j) = C(i, j);
  }
}

NEST(time_loop_that_the_host_watches) {
  const int count = MIN(m, p) * n;
  if (count < 9) return;
  FOR(t, 0, 20) {
    double change = 0;
#pragma acc parallel loop reduction(max : change)
    FOR(i, 2, count - 2) {
      c[i] = (b[i - 2] + b[i + 2]) / 3;
      change = fmax(change, fabs(c[i] - b[i]));
    }
#pragma acc parallel loop
    for (int i = count - 1; i >= 0; i--) b[i] = c[i];
    if (t % 7 == 0) b[count / 2] += c[count / 3];
    if (t % 3 == 0) a[0] += change;
  }
}

NEST(time_loop_in_a_region) {
  const int count = MIN(m, p) * n;
#pragma acc kernels
  FOR(t, 0, 20) {
    FOR(i, 1, count - 1) c[i] = (b[i - 1] + b[i + 1]) / 3;
    FOR(i, 1, count - 1) b[i] = (c[i - 1] + c[i + 1]) / 3 + t;
  }
}

#define ENTRY(name) {#name, name}
#ifdef PLAIN
const Nest kPlainNests[] = {
#else
const Nest kNests[] = {
#endif
    ENTRY(product),
    ENTRY(product_in_memory),
    ENTRY(product_by_rows),
    ENTRY(product_of_transposes),
    ENTRY(product_backwards),
    ENTRY(product_unsigned),
    ENTRY(product_of_interleaved_rows),
    ENTRY(product_in_place),
    ENTRY(least_sums),
    ENTRY(rare_updates),
    ENTRY(two_sums),
    ENTRY(lower_result),
    ENTRY(upper_result),
    ENTRY(triangular_left),
    ENTRY(triangular_right),
    ENTRY(triangular_both),
    ENTRY(solve),
    ENTRY(two_summed_indices),
    ENTRY(batches),
    ENTRY(sum_of_product),
    ENTRY(matrix_by_vector),
    ENTRY(vector_by_matrix),
    ENTRY(clipped_window),
    ENTRY(guarded_window),
    ENTRY(escape_time),
    ENTRY(private_vectors),
    ENTRY(branches),
    ENTRY(dead_branches),
    ENTRY(upwind),
    ENTRY(remainders),
    ENTRY(reductions),
    ENTRY(two_gang_loops),
    ENTRY(histogram),
    ENTRY(atomic_then_read),
    ENTRY(product_of_floats),
    ENTRY(product_with_lanes_on_the_sum),
    ENTRY(column_sums),
    ENTRY(some_column_sums),
    ENTRY(long_rows),
    ENTRY(lanes_across_rows),
    ENTRY(streams),
    ENTRY(array_reductions),
    ENTRY(time_loop_with_swap),
    ENTRY(time_loop_over_a_struct),
    ENTRY(time_loop_with_wrapped_edges),
    ENTRY(time_loop_that_the_host_watches),
    ENTRY(time_loop_in_a_region),
    {NULL, NULL}};
