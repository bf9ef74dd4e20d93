// The 0/1 knapsack problem: the best value for each capacity, one item after another.

#include <algorithm>
#include <utility>
#include <vector>

#include "timing.h"

struct Item {
  int weight, value;
};

// Returns whichever of the two rows holds the result.
static int* Pack(const std::vector<Item>& items, int n, int* best, int* next) {
#pragma acc parallel loop present(best[0 : n])
#pragma omp parallel for simd
  for (int room = 0; room < n; room++) best[room] = 0;
  for (const Item& item : items) {
    const int weight = item.weight, value = item.value;
#pragma acc parallel loop present(best[0 : n], next[0 : n])
#pragma omp parallel for simd
    for (int room = 0; room < n; room++) {
      next[room] = room < weight ? best[room] : std::max(best[room], best[room - weight] + value);
    }
    std::swap(best, next);
  }
  return best;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  std::vector<Item> items(75);
  for (Item& item : items) item = {1 + int(uniform() * n / 10), 1 + int(1000 * uniform())};
  std::vector<int> first(n), second(n);
  int *a = first.data(), *b = second.data(), *best = a;

#pragma acc data copyout(a[0 : n], b[0 : n])
  while (next_step(&run)) best = Pack(items, n, a, b);
  double checksum = 0;
  for (int room = 0; room < n; room++) checksum += weighted(best[room], room);
  report(&run, checksum, 2.0 * n * items.size(), 8.0 * n * items.size());
}
