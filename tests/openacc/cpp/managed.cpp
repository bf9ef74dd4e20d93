// With managed memory, containers and the classes that hold them need no data clauses.

#include <list>
#include <memory>
#include <vector>

#include "../c/check.h"

namespace {

struct Cell {
  std::vector<double> values;
  std::list<int> neighbours;
};

class Mesh {
 public:
  explicit Mesh(int n) : cells_(n), sums_(new double[n]) {
    for (int i = 0; i < n; i++) {
      for (int k = 0; k <= i % 3; k++) cells_[i].values.push_back(i);
      cells_[i].neighbours = {(i + 1) % n, (i + 2) % n};
    }
  }

  void Gather() {
    const int n = static_cast<int>(cells_.size());
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
      sums_[i] = 0;
      for (const int other : cells_[i].neighbours) sums_[i] += cells_[other].values.back();
    }
  }

  double sum(int i) const { return sums_[i]; }

 private:
  std::vector<Cell> cells_;
  std::unique_ptr<double[]> sums_;
};

std::vector<int> made_before_main(50, 7);

}  // namespace

int main() {
  const int n = opaque(50);
  Mesh on_stack(n);
  const auto on_heap = std::make_shared<Mesh>(n);
  on_stack.Gather();
  on_heap->Gather();
  CHECK_EACH("members of an object on the stack", n - 2, on_stack.sum(i), 2 * i + 3);
  CHECK_EACH("members of an object on the heap", n - 2, on_heap->sum(i), 2 * i + 3);

  std::vector<std::vector<int>> table(n, std::vector<int>(n, 1));
#pragma acc parallel loop collapse(2) async
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) table[i][j] += made_before_main[j] * i;
  }
#pragma acc wait
  CHECK_EACH("vectors of vectors", n, table[i][5], 1 + 7 * i);
  return failures != 0;
}
