#include "codegen/gpu/lockstep/scheme.h"

#include "codegen/analysis/counted_loops.h"
#include "codegen/gpu/lockstep/coalescing.h"
#include "codegen/lockstep/operations.h"
#include "codegen/lockstep/widen_operations.h"
#include "llvm/Analysis/ValueTracking.h"

namespace hetc::codegen::lockstep::gpu {
namespace {

constexpr unsigned kJam = 4;
// Past these, one point keeps a thread busy enough, and more would only cost registers.
constexpr size_t kMostJammedAccesses = 10;
constexpr size_t kMostJammedOperations = 40;
constexpr size_t kMostJammedInnerLoads = 24;
constexpr size_t kMostStagedOperands = 4;
constexpr size_t kMostStagedOperations = 12;
// For each part of a jammed row, so that little of it is idle.
constexpr int64_t kLanesForPart = 48;

Polynomial Symbol(unsigned number) { return Polynomial::Symbol(number); }

size_t FloatOperations(llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  constexpr size_t kOfDivision = 15;
  size_t count = 0;
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& step : *block) {
      if (IsDivisionOrRoot(step)) {
        count += kOfDivision;
      } else if (step.getType()->isFloatingPointTy() &&
                 !llvm::isa<llvm::LoadInst, llvm::PHINode>(step)) {
        ++count;
      }
    }
  }
  return count;
}

bool IsLight(const Nest& nest) {
  return !CallsLibrary(nest) && nest.accesses.size() <= kMostJammedAccesses &&
         FloatOperations(nest.root.body.getArrayRef()) <= kMostJammedOperations;
}

bool IsInInnerLoop(const Nest& nest, const Plan& plan, const Access& access) {
  return !plan.IsPromoted(access) && (nest.AxesAround(access.instruction) & ~plan.grid.Axes()) != 0;
}

// The loads of inner loops that are the same along `same`, and differ along `differing`.
size_t SharedLoads(const Nest& nest, const Plan& plan, Directions same, Directions differing) {
  return llvm::count_if(nest.accesses, [&](const Access& access) {
    return !access.writes && IsInInnerLoop(nest, plan, access) &&
           nest.StrideOf(access, same) == 0 && nest.StrideOf(access, differing) != 0;
  });
}

bool IsShort(const Coordinate& coordinate) {
  const Polynomial length = coordinate.hull.ends.front() - coordinate.hull.firsts.front();
  return length.AsConstant().value_or(2 * kJam) < 2 * kJam;
}

// The one along which points share most, or else lie nearest.
std::optional<size_t> ChooseDown(const Nest& nest, const Plan& plan) {
  std::optional<size_t> best;
  std::pair<size_t, double> best_score;
  for (size_t i = plan.grid.coordinates.size(); i-- > 0;) {
    const Coordinate& coordinate = plan.grid.coordinates[i];
    if (i == plan.across || IsShort(coordinate) || !StoresApart(nest, coordinate.axes)) continue;
    std::pair score = {SharedLoads(nest, plan, coordinate.axes, plan.Across()), 0.0};
    for (const Access& access : nest.accesses)
      score.second -= Waste(nest.StrideOf(access, coordinate.axes), access);
    if (best && score <= best_score) continue;
    best = i;
    best_score = score;
  }
  return best;
}

bool Mentions(const Polynomial& value, Directions axes) {
  return value.Mentions([&](unsigned s) { return s < Nest::kMostAxes && (axes >> s & 1) != 0; });
}

bool HasEvenBounds(Nest& nest, const llvm::Loop& loop, Directions tile) {
  const Loop* counted = nest.Counted(loop);
  return counted != nullptr && (nest.variance.Of(counted->next) & tile) == 0 &&
         llvm::all_of(counted->Trips(),
                      [&](llvm::Value* trips) { return (nest.variance.Of(trips) & tile) == 0; });
}

// Those that stay inside a point, outer ones first.
std::vector<const llvm::Loop*> AllInnerLoops(const Nest& nest, const Grid& grid) {
  std::vector<const llvm::Loop*> found;
  for (const llvm::Loop* outer : InnerLoops(nest, grid)) {
    for (const llvm::Loop* loop : outer->getLoopsInPreorder()) {
      const Loop* counted = nest.Counted(*loop);
      if (counted == nullptr || (nest.AxesOf(*counted) & grid.Axes()) == 0) found.push_back(loop);
    }
  }
  return found;
}

// All accesses that move go straight through arrays of one element size, and may start aligned.
std::vector<const Access*> AccessesInRuns(const Nest& nest, const Plan& plan) {
  const Coordinate& lanes = plan.grid.coordinates[*plan.across];
  std::vector<const Access*> found;
  std::map<unsigned, Polynomial> starts;
  for (const Access& access : nest.accesses) {
    const std::optional<Polynomial> stride = nest.StrideOf(access, lanes.axes);
    if (stride == 0 && !access.writes) continue;
    if (plan.grid.coordinates.size() > 1 || stride != access.bytes ||
        !nest.space.IsRegular(access.footprint.address) || access.bytes < 4 ||
        (!found.empty() && found.front()->bytes != access.bytes) ||
        !nest.dominators.dominates(access.instruction->getParent(), LatchOf(nest.root))) {
      return {};
    }
    const unsigned pointer = *nest.space.PointerIn(access.footprint.address);
    const Polynomial offset =
        access.footprint.address.With(lanes.Axis(), lanes.hull.firsts.front()) - Symbol(pointer);
    const Polynomial apart = offset - starts.try_emplace(pointer, offset).first->second;
    if (offset.AsConstant().value_or(0) % kRunBytes != 0 ||
        apart.AsConstant().value_or(1) % kRunBytes != 0) {
      return {};
    }
    found.push_back(&access);
  }
  return found;
}

void JamParts(Scheme& scheme) {
  scheme.plan.shape.parts = kJam;
  scheme.least_lanes = kLanesForPart * kJam;
}

std::optional<Scheme> Jam(Nest& nest, Plan plan, int64_t full) {
  plan.down = ChooseDown(nest, plan);
  Scheme scheme = {Kind::kJammed, plan};
  if (plan.has_inner_loops) {
    const auto loads = llvm::count_if(
        nest.accesses, [&](const Access& access) { return IsInInnerLoop(nest, plan, access); });
    auto is_even = [&](const llvm::Loop* loop) {
      return HasEvenBounds(nest, *loop, plan.Across() | plan.Down());
    };
    if (!plan.down || CallsLibrary(nest) || static_cast<size_t>(loads) > kMostJammedInnerLoads ||
        FloatOperations(nest.root.body.getArrayRef()) > kMostJammedOperations ||
        SharedLoads(nest, plan, plan.Down(), ~plan.Down()) == 0 ||
        !llvm::all_of(AllInnerLoops(nest, plan.grid), is_even)) {
      return std::nullopt;
    }
    if (SharedLoads(nest, plan, plan.Across(), plan.Down()) != 0 &&
        StoresApart(nest, plan.Across())) {
      scheme.plan.shape.parts = 2;
      scheme.least_lanes = kLanesForPart * 2;
    }
  } else if (!IsLight(nest) || (!plan.down && !StoresApart(nest, plan.Across()))) {
    return std::nullopt;
  } else if (!plan.down) {
    JamParts(scheme);
    scheme.in_runs = AccessesInRuns(nest, plan);
  }
  if (plan.down) scheme.least_rows = scheme.plan.shape.rows = kJam;
  scheme.least_points = full * scheme.plan.shape.rows * scheme.plan.shape.parts / 2;
  return scheme;
}

// Whether each point may be computed by several threads, and all of them can meet in one innermost
// loop. Notes that loop in the scheme.
bool FindSharedLoop(Nest& nest, Scheme& scheme) {
  const Plan& plan = scheme.plan;
  const Directions tile = plan.Across() | plan.Down();
  const std::vector<const llvm::Loop*> chain = AllInnerLoops(nest, plan.grid);
  // A thread that does not own its point may read what the owner has overwritten.
  auto is_regular = [&](const Access& access) {
    return access.is_polynomial && nest.space.IsRegular(access.footprint.address);
  };
  auto may_trap = [](const llvm::Instruction& step) {
    return step.isIntDivRem() && !llvm::isSafeToSpeculativelyExecute(&step);
  };
  if (chain.empty() || !llvm::all_of(nest.accesses, is_regular) ||
      llvm::any_of(nest.root.body, [&](auto* block) { return llvm::any_of(*block, may_trap); }) ||
      !llvm::all_of(
          chain, [&](auto* loop) { return nest.Counted(*loop) && loop->contains(chain.back()); }) ||
      !StoresComeAfter(nest, plan, *chain.back()) || !StoresApart(nest, plan.Across()) ||
      !StoresApart(nest, plan.Down())) {
    return false;
  }
  const Loop& innermost = *nest.Counted(*chain.back());
  scheme.step_axis = nest.space.FirstAxisOf(innermost);
  for (unsigned axis = 0; axis < nest.space.AxisCount(); ++axis) {
    if ((plan.grid.Axes() & Nest::Bit(axis)) != 0) continue;
    for (const Polynomial& bound : {nest.domains.First(axis), nest.domains.End(axis)}) {
      const bool is_curved =
          Mentions(plan.grid.Canonical(bound).FactorOf(scheme.LaneAxis()), tile) ||
          (plan.down && Mentions(plan.grid.Canonical(bound).FactorOf(scheme.RowAxis()), tile));
      if (!nest.space.IsRegular(bound) || is_curved ||
          (axis != scheme.step_axis && Mentions(bound, tile)))
        return false;
    }
  }
  const Domain reached =
      plan.grid.Canonical(nest.domains.Of(innermost.body.front()).Without(scheme.step_axis));
  const Domain entered = plan.grid.Canonical(nest.domains.Of(innermost.begin->getParent()));
  const Alternative& all = entered.constraints;
  llvm::copy_if(all, std::inserter(scheme.guards, scheme.guards.end()),
                [&](const Polynomial& constraint) { return Mentions(constraint, tile); });
  // A loop that is taken out from inside it leaves a test there, which may differ freely.
  return innermost.Trips().size() == 1 && entered.is_exact && reached.is_exact;
}

std::optional<Scheme> Slice(Nest& nest, const Plan& plan, int64_t full) {
  Scheme scheme = {Kind::kSliced, plan};
  if (!plan.promotions.empty() || !FindSharedLoop(nest, scheme)) return std::nullopt;
  const Loop& loop = nest.space.LoopOf(scheme.step_axis);
  const auto accumulators = AccumulatorsOf(loop);
  const Polynomial steps =
      nest.domains.End(scheme.step_axis) - nest.domains.First(scheme.step_axis);
  if (loop.Request() == 0 || !accumulators || accumulators->empty() ||
      AllInnerLoops(nest, plan.grid).size() > 1) {
    return std::nullopt;
  }
  if (nest.space.IsFixed(steps)) {
    Choice is_long;
    is_long.Offer({steps - 2 * kSide});
    if (is_long.Alternatives().empty()) return std::nullopt;
    scheme.plan.grid.condition.Require(is_long);
  }
  for (const Accumulator& accumulator : *accumulators)
    scheme.reducers.push_back(accumulator.reducer);
  scheme.stage_steps = FloatOperations(loop.body.getArrayRef()) <= kMostJammedOperations ? kJam : 1;
  scheme.least_lanes = kSide / 2;
  scheme.most_points = 2 * full;
  return scheme;
}

// What has to hold for some point along `shared` to read the operand.
std::optional<Alternative> WhereRead(Nest& nest, const Scheme& scheme, const Access& access,
                                     const Coordinate& shared) {
  const Grid& grid = scheme.plan.grid;
  Domain box;
  for (const Polynomial& first : shared.hull.firsts)
    box.constraints.insert(Symbol(shared.Axis()) - first);
  for (const Polynomial& end : shared.hull.ends)
    box.constraints.insert(end - 1 - Symbol(shared.Axis()));
  Domain domain = grid.Canonical(nest.domains.Of(access.instruction->getParent()));
  domain.constraints.insert(box.constraints.begin(), box.constraints.end());
  domain = domain.Without(shared.Axis());
  if (!domain.is_exact) return std::nullopt;
  for (const Polynomial& given : box.Without(shared.Axis()).constraints)
    domain.constraints.erase(given);
  for (unsigned axis = 0; axis < nest.space.AxisCount(); ++axis) {
    const Polynomial& first = nest.domains.First(axis);
    const Polynomial& end = nest.domains.End(axis);
    if ((grid.Axes() & Nest::Bit(axis)) != 0) continue;
    if (nest.space.IsFixed(first)) domain.constraints.erase(Symbol(axis) - first);
    if (nest.space.IsFixed(end)) domain.constraints.erase(end - 1 - Symbol(axis));
  }
  return domain.constraints;
}

std::optional<Scheme> Stage(Nest& nest, Plan plan, Kind kind, int64_t full) {
  plan.down = ChooseDown(nest, plan);
  Scheme scheme = {kind, plan};
  if (!plan.down || CallsLibrary(nest) || !nest.accumulators.empty() ||
      !FindSharedLoop(nest, scheme))
    return std::nullopt;
  const Loop& loop = nest.space.LoopOf(scheme.step_axis);
  size_t by_row = 0;
  int64_t carried_bytes = 0;
  for (const Access& access : nest.accesses) {
    const bool moves_down = nest.StrideOf(access, plan.Down()) != 0;
    const bool moves_across = nest.StrideOf(access, plan.Across()) != 0;
    if (!loop.InBody(access.instruction) || plan.IsPromoted(access) ||
        (!moves_down && !moves_across))
      continue;
    const auto constraints = WhereRead(
        nest, scheme, access, plan.grid.coordinates[moves_down ? *plan.across : *plan.down]);
    if ((moves_down && moves_across) || access.bytes < 4 || !constraints ||
        llvm::getLoadStoreType(access.instruction)->isPointerTy())
      return std::nullopt;
    scheme.staged.push_back({&access, moves_down, *constraints});
    by_row += moves_down ? 1 : 0;
  }
  for (const llvm::PHINode& value : loop.Header()->phis())
    carried_bytes += static_cast<int64_t>(value.getDataLayout().getTypeAllocSize(value.getType()));
  for (const Promotion& promotion : plan.promotions)
    carried_bytes += promotion.accesses.front()->bytes;
  const size_t operations = FloatOperations(loop.body.getArrayRef());
  const Polynomial steps =
      nest.domains.End(scheme.step_axis) - nest.domains.First(scheme.step_axis);
  // 64 sums leave room for little else in a thread's registers.
  const bool fits_large = carried_bytes == 4 && scheme.staged.size() == 2 && operations <= 3 &&
                          scheme.guards.empty() &&
                          llvm::all_of(scheme.staged, [](const StagedOperand& one) {
                            return one.access->bytes == 4 && one.constraints.empty();
                          });
  if (by_row == 0 || by_row == scheme.staged.size() || scheme.staged.size() > kMostStagedOperands ||
      carried_bytes > 16 || operations > kMostStagedOperations ||
      steps.AsConstant().value_or(kSide) < kSide / 2 ||
      (kind == Kind::kLargeStaged && !fits_large)) {
    return std::nullopt;
  }
  const unsigned side = kind == Kind::kLargeStaged ? 2 * kJam : kJam;
  scheme.plan.shape.rows = scheme.plan.shape.parts = side;
  scheme.stage_steps = kind == Kind::kLargeStaged || scheme.staged.size() > 2 ? kSide / 2 : kSide;
  scheme.least_rows = scheme.least_lanes = kind == Kind::kLargeStaged ? 12 * side : 8 * side;
  scheme.least_points = kind == Kind::kLargeStaged ? 16 * full : full;
  return scheme;
}

bool NamesInnerLevels(const Loop& loop) {
  return llvm::any_of(loop.children, [](const Loop* child) {
    return (child->Request() & kThreadLevels) != 0 || NamesInnerLevels(*child);
  });
}

}  // namespace

std::optional<Scheme> SchemeFor(Nest& nest, Kind kind, int64_t full) {
  const Coalescing found = FindCoalescing(nest);
  const Plan& plan = found.plan;
  if (kind <= Kind::kStaged) return Stage(nest, plan, kind, full);
  if (found.hides_parallel_loop && !found.is_better) return std::nullopt;
  if (kind == Kind::kSliced) return Slice(nest, plan, full);
  if (kind == Kind::kJammed) return Jam(nest, plan, full);
  const bool is_larger = plan.grid.Axes() != nest.AxesOf(nest.root);
  if (found.is_better || !plan.promotions.empty() || (is_larger && !NamesInnerLevels(nest.root)))
    return Scheme{kind, plan};
  return std::nullopt;
}

std::optional<Scheme> SchemeForRow(Nest& nest) {
  Scheme scheme = {Kind::kJammed, PlanFor(nest, GridOfRoot(nest))};
  Plan& plan = scheme.plan;
  plan.across = 0;
  plan.shape.is_for_gpu = true;
  auto streams = [&](const Access& access) {
    return !access.writes && IsUnit(nest.StrideOf(access, plan.Across()), access);
  };
  if (plan.grid.coordinates.size() > 1 || plan.has_inner_loops || !IsLight(nest) ||
      !StoresApart(nest, plan.Across()) || llvm::none_of(nest.accesses, streams)) {
    return std::nullopt;
  }
  JamParts(scheme);
  // Enough for all the threads that a gang usually has.
  scheme.least_lanes = kJam * kGangThreads;
  return scheme;
}

}  // namespace hetc::codegen::lockstep::gpu
