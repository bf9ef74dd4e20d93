// How a nest runs in lockstep: which of its iterations form a tile, which elements stay in
// registers and which operands are packed.

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_PLAN_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_PLAN_H_

#include <optional>
#include <vector>

#include "codegen/cpu/lockstep/grid.h"
#include "codegen/cpu/vector_unit.h"

namespace hetc::codegen::lockstep {

// A tile has `rows` rows of `parts` vectors. With one lane, it has no vectors.
struct TileShape {
  unsigned rows = 1;
  unsigned parts = 1;
  unsigned lanes = 1;
  VectorUnit unit = {};

  unsigned Width() const { return parts * lanes; }
};

// Accesses to the one element that a point of the grid keeps updating.
struct Promotion {
  std::vector<const Access*> accesses;
  Polynomial address;
  // Where it is accessed at all. If only the data says, it is read when it is first needed.
  std::optional<Alternative> constraints;
  bool is_always_written = false;
};

// An operand that all rows share. Its elements are copied side by side, in the order of their use.
struct PackedOperand {
  const Access* access;
  Directions axes;  // Of the loops around it that are not in the grid.
  Domain domain;    // Over the axes that stand for the coordinates.
};

struct Plan {
  Grid grid;
  // Positions among the grid's coordinates.
  std::optional<size_t> across;  // From lane to lane.
  std::optional<size_t> down;    // From row to row.
  TileShape shape;
  bool has_inner_loops = false;
  std::vector<Promotion> promotions;
  std::vector<PackedOperand> packed;
  // If it is set, the one inner loop runs over these a block at a time: for the packed operands, or
  // so that a matrix is read along its rows.
  std::optional<Hull> steps;

  Directions Across() const { return across ? grid.coordinates[*across].axes : 0; }
  Directions Down() const { return down ? grid.coordinates[*down].axes : 0; }
  bool IsPromoted(const Access& access) const;
  bool IsPacked(const Access& access) const;
};

// Whether the stride is known, and is that from one element to the next or to the one before.
bool IsUnit(const std::optional<Polynomial>& stride, const Access& access);
// Whether each step reaches another cache line.
bool IsFar(const std::optional<Polynomial>& stride);

// How many times as fast as scalar code an inner loop can be made by itself.
using Gains = llvm::function_ref<double(const Loop&)>;

// Costs are in operations, for one iteration of the root. This is the cost with no plan, of a nest
// whose operations have vector forms.
double ScalarCost(Nest& nest, const VectorUnit& unit, Gains gains);

struct Choices {
  std::optional<Plan> best;
  double best_cost = 0;
};

// For a nest that is vectorisable and independent.
Choices ChoosePlan(Nest& nest, const VectorUnit& unit);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_PLAN_H_
