// Needleman and Wunsch's table of scores for the global alignment of two sequences.

#include <algorithm>
#include <vector>

#include "timing.h"

static void Align(const std::vector<char>& a, const std::vector<char>& b, std::vector<int>& score) {
  const int rows = a.size() + 1, columns = b.size() + 1, gap = 2;
  for (int i = 0; i < rows; i++) score[i * columns] = -gap * i;
  for (int j = 0; j < columns; j++) score[j] = -gap * j;
  for (int i = 1; i < rows; i++) {
    for (int j = 1; j < columns; j++) {
      const int paired = score[(i - 1) * columns + j - 1] + (a[i - 1] == b[j - 1] ? 1 : -1);
      const int skipped = std::max(score[(i - 1) * columns + j], score[i * columns + j - 1]) - gap;
      score[i * columns + j] = std::max(paired, skipped);
    }
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  std::vector<char> a(run.size), b(run.size + run.size / 7);
  for (char& base : a) base = "ACGT"[int(4 * uniform())];
  for (char& base : b) base = "ACGT"[int(4 * uniform())];
  std::vector<int> score((a.size() + 1) * (b.size() + 1));

  while (next_step(&run)) Align(a, b, score);
  double checksum = 0;
  for (size_t i = 0; i < score.size(); i++) checksum += weighted(score[i], i);
  report(&run, checksum, 5.0 * score.size(), 4.0 * score.size());
}
