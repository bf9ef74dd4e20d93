#include "codegen/analysis/domains.h"

#include "llvm/IR/PatternMatch.h"

namespace hetc::codegen {
namespace {

namespace match = llvm::PatternMatch;

constexpr size_t kMostConstraints = 48;

void Insert(Domain& domain, const Polynomial& constraint) {
  if (constraint.AsConstant().value_or(-1) >= 0) return;
  if (domain.constraints.size() < kMostConstraints) {
    domain.constraints.insert(constraint);
  } else {
    domain.is_exact = false;
  }
}

}  // namespace

// Fourier-Motzkin elimination, which is exact over the integers for factors of one.
Domain Domain::Without(unsigned axis) const {
  Domain rest = {{}, is_exact};
  std::vector<const Polynomial*> lower;
  std::vector<const Polynomial*> upper;
  for (const Polynomial& constraint : constraints) {
    const Polynomial factor = constraint.FactorOf(axis);
    if (factor == 0) {
      Insert(rest, constraint);
    } else if (factor == 1 || factor == -1) {
      (factor == 1 ? lower : upper).push_back(&constraint);
    } else {
      rest.is_exact = false;
    }
  }
  for (const Polynomial* from : lower) {
    for (const Polynomial* to : upper) Insert(rest, *from + *to);
  }
  return rest;
}

Domain Domain::With(unsigned axis, const Polynomial& value) const {
  Domain changed = {{}, is_exact};
  for (const Polynomial& constraint : constraints) Insert(changed, constraint.With(axis, value));
  return changed;
}

Domains::Domains(const Loop& root, IndexSpace& space, const llvm::DominatorTree& dominators,
                 Condition& condition)
    : root_(root),
      space_(space),
      dominators_(dominators),
      post_dominators_(*root.begin->getFunction()) {
  for (unsigned axis = 0; axis < space.AxisCount(); ++axis)
    extents_.push_back(space.Extent(axis, condition));
}

// A bound by a minimum or a maximum is two bounds.
void Domains::Add(Domain& domain, const Polynomial& constraint, int depth) {
  constexpr int kDeepest = 4;
  if (space_.IsRegular(constraint)) return Insert(domain, constraint);
  for (const auto& [monomial, coefficient] : constraint.AllTerms()) {
    if (depth == kDeepest || monomial.size() != 1 || !space_.VariesIn(monomial[0], root_)) continue;
    llvm::Value* symbol = space_.Symbols()[monomial[0]];
    llvm::Value* a = nullptr;
    llvm::Value* b = nullptr;
    if (constraint.FactorOf(monomial[0]) == coefficient &&
        (coefficient > 0
             ? match::match(symbol, match::m_SMin(match::m_Value(a), match::m_Value(b)))
             : match::match(symbol, match::m_SMax(match::m_Value(a), match::m_Value(b))))) {
      for (llvm::Value* side : {a, b})
        Add(domain, constraint.With(monomial[0], space_.Read(side)), depth + 1);
      return;
    }
  }
  domain.is_exact = false;
}

Domain Domains::OfAxis(unsigned axis) {
  Domain domain;
  Add(domain, Polynomial::Symbol(axis) - First(axis));
  Add(domain, End(axis) - 1 - Polynomial::Symbol(axis));
  return domain;
}

const Domain& Domains::Of(llvm::BasicBlock* block) {
  if (const auto known = known_.find(block); known != known_.end()) return known->second;
  if (!root_.body.contains(block)) return known_[block];
  llvm::BasicBlock* above = dominators_.getNode(block)->getIDom()->getBlock();
  Domain domain = Of(above);
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(above->getTerminator());
  const bool is_chosen =
      branch != nullptr && branch->isConditional() && block->getSinglePredecessor() == above;
  const bool holds = is_chosen && branch->getSuccessor(0) == block;
  if (holds && AsMarker(branch->getCondition(), kLoopNextMarker) != nullptr) {
    for (unsigned axis = 0; axis < space_.AxisCount(); ++axis) {
      if (space_.LoopOf(axis).next != branch->getCondition()) continue;
      const Domain own = OfAxis(axis);
      domain.is_exact &= own.is_exact;
      for (const Polynomial& constraint : own.constraints) Insert(domain, constraint);
    }
  } else if (!post_dominators_.dominates(block, above)) {
    auto add = [&](const Polynomial& difference, bool is_order) {
      if (is_order) Add(domain, difference);
      domain.is_exact &= is_order;
    };
    if (!is_chosen || !space_.ReadCondition(branch->getCondition(), holds, add))
      domain.is_exact = false;
  }
  return known_[block] = std::move(domain);
}

}  // namespace hetc::codegen
