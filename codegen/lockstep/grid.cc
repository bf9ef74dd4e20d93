#include "codegen/lockstep/grid.h"

#include <bit>
#include <cstdlib>

#include "codegen/analysis/counted_loops.h"
#include "codegen/analysis/dependences.h"

namespace hetc::codegen::lockstep {
namespace {

using Loops = llvm::SetVector<const Loop*>;

// For each store, the outermost loop that moves it and is still inside.
Loops CandidatesOf(const Nest& nest, const Grid& grid) {
  Loops candidates;
  for (const Access& access : nest.accesses) {
    if (!access.writes) continue;
    const Directions movers =
        nest.AxesAround(access.instruction) & nest.variance.Of(access.Address()) & ~grid.Axes();
    if (movers == 0) return {};
    candidates.insert(&nest.space.LoopOf(std::countr_zero(movers)));
  }
  for (const Loop* loop : candidates) {
    for (const Loop* other : candidates) {
      if (other != loop && (other->InBody(loop->begin) || loop->Trips().size() > 1)) return {};
    }
  }
  return candidates;
}

bool IsTakenOut(const Nest& nest, const Loop* loop, Directions axes) {
  return loop != nullptr && (nest.AxesOf(*loop) & axes) != 0;
}

// Whether it is independent, and no loop that stays is around it.
bool IsIndependentAtTop(Nest& nest, const Loop& loop, Grid& grid, Directions before) {
  for (const llvm::Loop* outer = nest.loops.getLoopFor(loop.begin->getParent());
       outer->getHeader() != nest.root.Header(); outer = outer->getParentLoop()) {
    if (!IsTakenOut(nest, nest.Counted(*outer), before)) return false;
  }
  if (loop.Request() != 0) return true;
  const Verdict verdict = JudgeMemory(loop, nest.root, nest.space, nest.origins);
  if (verdict.obstacle.empty()) grid.condition.Require(verdict.condition);
  return verdict.obstacle.empty();
}

// Whether both stay at one element for each point of the grid, which `added` tells apart.
bool KeepToOwnElement(const Nest& nest, const Access& a, const Access& b, Grid& grid,
                      Directions added) {
  const Polynomial address = grid.Canonical(a.footprint.address);
  auto is_inner = [&](unsigned s) {
    return nest.space.IsAxis(s) && (grid.Axes() & Nest::Bit(s)) == 0;
  };
  if (!a.is_polynomial || !b.is_polynomial || a.bytes != b.bytes ||
      !nest.space.IsRegular(address) || address != grid.Canonical(b.footprint.address) ||
      address.Mentions(is_inner)) {
    return false;
  }
  const Polynomial stride = address.FactorOf(std::countr_zero(added));
  if (const std::optional<int64_t> known = stride.AsConstant()) return std::abs(*known) >= a.bytes;
  if (!nest.space.IsFixed(stride)) return false;
  Choice choice;
  choice.Offer({stride - a.bytes});
  choice.Offer({stride * -1 - a.bytes});
  grid.condition.Require(choice);
  return true;
}

bool KeepsDependences(Nest& nest, const Loops& candidates, Grid& grid, Directions before) {
  const Directions added = grid.Axes() & ~before;
  const bool is_independent =
      candidates.size() == 1 && IsIndependentAtTop(nest, *candidates.front(), grid, before);
  for (const Access& store : nest.accesses) {
    if (!store.writes) continue;
    for (const Access& other : nest.accesses) {
      const bool is_inside = (nest.AxesAround(other.instruction) & added) != 0;
      if (is_inside && (is_independent || (candidates.front()->Trips().size() == 1 &&
                                           KeepToOwnElement(nest, store, other, grid, added)))) {
        continue;
      }
      if (!nest.Separate(store, other, grid.condition)) return false;
    }
  }
  return true;
}

// Whether the loops carry nothing but the root's accumulators, and nothing else touches those.
bool OnlyPassAccumulators(const Nest& nest, const Loops& candidates) {
  auto is_within = [&](llvm::Value* value) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    return step != nullptr && llvm::any_of(candidates, [&](const Loop* loop) {
             return loop->body.contains(step->getParent());
           });
  };
  llvm::SetVector<llvm::Value*> passed;
  for (const Accumulator& accumulator : nest.accumulators) {
    llvm::SetVector<llvm::Value*> own;
    own.insert(accumulator.value->getIncomingValueForBlock(LatchOf(nest.root)));
    own.insert(accumulator.value);
    for (size_t i = 0; i < own.size(); ++i) {
      if (own[i] == accumulator.value || own[i] == accumulator.reducer.Identity() ||
          is_within(own[i]))
        continue;
      llvm::CallInst* total = AsMarker(own[i], kTotalMarker);
      if (total != nullptr && Reducer::OfTotal(*total).op == accumulator.reducer.op) {
        // What is combined with the identity starts anew in each iteration.
        if (llvm::isa<llvm::Constant>(total->getArgOperand(kTotalBefore))) return false;
        own.insert(total->getArgOperand(kTotalBefore));
        own.insert(total->getArgOperand(kTotalPartial));
      } else if (auto* choice = llvm::dyn_cast<llvm::PHINode>(own[i]);
                 choice && nest.root.InBody(choice)) {
        own.insert_range(choice->incoming_values());
      } else {
        return false;
      }
    }
    passed.insert_range(own);
  }
  for (llvm::Value* value : passed) {
    if (llvm::isa<llvm::Constant>(value)) continue;
    for (llvm::User* user : value->users()) {
      if (nest.root.InBody(user) && !is_within(user) && !passed.contains(user)) return false;
    }
  }
  return llvm::all_of(candidates, [&](const Loop* loop) {
    return llvm::all_of(loop->Header()->phis(),
                        [&](llvm::PHINode& value) { return passed.contains(&value); });
  });
}

}  // namespace

Range EmitRange(llvm::IRBuilderBase& builder, const Hull& hull,
                llvm::function_ref<llvm::Value*(unsigned)> value_of) {
  auto extreme = [&](llvm::Intrinsic::ID which, llvm::ArrayRef<Polynomial> bounds) {
    llvm::Value* found = EmitPolynomial(builder, bounds.front(), value_of);
    for (const Polynomial& bound : bounds.drop_front())
      found = builder.CreateBinaryIntrinsic(which, found, EmitPolynomial(builder, bound, value_of));
    return found;
  };
  llvm::Value* first = extreme(llvm::Intrinsic::smax, hull.firsts);
  llvm::Value* end = extreme(llvm::Intrinsic::smin, hull.ends);
  return {first, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, first, end)};
}

unsigned Coordinate::Axis() const { return std::countr_zero(axes); }

Directions Grid::Axes() const {
  Directions axes = 0;
  for (const Coordinate& coordinate : coordinates) axes |= coordinate.axes;
  return axes;
}

Polynomial Grid::Canonical(Polynomial value) const {
  for (const Coordinate& coordinate : coordinates) {
    for (Directions others = coordinate.axes & (coordinate.axes - 1); others != 0;
         others &= others - 1) {
      value = value.With(std::countr_zero(others), Polynomial::Symbol(coordinate.Axis()));
    }
  }
  return value;
}

Domain Grid::Canonical(const Domain& domain) const {
  Domain canonical = {{}, domain.is_exact};
  for (const Polynomial& constraint : domain.constraints)
    canonical.constraints.insert(Canonical(constraint));
  for (const Coordinate& coordinate : coordinates) {
    const Polynomial axis = Polynomial::Symbol(coordinate.Axis());
    for (const Polynomial& first : coordinate.hull.firsts)
      canonical.constraints.erase(axis - first);
    for (const Polynomial& end : coordinate.hull.ends) canonical.constraints.erase(end - 1 - axis);
  }
  return canonical;
}

Grid GridOfRoot(const Nest& nest) {
  Grid grid = {{}, nest.condition};
  for (unsigned axis = 0; axis < nest.root.Trips().size(); ++axis) {
    grid.coordinates.push_back(
        {Nest::Bit(axis), {{nest.domains.First(axis)}, {nest.domains.End(axis)}}});
  }
  return grid;
}

std::optional<Hull> HullOf(Nest& nest, unsigned axis) {
  const Polynomial& first = nest.domains.First(axis);
  const Polynomial& end = nest.domains.End(axis);
  if (!nest.domains.OfAxis(axis).is_exact ||
      (!nest.space.IsFixed(first) && !nest.space.IsFixed(end))) {
    return std::nullopt;
  }
  Domain domain = nest.domains.Of(nest.space.LoopOf(axis).body.front());
  for (unsigned other = nest.space.AxisCount(); other-- > 0;) {
    if (other != axis) domain = domain.Without(other);
  }
  Hull hull;
  for (const Polynomial& constraint : domain.constraints) {
    const Polynomial factor = constraint.FactorOf(axis);
    if (factor == 1) hull.firsts.push_back(Polynomial::Symbol(axis) - constraint);
    if (factor == -1) hull.ends.push_back(constraint + Polynomial::Symbol(axis) + 1);
  }
  if (hull.firsts.empty() || hull.ends.empty()) return std::nullopt;
  return hull;
}

std::optional<Grid> Extend(Nest& nest, Grid grid) {
  const Loops candidates = CandidatesOf(nest, grid);
  if (candidates.empty() || !OnlyPassAccumulators(nest, candidates)) return std::nullopt;
  const Directions before = grid.Axes();
  for (unsigned d = 0; d < candidates.front()->Trips().size(); ++d) {
    Coordinate coordinate = {0, {}};
    for (const Loop* loop : candidates) {
      const unsigned axis = nest.space.FirstAxisOf(*loop) + d;
      const std::optional<Hull> hull = HullOf(nest, axis);
      if (!hull || (coordinate.axes != 0 && *hull != coordinate.hull)) return std::nullopt;
      coordinate = {coordinate.axes | Nest::Bit(axis), *hull};
    }
    grid.coordinates.push_back(std::move(coordinate));
  }
  if (!KeepsDependences(nest, candidates, grid, before)) return std::nullopt;
  return grid;
}

}  // namespace hetc::codegen::lockstep
