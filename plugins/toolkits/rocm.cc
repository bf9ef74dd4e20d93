#include "plugins/toolkits/rocm.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/TargetParser.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

constexpr std::array kUsualPrefixes = {"/opt/rocm", "/usr/local", "/usr"};
// As AMD, conda-forge and Debian lay them out.
constexpr std::array kBitcodeFolders = {"/amdgcn/bitcode", "/lib/amdgcn/bitcode",
                                        "/lib/x86_64-linux-gnu/amdgcn/bitcode"};

std::optional<std::string> Named(const Invocation& invocation, const char* option,
                                 const char* variable) {
  std::optional<std::string> path = invocation.Value(option);
  if (!path) path = llvm::sys::Process::GetEnv(variable);
  return path == "" ? std::nullopt : path;
}

std::optional<std::string> FirstWith(const Words& folders, const char* file) {
  for (const std::string& folder : folders) {
    if (llvm::sys::fs::exists(folder + file)) return folder;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> FindHip(const Invocation& invocation) {
  Words prefixes(kUsualPrefixes.begin(), kUsualPrefixes.end());
  if (const auto rocm = Named(invocation, "--rocm-path=", "ROCM_PATH")) {
    prefixes.insert(prefixes.begin(), *rocm);
  }
  if (const auto hip = Named(invocation, "--hip-path=", "HIP_PATH")) prefixes = {*hip};
  if (const auto found = FirstWith(prefixes, "/include/hip/hip_runtime.h")) return *found;
  return Failure("cannot find HIP in " + llvm::join(prefixes, ", ") +
                 ": install ROCm or Debian's libamdhip64-dev, or name its folder with --hip-path=");
}

absl::StatusOr<std::string> FindRocmDeviceLibraries(const Invocation& invocation) {
  Words prefixes(kUsualPrefixes.begin(), kUsualPrefixes.end());
  if (const auto rocm = Named(invocation, "--rocm-path=", "ROCM_PATH")) prefixes = {*rocm};
  Words folders;
  for (const std::string& prefix : prefixes) {
    for (const char* folder : kBitcodeFolders) folders.push_back(prefix + folder);
  }
  if (const auto named = Named(invocation, "--rocm-device-lib-path=", "HIP_DEVICE_LIB_PATH")) {
    prefixes = folders = {*named};
  }
  if (const auto found = FirstWith(folders, "/ocml.bc")) return *found;
  return Failure("cannot find the ROCm device libraries in " + llvm::join(prefixes, ", ") +
                 ": install ROCm or conda-forge's rocm-device-libs and name the prefix with "
                 "--rocm-path= or ROCM_PATH");
}

unsigned DefaultWavefrontSize(llvm::StringRef arch) {
  const unsigned features =
      llvm::AMDGPU::getArchAttrAMDGCN(llvm::AMDGPU::parseArchAMDGCN(arch.split(':').first));
  return (features & llvm::AMDGPU::FEATURE_WAVE32) != 0 ? 32 : 64;
}

std::vector<std::string> InstalledAmdArchs() {
  std::vector<std::string> archs;
  for (unsigned node = 0;; ++node) {
    const auto properties = llvm::MemoryBuffer::getFileAsStream(
        "/sys/class/kfd/kfd/topology/nodes/" + llvm::Twine(node) + "/properties");
    if (!properties) return archs;
    // Two decimal digits each for the minor version and the stepping. A CPU has zero.
    llvm::StringRef text = (*properties)->getBuffer().split("gfx_target_version ").second;
    unsigned version = 0;
    if (text.consumeInteger(10, version) || version == 0) continue;
    archs.push_back("gfx" + std::to_string(version / 10000) + std::to_string(version / 100 % 100) +
                    llvm::utohexstr(version % 100, /*LowerCase=*/true));
  }
}

}  // namespace hetc::plugins
