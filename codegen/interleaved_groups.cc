// Mends LLVM 22's vectoriser for loops that are marked parallel. It joins strided accesses to
// neighbouring elements at one place in the body, and takes such a loop to have no dependences,
// although those within an iteration remain.
//
// Flang has no way to add a pass, so this takes the place of a function that it and Clang call.

#include <dlfcn.h>

#include <cstdlib>
#include <optional>

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace hetc::codegen {
namespace {

constexpr unsigned kMostOverlapChecks = 8;

struct Access {
  llvm::Instruction* step;
  const llvm::SCEV* address;
  int64_t bytes;
  int64_t stride;  // In elements; zero if it is not constant.

  bool Writes() const { return llvm::isa<llvm::StoreInst>(step); }
};

class Body {
 public:
  Body(llvm::Loop& loop, llvm::Function& function, llvm::FunctionAnalysisManager& analyses)
      : evolution_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function), loop),
        aliases_(analyses.getResult<llvm::AAManager>(function)) {
    const auto& strides =
        analyses.getResult<llvm::LoopAccessAnalysis>(function).getInfo(loop).getSymbolicStrides();
    const auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
    llvm::LoopBlocksRPO blocks(&loop);
    blocks.perform(&analyses.getResult<llvm::LoopAnalysis>(function));
    for (llvm::BasicBlock* block : blocks) {
      for (llvm::Instruction& step : *block) {
        llvm::Value* address = llvm::getLoadStorePointerOperand(&step);
        if (address == nullptr) continue;
        llvm::Type* type = llvm::getLoadStoreType(&step);
        const std::optional<int64_t> stride =
            llvm::getPtrStride(evolution_, type, address, &loop, dominators, strides,
                               /*Assume=*/true, /*ShouldCheckWrap=*/false);
        accesses_.push_back({&step, llvm::replaceSymbolicStrideSCEV(evolution_, strides, address),
                             static_cast<int64_t>(step.getDataLayout().getTypeAllocSize(type)),
                             stride.value_or(0)});
      }
    }
  }

  // A load moves up to the first of its group, and a store down to the last.
  llvm::SmallVector<llvm::Instruction*> Unmovable() {
    llvm::SmallVector<llvm::Instruction*> found;
    const llvm::ArrayRef all(accesses_);
    for (const auto [i, access] : llvm::enumerate(all)) {
      if (std::abs(access.stride) < 2) continue;
      if (access.Writes() ? PassesConflict(access, all.drop_front(i + 1))
                          : PassesConflict(access, llvm::reverse(all.take_front(i)))) {
        found.push_back(access.step);
      }
    }
    return found;
  }

 private:
  std::optional<int64_t> Distance(const Access& from, const Access& to) {
    if (from.address->getType() != to.address->getType()) return std::nullopt;
    const auto* known = llvm::dyn_cast<llvm::SCEVConstant>(
        evolution_.getSE()->getMinusSCEV(to.address, from.address));
    return known != nullptr ? known->getAPInt().trySExtValue() : std::nullopt;
  }

  bool MayJoin(const Access& a, const Access& b) {
    if (a.Writes() != b.Writes() || a.stride != b.stride) return false;
    const int64_t distance = std::abs(Distance(a, b).value_or(0));
    return distance != 0 && distance < std::abs(a.stride) * a.bytes;
  }

  bool Conflict(const Access& a, const Access& b) {
    if (!a.Writes() && !b.Writes()) return false;
    if (const std::optional<int64_t> distance = Distance(a, b)) {
      return *distance < a.bytes && -*distance < b.bytes;
    }
    return !aliases_.isNoAlias(llvm::MemoryLocation::get(a.step),
                               llvm::MemoryLocation::get(b.step));
  }

  template <typename Range>
  bool PassesConflict(const Access& moved, const Range& way) {
    bool has_passed = false;
    for (const Access& other : way) {
      if (has_passed && MayJoin(moved, other)) return true;
      has_passed = has_passed || Conflict(moved, other);
    }
    return false;
  }

  llvm::PredicatedScalarEvolution evolution_;
  llvm::BatchAAResults aliases_;
  llvm::SmallVector<Access> accesses_;
};

bool MayBeVectorized(const llvm::Loop& loop) {
  auto has_vectors = [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block,
                        [](const llvm::Instruction& s) { return s.getType()->isVectorTy(); });
  };
  return loop.isInnermost() && loop.isLoopSimplifyForm() &&
         (llvm::hasVectorizeTransformation(&loop) & llvm::TM_Disable) == 0 &&
         llvm::none_of(loop.blocks(), has_vectors);
}

// Takes the mark off one access, and so off the loop, if LLVM can tell the dependences by itself.
bool LeaveToAnalysis(llvm::Loop& loop, llvm::Instruction& access, llvm::Function& function,
                     llvm::FunctionAnalysisManager& analyses) {
  llvm::MDNode* groups = access.getMetadata(llvm::LLVMContext::MD_access_group);
  access.setMetadata(llvm::LLVMContext::MD_access_group, nullptr);
  llvm::PreservedAnalyses kept = llvm::PreservedAnalyses::all();
  kept.abandon<llvm::LoopAccessAnalysis>();
  analyses.invalidate(function, kept);
  const llvm::LoopAccessInfo& found =
      analyses.getResult<llvm::LoopAccessAnalysis>(function).getInfo(loop);
  if (!loop.isAnnotatedParallel() && found.canVectorizeMemory() &&
      found.getNumRuntimePointerChecks() <= kMostOverlapChecks) {
    return true;
  }
  access.setMetadata(llvm::LLVMContext::MD_access_group, groups);
  return false;
}

// It becomes a gather or a scatter, which stays in its place.
void HideStride(llvm::Instruction* access) {
  llvm::Use& address = access->getOperandUse(llvm::isa<llvm::StoreInst>(access) ? 1 : 0);
  address.set(llvm::IRBuilder<>(access).CreateFreeze(address));
}

struct KeepOrderPass : llvm::PassInfoMixin<KeepOrderPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    bool changed = false;
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (!loop->isAnnotatedParallel() || !MayBeVectorized(*loop)) continue;
      const llvm::SmallVector<llvm::Instruction*> unmovable =
          Body(*loop, function, analyses).Unmovable();
      if (unmovable.empty()) continue;
      changed = true;
      if (!LeaveToAnalysis(*loop, *unmovable.front(), function, analyses)) {
        llvm::for_each(unmovable, HideStride);
      }
    }
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
};

// For code that the linker vectorises, where this file has no say.
struct DropMarksPass : llvm::PassInfoMixin<DropMarksPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    for (llvm::Function& function : module) {
      for (llvm::Instruction& step : llvm::instructions(function)) {
        step.setMetadata(llvm::LLVMContext::MD_access_group, nullptr);
      }
    }
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace
}  // namespace hetc::codegen

void llvm::PassBuilder::registerFunctionAnalyses(FunctionAnalysisManager& analyses) {
  registerVectorizerStartEPCallback([](FunctionPassManager& passes, OptimizationLevel level) {
    if (level == OptimizationLevel::O0) return;
    passes.addPass(LoopSimplifyPass());
    passes.addPass(hetc::codegen::KeepOrderPass());
  });
  registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase phase) {
        if (phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
            phase == ThinOrFullLTOPhase::FullLTOPreLink) {
          passes.addPass(hetc::codegen::DropMarksPass());
        }
      });
  using Register = void(PassBuilder*, FunctionAnalysisManager&);
  static auto* const original = reinterpret_cast<Register*>(dlsym(
      RTLD_NEXT,
      "_ZN4llvm11PassBuilder24registerFunctionAnalysesERNS_15AnalysisManagerINS_8FunctionEJEEE"));
  original(this, analyses);
}
