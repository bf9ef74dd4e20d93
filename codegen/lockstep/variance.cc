#include "codegen/lockstep/variance.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/CFG.h"

namespace hetc::codegen::lockstep {
namespace {

using Branches = llvm::SmallVector<llvm::Instruction*>;

// Those that decide by which edge, or after how many iterations, `block` is reached.
Branches BranchesBefore(llvm::BasicBlock* block, const llvm::DominatorTree& dominators,
                        const llvm::LoopInfo& loops) {
  llvm::SetVector<llvm::BasicBlock*> deciding;
  const llvm::Loop* own = loops.getLoopFor(block);
  if (own->getHeader() == block && own->getExitingBlock() == block &&
      own->getLoopLatch() != nullptr) {
    deciding.insert(block);
  } else if (own->getHeader() == block) {
    deciding.insert_range(own->blocks());
  } else if (block->getSinglePredecessor() == nullptr ||
             loops.getLoopFor(block->getSinglePredecessor()) != own) {
    llvm::BasicBlock* top = dominators.getNode(block)->getIDom()->getBlock();
    // A way out of a loop depends on all its earlier iterations.
    for (const llvm::Loop* left = loops.getLoopFor(top); !left->contains(block);
         left = left->getParentLoop()) {
      top = left->getHeader();
      if (left->getExitingBlock() != top) deciding.insert_range(left->blocks());
    }
    deciding.insert_range(llvm::predecessors(block));
    for (size_t i = 0; i < deciding.size(); ++i) {
      if (deciding[i] != top) deciding.insert_range(llvm::predecessors(deciding[i]));
    }
  }
  return llvm::map_to_vector(deciding, [](llvm::BasicBlock* one) { return one->getTerminator(); });
}

}  // namespace

llvm::SmallVector<llvm::BasicBlock*> BlocksUnder(llvm::BasicBlock* entry,
                                                 const llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::BasicBlock*> under;
  dominators.getDescendants(entry, under);
  llvm::SmallPtrSet<llvm::BasicBlock*, 8> beyond;
  for (llvm::BasicBlock* block : under) beyond.insert_range(llvm::successors(block));
  for (llvm::BasicBlock* block : under) beyond.erase(block);
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  // The range can be read only once.
  for (llvm::BasicBlock* block : llvm::post_order_ext(entry, beyond)) blocks.push_back(block);
  std::ranges::reverse(blocks);
  return blocks;
}

Variance::Variance(llvm::BasicBlock* entry, const llvm::DominatorTree& dominators,
                   const llvm::LoopInfo& loops, const Seeds& seeds)
    : known_(seeds.fixed) {
  const llvm::SmallVector<llvm::BasicBlock*> blocks = BlocksUnder(entry, dominators);
  llvm::DenseMap<llvm::BasicBlock*, Branches> deciding;
  for (llvm::BasicBlock* block : blocks) {
    if (!block->phis().empty()) deciding[block] = BranchesBefore(block, dominators, loops);
  }
  auto update = [&](llvm::Instruction& step) {
    if (seeds.fixed.contains(&step)) return false;
    Directions directions = seeds.added.lookup(&step);
    for (const auto& [reader, operand] : seeds.also_reads)
      directions |= reader == &step ? Of(operand) : 0;
    for (const llvm::Value* operand : step.operand_values()) directions |= Of(operand);
    if (llvm::isa<llvm::PHINode>(step)) {
      for (const llvm::Instruction* branch : deciding[step.getParent()]) directions |= Of(branch);
    }
    return std::exchange(known_[&step], directions) != directions;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (llvm::BasicBlock* block : blocks) {
      for (llvm::Instruction& step : *block) changed |= update(step);
    }
  }
}

}  // namespace hetc::codegen::lockstep
