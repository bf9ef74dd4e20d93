// Faults for emu to find; see planted_test.sh.
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

enum { N = 100 };

struct Grid {
  int count;
  double* cells;
};

struct Tagged {
  char tag;
  unsigned flag : 1, rest : 7;
  double value;
};

static const int kSquares[] = {0, 1, 4, 9};
static const char* chosen;
static int Is(const char* name) { return strcmp(chosen, name) == 0; }

#pragma acc routine seq
static double Next(const double* values, int i) {
  return values[i + 1];  // @address_in_routine error: .* past the end .* 'a\[0 ?: ?n\]'
}

static void Addresses(double* a, double* b, int n) {
  if (Is("address_of_host")) {
#pragma acc parallel loop copyout(b[0 : n])
    for (int i = 0; i < n; ++i) {
      b[i] = a[i];  // @address_of_host error: the kernel reads 'a' in host memory
    }
  }
  if (Is("address_in_deviceptr")) {
#pragma acc parallel loop deviceptr(b)
    for (int i = 0; i < n; ++i) {
      b[i] = i;  // @address_in_deviceptr error: the kernel writes 'b' in host memory
    }
  }
  if (Is("address_past_end")) {
    // @address_past_end+1 note: 'a\[0 ?: ?n\]' is mapped here
#pragma acc data copy(a[0 : n])
#pragma acc parallel loop
    for (int i = 0; i <= n; ++i) {
      a[i] = i;  // @address_past_end error: the kernel writes 'a' past the end .* offset 800
    }
  }
  if (Is("address_before_start")) {
#pragma acc kernels copyin(a[50 : 50]) copy(b[0 : n])
    for (int i = 0; i < n; ++i) {
      b[i] = a[i];  // @address_before_start error: the kernel reads 'a' before the start
    }
  }
  if (Is("address_in_routine")) {
#pragma acc parallel loop copyin(a[0 : n]) copyout(b[0 : n])
    for (int i = 0; i < n; ++i) b[i] = Next(a, i);
  }
  if (Is("address_unattached")) {
    struct Grid grid = {n, a};
    // @address_unattached+1 note: 'grid' is mapped here, with that pointer at offset 8
#pragma acc enter data copyin(grid)
#pragma acc parallel loop present(grid)
    for (int i = 0; i < n; ++i) {
      grid.cells[i] = i;  // @address_unattached error: .*unattached pointer member, 'grid.cells'
    }
  }
}

static void Values(double* a, double* b, int n) {
  if (Is("unwritten")) {
#pragma acc parallel loop copyout(a[0 : n]) copyin(b[0 : n])
    for (int i = 0; i < n; ++i) {
      a[i] += b[i];  // @unwritten error: .*nothing wrote a value to 'a'
    }
  }
  if (Is("unwritten_copy")) {
#pragma acc data create(a[0 : n]) copy(b[0 : n])
    {
#pragma acc parallel loop
      for (int i = 0; i < n - 1; ++i) a[i] = i;
#pragma acc parallel loop
      for (int i = 0; i < n; ++i) b[i] = a[i];
#pragma acc parallel loop
      for (int i = 0; i < n; ++i) {
        b[i] *= 2;  // @unwritten_copy error: .*nothing wrote a value to 'b' .* offset 792
      }
    }
  }
  if (Is("stale")) {
#pragma acc data copyin(a[0 : n]) copyout(b[0 : n])
    {
      a[7] = -1;
#pragma acc parallel loop
      for (int i = 0; i < n; ++i) {
        b[i] = a[i];  // @stale error: the kernel reads a stale copy of 'a' .* offset 56
      }
    }
  }
}

static void Conflicts(double* a, double* b, int n) {
  double sum = 0;
  if (Is("no_reduction")) {
    // @no_reduction+1 note: this loop needs 'reduction'
#pragma acc parallel loop copyin(a[0 : n])
    for (int i = 0; i < n; ++i) {
      const double more = sum + a[i];  // @no_reduction error: .* conflict: one reads 'sum'
      sum = more;                      // @no_reduction note: the other iteration writes
    }
  }
  if (Is("no_reduction_of_copy")) {
#pragma acc parallel loop gang num_gangs(1) copyin(a[0 : n]) copy(sum)
    for (int i = 0; i < n; ++i) {
      sum += a[i];  // @no_reduction_of_copy error: .* conflict: one reads 'sum'
    }
  }
  if (Is("no_private")) {
    double pair[2];
#pragma acc parallel loop copy(a[0 : n])
    for (int i = 0; i < n; ++i) {
      pair[0] = a[i];  // @no_private error: .* conflict: one writes 'pair'
      pair[1] = -a[i];
      a[i] = pair[i % 2];  // @no_private note: the other iteration reads
    }
  }
  if (Is("no_private_in_gang")) {
    double row[2];
#pragma acc parallel loop gang copy(a[0 : n]) private(row)
    for (int i = 0; i < 10; ++i) {
      row[0] = row[1] = 0;
#pragma acc loop vector
      for (int j = 0; j < 10; ++j) {
        row[j % 2] = j;  // @no_private_in_gang error: .* conflict: one writes 'row'
        a[i * 10 + j] = row[(int)a[i * 10 + j] % 2];
      }
    }
  }
  if (Is("no_atomic")) {
#pragma acc parallel loop copyin(a[0 : n]) copy(b[0 : n])
    for (int i = 0; i < n; ++i) {
      b[(int)a[i] % 10] += 1;  // @no_atomic error: .* conflict: one reads 'b'
    }
  }
  if (Is("dependence")) {
#pragma acc parallel loop copy(a[0 : n], b[0 : n])
    for (int i = 1; i < n; ++i) {
      b[i] = a[i - 1];  // @dependence error: .* conflict: one reads 'a'
      a[i] = 0;         // @dependence note: the other iteration writes
    }
  }
}

static void LegalMemory(double* a, int n) {
  double* own = acc_malloc(n * sizeof(double));
#pragma acc parallel loop deviceptr(own)
  for (int i = 0; i < n; ++i) {
    double large[1000];
    double* heap = malloc(2 * sizeof(double));
    for (int j = 0; j <= i; ++j) large[j] = j;
    heap[i % 2] = large[i / 2];
    const char* text = i % 2 ? "odd" : "even";
    own[i] = heap[i % 2] + kSquares[i % 4] + text[i % 3];
    free(heap);
  }
#pragma acc parallel loop deviceptr(own) copyout(a[20 : 30])
  for (int i = 20; i < 50; ++i) a[i] = own[i] + 1;
  acc_free(own);
}

static void LegalValues(double* a, double* b, int n) {
  struct Tagged from[N];
  struct Tagged to[N];
#pragma acc data create(from, to, a[0 : n]) copy(b[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; ++i) {
      from[i].tag = '{';  // The byte that new memory holds.
      from[i].flag = 1;
      if (i % 2) a[i] = i;
    }
#pragma acc parallel loop
    for (int i = 0; i < n; ++i) to[i] = from[i];
#pragma acc parallel loop
    for (int i = 0; i < n; ++i) {
      const double maybe = a[i];
      double result = to[i].tag + to[i].flag;
      if (i % 2) result = maybe * 2;
      b[i] = result;
    }
    b[3] = 5;
#pragma acc update device(b[3 : 1])
#pragma acc parallel loop async
    for (int i = 0; i < n; ++i) b[i] += 1;
    b[4] = 6;
#pragma acc wait
  }
}

static void LegalLoops(double* a, int n) {
  int found = 0;
  double total = 0;
#pragma acc parallel copy(found, total) copyin(a[0 : n])
  {
    double part = 0;
#pragma acc loop gang
    for (int i = 0; i < n; ++i) {
      found = 1;
      part += a[i];
    }
#pragma acc atomic
    total += part;
  }
#pragma acc parallel loop gang copy(a[0 : n])
  for (int i = 0; i < 10; ++i) {
    double row[10];
    for (int step = 0; step < 2; ++step) {
#pragma acc loop vector
      for (int j = 0; j < 10; ++j) row[j] = a[i * 10 + j];
#pragma acc loop vector
      for (int j = 0; j < 10; ++j) a[i * 10 + j] = row[9 - j];
    }
  }
}

// For settings.cases.
static void Strides(void) {
  static float in[64 * 64];
  static float out[64 * 64];
#pragma acc parallel loop gang vector
  for (int i = 0; i < 64 * 64; ++i) out[i] = in[i * 67 % (64 * 64)];
}

int main(int argc, char** argv) {
  chosen = argv[1];
  double* a = malloc(2 * N * sizeof(double));
  double* b = malloc(2 * N * sizeof(double));
  for (int i = 0; i < 2 * N; ++i) a[i] = b[i] = i;
  const int n = N * (argc - 1);
  Addresses(a, b, n);
  Values(a, b, n);
  Conflicts(a, b, n);
  if (Is("strides")) Strides();
  if (Is("legal")) {
    LegalMemory(a, n);
    LegalValues(a, b, n);
    LegalLoops(a, n);
  }
}
