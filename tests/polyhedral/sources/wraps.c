#define MAX(a, b) ((a) > (b) ? (a) : (b))

void wraps(int n, int p, int t, float* restrict sums, const float* a, const float* b) {
  for (int i = n - 2; i >= 0; i--)
    for (unsigned long j = i; j < MAX(i + 1, 0); j += t + 1)
      for (int k = p - (int)j - 1; k >= MAX(i - 2, 0); k -= 7)
        sums[n - i - 1] -= a[i * (2 * p + 3) + k] * b[j * (p + 16) + (k & 15)];
}
