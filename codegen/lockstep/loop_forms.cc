#include "codegen/lockstep/loop_forms.h"

#include "codegen/analysis/absolute_counters.h"
#include "codegen/analysis/counted_loops.h"
#include "codegen/lockstep/body.h"

namespace hetc::codegen::lockstep {
namespace {

llvm::BasicBlock* NewBlock(llvm::BasicBlock* before) {
  return llvm::BasicBlock::Create(before->getContext(), "", before->getParent(), before);
}

// Those that the loop's own blocks do not make, given that it is only left from its header.
void ReplaceLaterUses(llvm::PHINode& value, llvm::Value* replacement, const Loop& loop) {
  value.replaceUsesWithIf(replacement, [&](llvm::Use& use) { return !loop.InBody(use.getUser()); });
}

void ReplaceTest(const Loop& loop, llvm::Value* condition) {
  loop.next->replaceAllUsesWith(condition);
  loop.next->eraseFromParent();
}

// Returns the test, at the end of the header's other phi nodes.
llvm::Value* Count(llvm::BasicBlock* before, llvm::BasicBlock* header, llvm::BasicBlock* latch,
                   const Loop& loop, unsigned number, const Dimension& dimension) {
  llvm::IRBuilder<> builder(header, header->getFirstNonPHIIt());
  llvm::PHINode* counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  llvm::Value* more = builder.CreateICmpSLT(counter, dimension.end);
  builder.SetInsertPoint(latch->getTerminator());
  counter->addIncoming(dimension.first, before);
  counter->addIncoming(builder.CreateNSWAdd(counter, builder.getInt64(1)), latch);
  ReplaceCounter(loop, number, counter);
  header->getTerminator()->setMetadata(kCountedMetadata,
                                       llvm::MDNode::get(header->getContext(), {}));
  return more;
}

}  // namespace

void ReplaceCounter(const Loop& loop, unsigned dimension, llvm::Value* value) {
  llvm::CallInst* counter = CounterOf(loop, dimension);
  auto* index = llvm::cast<llvm::Instruction>(counter->getArgOperand(kInductionIndex));
  counter->replaceAllUsesWith(value);
  counter->eraseFromParent();
  index->eraseFromParent();
}

llvm::BasicBlock* MakeCounted(const Loop& loop, llvm::ArrayRef<Dimension> dimensions) {
  llvm::BasicBlock* before = loop.Preheader();
  llvm::BasicBlock* header = loop.Header();
  llvm::BasicBlock* latch = LatchOf(loop);
  llvm::BasicBlock* outermost = header;
  auto carried = llvm::to_vector(llvm::make_pointer_range(header->phis()));
  // Each outer dimension is a loop that is put just around the original one.
  for (const auto [number, dimension] : llvm::enumerate(dimensions.drop_back())) {
    llvm::Instruction* test = header->getTerminator();
    llvm::BasicBlock* outer = NewBlock(header);
    llvm::BasicBlock* inside = NewBlock(header);
    llvm::BasicBlock* again = NewBlock(test->getSuccessor(1));
    llvm::BranchInst* branch =
        llvm::BranchInst::Create(inside, test->getSuccessor(1), loop.next, outer);
    llvm::BranchInst::Create(header, inside);
    llvm::BranchInst::Create(outer, again);
    before->getTerminator()->replaceSuccessorWith(header, outer);
    test->setSuccessor(1, again);
    header->replacePhiUsesWith(before, inside);
    for (llvm::PHINode* value : carried) {
      llvm::PHINode* own = llvm::PHINode::Create(value->getType(), 2, "", branch->getIterator());
      ReplaceLaterUses(*value, own, loop);
      own->addIncoming(value->getIncomingValueForBlock(inside), before);
      own->addIncoming(value, again);
      value->setIncomingValueForBlock(inside, own);
    }
    branch->setCondition(Count(before, outer, again, loop, number, dimension));
    if (number == 0) outermost = outer;
    before = inside;
  }
  ReplaceTest(loop, Count(before, header, latch, loop, dimensions.size() - 1, dimensions.back()));
  return outermost;
}

void MakeTest(const Loop& loop, llvm::ArrayRef<llvm::Value*> counters, llvm::Value* is_within) {
  llvm::BasicBlock* before = loop.Preheader();
  llvm::BasicBlock* header = loop.Header();
  llvm::BasicBlock* latch = LatchOf(loop);
  llvm::BasicBlock* after = header->getTerminator()->getSuccessor(1);
  latch->getTerminator()->replaceSuccessorWith(header, after);
  latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
  for (llvm::PHINode& value : llvm::make_early_inc_range(header->phis())) {
    llvm::PHINode* either = llvm::PHINode::Create(value.getType(), 2, "", after->begin());
    ReplaceLaterUses(value, either, loop);
    either->addIncoming(&value, header);
    either->addIncoming(value.getIncomingValueForBlock(latch), latch);
    value.replaceAllUsesWith(value.getIncomingValueForBlock(before));
    value.eraseFromParent();
  }
  for (const auto [dimension, counter] : llvm::enumerate(counters))
    ReplaceCounter(loop, dimension, counter);
  ReplaceTest(loop, is_within);
}

}  // namespace hetc::codegen::lockstep
