// Clang's compiler proper, with the hooks of frontend.h.

#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "clang/Basic/Stack.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ObjectFilePCHContainerWriter.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/FrontendTool/Utils.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ObjectFilePCHContainerReader.h"
#include "frontend/clang/ast_builder.h"
#include "frontend/clang/marker_lowering.h"
#include "frontend/clang/module_step.h"
#include "frontend/clang/pragma_reader.h"
#include "frontend/clang/rewriting_consumer.h"
#include "frontend/frontend.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/Timer.h"

namespace hetc::frontend {
namespace c {
namespace {

namespace action = clang::frontend;

constexpr char kVersionMacro[] = "_OPENACC=202211";

bool GeneratesCode(action::ActionKind kind) {
  return llvm::is_contained({action::EmitAssembly, action::EmitBC, action::EmitLLVM,
                             action::EmitLLVMOnly, action::EmitCodeGenOnly, action::EmitObj},
                            kind);
}

bool Precompiles(action::ActionKind kind) {
  return llvm::is_contained({action::GeneratePCH, action::GenerateModuleInterface,
                             action::GenerateReducedModuleInterface, action::GenerateHeaderUnit},
                            kind);
}

// One of Clang's actions, with directives read and the hooks run.
class HookedAction : public clang::WrapperFrontendAction {
 public:
  HookedAction(std::unique_ptr<clang::FrontendAction> wrapped, clang::CompilerInstance& compiler,
               const Hooks& hooks)
      : WrapperFrontendAction(std::move(wrapped)),
        compiler_(compiler),
        kind_(compiler.getFrontendOpts().ProgramAction),
        hooks_(hooks),
        wants_no_passes_(compiler.getCodeGenOpts().DisableLLVMPasses) {
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([this](llvm::PassBuilder& passes) {
      // Without a pipeline the step would not run.
      compiler_.getCodeGenOpts().DisableLLVMPasses = false;
      AddModuleStep(
          passes, [this](llvm::Module& module) { return Transform(module); }, wants_no_passes_);
    });
  }

  bool failed() const { return failed_; }

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    table_ = DirectiveTable();
    plan_ = {};
    if (hooks_.add_acc_lowering && compiler.hasPreprocessor()) {
      if (kind_ == action::PrintPreprocessedInput) {
        ExpandDirectives(compiler.getPreprocessor());
      } else {
        ReadDirectives(compiler.getPreprocessor(), table_,
                       [this](const Directive& directive) { return Refusal(directive); });
      }
    }
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  const char* Refusal(const Directive& directive) const {
    if (Precompiles(kind_)) return "cannot be in a precompiled header or a module interface";
    const bool is_executable =
        directive.kind != DirectiveKind::kDeclare && directive.kind != DirectiveKind::kRoutine;
    return is_executable && IsParsingFileScope(compiler_.getSema()) ? "must be inside a function"
                                                                    : nullptr;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::unique_ptr<clang::ASTConsumer> own =
        WrapperFrontendAction::CreateASTConsumer(compiler, file);
    if (own == nullptr || !hooks_.add_acc_lowering || Precompiles(kind_)) return own;
    clang::CodeGenerator* generator = nullptr;
    if (GeneratesCode(kind_)) {
      generator = static_cast<clang::CodeGenAction&>(*WrappedAction).getCodeGenerator();
    }
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(
        CreateRewritingConsumer(table_, plan_, generator, hooks_.copies_serial_scalars));
    consumers.push_back(std::move(own));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  bool Transform(llvm::Module& module) {
    clang::DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
    if (!LowerMarkers(module, plan_, hooks_, Reporter(diagnostics))) {
      failed_ = true;
    } else if (hooks_.transform_module) {
      if (llvm::Error error = hooks_.transform_module(module)) {
        llvm::errs() << llvm::StringRef(llvm::toString(std::move(error))).rtrim('\n') << '\n';
        failed_ = true;
      }
    }
    if (failed_) CountError(diagnostics);
    return !failed_;
  }

  // Clang keeps its output unless it has counted an error.
  static void CountError(clang::DiagnosticsEngine& diagnostics) {
    clang::DiagnosticConsumer* client = diagnostics.getClient();
    std::unique_ptr<clang::DiagnosticConsumer> owner = diagnostics.takeClient();
    clang::IgnoringDiagConsumer silence;
    diagnostics.setClient(&silence, /*ShouldOwnClient=*/false);
    Reporter(diagnostics).Error({}, "");
    diagnostics.setClient(client, /*ShouldOwnClient=*/owner.release() != nullptr);
  }

  clang::CompilerInstance& compiler_;
  action::ActionKind kind_;
  const Hooks& hooks_;
  bool wants_no_passes_;
  DirectiveTable table_;
  FilePlan plan_;
  bool failed_ = false;
};

bool NeedsHooks(const clang::FrontendOptions& options, const Hooks& hooks) {
  const action::ActionKind kind = options.ProgramAction;
  // These options wrap the action in another.
  if (options.ShowHelp || options.ShowVersion || options.FixAndRecompile ||
      options.EmitSymbolGraph || !options.ASTMergeFiles.empty()) {
    return false;
  }
  if (GeneratesCode(kind)) return hooks.add_acc_lowering || hooks.transform_module;
  return hooks.add_acc_lowering && (kind == action::ParseSyntaxOnly ||
                                    kind == action::PrintPreprocessedInput || Precompiles(kind));
}

void TrackSource(clang::CodeGenOptions& options) {
  options.DiscardValueNames = false;
  if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  }
}

bool Execute(clang::CompilerInstance& compiler, const Hooks& hooks) {
  const clang::FrontendOptions& options = compiler.getFrontendOpts();
  if (hooks.add_acc_lowering) {
    compiler.getLangOpts().OpenACC = false;
    auto& macros = compiler.getPreprocessorOpts().Macros;
    macros.emplace(macros.begin(), kVersionMacro, /*is_undefined=*/false);
  }
  if (!NeedsHooks(options, hooks)) return clang::ExecuteCompilerInvocation(&compiler);

  if (hooks.tracks_source) TrackSource(compiler.getCodeGenOpts());
  compiler.LoadRequestedPlugins();
  std::vector<const char*> llvm_arguments = {"hetc (LLVM option parsing)"};
  for (const std::string& argument : options.LLVMArgs) llvm_arguments.push_back(argument.c_str());
  if (llvm_arguments.size() > 1) {
    llvm::cl::ParseCommandLineOptions(static_cast<int>(llvm_arguments.size()),
                                      llvm_arguments.data());
  }
  if (compiler.getDiagnostics().hasErrorOccurred()) return false;
  std::unique_ptr<clang::FrontendAction> own = clang::CreateFrontendAction(compiler);
  if (own == nullptr) return false;
  auto hooked = std::make_unique<HookedAction>(std::move(own), compiler, hooks);
  const bool succeeded = compiler.ExecuteAction(*hooked) && !hooked->failed();
  if (options.DisableFree) llvm::BuryPointer(std::move(hooked));
  return succeeded;
}

// For -ftime-report and its variants.
bool ExecuteTimed(clang::CompilerInstance& compiler, const Hooks& hooks) {
  const clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  bool succeeded = false;
  if (options.TimePasses) compiler.createFrontendTimer();
  {
    const llvm::TimeRegion timed(options.TimePasses ? &compiler.getFrontendTimer() : nullptr);
    succeeded = Execute(compiler, hooks);
  }
  const std::unique_ptr<llvm::raw_ostream> report = llvm::CreateInfoOutputFile();
  if (options.TimePassesJson) {
    *report << "{\n";
    llvm::TimerGroup::printAllJSONValues(*report, "");
    *report << "\n}\n";
  } else if (!options.TimePassesStatsFile) {
    llvm::TimerGroup::printAll(*report);
  }
  llvm::TimerGroup::clearAll();
  return succeeded;
}

int PrintProcessors(const std::string& name) {
  const llvm::Triple triple(name);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) {
    llvm::errs() << error << '\n';
    return EXIT_FAILURE;
  }
  // Asking for this feature prints the list.
  const std::unique_ptr<llvm::MCSubtargetInfo> info(
      target->createMCSubtargetInfo(triple, "", "+cpuhelp"));
  return EXIT_SUCCESS;
}

[[noreturn]] void OnBackendError(void* diagnostics, const char* message, bool is_crash) {
  Reporter(*static_cast<clang::DiagnosticsEngine*>(diagnostics))
      .Error({}, llvm::Twine("error in backend: ") + message);
  if (is_crash) std::abort();  // For the driver's report.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

void WriteTimeTrace(clang::CompilerInstance& compiler) {
  if (!llvm::timeTraceProfilerEnabled()) return;
  if (llvm::Error error =
          llvm::timeTraceProfilerWrite(compiler.getFrontendOpts().TimeTracePath, "")) {
    Reporter(compiler.getDiagnostics()).Warning({}, llvm::toString(std::move(error)));
  }
  llvm::timeTraceProfilerCleanup();
}

// Null if the arguments have errors, which are reported.
std::unique_ptr<clang::CompilerInstance> CreateCompiler(llvm::ArrayRef<const char*> arguments) {
  clang::DiagnosticOptions options;
  clang::TextDiagnosticBuffer early;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &early,
                                       /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  const bool is_valid =
      clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, diagnostics);
  auto containers = std::make_shared<clang::PCHContainerOperations>();
  containers->registerWriter(std::make_unique<clang::ObjectFilePCHContainerWriter>());
  containers->registerReader(std::make_unique<clang::ObjectFilePCHContainerReader>());
  auto compiler =
      std::make_unique<clang::CompilerInstance>(std::move(invocation), std::move(containers));
  compiler->createVirtualFileSystem(llvm::vfs::getRealFileSystem(), &early);
  compiler->createDiagnostics();
  early.FlushDiagnostics(compiler->getDiagnostics());
  if (is_valid) return compiler;
  compiler->getDiagnosticClient().finish();
  return nullptr;
}

}  // namespace
}  // namespace c

int RunClang(llvm::ArrayRef<const char*> arguments, const Hooks& hooks) {
  clang::noteBottomOfStack();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  std::unique_ptr<clang::CompilerInstance> compiler = c::CreateCompiler(arguments);
  if (compiler == nullptr) return EXIT_FAILURE;
  const clang::FrontendOptions& options = compiler->getFrontendOpts();
  if (options.PrintSupportedCPUs) return c::PrintProcessors(compiler->getTargetOpts().Triple);
  if (!options.TimeTracePath.empty()) {
    llvm::timeTraceProfilerInitialize(options.TimeTraceGranularity, "hetc",
                                      options.TimeTraceVerbose);
  }
  const llvm::ScopedFatalErrorHandler handler(c::OnBackendError, &compiler->getDiagnostics());
  const bool succeeded = c::ExecuteTimed(*compiler, hooks);
  c::WriteTimeTrace(*compiler);
  if (options.DisableFree) llvm::BuryPointer(std::move(compiler));
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace hetc::frontend
