#include "codegen/analysis/absolute_counters.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

namespace hetc::codegen {
namespace {

namespace match = llvm::PatternMatch;

constexpr char kCounterMetadata[] = "hetc.counter";

bool IsUnitStep(llvm::Value* step) {
  return match::match(step, match::m_CombineOr(match::m_One(), match::m_AllOnes()));
}

// The induction that the counter should follow, if it should not simply be the index.
llvm::CallInst* LeadingInduction(const Loop& loop, unsigned dimension,
                                 llvm::ArrayRef<llvm::CallInst*> indices, const LoopNest& nest,
                                 const llvm::DominatorTree& dominators) {
  auto changes = [&](llvm::Value* value) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    return step != nullptr && nest.Around(step) != nullptr;
  };
  if (!changes(loop.Trips()[dimension])) return nullptr;
  for (llvm::CallInst* index : indices) {
    for (llvm::User* user : index->users()) {
      llvm::CallInst* induction = AsMarker(user, kInductionMarker);
      if (induction == nullptr || induction->getType()->getIntegerBitWidth() > 64) continue;
      llvm::Value* first = induction->getArgOperand(kInductionFirst);
      if (IsUnitStep(induction->getArgOperand(kInductionStep)) && changes(first) &&
          dominators.dominates(first, loop.begin) && MovesSlowly(first, nest)) {
        return induction;
      }
    }
  }
  return nullptr;
}

void AddCounter(const Loop& loop, unsigned dimension, const LoopNest& nest,
                const llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::CallInst*> indices = loop.Markers(kLoopIndexMarker);
  llvm::erase_if(indices,
                 [&](llvm::CallInst* index) { return ConstantOperand(*index, 1) != dimension; });
  llvm::CallInst* leader = LeadingInduction(loop, dimension, indices, nest, dominators);
  llvm::IRBuilder<> builder(loop.begin);
  llvm::Value* base = builder.getInt64(0);
  bool no_wrap = true;
  if (leader != nullptr) {
    const bool is_signed = ConstantOperand(*leader, kInductionNoWrap) != 0;
    base =
        builder.CreateIntCast(leader->getArgOperand(kInductionFirst), base->getType(), is_signed);
    if (ConstantOperand(*leader, kInductionStep) < 0) base = builder.CreateNeg(base);
    no_wrap = is_signed || !leader->getType()->isIntegerTy(64);
  }
  builder.SetInsertPoint(loop.body.front()->getFirstInsertionPt());
  llvm::Value* own = EmitCall(builder, kLoopIndexMarker, builder.getInt64Ty(),
                              {loop.begin, builder.getInt32(dimension)});
  llvm::CallInst* counter = EmitInduction(builder, own, base, builder.getInt64(1), no_wrap);
  counter->setMetadata(kCounterMetadata, llvm::MDNode::get(counter->getContext(), {}));
  llvm::Value* steps = counter;
  if (leader != nullptr) {
    steps = builder.CreateSub(counter, base);
    leader->setArgOperand(kInductionIndex, counter);
    leader->setArgOperand(kInductionFirst, llvm::Constant::getNullValue(leader->getType()));
  }
  for (llvm::CallInst* index : indices) {
    index->replaceAllUsesWith(steps);
    index->eraseFromParent();
  }
}

}  // namespace

bool MovesSlowly(llvm::Value* value, const LoopNest& nest, int depth) {
  constexpr int kDeepest = 8;
  auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (step == nullptr || nest.Around(step) == nullptr || AsMarker(step, kLoopIndexMarker))
    return true;
  if (depth == kDeepest) return false;
  auto is_slow = [&](llvm::Value* operand) { return MovesSlowly(operand, nest, depth + 1); };
  if (llvm::CallInst* induction = AsMarker(step, kInductionMarker)) {
    return IsUnitStep(induction->getArgOperand(kInductionStep)) &&
           llvm::all_of(induction->args(), is_slow);
  }
  llvm::Value* a = nullptr;
  llvm::Value* b = nullptr;
  if (match::match(step, match::m_MaxOrMin(match::m_Value(a), match::m_Value(b)))) {
    return is_slow(a) && is_slow(b);
  }
  return (step->isCast() || step->getOpcode() == llvm::Instruction::Add ||
          step->getOpcode() == llvm::Instruction::Sub) &&
         llvm::all_of(step->operand_values(), is_slow);
}

void AddCounters(llvm::Function& kernel) {
  LoopNest nest(kernel);
  const llvm::DominatorTree dominators(kernel);
  for (const Loop& loop : nest.Loops()) {
    if (loop.next == nullptr || loop.body.empty() || CounterOf(loop, 0) != nullptr) continue;
    for (unsigned d = 0; d < loop.Trips().size(); ++d) AddCounter(loop, d, nest, dominators);
  }
}

llvm::CallInst* CounterOf(const Loop& loop, unsigned dimension) {
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    if (ConstantOperand(*index, 1) != dimension || !index->hasOneUse()) continue;
    llvm::CallInst* user = AsMarker(index->user_back(), kInductionMarker);
    if (user != nullptr && user->hasMetadata(kCounterMetadata)) return user;
  }
  return nullptr;
}

void NarrowLoop(const Loop& loop, llvm::Value* skipped, llvm::Value* count) {
  llvm::IRBuilder<> builder(loop.begin);
  llvm::CallInst* counter = CounterOf(loop, 0);
  counter->setArgOperand(kInductionFirst,
                         builder.CreateAdd(counter->getArgOperand(kInductionFirst), skipped));
  loop.begin->setArgOperand(kLoopTrips, count);
}

}  // namespace hetc::codegen
