// Which values of a loop's body may differ between iterations that run side by side.

#ifndef HETC_CODEGEN_LOCKSTEP_VARIANCE_H_
#define HETC_CODEGEN_LOCKSTEP_VARIANCE_H_

#include <cstdint>

#include "llvm/ADT/DenseMap.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace hetc::codegen::lockstep {

// One bit for each direction in which iterations lie.
using Directions = uint64_t;

class Variance {
 public:
  struct Seeds {
    // These vary so, whatever their operands do.
    llvm::DenseMap<const llvm::Value*, Directions> fixed;
    // These vary so, and as their operands do.
    llvm::DenseMap<const llvm::Value*, Directions> added;
    // These vary as if they had one more operand.
    llvm::SmallVector<std::pair<const llvm::Value*, const llvm::Value*>> also_reads;
  };

  // The body is what `entry` dominates.
  Variance(llvm::BasicBlock* entry, const llvm::DominatorTree& dominators,
           const llvm::LoopInfo& loops, const Seeds& seeds);

  Directions Of(const llvm::Value* value) const { return known_.lookup(value); }

 private:
  llvm::DenseMap<const llvm::Value*, Directions> known_;
};

// What `entry` dominates, each block after those that lead to it other than by a back edge.
llvm::SmallVector<llvm::BasicBlock*> BlocksUnder(llvm::BasicBlock* entry,
                                                 const llvm::DominatorTree& dominators);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_VARIANCE_H_
