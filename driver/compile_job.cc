#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "driver/diagnostics.h"
#include "driver/job_builder.h"
#include "driver/jobs.h"
#include "driver/package.h"
#include "driver/package_symbols.h"
#include "driver/remarks.h"
#include "frontend/frontend.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "plugins/device_passes.h"
#include "plugins/pass_points.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using Kinds = std::vector<const plugins::OffloadKind*>;

std::string ToBitcode(const llvm::Module* device) {
  std::string bitcode;
  auto is_defined = [](const llvm::GlobalObject& object) { return !object.isDeclaration(); };
  if (device != nullptr && llvm::any_of(device->global_objects(), is_defined)) {
    llvm::raw_string_ostream out(bitcode);
    llvm::WriteBitcodeToFile(*device, out);
  }
  return bitcode;
}

absl::Status RunSteps(const Kinds& kinds, plugins::Unit& unit, Remarks& remarks) {
  if (remarks.AreWanted()) {
    unit.remark = [&](const plugins::Remark& remark) {
      remarks.Add(remark.file, remark.line, remark.text);
    };
  }
  absl::Status status;
  for (const plugins::OwnedStep& owned : plugins::StepsOf(kinds)) {
    if (status.ok()) status = owned.step.run(unit);
  }
  unit.remark = nullptr;
  return status;
}

absl::Status RecordDevices(const plugins::OffloadKind& kind, const Words& archs,
                           const plugins::Registry& registry, llvm::Module& host,
                           Package& package) {
  if (kind.Passes() == nullptr || archs.empty()) return absl::OkStatus();
  for (const std::string& arch : archs) package.devices.push_back(kind.Name().str() + "=" + arch);
  HETC_ASSIGN_OR_RETURN(toolchain, RequireToolchain(registry, kind, archs.front()));
  return AdoptFatBinary(*kind.Passes(), *toolchain, host);
}

absl::Status Offload(llvm::Module& host, const Kinds& kinds, const CommandLine& command,
                     const plugins::Registry& registry, Remarks& remarks) {
  std::unique_ptr<llvm::Module> device;
  plugins::Unit unit = {
      .host = host, .optimization_level = command.optimization_level, .device = device};
  llvm::SmallSetVector<const plugins::Target*, 4> targets;
  for (const std::string& arch : command.archs) {
    HETC_ASSIGN_OR_RETURN(target, registry.FindTarget(arch));
    targets.insert(target);
    unit.wants_device_code |= target->HasDeviceCode();
  }

  Package package = {.source = command.trailing.back(),
                     .archs = command.archs,
                     .optimization_level = command.optimization_level,
                     .unit = command.Setting("unit")};
  for (const plugins::OffloadKind* kind : kinds) package.kinds.push_back(kind->Name().str());
  HETC_RETURN_IF_ERROR(RunSteps(kinds, unit, remarks));
  for (const plugins::Target* target : targets) {
    HETC_RETURN_IF_ERROR(target->PrepareHostModule(host));
  }
  if (device != nullptr) {
    HETC_RETURN_IF_ERROR(
        RunPassesAt(plugins::LlvmPoint::kFileDeviceCode, registry.plugins(), *device));
  }
  for (const plugins::OffloadKind* kind : kinds) {
    HETC_RETURN_IF_ERROR(RecordDevices(*kind, command.Settings("device"), registry, host, package));
  }
  package.has_kernels = unit.has_kernels;
  package.bitcode = ToBitcode(device.get());
  EmbedPackage(package, host);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> RunCompileJob(const CommandLine& command, const plugins::Registry& registry) {
  Words arguments = command.trailing;
  if (arguments.empty() || (arguments.front() != "-cc1" && arguments.front() != "-fc1")) {
    return plugins::Failure("a compile job needs '-- -cc1' or '-- -fc1'");
  }
  Kinds kinds;
  for (const std::string& name : command.Settings("kind")) {
    HETC_ASSIGN_OR_RETURN(kind, RequireKind(registry, name));
    kinds.push_back(kind);
  }
  Remarks remarks(command.remarks);
  if (!kinds.empty()) HETC_RETURN_IF_ERROR(remarks.Start(arguments));
  frontend::Hooks hooks = {.tracks_source = remarks.AreWanted()};
  for (const std::string& arch : command.archs) {
    // Device code says where its accesses come from, for the targets that check them.
    HETC_ASSIGN_OR_RETURN(target, registry.FindTarget(arch));
    hooks.tracks_source |= target->HasDeviceCode() && !kinds.empty();
  }
  for (const plugins::OffloadKind* kind : kinds) kind->AddHooks(hooks);
  if (!kinds.empty()) {
    hooks.transform_module = [&](llvm::Module& host) -> llvm::Error {
      const absl::Status status = Offload(host, kinds, command, registry, remarks);
      if (status.ok()) return llvm::Error::success();
      return llvm::createStringError(FormatError(status));
    };
  }
  for (const std::string& name : command.Settings("relocatable")) {
    HETC_ASSIGN_OR_RETURN(kind, RequireKind(registry, name));
    hooks.transform_module = [passes = kind->Passes()](llvm::Module& device) {
      if (passes != nullptr) passes->PrepareRelocatable(device);
      return llvm::Error::success();
    };
  }
  AddPassesToHooks(registry.plugins(), hooks);
  const auto run = arguments.front() == "-cc1" ? frontend::RunClang : frontend::RunFlang;
  const int status = run(ToArgv(llvm::ArrayRef(arguments).drop_front()), hooks);
  HETC_RETURN_IF_ERROR(remarks.Finish(/*has_record=*/status == 0));
  return status;
}

}  // namespace hetc::driver
