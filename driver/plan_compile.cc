// The actions of each source: Clang's phases, with the kinds' steps and one action for each arch
// between the compiler and the back end. A kind's device passes (plan_device.h) come before them.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/diagnostics.h"
#include "driver/jobs.h"
#include "driver/plan_device.h"
#include "driver/planning.h"
#include "driver/source_actions.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::File;
using plugins::Language;
using plugins::OffloadKind;
using Role = Argument::Role;

class SourcePlanner {
 public:
  SourcePlanner(Planning& planning, const Argument& source)
      : planning_(planning),
        command_(planning.command),
        source_(source),
        actions_(planning, source) {}

  // Returns the source's last action, if it has any.
  absl::StatusOr<std::optional<ActionId>> Plan(std::optional<ActionId> after) {
    HETC_RETURN_IF_ERROR(ChooseKinds());
    input_ = {.path = source_.value, .type = source_.claimed ? source_.claimed->type.name : ""};
    if (after) after_ = {*after};
    if (source_.value == "-" && (devices_ ? devices_->has_device_passes() : !input_.type.empty()))
      SaveStdin();
    if (source_.claimed) HETC_RETURN_IF_ERROR(Translate(*source_.claimed->kind));
    if (devices_ && !devices_->has_host_pass()) return PlanDevicesOnly();

    HETC_ASSIGN_OR_RETURN(phases, PlanHostPhases());
    if (phases.empty()) return std::optional<ActionId>();
    const bool is_linked = command_.links && phases.back().type == "image";
    if (is_linked) phases.pop_back();
    AddInput(phases.front().type);
    DevicePlanner::Embedding embedding;
    if (devices_) {
      if (phases.back().name == "precompiler") devices_->LeaveOutDevicePasses();
      HETC_RETURN_IF_ERROR(devices_->PlanPasses(input_));
      HETC_ASSIGN_OR_RETURN(planned, devices_->PlanEmbedding());
      embedding = planned;
    }
    HETC_ASSIGN_OR_RETURN(result,
                          AddHostActions(llvm::MutableArrayRef(phases).drop_front(), embedding));
    if (devices_) result = devices_->FinishHost(result);
    return Finish(result, is_linked);
  }

 private:
  // One kind at most gives the source device passes. The others share its kernels and their archs.
  absl::Status ChooseKinds() {
    if (source_.claimed) kinds_ = {source_.claimed->kind};
    const OffloadKind* with_passes = nullptr;
    for (const OffloadKind* kind : planning_.registry.KindsFor(source_.language)) {
      if (!llvm::is_contained(kinds_, kind)) kinds_.push_back(kind);
    }
    for (const OffloadKind* kind : std::vector(kinds_)) {
      if (kind->Passes() == nullptr) {
        HETC_ASSIGN_OR_RETURN(archs, ChooseArchs(planning_, *kind, archs_));
        archs_ = std::move(archs);
      } else if (with_passes == nullptr) {
        with_passes = kind;
      } else {
        Warn("'" + source_.value + "' is compiled for " + with_passes->Name() +
             " devices, so its " + kind->Name() + " code runs on the host");
        llvm::erase(kinds_, kind);
      }
      planning_.kinds.insert(kind->Name().str());
    }
    planning_.archs.insert_range(archs_);
    return with_passes == nullptr ? absl::OkStatus() : ChooseDevices(*with_passes);
  }

  absl::Status ChooseDevices(const OffloadKind& kind) {
    HETC_ASSIGN_OR_RETURN(archs, ChooseArchs(planning_, kind));
    if (archs.empty()) {
      HETC_RETURN_IF_ERROR(CheckUnusedArchs(planning_));
      return plugins::Failure("no target of this compiler takes the " + kind.Name() + " code in '" +
                              source_.value + "'");
    }
    Words flags = IncludeFlags();
    for (const OffloadKind* other : kinds_) llvm::append_range(flags, other->FlagsForOtherPasses());
    devices_.emplace(planning_, actions_, source_, kind, archs, std::move(flags));
    return absl::OkStatus();
  }

  void AddInput(const std::string& type) {
    if (input_.action) return;
    input_.action = planning_.graph.Add(
        {.phase = "input", .type = type, .file = source_.value, .after = after_});
  }

  // Several passes read it.
  void SaveStdin() {
    if (input_.type.empty()) input_.type = source_.words.size() > 1 ? source_.words[1] : "c";
    AddInput(input_.type);
    input_ = actions_.AddJob("save", input_, {actions_.TemporaryPath("-"), input_.type},
                             planning_.Job(kSaveInputJob, {}), {});
  }

  absl::Status Translate(const OffloadKind& kind) {
    AddInput(input_.type);
    actions_.Enter(kind.Name(), "", actions_.stem());
    HETC_ASSIGN_OR_RETURN(translated, kind.Translate(actions_, input_));
    input_ = std::move(translated);
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<ActionId>> PlanDevicesOnly() {
    AddInput("source");
    HETC_RETURN_IF_ERROR(devices_->PlanPasses(input_));
    HETC_ASSIGN_OR_RETURN(result, devices_->PlanResults());
    return Finish(result, planning_.links_devices_only);
  }

  std::optional<ActionId> Finish(const File& result, bool is_linked) {
    const ActionId last = result.action.value_or(0);
    if (is_linked) planning_.objects[&source_] = {last, result.path};
    return actions_.JoinDependencies(last);
  }

  Words IncludeFlags() const {
    Words flags;
    for (const OffloadKind* kind : kinds_) {
      for (const std::string& folder : kind->IncludeFolders(planning_.installation.resources)) {
        llvm::append_values(flags, source_.language == Language::kFortran ? "-I" : "-isystem",
                            folder);
      }
    }
    return flags;
  }

  // The step is the whole command with this source alone, its link included: the names of side
  // outputs, such as those of -MD and --coverage, depend on it.
  absl::StatusOr<std::vector<HostPhase>> PlanHostPhases() {
    HostStep step = actions_.StartStep([](const Argument&) { return false; });
    llvm::append_range(step.words, IncludeFlags());
    if (source_.claimed) {
      // Options after the source may have changed them.
      const auto claimed = planning_.registry.FindInputType(source_.claimed->type.name);
      if (claimed) llvm::append_range(step.words, claimed->type.flags);
    }
    if (devices_) HETC_RETURN_IF_ERROR(devices_->AddToHostStep(step));
    actions_.EndStep(step, input_);
    return planning_.toolchain.Plan(step);
  }

  Words Settings() const {
    Words settings;
    if (!archs_.empty()) settings.push_back("--offload-arch=" + llvm::join(archs_, ","));
    for (const OffloadKind* kind : kinds_) settings.push_back("--job-kind=" + kind->Name().str());
    if (devices_) llvm::append_range(settings, devices_->Settings());
    return settings;
  }

  // Under -save-temps each phase has a command. The kinds work in those up to the compiler's.
  absl::StatusOr<File> AddHostActions(llvm::MutableArrayRef<HostPhase> phases,
                                      const DevicePlanner::Embedding& embedding) {
    File result = input_;
    Words settings = Settings();
    bool has_compiled = false;
    for (HostPhase& phase : phases) {
      Action action = {
          .phase = phase.name, .inputs = {result.action.value_or(0)}, .type = phase.type};
      if (phase.name == "backend" && !kinds_.empty()) {
        HETC_ASSIGN_OR_RETURN(packaged, AddOffloadActions(action.inputs.front()));
        action.inputs = {packaged};
      }
      if (phase.name == "compiler") {
        has_compiled = true;
        for (const File& file : embedding.files) action.inputs.push_back(file.action.value_or(0));
      }
      for (Command& command : phase.commands) {
        if (!command.outputs.empty()) result.path = command.outputs.front();
        if (has_compiled && !settings.empty()) {
          command.words.insert(command.words.begin() + 2, embedding.flags.begin(),
                               embedding.flags.end());
        }
        action.commands.push_back(actions_.RunHere(std::move(command), settings));
        if (has_compiled) settings.clear();
      }
      result.type = phase.type;
      const ActionId id = planning_.graph.Add(std::move(action));
      result.action = id;
      if (actions_.has_dependencies()) actions_.DivertDependencies(id, /*leads=*/true);
    }
    return result;
  }

  absl::StatusOr<ActionId> AddOffloadActions(ActionId last) {
    ActionGraph& graph = planning_.graph;
    Words names;
    for (const OffloadKind* kind : kinds_) names.push_back(kind->Name().str());
    for (const auto& [step, kinds] : plugins::StepsOf(kinds_)) {
      last = graph.Add({.phase = step.name, .inputs = {last}, .type = "ir", .kind = kinds});
    }
    Action package = {
        .phase = "package", .inputs = {last}, .type = "ir", .kind = llvm::join(names, "+")};
    for (const std::string& arch : archs_) {
      HETC_ASSIGN_OR_RETURN(target, planning_.registry.FindTarget(arch));
      package.inputs.push_back(
          graph.Add({.phase = target->HasDeviceCode() ? "device-code" : "host-code",
                     .inputs = {last},
                     .type = "ir",
                     .kind = package.kind,
                     .arch = arch}));
    }
    return graph.Add(std::move(package));
  }

  Planning& planning_;
  const CommandLine& command_;
  const Argument& source_;
  SourceActions actions_;
  std::vector<const OffloadKind*> kinds_;
  Words archs_;  // Of the kernels.
  std::optional<DevicePlanner> devices_;
  File input_;  // What the front end reads.
  std::vector<ActionId> after_;
};

bool WritesToStdout(const Action& action) {
  return llvm::any_of(action.commands, [](const Command& command) {
    return llvm::is_contained(command.outputs, "-");
  });
}

}  // namespace

absl::Status PlanCompiles(Planning& planning) {
  // A Fortran source may use the modules of those before it, and text on stdout keeps its order.
  std::optional<ActionId> last_fortran;
  std::optional<ActionId> last_printer;
  for (const Argument& input : planning.command.arguments) {
    // With no link, Clang's driver is the one to say that a linked file is not used.
    if (input.role != Role::kSource &&
        (input.role != Role::kLinkedFile || planning.command.links)) {
      continue;
    }
    if (planning.links_devices_only && !input.claimed &&
        planning.registry.KindsFor(input.language).empty()) {
      continue;  // The link reads it, as it does bundled bitcode.
    }
    const bool is_fortran = input.language == Language::kFortran;
    const std::optional<ActionId> after = is_fortran && !last_printer ? last_fortran : last_printer;
    HETC_ASSIGN_OR_RETURN(last, SourcePlanner(planning, input).Plan(after));
    if (!last) continue;
    if (is_fortran) last_fortran = last;
    if (WritesToStdout(planning.graph.actions()[*last])) last_printer = last;
  }
  return absl::OkStatus();
}

}  // namespace hetc::driver
