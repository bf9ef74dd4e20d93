// Cuts a grid of tiles into blocks. Tiles are numbered line by line, where a line is a row or a
// column of them, and each gang takes runs of numbers, so any grid is shared out evenly.

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "runtime/abi.h"
#include "runtime/cpu/machine.h"
#include "runtime/cpu/per_thread.h"
#include "runtime/error.h"

namespace hetc::runtime {
namespace {

// Longer panels leave room for fewer columns, so the other operand is read more often; with shorter
// ones, the tiles' states are.
constexpr int64_t kMostSteps = 384;
constexpr int64_t kFewestColumns = 4;
// Without panels: the rows of a matrix that are read side by side, and how far.
constexpr int64_t kStreams = 8;
constexpr int64_t kLeastBlockBytes = 16 << 10;
constexpr int64_t kMostStreamedColumns = 128;
// Bounds the memory for states.
constexpr int64_t kMostTilesInColumn = 256;
constexpr int64_t kUnevenRuns = 16;
constexpr int64_t kUnevenRunsWithPanels = 4;
constexpr int64_t kHugePage = int64_t{2} << 20;

int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The size of the fewest equal pieces that are no larger than `most`.
int64_t EvenPiece(int64_t whole, int64_t most) {
  return whole <= most ? whole : DivideUp(whole, DivideUp(whole, most));
}

struct ScratchMemory {
  std::unique_ptr<char, decltype(&std::free)> memory = {nullptr, &std::free};
  int64_t size = 0;
};

// In huge pages its lines spread evenly over the cache.
char* Scratch(int64_t bytes) {
  auto& [memory, size] = PerThread<ScratchMemory>::Get();
  if (bytes > size) {
    size = DivideUp(bytes, kHugePage) * kHugePage;
    memory.reset(static_cast<char*>(std::aligned_alloc(kHugePage, size)));
    if (memory == nullptr)
      Fail(nullptr, acc_error_out_of_memory, "there is no memory to pack a loop's operands in");
    madvise(memory.get(), size, MADV_HUGEPAGE);
  }
  return memory.get();
}

class Walker {
 public:
  explicit Walker(HetcWalk& walk)
      : walk_(walk),
        next_(walk.progress[0]),
        end_(walk.progress[1]),
        runs_done_(walk.progress[2]),
        steps_at_once_(walk.progress[3]) {}

  void Start() {
    next_ = end_ = runs_done_ = 0;
    walk_.block_steps = {walk_.steps, walk_.steps};
    steps_at_once_ = walk_.steps;
    if (!Packs()) {
      // A matrix that is in the cache may be read in any order.
      const int64_t step_bytes = std::max<int64_t>(
          walk_.state_bytes * DivideUp(walk_.lanes, walk_.tile_lanes) / walk_.gangs, 1);
      if (walk_.state_bytes > 0 && walk_.steps > OwnCacheBytes() / step_bytes) {
        steps_at_once_ = EvenPiece(walk_.steps, std::max(kStreams, kLeastBlockBytes / step_bytes));
      }
      return;
    }
    const int64_t fitting = PanelBudget() / kFewestColumns / walk_.panel_bytes;
    steps_at_once_ = EvenPiece(walk_.steps, std::clamp<int64_t>(fitting, 1, kMostSteps));
  }

  bool Advance() {
    HetcRange& steps = walk_.block_steps;
    if (steps.end == walk_.steps) {
      if (!NextPiece()) return false;
      steps.end = 0;
    }
    steps = {steps.end, std::min(steps.end + steps_at_once_, walk_.steps)};
    return true;
  }

 private:
  bool Packs() const { return walk_.panel_bytes > 0; }
  static int64_t PanelBudget() { return OwnCacheBytes() / 2; }

  // Runs go to the gangs forth and back, which evens out a cost that grows along the way.
  bool NextRun(int64_t tiles) {
    const bool is_uneven = (walk_.flags & kHetcIsUneven) != 0 && walk_.gangs > 1;
    const int64_t own_runs = !is_uneven ? 1 : Packs() ? kUnevenRunsWithPanels : kUnevenRuns;
    if (runs_done_ == own_runs) return false;
    const int64_t runs = own_runs * walk_.gangs;
    const int64_t run = runs_done_ * walk_.gangs +
                        (runs_done_ % 2 == 0 ? walk_.gang : walk_.gangs - 1 - walk_.gang);
    ++runs_done_;
    next_ = run * (tiles / runs) + std::min(run, tiles % runs);
    end_ = next_ + tiles / runs + (run < tiles % runs ? 1 : 0);
    return true;
  }

  // Whole lines, or part of one.
  bool NextPiece() {
    const bool by_columns = (walk_.flags & kHetcByColumns) != 0;
    const int64_t columns = DivideUp(walk_.lanes, walk_.tile_lanes);
    const int64_t all_rows = DivideUp(walk_.rows, walk_.tile_rows);
    if (columns == 0 || all_rows == 0) return false;
    const int64_t rows = Packs() ? EvenPiece(all_rows, kMostTilesInColumn) : all_rows;
    const int64_t bands = DivideUp(all_rows, rows);
    while (next_ == end_) {
      if (!NextRun(walk_.batches * bands * rows * columns)) return false;
    }
    const int64_t length = by_columns ? rows : columns;
    const int64_t lines = by_columns ? columns : rows;
    const int64_t band = next_ / length / lines;
    HetcRange along = {next_ % length, std::min(length, next_ % length + end_ - next_)};
    HetcRange across = {next_ / length % lines, next_ / length % lines + 1};
    if (along.end - along.first == length) {
      const int64_t left = std::min((end_ - next_) / length, lines - across.first);
      across.end = across.first + (by_columns ? EvenPiece(left, MostColumns()) : left);
    }
    next_ += (along.end - along.first) * (across.end - across.first);
    if (by_columns) std::swap(along, across);

    auto scaled = [](const HetcRange& tiles, int64_t skipped, int64_t size, int64_t extent) {
      return HetcRange{std::min((skipped + tiles.first) * size, extent),
                       std::min((skipped + tiles.end) * size, extent)};
    };
    walk_.batch = band / bands;
    walk_.block_rows = scaled(across, band % bands * rows, walk_.tile_rows, walk_.rows);
    walk_.block_lanes = scaled(along, 0, walk_.tile_lanes, walk_.lanes);
    if (walk_.block_rows.first == walk_.block_rows.end) return NextPiece();
    if (walk_.state_bytes > 0 || Packs())
      Reserve(across.end - across.first, along.end - along.first);
    return true;
  }

  int64_t MostColumns() const {
    if (!Packs() && walk_.rows == 1) return kMostStreamedColumns;
    return Packs()
               ? std::max<int64_t>(
                     PanelBudget() / std::max<int64_t>(steps_at_once_ * walk_.panel_bytes, 1), 1)
               : 1;
  }

  void Reserve(int64_t rows, int64_t columns) {
    const int64_t panels = DivideUp(columns * steps_at_once_ * walk_.panel_bytes + 1, 64) * 64;
    char* memory =
        Scratch(panels + (steps_at_once_ < walk_.steps ? rows * columns * walk_.state_bytes : 0));
    walk_.panels = memory;
    walk_.states = memory + panels;
  }

  HetcWalk& walk_;
  int64_t& next_;  // The tile, and the end of its run.
  int64_t& end_;
  int64_t& runs_done_;
  int64_t& steps_at_once_;
};

}  // namespace
}  // namespace hetc::runtime

int32_t hetc_cpu_next_block(HetcWalk* walk, int32_t is_first) {
  hetc::runtime::Walker walker(*walk);
  if (is_first != 0) walker.Start();
  return walker.Advance() ? 1 : 0;
}
