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
constexpr char kSparseMetadata[] = "hetc.sparse_rows";
constexpr char kBackwardsMetadata[] = "hetc.backwards";
// With so many, the gangs of a triangular loop differ by about a hundredth.
constexpr int64_t kChunksPerGang = 64;
// Fewer would break the streams through memory, and share cache lines among threads.
constexpr int64_t kSparseRowsInChunk = 1024;

llvm::Value* EmitField(llvm::IRBuilderBase& builder, llvm::Value* gang, size_t offset) {
  return builder.CreateLoad(builder.getInt64Ty(),
                            builder.CreateInBoundsPtrAdd(gang, builder.getInt64(offset)));
}

// Whether an iteration is little more than inner loops whose lengths are read from memory.
bool HasSparseRows(const lockstep::Nest& nest) {
  const llvm::Loop* root = nest.loops.getLoopFor(nest.root.Header());
  return !root->isInnermost() && llvm::all_of(*root, [&](const llvm::Loop* inner) {
    const Loop* counted = nest.Counted(*inner);
    return inner->isInnermost() && counted != nullptr &&
           !nest.space.IsRegular(nest.domains.End(nest.space.FirstAxisOf(*counted)));
  });
}

// 1 or -1, if all accesses that stream along the axes go that way; otherwise 0.
int WayThroughMemory(const lockstep::Nest& nest, lockstep::Directions axes) {
  bool rises = false;
  bool falls = false;
  for (const lockstep::Access& access : nest.accesses) {
    int64_t stride = 0;
    for (const unsigned axis : llvm::seq(nest.space.AxisCount())) {
      if ((axes & nest.Bit(axis)) != 0)
        stride += access.footprint.address.FactorOf(axis).AsConstant().value_or(0);
    }
    rises |= stride > 0;
    falls |= stride < 0;
  }
  return static_cast<int>(rises) - static_cast<int>(falls);
}

// As in a back substitution. The processor's prefetchers do not follow that.
bool Zigzags(const lockstep::Nest& nest) {
  const lockstep::Directions own = nest.AxesOf(nest.root);
  return WayThroughMemory(nest, own) * WayThroughMemory(nest, ~own) < 0;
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
  lockstep::Nest body(loop, dominators, loops);
  if (body.IsUneven()) loop.begin->setMetadata(kUnevenMetadata, mark);
  if (!HasSparseRows(body)) return;
  loop.begin->setMetadata(kSparseMetadata, mark);
  const bool leaves_values =
      !loop.Header()->phis().empty() || !loop.Markers(kStoreLastMarker).empty();
  if (loop.Trips().size() == 1 && !leaves_values && Zigzags(body))
    loop.begin->setMetadata(kBackwardsMetadata, mark);
}

Loop* OnlyGangLoop(LoopNest& nest) {
  for (Loop& loop : nest.Loops()) {
    if (loop.next != nullptr && loop.begin->hasMetadata(kOnlyMetadata)) return &loop;
  }
  return nullptr;
}

bool IsUneven(const Loop& loop) { return loop.begin->hasMetadata(kUnevenMetadata); }

bool RunsBackwards(const Loop& loop) {
  return loop.begin->hasMetadata(kBackwardsMetadata) && (loop.Request() & kGangDimensionMask) != 0;
}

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
  llvm::Value* total = EmitProduct(builder, loop->Trips());
  llvm::Value* gangs = EmitGangPlace(builder, *loop, gang).second;
  llvm::Value* turns = builder.getInt64(kChunksPerGang);
  if (loop->begin->hasMetadata(kSparseMetadata)) {
    llvm::Value* most =
        EmitDivideRoundingUp(builder, builder.CreateAdd(total, builder.getInt64(1)),
                             builder.CreateMul(gangs, builder.getInt64(kSparseRowsInChunk)));
    turns = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, turns, most);
  }
  loop->begin->setArgOperand(kLoopChunk,
                             EmitDivideRoundingUp(builder, total, builder.CreateMul(gangs, turns)));
}

}  // namespace hetc::codegen
