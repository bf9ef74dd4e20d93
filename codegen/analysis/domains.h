// The iterations in which a block runs, as inequalities between the axes of an index space.

#ifndef HETC_CODEGEN_ANALYSIS_DOMAINS_H_
#define HETC_CODEGEN_ANALYSIS_DOMAINS_H_

#include <vector>

#include "codegen/analysis/index_space.h"
#include "llvm/Analysis/PostDominators.h"

namespace hetc::codegen {

struct Domain {
  // Each is regular (index_space.h), and at least zero wherever the block runs.
  Alternative constraints;
  // Whether the block also runs wherever they all are.
  bool is_exact = true;

  // Where it runs for some value of the axis.
  Domain Without(unsigned axis) const;
  Domain With(unsigned axis, const Polynomial& value) const;
};

class Domains {
 public:
  // Adds what it assumes to `condition`.
  Domains(const Loop& root, IndexSpace& space, const llvm::DominatorTree& dominators,
          Condition& condition);

  // As in IndexSpace::Extent.
  const Polynomial& First(unsigned axis) const { return extents_[axis].first; }
  const Polynomial& End(unsigned axis) const { return extents_[axis].second; }

  // For a block of the root's body.
  const Domain& Of(llvm::BasicBlock* block);
  // What follows from the axis's loop alone.
  Domain OfAxis(unsigned axis);

 private:
  void Add(Domain& domain, const Polynomial& constraint, int depth = 0);

  const Loop& root_;
  IndexSpace& space_;
  const llvm::DominatorTree& dominators_;
  llvm::PostDominatorTree post_dominators_;
  std::vector<std::pair<Polynomial, Polynomial>> extents_;
  std::map<llvm::BasicBlock*, Domain> known_;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_DOMAINS_H_
