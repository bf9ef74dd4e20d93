// Which archs each kind builds for: of those that the command names, the ones that it can use.

#include <string>
#include <utility>
#include <vector>

#include "driver/diagnostics.h"
#include "driver/planning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;

class KindSurvey final : public plugins::ArchSurvey {
 public:
  KindSurvey(const plugins::Registry& registry, const plugins::OffloadKind& kind, bool probes)
      : registry_(registry), kind_(kind), probes_(probes) {}

  Words NativeArchs() const override {
    return probes_ ? registry_.ArchsFor(kind_, registry_.NativeArchs()) : Words();
  }
  Words PortableArchs() const override {
    return registry_.ArchsFor(kind_, registry_.PortableArchs());
  }
  std::string TripleOf(llvm::StringRef arch) const override {
    const plugins::DeviceToolchain* toolchain = registry_.FindToolchain(kind_, arch);
    return toolchain == nullptr ? "" : toolchain->Describe(arch).triple;
  }

 private:
  const plugins::Registry& registry_;
  const plugins::OffloadKind& kind_;
  const bool probes_;
};

absl::Status Unusable(const Planning& planning, const std::string& arch) {
  Words able;
  for (const auto& kind : planning.registry.kinds()) {
    if (!planning.registry.ArchsFor(*kind, arch).empty()) able.push_back(kind->Name().str());
  }
  for (const std::string& name : able) {
    if (!planning.kinds.contains(name)) continue;
    return Failure(llvm::Twine("the ") + name + " code of this command is not built for '" + arch +
                   "'");
  }
  return Failure("the arch '" + arch + "' cannot run " + llvm::join(planning.kinds, " or ") +
                 " code" + (able.empty() ? "" : "; it is for " + llvm::join(able, ", ")));
}

// The user may think that they run on the GPU that the rest of the program uses.
void WarnOfArchsWithoutKernels(const Planning& planning) {
  for (const std::string& name : planning.kinds) {
    const plugins::OffloadKind& kind = *planning.registry.FindKind(name);
    if (kind.Passes() != nullptr || !kind.IsEnabled()) continue;
    for (const std::string& arch : planning.requested_archs) {
      if (planning.registry.ArchsFor(kind, arch).empty()) {
        Warn(llvm::Twine("the arch '") + arch + "' cannot run " + name +
             " code, which is built for the others");
      }
    }
  }
}

}  // namespace

absl::StatusOr<Words> ChooseArchs(Planning& planning, const plugins::OffloadKind& kind,
                                  const Words& chosen) {
  const plugins::Registry& registry = planning.registry;
  const CommandLine& command = planning.command;
  HETC_ASSIGN_OR_RETURN(defaults, registry.ResolveArchs(command.default_archs));
  const bool probes = command.default_archs.empty();
  const Words& named = command.archs.empty() ? defaults : planning.requested_archs;
  Words wanted = kind.ChooseArchs(chosen.empty() ? registry.ArchsFor(kind, named) : chosen,
                                  KindSurvey(registry, kind, probes));
  if (!probes) llvm::erase(wanted, "native");
  HETC_ASSIGN_OR_RETURN(resolved, registry.ResolveArchs(wanted));
  Words archs = registry.ArchsFor(kind, resolved);
  HETC_RETURN_IF_ERROR(CheckOneTarget(planning, kind, archs));
  planning.used_archs.insert_range(archs);
  return archs;
}

absl::Status CheckOneTarget(const Planning& planning, const plugins::OffloadKind& kind,
                            llvm::ArrayRef<std::string> archs) {
  if (kind.Passes() == nullptr || kind.Passes()->FatBinarySection().empty())
    return absl::OkStatus();
  for (const std::string& arch : archs) {
    if (planning.registry.FindToolchain(kind, arch) !=
        planning.registry.FindToolchain(kind, archs.front())) {
      return Failure("one program cannot have " + kind.Name() + " code for both '" + archs.front() +
                     "' and '" + arch + "', which need different runtime libraries");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckUnusedArchs(Planning& planning) {
  const Words& typed = planning.command.archs;
  if (typed.empty()) return absl::OkStatus();
  if (planning.kinds.empty()) {
    return planning.toolchain.ReportUnused("--offload-arch=" + llvm::join(typed, ","));
  }
  auto is_used = [&](const std::string& arch) { return planning.used_archs.contains(arch); };
  // It is enough that `native` finds one GPU for the command's kinds.
  for (const std::string& name : typed) {
    const Words archs = planning.registry.ResolveArchs(name).value_or(Words());
    if (!archs.empty() && llvm::none_of(archs, is_used)) return Unusable(planning, archs.front());
  }
  if (!planning.command.Has("-w")) WarnOfArchsWithoutKernels(planning);
  return absl::OkStatus();
}

}  // namespace hetc::driver
