// The MLIR stages of stages.h: Flang's own pipeline, in pieces, with the steps of steps.h between.

#include <functional>
#include <tuple>
#include <utility>

#include "codegen/routine_attributes.h"
#include "flang/Optimizer/Passes/Pipelines.h"
#include "frontend/flang/stages.h"
#include "frontend/flang/steps.h"
#include "llvm/Support/CommandLine.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Diagnostics.h"

namespace hetc::frontend::flang {
namespace {

using Config = MLIRToLLVMPassPipelineConfig;

mlir::LogicalResult PrintDiagnostic(mlir::Diagnostic& diagnostic) {
  const mlir::DiagnosticSeverity severity = diagnostic.getSeverity();
  if (severity != mlir::DiagnosticSeverity::Error &&
      severity != mlir::DiagnosticSeverity::Warning) {
    return mlir::failure();
  }
  if (auto place = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>()) {
    llvm::errs() << place.getFilename().getValue() << ":" << place.getLine() << ":"
                 << place.getColumn() << ": ";
  }
  llvm::errs() << (severity == mlir::DiagnosticSeverity::Error ? "error: " : "warning: ")
               << diagnostic << "\n";
  return mlir::success();
}

// Flang goes on after a stage that failed, and finds nothing wrong with an empty module.
bool RunStage(mlir::ModuleOp module, llvm::function_ref<bool()> stage) {
  // Flang also goes on after some errors of its own.
  bool has_errors = false;
  const mlir::ScopedDiagnosticHandler handler(module.getContext(), [&](mlir::Diagnostic& message) {
    has_errors |= message.getSeverity() == mlir::DiagnosticSeverity::Error;
    return PrintDiagnostic(message);
  });
  if (stage() && !has_errors) return true;
  module.getBody()->dropAllReferences();
  module.getBody()->clear();
  return false;
}

bool RunPasses(mlir::Operation* op, llvm::function_ref<void(mlir::PassManager&)> add) {
  mlir::PassManager passes(op->getName(), mlir::OpPassManager::Nesting::Implicit);
  add(passes);
  // It fails if there is no `-mmlir` option.
  std::ignore = mlir::applyPassManagerCLOptions(passes);
  return succeeded(passes.run(op));
}

bool HasAccOps(mlir::Operation* root) {
  return root
      ->walk([](mlir::Operation* op) {
        const bool found = op->getName().getDialectNamespace() == "acc";
        return found ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

// Devices have little of Flang's runtime, so array syntax and intrinsics are expanded at every
// optimisation level.
bool LowerHlfir(mlir::ModuleOp module, const Config& config) {
  fir::EnableOpenMP openmp =
      config.EnableOpenMP ? fir::EnableOpenMP::Full : fir::EnableOpenMP::None;
  if (config.EnableOpenMPSimd) openmp = fir::EnableOpenMP::Simd;
  auto tidy = [](mlir::PassManager& passes) {
    fir::addCanonicalizerPassWithoutRegionSimplification(passes);
    passes.addPass(mlir::createCSEPass());
  };
  if (!RunPasses(module, [&](mlir::PassManager& passes) {
        fir::createHLFIRToFIRPassPipeline(passes, openmp, llvm::OptimizationLevel::O3);
        tidy(passes);
      })) {
    return false;
  }
  ParallelizeArrayAssignments(module);
  if (!RunPasses(module, [&](mlir::PassManager& passes) {
        passes.addPass(fir::createSimplifyFIROperations({/*preferInlineImplementation=*/true}));
        tidy(passes);
      })) {
    return false;
  }
  SimplifyDeviceLoopsAndTemporaries(module);
  return true;
}

bool OptimizeFir(mlir::ModuleOp module, Config config) {
  // This pass looks through declarations, and would hand a region the host's addresses.
  if (std::exchange(config.LoopVersioning, false)) {
    for (auto function : module.getOps<mlir::func::FuncOp>()) {
      if (!HasAccOps(function) && !RunPasses(function, [](mlir::PassManager& passes) {
            passes.addPass(fir::createLoopVersioning());
          })) {
        return false;
      }
    }
  }
  return RunPasses(module, [&](mlir::PassManager& passes) {
    fir::createDefaultFIROptimizerPassPipeline(passes, config);
    // These two open Flang's code generation, and have to come before the flat form.
    fir::addBoxedProcedurePass(passes);
    if (config.OptLevel.isOptimizingForSpeed() && config.AliasAnalysis && !disableFirAliasTags &&
        !useOldAliasTags) {
      passes.addPass(fir::createAddAliasTags());
    }
  });
}

bool ConvertToLlvmDialect(mlir::ModuleOp module, const Config& config, std::string_view file) {
  RecordAllocaOwners(module);
  if (!RunPasses(module, [&](mlir::PassManager& passes) {
        const bool disabled = disableFirAliasTags;
        disableFirAliasTags = true;
        fir::createDefaultFIRCodeGenPassPipeline(passes, config, file);
        disableFirAliasTags = disabled;
        // Atomics and loops have types of both dialects until the next step.
        passes.enableVerifier(false);
      })) {
    return false;
  }
  FinishFlatForm(module, config.Underscoring);
  return true;
}

}  // namespace

void ConfigureFlangLowering() {
  for (const llvm::StringRef name : {"openacc-remap-symbols", "openacc-generate-default-bounds",
                                     "openacc-do-loop-to-acc-loop"}) {
    *static_cast<llvm::cl::opt<bool>*>(llvm::cl::getRegisteredOptions().lookup(name)) = false;
  }
}

bool PrepareDirectives(mlir::ModuleOp module, const SourceFacts& facts,
                       const std::function<void()>& lower_tree) {
  return RunStage(module, [&] {
    lower_tree();
    if (!HasAccOps(module) && facts.variables.empty() && facts.routines.empty()) return true;
    if (failed(ReadNotes(module))) return false;
    ApplyDeclarations(module, facts);
    EndLocalMappings(module);
    if (failed(SimplifyDeviceStatements(module))) return false;
    SeparateWaits(module);
    CopyHostAssociations(module);
    if (failed(BindPrivateVariables(module)) || failed(BindSharedVariables(module, facts))) {
      return false;
    }
    SettleLocalVariables(module);
    return true;
  });
}

bool HasDirectives(mlir::ModuleOp module) {
  return HasAccOps(module) || llvm::any_of(module.getOps(), [](mlir::Operation& op) {
           return op.hasAttr(codegen::kRoutineAttribute);
         });
}

bool LowerDirectives(mlir::ModuleOp module, Config& config, std::string_view file,
                     const std::function<void(mlir::PassManager&)>& add_acc_lowering) {
  return RunStage(module, [&] {
    return LowerHlfir(module, config) && OptimizeFir(module, config) &&
           succeeded(Flatten(module, /*version_strides=*/config.OptLevel.getSpeedupLevel() > 1)) &&
           ConvertToLlvmDialect(module, config, file) && RunPasses(module, add_acc_lowering);
  });
}

}  // namespace hetc::frontend::flang
