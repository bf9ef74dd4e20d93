#include "codegen/analysis/restructure.h"

#include "codegen/analysis/counted_loops.h"
#include "codegen/analysis/dependences.h"
#include "codegen/memory_uses.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace hetc::codegen {
namespace {

// Whether it may run once for each inner iteration, or not at all.
bool IsRepeatable(llvm::Instruction& step, const Loop& inner) {
  if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(&step)) return branch->isUnconditional();
  if (IsLoopMarker(&step) || llvm::isa<llvm::NoAliasScopeDeclInst>(step)) return true;

  if (step.isLifetimeStartOrEnd()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(step.getOperand(0));
    return variable != nullptr && IsPrivate(*variable, inner);
  }
  return !step.isTerminator() && !step.mayReadOrWriteMemory() &&
         !llvm::isa<llvm::PHINode, llvm::AllocaInst>(step);
}

bool PassesThrough(llvm::PHINode& value, const Loop& outer, const Loop& inner) {
  auto* next = llvm::dyn_cast<llvm::PHINode>(value.getIncomingValueForBlock(LatchOf(outer)));
  return next != nullptr && next->getParent() == inner.Header() &&
         next->getIncomingValueForBlock(inner.Preheader()) == &value &&
         llvm::all_of(value.users(),
                      [&](llvm::User* u) { return u == next || !outer.InBody(u); }) &&
         llvm::all_of(next->users(), [&](llvm::User* u) { return u == &value || inner.InBody(u); });
}

}  // namespace

void AddFallback(const Loop& loop, llvm::Value* condition) {
  llvm::Function& kernel = *loop.begin->getFunction();
  llvm::ValueToValueMapTy copies;
  for (llvm::AllocaInst* variable : AllocasOf(kernel)) {
    if (!variable->isStaticAlloca() || !IsPrivate(*variable, loop)) continue;
    llvm::Instruction* copy = variable->clone();
    copy->insertBefore(variable->getIterator());
    copies[variable] = copy;
  }
  llvm::BasicBlock* first = loop.begin->getParent();
  llvm::BasicBlock* last = loop.end->getParent();
  llvm::BasicBlock* fork = first->splitBasicBlockBefore(loop.begin);
  llvm::BasicBlock* join = last->splitBasicBlock(loop.end->getNextNode());
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::BasicBlock* block : loop.scope) {
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", &kernel));
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  fork->getTerminator()->eraseFromParent();
  llvm::BranchInst::Create(first, blocks.front(), condition, fork);

  auto is_after = [&](llvm::Use& use) {
    return !loop.scope.contains(llvm::cast<llvm::Instruction>(use.getUser())->getParent());
  };
  for (llvm::BasicBlock* block : loop.scope) {
    for (llvm::Instruction& value : *block) {
      if (llvm::none_of(value.uses(), is_after)) continue;
      llvm::PHINode* either = llvm::PHINode::Create(value.getType(), 2, "", join->begin());
      value.replaceUsesWithIf(either, is_after);
      either->addIncoming(&value, last);
      either->addIncoming(copies[&value], llvm::cast<llvm::BasicBlock>(copies[last]));
    }
  }
}

bool IsPerfectNest(const Loop& outer) {
  if (outer.children.size() != 1) return false;
  const Loop& inner = *outer.children.front();
  if (inner.next == nullptr || inner.end == nullptr ||
      llvm::any_of(inner.Trips(), [&](llvm::Value* trips) { return outer.InBody(trips); })) {
    return false;
  }
  for (llvm::BasicBlock* block : outer.body) {
    if (inner.body.contains(block) || block == inner.Header()) continue;
    if (!llvm::all_of(*block, [&](llvm::Instruction& step) { return IsRepeatable(step, inner); })) {
      return false;
    }
  }
  const auto values = outer.Header()->phis();
  return llvm::range_size(values) == llvm::range_size(inner.Header()->phis()) &&
         llvm::all_of(values, [&](llvm::PHINode& v) { return PassesThrough(v, outer, inner); });
}

void Collapse(Loop& outer, const Loop& inner) {
  llvm::IRBuilder<> builder(outer.begin);
  llvm::SmallVector<llvm::Value*> operands(outer.begin->args());
  operands.append(inner.Trips());
  llvm::CallInst* begin = EmitLoopBegin(builder, operands);
  for (llvm::CallInst* index : inner.Markers(kLoopIndexMarker)) {
    index->setArgOperand(0, begin);
    index->setArgOperand(1, builder.getInt32(outer.Trips().size() + ConstantOperand(*index, 1)));
  }
  outer.begin->replaceAllUsesWith(begin);
  outer.begin->eraseFromParent();
  outer.begin = begin;

  llvm::BasicBlock* header = inner.Header();
  llvm::BasicBlock* latch = LatchOf(inner);
  llvm::BasicBlock* preheader = inner.Preheader();
  for (llvm::PHINode& value : llvm::make_early_inc_range(header->phis())) {
    value.replaceUsesWithIf(value.getIncomingValueForBlock(latch),
                            [&](llvm::Use& use) { return !inner.InBody(use.getUser()); });
    value.replaceAllUsesWith(value.getIncomingValueForBlock(preheader));
    value.eraseFromParent();
  }
  llvm::Instruction* test = header->getTerminator();
  latch->getTerminator()->setSuccessor(0, test->getSuccessor(1));
  latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
  llvm::BranchInst::Create(test->getSuccessor(0), header);
  for (llvm::Instruction* control :
       std::initializer_list<llvm::Instruction*>{test, inner.next, inner.end, inner.begin}) {
    control->eraseFromParent();
  }
}

}  // namespace hetc::codegen
