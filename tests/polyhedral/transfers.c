// What a region of plain loops moves to a device and back, and how it lives beside OpenACC.
// The checks read through volatile counters, which keeps their own loops as they are.

#include <sys/mman.h>

#include "watch.h"

#define NOINLINE __attribute__((noinline)) static
#define EACH(i, n) for (volatile int i = 0; i < (n); i++)

enum { kRoom = 1 << 15 };
static volatile int length = 10007, side = 101;
static double x[kRoom], y[kRoom];

static void reset(void) {
  EACH(i, kRoom) x[i] = i, y[i] = -1;
  forget();
}

static int was_downloaded(const double* element) {
  EACH(i, seen.downloads) {
    if (seen.download_begin[i] < (const char*)(element + 1) &&
        seen.download_end[i] > (const char*)element) {
      return 1;
    }
  }
  return 0;
}

// Every element of y that came back has been written.
static int only_writes_came_back(void) {
  EACH(i, kRoom) if (was_downloaded(&x[i]) || (y[i] == -1 && was_downloaded(&y[i]))) return 0;
  return 1;
}

static long moved(long elements) { return separate() ? elements * (long)sizeof(double) : 0; }

NOINLINE void window(int first, int n, double factor, double* to, const double* from) {
  for (int i = first; i < first + n; i++) to[i] = factor * from[i + 5];
}

static void moves_the_accessed_part(int n) {
  reset();
  window(1000, n, 2, y, x);
  EXPECT(seen.launches == 1 && y[1000] == 2010 && y[999 + n] == 2 * (1004 + n));
  EXPECT(seen.uploaded == moved(n));
  EXPECT(seen.downloaded == moved(n) && only_writes_came_back());
}

NOINLINE void clip(int n, double* to, const double* from) {
  for (int i = 0; i < n; i++)
    if (from[i] > 50) to[i] = 50;
}

static void uploads_what_may_stay_unwritten(int n) {
  reset();
  clip(n, y, x);
  EXPECT(seen.launches == 1 && y[50] == -1 && y[51] == 50 && y[n] == -1);
  EXPECT(seen.uploaded == moved(2 * n) && seen.downloaded == moved(n));
}

NOINLINE void shift_marked(int n, const double* marks, double* to, const double* from) {
  for (int i = 0; i < n; i++)
    if (marks[i] > 0) to[i + 1] = from[i - 1];
}

// The conditions keep the loop inside arrays that have nothing on either side, or are not there.
static void touches_only_what_exists(void) {
  enum { kPage = 4096, kCount = 20 * kPage / sizeof(double), kBytes = kCount * sizeof(double) };
  char* pages = mmap(NULL, 2 * kBytes + 3 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  double *from = (double*)(pages + kPage), *to = (double*)(pages + 2 * kPage + kBytes);
  EXPECT(mprotect(from, kBytes, PROT_READ | PROT_WRITE) == 0);
  EXPECT(mprotect(to, kBytes, PROT_READ | PROT_WRITE) == 0);
  EACH(i, kCount) from[i] = i + 1;
  reset();
  x[kCount - 1] = 0;
  shift_marked(kCount + length - 10007, x, to, from);
  EXPECT(seen.launches == 1 && to[1] == 0 && to[2] == 1 && to[kCount - 1] == kCount - 2);
  EACH(i, kRoom) x[i] = 0;
  double* volatile absent = NULL;
  shift_marked(length, x, to, absent + 1);
  EXPECT(to[2] == 1);
}

// What lies beside an array may be the device's own memory, which a driver would not copy from.
static void passes_over_device_memory(int n) {
  enum { kBytes = 4 << 20 };
  char* block = acc_malloc(kBytes);
  reset();
  EACH(i, kRoom) x[i] = 0;
  shift_marked(n, x, y, (double*)(block + kBytes) - n / 2);
  EXPECT(seen.launches == 1 && y[1] == -1);
  acc_free(block);
}

NOINLINE void inside(int n, double* to, const double* from) {
  for (int i = 0; i < n; i++)
    if (i > 0 && i < n - 1) to[i] = from[i - 1] + from[i + 1];
}

static void knows_conditions_on_counters(int n) {
  reset();
  inside(n, y, x);
  EXPECT(seen.launches == 1 && y[0] == -1 && y[1] == 2 && y[n - 1] == -1);
  EXPECT(seen.uploaded == moved(n) && seen.downloaded == moved(n - 2));
}

NOINLINE void sum_areas(int n, double* table) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      table[i * n + j] +=
          table[(i - 1) * n + j] + table[i * n + j - 1] - table[(i - 1) * n + j - 1];
}

static void runs_a_table_in_a_wavefront(int n) {
  reset();
  sum_areas(n, y);
  EXPECT(seen.launches > 1 && y[n * n - 1] == -1 - (n - 1) * (n - 1));
}

NOINLINE void every_other(int n, double* to, const double* from) {
  for (int i = 0; i < n; i++) to[2 * i] = from[i];
}

NOINLINE void interior(int n, double* to, const double* from) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) to[i * n + j] = from[i * n + j];
}

NOINLINE void lower_triangle(int n, double* to, const double* from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) to[i * n + j] = from[j];
}

// Another thread may own the elements in between.
static void leaves_gaps_alone(int n) {
  reset();
  every_other(n * n, y, x);
  EXPECT(seen.launches > 0 && y[4] == 2 && y[3] == -1 && only_writes_came_back());
  reset();
  interior(n, y, x);
  EXPECT(seen.launches > 0 && y[n + 1] == n + 1 && y[2 * n] == -1 && only_writes_came_back());
  reset();
  lower_triangle(n, y, x);
  EXPECT(seen.launches > 0 && y[n + 1] == 1 && y[n + 2] == -1 && only_writes_came_back());
}

NOINLINE void relax(int steps, int n, double* a, double* b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1]) / 2;
    for (int i = 1; i < n - 1; i++) a[i] = b[i];
  }
}

static void moves_nothing_between_kernels(int n) {
  reset();
  relax(7, n, x, y);
  EXPECT(x[50] == 50 && y[50] == 50 && y[0] == -1);
  EXPECT(!separate() || (seen.launches > 1 && !seen.moved_between_kernels));
  EXPECT(seen.uploaded <= moved(2 * n) && seen.downloaded == moved(2 * (n - 2)));
}

static void leaves_mappings_alone(int n) {
  reset();
#pragma acc enter data copyin(x[0 : kRoom], y[0 : kRoom])
  x[5] = 1000;
  window(0, n, 1, y, x);
  EXPECT(seen.launches == 1 && y[0] == 1000);
#pragma acc exit data copyout(x[0 : kRoom], y[0 : kRoom])
  EXPECT(!separate() || (x[5] == 5 && y[0] == -1 && !acc_is_present(y, sizeof *y)));
}

NOINLINE void fill(int n, double* row, double value) {
  for (int j = 0; j < n; j++) row[j] = value + j;
}

// Inside a kernel, the function's loop is the gang's own work.
static void shares_a_function_with_a_kernel(int n) {
  reset();
  fill(n, x, 7);
  EXPECT(x[n - 1] == 6 + n);
  forget();
#pragma acc parallel loop copy(y[0 : n * n])
  for (int i = 0; i < n; i++) fill(n, y + i * n, 1000 * i);
  EXPECT(seen.launches == 1 && y[n * n - 1] == 1001 * (n - 1));
}

NOINLINE void has_a_construct_that_never_runs(int n) {
  for (int step = 0; step < 0; step++) {
#pragma acc parallel loop copy(y[0 : n])
    for (int i = 0; i < n; i++) y[i] = 1;
  }
  EXPECT(y[1] != 1);
}

int main(void) {
  start_watching();
  moves_the_accessed_part(length);
  uploads_what_may_stay_unwritten(length);
  touches_only_what_exists();
  passes_over_device_memory(length);
  knows_conditions_on_counters(length);
  runs_a_table_in_a_wavefront(side);
  leaves_gaps_alone(side);
  moves_nothing_between_kernels(length);
  leaves_mappings_alone(length);
  shares_a_function_with_a_kernel(side);
  reset();
  has_a_construct_that_never_runs(side);
  return failures != 0;
}
