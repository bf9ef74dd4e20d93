// The ways in which a GPU's threads may divide a nest among them, and when each of them pays.
// In all of them, neighbouring threads take neighbouring points along the plan's `across`.

#ifndef HETC_CODEGEN_GPU_LOCKSTEP_SCHEME_H_
#define HETC_CODEGEN_GPU_LOCKSTEP_SCHEME_H_

#include <optional>
#include <vector>

#include "codegen/lockstep/plan.h"

namespace hetc::codegen::lockstep::gpu {

// A gang that shares memory is a square of threads.
inline constexpr int64_t kSide = 16;
inline constexpr int64_t kGangThreads = kSide * kSide;

// In the order in which a launch tries them.
enum class Kind : uint8_t {
  kLargeStaged,  // As the next, with larger tiles.
  kStaged,       // A gang's tile of a contraction takes its operands through shared memory.
  kSliced,       // A gang's rows each take a slice of the inner reduction.
  kJammed,       // Each thread has several points.
  kPlain,        // Each thread has one.
};

// An operand that a whole row or column of the gang's tile shares.
struct StagedOperand {
  const Access* access;
  bool is_by_row;
  Alternative constraints;  // Where some point reads it, beyond the bounds of the grid.
};

struct Scheme {
  Kind kind;
  Plan plan;

  // It pays for grids within these sizes.
  int64_t least_points = 1;
  int64_t most_points = INT64_MAX;
  int64_t least_lanes = 1;
  int64_t least_rows = 1;

  // With kJammed: accesses that are made 16 bytes at a time, given that they start aligned.
  std::vector<const Access*> in_runs;

  // With the kinds that share memory: the innermost loop, and where it is reached.
  unsigned step_axis = 0;
  Alternative guards;
  std::vector<StagedOperand> staged;
  int64_t stage_steps = 0;        // How many steps are fetched at once.
  std::vector<Reducer> reducers;  // Of what a sliced loop carries.

  bool SharesMemory() const { return kind < Kind::kJammed; }
  unsigned LaneAxis() const { return plan.grid.coordinates[*plan.across].Axis(); }
  unsigned RowAxis() const { return plan.grid.coordinates[*plan.down].Axis(); }
};

// For a gang loop that is independent and vectorisable. `full` threads keep the GPU busy.
std::optional<Scheme> SchemeFor(Nest& nest, Kind kind, int64_t full);

// For an innermost loop that the threads of one gang or worker share.
std::optional<Scheme> SchemeForRow(Nest& nest);

}  // namespace hetc::codegen::lockstep::gpu

#endif  // HETC_CODEGEN_GPU_LOCKSTEP_SCHEME_H_
