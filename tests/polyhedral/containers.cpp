// Affine nests as people write them in C++: behind containers, classes, templates and lambdas.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "nests.h"

namespace {

using Vector = std::vector<double>;

[[gnu::noinline]] void Accumulate(Vector& y, const Vector& x, double factor) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += factor * x[i];
}

NEST(vectors) {
  Vector y(a, a + n * m);
  Accumulate(y, Vector(b, b + n * m), 3);
  Accumulate(y, y, 0.1);
  std::copy(y.begin(), y.end(), a);
}

NEST(range_for) {
  Vector values(b, b + n * m);
  for (double& value : values) value = value * value + 1;
  std::copy(values.begin(), values.end(), a);
}

void Outer(Vector& table, const std::vector<char>& rows, const std::vector<char>& columns) {
  const int height = rows.size(), width = columns.size();
  for (int i = 0; i < height; i++)
    for (int j = 0; j < width; j++) table[i * width + j] += rows[i] * columns[j];
}

// The sizes are read anew in each step, after a call that may change them.
NEST(step_in_a_driver_loop) {
  Vector table(a, a + n * m);
  const std::vector<char> rows(n, 2), columns(m, 3);
  for (int step = 0; step < 2; step++) {
    asm volatile("" : : "r"(&table), "r"(&rows), "r"(&columns) : "memory");
    Outer(table, rows, columns);
  }
  std::copy(table.begin(), table.end(), a);
}

// Two rows could be one, for all that the compiler knows.
NEST(vector_of_vectors) {
  std::vector<Vector> rows(n, Vector(b, b + m));
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++) rows[i][j] += rows[i - 1][j] * c[i];
  for (int i = 0; i < n; i++) std::copy(rows[i].begin(), rows[i].end(), a + i * m);
}

template <typename T>
class View {
 public:
  View(T* data, int rows, int columns) : data_(data), rows_(rows), columns_(columns) {}
  T& operator()(int i, int j) const { return data_[i * columns_ + j]; }

  [[gnu::noinline]] void AddProduct(const View& left, const View& right) {
    for (int i = 0; i < rows_; i++)
      for (int j = 0; j < columns_; j++)
        for (int k = 0; k < left.columns_; k++) (*this)(i, j) += left(i, k) * right(k, j);
  }

 private:
  T* data_;
  int rows_;
  int columns_;
};

NEST(matrix_class) { View(a, n, m).AddProduct({b, n, n}, {c, n, m}); }

template <typename Body>
void ForEachCell(int rows, int columns, Body body) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) body(i, j);
}

NEST(lambda) {
  const std::array<double, 3> weights = {0.25, c[0], 0.125};
  ForEachCell(n, m, [&](int i, int j) {
    const int at = i * m + j;
    a[at] = weights[0] * b[at] + weights[1] * std::max(b[at], c[j]) + weights[2];
  });
}

NEST(algorithm) {
  std::transform(b, b + n * m, c, a, [](double x, double y) { return std::sqrt(std::abs(x - y)); });
}

NEST(wavefront_in_a_triangle) {
  const View cells(a, n, n);
  for (int i = 1; i < n; i++)
    for (int j = 1; j <= i; j++) {
      const double best = std::min(cells(i - 1, j), cells(i, j - 1));
      if ((i + j) % 4 != 0) cells(i, j) = best + b[i];
    }
}

// What was stored before the exception stays, and nothing else is.
NEST(exception) {
  const Vector shorter(b, b + n * m / 2);
  try {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) a[i * m + j] = shorter.at(i * m + j) * 2;
  } catch (const std::out_of_range&) {
    c[0] = -1;
  }
}

NEST(nest_between_calls_that_throw) {
  try {
    Vector local(b, b + n * m);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) a[i * m + j] = local[i * m + j] - c[j];
    c[0] = local.at(7);
  } catch (const std::out_of_range&) {
    c[0] = -1;
  }
}

}  // namespace

void LIST_NESTS() {
  ADD(vectors, kParallel);
  ADD(range_for, kParallel);
  ADD(step_in_a_driver_loop, kParallel);
  ADD(vector_of_vectors, 0);
  ADD(matrix_class, kParallel | kMayAlias);
  ADD(lambda, kParallel | kMayAlias);
  ADD(algorithm, kMayAlias);
  ADD(wavefront_in_a_triangle, kParallelOnGpu | kMayAlias);
  ADD(exception, 0);
  ADD(nest_between_calls_that_throw, kParallel | kMayAlias);
}
