// How a nest runs in lockstep: which of its iterations form a tile, which elements stay in
// registers and which operands are packed.

#ifndef HETC_CODEGEN_LOCKSTEP_PLAN_H_
#define HETC_CODEGEN_LOCKSTEP_PLAN_H_

#include <optional>
#include <vector>

#include "codegen/lockstep/grid.h"
#include "codegen/lockstep/vector_unit.h"

namespace hetc::codegen::lockstep {

// A tile has `rows` rows of `parts` vectors. With one lane, it has no vectors.
struct TileShape {
  unsigned rows = 1;
  unsigned parts = 1;
  unsigned lanes = 1;
  VectorUnit unit = {};
  // The tile is one thread's: its parts are scalars, and it branches around idle accesses.
  bool is_for_gpu = false;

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

// The loops that stay inside a point of the grid, and have no other such loop around them.
std::vector<const llvm::Loop*> InnerLoops(const Nest& nest, const Grid& grid);
// With its promotions, and tiles of one point.
Plan PlanFor(Nest& nest, const Grid& grid);

// Whether a point stores nothing, promoted elements aside, until it is done with the loop.
bool StoresComeAfter(const Nest& nest, const Plan& plan, const llvm::Loop& loop);
// Iterations along the axes that store different values in one place use it as a temporary.
bool StoresApart(const Nest& nest, Directions axes);
bool CallsLibrary(const Nest& nest);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_PLAN_H_
