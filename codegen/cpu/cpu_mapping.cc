#include "codegen/cpu/cpu_mapping.h"

#include <optional>

#include "codegen/arguments.h"
#include "codegen/assign_levels.h"
#include "codegen/cpu/fork_loops.h"
#include "codegen/cpu/lockstep/lockstep.h"
#include "codegen/cpu/shares.h"
#include "codegen/cpu/tally_atomics.h"
#include "codegen/cpu/untile.h"
#include "codegen/cpu/vector_hints.h"
#include "codegen/cpu/versions.h"
#include "codegen/cpu/wide_subscripts.h"
#include "codegen/expand_reductions.h"
#include "codegen/heap_arrays.h"
#include "codegen/kernel_form.h"
#include "codegen/lockstep/prepare_loops.h"
#include "codegen/lockstep/vector_unit.h"
#include "codegen/loop_counters.h"
#include "codegen/memory_uses.h"
#include "codegen/remarks.h"
#include "codegen/routine_attributes.h"

namespace hetc::codegen {
namespace {

constexpr uint64_t kLargestStackArray = uint64_t{256} << 10;

// A loop around the loop, whose body runs at least once, so that the header still dominates all
// that it did.
struct OuterLoop {
  llvm::BasicBlock* before;
  llvm::BasicBlock* header;
  llvm::BasicBlock* latch;  // It has no terminator yet.
  llvm::BasicBlock* after;

  explicit OuterLoop(const Loop& loop) : before(loop.Preheader()) {
    header = before->splitBasicBlock(before->getTerminator());
    llvm::Instruction* branch = loop.Header()->getTerminator();
    after = branch->getSuccessor(1);
    latch = llvm::BasicBlock::Create(after->getContext(), "", after->getParent(), after);
    branch->setSuccessor(1, latch);
    after->replacePhiUsesWith(loop.Header(), latch);
    for (llvm::PHINode& inner : loop.Header()->phis()) {
      llvm::PHINode* outer = AddValue(inner.getIncomingValueForBlock(header));
      outer->addIncoming(&inner, latch);
      inner.setIncomingValueForBlock(header, outer);
    }
  }

  llvm::PHINode* AddValue(llvm::Value* first) const {
    llvm::PHINode* value = llvm::PHINode::Create(first->getType(), 2, "", header->begin());
    value->addIncoming(first, before);
    return value;
  }
};

// `bounds` is the sum of the first index and the one after the last.
void Reverse(const Loop& loop, llvm::Value* bounds) {
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    llvm::IRBuilder<> builder(index->getNextNode());
    llvm::Value* next = builder.CreateNSWAdd(index, builder.getInt64(1));
    index->replaceUsesWithIf(builder.CreateNSWSub(bounds, next),
                             [&](llvm::Use& use) { return use.getUser() != next; });
  }
}

// Counts the innermost dimension from `first` to `end`, and each of its inductions in its own type.
void CountRow(const Loop& loop, llvm::Value* first, llvm::Value* end,
              llvm::SmallVector<llvm::Value*> indices) {
  llvm::IRBuilder<> builder(loop.Preheader()->getTerminator());
  if (RunsBackwards(loop)) Reverse(loop, builder.CreateAdd(first, end));
  for (llvm::CallInst* index : loop.Markers(kLoopIndexMarker)) {
    if (static_cast<size_t>(ConstantOperand(*index, 1)) + 1 != indices.size()) continue;
    for (llvm::User* user : llvm::to_vector(index->users())) {
      llvm::CallInst* induction = AsMarker(user, kInductionMarker);
      if (induction == nullptr || loop.InBody(induction->getArgOperand(1)) ||
          loop.InBody(induction->getArgOperand(2))) {
        continue;
      }
      llvm::Value* step = induction->getArgOperand(2);
      llvm::Value* start = builder.CreateAdd(
          induction->getArgOperand(1),
          builder.CreateMul(builder.CreateZExtOrTrunc(first, step->getType()), step));
      induction->replaceAllUsesWith(
          AddCounter(loop, start, step, ConstantOperand(*induction, 3) != 0));
      induction->eraseFromParent();
    }
  }
  indices.back() = AddCounter(loop, first, builder.getInt64(1), /*no_wrap=*/true);
  builder.SetInsertPoint(loop.next);
  ReplaceControl(loop, builder.CreateICmpSLT(indices.back(), end), indices);
}

// Walks the share a piece of a row at a time.
void CountRows(const Loop& loop, const Share& share, llvm::Value* total) {
  const llvm::SmallVector<llvm::Value*> trips = loop.Trips();
  const OuterLoop rows(loop);
  llvm::IRBuilder<> builder(rows.before->getTerminator());
  auto least = [&](llvm::Value* a, llvm::Value* b) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
  };
  llvm::PHINode* at = rows.AddValue(share.first);
  llvm::PHINode* chunk_end = rows.AddValue(builder.CreateAdd(share.first, share.length));

  builder.SetInsertPoint(rows.header->getTerminator());
  const llvm::SmallVector<llvm::Value*> indices = EmitIndices(builder, at, trips);
  llvm::Value* left = builder.CreateSub(least(chunk_end, total), at);
  llvm::Value* length = least(left, builder.CreateSub(trips.back(), indices.back()));
  llvm::Value* row_end = builder.CreateAdd(indices.back(), length);

  builder.SetInsertPoint(rows.latch);
  llvm::Value* next = builder.CreateAdd(at, length);
  llvm::Value* next_end = chunk_end;
  if (share.period != nullptr) {
    llvm::Value* done = builder.CreateICmpSGE(next, chunk_end);
    next_end = builder.CreateSelect(done, builder.CreateAdd(chunk_end, share.period), chunk_end);
    next = builder.CreateSelect(done, builder.CreateSub(next_end, share.length), next);
  }
  at->addIncoming(next, rows.latch);
  chunk_end->addIncoming(next_end, rows.latch);
  builder.CreateCondBr(builder.CreateICmpSLT(next, least(next_end, total)), rows.header,
                       rows.after);
  CountRow(loop, indices.back(), row_end, indices);
}

void MapLoop(const Loop& loop, llvm::Value* gang) {
  llvm::IRBuilder<> builder(loop.Preheader()->getTerminator());
  llvm::Value* total = EmitProduct(builder, loop.Trips());
  const Share share = EmitShare(builder, loop, total, gang);
  if (loop.Trips().size() == 1 && share.period == nullptr) {
    CountRow(loop, share.first, builder.CreateAdd(share.first, share.length), {nullptr});
  } else {
    CountRows(loop, share, total);
  }
  ReplaceLastStores(loop, [&](llvm::IRBuilderBase& after) {
    llvm::Value* last = after.CreateSub(after.CreateSub(total, after.getInt64(1)), share.first);
    llvm::Value* within = share.period ? after.CreateURem(last, share.period) : last;
    return after.CreateAnd(after.CreateIsNotNeg(last), after.CreateICmpSLT(within, share.length));
  });
}

// Without `gang`, gang loops ask the runtime for theirs.
void MapLoops(llvm::Function& function, llvm::Value* gang) {
  LoopNest nest(function);
  for (const Loop& loop : nest.Loops()) AddVectorHints(loop);
  if (WantsRemarks()) llvm::for_each(nest.Loops(), RemarkOnLanes);
  // Outer loops first: mapping a loop adds blocks that those around it do not know.
  for (const Loop& loop : nest.Loops()) {
    if (loop.next != nullptr) MapLoop(loop, gang);
  }
  EraseLoopMarkers(function);
  for (llvm::AllocaInst* array : AllocasOf(function)) {
    const std::optional<llvm::TypeSize> bytes = array->getAllocationSize(function.getDataLayout());
    if (!bytes || *bytes > kLargestStackArray) MoveToHeap(array);
  }
}

bool AsksFor(llvm::Function& function, unsigned requests) {
  return llvm::any_of(MarkersIn(function, kLoopBeginMarker),
                      [&](llvm::CallInst* begin) { return Loop{begin}.AsksAnywhere(requests); });
}

llvm::Function* Finish(llvm::Function& kernel, bool is_tuned) {
  llvm::Value* gang = kernel.getArg(kernel.arg_size() - 1);
  if (is_tuned) {
    if (const std::optional<VectorUnit> unit = VectorUnitOf(kernel)) {
      UseFullWidth(kernel, *unit);
      lockstep::RunInLockstep(kernel, *unit, gang);
    }
    BalanceGangs(kernel, gang);
    WidenSubscripts(kernel);
  }
  MapLoops(kernel, gang);
  llvm::Function* entry = PackArguments(kernel, /*kept=*/1);
  for (llvm::Argument& parameter : entry->args()) parameter.addAttr(llvm::Attribute::NoAlias);
  // Without it, a debugger could not show who launched the kernel.
  entry->setUWTableKind(llvm::UWTableKind::Default);
  return entry;
}

}  // namespace

CpuKernel MapKernelToCpu(llvm::Function& kernel, bool optimizes) {
  if (AttributeOf(kernel, kKernelAttribute) == kOnceKernel) {
    for (llvm::Function* loop : ForkLoops(kernel))
      MapKernelToCpu(*loop, optimizes).description.Erase();
  }
  ExpandReductions(kernel);
  AssignCpuLevels(kernel);
  RemarkOnCpuLevels(kernel);
  CpuKernel mapped = {.has_gang_loops = AsksFor(kernel, kGangDimensionMask) ||
                                        llvm::any_of(kernel, CallsGangRoutine)};
  const bool is_tuned = optimizes && AsksFor(kernel, kRequestIndependent);
  if (is_tuned) {
    UntileRows(kernel);
    PrepareLoops(kernel);
    MarkOnlyGangLoop(kernel);
    if (mapped.has_gang_loops) mapped.description = Describe(kernel);
    TallyAtomics(kernel);
  }
  llvm::Function* with_gang =
      AppendParameters(kernel, llvm::PointerType::getUnqual(kernel.getContext()));
  mapped.description.LetChain(*with_gang, with_gang->getArg(with_gang->arg_size() - 1));
  int versions = 0;
  auto finish = [&](llvm::Function& version) {
    // The last of several is for processors too old to be worth a remark.
    std::optional<RemarkScope> silence;
    if (++versions > 1 && &version == with_gang) silence.emplace(Reporter());
    return Finish(version, is_tuned);
  };
  mapped.run_gang = is_tuned && IsForBaselineProcessor(*with_gang)
                        ? MakeVersions(*with_gang, finish)
                        : finish(*with_gang);
  return mapped;
}

void MapRoutineToCpu(llvm::Function& routine) {
  // The bodies of C's constructs are still here, though every kernel has its own copy.
  std::optional<RemarkScope> silence;
  if (!routine.hasFnAttribute(kRoutineAttribute)) silence.emplace(Reporter());
  ExpandReductions(routine);
  AssignCpuLevels(routine);
  RemarkOnCpuLevels(routine);
  MapLoops(routine, nullptr);
}

void MapToOneThread(llvm::Function& function) {
  ExpandReductions(function);
  for (LoopNest nest(function); const Loop& loop : nest.Loops()) {
    Remark(loop, "loop is sequential: its routine is recursive, or called through a pointer");
    loop.SetRequest(0);
  }
  const RemarkScope silence(Reporter{});
  MapLoops(function, nullptr);
}

}  // namespace hetc::codegen
