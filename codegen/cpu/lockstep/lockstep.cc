#include "codegen/cpu/lockstep/lockstep.h"

#include <bit>
#include <map>
#include <memory>
#include <string>

#include "codegen/analysis/dependences.h"
#include "codegen/analysis/restructure.h"

#include "codegen/assign_levels.h"
#include "codegen/cpu/lockstep/choose_plan.h"
#include "codegen/cpu/lockstep/driver.h"
#include "codegen/cpu/shares.h"
#include "codegen/cpu/vector_hints.h"
#include "codegen/lockstep/prepare_loops.h"
#include "codegen/remarks.h"
#include "llvm/Support/FormatVariadic.h"

namespace hetc::codegen::lockstep {
namespace {

constexpr char kDecidedMetadata[] = "hetc.decided";
constexpr double kLeastGain = 1.25;
// What LLVM's vectoriser is taken to make of an innermost loop that is left to it.
constexpr double kGainOfLlvm = 3;

void Mark(const Loop& loop, const char* kind) {
  loop.begin->setMetadata(kind, llvm::MDNode::get(loop.begin->getContext(), {}));
}

void MarkReplaced(const Loop& loop) {
  Mark(loop, kDecidedMetadata);
  Mark(loop, kInLockstepMetadata);
  for (const Loop* child : loop.children) MarkReplaced(*child);
}

// A plain loop has no site of its own.
const Loop* WithSite(const Loop* loop) {
  llvm::Value* site = loop->begin->getArgOperand(kLoopSite);
  return llvm::isa<llvm::ConstantPointerNull>(site) ? WithSite(loop->parent) : loop;
}

std::string Describe(const Plan& plan, const VectorUnit& unit) {
  std::string text = llvm::formatv("on a CPU with {0}-bit vectors, ", unit.bits);
  if (plan.down) text += llvm::formatv("{0} rows of ", plan.shape.rows);
  text += plan.across ? llvm::formatv("{0} lanes", plan.shape.Width()).str() : "scalars";
  text += " run in lockstep";
  if (!plan.packed.empty()) text += ", on packed operands";
  if (plan.grid.condition.Size() != 0) text += ", if a run-time check passes";
  return text;
}

// A stride that is known only at run time may be one element, unless another axis has that.
bool IsFarApart(const Nest& nest, const Access& access) {
  const Directions axes = nest.AxesOf(nest.root);
  const std::optional<Polynomial> stride = nest.StrideOf(access, std::bit_floor(axes));
  if (!stride) return !access.writes;
  if (!IsFar(stride)) return false;
  for (Directions rest = axes; rest != 0; rest &= rest - 1) {
    if (IsUnit(nest.StrideOf(access, Nest::Bit(std::countr_zero(rest))), access)) return true;
  }
  return stride->At({}) != 0;
}

// About a multiply-add for each access, at most.
bool HasLittleArithmetic(const Nest& nest) {
  size_t operations = 0;
  for (llvm::BasicBlock* block : nest.root.body) {
    for (llvm::Instruction& step : *block) {
      if (!step.getType()->isFloatingPointTy() || llvm::isa<llvm::LoadInst, llvm::PHINode>(step))
        continue;
      if (step.getOpcode() == llvm::Instruction::FDiv) return false;
      auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
      if (call != nullptr && call->getIntrinsicID() != llvm::Intrinsic::fmuladd) return false;
      operations += call != nullptr ? 2 : 1;
    }
  }
  return operations <= 2 * nest.accesses.size();
}

// LLVM would use scatters, or mostly gathers, which cost more than a little arithmetic saves.
bool IsFasterAsScalars(const Nest& nest) {
  size_t far = 0;
  bool scatters = false;
  for (const Access& access : nest.accesses) {
    if (!IsFarApart(nest, access)) continue;
    ++far;
    scatters |= access.writes;
  }
  return (scatters || 3 * far > 2 * nest.accesses.size()) && HasLittleArithmetic(nest);
}

// Takes the kernel as it is until a loop has been replaced.
class Round {
 public:
  Round(llvm::Function& kernel, const VectorUnit& unit, llvm::Value* gang)
      : unit_(unit),
        gang_(gang),
        nest_(kernel),
        dominators_(kernel),
        loops_(dominators_),
        free_(OnlyGangLoop(nest_)) {}

  bool ReplaceOne() {
    return llvm::any_of(nest_.Loops(), [&](const Loop& loop) {
      if (loop.begin->hasMetadata(kDecidedMetadata)) return false;
      Mark(loop, kDecidedMetadata);
      Candidate& candidate = CandidateFor(loop);
      if (!candidate.plan) return false;
      Remark(*WithSite(&loop), Describe(*candidate.plan, unit_));
      Replace(*candidate.nest, *candidate.plan);
      return true;
    });
  }

 private:
  struct Candidate {
    std::unique_ptr<Nest> nest;
    std::optional<Plan> plan;  // If it is better than what the loops inside can do.
    double gain = 1;           // Over that.
  };

  // Such a loop is often independent, though no directive says so.
  bool IsInnermostInside(const Loop& loop) const {
    return loop.next != nullptr && HasIndependentAround(loop) &&
           loops_.getLoopFor(loop.Header())->isInnermost();
  }

  // Adds what that depends on to the nest's condition.
  static bool IsIndependent(Nest& nest) {
    if (nest.root.Request() != 0) return true;
    if (!nest.accumulators.empty()) return false;
    const Verdict verdict = JudgeMemory(nest.root, nest.root, nest.space, nest.origins);
    if (verdict.obstacle.empty()) nest.condition.Require(verdict.condition);
    return verdict.obstacle.empty();
  }

  bool MayBeRoot(const Loop& loop) const {
    const bool keeps_shares = (loop.Request() & kGangDimensionMask) != 0 && &loop != free_;
    return (loop.Request() != 0 || IsInnermostInside(loop)) && Nest::CanHold(loop) &&
           !(keeps_shares && (HasChunks(loop) || loop.Trips().size() > 1));
  }

  // LLVM reorders sums of integers unasked.
  static bool CarriesOnlyIntegers(const Loop& loop) {
    const auto values = loop.Header()->phis();
    return !values.empty() && llvm::all_of(values, [](llvm::PHINode& value) {
      return value.getType()->isIntegerTy();
    });
  }

  Candidate& CandidateFor(const Loop& loop) {
    const auto [entry, is_new] = candidates_.try_emplace(&loop);
    Candidate& candidate = entry->second;
    if (!is_new || !MayBeRoot(loop)) return candidate;
    Nest& nest = *(candidate.nest = std::make_unique<Nest>(loop, dominators_, loops_));
    if (!nest.has_vector_forms) return candidate;
    const bool is_independent = nest.is_vectorizable && IsIndependent(nest);
    Choices choices = is_independent ? ChoosePlan(nest, unit_) : Choices();
    if (!choices.best) {
      if ((is_independent || CarriesOnlyIntegers(loop)) &&
          loops_.getLoopFor(loop.Header())->isInnermost()) {
        candidate.gain = kGainOfLlvm;
        if (IsFasterAsScalars(nest)) Mark(loop, kScattersMetadata);
      }
      return candidate;
    }
    const double gain =
        ScalarCost(nest, unit_, [&](const Loop& inner) { return CandidateFor(inner).gain; }) /
        choices.best_cost;
    if (gain < kLeastGain) return candidate;
    candidate.gain = gain;
    candidate.plan = std::move(choices.best);
    return candidate;
  }

  void Replace(Nest& nest, const Plan& plan) {
    const Loop& root = nest.root;
    MarkReplaced(root);
    Sharing sharing = {.is_uneven = IsUneven(root)};
    if (plan.grid.condition.Size() != 0) {
      llvm::IRBuilder<> builder(root.begin);
      AddFallback(root, plan.grid.condition.Emit(builder, nest.space.Symbols()));
    }
    llvm::IRBuilder<> builder(root.Preheader()->getTerminator());
    if (&root == free_) {
      std::tie(sharing.gang, sharing.gangs) = EmitGangPlace(builder, root, gang_);
    } else if ((root.Request() & kGangDimensionMask) != 0) {
      const Share share = EmitShare(builder, root, root.Trips().front(), gang_);
      sharing.skipped = share.first;
      sharing.count = share.length;
    }
    ReplaceByTiles(nest, plan, sharing);
    root.SetRequest(0);
  }

  VectorUnit unit_;
  llvm::Value* gang_;
  LoopNest nest_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  const Loop* free_;
  std::map<const Loop*, Candidate> candidates_;
};

}  // namespace

void RunInLockstep(llvm::Function& kernel, const VectorUnit& unit, llvm::Value* gang) {
  while (Round(kernel, unit, gang).ReplaceOne()) {
  }
}

}  // namespace hetc::codegen::lockstep
