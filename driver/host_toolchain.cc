#include "driver/host_toolchain.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/DiagnosticDriver.h"
#include "clang/Basic/DiagnosticOptions.h"
#include "clang/Driver/Action.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Driver/Job.h"
#include "clang/Driver/ToolChain.h"
#include "clang/Options/Options.h"
#include "driver/diagnostics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;

// Clang's diagnostics engine under the command's -W flags. It keeps the first error.
class Diagnostics final : public clang::DiagnosticConsumer {
 public:
  Diagnostics(const CommandLine& command, llvm::StringSet<>& warnings, const Words& step = {})
      : engine_(clang::DiagnosticIDs::create(), options_, this, /*ShouldOwnClient=*/false),
        warnings_(warnings) {
    for (const Argument& argument : command.arguments) {
      if (argument.name == "-W") options_.Warnings.push_back(argument.value);
    }
    for (llvm::StringRef word : step) {
      if (word.starts_with("-Wno-")) options_.Warnings.push_back(word.drop_front(2).str());
    }
    options_.IgnoreWarnings = command.Has("-w");
    clang::ProcessWarningOptions(engine_, options_, *llvm::vfs::getRealFileSystem(),
                                 /*ReportDiags=*/false);
  }

  clang::DiagnosticsEngine& engine() { return engine_; }
  const absl::Status& status() const { return status_; }

  // One step's unused arguments may be another's, so they go to `unused` and are not printed.
  void DivertUnusedArguments(llvm::StringSet<>& unused) { unused_ = &unused; }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (unused_ != nullptr && diagnostic.getID() == clang::diag::warn_drv_unused_argument) {
      unused_->insert(text.str().split('\'').second.drop_back());
      return;
    }
    const llvm::StringRef flag =
        engine_.getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID());
    if (!flag.empty()) text.append({" [-W", flag, "]"});
    if (level >= clang::DiagnosticsEngine::Error) {
      status_.Update(Failure(text));
    } else if (level == clang::DiagnosticsEngine::Warning && warnings_.insert(text).second) {
      Warn(text);
    }
  }

 private:
  clang::DiagnosticOptions options_;
  clang::DiagnosticsEngine engine_;
  llvm::StringSet<>& warnings_;
  llvm::StringSet<>* unused_ = nullptr;
  absl::Status status_;
};

Command ImportCommand(const clang::driver::Command& job,
                      const clang::driver::Compilation& compilation) {
  Command command = {.words = {job.getExecutable()}, .outputs = job.getOutputFilenames()};
  llvm::append_range(command.words, job.getArguments());
  // Flang's driver names itself as the assembler, and has none.
  if (command.words.size() > 1 && command.words[1] == "-cc1as") {
    command.words[0] = LlvmTool("clang");
  }
  for (const auto& [action, file] : compilation.getFailureResultFiles()) {
    if (action == &job.getSource()) command.outputs.emplace_back(file);
  }
  return command;
}

absl::StatusOr<std::vector<HostPhase>> ImportPhases(const clang::driver::Compilation& compilation) {
  std::vector<HostPhase> phases;
  if (compilation.getActions().empty()) return phases;
  if (compilation.getActions().size() > 1) {
    return Failure("these options ask for several results of one input, which is not supported");
  }
  for (const clang::driver::Action* action = compilation.getActions().front(); action != nullptr;
       action = action->size() == 0 ? nullptr : action->getInputs().front()) {
    if (llvm::isa<clang::driver::OffloadAction>(action)) continue;
    HostPhase phase = {action->getClassName(),
                       clang::driver::types::getTypeName(action->getType())};
    for (const clang::driver::Command& job : compilation.getJobs()) {
      if (&job.getSource() == action) phase.commands.push_back(ImportCommand(job, compilation));
    }
    phases.insert(phases.begin(), std::move(phase));
  }
  return phases;
}

}  // namespace

void HostStep::Add(const Argument& argument) {
  arguments.push_back(&argument);
  llvm::append_range(words, argument.words);
}

absl::StatusOr<std::vector<HostPhase>> HostToolchain::Plan(const HostStep& step) {
  absl::StatusOr<std::vector<HostPhase>> phases;
  HETC_RETURN_IF_ERROR(Ask(step, [&](const clang::driver::Compilation& compilation) {
    triple_ = compilation.getDefaultToolChain().getTripleString();
    phases = ImportPhases(compilation);
    return phases.status();
  }));
  return phases;
}

absl::StatusOr<FrontEndPass> HostToolchain::PlanFrontEnd(const HostStep& step) {
  FrontEndPass pass;
  HETC_RETURN_IF_ERROR(Ask(step, [&](const clang::driver::Compilation& compilation) {
    for (const clang::driver::Command& job : compilation.getJobs()) {
      Command command = ImportCommand(job, compilation);
      if (command.words.size() < 2 ||
          !llvm::is_contained({"-cc1", "-fc1", "-cc1as"}, command.words[1])) {
        continue;
      }
      const bool is_host = step.offloads && job.getSource().getOffloadingDeviceKind() ==
                                                clang::driver::Action::OFK_None;
      (is_host ? pass.host : pass.commands).push_back(std::move(command));
    }
    return pass.commands.empty() ? Failure("these options leave a device pass nothing to do")
                                 : absl::OkStatus();
  }));
  return pass;
}

std::string HostToolchain::triple() const {
  if (!triple_.empty()) return triple_;
  const Argument* named = command_.Find("--target=");
  return named == nullptr ? llvm::sys::getDefaultTargetTriple() : named->value;
}

absl::Status HostToolchain::Ask(const HostStep& step, Reader read) {
  llvm::StringSet<> unused;
  Diagnostics diagnostics(command_, warnings_, step.words);
  diagnostics.DivertUnusedArguments(unused);

  Words words = {LlvmTool(step.is_flang ? "flang" : "clang")};
  if (step.is_flang) words.emplace_back("--driver-mode=flang");
  llvm::append_range(words, step.words);
  clang::driver::Driver driver(words.front(), llvm::sys::getDefaultTargetTriple(),
                               diagnostics.engine(), "hetc");
  driver.setCheckInputsExist(false);  // A link is planned before its objects are made.
  const std::unique_ptr<clang::driver::Compilation> compilation(
      driver.BuildCompilation(ToArgv(words)));
  HETC_RETURN_IF_ERROR(diagnostics.status());
  if (compilation->getActiveOffloadKinds() != 0 && !step.offloads) {
    return Failure(
        "no plugin of this compiler does the offloading that these inputs and options ask for");
  }

  for (const Argument* argument : step.arguments) {
    if (!unused.contains(argument->text)) used_.insert(argument->text);
  }
  return read(*compilation);
}

absl::Status HostToolchain::CheckUnusedOptions() {
  const std::vector<const Argument*> sources = command_.WithRole(Argument::Role::kSource);
  const bool all_fortran = !sources.empty() && llvm::all_of(sources, [](const Argument* source) {
    return source->language == plugins::Language::kFortran;
  });
  for (const Argument* option : command_.WithRole(Argument::Role::kOption)) {
    if (option->may_be_unused || used_.contains(option->text)) continue;
    if (all_fortran && !option->for_flang) {
      return Failure("the argument '" + option->text + "' is not supported for Fortran");
    }
    HETC_RETURN_IF_ERROR(ReportUnused(option->text));
  }
  return absl::OkStatus();
}

absl::Status HostToolchain::ReportUnused(const std::string& text) {
  if (command_.Has("-Qunused-arguments")) return absl::OkStatus();
  Diagnostics diagnostics(command_, warnings_);
  diagnostics.engine().Report(clang::diag::warn_drv_unused_argument) << text;
  return diagnostics.status();
}

Words FlagsForFlang(const Words& flags) {
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const std::vector<const char*> argv = ToArgv(flags);
  const llvm::opt::InputArgList list = clang::getDriverOptTable().ParseArgs(
      argv, missing_index, missing_count, llvm::opt::Visibility(clang::options::ClangOption));
  llvm::opt::ArgStringList known;
  for (const llvm::opt::Arg* arg : list) {
    if (arg->getOption().hasVisibilityFlag(clang::options::FlangOption) &&
        !arg->getOption().matches(clang::options::OPT_W_Group)) {
      arg->render(list, known);
    }
  }
  return {known.begin(), known.end()};
}

}  // namespace hetc::driver
