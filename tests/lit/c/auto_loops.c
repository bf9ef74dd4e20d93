// -Minfo says what becomes of each loop of a `kernels` region.
// RUN: hetc -fopenacc --offload-arch=cpu -O1 -Minfo -c %s -o %t.o 2>&1 | FileCheck %s

double unknown(double);

double judge(int n, double* a, const double* b, const int* at, double (*restrict c)[n]) {
  double sum = 0;
#pragma acc kernels present(a[0:n], b[0:n], at[0:n], c[0:n][0:n])
  {
    // CHECK: :[[@LINE+1]]: remark: loop is parallel, reducing 'sum' (+)
    for (int i = 0; i < n; i++)
      // CHECK: :[[@LINE+1]]: remark: loop is parallel, collapsed with the loop around it
      for (int j = 0; j < n; j++) sum += c[i][j] = b[at[j]];
    // CHECK: :[[@LINE+1]]: remark: loop is parallel, if a run-time check of its arrays passes
    for (int i = 0; i < n; i++) a[i] = b[i];
    // CHECK: :[[@LINE+1]]: remark: loop is sequential: its iterations depend on each other through 'a'
    for (int i = 1; i < n; i++) a[i] += a[i - 1];
    // CHECK: :[[@LINE+1]]: remark: loop is sequential: it writes 'a' at places that are not affine
    for (int i = 0; i < n; i++) a[at[i]] += 1;
    // CHECK: :[[@LINE+1]]: remark: loop is sequential: 'a' may overlap 'b'
    for (int i = 0; i < n; i++) a[i] = b[at[i]];
    // CHECK: :[[@LINE+1]]: remark: loop is sequential: it calls 'unknown'
    for (int i = 0; i < n; i++) a[i] = unknown(a[i]);
    // CHECK: :[[@LINE+1]]: remark: loop is sequential: it carries 'sum'
    for (int i = 0; i < n; i++) a[i] = sum += a[i];
    // CHECK: :[[@LINE+2]]: remark: loop is sequential: its directive keeps it in order
#pragma acc loop seq
    for (int i = 0; i < n; i++) a[i] = 0;
    double pair[2];
    // CHECK: :[[@LINE+1]]: remark: loop is parallel, if a run-time check of its arrays passes
#pragma acc loop private(pair)
    for (int i = 0; i < n; i++) {
      pair[0] = pair[1] = 1;
      pair[at[i]] = 2;
      a[i] = pair[0];
    }
  }
  return sum;
}
