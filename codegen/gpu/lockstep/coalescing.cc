#include "codegen/gpu/lockstep/coalescing.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hetc::codegen::lockstep::gpu {
namespace {

constexpr size_t kMostCoordinates = 6;
constexpr double kMostWaste = 8;
constexpr double kUsualTrips = 16;
constexpr double kClearGain = 1.4;

// A loop beside one that is taken out would run again for each of its iterations.
bool RepeatsWork(const Nest& nest, const Grid& grid) {
  return llvm::any_of(InnerLoops(nest, grid), [&](const llvm::Loop* inner) {
    return llvm::any_of(grid.coordinates, [&](const Coordinate& coordinate) {
      return llvm::none_of(llvm::seq(nest.space.AxisCount()), [&](unsigned axis) {
        const Loop& taken = nest.space.LoopOf(axis);
        return (coordinate.axes & Nest::Bit(axis)) != 0 &&
               (taken.body.contains(inner->getHeader()) || inner->contains(taken.Header()));
      });
    });
  });
}

Grid LargestGrid(Nest& nest) {
  Grid grid = GridOfRoot(nest);
  while (grid.coordinates.size() < kMostCoordinates) {
    std::optional<Grid> larger = Extend(nest, grid);
    if (!larger || RepeatsWork(nest, *larger)) break;
    grid = *std::move(larger);
  }
  return grid;
}

bool HasIndependentInside(const Loop& loop) {
  return llvm::any_of(loop.children, [](const Loop* child) {
    return child->Request() != 0 || HasIndependentInside(*child);
  });
}

// The axis that has the lanes where the access is made, if any has.
Directions LanesAsWritten(const Nest& nest, const Loop& loop, const Access& access) {
  const bool asks = (loop.Request() & kRequestVector) != 0;
  if (asks || (loop.Request() != 0 && !HasIndependentInside(loop)))
    return std::bit_floor(nest.AxesOf(loop));
  for (const Loop* child : loop.children) {
    if (child->InBody(access.instruction)) return LanesAsWritten(nest, *child, access);
  }
  return 0;
}

double Sectors(const Nest& nest, const Plan& plan,
               llvm::function_ref<Directions(const Access&)> lanes_of) {
  double sectors = 0;
  for (const Access& access : nest.accesses) {
    // It is made, or can be, outside the loops that do not move it.
    const Directions movers = nest.variance.Of(access.Address()) | plan.grid.Axes();
    const Directions around = nest.AxesAround(access.instruction);
    const int depth = plan.IsPromoted(access)
                          ? static_cast<int>(plan.grid.coordinates.size())
                          : std::popcount(around & (2 * std::bit_floor(around & movers) - 1));
    sectors +=
        std::pow(kUsualTrips, depth) * Waste(nest.StrideOf(access, lanes_of(access)), access);
  }
  return sectors;
}

}  // namespace

double Waste(const std::optional<Polynomial>& stride, const Access& access) {
  if (!stride) return kMostWaste;
  if (const std::optional<int64_t> known = stride->AsConstant()) {
    return std::clamp(std::abs(static_cast<double>(*known) / static_cast<double>(access.bytes)),
                      1.0, kMostWaste);
  }
  // The more sizes it is a product of, the longer it is.
  return kMostWaste + static_cast<double>(stride->AllTerms().rbegin()->first.size()) / 8;
}

Coalescing FindCoalescing(Nest& nest) {
  Coalescing found = {PlanFor(nest, LargestGrid(nest))};
  Plan& plan = found.plan;
  plan.shape.is_for_gpu = true;
  double fewest = 0;
  for (size_t i = plan.grid.coordinates.size(); i-- > 0;) {
    const double sectors =
        Sectors(nest, plan, [&](const Access&) { return plan.grid.coordinates[i].axes; });
    if (plan.across && sectors >= fewest) continue;
    plan.across = i;
    fewest = sectors;
  }
  found.is_better = fewest * kClearGain < Sectors(
                                              nest, plan,
                                              [&](const Access& access) {
                                                return LanesAsWritten(nest, nest.root, access);
                                              });
  found.hides_parallel_loop = llvm::any_of(llvm::seq(nest.space.AxisCount()), [&](unsigned axis) {
    return (plan.grid.Axes() & Nest::Bit(axis)) == 0 && nest.space.LoopOf(axis).Request() != 0;
  });
  return found;
}

}  // namespace hetc::codegen::lockstep::gpu
