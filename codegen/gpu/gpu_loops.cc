#include "codegen/gpu/gpu_loops.h"

#include "codegen/gpu/index_arithmetic.h"
#include "codegen/gpu/totals.h"
#include "codegen/loop_counters.h"

namespace hetc::codegen {
namespace {

// A thread's counter starts at `first` and grows by `stride`.
struct Schedule {
  llvm::Value* first;
  llvm::Value* stride;
  // With `gang(static:)`, it counts only the gang's own iterations, which come in chunks.
  llvm::Value* chunk = nullptr;
  llvm::Value* gang_id = nullptr;
  llvm::Value* gang_count = nullptr;

  llvm::Value* EmitIteration(llvm::IRBuilderBase& builder, llvm::Value* counter) const {
    if (chunk == nullptr) return counter;
    llvm::Value* round = EmitQuotient(builder, counter, chunk);
    llvm::Value* start =
        builder.CreateMul(builder.CreateAdd(builder.CreateMul(round, gang_count), gang_id), chunk);
    return builder.CreateAdd(start, builder.CreateSub(counter, builder.CreateMul(round, chunk)));
  }
};

Schedule EmitSchedule(llvm::IRBuilderBase& builder, const Gang& gang, const Loop& loop,
                      llvm::Value* total) {
  Schedule schedule = {gang.EmitThreadId(builder, loop.Request()),
                       gang.EmitThreadCount(builder, loop.Request())};
  const unsigned dimension = loop.Request() & kGangDimensionMask;
  if (dimension == 0) return schedule;
  schedule.gang_id = gang.EmitGangId(builder, dimension - 1);
  schedule.gang_count = gang.EmitGangCount(builder, dimension - 1);
  llvm::Value* chunk = loop.begin->getArgOperand(kLoopChunk);
  if (chunk == builder.getInt64(0)) {
    schedule.first =
        builder.CreateAdd(builder.CreateMul(schedule.gang_id, schedule.stride), schedule.first);
    schedule.stride = builder.CreateMul(schedule.gang_count, schedule.stride);
    return schedule;
  }
  // `static:*` is one chunk for each gang.
  llvm::Value* even = EmitDivideRoundingUp(builder, total, schedule.gang_count);
  schedule.chunk = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::smax, builder.CreateSelect(builder.CreateIsNeg(chunk), even, chunk),
      builder.getInt64(1));
  return schedule;
}

// Neither the start nor the stride is taken past the end, so the counter cannot wrap.
void CountIn32Bits(llvm::IRBuilderBase& builder, const Loop& loop, const Schedule& schedule,
                   llvm::Value* total) {
  auto narrow = [&](llvm::Value* value) {
    return builder.CreateTrunc(builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value, total),
                               builder.getInt32Ty());
  };
  llvm::Value* end = narrow(total);
  llvm::Value* stride =
      schedule.stride == builder.getInt64(1) ? builder.getInt32(1) : narrow(schedule.stride);
  llvm::Value* counter = AddCounter(loop, narrow(schedule.first), stride, /*no_wrap=*/false);
  builder.SetInsertPoint(loop.next);
  llvm::Value* more = builder.CreateICmpULT(counter, end);
  ReplaceControl(loop, more,
                 EmitIndices(builder, builder.CreateZExt(counter, total->getType()), loop.Trips(),
                             EmitQuotient));
}

void MapLoop(const Gang& gang, const Loop& loop) {
  llvm::IRBuilder<> builder(loop.Preheader()->getTerminator());
  llvm::Value* total = EmitProduct(builder, loop.Trips());
  const Schedule schedule = EmitSchedule(builder, gang, loop, total);
  if (schedule.chunk == nullptr && loop.Markers(kStoreLastMarker).empty() && FitsIn31Bits(total))
    return CountIn32Bits(builder, loop, schedule, total);
  llvm::Value* counter = AddCounter(loop, schedule.first, schedule.stride, /*no_wrap=*/true);
  builder.SetInsertPoint(loop.next);
  llvm::Value* iteration = schedule.EmitIteration(builder, counter);
  const llvm::SmallVector<llvm::Value*> indices =
      EmitIndices(builder, iteration, loop.Trips(), EmitQuotient);
  ReplaceControl(loop, builder.CreateICmpSLT(iteration, total), indices);
  ReplaceLastStores(loop, [&](llvm::IRBuilderBase& after) {
    llvm::Value* last = schedule.EmitIteration(after, after.CreateSub(counter, schedule.stride));
    llvm::Value* is_final = after.CreateICmpEQ(after.CreateAdd(last, after.getInt64(1)), total);
    return after.CreateAnd(is_final, after.CreateICmpNE(counter, schedule.first));
  });
}

}  // namespace

void MapLoopsToGang(Gang& gang) {
  LoopNest nest(gang.Kernel());
  Totals totals(gang, nest);
  // Outer loops first: mapping a loop adds blocks that those around it do not know.
  for (const Loop& loop : nest.Loops()) {
    if (loop.next != nullptr) MapLoop(gang, loop);
  }
  totals.Gather();
  EraseLoopMarkers(gang.Kernel());
}

}  // namespace hetc::codegen
