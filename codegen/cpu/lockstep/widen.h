// Emits the body for a whole tile. A branch on which the tile's iterations may disagree becomes a
// mask, and each side is skipped when no iteration takes it. Inner loops stay loops, so each
// iteration's operations keep their order.

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_WIDEN_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_WIDEN_H_

#include <map>

#include "codegen/cpu/lockstep/body.h"
#include "codegen/cpu/lockstep/tile.h"

namespace hetc::codegen::lockstep {

// What the widener needs to know of the body, for tiles of any size.
class BodyStructure {
 public:
  BodyStructure(const Body& body, const Plan& plan);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  std::optional<Variance> variance;
  // The blocks that each block dominates directly, in order. Those after a loop count as the
  // loop's.
  llvm::DenseMap<llvm::BasicBlock*, llvm::SmallVector<llvm::BasicBlock*>> under;
  llvm::DenseMap<const llvm::Loop*, llvm::SmallVector<llvm::BasicBlock*>> after;
};

// Tests with one outcome for the whole tile, and that outcome.
using Known = llvm::SmallVector<std::pair<llvm::Value*, llvm::Value*>>;

// `symbols` has the values of the placeholders, and `carried` those of the root's phi nodes. Some
// of `active` is true. Returns the values that the phi nodes get next, where it is.
llvm::SmallVector<Wide> Widen(const Tile& tile, const Body& body, const BodyStructure& structure,
                              const std::map<unsigned, Wide>& symbols, llvm::ArrayRef<Wide> carried,
                              const Wide& active, const Known& known);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_WIDEN_H_
