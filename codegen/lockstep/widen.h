// Emits the body for a whole tile. A branch on which the tile's iterations may disagree becomes a
// mask, and each side is skipped when no iteration takes it. Inner loops stay loops, so each
// iteration's operations keep their order.

#ifndef HETC_CODEGEN_LOCKSTEP_WIDEN_H_
#define HETC_CODEGEN_LOCKSTEP_WIDEN_H_

#include <map>

#include "codegen/lockstep/body.h"
#include "codegen/lockstep/tile.h"
#include "codegen/lockstep/widen_operations.h"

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

using Values = llvm::SmallVector<Wide>;

// The innermost loop, for a gang whose threads run it together.
struct SharedLoop {
  using Loaded = llvm::SmallVector<std::pair<llvm::Value*, Wide>>;

  Values start;  // Of what it carries.
  Wide first;
  Wide end;
  // What a value of the body is in this tile.
  llvm::function_ref<Wide(llvm::Value*)> read;
  // Emits one iteration, with these results for some of its loads. Returns what it hands on.
  llvm::function_ref<Values(llvm::ArrayRef<Wide> carried, llvm::Value* counter, const Loaded&)>
      step;
};

struct Cooperation {
  ThreadRole role;
  // Emits the loop, and returns what it ends with.
  llvm::function_ref<Values(const SharedLoop&)> emit_loop;
  bool skips_nothing = false;  // So that all threads reach that loop.
};

// Tests with one outcome for the whole tile, and that outcome.
using Known = llvm::SmallVector<std::pair<llvm::Value*, llvm::Value*>>;

// `symbols` has the values of the placeholders, and `carried` those of the root's phi nodes. Some
// of `active` is true. Returns the values that the phi nodes get next, where it is.
llvm::SmallVector<Wide> Widen(const Tile& tile, const Body& body, const BodyStructure& structure,
                              const std::map<unsigned, Wide>& symbols, llvm::ArrayRef<Wide> carried,
                              const Wide& active, const Known& known,
                              const Cooperation& cooperation = {});

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_WIDEN_H_
