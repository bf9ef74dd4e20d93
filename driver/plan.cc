#include "driver/plan.h"

#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "driver/planning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

namespace fs = llvm::sys::fs;
using plugins::Failure;
using Role = Argument::Role;

// How the options start that make Clang's driver print something and stop.
constexpr std::array kQuestions = {"print-",        "dumpmachine", "dumpversion",
                                   "autocomplete=", "help-hidden", "ccc-print-"};

constexpr std::array<llvm::StringRef, 3> kSides = {kHostOnly, kDeviceOnly, "--offload-host-device"};

constexpr std::array kGraphOptions = {
    "--gpu-bundle-output",
    "--no-gpu-bundle-output",
    "--no-offload-compress",
    "--offload-compress",
    "--offload-device-only",
    "--offload-compression-level=",
    "--offload-host-device",
    "--offload-host-only",
    "--no-offload-new-driver",
    "--offload-link",
    "--offload-new-driver",
    "-Xoffload-linker",
    "-fhip-emit-relocatable",
    "-fno-hip-emit-relocatable",
    "-fno-offload-lto",
    "-foffload-lto=",
    "-Xarch_",
};

constexpr std::array kDeviceLinkOptions = {"-fgpu-rdc", "-fno-gpu-rdc", "--no-offloadlib"};

// Clang's driver makes its temporary files where TMPDIR says.
class TemporaryFolderSetting {
 public:
  explicit TemporaryFolderSetting(const Scratch& scratch) {
    if (const char* value = std::getenv(kVariable)) previous_ = value;
    if (scratch.status().ok()) setenv(kVariable, scratch.folder().c_str(), /*replace=*/1);
  }
  ~TemporaryFolderSetting() {
    if (previous_) {
      setenv(kVariable, previous_->c_str(), /*replace=*/1);
    } else {
      unsetenv(kVariable);
    }
  }

 private:
  static constexpr const char* kVariable = "TMPDIR";
  std::optional<std::string> previous_;
};

bool IsQuestion(const Argument& argument) {
  return llvm::any_of(kQuestions, [&](const char* start) {
    return llvm::StringRef(argument.name).ltrim('-').starts_with(start);
  });
}

absl::Status Answer(const CommandLine& command) {
  HostStep step;
  for (const Argument& argument : command.arguments) {
    if (argument.for_clang) step.Add(argument);
  }
  return HostToolchain(command).Plan(step).status();
}

absl::Status CheckFile(const std::string& path, const std::optional<std::string>& output) {
  if (path == "-") return absl::OkStatus();
  if (!fs::exists(path)) return Failure("no such file or directory: '" + path + "'");
  if (fs::is_directory(path)) return Failure("'" + path + "' is a directory");
  if (output && fs::is_regular_file(path) && fs::equivalent(path, *output)) {
    return Failure("the input '" + path + "' is also the output");
  }
  return absl::OkStatus();
}

absl::Status CheckCommand(const CommandLine& command) {
  const size_t sources = command.WithRole(Role::kSource).size();
  bool has_inputs = command.links && !command.WithRole(Role::kLinkerOption).empty();
  for (const Argument& argument : command.arguments) {
    if (argument.role != Role::kSource && argument.role != Role::kLinkedFile) continue;
    HETC_RETURN_IF_ERROR(CheckFile(argument.value, command.output));
    has_inputs = true;
  }
  if (!has_inputs) return Failure("no input files");
  if (command.output && !command.links && sources > 1 && !command.Has("-fsyntax-only")) {
    return Failure("cannot specify -o when generating multiple output files");
  }
  if (command.run &&
      (!command.links || command.device_link || command.Has("-shared") || command.Has("-r"))) {
    return Failure("--run needs a command that links an executable");
  }
  if (command.device_link && (sources != 0 || !command.links || !command.output)) {
    return Failure("--device-link takes objects and archives, and needs -o");
  }
  return absl::OkStatus();
}

std::optional<std::string> ChooseOutput(const CommandLine& command, const Scratch& scratch) {
  if (command.output || !command.run) return command.output;
  const auto sources = command.WithRole(Role::kSource);
  const llvm::StringRef name = sources.empty() ? "a" : llvm::sys::path::stem(sources[0]->value);
  return (scratch.folder() + "/" + name + ".out").str();
}

absl::Status InspectCommand(const CommandLine& command, const plugins::Registry& registry,
                            const CommandInvocation& invocation, const Words& archs) {
  const bool are_spare =
      llvm::none_of(registry.kinds(), [](const auto& kind) { return kind->IsEnabled(); }) &&
      llvm::none_of(command.arguments, [](const Argument& one) { return one.claimed.has_value(); });
  for (const auto& kind : registry.kinds()) {
    const bool has_spare_archs = are_spare && !registry.ArchsFor(*kind, archs).empty();
    HETC_RETURN_IF_ERROR(kind->Inspect(invocation, has_spare_archs));
  }
  return absl::OkStatus();
}

// Without -c, --offload-device-only links the device code of objects and of relocatable bundles,
// and so does -emit-llvm.
bool LinksDevicesOnly(const Planning& planning) {
  const CommandLine& command = planning.command;
  if (!command.links || (!command.Has("-emit-llvm") && !WantsDevicesOnly(planning))) return false;
  auto links = [&](const plugins::OffloadKind* kind) {
    const plugins::DevicePasses* passes = kind->Passes();
    return passes != nullptr && passes->Bundles(planning.invocation) &&
           (kind->IsEnabled() || passes->IsRelocatable(planning.invocation));
  };
  return llvm::any_of(planning.registry.kinds(),
                      [&](const auto& kind) { return kind->IsEnabled() && links(kind.get()); }) ||
         llvm::any_of(command.arguments, [&](const Argument& input) {
           return input.claimed ? links(input.claimed->kind)
                                : input.role == Role::kLinkedFile && WantsDevicesOnly(planning);
         });
}

absl::Status CheckUnused(Planning& planning) {
  const bool has_passes = llvm::any_of(planning.kinds, [&](const std::string& name) {
    return planning.registry.FindKind(name)->Passes() != nullptr;
  });
  for (const Argument& argument : planning.command.arguments) {
    // Build systems pass them to every step, and the jobs read some.
    const bool is_for_jobs = has_passes && ((ShapesGraph(argument) && argument.name != "-Xarch_") ||
                                            llvm::is_contained(kDeviceLinkOptions, argument.name));
    if (is_for_jobs || planning.invocation.WasAskedFor(argument)) {
      planning.toolchain.MarkUsed(argument.text);
    }
  }
  HETC_RETURN_IF_ERROR(CheckUnusedArchs(planning));
  return planning.toolchain.CheckUnusedOptions();
}

}  // namespace

std::string NameForTools(std::string name) {
  for (const char letter : {',', '"'}) llvm::replace(name, letter, '_');
  return name;
}

bool ShapesGraph(const Argument& option) { return llvm::is_contained(kGraphOptions, option.name); }

bool WantsDevicesOnly(const Planning& planning) {
  return planning.invocation.LastOf(kSides) == kDeviceOnly;
}

bool WantsHostOnly(const Planning& planning) {
  return planning.invocation.LastOf(kSides) == kHostOnly;
}

Command Planning::JobWithOptions(llvm::StringRef name,
                                 llvm::ArrayRef<std::string> job_archs) const {
  Command job = Job(name, job_archs);
  for (const Argument* option : command.WithRole(Role::kOption)) {
    llvm::append_range(job.words, option->words);
  }
  if (command.verbose) job.words.emplace_back("-v");
  job.words.push_back("--target=" + toolchain.triple());
  return job;
}

std::optional<std::string> Planning::SavedName(const std::string& name) const {
  const Argument* save = command.Find("-save-temps=");
  if (save == nullptr) return std::nullopt;
  llvm::SmallString<128> path;
  if (save->value == "obj" && command.output) path = llvm::sys::path::parent_path(*command.output);
  llvm::sys::path::append(path, name);
  return path.str().str();
}

std::string Planning::LinkPrefix(const std::string& part) const {
  const std::string name = llvm::sys::path::filename(command.output.value_or("a.out")).str();
  return SavedName(NameForTools(name) + "-" + part).value_or(scratch.folder() + "/device-" + part);
}

Command Planning::Job(llvm::StringRef name, llvm::ArrayRef<std::string> job_archs) const {
  Command job = {Command::Runs::kJob, {installation.executable, ("--job=" + name).str()}};
  llvm::append_range(job.words, command.plugin_words);
  if (!job_archs.empty()) job.words.push_back("--offload-arch=" + llvm::join(job_archs, ","));
  return job;
}

absl::StatusOr<ActionGraph> Plan(const CommandLine& command, const plugins::Registry& registry,
                                 const Installation& installation, const Scratch& scratch) {
  const TemporaryFolderSetting setting(scratch);
  if (llvm::any_of(command.arguments, IsQuestion)) {
    HETC_RETURN_IF_ERROR(Answer(command));
    return ActionGraph();
  }
  HETC_ASSIGN_OR_RETURN(archs, registry.ResolveArchs(command.archs));
  HETC_RETURN_IF_ERROR(CheckCommand(command));
  if (command.links) HETC_RETURN_IF_ERROR(scratch.status());
  const CommandInvocation invocation(command);
  HETC_RETURN_IF_ERROR(InspectCommand(command, registry, invocation, archs));

  Planning planning = {.command = command,
                       .registry = registry,
                       .installation = installation,
                       .scratch = scratch,
                       .invocation = invocation,
                       .toolchain = HostToolchain(command),
                       .requested_archs = std::move(archs),
                       .output = ChooseOutput(command, scratch)};
  planning.links_devices_only = LinksDevicesOnly(planning);
  HETC_RETURN_IF_ERROR(PlanCompiles(planning));
  if (command.links) HETC_RETURN_IF_ERROR(PlanLink(planning));
  HETC_RETURN_IF_ERROR(CheckUnused(planning));
  if (planning.kinds.empty() && command.remarks) {
    HETC_RETURN_IF_ERROR(planning.toolchain.ReportUnused("-Minfo"));
  }
  return std::move(planning.graph);
}

}  // namespace hetc::driver
