#include "plugins/device_passes.h"

#include "llvm/TargetParser/Triple.h"
#include "plugins/status.h"

namespace hetc::plugins {

absl::StatusOr<File> DeviceToolchain::MakeFatBinary(ActionBuilder& builder,
                                                    llvm::ArrayRef<File> images) const {
  if (images.size() == 1) return images.front();
  return Failure("the code for '" + images.front().arch + "' cannot be part of a fat binary");
}

Words DeviceToolchain::UsersLinkerFlags(llvm::StringRef arch, const Invocation& invocation) const {
  const llvm::Triple own(Describe(arch).triple);
  // Each use has a triple, which may be empty, and an argument.
  const Words values = invocation.Values("-Xoffload-linker");
  Words flags;
  for (size_t i = 0; i + 1 < values.size(); i += 2) {
    const llvm::StringRef triple = llvm::StringRef(values[i]).ltrim("-=");
    if (triple.empty() || llvm::Triple(triple).getArch() == own.getArch())
      flags.push_back(values[i + 1]);
  }
  return flags;
}

bool DevicePasses::IsRelocatable(const Invocation& invocation) const {
  return invocation.Flag("-fgpu-rdc", "-fno-gpu-rdc") || FatBinarySection().empty();
}

}  // namespace hetc::plugins
