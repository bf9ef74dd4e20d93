#include "codegen/cpu/shares.h"

#include <cstddef>

#include "codegen/analysis/absolute_counters.h"
#include "codegen/assign_levels.h"
#include "codegen/lockstep/nest.h"
#include "codegen/loop_counters.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

constexpr char kOnlyMetadata[] = "hetc.only_gang_loop";
constexpr char kUnevenMetadata[] = "hetc.uneven";
// With so many, the gangs of a triangular loop differ by about a hundredth.
constexpr int64_t kChunksPerGang = 64;

llvm::Value* EmitField(llvm::IRBuilderBase& builder, llvm::Value* gang, size_t offset) {
  return builder.CreateLoad(builder.getInt64Ty(),
                            builder.CreateInBoundsPtrAdd(gang, builder.getInt64(offset)));
}

}  // namespace

std::pair<llvm::Value*, llvm::Value*> EmitGangPlace(llvm::IRBuilderBase& builder, const Loop& loop,
                                                    llvm::Value* gang) {
  const size_t offset = ((loop.Request() & kGangDimensionMask) - 1) * sizeof(int64_t);
  llvm::Value* id = EmitField(builder, gang, offsetof(HetcGang, id) + offset);
  return {id, EmitField(builder, gang, offsetof(HetcGang, count) + offset)};
}

Share EmitShare(llvm::IRBuilderBase& builder, const Loop& loop, llvm::Value* total,
                llvm::Value* gang) {
  if ((loop.Request() & kGangDimensionMask) == 0) return {builder.getInt64(0), total};
  if (gang == nullptr) gang = EmitCall(builder, "hetc_cpu_gang", builder.getPtrTy(), {});
  const auto [id, count] = EmitGangPlace(builder, loop, gang);
  if (HasChunks(loop)) {
    llvm::Value* chunk = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::smax, loop.begin->getArgOperand(kLoopChunk), builder.getInt64(1));
    llvm::Value* first = builder.CreateMul(id, chunk);
    return {first, chunk, builder.CreateMul(count, chunk)};
  }
  llvm::Value* least = builder.CreateUDiv(total, count);
  llvm::Value* spare = builder.CreateURem(total, count);
  llvm::Value* spare_before = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, id, spare);
  llvm::Value* first = builder.CreateAdd(builder.CreateMul(id, least), spare_before);
  llvm::Value* extra = builder.CreateZExt(builder.CreateICmpULT(id, spare), builder.getInt64Ty());
  return {first, builder.CreateAdd(least, extra)};
}

void MarkOnlyGangLoop(llvm::Function& kernel) {
  LoopNest nest(kernel);
  const Loop* sole = SoleGangLoop(nest);
  if (sole == nullptr) return;
  const Loop& loop = *sole;
  llvm::MDNode* mark = llvm::MDNode::get(kernel.getContext(), {});
  loop.begin->setMetadata(kOnlyMetadata, mark);
  if (!lockstep::Nest::CanHold(loop)) return;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  if (lockstep::Nest(loop, dominators, loops).IsUneven())
    loop.begin->setMetadata(kUnevenMetadata, mark);
}

Loop* OnlyGangLoop(LoopNest& nest) {
  for (Loop& loop : nest.Loops()) {
    if (loop.next != nullptr && loop.begin->hasMetadata(kOnlyMetadata)) return &loop;
  }
  return nullptr;
}

bool IsUneven(const Loop& loop) { return loop.begin->hasMetadata(kUnevenMetadata); }

void KeepToRows(llvm::Function& kernel, llvm::Value* gang) {
  LoopNest nest(kernel);
  const Loop& loop = *OnlyGangLoop(nest);
  llvm::IRBuilder<> builder(loop.begin);
  llvm::Value* first = EmitField(builder, gang, offsetof(HetcGang, first_row));
  llvm::Value* end =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, loop.Trips().front(),
                                    EmitField(builder, gang, offsetof(HetcGang, end_row)));
  NarrowLoop(loop, first, builder.CreateSub(end, first));
}

void BalanceGangs(llvm::Function& kernel, llvm::Value* gang) {
  LoopNest nest(kernel);
  const Loop* loop = OnlyGangLoop(nest);
  if (loop == nullptr || !IsUneven(*loop)) return;
  llvm::IRBuilder<> builder(loop->begin);
  llvm::Value* chunks = builder.CreateMul(EmitGangPlace(builder, *loop, gang).second,
                                          builder.getInt64(kChunksPerGang));
  loop->begin->setArgOperand(kLoopChunk,
                             builder.CreateUDiv(EmitProduct(builder, loop->Trips()), chunks));
}

}  // namespace hetc::codegen
