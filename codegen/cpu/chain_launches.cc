#include "codegen/cpu/chain_launches.h"

#include <cstddef>

#include "codegen/analysis/aliasing.h"
#include "codegen/flatten.h"
#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

using Functions = llvm::SetVector<llvm::Function*>;
using Instructions = llvm::SetVector<llvm::Instruction*>;

// Counted before optimisation.
constexpr unsigned kLargestInlinedStep = 4000;
constexpr unsigned kLargestInlinedOther = 60;
constexpr int64_t kInliningBudget = 12000;
// Calls from a time loop down to a launch.
constexpr int kDeepestCall = 3;

// These finish the chain themselves where they have to.
constexpr llvm::StringLiteral kHarmlessCalls[] = {
    "hetc_queue",     "hetc_loops_queue", "hetc_device_type",  "hetc_data_enter",
    "hetc_data_exit", "hetc_data_update", "hetc_current_value"};

llvm::StringRef CalleeName(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call != nullptr && call->getCalledFunction() != nullptr
             ? call->getCalledFunction()->getName()
             : "";
}

// Null unless the instruction launches a region whose stages are launched by host code.
llvm::Function* ControlOf(llvm::Instruction& step) {
  return CalleeName(step) == "hetc_launch_control"
             ? llvm::dyn_cast<llvm::Function>(step.getOperand(2))
             : nullptr;
}

bool MayJoin(llvm::Instruction& step) {
  if (llvm::Function* control = ControlOf(step))
    return llvm::any_of(llvm::instructions(*control), MayJoin);
  if (CalleeName(step) != "hetc_launch" && CalleeName(step) != "hetc_launch_stage") return false;
  auto* kernel = llvm::dyn_cast<llvm::GlobalVariable>(step.getOperand(1));
  if (kernel == nullptr || !kernel->hasInitializer()) return false;
  auto* members = llvm::cast<llvm::StructType>(kernel->getValueType());
  const unsigned spans = step.getDataLayout().getStructLayout(members)->getElementContainingOffset(
      offsetof(HetcKernel, spans));
  return !kernel->getInitializer()->getAggregateElement(spans)->isNullValue();
}

bool IsLaunch(const llvm::Value& value) { return CalleeName(value).starts_with("hetc_launch"); }

// Whether only the host and the runtime know it, and no kernel does.
bool IsHostsOwn(llvm::Value* object) {
  if (auto* constant = llvm::dyn_cast<llvm::GlobalVariable>(object)) return constant->isConstant();
  return llvm::isa<llvm::AllocaInst>(object) &&
         llvm::all_of(MemoryUsesOf(object), [](const MemoryUse& use) {
           auto* store = llvm::dyn_cast<llvm::StoreInst>(use.User());
           if (!use.escapes || IsLaunch(*use.User()) ||
               llvm::is_contained(kHarmlessCalls, CalleeName(*use.User())))
             return true;
           if (store == nullptr) return false;
           int64_t offset = 0;
           llvm::Value* holder = llvm::GetPointerBaseWithConstantOffset(
               store->getPointerOperand(), offset, store->getDataLayout());
           return offset % sizeof(HetcOperand) == offsetof(HetcOperand, dimensions) &&
                  llvm::any_of(holder->users(), [](llvm::User* user) {
                    return CalleeName(*user).starts_with("hetc_data_");
                  });
         });
}

// What may run from `starts` on, forwards or backwards, as long as `passes` says yes.
Instructions Reach(Instructions found, bool forwards,
                   llvm::function_ref<bool(llvm::Instruction&)> passes) {
  for (size_t i = 0; i < found.size(); ++i) {
    llvm::Instruction* step = found[i];
    auto add = [&](llvm::Instruction& next) {
      if (passes(next)) found.insert(&next);
    };
    if (llvm::Instruction* next = forwards ? step->getNextNode() : step->getPrevNode()) {
      add(*next);
    } else if (forwards) {
      for (llvm::BasicBlock* block : llvm::successors(step)) add(block->front());
    } else {
      for (llvm::BasicBlock* block : llvm::predecessors(step->getParent())) add(block->back());
    }
  }
  return found;
}

// What may run after one of the instructions and before one, themselves included if they repeat.
Instructions Between(const Instructions& ends,
                     llvm::function_ref<bool(llvm::Instruction&)> passes) {
  const Instructions before = Reach(ends, /*forwards=*/false, passes);
  Instructions starts;
  for (llvm::Instruction* end : ends) {
    llvm::Instruction* next =
        end->isTerminator() ? &end->getSuccessor(0)->front() : end->getNextNode();
    if (before.contains(next)) starts.insert(next);
  }
  return Reach(starts, /*forwards=*/true,
               [&](llvm::Instruction& step) { return before.contains(&step); });
}

// Brings the launches of callees, and small functions such as a swap, into the function. Returns
// whether one launch may follow another.
bool Gather(llvm::Function& function, const Functions& launching) {
  auto launches = [&](llvm::Instruction& step) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
    return MayJoin(step) || (call != nullptr && launching.contains(call->getCalledFunction()));
  };
  Instructions ends;
  Instructions outside;
  for (llvm::Instruction& step : llvm::instructions(function)) {
    if (launches(step)) ends.insert(&step);
    if (llvm::isa<llvm::CallBase>(step)) outside.insert(&step);
  }
  const Instructions between = Between(ends, [](llvm::Instruction&) { return true; });
  if (between.empty()) return false;
  outside.remove_if(
      [&](llvm::Instruction* step) { return between.contains(step) || ends.contains(step); });
  int64_t budget = kInliningBudget;
  InlineCalls(function, [&](llvm::CallBase& call) {
    llvm::Function& callee = *call.getCalledFunction();
    const unsigned size = callee.getInstructionCount();
    return !outside.contains(&call) && MayInline(callee, function) && !HasLoops(callee) &&
           size <= (launching.contains(&callee) ? kLargestInlinedStep : kLargestInlinedOther) &&
           (budget -= size) > 0;
  });
  return true;
}

class Chainer {
 public:
  // A chain may go through a control function, from its caller and back.
  Chainer(llvm::Function& function, bool is_control)
      : function_(function), is_control_(is_control) {}

  void Run() {
    RunPasses(function_, "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg,loop-simplify");
    Instructions launches;
    for (llvm::Instruction& step : llvm::instructions(function_)) {
      if (MayJoin(step)) launches.insert(&step);
    }
    FindLoopsWithoutLaunches(launches);
    Instructions ends = launches;
    if (is_control_) {
      for (llvm::BasicBlock& block : function_) {
        if (llvm::isa<llvm::ReturnInst>(block.back()) &&
            llvm::all_of(AllocasOf(function_), IsHostsOwn))
          ends.insert(&block.back());
      }
    }
    const Instructions goes_on =
        Reach(ends, /*forwards=*/false, [&](llvm::Instruction& step) { return Passes(step); });
    Instructions starts;
    if (is_control_) starts.insert(&function_.front().front());
    for (llvm::Instruction* launch : launches) {
      if (goes_on.contains(launch->getNextNode())) starts.insert(launch);
    }
    // The first instruction of each way that leads to no launch.
    Instructions last;
    const Instructions pending = Reach(starts, /*forwards=*/true, [&](llvm::Instruction& step) {
      if (!goes_on.contains(&step)) last.insert(&step);
      return goes_on.contains(&step);
    });
    if (is_control_ && !goes_on.contains(starts.front())) last.insert(starts.front());
    for (llvm::Instruction* step : pending) Announce(*step);
    for (llvm::Instruction* step : last) {
      llvm::IRBuilder<> builder(step);
      if (llvm::isa<llvm::PHINode>(step))
        builder.SetInsertPoint(step->getParent()->getFirstInsertionPt());
      EmitCall(builder, "hetc_chain_finish", builder.getVoidTy(), {});
    }
  }

 private:
  // It would cost too much to announce each of their accesses.
  void FindLoopsWithoutLaunches(const Instructions& launches) {
    const llvm::DominatorTree dominators(function_);
    const llvm::LoopInfo loops(dominators);
    llvm::SmallPtrSet<const llvm::Loop*, 8> launching;
    for (llvm::Instruction* launch : launches) {
      for (const llvm::Loop* loop = loops.getLoopFor(launch->getParent()); loop != nullptr;
           loop = loop->getParentLoop())
        launching.insert(loop);
    }
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      if (launching.contains(loop)) continue;
      for (llvm::BasicBlock* from : llvm::predecessors(loop->getHeader()))
        loop_entries_.insert(from->getTerminator());
    }
  }

  // Returns false if it may notice the chain other than through these.
  bool AddAccesses(llvm::Instruction& step, llvm::SmallVectorImpl<Reference>& references) {
    if (auto* end = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&step))
      return IsOwn(end->getArgOperand(0)) || AddDeath(*end, references);
    auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
    if (call != nullptr && (llvm::is_contained(kHarmlessCalls, CalleeName(step)) || MayJoin(step) ||
                            IsMathCall(*call)))
      return true;
    if (call != nullptr && (call->mayThrow() || call->isTerminator())) return false;
    if (!AddReferences(step, references)) return false;
    llvm::erase_if(references,
                   [&](const Reference& reference) { return IsOwn(reference.address); });
    return true;
  }

  // It only sets `errno`.
  static bool IsMathCall(const llvm::CallBase& call) {
    return IsDeviceMathFunction(CalleeName(call)) && call.getCalledFunction()->isDeclaration() &&
           llvm::none_of(call.args(), [](const llvm::Value* argument) {
             return argument->getType()->isPointerTy();
           });
  }

  static bool AddDeath(llvm::LifetimeIntrinsic& marker,
                       llvm::SmallVectorImpl<Reference>& references) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(marker.getArgOperand(0));
    const std::optional<llvm::TypeSize> bytes =
        variable != nullptr ? variable->getAllocationSize(marker.getDataLayout()) : std::nullopt;
    if (bytes)
      references.push_back({&marker, variable, llvm::IRBuilder<>(&marker).getInt64(*bytes), true});
    return bytes.has_value();
  }

  bool IsOwn(llvm::Value* address) {
    const auto [entry, is_new] = own_.try_emplace(ObjectOf(address));
    if (is_new) entry->second = IsHostsOwn(entry->first);
    return entry->second;
  }

  bool Passes(llvm::Instruction& step) {
    llvm::SmallVector<Reference> references;
    return !loop_entries_.contains(&step) && AddAccesses(step, references);
  }

  void Announce(llvm::Instruction& step) {
    llvm::IRBuilder<> builder(&step);
    if (MayJoin(step)) EmitCall(builder, "hetc_chain_next", builder.getVoidTy(), {});
    llvm::SmallVector<Reference> references;
    AddAccesses(step, references);
    for (const Reference& reference : references) {
      EmitCall(builder, "hetc_chain_touch", builder.getVoidTy(),
               {reference.address, builder.CreateZExt(reference.bytes, builder.getInt64Ty()),
                builder.getInt32(reference.writes ? 1 : 0)});
    }
  }

  llvm::Function& function_;
  bool is_control_;
  llvm::SmallPtrSet<llvm::Instruction*, 8> loop_entries_;
  llvm::DenseMap<llvm::Value*, bool> own_;
};

}  // namespace

void ChainLaunches(llvm::Module& module) {
  Functions launching;
  Functions controls;
  for (llvm::Function& entry : module) {
    if (!entry.getName().starts_with("hetc_launch")) continue;
    for (llvm::User* user : entry.users()) {
      auto* launch = llvm::dyn_cast<llvm::CallInst>(user);
      if (launch == nullptr || !MayJoin(*launch)) continue;
      launching.insert(launch->getFunction());
      if (llvm::Function* control = ControlOf(*launch)) controls.insert(control);
    }
  }
  launching.set_subtract(controls);
  for (int depth = 0; depth < kDeepestCall; ++depth) {
    for (llvm::Function* callee : llvm::to_vector(launching)) {
      for (llvm::User* user : callee->users()) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(user))
          launching.insert(call->getFunction());
      }
    }
  }
  // All are gathered first, so that none takes in code that finishes the chain.
  llvm::SmallVector<llvm::Function*> chosen;
  for (llvm::Function* function : llvm::reverse(launching)) {
    if (!function->hasOptNone() && !IsKernel(*function) && !HasLoops(*function) &&
        Gather(*function, launching))
      chosen.push_back(function);
  }
  for (llvm::Function* function : chosen) Chainer(*function, /*is_control=*/false).Run();
  for (llvm::Function* control : controls) Chainer(*control, /*is_control=*/true).Run();
}

}  // namespace hetc::codegen
