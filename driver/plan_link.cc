// The actions of a link: gather the inputs' packages, link device code once for each arch, link
// the host, and perhaps run the result.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/jobs.h"
#include "driver/package_search.h"
#include "driver/planning.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;
using plugins::LinkOutput;
using Role = Argument::Role;

// Stand before and after the user's inputs in the linker's command, until it is known what the
// inputs need there. Offload code goes first, so that its constructors run before the user's.
constexpr const char* kBeforeInputs = "--hetc-before-inputs";
constexpr const char* kAfterInputs = "--hetc-after-inputs";

Words Splice(const Words& words, const Words& before, const Words& after) {
  Words spliced;
  for (const std::string& word : words) {
    if (word == kBeforeInputs || word == kAfterInputs) {
      llvm::append_range(spliced, word == kBeforeInputs ? before : after);
    } else {
      spliced.push_back(word);
    }
  }
  return spliced;
}

class LinkPlanner {
 public:
  explicit LinkPlanner(Planning& planning) : planning_(planning), command_(planning.command) {}

  absl::Status Plan() {
    AddInputActions();
    if (planning_.links_devices_only) return PlanDevicesOnly();
    if (inputs_.empty() && command_.WithRole(Role::kLinkerOption).empty()) {
      return absl::OkStatus();  // The sources are all headers.
    }
    if (WantsDevicesOnly(planning_) && !planning_.devices.empty()) return absl::OkStatus();
    // Both keep the packages, for a later link.
    const bool is_partial = command_.Has("-r") || command_.Has("--emit-static-lib");
    HETC_ASSIGN_OR_RETURN(link, PlanHostLink(is_partial));
    if (!is_partial) HETC_RETURN_IF_ERROR(AddOffload(link));

    const std::string output = planning_.output.value_or("a.out");
    const ActionId linked =
        planning_.graph.Add({.phase = "linker",
                             .inputs = inputs_,
                             .type = is_partial || command_.device_link ? "object" : "image",
                             .commands = {std::move(link)}});
    if (command_.run) {
      Command run = {Command::Runs::kProgram, {output.starts_with('/') ? output : "./" + output}};
      llvm::append_range(run.words, command_.trailing);
      planning_.graph.Add({.phase = "run", .inputs = {linked}, .type = "none", .commands = {run}});
    }
    return absl::OkStatus();
  }

 private:
  void AddInputActions() {
    for (const Argument& argument : command_.arguments) {
      if (const auto object = planning_.objects.find(&argument);
          object != planning_.objects.end()) {
        inputs_.push_back(object->second.action);
        unbuilt_objects_.push_back(object->second.path);
      } else if (argument.role == Role::kLinkedFile) {
        inputs_.push_back(
            planning_.graph.Add({.phase = "input", .type = "object", .file = argument.value}));
      }
    }
  }

  // No linker runs, so the command only lists the files.
  absl::Status PlanDevicesOnly() {
    Words files = {"ld"};
    for (const Argument& argument : command_.arguments) {
      if (const auto object = planning_.objects.find(&argument);
          object != planning_.objects.end()) {
        files.push_back(object->second.path);
      } else if (argument.name.empty()) {
        files.push_back(argument.value);
      } else if (argument.name == "-L" || argument.name == "-l") {
        files.push_back(argument.name + argument.value);
        planning_.toolchain.MarkUsed(argument.text);
      } else if (argument.name == "-Wl," || argument.name == "-Xlinker") {
        llvm::append_range(files, argument.values);
      }
    }
    HETC_ASSIGN_OR_RETURN(packages, FindPackages(files, unbuilt_objects_));
    HETC_RETURN_IF_ERROR(CollectKindsAndArchs(packages));
    return PlanImageLinks(planning_, AddGather(files), GatherPrefix() + ".images", {}).status();
  }

  // As clang++ links, so that C++ works in any input; libraries that none needs are left out.
  HostStep StartLinkStep() const {
    HostStep step = {.words = {"--driver-mode=g++"}};
    if (!command_.Has("-fuse-ld=") && !command_.Has("--ld-path=") &&
        llvm::sys::fs::can_execute(LlvmTool("ld.lld"))) {
      step.words.emplace_back("-fuse-ld=lld");
    }
    if (planning_.output) llvm::append_values(step.words, "-o", *planning_.output);
    return step;
  }

  absl::StatusOr<Command> PlanLinkStep(const HostStep& step) {
    HETC_ASSIGN_OR_RETURN(phases, planning_.toolchain.Plan(step));
    if (phases.empty() || phases.back().commands.size() != 1) {
      return Failure("these options ask for a kind of link that is not supported");
    }
    return std::move(phases.back().commands.front());
  }

  absl::StatusOr<Command> PlanHostLink(bool is_partial) {
    HostStep step = StartLinkStep();
    if (!is_partial) llvm::append_values(step.words, "-Xlinker", kBeforeInputs);
    for (const Argument& argument : command_.arguments) {
      if (const auto object = planning_.objects.find(&argument);
          object != planning_.objects.end()) {
        step.words.push_back(object->second.path);
      } else if (argument.role != Role::kSource && argument.for_clang && !ShapesGraph(argument)) {
        step.Add(argument);
      }
    }
    if (!is_partial) llvm::append_values(step.words, "-Xlinker", kAfterInputs);
    return PlanLinkStep(step);
  }

  absl::Status AddOffload(Command& link) {
    Words after = {"--as-needed"};
    HETC_ASSIGN_OR_RETURN(packages, FindPackages(Splice(link.words, {}, {}), unbuilt_objects_));
    HETC_RETURN_IF_ERROR(CollectKindsAndArchs(packages));
    const auto fortran_runtime = FindLibraryFile(link.words, "libflang_rt.runtime.a");
    if (fortran_runtime && WantsRuntimes()) after.insert(after.begin(), *fortran_runtime);

    plugins::LinkInputs runtimes;
    if (WantsRuntimes()) {
      HETC_RETURN_IF_ERROR(CollectKindsOfOtherCompilers(Splice(link.words, {}, {})));
      HETC_RETURN_IF_ERROR(AddRuntimes(packages, runtimes));
    }
    llvm::erase_if(link.words, [&](const std::string& word) {
      return llvm::is_contained(runtimes.replaced, llvm::sys::path::filename(word));
    });
    llvm::append_range(after, runtimes.flags);

    HETC_ASSIGN_OR_RETURN(before, AddDeviceLinks(Splice(link.words, {}, after), !packages.empty()));
    llvm::append_range(before, runtimes.runtime);
    // Under --gc-sections lld would drop the offload entries, which only their bounds refer to.
    if (HasImages() && llvm::StringRef(link.words.front()).contains("ld.lld")) {
      llvm::append_values(after, "-z", "nostart-stop-gc");
    }
    if (command_.device_link) return ReplaceWithRelocatableLink(link, before);
    link.words = Splice(link.words, before, after);
    return absl::OkStatus();
  }

  absl::Status CollectKindsAndArchs(llvm::ArrayRef<Package> packages) {
    for (const auto& kind : planning_.registry.kinds()) {
      if (kind->IsEnabled()) planning_.kinds.insert(kind->Name().str());
    }
    for (const Package& package : packages) {
      for (const std::string& kind :
           llvm::concat<const std::string>(package.kinds, package.runtimes)) {
        if (planning_.registry.FindKind(kind) == nullptr) return NoPlugin(package, kind);
        planning_.kinds.insert(kind);
      }
      for (const std::string& arch : package.archs) {
        if (!planning_.registry.ResolveArchs(arch).ok()) return NoPlugin(package, arch);
        planning_.archs.insert(arch);
      }
      for (const llvm::StringRef device : package.devices) {
        const auto [kind, arch] = device.split('=');
        HETC_RETURN_IF_ERROR(AddDevice(package, kind.str(), arch.str()));
      }
      for (const DeviceImage& image : package.images) {
        HETC_ASSIGN_OR_RETURN(kind, KindOf(image, package));
        HETC_RETURN_IF_ERROR(AddDevice(package, kind, image.arch));
        planning_.devices[kind].relocatable.insert(image.arch);
      }
    }
    for (const std::string& name : planning_.kinds) {
      const plugins::OffloadKind& kind = *planning_.registry.FindKind(name);
      const Words usable = planning_.registry.ArchsFor(kind, planning_.requested_archs);
      if (kind.Passes() == nullptr) requested_.insert_range(usable);
      // The links of relocatable code say which of them they use.
      if (planning_.devices[name].relocatable.empty()) planning_.used_archs.insert_range(usable);
    }
    planning_.archs.insert_range(requested_);
    return absl::OkStatus();
  }

  // Their objects have a fat binary and no package. They get its runtime if that can be found.
  absl::Status CollectKindsOfOtherCompilers(const Words& link) {
    Words sections;
    for (const auto& kind : planning_.registry.kinds()) {
      if (kind->Passes() != nullptr) sections.push_back(kind->Passes()->FatBinarySection().str());
    }
    llvm::erase(sections, "");
    HETC_ASSIGN_OR_RETURN(found, FindSections(link, sections));
    for (const auto& kind : planning_.registry.kinds()) {
      if (kind->Passes() == nullptr || !found.contains(kind->Passes()->FatBinarySection().str()))
        continue;
      const plugins::DeviceToolchain* toolchain = ToolchainOf(*kind).value_or(nullptr);
      if (toolchain != nullptr &&
          toolchain->InputsForLink(Output(), planning_.installation.resources, planning_.invocation)
              .ok()) {
        planning_.kinds.insert(kind->Name().str());
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> KindOf(const DeviceImage& image, const Package& package) const {
    if (image.kind != kAnyKind) return image.kind;
    for (const auto& kind : planning_.registry.kinds()) {
      if (planning_.links_devices_only && kind->IsEnabled() &&
          planning_.registry.FindToolchain(*kind, image.arch) != nullptr) {
        return kind->Name().str();
      }
    }
    return Failure("'" + package.file +
                   "' is device code alone, which only a link for the device "
                   "takes, such as that of --hip-link --offload-device-only");
  }

  absl::Status AddDevice(const Package& package, const std::string& name, const std::string& arch) {
    const plugins::OffloadKind* kind = planning_.registry.FindKind(name);
    if (kind == nullptr) return NoPlugin(package, name);
    if (planning_.registry.FindToolchain(*kind, arch) == nullptr) return NoPlugin(package, arch);
    planning_.kinds.insert(name);
    planning_.devices[name].all.insert(arch);
    return absl::OkStatus();
  }

  static absl::Status NoPlugin(const Package& package, const std::string& name) {
    return Failure("'" + package.file + "' is built for '" + name +
                   "', which no plugin of this compiler knows");
  }

  absl::StatusOr<Words> DeviceArchs() const {
    Words archs;
    for (const std::string& arch : planning_.archs) {
      HETC_ASSIGN_OR_RETURN(target, planning_.registry.FindTarget(arch));
      if (target->HasDeviceCode()) archs.push_back(arch);
    }
    return archs;
  }

  bool HasImages() const {
    return llvm::any_of(planning_.devices,
                        [](const auto& kind) { return !kind.second.relocatable.empty(); });
  }

  LinkOutput Output() const {
    if (command_.device_link) return LinkOutput::kObject;
    return command_.Has("-shared") ? LinkOutput::kSharedLibrary : LinkOutput::kExecutable;
  }

  // A runtime inside a shared library would give it a present table of its own.
  bool WantsRuntimes() const {
    // libtool links C++ with -nostdlib, and names the standard libraries itself.
    const bool names_libc = llvm::any_of(command_.arguments, [](const Argument& argument) {
      return argument.name == "-l" && argument.value == "c";
    });
    return (names_libc || (!command_.Has("-nostdlib") && !command_.Has("-nodefaultlibs"))) &&
           !(command_.device_link && command_.Has("-shared"));
  }

  // That of the kind's device passes, or of the archs that they would build for; or null.
  absl::StatusOr<const plugins::DeviceToolchain*> ToolchainOf(const plugins::OffloadKind& kind) {
    if (kind.Passes() == nullptr) return nullptr;
    const NameSet& built = planning_.devices[kind.Name().str()].all;
    Words archs(built.begin(), built.end());
    if (archs.empty()) archs = ChooseArchs(planning_, kind).value_or(Words());
    HETC_RETURN_IF_ERROR(CheckOneTarget(planning_, kind, archs));
    return archs.empty() ? nullptr : planning_.registry.FindToolchain(kind, archs.front());
  }

  absl::Status AddRuntimes(llvm::ArrayRef<Package> packages, plugins::LinkInputs& all) {
    const std::string& resources = planning_.installation.resources;
    auto add = [&](const plugins::LinkInputs& needs, bool is_held) {
      if (!is_held) llvm::append_range(all.runtime, needs.runtime);
      llvm::append_range(all.flags, needs.flags);
      llvm::append_range(all.replaced, needs.replaced);
    };
    llvm::MapVector<const plugins::SharedRuntime*, bool> shared;  // With whether an input holds it.
    for (const std::string& name : planning_.kinds) {
      const plugins::OffloadKind& kind = *planning_.registry.FindKind(name);
      const bool is_held = llvm::any_of(packages, [&](const Package& package) {
        return llvm::is_contained(package.runtimes, name);
      });
      add(kind.InputsForLink(Output(), resources), is_held);
      HETC_ASSIGN_OR_RETURN(toolchain, ToolchainOf(kind));
      if (toolchain != nullptr) {
        HETC_ASSIGN_OR_RETURN(needs,
                              toolchain->InputsForLink(Output(), resources, planning_.invocation));
        add(needs, is_held);
        for (const plugins::SharedRuntime* runtime : toolchain->Runtimes())
          shared[runtime] |= is_held;
      }
      if (kind.Runtime() != nullptr) shared[kind.Runtime()] |= is_held;
    }
    for (const auto& [runtime, is_held] : shared) {
      add(runtime->InputsForLink(Output(), resources), is_held);
    }
    llvm::MapVector<const plugins::Target*, bool> targets;
    for (const std::string& arch : planning_.archs) {
      HETC_ASSIGN_OR_RETURN(target, planning_.registry.FindTarget(arch));
      targets[target] |= HoldsBackEnd(packages, arch);
    }
    for (const auto& [target, is_held] : targets) {
      add(target->InputsForLink(Output(), resources), is_held);
    }
    return absl::OkStatus();
  }

  // Whether the object of a --device-link has the runtimes, and serves a package of that arch.
  static bool HoldsBackEnd(llvm::ArrayRef<Package> packages, const std::string& arch) {
    return llvm::any_of(packages, [&](const Package& record) {
      return !record.runtimes.empty() && llvm::any_of(packages, [&](const Package& package) {
        return llvm::is_contained(package.archs, arch) &&
               llvm::is_contained(record.linked, package.DeviceLinkSymbol());
      });
    });
  }

  std::string GatherPrefix() const { return planning_.scratch.folder() + "/gathered"; }

  void EndJob(Command& job, const std::string& prefix, const Words& trailing) const {
    llvm::append_values(job.words, "--target=" + planning_.toolchain.triple(), "-o", prefix, "--");
    llvm::append_range(job.words, trailing);
    job.outputs = {prefix + ".o"};
  }

  ActionId AddGather(const Words& link) {
    Command job = planning_.Job(kGatherJob, requested_.getArrayRef());
    if (planning_.links_devices_only) job.words.emplace_back("--job-host=none");
    if (command_.device_link) job.words.emplace_back("--device-link");
    if (!WantsRuntimes()) job.words.emplace_back("-nostdlib");
    EndJob(job, GatherPrefix(), link);
    return planning_.graph.Add(
        {.phase = "gather", .inputs = inputs_, .type = "packages", .commands = {job}});
  }

  // Returns the objects that they and the gathering make.
  absl::StatusOr<Words> AddDeviceLinks(const Words& link, bool has_packages) {
    HETC_ASSIGN_OR_RETURN(archs, DeviceArchs());
    if (!has_packages && !HasImages() && archs.empty() && !command_.device_link) return Words();
    const ActionId gather = AddGather(link);
    if (command_.device_link) inputs_.clear();
    inputs_.push_back(gather);
    Words objects = {GatherPrefix() + ".o"};
    for (const std::string& arch : archs) {
      Command job = planning_.Job(kDeviceLinkJob, {arch});
      if (command_.verbose) job.words.emplace_back("-v");
      if (command_.Has("-w")) job.words.emplace_back("-w");
      if (command_.Has("-save-temps=")) job.words.emplace_back("-save-temps");
      EndJob(job, planning_.LinkPrefix(arch), {GatherPrefix() + ".packages"});
      objects.push_back(job.outputs.front());
      inputs_.push_back(planning_.graph.Add({.phase = "device-link",
                                             .inputs = {gather},
                                             .type = "object",
                                             .arch = arch,
                                             .commands = {job}}));
    }
    if (!HasImages()) return objects;
    HETC_ASSIGN_OR_RETURN(libraries, FindLibraries(link));
    HETC_ASSIGN_OR_RETURN(registered,
                          PlanImageLinks(planning_, gather, GatherPrefix() + ".images", libraries));
    for (const auto& [action, path] : registered) {
      inputs_.push_back(action);
      objects.push_back(path);
    }
    return objects;
  }

  absl::Status ReplaceWithRelocatableLink(Command& link, const Words& inputs) {
    HostStep step = StartLinkStep();
    for (const char* name : {"-fuse-ld=", "--ld-path=", "--target="}) {
      if (const Argument* option = command_.Find(name)) step.Add(*option);
    }
    step.words.emplace_back("-r");
    for (const std::string& input : inputs) llvm::append_values(step.words, "-Xlinker", input);
    HETC_ASSIGN_OR_RETURN(relocatable, PlanLinkStep(step));
    link = std::move(relocatable);
    return absl::OkStatus();
  }

  Planning& planning_;
  const CommandLine& command_;
  std::vector<ActionId> inputs_;
  Words unbuilt_objects_;
  NameSet requested_;  // The archs of --offload-arch that are for kernels.
};

}  // namespace

absl::Status PlanLink(Planning& planning) { return LinkPlanner(planning).Plan(); }

}  // namespace hetc::driver
