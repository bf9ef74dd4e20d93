#include "codegen/cpu/lockstep/choose_plan.h"

#include <bit>
#include <cstdlib>
#include <map>

#include "codegen/cpu/lockstep/cost.h"

namespace hetc::codegen::lockstep {
namespace {

constexpr int64_t kCacheLine = 64;
constexpr int64_t kFewestPackedSteps = 16;
// Of the loops inside the one that is blocked, together.
constexpr int64_t kMostPackedSteps = 1 << 16;
// A check at run time, and a second copy of the loop, have to pay.
constexpr double kGainForAnotherCoordinate = 1.2;

constexpr unsigned kRowCounts[] = {1, 2, 3, 4, 6, 8};
constexpr unsigned kPartCounts[] = {1, 2, 4};

// Whether the body can stop after some steps of `loop`, and later start over and go on from there.
bool CanResume(const Nest& nest, const Plan& plan, const llvm::Loop& loop) {
  auto is_counted = [&](const llvm::Loop* one) { return nest.Counted(*one) != nullptr; };
  auto fills_tile = [&](llvm::PHINode& value) {
    const Directions directions = nest.variance.Of(&value);
    return (directions & plan.Across()) != 0 && (!plan.down || (directions & plan.Down()) != 0) &&
           !value.getType()->isIntegerTy(1);
  };
  return nest.accumulators.empty() && llvm::all_of(loop.getLoopsInPreorder(), is_counted) &&
         llvm::all_of(loop.getHeader()->phis(), fills_tile) && StoresComeAfter(nest, plan, loop);
}

// Adds what bounds the size of its panel to `needs`.
bool CanPack(Nest& nest, const Plan& plan, const PackedOperand& operand, Condition& needs) {
  const Access& access = *operand.access;
  if (access.writes || !access.is_polynomial || plan.IsPromoted(access) ||
      !nest.space.IsRegular(access.footprint.address) || nest.StrideOf(access, plan.Down()) != 0 ||
      nest.StrideOf(access, plan.Across()) == 0 ||
      !operand.domain.Without(plan.grid.coordinates[*plan.down].Axis()).is_exact) {
    return false;
  }
  const bool streams = IsUnit(nest.StrideOf(access, plan.Across()), access) &&
                       !IsFar(nest.StrideOf(access, std::bit_floor(operand.axes)));
  if (streams || nest.StrideOf(access, operand.axes) == 0) return false;
  Alternative bounded;
  Polynomial steps = 1;
  for (Directions rest = operand.axes & (operand.axes - 1); rest != 0; rest &= rest - 1) {
    const unsigned axis = std::countr_zero(rest);
    const Polynomial count = nest.domains.End(axis) - nest.domains.First(axis);
    if (!nest.space.IsFixed(count) || !nest.space.IsFixed(nest.domains.First(axis))) return false;
    steps = steps * count;
    bounded.insert({count, kMostPackedSteps - count, kMostPackedSteps - steps});
  }
  Choice choice;
  choice.Offer(bounded);
  if (!choice.Alternatives().empty()) needs.Require(choice);
  return !choice.Alternatives().empty();
}

void AddBlocking(Nest& nest, Plan& plan, llvm::ArrayRef<const llvm::Loop*> inner) {
  if (!plan.across || (!plan.down && plan.grid.coordinates.size() > 1) || inner.size() != 1 ||
      !CanResume(nest, plan, *inner.front()))
    return;
  const unsigned axis = nest.space.FirstAxisOf(*nest.Counted(*inner.front()));
  const std::optional<Hull> hull = HullOf(nest, axis);
  const Polynomial count = nest.domains.End(axis) - nest.domains.First(axis);
  if (!hull || count.AsConstant().value_or(kFewestPackedSteps) < kFewestPackedSteps) return;
  if (!plan.down) {
    auto walks_down_columns = [&](const Access& access) {
      return IsUnit(nest.StrideOf(access, plan.Across()), access) &&
             IsFar(nest.StrideOf(access, Nest::Bit(axis)));
    };
    if (inner.front()->isInnermost() && llvm::any_of(nest.accesses, walks_down_columns))
      plan.steps = hull;
    return;
  }
  for (const Access& access : nest.accesses) {
    const PackedOperand operand = {
        &access, nest.AxesAround(access.instruction) & ~plan.grid.Axes(),
        plan.grid.Canonical(nest.domains.Of(access.instruction->getParent()))};
    if (operand.axes != 0 && CanPack(nest, plan, operand, plan.grid.condition))
      plan.packed.push_back(operand);
  }
  if (!plan.packed.empty()) plan.steps = hull;
}

// A grid that is run many times may be too small for its tiles, as with a batch of tiny matrices.
// Where there is a fallback anyway, that does better then. Math functions have to give the same
// values either way.
void RequireEnoughWork(const Nest& nest, Plan& plan) {
  constexpr int64_t kLeastLanes = 6;
  constexpr int64_t kLeastOperations = 768;
  const size_t tiled = (plan.across ? 1 : 0) + (plan.down ? 1 : 0);
  const bool is_repeated = nest.root.parent != nullptr || plan.grid.coordinates.size() > tiled;
  if (!plan.across || !is_repeated || CallsLibrary(nest) || plan.grid.condition.Size() == 0) return;
  auto length = [](const Hull& hull) { return hull.ends.front() - hull.firsts.front(); };
  Polynomial work = length(plan.grid.coordinates[*plan.across].hull);
  int64_t least = kLeastLanes;
  if (plan.down && plan.steps) {
    work = work * length(plan.grid.coordinates[*plan.down].hull) * length(*plan.steps);
    least = kLeastOperations;
    // The loops inside the blocked one count too.
    if (llvm::any_of(plan.packed, [](const PackedOperand& operand) {
          return !std::has_single_bit(operand.axes);
        }))
      return;
  }
  Choice choice;
  choice.Offer({work - least});
  if (!choice.Alternatives().empty()) plan.grid.condition.Require(choice);
}

// LLVM's own vectoriser knows more about strided, indirect and narrow data.
bool SuitsLlvm(const Nest& nest, const Plan& plan) {
  if (CallsLibrary(nest)) return false;
  return llvm::any_of(nest.accesses, [&](const Access& access) {
    const std::optional<Polynomial> stride = nest.StrideOf(access, plan.Across());
    return stride != 0 && (!IsUnit(stride, access) || access.bytes < 4);
  });
}

// That is slow, and much slower if the next step reads it back.
bool ScattersInLoop(const Nest& nest, const Plan& plan) {
  return llvm::any_of(nest.accesses, [&](const Access& access) {
    const std::optional<Polynomial> stride = nest.StrideOf(access, plan.Across());
    return access.writes && !plan.IsPromoted(access) && stride != 0 && !IsUnit(stride, access) &&
           (nest.AxesAround(access.instruction) & ~plan.grid.Axes()) != 0;
  });
}

// If not, more rows only make more streams through memory.
bool RowsShareVectors(const Nest& nest, const Plan& plan) {
  return llvm::any_of(nest.accesses, [&](const Access& access) {
    return !access.writes && nest.StrideOf(access, plan.Down()) == 0 &&
           nest.StrideOf(access, plan.Across()) != 0 &&
           nest.StrideOf(access, ~plan.grid.Axes()) != 0;
  });
}

void TryShapes(Nest& nest, Plan plan, const VectorUnit& unit, double handicap, Choices& choices) {
  const CostModel model(nest, plan, unit);
  // Rows of scalars only serve to keep the processor busy meanwhile.
  if (!plan.across && !model.HasLatency()) return;
  for (const unsigned rows : kRowCounts) {
    for (const unsigned parts : kPartCounts) {
      if ((rows > 1) != plan.down.has_value() || (parts > 1 && !plan.across)) continue;
      plan.shape = {rows, parts, model.Lanes(), unit};
      const double cost = model.Cost(plan.shape);
      if (choices.best && cost * handicap >= choices.best_cost) continue;
      choices.best = plan;
      choices.best_cost = cost;
      handicap = 1;
    }
  }
}

void TryGrid(Nest& nest, const Grid& grid, const VectorUnit& unit, Choices& choices) {
  const std::vector<const llvm::Loop*> inner = InnerLoops(nest, grid);
  const Plan base = PlanFor(nest, grid);
  // A loop with nothing inside is as fast where it is.
  if (inner.empty() && grid.Axes() != nest.AxesOf(nest.root)) return;
  std::vector<std::optional<size_t>> positions = {std::nullopt};
  for (size_t i = grid.coordinates.size(); i-- > 0;) positions.emplace_back(i);
  for (const std::optional<size_t> across : positions) {
    for (const std::optional<size_t> down : positions) {
      Plan plan = base;
      plan.across = across;
      plan.down = down;
      if (across == down || !StoresApart(nest, plan.Across()) || !StoresApart(nest, plan.Down()) ||
          (inner.empty() && (down || SuitsLlvm(nest, plan))) ||
          (across && down && !RowsShareVectors(nest, plan)) || ScattersInLoop(nest, plan)) {
        continue;
      }
      AddBlocking(nest, plan, inner);
      const bool is_larger = choices.best && choices.best->grid.Axes() != grid.Axes();
      TryShapes(nest, std::move(plan), unit, is_larger ? kGainForAnotherCoordinate : 1, choices);
    }
  }
}

}  // namespace

bool IsFar(const std::optional<Polynomial>& stride) {
  return !stride || std::abs(stride->AsConstant().value_or(kCacheLine)) >= kCacheLine;
}

double ScalarCost(Nest& nest, const VectorUnit& unit, Gains gains) {
  const Plan scalar = {.grid = GridOfRoot(nest)};
  return CostModel(nest, scalar, unit, gains).Cost(scalar.shape);
}

Choices ChoosePlan(Nest& nest, const VectorUnit& unit) {
  constexpr size_t kMostCoordinates = 6;
  std::optional<Grid> grid = GridOfRoot(nest);
  Choices choices;
  for (; grid && grid->coordinates.size() <= kMostCoordinates; grid = Extend(nest, *grid))
    TryGrid(nest, *grid, unit, choices);
  if (choices.best) RequireEnoughWork(nest, *choices.best);
  return choices;
}

}  // namespace hetc::codegen::lockstep
