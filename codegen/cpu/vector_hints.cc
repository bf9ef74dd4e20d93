#include "codegen/cpu/vector_hints.h"

#include "codegen/math_calls.h"
#include "codegen/memory_uses.h"
#include "codegen/reducer.h"
#include "codegen/remark_names.h"
#include "codegen/remarks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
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

void KeepScalar(const Loop& loop) {
  llvm::LLVMContext& context = loop.begin->getContext();
  llvm::MDNode* width = llvm::MDNode::get(
      context,
      {llvm::MDString::get(context, "llvm.loop.vectorize.width"),
       llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1))});
  llvm::MDNode* identity = nullptr;
  for (llvm::BasicBlock* latch : llvm::predecessors(loop.Header())) {
    if (latch == loop.Preheader()) continue;
    llvm::Instruction* branch = latch->getTerminator();
    if (identity == nullptr) {
      identity = llvm::makePostTransformationMetadata(
          context, branch->getMetadata(llvm::LLVMContext::MD_loop), {}, {width});
    }
    branch->setMetadata(llvm::LLVMContext::MD_loop, identity);
  }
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

bool HasIndependentInside(const Loop& loop) {
  return llvm::any_of(loop.children, [](const Loop* child) {
    return child->Request() != 0 || child->begin->hasMetadata(kInLockstepMetadata) ||
           HasIndependentInside(*child);
  });
}

// What no vectoriser can deal with, or nothing.
std::string ObstacleIn(llvm::Instruction& step) {
  auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  const llvm::StringRef name = callee != nullptr ? callee->getName() : "";
  if (step.isAtomic() || name == "hetc_cpu_tally_start") return "it has an atomic operation";
  if (step.isVolatile()) return "it has a volatile access";
  if (step.getType()->isX86_FP80Ty()) return "it computes in extended precision";
  if (call == nullptr || call->doesNotReturn()) return "";
  if (callee == nullptr) return "it calls through a pointer, or has inline assembly";
  if (callee->isIntrinsic() || name.starts_with("hetc") || IsDeviceMathFunction(name)) return "";
  return "it calls '" + llvm::demangle(name) + "'";
}

std::string ObstacleIn(const Loop& loop) {
  if (loop.begin->hasMetadata(kScattersMetadata)) return "its accesses are far apart";
  for (llvm::BasicBlock* block : loop.body) {
    for (llvm::Instruction& step : *block) {
      if (std::string obstacle = ObstacleIn(step); !obstacle.empty()) return obstacle;
    }
  }
  return "";
}

bool WritesPrivateArray(const Loop& loop) {
  return llvm::any_of(AllocasOf(*loop.begin->getFunction()), [&](llvm::AllocaInst* variable) {
    return llvm::any_of(MemoryUsesOf(variable), [&](const MemoryUse& use) {
      return use.writes && loop.InBody(use.User());
    });
  });
}

void MarkForVectorizer(const Loop& loop) {
  llvm::DISubprogram* function = loop.begin->getFunction()->getSubprogram();
  const SourceLine place = LineOf(loop);
  if (function == nullptr || place.line == 0) return;
  llvm::LLVMContext& context = function->getContext();
  auto* scope = llvm::DILexicalBlockFile::get(
      context, function, llvm::DIFile::get(context, place.file, function->getDirectory()), 0);
  llvm::MDNode* identity = nullptr;
  for (llvm::BasicBlock* latch : llvm::predecessors(loop.Header())) {
    if (latch == loop.Preheader()) continue;
    if (identity == nullptr) {
      llvm::SmallVector<llvm::Metadata*> parts = {
          nullptr, llvm::DILocation::get(context, place.line, kKernelLoopColumn, scope)};
      if (llvm::MDNode* old = latch->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop)) {
        llvm::append_range(parts, llvm::drop_begin(old->operands()));
      }
      identity = llvm::MDNode::getDistinct(context, parts);
      identity->replaceOperandWith(0, identity);
    }
    latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, identity);
  }
}

}  // namespace

void RemarkOnLanes(const Loop& loop) {
  if (loop.next == nullptr) return;
  for (const Loop* around = &loop; around != nullptr; around = around->parent) {
    if (around->begin->hasMetadata(kInLockstepMetadata)) return;
  }
  const llvm::DominatorTree dominators(*loop.begin->getFunction());
  const llvm::LoopInfo loops(dominators);
  const llvm::Loop* own = loops.getLoopFor(loop.Header());
  const bool is_innermost = own == nullptr || own->isInnermost();
  if (!is_innermost && (loop.Request() == 0 || HasIndependentInside(loop))) return;
  std::string obstacle = ObstacleIn(loop);
  if (obstacle.empty() && is_innermost) return MarkForVectorizer(loop);
  if (obstacle.empty()) {
    obstacle = WritesPrivateArray(loop) ? "it has loops inside, and writes a private array"
                                        : "the lanes are left to the loops inside it";
  }
  Remark(loop, kScalarLoopRemark + obstacle);
}

void AddVectorHints(const Loop& loop) {
  if (loop.Request() == 0) return;
  for (llvm::CallInst* total : loop.Markers(kTotalMarker)) AllowReordering(loop, *total);
  if (!HasLoopInside(loop)) MarkIndependent(loop);
  if (loop.begin->hasMetadata(kScattersMetadata)) KeepScalar(loop);
}

}  // namespace hetc::codegen
