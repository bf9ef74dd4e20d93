// CUDA and HIP programs on `emu`. Clang compiles their device code as for a GPU; an image is that
// code translated to host IR, and goes into the host's module in place of the fat binary.

#ifndef HETC_PLUGINS_TARGETS_EMU_EMU_TOOLCHAIN_H_
#define HETC_PLUGINS_TARGETS_EMU_EMU_TOOLCHAIN_H_

#include <string>
#include <vector>

#include "plugins/device_passes.h"

namespace hetc::plugins {

class EmuToolchain final : public DeviceToolchain {
 public:
  enum class Vendor : uint8_t { kNvidia, kAmd };

  // `target` hands its jobs to RunJob.
  EmuToolchain(const Plugin& target, Vendor vendor) : target_(target), vendor_(vendor) {}

  static absl::Status RunJob(const Job& job);

  DeviceCompile Describe(llvm::StringRef arch) const override;
  absl::StatusOr<Words> FlagsForPass(llvm::StringRef arch,
                                     const Invocation& invocation) const override;
  Words FlagsForAllPasses(llvm::StringRef resources) const override;
  absl::StatusOr<std::vector<File>> MakeImage(ActionBuilder& builder,
                                              const DeviceCode& code) const override;
  absl::Status AdoptFatBinary(llvm::GlobalVariable& fat_binary) const override;
  std::vector<const SharedRuntime*> Runtimes() const override;

 private:
  const Plugin& target_;
  Vendor vendor_;
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGETS_EMU_EMU_TOOLCHAIN_H_
