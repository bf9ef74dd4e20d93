#include "polyhedral/regions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/DominanceFrontier.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Support/SaveAndRestore.h"
#include "polly/ScopBuilder.h"
#include "polly/ScopDetection.h"
#include "polly/Support/SCEVValidator.h"
#include "polyhedral/aliases.h"
#include "polyhedral/borders.h"

namespace hetc::polyhedral {
namespace {

using Reason = polly::RejectReasonKind;

constexpr std::pair<Reason, const char*> kObstacles[] = {
    {Reason::NonAffBranch, "a branch whose condition is not affine"},
    {Reason::InvalidCond, "a branch whose condition is not affine"},
    {Reason::NoBasePtr, "an access through a pointer that changes in the loop"},
    {Reason::VariantBasePtr, "an access through a pointer that changes in the loop"},
    {Reason::NonAffineAccess, "a subscript that is not affine"},
    {Reason::DifferentElementSize, "an array that is accessed in pieces of different sizes"},
    {Reason::LoopBound, "a loop whose bound is not affine"},
    {Reason::LoopHasNoExit, "a loop that never ends"},
    {Reason::LoopHasMultipleExits, "a loop that can be left early"},
    {Reason::FuncCall, "a call that may have side effects, or that a GPU cannot make"},
    {Reason::NonSimpleMemoryAccess, "a volatile or atomic access"},
    {Reason::Alias, "pointers whose overlap cannot be checked before the loop"},
    {Reason::IntToPtr, "a pointer that is made from an integer"},
    {Reason::Alloca, "an array that is allocated in the loop"},
    {Reason::InvalidTerminator, "a call that may throw, or a computed jump"},
    {Reason::IrreducibleRegion, "a jump into a loop"},
};

llvm::Function& WithOwnEntry(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  return function;
}

// A region's new code merges its results with the old, which hides them from the regions after it.
std::vector<const llvm::Region*> LastFirst(const polly::ScopDetection& detection,
                                           llvm::Function& function) {
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::Region*> starting_at;
  for (const llvm::Region* region : detection) starting_at[region->getEntry()] = region;
  std::vector<const llvm::Region*> regions;
  for (const llvm::BasicBlock* block : llvm::post_order(&function)) {
    if (const llvm::Region* region = starting_at.lookup(block)) regions.push_back(region);
  }
  return regions;
}

std::string Describe(const polly::RejectReason& reason) {
  const auto* known =
      llvm::find_if(kObstacles, [&](auto row) { return row.first == reason.getKind(); });
  std::string text =
      known != std::end(kObstacles) ? known->second : "a construct that is not affine";
  if (const llvm::DebugLoc& place = reason.getDebugLoc(); place && place.getLine() != 0) {
    const llvm::DILocation* outermost = place.get();
    while (outermost->getInlinedAt() != nullptr) outermost = outermost->getInlinedAt();
    text += " (line " + std::to_string(outermost->getLine()) + ")";
  }
  return text;
}

// Polly names all loads of one address by one of them. If that one is in code that never runs, it
// generates an undefined value for the parameter, even where other code uses it.
bool HasDeadParameter(const polly::Scop& scop) {
  llvm::SetVector<llvm::Value*> values;
  for (const llvm::SCEV* parameter : scop.parameters()) {
    polly::findValues(parameter, *scop.getSE(), values);
  }
  return llvm::any_of(values, [&](llvm::Value* value) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    return step != nullptr && scop.contains(step) &&
           !scop.getDomainConditions(step->getParent()).is_empty().is_false();
  });
}

}  // namespace

struct Regions::Analyses : Aliases {
  explicit Analyses(llvm::Function& code)
      : Aliases(WithOwnEntry(code)),
        function(code),
        post_dominators(code),
        loops(dominators),
        evolution(code, library, assumptions, dominators, loops),
        remarks(&code, nullptr),
        detection(dominators, evolution, loops, regions, all, remarks) {
    frontier.analyze(dominators);
    regions.recalculate(code, &dominators, &post_dominators, &frontier);
  }

  std::string FindObstacle(const llvm::Loop& loop) const {
    if (std::string excess = ExcessIn(loop); !excess.empty()) return excess;
    for (const llvm::Region* region = regions.getRegionFor(loop.getHeader()); region != nullptr;
         region = region->getParent()) {
      const polly::RejectLog* log = detection.lookupRejectionLog(region);
      if (region->contains(&loop) && log != nullptr && log->hasErrors())
        return Describe(**log->begin());
    }
    return "control flow that does not form a region with one entry and one exit";
  }

  llvm::Function& function;
  llvm::PostDominatorTree post_dominators;
  llvm::DominanceFrontier frontier;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
  llvm::RegionInfo regions;
  llvm::OptimizationRemarkEmitter remarks;
  polly::ScopDetection detection;
  std::vector<llvm::Region*> found;
  llvm::DenseMap<const llvm::Loop*, std::string> obstacles;
};

Regions::Regions(llvm::Function& function) {
  analyses_ = std::make_unique<Analyses>(function);
  const llvm::SmallVector<llvm::Instruction*> borders = AddBorders(function, Loops());
  analyses_->detection.detect(function);
  // Polly's reasons may point to the borders.
  for (const llvm::Loop* loop : Loops().getLoopsInPreorder())
    analyses_->obstacles[loop] = analyses_->FindObstacle(*loop);
  for (llvm::Instruction* border : borders) border->eraseFromParent();
  for (const llvm::Region* region : LastFirst(analyses_->detection, function)) {
    if (llvm::any_of(region->blocks(), [&](const llvm::BasicBlock* block) {
          return Loops().isLoopHeader(block) && region->contains(Loops().getLoopFor(block));
        })) {
      analyses_->found.push_back(const_cast<llvm::Region*>(region));
    }
  }
}

Regions::~Regions() = default;

const std::vector<llvm::Region*>& Regions::All() const { return analyses_->found; }

std::unique_ptr<polly::Scop> Regions::Model(llvm::Region& region) {
  Analyses& a = *analyses_;

  // Code that was generated for another region may have changed this one's values.
  if (!a.detection.isMaxRegionInScop(region)) return nullptr;
  // polyhedral/overlaps.h makes these. The detection still needs to know that there are some.
  const llvm::SaveAndRestore no_checks(polly::PollyUseRuntimeAliasChecks, false);
  std::unique_ptr<polly::Scop> scop =
      polly::ScopBuilder(&region, a.assumptions, a.all, a.function.getDataLayout(), a.dominators,
                         a.loops, a.detection, a.evolution, a.remarks)
          .getScop();
  if (scop != nullptr && HasDeadParameter(*scop)) return nullptr;
  return scop;
}

std::string Regions::ObstacleIn(const llvm::Loop& loop) const {
  return analyses_->obstacles.lookup(&loop);
}

llvm::AAResults& Regions::AliasAnalyses() { return analyses_->all; }
llvm::DominatorTree& Regions::Dominators() { return analyses_->dominators; }
llvm::LoopInfo& Regions::Loops() { return analyses_->loops; }
llvm::ScalarEvolution& Regions::Evolution() { return analyses_->evolution; }
llvm::RegionInfo& Regions::RegionTree() { return analyses_->regions; }

}  // namespace hetc::polyhedral
