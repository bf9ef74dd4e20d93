// What CUDA and HIP have in common: C++ sources with a device pass for each arch, whose images a
// host object holds in one fat binary.

#ifndef HETC_PLUGINS_KINDS_FAT_BINARY_FAT_BINARY_KIND_H_
#define HETC_PLUGINS_KINDS_FAT_BINARY_FAT_BINARY_KIND_H_

#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "plugins/device_passes.h"
#include "plugins/offload_kind.h"

namespace hetc::plugins {

class FatBinaryKind : public OffloadKind, public DevicePasses {
 public:
  const DevicePasses* Passes() const final { return this; }

  Words ChooseArchs(Words archs, const ArchSurvey& survey) const final {
    if (archs.empty()) archs = survey.NativeArchs();
    return archs.empty() ? survey.PortableArchs() : archs;
  }

  Words FlagsToEmbed(const std::string& fat_binary) const final {
    return {"-fcuda-include-gpubinary", fat_binary};
  }

  void PrepareRelocatable(llvm::Module& device) const final;

 protected:
  // The host's pass is the same for any arch.
  static const DeviceCompile& DeviceOrFirst(llvm::ArrayRef<DeviceCompile> devices,
                                            const DeviceCompile* device) {
    return device == nullptr ? devices.front() : *device;
  }

  static llvm::ArrayRef<char> FatBinaryOf(const LinkedImages& linked) {
    const std::string& bytes = linked.images.front().bytes;
    return {bytes.data(), bytes.size()};
  }
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_KINDS_FAT_BINARY_FAT_BINARY_KIND_H_
