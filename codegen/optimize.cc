#include "codegen/optimize.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace hetc::codegen {
namespace {

template <typename Unit>
void Run(Unit& unit, llvm::StringRef pipeline, llvm::TargetMachine* machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::PassManager<Unit> passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
}

}  // namespace

void RunPasses(llvm::Function& function, llvm::StringRef pipeline) {
  Run(function, pipeline, nullptr);
  llvm::EliminateUnreachableBlocks(function);
}

void RunPasses(llvm::Module& module, llvm::StringRef pipeline, llvm::TargetMachine* machine) {
  Run(module, pipeline, machine);
}

bool MakeReducible(llvm::Function& function) {
  const llvm::DominatorTree tree(function);
  llvm::ReversePostOrderTraversal<const llvm::Function*> blocks(&function);
  if (!llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(blocks, llvm::LoopInfo(tree))) {
    return false;
  }
  // The last pass loses the values on one edge of a branch if it moves only the other.
  RunPasses(function, "lower-switch,break-crit-edges,fix-irreducible");
  return true;
}

void SplitSmallAggregates(llvm::Function& function) {
  bool has_some = false;
  for (llvm::Instruction& step : llvm::instructions(function)) {
    const bool is_access = llvm::isa<llvm::LoadInst, llvm::StoreInst>(step);
    llvm::Type* type = is_access ? llvm::getLoadStoreType(&step) : step.getType();
    // The user's own vectors stay.
    if (type->isVectorTy() &&
        function.getDataLayout().getTypeSizeInBits(type).getKnownMinValue() > 64)
      return;
    has_some |= type->isVectorTy() ||
                (is_access && type->isStructTy() && type->getStructNumElements() == 2);
  }
  if (has_some)
    RunPasses(function,
              "scalarizer<load-store>,instcombine<no-verify-fixpoint>,sroa<modify-cfg>,adce");
}

void Simplify(llvm::Function& function) {
  RunPasses(function,
            "lower-expect,simplifycfg,sroa<modify-cfg>,early-cse,simplifycfg,sroa<modify-cfg>,"
            "instsimplify,adce");
}

}  // namespace hetc::codegen
