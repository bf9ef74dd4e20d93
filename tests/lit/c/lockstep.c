// What the CPU makes of some nests, with AVX-512 and with no -march.
// RUN: hetc -fopenacc --offload-arch=cpu -O2 -march=x86-64-v4 -Minfo -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=WIDE < %t.ll
// RUN: hetc -fopenacc --offload-arch=cpu -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=ANY --implicit-check-not='fmuladd.v'

// CHECK: lockstep.c:[[@LINE+2]]: remark: {{.*}} 6 rows of 32 lanes run in lockstep, on packed operands
void product(int n, const double* a, const double* b, double* c) {
#pragma acc parallel loop present(a, b, c)
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

double erf(double);

// WIDE: call <8 x double> @_ZGVeN8v_erf(
// ANY-DAG: call <4 x double> @_ZGVdN4v_erf(
// ANY-DAG: call <8 x double> @_ZGVeN8v_erf(
// ANY-DAG: call i32 @hetc_cpu_level(
void map(int n, double* x) {
#pragma acc parallel loop present(x)
  for (int i = 0; i < n; i++) x[i] = erf(x[i]);
}

// WIDE-NOT: call {{.*}}masked.gather
void upwind(int n, const double* speed, const double* u, double* flux) {
#pragma acc parallel loop present(speed, u, flux)
  for (int i = 1; i < n; i++) flux[i] = speed[i] * u[speed[i] > 0 ? i - 1 : i];
#pragma acc parallel loop present(speed, u, flux)
  for (int i = 2; i < n; i++) {
    int far, near, next;
    if (speed[i] < 0) {
      far = i + 2, near = i + 1, next = i;
    } else {
      far = i - 2, near = i - 1, next = i + 1;
    }
    flux[i] = (u[near] - u[far]) * (u[next] - u[near]);
  }
}

// CHECK: lockstep.c:[[@LINE+2]]: remark: {{.*}} its accesses are far apart
void transpose(long n, const double* a, double* b) {
#pragma acc parallel loop collapse(2) present(a, b)
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) b[j * n + i] += a[i * n + j];
  }
}

// CHECK: lockstep.c:[[@LINE+3]]: remark: {{.*}} its accesses are far apart
double blocks(long n, const long* at, const double* a, const double* x) {
  double sum = 0;
#pragma acc parallel loop present(at, a, x) reduction(+ : sum)
  for (long j = 0; j < n; j++) {
    const long k = 3 * at[j];
    sum += a[9 * j] * x[k] + a[9 * j + 4] * x[k + 1];
  }
  return sum;
}

// CHECK: lockstep.c:[[@LINE+2]]: remark: on the CPU, each thread combines its atomic updates
void count(int n, const int* bin, int* counts) {
#pragma acc parallel loop present(bin, counts)
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    counts[bin[i]]++;
  }
}
