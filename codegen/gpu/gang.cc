#include "codegen/gpu/gang.h"

#include <algorithm>

namespace hetc::codegen {
namespace {

using Index = GpuTarget::Index;

// A smaller bound leaves each thread more registers.
constexpr int64_t kUsualMostThreads = 256;
constexpr int64_t kMostThreads = 1024;

uint32_t RuntimeLevels(unsigned request) {
  return ((request & kGangDimensionMask) == 1 ? kHetcGang : 0U) |
         ((request & kRequestWorker) != 0 ? kHetcWorker : 0U) |
         ((request & kRequestVector) != 0 ? kHetcVector : 0U);
}

// At least one; a size that is known only at run time may be any.
int64_t AskedFor(const llvm::Function& kernel, const char* attribute) {
  const int64_t size = std::stoll(AttributeOf(kernel, attribute).str());
  return size < 0 ? kMostThreads : std::clamp<int64_t>(size, 1, kMostThreads);
}

}  // namespace

Gang::Gang(const GpuTarget& target, llvm::Function& kernel, MappedKernel& facts)
    : target_(target), kernel_(kernel), facts_(facts) {
  LoopNest nest(kernel);
  facts.gang_loop_levels = kHetcGang | kHetcWorker | kHetcVector;
  for (const Loop& loop : nest.Loops()) {
    const uint32_t levels = RuntimeLevels(loop.Request());
    facts.levels |= levels;
    if ((levels & kHetcGang) != 0) facts.gang_loop_levels &= levels;
  }
  facts.gang_loop_levels &= (facts.flags & kHetcWholeGangs) != 0 ? +kHetcGang : facts.levels;
  for (const Loop& loop : nest.Loops()) {
    if (TeamIn(&loop) == Team::kWorker) facts.flags |= kHetcWarpPerWorker;
    if (loop.parent == nullptr && !loop.Markers(kTotalMarker).empty()) {
      facts.flags |= kHetcCombinesGangs;
    }
  }
  const int64_t warp = target.WarpSize();
  int64_t lanes = 1;
  if (Has(kHetcVector)) {
    const bool one_warp = (facts.flags & kHetcWarpPerWorker) != 0;
    lanes = one_warp ? warp : llvm::alignToPowerOf2(AskedFor(kernel, kLanesAttribute), warp);
  }
  const int64_t workers = Has(kHetcWorker) ? AskedFor(kernel, kWorkersAttribute) : 1;
  facts.max_threads = std::clamp<int64_t>(llvm::alignToPowerOf2(lanes * workers, warp),
                                          kUsualMostThreads, kMostThreads);
}

int64_t Gang::IterationsAtOnce(const Loop& loop) const {
  if ((facts_.flags & kHetcWholeGangs) == 0) return 1;
  return static_cast<int64_t>(MostTeams(TeamIn(&loop)));
}

Team Gang::TeamIn(const Loop* loop) const {
  uint32_t shared_out = 0;
  for (; loop != nullptr; loop = loop->parent) shared_out |= RuntimeLevels(loop->Request());
  if ((facts_.levels & ~shared_out & (kHetcWorker | kHetcVector)) == 0) return Team::kLane;
  return (shared_out & kHetcWorker) != 0 ? Team::kWorker : Team::kGang;
}

uint64_t Gang::MostTeams(Team team) const {
  if (team == Team::kGang) return 1;
  return team == Team::kWorker ? facts_.max_threads / target_.WarpSize() : facts_.max_threads;
}

llvm::Value* Gang::EmitIndex(llvm::IRBuilderBase& builder, Index index, unsigned dimension) const {
  return builder.CreateZExt(target_.EmitIndex(builder, index, dimension), builder.getInt64Ty());
}

llvm::Value* Gang::EmitThreadId(llvm::IRBuilderBase& builder, unsigned levels) const {
  llvm::Value* lane = (levels & kRequestVector) != 0 && Has(kHetcVector)
                          ? EmitIndex(builder, Index::kThreadId, 0)
                          : builder.getInt64(0);
  if ((levels & kRequestWorker) == 0 || !Has(kHetcWorker)) return lane;
  llvm::Value* worker = EmitIndex(builder, Index::kThreadId, 1);
  return builder.CreateAdd(
      builder.CreateMul(worker, EmitThreadCount(builder, levels & kRequestVector)), lane);
}

llvm::Value* Gang::EmitThreadCount(llvm::IRBuilderBase& builder, unsigned levels) const {
  llvm::Value* count = builder.getInt64(1);
  if ((levels & kRequestVector) != 0 && Has(kHetcVector)) {
    count = (facts_.flags & kHetcWarpPerWorker) != 0 ? builder.getInt64(target_.WarpSize())
                                                     : EmitIndex(builder, Index::kThreadCount, 0);
  }
  if ((levels & kRequestWorker) == 0 || !Has(kHetcWorker)) return count;
  return builder.CreateMul(count, EmitIndex(builder, Index::kThreadCount, 1));
}

llvm::Value* Gang::EmitGangId(llvm::IRBuilderBase& builder, unsigned dimension) const {
  return EmitIndex(builder, Index::kBlockId, dimension);
}

llvm::Value* Gang::EmitGangCount(llvm::IRBuilderBase& builder, unsigned dimension) const {
  return EmitIndex(builder, Index::kBlockCount, dimension);
}

llvm::Value* Gang::EmitTeamId(llvm::IRBuilderBase& builder, Team team) const {
  if (team == Team::kGang) return builder.getInt64(0);
  return EmitThreadId(builder, team == Team::kWorker ? +kRequestWorker : kThreadLevels);
}

llvm::Value* Gang::EmitIsLeader(llvm::IRBuilderBase& builder, Team team) const {
  return builder.CreateIsNull(
      EmitThreadId(builder, team == Team::kWorker ? +kRequestVector : kThreadLevels));
}

void Gang::EmitBarrier(llvm::IRBuilderBase& builder, Team team) {
  facts_.flags |= kHetcSynchronizes;
  if (team == Team::kWorker) {
    target_.EmitWarpBarrier(builder);
  } else {
    target_.EmitBlockBarrier(builder);
  }
}

llvm::Value* Gang::AllocateShared(uint64_t bytes, llvm::Align alignment, Team team) {
  const uint64_t start = llvm::alignTo(facts_.shared_bytes, alignment);
  const uint64_t stride = llvm::alignTo(bytes, alignment);
  facts_.shared_bytes = start + stride * MostTeams(team);
  llvm::IRBuilder<> builder = AtEntry();
  llvm::Value* offset =
      builder.CreateAdd(builder.CreateMul(EmitTeamId(builder, team), builder.getInt64(stride)),
                        builder.getInt64(start));
  return builder.CreateInBoundsPtrAdd(target_.EmitSharedMemory(builder), offset);
}

llvm::IRBuilder<> Gang::AtEntry() const {
  llvm::BasicBlock& entry = kernel_.getEntryBlock();
  return {&entry, entry.getFirstNonPHIOrDbgOrAlloca()};
}

}  // namespace hetc::codegen
