// Runs Flang's own `-fc1`, with hetc's stages (stages.h) at five points of it. Flang has no hooks
// there, but it is a static library, so the linker reroutes those five calls (`--wrap` in
// BUILD.bazel) and everything else stays exactly Flang's.
//
// This is the one file that includes Flang's semantics headers. Keep it thin.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flang/Evaluate/fold.h"
#include "flang/Frontend/CompilerInstance.h"
#include "flang/Frontend/FrontendActions.h"
#include "flang/Frontend/TextDiagnosticBuffer.h"
#include "flang/FrontendTool/Utils.h"
#include "flang/Lower/Bridge.h"
#include "flang/Lower/Mangler.h"
#include "flang/Parser/parsing.h"
#include "flang/Semantics/expression.h"
#include "frontend/flang/reroute.h"
#include "frontend/flang/semantic_queries.h"
#include "frontend/flang/serial_scalars.h"
#include "frontend/flang/source_facts.h"
#include "frontend/flang/stages.h"
#include "frontend/flang/value_names.h"
#include "frontend/frontend.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TargetSelect.h"

namespace hetc::frontend::flang {
namespace {

namespace evaluate = Fortran::evaluate;
namespace parser = Fortran::parser;
using Fortran::frontend::BackendActionTy;
using Fortran::frontend::CodeGenAction;
using Fortran::frontend::CompilerInstance;
using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;

struct Compilation {
  const Hooks& hooks;
  CompilerInstance& flang;
  mlir::ModuleOp module_with_directives;
};

// Rerouted calls have no parameter to carry it in.
thread_local Compilation* current = nullptr;

bool ReadsDirectives() { return current != nullptr && current->hooks.add_acc_lowering; }

// Counts an error that is printed already.
void FailCompilation() {
  clang::DiagnosticsEngine& diagnostics = current->flang.getDiagnostics();
  diagnostics.Report(
      diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "Could not compile %0"))
      << current->flang.getFrontendOpts().inputs.front().getFile();
}

std::optional<Declared> DeclaredAs(const Symbol& symbol) {
  if (!symbol.test(Symbol::Flag::AccDeclare)) return std::nullopt;
  if (symbol.test(Symbol::Flag::AccDevicePtr)) return Declared::kDevicePointer;
  const bool mirrored = symbol.test(Symbol::Flag::AccCreate) ||
                        symbol.test(Symbol::Flag::AccCopyIn) ||
                        symbol.test(Symbol::Flag::AccDeviceResident);
  return mirrored ? Declared::kMirrored : Declared::kMapped;
}

void CollectDeclared(const Scope& scope, SourceFacts& facts) {
  for (const auto& [name, symbol] : scope) {
    const Symbol& variable = symbol->GetUltimate();
    const auto* object = variable.detailsIf<Fortran::semantics::ObjectEntityDetails>();
    if (object == nullptr || variable.owner().kind() == Scope::Kind::BlockConstruct) continue;
    std::optional<Declared> declared = DeclaredAs(*symbol);
    if (!declared && object->commonBlock() != nullptr)
      declared = DeclaredAs(*object->commonBlock());
    if (declared) facts.variables[MangledName(variable)] = *declared;
  }
  for (const Scope& child : scope.children()) {
    if (child.kind() != Scope::Kind::BlockConstruct) CollectDeclared(child, facts);
  }
}

// Reaches the protected members of whichever CodeGenAction Flang made.
struct ActionMembers : CodeGenAction {
  static bool NeedsLlvmIr(CodeGenAction& of) {
    const BackendActionTy kind = of.*&ActionMembers::action;
    return !LlvmModule(of) && kind != BackendActionTy::Backend_EmitFIR &&
           kind != BackendActionTy::Backend_EmitHLFIR;
  }
  static void GenerateLlvmIr(CodeGenAction& of) { (of.*&ActionMembers::generateLLVMIR)(); }
  static std::unique_ptr<llvm::Module>& LlvmModule(CodeGenAction& of) {
    return of.*&ActionMembers::llvmModule;
  }
};

void TransformModule(llvm::Module& module) {
  const llvm::TargetMachine& machine = current->flang.getTargetMachine();
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  if (current->hooks.tracks_source) NameValues(module);
  if (llvm::Error error = current->hooks.transform_module(module)) {
    llvm::errs() << llvm::StringRef(llvm::toString(std::move(error))).rtrim() << "\n";
    FailCompilation();
  }
}

int PrintSupportedCpus(const llvm::Triple& triple) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) {
    llvm::errs() << "error: " << error << "\n";
    return 1;
  }
  // Making this machine prints the list.
  const std::unique_ptr<llvm::TargetMachine> machine(
      target->createTargetMachine(triple, "", "+cpuhelp", llvm::TargetOptions(), std::nullopt));
  return 0;
}

bool ParseArguments(CompilerInstance& flang, llvm::ArrayRef<const char*> arguments) {
  // The arguments say how diagnostics are printed, so theirs have to wait.
  Fortran::frontend::TextDiagnosticBuffer held;
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &held,
                                       /*ShouldOwnClient=*/false);
  const bool parsed = Fortran::frontend::CompilerInvocation::createFromArgs(
      flang.getInvocation(), arguments, diagnostics, HETC_LLVM_PREFIX "/bin/flang");
  held.flushDiagnostics(flang.getDiagnostics());
  // Flang looks for its intrinsic modules beside the running executable.
  flang.getInvocation().getFortranOpts().intrinsicModuleDirectories.emplace_back(HETC_LLVM_PREFIX
                                                                                 "/include/flang");
  return parsed;
}

std::optional<evaluate::Expr<evaluate::SomeType>> Folded(Semantics& semantics,
                                                         const parser::Expr& expression) {
  evaluate::ExpressionAnalyzer analyzer(semantics);
  return evaluate::Fold(semantics.foldingContext(), analyzer.Analyze(expression));
}

// Flang has printed its own messages by now.
bool HasValidSizes(Semantics& semantics, parser::Program& program) {
  semantics.messages().clear();
  CheckSizes(semantics, program);
  if (!semantics.AnyFatalError()) return true;
  semantics.messages().Emit(llvm::errs(), semantics.allCookedSources());
  return false;
}

}  // namespace

// ---- The rerouted calls -------------------------------------------------------------------------

HETC_REROUTE(void, Parse, (parser::Parsing & parsing, llvm::raw_ostream& log),
             "_ZN7Fortran6parser7Parsing5ParseERN4llvm11raw_ostreamE") {
  if (ReadsDirectives()) RespellText(parsing.cooked().AsCharBlock());
  FlangParse(parsing, log);
}

HETC_REROUTE(void, ResolveDirectives,
             (Semantics & semantics, parser::ProgramUnit& unit, Scope* top),
             "_ZN7Fortran9semantics15ResolveAccPartsERNS0_16SemanticsContextERKNS_6parser11ProgramU"
             "nitEPNS0_5ScopeE") {
  if (!ReadsDirectives()) return FlangResolveDirectives(semantics, unit, top);
  RespellLogicalComparisons(semantics, unit);
  CheckDirectives(semantics, unit);
  KeepNames(unit, [&] { FlangResolveDirectives(semantics, unit, top); });
  CheckBoundNames(semantics, unit);
}

HETC_REROUTE(void, LowerTree, (CompilerInstance & flang, Fortran::lower::LoweringBridge& bridge),
             "_ZN7Fortran8frontend17parseAndLowerTreeERNS0_16CompilerInstanceERNS_5lower14LoweringB"
             "ridgeE") {
  std::optional<parser::Program>& program = flang.getParsing().parseTree();
  if (!ReadsDirectives() || !program) return FlangLowerTree(flang, bridge);
  if (!HasValidSizes(flang.getSemanticsContext(), *program)) return FailCompilation();
  SourceFacts facts;
  CollectDeclared(flang.getSemanticsContext().globalScope(), facts);
  facts.routines = RewriteDirectives(flang.getSemanticsContext(), *program);
  const mlir::ModuleOp module = bridge.getModule();
  const auto unit = mlir::UnitAttr::get(module->getContext());
  if (current->hooks.copies_serial_scalars) module->setAttr(kCopiesSerialScalars, unit);
  if (!flang.getInvocation().getDisableWarnings()) module->setAttr(kWarnsOfLostScalars, unit);
  if (!PrepareDirectives(module, facts, [&] { FlangLowerTree(flang, bridge); })) FailCompilation();
  current->module_with_directives = HasDirectives(module) ? module : mlir::ModuleOp();
}

HETC_REROUTE(void, AddMlirPasses,
             (mlir::PassManager & passes, MLIRToLLVMPassPipelineConfig& config,
              llvm::StringRef file),
             "_ZN3fir28createMLIRToLLVMPassPipelineERN4mlir11PassManagerER28MLIRToLLVMPassPipelineC"
             "onfigN4llvm9StringRefE") {
  if (!ReadsDirectives() || !current->module_with_directives) {
    return FlangAddMlirPasses(passes, config, file);
  }
  if (!LowerDirectives(std::exchange(current->module_with_directives, {}), config, file,
                       current->hooks.add_acc_lowering)) {
    FailCompilation();
  }
}

HETC_REROUTE(void, EmitCode, (CodeGenAction & action),
             "_ZN7Fortran8frontend13CodeGenAction13executeActionEv") {
  if (current == nullptr) return FlangEmitCode(action);
  // Flang would put constructors in `.ctors`, which lld leaves out of the program's start.
  current->flang.getTargetMachine().Options.UseInitArray = true;
  const clang::DiagnosticsEngine& diagnostics = current->flang.getDiagnostics();
  if (!diagnostics.hasErrorOccurred() && ActionMembers::NeedsLlvmIr(action)) {
    ActionMembers::GenerateLlvmIr(action);
    if (!diagnostics.hasErrorOccurred() && current->hooks.transform_module) {
      TransformModule(*ActionMembers::LlvmModule(action));
    }
  }
  if (!diagnostics.hasErrorOccurred()) FlangEmitCode(action);
}

// ---- semantic_queries.h -------------------------------------------------------------------------

void ReportError(Semantics& semantics, const parser::CharBlock& source,
                 const std::string& message) {
  using parser::literals::operator""_err_en_US;
  semantics.Say(source, "%s"_err_en_US, message);
}

void ReportWarning(Semantics& semantics, const parser::CharBlock& source,
                   const std::string& message) {
  using parser::literals::operator""_warn_en_US;
  semantics.Warn(Fortran::common::UsageWarning::OpenAccUsage, source, "%s"_warn_en_US, message);
}

bool DefinesEquality(Semantics& semantics, const parser::CharBlock& source) {
  const Scope& scope = semantics.FindScope(source);
  for (const std::string spelling : {"==", ".eq.", "/=", ".ne.", "<>"}) {
    const std::string name = "operator(" + spelling + ")";
    if (scope.FindSymbol(parser::CharBlock(name)) != nullptr) return true;
  }
  return false;
}

std::optional<int64_t> IntegerValue(Semantics& semantics, const parser::Expr& expression) {
  return evaluate::ToInt64(Folded(semantics, expression));
}

std::optional<std::string> StringValue(Semantics& semantics, const parser::Expr& expression) {
  return evaluate::GetScalarConstantValue<evaluate::Ascii>(Folded(semantics, expression));
}

void SetMeaning(parser::Expr& expression, int64_t value) {
  expression.typedExpr.Reset(new evaluate::GenericExprWrapper(evaluate::AsGenericExpr(
                                 evaluate::Expr<evaluate::SubscriptInteger>(value))),
                             evaluate::GenericExprWrapper::Deleter);
}

int IntegerKind(const Symbol& symbol) {
  const std::optional<evaluate::DynamicType> type = evaluate::DynamicType::From(symbol);
  return type && type->category() == Fortran::common::TypeCategory::Integer ? type->kind() : 0;
}

bool IsLogical(const Symbol& symbol) {
  const std::optional<evaluate::DynamicType> type = evaluate::DynamicType::From(symbol);
  return type && type->category() == Fortran::common::TypeCategory::Logical;
}

bool HasTypeOrRank(const Symbol& symbol) {
  return symbol.GetType() != nullptr || symbol.Rank() > 0;
}

bool IsInCommonBlock(const Symbol& symbol) {
  return Fortran::semantics::FindCommonBlockContaining(symbol) != nullptr;
}

bool MayNameProcedure(const Symbol& symbol) {
  const Symbol& named = symbol.GetUltimate();
  if (const auto* generic = named.detailsIf<Fortran::semantics::GenericDetails>()) {
    return generic->specific() != nullptr;
  }
  return named.has<Fortran::semantics::SubprogramDetails>() ||
         named.has<Fortran::semantics::SubprogramNameDetails>() ||
         named.has<Fortran::semantics::ProcEntityDetails>() ||
         named.has<Fortran::semantics::EntityDetails>() ||
         named.has<Fortran::semantics::ObjectEntityDetails>();
}

std::string ExternalName(const Symbol& symbol) {
  const Symbol& procedure = symbol.GetUltimate();
  if (!procedure.has<Fortran::semantics::ProcEntityDetails>()) return "";
  return MangledName(procedure);
}

std::string MangledName(const Symbol& symbol) {
  return Fortran::lower::mangle::mangleName(symbol.GetUltimate());
}

}  // namespace hetc::frontend::flang

namespace hetc::frontend {

int RunFlang(llvm::ArrayRef<const char*> arguments, const Hooks& hooks) {
  std::vector<const char*> all(arguments.begin(), arguments.end());
  if (hooks.add_acc_lowering) {
    all.push_back("-fopenacc");
    flang::ConfigureFlangLowering();
  }
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();

  const auto instance = std::make_unique<Fortran::frontend::CompilerInstance>();
  instance->createDiagnostics();
  if (!flang::ParseArguments(*instance, all)) return 1;
  if (instance->getFrontendOpts().printSupportedCPUs) {
    return flang::PrintSupportedCpus(
        llvm::Triple(instance->getInvocation().getTargetOpts().triple));
  }
  Fortran::frontend::CodeGenOptions& options = instance->getInvocation().getCodeGenOpts();
  if (hooks.tracks_source && options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  }
  flang::Compilation compilation{hooks, *instance};
  const llvm::SaveAndRestore running(flang::current, &compilation);
  const bool compiled = Fortran::frontend::executeCompilerInvocation(instance.get());
  instance->clearOutputFiles(/*eraseFiles=*/false);
  return compiled ? 0 : 1;
}

}  // namespace hetc::frontend
