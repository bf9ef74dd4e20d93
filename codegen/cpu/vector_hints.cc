#include "codegen/cpu/vector_hints.h"

#include "codegen/memory_uses.h"
#include "codegen/reducer.h"
#include "llvm/Analysis/ValueTracking.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using Chain = llvm::SetVector<llvm::Value*>;

// A private array is one piece of memory for all iterations, so its accesses keep their order.
bool MayBePrivate(llvm::Value* address, bool some_private_escapes) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  return llvm::any_of(objects, [&](const llvm::Value* object) {
    return llvm::isa<llvm::AllocaInst>(object) ||
           (some_private_escapes && !llvm::isa<llvm::Argument, llvm::Constant>(object));
  });
}

void MarkIndependent(const Loop& loop) {
  const bool some_private_escapes =
      llvm::any_of(AllocasOf(*loop.begin->getFunction()), [](llvm::AllocaInst* variable) {
        return llvm::any_of(MemoryUsesOf(variable),
                            [](const MemoryUse& use) { return use.escapes; });
      });
  llvm::SmallVector<llvm::Instruction*> accesses;
  for (llvm::BasicBlock* block : loop.body) {
    for (llvm::Instruction& access : *block) {
      llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
      if (address != nullptr && !access.isAtomic() &&
          !MayBePrivate(address, some_private_escapes)) {
        accesses.push_back(&access);
      }
    }
  }
  auto latches = llvm::to_vector(llvm::predecessors(loop.Header()));
  llvm::erase(latches, loop.Preheader());
  MarkIndependentAccesses(accesses, latches);
}

// The operation as `max(a, b)` or `min(a, b)`, however it is written; or no intrinsic.
std::tuple<Intrinsic::ID, llvm::Value*, llvm::Value*> AsExtremum(llvm::Value* value) {
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value)) {
    const Intrinsic::ID id = call->getIntrinsicID();
    if (id == Intrinsic::maxnum || id == Intrinsic::minnum) {
      return {id, call->getArgOperand(0), call->getArgOperand(1)};
    }
  }
  auto* select = llvm::dyn_cast<llvm::SelectInst>(value);
  auto* test = select ? llvm::dyn_cast<llvm::FCmpInst>(select->getCondition()) : nullptr;
  if (test == nullptr || test->isEquality()) return {};
  llvm::Value* a = select->getTrueValue();
  llvm::Value* b = select->getFalseValue();
  const bool straight = test->getOperand(0) == a && test->getOperand(1) == b;
  if (!straight && (test->getOperand(0) != b || test->getOperand(1) != a)) return {};
  const bool greater = (test->getPredicate() & llvm::FCmpInst::FCMP_OGT) != 0;
  const bool less = (test->getPredicate() & llvm::FCmpInst::FCMP_OLT) != 0;
  if (greater == less) return {};
  return {greater == straight ? Intrinsic::maxnum : Intrinsic::minnum, a, b};
}

// The values of the accumulator that `total` reads, within the loop.
Chain ChainOf(const Loop& loop, llvm::CallInst& total) {
  Chain chain;
  llvm::SmallVector<llvm::Value*> parts = {total.getArgOperand(kTotalPartial)};
  while (!parts.empty()) {
    llvm::Value* part = parts.pop_back_val();
    if (auto* complex = llvm::dyn_cast<llvm::InsertValueInst>(part)) {
      parts.append(complex->value_op_begin(), complex->value_op_end());
    } else if (loop.InBody(part)) {
      chain.insert(part);
    }
  }
  for (size_t i = 0; i < chain.size(); ++i) {
    for (llvm::User* user : chain[i]->users()) {
      if (loop.InBody(user) && user->getType() == chain[i]->getType() &&
          !AsMarker(user, kTotalMarker)) {
        chain.insert(user);
      }
    }
  }
  return chain;
}

// The vectoriser wants to know that there is no NaN. Replacing a NaN by the identity makes that
// true, and ignores it just as `fmax` and `x > m ? x : m` do.
void RewriteExtrema(const Chain& chain, const Reducer& reducer) {
  const bool is_max = reducer.op == ReductionOperator::kMax;
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Value*>> replacements;
  for (llvm::Value* step : chain) {
    auto [id, running, item] = AsExtremum(step);
    if (chain.contains(item)) std::swap(running, item);
    if (id != (is_max ? Intrinsic::maxnum : Intrinsic::minnum) || chain.contains(item)) continue;
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(step));
    llvm::Value* number = builder.CreateBinaryIntrinsic(id, item, reducer.Identity());
    llvm::FastMathFlags flags;
    flags.setNoNaNs();
    flags.setNoSignedZeros();
    replacements.emplace_back(llvm::cast<llvm::Instruction>(step),
                              builder.CreateBinaryIntrinsic(id, running, number, flags));
  }
  for (const auto& [step, replacement] : replacements) step->replaceAllUsesWith(replacement);
}

void AllowReordering(const Loop& loop, llvm::CallInst& total) {
  const Reducer reducer = Reducer::OfTotal(total);
  if (reducer.kind != ScalarKind::kFloat && reducer.kind != ScalarKind::kComplex) return;
  const Chain chain = ChainOf(loop, total);
  if (reducer.op == ReductionOperator::kMax || reducer.op == ReductionOperator::kMin) {
    RewriteExtrema(chain, reducer);
    return;
  }
  for (llvm::Value* step : chain) {
    if (!llvm::isa<llvm::FPMathOperator>(step)) continue;
    llvm::cast<llvm::Instruction>(step)->setHasAllowReassoc(true);
    llvm::cast<llvm::Instruction>(step)->setHasNoSignedZeros(true);
  }
}

// Around a counted one that LLVM unrolls, it would make slow gathers of its accesses.
bool HasLoopInside(const Loop& loop) {
  return llvm::any_of(loop.children, [](const Loop* child) {
    return !child->Trips().empty() || HasLoopInside(*child);
  });
}

}  // namespace

void AddVectorHints(const Loop& loop) {
  if (loop.Request() == 0) return;
  for (llvm::CallInst* total : loop.Markers(kTotalMarker)) AllowReordering(loop, *total);
  if (!HasLoopInside(loop)) MarkIndependent(loop);
}

}  // namespace hetc::codegen
