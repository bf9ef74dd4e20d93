// Finds and models the affine regions of a function in canonical form.

#ifndef HETC_POLYHEDRAL_REGIONS_H_
#define HETC_POLYHEDRAL_REGIONS_H_

#include <memory>
#include <string>
#include <vector>

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"

namespace polly {
class Scop;
}

namespace hetc::polyhedral {

class Regions {
 public:
  // `function` is canonical. This splits its entry block.
  explicit Regions(llvm::Function& function);
  ~Regions();
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;

  // The largest affine regions that hold a loop, the last first. Loads that do not change in one
  // are hoisted.
  const std::vector<llvm::Region*>& All() const;
  // Null if the region turns out not to be affine, or too complex.
  std::unique_ptr<polly::Scop> Model(llvm::Region& region);
  // Why a loop is in none of the regions.
  std::string ObstacleIn(const llvm::Loop& loop) const;

  llvm::AAResults& AliasAnalyses();
  llvm::DominatorTree& Dominators();
  llvm::LoopInfo& Loops();
  llvm::ScalarEvolution& Evolution();
  llvm::RegionInfo& RegionTree();

 private:
  struct Analyses;
  std::unique_ptr<Analyses> analyses_;
};

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_REGIONS_H_
