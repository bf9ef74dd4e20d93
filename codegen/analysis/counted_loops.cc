#include "codegen/analysis/counted_loops.h"

#include "codegen/analysis/aliasing.h"
#include "codegen/analysis/counters.h"
#include "codegen/slice.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace hetc::codegen {
namespace {

constexpr uint64_t kWidestHoistedLoad = 16;

// Null for a plain loop.
llvm::CallInst* BeginOf(const llvm::Loop& loop) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(loop.getHeader()->getTerminator());
  if (branch == nullptr || !branch->isConditional()) return nullptr;
  llvm::CallInst* next = AsMarker(branch->getCondition(), kLoopNextMarker);
  return next != nullptr ? llvm::cast<llvm::CallInst>(next->getArgOperand(0)) : nullptr;
}

bool IsTestedAtTop(const llvm::Loop& loop) {
  return loop.getExitingBlock() == loop.getHeader() &&
         llvm::isa<llvm::BranchInst>(loop.getHeader()->getTerminator());
}

class Counting {
 public:
  // Without a site, all loops are counted and none is to be judged.
  Counting(llvm::Function& kernel, llvm::ArrayRef<Origin> origins, llvm::GlobalVariable* site)
      : origins_(origins),
        site_(site),
        runs_once_(site != nullptr && AttributeOf(kernel, kKernelAttribute) == kOnceKernel),
        dominators_(kernel),
        loops_(dominators_),
        scopes_(MarkersIn(kernel, kLoopBeginMarker)) {
    llvm::erase_if(scopes_, [](llvm::CallInst* begin) { return begin->arg_size() > kLoopTrips; });
  }

  std::vector<OrderedLoop> Run() {
    llvm::SmallVector<llvm::Loop*> chosen = llvm::to_vector(loops_.getLoopsInPreorder());
    llvm::erase_if(chosen, [&](llvm::Loop* loop) { return !Matters(loop); });
    for (llvm::Loop* loop : chosen) Shape(*loop);
    std::vector<OrderedLoop> ordered;
    for (llvm::Loop* loop : llvm::reverse(chosen)) {
      if (loop->getLoopPreheader() == nullptr || loop->getLoopLatch() == nullptr) continue;
      if (BeginOf(*loop) == nullptr) {
        const bool is_auto = runs_once_ && !IsKeptInOrder(*loop);
        const char* reason = Count(*loop, is_auto);
        if (runs_once_ && (reason != nullptr || !is_auto)) {
          ordered.push_back(
              {SiteOf(*loop), reason != nullptr ? reason : "its directive keeps it in order"});
        }
        if (reason != nullptr) continue;
      }
      llvm::CallInst& begin = *BeginOf(*loop);
      Hoist(*loop, begin, Loop{&begin}.Trips());
      auto starts_before = [&](llvm::PHINode& value) {
        return dominators_.dominates(value.getIncomingValueForBlock(loop->getLoopPreheader()),
                                     &begin);
      };
      // What a loop that is shared out carries, each gang counts over its own share.
      const bool is_shared_out = site_ == nullptr && Loop{&begin}.Request() != 0;
      if (!is_shared_out && llvm::all_of(loop->getHeader()->phis(), starts_before))
        ReplaceCounters(*loop, begin);
    }
    return ordered;
  }

 private:
  // A marker loop with no dimensions is how a directive keeps a plain loop in order.
  bool IsKeptInOrder(const llvm::Loop& loop) const {
    auto precedes = [&](llvm::CallInst* marker) {
      return dominators_.dominates(marker, loop.getHeader());
    };
    return llvm::any_of(scopes_, [&](llvm::CallInst* begin) {
      return loops_.getLoopFor(begin->getParent()) == loop.getParentLoop() && precedes(begin) &&
             llvm::none_of(Loop{begin}.Markers(kLoopEndMarker), precedes);
    });
  }

  // Whether it, or a loop around it, is to be judged.
  bool Matters(const llvm::Loop* loop) const {
    if (loop == nullptr || site_ == nullptr) return loop != nullptr;
    llvm::CallInst* begin = BeginOf(*loop);
    return (begin != nullptr ? Loop{begin}.AsksAnywhere(kRequestAuto) : runs_once_) ||
           Matters(loop->getParentLoop());
  }

  // Gives it a preheader, one latch, and blocks of their own after its test.
  void Shape(llvm::Loop& loop) {
    llvm::BasicBlock* header = loop.getHeader();
    if (loop.getLoopPreheader() == nullptr) {
      llvm::InsertPreheaderForLoop(&loop, &dominators_, &loops_, nullptr, false);
    }
    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop.getLoopLatches(latches);
    llvm::MDNode* identity = loop.getLoopID();
    const llvm::SetVector<llvm::BasicBlock*> distinct(latches.begin(), latches.end());
    llvm::SplitBlockPredecessors(header, distinct.getArrayRef(), "", &dominators_, &loops_);
    if (identity != nullptr) loop.setLoopID(identity);
    if (!IsTestedAtTop(loop) || BeginOf(loop) != nullptr) return;
    for (llvm::BasicBlock* next : llvm::to_vector(llvm::successors(header))) {
      llvm::SplitBlockPredecessors(next, header, "", &dominators_, &loops_);
    }
  }

  // Moves what no iteration changes to `point`. Loads move if every iteration does them, and are
  // guarded by `trips`; without those, only if they are part of the loop's test.
  void Hoist(llvm::Loop& loop, llvm::Instruction& point, llvm::ArrayRef<llvm::Value*> trips) {
    llvm::SmallVector<Reference> writes;
    bool is_understood = true;
    for (llvm::BasicBlock* block : loop.blocks()) {
      for (llvm::Instruction& step : *block) is_understood &= AddReferences(step, writes);
    }
    llvm::erase_if(writes, [](const Reference& reference) { return !reference.writes; });
    const Aliasing aliasing(origins_, loop.getBlocks());
    auto is_unchanged = [&](llvm::LoadInst& load) {
      const Reference read = {&load, load.getPointerOperand(), nullptr, false};
      return is_understood &&
             load.getDataLayout().getTypeStoreSize(load.getType()) <= kWidestHoistedLoad &&
             llvm::all_of(writes, [&](const Reference& w) { return aliasing.AreApart(w, read); });
    };
    // A variable's uses say which loop it belongs to, so they stay where they are.
    auto is_ready = [&](llvm::Value* operand) {
      return !llvm::isa<llvm::AllocaInst>(operand) && dominators_.dominates(operand, &point);
    };
    llvm::LoopBlocksRPO blocks(&loop);
    blocks.perform(&loops_);
    for (llvm::BasicBlock* block : blocks) {
      const bool is_certain = trips.empty() ? block == loop.getHeader()
                                            : dominators_.dominates(block, loop.getLoopLatch());
      for (llvm::Instruction& step : llvm::make_early_inc_range(*block)) {
        if (step.isTerminator() || !llvm::all_of(step.operand_values(), is_ready)) continue;
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
        const bool is_safe = llvm::isSafeToSpeculativelyExecute(&step);
        if (load != nullptr
                ? is_certain && (site_ != nullptr || trips.empty()) && is_unchanged(*load)
                : Slice::IsPure(step) && (is_safe || (is_certain && is_understood))) {
          step.moveBefore(point.getIterator());
          if (!is_safe && !trips.empty()) Guard(step, trips);
        }
      }
    }
  }

  // Keeps a load or a division harmless when its loop has no iterations.
  static void Guard(llvm::Instruction& step, llvm::ArrayRef<llvm::Value*> trips) {
    llvm::IRBuilder<> builder(&step);
    llvm::Value* runs = builder.getTrue();
    for (llvm::Value* trip : trips) runs = builder.CreateAnd(builder.CreateIsNotNull(trip), runs);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&step)) return GuardLoad(*load, runs);
    step.setOperand(1, builder.CreateSelect(runs, step.getOperand(1),
                                            llvm::ConstantInt::get(step.getType(), 1)));
  }

  // Makes it a marker loop, or says why not.
  const char* Count(llvm::Loop& loop, bool is_auto) {
    llvm::Instruction& point = loop.getLoopPreheader()->back();
    Hoist(loop, point, {});
    llvm::BasicBlock* header = loop.getHeader();
    if (loop.getExitingBlock() == nullptr) return "it has more than one exit";
    if (!IsTestedAtTop(loop) ||
        llvm::any_of(*header, [](llvm::Instruction& step) { return step.mayHaveSideEffects(); })) {
      return "it is not tested before each iteration";
    }
    llvm::IRBuilder<> builder(&point);
    llvm::Value* trips = EmitTripCount(builder, loop);
    if (trips == nullptr) return "its number of iterations is not known before it starts";
    llvm::Value* unset = builder.getInt64(0);
    const unsigned requests = is_auto ? kRequestAuto * kEveryFamily : 0;
    ReplaceTest(loop, *EmitLoopBegin(builder, {SiteOf(loop), builder.getInt32(requests), unset,
                                               unset, unset, unset, trips}));
    return nullptr;
  }

  static void ReplaceTest(llvm::Loop& loop, llvm::CallInst& begin) {
    llvm::BasicBlock* header = loop.getHeader();
    auto* branch = llvm::cast<llvm::BranchInst>(header->getTerminator());
    if (!loop.contains(branch->getSuccessor(0))) branch->swapSuccessors();
    llvm::BasicBlock* body = branch->getSuccessor(0);
    llvm::BasicBlock* exit = branch->getSuccessor(1);
    llvm::IRBuilder<> builder(branch);
    llvm::CallInst* next = EmitCall(builder, kLoopNextMarker, builder.getInt1Ty(), &begin);
    branch->setCondition(next);
    while (!llvm::isa_and_nonnull<llvm::PHINode>(next->getPrevNode()) && next->getPrevNode()) {
      llvm::Instruction* step = next->getPrevNode();
      llvm::Instruction* copy = step->clone();
      copy->insertBefore(exit->begin());
      step->replaceUsesWithIf(copy, [&](llvm::Use& use) {
        return !loop.contains(llvm::cast<llvm::Instruction>(use.getUser()));
      });
      step->moveBefore(body->begin());
      for (llvm::Instruction* one : {step, copy}) {
        if (one->use_empty()) one->eraseFromParent();
      }
    }
    builder.SetInsertPoint(body->begin());
    EmitCall(builder, kLoopIndexMarker, builder.getInt64Ty(), {&begin, builder.getInt32(0)});
    builder.SetInsertPoint(exit->begin());
    EmitCall(builder, kLoopEndMarker, builder.getVoidTy(), &begin);
  }

  llvm::Value* SiteOf(const llvm::Loop& loop) const {
    if (site_ == nullptr)
      return llvm::ConstantPointerNull::get(
          llvm::PointerType::getUnqual(loop.getHeader()->getContext()));
    llvm::DebugLoc place = loop.getHeader()->getTerminator()->getDebugLoc();
    if (loop.getLoopID() != nullptr && loop.getStartLoc()) place = loop.getStartLoc();
    if (!place || place.getLine() == 0) return site_;
    llvm::IRBuilder<> builder(loop.getHeader());
    llvm::Constant* file = site_->getInitializer()->getAggregateElement(0U);
    llvm::StringRef name;
    llvm::getConstantStringInfo(file, name);
    if (!name.ends_with(place->getFilename()))
      file = builder.CreateGlobalString(place->getFilename());
    llvm::Constant* fields =
        llvm::ConstantStruct::getAnon({file, builder.getInt64(place.getLine())});
    return new llvm::GlobalVariable(*site_->getParent(), fields->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, fields, "hetc.site");
  }

  llvm::ArrayRef<Origin> origins_;
  llvm::GlobalVariable* site_;
  bool runs_once_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::SmallVector<llvm::CallInst*> scopes_;
};

}  // namespace

std::vector<OrderedLoop> CountLoops(llvm::Function& kernel, llvm::ArrayRef<Origin> origins,
                                    llvm::GlobalVariable& site) {
  return Counting(kernel, origins, &site).Run();
}

void CountAllLoops(llvm::Function& kernel) {
  Counting(kernel, std::vector<Origin>(kernel.arg_size()), nullptr).Run();
}

llvm::BasicBlock* LatchOf(const Loop& loop) {
  return *llvm::find_if(llvm::predecessors(loop.Header()),
                        [&](llvm::BasicBlock* block) { return loop.body.contains(block); });
}

llvm::CallInst* EmitLoopBegin(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallVector<llvm::Type*> fixed;
  for (llvm::Value* operand : operands.take_front(kLoopTrips)) {
    fixed.push_back(operand->getType());
  }
  llvm::CallInst* begin = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          kLoopBeginMarker,
          llvm::FunctionType::get(builder.getInt32Ty(), fixed, /*isVarArg=*/true)),
      operands);
  begin->setDoesNotThrow();
  return begin;
}

}  // namespace hetc::codegen
