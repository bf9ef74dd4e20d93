// Arrays that overlap where the check before a region could miss it, and values that are loaded
// before a region. The checks count in volatile variables, which keeps their loops as they are.

#include <cstdio>
#include <cstdlib>
#include <vector>

#define EACH(i, n) for (volatile int i = 0; i < (n); i = i + 1)

namespace {

volatile int length = 40009, side = 37;
int failures;

void Expect(const char* what, double got, double expected) {
  if (got != expected && failures++ < 10) std::printf("%s: %g, not %g\n", what, got, expected);
}

struct Pair {
  char* to;
  char* from;
};

// The stores may change the pointers, so those are loaded in the loop.
[[gnu::noinline]] void CopyMembers(const Pair& pair, int n) {
  for (int i = 0; i < n; i++) pair.to[i] = pair.from[i];
}

void PointersOfOneObject(int n) {
  std::vector<char> bytes(n + 1);
  bytes[0] = 9;
  CopyMembers({&bytes[1], &bytes[0]}, n);
  Expect("members that overlap", bytes[n], 9);
}

// Two statements store through one address, and only the first reaches the ends.
[[gnu::noinline]] void FillThenScale(float* a, float* b, const double* c, int n) {
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    if (i > 0 && i < n - 1) a[i] = c[i];
  }
  for (int i = 0; i < n; i++) b[i] = b[i] * 3;
}

void OverlapOfOneElement(int n) {
  std::vector<float> reals(2 * n - 1, 5);
  FillThenScale(&reals[n - 1], &reals[0], std::vector<double>(n).data(), n);
  Expect("the shared element", reals[n - 1], 3);
}

// Of the stores to `a`, only one side of the `if` meets `scale`, which is read after both.
[[gnu::noinline]] void EitherThenRead(int mode, double* a, const double* scale, double* c, int n) {
  if (mode == 0) {
    for (int i = 0; i < n; i++) a[n + i] = 1;
  } else {
    for (int i = 0; i < n; i++) a[i] = 2;
  }
  for (int i = 0; i < n; i++) c[i] = scale[0];
}

[[gnu::noinline]] void EitherInLoop(int mode, double* a, const double* b, double* c, int n) {
  for (int i = 0; i < n; i++) {
    if (mode == 0) {
      a[n + i] = 1;
    } else {
      a[i + 1] = i;
    }
    c[i] = b[n - i];
  }
}

void OverlapOnOneSide(int n) {
  for (volatile int mode = 0; mode < 2; mode = mode + 1) {
    std::vector<double> a(2 * n + 1, 7), c(n);
    EitherThenRead(mode, a.data(), &a[mode == 0 ? n : 0], c.data(), n);
    Expect("a value that one side writes", c[n - 1], mode + 1);
    a.assign(2 * n + 1, 7);
    EitherInLoop(mode, a.data(), &a[mode == 0 ? n - 1 : 0], c.data(), n);
    Expect("an element that one side has yet to write", c[1], 7);
    Expect("an element that one side has written", c[n - 1], mode == 0 ? 1 : 0);
  }
}

inline void NextRow(int n, double* __restrict to, const double* __restrict from) {
  for (int j = 0; j < n; j++) to[j] = from[j] + 1;
}

// The rows of one call are apart, but not those of different calls.
[[gnu::noinline]] void AllRows(int n, double* to, const double* from) {
  for (int i = 0; i < n; i++) NextRow(n, to + i * n, from + i * n);
}

void RestrictOfOneCall(int n) {
  std::vector<double> rows((n + 1) * n);
  AllRows(n, &rows[n], rows.data());
  Expect("the last row", rows[n * n], n);
}

[[gnu::noinline]] void Narrow(int n, float* to, const double* from) {
  for (int i = 0; i < n; i++) to[i] = float(from[i]);
}

void ConversionInPlace(int n) {
  auto* wide = static_cast<double*>(std::malloc(n * sizeof(double)));
  EACH(i, n) wide[i] = i;
  auto* narrow = reinterpret_cast<float*>(wide);
  Narrow(n, narrow, wide);
  EACH(i, n) Expect("a number that is converted in place", narrow[i], i);
  std::free(wide);
}

// Without optimisation, the store and the inner loop each load the vector's pointer.
[[gnu::noinline]] void StoreThenSpread(std::vector<int>& levels, std::vector<int>& cells, int n) {
  for (int i = 0; i < 2; i++) {
    for (signed char j = 0; j < 3; j++) {
      levels[i] = levels[j] + 1;
      for (unsigned k = 0; k < unsigned(n); k++) cells[i * n + (n - k - 1)] = levels[i];
    }
  }
}

void TwoLoadsOfOnePointer(int n) {
  std::vector<int> levels = {0, 10, 20}, cells(2 * n);
  StoreThenSpread(levels, cells, n);
  Expect("an element that is written before the inner loop", cells[n], 21);
}

struct View {
  float& operator()(long i, long j) const { return data[i * row + j]; }
  float& operator()(long i, long j, long k) const { return data[(i * row + j) * depth + k]; }

  float* data;
  long row;
  long depth;
};

[[gnu::noinline]] void SetThenAdd(const View& a, int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      a(i, j) = 1;
      a(i, j) += 1;
    }
  }
}

[[gnu::noinline]] void SpreadBackwards(const View& to, const View& from, int n, int m, int p) {
  for (int i = n - 1; i >= 2; i--) {
    for (int j = m; j >= -2; j -= 2) {
      for (int k = 2; k <= p - 3; k++) to(i + j + 1, j + 2, p - k - 3) = from(m + 1 - j, i + 2);
    }
  }
}

// Masks make subscripts that have one value only where the statement runs.
[[gnu::noinline]] void Masked(int n, int m, double* __restrict a, const double* __restrict b,
                              double* __restrict c) {
  for (int i = 0; i < n + 1; i++) {
    a[i + 1] -= i == 1 ? b[(n - i) & 255] : b[2 * i];
    for (int j = 2; j < m - 1; j++) {
      const double level = b[i & 31];
      for (int k = 0; k < m - 2; k++) {
        if (level < 0.25) c[(j + 1) * m + k] += 1;
      }
    }
  }
}

void MaskedSubscripts(int n) {
  std::vector<double> a(n + 2, 1), b(256, 0.125), c(n * n);
  Masked(n, n, a.data(), b.data(), c.data());
  Expect("a masked subscript", a[2], 0.875);
  Expect("under a masked subscript", c[3 * n], n + 1);
}

void Views(int m) {
  std::vector<float> square(m * m, 7);
  SetThenAdd({square.data(), m, 0}, m);
  EACH(i, m * m) Expect("one view twice", square[i], 2);

  const int n = 5, p = 5;
  std::vector<float> to((n + m + 1) * (m + 3) * p, -1), from((m + 4) * (n + 2), 4);
  const View cube = {to.data(), m + 3, p};
  SpreadBackwards(cube, {from.data(), n + 2, 0}, n, m, p);
  EACH(i, n - 2)
  EACH(j, m / 2 + 2) Expect("an early load", cube(i + 3 + m - 2 * j, m - 2 * j + 2, 0), 4);
}

}  // namespace

int main() {
  PointersOfOneObject(length);
  OverlapOfOneElement(length);
  OverlapOnOneSide(length);
  RestrictOfOneCall(20 * side);
  ConversionInPlace(100 * length);
  TwoLoadsOfOnePointer(length);
  MaskedSubscripts(side);
  Views(side);
  return failures != 0;
}
