#include "plugins/pass_points.h"

#include <memory>
#include <string>
#include <utility>

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

// Keeps the errors, for which LLVM would end the process, and hands the rest on.
struct ErrorCollector : llvm::DiagnosticHandler {
  ErrorCollector(llvm::DiagnosticHandler& outer, std::string& errors)
      : outer(outer), errors(errors) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error) return outer.handleDiagnostics(diagnostic);
    llvm::raw_string_ostream stream(errors);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    if (!errors.empty()) stream << '\n';
    diagnostic.print(printer);
    return true;
  }

  llvm::DiagnosticHandler& outer;
  std::string& errors;
};

// Returns the errors that the passes report.
std::string Run(const LlvmPasses& passes, llvm::Module& module) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager manager;
  passes.add(manager);

  std::string errors;
  llvm::LLVMContext& context = module.getContext();
  std::unique_ptr<llvm::DiagnosticHandler> outer = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<ErrorCollector>(*outer, errors));
  manager.run(module, modules);
  context.setDiagnosticHandler(std::move(outer));
  return errors;
}

void AddPassesAt(MlirPoint point, llvm::ArrayRef<Plugin*> plugins, mlir::PassManager& manager) {
  for (const Plugin* plugin : plugins) {
    for (const MlirPasses& passes : plugin->PassesOnMlir()) {
      if (passes.point == point) passes.add(manager);
    }
  }
}

bool HasLlvmPasses(const Plugin* plugin) { return !plugin->PassesOnLlvm().empty(); }

llvm::Error ToError(const absl::Status& status) {
  if (status.ok()) return llvm::Error::success();
  return llvm::createStringError("hetc: error: " + MessageOf(status));
}

}  // namespace

absl::Status RunPassesAt(LlvmPoint point, llvm::ArrayRef<Plugin*> plugins, llvm::Module& module) {
  for (const Plugin* plugin : plugins) {
    for (const LlvmPasses& passes : plugin->PassesOnLlvm()) {
      if (passes.point != point) continue;
      const std::string whose = "a pass of the plugin '" + plugin->Name().str() + "'";
      std::string errors = Run(passes, module);
      if (!errors.empty()) return Failure(llvm::Twine(whose) + " failed: " + errors);
      if (llvm::raw_string_ostream stream(errors); llvm::verifyModule(module, &stream)) {
        return Failure(llvm::Twine(whose) + " made invalid code: " + errors);
      }
    }
  }
  return absl::OkStatus();
}

void AddPassesToHooks(llvm::ArrayRef<Plugin*> plugins, frontend::Hooks& hooks) {
  if (hooks.add_acc_lowering) {
    hooks.add_acc_lowering = [plugins, lower = hooks.add_acc_lowering](mlir::PassManager& manager) {
      AddPassesAt(MlirPoint::kBeforeOpenAccLowering, plugins, manager);
      lower(manager);
      AddPassesAt(MlirPoint::kAfterOpenAccLowering, plugins, manager);
    };
  }
  if (llvm::none_of(plugins, HasLlvmPasses)) return;
  hooks.transform_module = [plugins, steps = hooks.transform_module](llvm::Module& module) {
    llvm::Error error = ToError(RunPassesAt(LlvmPoint::kAfterFrontEnd, plugins, module));
    if (!error && steps) error = steps(module);
    if (!error) error = ToError(RunPassesAt(LlvmPoint::kBeforeOptimizer, plugins, module));
    return error;
  };
}

}  // namespace hetc::plugins
