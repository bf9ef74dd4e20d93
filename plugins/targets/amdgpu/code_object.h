// The way from a program's device code to the image for one AMD arch: the GPU operations in AMD's
// terms, LLVM's back end, and lld.

#ifndef HETC_PLUGINS_TARGETS_AMDGPU_CODE_OBJECT_H_
#define HETC_PLUGINS_TARGETS_AMDGPU_CODE_OBJECT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "plugins/target.h"
#include "plugins/targets/amdgpu/settings.h"

namespace hetc::amdgpu {

// The command that links objects, which are to follow it, into the code object `output`.
std::vector<std::string> LinkerCommand(const std::string& output);

// As Target::LinkDeviceCode.
absl::StatusOr<std::unique_ptr<llvm::Module>> BuildImage(const plugins::DeviceLink& link,
                                                         const Settings& settings);

}  // namespace hetc::amdgpu

#endif  // HETC_PLUGINS_TARGETS_AMDGPU_CODE_OBJECT_H_
