#include "codegen/flatten.h"

#include <deque>

#include "codegen/fortran_tags.h"
#include "codegen/kernel_form.h"
#include "codegen/lasting_variables.h"
#include "codegen/math_calls.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"
#include "codegen/routine_attributes.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::codegen {
namespace {

// Instructions that optional inlining may add to one function, counted before optimisation.
constexpr int64_t kInliningBudget = 20000;

using FunctionSet = llvm::SetVector<llvm::Function*>;

// The functions that call `marker`, directly or through functions that `passes_on` accepts.
FunctionSet CallersOf(llvm::Function* marker, bool (*passes_on)(const llvm::Function&)) {
  FunctionSet callers;
  auto add_callers = [&](llvm::Function* callee) {
    for (llvm::User* user : callee->users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCalledOperand() == callee)
        callers.insert(call->getFunction());
    }
  };
  if (marker != nullptr) add_callers(marker);
  for (size_t i = 0; i < callers.size(); ++i) {
    if (passes_on(*callers[i])) add_callers(callers[i]);
  }
  return callers;
}

bool IsAlwaysInline(const llvm::Function& function) {
  return function.hasFnAttribute(llvm::Attribute::AlwaysInline) && function.hasLocalLinkage();
}

// Whether it holds loops or calls a bound routine, so that it cannot stay a call.
bool NeedsContext(llvm::Function& function, llvm::DenseMap<llvm::Function*, bool>& known) {
  if (const auto [entry, is_new] = known.try_emplace(&function, false); !is_new) {
    return entry->second;
  }
  const bool needs =
      function.getName() == kLoopBeginMarker || function.hasFnAttribute(kBindAttribute) ||
      llvm::any_of(llvm::instructions(function), [&](llvm::Instruction& instruction) {
        auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        return call != nullptr && call->getCalledFunction() != nullptr &&
               NeedsContext(*call->getCalledFunction(), known);
      });
  return known[&function] = needs;
}

// Lines survive inlining only under a call that has a line itself.
void GiveLine(llvm::CallBase& call, const llvm::DISubprogram& callee) {
  llvm::Function& caller = *call.getFunction();
  if (caller.getSubprogram() == nullptr) {
    llvm::DIBuilder builder(*caller.getParent(), /*AllowUnresolved=*/false, callee.getUnit());
    caller.setSubprogram(builder.createFunction(
        callee.getFile(), caller.getName(), "", callee.getFile(), callee.getLine(),
        builder.createSubroutineType(builder.getOrCreateTypeArray({})), callee.getLine(),
        llvm::DINode::FlagArtificial,
        llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagLocalToUnit));
    builder.finalizeSubprogram(caller.getSubprogram());
  }
  if (!call.getDebugLoc()) {
    call.setDebugLoc(llvm::DILocation::get(caller.getContext(), 0, 0, caller.getSubprogram()));
  }
}

void Bind(llvm::CallBase& call) {
  llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->hasFnAttribute(kBindAttribute)) return;
  call.setCalledFunction(call.getModule()->getOrInsertFunction(AttributeOf(*callee, kBindAttribute),
                                                               call.getFunctionType()));
}

// Arrays of run-time size do not stay on the stack.
void EraseStackBookkeeping(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr) continue;
    if (call->getIntrinsicID() == llvm::Intrinsic::stacksave) {
      call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
    } else if (call->getIntrinsicID() != llvm::Intrinsic::stackrestore) {
      continue;
    }
    call->eraseFromParent();
  }
}

// An alloca in the entry block may have been moved there.
void AddMissingLifetimes(llvm::Function& function, bool in_entry) {
  for (llvm::AllocaInst* variable : AllocasOf(function)) {
    if (!in_entry && variable->getParent()->isEntryBlock()) continue;
    if (llvm::none_of(variable->users(), llvm::IsaPred<llvm::LifetimeIntrinsic>)) {
      llvm::IRBuilder<>(variable->getNextNode()).CreateLifetimeStart(variable);
    }
  }
}

// An exception cannot leave a kernel.
void DropUnwinding(llvm::Function& kernel) {
  for (llvm::BasicBlock& block : kernel) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator())) {
      llvm::changeToCall(invoke);
    }
  }
  llvm::removeUnreachableBlocks(kernel);
}

void InlineAndSimplify(llvm::Function& function, bool is_first) {
  llvm::DenseMap<llvm::Function*, bool> needs_context;
  int64_t budget = kInliningBudget;
  auto wanted = [&](llvm::CallBase& call) {
    llvm::Function& callee = *call.getCalledFunction();
    if (callee.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
        NeedsContext(callee, needs_context)) {
      return true;
    }
    if (!MayInline(callee, function) || callee.getInstructionCount() > budget) return false;
    budget -= callee.getInstructionCount();
    return true;
  };
  // The second round takes the calls and sizes that the first one made constant.
  for (int round = 0; round < 2; ++round) {
    InlineCalls(function, wanted);
    if (IsKernel(function)) DropUnwinding(function);
    EraseStackBookkeeping(function);
    AddMissingLifetimes(function, /*in_entry=*/is_first && round == 0);
    HoistAllocas(function);
    PurifyMathCalls(function);
    Simplify(function);
  }
  HoistAllocas(function);
  AnchorLastingVariables(function);
}

}  // namespace

void InlineCalls(llvm::Function& function, llvm::function_ref<bool(llvm::CallBase&)> wanted) {
  struct Pending {
    llvm::WeakVH call;
    llvm::SmallVector<llvm::Function*> path;
  };
  std::deque<Pending> pending;
  llvm::StringSet<> callees;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::CallBase>(instruction)) pending.push_back({&instruction, {&function}});
  }
  for (; !pending.empty(); pending.pop_front()) {
    auto* call = llvm::cast_or_null<llvm::CallBase>(pending.front().call);
    if (call == nullptr) continue;
    if (IsKernel(function)) Bind(*call);
    llvm::Function* callee = call->getCalledFunction();
    llvm::SmallVector<llvm::Function*> path = pending.front().path;
    if (callee == nullptr || callee->isDeclaration() || callee->isInterposable() ||
        llvm::is_contained(path, callee) || !llvm::isInlineViable(*callee).isSuccess() ||
        !wanted(*call)) {
      continue;
    }
    if (const llvm::DISubprogram* lines = callee->getSubprogram()) GiveLine(*call, *lines);
    llvm::InlineFunctionInfo inlined;
    if (!llvm::InlineFunction(*call, inlined).isSuccess()) continue;
    llvm::AttributeFuncs::mergeAttributesForInlining(function, *callee);
    path.push_back(callee);
    callees.insert(callee->getName());
    for (llvm::CallBase* inner : inlined.InlinedCallSites) pending.push_back({inner, path});
  }
  ForgetPromisesOfCalls(function, callees);
}

void HoistAllocas(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    auto* count = alloca ? llvm::dyn_cast<llvm::ConstantInt>(alloca->getArraySize()) : nullptr;
    if (count == nullptr) continue;
    if (!count->isOne()) {
      alloca->setAllocatedType(llvm::ArrayType::get(alloca->getAllocatedType(),
                                                    std::max<int64_t>(count->getSExtValue(), 0)));
      alloca->setOperand(0, llvm::ConstantInt::get(count->getType(), 1));
    }
    if (alloca != &entry.front()) alloca->moveBefore(entry.begin());
  }
}

bool MayInline(const llvm::Function& callee, const llvm::Function& caller) {
  // Without optimisation every function is `noinline`, though the user never said so.
  const bool refuses = callee.hasFnAttribute(llvm::Attribute::NoInline) && !callee.hasOptNone();
  const llvm::StringRef features = AttributeOf(callee, "target-features");
  return !refuses && (features.empty() || features == AttributeOf(caller, "target-features"));
}

bool HasLoops(llvm::Function& function) { return !MarkersIn(function, kLoopBeginMarker).empty(); }

void InlineLoopBodies(llvm::Module& module) {
  const FunctionSet holders = CallersOf(module.getFunction(kLoopBeginMarker), IsAlwaysInline);
  for (llvm::Function* function : holders) {
    if (IsAlwaysInline(*function)) continue;
    InlineCalls(*function,
                [](llvm::CallBase& call) { return IsAlwaysInline(*call.getCalledFunction()); });
    if (IsKernel(*function) || AttributeOf(*function, kRoutineAttribute) == "gang") continue;
    for (llvm::CallInst* begin : MarkersIn(*function, kLoopBeginMarker)) {
      constexpr uint32_t kNoGangAnywhere = kRequestNoGang * kEveryFamily;
      begin->setArgOperand(
          kLoopRequests,
          llvm::ConstantInt::get(begin->getType(),
                                 ConstantOperand(*begin, kLoopRequests) | kNoGangAnywhere));
    }
  }
  // Callers come after their callees.
  for (llvm::Function* function : llvm::reverse(holders)) {
    if (IsAlwaysInline(*function) && function->use_empty()) function->eraseFromParent();
  }
}

void ApplyBindings(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) Bind(*call);
  }
}

void Flatten(llvm::Function& function) {
  HoistAllocas(function);
  InlineAndSimplify(function, /*is_first=*/false);
  if (EraseLifetimes(function)) Simplify(function);
}

void FlattenWithLifetimes(llvm::Function& function) {
  InlineAndSimplify(function, /*is_first=*/true);
}

bool EraseLifetimes(llvm::Function& function) {
  bool had_some = false;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!instruction.isLifetimeStartOrEnd()) continue;
    instruction.eraseFromParent();
    had_some = true;
  }
  return had_some;
}

}  // namespace hetc::codegen
