// Two stores that exclude each other both come before a third, in a schedule with a stride.

#include <cstddef>
#include <cstdio>
#include <vector>

namespace {

volatile int sizes[] = {5, 1, 3, 2};

__attribute__((noinline)) void Overwrite(int n, int m, int p, int t, std::vector<double>& a,
                                         std::vector<double>& b) {
  for (signed char i = 2; i < n + 1; i++) {
    for (unsigned j = 0; j < static_cast<unsigned>(m); j++) {
      for (size_t k = 0; k < static_cast<size_t>(p); k++) {
        if (j == 0) {
          if (3 * static_cast<int>(k) != t - 2) {
            a[(i * m + j) * p + k] -= 1.0;
          } else {
            a[(i * m + j) * p + k] = 1.0;
          }
        }
        a[(i * m + j) * p + k] = b[i * p + k];
      }
    }
  }
}

}  // namespace

int main() {
  const int n = sizes[0], m = sizes[1], p = sizes[2];
  const int count = (n + 1) * p;
  std::vector<double> a(count, 0.0), b(count, 7.0);
  Overwrite(n, m, p, sizes[3], a, b);
  for (int i = 2 * p; i < count; i++) {
    if (a[i] == 7.0) continue;
    std::printf("a[%d] is %g, expected 7\n", i, a[i]);
    return 1;
  }
  return 0;
}
