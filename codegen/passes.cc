#include "codegen/passes.h"

#include "codegen/assign_levels.h"
#include "codegen/cpu/cpu_mapping.h"
#include "codegen/expand_reductions.h"
#include "codegen/flatten.h"
#include "codegen/privatize_scalars.h"
#include "codegen/split_stages.h"
#include "llvm/Passes/PassBuilder.h"

namespace hetc::codegen {
namespace {

// Runs on each kernel. It is a module pass because it may replace the function.
struct KernelPass : llvm::PassInfoMixin<KernelPass> {
  void (*step)(llvm::Function&);

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    for (llvm::Function* kernel : KernelsOf(module)) step(*kernel);
    return llvm::PreservedAnalyses::none();
  }
};

constexpr std::pair<llvm::StringLiteral, void (*)(llvm::Function&)> kSteps[] = {
    {"hetc-flatten", Flatten},
    {"hetc-privatize-scalars", PrivatizeScalars},
    {"hetc-split-stages",
     [](llvm::Function& kernel) { SplitStages(kernel, std::vector<Origin>(kernel.arg_size())); }},
    {"hetc-expand-reductions", ExpandReductions},
    {"hetc-assign-gpu-levels",
     [](llvm::Function& kernel) {
       AssignGpuGangs(kernel, DeviceFamily::kNvidia);
       AssignGpuThreads(kernel);
     }},
    {"hetc-map-to-cpu",
     [](llvm::Function& kernel) { MapKernelToCpu(kernel, /*optimizes=*/false); }},
    {"hetc-tune-for-cpu",
     [](llvm::Function& kernel) { MapKernelToCpu(kernel, /*optimizes=*/true); }},
};

}  // namespace

void RegisterPasses(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::ModulePassManager& passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    for (const auto& [step_name, step] : kSteps) {
      if (name != step_name) continue;
      passes.addPass(KernelPass{{}, step});
      return true;
    }
    return false;
  });
}

}  // namespace hetc::codegen
