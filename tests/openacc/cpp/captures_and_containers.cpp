// What C++ programs do with directives beyond the specification's examples.

#include <array>
#include <complex>
#include <list>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "../c/check.h"

namespace {

constexpr int kCount = 70;

template <typename Body>
void ForAll(int n, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < n; ++i) body(i);
}

// What a lambda has captured is usable on the device.
void Captures() {
  double a[kCount] = {};
  double* p = a;
  int scale = 3;
#pragma acc data copy(p[0 : kCount])
  {
    ForAll(kCount, [=](int i) { p[i] = i * scale; });
    ForAll(kCount, [&](int i) { p[i] += scale; });
  }
  ForAll(kCount, [&](int i) { a[i] += 1; });
  CHECK("2.6.2 captures", a[10], 34);

  auto generic = [&](auto* values, auto step) {
    constexpr int kTable[] = {1, 2};
#pragma acc parallel loop copy(values[0 : kCount])
    for (int i = 0; i < kCount; ++i) values[i] += step * scale + kTable[i % 2];
  };
  generic(p, 1);
  generic(p, 0.5);
  CHECK("2.6.2 captures", a[10], 34 + 4 + 2.5);

  auto fill = [&] {
#pragma acc kernels
    for (double& element : a) element = scale;
  };
#pragma acc data copy(scale)
  {
#pragma acc serial
    scale = 5;
    fill();
  }
  CHECK("2.6.2 a present scalar that kernels has by capture", a[10], 5);
}

void Containers() {
  std::vector<int> v(kCount);
  std::iota(v.begin(), v.end(), 0);
  const std::vector<int> ones(kCount, 1);
  std::array<int, kCount> squares{};
#pragma acc parallel loop
  for (size_t i = 0; i < v.size(); ++i) squares[i] = v[i] * v[i] + ones[i];
  CHECK("2.6.2 containers", squares[9], 82);

#pragma acc data copy(v[0 : kCount], squares[2 : 5])
  {
#pragma acc parallel loop
    for (int& x : v) x += 1;
#pragma acc parallel loop
    for (auto it = v.begin() + 1; it + 1 < v.end(); it += 2) *it = 0;
#pragma acc serial
    squares[3] = -1;
  }
  CHECK("2.6.2 containers", v[0], 1);
  CHECK("2.6.2 containers", v[1], 0);
  CHECK("2.6.2 containers", v[2], 3);
  CHECK("2.6.2 containers", v[kCount - 1], kCount);
  CHECK("2.6.2 containers", squares[3], -1);

  const auto owned = std::make_unique<int[]>(kCount);
#pragma acc data copyout(owned[1 : kCount - 1])
#pragma acc parallel loop
  for (int i = 1; i < kCount; ++i) owned[i] = i;
  CHECK("2.7.1 a unique_ptr", owned[7], 7);
}

struct Totals {
  int low;
  int high[2];
} totals;
int bins[4];

// Parts of one variable are reduced apart, and the rest of it stays in reach.
void Parts() {
  bins[3] = 2;
#pragma acc parallel loop reduction(+ : totals.high, bins[1]) reduction(max : totals.low)
  for (int i = 0; i < kCount; ++i) {
    totals.high[1] += 1;
    totals.low = i > totals.low ? i : totals.low;
    bins[1] += bins[3];
  }
  CHECK("2.5.15 parts", totals.low, kCount - 1);
  CHECK("2.5.15 parts", totals.high[1], kCount);
  CHECK("2.5.15 parts", bins[1], 2 * kCount);

  auto [first, second] = std::pair<long, long>(1, 2);
#pragma acc parallel loop reduction(+ : first)
  for (int i = 0; i < kCount; ++i) first += second;
  CHECK("2.5.15 parts", first, 1 + 2 * kCount);
}

void Counters() {
  int a[kCount] = {};
  int i = -5;
#pragma acc parallel loop
  for (int low = 0, high = kCount - 1; low < high; ++low, --high) a[low] = high;
  CHECK("2.9 counters", a[0], kCount - 1);
  CHECK("2.9 counters", a[kCount / 2 - 1], kCount / 2);
  CHECK("2.9 counters", a[kCount / 2], 0);

  int n = 0;
#pragma acc parallel loop reduction(+ : n)
  for (i = 0; i < kCount * 0.25; i++) ++n;
  CHECK("2.9 counters", n, 18);
  CHECK("2.9 counters", i, -5);

  n = 0;
#pragma acc parallel loop reduction(+ : n)
  for (unsigned u = kCount - 1; u != ~0U; u--) ++n;
  CHECK("2.9 counters", n, kCount);

  // Neither the counter nor the temporary is shared between iterations.
  int j;
  int sum;
#pragma acc kernels loop independent
  for (i = 0; i < kCount; ++i) {
    sum = 0;
    for (j = 0; j <= i; ++j) sum += j;
    a[i] = sum;
  }
  CHECK_EACH("2.9 counters", kCount, a[i], i * (i + 1) / 2);
}

void Atomics() {
  std::complex<double> z;
  const std::complex<double> term(1, 2);
  int order[kCount] = {};
  int next = 0;
  int ticket;
#pragma acc kernels loop independent
  for (int i = 0; i < kCount; ++i) {
#pragma acc atomic
    z += term;
#pragma acc atomic capture
    ticket = next++;
    order[ticket] += 1;
  }
  CHECK("2.12 std::complex", z.imag(), 2 * kCount);
  CHECK_EACH("2.12 a captured value is not shared", kCount, order[i], 1);
}

// A loop that cannot be counted runs in order.
void Uncounted() {
  std::list<int> items = {1, 2, 3};
  int sum = 0;
#pragma acc kernels loop reduction(+ : sum) self
  for (const int item : items) sum += item;
  CHECK("2.9.7 auto over a list", sum, 6);
}

int tally[8];
int counter;

// Clang shares between instantiations the statements that name only globals.
template <int kStep>
void CountGlobally() {
#pragma acc parallel loop
  for (counter = 0; counter < 8; counter++) tally[counter] += 1;
#pragma acc serial
  tally[0] += kStep;
}

void Instantiations() {
  CountGlobally<10>();
  CountGlobally<20>();
  CHECK_EACH("2.5 in each instantiation", 8, tally[i], i == 0 ? 32 : 2);
}

int ReadOnDevice(const int& value) {
  int seen;
#pragma acc kernels
  seen = value;
  return seen;
}

void PresentScalar() {
  int value = 1;
#pragma acc data copy(value)
  {
#pragma acc serial
    value = 2;
    CHECK("2.6.2 kernels reads a scalar that a caller has mapped", ReadOnDevice(value), 2);
  }
}

struct Tracked {
  int value = 7;
  Tracked() = default;
  Tracked(const Tracked& other) : value(other.value + 100) {}
};

void Objects() {
  Tracked fresh;
  Tracked copied;
  fresh.value = copied.value = 1;
  int seen = 0;
#pragma acc serial private(fresh) firstprivate(copied) copyout(seen)
  seen = fresh.value + copied.value;
  CHECK("2.5.14 objects", seen, 108);
}

// An exception ends the data regions that it leaves.
void Unwinding() {
  int x = 1;
  try {
    const std::string text = "stop";
#pragma acc data copy(x)
    {
#pragma acc serial
      x = 2;
      throw std::runtime_error(text);
    }
  } catch (const std::runtime_error&) {
#pragma acc serial copy(x)
    x += 1;
  }
  CHECK("2.6.5 unwinding", x, 3);
}

}  // namespace

int main() {
  Captures();
  Containers();
  Parts();
  Counters();
  Atomics();
  Uncounted();
  Instantiations();
  PresentScalar();
  Objects();
  Unwinding();
  return failures != 0;
}
