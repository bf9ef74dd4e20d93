// Each case is a fault that a report names, or a habit that must raise none. It is C and C++.
// A comment `// @NAME` marks the line that the report must give.

#include <math.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 20000 };

struct Particle {
  char kind;
  double at[3];
  int* owner;
};

static double* Ramp(int n) {
  double* a = (double*)malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = i;
  return a;
}

static void Absent(int n) {
  double* a = Ramp(n);
#pragma acc enter data copyin(a[0 : n / 2])       // @half
#pragma acc parallel loop present(a[n / 2 : 10])  // @absent
  for (int i = n / 2; i < n / 2 + 10; i++) a[i] = 0;
}

static void Partial(int n) {
  double* a = Ramp(n);
#pragma acc enter data copyin(a[0 : 10])       // @first
#pragma acc enter data create(a[20 : n - 30])  // @second
#pragma acc parallel loop present(a[0 : n])    // @partial
  for (int i = 0; i < n; i++) a[i] = 0;
}

// Its data is resident, it is asynchronous, and no clause of its own gives a size.
static void Shift(double* a, int n) {
#pragma acc parallel loop async(1)  // @shift
  for (int i = 0; i < n - 1; i++) a[i] = a[i + 1];
}

static void Dependence(int n) {
  double* a = Ramp(n);
#pragma acc data copy(a[0 : n])
  {
    Shift(a, n);
#pragma acc wait
  }
}

static void Stages(int n) {
  static struct Particle p[N];
  double* a = Ramp(n);
#pragma acc kernels copy(a[0 : n])  // @stages
  for (int t = 0; t < 3; t++) {
#pragma acc loop independent
    for (int i = 0; i < n; i++) a[i] += 1;
#pragma acc loop independent
    for (int i = 0; i < n - 1; i++) p[i].at[1] = p[i + 1].at[1] + a[i];
  }
}

static void OnDevice(int n) {
  float grid[4][5];
  double sum = 0;
#pragma acc parallel loop copyout(grid)  // @grid
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 5; j++)
      grid[i][j] = i == 2 && j == 3 && acc_on_device(acc_device_host) ? 2 : 1;
  }
#pragma acc parallel loop reduction(+ : sum)  // @sum
  for (int i = 0; i < n; i++) sum += acc_on_device(acc_device_host) ? 1 : 1.0000001;
}

static double scale = 2;
static double table[64];
#pragma acc declare copyin(scale, table)

#pragma acc routine seq
static double Scaled(int i) { return scale * table[i % 64]; }

static void Correct(int n) {
  double* a = Ramp(n);
  int* order = (int*)calloc(n, sizeof *order);
  double* own = (double*)acc_malloc(n * sizeof *own);
  float cancelled = 0, large = 0;
  int next = 0, gangs = 0, is_offloaded = 0;
#pragma acc data copy(a[0 : n])
  {
#pragma acc parallel loop reduction(+ : cancelled, large)
    for (int i = 0; i < 50 * n; i++) {
      cancelled += sinf(i * 6.2831853f / n);
      large += 0.1f;
    }
#pragma acc parallel loop copy(order[0 : n], next)
    for (int i = 0; i < n; i++) {
      int at;
#pragma acc atomic capture
      at = next++;
      order[at] = i;
    }
#pragma acc parallel reduction(+ : gangs)
    {
      gangs += 1;
#pragma acc loop gang
      for (int i = 0; i < 64; i++) table[i] = i;
    }
#pragma acc parallel loop deviceptr(own) async(2)
    for (int i = 0; i < n; i++) own[i] = Scaled(i);
#pragma acc parallel loop deviceptr(own) async(2)
    for (int i = 0; i < n; i++) a[i] += own[i];
#pragma acc serial copyout(is_offloaded) wait(2)
    {
      printf("once\n");
      is_offloaded = acc_on_device(acc_device_not_host);
    }
  }
  printf("%g %d %d\n", a[65], next, is_offloaded);
}

static void Repeats(int n) {
  double* a = Ramp(n);
  for (int t = 0; t < 5; t++) {
#pragma acc parallel loop copy(a[0 : n]) async(3)  // @repeats
    for (int i = 0; i < n; i++) a[i] = sqrt(a[i]);
#pragma acc wait
  }
}

static void Forks(int n) {
  Repeats(n);
  if (fork() == 0) return Repeats(n);
  wait(NULL);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(int);
  } cases[] = {{"absent", Absent},   {"partial", Partial},    {"dependence", Dependence},
               {"stages", Stages},   {"on_device", OnDevice}, {"correct", Correct},
               {"repeats", Repeats}, {"forks", Forks}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (strcmp(argv[1], cases[i].name) == 0) cases[i].run(N);
  }
  return 0;
}
