// A comment `// @NAME` marks the line that a remark must give.

double opaque(double);
#pragma acc routine(opaque) seq

double Remarks(int n, double* a, const int* at) {
  double sum = 0, weights[8] = {1};
#pragma acc data copy(a[0 : n])
  {
#pragma acc parallel loop reduction(+ : sum) vector_length(64)  // @sum
    for (int i = 0; i < n; i++) sum += a[at[i]] * weights[i % 8];
#pragma acc parallel loop  // @call
    for (int i = 0; i < n; i++) {
      a[i] = opaque(a[i]);
    }
#pragma acc kernels
    for (int i = 1; i < n; i++) a[i] = a[i - 1] * a[i] + a[i / 2];  // @ordered
  }
  return sum;
}
