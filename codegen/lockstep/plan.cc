#include "codegen/lockstep/plan.h"

#include "codegen/lockstep/operations.h"
#include "llvm/IR/CFG.h"

namespace hetc::codegen::lockstep {
namespace {

std::vector<const llvm::Loop*> LoopsThatStay(const Nest& nest, const Grid& grid,
                                             const llvm::Loop& outer) {
  std::vector<const llvm::Loop*> found;
  for (const llvm::Loop* loop : outer) {
    const Loop* counted = nest.Counted(*loop);
    if (counted == nullptr || (nest.AxesOf(*counted) & grid.Axes()) == 0) {
      found.push_back(loop);
    } else {
      llvm::append_range(found, LoopsThatStay(nest, grid, *loop));
    }
  }
  return found;
}

Domain ExecutionOf(Nest& nest, const Grid& grid, const Access& access) {
  Domain domain = nest.domains.Of(access.instruction->getParent());
  for (unsigned axis = nest.space.AxisCount(); axis-- > 0;) {
    if ((grid.Axes() & Nest::Bit(axis)) == 0) domain = domain.Without(axis);
  }
  return grid.Canonical(domain);
}

// They are those of an access that is made whenever any is, so that the element is known to exist.
void FindConstraints(Nest& nest, const Grid& grid, Promotion& promotion) {
  std::vector<Domain> domains;
  domains.reserve(promotion.accesses.size());
  for (const Access* access : promotion.accesses)
    domains.push_back(ExecutionOf(nest, grid, *access));
  for (const bool writes : {true, false}) {
    for (const auto& [access, domain] : llvm::zip(promotion.accesses, domains)) {
      auto is_within = [&](const Domain& other) {
        return std::ranges::includes(other.constraints, domain.constraints);
      };
      if (access->writes != writes || !domain.is_exact || !llvm::all_of(domains, is_within))
        continue;
      promotion.constraints = domain.constraints;
      promotion.is_always_written = writes;
      return;
    }
  }
}

void AddPromotions(Nest& nest, Plan& plan, llvm::ArrayRef<const llvm::Loop*> inner) {
  auto is_inner = [&](unsigned s) {
    return nest.space.IsAxis(s) && (plan.grid.Axes() & Nest::Bit(s)) == 0;
  };
  for (const Access& store : nest.accesses) {
    Promotion promotion = {{}, plan.grid.Canonical(store.footprint.address)};
    if (!store.writes || !store.is_polynomial || plan.IsPromoted(store) ||
        !nest.space.IsRegular(promotion.address) || promotion.address.Mentions(is_inner) ||
        llvm::none_of(inner,
                      [&](const llvm::Loop* loop) { return loop->contains(store.instruction); })) {
      continue;
    }
    Condition needs;
    const bool is_alone = llvm::all_of(nest.accesses, [&](const Access& other) {
      if (!other.is_polynomial ||
          plan.grid.Canonical(other.footprint.address) != promotion.address) {
        return nest.Separate(store, other, needs);
      }
      promotion.accesses.push_back(&other);
      return llvm::getLoadStoreType(other.instruction) == llvm::getLoadStoreType(store.instruction);
    });
    if (!is_alone) continue;
    FindConstraints(nest, plan.grid, promotion);
    plan.grid.condition.Require(needs);
    plan.promotions.push_back(std::move(promotion));
  }
}

// Within one point of the grid, where the loops that are taken out do not repeat.
bool LeadsTo(const Nest& nest, const Grid& grid, llvm::BasicBlock* from, llvm::BasicBlock* to) {
  llvm::SetVector<llvm::BasicBlock*> reached;
  reached.insert(from);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (llvm::BasicBlock* next : llvm::successors(reached[i])) {
      const llvm::Loop* loop = nest.loops.getLoopFor(next);
      const Loop* counted =
          loop->getHeader() == next && loop->contains(reached[i]) ? nest.Counted(*loop) : nullptr;
      if (counted == &nest.root) continue;
      const bool ends = counted != nullptr && (nest.AxesOf(*counted) & grid.Axes()) != 0;
      reached.insert(ends ? loop->getExitBlock() : next);
    }
  }
  return reached.contains(to);
}

}  // namespace

bool Plan::IsPromoted(const Access& access) const {
  return llvm::any_of(
      promotions, [&](const Promotion& one) { return llvm::is_contained(one.accesses, &access); });
}

bool Plan::IsPacked(const Access& access) const {
  return llvm::any_of(packed, [&](const PackedOperand& one) { return one.access == &access; });
}

bool IsUnit(const std::optional<Polynomial>& stride, const Access& access) {
  return stride == access.bytes || stride == -access.bytes;
}

std::vector<const llvm::Loop*> InnerLoops(const Nest& nest, const Grid& grid) {
  return LoopsThatStay(nest, grid, *nest.loops.getLoopFor(nest.root.Header()));
}

Plan PlanFor(Nest& nest, const Grid& grid) {
  const std::vector<const llvm::Loop*> inner = InnerLoops(nest, grid);
  Plan plan = {.grid = grid, .has_inner_loops = !inner.empty()};
  AddPromotions(nest, plan, inner);
  return plan;
}

bool StoresComeAfter(const Nest& nest, const Plan& plan, const llvm::Loop& loop) {
  return llvm::all_of(nest.accesses, [&](const Access& access) {
    return !access.writes || plan.IsPromoted(access) ||
           !LeadsTo(nest, plan.grid, access.instruction->getParent(), loop.getHeader());
  });
}

bool StoresApart(const Nest& nest, Directions axes) {
  return llvm::all_of(nest.accesses, [&](const Access& access) {
    if (axes == 0 || !access.writes || nest.StrideOf(access, axes) != 0) return true;
    return llvm::isa<llvm::Constant>(access.instruction->getOperand(0)) &&
           llvm::none_of(nest.accesses, [&](const Access& other) {
             return !other.writes && other.footprint.address == access.footprint.address;
           });
  });
}

bool CallsLibrary(const Nest& nest) {
  return llvm::any_of(nest.root.body, [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, IsLibraryCall);
  });
}

}  // namespace hetc::codegen::lockstep
