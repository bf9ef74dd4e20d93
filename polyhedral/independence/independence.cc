#include "polyhedral/independence/independence.h"

#include <utility>
#include <vector>

#include "codegen/analysis/counted_loops.h"
#include "codegen/analysis/dependences.h"
#include "codegen/analysis/origins.h"
#include "codegen/analysis/restructure.h"
#include "codegen/assign_levels.h"
#include "codegen/kernel_form.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "polyhedral/independence/carried_values.h"
#include "polyhedral/independence/scalars.h"

namespace hetc::polyhedral {
namespace {

using codegen::kEveryFamily;
using codegen::kRequestAuto;
using codegen::Loop;
using codegen::Report;

// A loop of its own with no more iterations than this is not worth sharing out.
constexpr uint64_t kFewIterations = 4;
// Two parallel dimensions fill a GPU, and loops inside them would only add barriers.
constexpr size_t kEnoughDimensions = 2;

bool AsksInside(const Loop& loop, unsigned bits) {
  return llvm::any_of(loop.children, [&](const Loop* child) {
    return child->AsksAnywhere(bits) || AsksInside(*child, bits);
  });
}

// Replaces the request of each family that says `auto`.
void Settle(const Loop& loop, llvm::function_ref<unsigned(unsigned)> outcome) {
  unsigned requests = 0;
  for (unsigned family = 0; family < 4; ++family) {
    unsigned request = loop.Request(static_cast<codegen::DeviceFamily>(family));
    if ((request & kRequestAuto) != 0) request = outcome(request & ~kRequestAuto);
    requests |= request << (8 * family);
  }
  loop.begin->setArgOperand(codegen::kLoopRequests,
                            llvm::ConstantInt::get(loop.begin->getType(), requests));
}

bool AsksOnlyAuto(const Loop& loop) {
  return codegen::ConstantOperand(*loop.begin, codegen::kLoopRequests) ==
             int64_t{kRequestAuto} * kEveryFamily &&
         llvm::all_of(
             llvm::seq<unsigned>(codegen::kLoopChunk, codegen::kLoopTrips), [&](unsigned i) {
               auto* size = llvm::dyn_cast<llvm::ConstantInt>(loop.begin->getArgOperand(i));
               return size != nullptr && size->isZero();
             });
}

bool IsShort(const Loop& loop) {
  auto* trips = llvm::dyn_cast<llvm::ConstantInt>(loop.Trips().front());
  return loop.Trips().size() == 1 && trips != nullptr && trips->getZExtValue() <= kFewIterations &&
         AsksOnlyAuto(loop);
}

size_t DimensionsOf(const Loop& loop) {
  return loop.AsksAnywhere(codegen::kRequestVector) ? kEnoughDimensions : loop.Trips().size();
}

// The dimensions that the loops around share out.
size_t DimensionsAround(const Loop& loop) {
  size_t dimensions = 0;
  for (const Loop* outer = loop.parent; outer != nullptr; outer = outer->parent) {
    if (!outer->IsIndependentAnywhere()) continue;
    dimensions += DimensionsOf(*outer);
  }
  return dimensions;
}

// A kernel that only `auto` loops could share out runs as one gang, and so as if "once".
bool MayRunOnce(llvm::CallInst& launch) {
  llvm::Function& kernel = codegen::KernelOf(launch);
  auto* gangs = llvm::dyn_cast<llvm::ConstantInt>(launch.getArgOperand(codegen::kLaunchGangs));
  if (gangs == nullptr || !gangs->isZero() || llvm::any_of(kernel, codegen::CallsGangRoutine)) {
    return false;
  }
  codegen::LoopNest nest(kernel);
  return llvm::all_of(nest.Outermost(), [](const Loop* loop) {
    return loop->AsksAnywhere(kRequestAuto) ||
           (!loop->IsIndependentAnywhere() && !AsksInside(*loop, codegen::kRequestIndependent));
  });
}

// Whether it is read from a place that changes while the loops around go on.
bool IsReadAnew(llvm::Value* value, bool is_address, int depth = 0) {
  constexpr int kDeepest = 8;
  auto* step = llvm::dyn_cast_or_null<llvm::Instruction>(value);
  if (step == nullptr || depth > kDeepest) return false;
  if (llvm::isa<llvm::PHINode>(step) || codegen::IsLoopMarker(step)) return is_address;
  // The guard of a hoisted load is no part of its address.
  const bool is_select = llvm::isa<llvm::SelectInst>(step);
  return llvm::any_of(
      llvm::drop_begin(step->operand_values(), is_select ? 1 : 0), [&](llvm::Value* operand) {
        return IsReadAnew(operand, is_address || llvm::isa<llvm::LoadInst>(step), depth + 1);
      });
}

struct Parallel {
  Loop* loop;
  llvm::SmallVector<Carried> carried;
  llvm::SmallVector<Loop*> collapsed;
};

// Decides on one loop with no parallel `auto` loop around it, and on the loops inside.
class NestPlan {
 public:
  NestPlan(Loop& root, const llvm::DominatorTree& dominators,
           llvm::ArrayRef<codegen::Origin> origins)
      : root_(root), space_(root, dominators), origins_(origins) {
    auto* after = root.end != nullptr ? root.end->getParent()->getSingleSuccessor() : nullptr;
    repeats_ = root.parent != nullptr ||
               (after != nullptr && llvm::isPotentiallyReachable(after, root.begin->getParent()));
    Visit(root, DimensionsAround(root));
  }

  bool IsParallel() const { return !parallel_.empty(); }

  void ReportTo(const LoopReport& report) const {
    for (const auto& [loop, text] : remarks_) {
      const bool is_checked = condition_.Size() != 0 && text.starts_with("parallel");
      Report(report, loop->begin->getArgOperand(codegen::kLoopSite),
             "loop is " + text + (is_checked ? ", if a run-time check of its arrays passes" : ""));
    }
  }

  // `runs_once` says that gangs may share the root; they do not all run the code around it.
  void Apply(bool runs_once) {
    llvm::SmallVector<unsigned> requests;
    for (const Parallel& one : parallel_) {
      requests.push_back(codegen::ConstantOperand(*one.loop->begin, codegen::kLoopRequests));
    }
    SettleInOrder(root_);
    if (!repeats_) {
      for (const Carried& carried : parallel_.front().carried) StoreResultEarly(carried, root_);
    }
    if (condition_.Size() != 0) {
      llvm::IRBuilder<> builder(root_.begin);
      codegen::AddFallback(root_, condition_.Emit(builder, space_.Symbols()));
    }
    for (const auto& [one, asked] : llvm::zip(parallel_, requests)) {
      Loop& loop = *one.loop;
      loop.begin->setArgOperand(codegen::kLoopRequests,
                                llvm::ConstantInt::get(loop.begin->getType(), asked));
      const bool may_have_gangs =
          runs_once || (one.carried.empty() && loop.AsksAnywhere(codegen::kGangDimensionMask));
      Settle(loop, [&](unsigned request) {
        if (!may_have_gangs)
          request = (request & ~codegen::kGangDimensionMask) | codegen::kRequestNoGang;
        return request | codegen::kRequestIndependent;
      });
      for (const Loop* inner : one.collapsed) codegen::Collapse(loop, *inner);
      for (const Carried& carried : one.carried) Uncouple(carried, loop);
    }
  }

 private:
  static void SettleInOrder(const Loop& loop) {
    Settle(loop, [](unsigned) { return 0; });
    for (const Loop* child : loop.children) SettleInOrder(*child);
  }

  static std::string Quoted(const llvm::PHINode& value) {
    const std::string name = VariableOf(value);
    return name.empty() ? "a scalar" : "'" + name + "'";
  }

  static std::string DescribeReductions(llvm::ArrayRef<Carried> values) {
    std::vector<std::string> names;
    for (const Carried& carried : values) {
      if (carried.kind == Carried::Kind::kLastValue) continue;
      names.push_back(Quoted(*carried.value) + " (" + OperatorName(carried) + ")");
    }
    llvm::sort(names);
    return names.empty() ? "" : ", reducing " + llvm::join(names, " and ");
  }

  // Returns what keeps the loop in order, or nothing.
  std::string Judge(Loop& loop, bool may_leave_values, llvm::SmallVectorImpl<Carried>& carried) {
    if (loop.next == nullptr || loop.end == nullptr) return "it does not end";
    if (AsksInside(loop, codegen::kGangDimensionMask)) return "a loop inside it asks for gangs";
    for (llvm::PHINode& value : loop.Header()->phis()) {
      const std::optional<Carried> found = Classify(value, loop);
      if (!found || (found->kind == Carried::Kind::kLastValue && !may_leave_values)) {
        return "it carries " + Quoted(value) +
               " from one iteration to the next, or out of the loop";
      }
      carried.push_back(*found);
    }
    const codegen::Verdict verdict = codegen::JudgeMemory(loop, root_, space_, origins_);
    if (!verdict.obstacle.empty()) return verdict.obstacle;
    auto is_read_anew = [&](unsigned s) { return IsReadAnew(space_.Symbols()[s], false); };
    if (repeats_ && DimensionsAround(root_) == 0 && verdict.condition.Mentions(is_read_anew)) {
      return "its arrays would need a check for overlap on the device in each outer iteration";
    }
    condition_.Require(verdict.condition);
    return "";
  }

  void Visit(Loop& loop, size_t dimensions) {
    Loop* innermost = &loop;
    if (loop.IsIndependentAnywhere()) {
      dimensions += DimensionsOf(loop);
    } else if (loop.AsksAnywhere(kRequestAuto)) {
      innermost = VisitAuto(loop, dimensions);
    }
    if (!IsParallel()) return;
    for (Loop* child : innermost->children) Visit(*child, dimensions);
  }

  // Returns the innermost loop that is collapsed with it.
  Loop* VisitAuto(Loop& loop, size_t& dimensions) {
    Parallel parallel = {&loop};
    std::string obstacle;
    if (dimensions >= kEnoughDimensions && !loop.AsksAnywhere(codegen::kThreadLevels)) {
      obstacle = "the loops around it use all threads";
    } else if (loop.next != nullptr && IsShort(loop) && !codegen::IsPerfectNest(loop)) {
      obstacle = "it is short";
    } else {
      obstacle = Judge(loop, /*may_leave_values=*/dimensions == 0, parallel.carried);
    }
    if (!obstacle.empty()) {
      remarks_.emplace_back(&loop, "sequential: " + obstacle);
      return &loop;
    }
    remarks_.emplace_back(&loop, "parallel" + DescribeReductions(parallel.carried));
    dimensions += DimensionsOf(loop);
    Loop* innermost = &loop;
    while (AsksOnlyAuto(*innermost) && codegen::IsPerfectNest(*innermost)) {
      Loop& inner = *innermost->children.front();
      llvm::SmallVector<Carried> passed;
      if (!AsksOnlyAuto(inner) || IsShort(inner) ||
          llvm::any_of(inner.Trips(), [&](llvm::Value* trips) { return loop.InBody(trips); }) ||
          !Judge(inner, /*may_leave_values=*/true, passed).empty()) {
        break;
      }
      remarks_.emplace_back(&inner, "parallel, collapsed with the loop around it");
      dimensions += inner.Trips().size();
      innermost = parallel.collapsed.emplace_back(&inner);
    }
    parallel_.push_back(std::move(parallel));
    return innermost;
  }

  Loop& root_;
  codegen::IndexSpace space_;
  llvm::ArrayRef<codegen::Origin> origins_;
  bool repeats_;
  std::vector<Parallel> parallel_;  // Outer loops first.
  codegen::Condition condition_;
  std::vector<std::pair<const Loop*, std::string>> remarks_;
};

// Settles `auto` loops until one changes the kernel's shape. Returns false if none was left.
bool JudgeNextNest(llvm::Function& kernel, llvm::ArrayRef<codegen::Origin> origins, bool runs_once,
                   const LoopReport& report) {
  codegen::LoopNest nest(kernel);
  const llvm::DominatorTree dominators(kernel);
  for (Loop& loop : nest.Loops()) {
    if (!loop.AsksAnywhere(kRequestAuto)) continue;
    NestPlan plan(loop, dominators, origins);
    plan.ReportTo(report);
    if (plan.IsParallel()) {
      plan.Apply(runs_once);
      return true;
    }
    Settle(loop, [](unsigned) { return 0; });
  }
  return false;
}

void ReportDirectedLoops(llvm::Function& kernel, const LoopReport& report) {
  for (codegen::LoopNest nest(kernel); const Loop& loop : nest.Loops()) {
    if (loop.next == nullptr || loop.AsksAnywhere(kRequestAuto)) continue;
    Report(report, loop.begin->getArgOperand(codegen::kLoopSite),
           loop.IsIndependentAnywhere() ? "loop is parallel, as written"
                                        : "loop is sequential, as written");
  }
}

void JudgeKernel(llvm::CallInst& launch, llvm::ArrayRef<codegen::Origin> origins,
                 const LoopReport& report) {
  llvm::Function& kernel = codegen::KernelOf(launch);
  const llvm::StringRef mode = codegen::AttributeOf(kernel, codegen::kKernelAttribute);
  if (mode == codegen::kSerialKernel) return;
  ReportDirectedLoops(kernel, report);
  if (mode == codegen::kOnceKernel) PromoteScalars(kernel, origins);
  NameExtrema(kernel);
  auto& site = llvm::cast<llvm::GlobalVariable>(*launch.getArgOperand(codegen::kLaunchSite));
  for (const auto& [place, reason] : codegen::CountLoops(kernel, origins, site)) {
    Report(report, place, std::string("loop is sequential: ") + reason);
  }
  const bool runs_once = mode == codegen::kOnceKernel || MayRunOnce(launch);
  if (runs_once) kernel.addFnAttr(codegen::kKernelAttribute, codegen::kOnceKernel);
  while (JudgeNextNest(kernel, origins, runs_once, report)) {
  }
}

}  // namespace

void FindIndependentLoops(llvm::ArrayRef<llvm::CallInst*> launches, const LoopReport& report) {
  // Origins depend on what other kernels read, so all are found before any kernel changes.
  const auto origins = codegen::FindOrigins(launches);
  for (const auto& [launch, own] : llvm::zip(launches, origins)) JudgeKernel(*launch, own, report);
}

}  // namespace hetc::polyhedral
