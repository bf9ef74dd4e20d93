// A box of iterations that may run in any order: those of the root, and of inner loops that can be
// taken out of it. A loop that is taken out leaves a test of its bounds behind.
//
//   loop i { for j: c[i][j] = 0; for k: for j: c[i][j] += a[i][k] * b[k][j] }
//     =>   grid (i, j) { c[i][j] = 0; for k: c[i][j] += a[i][k] * b[k][j] }

#ifndef HETC_CODEGEN_LOCKSTEP_GRID_H_
#define HETC_CODEGEN_LOCKSTEP_GRID_H_

#include <optional>
#include <vector>

#include "codegen/lockstep/nest.h"

namespace hetc::codegen::lockstep {

// It runs from the greatest of `firsts` to before the least of `ends`, which are fixed.
struct Hull {
  std::vector<Polynomial> firsts;
  std::vector<Polynomial> ends;

  bool operator==(const Hull&) const = default;
};

struct Range {
  llvm::Value* first;
  llvm::Value* end;  // Not less than `first`.
};

Range EmitRange(llvm::IRBuilderBase& builder, const Hull& hull,
                llvm::function_ref<llvm::Value*(unsigned)> value_of);

struct Coordinate {
  Directions axes;  // Of the loops that share it.
  Hull hull;

  // The one that stands for them all.
  unsigned Axis() const;
};

struct Grid {
  std::vector<Coordinate> coordinates;
  Condition condition;

  Directions Axes() const;
  Polynomial Canonical(Polynomial value) const;
  // Without the constraints that hold all over the box.
  Domain Canonical(const Domain& domain) const;
};

Grid GridOfRoot(const Nest& nest);

// With the next loops taken out, if that is possible.
std::optional<Grid> Extend(Nest& nest, Grid grid);

// Nothing if it has none, or if the loop's own range may be a small part of it.
std::optional<Hull> HullOf(Nest& nest, unsigned axis);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_GRID_H_
