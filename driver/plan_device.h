// The actions of a source whose kind has device passes (plugins/device_passes.h): one chain for
// each arch, and what takes their results into the host's pass or out to the user.

#ifndef HETC_DRIVER_PLAN_DEVICE_H_
#define HETC_DRIVER_PLAN_DEVICE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "driver/planning.h"
#include "driver/source_actions.h"
#include "plugins/device_passes.h"

namespace hetc::driver {

class DevicePlanner {
 public:
  using File = plugins::File;

  // `flags` are the options that the source's kinds add to each device pass.
  DevicePlanner(Planning& planning, SourceActions& actions, const Argument& source,
                const plugins::OffloadKind& kind, const Words& archs, Words flags);

  bool has_host_pass() const { return has_host_pass_; }
  bool has_device_passes() const { return has_device_passes_; }
  void LeaveOutDevicePasses() { has_device_passes_ = false; }
  absl::Status AddToHostStep(HostStep& step) const;
  // For the compile job of the host's pass.
  Words Settings() const;

  absl::Status PlanPasses(const File& input);

  // What the host's pass waits for, and the options with which its front end embeds that.
  struct Embedding {
    std::vector<File> files;
    Words flags;
  };
  absl::StatusOr<Embedding> PlanEmbedding();
  // If the kind bundles its results, the bundle takes the place of the host's.
  File FinishHost(File host);

  // Without a host pass. Returns the last of the results.
  absl::StatusOr<File> PlanResults();

 private:
  enum class Stage : uint8_t { kDependencies, kPreprocess, kSyntax, kAssembly, kObject, kOther };

  struct Device {
    plugins::DeviceCompile compile;
    const plugins::DeviceToolchain& toolchain;
    std::vector<File> results;
  };

  static Stage StageOf(const CommandLine& command);
  std::string NameOf(const Device& device) const;
  std::string CompileUnit() const;
  void AskForDependencies(Command& front_end) const;
  absl::Status AddKindFlags(HostStep& step, const Device* device) const;
  llvm::StringRef FrontEndType(const Device& device) const;
  absl::StatusOr<FrontEndPass> PlanFrontEnd(const Device& device, const File& input);
  void ShareHostIr(FrontEndPass& pass, const File& input);
  absl::Status PlanPass(Device& device, const File& input);
  bool MakesImages() const;
  bool BundlesWithHost() const;
  std::vector<File> Results() const;
  Words Entries() const;
  absl::StatusOr<File> MakeFatBinary();
  File MakePackage();
  File MakeBundle(const std::optional<File>& host);
  absl::StatusOr<File> PlanOneResult();

  Planning& planning_;
  SourceActions& actions_;
  const Argument& source_;
  const plugins::OffloadKind& kind_;
  const plugins::DevicePasses& passes_;
  const Words flags_;
  const Stage stage_;
  const bool is_relocatable_;
  const bool bundles_;
  bool shows_passes_ = false;  // Their results reach the user as -E, -S and -emit-llvm have them.
  bool has_host_pass_ = true;
  bool has_device_passes_ = true;
  std::vector<Device> devices_;
  std::optional<File> host_ir_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_PLAN_DEVICE_H_
