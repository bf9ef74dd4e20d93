// The source of the archives here.

// Adds one to each of the n elements, and returns their sum.
double step_directed(int n, double* a) {
  double sum = 0;
#pragma acc parallel loop copy(a[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += ++a[i];
  return sum;
}

void double_plain(int n, double* a) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}
