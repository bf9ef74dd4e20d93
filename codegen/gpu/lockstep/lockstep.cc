#include "codegen/gpu/lockstep/lockstep.h"

#include "codegen/assign_levels.h"
#include "codegen/gpu/lockstep/shared_loops.h"
#include "codegen/gpu/lockstep/versions.h"
#include "codegen/lockstep/prepare_loops.h"
#include "codegen/memory_uses.h"
#include "codegen/remarks.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace hetc::codegen::lockstep::gpu {
namespace {

// On a loop that may get a version. The copy that is kept has it too, and the version does not.
constexpr char kOpenMetadata[] = "hetc.open";

std::string Describe(const Nest& nest, const Scheme& scheme) {
  const TileShape& shape = scheme.plan.shape;
  const Loop& lanes = nest.space.LoopOf(scheme.LaneAxis());
  const unsigned line = LineOf(lanes).line;
  std::string text;
  if (scheme.most_points != INT64_MAX) {
    text = llvm::formatv("under {0} iterations, ", scheme.most_points);
  } else if (const int64_t least = std::max(scheme.least_points, scheme.least_lanes); least > 1) {
    text = llvm::formatv("from {0} iterations on, ", least);
  }
  if (!scheme.staged.empty()) {
    text += llvm::formatv(
        "gangs take tiles of {0} by {1} through shared memory, and threads {2} by {3} in registers",
        kSide * shape.rows, kSide * shape.parts, shape.rows, shape.parts);
  } else if (scheme.kind == Kind::kSliced) {
    text += llvm::formatv("{0} threads share each inner reduction", kSide);
  } else if (scheme.kind == Kind::kJammed) {
    text += llvm::formatv("each thread runs {0} iterations in lockstep", shape.rows * shape.parts);
    if (!scheme.in_runs.empty()) text += ", with wide accesses if the arrays are aligned";
  } else {
    text += "each thread runs one iteration of the whole nest";
  }
  if (nest.space.AxisCount() == 1) return text;
  text += "; whatever the levels, lanes follow memory along ";
  if (lanes.Trips().size() > 1)
    text += llvm::formatv("loop {0} of ", scheme.LaneAxis() - nest.space.FirstAxisOf(lanes) + 1);
  return text + (line != 0 ? "line " + std::to_string(line) : "an inner loop");
}

// The kernel as it is, until a loop has got a version.
class Round {
 public:
  explicit Round(llvm::Function& kernel) : loops_(kernel), dominators_(kernel), info_(dominators_) {
    const auto open = llvm::find_if(
        loops_.Loops(), [](const Loop& loop) { return loop.begin->hasMetadata(kOpenMetadata); });
    if (open == loops_.Loops().end()) return;
    open_ = &*open;
    if (Nest::CanHold(*open_)) nest_.emplace(*open_, dominators_, info_);
  }

  bool HasOpenLoop() const { return open_ != nullptr; }
  Nest* Tileable() { return nest_ && nest_->is_vectorizable ? &*nest_ : nullptr; }
  void Close() const { open_->begin->setMetadata(kOpenMetadata, nullptr); }

 private:
  LoopNest loops_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo info_;
  const Loop* open_ = nullptr;
  std::optional<Nest> nest_;
};

void Open(const Loop& loop) {
  loop.begin->setMetadata(kOpenMetadata, llvm::MDNode::get(loop.begin->getContext(), {}));
}

// Returns whether the loop as it is written is still the usual choice for some sizes.
bool TileGangLoop(llvm::Function& kernel, const GpuTarget& target, MappedKernel& facts) {
  {
    LoopNest loops(kernel);
    const Loop* sole = SoleGangLoop(loops);
    if (sole == nullptr ||
        (sole->Request() & (kGangDimensionMask | kRequestIndependent)) !=
            (1 | kRequestIndependent) ||
        sole->begin->getArgOperand(kLoopChunk) !=
            llvm::Constant::getNullValue(sole->Trips().front()->getType()) ||
        HasIndependentAround(*sole))
      return true;
    Open(*sole);
  }
  const uint64_t shared_start = llvm::alignTo(facts.shared_bytes, kRunBytes);
  bool is_replaced = false;
  std::optional<Round> round(std::in_place, kernel);
  for (const Kind kind :
       {Kind::kLargeStaged, Kind::kStaged, Kind::kSliced, Kind::kJammed, Kind::kPlain}) {
    Nest* nest = round->Tileable();
    const std::optional<Scheme> scheme =
        nest != nullptr ? SchemeFor(*nest, kind, target.BusyThreads()) : std::nullopt;
    if (!scheme) continue;
    Remark(nest->root, Describe(*nest, *scheme));
    AddVersion(*nest, *scheme, target, shared_start)
        .SetRequest(1 | kRequestIndependent | kRequestVector);
    facts.flags |= kHetcWholeGangs;
    if (scheme->SharesMemory()) {
      facts.flags |= kHetcSynchronizes;
      facts.shared_bytes = std::max(facts.shared_bytes, shared_start + SharedBytes(*scheme));
    }
    is_replaced = kind == Kind::kPlain;
    round.emplace(kernel);
  }
  round->Close();
  return !is_replaced;
}

bool HasLanesAround(const Loop& loop) {
  return loop.parent != nullptr &&
         ((loop.parent->Request() & kRequestVector) != 0 || HasLanesAround(*loop.parent));
}

void TileRows(llvm::Function& kernel, const GpuTarget& target) {
  for (LoopNest loops(kernel); const Loop& loop : loops.Loops()) {
    if ((loop.Request() & (kGangDimensionMask | kRequestIndependent)) == kRequestIndependent &&
        loop.children.empty() && HasIndependentAround(loop) && !HasLanesAround(loop))
      Open(loop);
  }
  for (std::optional<Round> round(std::in_place, kernel); round->HasOpenLoop();
       round.emplace(kernel)) {
    round->Close();
    Nest* nest = round->Tileable();
    const std::optional<Scheme> scheme = nest != nullptr ? SchemeForRow(*nest) : std::nullopt;
    if (!scheme) continue;
    Remark(nest->root, Describe(*nest, *scheme));
    AddVersion(*nest, *scheme, target, 0);
  }
}

}  // namespace

void AddTiledVersions(llvm::Function& kernel, const GpuTarget& target, MappedKernel& facts) {
  if (AttributeOf(kernel, kWorkersAttribute) != "0" || AttributeOf(kernel, kLanesAttribute) != "0")
    return;
  const llvm::SmallVector<llvm::AllocaInst*> own = AllocasOf(kernel);
  if (TileGangLoop(kernel, target, facts)) TileRows(kernel, target);
  llvm::SmallVector<llvm::AllocaInst*> added = AllocasOf(kernel);
  llvm::erase_if(added, [&](llvm::AllocaInst* variable) {
    return llvm::is_contained(own, variable) || !llvm::isAllocaPromotable(variable);
  });
  llvm::DominatorTree dominators(kernel);
  llvm::PromoteMemToReg(added, dominators);
}

}  // namespace hetc::codegen::lockstep::gpu
